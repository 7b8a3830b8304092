package sbn

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/statesum"
)

// conditionDrawCount is the number of draws from q behind a Posterior's ELBO and importance-sampled log-likelihood.
const conditionDrawCount = 256

// ConditionOptions configure [Model.Condition].
type ConditionOptions struct {
	// Clamped holds units that are observed to be on or off. Units that the model lacks are ignored.
	Clamped map[Unit]bool
	// CompletionCount is the number of completions to draw.
	CompletionCount int
	Seed            uint64
}

// A Posterior is a model's belief about one example.
type Posterior struct {
	// Probabilities holds p(unit is on | observed cells, clamps). Recognition holds q's, which ignores the clamps.
	Probabilities, Recognition [][]float32
	// Means holds each column's posterior predictive mean, on the scale of [Sample.Visible].
	Means []float32
	// Completions are draws from the posterior. Each Example keeps the observed cells and draws the missing ones.
	Completions []Sample
	// LogLikelihood is ln p(observed cells), and ELBO is q's bound on it. Both ignore the clamps.
	LogLikelihood, ELBO float64
	// Exact reports that states were enumerated. Otherwise the posterior comes from Gibbs sampling,
	// and LogLikelihood from importance sampling.
	Exact bool
}

// Condition returns the posterior given one example's observed cells and any clamped units.
// Grey cells are drawn once, as in [Model.Evaluate].
func (m *Model) Condition(example dataset.Row, o ConditionOptions) (Posterior, error) {
	if o.CompletionCount < 0 {
		return Posterior{}, fmt.Errorf("CompletionCount is %d, but must be at least 0", o.CompletionCount)
	}
	if err := m.Schema.ValidateRows([]dataset.Row{example}); err != nil {
		return Posterior{}, err
	}
	rows := engine.Binarize(m.Schema, []dataset.Row{example})
	fromQ := EvalOptions{Samples: conditionDrawCount, Seed: o.Seed}
	evaluation := m.Evaluate(rows, fromQ)
	posterior := Posterior{
		Recognition: m.Recognize(rows, fromQ)[0].Chances, Exact: checkEnumerable(m, 0) == nil,
		LogLikelihood: evaluation.LogLikelihood.Mean, ELBO: evaluation.Bound.Mean,
	}
	var states [][][]bool
	if posterior.Exact {
		states = conditionExactly(m, rows[0], o, &posterior)
	} else {
		states = conditionByGibbs(m, rows[0], o, &posterior)
	}
	for unit, isOn := range o.Clamped {
		if position, found := m.Position(unit); found {
			posterior.Probabilities[unit.Layer-1][position] = toFloat(isOn)
		}
	}
	for i, hidden := range states {
		posterior.Completions = append(posterior.Completions, completeRow(m, rows[0], hidden, deriveExampleKey(o.Seed, uint64(i))))
	}
	return posterior, nil
}

func toFloat(isOn bool) float32 {
	if isOn {
		return 1
	}
	return 0
}

// conditionExactly sets posterior's Probabilities, Means, LogLikelihood and ELBO, and returns draws of the hidden states.
func conditionExactly(m *Model, row dataset.Row, o ConditionOptions, posterior *Posterior) [][][]bool {
	table := statesum.NewTable(m.Schema, []dataset.Row{row})
	exported := exportParameters(m, 0, table)
	sums := statesum.NewPosterior(exported, table, nil)
	posterior.LogLikelihood = float64(sums.ComputeLogLikelihoods()[0])
	// The sampled ELBO can exceed ln p(row) only by its sampling error.
	posterior.ELBO = min(posterior.ELBO, posterior.LogLikelihood)
	if len(o.Clamped) > 0 {
		sums = statesum.NewPosterior(exported, table, encodeClamps(m, o.Clamped))
	}
	posterior.Probabilities = splitByLayer(m, sums.ComputeMarginals(m.Depth())[0])
	posterior.Means = statesum.ConvertToMeans(m.Schema, sums.PredictFeatures()[0])
	random := rand.New(rand.NewPCG(o.Seed, 0))
	firstLayer := sums.ComputeStatePosterior(0, 0)
	states := make([][][]bool, o.CompletionCount)
	for i := range states {
		probabilities := firstLayer
		for layer, width := range m.Widths() {
			state := drawIndex(probabilities, random)
			states[i] = append(states[i], make([]bool, width))
			for unit := range width {
				states[i][layer][unit] = state>>unit&1 == 1
			}
			probabilities = sums.ComputeStatePosterior(layer+1, state)
		}
	}
	return states
}

