package statesum

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/fabialab/internal/engine/kernel"
)

// Each row gets as many importance samples as fit in targetSampledWork for one evaluation, within these limits.
const (
	minDrawCount      = 4
	maxDrawCount      = 16
	targetSampledWork = 3e8
)

// chooseDrawCount ignores the width, so that the estimates for neighbouring sizes have the same bias.
func chooseDrawCount(table *Table) int {
	drawWork := int64(table.DistinctCount) * int64(table.featureCount) * 4 * exponentialWork
	return int(min(max(targetSampledWork/drawWork, minDrawCount), maxDrawCount))
}

// An ImportanceSampler is the Evaluator for a first layer with too many states to sum. Each row keeps the state of a
// Gibbs chain, and draws more from the product of the chain's marginals. Dividing each distinct state by its
// inclusion probability π estimates the sum without bias (Horvitz and Thompson 1952):
//
//	p(x) ≈ Σ over the row's states s of p(x, s) / π(s)
//
// The states are fixed, so the estimate is smooth in the parameters (Monte Carlo likelihood, Geyer 1994).
// The first layer must have at most 64 units and a space from NewChainSpace. The layers above are summed exactly.
type ImportanceSampler struct {
	*laneScorer
	// Codes holds the chains' marginals.
	Codes     Codes
	drawCount int
	// chainStates holds the last state of each row's chain.
	chainStates []uint64
	// A slot holds one state for each row of a block. Block b has the slots from firstSlots[b] up to firstSlots[b+1].
	firstSlots []int
	// By slot: the states, −ln π, and row weight × p(s | x) at the last evaluation.
	states                 []kernel.Panel
	corrections, posterior kernel.Panel
	upper                  *Chain
	meter                  workMeter

	// The rest is scratch memory.
	means                                   []kernel.Panel
	projections, weightedStates, meanStates kernel.Panel
	dataSums, weightSums, biasSums          kernel.DotSums
	featureTotals, reduced                  []float32
	identityIndices, zeroIndices            []int32
}

// EstimateSampledWork is EstimateWork for an ImportanceSampler that starts from codes, with its share of the sampling.
func EstimateSampledWork(table *Table, codes Codes) int64 {
	var flipCount float64 // the expected number of units in which two draws differ, summed over the rows
	for _, code := range codes {
		for _, probability := range code {
			flipCount += float64(2 * probability * (1 - probability))
		}
	}
	rowCount := float64(table.DistinctCount)
	stateCount := 2*rowCount + float64(chooseDrawCount(table)-2)*min(rowCount, flipCount)
	return int64(stateCount) * int64(table.featureCount) * int64(2*exponentialWork+5*len(codes))
}

// NewImportanceSampler draws states under m's parameters, with chains that start from codes. Yield may be nil;
// once it has returned an error, it must keep doing so.
func NewImportanceSampler(m *Model, table *Table, codes Codes, random *rand.Rand, yield func() error) (*ImportanceSampler, error) {
	s := &ImportanceSampler{laneScorer: newLaneScorer(m, table), meter: workMeter{yield: yield}, firstSlots: []int{0}}
	unitCount := s.Space.Dimension
	s.drawCount = chooseDrawCount(table)
	for unit := range unitCount {
		s.Codes = append(s.Codes, make([]float32, table.DistinctCount))
		s.identityIndices = append(s.identityIndices, int32(unit))
	}
	gibbs := newCollapsedGibbs(m, s.laneScorer, random)
	for block := range table.features {
		if err := gibbs.sampleBlock(block, codes, &s.meter); err != nil {
			return nil, err
		}
		s.appendSlots(gibbs, block)
	}
	stateTable := allocateStateTable(unitCount, 0)
	stateTable.DistinctCount = len(s.states) * kernel.Width
	stateTable.features = s.states
	stateTable.exposures = slices.Repeat([]kernel.Panel{onesPanel}, len(s.states))
	s.posterior = make(kernel.Panel, len(s.states))
	stateTable.weights = s.posterior
	s.upper = NewChain(&Model{Layers: m.Layers[1:]}, stateTable, yield)

	s.means = allocateBlocks(s.drawCount+1, s.featureCount)
	s.projections = make(kernel.Panel, unitCount)
	s.weightedStates = make(kernel.Panel, unitCount)
	s.meanStates = make(kernel.Panel, unitCount)
	s.zeroIndices = make([]int32, unitCount)
	s.reduced = make([]float32, max(len(s.weights), s.featureCount))
	s.featureTotals = make([]float32, s.featureCount)
	s.biasSums.Reset(s.featureCount)
	for block, features := range table.features {
		kernel.AddDots(&s.biasSums, table.weights[block:][:1], features)
	}
	s.biasSums.Reduce(s.featureTotals, 0)
	return s, nil
}

