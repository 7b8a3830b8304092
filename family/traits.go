package family

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/internal/engine/statesum"
)

const (
	// maxTraitCount is the most traits that maxPointCount points can integrate over.
	maxTraitCount = 6
	// One trait has minPointCount quadrature points, or one for each field. Each further trait
	// multiplies that by pointCountFactor.
	minPointCount    = 32
	pointCountFactor = 4
	maxPointCount    = 2048
	// loadingDeviation is that of a new trait's starting weights.
	loadingDeviation = 0.3
)

func newTraitSearch(p *problem) *sizeSearch {
	weightCount := p.train.CountFreeWeights()
	return &sizeSearch{
		problem: p, family: Traits, minSize: 1, maxSize: max(1, min(maxTraitCount, weightCount)),
		overshoot: 1, minStarts: 1, maxStarts: 2,
		// Rotating the traits changes nothing, which takes size × (size − 1)/2 parameters away.
		countParameters: func(size int) int { return p.train.CountFreeBiases() + size*weightCount - size*(size-1)/2 },
		newStart: func(size, index int, smaller *statesum.Model, random *rand.Rand) *statesum.Model {
			pointCount := float64(max(minPointCount, weightCount)) * math.Pow(pointCountFactor, float64(size-1))
			m := p.newModel(newQuadrature(size, int(min(pointCount, maxPointCount))))
			weights := m.Layers[0].Weights(m.Parameters)
			for i := range weights {
				weights[i] = loadingDeviation * random.NormFloat64()
			}
			if smaller != nil && index == 0 {
				copy(weights, smaller.Layers[0].Weights(smaller.Parameters))
				copy(m.Layers[0].Biases(m.Parameters), smaller.Layers[0].Biases(smaller.Parameters))
			}
			return m
		},
	}
}

// newQuadrature returns weighted points for a standard normal distribution. They are a lattice in the
// unit cube (Roberts's generalised golden ratio), mapped to a normal distribution of the variance
// 1 + 2/dimension, which minimises the quantisation error, and weighted by the ratio of the densities.
func newQuadrature(dimension, pointCount int) *statesum.Space {
	goldenRatio := 2.0
	for range 64 { // the fixed point of x^dimension = x + 1
		goldenRatio = math.Pow(1+goldenRatio, 1/float64(dimension))
	}
	variance := 1 + 2/float64(dimension)
	points := make([][]float64, pointCount)
	logWeights := make([]float64, pointCount)
	for i := range points {
		for axis := range dimension {
			quantile := (float64(i) + 0.5) / float64(pointCount)
			if axis > 0 {
				_, quantile = math.Modf(0.5 + float64(i)*math.Pow(goldenRatio, -float64(axis)))
			}
			z := math.Sqrt(2*variance) * math.Erfinv(2*quantile-1)
			points[i] = append(points[i], z)
			logWeights[i] -= z * z / 2 * (1 - 1/variance)
		}
	}
	floats.AddConst(-floats.LogSumExp(logWeights), logWeights)
	return statesum.NewPointSpace(points, logWeights)
}
