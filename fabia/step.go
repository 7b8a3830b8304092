package fabia

import (
	"fmt"

	"example.com/fabialab/fabia/internal/schedule"
	"example.com/fabialab/internal/engine"
)

const (
	// activityMomentum is the weight of the previous value in a unit's running mean activation.
	activityMomentum = 0.9
	// Every weightMeanInterval steps, the running means of the weights move weightMeanUpdate of the way to them.
	weightMeanInterval = 4
	weightMeanUpdate   = 0.1
	// recognitionPrecisionScale is a recognition weight's precision, relative to that of its generative counterpart.
	recognitionPrecisionScale = 0.1
)

// step is the algorithm: learn from a batch, and then change the structure where the criterion improves.
func (l *learner) step() error {
	number := l.state.Step + 1
	l.state.resetAfterChanges(l.options.Changes)
	plan := l.planStep(number)
	if err := l.learnBatch(plan, deriveKey(l.options.Seed, orderStream), deriveKey(l.options.Seed, stepStream), number); err != nil {
		return err
	}
	l.state.Step = number
	if plan.RemoveInactive {
		l.removeInactive()
	}
	if plan.Review {
		return l.review(plan)
	}
	return nil
}

// learnBatch ascends E_q[ln p(v, h) − ln q(h | v)] − Σ (M/2) ln n on one batch: that of the given
// number, counted from 1, in the sequences of examples and of noise that the two keys select.
func (l *learner) learnBatch(plan schedule.Plan, orderKey, noiseKey uint64, number int) error {
	size := l.options.Batch
	if err := l.infer(l.batch, size, orderKey, int64(number-1)*int64(size), engine.Mix(noiseKey, uint64(number))); err != nil {
		return err
	}
	if err := l.checkDivergence(plan.Step); err != nil {
		return err
	}
	l.updater.Begin(l.state.adam, plan.Step, plan.Rate)
	// From the top down, since a unit's state affects what is inferred above it.
	for layer := l.state.model.Depth(); layer >= 1; layer-- {
		l.state.layer(layer).trackActivity(l.batch.Counts(layer), l.batch.Len())
		l.algorithm.estimator.setGradient(l, plan, layer, l.computePenalties(layer, plan.PenaltyScales[layer]))
	}
	l.updateParameters(plan)
	if number%weightMeanInterval == 0 {
		l.state.trackWeights()
	}
	return nil
}

// infer draws examples v, samples h ~ q(h | v), and scores both under p.
func (l *learner) infer(batch *engine.Batch, size int, orderKey uint64, offset int64, noiseKey uint64) error {
	l.rows = resize(l.rows, size)
	if err := l.data.examples.Draw(l.rows, orderKey, offset); err != nil {
		return fmt.Errorf("reading examples: %w", err)
	}
	batch.Infer(engine.NetworkOf(l.state.model), l.state.model.Means, l.rows, noiseKey, !l.options.BinarizeOnce)
	return nil
}

// trackActivity updates the running mean of each unit's q, which times N estimates its count n.
func (s *layerState) trackActivity(counts []float32, rowCount int) {
	for unit, count := range counts {
		s.Activity[unit] = activityMomentum*s.Activity[unit] + (1-activityMomentum)*count/float32(rowCount)
	}
}

// computePenalties returns each unit's penalty for one activation, times scale: M/2n, the derivative
// of (M/2) ln n, for its M effective weights. It returns nil if scale is 0.
func (l *learner) computePenalties(layer int, scale float64) []float32 {
	if scale == 0 {
		return nil
	}
	units := l.state.layer(layer)
	weightCount := float32(l.state.model.Width(layer - 1))
	l.penalties = resize(l.penalties, len(units.Activity))
	for unit, activity := range units.Activity {
		count := max(1, activity*float32(l.data.count))
		l.penalties[unit] = float32(scale) * min(weightCount, units.EffectiveWeights[unit]) / 2 / count
	}
	return l.penalties
}

// updateParameters takes a step of Adam for both networks. The generative gradient is hᵀ(x − E[x]),
// for the states h of each layer and x of the layer below.
func (l *learner) updateParameters(plan schedule.Plan) {
	depth := l.state.model.Depth()
	for layer := 1; layer <= depth; layer++ {
		regularizer := engine.Regulariser{Precision: l.getBatchPrecision(layer, plan), Decay: plan.WeightDecay}
		if prior := l.state.layer(layer).prior; prior != nil {
			regularizer.Precision *= recognitionPrecisionScale
			regularizer.Precisions = prior.Transposed()
		}
		if l.algorithm.centersInputs {
			regularizer.Centre = l.getLayerMeans(layer - 1)
		}
		l.updater.AddRecognition(layer, regularizer)
	}
	if !l.state.Frozen {
		l.addGenerativeUpdates(plan)
	}
	l.updater.Apply()
}

func (l *learner) addGenerativeUpdates(plan schedule.Plan) {
	depth := l.state.model.Depth()
	for layer := 1; layer <= depth; layer++ {
		regularizer := engine.Regulariser{Precision: l.getBatchPrecision(layer, plan)}
		if prior := l.state.layer(layer).prior; prior != nil {
			regularizer.Precisions = &prior.Precision
		}
		if l.algorithm.centersInputs {
			regularizer.Centre = l.getLayerMeans(layer)
		}
		l.updater.AddGenerative(layer-1, regularizer)
	}
	l.updater.AddGenerative(depth, engine.Regulariser{})
}

// trackWeights updates the running means from which reviews learn the sparse prior.
func (s *state) trackWeights() {
	for index, layer := range s.Layers {
		if layer.prior != nil {
			layer.prior.UpdateMeans(&engine.NetworkOf(s.model).Gen[index].Weight, weightMeanUpdate)
		}
	}
}

// getBatchPrecision returns one batch's share of the prior on the weights below a hidden layer.
func (l *learner) getBatchPrecision(layer int, plan schedule.Plan) float32 {
	return float32(l.state.layer(layer).Precision * (1 + plan.ExtraPrior) * float64(l.options.Batch) / float64(l.data.count))
}

func (l *learner) getLayerMeans(layer int) []float32 {
	if layer == 0 {
		return l.data.inputMeans
	}
	return l.state.layer(layer).Activity
}
