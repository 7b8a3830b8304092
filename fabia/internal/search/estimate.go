package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/sbn"
)

const (
	// maxRemovedFraction limits one round of removals from a layer, since the remaining units gain more afterwards.
	maxRemovedFraction = 0.4
	// A layer is too narrow if the gain exceeds the penalty for minUsefulFraction of its units, or for all but maxSpareUnits.
	minUsefulFraction = 0.85
	maxSpareUnits     = 4
	// A pruned layer is split only if three quarters of its units gain minGainRatio times their penalty,
	// and minUsefulChildren of the previous split's children have become useful.
	minGainRatio      = 2
	minUsefulChildren = 0.6
)

// A Removal is a move that replaces the unit at Index by a linear substitute.
type Removal struct {
	Index      int
	Substitute sbn.Substitute
	Score      UnitScore
	// IsRedundant reports that the substitute explains over half of the unit's variance.
	IsRedundant bool
}

// sortIndices returns the indices of values, in ascending order of key.
func sortIndices[T any](values []T, key func(T) float64) []int {
	keys := make([]float64, len(values))
	for index, value := range values {
		keys[index] = key(value)
	}
	indices := make([]int, len(values))
	floats.ArgsortStable(keys, indices)
	return indices
}

// SelectRemovals returns the units of a hidden layer whose gain is below shrinkage times their penalty, worst first.
func (s *Statistics) SelectRemovals(layer int, shrinkage float64) []Removal {
	own := &s.Layers[layer-1]
	getNetGain := func(score UnitScore) float64 { return score.Gain - shrinkage*score.Penalty }
	isRemoved := make([]bool, len(own.Units))
	isSubstitute := make([]bool, len(own.Units))
	var removals []Removal
	for _, unit := range sortIndices(own.Units, getNetGain) {
		score := own.Units[unit]
		if getNetGain(score) >= 0 || float64(len(removals)) >= maxRemovedFraction*float64(len(own.Units)) {
			break
		}
		substitute, variance := own.fitLinearSubstitute(unit, isRemoved)
		score.Gain = s.estimateGain(layer, unit, variance)
		if isSubstitute[unit] || getNetGain(score) >= 0 {
			continue
		}
		isRemoved[unit] = true
		if substitute.Scale != 0 {
			isSubstitute[substitute.Other] = true
		}
		removals = append(removals, Removal{unit, substitute, score, variance < score.Activity*(1-score.Activity)/2})
	}
	return removals
}

// A Growth is the additions for one hidden layer.
type Growth struct {
	// NewLayerWidth is the width of a layer to add on top, or 0.
	NewLayerWidth int
	// Parents holds the indices of the units to split.
	Parents []int
	// MinUsefulCount is the number of useful units that the layer needs before its next split.
	MinUsefulCount int
}

// SelectGrowth returns the additions for a hidden layer of model. A layer that is too narrow doubles,
// or once isPruned its better half is split. It takes the previous Growth's minUsefulCount.
func (s *Statistics) SelectGrowth(model *sbn.Model, layer int, shrinkage float64, isPruned bool, minUsefulCount int) Growth {
	own := &s.Layers[layer-1]
	var useful []int
	var gainRatios []float64
	for _, unit := range sortIndices(own.Units, func(score UnitScore) float64 { return -score.Gain }) {
		ratio := own.Units[unit].Gain / (shrinkage * max(1, own.Units[unit].Penalty))
		gainRatios = append(gainRatios, ratio)
		if ratio > 1 {
			useful = append(useful, unit)
		}
	}
	slices.Sort(gainRatios)
	growth := Growth{MinUsefulCount: minUsefulCount}
	width := len(own.Units)
	// A small network gets new layers from Refine, after its first layer is right.
	if layer == model.Depth() && !isSmall(model) && len(useful) > max(2, width/5) &&
		s.estimateSharedGain(own, useful) > shrinkage*float64(len(useful)+1)*criterion.HalfLogCount(s.exampleCount) {
		growth.NewLayerWidth = min(max(2, len(useful)/2), getCapacity(model, layer+1))
	}
	count := min(len(useful), getCapacity(model, layer))
	if count == 0 || width-len(useful) > max(maxSpareUnits, int((1-minUsefulFraction)*float64(width))) {
		return growth
	}
	if isPruned {
		if gainRatios[width/4] < minGainRatio || len(useful) < minUsefulCount {
			return growth
		}
		count = (count + 1) / 2
		growth.MinUsefulCount = len(useful) + int(math.Ceil(minUsefulChildren*float64(count)))
	}
	growth.Parents = useful[:count]
	return growth
}

// estimateSharedGain estimates the gain of one unit above these: for the best of them, the mutual
// information N ρ²/2 with each other one, less twice its expectation under independence.
func (s *Statistics) estimateSharedGain(layer *LayerStatistics, units []int) float64 {
	var best float64
	for _, a := range units {
		var squares float64
		for _, b := range units {
			if a != b {
				covariance := layer.getCovariance(a, b)
				squares += covariance*covariance/(layer.getCovariance(a, a)*layer.getCovariance(b, b)+1e-9) - 2/s.sampleSize
			}
		}
		best = max(best, s.exampleCount*squares/2)
	}
	return best
}
