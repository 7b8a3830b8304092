package sbn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/statesum"
)

// A Table is rows prepared for exact inference: identical rows are merged into one with a weight,
// and grey cells are drawn as in [Model.Evaluate]. It takes 4 bytes for each column of each distinct
// row. It is immutable, so goroutines may share it.
type Table struct {
	schema dataset.Schema
	data   *statesum.Table
	// layer is the one whose states the rows are: 0, unless the table comes from CountStates.
	layer int
}

// NewTable returns the table of the rows.
func NewTable(schema dataset.Schema, rows []dataset.Row) (*Table, error) {
	if err := schema.ValidateRows(rows); err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, dataset.ErrEmpty
	}
	return &Table{schema: schema, data: statesum.NewTable(schema, rows)}, nil
}

// RowCount returns the sum of the rows' weights.
func (t *Table) RowCount() float64 { return t.data.SumWeights() }

// DistinctRowCount returns the number of distinct rows.
func (t *Table) DistinctRowCount() int { return t.data.DistinctCount }

// EstimateWork returns about the number of multiply-adds in one evaluation of a fit, for a model
// with these widths. It returns math.MaxInt64 if they cannot be enumerated.
func (t *Table) EstimateWork(widths []int) int64 {
	if len(widths) < t.layer || !CanEnumerate(widths[t.layer:]) {
		return math.MaxInt64
	}
	return statesum.EstimateWork(t.data, listSpaces(widths[t.layer:])...)
}

// exportModel checks that m can be enumerated on t, and returns its parameters.
func (t *Table) exportModel(m *Model) (*statesum.Model, error) {
	if m == nil {
		return nil, errors.New("the model is nil")
	}
	if err := m.Accepts(t.schema); err != nil {
		return nil, err
	}
	if m.Width(t.layer) != t.data.ColumnCount() {
		return nil, fmt.Errorf("the table holds states of %d units, but the model's layer %d has %d", t.data.ColumnCount(), t.layer, m.Width(t.layer))
	}
	if err := checkEnumerable(m, t.layer); err != nil {
		return nil, err
	}
	return exportParameters(m, t.layer, t.data), nil
}

// LogLikelihoods returns ln p(row) for each row that was given to NewTable.
func (t *Table) LogLikelihoods(m *Model) ([]float64, error) {
	exported, err := t.exportModel(m)
	if err != nil {
		return nil, err
	}
	return computeLogLikelihoods(exported, t.data), nil
}

// Marginals returns p(unit is on | row) for each row that was given to NewTable and each unit of layer 1.
func (t *Table) Marginals(m *Model) ([][]float32, error) {
	exported, err := t.exportModel(m)
	if err != nil {
		return nil, err
	}
	distinct := statesum.NewPosterior(exported, t.data, nil).ComputeMarginals(1)
	marginals := make([][]float32, len(t.data.RowIndices))
	for row, index := range t.data.RowIndices {
		marginals[row] = slices.Clone(distinct[index])
	}
	return marginals, nil
}

// Gradient returns a model of m's shape whose generative parameters are the gradient of the
// summed log-likelihood.
func (t *Table) Gradient(m *Model) (*Model, error) {
	exported, err := t.exportModel(m)
	if err != nil {
		return nil, err
	}
	if _, err := statesum.NewChain(exported, t.data, nil).Differentiate(slices.Clone(exported.Parameters), exported.Parameters); err != nil {
		return nil, err
	}
	gradient := New(m.Schema, m.Widths())
	importParameters(gradient, t.layer, exported)
	return gradient, nil
}

// CountStates returns a table of the states of the layer above t's rows, weighted by their expected
// counts under m. A fit to that table changes only the parameters that give ln p(state), and is the
// M-step of EM for them. Its cost does not depend on the number of rows.
func (t *Table) CountStates(m *Model) (*Table, error) {
	exported, err := t.exportModel(m)
	if err != nil {
		return nil, err
	}
	if m.Depth() == t.layer {
		return nil, fmt.Errorf("the model has no layer %d whose states could be counted", t.layer+1)
	}
	chain := statesum.NewChain(exported, t.data, nil)
	if _, err := chain.Differentiate(exported.Parameters, make([]float64, len(exported.Parameters))); err != nil {
		return nil, err
	}
	states := exported.Layers[0].Space.States().WithWeights(chain.GetStateCounts(0))
	return &Table{schema: t.schema, data: states, layer: t.layer + 1}, nil
}

// Weights returns each distinct row's weight. In a table from CountStates, index s is the state in
// which the unit at position u is on if bit u of s is set.
func (t *Table) Weights() []float32 { return slices.Clone(t.data.Weights()) }

// Reweight returns a table of the same rows in which each row given to NewTable has a weight, such as
// its count in a bootstrap resample.
func (t *Table) Reweight(rowWeights []float64) (*Table, error) {
	if len(rowWeights) != len(t.data.RowIndices) {
		return nil, fmt.Errorf("there are %d weights for %d rows", len(rowWeights), len(t.data.RowIndices))
	}
	weights := make([]float32, t.data.DistinctCount)
	for row, weight := range rowWeights {
		if !(weight >= 0) {
			return nil, fmt.Errorf("the weight of row %d is %g, but must be at least 0", row+1, weight)
		}
		weights[t.data.RowIndices[row]] += float32(weight)
	}
	return &Table{schema: t.schema, data: t.data.WithWeights(weights), layer: t.layer}, nil
}
