//go:build goexperiment.simd

package kernel

import (
	"math"
	"simd"
	"unsafe"
)

func normaliseLevels(probabilities, logits *Matrix, logs []Partial, first, last int, observedLevels *States) {
	rows := len(logs)
	stride := (logits.Rows + 1) * stripBytes
	depth := last - first
	from := panelAddress(logits.Panel(first), rows)
	to := panelAddress(probabilities.Panel(first), rows)
	_ = logits.Panel(last - 1)
	_ = probabilities.Panel(last - 1)
	for row := range logs {
		observed := observedFields(observedLevels, row, first, last)
		in := unsafe.Add(from, row*stripBytes)
		out := unsafe.Add(to, row*stripBytes)
		word := simd.BroadcastUint32s(observed)
		var sum, zero simd.Float32s
		one := splat(1)
		floor := splat(-softmaxFloor)
		r := newRangeReduction(splat(math.Log2E))
		p := expCoefficients{splat(exp1), splat(exp2), splat(exp3), splat(exp4)}
		for k := 0; k < Width; k += lanes() {
			if observed>>k == 0 { // as in most lanes of a table's last block
				for level := range depth {
					store(unsafe.Add(out, level*stride), k, zero)
				}
				continue
			}
			maximum := load(in, k)
			total := zero
			for level := 1; level < depth; level++ {
				logit := load(unsafe.Add(in, level*stride), k)
				maximum = logit.IfElse(logit.Greater(maximum), maximum)
			}
			for level := range depth {
				f, exponentBits := r.reduce(clampBelow(load(unsafe.Add(in, level*stride), k).Sub(maximum), floor))
				weight := scaleByExponent(p.pow2(f, one), exponentBits)
				total = total.Add(weight)
				store(unsafe.Add(out, level*stride), k, weight)
			}
			on := isOn(word, bitsFrom(k))
			scale := one.Div(total).Masked(on)
			for level := range depth {
				at := unsafe.Add(out, level*stride)
				store(at, k, load(at, k).Mul(scale))
			}
			sum = sum.Sub(maximum.Add(log(splitExponent(total))).Masked(on))
		}
		store(address(&logs[row].sum), 0, sum)
		store(address(&logs[row].excess), 0, zero)
	}
	endVectors()
}

// fieldsPerLog is how many fields of one lane share a logarithm: see factorsPerLog.
const fieldsPerLog = 16

// LevelLogSums sets dst[i] to Σ ln(1 + Σ m[rows[i]] × factors), the inner sum over a field's
// levels and the outer over the fields. Block b has the panels from blocks[b] up to blocks[b+1].
func LevelLogSums(dst []float32, m *Matrix, rows []int32, factors Panel, blocks []int) {
	var sums reductionBuffer
	n := lanes()
	table := panelAddress(factors, m.Panels())
	for i, row := range rows {
		from, stride := m.rowAt(int(row))
		var sum simd.Float32s
		one := splat(1)
		product := one
		shared := 0
		for b, p := 1, 0; b < len(blocks); b++ {
			s0 := one
			s1 := one
			s2 := one
			s3 := one
			s4 := one
			s5 := one
			s6 := one
			s7 := one
			for last := blocks[b]; p < last; p++ {
				x := unsafe.Add(from, p*stride)
				f := unsafe.Add(table, p*stripBytes)
				s0 = load(x, 0).MulAdd(load(f, 0), s0)
				s1 = load(x, n).MulAdd(load(f, n), s1)
				if n <= 8 {
					s2 = load(x, 2*n).MulAdd(load(f, 2*n), s2)
					s3 = load(x, 3*n).MulAdd(load(f, 3*n), s3)
				}
				if n <= 4 {
					s4 = load(x, 4*n).MulAdd(load(f, 4*n), s4)
					s5 = load(x, 5*n).MulAdd(load(f, 5*n), s5)
					s6 = load(x, 6*n).MulAdd(load(f, 6*n), s6)
					s7 = load(x, 7*n).MulAdd(load(f, 7*n), s7)
				}
			}
			product = product.Mul(s0.Mul(s1))
			if n <= 8 {
				product = product.Mul(s2.Mul(s3))
			}
			if n <= 4 {
				product = product.Mul(s4.Mul(s5).Mul(s6.Mul(s7)))
			}
			// Rounding can take a sum near 0 below it.
			shared += Width / n
			if shared == fieldsPerLog || b == len(blocks)-1 {
				sum = sum.Add(log(splitExponent(product.Abs())))
				product = one
				shared = 0
			}
		}
		sums.put(i, sum)
		if sums.needsFlush(i, len(rows)) {
			endVectors()
			sums.flush(dst[:len(rows)], i, n)
		}
	}
	endVectors()
}

// AddScaledLanes adds scales × src[r] to each dst[r], and sets sums to Σ src[r].
func AddScaledLanes(dst Panel, sums *Strip, src Panel, scales *Strip) {
	to := panelAddress(dst, len(dst))
	from := panelAddress(src, len(dst))
	for k := 0; k < Width; k += lanes() {
		var sum simd.Float32s
		scale := load(address(scales), k)
		for at := k; at < len(dst)*Width; at += Width {
			x := load(from, at)
			store(to, at, x.MulAdd(scale, load(to, at)))
			sum = sum.Add(x)
		}
		store(address(sums), k, sum)
	}
	endVectors()
}
