package search

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/fabialab/internal/engine/statesum"
)

// A weightedTable gives the moments of codes over the rows of a table.
type weightedTable struct {
	table *statesum.Table
	// exampleCount is the sum of the table's weights.
	exampleCount float64
}

// computeMean returns a code's weighted mean over the rows.
func (t weightedTable) computeMean(code []float32) float64 {
	var sum float64
	for row, weight := range t.table.Weights() {
		sum += float64(weight * code[row])
	}
	return sum / t.exampleCount
}

func (t weightedTable) center(codes statesum.Codes) [][]float64 {
	centered := make([][]float64, len(codes))
	for unit, code := range codes {
		centered[unit] = convert[float64](code)
		floats.AddConst(-t.computeMean(code), centered[unit])
	}
	return centered
}

// computeCovariance returns the codes' weighted covariance over the rows.
func (t weightedTable) computeCovariance(codes statesum.Codes) *mat.SymDense {
	centered := t.center(codes)
	weights := convert[float64](t.table.Weights())
	weighted := make([]float64, len(weights))
	covariance := mat.NewSymDense(len(codes), nil)
	for a := range centered {
		floats.MulTo(weighted, centered[a], weights)
		for b := range a + 1 {
			covariance.SetSym(a, b, floats.Dot(weighted, centered[b])/t.exampleCount)
		}
	}
	return covariance
}

// isCertain reports whether the rows determine the first layer's states almost completely.
func (t weightedTable) isCertain(c *candidate) bool {
	covariance := t.computeCovariance(c.codes)
	var variance float64
	for _, activity := range c.activities[0] {
		variance += activity * (1 - activity)
	}
	return covariance.Trace() > maxCorrelation*maxCorrelation*variance
}

// sumDivergence returns Σ KL(code ‖ activity) over the rows, by the χ² approximation scaled to be exact for binary codes.
func (t weightedTable) sumDivergence(code []float32, activity float64) float64 {
	var squares float64
	for row, weight := range t.table.Weights() {
		squares += float64(weight) * (float64(code[row]) - activity) * (float64(code[row]) - activity)
	}
	activity = min(max(activity, 1e-6), 1-1e-6)
	return computeEntropy(activity) * squares / (activity * (1 - activity))
}
