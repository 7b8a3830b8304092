package engine

import (
	"fmt"
	"math/rand/v2"

	"example.com/fabialab/internal/engine/kernel"
)

// tanh(a) = 2σ(2a) − 1. A Baseline stores 2a, and so takes steps twice as long.
const tanhScale = 2

// A Baseline predicts a number for each example from one layer's states, through one layer of
// tanh units. It holds its own optimiser's state.
type Baseline struct {
	hidden optimizedAffine
	// output has no inputs: its bias holds the weight of each tanh unit.
	output optimizedAffine

	// The other fields are scratch memory. units holds σ(2a), and gradient is with respect to 2a.
	logits, units, gradient Matrix
	partials                []kernel.Partial
	weights                 kernel.Panel
	predictions             []float32
	rowIndices              []int32
	inputs                  *layer
	unitTask                func(thread, panel int)
}

// NewBaseline returns a baseline whose weights are normal with that deviation.
func NewBaseline(inputs, units int, deviation float64, random *rand.Rand) *Baseline {
	b := &Baseline{}
	for i := range b.hidden {
		b.hidden[i] = newAffine(inputs, units)
		b.output[i] = newAffine(0, units)
	}
	Randomise(&b.hidden[0].Weight, tanhScale*deviation, random)
	Randomise(&b.output[0].Bias, deviation, random)
	return b
}

// Randomise makes every value of m normal with that deviation.
func Randomise(m *Matrix, deviation float64, random *rand.Rand) {
	for row := range m.Rows {
		for col := range m.Cols {
			*m.At(row, col) = float32(deviation * random.NormFloat64())
		}
	}
}

// Clone returns a copy that shares no memory with b.
func (b *Baseline) Clone() *Baseline {
	c := &Baseline{}
	for i := range b.hidden {
		c.hidden[i] = b.hidden[i].clone()
		c.output[i] = b.output[i].clone()
	}
	return c
}

// KeepInputs drops all inputs but those at the given indices.
func (b *Baseline) KeepInputs(indices []int) {
	for _, a := range b.hidden {
		a.Weight.KeepRows(indices)
	}
}

// AddTensors adds the matrices of the baseline that reads a layer, by their names in a checkpoint.
func (b *Baseline) AddTensors(tensors map[string]*Matrix, layer int) {
	for i, prefix := range append([]string{""}, momentPrefixes[:]...) {
		name := fmt.Sprintf("%scritic.%d.", prefix, layer)
		tensors[name+"weight"] = &b.hidden[i].Weight
		tensors[name+"bias"] = &b.hidden[i].Bias
		tensors[name+"output"] = &b.output[i].Bias
	}
}

// Predict returns a prediction for each example, from a layer of the batch. The caller may
// overwrite them, and so does the next call.
func (b *Baseline) Predict(batch *Batch, layer int) []float32 {
	rows := batch.Len()
	output := &b.output[0].Bias
	b.inputs = batch.layers[layer]
	if b.unitTask == nil {
		b.unitTask = b.activate
	}
	b.logits.Resize(rows, output.Cols)
	b.units.Resize(rows, output.Cols)
	b.predictions = kernel.Resized(b.predictions, rows)
	b.partials = kernel.Resized(b.partials, rows*output.Panels())
	for len(b.rowIndices) < rows {
		b.rowIndices = append(b.rowIndices, int32(len(b.rowIndices)))
	}
	batch.pool.Run(output.Panels(), b.unitTask)

	b.weights = b.weights[:0]
	var weightSum float32
	for p := range output.Panels() {
		b.weights = append(b.weights, output.Panel(p)[0])
		for _, weight := range &b.weights[p] {
			weightSum += weight
		}
	}
	kernel.Dots(b.predictions, &b.units, b.rowIndices[:rows], b.weights)
	for row, dot := range b.predictions {
		b.predictions[row] = 2*dot - weightSum
	}
	return b.predictions
}

func (b *Baseline) activate(thread, panel int) {
	logits := b.logits.Panel(panel)
	b.inputs.pass.computeProduct(thread, logits, &b.inputs.states, b.hidden[0], panel)
	kernel.Sigmoid(b.units.Panel(panel), b.partials[panel*len(logits):], logits, b.units.Used(panel))
}

// AddBaseline adds a step that minimises the squared errors, target − prediction, of b's last
// predictions. Adam ignores the gradient's constant factor.
func (u *Updater) AddBaseline(b *Baseline, errors []float32) {
	var errorSum float32
	for _, e := range errors {
		errorSum += e
	}
	b.gradient.Resize(b.units.Rows, b.units.Cols)
	for p := range b.weights {
		clear(b.gradient.Panel(p))
		kernel.AddVariances(b.gradient.Panel(p), b.units.Panel(p), errors, &b.weights[p])

		gradient := b.weights[p : p+1]
		clear(gradient)
		kernel.AddWeightedRows(&gradient[0], b.units.Panel(p), errors)
		for lane := range b.units.Used(p) {
			gradient[0][lane] = 2*gradient[0][lane] - errorSum
		}
		b.output.bias().Ascend(gradient, 0, p, kernel.Step{Rate: u.rate})
	}
	hidden := u.add(b.hidden, b.inputs, Regulariser{})
	hidden.gradient = &b.gradient
	hidden.Rate = tanhScale * u.rate
}
