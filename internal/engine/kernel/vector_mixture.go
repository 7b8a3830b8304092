//go:build goexperiment.simd

package kernel

import (
	"math"
	"simd"
)

// MixtureCosts is the vector form of plainMixtureCosts.
func MixtureCosts(m *MixturePanels, prior *Mixture, sums *[Components]Strip) {
	var z [Components]Strip
	rows := len(m.Weights)
	precisions := newWeights(prior.Precisions[:], Components)
	coefficients := newWeights(prior.Coefficients[:], Components)
	ws := panelAddress(m.Weights, rows)
	ps := panelAddress(m.Precisions, rows)
	fs := panelAddress(m.Fisher, rows)
	cs := panelAddress(m.Costs, rows)
	es := panelAddress(m.Effective, rows)
	ss := panelAddress(m.InclusionProbabilities, rows)
	ns := panelAddress(m.NextPrecisions, rows)
	r := newRangeReduction(splat(-1))
	p := expCoefficients{splat(exp1), splat(exp2), splat(exp3), splat(exp4)}
	for k := 0; k < rows*Width; k += lanes() {
		widest := splatBits(precisions.bits(Components - 1))
		one := splat(1)
		w := load(ws, k)
		precision := load(ps, k)
		f := load(fs, k)
		b := w.Mul(f.Add(precision))
		widestVariance := one.Div(f.Add(widest))
		exponent := b.Mul(b).Mul(widestVariance).Mul(splat(math.Log2E / 2))
		zero := simd.BroadcastUint32s(0).BitsToFloat32()
		total := zero
		variance := zero
		priorShare := zero
		for c := range Components {
			lambda := splatBits(precisions.bits(c))
			v := one.Div(f.Add(lambda))
			fraction, exponentBits := r.reduce(clampAbove(exponent.Mul(v).Mul(lambda.Sub(widest)), splat(-minLog2)))
			share := scaleByExponent(p.pow2(fraction, one), exponentBits).Mul(v.Sqrt()).Mul(splatBits(coefficients.bits(c)))
			total = total.Add(share)
			variance = share.MulAdd(v, variance)
			priorShare = share.Mul(v).MulAdd(lambda, priorShare)
			store(address(&z[c]), 0, share)
		}
		inverse := one.Div(total)
		gap := precision.Sub(widest)
		for c := range Components {
			sum := address(&sums[c])
			store(sum, k%Width, load(address(&z[c]), 0).MulAdd(inverse, load(sum, k%Width)))
		}
		store(cs, k, w.Mul(w).Mul(splat(0.5)).Mul(widest.Sub(gap.Mul(gap).Mul(widestVariance))).Sub(log(splitExponent(total))).Max(zero))
		store(es, k, f.Mul(variance).Mul(inverse))
		store(ss, k, total.Sub(load(address(&z[0]), 0)).Mul(inverse))
		store(ns, k, precision.Mul(priorShare.Div(variance)).Sqrt())
	}
	endVectors()
}

// Blend interpolates linearly from dst to src.
func Blend(dst, src Panel, share float32) {
	to := panelAddress(dst, len(dst))
	from := panelAddress(src, len(dst))
	step := splat(share)
	for k := 0; k < len(dst)*Width; k += lanes() {
		x := load(to, k)
		store(to, k, load(from, k).Sub(x).MulAdd(step, x))
	}
	endVectors()
}
