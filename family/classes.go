package family

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/internal/engine/statesum"
)

const (
	// MaxClassCount is the largest number of classes.
	MaxClassCount = 256
	// classPrecision is that of the prior on a class's logits. Each does the work of a bias and of several units' weights.
	classPrecision = 0.04
	// seedWeight is what a start adds to a class's logit for each level of the row that seeds it.
	seedWeight = 2
	// splitDeviation is that of the perturbation that separates the two halves of a split class.
	splitDeviation = 0.5
)

func newClassSearch(p *problem) *sizeSearch {
	return &sizeSearch{
		problem: p, family: Classes, minSize: 2, maxSize: max(2, min(MaxClassCount, p.train.DistinctCount)),
		overshoot: 2, minStarts: 2, maxStarts: 10,
		countParameters: func(size int) int { return size*(p.train.CountFreeBiases()+1) - 1 },
		newStart: func(size, index int, smaller *statesum.Model, random *rand.Rand) *statesum.Model {
			if smaller != nil && index%2 == 0 {
				return splitClasses(p, size, smaller, random)
			}
			return seedClasses(p, size, random)
		},
	}
}

// newClassModel returns identical classes. Layer 0 holds their logits, as differences from those of
// independent columns, and layer 1 the logits of their shares.
func newClassModel(p *problem, classCount int) *statesum.Model {
	return p.newModel(statesum.NewClassSpace(classCount), statesum.GetUnitSpace(0))
}

func getClassWeights(m *statesum.Model, class int) []float64 {
	layer := m.Layers[0]
	return layer.Weights(m.Parameters)[class*layer.TargetCount:][:layer.TargetCount]
}

// seedClasses moves each class towards a different random row.
func seedClasses(p *problem, classCount int, random *rand.Rand) *statesum.Model {
	m := newClassModel(p, classCount)
	means := statesum.NewPosterior(p.independent.model, p.train, nil).GetStateFeatures()[0]
	order := random.Perm(p.train.DistinctCount)
	for class := range classCount {
		weights := getClassWeights(m, class)
		for feature, residual := range p.train.ComputeResiduals(order[class%len(order)], means) {
			weights[feature] = seedWeight * max(-1, min(float64(residual), 1))
		}
	}
	return m
}

// splitClasses reaches classCount from a smaller model, by splitting classes that it draws by their shares.
func splitClasses(p *problem, classCount int, smaller *statesum.Model, random *rand.Rand) *statesum.Model {
	m := newClassModel(p, classCount)
	copy(m.Layers[0].Weights(m.Parameters), smaller.Layers[0].Weights(smaller.Parameters))
	logShares := m.Layers[1].Biases(m.Parameters)
	for class := copy(logShares, smaller.Layers[1].Biases(smaller.Parameters)); class < classCount; class++ {
		perturbed := make([]float64, class) // the Gumbel-max trick
		for i := range perturbed {
			perturbed[i] = logShares[i] - math.Log(random.ExpFloat64())
		}
		parent := floats.MaxIdx(perturbed)
		logShares[parent] -= math.Ln2
		logShares[class] = logShares[parent]
		parentWeights := getClassWeights(m, parent)
		weights := getClassWeights(m, class)
		for feature := range weights {
			noise := splitDeviation * random.NormFloat64()
			weights[feature] = parentWeights[feature] + noise
			parentWeights[feature] -= noise
		}
	}
	return m
}
