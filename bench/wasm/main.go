//go:build js && wasm

// Command wasm times the engine in a browser, on data that the page's address cannot describe.
package main

import (
	"encoding/json"
	"syscall/js"
	"time"

	"example.com/fabialab/bench/workload"
)

// timeStep takes a shape as JSON and a time limit in seconds. It returns the seconds a step, or an error's text.
func timeStep(_ js.Value, args []js.Value) any {
	var shape workload.Shape
	if err := json.Unmarshal([]byte(args[0].String()), &shape); err != nil {
		return err.Error()
	}
	seconds, err := workload.TimeNVIL(shape, shape.GenerateData(), 1, time.Duration(args[1].Float()*float64(time.Second)))
	if err != nil {
		return err.Error()
	}
	return seconds
}

func main() {
	js.Global().Set("timeStep", js.FuncOf(timeStep))
	select {}
}
