package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/internal/engine/statesum"
)

// A network is generative parameters in a form that moves can edit.
type network struct {
	// layers[l] generates layer l from the units of hidden layer l+1. The last has no units: its biases are the prior.
	layers []layer
	// codes holds the first layer's posterior marginals.
	codes statesum.Codes
}

type layer struct {
	// weights and the precisions of their Gaussian priors are [unit][target].
	weights, precisions [][]float64
	// biases holds one for each target, followed in the data layer by one for each ordered level.
	biases []float64
	// shares are those of the sparse prior.
	shares []float64
}

func cloneRows[T any](rows [][]T) [][]T {
	clones := make([][]T, len(rows))
	for index, row := range rows {
		clones[index] = slices.Clone(row)
	}
	return clones
}

// clone shares only the values of codes and shares, which are never changed in place.
func (n network) clone() network {
	c := network{codes: slices.Clone(n.codes)}
	for _, l := range n.layers {
		c.layers = append(c.layers, layer{cloneRows(l.weights), cloneRows(l.precisions), slices.Clone(l.biases), l.shares})
	}
	return c
}

func (n network) getWidths() []int {
	widths := make([]int, len(n.layers)-1)
	for index := range widths {
		widths[index] = len(n.layers[index].weights)
	}
	return widths
}

func (n network) countUnits() int {
	count := 0
	for _, l := range n.layers {
		count += len(l.weights)
	}
	return count
}

// addUnit appends a unit with that mean activation to hidden layer index+1, which may be a new one on top.
// The mean logits below stay the same.
func (n *network) addUnit(index int, weights []float64, activity, precision float64) {
	if index == len(n.layers)-1 {
		n.layers[index].shares = criterion.NewShares()
		n.layers = append(n.layers, layer{})
	}
	below := &n.layers[index]
	below.weights = append(below.weights, weights)
	below.precisions = append(below.precisions, slices.Repeat([]float64{precision}, len(weights)))
	floats.AddScaled(below.biases[:len(weights)], -activity, weights)
	above := &n.layers[index+1]
	above.biases = append(above.biases, logit(activity))
	for unit := range above.weights {
		above.weights[unit] = append(above.weights[unit], 0)
		above.precisions[unit] = append(above.precisions[unit], precision)
	}
}

// removeUnit replaces a unit of hidden layer index+1 by a constant. The layers above go with a layer's last unit.
func (n *network) removeUnit(index, unit int, constant float64) {
	below := &n.layers[index]
	floats.AddScaled(below.biases[:len(below.weights[unit])], constant, below.weights[unit])
	below.weights = slices.Delete(below.weights, unit, unit+1)
	below.precisions = slices.Delete(below.precisions, unit, unit+1)
	if index == 0 && n.codes != nil {
		n.codes = slices.Delete(n.codes, unit, unit+1)
	}
	if len(below.weights) == 0 {
		n.layers = n.layers[:index+1]
		return
	}
	above := &n.layers[index+1]
	above.biases = slices.Delete(above.biases, unit, unit+1)
	for source := range above.weights {
		above.weights[source] = slices.Delete(above.weights[source], unit, unit+1)
		above.precisions[source] = slices.Delete(above.precisions[source], unit, unit+1)
	}
}

// truncate removes all hidden layers from index+1 upwards, whose units have these mean activations.
func (n *network) truncate(index int, activities []float64) {
	for unit := len(n.layers[index].weights) - 1; unit >= 0; unit-- {
		n.removeUnit(index, unit, activities[unit])
	}
}

// export returns the parameters and their prior, for enumeration or else for sampling.
func (n network) export(table *statesum.Table, isExact bool) (*statesum.Model, statesum.Prior) {
	var spaces []*statesum.Space
	for index, l := range n.layers {
		if index == 0 && !isExact {
			spaces = append(spaces, statesum.NewChainSpace(len(l.weights)))
		} else {
			spaces = append(spaces, statesum.GetUnitSpace(len(l.weights)))
		}
	}
	model := statesum.NewModel(table, spaces...)
	prior := statesum.NewPrior(model, statesum.WeightPrecision, statesum.BiasPrecision)
	for index, l := range n.layers {
		copy(model.Layers[index].Weights(model.Parameters), slices.Concat(l.weights...))
		copy(model.Layers[index].Biases(model.Parameters), l.biases)
		copy(model.Layers[index].Weights(prior.Precisions), slices.Concat(l.precisions...))
	}
	return model, prior
}

// importParameters is the inverse of export.
func (n network) importParameters(model *statesum.Model) {
	for index, l := range n.layers {
		exported := model.Layers[index]
		for unit, weights := range l.weights {
			copy(weights, exported.Weights(model.Parameters)[unit*exported.TargetCount:])
		}
		copy(l.biases, exported.Biases(model.Parameters))
	}
}

// logit clamps probability to keep the result finite.
func logit(probability float64) float64 {
	probability = min(max(probability, 1e-4), 1-1e-4)
	return math.Log(probability / (1 - probability))
}

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for index, value := range values {
		converted[index] = To(value)
	}
	return converted
}
