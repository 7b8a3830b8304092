// Package layout_test asserts the layering that docs/architecture.md describes.
package layout_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const modulePrefix = "example.com/fabialab/"

// layers lists the directories of each layer, from the lowest upwards.
var layers = [][]string{
	{"internal/prose", "internal/proptest"},
	{"dataset", "assets"},
	{"internal/engine"},
	{"sbn"},
	{"fabia", "family", "interpret", "internal/exact"},
	{"app"},
	{"cmd", "wasm", "site"},
	{"bench", "examples", "scripts"},
}

// findLayer returns the index of the layer that holds a package, or −1.
func findLayer(importPath string) int {
	return slices.IndexFunc(layers, func(directories []string) bool {
		return slices.ContainsFunc(directories, func(directory string) bool {
			return strings.HasPrefix(importPath+"/", modulePrefix+directory+"/")
		})
	})
}

func TestNoPackageImportsAHigherLayer(t *testing.T) {
	for _, environment := range [][]string{nil, {"GOOS=js", "GOARCH=wasm"}} {
		cmd := exec.Command("go", "list", "-e", "-f", `{{.ImportPath}} {{join .Imports " "}}`, modulePrefix+"...")
		cmd.Env = append(os.Environ(), environment...)
		output, err := cmd.Output()
		if err != nil || len(output) == 0 {
			t.Fatalf("go list printed %d bytes: %v", len(output), err)
		}
		for line := range strings.Lines(string(output)) {
			paths := strings.Fields(line)
			layer := findLayer(paths[0])
			if layer < 0 {
				t.Errorf("%s is in no layer", paths[0])
			}
			for _, imported := range paths[1:] {
				if findLayer(imported) > layer {
					t.Errorf("%s imports %s, which is in a higher layer", paths[0], imported)
				}
			}
		}
	}
}
