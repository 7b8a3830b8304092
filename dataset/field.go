package dataset

import (
	"fmt"
	"iter"
	"slices"
)

// A Field is one column of a table, which gives a data set no, one or several columns.
type Field struct {
	Name string `json:"name"`
	// Question is the wording of a survey question that has a name like Q1.
	Question string `json:"question,omitempty"`
	Role     Role   `json:"role,omitempty"`
	// Type is empty in version 1 models, where each of Categories is an independent binary column.
	Type FieldType `json:"type,omitempty"`
	// Categories holds the levels as the file writes them, from the lowest. A binary field has
	// its words for off and on, or none if it holds numbers. A bin has its median.
	Categories []string `json:"categories,omitempty"`
	// Edges holds the highest number of each bin but the last, for an ordered field of numbers.
	Edges []float64 `json:"edges,omitempty"`
	// MissingCodes holds the numbers, such as -99, that the file writes for a missing value.
	MissingCodes []float64 `json:"missing_codes,omitempty"`
	// MissingValues holds the texts that mean missing in this field, in addition to the standard ones such as NA.
	MissingValues []string `json:"missing_values,omitempty"`
	// OffValues holds the texts that mean off in a binary field, in addition to Categories[0].
	OffValues []string `json:"off_values,omitempty"`
	// Separator makes a binary field a list of options, such as "Bus;Train". Each of Categories is then a column.
	Separator string `json:"separator,omitempty"`
	// Indicators holds the file's columns, in its order, if it codes the field one-hot.
	// If they are fewer than the levels, the first level is the one that has none on.
	Indicators []Indicator `json:"indicators,omitempty"`
}

// An Indicator is a file's column that is on for one level of a field, counted from 0.
type Indicator struct {
	Name  string `json:"name"`
	Level int    `json:"level"`
}

// FileColumns returns the names of the file's columns that hold the field.
func (f Field) FileColumns() (names []string) {
	if len(f.Indicators) == 0 {
		return []string{f.Name}
	}
	for _, indicator := range f.Indicators {
		names = append(names, indicator.Name)
	}
	return names
}

// FieldType says which likelihood a Field has.
type FieldType string

const (
	// BinaryField is one column that is on or off, or one for each option of a list.
	BinaryField FieldType = "binary"
	// CategoryField is one column for each of three levels or more, of which exactly one is On.
	CategoryField FieldType = "category"
	// OrderedField is one column whose value is the level, counted from 1.
	OrderedField FieldType = "ordered"
)

// Role says what a Field is used for.
type Role string

// The roles of a Field. Only Learned fields become columns.
const (
	Learned Role = ""
	ID      Role = "id"
	Label   Role = "label"
	Ignored Role = "ignored"
	// Frequency is the number of examples that a row stands for.
	Frequency Role = "frequency"
)

// Width returns the number of columns that the field becomes.
func (f Field) Width() int {
	switch {
	case f.Role != Learned:
		return 0
	case f.HasColumnPerLevel():
		return len(f.Categories)
	}
	return 1
}

// HasColumnPerLevel reports whether each of Categories has a column of its own.
func (f Field) HasColumnPerLevel() bool {
	return f.Type == CategoryField || f.Separator != "" || f.Type == "" && len(f.Categories) > 0
}

func (f Field) validate() error {
	levels := len(f.Categories)
	var fits bool
	switch f.Type {
	case "":
		fits = true
	case BinaryField:
		fits = f.Separator != "" && levels > 0 || f.Separator == "" && (levels == 0 || levels == 2)
	case CategoryField:
		fits = levels >= 3
	case OrderedField:
		fits = levels >= 2 && levels <= On
	default:
		return fmt.Errorf("column %.40q has the unknown type %.40q", f.Name, f.Type)
	}
	switch {
	case !slices.Contains([]Role{Learned, ID, Label, Ignored, Frequency}, f.Role):
		return fmt.Errorf("column %.40q has the unknown role %.40q", f.Name, f.Role)
	case !fits || f.Separator != "" && f.Type != BinaryField:
		return fmt.Errorf("the %s column %.40q cannot have %d levels", f.Type, f.Name, levels)
	case len(f.Edges) > 0 && (f.Type != OrderedField || len(f.Edges) != levels-1 || !slices.IsSorted(f.Edges)):
		return fmt.Errorf("the bins of column %.40q do not match its levels", f.Name)
	case slices.ContainsFunc(f.Indicators, func(i Indicator) bool { return i.Level < 0 || i.Level >= levels || f.Type == "" || f.Separator != "" }):
		return fmt.Errorf("the one-hot columns of %.40q do not match its levels", f.Name)
	}
	return nil
}

// LearnedFields yields each learned field with its first column.
// Data that lists no fields has a binary one for each column.
func (s Schema) LearnedFields() iter.Seq2[int, Field] {
	return func(yield func(int, Field) bool) {
		for column, next := 0, 0; column < s.Columns; next++ {
			var field Field
			if next < len(s.Fields) {
				field = s.Fields[next]
			} else {
				field = Field{Name: s.Name(column), Type: BinaryField}
			}
			if field.Role == Learned && !yield(column, field) {
				return
			}
			column += field.Width()
		}
	}
}

// A Group is a field that is one draw from a softmax over its levels.
type Group struct {
	// Type is CategoryField, with Levels columns from Column on, or OrderedField, with that column alone.
	Type           FieldType
	Column, Levels int
}

// Groups returns the category and ordered fields in column order. Every other column is binary.
func (s Schema) Groups() (groups []Group) {
	column := 0
	for _, field := range s.Fields {
		if field.Role == Learned && (field.Type == CategoryField || field.Type == OrderedField) {
			groups = append(groups, Group{field.Type, column, len(field.Categories)})
		}
		column += field.Width()
	}
	return groups
}

// TableSchema returns the schema of a table with the given fields.
func TableSchema(fields ...Field) Schema {
	s := Schema{Kind: Binary, Form: Table, Fields: fields}
	for _, field := range fields {
		switch {
		case field.Role != Learned:
		case field.HasColumnPerLevel():
			for _, category := range field.Categories {
				s.Names = append(s.Names, field.Name+"="+category)
			}
		case field.Type == BinaryField && len(field.Categories) > 0 && field.Categories[0] != "":
			s.Names = append(s.Names, field.Name+"="+field.Categories[1])
		default:
			s.Names = append(s.Names, field.Name)
		}
	}
	s.Columns = len(s.Names)
	return s
}
