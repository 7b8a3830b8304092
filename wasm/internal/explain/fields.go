package explain

import (
	"math"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// maxFieldCount is the number of a wide table's fields that are listed.
	maxFieldCount = 300
	// missingLevel is the level of a field that has no value.
	missingLevel = -1
)

// A field is a variable with named levels: a table's field, one option of a list, or a pixel.
type field struct {
	name      string
	fieldType dataset.FieldType
	columns   []int
	levels    []string
}

func newBinaryField(name string, column int) field {
	return field{name, dataset.BinaryField, []int{column}, []string{"no", "yes"}}
}

// listFields returns the first maxFieldCount fields of a table.
func listFields(schema dataset.Schema) []field {
	var fields []field
	for first, source := range schema.LearnedFields() {
		if len(fields) >= maxFieldCount {
			break
		}
		f := newBinaryField(source.Name, first)
		switch {
		case source.Type == dataset.CategoryField || source.Type == dataset.OrderedField:
			f = field{source.Name, source.Type, nil, source.Categories}
			for offset := range source.Width() {
				f.columns = append(f.columns, first+offset)
			}
		case source.HasColumnPerLevel():
			for offset, option := range source.Categories {
				fields = append(fields, newBinaryField(source.Name+": "+option, first+offset))
			}
			continue
		case len(source.Categories) == 2:
			f.levels = source.Categories
		}
		fields = append(fields, f)
	}
	return fields
}

// getLevel returns the field's level, from 0, in an expanded row.
func (f field) getLevel(values []uint16) int {
	first := values[f.columns[0]]
	switch {
	case first == dataset.Missing:
		return missingLevel
	case f.fieldType == dataset.OrderedField:
		return int(first) - 1
	case f.fieldType == dataset.CategoryField:
		return slices.IndexFunc(f.columns, func(column int) bool { return values[column] > 0 })
	case first > dataset.On/2:
		return 1
	}
	return 0
}

// predictLevel returns the most probable level under the columns' means, and its probability.
// For an ordered field it returns the level nearest to the mean, and NaN.
func (f field) predictLevel(means []float32) (level int, probability float64) {
	own := means[f.columns[0]:][:len(f.columns)]
	switch {
	case f.fieldType == dataset.OrderedField:
		return int(math.Round(roundForJSON(own[0]) * float64(len(f.levels)-1))), math.NaN()
	case f.fieldType == dataset.CategoryField:
		return slices.Index(own, slices.Max(own)), float64(slices.Max(own))
	case own[0] > 0.5:
		return 1, float64(own[0])
	}
	return 0, 1 - float64(own[0])
}

func (f field) formatLevel(level int) string {
	if level < 0 || level >= len(f.levels) {
		return "missing"
	}
	return prose.QuoteIfControl(f.levels[level])
}

func (f field) formatPrediction(means []float32) string {
	level, probability := f.predictLevel(means)
	if math.IsNaN(probability) {
		return "about " + f.formatLevel(level)
	}
	return f.formatLevel(level) + " (" + formatPercent(probability) + ")"
}

// addFields lists the example's fields, if it is a row, with the predictions of means, if any. A mask that has parts adds toggles.
func (r *request) addFields(m mask, means []float32) {
	if r.Look != wire.Columns {
		return
	}
	values := expandRow(r.row, r.Model.Schema.Columns)
	fields := listFields(r.Model.Schema)
	for index, f := range fields {
		listed := wire.Field{Name: prose.QuoteIfControl(f.name), Value: f.formatLevel(f.getLevel(values))}
		if means != nil {
			listed.Prediction = f.formatPrediction(means)
		}
		if m.parts != nil {
			listed.Toggle = new(m.newToggle(listed.Name, index))
		}
		if m.hidesPart(index) {
			listed.Value = "?"
		}
		r.Fields = append(r.Fields, listed)
	}
	if slices.Max(fields[len(fields)-1].columns) < len(values)-1 {
		r.addWarning("Only the first %d fields are listed.", len(fields))
	}
}
