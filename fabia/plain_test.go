package fabia

import (
	"math"
	"slices"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/schedule"
	"example.com/fabialab/fabia/plain"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/sbn"
)

// batchNoise is the engine's noise for the batch of a key.
type batchNoise uint64

func (n batchNoise) State(example, layer, id int) float64 {
	return float64(engine.StateNoise(engine.Mix(uint64(n), uint64(example)), layer, id))
}

func (n batchNoise) Pick(example, layer, position int) float64 {
	return float64(engine.FlipNoise(engine.Mix(uint64(n), uint64(example)), layer, position))
}

func copyToPlain(t *Trainer) *plain.Trainer {
	neuron := func(a *sbn.Affine, output int) (n plain.Neuron) {
		inputs, _ := a.Weight.Dims()
		for input := range inputs {
			n.Weights = append(n.Weights, plain.Parameter{Value: float64(*a.Weight.At(input, output))})
		}
		n.Bias.Value = float64(*a.Bias.At(0, output))
		return n
	}
	m := t.Model()
	copied := &plain.Trainer{N: float64(t.learner.data.count)}
	for l := range m.Depth() + 1 {
		layer := make([]plain.Unit, m.Width(l))
		for j := range layer {
			layer[j] = (plain.Unit{Activity: float64(t.learner.getLayerMeans(l)[j]), Gen: neuron(m.Gen[l], j)})
			if l > 0 {
				layer[j].ID = m.IDs(l)[j]
				layer[j].Rec = neuron(m.Rec[l-1], j)
			}
		}
		copied.Layers = append(copied.Layers, layer)
	}
	return copied
}

func listPlainValues(t *plain.Trainer) (values []float64) {
	for _, unit := range slices.Concat(t.Layers...) {
		values = append(values, float64(unit.ID), unit.Activity, unit.Gen.Bias.Value, unit.Rec.Bias.Value)
		for _, weight := range slices.Concat(unit.Gen.Weights, unit.Rec.Weights) {
			values = append(values, weight.Value)
		}
	}
	return values
}

func TestThePlainTrainerTakesTheSameSteps(t *testing.T) {
	const (
		columns = 7
		steps   = 40
		order   = 1
		noise   = 2
	)
	data, _, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{2}, Visible: columns, Examples: 200})
	if err != nil {
		t.Fatal(err)
	}
	s := plain.Settings{Rate: 0.02, Shrinkage: 2, Precision: 3, Decay: 0.01}
	for _, widths := range [][]int{{4}, {4, 3, 2}} {
		fast, err := New(data, Options{Layers: widths, Batch: 8, Prior: s.Precision})
		if err != nil {
			t.Fatal(err)
		}
		fast.learner.state.replace(newState(exact.NewRandomModel(dataset.Binary, columns, widths, 1), fast.Options()))
		*fast.Model().Rec[0].Bias.At(0, 1) = -14
		fast.learner.state.layer(1).Activity[1] = 0.001 // it falls silent on the way
		slow := copyToPlain(fast)
		p := schedule.Plan{Rate: s.Rate, WeightDecay: float32(s.Decay), ExactFlips: true}
		for layer := range p.PenaltyScales {
			p.PenaltyScales[layer] = s.Shrinkage
		}
		for p.Step = 1; p.Step <= steps; p.Step++ {
			if err := fast.learner.learnBatch(p, order, noise, p.Step); err != nil {
				t.Fatal(err)
			}
			fast.learner.removeInactive()
			batch := make([][]float64, len(fast.learner.rows))
			for e, row := range fast.learner.rows {
				batch[e] = make([]float64, columns)
				for _, cell := range row {
					batch[e][cell.Column] = 1
				}
			}
			if bound := slow.Step(batch, s, batchNoise(engine.Mix(noise, uint64(p.Step)))); math.Abs(bound-fast.BatchBound()) > 1e-3 {
				t.Fatalf("%v, step %d: the plain bound is %v, and the fast one %v", widths, p.Step, bound, fast.BatchBound())
			}
		}
		actual := listPlainValues(copyToPlain(fast))
		expected := listPlainValues(slow)
		if !slices.EqualFunc(actual, expected, func(a, b float64) bool { return math.Abs(a-b) < 1e-3 }) || fast.Model().Width(1) != 3 {
			t.Errorf("%v: the fast trainer ends at widths %v with\n%.3f, and the plain one with\n%.3f", widths, fast.Model().Widths(), actual, expected)
		}
	}
}
