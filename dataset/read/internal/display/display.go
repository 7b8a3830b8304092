// Package display formats users' text for reports and error messages.
package display

import (
	"fmt"
	"strings"
	"unicode"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
)

// MaxListedNames is the number of names after which List abbreviates.
const MaxListedNames = 6

// Notes collects the sentences of a report.
type Notes []string

// Add appends a formatted, sanitized sentence.
func (n *Notes) Add(format string, arguments ...any) {
	*n = append(*n, Sanitize(fmt.Sprintf(format, arguments...)))
}

// Sanitize replaces the control characters that a terminal would interpret.
func Sanitize(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}

// Truncate cuts text to 60 characters.
func Truncate(text string) string {
	if short := fmt.Sprintf("%.60s", text); len(short) < len(text) {
		return short + "..."
	}
	return text
}

// Quote returns text truncated, sanitized and in quotation marks.
func Quote(text string) string { return `"` + Sanitize(Truncate(text)) + `"` }

// List quotes the first MaxListedNames names and counts the others.
func List(names []string) string {
	list := `"` + Sanitize(strings.Join(dataset.ShortNames(names)[:min(len(names), MaxListedNames)], `", "`)) + `"`
	if len(names) > MaxListedNames {
		return fmt.Sprintf("%s and %s more", list, prose.FormatCount(len(names)-MaxListedNames))
	}
	return list
}
