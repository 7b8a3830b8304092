package fabia

import (
	"math/rand/v2"

	"example.com/fabialab/fabia/internal/schedule"
)

// An estimator gives the gradient for the recognition network, whose binary samples are not differentiable.
type estimator interface {
	// initLayer allocates the estimator's state for a hidden layer.
	initLayer(layer *layerState, inputCount int, random *rand.Rand)
	// setGradient sets l.batch's gradient for a hidden layer's logits: that of the ELBO, less that of the
	// units' activation penalties. Those are nil or scratch memory. The layers above already have their gradient.
	setGradient(l *learner, plan schedule.Plan, layer int, penalties []float32)
}

// flipGains sums over a unit's two states instead of sampling them, as in the reparameterization
// and marginalization estimator of Tokui and Sato (2017). The gain of a unit is ln p − ln q with
// it on, less that with it off, and the gradient for its logit is q(1 − q) × (gain − penalty).
//
// For most units q(1 − q) is near zero. So a pair of example and unit is evaluated only with
// probability 4q(1 − q), and contributes ¼ of its gain, which has the same mean.
type flipGains struct{}

func (flipGains) initLayer(*layerState, int, *rand.Rand) {}

func (flipGains) setGradient(l *learner, plan schedule.Plan, layer int, penalties []float32) {
	l.batch.FlipGradient(layer, penalties, plan.ExactFlips)
}
