// Package plain is a step of FABIA for reading: binary data, one number at a time, and no care
// for speed. A test holds it equal to the step of package fabia, which adds a schedule for the
// Settings, and reviews that learn the prior and remove units before they become inactive.
//
// Layer 0 is the data v, and the layers above it are the hidden units h. For N examples, and
// units with M weights that are on in n of them, the step climbs
//
//	Σ E_q[ln p(v, h) − ln q(h | v)]  −  shrinkage × Σ (M/2) ln n  −  ½ λ Σ w².
package plain

import (
	"math"
	"slices"
)

// A Parameter is a weight or a bias, with Adam's two moments.
type Parameter struct{ Value, first, second float64 }

// A Unit is a column of the data or a hidden unit.
type Unit struct {
	ID int
	// Activity is the unit's mean: for a hidden unit, a running mean of q.
	Activity float64
	// Gen gives the unit's logit under p from the layer above, and Rec under q from the layer below.
	Gen, Rec Neuron
}

// A Neuron has a weight for each unit of the layer that it reads.
type Neuron struct {
	Weights []Parameter
	Bias    Parameter
}

func (n *Neuron) logit(inputs []float64) float64 {
	sum := n.Bias.Value
	for i, weight := range n.Weights {
		sum += inputs[i] * weight.Value
	}
	return sum
}

// Noise gives uniform numbers from 0 to 1, the same ones whenever it is asked again in a step.
type Noise interface {
	// State decides whether a unit is on in an example, and Pick whether its flip is tried.
	State(example, layer, id int) float64
	Pick(example, layer, position int) float64
}

// Settings are those of one step.
type Settings struct {
	Rate      float64
	Shrinkage float64
	// Precision is the λ of the weights' Gaussian prior.
	Precision float64
	// Decay is the share of each recognition weight that the step takes away.
	Decay float64
}

// A Trainer holds a network, with Layers[0] the data's columns, and trains it on N examples.
type Trainer struct {
	Layers [][]Unit
	N      float64
	steps  float64
}

func sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// logBernoulli is the log-probability of a state, 0 or 1, under a logit.
func logBernoulli(state, logit float64) float64 { return state*logit - math.Log1p(math.Exp(logit)) }

// infer returns the given layers, followed by a draw from q of those above, and then an empty one.
func (t *Trainer) infer(given [][]float64, example int, noise Noise) [][]float64 {
	states := slices.Clone(given)
	for l := len(given); l < len(t.Layers); l++ {
		layer := make([]float64, len(t.Layers[l]))
		for j, unit := range t.Layers[l] {
			if noise.State(example, l, unit.ID) < sigmoid(unit.Rec.logit(states[l-1])) {
				layer[j] = 1
			}
		}
		states = append(states, layer)
	}
	return append(states, nil)
}

// bound returns ln p(v, h) − ln q(h | v).
func (t *Trainer) bound(states [][]float64) (bound float64) {
	for l, layer := range t.Layers {
		for j, unit := range layer {
			bound += logBernoulli(states[l][j], unit.Gen.logit(states[l+1]))
			if l > 0 {
				bound -= logBernoulli(states[l][j], unit.Rec.logit(states[l-1]))
			}
		}
	}
	return bound
}

// flipGain returns the bound with unit j of layer l on, less that with it off.
// Both times the layers above are drawn again, with the same noise.
func (t *Trainer) flipGain(states [][]float64, l, j, example int, noise Noise) float64 {
	with := func(state float64) float64 {
		layer := slices.Clone(states[l])
		layer[j] = state
		return t.bound(t.infer(append(slices.Clone(states[:l]), layer), example, noise))
	}
	return with(1) - with(0)
}

