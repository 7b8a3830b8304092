package statesum

import (
	"math"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// maxLogProduct bounds the logarithm of a product of ratios, so that it cannot overflow float32.
const maxLogProduct = 80

// NewChainSpace returns a space of unitCount binary units that has one state for each Gibbs chain,
// where a Space from GetUnitSpace would list them all.
func NewChainSpace(unitCount int) *Space {
	schema := dataset.Schema{Kind: dataset.Binary, Columns: unitCount}
	return newSpace(binaryUnits, schema, ChainCount, func(int, int) float32 { return 0 })
}

// listFlips returns the effect of each of a layer's units on the levels below.
func listFlips(layer Layer, parameters []float64, below *layout) []kernel.Flip {
	flips := make([]kernel.Flip, layer.Space.Dimension)
	levelWeights := make([]float64, below.featureCount)
	for unit := range flips {
		copy(levelWeights, layer.Weights(parameters)[unit*layer.TargetCount:][:layer.TargetCount])
		for _, field := range below.segments {
			for level, score := range field.scores {
				levelWeights[field.first+level] = float64(score) * levelWeights[field.scoreColumn]
			}
		}
		flip := kernel.Flip{Up: make([]float32, below.featureCount), Down: make([]float32, below.featureCount)}
		largest := 1.0
		for level, weight := range levelWeights {
			if magnitude := math.Abs(weight); magnitude > largest {
				largest = min(magnitude, kernel.MaxFlipWeight)
			}
			flip.Up[level] = float32(math.Exp(max(-kernel.MaxFlipWeight, min(weight, kernel.MaxFlipWeight))))
			flip.Down[level] = 1 / flip.Up[level]
		}
		flip.FieldsPerLog = int(maxLogProduct / largest)
		flips[unit] = flip
	}
	return flips
}

// A gibbsLayer is the distribution of the data or of a hidden layer, given the units above, in every chain.
type gibbsLayer struct {
	*sum
	flips []kernel.Flip
	// words holds each unit's state, one bit a chain.
	words []uint32
	// logits holds those of the features below, as of the last refresh.
	logits kernel.Panel
	// featureIndices counts from 0.
	featureIndices []int32
	// fields lists those below but the missing softmaxes.
	fields kernel.Fields
	// multipliers holds each chain's factor on the log-normalisers: 1, or its document's length.
	multipliers kernel.Strip
}

func newGibbsLayer(layer Layer, table *Table, parameters []float64, flips []kernel.Flip) *gibbsLayer {
	layer.Space = NewChainSpace(layer.Space.Dimension) // its states are this sampler's own
	g := &gibbsLayer{sum: newSum(layer, table), flips: flips, multipliers: kernel.Ones}
	g.words = make([]uint32, layer.Space.Dimension)
	g.logits = make(kernel.Panel, layer.featureCount)
	for feature := range int32(layer.featureCount) {
		g.featureIndices = append(g.featureIndices, feature)
	}
	g.fields.Odds = make(kernel.Panel, layer.featureCount)
	g.loadParameters(parameters)
	g.listObservedFields()
	return g
}

func (g *gibbsLayer) listObservedFields() {
	g.fields.BinaryRuns = g.fields.BinaryRuns[:0]
	g.fields.Softmaxes = g.fields.Softmaxes[:0]
	for _, s := range g.table.segments {
		strips := kernel.StripRange{First: s.first, End: s.first + s.count}
		exposure := g.table.exposures[0][g.table.exposureIndices[s.first]]
		if !s.isSoftmax {
			g.fields.BinaryRuns = append(g.fields.BinaryRuns, strips)
		} else if exposure != (kernel.Strip{}) {
			g.fields.Softmaxes = append(g.fields.Softmaxes, strips)
		}
	}
}

// prepareFlips sets the binary fields' odds. It gives a missing one the probability 0, which no flip changes.
func (g *gibbsLayer) prepareFlips() {
	for _, run := range g.fields.BinaryRuns {
		kernel.Exponentiate(g.fields.Odds[run.First:run.End], g.logits[run.First:run.End])
		for _, values := range []kernel.Panel{g.means[0], g.fields.Odds} {
			kernel.MultiplyStrips(values[run.First:run.End], g.table.exposures[0], g.table.exposureIndices[run.First:run.End])
		}
	}
}

// storeStates makes the units' bits the features of the layer's space.
func (g *gibbsLayer) storeStates() {
	states := g.Space.states.features[0]
	for unit, word := range g.words {
		for lane := range ChainCount {
			states[unit][lane] = float32(word >> lane & 1)
		}
	}
}

// refresh recomputes the distribution below from the states, which discards accumulated rounding errors.
func (g *gibbsLayer) refresh() {
	g.storeStates()
	g.computeLogits(0)
	copy(g.logits, g.means[0])
	clear(g.offsets)
	g.normalizeLogits(0)
}

// addLogProbabilities adds ln p(below | states) at the last refresh to a panel of one strip.
func (g *gibbsLayer) addLogProbabilities(dst kernel.Panel) {
	exposures := kernel.Coefficients{Values: kernel.Flatten(g.table.exposures[0]), InnerStride: kernel.Width}
	kernel.AddProduct(dst, exposures, g.offsets)
	terms := g.logNormalizers
	copy(terms, g.logits)
	kernel.MultiplyStrips(terms, g.table.features[0], g.featureIndices)
	kernel.AddProduct(dst, unitCoefficient, terms)
}
