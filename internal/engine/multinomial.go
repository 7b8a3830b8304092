package engine

import (
	"math"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// DocumentWords is the length of a sampled document, which the model does not define.
const DocumentWords = 30

// multinomial draws each word of a document from softmax(a). A word that occurs is on in the
// states, which hold its further occurrences as an extra entry.
type multinomial struct {
	*layer
	// documents holds the documents that are observed and not yet scored.
	documents              []dataset.Row
	lengths                []float32
	logitTask, softmaxTask func(thread, index int)
}

func newMultinomial(l *layer) *multinomial {
	m := &multinomial{layer: l}
	m.logitTask = m.sumLogits
	m.softmaxTask = m.normalise
	return m
}

func (m *multinomial) observe(first, last int, example dataset.Row, _ uint64) {
	var words float32
	for _, cell := range example {
		m.states.Flip(first, int(cell.Column))
		words += float32(cell.Value)
		if cell.Value > 1 {
			m.addExtra(first, cell.Column, float32(cell.Value-1))
		}
	}
	m.repeatRow(first, last)
	m.lengths = kernel.Resized(m.lengths, m.states.Rows)
	m.documents = kernel.Resized(m.documents, m.states.Rows)
	for row := first; row < last; row++ {
		m.lengths[row] = words
		m.documents[row] = example
	}
}

func (m *multinomial) score(bool) {
	rows := m.states.Rows
	m.lengths = kernel.Resized(m.lengths, rows)
	m.documents = kernel.Resized(m.documents, rows)
	m.generated.probabilities.Resize(rows, m.states.Cols)
	m.generated.logProbability = kernel.Resized(m.generated.logProbability, rows)
	m.pass.pool.Run(m.generated.probabilities.Panels(), m.logitTask)
	m.pass.pool.Run((rows+kernel.SoftmaxRows-1)/kernel.SoftmaxRows, m.softmaxTask)
}

// sumLogits writes the logits into the probability matrix, since two matrices of a large vocabulary would not fit the caches.
func (m *multinomial) sumLogits(thread, panel int) {
	m.pass.computeProduct(thread, m.generated.probabilities.Panel(panel), &m.above().states, m.generator(), panel)
}

// normalise computes Σ count × ln softmax(a).
func (m *multinomial) normalise(_, task int) {
	first := task * kernel.SoftmaxRows
	last := min(m.states.Rows, (task+1)*kernel.SoftmaxRows)
	values := &m.generated.probabilities
	scores := m.generated.logProbability[first:last]
	softmax := kernel.BeginSoftmax(values, first, last-first)
	for i, document := range m.documents[first:last] {
		var sum float32
		for _, cell := range document {
			sum += float32(cell.Value) * *values.At(first+i, int(cell.Column))
		}
		scores[i] = sum
	}
	clear(m.documents[first:last])
	normalisers := softmax.Finish()
	for i := range scores {
		scores[i] -= m.lengths[first+i] * normalisers[i]
	}
}

func (m *multinomial) residuals(dst kernel.Panel, panel int) {
	kernel.Residuals(dst, m.generated.probabilities.Panel(panel), m.states.Words(panel), nil, m.lengths)
	for _, e := range m.extraIn(panel) {
		dst[e.Col][e.Row%kernel.Width] += e.Value
	}
}

func (m *multinomial) variances(dst kernel.Panel, panel int, scale *kernel.Strip) {
	kernel.AddVariances(dst, m.generated.probabilities.Panel(panel), m.lengths, scale)
}

// Adding w to the logits adds x·w − n ln(1 + Σ p(e^w − 1)) to ln p of n words.
func (m *multinomial) flipGains(f *flipWorkspace) {
	f.setGains(m.states.Extra, &m.generator().Weight, func(dst []float32, rows []int32, factors kernel.Panel) {
		kernel.Dots(dst, &m.generated.probabilities, rows, factors)
		for i, row := range rows {
			dst[i] = m.lengths[row] * float32(math.Log1p(max(float64(dst[i]), -1+1e-6)))
		}
	})
}

func (m *multinomial) expected(row int) []float32 { return m.generated.probabilities.Row(nil, row) }

func (m *multinomial) draw(row int, noise uint64) (example dataset.Row) {
	probabilities := m.expected(row)
	counts := make([]uint16, len(probabilities))
	for range DocumentWords {
		counts[sampleIndex(probabilities, &noise)]++
	}
	for word, count := range counts {
		if count > 0 {
			example = append(example, dataset.Cell{Column: uint16(word), Value: count})
		}
	}
	return example
}
