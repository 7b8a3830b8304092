package encode

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/infer"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/dataset/read/internal/table"
	"example.com/fabialab/internal/prose"
)

// Baskets holds the items of each basket, by their index in a tally.
type Baskets struct {
	items                table.LevelCounter
	rows                 [][]int32
	ids                  []string
	isBlank              []bool
	cellCount, lineCount int
}

// ReadBaskets collects the baskets of a sheet. Rows with the same key are one basket.
func ReadBaskets(sheet format.Sheet, layout infer.BasketLayout, limits source.Limits) (*Baskets, error) {
	b := new(Baskets)
	rowOfID := map[string]int{}
	rowsToSkip := layout.RowsAbove
	err := sheet.Scan(func(record format.Record) error {
		cells := record.Cells
		isBlank := format.IsBlank(cells)
		if isBlank && (rowsToSkip > 0 || layout.IsLong || len(cells) == 1 && !sheet.IsRagged) {
			return nil
		} else if rowsToSkip > 0 {
			rowsToSkip--
			return nil
		}
		b.lineCount++
		id := ""
		if layout.KeyColumn >= 0 && layout.KeyColumn < len(cells) {
			id = strings.TrimSpace(cells[layout.KeyColumn])
		}
		row, ok := rowOfID[id]
		if !ok || id == "" {
			row = len(b.rows)
			b.rows = append(b.rows, nil)
			b.ids = append(b.ids, strings.Clone(id))
			b.isBlank = append(b.isBlank, isBlank)
			rowOfID[b.ids[row]] = row
		}
		for _, cell := range cells[min(layout.FirstColumn, len(cells)):min(layout.EndColumn, len(cells))] {
			if item := strings.TrimSpace(cell); !lexicon.IsMissing(item) {
				b.rows[row] = append(b.rows[row], int32(b.items.Add(item, 1)))
				b.cellCount++
			}
		}
		return cmp.Or(source.Check(len(b.rows), limits.Rows, "baskets"), source.Check(b.cellCount, limits.Cells, "items in baskets"),
			source.Check(len(b.items.Levels), format.MaxWords, "different items"))
	})
	if layout.KeyColumn < 0 {
		b.ids = nil
	}
	return b, err
}

// LooksLikeTable reports whether long baskets are a table of orders, whose ids hardly repeat, or of repeated measurements, where each id has every item.
func (b *Baskets) LooksLikeTable() bool {
	itemCount := len(b.items.Levels)
	fullCount := slicex.Count(b.rows, func(items []int32) bool { return len(items) >= itemCount && len(slicex.Unique(items)) == itemCount })
	return 5*b.lineCount < 6*len(b.rows) || 2*fullCount > len(b.rows)
}

// EncodeBaskets makes a binary column of each item.
func (e Encoder) EncodeBaskets(b *Baskets) (Result, error) {
	items := slices.SortedStableFunc(slices.Values(b.items.Levels), func(a, b table.Level) int { return b.Count - a.Count })
	if limit := cmp.Or(e.MaxWords, e.Reader.Limits.Columns); len(items) > limit {
		items = items[:cmp.Or(e.MaxWords, min(reducedWords, limit))]
	}
	slices.SortFunc(items, table.CompareKeys)
	schema := cmp.Or(e.Like, &dataset.Schema{Kind: dataset.Binary, Form: dataset.Baskets, Columns: len(items), Names: table.ListTexts(items)})
	set := &dataset.Set{Schema: *schema, IDs: b.ids, Blank: b.isBlank}
	columns := slices.Repeat([]int{-1}, len(b.items.Levels))
	for column, name := range set.Names {
		if index, ok := b.items.Indices[lexicon.Key(name)]; ok {
			columns[index] = column
		}
	}
	unknownCount := b.cellCount
	for _, items := range b.rows {
		row := make(dataset.Row, 0, len(items))
		for _, item := range items {
			if columns[item] >= 0 {
				row = appendCell(row, columns[item], dataset.On)
			}
		}
		unknownCount -= len(row)
		slices.SortFunc(row, compareColumns)
		set.Rows = append(set.Rows, slices.Compact(row))
	}
	if unknownCount == b.cellCount {
		return Result{}, errors.New("the baskets hold no items, or none that the training data had")
	} else if unknownCount > 0 {
		e.Notes.Add("Left out: %s of items that are too rare, or that the training data lacked.", prose.FormatPlural(unknownCount, "cell"))
	}
	NoteBlankRows(set, e.Notes)
	return Result{Set: set}, nil
}
