package read

import (
	"cmp"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read/internal/encode"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
)

// Records is the text of a table file.
type Records struct {
	Separator rune
	// Rows holds every row of the file, including titles and footers.
	Rows [][]string
	// Header is the index of the header in Rows, or -1.
	Header int
	// Examples holds each row's index in Data.Set.Rows, or -1.
	Examples []int

	sources []int // the column of each cell that Schema.Record returns
}

func readRecords(sheet format.Sheet, layout table.Layout, t *table.Table, result encode.Result) (*Records, error) {
	r := &Records{Separator: cmp.Or(sheet.Separator, ','), Header: -1, sources: result.Sources}
	if layout.IsDeclared {
		r = &Records{Separator: ',', Rows: [][]string{layout.Names}, Examples: []int{-1}, sources: result.Sources}
	}
	filledCount := 0
	nextRow := 0
	return r, sheet.Scan(func(record format.Record) error {
		cells := slices.Clone(record.Cells)
		example := -1
		if nextRow < len(t.Lines) && t.Lines[nextRow] == record.Line {
			cells = slicex.Pad(cells, layout.Width)
			example = nextRow
			if result.FirstExamples != nil {
				example = result.FirstExamples[nextRow]
			}
			nextRow++
		}
		if !format.IsBlank(cells) {
			if filledCount == layout.TitleRows && layout.Names != nil && !layout.IsDeclared {
				r.Header = len(r.Rows)
			}
			filledCount++
		}
		r.Rows = append(r.Rows, cells)
		r.Examples = append(r.Examples, example)
		return nil
	})
}

// FillMissing overwrites the missing cells of d.Records, in the file's own words. It calls
// complete for each example that has a missing value, to get the row without any.
func (d *Data) FillMissing(complete func(example int) dataset.Row) {
	isMissing := func(cell dataset.Cell) bool { return cell.Value == dataset.Missing }
	for i, example := range d.Records.Examples {
		if example < 0 || !slices.ContainsFunc(d.Set.Rows[example], isMissing) {
			continue
		}
		texts := d.Set.Record(complete(example))
		index := 0
		for column, field := range d.Set.LearnedFields() {
			for range field.FileColumns() {
				if slices.Contains(d.Set.Rows[example], dataset.Cell{Column: uint16(column), Value: dataset.Missing}) {
					d.Records.Rows[i][d.Records.sources[index]] = strings.TrimSpace(texts[index])
				}
				index++
			}
		}
	}
}
