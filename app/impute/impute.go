// Package impute writes a user's table again, with its missing cells predicted by a model.
package impute

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/interpret"
	"example.com/fabialab/sbn"
)

// A Table is a file whose missing cells are filled in.
type Table struct {
	records *read.Records
	// imputations holds each example's missing fields.
	imputations [][]interpret.Imputation
}

// Fill replaces each missing cell of data.Records with its most probable level, given the row's observed cells.
// The data must have been read with m's schema as Options.Like, and with Options.KeepRecords.
func Fill(m *sbn.Model, data *read.Data, o sbn.EvalOptions) (*Table, error) {
	if data == nil || data.Records == nil {
		return nil, errors.New("imputation needs a table with a row for each example, such as a CSV file or a workbook")
	}
	set := run.RebinForModel(data.Set, m)
	imputations, err := interpret.Impute(m, set.Rows, o)
	if err != nil {
		return nil, err
	}
	typeByColumn := map[int]dataset.FieldType{}
	for _, group := range m.Schema.Groups() {
		typeByColumn[group.Column] = group.Type
	}
	data.FillMissing(func(example int) dataset.Row {
		return completeRow(set.Rows[example], imputations[example], typeByColumn)
	})
	return &Table{records: data.Records, imputations: imputations}, nil
}

func completeRow(row dataset.Row, imputations []interpret.Imputation, typeByColumn map[int]dataset.FieldType) dataset.Row {
	complete := slices.DeleteFunc(slices.Clone(row), func(cell dataset.Cell) bool { return cell.Value == dataset.Missing })
	for _, imputation := range imputations {
		cell := dataset.Cell{Column: uint16(imputation.Column), Value: dataset.On}
		switch {
		case typeByColumn[imputation.Column] == dataset.CategoryField:
			cell.Column += uint16(imputation.Level)
		case typeByColumn[imputation.Column] == dataset.OrderedField:
			cell.Value = uint16(imputation.Level + 1)
		case imputation.Level == 0:
			continue // a row omits its zeros
		}
		complete = append(complete, cell)
	}
	slices.SortFunc(complete, func(a, b dataset.Cell) int { return cmp.Compare(a.Column, b.Column) })
	return complete
}

// Summary states how many values were filled in, and the accuracy that the model expects of them.
func (t *Table) Summary() string {
	var valueCount, rowCount int
	var expectedCorrect float64
	for _, example := range t.records.Examples {
		if example < 0 || len(t.imputations[example]) == 0 {
			continue
		}
		rowCount++
		for _, imputation := range t.imputations[example] {
			valueCount++
			expectedCorrect += imputation.Probabilities[imputation.Level]
		}
	}
	if valueCount == 0 {
		return "The model's columns have no missing value."
	}
	return fmt.Sprintf("Filled in %s in %s, each with its most probable level. The model expects %.0f%% of them to be right.",
		prose.FormatPlural(valueCount, "missing value"), prose.FormatPlural(rowCount, "row"), 100*expectedCorrect/float64(valueCount))
}

// WriteCSV writes the table in UTF-8, with the file's separator. With probabilities, it appends a column
// for each level of each field that had a missing value. Such a column is empty where the value was observed.
func (t *Table) WriteCSV(w io.Writer, withProbabilities bool) error {
	writer := csv.NewWriter(w)
	writer.Comma = cmp.Or(t.records.Separator, ',')
	var layout probabilityLayout
	if withProbabilities {
		layout = t.newProbabilityLayout()
	}
	for index, row := range t.records.Rows {
		record := slices.Clone(row)
		example := t.records.Examples[index]
		switch {
		case !withProbabilities:
		case index == t.records.Header:
			record = append(layout.padRecord(record), layout.header...)
		case example >= 0:
			record = append(layout.padRecord(record), layout.formatProbabilities(t.imputations[example], writer.Comma)...)
		}
		for i, cell := range record {
			record[i] = prose.EscapeFormula(cell)
		}
		if err := writer.Write(record); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

// A probabilityLayout positions the appended columns.
type probabilityLayout struct {
	header []string
	// offsets holds the index in header of each field's first level, by Imputation.Column.
	offsets map[int]int
	// recordWidth is the length of the file's longest row.
	recordWidth int
}

func (t *Table) newProbabilityLayout() probabilityLayout {
	layout := probabilityLayout{offsets: map[int]int{}}
	for _, row := range t.records.Rows {
		layout.recordWidth = max(layout.recordWidth, len(row))
	}
	fields := map[int]interpret.Imputation{}
	for _, imputations := range t.imputations {
		for _, imputation := range imputations {
			fields[imputation.Column] = imputation
		}
	}
	for _, column := range slices.Sorted(maps.Keys(fields)) {
		layout.offsets[column] = len(layout.header)
		for _, level := range fields[column].Levels {
			layout.header = append(layout.header, fmt.Sprintf("P(%s=%s)", fields[column].Field, level))
		}
	}
	return layout
}

func (l probabilityLayout) padRecord(record []string) []string {
	return append(record, make([]string, l.recordWidth-len(record))...)
}

func (l probabilityLayout) formatProbabilities(imputations []interpret.Imputation, separator rune) []string {
	cells := make([]string, len(l.header))
	for _, imputation := range imputations {
		for level, probability := range imputation.Probabilities {
			text := strconv.FormatFloat(probability, 'f', 4, 64)
			if separator == ';' { // spreadsheets that separate with semicolons expect a decimal comma
				text = strings.Replace(text, ".", ",", 1)
			}
			cells[l.offsets[imputation.Column]+level] = text
		}
	}
	return cells
}
