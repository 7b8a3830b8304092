// Package lessons holds the text of the built-in lessons. The JavaScript that shows lessons lies beside it.
package lessons

import (
	"embed"
	"io/fs"
)

//go:embed text/*.md
var files embed.FS

// Text returns the built-in lessons as one Markdown file, in the order of their file names.
func Text() []byte {
	var text []byte
	names, _ := fs.Glob(files, "text/*.md") // the pattern is valid
	for _, name := range names {
		content, _ := files.ReadFile(name) // Glob found it
		text = append(append(text, content...), '\n')
	}
	return text
}
