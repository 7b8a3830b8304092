package kernel

import "math"

// SoftmaxRows is the maximum row count of one Softmax.
const SoftmaxRows = 8

// A Softmax turns some rows of logits into probabilities, in place.
type Softmax struct {
	m           *Matrix
	first, rows int
	maxima      [SoftmaxRows]float32
}

// BeginSoftmax leaves the logits as they are. Afterwards they are in the cache, and cheap to read in any order.
func BeginSoftmax(m *Matrix, first, rows int) Softmax {
	s := Softmax{m: m, first: first, rows: rows}
	rowMaxima(s.maxima[:rows], m, first)
	return s
}

// Finish returns the logarithm of each row's normaliser.
func (s *Softmax) Finish() (logs [SoftmaxRows]float32) {
	var sums [SoftmaxRows]float32
	exponentiateRows(sums[:s.rows], s.m, s.first, s.maxima[:])
	for row, sum := range sums[:s.rows] {
		logs[row] = s.maxima[row] + float32(math.Log(float64(sum)))
		sums[row] = 1 / sum
	}
	scaleRows(s.m, s.first, sums[:s.rows])
	return logs
}
