package lesson

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

var (
	kindEquation = ast.NewNodeKind("Equation")
	kindMaths    = ast.NewNodeKind("Maths")

	displayDelimiter = []byte("$$")
)

// An equation is the lines between two of "$$".
type equation struct {
	ast.BaseBlock
	tex      []byte
	isClosed bool
}

func (*equation) Kind() ast.NodeKind          { return kindEquation }
func (e *equation) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(e, nil) }

// maths is LaTeX within a paragraph.
type maths struct {
	ast.BaseInline
	tex       []byte
	isDisplay bool
}

func (*maths) Kind() ast.NodeKind          { return kindMaths }
func (m *maths) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(m, nil) }

// equationParser keeps lines such as "+ x" inside an equation from starting a list.
type equationParser struct{}

func (equationParser) Trigger() []byte                             { return []byte{'$'} }
func (equationParser) Close(ast.Node, text.Reader, parser.Context) {}
func (equationParser) CanInterruptParagraph() bool                 { return true }
func (equationParser) CanAcceptIndentedLine() bool                 { return false }

func (equationParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	tex, isOpening := bytes.CutPrefix(bytes.TrimLeft(line, " "), displayDelimiter)
	if !isOpening || bytes.Contains(tex, displayDelimiter) {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	e := &equation{tex: bytes.Clone(tex)}
	e.Init(e)
	return e, parser.NoChildren
}

func (equationParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	e := node.(*equation)
	line, _ := reader.PeekLine()
	if util.IsBlank(line) {
		return parser.Close
	}
	line, e.isClosed = bytes.CutSuffix(bytes.TrimSpace(line), displayDelimiter)
	e.tex = append(append(e.tex, line...), '\n')
	reader.AdvanceToEOL()
	if e.isClosed {
		return parser.Close
	}
	return parser.Continue | parser.NoChildren
}

// mathsParser follows Pandoc, so that "$5 and $10" is text: no space lies inside either dollar, and no digit follows.
type mathsParser struct{}

func (mathsParser) Trigger() []byte { return []byte{'$'} }

func (mathsParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	m := &maths{isDisplay: bytes.HasPrefix(line, displayDelimiter)}
	m.Init(m)
	delimiter := displayDelimiter[:1]
	if m.isDisplay {
		delimiter = displayDelimiter
	}
	block.Advance(len(delimiter))
	for isEscaped := false; block.Peek() != '$' || isEscaped; block.Advance(1) {
		b := block.Peek()
		if b == text.EOF {
			return nil
		}
		m.tex = append(m.tex, b)
		isEscaped = b == '\\' && !isEscaped
	}
	line, _ = block.PeekLine()
	remainder, isClosed := bytes.CutPrefix(line, delimiter)
	isCurrency := len(bytes.TrimSpace(m.tex)) != len(m.tex) || len(remainder) > 0 && util.IsNumeric(remainder[0])
	if !isClosed || len(m.tex) == 0 || isCurrency && !m.isDisplay {
		return nil
	}
	block.Advance(len(delimiter))
	return m
}
