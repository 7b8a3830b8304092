package lesson

import (
	"iter"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// walkNodes yields root and its descendants in document order, omitting each subtree for whose root include is false.
func walkNodes(root ast.Node, include func(ast.Node) bool) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the visitor returns no error
			switch {
			case !entering:
				return ast.WalkContinue, nil
			case !include(node):
				return ast.WalkSkipChildren, nil
			case !yield(node):
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}

func isOutsideAnswer(node ast.Node) bool {
	f, isFence := node.(*fence)
	return !isFence || f.kind != answerFence
}

// getLeafText returns the text that node itself contributes.
func (c *compiler) getLeafText(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Text:
		return node.Value.Value(c.source)
	case *ast.CodeSpan:
		return node.Value.Value(c.source)
	case *maths:
		return string(node.tex)
	}
	return ""
}

// extractText concatenates node's text, without that of answers and fence titles.
// Question.ContentHash depends on the exact result, and stored answers depend on that.
func (c *compiler) extractText(node ast.Node) string {
	var text strings.Builder
	for descendant := range walkNodes(node, func(n ast.Node) bool { return isOutsideAnswer(n) && n.Kind() != kindFenceTitle }) {
		text.WriteString(c.getLeafText(descendant))
	}
	return text.String()
}

// extractWording returns all of nodes that a student sees, except answers, as one line that ends in a space.
func (c *compiler) extractWording(nodes ...ast.Node) string {
	var text strings.Builder
	for _, root := range nodes {
		for node := range walkNodes(root, isOutsideAnswer) {
			text.WriteString(c.getLeafText(node))
			switch node := node.(type) {
			case *ast.Text:
				if node.SoftLineBreak() || node.HardLineBreak() {
					text.WriteString(" ")
				}
			case *reading:
				text.WriteString("{{" + node.path + "}}")
			case *equation:
				text.WriteString(" " + string(node.tex))
			case ast.BlockNode:
				text.WriteString(" ")
			}
		}
	}
	return strings.Join(strings.Fields(text.String()), " ") + " "
}
