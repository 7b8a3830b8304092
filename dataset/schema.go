package dataset

import (
	"errors"
	"fmt"
	"strconv"
)

// A Schema describes the columns of a data set, and how a file's values became them, so that
// another file can be read the same way. Model files store it.
type Schema struct {
	Kind    Kind `json:"kind"`
	Columns int  `json:"columns"`
	// Names holds one name or word a column, or nothing.
	Names []string `json:"names,omitempty"`
	// Width and Height are the size of a picture, or 0 for other data.
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`

	// Form is empty for generated and shipped data, for files of word numbers, and in version 1 models.
	Form Form `json:"form,omitempty"`
	// TextColumn names the column of a table that held the documents.
	TextColumn string `json:"text_column,omitempty"`
	// Language is the code, such as "es", of the language of documents. Without one it is English.
	Language string `json:"language,omitempty"`
	// Scale is the number in the file that meant certainly on, such as 255. Zero means 1.
	Scale int `json:"scale,omitempty"`
	// Fields holds the columns of the table that was read, unless its rows were pictures.
	Fields []Field `json:"fields,omitempty"`
	// Headerless says that the table had no header, so that the names of Fields are generated.
	Headerless bool `json:"headerless,omitempty"`
	// ZeroBased says that the file numbered its words from 0 rather than 1.
	ZeroBased bool `json:"zero_based,omitempty"`
	// WordNumbers holds each column's index in the file's vocabulary, from 0,
	// when only a part of that vocabulary was kept.
	WordNumbers []int `json:"word_numbers,omitempty"`
	// ScreenRows excludes summary rows, copied rows and abandoned responses of a table.
	ScreenRows bool `json:"screen_rows,omitempty"`
	// KeepEmptyRows scores a row whose cells are all missing, instead of marking it in Set.Blank.
	KeepEmptyRows bool `json:"keep_empty_rows,omitempty"`
	// RawPixels reads picture files without applying their orientation tag or rescaling their brightness.
	RawPixels bool `json:"raw_pixels,omitempty"`
}

// Migrate returns the schema of a model file of the given format version, with the rules
// by which that version read files stated explicitly. It is idempotent.
func (s Schema) Migrate(formatVersion int) Schema {
	switch {
	case s.Form != "":
	case len(s.Fields) > 0:
		s.Form = Table
		s.KeepEmptyRows = true
	case formatVersion > 1:
	case s.Kind == Counts:
		s.Form = Lines
	default:
		s.KeepEmptyRows = true
		s.RawPixels = s.Width > 0
	}
	return s
}

// Form says how a file lays out its examples.
type Form string

const (
	// Table has a row an example and a column a field.
	Table Form = "table"
	// Baskets lists the items of each example. Each item is a binary column.
	Baskets Form = "baskets"
	// CountTable has a row an example, and a column for each word or thing that is counted.
	CountTable Form = "counts"
	// Text has documents, whose words are counted.
	Text Form = "text"
	// Lines is Text with a document on each line, even if the lines look like wrapped paragraphs.
	Lines Form = "lines"
	// Pictures have a column for each pixel.
	Pictures Form = "pictures"
)

// Name returns a column's name, or a generated one if the data has no names.
func (s Schema) Name(column int) string {
	first := 1
	if s.ZeroBased {
		first = 0
	}
	switch {
	case column < len(s.Names):
		return s.Names[column]
	case column < len(s.WordNumbers):
		return "word " + strconv.Itoa(s.WordNumbers[column]+first)
	case s.Kind == Counts:
		return "word " + strconv.Itoa(column+first)
	default:
		return "column " + strconv.Itoa(column+1)
	}
}

// Validate checks that the schema agrees with itself. Call it on one that came from a file.
func (s Schema) Validate() error {
	switch {
	case s.Kind != Binary && s.Kind != Counts:
		return fmt.Errorf("the kind of data is %.40q, not %q or %q", s.Kind, Binary, Counts)
	case s.Columns < 1 || s.Columns > MaxColumns:
		return fmt.Errorf("the data has %d columns, not 1 to %d", s.Columns, MaxColumns)
	case len(s.Names) != 0 && len(s.Names) != s.Columns:
		return fmt.Errorf("the data has %d names for %d columns", len(s.Names), s.Columns)
	case s.Scale < 0 || s.Scale > On:
		return fmt.Errorf("the data's scale is %d, not 1 to %d", s.Scale, On)
	case s.Kind == Counts && (s.Width != 0 || len(s.Fields) != 0):
		return errors.New("word counts can be neither pictures nor a table")
	}
	return errors.Join(s.validatePicture(), s.validateFields(), s.validateWordNumbers())
}

func (s Schema) validatePicture() error {
	if s.Width == 0 && s.Height == 0 {
		return nil
	}
	if s.Width < 1 || s.Columns%s.Width != 0 || s.Columns/s.Width != s.Height {
		return fmt.Errorf("pictures of %d x %d do not have %d pixels", s.Width, s.Height, s.Columns)
	}
	return nil
}

func (s Schema) validateFields() error {
	columns := 0
	for _, field := range s.Fields {
		if err := field.validate(); err != nil {
			return err
		}
		columns += field.Width()
	}
	if len(s.Fields) != 0 && columns != s.Columns {
		return fmt.Errorf("the table's fields make %d columns, not %d", columns, s.Columns)
	}
	return nil
}

func (s Schema) validateWordNumbers() error {
	if len(s.WordNumbers) != 0 && len(s.WordNumbers) != s.Columns {
		return fmt.Errorf("the data has %d word numbers for %d columns", len(s.WordNumbers), s.Columns)
	}
	previous := -1
	for _, number := range s.WordNumbers {
		if number <= previous {
			return errors.New("the data's word numbers do not ascend from 0")
		}
		previous = number
	}
	return nil
}
