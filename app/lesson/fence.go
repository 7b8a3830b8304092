package lesson

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

var (
	kindFence      = ast.NewNodeKind("Fence")
	kindFenceTitle = ast.NewNodeKind("FenceTitle")
)

// The kinds of fence.
const (
	experimentFence = "experiment"
	questionFence   = "question"
	answerFence     = "answer"
)

// A fence is the lines from "::: KIND TITLE {ATTRIBUTES}" to ":::".
type fence struct {
	ast.BaseBlock
	kind string
	// heading is the opening line after the kind: titleText and the attributes. title, the first child, is titleText parsed.
	heading    string
	title      *fenceTitle
	titleText  string
	attributes []string
	// indent is the width of the opening line's indentation, which is removed from the content.
	indent int
	// settings is an experiment's first line.
	settings text.Segment
	isClosed bool
}

func (*fence) Kind() ast.NodeKind          { return kindFence }
func (f *fence) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(f, nil) }

// A fenceTitle is a block so that its maths and readings are parsed.
type fenceTitle struct{ ast.BaseBlock }

func (*fenceTitle) Kind() ast.NodeKind          { return kindFenceTitle }
func (t *fenceTitle) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(t, nil) }

var (
	openingPattern = regexp.MustCompile(`^\s*:{3,}\s*([^\s{]*)\s*(.*?)\s*$`)
	bracesPattern  = regexp.MustCompile(`\s*\{([^{}]*)\}$`)
	// attributePattern matches one attribute, whose value may be quoted.
	attributePattern = regexp.MustCompile(`(?:"[^"]*"|\S)+`)
	// knownAttributePattern tells attributes from braces that are part of a title, such as "the set {0, 1}".
	knownAttributePattern = regexp.MustCompile(`^(#.|practice$|(?i:slow|watch|points?|expect(ed)?|tolerance)\b)`)
	namePattern           = regexp.MustCompile(`^#[\pL\d_-]+$`)
)

type fenceParser struct{}

func (fenceParser) Trigger() []byte             { return []byte{':'} }
func (fenceParser) CanInterruptParagraph() bool { return true }

// CanAcceptIndentedLine is true because an indented answer would otherwise be a code block, which no pack would omit.
func (fenceParser) CanAcceptIndentedLine() bool { return true }

func (fenceParser) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	match := openingPattern.FindSubmatchIndex(line)
	if match == nil {
		return nil, parser.NoChildren
	}
	f := &fence{kind: strings.ToLower(string(line[match[2]:match[3]])), title: new(fenceTitle), indent: pc.BlockIndent()}
	f.Init(f)
	f.heading = string(line[match[4]:match[5]])
	f.titleText, f.attributes = splitAttributes(f.heading)
	f.title.Init(f.title)
	if f.titleText != "" {
		start := segment.Start - segment.Padding + match[4]
		f.title.AppendSource(text.NewSegment(start, start+len(f.titleText)))
	}
	f.AppendChild(f.title)
	f.isClosed = f.kind == "" // a stray closing mark must not swallow what follows
	reader.AdvanceToEOL()
	return f, parser.HasChildren
}

func splitAttributes(heading string) (title string, attributes []string) {
	braces := bracesPattern.FindStringSubmatch(heading)
	if braces == nil {
		return heading, nil
	}
	attributes = attributePattern.FindAllString(braces[1], -1)
	if !slices.ContainsFunc(attributes, knownAttributePattern.MatchString) {
		return heading, nil
	}
	return strings.TrimSuffix(heading, braces[0]), attributes
}

func (fenceParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	f := node.(*fence)
	line, segment := reader.PeekLine()
	content := bytes.TrimSpace(line)
	switch {
	case f.isClosed:
		return parser.Close
	case len(content) >= 3 && len(bytes.Trim(content, ":")) == 0 && findInnermostFence(pc) == node:
		f.isClosed = true
		reader.AdvanceToEOL()
		return parser.Close
	case f.kind == experimentFence && f.settings.IsEmpty() && len(content) > 0:
		f.settings = segment
		reader.AdvanceToEOL()
	case len(content) > 0:
		width, _ := util.IndentWidth(line, reader.LineOffset())
		reader.AdvanceAndSetPadding(util.IndentPosition(line, reader.LineOffset(), min(width, f.indent)))
	}
	return parser.Continue | parser.HasChildren
}

func (fenceParser) Close(node ast.Node, reader text.Reader, _ parser.Context) {
	f := node.(*fence)
	if f.kind == questionFence {
		convertChoiceLists(f, reader.Source())
	}
}

// findInnermostFence returns the open fence or fenced code block that a line of ":::" belongs to.
func findInnermostFence(pc parser.Context) (innermost ast.Node) {
	for _, block := range pc.OpenedBlocks() {
		code, isCode := block.Node.(*ast.CodeBlock)
		if block.Node.Kind() == kindFence || isCode && code.CodeBlockKind == ast.CodeBlockKindFenced {
			innermost = block.Node
		}
	}
	return innermost
}
