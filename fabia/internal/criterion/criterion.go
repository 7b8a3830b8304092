// Package criterion computes the complexity penalties of model selection. A criterion is the fit,
// less a penalty for each layer's generative weights, less ½ ln N for each bias.
package criterion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/internal/engine"
)

// A Layer describes one hidden layer and its generative weights to the layer below.
type Layer struct {
	ExampleCount float64
	// Counts holds the expected number of examples in which each unit is on.
	Counts  []float64
	Weights *engine.Matrix
	// Fisher holds Σ h Var[x] for each weight, and BiasFisher Σ Var[x] for each bias below.
	Fisher, BiasFisher engine.Matrix
	// Prior and Shares are the current state of the sparse prior. Only Sparse reads them.
	Prior  *engine.WeightPrior
	Shares []float64
}

// A Penalty is a criterion's charge for the weights of a Layer, in nats.
type Penalty struct {
	// ByUnit and ByTarget sum the same charges by the weights' source and by their target.
	ByUnit, ByTarget []float64
	// EffectiveWeights is the number of each unit's weights that the data determine.
	EffectiveWeights []float64
	// Precisions and Shares describe the components of the prior, if there is one.
	Precisions, Shares []float64
	// Posterior is set only by Sparse.
	Posterior *engine.Posterior
}

// A Criterion gives the penalty of each layer.
type Criterion interface {
	ComputePenalty(layer *Layer) Penalty
}

// HalfLogCount returns ½ ln count. The count is at least 1, or an inactive unit would be rewarded without limit.
func HalfLogCount(count float64) float64 { return math.Log(max(1, count)) / 2 }

// SumPenalties returns the total in nats, including the hidden units' biases and dataBiasCount more.
func SumPenalties(penalties []Penalty, dataBiasCount int, exampleCount float64) float64 {
	biasPenalty := HalfLogCount(exampleCount)
	total := float64(dataBiasCount) * biasPenalty
	for _, penalty := range penalties {
		total += floats.Sum(penalty.ByUnit) + float64(len(penalty.ByUnit))*biasPenalty
	}
	return total
}

// sumCosts adds up each weight's cost and effective count.
func sumCosts(costs, effective *engine.Matrix) Penalty {
	var penalty Penalty
	for unit := range costs.Rows {
		penalty.ByUnit = append(penalty.ByUnit, costs.RowSum(unit))
		penalty.EffectiveWeights = append(penalty.EffectiveWeights, effective.RowSum(unit))
	}
	for _, sum := range costs.ColumnSums(nil) {
		penalty.ByTarget = append(penalty.ByTarget, float64(sum))
	}
	return penalty
}

// GFIC is the paper's criterion: (M/2) ln n for a unit with M weights that is on in n examples.
type GFIC struct{}

// ComputePenalty implements Criterion.
func (GFIC) ComputePenalty(layer *Layer) Penalty {
	weightCount := float64(layer.Weights.Cols)
	penalty := Penalty{EffectiveWeights: slices.Repeat([]float64{weightCount}, len(layer.Counts))}
	for _, count := range layer.Counts {
		penalty.ByUnit = append(penalty.ByUnit, weightCount*HalfLogCount(count))
	}
	penalty.ByTarget = slices.Repeat([]float64{floats.Sum(penalty.ByUnit) / weightCount}, layer.Weights.Cols)
	return penalty
}

// Gaussian is the evidence by Laplace's approximation with a diagonal Hessian: ½ ln(1 + F/λ) + ½ λw² for a
// weight w of curvature F, under a Gaussian prior of precision λ. A Precision of 0 selects the best λ.
type Gaussian struct{ Precision float64 }

// ComputePenalty implements Criterion.
func (g Gaussian) ComputePenalty(layer *Layer) Penalty {
	if g.Precision == 0 {
		g.Precision = optimizePrecision(layer)
	}
	penalty := sumCosts(engine.GaussianCosts(&layer.Fisher, layer.Weights, g.Precision))
	penalty.Precisions = []float64{g.Precision}
	penalty.Shares = []float64{1}
	return penalty
}

