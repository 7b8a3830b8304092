package compare

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"example.com/fabialab/app/explain"
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// A Unit is identified across runs by its activations on the probe rows.
// Unlike weights, those are comparable in every layer and for every kind of data.
type Unit struct {
	Name string `json:"name"`
	// On is a bit set with one bit for each of RowCount probe rows.
	On       []byte `json:"on"`
	RowCount int    `json:"rowCount"`
}

// minCorrelation is the correlation at which units of two runs share half their variance, and count as the same.
const minCorrelation = math.Sqrt2 / 2

// describeUnits thresholds each unit's probabilities at the midpoint of their range, since a weak unit may never reach 0.5.
func describeUnits(m *sbn.Model, probe *dataset.Set) [][]Unit {
	layers := make([][]Unit, m.Depth())
	activations := explain.InferActivations(probe.Rows, m.Recognize)
	for index, unit := range explain.ListUnits(m) {
		probabilities := activations[index]
		threshold := (slices.Min(probabilities) + slices.Max(probabilities)) / 2
		on := make([]byte, (probe.Len()+7)/8)
		for row, probability := range probabilities {
			if probability > threshold {
				on[row/8] |= 1 << (row % 8)
			}
		}
		layers[unit.Layer-1] = append(layers[unit.Layer-1], Unit{explain.UnitName(unit), on, probe.Len()})
	}
	return layers
}

// correlateUnits returns the absolute correlation of two units: a unit and its complement are the same cause.
func correlateUnits(a, b Unit) float64 {
	var countA, countB, countBoth int
	for i := range a.On {
		countA += bits.OnesCount8(a.On[i])
		countB += bits.OnesCount8(b.On[i])
		countBoth += bits.OnesCount8(a.On[i] & b.On[i])
	}
	rowCount := float64(a.RowCount)
	meanA := float64(countA) / rowCount
	meanB := float64(countB) / rowCount
	covariance := float64(countBoth)/rowCount - meanA*meanB
	return math.Abs(covariance) / max(math.Sqrt(meanA*(1-meanA)*meanB*(1-meanB)), 1e-12)
}

// Match greedily pairs each item with a distinct candidate, by descending similarity. It returns each item's
// candidate index, or -1 if no remaining candidate reaches minSimilarity.
func Match[T any](items, candidates []T, similarity func(a, b T) float64, minSimilarity float64) []int {
	type pair struct {
		item, candidate int
		similarity      float64
	}
	var pairs []pair
	for i, item := range items {
		for j, candidate := range candidates {
			value := similarity(item, candidate)
			if value >= minSimilarity {
				pairs = append(pairs, pair{i, j, value})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.similarity, a.similarity) })
	matches := slices.Repeat([]int{-1}, len(items))
	isTaken := make([]bool, len(candidates))
	for _, p := range pairs {
		if matches[p.item] < 0 && !isTaken[p.candidate] {
			matches[p.item] = p.candidate
			isTaken[p.candidate] = true
		}
	}
	return matches
}
