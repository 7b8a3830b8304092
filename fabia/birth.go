package fabia

import (
	"math/rand/v2"
	"slices"

	"example.com/fabialab/internal/engine"
	"example.com/fabialab/sbn"
)

// The reasons for a birth.
const (
	// Split units took over a part of their parent's weights.
	Split Reason = "split"
	// Added units joined an existing layer without a parent.
	Added Reason = "added"
	// NewLayer units started a layer on top of the others.
	NewLayer Reason = "new layer"
)

// A Birth records the addition of a unit during the run. Its ID was never used before in its layer.
type Birth struct {
	Unit sbn.Unit `json:"unit"`
	// Parents holds the unit that was split, which remains, or nothing.
	Parents []sbn.Unit `json:"parents,omitempty"`
	Step    int        `json:"step"`
	Reason  Reason     `json:"reason"`
}

// Births returns every addition of a unit so far, in order. Do not change it.
func (t *Trainer) Births() []Birth { return slices.Clip(t.learner.state.Births) }

const (
	// newUnitBias is higher than sparseBias, at which a unit added in mid-run would become inactive.
	newUnitBias = -1
	// A child's share of each weight is uniform around ½, over a range of splitShareRange.
	splitShareRange = 2
	// splitMomentScale scales Adam's second moments of a split unit. Those of its larger past gradients
	// would slow both halves down for a thousand steps.
	splitMomentScale = 0.1
)

// getNextID returns the lowest ID above all that a layer has had.
func (s *state) getNextID(layer int) int {
	id := 0
	if ids := s.model.IDs(layer); len(ids) > 0 {
		id = slices.Max(ids) + 1
	}
	for _, removal := range s.Removals {
		if removal.Unit.Layer == layer {
			id = max(id, removal.Unit.ID+1)
		}
	}
	return id
}

// appendUnits appends units with zero weights to a hidden layer or to a new one on top, in everything that has
// its shape. A new layer gets prior, as in Options. It returns their records, for the caller to complete.
func (s *state) appendUnits(layer, count int, prior float64) []Birth {
	reason := Added
	if layer > s.model.Depth() {
		reason = NewLayer
	}
	ids := make([]int, count)
	firstID := s.getNextID(layer)
	for index := range ids {
		ids[index] = firstID + index
		s.Births = append(s.Births, Birth{Unit: sbn.Unit{Layer: layer, ID: ids[index]}, Step: s.Step, Reason: reason})
	}
	mustResize(s.model.Add(layer, ids))
	s.adam.AddUnits(layer, ids)
	if reason == NewLayer {
		s.Layers = append(s.Layers, newLayerState(s.model, layer, prior))
	}
	// Without effective weights, a unit has no penalty until its first review.
	own := s.layer(layer)
	width := s.model.Width(layer)
	own.Activity = append(own.Activity, make([]float32, width-len(own.Activity))...)
	own.EffectiveWeights = append(own.EffectiveWeights[:width-count], make([]float32, count)...)
	for number := layer; number <= min(layer+1, len(s.Layers)); number++ {
		if prior := s.layer(number).prior; prior != nil {
			prior.Extend(s.model.Width(number), s.model.Width(number-1), initialPrecision)
		}
	}
	return s.Births[len(s.Births)-count:]
}

// addLayer adds a layer with small random weights on top.
func (s *state) addLayer(width int, prior float64, random *rand.Rand) {
	model := s.model
	index := model.Depth()
	s.appendUnits(index+1, width, prior)
	for unit := range width {
		*model.Rec[index].Bias.At(0, unit) = newUnitBias
		*model.Gen[index+1].Bias.At(0, unit) = newUnitBias
		s.Layers[index].Activity[unit] = sigmoid(newUnitBias)
		for below := range model.Width(index) {
			*model.Gen[index].Weight.At(unit, below) = float32(initialDeviation * random.NormFloat64())
			*model.Rec[index].Weight.At(below, unit) = float32(initialDeviation * random.NormFloat64())
		}
	}
}

// splitUnits gives each unit at the given indices a child with the same incoming weights. They divide its
// generative weights at random, so the layer below is unchanged wherever they agree, and training separates them.
func (s *state) splitUnits(layer int, parents []int, random *rand.Rand) {
	index := layer - 1
	ids := s.model.IDs(layer)
	births := s.appendUnits(layer, len(parents), Off)
	own := s.layer(layer)
	network := engine.NetworkOf(s.model)
	moments := s.adam.Second
	for number, parent := range parents {
		child := len(ids) + number
		births[number].Reason = Split
		births[number].Parents = []sbn.Unit{{Layer: layer, ID: ids[parent]}}
		own.Activity[child] = own.Activity[parent]
		own.EffectiveWeights[parent] = 0
		for below := range network.Width(index) {
			weight := network.Gen[index].Weight.At(parent, below)
			share := *weight * (0.5 + splitShareRange*(random.Float32()-0.5))
			*network.Gen[index].Weight.At(child, below) = share
			*weight -= share

			*moments.Rec[index].Weight.At(below, parent) *= splitMomentScale
			*moments.Gen[index].Weight.At(parent, below) *= splitMomentScale
			*moments.Gen[index].Weight.At(child, below) = *moments.Gen[index].Weight.At(parent, below)
		}
		for _, parameters := range []*engine.Network{network, moments} {
			parameters.Rec[index].CopyOutput(child, parent)
			parameters.Gen[layer].CopyOutput(child, parent)
		}
		if own.prior != nil {
			own.prior.Reset(parent, initialPrecision)
		}
	}
}
