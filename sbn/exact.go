package sbn

import (
	"fmt"

	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/statesum"
)

const (
	// MaxExactWidth is the widest layer whose states can be enumerated.
	MaxExactWidth = statesum.MaxUnitCount
	// maxExactPairWidth bounds two adjacent layers together, whose states are enumerated jointly.
	maxExactPairWidth = 20
	// maxStateTableSize bounds states × features, the number of float32 means that a sum stores.
	maxStateTableSize = 1 << 25
)

// CanEnumerate reports whether hidden layers of these widths allow exact inference.
func CanEnumerate(widths []int) bool {
	previous := 0
	for _, width := range widths {
		if width < 0 || width > MaxExactWidth || previous+width > maxExactPairWidth {
			return false
		}
		previous = width
	}
	return true
}

// checkEnumerable returns an error unless the states of m's layers above layer can be summed.
func checkEnumerable(m *Model, layer int) error {
	if widths := m.Widths()[layer:]; !CanEnumerate(widths) {
		return fmt.Errorf("layers of widths %v cannot be enumerated: the limits are %d units a layer and %d in two adjacent layers",
			widths, MaxExactWidth, maxExactPairWidth)
	}
	featureCount := int64(m.Width(layer) + m.net().Levels.Bias.Cols)
	if size := featureCount << m.Width(layer+1); size > maxStateTableSize {
		return fmt.Errorf("%d units over %d columns cannot be enumerated: states × columns is %d (limit %d)",
			m.Width(layer+1), featureCount, size, maxStateTableSize)
	}
	return nil
}

// listSpaces returns the state space of each width, and the empty one that holds the top layer's prior.
func listSpaces(widths []int) []*statesum.Space {
	var spaces []*statesum.Space
	for _, width := range widths {
		spaces = append(spaces, statesum.GetUnitSpace(width))
	}
	return append(spaces, statesum.GetUnitSpace(0))
}

// exportParameters returns m's generative parameters from Gen[firstLayer] up, as a model of table.
func exportParameters(m *Model, firstLayer int, table *statesum.Table) *statesum.Model {
	exported := statesum.NewModel(table, listSpaces(m.Widths()[firstLayer:])...)
	loadParameters(m, firstLayer, exported)
	return exported
}

// loadParameters copies m's generative parameters from Gen[firstLayer] up into each layer of exported.
func loadParameters(m *Model, firstLayer int, exported *statesum.Model) {
	visitParameters(m, firstLayer, exported, func(parameter *float32, exportedParameter *float64) { *exportedParameter = float64(*parameter) })
}

// computeLogLikelihoods returns ln p(row) for each input row of a table.
func computeLogLikelihoods(exported *statesum.Model, table *statesum.Table) []float64 {
	distinct := statesum.NewPosterior(exported, table, nil).ComputeLogLikelihoods()
	logLikelihoods := make([]float64, len(table.RowIndices))
	for row, index := range table.RowIndices {
		logLikelihoods[row] = float64(distinct[index])
	}
	return logLikelihoods
}

// importParameters is the inverse of exportParameters.
func importParameters(m *Model, firstLayer int, exported *statesum.Model) {
	visitParameters(m, firstLayer, exported, func(parameter *float32, exportedParameter *float64) { *parameter = float32(*exportedParameter) })
}

func visitParameters(m *Model, firstLayer int, exported *statesum.Model, visit func(parameter *float32, exportedParameter *float64)) {
	visitMatrix := func(matrix *engine.Matrix, values []float64) {
		for row := 0; row*matrix.Cols < len(values); row++ {
			for column := range matrix.Cols {
				visit(matrix.At(row, column), &values[row*matrix.Cols+column])
			}
		}
	}
	for i, layer := range exported.Layers {
		affine := m.net().Gen[firstLayer+i]
		biases := layer.Biases(exported.Parameters)
		visitMatrix(&affine.Weight, layer.Weights(exported.Parameters))
		visitMatrix(&affine.Bias, biases[:layer.TargetCount])
		visitMatrix(&m.net().Levels.Bias, biases[layer.TargetCount:])
	}
}