// Step learns from a batch of examples, removes the units that are inactive,
// and returns the batch's mean bound.
func (t *Trainer) Step(batch [][]float64, s Settings, noise Noise) (bound float64) {
	// Infer: states[e][l][j] is unit j of layer l in example e.
	states := make([][][]float64, len(batch))
	size := float64(len(batch))
	for e, example := range batch {
		states[e] = t.infer([][]float64{example}, e, noise)
		bound += t.bound(states[e]) / size
	}
	for l := 1; l < len(t.Layers); l++ {
		for j := range t.Layers[l] {
			unit := &t.Layers[l][j]
			unit.Activity *= 0.9
			for _, example := range states {
				unit.Activity += 0.1 * sigmoid(unit.Rec.logit(example[l-1])) / size
			}
		}
	}

	// Find every gradient before any weight moves.
	var updates []func()
	for l, layer := range t.Layers {
		for j := range layer {
			unit := &layer[j]
			gen, rec := t.gradients(states, l, j, s.Shrinkage, noise)
			updates = append(updates, func() {
				t.update(&unit.Gen, l+1, states, gen, s, 0)
				if l > 0 {
					t.update(&unit.Rec, l-1, states, rec, s, s.Decay)
				}
			})
		}
	}
	t.steps++
	for _, update := range updates {
		update()
	}
	if s.Shrinkage > 0 {
		t.removeInactive()
	}
	return bound
}

// gradients returns, for each example, the gradient for a unit's two logits.
func (t *Trainer) gradients(states [][][]float64, l, j int, shrinkage float64, noise Noise) (gen, rec []float64) {
	unit := &t.Layers[l][j]
	gen = make([]float64, len(states))
	rec = make([]float64, len(states))
	for e, example := range states {
		gen[e] = example[l][j] - sigmoid(unit.Gen.logit(example[l+1]))
		if l == 0 {
			continue
		}
		// Switching on once adds M/2n to (M/2) ln n: the rarer the unit, the higher.
		penalty := shrinkage * float64(len(t.Layers[l-1])) / 2 / max(1, unit.Activity*t.N)
		// The gradient is q(1 − q) × (gain − penalty). Taking ¼ of it with probability 4q(1 − q) has
		// the same mean, and skips the flips of saturated units.
		if q := sigmoid(unit.Rec.logit(example[l-1])); noise.Pick(e, l, j) < 4*q*(1-q) {
			rec[e] = (t.flipGain(example, l, j, e, noise) - penalty) / 4
		}
	}
	return gen, rec
}

// update takes a step for a neuron that reads layer from. The step is that of a neuron whose inputs
// have their means subtracted, so the bias makes up for each weight's mean effect.
func (t *Trainer) update(n *Neuron, from int, states [][][]float64, gradients []float64, s Settings, decay float64) {
	var total float64
	for _, gradient := range gradients {
		total += gradient
	}
	n.Bias.Value += t.adam(&n.Bias, total, s.Rate)
	for i := range n.Weights {
		weight := &n.Weights[i]
		mean := t.Layers[from][i].Activity
		sum := -s.Precision * weight.Value * float64(len(states)) / t.N
		for e, gradient := range gradients {
			sum += gradient * (states[e][from][i] - mean)
		}
		change := t.adam(weight, sum, s.Rate) - decay*weight.Value
		weight.Value += change
		n.Bias.Value -= change * mean
	}
}

// adam returns the change that Adam (Kingma and Ba 2015) makes for a gradient.
func (t *Trainer) adam(p *Parameter, gradient, rate float64) float64 {
	p.first = 0.9*p.first + 0.1*gradient
	p.second = 0.999*p.second + 0.001*gradient*gradient
	first := p.first / (1 - math.Pow(0.9, t.steps))
	second := p.second / (1 - math.Pow(0.999, t.steps))
	return rate * first / math.Sqrt(second+1e-15)
}

// removeInactive removes each unit that is almost never on. Biases take over its mean effect.
func (t *Trainer) removeInactive() {
	for l := len(t.Layers) - 1; l > 0; l-- {
		for j := len(t.Layers[l]) - 1; j >= 0; j-- {
			activity := t.Layers[l][j].Activity
			if activity >= 0.0001 {
				continue
			}
			drop := func(n *Neuron) {
				n.Bias.Value += activity * n.Weights[j].Value
				n.Weights = slices.Delete(n.Weights, j, j+1)
			}
			for i := range t.Layers[l-1] {
				drop(&t.Layers[l-1][i].Gen)
			}
			for i := 0; l+1 < len(t.Layers) && i < len(t.Layers[l+1]); i++ {
				drop(&t.Layers[l+1][i].Rec)
			}
			t.Layers[l] = slices.Delete(t.Layers[l], j, j+1)
		}
		if len(t.Layers[l]) == 0 {
			t.Layers = t.Layers[:l]
		}
	}
}
