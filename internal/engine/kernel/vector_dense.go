//go:build go1.27 && goexperiment.simd

package kernel

import (
	"math"
	"simd"
	"unsafe"
)

func countLanes() int { return lanes() }

// AddProduct is the vector form of plainAddProduct. Two rows of dst share the loads of src.
func AddProduct(dst Panel, coefficients Coefficients, src Panel) {
	if isEmulated() || len(dst) == 0 || len(src) == 0 {
		plainAddProduct(dst, coefficients, src)
		return
	}
	_ = coefficients.Values[(len(dst)-1)*coefficients.OuterStride+(len(src)-1)*coefficients.InnerStride]
	n := lanes()
	innerBytes := 4 * coefficients.InnerStride
	for i := 0; i < len(dst); i += 2 {
		// An odd last row is computed twice, and both results are stored at the same address.
		second := min(i+1, len(dst)-1)
		first := address(&coefficients.Values[i*coefficients.OuterStride])
		secondOffset := 4 * (second - i) * coefficients.OuterStride
		for lane := 0; lane < Width; lane += 4 * n {
			var a2, a3, b2, b3 simd.Float32s
			outA := unsafe.Add(address(&dst[i]), 4*lane)
			outB := unsafe.Add(address(&dst[second]), 4*lane)
			a0 := load(outA, 0)
			a1 := load(outA, n)
			b0 := load(outB, 0)
			b1 := load(outB, n)
			if n <= 8 {
				a2 = load(outA, 2*n)
				a3 = load(outA, 3*n)
				b2 = load(outB, 2*n)
				b3 = load(outB, 3*n)
			}
			for k := range src {
				in := unsafe.Add(address(&src[k]), 4*lane)
				factorA := splatBits(*(*uint32)(unsafe.Add(first, k*innerBytes)))
				factorB := splatBits(*(*uint32)(unsafe.Add(first, k*innerBytes+secondOffset)))
				x := load(in, 0)
				a0 = x.MulAdd(factorA, a0)
				b0 = x.MulAdd(factorB, b0)
				x = load(in, n)
				a1 = x.MulAdd(factorA, a1)
				b1 = x.MulAdd(factorB, b1)
				if n <= 8 {
					x = load(in, 2*n)
					a2 = x.MulAdd(factorA, a2)
					b2 = x.MulAdd(factorB, b2)
					x = load(in, 3*n)
					a3 = x.MulAdd(factorA, a3)
					b3 = x.MulAdd(factorB, b3)
				}
			}
			store(outA, 0, a0)
			store(outA, n, a1)
			store(outB, 0, b0)
			store(outB, n, b1)
			if n <= 8 {
				store(outA, 2*n, a2)
				store(outA, 3*n, a3)
				store(outB, 2*n, b2)
				store(outB, 3*n, b3)
			}
		}
	}
	endVectors()
}

// AddDots is the vector form of plainAddDots. It is fastest with the longer panel as right.
func AddDots(sums *DotSums, remaining, right Panel) {
	if isEmulated() {
		plainAddDots(sums, remaining, right)
		return
	}
	n := lanes()
	partials := address(unsafe.SliceData(sums.partials[: len(remaining)*len(right)*n : len(sums.partials)]))
	for i := range remaining {
		for lane := 0; lane < Width; lane += 4 * n {
			var x2, x3 simd.Float32s
			out := unsafe.Add(partials, 4*n*i*len(right))
			factors := unsafe.Add(address(&remaining[i]), 4*lane)
			x0 := load(factors, 0)
			x1 := load(factors, n)
			if n <= 8 {
				x2 = load(factors, 2*n)
				x3 = load(factors, 3*n)
			}
			for j := range right {
				in := unsafe.Add(address(&right[j]), 4*lane)
				sum := load(in, n).MulAdd(x1, load(in, 0).MulAdd(x0, load(out, j*n)))
				if n <= 8 {
					sum = load(in, 3*n).MulAdd(x3, load(in, 2*n).MulAdd(x2, sum))
				}
				store(out, j*n, sum)
			}
		}
	}
	endVectors()
}

