// Package marginal estimates the marginal likelihood ∫ p(data | θ) p(θ) dθ of a tiny network of one
// hidden layer, by annealed importance sampling over its weights. It is the reference for AIC, BIC,
// gFIC and the evidence.
package marginal

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/dataset"
)

// The largest network. Every hidden state is enumerated at every move of every chain.
const (
	MaxUnits   = 4
	MaxColumns = 8
)

// biasPrecision is the information that one example holds about a fair coin's logit.
// That is the prior that the criteria's penalty of ½ ln N for each bias corresponds to.
const biasPrecision = 0.25

// A Prior is a mixture of Gaussians around zero, from which each weight is drawn independently.
type Prior struct{ Precisions, Shares []float64 }

// Options sets the amount of work. Zero values suit the largest network.
type Options struct {
	Chains, Temperatures int
	Seed                 uint64
}

const (
	defaultChains       = 12
	defaultTemperatures = 1500
)

// An Estimate is the logarithm of the marginal likelihood of all the examples, in nats.
type Estimate struct{ Value, StdErr float64 }

// Tractable reports whether the data has few enough columns, and only values that are on, off or missing.
func Tractable(data *dataset.Set) bool {
	if data.Kind != dataset.Binary || data.Columns > MaxColumns || len(data.Groups()) > 0 {
		return false
	}
	isGrey := func(c dataset.Cell) bool { return c.Value != dataset.On && c.Value != dataset.Missing }
	return !slices.ContainsFunc(data.Rows, func(row dataset.Row) bool { return slices.ContainsFunc(row, isGrey) })
}

// Anneal runs chains from the prior to the posterior through p(θ) p(data | θ)^β, with β rising from
// 0 to 1. A chain's weight is Π p(data | θ)^Δβ, and the mean weight is the marginal likelihood.
func Anneal(ctx context.Context, data *dataset.Set, units int, prior Prior, o Options) (Estimate, error) {
	if units > MaxUnits || !Tractable(data) {
		return Estimate{}, fmt.Errorf("the marginal likelihood needs at most %d units and %d binary columns", MaxUnits, MaxColumns)
	}
	l := newLikelihood(data, units)
	temperatures := cmp.Or(o.Temperatures, defaultTemperatures)
	logWeights := make([]float64, cmp.Or(o.Chains, defaultChains))
	for i := range logWeights {
		if err := ctx.Err(); err != nil {
			return Estimate{}, err
		}
		c := newChain(l, prior, float64(data.Len()), rand.New(rand.NewPCG(o.Seed, uint64(i))))
		previous := 0.0
		for t := 1; t <= temperatures; t++ {
			beta := computeBeta(float64(t)/float64(temperatures), float64(data.Len()))
			logWeights[i] += (beta - previous) * c.logLikelihood
			c.transition(beta)
			previous = beta
		}
	}
	return computeLogMean(logWeights), nil
}

// computeBeta rises from 0 to 1 so that βN + 1, which sets the posterior's width, grows by equal factors.
func computeBeta(progress, examples float64) float64 {
	return math.Expm1(progress*math.Log1p(examples)) / examples
}

// computeLogMean returns the logarithm of the mean weight, with its standard error by the delta method.
func computeLogMean(logWeights []float64) Estimate {
	n := float64(len(logWeights))
	value := floats.LogSumExp(logWeights) - math.Log(n)
	relative := make([]float64, len(logWeights))
	for i, w := range logWeights {
		relative[i] = math.Exp(w - value)
	}
	return Estimate{value, stat.StdErr(stat.StdDev(relative, nil), n)}
}
