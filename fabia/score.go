package fabia

import (
	"fmt"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/fabia/internal/search"
)

// A Score holds the criteria of model selection, in nats a training example. Higher is better, except for Complexity.
type Score struct {
	// Bound is the ELBO.
	Bound float64
	// LogLikelihood is exact if Exact is set. Otherwise it is importance-sampled for a network
	// small enough to be refitted, and equals Bound for a larger one.
	LogLikelihood float64
	Exact         bool
	// GFIC is Bound less (M/2) ln n for each unit with M weights that is on in n examples.
	GFIC float64
	// Evidence is LogLikelihood − Complexity: the Laplace approximation of the marginal likelihood,
	// with a diagonal Hessian, of which gFIC is the limit for many examples.
	Evidence, Complexity float64
	// Priors holds the evidence's prior for each hidden layer. In a run without one, it is the best Gaussian.
	Priors []Prior
	// Weights is the number of generative weights whose inclusion probability is above ½: see Trainer.Standing.
	Weights int
}

const maxScoreExamples = 100_000

// Score measures the criteria on exampleCount training examples. Zero means all of them, up to 100,000.
// The result depends only on the model, the data, the seed and Options.Prior.
func (t *Trainer) Score(exampleCount int) (Score, error) {
	l := t.learner
	if exampleCount <= 0 {
		exampleCount = maxScoreExamples
	}
	exampleCount = min(exampleCount, l.data.count)
	key := deriveKey(l.options.Seed, scoreStream)
	statistics, err := l.collectStatistics(exampleCount, key, false)
	if err != nil {
		return Score{}, err
	}
	_, gficComplexity := statistics.ComputePenalties(criterion.GFIC{})
	score := Score{Bound: statistics.Bound, LogLikelihood: statistics.Bound, GFIC: statistics.Bound - gficComplexity}
	evidence := getStatelessCriterion(l.options.Prior)
	if l.options.Prior == Off {
		evidence = criterion.Gaussian{}
	}
	var penalties []criterion.Penalty
	if search.CanRefine(l.state.model, l.data.isTable, false) {
		penalties, err = l.measureLikelihood(&score, evidence, exampleCount, key)
	} else {
		penalties, score.Complexity = statistics.ComputePenalties(evidence)
	}
	if err != nil {
		return Score{}, err
	}
	score.Evidence = score.LogLikelihood - score.Complexity
	for _, penalty := range penalties {
		score.Priors = append(score.Priors, Prior{penalty.Precisions, penalty.Shares})
		score.Weights += penalty.CountActiveWeights()
	}
	return score, nil
}

// measureLikelihood sets the fields of score that a small network's own posterior gives more accurately than q.
func (l *learner) measureLikelihood(score *Score, evidence criterion.Criterion, exampleCount int, key uint64) ([]criterion.Penalty, error) {
	chunkCount := (exampleCount-1)/search.GetMaxRows(l.state.model.Schema) + 1
	score.LogLikelihood = 0
	var penalties []criterion.Penalty
	for chunk := range chunkCount {
		first := chunk * exampleCount / chunkCount
		rows := make([]dataset.Row, (chunk+1)*exampleCount/chunkCount-first)
		if err := l.data.examples.Draw(rows, key, int64(first)); err != nil {
			return nil, fmt.Errorf("reading examples: %w", err)
		}
		result, err := search.Measure(l.state.model, rows, l.data.count, search.Settings{Criterion: evidence, Precision: 1, Seed: key, Yield: l.yield})
		if err != nil {
			return nil, err
		}
		fraction := float64(len(rows)) / float64(exampleCount)
		score.LogLikelihood += fraction * result.LogLikelihood
		score.Complexity += fraction * result.Complexity
		score.Exact = result.IsExact && (score.Exact || chunk == 0)
		penalties = penalties[:0]
		for _, layer := range result.Layers {
			penalties = append(penalties, layer.Penalty)
		}
	}
	return penalties, nil
}
