//go:build !linux

package safefile

import (
	"io/fs"
	"os"
)

func createUnnamed(string, fs.FileMode) (*os.File, func(string) error) { return nil, nil }
