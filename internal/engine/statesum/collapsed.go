package statesum

import (
	"math/rand/v2"

	"example.com/fabialab/internal/engine/kernel"
)

const (
	// gibbsSweepCount is small because each call continues from the previous marginals.
	gibbsSweepCount = 2
	// A unit whose conditional probability is this close to its state counts as certain.
	certaintyTolerance = 1e-3
)

// A collapsedGibbs draws the first layer's states for a block of rows. The layers above are summed out.
type collapsedGibbs struct {
	*laneScorer
	random *rand.Rand
	// prior scores the rows of a one-block table whose features are states.
	prior *sum
	// states holds the chains' current states, and marginals the mean of the codes and each sweep's conditional probabilities.
	states, marginals kernel.Panel
	// score is ln p(x, state), less the part that is linear in T(x).
	score kernel.Strip

	projections, logits, trialLogits, strips kernel.Panel
}

func newCollapsedGibbs(m *Model, scorer *laneScorer, random *rand.Rand) *collapsedGibbs {
	unitCount := scorer.Space.Dimension
	stateTable := allocateStateTable(unitCount, kernel.Width)
	upper := NewChain(&Model{Layers: m.Layers[1:]}, stateTable, nil)
	upper.prepareStates(m.Parameters)
	return &collapsedGibbs{
		laneScorer: scorer, random: random, prior: upper.layers[0].sum,
		states: stateTable.features[0], marginals: make(kernel.Panel, unitCount), projections: make(kernel.Panel, unitCount),
		logits: make(kernel.Panel, scorer.featureCount), trialLogits: make(kernel.Panel, scorer.featureCount), strips: make(kernel.Panel, 2),
	}
}

// sampleBlock starts the chains at a draw from codes, and leaves their results in states and marginals.
func (g *collapsedGibbs) sampleBlock(block int, codes Codes, meter *workMeter) error {
	codes.loadBlock(g.states, block)
	copy(g.marginals, g.states)
	states := kernel.Flatten(g.states)
	for i, probability := range states {
		states[i] = g.draw(probability)
	}
	g.project(g.projections, block)
	g.computeLogits(g.logits, g.states)
	copy(g.trialLogits, g.logits)
	g.score = *g.scoreTrial(block)
	for sweep := range gibbsSweepCount {
		isCertain := true
		for unit := range g.states {
			isCertain = g.updateUnit(block, unit, 1/float32(sweep+2)) && isCertain
			if err := meter.add(g.estimateWork(0) + estimateBlockWork(g.prior.table, g.prior.Space)); err != nil {
				return err
			}
		}
		if isCertain {
			break
		}
	}
	return nil
}

func (g *collapsedGibbs) draw(probability float32) float32 {
	if g.random.Float32() < probability {
		return 1
	}
	return 0
}

// scoreTrial returns the score of g.states, whose logits are in g.trialLogits.
func (g *collapsedGibbs) scoreTrial(block int) *kernel.Strip {
	score := g.prior.scoreRows()
	g.normalize(g.trialLogits, block, score)
	return &score[0]
}

// updateUnit redraws one unit, and reports whether its state was certain in every lane.
func (g *collapsedGibbs) updateUnit(block, unit int, marginalWeight float32) (isCertain bool) {
	state := &g.states[unit]
	change := &g.strips[0]
	for lane := range state {
		change[lane] = 1 - 2*state[lane]
		state[lane] = 1 - state[lane]
	}
	weights := kernel.Coefficients{Values: g.weights[unit*g.TargetCount:], OuterStride: 1}
	copy(g.trialLogits, g.logits)
	kernel.AddProduct(g.trialLogits[:g.TargetCount], weights, g.strips[:1])
	flippedScore := g.scoreTrial(block)
	probability := &g.strips[1]
	for lane := range probability {
		probability[lane] = g.projections[unit][lane] + change[lane]*(flippedScore[lane]-g.score[lane])
	}
	kernel.Softplus(g.strips[1:], g.logNormalizers[:1])
	isCertain = true
	for lane, onProbability := range probability {
		previous := 1 - state[lane]
		isCertain = isCertain && max(onProbability-previous, previous-onProbability) < certaintyTolerance
		g.marginals[unit][lane] += marginalWeight * (onProbability - g.marginals[unit][lane])
		state[lane] = g.draw(onProbability)
		change[lane] = state[lane] - previous
		if change[lane] != 0 {
			g.score[lane] = flippedScore[lane]
		}
	}
	kernel.AddProduct(g.logits[:g.TargetCount], weights, g.strips[:1])
	return isCertain
}
