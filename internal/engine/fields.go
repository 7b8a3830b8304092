package engine

import (
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// fields draws each field of a levelTable from a softmax over its levels. For an ordered field that
// is the adjacent-category, or partial-credit, model. The layer's states are the recognition
// network's inputs, and its generated logits and probabilities are by slot.
type fields struct {
	*layer
	table *levelTable
	// observedLevels has the slot of each observed level on.
	observedLevels kernel.States
	// scores holds the scores of the observed ordered fields: the states' extra entries without imputed values.
	scores []kernel.Entry
	// In training, residual holds the one-hot level − p by slot. For ordered fields, levelSums holds its sum
	// over the rows, and scoreResidual that of score × residual over the levels.
	residual, levelSums, scoreResidual Matrix
	// bySlot is the generative map, with a column for each slot.
	bySlot Affine
	// scored is &observedLevels, or nil while missing values are predicted.
	scored *kernel.States

	expandTask, blockTask func(thread, index int)
}

// paddingLogit is the logit of a slot that holds no level.
const paddingLogit = -1e4

func newFields(l *layer, table *levelTable) *fields {
	f := &fields{layer: l, table: table}
	f.expandTask = f.expand
	f.blockTask = f.scoreBlock
	f.bySlot.Bias = NewMatrix(1, table.slotCount())
	f.levelSums = NewMatrix(1, table.slotCount())
	for slot := range table.slotCount() {
		*f.bySlot.Bias.At(0, slot) = paddingLogit
	}
	return f
}

func (f *fields) observe(first, last int, example dataset.Row, noise uint64) {
	if first == 0 {
		f.observedLevels.Reset(f.states.Rows, f.table.slotCount())
		f.scores = f.scores[:0]
	}
	for row := first; row < last; row++ {
		f.observedLevels.CopyRow(row, &f.table.allOff, 0)
		f.observeRow(row, example, noise)
	}
}

func (f *fields) observeRow(row int, example dataset.Row, noise uint64) {
	for _, cell := range example {
		levels := f.table.levelsOfColumns(int(cell.Column), int(cell.Column)+1)
		switch binary := len(levels) == 2 && levels[0].bias < 0; {
		case cell.Value == dataset.Missing:
			f.pass.addMissing(row, cell.Column)
			if binary {
				f.observedLevels.Flip(row, levels[0].slot)
			}
		case levels[0].bias >= 0:
			observed := &levels[cell.Value-1]
			f.observedLevels.Flip(row, observed.slot)
			f.addExtra(row, cell.Column, observed.score)
			f.scores = append(f.scores, kernel.Entry{Row: int32(row), Col: int32(cell.Column), Value: observed.score})
		case cell.Value == dataset.On || drawCell(cell, &noise) == 1:
			f.states.Flip(row, int(cell.Column))
			f.observedLevels.Flip(row, levels[0].slot)
			if binary {
				f.observedLevels.Flip(row, levels[1].slot)
			}
		}
	}
}

func (f *fields) score(predict bool) {
	rows := f.states.Rows
	blocks := len(f.table.blocks) - 1
	f.scored = nil
	if !predict {
		f.scored = &f.observedLevels
	}
	f.bySlot.Weight.Resize(f.generator().Weight.Rows, f.table.slotCount())
	f.generated.resize(rows, f.table.slotCount())
	f.generated.partials = f.generated.partials[:rows*blocks]
	if f.pass.training {
		f.residual.Resize(rows, f.table.slotCount())
		f.scoreResidual.Resize(rows, blocks*kernel.Width)
		f.pass.levelGradient.Resize(1, f.table.biasCount)
	}
	f.pass.pool.Run(kernel.Panels(f.states.Cols), f.expandTask)
	f.pass.pool.Run(blocks, f.blockTask)
	kernel.Totals(f.generated.logProbability, f.generated.partials)
}

// expand fills the slots of a panel of columns.
func (f *fields) expand(_, panel int) {
	weights := f.generator().Weight.Panel(panel)
	bias := &f.generator().Bias.Panel(panel)[0]
	for _, l := range f.table.levelsOfPanel(panel) {
		to := &f.bySlot
		lane := l.column % kernel.Width
		*to.Bias.At(0, l.slot) = l.score * bias[lane]
		if l.bias >= 0 {
			*to.Bias.At(0, l.slot) += *f.pass.net.Levels.Bias.At(0, l.bias)
		}
		kernel.ScaleLane(to.Weight.Panel(l.slot/kernel.Width), l.slot%kernel.Width, weights, lane, l.score)
	}
}

func (f *fields) scoreBlock(thread, block int) {
	s := &f.generated
	first := f.table.blocks[block]
	last := f.table.blocks[block+1]
	for panel := first; panel < last; panel++ {
		f.pass.computeProduct(thread, s.logits.Panel(panel), &f.above().states, &f.bySlot, panel)
	}
	kernel.LevelSoftmax(&s.probabilities, &s.logits, s.partialsOf(block), first, last, f.scored)
	if !f.pass.training {
		return
	}
	byField := f.scoreResidual.Panel(block)
	clear(byField)
	for panel := first; panel < last; panel++ {
		kernel.Residuals(f.residual.Panel(panel), s.probabilities.Panel(panel), f.observedLevels.Words(panel), nil, nil)
		if scores := &f.table.orderedScores.Panel(panel)[0]; f.table.biasCount > 0 {
			kernel.AddScaledLanes(byField, &f.levelSums.Panel(panel)[0], f.residual.Panel(panel), scores)
		}
	}
}

// An ordered column's residual is its field's, and any other's that of the level that it switches on.
// The gradient for a level's bias is the sum of its residuals.
func (f *fields) residuals(dst kernel.Panel, panel int) {
	clear(dst)
	for column := panel * kernel.Width; column < min(f.states.Cols, (panel+1)*kernel.Width); column++ {
		levels := f.table.levelsOfColumns(column, column+1)
		from := f.residual.Panel(levels[len(levels)-1].slot / kernel.Width)
		if levels[0].bias >= 0 {
			from = f.scoreResidual.Panel(levels[0].block)
			for _, l := range levels {
				*f.pass.levelGradient.At(0, l.bias) = *f.levelSums.At(0, l.slot)
			}
		}
		kernel.ScaleLane(dst, column%kernel.Width, from, levels[0].slot%kernel.Width, 1)
	}
}

func (f *fields) variances(dst kernel.Panel, panel int, scale *kernel.Strip) {
	for row := range dst {
		means, squares := f.moments(row, panel)
		for lane, mean := range means {
			dst[row][lane] += scale[lane] * max(0, squares[lane]-mean*mean)
		}
	}
}

// moments returns the mean score and squared score of each column of a panel.
func (f *fields) moments(row, panel int) (means, squares kernel.Strip) {
	for _, l := range f.table.levelsOfPanel(panel) {
		weighted := l.score * *f.generated.probabilities.At(row, l.slot)
		means[l.column%kernel.Width] += weighted
		squares[l.column%kernel.Width] += l.score * weighted
	}
	return means, squares
}

// Adding w to the levels' logits adds Σ x·w − ln(1 + Σ p(e^w − 1)) over the fields to ln p(x).
func (f *fields) flipGains(flips *flipWorkspace) {
	flips.setGains(f.scores, &f.bySlot.Weight, func(dst []float32, rows []int32, factors kernel.Panel) {
		kernel.LevelLogSums(dst, &f.generated.probabilities, rows, factors, f.table.blocks)
	})
}

func (f *fields) expected(row int) (expected []float32) {
	for panel := range kernel.Panels(f.states.Cols) {
		means, _ := f.moments(row, panel)
		expected = append(expected, means[:]...)
	}
	for column, span := range f.table.spans {
		if span > 0 {
			expected[column] = expected[column]/span + 0.5
		}
	}
	return expected[:f.states.Cols]
}

func (f *fields) draw(row int, noise uint64) (example dataset.Row) {
	var probabilities []float32
	for _, field := range f.table.fields {
		probabilities = probabilities[:0]
		for _, l := range field.levels {
			probabilities = append(probabilities, *f.generated.probabilities.At(row, l.slot))
		}
		k := sampleIndex(probabilities, &noise)
		if l := field.levels[k]; l.bias >= 0 {
			example = append(example, dataset.Cell{Column: uint16(l.column), Value: uint16(k + 1)})
		} else if l.score > 0 {
			example = append(example, dataset.Cell{Column: uint16(l.column), Value: dataset.On})
		}
	}
	return example
}
