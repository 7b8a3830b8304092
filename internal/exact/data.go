package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/sbn"
)

// scoreData adds ln p(example | logits a), and returns the recognition network's inputs.
func (s *State) scoreData(m *sbn.Model, example dataset.Row, a []float64) (inputs []float64) {
	values := make([]float64, len(a))
	means := s.Below[0]
	variances := s.Variance[0]
	for _, cell := range example {
		values[cell.Column] = float64(cell.Value)
	}
	// scoreDraws scores counts[k] draws of each level k of a softmax, for the columns from first on.
	scoreDraws := func(first int, counts []float64) {
		for k, p := range softmax(a[first:][:len(counts)]) {
			means[first+k] = p
			variances[first+k] = floats.Sum(counts) * p * (1 - p)
			s.LogP += counts[k] * math.Log(p)
		}
	}
	if m.Schema.Kind == dataset.Counts {
		scoreDraws(0, values)
		return values
	}
	inputs = make([]float64, len(a))
	observed := make([]float64, len(a))
	levelOffset := 0
	for column, value := range values {
		inputs[column] = value / dataset.On
		if value == dataset.Missing {
			inputs[column] = float64(m.Means[column])
		} else {
			observed[column] = inputs[column]
		}
	}
	for column, field := range m.Schema.LearnedFields() {
		isMissing := values[column] == dataset.Missing
		switch field.Type {
		case dataset.CategoryField:
			scoreDraws(column, observed[column:][:field.Width()])
		case dataset.OrderedField:
			scores := computeRankScores(len(field.Categories))
			logits := make([]float64, len(field.Categories))
			for k, score := range scores {
				logits[k] = float64(*engine.NetworkOf(m).Levels.Bias.At(0, levelOffset+k)) + score*a[column]
			}
			p := softmax(logits)
			levelOffset += len(p)
			means[column] = stat.Mean(scores, p)
			if isMissing {
				inputs[column] = scores[0] + inputs[column]*(scores[len(p)-1]-scores[0])
				continue
			}
			level := int(values[column]) - 1
			inputs[column] = scores[level]
			variances[column] = stat.PopVariance(scores, p)
			s.LogP += math.Log(p[level])
		default:
			means[column] = sigmoid(a[column])
			if !isMissing {
				variances[column] = means[column] * (1 - means[column])
				s.LogP += logBernoulli(observed[column], means[column])
			}
		}
	}
	return inputs
}

// computeRankScores returns the ranks of that many levels, centred and scaled to a deviation of ½.
func computeRankScores(levels int) []float64 {
	scores := floats.Span(make([]float64, levels), -1, 1)
	floats.Scale(0.5/stat.PopStdDev(scores, nil), scores)
	return scores
}

func softmax(logits []float64) []float64 {
	p := make([]float64, len(logits))
	logNormalizer := floats.LogSumExp(logits)
	for k, logit := range logits {
		p[k] = math.Exp(logit - logNormalizer)
	}
	return p
}
