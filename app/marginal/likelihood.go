package marginal

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset"
)

// A likelihood is ln p(data | θ) of a network of one hidden layer, summed over all hidden states.
//
// θ holds, for each column, its bias and then its weight from each unit; the units' biases come
// last. A column's logit is its bias + Σ (h − ½) w, so that flipping a unit only changes signs.
//
// Given the hidden state the columns are independent, so a row's probability is the product of those
// of its two halves. Halves repeat far more often than rows do, and each is computed once.
type likelihood struct {
	units, columns int
	rows           []distinctRow
	halves         []half
	// inputs[i][s] multiplies a column's i-th parameter in hidden state s: 1, and then h − ½.
	inputs [][]float64

	// The rest is scratch memory, indexed last by hidden state.
	on, off, residual      [][]float64
	prior, joint, expected []float64
}

type distinctRow struct {
	left, right *half
	count       float64
}

// A half is what a row holds in one half of the columns. A missing value is in neither list.
type half struct {
	on, off []int
	// By hidden state: the half's probability, and the posterior number of rows that have both.
	probability, expected []float64
}

func newLikelihood(data *dataset.Set, units int) *likelihood {
	states := 1 << units
	l := &likelihood{
		units: units, columns: data.Columns, inputs: newMatrix(1+units, states),
		on: newMatrix(data.Columns, states), off: newMatrix(data.Columns, states), residual: newMatrix(data.Columns, states),
		prior: make([]float64, states), joint: make([]float64, states), expected: make([]float64, states),
	}
	for s := range states {
		l.inputs[0][s] = 1
		for j := range units {
			l.inputs[1+j][s] = float64(s>>j&1) - 0.5
		}
	}
	l.countDistinctRows(data.Rows)
	return l
}

func newMatrix(rows, columns int) [][]float64 {
	t := make([][]float64, rows)
	for i := range t {
		t[i] = make([]float64, columns)
	}
	return t
}

// countDistinctRows counts the distinct rows, and lists their distinct halves.
func (l *likelihood) countDistinctRows(rows []dataset.Row) {
	type values [MaxColumns]uint16
	type part struct {
		from, to int
		values   values
	}
	halves := map[part]*half{}
	rowIndices := map[values]int{}
	internHalf := func(row values, from, to int) *half {
		key := part{from: from, to: to}
		copy(key.values[:], row[from:to])
		if halves[key] == nil {
			h := &half{probability: make([]float64, len(l.prior)), expected: make([]float64, len(l.prior))}
			for column := from; column < to; column++ {
				switch row[column] {
				case dataset.On:
					h.on = append(h.on, column)
				case 0:
					h.off = append(h.off, column)
				}
			}
			halves[key] = h
			l.halves = append(l.halves, *h)
		}
		return halves[key]
	}
	for _, cells := range rows {
		var row values
		for _, cell := range cells {
			row[cell.Column] = cell.Value
		}
		if _, seen := rowIndices[row]; !seen {
			rowIndices[row] = len(l.rows)
			l.rows = append(l.rows, distinctRow{left: internHalf(row, 0, l.columns/2), right: internHalf(row, l.columns/2, l.columns)})
		}
		l.rows[rowIndices[row]].count++
	}
}

func (l *likelihood) countParameters() int { return l.columns*(1+l.units) + l.units }

func (l *likelihood) isBias(i int) bool { return i%(1+l.units) == 0 || i >= l.columns*(1+l.units) }

// evaluate returns the log-likelihood, and stores its gradient.
func (l *likelihood) evaluate(theta, gradient []float64) float64 {
	l.computeStateProbabilities(theta)
	var sum float64
	clear(l.expected)
	for _, row := range l.rows {
		// p(v) = Σ p(h) p(left | h) p(right | h), and each term's share is the posterior of its h.
		joint := l.joint
		left := row.left
		right := row.right
		var p float64
		for s, prior := range l.prior {
			joint[s] = prior * left.probability[s] * right.probability[s]
			p += joint[s]
		}
		sum += row.count * math.Log(p)
		scale := row.count / p
		for s, term := range joint {
			left.expected[s] += scale * term
			right.expected[s] += scale * term
			l.expected[s] += scale * term
		}
	}
	l.computeGradient(theta, gradient)
	return sum
}

// computeStateProbabilities computes, for every hidden state, its prior and the probability of each half.
func (l *likelihood) computeStateProbabilities(theta []float64) {
	for column, on := range l.on {
		clear(on)
		for i, input := range l.inputs {
			floats.AddScaled(on, theta[column*len(l.inputs)+i], input)
		}
		for s, logit := range on {
			on[s], l.off[column][s] = computeSigmoids(logit)
		}
	}
	l.prior[0] = 1
	for j, bias := range theta[len(theta)-l.units:] {
		on, off := computeSigmoids(bias)
		for s, p := range l.prior[:1<<j] {
			l.prior[s] = p * off
			l.prior[s|1<<j] = p * on
		}
	}
	for _, h := range l.halves {
		clear(h.expected)
		copy(h.probability, l.inputs[0])
		for _, column := range h.on {
			floats.Mul(h.probability, l.on[column])
		}
		for _, column := range h.off {
			floats.Mul(h.probability, l.off[column])
		}
	}
}

// computeGradient uses Fisher's identity: the gradient of ln p(v) is the posterior mean of that of ln p(v, h).
func (l *likelihood) computeGradient(theta, gradient []float64) {
	for _, residual := range l.residual {
		clear(residual)
	}
	for _, h := range l.halves {
		for _, column := range h.on {
			for s, off := range l.off[column] {
				l.residual[column][s] += h.expected[s] * off
			}
		}
		for _, column := range h.off {
			for s, on := range l.on[column] {
				l.residual[column][s] -= h.expected[s] * on
			}
		}
	}
	for column, residual := range l.residual {
		for i, input := range l.inputs {
			gradient[column*len(l.inputs)+i] = floats.Dot(residual, input)
		}
	}
	examples := floats.Sum(l.expected)
	first := len(theta) - l.units
	for j, bias := range theta[first:] {
		on, _ := computeSigmoids(bias)
		gradient[first+j] = floats.Dot(l.expected, l.inputs[1+j]) + examples*(0.5-on)
	}
}

// computeSigmoids returns σ(x) and σ(−x). Taking the second from 1 would round it to 0 for a large x.
func computeSigmoids(x float64) (on, off float64) {
	odds := math.Exp(-x)
	on = 1 / (1 + odds)
	return on, odds * on
}
