// Package search chooses a network's structure by local search. It knows nothing of the trainer or its schedule.
//
// The objective is the fit less shrinkage times a [criterion.Criterion]'s penalty. A move removes, adds or splits
// units, or adds a layer, and is accepted if it improves the objective. There are two ways to measure its gain:
//
//   - [Statistics] estimates it for every unit at once, from the samples of one pass. That suits any size,
//     but cannot tell how the other units would adapt.
//   - [Refine] refits the changed network by its likelihood. It takes over once the network is small,
//     and runs until no move is accepted or its budget of work is spent.
package search

import "example.com/fabialab/sbn"

// Growth stops at these sizes, which the page can still run.
const (
	maxLayers     = 5
	maxUnits      = 1000
	maxParameters = 5_000_000
)

// getCapacity returns how many units may be added to a hidden layer, or to a new one on top.
func getCapacity(model *sbn.Model, layer int) int {
	if layer > max(model.Depth(), maxLayers) {
		return 0
	}
	byParameters := (maxParameters - model.Parameters()) / (model.Width(layer-1) + model.Width(layer+1) + 1)
	return max(0, min(maxUnits-model.Width(layer), byParameters))
}
