//go:build goexperiment.simd

package kernel

import (
	"math"
	"simd"
	"slices"
	"unsafe"
)

// These kernels follow one row of a matrix through all its panels.

// rowAt returns the address of a row's first strip and the bytes from one strip to the next.
func (m *Matrix) rowAt(row int) (address, int) {
	return address(&m.Panel(0)[row]), (m.Rows + 1) * stripBytes
}

// The kernels of the softmax take several rows through the panels together, since each panel lies on other pages of memory.

func rowMaxima(dst []float32, m *Matrix, first int) {
	var maxima reductionBuffer
	last := m.Panels() - 1
	for row := range dst {
		dst[row] = slices.Max(m.Panel(last)[first+row][:m.Used(last)])
	}
	from, stride := m.rowAt(first)
	for row, starts := 0, newWeights(dst, len(dst)); row < len(dst); row++ {
		store(address(&maxima[row]), 0, splatBits(starts.bits(row)))
	}
	for p := range last {
		for row := range dst {
			in := unsafe.Add(from, p*stride+row*stripBytes)
			maximum := load(address(&maxima[row]), 0)
			for k := 0; k < Width; k += lanes() {
				x := load(in, k)
				maximum = x.IfElse(x.Greater(maximum), maximum)
			}
			store(address(&maxima[row]), 0, maximum)
		}
	}
	endVectors()
	for row := range dst {
		dst[row] = slices.Max(maxima[row][:lanes()])
	}
}

func exponentiateRows(sums []float32, m *Matrix, first int, maxima []float32) {
	var totals reductionBuffer
	from, stride := m.rowAt(first)
	shifts := newWeights(maxima, len(sums))
	one := splat(1)
	floor := splat(-softmaxFloor)
	r := newRangeReduction(splat(math.Log2E))
	e := expCoefficients{splat(exp1), splat(exp2), splat(exp3), splat(exp4)}
	for p := range m.Panels() {
		mask := unsafe.Add(address(&usedLanes), 4*(Width-m.Used(p)))
		for row := range sums {
			at := unsafe.Add(from, p*stride+row*stripBytes)
			maximum := splatBits(shifts.bits(row))
			total := load(address(&totals[row]), 0)
			for k := 0; k < Width; k += lanes() {
				f, exponentBits := r.reduce(clampAbove(clampBelow(load(at, k).Sub(maximum), floor), one))
				weight := scaleByExponent(e.pow2(f, one), exponentBits).Mul(load(mask, k))
				total = total.Add(weight)
				store(at, k, weight)
			}
			store(address(&totals[row]), 0, total)
		}
	}
	endVectors()
	totals.flush(sums, 0, lanes())
}

func scaleRows(m *Matrix, first int, factors []float32) {
	from, stride := m.rowAt(first)
	scales := newWeights(factors, len(factors))
	for p := range m.Panels() {
		for row := range factors {
			at := unsafe.Add(from, p*stride+row*stripBytes)
			scale := splatBits(scales.bits(row))
			for k := 0; k < Width; k += lanes() {
				store(at, k, load(at, k).Mul(scale))
			}
		}
	}
	endVectors()
}

// FlipFactors sets on to exp(w) − 1 and off to exp(−w) − 1, for a row w of m.
func FlipFactors(on, off Panel, m *Matrix, row int) {
	if isEmulated() {
		plainFlipFactors(on, off, m, row)
		return
	}
	panels := m.Panels()
	from, stride := m.rowAt(row)
	toOn := panelAddress(on, panels)
	toOff := panelAddress(off, panels)
	one := splat(1)
	upperLimit := splat(factorLimit)
	lowerLimit := splat(-factorLimit)
	r := newRangeReduction(splat(math.Log2E))
	e := expCoefficients{splat(exp1), splat(exp2), splat(exp3), splat(exp4)}
	for k := 0; k < panels*Width; k += lanes() {
		f, exponentBits := r.reduce(clampAbove(clampBelow(load(unsafe.Add(from, int(uint(k)/Width)*stride), k&(Width-1)), lowerLimit), upperLimit))
		store(toOn, k, scaleByExponent(e.pow2(f, one), exponentBits))
	}
	for k := 0; k < panels*Width; k += lanes() {
		odds := load(toOn, k)
		store(toOn, k, odds.Sub(one))
		store(toOff, k, one.Div(odds).Sub(one))
	}
	endVectors()
}

