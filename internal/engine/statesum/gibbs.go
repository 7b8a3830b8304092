package statesum

import (
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

const (
	// ChainCount is the number of Gibbs chains, which run in the lanes of a strip.
	ChainCount = kernel.Width
	// The burn-in is one sweep in burnInDivisor. If it has minAnnealedSweeps, it raises the
	// data's log-likelihood from minInverseTemperature to full weight, which lets chains leave a wrong start.
	burnInDivisor         = 2
	minAnnealedSweeps     = 12
	minInverseTemperature = 0.2
)

// A GibbsModel is a belief network of any size, prepared for sampling its posterior. It is immutable.
type GibbsModel struct {
	schema dataset.Schema
	model  *Model
	flips  [][]kernel.Flip
}

// NewGibbsModel prepares a model whose spaces come from NewChainSpace.
func NewGibbsModel(schema dataset.Schema, m *Model) *GibbsModel {
	g := &GibbsModel{schema: schema, model: m}
	below := newLayout(schema, nil)
	for _, layer := range m.Layers {
		g.flips = append(g.flips, listFlips(layer, m.Parameters, below))
		below = layer.Space.states.layout
	}
	return g
}

// A Query is the posteriors to sample in one run.
type Query struct {
	// ExampleCount divides the chains into equal runs, one for each example. Above 1, the
	// schema must have no category or ordered field.
	ExampleCount int
	// Each chain has a valid row without grey values, and a noise key.
	Rows [ChainCount]dataset.Row
	Keys [ChainCount]uint64
	// Start[layer][unit] holds a unit's first state, one bit a chain. A clamped unit keeps it.
	Start     [][]uint32
	IsClamped [][]bool
	// SweepCount is the number of updates of each unit in each chain, with the burn-in. It is at least 1.
	SweepCount int
}

// An Estimate is one example's posterior.
type Estimate struct {
	// Marginals[layer][unit] is the mean of the unit's conditional probability of being on.
	Marginals [][]float32
	// Features is the mean of E[T | state].
	Features []float32
}

// A Sampler draws from a GibbsModel's posteriors. One goroutine at a time may use it.
type Sampler struct {
	// layers ends with the one without units, which holds the top layer's prior.
	layers []*gibbsLayer
	schema dataset.Schema
	// marginalSums[layer][unit] and featureSums are summed over the sweeps after the burn-in.
	marginalSums []kernel.Panel
	featureSums  kernel.Panel
	// These have one strip each, and are scratch memory.
	logRatios, probabilities, logNormalizers kernel.Panel
	chainKeys                                [ChainCount]uint32
}

// NewSampler returns a sampler with memory of its own.
func (g *GibbsModel) NewSampler() *Sampler {
	table := allocateTable(newLayout(g.schema, slices.Repeat([]bool{true}, g.schema.Columns)), ChainCount)
	strips := allocateBlocks(3, 1)
	s := &Sampler{schema: g.schema, logRatios: strips[0], probabilities: strips[1], logNormalizers: strips[2]}
	s.featureSums = make(kernel.Panel, table.featureCount)
	for i, layer := range g.model.Layers {
		s.layers = append(s.layers, newGibbsLayer(layer, table, g.model.Parameters, g.flips[i]))
		s.marginalSums = append(s.marginalSums, make(kernel.Panel, layer.Space.Dimension))
		table = s.layers[i].Space.states
	}
	return s
}

// Sample runs the chains, and returns an estimate for each example.
func (s *Sampler) Sample(query Query) []Estimate {
	s.begin(query)
	burnInCount := query.SweepCount / burnInDivisor
	isAnnealed := burnInCount >= minAnnealedSweeps
	hasOneTarget := !slices.ContainsFunc(query.Rows[:], func(row dataset.Row) bool { return !slices.Equal(row, query.Rows[0]) })
	var visited stateSet
	for sweep := range query.SweepCount {
		key := kernel.Mix(0, uint64(sweep))
		inverseTemperature := float32(1)
		if isAnnealed {
			progress := min(1, 1.5*float32(sweep)/float32(burnInCount))
			inverseTemperature = minInverseTemperature + (1-minInverseTemperature)*progress
		}
		if sweep > burnInCount {
			visited.resample(s.layers, kernel.Mix(key, query.Keys[0]))
		}
		s.refresh()
		if sweep <= burnInCount {
			s.clearSums()
			if isAnnealed && hasOneTarget {
				visited.add(s.layers)
			}
		}
		kernel.Add(s.featureSums, s.layers[0].means[0])
		for index := range query.Start {
			s.sweepLayer(index, query.IsClamped[index], inverseTemperature, key)
		}
	}
	estimates := make([]Estimate, query.ExampleCount)
	chainCount := ChainCount / query.ExampleCount
	for i := range estimates {
		estimates[i] = s.summarize(i*chainCount, (i+1)*chainCount, query.SweepCount-burnInCount)
	}
	return estimates
}

func (s *Sampler) begin(query Query) {
	data := s.layers[0]
	data.table.clearRows()
	ordered := data.table.indexOrderedSegments()
	for chain := range ChainCount {
		data.table.setRow(chain, query.Rows[chain], s.schema.Kind, ordered)
		s.chainKeys[chain] = uint32(kernel.Mix(query.Keys[chain], 0))
	}
	data.listObservedFields()
	if s.schema.Kind == dataset.Counts {
		data.multipliers = data.table.exposures[0][1]
	}
	data.projectBlock(0)
	for index, words := range query.Start {
		copy(s.layers[index].words, words)
	}
}

func (s *Sampler) clearSums() {
	clear(s.featureSums)
	for _, sums := range s.marginalSums {
		clear(sums)
	}
}

func (s *Sampler) refresh() {
	for _, layer := range s.layers {
		layer.refresh()
	}
}

// sweepLayer draws each unit of a layer from its conditional distribution, whose logit is the unit's
// generative logit, plus W T(below), less the change in the log-normalisers below.
func (s *Sampler) sweepLayer(index int, isClamped []bool, inverseTemperature float32, key uint64) {
	layer := s.layers[index]
	if index > 0 {
		inverseTemperature = 1
		s.layers[index-1].storeStates()
		layer.projectBlock(0)
	}
	layer.prepareFlips()
	logRatios := &s.logRatios[0]
	for unit, word := range layer.words {
		if isClamped[unit] {
			continue
		}
		flip := layer.flips[unit]
		flip.On = word
		kernel.SumLogRatios(logRatios, layer.means[0], &layer.fields, &flip)
		priorLogits := &s.layers[index+1].logits[unit]
		projections := &layer.projections[unit]
		logits := &s.probabilities[0]
		for chain := range ChainCount {
			likelihoodGain := projections[chain] + getSign(word, chain)*layer.multipliers[chain]*logRatios[chain]
			logits[chain] = priorLogits[chain] + inverseTemperature*likelihoodGain
		}
		kernel.Softplus(s.probabilities, s.logNormalizers)
		kernel.Add(s.marginalSums[index][unit:][:1], s.probabilities)
		unitKey := [1]uint32{uint32(kernel.Mix(key, uint64(index)<<32+uint64(unit)))}
		kernel.Draw(layer.words[unit:][:1], s.probabilities, unitKey[:], s.chainKeys[:])
		kernel.ApplyFlip(layer.means[0], &layer.fields, &flip, word^layer.words[unit])
	}
}

// getSign returns 1 if a chain's bit is set in word, and otherwise −1.
func getSign(word uint32, chain int) float32 { return float32(int32(word>>chain&1)*2 - 1) }

// summarize averages the sums of sweepCount sweeps over the chains from firstChain up to endChain.
func (s *Sampler) summarize(firstChain, endChain, sweepCount int) Estimate {
	average := func(sums kernel.Panel) []float32 {
		means := make([]float32, len(sums))
		for i := range sums {
			for _, sum := range sums[i][firstChain:endChain] {
				means[i] += sum
			}
			means[i] /= float32((endChain - firstChain) * sweepCount)
		}
		return means
	}
	estimate := Estimate{Features: average(s.featureSums)}
	for _, sums := range s.marginalSums[:len(s.layers)-1] {
		estimate.Marginals = append(estimate.Marginals, average(sums))
	}
	return estimate
}

// GetStates returns a chain's last state of each unit of each hidden layer.
func (s *Sampler) GetStates(chain int) (states [][]bool) {
	for _, layer := range s.layers[:len(s.layers)-1] {
		isOn := make([]bool, len(layer.words))
		for unit, word := range layer.words {
			isOn[unit] = word>>chain&1 == 1
		}
		states = append(states, isOn)
	}
	return states
}
