// Package table holds the rows of a sheet or array compactly, with a profile of each column.
//
// What a column means is known only after its last row, so each cell is stored as a Code.
// The few columns that codes cannot represent, such as measurements and documents, take a second pass over the file.
package table

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/source"
)

// A Code stands for a cell. Codes up to 255 are the whole numbers themselves.
type Code = uint16

// The ranges of codes above 255.
const (
	FirstFraction Code = 256 // plus a number between 0 and 1, in 255ths
	FirstRounded  Code = 512 // plus any other number up to 255, rounded
	FirstEntry    Code = 768 // plus an index in Column.Dictionary
	Overflow      Code = math.MaxUint16
)

// A Level is one of a column's distinct values.
type Level struct {
	// Text is the first spelling, and Key its lexicon.Key.
	Text, Key string
	Count     int
	// IsNumber includes numbers with the column's unit.
	IsNumber bool
}

// A Column is the profile of one column.
type Column struct {
	Name, Question string
	// DeclaredLevels holds the levels that the format declares, if any.
	DeclaredLevels []string
	// Dictionary holds each spelling of a text, of a missing value and of a whole number outside 0 to 255.
	Dictionary []Level
	// Levels holds the distinct values other than blank. It is complete if IsCoded, or if few of them are fractions.
	Levels []Level
	// MissingCount includes the blank cells. SampledCount is the number of other cells from which Levels come.
	BlankCount, MissingCount, NonzeroCount, SampledCount int
	// Extremes holds the lowest and highest few distinct numbers in ascending order, and Sum their total.
	Extremes []float64
	Sum      float64
	// Top is the highest number from 0 to 255, rounded, and at least 2 if it exceeds 1.
	Top int
	// HasText means that a cell is neither missing nor a plain number, and HasWideNumbers that a number is outside 0 to 255.
	HasText, HasWideNumbers, IsFractional bool
	// IsTruncated means that Dictionary filled up, and IsAmbiguous that a number like 1,000 may have the wrong code.
	IsTruncated, IsAmbiguous bool
	// Texts holds each row's cell, once loaded.
	Texts []string

	unit        string
	smallCounts []int32 // by code, up to 255
	codes       map[string]Code
	fractions   LevelCounter // the first numbers that are not whole
}

// IsCoded reports whether codes distinguish all values of the column.
func (c *Column) IsCoded() bool { return !c.IsTruncated && !c.IsFractional }

// GetText returns the cell that a code of a coded column stands for.
func (c *Column) GetText(code Code) string {
	if code >= FirstEntry {
		return c.Dictionary[code-FirstEntry].Text
	}
	return strconv.Itoa(int(code))
}

// A Table is rows of codes and the profiles of their columns.
type Table struct {
	Columns []Column
	// Store holds a row of codes for each row of data, without the zeros. IsBlank marks the blank rows, which have none.
	Store   RowStore
	IsBlank []bool
	// Lines holds the line of each row of a sheet.
	Lines []int
	// RowCount is the number of rows that are not blank.
	RowCount     int
	IsHeaderless bool
	// Width and Height are the size of a picture, if the format declares it.
	Width, Height int
	Style         lexicon.NumberStyle
	// Head and Tail hold the first and the last records that are not blank, of a sheet that is not very wide.
	Head, Tail []format.Record
	// PositionUnit is what Scan counts positions in: "line" or "row".
	PositionUnit string

	scan func(visit func(getCell func(column int) string, position int) error) error
}

// Scan reads the file again, and visits each row that is not blank with its trimmed cells.
func (t *Table) Scan(visit func(row int, getCell func(column int) string, position int) error) error {
	row := 0
	err := t.scan(func(getCell func(int) string, position int) error {
		for row < len(t.IsBlank) && t.IsBlank[row] {
			row++
		}
		if row == len(t.IsBlank) {
			return errors.New("the file changed while it was read")
		}
		row++
		return visit(row-1, getCell, position)
	})
	if err == nil && slices.Contains(t.IsBlank[row:], false) {
		return errors.New("the file changed while it was read")
	}
	return err
}

// GetCode returns the code at a row and column.
func (t *Table) GetCode(row, column int) Code {
	cells := t.Store.Rows[row]
	if index, ok := slices.BinarySearchFunc(cells, column, func(cell dataset.Cell, column int) int { return int(cell.Column) - column }); ok {
		return cells[index].Value
	}
	return 0
}

// ParseNumber parses a cell as a number in the table's style, without a unit or with the first one of its column.
func (t *Table) ParseNumber(c *Column, cell string) (float64, bool) {
	number, unit, ok := t.Style.ParseQuantity(cell)
	return number, ok && (unit == "" || unit == c.unit)
}

// A RowStore keeps rows in slabs, so that growing never copies cells.
type RowStore struct {
	Limits    source.Limits
	Rows      []dataset.Row
	CellCount int
	slab      dataset.Row
}

// Append stores a copy of row.
func (s *RowStore) Append(row dataset.Row) error {
	if err := source.Check(len(s.Rows)+1, s.Limits.Rows, "rows"); err != nil {
		return err
	}
	s.Rows = append(s.Rows, nil)
	return s.Replace(len(s.Rows)-1, row)
}

// Replace overwrites the row at index with a copy of row, in place if it fits.
func (s *RowStore) Replace(index int, row dataset.Row) error {
	const maxSlabCells = 1 << 18
	space := s.Rows[index]
	if len(row) > len(space) {
		s.CellCount += len(row) - len(space)
		if s.CellCount > s.Limits.Cells {
			return source.Check(s.CellCount, s.Limits.Cells, "values other than 0")
		}
		if len(row) > len(s.slab) {
			s.slab = make(dataset.Row, max(len(row), min(s.CellCount, maxSlabCells)))
		}
		space = s.slab
		s.slab = s.slab[len(row):]
	}
	copy(space, row)
	s.Rows[index] = space[:len(row):len(row)]
	return nil
}

// A LevelCounter counts texts by their key, in order of first occurrence. Its zero value is empty.
type LevelCounter struct {
	Levels []Level
	// Indices maps each spelling and each key to its index in Levels.
	Indices map[string]int
}

// Add counts a text count times, and returns the index of its level.
func (t *LevelCounter) Add(text string, count int) int {
	index, ok := t.Indices[text]
	if !ok {
		if t.Indices == nil {
			t.Indices = map[string]int{}
		}
		text = strings.Clone(text)
		key := lexicon.Key(text)
		index, ok = t.Indices[key]
		if !ok {
			index = len(t.Levels)
			t.Levels = append(t.Levels, Level{Text: text, Key: key})
		}
		t.Indices[text] = index
		t.Indices[key] = index
	}
	t.Levels[index].Count += count
	return index
}

// ListTexts returns the text of each level.
func ListTexts(levels []Level) (texts []string) {
	for _, level := range levels {
		texts = append(texts, level.Text)
	}
	return texts
}

// CompareKeys orders levels: whole numbers first by value, then the rest as text.
func CompareKeys(a, b Level) int { return dataset.CompareValues(a.Key, b.Key) }
