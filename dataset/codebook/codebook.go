// Package codebook states how each column of a table is read: its role, its type, its levels
// in order and its missing values. Package read infers a codebook, and obeys one that a user has edited.
package codebook

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
)

// A Role is what a column is used for.
type Role string

// The roles of a column. The words of a Text column are learned in place of the other columns.
const (
	Learned   Role = "learned"
	ID        Role = "id"
	Label     Role = "label"
	Frequency Role = "frequency"
	Text      Role = "text"
	Ignored   Role = "ignored"
)

// Count is the type of every learned column in a table of counts. The other types are those of [dataset.FieldType].
const Count dataset.FieldType = "count"

// An Entry describes one column. In a codebook that is given to a reader, each empty field is inferred.
type Entry struct {
	Name string            `json:"name"`
	Role Role              `json:"role,omitempty"`
	Type dataset.FieldType `json:"type,omitempty"`
	// Levels holds the values from the lowest; "" is a blank cell. It is empty for measurements and probabilities.
	Levels []string `json:"levels,omitempty"`
	// Missing holds the values that mean missing. It is inferred only if it is nil.
	Missing []string `json:"missing,omitzero"`
	// On is the level of a binary column that means on, or the level of Group that a one-hot column marks.
	On string `json:"on,omitempty"`
	// Separator makes each cell of a binary column a list of Levels.
	Separator string `json:"separator,omitempty"`
	// Group names the field that adjacent one-hot columns encode together.
	Group string `json:"group,omitempty"`
	// Question is the wording of a column with a name like Q1.
	Question string `json:"question,omitempty"`
	// Reason says why the role or type was inferred. Readers ignore it.
	Reason string `json:"reason,omitempty"`
}

// A Codebook has an entry for each column of a table. Entries of one name match the columns of that name in turn.
type Codebook []Entry

// Validate checks the entry's role and type.
func (e Entry) Validate() error {
	switch {
	case !slices.Contains([]Role{"", Learned, ID, Label, Frequency, Text, Ignored}, e.Role):
		return fmt.Errorf("column %.60q can be learned, id, label, frequency, text or ignored, not %.60q", e.Name, e.Role)
	case !slices.Contains([]dataset.FieldType{"", dataset.BinaryField, dataset.CategoryField, dataset.OrderedField, Count}, e.Type):
		return fmt.Errorf("column %.60q can be binary, category or ordered, not %.60q", e.Name, e.Type)
	}
	return nil
}

// FromSchema returns the codebook that a model's schema holds. It is empty unless the data was a table.
func FromSchema(schema dataset.Schema) (book Codebook) {
	if schema.TextColumn != "" {
		return Codebook{{Name: schema.TextColumn, Role: Text}}
	}
	for i := 0; schema.Form == dataset.CountTable && i < schema.Columns; i++ {
		book = append(book, Entry{Name: schema.Name(i), Role: Learned, Type: Count})
	}
	for _, field := range schema.Fields {
		entry := Entry{Name: field.Name, Role: Role(field.Role), Type: field.Type, Levels: field.Categories, Separator: field.Separator, Question: field.Question}
		if field.Role == dataset.Learned {
			entry.Role = Learned
			entry.Missing = append([]string{}, field.MissingValues...)
		}
		for _, code := range field.MissingCodes {
			entry.Missing = append(entry.Missing, dataset.FormatNumber(code))
		}
		switch {
		case len(field.Edges) > 0:
			entry.Levels = nil
		case field.Type == dataset.BinaryField && field.Separator == "" && len(field.Categories) > 0:
			entry.On = field.Categories[1]
			if len(field.OffValues) > 0 {
				entry.Levels = append(slices.Clone(field.OffValues), entry.On)
			}
		}
		if len(field.Indicators) == 0 {
			book = append(book, entry)
		}
		for _, indicator := range field.Indicators {
			book = append(book, Entry{Name: indicator.Name, Role: Learned, Type: field.Type, Levels: entry.Levels, On: field.Categories[indicator.Level], Group: field.Name})
		}
	}
	return book
}

// ByteOrderMark starts a codebook file, since Excel otherwise does not read it as UTF-8.
const ByteOrderMark = "\ufeff"

// blankLevel is how a list of levels writes the blank cell.
const blankLevel = "(blank)"

var header = []string{"column", "role", "type", "levels", "missing", "on", "separator", "group", "question", "reason"}

// IsHeader reports whether the first row of a table is that of a codebook.
func IsHeader(row []string) bool { return len(row) >= 4 && slices.Equal(row[:4], header[:4]) }

// Write writes the codebook as CSV for a spreadsheet. Bars separate the values of a list.
func (c Codebook) Write(w io.Writer) error {
	rows := [][]string{header}
	for _, e := range c {
		row := []string{e.Name, string(e.Role), string(e.Type), formatList(e.Levels), formatList(e.Missing), e.On, e.Separator, e.Group, e.Question, e.Reason}
		for i, cell := range row {
			row[i] = prose.EscapeFormula(cell)
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func formatList(values []string) string {
	escaped := make([]string, len(values))
	for i, value := range values {
		escaped[i] = strings.NewReplacer(`\`, `\\`, "|", `\|`, blankLevel, `\`+blankLevel).Replace(value)
		if value == "" {
			escaped[i] = blankLevel
		}
	}
	return strings.Join(escaped, " | ")
}

func parseList(cell string) (values []string) {
	start := 0
	for i := 0; i <= len(cell); i++ {
		if i+1 < len(cell) && cell[i] == '\\' {
			i++
		} else if i == len(cell) || cell[i] == '|' {
			if value := strings.TrimSpace(cell[start:i]); value == blankLevel {
				values = append(values, "")
			} else if value != "" {
				values = append(values, strings.NewReplacer(`\\`, `\`, `\|`, "|", `\`+blankLevel, blankLevel).Replace(value))
			}
			start = i + 1
		}
	}
	return values
}

// Parse returns the codebook in the rows of a table, the first of which is its header. Only "column" is required.
func Parse(rows [][]string) (book Codebook, err error) {
	if len(rows) == 0 || !slices.Contains(rows[0], header[0]) {
		return nil, errors.New(`a codebook's first row names its columns, like "column,role,type,levels,missing,on"`)
	}
	for _, row := range rows[1:] {
		get := func(name string) string {
			index := slices.Index(rows[0], name)
			if index < 0 || index >= len(row) {
				return ""
			}
			cell := strings.TrimSpace(row[index])
			if unescaped, ok := strings.CutPrefix(cell, "'"); ok && prose.EscapeFormula(unescaped) == cell {
				return unescaped
			}
			return cell
		}
		entry := Entry{
			Name: get("column"), Role: Role(strings.ToLower(get("role"))), Type: dataset.FieldType(strings.ToLower(get("type"))),
			Levels: parseList(get("levels")), Missing: parseList(get("missing")), On: get("on"),
			Separator: get("separator"), Group: get("group"), Question: get("question"),
		}
		if entry.Type != "" && entry.Missing == nil && slices.Contains(rows[0], "missing") {
			entry.Missing = []string{}
		}
		if err := entry.Validate(); err != nil {
			return nil, err
		}
		book = append(book, entry)
	}
	return book, nil
}
