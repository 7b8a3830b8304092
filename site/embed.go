//go:build embedsite

package site

import (
	"embed"
	"io/fs"
)

//go:embed all:built
var built embed.FS

// Built returns the built site.
func Built() (fs.FS, error) { return fs.Sub(built, "built") }
