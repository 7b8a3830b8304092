package statesum

import (
	"example.com/fabialab/internal/engine/kernel"
)

// exponentialWork is about the cost of one exponential or logarithm, in multiply-adds.
const exponentialWork = 24

func estimateBlockWork(table *Table, space *Space) int64 {
	perState := 2*table.exposureCount + exponentialWork
	if space.kind == fixedPoints {
		perState += 2 * space.Dimension
	}
	return kernel.Width * (int64(2*space.Dimension*table.columnCount) + int64(space.StateCount)*int64(perState))
}

func estimateStateWork(table *Table, space *Space) int64 {
	return kernel.Width * int64(len(space.logPrior)) * int64(table.featureCount) * int64(3*space.Dimension+2*exponentialWork)
}

// A sum evaluates one layer on one table.
type sum struct {
	Layer
	table *Table

	weights, biases []float32
	// means holds E[T | s], one panel a block of states.
	means []kernel.Panel
	// offsets is [exposure][state]: what a unit of each exposure adds to each state's score.
	offsets kernel.Panel

	// The rest is scratch memory.
	projections, scores, logNormalizers, logLikelihoods kernel.Panel
}

var (
	unitCoefficient     = kernel.Coefficients{Values: []float32{1}}
	negativeCoefficient = kernel.Coefficients{Values: []float32{-1}}
	onesPanel           = kernel.Panel{kernel.Ones}
)

func newSum(layer Layer, table *Table) *sum {
	stateBlockCount := len(layer.Space.logPrior)
	return &sum{
		Layer:          layer,
		table:          table,
		weights:        make([]float32, layer.countWeights()),
		biases:         make([]float32, layer.featureCount),
		means:          allocateBlocks(stateBlockCount, layer.featureCount),
		offsets:        make(kernel.Panel, table.exposureCount*stateBlockCount),
		projections:    make(kernel.Panel, layer.Space.Dimension),
		scores:         make(kernel.Panel, layer.Space.StateCount),
		logNormalizers: make(kernel.Panel, layer.featureCount),
	}
}

// prepareStates computes all that depends on the parameters and the state, but not on the row.
func (s *sum) prepareStates(parameters []float64, logPrior kernel.Panel) {
	s.loadParameters(parameters)
	clear(s.offsets)
	for block := range s.means {
		s.computeLogits(block)
		s.normalizeLogits(block)
	}
	kernel.Add(s.offsets[:len(logPrior)], logPrior)
}

func (s *sum) loadParameters(parameters []float64) {
	convert(s.weights, s.Weights(parameters))
	convert(s.biases, s.Biases(parameters))
}

// computeLogits sets s.means[block] to z W + b for a block of states.
func (s *sum) computeLogits(block int) {
	logits := s.means[block]
	clear(logits)
	kernel.AddProduct(logits, kernel.Coefficients{Values: s.biases, OuterStride: 1}, onesPanel)
	weights := kernel.Coefficients{Values: s.weights, OuterStride: 1, InnerStride: s.TargetCount}
	kernel.AddProduct(logits[:s.TargetCount], weights, s.Space.states.features[block])
}

func (s *sum) normalizeLogits(block int) {
	for i := range s.table.segments {
		s.normalizeSegment(&s.table.segments[i], block)
	}
}

// normalizeSegment turns a segment's logits into means, and subtracts its log-normalisers from the offsets.
func (s *sum) normalizeSegment(field *segment, block int) {
	exposures := s.table.exposureIndices[field.first:][:field.count]
	logNormalizers := s.logNormalizers[:field.normalize(s.means[block], s.logNormalizers)]
	for first := 0; first < len(logNormalizers); {
		end := first + 1
		for end < len(logNormalizers) && exposures[end] == exposures[first] {
			end++
		}
		offset := s.offsets[int(exposures[first])*len(s.means)+block:][:1]
		kernel.AddProduct(offset, negativeCoefficient, logNormalizers[first:end])
		first = end
	}
}

// projectBlock sets s.projections to W T(x) for a block of rows.
func (s *sum) projectBlock(block int) {
	clear(s.projections)
	weights := kernel.Coefficients{Values: s.weights, OuterStride: s.TargetCount, InnerStride: 1}
	kernel.AddProduct(s.projections, weights, s.table.features[block][:s.TargetCount])
}

// inferBlock sets s.scores to rowWeights × p(s | x) for a block of rows, and logSums to ln p(x) − b·T(x).
func (s *sum) inferBlock(block int, rowWeights, logSums *kernel.Strip) {
	s.projectBlock(block)
	s.Space.expand(s.scores, s.projections)
	offsets := kernel.Coefficients{Values: kernel.Flatten(s.offsets), OuterStride: 1, InnerStride: len(s.means) * kernel.Width}
	kernel.AddProduct(s.scores, offsets, s.table.exposures[block])
	kernel.SoftmaxLanes(s.scores, rowWeights, logSums)
}

// scoreRows returns each row's ln p(x), one strip a block. The next call overwrites it.
func (s *sum) scoreRows() kernel.Panel {
	s.logLikelihoods = kernel.Resized(s.logLikelihoods, len(s.table.features))
	for block, features := range s.table.features {
		s.inferBlock(block, &kernel.Ones, &s.logLikelihoods[block])
		kernel.AddProduct(s.logLikelihoods[block:][:1], kernel.Coefficients{Values: s.biases, InnerStride: 1}, features)
	}
	return s.logLikelihoods
}

// addExpectations adds Σ s.scores[s] × values(s) to dst. The values have one panel a block of states.
func (s *sum) addExpectations(dst kernel.Panel, values []kernel.Panel) {
	for block, panel := range values {
		posterior := s.scores[block*kernel.Width : min(len(s.scores), (block+1)*kernel.Width)]
		kernel.AddProduct(dst, kernel.Coefficients{Values: kernel.Flatten(panel), OuterStride: kernel.Width, InnerStride: 1}, posterior)
	}
}

func convert[To, From float32 | float64](dst []To, src []From) {
	for i, value := range src {
		dst[i] = To(value)
	}
}
