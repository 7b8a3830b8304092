package statesum

import "example.com/fabialab/internal/engine/kernel"

// A Chain is the Evaluator that sums over every state of every layer. The layers pass ln p(s)
// down, and then the expected counts of the states up.
type Chain struct {
	layers []*differentiator
	meter  workMeter
}

// NewChain returns the evaluator of m's layers on a table. Yield may be nil.
func NewChain(m *Model, table *Table, yield func() error) *Chain {
	c := &Chain{meter: workMeter{yield: yield}}
	for i, layer := range m.Layers {
		d := newDifferentiator(layer, table)
		if i > 0 {
			d.rowWeights = c.layers[i-1].stateCounts[:len(table.features)]
		}
		c.layers = append(c.layers, d)
		table = layer.Space.states
	}
	return c
}

func (c *Chain) prepareStates(parameters []float64) {
	logPrior := c.layers[len(c.layers)-1].Space.logPrior
	for i := len(c.layers) - 1; i >= 0; i-- {
		c.layers[i].prepareStates(parameters, logPrior)
		if i > 0 {
			logPrior = c.layers[i].scoreRows()
		}
	}
}

// ScoreRows returns ln p(x) for each distinct row. The next call overwrites it.
func (c *Chain) ScoreRows(parameters []float64) []float32 {
	c.prepareStates(parameters)
	return kernel.Flatten(c.layers[0].scoreRows())[:c.layers[0].table.DistinctCount]
}

// SetRowWeights replaces the weight of each distinct row in later evaluations.
func (c *Chain) SetRowWeights(weights []float32) {
	c.layers[0].rowWeights = c.layers[0].table.WithWeights(weights).weights
	c.layers[0].hasTotals = false
}

// Differentiate returns the weighted log-likelihood, and sets its gradient.
func (c *Chain) Differentiate(parameters, gradient []float64) (float64, error) {
	c.prepareStates(parameters)
	var logLikelihood float64
	for i, layer := range c.layers {
		layer.hasTotals = layer.hasTotals && i == 0
		value, err := layer.accumulateRows(&c.meter)
		if err != nil {
			return 0, err
		}
		if i == 0 {
			logLikelihood = value
		}
		layer.computeGradient(gradient)
	}
	return logLikelihood, nil
}

// ComputeCurvature sets curvature to that at the last call of Differentiate.
func (c *Chain) ComputeCurvature(curvature Curvature) {
	for _, layer := range c.layers {
		layer.computeCurvature(curvature)
	}
}

// GetStateCounts returns the expected count of each state of a layer at the last call of Differentiate.
func (c *Chain) GetStateCounts(layer int) []float32 {
	return kernel.Flatten(c.layers[layer].stateCounts)[:c.layers[layer].Space.StateCount]
}

// GetWork returns the work of all calls of Differentiate, in the unit of EstimateWork.
func (c *Chain) GetWork() int64 { return c.meter.total }
