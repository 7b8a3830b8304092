package engine

import (
	"math"
	"time"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// Threads is a pool of threads, which batches can share if they do not run concurrently.
type Threads = kernel.Pool

// NewThreads returns a pool of at most that many threads, counting the caller's.
func NewThreads(count int) *Threads { return kernel.NewPool(count) }

// A Batch is a pass over training examples, which also gives gradients and statistics.
type Batch struct {
	*Pass
	flipWorkspaces []flipWorkspace // one a thread
	sums           []float32
	startTime      time.Time
	prefetchSink   uint16 // prevents the compiler from eliminating the prefetch

	flipJob                 flipJob
	transposeTask, flipTask func(thread, index int)
}

// NewBatch returns a batch that shares its work among threads.
func NewBatch(threads *Threads) *Batch {
	b := &Batch{Pass: newPass(threads), flipWorkspaces: make([]flipWorkspace, len(threads.Workspaces))}
	for thread := range b.flipWorkspaces {
		b.flipWorkspaces[thread].space = &threads.Workspaces[thread]
		b.flipWorkspaces[thread].upperPass = newPass(kernel.NewPool(1))
	}
	b.training = true
	b.flipTask = b.flipPanel
	b.transposeTask = func(_, number int) {
		l := b.layers[number]
		l.byUnit.Transpose(&l.states)
		l.byUnit.Index()
	}
	return b
}

// Infer runs the examples through net, row r with the noise of Mix(key, r). If resample, that noise
// also binarises the grey values. Otherwise an example is binarised the same way every time.
func (b *Batch) Infer(net *Network, means []float32, examples []dataset.Row, key uint64, resample bool) {
	b.startTime = time.Now()
	b.Begin(net, means, len(examples))
	b.prefetch(examples)
	for row, example := range examples {
		b.keys[row] = Mix(key, uint64(row))
		noise := Mix(b.keys[row], 0)
		if !resample {
			noise = ContentKey(example)
		}
		b.Observe(row, row+1, example, noise)
	}
	b.Run()
	b.pool.Run(net.Depth()+2, b.transposeTask)
}

// prefetch touches each cache line of the examples, so that the cache misses overlap.
func (b *Batch) prefetch(examples []dataset.Row) {
	const cellsPerLine = 16
	var sum uint16
	for _, example := range examples {
		for i := 0; i < len(example); i += cellsPerLine {
			sum += example[i].Value
		}
	}
	b.prefetchSink = sum
}

// Len returns the number of examples.
func (b *Batch) Len() int { return len(b.keys) }

// MeanELBO returns the mean of ln p − ln q.
func (b *Batch) MeanELBO() float64 {
	var sum float64
	for row := range b.keys {
		sum += float64(b.ELBO(row, 0))
	}
	return sum / float64(b.Len())
}

// UniformLoss returns an approximate upper bound on the loss of an example, in nats, under uniform distributions.
func (b *Batch) UniformLoss() float64 {
	var loss float64
	for layer := range b.net.Depth() + 1 {
		loss += math.Ln2 * float64(b.net.Width(layer))
	}
	loss += math.Ln2 * float64(b.net.Levels.Bias.Cols)
	if words, ok := b.layers[0].likelihood.(*multinomial); ok {
		for _, length := range words.lengths {
			loss += float64(length) / float64(b.Len()) * math.Log(float64(b.net.Width(0)))
		}
	}
	return loss
}

// Counts returns Σ q over the examples for each unit of a hidden layer. The next call overwrites it.
func (b *Batch) Counts(layer int) []float32 {
	b.sums = b.Inferred(layer).ColumnSums(b.sums)
	return b.sums
}

// ScoreGradient sets the gradient for a hidden layer's recognition logits to
// signal × (h − q) − penalty × q(1 − q), for each example's signal and each unit's penalty, if any.
func (b *Batch) ScoreGradient(layer int, signal, penalties []float32) {
	l := b.layers[layer]
	l.gradient.Resize(b.Len(), l.states.Cols)
	for p := range l.gradient.Panels() {
		q := l.inferred.probabilities.Panel(p)
		kernel.Residuals(l.gradient.Panel(p), q, l.states.Words(p), signal, signal)
		if penalties != nil {
			var negatedPenalties kernel.Strip
			for lane := range l.gradient.Used(p) {
				negatedPenalties[lane] = -penalties[p*kernel.Width+lane]
			}
			kernel.AddVariances(l.gradient.Panel(p), q, nil, &negatedPenalties)
		}
	}
}
