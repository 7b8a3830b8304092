package marginal

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Hamiltonian Monte Carlo's settings. They affect the error bar, never the expected weight.
const (
	leapfrogSteps = 5
	// Each move draws its step below longestStep, so that some are short enough wherever the chain is.
	maxStepSize = 0.8
	// The curvature that one example gives a bias and a weight, roughly. It sets their masses.
	biasCurvature   = 0.15
	weightCurvature = 0.04
)

// A chain is a Markov chain over θ and over the component of the prior that each weight is drawn from.
type chain struct {
	point
	likelihood *likelihood
	prior      Prior
	examples   float64
	random     *rand.Rand
	// precision holds that of each parameter's Gaussian.
	precision []float64

	proposal             point
	mass, momentum, odds []float64
}

// A point is a value of θ, with the log-likelihood and its gradient there.
type point struct {
	theta, gradient []float64
	logLikelihood   float64
}

// newChain starts at a draw from the prior.
func newChain(l *likelihood, prior Prior, examples float64, random *rand.Rand) *chain {
	newVector := func() []float64 { return make([]float64, l.countParameters()) }
	c := &chain{
		likelihood: l, prior: prior, examples: examples, random: random,
		point: point{theta: newVector(), gradient: newVector()}, proposal: point{theta: newVector(), gradient: newVector()},
		precision: newVector(), mass: newVector(), momentum: newVector(), odds: make([]float64, len(prior.Shares)),
	}
	for i := range c.theta {
		c.precision[i] = biasPrecision
		if !l.isBias(i) {
			c.precision[i] = c.drawPrecision(prior.Shares)
		}
		c.theta[i] = random.NormFloat64() / math.Sqrt(c.precision[i])
	}
	c.logLikelihood = l.evaluate(c.theta, c.gradient)
	return c
}

// drawPrecision picks a component of the prior in proportion to its odds.
func (c *chain) drawPrecision(odds []float64) float64 {
	k := 0
	for left := c.random.Float64()*floats.Sum(odds) - odds[0]; left > 0 && k+1 < len(odds); left -= odds[k] {
		k++
	}
	return c.prior.Precisions[k]
}

// transition leaves p(θ) p(data | θ)^β unchanged: a Gibbs step for the components, then a Hamiltonian one for θ.
func (c *chain) transition(beta float64) {
	for i, w := range c.theta {
		curvature := biasCurvature
		if !c.likelihood.isBias(i) {
			for k, precision := range c.prior.Precisions {
				c.odds[k] = c.prior.Shares[k] * math.Sqrt(precision) * math.Exp(-precision*w*w/2)
			}
			c.precision[i] = c.drawPrecision(c.odds)
			curvature = weightCurvature
		}
		c.mass[i] = c.precision[i] + beta*c.examples*curvature
		c.momentum[i] = c.random.NormFloat64() * math.Sqrt(c.mass[i])
	}
	before := c.computeHamiltonian(c.point, beta)
	step := maxStepSize * (1 + c.random.Float64()) / 2
	p := &c.proposal
	copy(p.theta, c.theta)
	copy(p.gradient, c.gradient)
	for range leapfrogSteps {
		c.updateMomentum(step/2, beta)
		for i, momentum := range c.momentum {
			p.theta[i] += step * momentum / c.mass[i]
		}
		p.logLikelihood = c.likelihood.evaluate(p.theta, p.gradient)
		c.updateMomentum(step/2, beta)
	}
	// A path that overflowed has an energy of NaN, and fails this test.
	if math.Log(c.random.Float64()) < before-c.computeHamiltonian(*p, beta) {
		c.point, c.proposal = c.proposal, c.point
	}
}

// updateMomentum adds the gradient of the log-density at the proposal, scaled by time.
func (c *chain) updateMomentum(time, beta float64) {
	for i, w := range c.proposal.theta {
		c.momentum[i] += time * (beta*c.proposal.gradient[i] - c.precision[i]*w)
	}
}

func (c *chain) computeHamiltonian(p point, beta float64) float64 {
	energy := -beta * p.logLikelihood
	for i, w := range p.theta {
		energy += (c.precision[i]*w*w + c.momentum[i]*c.momentum[i]/c.mass[i]) / 2
	}
	return energy
}