// SoftmaxLanes is the vector form of plainSoftmaxLanes.
func SoftmaxLanes(values Panel, scales, logNormalizers *Strip) {
	if isEmulated() {
		plainSoftmaxLanes(values, scales, logNormalizers)
		return
	}
	n := lanes()
	end := len(values) * Width
	base := address(&values[0])
	// Two vectors at a time hide the latency of the running maximum and sum.
	for lane := 0; lane < Width; lane += 2 * n {
		maximumA := load(base, lane)
		maximumB := load(base, lane+n)
		for k := lane + Width; k < end; k += Width {
			maximumA = selectLarger(load(base, k), maximumA)
			maximumB = selectLarger(load(base, k+n), maximumB)
		}
		one := splat(1)
		floor := splat(-softmaxFloor)
		r := newRangeReduction(splat(math.Log2E))
		p := expCoefficients{splat(exp1), splat(exp2), splat(exp3), splat(exp4)}
		totalA := splatBits(0)
		totalB := totalA
		for k := lane; k < end; k += Width {
			fraction, exponentBits := r.reduce(clampBelow(load(base, k).Sub(maximumA), floor))
			weight := scaleByExponent(p.pow2(fraction, one), exponentBits)
			totalA = totalA.Add(weight)
			store(base, k, weight)
			fraction, exponentBits = r.reduce(clampBelow(load(base, k+n).Sub(maximumB), floor))
			weight = scaleByExponent(p.pow2(fraction, one), exponentBits)
			totalB = totalB.Add(weight)
			store(base, k+n, weight)
		}
		store(address(logNormalizers), lane, maximumA.Add(log(splitExponent(totalA))))
		store(address(logNormalizers), lane+n, maximumB.Add(log(splitExponent(totalB))))
		scaleA := load(address(scales), lane).Div(totalA)
		scaleB := load(address(scales), lane+n).Div(totalB)
		for k := lane; k < end; k += Width {
			store(base, k, load(base, k).Mul(scaleA))
			store(base, k+n, load(base, k+n).Mul(scaleB))
		}
	}
	endVectors()
}

// selectLarger is Max without WebAssembly's costly rules for NaN.
func selectLarger(x, y simd.Float32s) simd.Float32s { return x.IfElse(x.Greater(y), y) }

// Softplus is the vector form of plainSoftplus.
func Softplus(logits, logNormalizers Panel) {
	if isEmulated() {
		plainSoftplus(logits, logNormalizers)
		return
	}
	end := len(logits) * Width
	values := panelAddress(logits, len(logits))
	normalizers := panelAddress(logNormalizers, len(logits))
	one := splat(1)
	limit := splat(-logitLimit)
	sign := simd.BroadcastUint32s(signBit)
	r := newRangeReduction(splat(math.Log2E))
	p := expCoefficients{splat(exp1), splat(exp2), splat(exp3), splat(exp4)}
	for k := 0; k < end; k += lanes() {
		fraction, exponentBits := r.reduce(clampBelow(withBits(load(values, k), sign), limit))
		store(normalizers, k, scaleByExponent(p.pow2(fraction, one), exponentBits))
	}
	zero := splatBits(0)
	for k := 0; k < end; k += lanes() {
		logit := load(values, k)
		odds := load(normalizers, k)
		isPositive := logit.Greater(zero)
		total := one.Add(odds)
		store(values, k, one.IfElse(isPositive, odds).Div(total))
		store(normalizers, k, logit.Masked(isPositive).Add(log(splitExponent(total))))
	}
	endVectors()
}

// SumSubsets is the vector form of plainSumSubsets.
func SumSubsets(dst, terms Panel) {
	n := lanes()
	base := panelAddress(dst, 1<<len(terms))
	for lane := 0; lane < Width; lane += 2 * n {
		store(base, lane, splatBits(0))
		store(base, lane+n, splatBits(0))
		for bit := range terms {
			termA := load(address(&terms[bit]), lane)
			termB := load(address(&terms[bit]), lane+n)
			half := Width << bit
			upper := unsafe.Add(base, 4*half)
			for k := lane; k < half; k += Width {
				store(upper, k, load(base, k).Add(termA))
				store(upper, k+n, load(base, k+n).Add(termB))
			}
		}
	}
	endVectors()
}

// FoldSubsets is the vector form of plainFoldSubsets.
func FoldSubsets(dst, values Panel) {
	n := lanes()
	base := panelAddress(values, 1<<len(dst))
	for bit := len(dst) - 1; bit >= 0; bit-- {
		half := Width << bit
		upper := unsafe.Add(base, 4*half)
		for lane := 0; lane < Width; lane += 2 * n {
			sumA := splatBits(0)
			sumB := sumA
			for k := lane; k < half; k += Width {
				a := load(upper, k)
				b := load(upper, k+n)
				sumA = sumA.Add(a)
				sumB = sumB.Add(b)
				store(base, k, load(base, k).Add(a))
				store(base, k+n, load(base, k+n).Add(b))
			}
			store(address(&dst[bit]), lane, sumA)
			store(address(&dst[bit]), lane+n, sumB)
		}
	}
	endVectors()
}

// MultiplyStrips is the vector form of plainMultiplyStrips.
func MultiplyStrips(dst, factors Panel, indices []int32) {
	for i, index := range indices[:len(dst)] {
		out := address(&dst[i])
		in := address(&factors[index])
		for k := 0; k < Width; k += lanes() {
			store(out, k, load(out, k).Mul(load(in, k)))
		}
	}
	endVectors()
}
