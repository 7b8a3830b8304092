package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/internal/prose"
)

// The number of records in Table.Head and Table.Tail, and the most columns of a table that has them.
const (
	headRows          = 500
	tailRows          = 8
	maxSampledColumns = 400
)

// A Layout locates the data in a sheet.
type Layout struct {
	Width int
	// Names is nil without a header. Questions holds the wording of names like Q1.
	Names, Questions []string
	// IsDeclared means that the format itself names the columns, so that every record is data.
	IsDeclared bool
	// TitleRows counts the rows above the header or the data, and UnitRows those between the two.
	TitleRows, UnitRows int
	// MayRepeatHeader means that a row equal to the header starts a concatenated file, and is not data.
	MayRepeatHeader bool
	// Tool is the survey tool that wrote a header of several rows.
	Tool string
	// MaxNameWords is the most words that a cell of the first column can have without being a remark.
	// HasRowNames means that the column holds no categories, so that "Average" is none.
	MaxNameWords                 int
	HasRowNames, NamesHaveColons bool
	// SummaryLines holds the lines of rows that summarize the others.
	SummaryLines []int
}

// CountRowsAbove returns the number of rows above the data that are not blank.
func (l Layout) CountRowsAbove() int {
	if l.Names == nil || l.IsDeclared {
		return l.TitleRows
	}
	return l.TitleRows + 1 + l.UnitRows
}

// IsRemark reports whether a row of a table of the given width is one text, as titles and footnotes are.
func IsRemark(row []string, width int) bool {
	return width > 1 && format.IsBlank(row[1:]) && lexicon.IsText(strings.TrimSpace(row[0]))
}

// IsComment reports whether a row starts with a hash sign that is not part of a value.
func IsComment(row []string) bool { return row[0] == "#" || strings.HasPrefix(row[0], "# ") }

// A body scans the rows of data in a sheet.
type body struct {
	Layout
	sheet format.Sheet
	// footer holds the records that are remarks or totals, unless more data follows.
	footer      []format.Record
	repeatCount int
}

// FromSheet reads the rows of data in a sheet, and notes what it skips.
func FromSheet(sheet format.Sheet, layout Layout, limits source.Limits, notes *display.Notes) (*Table, error) {
	const maxKeptColumns = 4
	rows := &body{Layout: layout, sheet: sheet}
	b := newBuilder(layout.Width, layout.Names, limits)
	b.PositionUnit = "line"
	b.Style.PrefersDecimalComma = sheet.Separator == ';'
	b.scan = func(visit func(func(int) string, int) error) error {
		var cells []string
		getCell := func(column int) string { return strings.TrimSpace(cells[column]) }
		return rows.scan(func(record format.Record) error {
			cells = record.Cells
			if cells == nil {
				return nil
			}
			return visit(getCell, record.Line)
		})
	}
	var kept []int // keeping the texts of likely ids saves a second pass
	for i := range b.Columns {
		c := &b.Columns[i]
		if i < len(sheet.DeclaredLevels) {
			c.DeclaredLevels = sheet.DeclaredLevels[i]
		}
		if i < len(layout.Questions) {
			c.Question = layout.Questions[i]
		}
		if i == 0 || layout.Names != nil && len(kept) < maxKeptColumns && lexicon.RankIDName(lexicon.SplitName(c.Name)) > 0 {
			kept = append(kept, i)
		}
	}
	err := rows.scan(func(record format.Record) error {
		kept = slices.DeleteFunc(kept, func(column int) bool { return !b.keepText(column, record.Cells) })
		b.sampleRecord(record)
		b.Lines = append(b.Lines, record.Line)
		for column, cell := range record.Cells {
			if cell != "0" {
				b.addText(column, cell)
			}
		}
		return b.endRow(record.Cells == nil)
	})
	if err != nil {
		return nil, err
	}
	// The blank rows that separate a footer from the data are not rows.
	hasFooter := len(rows.footer) > 0 || len(b.Tail) > 0 && slices.ContainsFunc(layout.SummaryLines, func(line int) bool { return line > b.Tail[len(b.Tail)-1].Line })
	for hasFooter && b.RowCount > 0 && b.IsBlank[len(b.IsBlank)-1] {
		b.IsBlank = b.IsBlank[:len(b.IsBlank)-1]
	}
	b.Store.Rows = b.Store.Rows[:len(b.IsBlank)]
	b.Lines = b.Lines[:len(b.IsBlank)]
	for _, column := range kept {
		b.Columns[column].Texts = b.Columns[column].Texts[:len(b.IsBlank)]
	}
	rows.noteSkipped(notes)
	return b.finish(nil)
}

// keepText appends a row's cell to the column's Texts. It drops them and returns false if the first is long enough to be a document.
func (b *builder) keepText(column int, cells []string) bool {
	c := &b.Columns[column]
	switch {
	case cells == nil:
		c.Texts = append(c.Texts, "")
	case b.RowCount == 0 && len(cells[column]) > format.MaxCellBytes:
		c.Texts = nil
	default:
		c.Texts = append(c.Texts, strings.Clone(strings.TrimSpace(cells[column])))
	}
	return c.Texts != nil
}

