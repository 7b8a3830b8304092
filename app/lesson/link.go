package lesson

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// termPrefix starts the URL of a glossary term.
const termPrefix = "#term-"

// actions are the controls that a link such as [Another digit](lab:step) can press.
var actions = []string{"step", "play", "pause"}

var (
	webURLPattern   = regexp.MustCompile(`^(?i:https?://|mailto:)`)
	imageURLPattern = regexp.MustCompile(`^data:image/(png|jpeg|gif|webp);base64,`)
)

// renderLink returns a button of the lab, a glossary link or a web link. Any other target, such as a script, stays text.
func (c *compiler) renderLink(link *ast.Link) string {
	target := link.Destination.Value(c.source)
	// Decoding would read the "&para" of a parameter as a character reference.
	rawTarget := link.Destination.Str(c.source)
	label := c.renderChildren(link)
	action, isAction := strings.CutPrefix(target, "lab:")
	switch {
	case strings.HasPrefix(target, "?"):
		return formatElement("button", label, "data-set", c.parseSettings(link.Pos(), rawTarget).Encode())
	case isAction:
		if !slices.Contains(actions, action) {
			c.errors.add(link.Pos(), "lab: is followed by one of %s, not %.40q", strings.Join(actions, ", "), action)
		}
		return formatElement("button", label, "data-act", action)
	case strings.HasPrefix(target, termPrefix):
		c.termLinks = append(c.termLinks, link)
		return formatElement("a", label, "href", target)
	case webURLPattern.MatchString(target):
		return formatWebLink(label, target)
	}
	return "[" + label + "](" + html.EscapeString(target) + ")"
}

func (c *compiler) renderAutoLink(link *ast.AutoLink) string {
	label := html.EscapeString(link.Label.Value(c.source))
	target := link.Destination.Value(c.source)
	if !webURLPattern.MatchString(target) {
		return "&lt;" + label + "&gt;"
	}
	return formatWebLink(label, target)
}

// formatWebLink opens a new tab, so that the run in this one continues.
func formatWebLink(label, target string) string {
	return formatElement("a", label, "href", target, "target", "_blank", "rel", "noreferrer")
}

func (c *compiler) renderImage(image *ast.Image) string {
	source := image.Destination.Value(c.source)
	if !imageURLPattern.MatchString(source) {
		c.errors.add(image.Pos(), "the lab fetches nothing, so a picture must be a data: address of a PNG, JPEG, GIF or WebP")
	}
	return `<img src="` + html.EscapeString(source) + `" alt="` + html.EscapeString(c.extractText(image)) + `">`
}
