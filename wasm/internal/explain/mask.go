package explain

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/wasm/internal/wire"
)

// blocksPerSide is the size of the grid of blocks into which a picture is divided.
const blocksPerSide = 4

// The keywords of the parameter mask, besides the halves of a picture.
const (
	noMask      = "none"
	thirdMask   = "third"
	overlapMask = "overlap"
)

// halves lists the halves of a picture, each as a range of its blocks.
var halves = []struct {
	name   string
	blocks image.Rectangle
}{
	{"top", image.Rect(0, 0, blocksPerSide, blocksPerSide/2)},
	{"bottom", image.Rect(0, blocksPerSide/2, blocksPerSide, blocksPerSide)},
	{"left", image.Rect(0, 0, blocksPerSide/2, blocksPerSide)},
	{"right", image.Rect(blocksPerSide/2, 0, blocksPerSide, blocksPerSide)},
}

// A mask says which columns of an example are hidden from the model. The zero value hides none.
type mask struct {
	// text is the parameter's value.
	text string
	// parts holds the columns of each block of a picture or each field of a row. The parameter numbers them from 1.
	parts    [][]int
	isHidden []bool
}

// parseMask returns the mask of a comma-separated list of keywords and numbers of parts.
func (r *request) parseMask(text string) mask {
	m := mask{text: text, parts: listParts(r.Model.Schema, r.Look), isHidden: make([]bool, r.Model.Schema.Columns)}
	for term := range strings.SplitSeq(text, ",") {
		if term == "" || term == noMask {
			continue
		}
		if term == overlapMask && r.Look == wire.Pictures {
			r.hideAllButOverlap(m)
			continue
		}
		indices := selectParts(term, len(m.parts), r.Look)
		if indices == nil {
			r.addWarning("mask=%.20s was ignored: these data have %d parts to hide.", term, len(m.parts))
		}
		for _, index := range indices {
			for _, column := range m.parts[index] {
				m.isHidden[column] = true
			}
		}
	}
	return m
}

// selectParts returns the indices of the parts that one term of a mask names, or nil if it is invalid.
func selectParts(term string, partCount int, look wire.Look) []int {
	var indices []int
	for index := range partCount {
		isSelected := term == strconv.Itoa(index+1) || term == thirdMask && index%3 == min(2, partCount-1)
		for _, half := range halves {
			isSelected = isSelected || look == wire.Pictures && term == half.name && image.Pt(index%blocksPerSide, index/blocksPerSide).In(half.blocks)
		}
		if isSelected {
			indices = append(indices, index)
		}
	}
	return indices
}

func listParts(schema dataset.Schema, look wire.Look) [][]int {
	var parts [][]int
	switch look {
	case wire.Pictures:
		parts = make([][]int, blocksPerSide*blocksPerSide)
		for pixel := range schema.Columns {
			block := pixel/schema.Width*blocksPerSide/schema.Height*blocksPerSide + pixel%schema.Width*blocksPerSide/schema.Width
			parts[block] = append(parts[block], pixel)
		}
	case wire.Columns:
		for _, field := range listFields(schema) {
			parts = append(parts, field.columns)
		}
	case wire.Words:
	}
	return parts
}

func (m mask) hidesAny() bool { return slices.Contains(m.isHidden, true) }

func (m mask) hidesPart(index int) bool {
	return m.parts != nil && len(m.parts[index]) > 0 && !slices.ContainsFunc(m.parts[index], func(column int) bool { return !m.isHidden[column] })
}

// apply returns row with its hidden cells missing.
func (m mask) apply(row dataset.Row) dataset.Row {
	if !m.hidesAny() {
		return row
	}
	var masked dataset.Row
	for column, value := range expandRow(row, len(m.isHidden)) {
		if m.isHidden[column] {
			value = dataset.Missing
		}
		if value != 0 {
			masked = append(masked, dataset.Cell{Column: uint16(column), Value: value})
		}
	}
	return masked
}

// expandRow returns the value of each column.
func expandRow(row dataset.Row, columnCount int) []uint16 {
	values := make([]uint16, columnCount)
	for _, cell := range row {
		values[cell.Column] = cell.Value
	}
	return values
}

// newToggle returns the action that hides the part at index, or shows it if it is hidden.
func (m mask) newToggle(name string, index int) wire.Action {
	var numbers []string
	for other := range m.parts {
		if m.hidesPart(other) != (other == index) {
			numbers = append(numbers, strconv.Itoa(other+1))
		}
	}
	if numbers == nil {
		numbers = []string{noMask}
	}
	return wire.Action{Name: "Hide " + name, Query: formatQuery("mask", strings.Join(numbers, ",")), IsPressed: m.hidesPart(index)}
}

// addMaskActions adds the buttons that change a mask: one for each block of a picture, and the presets.
func (r *request) addMaskActions(m mask) {
	addPreset := func(name, text string) {
		r.ExampleActions = append(r.ExampleActions, wire.Action{Name: name, Query: formatQuery("mask", text), IsPressed: m.text == text || text == noMask && m.text == ""})
	}
	switch r.Look {
	case wire.Pictures:
		addPreset("none", noMask)
		for _, half := range halves {
			addPreset(half.name, half.name)
		}
		for index, pixels := range m.parts {
			if len(pixels) > 0 {
				name := fmt.Sprintf("the block in row %d, column %d", index/blocksPerSide+1, index%blocksPerSide+1)
				r.Blocks = append(r.Blocks, wire.Block{Action: m.newToggle(name, index), FirstPixel: pixels[0], LastPixel: pixels[len(pixels)-1]})
			}
		}
	case wire.Columns:
		addPreset("none", noMask)
		addPreset("every third field", thirdMask)
	case wire.Words:
	}
}
