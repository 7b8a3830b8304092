package statesum

import (
	"example.com/fabialab/internal/engine/kernel"
)

// yieldWork is about the work between two calls of a yield function.
const yieldWork = 1e8

// A workMeter counts work, and calls yield after each yieldWork of it.
type workMeter struct {
	total, lastYield int64
	yield            func() error
}

func (m *workMeter) add(work int64) error {
	m.total += work
	if m.yield == nil || m.total-m.lastYield < yieldWork {
		return nil
	}
	m.lastYield = m.total
	return m.yield()
}

// A differentiator is a sum that also gives the gradient and the curvature of Σ weight × ln p(x).
// The gradient for a weight is Σ over rows of E[z T] under the posterior, less Σ over states of
// n(s) z(s) E[T | s], where n(s) is the expected exposure of the feature's field in state s.
type differentiator struct {
	*sum
	// rowWeights is the table's, or the expected counts of the states of the layer below.
	rowWeights kernel.Panel
	// stateCounts is [exposure][state]: n(s).
	stateCounts kernel.Panel
	// featureTotals is Σ weight × T(x), if hasTotals.
	featureTotals []float32
	hasTotals     bool

	// The rest is scratch memory.
	weightSums, biasSums, squareSums, countSums kernel.DotSums
	moments, blockCounts                        kernel.Panel
	reduced                                     []float32
}

func newDifferentiator(layer Layer, table *Table) *differentiator {
	d := &differentiator{sum: newSum(layer, table), rowWeights: table.weights}
	d.stateCounts = make(kernel.Panel, len(d.offsets))
	d.featureTotals = make([]float32, layer.featureCount)
	d.moments = make(kernel.Panel, layer.featureCount)
	d.blockCounts = make(kernel.Panel, table.exposureCount)
	d.reduced = make([]float32, max(layer.countWeights(), layer.featureCount))
	return d
}

// accumulateRows takes the posterior of every row. It sets stateCounts, leaves Σ E[z T] in
// weightSums, and returns the weighted log-likelihood.
func (d *differentiator) accumulateRows(meter *workMeter) (float64, error) {
	d.weightSums.Reset(len(d.weights))
	d.countSums.Reset(d.table.exposureCount * len(d.scores))
	blockWork := estimateBlockWork(d.table, d.Space)
	var logLikelihood float64
	logSums := &d.logNormalizers[0]
	for block, features := range d.table.features {
		d.inferBlock(block, &d.rowWeights[block], logSums)
		for lane, weight := range &d.rowWeights[block] {
			logLikelihood += float64(weight) * float64(logSums[lane])
		}
		kernel.AddDots(&d.countSums, d.table.exposures[block], d.scores)
		d.Space.contract(d.projections, d.scores)
		kernel.AddDots(&d.weightSums, d.projections, features[:d.TargetCount])
		if err := meter.add(blockWork); err != nil {
			return 0, err
		}
	}
	for exposure := range d.table.exposureCount {
		counts := kernel.Flatten(d.stateCounts[exposure*len(d.means):])
		d.countSums.Reduce(counts[:len(d.scores)], exposure*len(d.scores))
	}
	d.sumFeatures()
	for feature, total := range d.featureTotals {
		logLikelihood += float64(total) * float64(d.biases[feature])
	}
	return logLikelihood, meter.add(estimateStateWork(d.table, d.Space))
}

func (d *differentiator) sumFeatures() {
	if d.hasTotals {
		return
	}
	d.biasSums.Reset(d.featureCount)
	for block, features := range d.table.features {
		kernel.AddDots(&d.biasSums, d.rowWeights[block:][:1], features)
	}
	d.biasSums.Reduce(d.featureTotals, 0)
	d.hasTotals = true
}

// addMoments multiplies d.moments by scale × n(s) for a block of states, and adds them to biasSums,
// and times z(s) to weightSums.
func (d *differentiator) addMoments(block int, scale kernel.Coefficients) {
	clear(d.blockCounts)
	for exposure := range d.blockCounts {
		kernel.AddProduct(d.blockCounts[exposure:][:1], scale, d.stateCounts[exposure*len(d.means)+block:][:1])
	}
	kernel.MultiplyStrips(d.moments, d.blockCounts, d.table.exposureIndices)
	kernel.AddDots(&d.biasSums, onesPanel, d.moments)
	kernel.AddDots(&d.weightSums, d.Space.states.features[block], d.moments[:d.TargetCount])
}

// computeGradient sets the layer's part of gradient. It must follow accumulateRows.
func (d *differentiator) computeGradient(gradient []float64) {
	d.biasSums.Reset(d.featureCount)
	for block, means := range d.means {
		copy(d.moments, means)
		d.addMoments(block, negativeCoefficient)
	}
	d.reduce(d.Weights(gradient), &d.weightSums)
	biases := d.Biases(gradient)
	d.reduce(biases, &d.biasSums)
	for feature, total := range d.featureTotals {
		biases[feature] += float64(total)
	}
}

// Curvature is the complete-data Fisher information, in vectors of the shape of Model.Parameters.
type Curvature struct {
	// First holds Σ z Var[T] for a weight and Σ Var[T] for a bias. Second holds Σ z² Var[T] for a weight.
	First, Second []float64
}

// computeCurvature sets the layer's part of curvature. It must follow computeGradient.
func (d *differentiator) computeCurvature(curvature Curvature) {
	d.biasSums.Reset(d.featureCount)
	d.weightSums.Reset(len(d.weights))
	if d.Space.squares != nil {
		d.squareSums.Reset(len(d.weights))
	}
	for block, means := range d.means {
		d.table.computeVariances(d.moments, means)
		d.addMoments(block, unitCoefficient)
		if d.Space.squares != nil {
			kernel.AddDots(&d.squareSums, d.Space.squares[block], d.moments[:d.TargetCount])
		}
	}
	d.reduce(d.Biases(curvature.First), &d.biasSums)
	d.reduce(d.Weights(curvature.First), &d.weightSums)
	if d.Space.squares != nil {
		d.reduce(d.Weights(curvature.Second), &d.squareSums)
	} else {
		copy(d.Weights(curvature.Second), d.Weights(curvature.First))
	}
}

func (d *differentiator) reduce(dst []float64, sums *kernel.DotSums) {
	sums.Reduce(d.reduced[:len(dst)], 0)
	convert(dst, d.reduced[:len(dst)])
}
