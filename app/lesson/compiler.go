package lesson

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/yuin/goldmark/v2/ast"
	markup "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A compiler renders one file, and collects its course data and errors as it does so.
type compiler struct {
	source   []byte
	errors   *errorList
	renderer markup.Renderer

	course Course
	lesson *Lesson
	// readings and termLinks are checked last, since they may refer to what follows them.
	readings  []readingUse
	termLinks []*ast.Link
	// wordingCounts counts the questions of each wording.
	wordingCounts map[string]int
}

func newCompiler(name string, file []byte) *compiler {
	// The decoder writes U+FFFD for invalid input, and so never fails.
	source, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), file)
	source = append(bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")), '\n')
	c := &compiler{source: source, errors: newErrorList(name, source), course: newCourse(), wordingCounts: map[string]int{}}
	c.renderer = c.newRenderer()
	return c
}

// A section is a top-level heading and the blocks up to the next.
type section struct {
	heading *ast.Heading
	body    []ast.Node
}

func (c *compiler) parseSections() (sections []section) {
	invalidOffset := bytes.IndexAny(c.source, "\x00\uFFFD")
	if invalidOffset >= 0 {
		c.errors.add(invalidOffset, "this is not UTF-8 text: save the file as UTF-8")
		return nil
	}
	const missingTitle = `a lesson starts with its title, on a line such as "# Overfitting"`
	document := newParser().Parse(c.source)
	for node := range document.Children() {
		heading, isHeading := node.(*ast.Heading)
		switch {
		case isHeading && heading.Level == 1:
			sections = append(sections, section{heading: heading})
		case len(sections) == 0:
			c.errors.add(node.Pos(), missingTitle)
			return nil
		default:
			last := &sections[len(sections)-1]
			last.body = append(last.body, node)
		}
	}
	if len(sections) == 0 {
		c.errors.add(0, missingTitle)
	}
	c.rejectStrayAnswers(document)
	return sections
}

var answerMarkPattern = regexp.MustCompile(`(?i)::+[\s\pZ]*answer\b`)

// rejectStrayAnswers reports an answer's opening mark that was parsed as text, which a pack without answers would keep.
func (c *compiler) rejectStrayAnswers(document ast.Node) {
	for node := range walkNodes(document, func(ast.Node) bool { return true }) {
		textNode, isText := node.(*ast.Text)
		if isText && answerMarkPattern.MatchString(textNode.Value.Value(c.source)) {
			c.errors.add(textNode.Pos(), `an answer starts with ":::" and "answer" on a line of their own; to show that mark as text, put it in backticks`)
		}
	}
}

// findEnclosingFence returns the innermost fence of one of kinds around node, or nil.
func findEnclosingFence(node ast.Node, kinds ...string) *fence {
	for parent := node.Parent(); parent != nil; parent = parent.Parent() {
		if outer, ok := parent.(*fence); ok && slices.Contains(kinds, outer.kind) {
			return outer
		}
	}
	return nil
}

// rejectNesting reports f if it lies within a fence of one of kinds.
func (c *compiler) rejectNesting(f *fence, kinds ...string) {
	outer := findEnclosingFence(f, kinds...)
	if outer != nil {
		c.errors.add(f.Pos(), `this %s lies inside the %s of line %d: end that first with ":::"`, f.kind, outer.kind, c.errors.findLine(outer.Pos()))
	}
}
