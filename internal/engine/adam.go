package engine

import (
	"time"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// Adam is the state of the optimiser (Kingma and Ba 2015): two moments for each parameter.
type Adam struct{ First, Second *Network }

// NewAdam returns the state before the first step.
func NewAdam(schema dataset.Schema, widths []int) Adam {
	return Adam{NewNetwork(schema, widths), NewNetwork(schema, widths)}
}

// Clone returns a copy that shares no memory with a.
func (a Adam) Clone() Adam { return Adam{a.First.Clone(), a.Second.Clone()} }

// KeepUnits is Network.Keep for both moments.
func (a Adam) KeepUnits(layer int, indices []int) {
	a.First.KeepUnits(layer, indices)
	a.Second.KeepUnits(layer, indices)
}

// AddUnits is Network.Add for both moments.
func (a Adam) AddUnits(layer int, ids []int) {
	a.First.AddUnits(layer, ids)
	a.Second.AddUnits(layer, ids)
}

// momentPrefixes start the names of the moments' tensors in a checkpoint.
var momentPrefixes = [...]string{"adam.first.", "adam.second."}

// AddTensors adds the moments, by their names in a checkpoint.
func (a Adam) AddTensors(tensors map[string]*Matrix) {
	for i, moment := range []*Network{a.First, a.Second} {
		for name, tensor := range moment.Tensors() {
			tensors[momentPrefixes[i]+name] = tensor
		}
	}
}

// optimizedAffine is an affine map followed by its two Adam moments.
type optimizedAffine [3]*Affine

func (a optimizedAffine) weight() kernel.Tensor {
	return kernel.Tensor{Value: &a[0].Weight, First: &a[1].Weight, Second: &a[2].Weight}
}

func (a optimizedAffine) bias() kernel.Tensor {
	return kernel.Tensor{Value: &a[0].Bias, First: &a[1].Bias, Second: &a[2].Bias}
}

// A Regulariser configures weight decay and input centring for one affine map.
type Regulariser struct {
	// Precision × weight is subtracted from the gradient: the Gaussian prior's term, scaled to one batch.
	Precision float32
	// Precisions, if not nil, multiplies Precision for each weight.
	Precisions *Matrix
	// Decay is the decoupled weight decay: the fraction of each weight that a step subtracts.
	Decay float32
	// Centre, if not nil, makes the step that of a map whose inputs have Centre subtracted.
	Centre []float32
}

// An Updater takes one step of Adam. It collects the maps to update, and then distributes their
// panels among threads, computing each block of a gradient just before Adam uses it.
type Updater struct {
	batch     *Batch
	adam      Adam
	rate      float32
	updates   []update
	panels    int
	residuals []Matrix // one panel a thread
	panelTask func(thread, index int)
	// updatesLevels is set once the map that generates the data is added, since the level biases belong to it.
	updatesLevels bool
}

type update struct {
	kernel.Update
	// gradient is the gradient with respect to the map's outputs. If it is nil, it is the residuals of a likelihood.
	gradient   *Matrix
	likelihood Likelihood
}

// NewUpdater returns an updater that follows the gradients of b.
func NewUpdater(b *Batch) *Updater {
	u := &Updater{batch: b, residuals: make([]Matrix, len(b.flipWorkspaces))}
	u.panelTask = u.updatePanel
	return u
}

// Begin starts a step, whose number is counted from 1.
func (u *Updater) Begin(adam Adam, step int, rate float64) {
	u.adam = adam
	u.updates = u.updates[:0]
	u.panels = 0
	u.updatesLevels = false
	u.rate = kernel.AdamRate(rate, step)
}

// AddRecognition adds the map that infers a hidden layer, whose gradient must be set.
func (u *Updater) AddRecognition(layer int, r Regulariser) {
	l := u.batch.layers[layer]
	i := layer - 1
	u.add(optimizedAffine{u.batch.net.Rec[i], u.adam.First.Rec[i], u.adam.Second.Rec[i]}, l.below(), r).gradient = &l.gradient
}

// AddGenerative adds the map that generates a layer.
func (u *Updater) AddGenerative(layer int, r Regulariser) {
	if layer == 0 {
		u.updatesLevels = true
	}
	l := u.batch.layers[layer]
	u.add(optimizedAffine{l.generator(), u.adam.First.Gen[layer], u.adam.Second.Gen[layer]}, l.above(), r).likelihood = l.likelihood
}

func (u *Updater) add(a optimizedAffine, inputs *layer, r Regulariser) *update {
	u.panels += a[0].Bias.Panels()
	u.updates = append(u.updates, update{Update: kernel.Update{
		Weight: a.weight(), Bias: a.bias(), Inputs: &inputs.byUnit, Centre: r.Centre,
		Step: kernel.Step{Rate: u.rate, Precision: r.Precision, Precisions: r.Precisions, Decay: r.Decay},
	}})
	return &u.updates[len(u.updates)-1]
}

// Apply updates the maps that were added. Recognition maps are the longest tasks: add them first.
func (u *Updater) Apply() {
	u.batch.pool.Run(u.panels, u.panelTask)
	if u.updatesLevels {
		levels := optimizedAffine{u.batch.net.Levels, u.adam.First.Levels, u.adam.Second.Levels}
		gradient := &u.batch.levelGradient
		for panel := range gradient.Panels() {
			levels.bias().Ascend(gradient.Panel(panel), 0, panel, kernel.Step{Rate: u.rate})
		}
	}
	u.batch.pool.RecordStepTime(time.Since(u.batch.startTime))
}

func (u *Updater) updatePanel(thread, panel int) {
	next := 0
	for ; panel >= u.updates[next].Bias.Value.Panels(); next++ {
		panel -= u.updates[next].Bias.Value.Panels()
	}
	up := &u.updates[next]
	space := &u.batch.pool.Workspaces[thread]
	if up.gradient != nil {
		space.Apply(&up.Update, panel, up.gradient, panel)
		return
	}
	residuals := &u.residuals[thread]
	residuals.Resize(u.batch.Len(), up.Bias.Value.Used(panel))
	up.likelihood.residuals(residuals.Panel(0), panel)
	space.Apply(&up.Update, panel, residuals, 0)
}
