package fabia

import (
	"math/rand/v2"

	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/fabia/internal/schedule"
	"example.com/fabialab/fabia/internal/search"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/sbn"
)

const (
	// A review samples one example for every examplesPerReviewSample of the run, within these limits.
	examplesPerReviewSample = 800
	minReviewExamples       = 2 * reviewBatchSize
	maxReviewExamples       = 20 * reviewBatchSize
	reviewBatchSize         = 256
	// warmupSteps is the minimum time between adding units and the next review.
	warmupSteps = 60
)

// review updates the prior and the effective weights, and applies the moves of the structure search.
func (l *learner) review(plan schedule.Plan) error {
	s := l.state
	if len(s.Births) > 0 && s.Step < s.Births[len(s.Births)-1].Step+warmupSteps {
		return nil
	}
	key := engine.Mix(deriveKey(l.options.Seed, reviewStream), uint64(s.Step))
	statistics, err := l.collectStatistics(getReviewSize(l.options), key, plan.Shrinkage > 0)
	if err != nil {
		return err
	}
	s.lastReview = l.scoreUnits(statistics)
	if plan.LearnPrior {
		s.adoptPenalties(statistics)
	}
	firstWidth := s.model.Width(1)
	for layer := s.model.Depth(); layer >= 1; layer-- {
		if layer == 1 && plan.PruneFirst || layer > 1 && plan.PruneUpper {
			l.removeUnits(layer, newPendingRemovals(statistics.SelectRemovals(layer, plan.Shrinkage), plan.Shrinkage))
		}
	}
	// Estimates are far cheaper than refits, so those wait until the estimates remove nothing from the first layer.
	if plan.Refit && s.model.Width(1) == firstWidth && search.CanRefine(s.model, l.data.isTable, !l.options.NoGrowth && !l.options.FixedSize) {
		return l.refine(plan, key)
	}
	if plan.Grow {
		l.grow(statistics, plan, rand.New(rand.NewPCG(key, 0)))
	}
	return nil
}

func getReviewSize(o Options) int {
	return min(max(minReviewExamples, int(int64(o.Steps)*int64(o.Batch)/examplesPerReviewSample)), maxReviewExamples)
}

// grow adds units to the layers from which the review has removed none.
func (l *learner) grow(statistics *search.Statistics, plan schedule.Plan, random *rand.Rand) {
	s := l.state
	for layer := range s.model.Depth() {
		layer++
		if len(statistics.Layers[layer-1].Units) != s.model.Width(layer) {
			continue
		}
		// The current penalty is still rising, so growth is held to the full one.
		growth := statistics.SelectGrowth(s.model, layer, plan.FullShrinkage, plan.PruneFirst, s.layer(layer).MinUsefulCount)
		s.layer(layer).MinUsefulCount = growth.MinUsefulCount
		if growth.NewLayerWidth > 0 && s.getNextID(layer+1)+growth.NewLayerWidth <= sbn.MaxWidth {
			s.addLayer(growth.NewLayerWidth, l.options.Prior, random)
		}
		if len(growth.Parents) > 0 && s.getNextID(layer)+len(growth.Parents) <= sbn.MaxWidth {
			s.splitUnits(layer, growth.Parents, random)
			if layer == 1 && !plan.PruneFirst {
				s.WidenedStep = s.Step
			}
		}
	}
}

// collectStatistics runs inference on sampleSize examples. It does not affect the run.
func (l *learner) collectStatistics(sampleSize int, key uint64, withGains bool) (*search.Statistics, error) {
	statistics := search.NewStatistics(l.state.model, l.data.count, sampleSize, withGains)
	for index, layer := range l.state.Layers {
		statistics.Layers[index].Prior = layer.prior
		statistics.Layers[index].Shares = layer.Shares
	}
	for offset := 0; offset < sampleSize; offset += reviewBatchSize {
		if err := l.infer(l.reviewBatch, min(reviewBatchSize, sampleSize-offset), key, int64(offset), engine.Mix(key, uint64(offset))); err != nil {
			return nil, err
		}
		statistics.Add(l.reviewBatch)
		if err := l.yield(); err != nil {
			return nil, err
		}
	}
	return statistics, nil
}

// getCriterion returns the criterion by which a run with this Options.Prior chooses its size.
func getCriterion(prior float64) criterion.Criterion {
	switch prior {
	case Off:
		return criterion.GFIC{}
	case Auto:
		return criterion.Sparse{}
	}
	return criterion.Gaussian{Precision: prior}
}

// scoreUnits completes statistics under the run's criterion, and returns them as a Review.
func (l *learner) scoreUnits(statistics *search.Statistics) *Review {
	review := &Review{Step: l.state.Step, Accounts: map[sbn.Unit]Account{}, Complexity: statistics.ScoreUnits(getCriterion(l.options.Prior))}
	if l.options.Prior == Off {
		_, review.Complexity = statistics.ComputePenalties(criterion.Gaussian{})
	}
	shrinkage := l.planStep(l.state.Step).Shrinkage
	for index, layer := range statistics.Layers {
		for unit, id := range l.state.model.IDs(index + 1) {
			review.Accounts[sbn.Unit{Layer: index + 1, ID: id}] = newAccount(layer.Units[unit], shrinkage)
		}
	}
	return review
}
