package statesum

import (
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

func allocateStateTable(unitCount, rowCount int) *Table {
	return allocateTable(newLayout(dataset.Schema{Kind: dataset.Binary, Columns: unitCount}, nil), rowCount)
}

// Codes holds the probability that each first-layer unit is on in each distinct row, as [unit][row].
type Codes [][]float32

// loadBlock copies the codes of a block of rows into one strip a unit.
func (c Codes) loadBlock(dst kernel.Panel, block int) {
	clear(dst)
	for unit, code := range c {
		copy(dst[unit][:], code[block*kernel.Width:])
	}
}

// A laneScorer evaluates the first layer on a block of rows, with a state of its own in each lane.
type laneScorer struct {
	Layer
	table           *Table
	weights, biases []float32
	// fieldExposures holds the exposure of each log-normalizer.
	fieldExposures []int32
	logNormalizers kernel.Panel
}

func newLaneScorer(m *Model, table *Table) *laneScorer {
	layer := m.Layers[0]
	s := &laneScorer{Layer: layer, table: table, weights: make([]float32, layer.countWeights()), biases: make([]float32, layer.featureCount)}
	for _, field := range table.segments {
		if field.isSoftmax {
			field.count = 1
		}
		s.fieldExposures = append(s.fieldExposures, table.exposureIndices[field.first:][:field.count]...)
	}
	s.logNormalizers = make(kernel.Panel, len(s.fieldExposures))
	s.setParameters(m.Parameters)
	return s
}

func (s *laneScorer) setParameters(parameters []float64) {
	convert(s.weights, s.Weights(parameters))
	convert(s.biases, s.Biases(parameters))
}

// estimateWork returns the work of normalize and of productCount products with the weights.
func (s *laneScorer) estimateWork(productCount int) int64 {
	return kernel.Width * int64(2*exponentialWork*s.featureCount+productCount*len(s.weights))
}

// project sets dst to W T(x).
func (s *laneScorer) project(dst kernel.Panel, block int) {
	clear(dst)
	weights := kernel.Coefficients{Values: s.weights, OuterStride: s.TargetCount, InnerStride: 1}
	kernel.AddProduct(dst, weights, s.table.features[block][:s.TargetCount])
}

func (s *laneScorer) computeLogits(dst, states kernel.Panel) {
	clear(dst)
	kernel.AddProduct(dst, kernel.Coefficients{Values: s.biases, OuterStride: 1}, onesPanel)
	kernel.AddProduct(dst[:s.TargetCount], kernel.Coefficients{Values: s.weights, OuterStride: 1, InnerStride: s.TargetCount}, states)
}

// normalize turns logits into means, and subtracts Σ exposure × log-normalizer from score[0].
func (s *laneScorer) normalize(logits kernel.Panel, block int, score kernel.Panel) {
	remaining := s.logNormalizers
	for i := range s.table.segments {
		remaining = remaining[s.table.segments[i].normalize(logits, remaining):]
	}
	s.applyExposures(s.logNormalizers, block, s.fieldExposures)
	kernel.AddProduct(score[:1], negativeCoefficient, s.logNormalizers)
}

func (s *laneScorer) applyExposures(values kernel.Panel, block int, indices []int32) {
	if s.table.exposureCount > 1 {
		kernel.MultiplyStrips(values, s.table.exposures[block], indices)
	}
}

// normalize turns the segment's logits into means. It writes its log-normalizers, and returns their number.
func (s *segment) normalize(logits, logNormalizers kernel.Panel) int {
	values := logits[s.first:][:s.count]
	switch {
	case !s.isSoftmax:
		kernel.Softplus(values, logNormalizers[:s.count])
		return s.count
	case s.scores == nil:
		kernel.SoftmaxLanes(values, &kernel.Ones, &logNormalizers[0])
	default:
		score := logits[s.scoreColumn:][:1]
		scores := kernel.Coefficients{Values: s.scores, OuterStride: 1, InnerStride: 1}
		kernel.AddProduct(values, scores, score)
		kernel.SoftmaxLanes(values, &kernel.Ones, &logNormalizers[0])
		clear(score)
		kernel.AddProduct(score, scores, values)
	}
	return 1
}

// computeVariances sets dst to Var[T], given E[T].
func (l *layout) computeVariances(dst, means kernel.Panel) {
	clear(dst)
	kernel.AddVariances(dst, means, nil, &kernel.Ones)
	for _, field := range l.segments {
		if field.scores != nil { // Var[score] = m(1 − m) + E[score² − score], for its mean m
			excess := kernel.Coefficients{Values: field.scoreExcess, InnerStride: 1}
			kernel.AddProduct(dst[field.scoreColumn:][:1], excess, means[field.first:][:field.count])
		}
	}
}
