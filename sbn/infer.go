package sbn

import (
	"fmt"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/statesum"
)

// An Inference is a model's code for one example.
type Inference struct {
	// Chances holds each hidden unit's marginal probability of being on.
	Chances [][]float32
	// Exact reports that Chances come from enumerating the states.
	Exact bool
	// Hidden is the first draw from q, and Visible each column's mean given it, as in a Sample.
	Hidden  [][]bool
	Visible []float32
	// Bound is the ELBO, averaged over the draws from q.
	Bound float64
	// Err says why the example does not fit the model. The other fields are then zero.
	Err error
}

// Recognize returns one Inference an example, from the recognition network q alone. That is
// cheap, but q is factorised and sees a column's mean in place of a missing cell.
// A result does not depend on the example's position. Grey cells are drawn afresh for each draw.
func (m *Model) Recognize(examples []dataset.Row, o EvalOptions) []Inference {
	return inferValidRows(m, examples, func(rows []dataset.Row) []Inference { return recognize(m, rows, o) })
}

// Infer is Recognize with Chances from the best posterior available: the exact one where the states
// can be enumerated, and otherwise Gibbs sampling from q's draws. Missing cells are left out.
func (m *Model) Infer(examples []dataset.Row, o EvalOptions) []Inference {
	return inferValidRows(m, examples, func(rows []dataset.Row) []Inference {
		results := recognize(m, rows, o)
		isExact := checkEnumerable(m, 0) == nil
		for i, marginals := range computeExpectations(m, rows, o, hiddenUnits) {
			results[i].Chances = splitByLayer(m, marginals)
			results[i].Exact = isExact
		}
		return results
	})
}

// inferValidRows calls infer on the examples that fit m, and gives the others an error.
func inferValidRows(m *Model, examples []dataset.Row, infer func([]dataset.Row) []Inference) []Inference {
	if m.Schema.ValidateRows(examples) == nil {
		return infer(examples)
	}
	results := make([]Inference, len(examples))
	var valid []dataset.Row
	for i, example := range examples {
		if err := m.Schema.ValidateRows([]dataset.Row{example}); err != nil {
			results[i].Err = fmt.Errorf("example %d does not fit the model: %w", i+1, err)
		} else {
			valid = append(valid, example)
		}
	}
	if len(valid) == 0 {
		return results
	}
	inferred := infer(valid)
	for i := range results {
		if results[i].Err == nil {
			results[i] = inferred[0]
			inferred = inferred[1:]
		}
	}
	return results
}

func recognize(m *Model, examples []dataset.Row, o EvalOptions) []Inference {
	drawCount := max(1, o.Samples)
	results := make([]Inference, len(examples))
	visitDraws(m, examples, o, loadByContent, func(pass *engine.Pass, draws drawRange) {
		result := &results[draws.example]
		if result.Visible == nil {
			result.Hidden = readHiddenStates(m, pass, draws.firstRow)
			result.Visible = pass.Expected(draws.firstRow)
			for _, width := range m.Widths() {
				result.Chances = append(result.Chances, make([]float32, width))
			}
		}
		for row := draws.firstRow; row < draws.endRow; row++ {
			result.Bound += float64(pass.ELBO(row, 0)) / float64(drawCount)
			for layer, probabilities := range result.Chances {
				for unit := range probabilities {
					probabilities[unit] += *pass.Inferred(layer+1).At(row, unit) / float32(drawCount)
				}
			}
		}
	})
	return results
}

// PredictLevels returns each example's posterior predictive probabilities under the best posterior
// available. There is one for each column, followed by one for each level of each ordered field, in
// the order of the tensor levels.bias. An ordered field's own column holds its mean score.
func (m *Model) PredictLevels(examples []dataset.Row, o EvalOptions) ([][]float32, error) {
	if err := m.Schema.ValidateRows(examples); err != nil {
		return nil, err
	}
	return computeExpectations(m, examples, o, dataLevels), nil
}

// A quantity is what computeExpectations averages over the posterior.
type quantity int

const (
	hiddenUnits quantity = iota
	dataLevels
)

// exactChunkSize is the number of rows in one table of exact inference, which bounds its memory.
const exactChunkSize = 1024

// computeExpectations returns each row's posterior mean of a quantity, averaged over draws of its grey cells.
func computeExpectations(m *Model, rows []dataset.Row, o EvalOptions, target quantity) [][]float32 {
	if checkEnumerable(m, 0) != nil {
		return computeGibbsExpectations(m, rows, o, target)
	}
	results := make([][]float32, len(rows))
	chunks := slices.Collect(slices.Chunk(rows, exactChunkSize))
	engine.RunParallel(o.Threads, len(chunks), func(_ *engine.Pass, chunk int) {
		copy(results[chunk*exactChunkSize:], computeExactExpectations(m, chunks[chunk], max(1, o.Samples), target))
	})
	return results
}

func computeExactExpectations(m *Model, rows []dataset.Row, greyDrawCount int, target quantity) [][]float32 {
	var drawn []dataset.Row
	ends := make([]int, len(rows))
	for i, row := range rows {
		drawn = append(drawn, binarizeRow(m.Schema, row, min(greyDrawCount, statesum.ChainCount))...)
		ends[i] = len(drawn)
	}
	table := statesum.NewTable(m.Schema, drawn)
	posterior := statesum.NewPosterior(exportParameters(m, 0, table), table, nil)
	var distinct [][]float32
	if target == hiddenUnits {
		distinct = posterior.ComputeMarginals(m.Depth())
	} else {
		distinct = posterior.PredictFeatures()
	}
	results := make([][]float32, len(rows))
	first := 0
	for i, end := range ends {
		results[i] = make([]float32, len(distinct[0]))
		for _, index := range table.RowIndices[first:end] {
			for j, value := range distinct[index] {
				results[i][j] += value / float32(end-first)
			}
		}
		first = end
	}
	return results
}
