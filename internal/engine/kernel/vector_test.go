//go:build goexperiment.simd

package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// A kernelInputs holds inputs of odd sizes for one panel: the last of its matrices, which is part padding.
type kernelInputs struct {
	random                        *rand.Rand
	rows, cols, p, used           int
	logits, probabilities, values Matrix
	states                        *States
	scales                        []float32
}

func forOddSizes(t *testing.T, check func(c kernelInputs)) {
	t.Helper()
	for i, size := range [][2]int{{1, 1}, {3, 17}, {7, 32}, {33, 37}, {9, 40}, {9, 41}, {101, 131}, {5, 1100}} {
		c := kernelInputs{random: rand.New(rand.NewPCG(uint64(i), 0)), rows: size[0], cols: size[1], p: Panels(size[1]) - 1}
		c.logits = randomMatrix(c.random, c.rows, c.cols, 8)
		c.values = randomMatrix(c.random, c.rows, c.cols, 1)
		c.probabilities = NewMatrix(c.rows, c.cols)
		c.states = randomStates(c.random, c.rows, c.cols, 0.3)
		c.used = c.logits.Used(c.p)
		for p := range c.probabilities.Panels() {
			plainSigmoid(c.probabilities.Panel(p), make([]Partial, c.rows), c.values.Panel(p), c.values.Used(p))
		}
		for range c.rows {
			c.scales = append(c.scales, float32(c.random.NormFloat64()))
		}
		check(c)
	}
}

// assertFormsAgree runs a kernel in both forms, each on its own copy of a matrix, and compares the copies.
func assertFormsAgree(t *testing.T, name string, start Matrix, vector, plain func(m *Matrix)) {
	t.Helper()
	actual := start.Clone()
	expected := start.Clone()
	vector(&actual)
	plain(&expected)
	for i := range expected.strips {
		assertNear(t, name, actual.strips[i][:], expected.strips[i][:])
	}
}

func TestSumsMatchPlain(t *testing.T) {
	forOddSizes(t, func(c kernelInputs) {
		src := c.logits.Panel(c.p)
		narrow := c.used <= narrowWidth
		for _, weights := range [][]float32{nil, c.scales} {
			assertFormsAgree(t, "weighted rows", c.values,
				func(m *Matrix) { AddWeightedRows(&m.Panel(0)[0], src, weights) },
				func(m *Matrix) { plainAddWeightedRows(&m.Panel(0)[0], src, weights) })
		}
		assertFormsAgree(t, "outer product", c.values,
			func(m *Matrix) { subtractOuter(m.Panel(0), c.scales, &src[0]) },
			func(m *Matrix) { plainSubtractOuter(m.Panel(0), c.scales, &src[0]) })
		assertFormsAgree(t, "add", c.values, func(m *Matrix) { Add(m.Panel(0), src) }, func(m *Matrix) { plainAdd(m.Panel(0), src) })
		entries := []Entry{{0, int32(c.rows - 1), 0.5}, {int32(c.rows - 1), 0, -2}}
		assertFormsAgree(t, "entries", c.values,
			func(m *Matrix) { addEntries(m.Panel(0), src, entries, 0) }, func(m *Matrix) { plainAddEntries(m.Panel(0), src, entries, 0) })

		var byColumn States
		byColumn.Transpose(c.states)
		byColumn.Index()
		assertFormsAgree(t, "row sums", randomMatrix(c.random, c.cols, Width, 1),
			func(m *Matrix) {
				sumRows(m.Panel(0), c.logits.paddedPanel(c.p), byColumn.offsets, byColumn.starts, &src[0], narrow)
			},
			func(m *Matrix) {
				plainSumRows(m.Panel(0), c.logits.paddedPanel(c.p), byColumn.offsets, byColumn.starts, &src[0])
			})

		rounded := make([]halfStrip, (c.rows+groupRows)/groupRows*groupRows)
		steps := Strip{}
		roundRows(rounded, &steps, src, narrow)
		plainRounded := slices.Clone(rounded)
		plainSteps := Strip{}
		plainRoundRows(plainRounded, &plainSteps, src)
		for row := range src {
			var actual, expected [1]Strip
			list := []int32{-int32(row) * halfBytes}
			plainSumRounded(actual[:], rounded, list, []int32{0, 1}, &steps, &zeros)
			plainSumRounded(expected[:], plainRounded, list, []int32{0, 1}, &plainSteps, &zeros)
			for lane, step := range plainSteps {
				if math.Abs(float64(actual[0][lane]-expected[0][lane])) > 1.01*float64(step) {
					t.Fatalf("row %d, lane %d is rounded to %v, and plainly to %v", row, lane, actual[0][lane], expected[0][lane])
				}
			}
		}
		actual := make([]halfStrip, len(rounded)/groupRows*subsets)
		expected := make([]halfStrip, len(rounded)/groupRows*subsets)
		tabulate(actual, rounded, narrow)
		plainTabulate(expected, rounded)
		if !slices.Equal(actual, expected) {
			t.Error("the tables differ")
		}
		offsets := []int32{0, -halfBytes, -3 * halfBytes, -2 * halfBytes}
		starts := []int32{0, 0, listStep}
		for _, bias := range []*Strip{nil, &src[0]} {
			assertFormsAgree(t, "rounded sums", randomMatrix(c.random, 2, Width, 1),
				func(m *Matrix) { sumRounded(m.Panel(0), rounded, offsets, starts, &steps, bias, narrow) },
				func(m *Matrix) { plainSumRounded(m.Panel(0), rounded, offsets, starts, &steps, bias) })
		}
	})
}