func (b *builder) sampleRecord(record format.Record) {
	if record.Cells == nil || len(record.Cells) > maxSampledColumns {
		return
	}
	if len(b.Head) < headRows {
		b.Head = append(b.Head, format.Record{Cells: slicex.Map(record.Cells, strings.TrimSpace), Line: record.Line})
	}
	var reused []string
	if len(b.Tail) == tailRows {
		reused = b.Tail[0].Cells[:0]
		b.Tail = slices.Delete(b.Tail, 0, 1)
	}
	b.Tail = append(b.Tail, format.Record{Cells: append(reused, record.Cells...), Line: record.Line})
}

// scan visits each row of data, which has a cell for every column, or no cells if it is blank.
func (b *body) scan(visit func(format.Record) error) error {
	rowsToSkip := b.CountRowsAbove()
	previousLine := 0
	b.footer = nil
	b.repeatCount = 0
	return b.sheet.Scan(func(record format.Record) error {
		isName := len(record.Cells) == 1 && b.HasRowNames && record.Line == previousLine+1 && len(b.footer) == 0 &&
			strings.ContainsFunc(record.Cells[0], unicode.IsLetter) && b.isRowName(record.Cells[0])
		if b.sheet.IsRagged || isName {
			record.Cells = slicex.Pad(record.Cells, b.Width)
		}
		previousLine = record.Line
		switch isBlank := format.IsBlank(record.Cells); {
		case rowsToSkip > 0 && !isBlank:
			rowsToSkip--
			return nil
		case rowsToSkip > 0 || isBlank && len(record.Cells) < b.Width || slices.Contains(b.SummaryLines, record.Line):
			return nil
		case isBlank:
			return visit(format.Record{Line: record.Line})
		case b.MayRepeatHeader && b.isHeader(record.Cells):
			b.repeatCount++
			return nil
		case !b.IsDeclared && len(b.footer) < format.SampleRows && b.mayBeFooter(record.Cells):
			b.footer = append(b.footer, format.Record{Cells: slices.Clone(record.Cells), Line: record.Line})
			return nil
		}
		for _, deferred := range b.footer {
			if err := b.visitComplete(deferred, visit); err != nil {
				return err
			}
		}
		b.footer = nil
		return b.visitComplete(record, visit)
	})
}

func (b *body) isRowName(cell string) bool {
	return lexicon.CountWords(cell) <= b.MaxNameWords && (b.NamesHaveColons || !strings.Contains(cell, ":"))
}

func (b *body) mayBeFooter(cells []string) bool {
	first := strings.TrimSpace(cells[0])
	if len(first) < 12 && first >= "A" {
		if key := strings.ToLower(first); lexicon.Total.MatchString(key) || b.HasRowNames && lexicon.Statistic.MatchString(key) {
			return true
		}
	}
	return IsRemark(cells, b.Width) && (len(cells) < b.Width || !b.isRowName(first))
}

func (b *body) isHeader(cells []string) bool {
	return len(cells) >= b.Width && slices.EqualFunc(cells[:b.Width], b.Names, func(cell, name string) bool { return strings.TrimSpace(cell) == name })
}

func (b *body) visitComplete(record format.Record, visit func(format.Record) error) error {
	if len(record.Cells) >= b.Width && format.IsBlank(record.Cells[b.Width:]) {
		return visit(format.Record{Cells: record.Cells[:b.Width], Line: record.Line})
	}
	if IsComment(record.Cells) {
		return nil
	}
	return source.WrapPosition("line", record.Line, fmt.Errorf("the row has %s, but the table has %s: every row needs one cell for each, unless it is read --as baskets or --as lines",
		prose.FormatPlural(len(record.Cells), "cell"), prose.FormatPlural(b.Width, "column")))
}

func (b *body) noteSkipped(notes *display.Notes) {
	if b.TitleRows > 0 {
		notes.Add("Skipped %s above the table.", prose.FormatPlural(b.TitleRows, "line"))
	}
	if b.Names == nil {
		notes.Add("There is no header, so the first row is data.")
	}
	if b.Tool != "" {
		notes.Add("The header is the %s of a %s export.", prose.FormatPlural(1+b.UnitRows, "line"), b.Tool)
	} else if b.UnitRows > 0 {
		notes.Add("Skipped %s of units or descriptions below the header.", prose.FormatPlural(b.UnitRows, "line"))
	}
	if b.repeatCount > 0 {
		notes.Add("Skipped %s of the header.", prose.FormatPlural(b.repeatCount, "repeat"))
	}
	if len(b.SummaryLines) > 0 {
		notes.Add("Skipped %s of totals, averages or maxima, from line %d; --frequency none keeps every row.", prose.FormatPlural(len(b.SummaryLines), "line"), slices.Min(b.SummaryLines))
	}
	if len(b.footer) > 0 {
		notes.Add("Skipped %s of remarks or totals below the table, from line %d.", prose.FormatPlural(len(b.footer), "line"), b.footer[0].Line)
	}
}
