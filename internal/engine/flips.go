package engine

import "example.com/fabialab/internal/engine/kernel"

// maxVariance is q(1 − q) at q = ½.
const maxVariance = 0.25

type flipJob struct {
	layer      *layer
	penalties  []float32
	exactAbove bool
}

// FlipGradient sets the gradient for a hidden layer's recognition logits to ¼ (gain − penalty) for
// the pairs of example and unit that it samples, each with probability 4q(1 − q), and to 0 for the
// rest. A gain is ln p − ln q with the unit on, minus the same with it off. Unless exactAbove, its part
// from the layers above is taken to first order, which needs their gradient.
func (b *Batch) FlipGradient(layer int, penalties []float32, exactAbove bool) {
	l := b.layers[layer]
	l.gradient.Resize(b.Len(), l.states.Cols)
	b.flipJob = flipJob{l, penalties, exactAbove}
	b.pool.Run(l.gradient.Panels(), b.flipTask)
}

func (b *Batch) flipPanel(thread, panel int) {
	f := &b.flipWorkspaces[thread]
	j := &b.flipJob
	f.layer = j.layer
	f.panel = panel
	f.listPairs(f.samplePairs())
	j.layer.below().likelihood.flipGains(f)
	if j.exactAbove && !j.layer.isTop() {
		f.addGainsAbove()
	} else {
		f.addLinearGainsAbove()
	}
	gradient := j.layer.gradient.Panel(panel)
	logits := j.layer.inferred.logits.Panel(panel)
	clear(gradient)
	for lane := range j.layer.gradient.Used(panel) {
		var penalty float32
		if j.penalties != nil {
			penalty = j.penalties[f.unitIndex(lane)]
		}
		for i := f.starts[lane]; i < f.starts[lane+1]; i++ {
			row := f.rows[i]
			gradient[row][lane] = maxVariance * (f.gains[i] - logits[row][lane] - penalty)
		}
	}
}

// flipWorkspace is one thread's scratch memory for the flip gains of one panel of units.
type flipWorkspace struct {
	layer *layer
	panel int
	// The sampled pairs: unit u has rows[starts[u]:starts[u+1]], those where it is off first.
	rows    []int32
	starts  [kernel.Width + 1]int
	firstOn [kernel.Width]int
	gains   []float32

	space                                      *kernel.Workspace
	selectionProbabilities, transposed, linear Matrix
	sampled, sampledByUnit                     kernel.States
	rowKeys                                    []uint32
	onFactors, offFactors                      kernel.Panel
	dots                                       []float32
	upperPass                                  *Pass
}

func (f *flipWorkspace) unitIndex(lane int) int { return f.panel*kernel.Width + lane }

// samplePairs returns one word an example, with the bits of the units to flip.
func (f *flipWorkspace) samplePairs() []uint32 {
	var (
		scale    kernel.Strip
		unitKeys [kernel.Width]uint32
	)
	used := f.layer.gradient.Used(f.panel)
	for lane := range used {
		scale[lane] = 1 / maxVariance
		unitKeys[lane] = flipKey(f.layer.index, f.unitIndex(lane))
	}
	keys := f.layer.pass.keys
	f.selectionProbabilities.Resize(len(keys), kernel.Width)
	probabilities := f.selectionProbabilities.Panel(0)
	clear(probabilities)
	kernel.AddVariances(probabilities, f.layer.inferred.probabilities.Panel(f.panel), nil, &scale)
	f.rowKeys = kernel.Resized(f.rowKeys, 2*len(keys))
	rowKeys := f.rowKeys[:len(keys)]
	sampled := f.rowKeys[len(keys):]
	for row, key := range keys {
		rowKeys[row] = uint32(key >> 32)
	}
	kernel.Draw(sampled, probabilities, rowKeys, unitKeys[:used])
	return sampled
}

// listPairs sorts the sampled pairs by unit, and then by the unit's state.
func (f *flipWorkspace) listPairs(sampled []uint32) {
	f.sampled.Reset(len(sampled), 2*kernel.Width)
	states := f.layer.states.Words(f.panel)
	off := f.sampled.Words(0)
	on := f.sampled.Words(1)
	for row, word := range sampled {
		off[row] = word &^ states[row]
		on[row] = word & states[row]
	}
	f.sampledByUnit.Transpose(&f.sampled)
	maxPairs := len(sampled) * kernel.Width
	f.rows = kernel.Resized(f.rows, maxPairs)[:0]
	f.gains = kernel.Resized(f.gains, maxPairs)
	f.dots = kernel.Resized(f.dots, maxPairs)
	for lane := range kernel.Width {
		f.rows = f.sampledByUnit.AppendOn(f.rows, lane)
		f.firstOn[lane] = len(f.rows)
		f.rows = f.sampledByUnit.AppendOn(f.rows, kernel.Width+lane)
		f.starts[lane+1] = len(f.rows)
	}
}