func TestUnitKernelsMatchPlain(t *testing.T) {
	forOddSizes(t, func(c kernelInputs) {
		logits := c.logits.Panel(c.p)
		probabilities := c.probabilities.Panel(c.p)
		words := c.states.Words(c.p)
		actualLogs := make([]Partial, c.rows)
		expectedLogs := make([]Partial, c.rows)
		assertFormsAgree(t, "sigmoid", c.values,
			func(m *Matrix) { Sigmoid(m.Panel(c.p), actualLogs, logits, c.used) },
			func(m *Matrix) { plainSigmoid(m.Panel(c.p), expectedLogs, logits, c.used) })
		AddMasked(actualLogs, logits, words)
		plainAddMasked(expectedLogs, logits, words)
		actual := make([]float32, c.rows)
		expected := make([]float32, c.rows)
		Totals(actual, actualLogs)
		plainTotals(expected, expectedLogs)
		assertNear(t, "log-probability", actual, expected)

		for _, scales := range [][]float32{nil, c.scales} {
			assertFormsAgree(t, "residuals", c.values,
				func(m *Matrix) { Residuals(m.Panel(c.p), probabilities, words, scales, c.scales) },
				func(m *Matrix) { plainResiduals(m.Panel(c.p), probabilities, words, scales, c.scales) })
			assertFormsAgree(t, "variances", c.values,
				func(m *Matrix) { AddVariances(m.Panel(c.p), probabilities, scales, &logits[0]) },
				func(m *Matrix) { plainAddVariances(m.Panel(c.p), probabilities, scales, &logits[0]) })
		}
		actualRatios := LogRatios(probabilities, c.probabilities.Panel(0), words)
		expectedRatios := plainLogRatios(probabilities, c.probabilities.Panel(0), words)
		assertNear(t, "log ratios", actualRatios[:], expectedRatios[:])

		rowKeys := make([]uint32, c.rows)
		colKeys := make([]uint32, c.used)
		for _, keys := range [][]uint32{rowKeys, colKeys} {
			for i := range keys {
				keys[i] = c.random.Uint32()
			}
		}
		actualBits := make([]uint32, c.rows)
		expectedBits := make([]uint32, c.rows)
		Draw(actualBits, probabilities, rowKeys, colKeys)
		plainDraw(expectedBits, probabilities, rowKeys, colKeys)
		if !slices.Equal(actualBits, expectedBits) {
			t.Errorf("drew %x, expected %x", actualBits, expectedBits)
		}
	})
}

