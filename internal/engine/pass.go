package engine

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// A Pass runs rows through the recognition network, sampling hidden states, and then scores
// those states under the generative network. It reuses its memory from batch to batch.
type Pass struct {
	net   *Network
	means []float32
	pool  *kernel.Pool
	// training is set if gradients will be computed. It allows 16-bit quantisation in large products,
	// whose error is far below the minibatch noise.
	training bool
	// layers may hold more than the network's. The one above its top has no columns.
	layers        []*layer
	keys          []uint64 // of each row's noise
	identicalRows bool     // every row holds the same example
	hasMissing    bool     // some value of the data is missing

	// levelGradient is the gradient for Network.Levels, which Likelihood.residuals sets.
	levelGradient Matrix

	// A pass with a base holds variants of the rows baseRows of that one. Its logits are then the
	// base's, updated for the few states that differ, which avoids full products.
	base        *Pass
	baseRows    []int32
	differences []kernel.Entry

	job         sigmoidJob
	rowKeys     []uint32
	sigmoidTask func(thread, panel int) // tasks are bound once, so that a step allocates nothing
}

// passPool reuses passes, since a page evaluates many times a second.
var passPool = sync.Pool{New: func() any { return newPass(kernel.NewPool(1)) }}

// NewPass returns a pass that works on one thread.
func NewPass() *Pass { return passPool.Get().(*Pass) }

// Release returns p to the pool. The caller must not use it again.
func (p *Pass) Release() { passPool.Put(p) }

func newPass(pool *kernel.Pool) *Pass {
	p := &Pass{pool: pool}
	p.sigmoidTask = p.sigmoidPanel
	return p
}

// RunParallel calls task for each index below count, giving each thread a pass of its own.
// The tasks are long, so unlike those of a step they need no spin-waiting.
func RunParallel(threads, count int, task func(p *Pass, index int)) {
	var (
		nextIndex atomic.Int64
		workers   sync.WaitGroup
	)
	work := func() {
		pass := NewPass()
		defer pass.Release()
		for index := int(nextIndex.Add(1)) - 1; index < count; index = int(nextIndex.Add(1)) - 1 {
			task(pass, index)
		}
	}
	for range min(threads, count, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
}

// Begin starts a batch of that many rows, with every state off. The recognition network's input
// for a missing value is its column's mean, or 0 if means is nil.
func (p *Pass) Begin(net *Network, means []float32, rows int) {
	if p.net != nil && (p.net.kind != net.kind || p.net.table != net.table) {
		p.layers = nil // they hold another likelihood
	}
	p.net = net
	p.means = means
	p.identicalRows = false
	p.hasMissing = false
	p.keys = kernel.Resized(p.keys, rows)
	p.rowKeys = kernel.Resized(p.rowKeys, rows)
	for len(p.layers) < net.Depth()+2 {
		l := &layer{pass: p, index: len(p.layers)}
		l.states.MayRound = p.training
		l.byUnit.MayRound = p.training
		l.likelihood = newLikelihood(l)
		p.layers = append(p.layers, l)
	}
	for number, l := range p.layers[:net.Depth()+2] {
		l.states.Reset(rows, net.Width(number))
	}
	p.layers[net.Depth()+1].states.Index()
}

// addMissing imputes a missing value in the recognition network's input.
func (p *Pass) addMissing(row int, column uint16) {
	var imputed float32
	if p.means != nil {
		imputed = p.net.InputMean(int(column), p.means[column])
	}
	p.layers[0].addExtra(row, column, imputed)
	p.hasMissing = true
}

// SetKey sets the key of a row's noise.
func (p *Pass) SetKey(row int, key uint64) { p.keys[row] = key }

// Observe puts an example in rows first up to last, drawing its grey values once, with that noise.
// Rows must be filled in order.
func (p *Pass) Observe(first, last int, example dataset.Row, noise uint64) {
	p.identicalRows = last-first == len(p.keys)
	p.layers[0].likelihood.observe(first, last, example, noise)
}

// Run infers the hidden layers, and scores them and the data.
func (p *Pass) Run() { p.runFrom(0) }

// runFrom infers the layers above the given one, and scores it and them.
func (p *Pass) runFrom(lowest int) {
	layers := p.layers[lowest : p.net.Depth()+1]
	p.indexStates(layers[0])
	for _, l := range layers[1:] {
		p.runSigmoids(sigmoidJob{
			layer: l, output: &l.inferred, affine: p.net.Rec[l.index-1], inputs: &l.below().states,
			draw: true, identicalRows: p.identicalRows && l.index == 1,
		})
	}
	for _, l := range layers {
		l.likelihood.score(false)
	}
}

// indexStates prepares a layer's states for products, unless the pass updates those of a base.
func (p *Pass) indexStates(l *layer) {
	if p.base == nil {
		l.states.Index()
	}
}

// Generate draws a hidden layer from the one above, with its logits divided by the temperature.
func (p *Pass) Generate(layer int, temperature float32) {
	job := p.layers[layer].generativeJob()
	job.draw = true
	job.logitScale = 1 / temperature
	p.runSigmoids(job)
}

// Force clamps a hidden unit in every row.
func (p *Pass) Force(layer, index int, on bool) {
	states := &p.layers[layer].states
	for row := range states.Rows {
		if states.On(row, index) != on {
			states.Flip(row, index)
		}
	}
	states.Index()
}

// GenerateData computes the data's distribution, given the first hidden layer.
func (p *Pass) GenerateData() { p.layers[0].likelihood.score(true) }

// ELBO returns ln p − ln q of one row, for the given layer and those above it.
func (p *Pass) ELBO(row, layer int) float32 {
	elbo := p.layers[layer].generated.logProbability[row]
	for _, l := range p.layers[layer+1 : p.net.Depth()+1] {
		elbo += l.generated.logProbability[row] - l.inferred.logProbability[row]
	}
	return elbo
}

// On returns the state of a hidden unit.
func (p *Pass) On(row, layer, index int) bool { return p.layers[layer].states.On(row, index) }

// Inferred returns q for the units of a hidden layer, one row an example.
func (p *Pass) Inferred(layer int) *Matrix { return &p.layers[layer].inferred.probabilities }

// WordProbability returns the probability of one word in a row's distribution.
func (p *Pass) WordProbability(row, word int) float32 {
	return *p.layers[0].generated.probabilities.At(row, word)
}

// Expected returns each column's mean under a row's distribution.
func (p *Pass) Expected(row int) []float32 {
	data := p.layers[0]
	if p.hasMissing { // Run computed no distribution for missing values
		scores := slices.Clone(data.generated.logProbability)
		p.GenerateData()
		copy(data.generated.logProbability, scores)
		p.hasMissing = false
	}
	return data.likelihood.expected(row)
}

// Draw returns an example from a row's distribution.
func (p *Pass) Draw(row int) dataset.Row {
	return p.layers[0].likelihood.draw(row, Mix(p.keys[row], 1))
}
