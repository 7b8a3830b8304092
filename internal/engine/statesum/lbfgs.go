package statesum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// historyLength is the number of curvature pairs that L-BFGS keeps.
	historyLength = 10
	// The weak Wolfe conditions: the least fraction of the predicted increase, and the largest
	// fraction of the slope that may remain.
	minIncreaseRatio = 1e-4
	maxSlopeRatio    = 0.9
	// maxStep bounds one parameter's change in a first trial. Newton's step on a saturated logit is far too long.
	maxStep = 2
	// maxLineTrials ends a line search that rounding errors keep from succeeding.
	maxLineTrials = 8
	// relativeNoise is about the objective's rounding error in float32, relative to its value.
	relativeNoise = 1e-6
	// preconditionerPeriod is the number of iterations between updates of the preconditioner.
	preconditionerPeriod = 3
	// convergenceWindow is the number of consecutive iterations that must gain less than the tolerance.
	convergenceWindow = 3
	// A target is out of reach if targetHorizon times the gain of the last targetWindow iterations falls short of it.
	targetWindow  = 6
	targetHorizon = 8
)

// A point is parameters with the objective's value and gradient there.
type point struct {
	parameters, gradient []float64
	value                float64
}

// A curvaturePair is a step, the decrease of the gradient over it, and their dot product.
type curvaturePair struct {
	step, decrease []float64
	product, alpha float64
}

// An optimizer maximises an objective by L-BFGS (Nocedal and Wright 2006, algorithm 7.5).
// Unlike gonum's, its initial inverse Hessian is a preconditioner that follows the iterate, and
// its line search tolerates float32 rounding.
type optimizer struct {
	FitOptions
	objective       *objective
	current, trial  point
	direction       []float64
	history         []curvaturePair // oldest first
	scratch         []float64
	evaluationCount int
}

func newOptimizer(o *objective, parameters []float64, options FitOptions) *optimizer {
	newVector := func() []float64 { return make([]float64, len(parameters)) }
	return &optimizer{
		objective: o, direction: newVector(), scratch: newVector(), FitOptions: options,
		current: point{parameters: slices.Clone(parameters), gradient: newVector()},
		trial:   point{parameters: newVector(), gradient: newVector()},
	}
}

func (o *optimizer) evaluate(p *point) (err error) {
	o.evaluationCount++
	p.value, err = o.objective.evaluate(p.parameters, p.gradient)
	return err
}

// maximize iterates until the predicted gain of convergenceWindow iterations is below Tolerance,
// or the evaluations are used up. The objective's last evaluation is then at o.current.
func (o *optimizer) maximize() (converged bool, err error) {
	if err := o.evaluate(&o.current); err != nil {
		return false, err
	}
	var recentGains [convergenceWindow]float64
	var recentValues [targetWindow]float64
	for iteration := 0; o.evaluationCount < o.MaxEvaluations; iteration++ {
		if iteration < preconditionerPeriod || iteration%preconditionerPeriod == 0 {
			o.objective.updatePreconditioner()
		}
		slope := o.computeDirection()
		recentGains[iteration%convergenceWindow] = slope / 2
		if iteration >= convergenceWindow && floats.Sum(recentGains[:]) < o.Tolerance || !(slope > 0) {
			return true, nil
		}
		windowGain := o.current.value - recentValues[iteration%targetWindow]
		recentValues[iteration%targetWindow] = o.current.value
		if o.Target != nil && iteration >= targetWindow && o.current.value+targetHorizon*windowGain < *o.Target {
			return false, nil
		}
		accepted, err := o.searchLine(slope)
		if err != nil {
			return false, err
		}
		if accepted {
			o.acceptTrial()
			continue
		}
		hadBudget := o.evaluationCount < o.MaxEvaluations
		if err := o.evaluate(&o.current); err != nil {
			return false, err
		}
		if len(o.history) == 0 {
			return hadBudget, nil
		}
		o.history = o.history[:0]
	}
	return false, nil
}

// computeDirection runs the two-loop recursion, and returns the slope along the direction.
func (o *optimizer) computeDirection() float64 {
	copy(o.direction, o.current.gradient)
	for i := len(o.history) - 1; i >= 0; i-- {
		pair := &o.history[i]
		pair.alpha = floats.Dot(pair.step, o.direction) / pair.product
		floats.AddScaled(o.direction, -pair.alpha, pair.decrease)
	}
	o.objective.precondition(o.direction)
	if len(o.history) > 0 {
		newest := o.history[len(o.history)-1]
		copy(o.scratch, newest.decrease)
		o.objective.precondition(o.scratch)
		floats.Scale(newest.product/floats.Dot(newest.decrease, o.scratch), o.direction)
	}
	for _, pair := range o.history {
		beta := floats.Dot(pair.decrease, o.direction) / pair.product
		floats.AddScaled(o.direction, pair.alpha-beta, pair.step)
	}
	return floats.Dot(o.current.gradient, o.direction)
}

// searchLine looks for a trial that meets the weak Wolfe conditions. Where the change in value
// is within rounding error, the slope decides (Hager and Zhang 2005).
func (o *optimizer) searchLine(slope float64) (accepted bool, err error) {
	noise := relativeNoise * math.Abs(o.current.value)
	fullLength := maxStep / max(floats.Max(o.direction), -floats.Min(o.direction))
	length := min(1, fullLength)
	hasOvershot := false
	for range maxLineTrials {
		floats.AddScaledTo(o.trial.parameters, o.current.parameters, length, o.direction)
		if err := o.evaluate(&o.trial); err != nil {
			return false, err
		}
		increase := o.trial.value - o.current.value
		slopeRatio := floats.Dot(o.trial.gradient, o.direction) / slope
		isImproved := increase >= minIncreaseRatio*length*slope || increase > -noise && slopeRatio > -maxSlopeRatio
		isExhausted := o.evaluationCount >= o.MaxEvaluations
		switch {
		case isImproved && (slopeRatio <= maxSlopeRatio || hasOvershot || length >= fullLength || isExhausted):
			return true, nil
		case isExhausted:
			return false, nil
		case isImproved:
			length = min(4*length, fullLength)
		default: // the maximum of the interpolating parabola, with safeguards
			hasOvershot = true
			length *= min(0.5, max(0.1, length*slope/(2*(length*slope-increase))))
		}
	}
	return false, nil
}

// acceptTrial moves to the trial, and records the step's curvature if it is positive.
func (o *optimizer) acceptTrial() {
	step := floats.SubTo(o.direction, o.trial.parameters, o.current.parameters)
	decrease := floats.SubTo(o.scratch, o.current.gradient, o.trial.gradient)
	o.current, o.trial = o.trial, o.current
	product := floats.Dot(step, decrease)
	if !(product > 0) {
		return
	}
	var pair curvaturePair
	if len(o.history) == historyLength {
		pair = o.history[0]
		o.history = slices.Delete(o.history, 0, 1)
	}
	pair.step = append(pair.step[:0], step...)
	pair.decrease = append(pair.decrease[:0], decrease...)
	pair.product = product
	o.history = append(o.history, pair)
}