// setGains sets each pair's gain to T(x)·w minus the change in the log-normaliser, for the unit's
// weights w. T(x) is the bits of the layer below plus the extra entries. normaliserChanges gives
// the change in some rows, from the factors e^v − 1 for the unit's row v of weights.
func (f *flipWorkspace) setGains(extra []kernel.Entry, weights *Matrix, normaliserChanges func(dst []float32, rows []int32, factors kernel.Panel)) {
	below := f.layer.below()
	below.generator().Weight.TransposeRows(&f.transposed, f.unitIndex(0))
	f.linear.Resize(below.states.Rows, kernel.Width)
	linear := f.linear.Panel(0)
	f.space.ProductWith(linear, &below.states, extra, &f.transposed)

	f.onFactors = kernel.Resized(f.onFactors, weights.Panels())
	f.offFactors = kernel.Resized(f.offFactors, weights.Panels())
	for lane := range kernel.Width {
		first := f.starts[lane]
		firstOn := f.firstOn[lane]
		last := f.starts[lane+1]
		if first == last {
			continue
		}
		kernel.FlipFactors(f.onFactors, f.offFactors, weights, f.unitIndex(lane))
		normaliserChanges(f.gains[first:firstOn], f.rows[first:firstOn], f.onFactors)
		normaliserChanges(f.gains[firstOn:last], f.rows[firstOn:last], f.offFactors)
		for i := first; i < firstOn; i++ {
			f.gains[i] = linear[f.rows[i]][lane] - f.gains[i]
		}
		for i := firstOn; i < last; i++ {
			f.gains[i] += linear[f.rows[i]][lane]
		}
	}
}

// addLinearGainsAbove adds the unit's generative logit, and to first order its effect on what
// is inferred above it. For the top layer that is exact.
func (f *flipWorkspace) addLinearGainsAbove() {
	l := f.layer
	logits := l.generated.logits.Panel(f.panel)
	for lane := range l.generated.logits.Used(f.panel) {
		first := f.starts[lane]
		last := f.starts[lane+1]
		rows := f.rows[first:last]
		gains := f.gains[first:last]
		for i, row := range rows {
			gains[i] += logits[row][lane]
		}
		if l.isTop() {
			continue
		}
		weights := &l.pass.net.Rec[l.index].Weight
		f.onFactors = kernel.Resized(f.onFactors, weights.Panels())
		for p := range f.onFactors {
			f.onFactors[p] = weights.Panel(p)[f.unitIndex(lane)]
		}
		kernel.Dots(f.dots, &l.above().gradient, rows, f.onFactors)
		for i := range gains {
			gains[i] += f.dots[i]
		}
	}
}

// addGainsAbove flips each pair and runs the layers above again with the same noise.
func (f *flipWorkspace) addGainsAbove() {
	const pairBatchSize = 64
	pass := f.layer.pass
	number := f.layer.index
	lane := 0
	for first := 0; first < len(f.rows); first += pairBatchSize {
		rows := f.rows[first:min(len(f.rows), first+pairBatchSize)]
		f.upperPass.base = pass
		f.upperPass.baseRows = rows
		f.upperPass.Begin(pass.net, nil, len(rows))
		states := &f.upperPass.layers[number].states
		var signs [pairBatchSize]float32
		for i, row := range rows {
			for first+i >= f.starts[lane+1] {
				lane++
			}
			f.upperPass.keys[i] = pass.keys[row]
			states.CopyRow(i, &f.layer.states, int(row))
			states.Flip(i, f.unitIndex(lane))
			signs[i] = 1
			if first+i >= f.firstOn[lane] {
				signs[i] = -1
			}
		}
		f.upperPass.runFrom(number)
		for i, row := range rows {
			f.gains[first+i] += signs[i] * (f.upperPass.ELBO(i, number) - pass.ELBO(int(row), number))
		}
	}
}