func TestRowKernelsMatchPlain(t *testing.T) {
	forOddSizes(t, func(c kernelInputs) {
		row := c.rows - 1
		first := c.rows / 3
		count := min(SoftmaxRows, c.rows-c.rows/3)
		actualTops := make([]float32, count)
		maxima := make([]float32, count)
		actualSums := make([]float32, count)
		sums := make([]float32, count)
		rowMaxima(actualTops, &c.logits, first)
		plainRowMaxima(maxima, &c.logits, first)
		assertNear(t, "maxima", actualTops, maxima)
		assertFormsAgree(t, "exponentials", c.logits,
			func(m *Matrix) { exponentiateRows(actualSums, m, first, maxima) }, func(m *Matrix) { plainExponentiateRows(sums, m, first, maxima) })
		assertNear(t, "their sums", actualSums, sums)
		assertFormsAgree(t, "scaled rows", c.logits, func(m *Matrix) { scaleRows(m, first, sums) }, func(m *Matrix) { plainScaleRows(m, first, sums) })

		panels := c.logits.Panels()
		assertFormsAgree(t, "flip factors", NewMatrix(panels, 2*Width),
			func(m *Matrix) { FlipFactors(m.Panel(0), m.Panel(1), &c.logits, row) },
			func(m *Matrix) { plainFlipFactors(m.Panel(0), m.Panel(1), &c.logits, row) })

		on := make(Panel, panels)
		off := make(Panel, panels)
		plainFlipFactors(on, off, &c.values, 0)
		rows := append(slices.Repeat([]int32{int32(row), 0, 0}, 3), 0, int32(row))
		actual := make([]float32, 11)
		expected := make([]float32, 11)
		LogProducts(actual, &c.probabilities, rows, on)
		plainLogProducts(expected, &c.probabilities, rows, on)
		assertNear(t, "log products", actual, expected)
		Dots(actual, &c.values, rows, off)
		plainDots(expected, &c.values, rows, off)
		assertNear(t, "dots", actual, expected)
	})
}

func TestWeightKernelsMatchPlain(t *testing.T) {
	forOddSizes(t, func(c kernelInputs) {
		// The four panels of one matrix stand for the weights, both moments and the gradient.
		step := Step{Rate: 0.1, Precision: 0.3, Decay: 0.02}
		start := randomMatrix(c.random, c.rows, 4*Width, 1)
		copy(start.Panel(2), c.probabilities.Panel(0))
		for _, precisions := range []Panel{nil, c.probabilities.Panel(c.p)} {
			assertFormsAgree(t, "adam", start,
				func(m *Matrix) { adam(m.Panel(0), m.Panel(1), m.Panel(2), m.Panel(3), precisions, Width, step) },
				func(m *Matrix) { plainAdam(m.Panel(0), m.Panel(1), m.Panel(2), m.Panel(3), precisions, Width, step) })
		}

		fisher := c.probabilities.Panel(c.p)
		weights := c.values.Panel(c.p)
		assertFormsAgree(t, "weight costs", start,
			func(m *Matrix) { WeightCosts(m.Panel(0), m.Panel(1), fisher, weights, 0.1) },
			func(m *Matrix) { plainWeightCosts(m.Panel(0), m.Panel(1), fisher, weights, 0.1) })
		actualShares, actualSquares := EffectiveCount(fisher, weights, 0.1)
		expectedShares, expectedSquares := plainEffectiveCount(fisher, weights, 0.1)
		assertNear(t, "determined", []float32{actualShares, actualSquares}, []float32{expectedShares, expectedSquares})
	})
}

func TestLogProductsSaturateInsteadOfOverflowing(t *testing.T) {
	probabilities := NewMatrix(1, 4000)
	weights := NewMatrix(1, 4000)
	probabilities.SetRow(0, slices.Repeat([]float32{1}, 4000))
	weights.SetRow(0, slices.Repeat([]float32{1000}, 4000))
	on := make(Panel, weights.Panels())
	off := make(Panel, weights.Panels())
	FlipFactors(on, off, &weights, 0)
	var up, down [1]float32
	LogProducts(up[:], &probabilities, []int32{0}, on)
	LogProducts(down[:], &probabilities, []int32{0}, off)
	if !(up[0] > 500 && down[0] < -500) || math.IsInf(float64(up[0]-down[0]), 0) {
		t.Errorf("actual %v and %v, expected large finite sums of opposite signs", up, down)
	}
}
