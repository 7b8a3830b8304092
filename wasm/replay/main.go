// Command replay plays the experiment whose query is its argument, and prints the result as JSON.
// It reads the lab's files from the root directory. "fabia grade" runs it as WebAssembly,
// because native code rounds differently from the browser and training amplifies the difference.
package main

import (
	"encoding/json"
	"log"
	"os"

	"example.com/fabialab/wasm/internal/replay"
)

func main() {
	result := replay.Run(os.Args[1], func(name string) ([]byte, error) { return os.ReadFile("/" + name) })
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		log.Fatal(err)
	}
}
