package engine

import (
	"strconv"

	"example.com/fabialab/internal/engine/kernel"
)

// A Mixture is a prior of zero-mean Gaussians, the narrowest first.
type Mixture = kernel.Mixture

// Components is the number of Gaussians in a Mixture.
const Components = kernel.Components

// A WeightPrior is a mixture prior's state for each generative weight below one hidden layer.
type WeightPrior struct {
	// Precision is that of the Gaussian that approximates the mixture in the gradient.
	Precision Matrix
	// Mean is a running mean of the weight, without the optimiser's noise.
	Mean Matrix
	// InclusionProbability is the probability that the weight is not in the narrowest component.
	InclusionProbability Matrix

	// transposed is Precision's transpose, if transposeIsValid.
	transposed       Matrix
	transposeIsValid bool
}

// NewWeightPrior returns a prior for these weights, all in use and with one precision.
func NewWeightPrior(weights *Matrix, precision float32) *WeightPrior {
	p := &WeightPrior{}
	p.Extend(weights.Rows, weights.Cols, precision)
	p.Mean = weights.Clone()
	return p
}

// Clone returns a copy that shares no memory with p.
func (p *WeightPrior) Clone() *WeightPrior {
	return &WeightPrior{Precision: p.Precision.Clone(), Mean: p.Mean.Clone(), InclusionProbability: p.InclusionProbability.Clone()}
}

// Reshape applies keep, such as Matrix.KeepRows, to each matrix.
func (p *WeightPrior) Reshape(keep func(*Matrix, []int), indices []int) {
	for _, m := range []*Matrix{&p.Precision, &p.Mean, &p.InclusionProbability} {
		keep(m, indices)
	}
	p.transposeIsValid = false
}

// Extend grows p to a shape. The new weights are in use, and have that precision.
func (p *WeightPrior) Extend(rows, cols int, precision float32) {
	p.Precision.Extend(rows, cols, precision)
	p.Mean.Extend(rows, cols, 0)
	p.InclusionProbability.Extend(rows, cols, 1)
	p.transposeIsValid = false
}

// Reset reinitialises a unit's prior, as Extend does.
func (p *WeightPrior) Reset(unit int, precision float32) {
	for col := range p.Precision.Cols {
		*p.Precision.At(unit, col) = precision
		*p.InclusionProbability.At(unit, col) = 1
	}
	p.transposeIsValid = false
}

// UpdateMeans updates the exponential moving averages of the weights.
func (p *WeightPrior) UpdateMeans(weights *Matrix, fraction float32) {
	for panel := range weights.Panels() {
		kernel.Blend(p.Mean.Panel(panel), weights.Panel(panel), fraction)
	}
}

// Transposed returns the precisions in the shape of the recognition weights.
func (p *WeightPrior) Transposed() *Matrix {
	if !p.transposeIsValid {
		p.transposed.Resize(p.Precision.Cols, p.Precision.Rows)
		for col := range p.Precision.Cols {
			source := p.Precision.Panel(col / kernel.Width)
			for row := range source {
				*p.transposed.At(col, row) = source[row][col%kernel.Width]
			}
		}
		p.transposeIsValid = true
	}
	return &p.transposed
}

// AddTensors adds p's matrices, by their names in a checkpoint.
func (p *WeightPrior) AddTensors(tensors map[string]*Matrix, l int) {
	name := "sparse." + strconv.Itoa(l)
	tensors[name+".precision"] = &p.Precision
	tensors[name+".mean"] = &p.Mean
	tensors[name+".standing"] = &p.InclusionProbability
}

// A Posterior is the posterior of a layer's weights under a mixture prior. Package kernel has the formulas.
type Posterior struct {
	Costs, Effective Matrix
	// Counts holds the sum of the responsibilities of each component.
	Counts [Components]float64

	inclusionProbability, precision Matrix
}

// Infer sets dst to the posterior of the weights' running means, whose curvatures are fisher.
func (p *WeightPrior) Infer(dst *Posterior, fisher *Matrix, mixture *Mixture) {
	for _, m := range []*Matrix{&dst.Costs, &dst.Effective, &dst.inclusionProbability, &dst.precision} {
		m.Resize(fisher.Rows, fisher.Cols)
	}
	clear(dst.Counts[:])
	for i := range fisher.Panels() {
		var sums [Components]kernel.Strip
		kernel.MixtureCosts(&kernel.MixturePanels{
			Weights: p.Mean.Panel(i), Precisions: p.Precision.Panel(i), Fisher: fisher.Panel(i), Costs: dst.Costs.Panel(i),
			Effective: dst.Effective.Panel(i), InclusionProbabilities: dst.inclusionProbability.Panel(i), NextPrecisions: dst.precision.Panel(i),
		}, mixture, &sums)
		for k := range sums {
			for _, sum := range sums[k][:fisher.Used(i)] {
				dst.Counts[k] += float64(sum)
			}
		}
	}
	dst.Costs.ClearPadding()
	dst.inclusionProbability.ClearPadding()
}

// ApplyPosterior takes ownership of a posterior's precisions and inclusion probabilities.
func (p *WeightPrior) ApplyPosterior(from *Posterior) {
	p.Precision = from.precision
	p.InclusionProbability = from.inclusionProbability
	p.transposeIsValid = false
}
