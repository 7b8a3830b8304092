package fabia

import (
	"slices"

	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/fabia/internal/search"
	"example.com/fabialab/internal/engine"
)

// A Prior is a mixture of zero-mean Gaussians on the generative weights below one hidden layer.
// A plain Gaussian has one component.
type Prior struct{ Precisions, Shares []float64 }

// resetPrior gives a layer the initial sparse prior.
func (s *layerState) resetPrior(weights *engine.Matrix) {
	s.prior = engine.NewWeightPrior(weights, float32(s.Precision))
	s.Precision = 1
	s.Shares = criterion.NewShares()
}

// adoptPenalties takes over the prior and the effective weights that a review has estimated.
func (s *state) adoptPenalties(statistics *search.Statistics) {
	for index, layer := range statistics.Layers {
		s.Layers[index].adoptPenalty(layer.Penalty)
	}
}

func (s *layerState) adoptPenalty(penalty criterion.Penalty) {
	if penalty.Posterior != nil {
		s.Shares = penalty.Shares
		s.prior.ApplyPosterior(penalty.Posterior)
	}
	for unit, count := range penalty.EffectiveWeights {
		s.EffectiveWeights[unit] = float32(count)
	}
}

// recoverPrior estimates the state that a model file does not hold: the prior and the units' activities.
func (l *learner) recoverPrior() error {
	statistics, err := l.collectStatistics(getReviewSize(l.options), deriveKey(l.options.Seed, reviewStream), false)
	if err != nil {
		return err
	}
	statistics.ScoreUnits(getStatelessCriterion(l.options.Prior))
	l.state.adoptPenalties(statistics)
	for index, layer := range statistics.Layers {
		for unit, score := range layer.Units {
			l.state.Layers[index].Activity[unit] = float32(score.Activity)
		}
	}
	return nil
}

// getStatelessCriterion is getCriterion for weights whose prior is unknown.
func getStatelessCriterion(prior float64) criterion.Criterion {
	if prior == Auto {
		return criterion.RelearnedSparse{}
	}
	return getCriterion(prior)
}

// Standing returns the posterior inclusion probability of each generative weight from a hidden layer, as
// [unit][unit below], as of the last review. Only the sparse prior selects weights: under any other, all are 1.
func (t *Trainer) Standing(layer int) [][]float32 {
	model := t.Model()
	if layer < 1 || layer > model.Depth() {
		return nil
	}
	probabilities := make([][]float32, model.Width(layer))
	for unit := range probabilities {
		if prior := t.learner.state.layer(layer).prior; prior != nil {
			probabilities[unit] = prior.InclusionProbability.Row(nil, unit)
		} else {
			probabilities[unit] = slices.Repeat([]float32{1}, model.Width(layer-1))
		}
	}
	return probabilities
}
