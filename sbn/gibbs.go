package sbn

import (
	"slices"
	"sync"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/statesum"
)

// A gibbsBudget bounds the sampling for one example.
type gibbsBudget struct {
	// weightVisits is about sweeps × generative weights.
	weightVisits, minSweeps, maxSweeps int
}

var (
	// batchBudget is for each of many examples, and interactiveBudget keeps one within 100 ms in a browser.
	batchBudget       = gibbsBudget{weightVisits: 300_000, minSweeps: 3, maxSweeps: 32}
	interactiveBudget = gibbsBudget{weightVisits: 1_300_000, minSweeps: 6, maxSweeps: 512}
)

// packedExampleCount is the number of examples that share the chains of one query, where a
// network is so large that batchBudget allows fewer than twice its minSweeps.
const packedExampleCount = 4

func (b gibbsBudget) countSweeps(m *Model) int {
	return min(max(b.weightVisits/max(1, m.Parameters()), b.minSweeps), b.maxSweeps)
}

func newGibbsModel(m *Model) *statesum.GibbsModel {
	var spaces []*statesum.Space
	for _, width := range append(m.Widths(), 0) {
		spaces = append(spaces, statesum.NewChainSpace(width))
	}
	exported := statesum.NewModel(statesum.NewTable(m.Schema, nil), spaces...)
	loadParameters(m, 0, exported)
	return statesum.NewGibbsModel(m.Schema, exported)
}

// newGibbsQuery divides the chains among the examples, and starts each at a draw from q.
// An example's chains depend on its content, not on its position.
func newGibbsQuery(m *Model, pass *engine.Pass, examples []dataset.Row, seed uint64, sweepCount int) statesum.Query {
	query := statesum.Query{ExampleCount: len(examples), SweepCount: sweepCount}
	chainCount := statesum.ChainCount / len(examples)
	means := m.Means
	if m.Schema.Width > 0 {
		// Given mean pixels, q starts many overlapping strokes, which single flips are slow to remove.
		means = nil
	}
	pass.Begin(m.net(), means, statesum.ChainCount)
	for i, example := range examples {
		key := deriveExampleKey(seed, engine.ContentKey(example))
		draws := binarizeRow(m.Schema, example, chainCount)
		for draw := range chainCount {
			chain := i*chainCount + draw
			query.Rows[chain] = draws[draw%len(draws)]
			query.Keys[chain] = engine.Mix(key, uint64(draw))
			pass.SetKey(chain, query.Keys[chain])
			pass.Observe(chain, chain+1, query.Rows[chain], 0)
		}
	}
	pass.Run()
	for layer, width := range m.Widths() {
		words := make([]uint32, width)
		for position := range words {
			for chain := range statesum.ChainCount {
				if pass.On(chain, layer+1, position) {
					words[position] |= 1 << chain
				}
			}
		}
		query.Start = append(query.Start, words)
		query.IsClamped = append(query.IsClamped, make([]bool, width))
	}
	return query
}

// binarizeRow returns the row alone if it has no grey cell, and otherwise drawCount independent draws of it.
func binarizeRow(schema dataset.Schema, row dataset.Row, drawCount int) []dataset.Row {
	first := engine.Binarize(schema, []dataset.Row{row})
	if slices.Equal(first[0], row) {
		return first
	}
	return engine.Binarize(schema, slices.Repeat([]dataset.Row{row}, drawCount))
}

// computeGibbsExpectations is computeExpectations for a network that cannot be enumerated.
func computeGibbsExpectations(m *Model, rows []dataset.Row, o EvalOptions, target quantity) [][]float32 {
	sweepCount := batchBudget.countSweeps(m)
	batchSize := 1
	if sweepCount < 2*batchBudget.minSweeps && len(m.Schema.Groups()) == 0 {
		batchSize = packedExampleCount
	}
	model := newGibbsModel(m)
	samplers := sync.Pool{New: func() any { return model.NewSampler() }}
	results := make([][]float32, len(rows))
	engine.RunParallel(o.Threads, (len(rows)+batchSize-1)/batchSize, func(pass *engine.Pass, task int) {
		sampler := samplers.Get().(*statesum.Sampler)
		defer samplers.Put(sampler)
		batch := make([]dataset.Row, batchSize) // the last one is padded with empty rows
		rowCount := copy(batch, rows[task*batchSize:])
		for i, estimate := range sampler.Sample(newGibbsQuery(m, pass, batch, o.Seed, sweepCount))[:rowCount] {
			results[task*batchSize+i] = estimate.Features
			if target == hiddenUnits {
				results[task*batchSize+i] = slices.Concat(estimate.Marginals...)
			}
		}
	})
	return results
}

// conditionByGibbs sets posterior's Probabilities and Means, and returns draws of the hidden states.
func conditionByGibbs(m *Model, row dataset.Row, o ConditionOptions, posterior *Posterior) [][][]bool {
	pass := engine.NewPass()
	defer pass.Release()
	query := newGibbsQuery(m, pass, []dataset.Row{row}, o.Seed, interactiveBudget.countSweeps(m))
	for unit, isOn := range o.Clamped {
		if position, found := m.Position(unit); found {
			query.IsClamped[unit.Layer-1][position] = true
			query.Start[unit.Layer-1][position] = -uint32(toFloat(isOn))
		}
	}
	sampler := newGibbsModel(m).NewSampler()
	estimate := sampler.Sample(query)[0]
	posterior.Probabilities = estimate.Marginals
	posterior.Means = statesum.ConvertToMeans(m.Schema, estimate.Features)
	states := make([][][]bool, o.CompletionCount)
	for i := range states {
		states[i] = sampler.GetStates(i % statesum.ChainCount)
	}
	return states
}