// factorsPerLog is how many factors of one lane share a logarithm. Their product saturates at e^±88,
// which takes a sum of many hundreds of nats over their panels.
const factorsPerLog = 128

// LogProducts sets dst[i] to Σ ln(1 + m[rows[i]] × factors). Two rows at a time share the loads of the factors.
func LogProducts(dst []float32, m *Matrix, rows []int32, factors Panel) {
	if isEmulated() {
		plainLogProducts(dst, m, rows, factors)
		return
	}
	var sums reductionBuffer
	n := lanes()
	panels := m.Panels()
	stride := (m.Rows + 1) * stripBytes
	table := panelAddress(factors, panels)
	first := m.Panel(0)
	for i := 0; i < len(rows); i += 2 {
		x := address(&first[rows[i]])
		y := address(&first[rows[min(i+1, len(rows)-1)]])
		xSum := splatBits(0)
		ySum := splatBits(0)
		one := splat(1)
		for p := 0; p < panels; {
			s := one
			t := one
			for last := min(panels, p+factorsPerLog*n/Width); p < last; p++ {
				f := unsafe.Add(table, p*stripBytes)
				a := unsafe.Add(x, p*stride)
				b := unsafe.Add(y, p*stride)
				f0 := load(f, 0)
				f1 := load(f, n)
				u := load(a, 0).MulAdd(f0, one).Mul(load(a, n).MulAdd(f1, one))
				v := load(b, 0).MulAdd(f0, one).Mul(load(b, n).MulAdd(f1, one))
				if n <= 8 {
					f0 = load(f, 2*n)
					f1 = load(f, 3*n)
					u = u.Mul(load(a, 2*n).MulAdd(f0, one)).Mul(load(a, 3*n).MulAdd(f1, one))
					v = v.Mul(load(b, 2*n).MulAdd(f0, one)).Mul(load(b, 3*n).MulAdd(f1, one))
				}
				if n <= 4 {
					s = s.Mul(u)
					t = t.Mul(v)
					f0 = load(f, 4*n)
					f1 = load(f, 5*n)
					u = load(a, 4*n).MulAdd(f0, one).Mul(load(a, 5*n).MulAdd(f1, one))
					v = load(b, 4*n).MulAdd(f0, one).Mul(load(b, 5*n).MulAdd(f1, one))
					f0 = load(f, 6*n)
					f1 = load(f, 7*n)
					u = u.Mul(load(a, 6*n).MulAdd(f0, one)).Mul(load(a, 7*n).MulAdd(f1, one))
					v = v.Mul(load(b, 6*n).MulAdd(f0, one)).Mul(load(b, 7*n).MulAdd(f1, one))
				}
				s = s.Mul(u)
				t = t.Mul(v)
			}
			xSum = xSum.Add(log(splitExponent(s)))
			ySum = ySum.Add(log(splitExponent(t)))
		}
		sums.put(i, xSum)
		sums.put(i+1, ySum)
		if sums.needsFlush(i+1, len(rows)) {
			endVectors()
			sums.flush(dst[:len(rows)], i, n)
		}
	}
	endVectors()
}

// Dots sets dst[i] to m[rows[i]] · vector.
func Dots(dst []float32, m *Matrix, rows []int32, vector Panel) {
	if isEmulated() {
		plainDots(dst, m, rows, vector)
		return
	}
	var sums reductionBuffer
	n := lanes()
	panels := m.Panels()
	table := panelAddress(vector, panels)
	for i, row := range rows {
		from, stride := m.rowAt(int(row))
		var sum simd.Float32s
		for p := range panels {
			x := unsafe.Add(from, p*stride)
			f := unsafe.Add(table, p*stripBytes)
			a := load(x, n).MulAdd(load(f, n), load(x, 0).Mul(load(f, 0)))
			if n <= 8 {
				a = load(x, 3*n).MulAdd(load(f, 3*n), load(x, 2*n).MulAdd(load(f, 2*n), a))
			}
			if n <= 4 {
				a = load(x, 5*n).MulAdd(load(f, 5*n), load(x, 4*n).MulAdd(load(f, 4*n), a))
				a = load(x, 7*n).MulAdd(load(f, 7*n), load(x, 6*n).MulAdd(load(f, 6*n), a))
			}
			sum = sum.Add(a)
		}
		sums.put(i, sum)
		if sums.needsFlush(i, len(rows)) {
			endVectors()
			sums.flush(dst[:len(rows)], i, n)
		}
	}
	endVectors()
}
