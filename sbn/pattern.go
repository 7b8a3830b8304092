package sbn

import (
	"math"
	"slices"
)

// Patterns returns the Pattern of each unit of a hidden layer, or nil if there is no such layer.
func (m *Model) Patterns(layer int) [][]float32 {
	if layer < 1 || layer > m.Depth() {
		return nil
	}
	patterns := make([][]float32, m.Width(layer))
	priorMeans := computePriorMeans(m, layer)
	for position := range patterns {
		patterns[position] = computePattern(m, layer, position, priorMeans)
	}
	return patterns
}

// Pattern returns what switching a unit on adds to the visible logits, or nil if the model lacks the
// unit. In layer 1 that is the unit's weights. In a higher layer, every other unit is taken at its mean.
func (m *Model) Pattern(u Unit) []float32 {
	position, found := m.Position(u)
	if !found {
		return nil
	}
	return computePattern(m, u.Layer, position, computePriorMeans(m, u.Layer))
}

func computePattern(m *Model, layer, position int, priorMeans []float32) []float32 {
	if layer == 1 {
		return m.Gen[0].Weight.Row(nil, position)
	}
	states := slices.Clone(priorMeans)
	states[position] = 1
	difference := propagateMeans(m, states, layer, 1)
	states[position] = 0
	for unit, meanIfOff := range propagateMeans(m, states, layer, 1) {
		difference[unit] -= meanIfOff
	}
	return m.net().Gen[0].Apply(difference, false)
}

func computePriorMeans(m *Model, layer int) []float32 {
	return propagateMeans(m, nil, m.Depth()+1, layer)
}

// propagateMeans passes the mean states of one layer down to another, in the mean-field approximation.
func propagateMeans(m *Model, states []float32, fromLayer, toLayer int) []float32 {
	for layer := fromLayer - 1; layer >= toLayer; layer-- {
		states = m.net().Gen[layer].Apply(states, true)
		for unit, logit := range states {
			states[unit] = float32(1 / (1 + math.Exp(-float64(logit))))
		}
	}
	return states
}
