package engine

import (
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// A layer is one layer of a pass, with one row an example.
type layer struct {
	pass       *Pass
	index      int
	likelihood Likelihood
	states     kernel.States
	// byUnit is states with one row a unit.
	byUnit kernel.States
	// The recognition and the generative network's outputs for this layer.
	inferred, generated layerOutput
	// gradient is the objective's gradient with respect to the recognition logits.
	gradient   Matrix
	sampledRow dataset.Row
}

// A layerOutput is one Affine's output for a batch.
type layerOutput struct {
	logits, probabilities Matrix
	// logProbability is the log-probability of each row's states.
	logProbability []float32
	partials       []kernel.Partial // [panel][row]
}

func (s *layerOutput) resize(rows, cols int) {
	s.logits.Resize(rows, cols)
	s.probabilities.Resize(rows, cols)
	s.logProbability = kernel.Resized(s.logProbability, rows)
	s.partials = kernel.Resized(s.partials, rows*kernel.Panels(cols))
}

func (s *layerOutput) partialsOf(panel int) []kernel.Partial {
	return s.partials[panel*s.logits.Rows : (panel+1)*s.logits.Rows]
}

func (l *layer) above() *layer      { return l.pass.layers[l.index+1] }
func (l *layer) below() *layer      { return l.pass.layers[l.index-1] }
func (l *layer) generator() *Affine { return l.pass.net.Gen[l.index] }
func (l *layer) isTop() bool        { return l.index == l.pass.net.Depth() }

func (l *layer) addExtra(row int, column uint16, value float32) {
	l.states.Extra = append(l.states.Extra, kernel.Entry{Row: int32(row), Col: int32(column), Value: value})
}

// extraIn returns the extra entries of a panel, transposed.
func (l *layer) extraIn(panel int) []kernel.Entry {
	return l.byUnit.ExtraIn(panel*kernel.Width, (panel+1)*kernel.Width)
}

// repeatRow copies row first, which must be the last one set, to the rows before last.
func (l *layer) repeatRow(first, last int) {
	for row := first + 1; row < last; row++ {
		l.states.CopyRow(row, &l.states, first)
		for _, e := range l.states.ExtraIn(first, first+1) {
			l.addExtra(row, uint16(e.Col), e.Value)
		}
	}
}

// A sigmoidJob computes one output of a layer of Bernoulli units.
type sigmoidJob struct {
	layer         *layer
	output        *layerOutput
	affine        *Affine
	inputs        *kernel.States
	draw          bool    // sample the layer's states, instead of scoring its current ones
	identicalRows bool    // every row has the same logits
	masked        bool    // exclude missing values
	logitScale    float32 // if not 0, multiplies the logits
	baseLogits    *Matrix // the logits of the pass's base, if it has one
}

func (l *layer) generativeJob() sigmoidJob {
	return sigmoidJob{layer: l, output: &l.generated, affine: l.generator(), inputs: &l.above().states, identicalRows: l.isTop()}
}

func (p *Pass) runSigmoids(j sigmoidJob) {
	if p.base != nil && !j.identicalRows {
		base := p.base.layers[j.layer.index]
		from := base.above()
		j.baseLogits = &base.generated.logits
		if j.draw {
			from = base.below()
			j.baseLogits = &base.inferred.logits
		}
		p.differences = j.inputs.Differences(p.differences, &from.states, p.baseRows)
	}
	p.job = j
	j.output.resize(len(p.keys), j.layer.states.Cols)
	if j.draw {
		for row, key := range p.keys {
			p.rowKeys[row] = uint32(key)
		}
	}
	p.pool.Run(j.output.logits.Panels(), p.sigmoidTask)
	kernel.Totals(j.output.logProbability, j.output.partials)
	if j.draw {
		p.indexStates(j.layer)
	}
}

func (p *Pass) computeProduct(thread int, dst kernel.Panel, from *kernel.States, a *Affine, panel int) {
	p.pool.Workspaces[thread].Product(dst, from, 0, &a.Weight, panel, &a.Bias.Panel(panel)[0])
}

func (p *Pass) sigmoidPanel(thread, panel int) {
	j := &p.job
	logits := j.output.logits.Panel(panel)
	probabilities := j.output.probabilities.Panel(panel)
	partials := j.output.partialsOf(panel)
	distinct := logits
	used := j.output.logits.Used(panel)
	if j.identicalRows {
		distinct = logits[:1]
	}
	if j.baseLogits != nil {
		kernel.UpdateProduct(logits, j.baseLogits.Panel(panel), p.baseRows, j.affine.Weight.Panel(panel), p.differences)
	} else {
		p.computeProduct(thread, distinct, j.inputs, j.affine, panel)
	}
	if j.masked {
		for _, missing := range j.layer.extraIn(panel) {
			logits[missing.Col][missing.Row%kernel.Width] = kernel.Ignored
		}
	}
	for row := 0; j.logitScale != 0 && row < len(distinct); row++ {
		for lane := range used {
			logits[row][lane] *= j.logitScale
		}
	}
	kernel.Sigmoid(probabilities, partials, distinct, used)
	if j.identicalRows {
		repeatFirst(logits)
		repeatFirst(probabilities)
		repeatFirst(partials)
	}
	words := j.layer.states.Words(panel)
	if j.draw {
		var unitKeys [kernel.Width]uint32
		for lane, id := range p.net.IDs[j.layer.index-1][panel*kernel.Width:][:used] {
			unitKeys[lane] = stateKey(j.layer.index, id)
		}
		kernel.Draw(words, probabilities, p.rowKeys, unitKeys[:used])
	}
	kernel.AddMasked(partials, logits, words)
}

func repeatFirst[T any](s []T) {
	for filled := 1; filled < len(s); filled *= 2 {
		copy(s[filled:], s[:filled])
	}
}
