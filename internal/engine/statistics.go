package engine

import "example.com/fabialab/internal/engine/kernel"

// AddFisher adds scale × Σ h Var[T] to fisher: the curvature of the log-likelihood in each
// generative weight from a hidden layer to the one below. To the row biasFisher it adds scale × Σ Var[T].
func (b *Batch) AddFisher(fisher, biasFisher *Matrix, layer int, scale float64) {
	var scales kernel.Strip
	for lane := range scales {
		scales[lane] = float32(scale)
	}
	l := b.layers[layer]
	variances := make([]Matrix, len(b.flipWorkspaces))
	sums := make([]kernel.Panel, len(b.flipWorkspaces))
	b.pool.Run(fisher.Panels(), func(thread, p int) {
		variance := &variances[thread]
		variance.Resize(b.Len(), kernel.Width)
		clear(variance.Panel(0))
		l.below().likelihood.variances(variance.Panel(0), p, &scales)
		sums[thread] = kernel.Resized(sums[thread], fisher.Rows)
		b.pool.Workspaces[thread].Product(sums[thread], &l.byUnit, 0, variance, 0, &kernel.Strip{})
		kernel.Add(fisher.Panel(p), sums[thread])
		kernel.AddWeightedRows(&biasFisher.Panel(p)[0], variance.Panel(0), nil)
	})
}

// CentredFisher returns Σ (h − a)² Var[T], for each unit's activity a, from the sums of AddFisher.
func CentredFisher(fisher, biasFisher *Matrix, activities []float32) *Matrix {
	centred := NewMatrix(fisher.Rows, fisher.Cols)
	for p := range fisher.Panels() {
		all := &biasFisher.Panel(p)[0]
		for unit, a := range activities {
			on := &fisher.Panel(p)[unit]
			out := &centred.Panel(p)[unit]
			for lane := range out {
				out[lane] = (1-a)*(1-a)*on[lane] + a*a*max(0, all[lane]-on[lane])
			}
		}
	}
	return &centred
}

// AddAblationLosses adds two sums for each unit of a hidden layer, times scale: to offLoss, the decrease
// in ln p(layer below) if the unit were clamped off, and to kl, ln q − ln p of its states.
func (b *Batch) AddAblationLosses(offLoss, kl []float64, layer int, scale float64) {
	l := b.layers[layer]
	q := &l.inferred.probabilities
	p := &l.generated.probabilities
	b.pool.Run(q.Panels(), func(thread, panel int) {
		f := &b.flipWorkspaces[thread]
		words := l.states.Words(panel)
		f.layer = l
		f.panel = panel
		f.listPairs(words)
		l.below().likelihood.flipGains(f)
		logRatios := kernel.LogRatios(q.Panel(panel), p.Panel(panel), words)
		for lane := range q.Used(panel) {
			for _, gain := range f.gains[f.starts[lane]:f.starts[lane+1]] {
				offLoss[f.unitIndex(lane)] += scale * float64(gain)
			}
			kl[f.unitIndex(lane)] += scale * float64(logRatios[lane])
		}
	})
}

// CountCoactivations returns the number of examples in which two units of a hidden layer are both on.
func (b *Batch) CountCoactivations(layer, j, k int) int {
	return b.layers[layer].byUnit.CountCommon(j, k)
}

// GaussianCosts returns each weight's ½ ln(1 + F/λ) + ½ λw², and its F/(F + λ).
func GaussianCosts(fisher, weights *Matrix, precision float64) (costs, effective *Matrix) {
	c := NewMatrix(weights.Rows, weights.Cols)
	e := NewMatrix(weights.Rows, weights.Cols)
	for p := range weights.Panels() {
		kernel.WeightCosts(c.Panel(p), e.Panel(p), fisher.Panel(p), weights.Panel(p), float32(precision))
	}
	return &c, &e
}

// EffectiveWeights returns Σ F/(F + λ) and Σ w².
func EffectiveWeights(fisher, weights *Matrix, precision float64) (effective, squares float64) {
	for p := range weights.Panels() {
		e, s := kernel.EffectiveCount(fisher.Panel(p), weights.Panel(p), float32(precision))
		effective += float64(e)
		squares += float64(s)
	}
	return effective, squares
}
