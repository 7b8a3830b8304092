package dataset

import (
	"slices"
	"strconv"
	"strings"
)

// Header returns the names above the cells that Record gives, or nil if the data's own files have none.
func (s Schema) Header() (names []string) {
	switch {
	case s.TextColumn != "":
		return []string{s.TextColumn}
	case s.Form == Baskets || s.Kind == Counts && s.Form != CountTable:
		return nil
	}
	for _, field := range s.LearnedFields() {
		names = append(names, field.FileColumns()...)
	}
	return names
}

// Record writes a row as the data's own files would, so that package read gives the row back: a cell
// for each learned column of a table, a cell for each item of a basket, or a document's words in one cell.
// Words without a vocabulary are written as in SVMlight.
func (s Schema) Record(row Row) (cells []string) {
	if s.Form == Baskets || s.Kind == Counts && s.Form != CountTable {
		return s.formatList(row)
	}
	for column, field := range s.LearnedFields() {
		end := 0
		for end < len(row) && int(row[end].Column) < column+field.Width() {
			end++
		}
		cells = append(cells, field.expandOneHot(s.formatCell(field, column, row[:end]))...)
		row = row[end:]
	}
	if len(cells) == 1 && cells[0] == "" { // an empty line would be no row
		cells[0] = " "
	}
	return cells
}

// expandOneHot returns the cells of the field's own columns in a file.
func (f Field) expandOneHot(text string) (cells []string) {
	if level := slices.Index(f.Categories, text); level >= 0 && len(f.Indicators) > 0 {
		for _, indicator := range f.Indicators {
			if indicator.Level == level {
				cells = append(cells, "1")
			} else {
				cells = append(cells, "0")
			}
		}
		return cells
	}
	return slices.Repeat([]string{text}, max(1, len(f.Indicators)))
}

func (s Schema) formatList(row Row) (names []string) {
	for _, cell := range row {
		switch name := s.Name(int(cell.Column)); {
		case s.Kind != Counts:
			names = append(names, name)
		case len(s.Names) == 0:
			names = append(names, strings.TrimPrefix(name, "word ")+":"+strconv.Itoa(int(cell.Value)))
		default:
			names = append(names, slices.Repeat([]string{name}, int(cell.Value))...)
		}
	}
	if s.Kind == Counts {
		return []string{strings.Join(names, " ")}
	}
	if len(names) == 0 { // an empty line would be no basket
		return []string{"NA"}
	}
	return names
}

// formatCell writes the cells of a field that starts at a column.
func (s Schema) formatCell(field Field, column int, cells Row) string {
	value := 0
	if len(cells) > 0 {
		value = int(cells[0].Value)
	}
	switch {
	case s.Kind == Counts:
		return strconv.Itoa(value)
	case value == Missing:
		return "NA"
	case field.HasColumnPerLevel():
		var chosen []string
		for _, cell := range cells {
			chosen = append(chosen, field.Categories[int(cell.Column)-column])
		}
		if field.Separator == "" { // a version 1 model can draw several levels at once
			chosen = chosen[:min(1, len(chosen))]
		}
		return strings.Join(chosen, field.Separator)
	case field.Type == OrderedField:
		return field.Categories[value-1]
	case len(field.Categories) > 0 && value%On == 0:
		return field.Categories[value/On]
	}
	return strconv.FormatFloat(float64(value*max(1, s.Scale))/On, 'g', 4, 64)
}
