package engine

import (
	"math"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// bernoulli switches each column on with probability σ(a). A missing value is off in the states,
// which hold its imputed value as an extra entry.
type bernoulli struct{ *layer }

func (b bernoulli) observe(first, last int, example dataset.Row, noise uint64) {
	if complete := binarize(b.states.RowWords(first), b.states.Rows, example, noise); !complete {
		for _, cell := range example {
			if cell.Value == dataset.Missing {
				b.states.Flip(first, int(cell.Column))
				b.pass.addMissing(first, cell.Column)
			}
		}
	}
	b.repeatRow(first, last)
}

// binarize switches each cell on with its probability, and reports whether none was missing.
// It leaves missing cells on.
func binarize(words []uint32, stride int, example dataset.Row, noise uint64) (complete bool) {
	// Cells ascend, so a word is built up in a register, and never read back.
	var (
		values, panel uint16
		word          uint32
	)
	for _, cell := range example {
		word &= uint32((int32(cell.Column/kernel.Width^panel) - 1) >> 31) // zero in a new panel, without a branch
		panel = cell.Column / kernel.Width
		word |= drawCell(cell, &noise) << (cell.Column % kernel.Width)
		words[int(panel)*stride] = word
		values |= cell.Value
	}
	return values != dataset.Missing
}

// drawCell returns 1 if a grey cell is sampled as on, and otherwise 0.
func drawCell(cell dataset.Cell, noise *uint64) uint32 {
	return uint32((nextRandom(noise)*dataset.On>>32 - uint64(cell.Value)) >> 63)
}

func (b bernoulli) score(predict bool) {
	job := b.generativeJob()
	if !predict && len(b.states.Extra) > 0 {
		b.byUnit.Transpose(&b.states)
		job.masked = true
		job.identicalRows = false
	}
	b.pass.runSigmoids(job)
}

func (b bernoulli) residuals(dst kernel.Panel, panel int) {
	kernel.Residuals(dst, b.generated.probabilities.Panel(panel), b.states.Words(panel), nil, nil)
	for _, missing := range b.extraIn(panel) {
		dst[missing.Col][missing.Row%kernel.Width] = 0
	}
}

func (b bernoulli) variances(dst kernel.Panel, panel int, scale *kernel.Strip) {
	kernel.AddVariances(dst, b.generated.probabilities.Panel(panel), nil, scale)
}

// Adding w to the logits adds x·w − Σ ln(1 + p(e^w − 1)) to ln p(x).
func (b bernoulli) flipGains(f *flipWorkspace) {
	f.setGains(nil, &b.generator().Weight, func(dst []float32, rows []int32, factors kernel.Panel) {
		kernel.LogProducts(dst, &b.generated.probabilities, rows, factors)
	})
}

func (b bernoulli) expected(row int) []float32 { return b.generated.probabilities.Row(nil, row) }

func (b bernoulli) draw(row int, noise uint64) dataset.Row {
	b.sampledRow = kernel.Resized(b.sampledRow, b.states.Cols)
	probabilities := &b.generated.probabilities
	on := 0
	for panel := range probabilities.Panels() {
		for lane, p := range probabilities.Panel(panel)[row][:probabilities.Used(panel)] {
			b.sampledRow[on] = dataset.Cell{Column: uint16(panel*kernel.Width + lane), Value: dataset.On}
			on += int(math.Float32bits(nextUniform(&noise)-p) >> 31) // a branch here could not be predicted
		}
	}
	return append(dataset.Row(nil), b.sampledRow[:on]...)
}