func encodeClamps(m *Model, clamped map[Unit]bool) []statesum.Clamp {
	clamps := make([]statesum.Clamp, m.Depth())
	for unit, isOn := range clamped {
		if position, found := m.Position(unit); found {
			clamps[unit.Layer-1].Mask |= 1 << position
			clamps[unit.Layer-1].Bits |= int(toFloat(isOn)) << position
		}
	}
	return clamps
}

func drawIndex(probabilities []float32, random *rand.Rand) int {
	var total float64
	for _, probability := range probabilities {
		total += float64(probability)
	}
	remainder := total * random.Float64()
	for index, probability := range probabilities {
		remainder -= float64(probability)
		if remainder < 0 {
			return index
		}
	}
	return slices.Index(probabilities, slices.Max(probabilities))
}

func splitByLayer(m *Model, values []float32) (layers [][]float32) {
	for _, width := range m.Widths() {
		layers = append(layers, slices.Clip(values[:width]))
		values = values[width:]
	}
	return layers
}

// completeRow draws the missing cells of a row, given the hidden states.
func completeRow(m *Model, row dataset.Row, hidden [][]bool, key uint64) Sample {
	pass := engine.NewPass()
	defer pass.Release()
	pass.Begin(m.net(), nil, 1)
	pass.SetKey(0, key)
	for position := range m.Width(1) {
		pass.Force(1, position, hidden[0][position])
	}
	pass.GenerateData()
	isMissing := make([]bool, m.Schema.Columns)
	var completed dataset.Row
	for _, cell := range row {
		isMissing[cell.Column] = m.Schema.Kind == dataset.Binary && cell.Value == dataset.Missing
		if !isMissing[cell.Column] {
			completed = append(completed, cell)
		}
	}
	for _, cell := range pass.Draw(0) {
		if isMissing[cell.Column] {
			completed = append(completed, cell)
		}
	}
	slices.SortFunc(completed, func(a, b dataset.Cell) int { return int(a.Column) - int(b.Column) })
	return Sample{hidden, pass.Expected(0), completed}
}

// Complete returns each column's mean, given the cells of an example that are not missing.
func (m *Model) Complete(example dataset.Row, seed uint64) ([]float32, error) {
	posterior, err := m.Condition(example, ConditionOptions{Seed: seed})
	return posterior.Means, err
}

// Decode returns each column's mean, given a state from 0 to 1 for each unit of layer 1.
func (m *Model) Decode(code []float32) ([]float32, error) {
	if len(code) != m.Width(1) {
		return nil, fmt.Errorf("the code has %d values for %d units", len(code), m.Width(1))
	}
	if err := m.Schema.Validate(); err != nil {
		return nil, err
	}
	point := make([]float64, len(code))
	for unit, state := range code {
		if !(state >= 0 && state <= 1) {
			return nil, errors.New("the code has a value that is not from 0 to 1")
		}
		point[unit] = float64(state)
	}
	table := statesum.NewTable(m.Schema, nil)
	exported := statesum.NewModel(table, statesum.NewPointSpace([][]float64{point}, []float64{0}))
	loadParameters(m, 0, exported)
	return statesum.ConvertToMeans(m.Schema, statesum.NewPosterior(exported, table, nil).GetStateFeatures()[0]), nil
}
