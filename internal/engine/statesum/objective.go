package statesum

import "slices"

// The default precisions are weak: standard deviations of about 3.2 and 4.5 logits.
const (
	WeightPrecision = 0.1
	BiasPrecision   = 0.05
)

// A Prior is zero-mean Gaussian. The prior on a bias applies to the logit at the space's centre.
type Prior struct {
	// Precisions has the shape of Model.Parameters.
	Precisions []float64
}

// NewPrior returns a prior with one precision for all weights and another for all biases.
func NewPrior(m *Model, weightPrecision, biasPrecision float64) Prior {
	precisions := slices.Repeat([]float64{biasPrecision}, len(m.Parameters))
	for _, layer := range m.Layers {
		weights := layer.Weights(precisions)
		for i := range weights {
			weights[i] = weightPrecision
		}
	}
	return Prior{precisions}
}

// An objective is the log-posterior of a model's parameters, with a preconditioner.
type objective struct {
	evaluator Evaluator
	layers    []Layer
	prior     Prior
	// logLikelihood and penalty are the terms of the last evaluation.
	logLikelihood, penalty float64

	curvature Curvature
	// inverseDiagonal holds 1/curvature with z centred on means, in the shape of the parameters.
	inverseDiagonal, means []float64
	scratch                []float64
}

func newObjective(m *Model, evaluator Evaluator, prior Prior) *objective {
	newVector := func() []float64 { return make([]float64, len(m.Parameters)) }
	return &objective{
		evaluator: evaluator, layers: m.Layers, prior: prior, curvature: Curvature{newVector(), newVector()},
		inverseDiagonal: newVector(), means: newVector(), scratch: newVector(),
	}
}

// evaluate returns the log-posterior, and sets its gradient.
func (o *objective) evaluate(parameters, gradient []float64) (float64, error) {
	logLikelihood, err := o.evaluator.Differentiate(parameters, gradient)
	if err != nil {
		return 0, err
	}
	o.logLikelihood = logLikelihood
	o.penalty = 0
	for _, layer := range o.layers {
		o.penalty += o.applyPrior(layer, parameters, gradient)
	}
	return o.logLikelihood - o.penalty, nil
}

// applyPrior subtracts the gradient of a layer's penalty from gradient, and returns the penalty.
func (o *objective) applyPrior(layer Layer, parameters, gradient []float64) (penalty float64) {
	center := layer.Space.getCenter()
	weights := layer.Weights(parameters)
	biasSlopes := layer.Biases(o.scratch)
	biasGradient := layer.Biases(gradient)
	if layer.hasFixedBiases() {
		clear(biasSlopes)
		clear(biasGradient)
	} else {
		copy(biasSlopes, layer.Biases(parameters))
		for first := 0; first < len(weights); first += layer.TargetCount {
			for target, weight := range weights[first:][:layer.TargetCount] {
				biasSlopes[target] += center * weight
			}
		}
		for feature, precision := range layer.Biases(o.prior.Precisions) {
			penalty += precision * biasSlopes[feature] * biasSlopes[feature] / 2
			biasSlopes[feature] *= precision
			biasGradient[feature] -= biasSlopes[feature]
		}
	}
	precisions := layer.Weights(o.prior.Precisions)
	weightGradient := layer.Weights(gradient)
	for first := 0; first < len(weights); first += layer.TargetCount {
		for target, weight := range weights[first:][:layer.TargetCount] {
			slope := precisions[first+target] * weight
			penalty += slope * weight / 2
			weightGradient[first+target] -= slope + center*biasSlopes[target]
		}
	}
	return penalty
}

// updatePreconditioner takes the curvature at the last evaluation. Centring z on its mean under
// each target's Var[T] decouples the weights from the bias, so that a diagonal approximates the
// complete-data Hessian, and a preconditioned gradient step approximates one iteration of EM.
func (o *objective) updatePreconditioner() {
	o.evaluator.ComputeCurvature(o.curvature)
	for _, layer := range o.layers {
		center := layer.Space.getCenter()
		biasPrecisions := layer.Biases(o.prior.Precisions)
		biasInverses := layer.Biases(o.inverseDiagonal)
		for feature, fisher := range layer.Biases(o.curvature.First) {
			if !layer.hasFixedBiases() {
				biasInverses[feature] = 1 / (max(0, fisher) + biasPrecisions[feature])
			}
		}
		for first := layer.offset; first < layer.offset+layer.countWeights(); first += layer.TargetCount {
			for target := range layer.TargetCount {
				i := first + target
				firstMoment := o.curvature.First[i] + center*biasPrecisions[target]
				secondMoment := o.curvature.Second[i] + center*center*biasPrecisions[target]
				o.means[i] = firstMoment * biasInverses[target]
				o.inverseDiagonal[i] = 1 / (max(0, secondMoment-firstMoment*o.means[i]) + o.prior.Precisions[i])
			}
		}
	}
}

// precondition multiplies vector by the approximate inverse of the negative Hessian.
func (o *objective) precondition(vector []float64) {
	for _, layer := range o.layers {
		biases := layer.Biases(vector)
		biasGradient := layer.Biases(o.scratch)
		copy(biasGradient, biases)
		for feature, inverse := range layer.Biases(o.inverseDiagonal) {
			biases[feature] *= inverse
		}
		for first := layer.offset; first < layer.offset+layer.countWeights(); first += layer.TargetCount {
			weights := vector[first:][:layer.TargetCount]
			means := o.means[first:][:layer.TargetCount]
			inverses := o.inverseDiagonal[first:][:layer.TargetCount]
			for target, mean := range means {
				weights[target] = (weights[target] - mean*biasGradient[target]) * inverses[target]
				biases[target] -= mean * weights[target]
			}
		}
	}
}
