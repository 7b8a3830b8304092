// Command site builds the static site in dist/site from the sources in site, wasm and assets.
// Run it from the repository's root, after npm ci.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/pack"
	"example.com/fabialab/assets"
	"example.com/fabialab/scripts/internal/reloop"
	"example.com/fabialab/site/lessons"
)

const (
	outputDirectory = "dist/site"
	// linkDirectory keeps the programs between builds, so that go build skips those that are up to date.
	linkDirectory = ".tools/wasm/"
)

var (
	programs = []string{"./wasm/engine", "./wasm/view", "./wasm/files"}
	// browserEnvironment is also in scripts/setup.sh. The older encoding/json makes each program 0.2 MB smaller.
	browserEnvironment = []string{"GOOS=js", "GOARCH=wasm", "GOEXPERIMENT=simd,nojsonv2"}
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 {
		// A release archive's credits cover the site and the named program, for $GOOS and $GOARCH.
		fmt.Print(formatCredits(bundlePage().packages, listGoDependencies(nil, os.Args[1:]...)))
		return
	}

	contents := buildPrograms()
	for _, name := range assets.Names() {
		contents[name] = readFile("assets/data/" + name + ".bin")
	}
	course := must(lesson.Compile("site/lessons/text/*.md", lessons.Text()))
	contents["lessons.json"] = must(json.Marshal(course))
	page := bundlePage()
	credits := formatCredits(page.packages, nil)
	contents[pack.Page] = page.insertCredits(credits)

	files := must(compressSite(contents).BuildDirectory())
	files["credits.txt"] = []byte(credits)
	files["sw.js"] = readFile("site/sw.js")
	files["_headers"] = readFile("site/_headers")
	check(os.RemoveAll(outputDirectory))
	check(os.MkdirAll(outputDirectory, 0o755))
	for path, content := range files {
		check(os.WriteFile(filepath.Join(outputDirectory, path), content, 0o644))
	}
}

// buildPrograms returns the page's WebAssembly programs by name.
func buildPrograms() map[string][]byte {
	arguments := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", linkDirectory}
	runGo(browserEnvironment, append(arguments, programs...)...)
	modules := map[string][]byte{}
	for _, program := range programs {
		name := filepath.Base(program)
		modules[name] = must(reloop.Module(readFile(linkDirectory + name)))
	}
	return modules
}

// compressSite reuses the previous build's unchanged files, since gzip is slow.
func compressSite(contents map[string][]byte) *pack.Site {
	site := &pack.Site{Files: map[string][]byte{}}
	previous, err := pack.Open(os.DirFS(outputDirectory))
	if err != nil {
		previous = &pack.Site{}
	}
	for name, content := range contents {
		previousContent, err := previous.Read(name)
		if err == nil && bytes.Equal(previousContent, content) {
			site.Files[name] = previous.Files[name]
			continue
		}
		site.Add(name, content)
		log.Printf("%s: %.2f MB gzipped", name, float64(len(site.Files[name]))/1e6)
	}
	return site
}

func runGo(environment []string, arguments ...string) string {
	cmd := exec.Command("go", arguments...)
	cmd.Env = append(os.Environ(), environment...)
	cmd.Stderr = os.Stderr
	return strings.TrimSpace(string(must(cmd.Output())))
}

var getGoRoot = sync.OnceValue(func() string { return runGo(nil, "env", "GOROOT") })

func readFile(path string) []byte { return must(os.ReadFile(path)) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
