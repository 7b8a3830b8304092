package lesson

import (
	"regexp"
	"slices"

	"github.com/yuin/goldmark/v2/ast"
)

var kindChoiceList = ast.NewNodeKind("ChoiceList")

// A choiceList is a question's task list with at least one "[x]". Its items have lost their markers, which are the key.
type choiceList struct {
	ast.BaseBlock
	correct []int
}

func (*choiceList) Kind() ast.NodeKind          { return kindChoiceList }
func (l *choiceList) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(l, nil) }

var choiceMarkerPattern = regexp.MustCompile(`^\[([ xX]?)\][ \t]*`)

// convertChoiceLists replaces each task list in a question. It must run before inline parsing,
// so that no text, hash or HTML is derived from the markers.
func convertChoiceLists(f *fence, source []byte) {
	for _, child := range slices.Collect(f.Children()) {
		list, isList := child.(*ast.List)
		if !isList {
			continue
		}
		items := slices.Collect(list.Children())
		choices := new(choiceList)
		choices.Init(choices)
		for index, item := range items {
			if _, isChecked := findMarker(item, source); isChecked {
				choices.correct = append(choices.correct, index)
			}
		}
		if len(choices.correct) == 0 {
			continue
		}
		for _, item := range items {
			length, _ := findMarker(item, source)
			if length > 0 {
				item.FirstChild().(*ast.Paragraph).Source()[0].Start += length
			}
			choices.AppendChild(item)
		}
		f.ReplaceChild(list, choices)
	}
}

// findMarker returns the length of a list item's "[ ]" or "[x]", which is 0 if it has none.
func findMarker(item ast.Node, source []byte) (length int, isChecked bool) {
	paragraph, isParagraph := item.FirstChild().(*ast.Paragraph)
	if !isParagraph || len(paragraph.Source()) == 0 {
		return 0, false
	}
	firstLine := paragraph.Source()[0]
	marker := choiceMarkerPattern.FindSubmatch(source[firstLine.Start:firstLine.Stop])
	if marker == nil || source[firstLine.Start+len(marker[0])] == '(' && marker[0][len(marker[0])-1] == ']' { // "[x](URL)" is a link
		return 0, false
	}
	return len(marker[0]), len(marker[1]) == 1 && marker[1][0] != ' '
}
