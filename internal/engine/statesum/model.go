package statesum

import "slices"

// A Model is a chain of layers, from the data upwards.
type Model struct {
	Layers []Layer
	// Parameters holds those of every layer.
	Parameters []float64
}

// A Layer maps the states of its Space to the logits of the data or the states below.
// Its parameters are a [Space.Dimension, TargetCount] weight matrix, then a bias for each feature.
type Layer struct {
	Space *Space
	// TargetCount is the number of features that have weights. Classes have a weight for each
	// ordered level; units and traits only for its field's score.
	TargetCount int

	featureCount, offset int
}

// NewModel returns a model of the table's columns, with one layer a space and all parameters 0.
func NewModel(table *Table, spaces ...*Space) *Model {
	m := &Model{}
	parameterCount := 0
	for _, space := range spaces {
		layer := Layer{Space: space, TargetCount: table.columnCount, featureCount: table.featureCount, offset: parameterCount}
		if space.kind == oneHotClasses {
			layer.TargetCount = table.featureCount
		}
		m.Layers = append(m.Layers, layer)
		parameterCount += layer.countWeights() + layer.featureCount
		table = space.states
	}
	m.Parameters = make([]float64, parameterCount)
	return m
}

// Clone returns a copy whose parameters can change without changing m's.
func (m *Model) Clone() *Model { return &Model{m.Layers, slices.Clone(m.Parameters)} }

func (l Layer) countWeights() int { return l.Space.Dimension * l.TargetCount }

// Weights returns the layer's weights within a vector of the shape of Model.Parameters.
func (l Layer) Weights(vector []float64) []float64 { return vector[l.offset:][:l.countWeights()] }

// Biases returns the layer's biases within a vector of the shape of Model.Parameters.
func (l Layer) Biases(vector []float64) []float64 {
	return vector[l.offset+l.countWeights():][:l.featureCount]
}

// hasFixedBiases reports whether a fit leaves the biases as they are. Those of classes are
// redundant, and only set the mean of the prior on each class's logits.
func (l Layer) hasFixedBiases() bool { return l.Space.kind == oneHotClasses }

// EstimateWork returns about the number of multiply-adds in one evaluation with the gradient,
// for a model of the table with these spaces.
func EstimateWork(table *Table, spaces ...*Space) int64 {
	var work int64
	for _, space := range spaces {
		work += estimateBlockWork(table, space)*int64(len(table.features)) + estimateStateWork(table, space)
		table = space.states
	}
	return work
}

// Spaces returns each layer's space.
func (m *Model) Spaces() []*Space {
	spaces := make([]*Space, len(m.Layers))
	for i, layer := range m.Layers {
		spaces[i] = layer.Space
	}
	return spaces
}
