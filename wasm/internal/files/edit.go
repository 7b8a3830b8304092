package files

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/wasm/internal/wire"
)

// automaticRole discards every correction of a column.
const automaticRole = "automatic"

// corrections are the visitor's overrides. Roles and types are reading options, so that
// the page's address records them; levels, which are the visitor's data, stay in a codebook.
type corrections struct {
	reading   run.Reading
	overrides codebook.Codebook
}

func parseCodebook(text string) (codebook.Codebook, error) {
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, codebook.ByteOrderMark))).ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return codebook.Parse(rows)
}

func formatCodebook(book codebook.Codebook) string {
	if len(book) == 0 {
		return ""
	}
	var text strings.Builder
	_ = book.Write(&text) // a Builder never fails
	return codebook.ByteOrderMark + text.String()
}

// parseRequest returns the corrections of a request, with its edit applied.
func parseRequest(request wire.ReadRequest) (c corrections, err error) {
	if err := c.reading.ReadingTable().SetAll(request.Settings.Values); err != nil {
		return c, err
	}
	c.overrides, err = parseCodebook(request.Settings.Overrides)
	if err != nil || request.Edit == nil {
		return c, err
	}
	edit := *request.Edit
	switch edit.Action {
	case "as":
		return corrections{reading: run.Reading{As: dataset.Form(edit.Value), Words: c.reading.Words, Encoding: c.reading.Encoding}}, nil
	case "encoding", "frequency":
		return c, c.reading.ReadingTable().SetAll(map[string]string{edit.Action: edit.Value})
	}
	book, err := parseCodebook(request.Settings.Codebook)
	if err != nil || edit.Column < 0 || edit.Column >= len(book) {
		return c, fmt.Errorf("the edit %q names column %d of %d", edit.Action, edit.Column+1, len(book))
	}
	c.overrides = alignOverrides(c.overrides, book)
	switch edit.Action {
	case "role":
		c.setRole(book, edit.Column, codebook.Role(edit.Value))
	case "type":
		c.setType(book, edit.Column, dataset.FieldType(edit.Value))
	default:
		c.editLevels(book, edit)
	}
	return c, nil
}

// alignOverrides returns an entry for each column of book: its override, or one with only its name.
func alignOverrides(overrides, book codebook.Codebook) codebook.Codebook {
	overrides = slices.Clone(overrides)
	aligned := make(codebook.Codebook, len(book))
	for i, entry := range book {
		aligned[i].Name = entry.Name
		if index := slices.IndexFunc(overrides, func(other codebook.Entry) bool { return strings.EqualFold(other.Name, entry.Name) }); index >= 0 {
			aligned[i] = overrides[index]
			overrides = slices.Delete(overrides, index, index+1)
		}
	}
	return aligned
}

// nameColumn returns how an option refers to a column: by name if that is unambiguous in a list, and otherwise by number.
func nameColumn(book codebook.Codebook, column int) string {
	name := book[column].Name
	if strings.ContainsAny(name, ",=") || slices.ContainsFunc(book[:column], func(other codebook.Entry) bool { return strings.EqualFold(other.Name, name) }) {
		return strconv.Itoa(column + 1)
	}
	return name
}

// clearOptions removes a column from every reading option, and reports whether any named it.
func clearOptions(r *run.Reading, book codebook.Codebook, column int) (wasNamed bool) {
	matches := func(name string) bool {
		isMatch := strings.EqualFold(name, nameColumn(book, column)) || name == strconv.Itoa(column+1)
		wasNamed = wasNamed || isMatch
		return isMatch
	}
	r.Ignore = slices.DeleteFunc(slices.Clone(r.Ignore), matches)
	r.Learn = slices.DeleteFunc(slices.Clone(r.Learn), matches)
	types := map[string]dataset.FieldType{}
	for name, fieldType := range r.Types {
		if !matches(name) {
			types[name] = fieldType
		}
	}
	r.Types = types
	for _, name := range []*string{&r.Text, &r.IDColumn, &r.LabelColumn, &r.FrequencyColumn} {
		if matches(*name) {
			*name = ""
		}
	}
	return wasNamed
}

func (c *corrections) setRole(book codebook.Codebook, column int, role codebook.Role) {
	clearOptions(&c.reading, book, column)
	c.overrides[column] = codebook.Entry{Name: book[column].Name}
	name := nameColumn(book, column)
	switch role {
	case codebook.Learned:
		c.overrides[column].Role = role
	case codebook.Ignored:
		c.reading.Ignore = append(c.reading.Ignore, name)
	case codebook.ID:
		c.reading.IDColumn = name
	case codebook.Label:
		c.reading.LabelColumn = name
	case codebook.Frequency:
		c.reading.FrequencyColumn = name
	case codebook.Text:
		c.reading.Text = name
		c.reading.As = ""
	}
}

// setType keeps the stated levels of a column that changes between categories and a scale.
func (c *corrections) setType(book codebook.Codebook, column int, fieldType dataset.FieldType) {
	clearOptions(&c.reading, book, column)
	c.reading.Types[nameColumn(book, column)] = fieldType
	if override := &c.overrides[column]; override.Type != "" && override.Type != dataset.BinaryField && fieldType != dataset.BinaryField {
		override.Type = fieldType
	} else {
		*override = codebook.Entry{Name: override.Name}
	}
}

// editLevels applies an edit of a level. An order or a missing value also applies to the columns that share three or more levels.
func (c *corrections) editLevels(book codebook.Codebook, edit wire.ReadEdit) {
	edited := book[edit.Column]
	for i, entry := range book {
		isShared := edit.Action != "on" && len(edited.Levels) > 2 && entry.On == "" && entry.Separator == "" && entry.Type == edited.Type &&
			slices.Equal(entry.Levels, edited.Levels) && slices.Equal(entry.Missing, edited.Missing)
		if i == edit.Column || isShared {
			clearOptions(&c.reading, book, i)
			c.overrides[i] = editLevel(entry, edit.Action, edit.Value)
		}
	}
}

func editLevel(entry codebook.Entry, action, level string) codebook.Entry {
	isLevel := func(other string) bool { return other == level }
	entry.Levels = slices.Clone(entry.Levels)
	entry.Missing = slices.Clone(entry.Missing)
	index := slices.Index(entry.Levels, level)
	switch {
	case action == "on":
		entry.Type = dataset.BinaryField
		entry.On = level
	case action == "up" && index > 0:
		entry.Type = dataset.OrderedField
		slices.Reverse(entry.Levels[index-1 : index+1])
	case action == "down" && index >= 0 && index+1 < len(entry.Levels):
		entry.Type = dataset.OrderedField
		slices.Reverse(entry.Levels[index : index+2])
	case action == "missing" && !slices.Contains(entry.Missing, level):
		entry.Levels = slices.DeleteFunc(entry.Levels, isLevel)
		entry.Missing = append(entry.Missing, level)
	case action == "missing":
		entry.Missing = slices.DeleteFunc(entry.Missing, isLevel)
		if len(entry.Levels) > 0 {
			entry.Levels = append(entry.Levels, level)
		}
		if entry.Type == dataset.BinaryField && len(entry.Levels) == 3 {
			entry.Type = dataset.CategoryField
			entry.On = ""
		}
	}
	return entry
}