// optimizePrecision maximizes the evidence for the given weights, by MacKay's fixed point λ = Σ F/(F + λ) / Σ w².
func optimizePrecision(layer *Layer) float64 {
	const (
		minPrecision   = 0.01
		maxPrecision   = 30
		iterationCount = 6
	)
	precision := 1.0
	for range iterationCount {
		effective, squares := engine.EffectiveWeights(&layer.Fisher, layer.Weights, precision)
		precision = min(max(effective/(squares+1e-9), minPrecision), maxPrecision)
	}
	return precision
}

// Sparse is the evidence under a mixture of Gaussians, whose precisions are fixed and whose shares each layer
// learns by EM (empirical Bayes). A weight in the narrowest component is effectively zero and costs
// almost nothing, so a unit is charged only for the weights that it uses.
type Sparse struct{}

var sparsePrecisions = [engine.Components]float32{48, 3, 0.4, 0.06}

// NewShares returns the sparse prior's initial shares.
func NewShares() []float64 {
	return slices.Repeat([]float64{1.0 / engine.Components}, engine.Components)
}

// ComputePenalty implements Criterion. Its Shares are those after two iterations of EM.
func (Sparse) ComputePenalty(layer *Layer) Penalty {
	const iterationCount = 2
	// With centered inputs, the curvature excludes what a weight shares with the bias.
	activities := make([]float32, len(layer.Counts))
	for unit, count := range layer.Counts {
		activities[unit] = float32(count / layer.ExampleCount)
	}
	fisher := engine.CentredFisher(&layer.Fisher, &layer.BiasFisher, activities)
	shares := slices.Clone(layer.Shares)
	posterior := &engine.Posterior{}
	for range iterationCount {
		mixture := engine.Mixture{Precisions: sparsePrecisions}
		for component, share := range shares {
			mixture.Coefficients[component] = float32(share * math.Sqrt(float64(sparsePrecisions[component])))
		}
		layer.Prior.Infer(posterior, fisher, &mixture)
		// A pseudo-count of 1 keeps every share above 0.
		for component, count := range posterior.Counts {
			shares[component] = (count + 1) / float64(layer.Weights.Rows*layer.Weights.Cols+engine.Components)
		}
	}
	penalty := sumCosts(&posterior.Costs, &posterior.Effective)
	for _, precision := range sparsePrecisions {
		penalty.Precisions = append(penalty.Precisions, float64(precision))
	}
	penalty.Shares = shares
	penalty.Posterior = posterior
	return penalty
}

// RelearnedSparse is Sparse with its prior learned from the weights alone, so it needs no state.
type RelearnedSparse struct{}

// ComputePenalty implements Criterion.
func (RelearnedSparse) ComputePenalty(layer *Layer) Penalty {
	const iterationCount = 20
	relearned := *layer
	relearned.Prior = engine.NewWeightPrior(layer.Weights, 1)
	relearned.Shares = NewShares()
	var penalty Penalty
	for range iterationCount {
		penalty = Sparse{}.ComputePenalty(&relearned)
		relearned.Prior.ApplyPosterior(penalty.Posterior)
		relearned.Shares = penalty.Shares
	}
	return penalty
}

// CountActiveWeights returns the number of weights whose inclusion probability is above ½. Without a sparse prior, that is all.
func (p Penalty) CountActiveWeights() int {
	if p.Posterior == nil {
		return len(p.ByUnit) * len(p.ByTarget)
	}
	var prior engine.WeightPrior
	prior.ApplyPosterior(p.Posterior)
	count := 0
	for unit := range prior.InclusionProbability.Rows {
		for _, probability := range prior.InclusionProbability.Row(nil, unit) {
			if probability > 0.5 {
				count++
			}
		}
	}
	return count
}
