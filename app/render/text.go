package render

import (
	"iter"
	"strings"
	"unicode/utf8"
)

const (
	// SmallFontSize is for secondary text.
	SmallFontSize = 11.0
	// FontSize is the standard size of text.
	FontSize = 12.5
	// LineSpacing is the distance between baselines as a multiple of the font size. The style sheet has the same value.
	LineSpacing = 1.15
	// LineHeight is the height to reserve for one line of FontSize.
	LineHeight = 15.0
	// BoldWidthRatio is how much wider bold text is than regular.
	BoldWidthRatio = 1.07
)

// The values of Label.Align.
const (
	AlignStart  = 0
	AlignCenter = 0.5
	AlignEnd    = 1
)

// A Label is text of one or more lines, centred vertically on its Point.
type Label struct {
	Text string `json:"text"`
	Point
	// Align is the fraction of the width that lies before the Point.
	Align float64   `json:"align,omitzero"`
	Size  float64   `json:"size"`
	Color ColorName `json:"color"`
	Bold  bool      `json:"bold,omitzero"`
	// Vertical text is rotated to read from the bottom up.
	Vertical bool `json:"vertical,omitzero"`
}

// NewLabel returns a label in the style of axes and captions.
func NewLabel(text string, align float64, anchor Point) Label {
	return Label{Text: text, Point: anchor, Align: align, Size: FontSize, Color: Muted}
}

// NewBoldLabel returns a bold label in a colour.
func NewBoldLabel(text string, align float64, anchor Point, color ColorName) Label {
	return Label{Text: text, Point: anchor, Align: align, Size: FontSize, Color: color, Bold: true}
}

// WithSize returns the label at another font size.
func (l Label) WithSize(size float64) Label {
	l.Size = size
	return l
}

// WithColor returns the label in another colour.
func (l Label) WithColor(color ColorName) Label {
	l.Color = color
	return l
}

// Bounds returns the rectangle that the label covers.
func (l Label) Bounds() Rect {
	var width, height float64
	for line := range strings.SplitSeq(l.Text, "\n") {
		width = max(width, MeasureText(line, l.Size))
		height += LineSpacing * l.Size
	}
	if l.Bold {
		width *= BoldWidthRatio
	}
	if l.Vertical {
		return Rect{l.X - height/2, l.Y - width*(1-l.Align), height, width}
	}
	return Rect{l.X - width*l.Align, l.Y - height/2, width, height}
}

// Baselines yields each line, and the offset of its baseline below the label's Point before any rotation.
func (l Label) Baselines() iter.Seq2[string, float64] {
	// The baseline lies this fraction of the font size below the middle of a line.
	const baselineOffset = 0.35
	return func(yield func(string, float64) bool) {
		lines := strings.Split(l.Text, "\n")
		for i, line := range lines {
			if !yield(line, l.Size*(LineSpacing*(float64(i)-float64(len(lines)-1)/2)+baselineOffset)) {
				return
			}
		}
	}
}

// MeasureText estimates the width of a line. It errs upwards, since a browser chooses the font.
func MeasureText(line string, size float64) float64 {
	const firstIdeograph = 0x2e80
	ems := 0.0
	for _, char := range line {
		switch {
		case strings.ContainsRune(" .,:;'!|()-fijlrtI", char):
			ems += 0.31
		case char >= firstIdeograph || strings.ContainsRune("MW%→←", char):
			ems++
		case char == 'm' || char == 'w' || char >= 'A' && char <= 'Z':
			ems += 0.77
		default:
			ems += 0.58
		}
	}
	return ems * size
}

// countFittingBytes returns the length of the longest prefix of line that fits width, which is at least one rune.
func countFittingBytes(line string, size, width float64) int {
	for offset, char := range line {
		width -= MeasureText(string(char), size)
		if width < 0 && offset > 0 {
			return offset
		}
	}
	return len(line)
}

// WrapText breaks text into lines that fit width, between words where possible.
func WrapText(text string, size, width float64) []string {
	var lines []string
	text = strings.Join(strings.Fields(text), " ")
	for text != "" {
		end := countFittingBytes(text, size, width)
		space := strings.LastIndexByte(text[:min(end+1, len(text))], ' ')
		if end < len(text) && space > 0 {
			end = space
		}
		lines = append(lines, text[:end])
		text = strings.TrimSpace(text[end:])
	}
	return lines
}

// ElideText replaces the middle of a line that exceeds width with an ellipsis, since long names differ at either end.
func ElideText(line string, size, width float64) string {
	if MeasureText(line, size) <= width {
		return line
	}
	head := line[:countFittingBytes(line, size, (width-size)/2)] + "…"
	for MeasureText(head+line, size) > width && line != "" {
		_, runeLength := utf8.DecodeRuneInString(line)
		line = line[runeLength:]
	}
	return head + line
}
