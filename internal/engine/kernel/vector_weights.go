//go:build goexperiment.simd

package kernel

import "simd"

func adam(value, first, second, gradient, precisions Panel, used int, step Step) {
	if isEmulated() {
		plainAdam(value, first, second, gradient, precisions, used, step)
		return
	}
	rows := len(gradient)
	ws := panelAddress(value, rows)
	ms := panelAddress(first, rows)
	vs := panelAddress(second, rows)
	gs := panelAddress(gradient, rows)
	// Without per-weight precisions, a zero mask makes every load read Ones.
	ps := address(&Ones)
	precisionMask := 0
	if precisions != nil {
		ps = panelAddress(precisions, rows)
		precisionMask = -1
	}
	span, stride := computeRuns(rows, used)
	minusPrecision := -step.Precision
	minusDecay := -step.Decay
	rate := splat(step.Rate)
	shared := splat(minusPrecision)
	decay := splat(minusDecay)
	firstDecay := splat(beta1)
	secondDecay := splat(beta2)
	flush := splat(flushLevel)
	floor := splat(varianceFloor)
	for run := 0; run < rows*Width; run += stride {
		for k := run; k < run+span; k += lanes() {
			w := load(ws, k)
			g := shared.Mul(load(ps, k&precisionMask)).MulAdd(w, load(gs, k))
			m := load(ms, k).MulAdd(firstDecay, g.Add(flush)).Sub(flush)
			v := load(vs, k).MulAdd(secondDecay, g.MulAdd(g, floor))
			change := m.Div(v.Sqrt()).MulAdd(rate, w.Mul(decay))
			store(ms, k, m)
			store(vs, k, v)
			store(gs, k, change)
			store(ws, k, w.Add(change))
		}
	}
	endVectors()
}

// Add adds src to dst.
func Add(dst, src Panel) {
	n := lanes()
	to := panelAddress(dst, len(dst))
	from := panelAddress(src, len(dst))
	for k := 0; k < len(dst)*Width; k += 2 * n {
		store(to, k, load(to, k).Add(load(from, k)))
		store(to, k+n, load(to, k+n).Add(load(from, k+n)))
	}
	endVectors()
}

// LogRatios returns, for each column, Σ ln q(bit) − ln p(bit) over the rows.
func LogRatios(q, p Panel, words []uint32) (sums Strip) {
	one := splat(1)
	floor := splat(probabilityFloor)
	to := address(&sums)
	for row, bits := range words {
		word := simd.BroadcastUint32s(bits)
		qs := address(&q[row])
		ps := address(&p[row])
		for k := 0; k < Width; k += lanes() {
			on := isOn(word, bitsFrom(k))
			numerator := load(qs, k)
			denominator := load(ps, k)
			ratio := numerator.IfElse(on, one.Sub(numerator)).Add(floor).Div(denominator.IfElse(on, one.Sub(denominator)).Add(floor))
			store(to, k, load(to, k).Add(log(splitExponent(ratio))))
		}
	}
	endVectors()
	return sums
}

// WeightCosts sets costs to ½ ln(1 + F/λ) + ½ λw², and shares to F/(F + λ).
func WeightCosts(costs, shares, fisher, weights Panel, precision float32) {
	variance := 1 / precision
	rows := len(weights)
	lambda := splat(precision)
	inverse := splat(variance)
	half := splat(0.5)
	cs := panelAddress(costs, rows)
	ss := panelAddress(shares, rows)
	fs := panelAddress(fisher, rows)
	ws := panelAddress(weights, rows)
	for k := 0; k < rows*Width; k += lanes() {
		f := load(fs, k)
		w := load(ws, k)
		store(cs, k, w.Mul(w).MulAdd(lambda, log(splitExponent(f.MulAdd(inverse, splat(1))))).Mul(half))
		store(ss, k, f.Div(f.Add(lambda)))
	}
	endVectors()
}

// EffectiveCount returns Σ F/(F + λ) and Σ w².
func EffectiveCount(fisher, weights Panel, precision float32) (shares, squares float32) {
	var sums reductionBuffer
	rows := len(weights)
	lambda := splat(precision)
	fs := panelAddress(fisher, rows)
	ws := panelAddress(weights, rows)
	var shareSum, squareSum simd.Float32s
	for k := 0; k < rows*Width; k += lanes() {
		f := load(fs, k)
		w := load(ws, k)
		shareSum = shareSum.Add(f.Div(f.Add(lambda)))
		squareSum = w.MulAdd(w, squareSum)
	}
	sums.put(0, shareSum)
	sums.put(1, squareSum)
	endVectors()
	var both [2]float32
	sums.flush(both[:], 0, lanes())
	return both[0], both[1]
}
