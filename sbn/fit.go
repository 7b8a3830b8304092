package sbn

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/fabialab/internal/engine/statesum"
)

// FitOptions configure an exact fit. The zero value is a good default.
type FitOptions struct {
	// WeightPrecision and BiasPrecision are those of zero-mean Gaussian priors. Zero means 0.1 and 0.05.
	// The prior on a bias applies to the bias plus half of its weights, so flipping a unit does not change it.
	WeightPrecision, BiasPrecision float64
	// WeightPrecisions[l][unit×Width(l)+target], unless that layer is nil, replaces WeightPrecision for Gen[l].
	WeightPrecisions [][]float32
	// MaxEvaluations is the budget of passes over the table. Zero means 300.
	MaxEvaluations int
	// Tolerance is the predicted gain, in nats over all rows, below which the fit has converged. Zero means 0.02.
	Tolerance float64
	// Target, if not nil, ends the fit early once its progress is too slow for LogLikelihood − Penalty to reach it.
	Target *float64
	// Yield, if not nil, is called every few milliseconds of work. An error aborts the fit.
	Yield func() error
}

// A FitResult describes a model at the end of a fit.
type FitResult struct {
	// LogLikelihood is summed over the rows. Penalty is ½ Σ precision × parameter². The fit maximises their difference.
	LogLikelihood, Penalty float64
	Evaluations            int
	// Work is in the unit of [Table.EstimateWork].
	Work      int64
	Converged bool
	// Layers[l] describes Gen[l] for each l below Depth. It is zero for a layer that the fit does not cover.
	Layers []LayerStatistics
}

// LayerStatistics are posterior expectations for one hidden layer and its weights to the layer below.
type LayerStatistics struct {
	// Counts holds the expected number of rows in which each unit is on.
	Counts []float64
	// Fisher[unit×Width(l)+target] is Σ h Var[T], the complete-data curvature in a weight.
	// CenteredFisher is that curvature with the target's bias refitted.
	Fisher, CenteredFisher []float32
	// BiasFisher[target] is Σ Var[T].
	BiasFisher []float32
}

// Fit moves m's generative parameters from their present values to a mode of their posterior
// (a MAP fit), by L-BFGS on the exact log-likelihood. It leaves the recognition network as it is,
// and on an error all of m. It is deterministic and runs on the calling goroutine.
func (t *Table) Fit(m *Model, o FitOptions) (FitResult, error) {
	exported, result, err := t.fitExported(m, o)
	if err != nil {
		return FitResult{}, err
	}
	importParameters(m, t.layer, exported)
	return result, nil
}

// Measure returns what Fit would report for m as it is.
func (t *Table) Measure(m *Model, o FitOptions) (FitResult, error) {
	o.MaxEvaluations = 1
	_, result, err := t.fitExported(m, o)
	return result, err
}

func (t *Table) fitExported(m *Model, o FitOptions) (*statesum.Model, FitResult, error) {
	exported, err := t.exportModel(m)
	if err != nil {
		return nil, FitResult{}, err
	}
	prior, err := o.buildPrior(exported, t.layer)
	if err != nil {
		return nil, FitResult{}, err
	}
	chain := statesum.NewChain(exported, t.data, o.Yield)
	fit, err := statesum.Fit(exported, chain, prior, statesum.FitOptions{
		MaxEvaluations: cmp.Or(o.MaxEvaluations, 300), Tolerance: cmp.Or(o.Tolerance, 0.02), Target: o.Target,
	})
	if err != nil {
		return nil, FitResult{}, err
	}
	result := FitResult{
		LogLikelihood: fit.LogLikelihood, Penalty: fit.Penalty, Evaluations: fit.Evaluations, Work: chain.GetWork(),
		Converged: fit.Converged, Layers: make([]LayerStatistics, m.Depth()),
	}
	for i := range m.Depth() - t.layer {
		result.Layers[t.layer+i] = collectStatistics(exported.Layers[i], fit.Curvature, chain.GetStateCounts(i))
	}
	return exported, result, nil
}

func (o FitOptions) buildPrior(exported *statesum.Model, firstLayer int) (statesum.Prior, error) {
	prior := statesum.NewPrior(exported, cmp.Or(o.WeightPrecision, statesum.WeightPrecision), cmp.Or(o.BiasPrecision, statesum.BiasPrecision))
	for i, layer := range exported.Layers {
		index := firstLayer + i
		if index >= len(o.WeightPrecisions) || o.WeightPrecisions[index] == nil {
			continue
		}
		precisions := layer.Weights(prior.Precisions)
		if len(o.WeightPrecisions[index]) != len(precisions) {
			return prior, fmt.Errorf("WeightPrecisions[%d] has %d values for %d weights", index, len(o.WeightPrecisions[index]), len(precisions))
		}
		for weight, precision := range o.WeightPrecisions[index] {
			precisions[weight] = float64(precision)
		}
	}
	if index := slices.IndexFunc(prior.Precisions, func(precision float64) bool { return !(precision > 0) }); index >= 0 {
		return prior, fmt.Errorf("a prior's precision is %g, but must be above 0", prior.Precisions[index])
	}
	return prior, nil
}

func collectStatistics(layer statesum.Layer, curvature statesum.Curvature, stateCounts []float32) LayerStatistics {
	statistics := LayerStatistics{Counts: make([]float64, layer.Space.Dimension)}
	for state, count := range stateCounts {
		for unit := range statistics.Counts {
			statistics.Counts[unit] += float64(count) * float64(state>>unit&1)
		}
	}
	totals := layer.Biases(curvature.First)[:layer.TargetCount]
	for _, total := range totals {
		statistics.BiasFisher = append(statistics.BiasFisher, float32(max(0, total)))
	}
	for i, fisher := range layer.Weights(curvature.First) {
		var centered float64
		if total := totals[i%len(totals)]; total > 0 {
			centered = fisher * (1 - fisher/total)
		}
		statistics.Fisher = append(statistics.Fisher, float32(max(0, fisher)))
		statistics.CenteredFisher = append(statistics.CenteredFisher, float32(max(0, centered)))
	}
	return statistics
}

// Randomize draws the generative weights of a hidden layer from a normal distribution, as a start
// for a fit. It shifts the biases below so that the logits stay the same with every unit at ½.
func (m *Model) Randomize(layer int, deviation float64, seed uint64) {
	if layer < 1 || layer > m.Depth() {
		return
	}
	random := rand.New(rand.NewPCG(seed, uint64(layer)))
	affine := m.net().Gen[layer-1]
	for unit := range affine.Weight.Rows {
		for target := range affine.Weight.Cols {
			weight := float32(deviation * random.NormFloat64())
			*affine.Bias.At(0, target) += (*affine.Weight.At(unit, target) - weight) / 2
			*affine.Weight.At(unit, target) = weight
		}
	}
}