// appendSlots draws the states of a block. A row with fewer states than others excludes its last slots.
func (s *ImportanceSampler) appendSlots(gibbs *collapsedGibbs, block int) {
	first := len(s.states)
	var masks []uint64
	for lane := range min(kernel.Width, s.table.DistinctCount-block*kernel.Width) {
		masks = append(masks[:0], make([]uint64, 1+s.drawCount)...)
		for unit := range s.Codes {
			marginal := gibbs.marginals[unit][lane]
			s.Codes[unit][block*kernel.Width+lane] = marginal
			masks[0] |= uint64(gibbs.states[unit][lane]) << unit
			for draw := range s.drawCount {
				masks[1+draw] |= uint64(gibbs.draw(marginal)) << unit
			}
		}
		s.chainStates = append(s.chainStates, masks[0])
		slot := first
		for draw, mask := range masks {
			if slices.Contains(masks[:draw], mask) {
				continue
			}
			if slot == len(s.states) {
				s.states = append(s.states, make(kernel.Panel, len(s.Codes)))
				s.corrections = append(s.corrections, kernel.Strip(slices.Repeat([]float32{excludedLogPrior}, kernel.Width)))
			}
			proposal := 1.0
			for unit := range s.Codes {
				state := float32(mask >> unit & 1)
				s.states[slot][unit][lane] = state
				proposal *= math.Abs(float64(1 - state - gibbs.marginals[unit][lane]))
			}
			s.corrections[slot][lane] = 0
			if draw > 0 {
				s.corrections[slot][lane] = -float32(math.Log(-math.Expm1(float64(s.drawCount) * math.Log1p(-proposal))))
			}
			slot++
		}
	}
	s.firstSlots = append(s.firstSlots, len(s.states))
}

// Differentiate returns the estimated log-likelihood, and sets its gradient.
func (s *ImportanceSampler) Differentiate(parameters, gradient []float64) (float64, error) {
	s.setParameters(parameters)
	copy(kernel.Flatten(s.posterior), s.upper.ScoreRows(parameters))
	kernel.Add(s.posterior, s.corrections)
	s.dataSums.Reset(len(s.weights))
	s.weightSums.Reset(len(s.weights))
	s.biasSums.Reset(s.featureCount)
	var logLikelihood float64
	for block, features := range s.table.features {
		logLikelihood += s.inferBlock(block)
		clear(s.meanStates)
		for slot := s.firstSlots[block]; slot < s.firstSlots[block+1]; slot++ {
			s.addMoments(block, slot, s.means[slot-s.firstSlots[block]])
			kernel.Add(s.meanStates, s.weightedStates)
			if err := s.meter.add(s.estimateWork(3)); err != nil {
				return 0, err
			}
		}
		kernel.AddDots(&s.dataSums, s.meanStates, features[:s.TargetCount])
	}
	weights := s.Weights(gradient)
	convert(weights, s.reduce(&s.dataSums, len(weights)))
	for i, expected := range s.reduce(&s.weightSums, len(weights)) {
		weights[i] -= float64(expected)
	}
	for feature, expected := range s.reduce(&s.biasSums, s.featureCount) {
		s.Biases(gradient)[feature] = float64(s.featureTotals[feature] - expected)
		logLikelihood += float64(s.featureTotals[feature]) * float64(s.biases[feature])
	}
	s.upper.layers[0].hasTotals = false // its row weights are s.posterior
	_, err := s.upper.Differentiate(parameters, gradient)
	return logLikelihood, err
}

// inferBlock turns the block's slots of s.posterior from ln p(s)/π into the posterior, and fills s.means.
// It returns the weighted sum of ln p(x) − b·T(x).
func (s *ImportanceSampler) inferBlock(block int) (logLikelihood float64) {
	s.project(s.projections, block)
	scores := s.posterior[s.firstSlots[block]:s.firstSlots[block+1]]
	for i := range scores {
		states := s.states[s.firstSlots[block]+i]
		s.computeLogits(s.means[i], states)
		s.normalize(s.means[i], block, scores[i:])
		copy(s.weightedStates, states)
		kernel.MultiplyStrips(s.weightedStates, s.projections, s.identityIndices)
		kernel.AddProduct(scores[i:][:1], unitCoefficient, s.weightedStates)
	}
	logSums := &s.logNormalizers[0]
	kernel.SoftmaxLanes(scores, &s.table.weights[block], logSums)
	for lane, weight := range &s.table.weights[block] {
		logLikelihood += float64(weight) * float64(logSums[lane])
	}
	return logLikelihood
}

