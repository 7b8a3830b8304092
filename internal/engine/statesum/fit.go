package statesum

import (
	"errors"
	"math"
)

// An Evaluator gives a log-likelihood and its derivatives, for vectors of the shape of Model.Parameters.
type Evaluator interface {
	// Differentiate returns the log-likelihood summed over the rows, and sets all of gradient.
	Differentiate(parameters, gradient []float64) (float64, error)
	// ComputeCurvature sets all of curvature to that at the last call of Differentiate.
	ComputeCurvature(curvature Curvature)
}

// FitOptions bound a fit.
type FitOptions struct {
	// MaxEvaluations is the budget. With 1, the model is measured and left as it is.
	MaxEvaluations int
	// Tolerance is the predicted gain, in nats, below which the fit has converged.
	Tolerance float64
	// Target, if not nil, ends the fit once its progress is too slow to reach this log-posterior.
	Target *float64
}

// A Result describes a model at the end of a fit.
type Result struct {
	// LogLikelihood is summed over the rows. Penalty is ½ Σ precision × parameter².
	LogLikelihood, Penalty float64
	Evaluations            int
	Converged              bool
	Curvature              Curvature
}

// Fit moves m's parameters to a mode of their posterior, where the evaluator's last evaluation
// then is. On an error it leaves them as they were.
func Fit(m *Model, evaluator Evaluator, prior Prior, options FitOptions) (Result, error) {
	target := newObjective(m, evaluator, prior)
	solver := newOptimizer(target, m.Parameters, options)
	converged, err := solver.maximize()
	if err != nil {
		return Result{}, err
	}
	if math.IsNaN(solver.current.value) || math.IsInf(solver.current.value, 0) {
		return Result{}, errors.New("the log-posterior is not finite: the model has a parameter that is NaN or too large")
	}
	copy(m.Parameters, solver.current.parameters)
	evaluator.ComputeCurvature(target.curvature)
	return Result{
		LogLikelihood: target.logLikelihood, Penalty: target.penalty, Curvature: target.curvature,
		Evaluations: solver.evaluationCount, Converged: converged,
	}, nil
}
