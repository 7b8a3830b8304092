// Package assets embeds the shipped data sets. Browser programs do not import it: they fetch a
// file of the directory data and give it to packed.Decode. README.md has the credits.
package assets

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/packed"
)

// Files holds data/NAME.bin for each of Names.
//
//go:embed data/*.bin
var Files embed.FS

// Names returns the names of the shipped data sets.
func Names() []string { return []string{"mnist", "fashion", "sotu"} }

// Open decodes a shipped data set.
func Open(name string) (train, test *dataset.Set, err error) {
	if !slices.Contains(Names(), name) {
		return nil, nil, fmt.Errorf("no data set named %q is shipped, only %s", name, strings.Join(Names(), ", "))
	}
	data, err := Files.ReadFile("data/" + name + ".bin")
	if err != nil {
		return nil, nil, err
	}
	return packed.Decode(data)
}