// addMoments adds posterior × exposure × moments to biasSums, and the same times the state to weightSums.
func (s *ImportanceSampler) addMoments(block, slot int, moments kernel.Panel) {
	s.applyExposures(moments, block, s.table.exposureIndices)
	copy(s.weightedStates, s.states[slot])
	kernel.MultiplyStrips(s.weightedStates, s.posterior[slot:], s.zeroIndices)
	kernel.AddDots(&s.weightSums, s.weightedStates, moments[:s.TargetCount])
	kernel.AddDots(&s.biasSums, s.posterior[slot:][:1], moments)
}

func (s *ImportanceSampler) reduce(sums *kernel.DotSums, count int) []float32 {
	sums.Reduce(s.reduced[:count], 0)
	return s.reduced[:count]
}

// ComputeCurvature sets curvature to that at the last call of Differentiate. It costs as much as that call.
func (s *ImportanceSampler) ComputeCurvature(curvature Curvature) {
	s.weightSums.Reset(len(s.weights))
	s.biasSums.Reset(s.featureCount)
	for block := range s.table.features {
		for slot := s.firstSlots[block]; slot < s.firstSlots[block+1]; slot++ {
			s.computeLogits(s.means[0], s.states[slot])
			s.normalize(s.means[0], block, s.means[1])
			s.table.computeVariances(s.means[1], s.means[0])
			s.addMoments(block, slot, s.means[1])
			_ = s.meter.add(s.estimateWork(2)) // yield returns its error again at its next call
		}
	}
	convert(s.Biases(curvature.First), s.reduce(&s.biasSums, s.featureCount))
	convert(s.Weights(curvature.First), s.reduce(&s.weightSums, len(s.weights)))
	copy(s.Weights(curvature.Second), s.Weights(curvature.First))
	s.upper.ComputeCurvature(curvature)
}

// EstimateError returns the standard error of the last evaluation's log-likelihood.
func (s *ImportanceSampler) EstimateError() float64 {
	corrections := kernel.Flatten(s.corrections)
	var variance float64
	for i, weight := range kernel.Flatten(s.posterior) {
		if corrections[i] > 0 {
			variance -= float64(weight*weight) * math.Expm1(-float64(corrections[i]))
		}
	}
	return math.Sqrt(variance)
}

// CountUnits returns, for each hidden layer, the expected number of rows in which each unit is on.
func (s *ImportanceSampler) CountUnits() [][]float64 {
	counts := make([]float64, len(s.Codes))
	convert(counts, s.upper.layers[0].featureTotals)
	return append([][]float64{counts}, s.upper.CountUnits()...)
}

// CountStates returns a table of first-layer states, with one posterior sample for each row.
func (s *ImportanceSampler) CountStates() *Table {
	masks := slices.Compact(slices.Sorted(slices.Values(s.chainStates)))
	table := allocateStateTable(len(s.Codes), len(masks))
	for row, mask := range masks {
		for unit := range s.Codes {
			table.features[row/kernel.Width][unit][row%kernel.Width] = float32(mask >> unit & 1)
		}
	}
	for row, weight := range s.table.Weights() {
		index, _ := slices.BinarySearch(masks, s.chainStates[row])
		kernel.Flatten(table.weights)[index] += weight
	}
	return table
}

// GetWork returns the work so far, in the unit of EstimateWork.
func (s *ImportanceSampler) GetWork() int64 { return s.meter.total + 2*s.upper.GetWork() }

// CountUnits returns, for each hidden layer, the expected number of rows in which each unit is on.
func (c *Chain) CountUnits() [][]float64 {
	var counts [][]float64
	for _, above := range c.layers[1:] {
		layerCounts := make([]float64, len(above.featureTotals))
		convert(layerCounts, above.featureTotals)
		counts = append(counts, layerCounts)
	}
	return counts
}

// CountStates returns a table of the first layer's states, weighted by their expected counts.
func (c *Chain) CountStates() *Table {
	return c.layers[0].Space.states.WithWeights(c.GetStateCounts(0))
}
