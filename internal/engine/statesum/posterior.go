package statesum

import (
	"example.com/fabialab/internal/engine/kernel"
)

// excludedLogPrior is added to ln p(s) of a state that contradicts a clamp.
const excludedLogPrior = -1e9

// A Clamp conditions a layer of binary units on its state s having s & Mask == Bits.
type Clamp struct{ Mask, Bits int }

// A Posterior answers queries about the rows of a table under a model. Its results have one
// entry for each distinct row. One goroutine at a time may use it.
type Posterior struct {
	sums []*sum
	// logSums is scratch memory.
	logSums kernel.Strip
}

// NewPosterior prepares the queries. Clamps is nil, or has one entry for each of the lowest layers.
func NewPosterior(m *Model, table *Table, clamps []Clamp) *Posterior {
	p := &Posterior{}
	for _, layer := range m.Layers {
		p.sums = append(p.sums, newSum(layer, table))
		table = layer.Space.states
	}
	logPrior := m.Layers[len(m.Layers)-1].Space.logPrior
	for i := len(p.sums) - 1; i >= 0; i-- {
		s := p.sums[i]
		s.prepareStates(m.Parameters, logPrior)
		if i < len(clamps) {
			offsets := kernel.Flatten(s.offsets)
			for state := range s.Space.StateCount {
				if state&clamps[i].Mask != clamps[i].Bits {
					offsets[state] += excludedLogPrior
				}
			}
		}
		if i > 0 {
			logPrior = s.scoreRows()
		}
	}
	return p
}

// ComputeLogLikelihoods returns each row's ln p(x, clamps).
func (p *Posterior) ComputeLogLikelihoods() []float32 {
	return kernel.Flatten(p.sums[0].scoreRows())[:p.sums[0].table.DistinctCount]
}

// ComputeMarginals returns each row's E[z | x] for the lowest layerCount layers, one after another.
func (p *Posterior) ComputeMarginals(layerCount int) [][]float32 {
	if layerCount == 0 {
		return make([][]float32, p.sums[0].table.DistinctCount)
	}
	var above []kernel.Panel // the marginals of the layers above, given each state of this one
	aboveCount := 0
	for i := layerCount - 1; i >= 0; i-- {
		s := p.sums[i]
		marginals := allocateBlocks(len(s.table.features), s.Space.Dimension+aboveCount)
		for block, panel := range marginals {
			s.inferBlock(block, &kernel.Ones, &p.logSums)
			s.addExpectations(panel[s.Space.Dimension:], above)
			s.Space.contract(panel[:s.Space.Dimension], s.scores)
		}
		above = marginals
		aboveCount += s.Space.Dimension
	}
	return splitRows(above, p.sums[0].table.DistinctCount)
}

// PredictFeatures returns each row's E[T | x]: the mean of each column, which for an ordered field
// is its score, and then the probability of each ordered level.
func (p *Posterior) PredictFeatures() [][]float32 {
	s := p.sums[0]
	means := allocateBlocks(len(s.table.features), s.featureCount)
	for block, panel := range means {
		s.inferBlock(block, &kernel.Ones, &p.logSums)
		s.addExpectations(panel, s.means)
	}
	return splitRows(means, s.table.DistinctCount)
}

// GetStateFeatures returns E[T | s] for each state of the lowest layer.
func (p *Posterior) GetStateFeatures() [][]float32 {
	return splitRows(p.sums[0].means, p.sums[0].Space.StateCount)
}

// ComputeStatePosterior returns the probability of each state of a layer, given a row of the data
// for layer 0, and given a state of the layer below for any other.
func (p *Posterior) ComputeStatePosterior(layer, row int) []float32 {
	s := p.sums[layer]
	s.inferBlock(row/kernel.Width, &kernel.Ones, &p.logSums)
	probabilities := make([]float32, len(s.scores))
	for state := range probabilities {
		probabilities[state] = s.scores[state][row%kernel.Width]
	}
	return probabilities
}

// splitRows transposes blocks into one slice a row.
func splitRows(blocks []kernel.Panel, rowCount int) [][]float32 {
	rows := make([][]float32, rowCount)
	for row := range rows {
		panel := blocks[row/kernel.Width]
		rows[row] = make([]float32, len(panel))
		for i := range panel {
			rows[row][i] = panel[i][row%kernel.Width]
		}
	}
	return rows
}
