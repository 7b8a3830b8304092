package lesson

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/renderer"
	markup "github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/util"
)

// renderBufferSize is small because every nested node is rendered with a buffer of its own.
const renderBufferSize = 512

func (c *compiler) newRenderer() markup.Renderer {
	// The page's Content-Security-Policy forbids style attributes.
	tables := extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return markup.New(markup.WithExtensions(tables), markup.WithNodeRenderers(map[ast.NodeKind]markup.NodeRenderer{
		ast.KindHeading:  newNodeRenderer(c.renderHeading),
		ast.KindLink:     newNodeRenderer(c.renderLink),
		ast.KindAutoLink: newNodeRenderer(c.renderAutoLink),
		ast.KindImage:    newNodeRenderer(c.renderImage),
		kindFence:        newNodeRenderer(c.renderFence),
		kindFenceTitle:   newNodeRenderer(func(*fenceTitle) string { return "" }), // its fence renders it
		kindChoiceList:   newNodeRenderer(c.renderChoices),
		kindEquation:     newNodeRenderer(c.renderEquation),
		kindMaths:        newNodeRenderer(func(m *maths) string { return c.renderMaths(m, m.tex, m.isDisplay) }),
		kindReading:      newNodeRenderer(c.renderReading),
	}))
}

// newNodeRenderer adapts a function that returns the HTML of a node and its children.
func newNodeRenderer[Node ast.Node](render func(Node) string) markup.NodeRenderer {
	return markup.NodeRendererFunc(func(w io.Writer, _ []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		_, err := io.WriteString(w, render(node.(Node)))
		return ast.WalkSkipChildren, err
	})
}

func (c *compiler) render(nodes ...ast.Node) string {
	var output strings.Builder // which accepts every write
	w := util.NewErrorBufWriterSize(&output, renderBufferSize)
	for _, node := range nodes {
		_ = c.renderer.Render(w, c.source, node)
	}
	_ = w.Flush()
	return output.String()
}

func (c *compiler) renderChildren(node ast.Node) string {
	return c.render(slices.Collect(node.Children())...)
}

// formatElement wraps content, which is HTML. attributes alternates names and values; empty values are omitted.
func formatElement(tag, content string, attributes ...string) string {
	var formatted string
	for pair := range slices.Chunk(attributes, 2) {
		if pair[1] != "" {
			formatted += fmt.Sprintf(` %s="%s"`, pair[0], html.EscapeString(pair[1]))
		}
	}
	return "<" + tag + formatted + ">" + content + "</" + tag + ">"
}

// renderHeading demotes a heading by one level, since the page has the h1.
func (c *compiler) renderHeading(h *ast.Heading) string {
	return formatElement(fmt.Sprint("h", min(h.Level+1, 6)), c.renderChildren(h))
}

func (c *compiler) renderFence(f *fence) string {
	if !f.isClosed {
		c.errors.add(f.Pos(), `this %s is never closed: end it with a line of ":::"`, f.kind)
		return ""
	}
	switch f.kind {
	case experimentFence:
		return c.renderExperiment(f)
	case questionFence:
		return c.renderQuestion(f)
	case answerFence:
		return c.renderAnswer(f)
	case "":
		c.errors.add(f.Pos(), `this ":::" closes nothing`)
	default:
		c.errors.add(f.Pos(), `":::" starts an experiment, a question or an answer, not %.40q`, f.kind)
	}
	return ""
}

func (c *compiler) renderAnswer(f *fence) string {
	c.rejectNesting(f, answerFence)
	asked := findEnclosingFence(f, questionFence)
	summary := formatElement("summary", cmp.Or(c.renderChildren(f.title), "The answer"))
	answer := FoldedAnswer{HTML: summary + c.renderChildren(f), Practice: asked != nil && slices.Contains(asked.attributes, practiceAttribute)}
	c.lesson.Answers = append(c.lesson.Answers, answer)
	return formatElement("details", "", "data-answer", strconv.Itoa(len(c.lesson.Answers)-1))
}

func (c *compiler) renderEquation(e *equation) string {
	if !e.isClosed {
		c.errors.add(e.Pos(), `this equation is never closed: end it with "$$" before any blank line`)
	}
	return formatElement("p", c.renderMaths(e, e.tex, true))
}

var escapePattern = regexp.MustCompile(`\\.`)

// renderMaths leaves the LaTeX for the page to typeset, with its line number for error messages.
func (c *compiler) renderMaths(node ast.Node, tex []byte, isDisplay bool) string {
	unescaped := escapePattern.ReplaceAll(tex, nil)
	if bytes.Count(unescaped, []byte("{")) != bytes.Count(unescaped, []byte("}")) {
		c.errors.add(node.Pos(), "the braces of this formula do not pair up")
	}
	class := "maths"
	if isDisplay {
		class = "maths display"
	}
	return formatElement("span", html.EscapeString(string(tex)), "class", class, "data-line", strconv.Itoa(c.errors.findLine(node.Pos())))
}
