package interpret

import "example.com/fabialab/dataset"

// A variable is one random variable of a row: a category field, an ordered field or a binary column.
type variable struct {
	column int
	// field names the variable, and levels its values. A binary column's are off and on.
	field  string
	levels []string
	// feature is the index, in a result of sbn.Model.PredictLevels, of the probability of the first
	// level. For a binary column it is that of "on".
	feature   int
	fieldType dataset.FieldType
}

func listVariables(schema dataset.Schema) (variables []variable) {
	orderedFeature := schema.Columns
	for column, field := range schema.LearnedFields() {
		v := variable{column: column, field: field.Name, levels: field.Categories, feature: column, fieldType: field.Type}
		switch {
		case field.Type == dataset.CategoryField:
			variables = append(variables, v)
		case field.Type == dataset.OrderedField:
			v.feature = orderedFeature
			orderedFeature += len(v.levels)
			variables = append(variables, v)
		case field.HasColumnPerLevel():
			for i, option := range field.Categories {
				variables = append(variables, variable{column + i, field.Name, []string{"not " + option, option}, column + i, dataset.BinaryField})
			}
		default:
			v.fieldType = dataset.BinaryField
			if len(v.levels) == 0 || v.levels[1] == "" {
				v.levels = []string{"no", "yes"}
			}
			variables = append(variables, v)
		}
	}
	return variables
}

// readProbabilities returns the probability of each level, from a result of sbn.Model.PredictLevels.
func (v variable) readProbabilities(features []float32) []float64 {
	if v.fieldType == dataset.BinaryField {
		on := min(1, float64(features[v.feature]))
		return []float64{1 - on, on}
	}
	probabilities := make([]float64, len(v.levels))
	for level := range probabilities {
		probabilities[level] = min(1, float64(features[v.feature+level]))
	}
	return probabilities
}

// getListedLevels returns the levels that a Summary lists.
func (v variable) getListedLevels() []string {
	if v.fieldType == dataset.BinaryField {
		return v.levels[1:]
	}
	return v.levels
}

// getRank returns a listed level's rank from 0 to 1. The levels of a category all have 0.
func (v variable) getRank(listedLevel int) float64 {
	switch v.fieldType {
	case dataset.BinaryField:
		return 1
	case dataset.OrderedField:
		return float64(listedLevel) / float64(len(v.levels)-1)
	}
	return 0
}

func (v variable) countColumns() int {
	if v.fieldType == dataset.CategoryField {
		return len(v.levels)
	}
	return 1
}
