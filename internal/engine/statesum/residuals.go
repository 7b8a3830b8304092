package statesum

import (
	"math"

	"example.com/fabialab/internal/engine/kernel"
)

// Residuals is the matrix of T(x) − E[T] with a row for each distinct row and a column for each of the schema's.
// It is 0 for a missing value.
type Residuals struct {
	table  *Table
	blocks []kernel.Panel
	// Variances holds each column's weighted sum of squares.
	Variances []float32
}

// ComputeResiduals returns the residuals of m's first layer, with codes in place of its states.
func ComputeResiduals(m *Model, table *Table, codes Codes) *Residuals {
	scorer := newLaneScorer(m, table)
	r := &Residuals{table: table, blocks: allocateBlocks(len(table.features), table.columnCount), Variances: make([]float32, table.columnCount)}
	states := make(kernel.Panel, len(codes))
	means := make(kernel.Panel, table.featureCount)
	score := make(kernel.Panel, 1)
	for block, residuals := range r.blocks {
		codes.loadBlock(states, block)
		scorer.computeLogits(means, states)
		scorer.normalize(means, block, score)
		scorer.applyExposures(means, block, table.exposureIndices)
		for column := range residuals {
			var squares float32
			for lane, weight := range &table.weights[block] {
				residual := table.features[block][column][lane] - means[column][lane]
				residuals[column][lane] = residual
				squares += weight * residual * residual
			}
			r.Variances[column] += squares
		}
	}
	return r
}

// Project returns each row's dot product with direction.
func (r *Residuals) Project(direction []float32) []float32 {
	projections := make(kernel.Panel, len(r.blocks))
	for block, residuals := range r.blocks {
		kernel.AddProduct(projections[block:][:1], kernel.Coefficients{Values: direction, InnerStride: 1}, residuals)
	}
	return kernel.Flatten(projections)[:r.table.DistinctCount]
}

// Regress returns, for each column, Σ row weight × factor × residual, divided by the column's variance.
// The variance is at least 1, so that a single outlier cannot dominate.
func (r *Residuals) Regress(factors []float32) []float32 {
	var sums kernel.DotSums
	sums.Reset(len(r.Variances))
	weighted := make(kernel.Panel, len(r.blocks))
	for row, weight := range r.table.Weights() {
		kernel.Flatten(weighted)[row] = weight * factors[row]
	}
	for block, residuals := range r.blocks {
		kernel.AddDots(&sums, weighted[block:][:1], residuals)
	}
	coefficients := make([]float32, len(r.Variances))
	sums.Reduce(coefficients, 0)
	for column, variance := range r.Variances {
		coefficients[column] /= float32(math.Max(1, float64(variance)))
	}
	return coefficients
}
