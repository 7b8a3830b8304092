package lesson

import (
	"regexp"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// newParser returns a parser of CommonMark with tables, fences, maths and readings.
// It omits the two parsers of raw HTML, which therefore stays text.
func newParser() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(prioritizeInOrder[parser.BlockParser](
			fenceParser{}, parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
			parser.NewCodeBlockParser(), headingParser{parser.NewATXHeadingParser()}, parser.NewFencedCodeBlockParser(),
			parser.NewBlockquoteParser(), equationParser{}, parser.NewParagraphParser())...),
		parser.WithInlineParsers(prioritizeInOrder[parser.InlineParser](
			parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewEmphasisParser(),
			mathsParser{}, readingParser{})...),
		parser.WithParagraphTransformers(prioritizeInOrder(parser.LinkReferenceParagraphTransformer)...),
		parser.WithExtensions(extension.NewTableParser()),
	)
}

func prioritizeInOrder[T any](values ...T) (prioritized []util.PrioritizedValue[T]) {
	for priority, value := range values {
		prioritized = append(prioritized, util.Prioritized(value, priority))
	}
	return prioritized
}

// headingParser takes a final {#ID} as the heading's id. Goldmark's own attribute syntax would remove other braces too.
type headingParser struct{ parser.BlockParser }

var headingIDPattern = regexp.MustCompile(`\s*\{#([\pL\d_-]+)\}\s*$`)

func (p headingParser) Close(node ast.Node, reader text.Reader, pc parser.Context) {
	p.BlockParser.Close(node, reader, pc)
	lines := node.(*ast.Heading).Source()
	if len(lines) == 0 {
		return
	}
	match := headingIDPattern.FindSubmatch(reader.Source()[lines[0].Start:lines[0].Stop])
	if match != nil {
		lines[0].Stop -= len(match[0])
		node.SetAttribute("id", text.NewMultiLineValueFromString(string(match[1]), text.IdentityDecoder))
	}
}
