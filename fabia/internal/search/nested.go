package search

import (
	"math"
	"slices"

	"example.com/fabialab/internal/engine/statesum"
)

// Rare causes a and b are seldom on together, so the units "a or b" and "a" fit almost as well, and are just as binary.
// No rotation prefers the causes. But one unit implies the other, and their exclusive or has a lower entropy.

// maxViolationRate is the fraction of a unit's activations that may contradict an implication.
const maxViolationRate = 0.1

func proposeSeparation(f *fitter, incumbent *candidate, round int) []move {
	if round > 0 || f.depth > 0 || len(incumbent.codes) < 2 || !f.isCertain(incumbent) {
		return nil
	}
	return []move{func(f *fitter) (*candidate, error) { return f.separateNestedUnits(incumbent) }}
}

// separateNestedUnits fits a network in which each unit that another implies is replaced by their exclusive or.
func (f *fitter) separateNestedUnits(incumbent *candidate) (*candidate, error) {
	codes := statesum.Codes(cloneRows(incumbent.codes))
	for _, code := range codes {
		for row, probability := range code {
			code[row] = float32(math.Round(float64(probability)))
		}
	}
	replacedCount := 0
	for ; replacedCount < 2*len(codes); replacedCount++ {
		if err := f.Yield(); err != nil {
			return nil, err
		}
		outer, inner, found := f.findNestedPair(codes)
		if !found {
			break
		}
		for row, state := range codes[inner] {
			codes[outer][row] = max(codes[outer][row]-state, state-codes[outer][row])
		}
	}
	if replacedCount == 0 {
		return nil, nil
	}
	return f.replaceCodes(incumbent, codes)
}

// findNestedPair returns the pair of binary codes for which the exclusive or lowers the entropy of outer the most.
func (f *fitter) findNestedPair(codes statesum.Codes) (outer, inner int, found bool) {
	covariance := f.computeCovariance(codes)
	means := make([]float64, len(codes))
	for unit, code := range codes {
		means[unit] = f.computeMean(code)
	}
	bestGain := 0.0
	for a, meanA := range means {
		for b, meanB := range means {
			both := covariance.At(a, b) + meanA*meanB
			cells := []float64{both, meanA - both, meanB - both, 1 - meanA - meanB + both}
			isNested := a != b && slices.Min(cells) < maxViolationRate*min(meanB, 1-meanB)
			if gain := computeEntropy(meanA) - computeEntropy(cells[1]+cells[2]); isNested && gain > bestGain {
				bestGain = gain
				outer = a
				inner = b
			}
		}
	}
	return outer, inner, bestGain > 0
}

// computeEntropy returns that of a Bernoulli variable, in nats.
func computeEntropy(probability float64) float64 {
	probability = min(max(probability, 1e-6), 1-1e-6)
	return -probability*math.Log(probability) - (1-probability)*math.Log(1-probability)
}
