package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// stdout receives results, and stderr progress and messages.
var (
	stdout = &stickyErrorWriter{Writer: filterControlCodes(os.Stdout)}
	stderr = filterControlCodes(os.Stderr)
)

// filterControlCodes returns a writer that replaces control characters with U+FFFD, so that text from a user's file
// cannot send escape sequences to a terminal, directly or through a pipe. A regular file is written unchanged.
func filterControlCodes(file *os.File) io.Writer {
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		return file
	}
	return newControlFilter(file)
}

func newControlFilter(w io.Writer) io.Writer {
	return transform.NewWriter(w, runes.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}))
}

// A stickyErrorWriter keeps the first write error, which main reports.
type stickyErrorWriter struct {
	io.Writer
	err error
}

func (w *stickyErrorWriter) Write(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.Writer.Write(p)
	}
	return n, w.err
}

func printf(format string, values ...any) { _, _ = fmt.Fprintf(stdout, format, values...) }

// printField prints one labelled line of a result.
func printField(label, format string, values ...any) {
	printf("%-21s%s\n", label, fmt.Sprintf(format, values...))
}

func printJSON(result any) error { return json.NewEncoder(stdout).Encode(result) }

// printNote prints a line to standard error.
func printNote(format string, values ...any) { _, _ = fmt.Fprintf(stderr, format+"\n", values...) }
