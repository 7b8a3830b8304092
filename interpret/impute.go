package interpret

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// An Imputation is the prediction for one missing field of a row.
type Imputation struct {
	// Column is the field's first column. Each option of a list is a binary field of its own.
	Column int
	// Field is the field's name, and Levels those of its levels. Do not change Levels.
	Field  string
	Levels []string
	// Level is the most probable one, counted from 0. A binary field has 0 for off and 1 for on.
	Level int
	// Probabilities holds each level's posterior predictive probability.
	Probabilities []float64
}

// Impute returns the missing fields of each row in column order, predicted from its observed
// cells by the best posterior available.
func Impute(m *sbn.Model, rows []dataset.Row, o sbn.EvalOptions) ([][]Imputation, error) {
	if m == nil {
		return nil, errors.New("the model is nil")
	}
	if m.Schema.Kind != dataset.Binary {
		return nil, fmt.Errorf("imputation needs a table or pictures: %s data have no missing cells", m.Schema.Kind)
	}
	if err := m.Schema.ValidateRows(rows); err != nil {
		return nil, err
	}
	var incomplete []dataset.Row
	var indices []int
	for index, row := range rows {
		if slices.ContainsFunc(row, isMissing) {
			incomplete = append(incomplete, row)
			indices = append(indices, index)
		}
	}
	predictions, err := m.PredictLevels(incomplete, o)
	if err != nil {
		return nil, err
	}
	variableByColumn := map[int]variable{}
	for _, v := range listVariables(m.Schema) {
		variableByColumn[v.column] = v
	}
	imputations := make([][]Imputation, len(rows))
	for i, index := range indices {
		for _, cell := range rows[index] {
			if v, found := variableByColumn[int(cell.Column)]; found && isMissing(cell) {
				probabilities := v.readProbabilities(predictions[i])
				imputations[index] = append(imputations[index], Imputation{v.column, v.field, v.levels, floats.MaxIdx(probabilities), probabilities})
			}
		}
	}
	return imputations, nil
}

func isMissing(cell dataset.Cell) bool { return cell.Value == dataset.Missing }
