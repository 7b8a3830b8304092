package engine

import (
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// A Likelihood is the distribution of one layer of a pass, given the layer above. Each is an
// exponential family, ln p(x | a) = T(x)·a − A(a) with logits a = hW + c, so the gradient for a
// is T − E[T] and its curvature Var[T]. Hidden layers are Bernoulli.
type Likelihood interface {
	sampler
	// observe makes T(example) the states of rows first up to last.
	observe(first, last int, example dataset.Row, noise uint64)
	// score sets each row's ln p. Missing values are excluded, and their E[T] is computed only if predict.
	score(predict bool)
	// residuals sets dst to T − E[T], and variances adds scale × Var[T] to it.
	residuals(dst kernel.Panel, panel int)
	variances(dst kernel.Panel, panel int, scale *kernel.Strip)
	// flipGains sets the gain of each of f's pairs to ln p with its unit on, minus the same with it off.
	flipGains(f *flipWorkspace)
}

// A sampler reads the distribution of a scored row.
type sampler interface {
	// expected returns each column's mean, on the scale of dataset.Source.Means.
	expected(row int) []float32
	draw(row int, noise uint64) dataset.Row
}

func newLikelihood(l *layer) Likelihood {
	switch net := l.pass.net; {
	case l.index == 0 && net.kind == dataset.Counts:
		return newMultinomial(l)
	case l.index == 0 && net.table != nil:
		return newFields(l, net.table)
	}
	return bernoulli{l}
}

// nextRandom advances Knuth's MMIX generator, and returns its upper half.
func nextRandom(noise *uint64) uint64 {
	*noise = *noise*6364136223846793005 + 1442695040888963407
	return *noise >> 32
}

func nextUniform(noise *uint64) float32 { return float32(nextRandom(noise)>>8) / (1 << 24) }

// sampleIndex draws an index with the given probabilities.
func sampleIndex(probabilities []float32, noise *uint64) int {
	remaining := nextUniform(noise)
	for i, p := range probabilities {
		remaining -= p
		if remaining < 0 {
			return i
		}
	}
	return len(probabilities) - 1
}
