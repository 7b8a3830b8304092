//go:build goexperiment.simd

package kernel

import (
	"math"
	"simd"
)

// The polynomials are minimax fits: 2^f on [−½, ½] within 3e-6 (relative),
// and ln(1 + f) on [√½ − 1, √2 − 1] within 2e-6.
const (
	exp1 = 0.693124189
	exp2 = 0.240240988
	exp3 = 0.0559064677
	exp4 = 0.0095828558
	log1 = 1.00001279
	log2 = -0.499850492
	log3 = 0.332258539
	log4 = -0.254724973
	log5 = 0.223302828
	log6 = -0.143199677

	// rounder is 1.5 × 2²³: adding it rounds to an integer, left in the low bits.
	rounder      = 3 << 22
	mantissaBits = 23
	sqrtHalfBits = 0x3f3504f3
)

// The compiler moves nothing out of a loop, and inlines only small functions. So a kernel makes the constants
// of e^x before its loop, and in it calls r.reduce(x), then p.pow2 of the fraction, then scaleByExponent.

// A rangeReduction splits x × scale, which must lie between −126 and 127, into an integer and a fraction.
type rangeReduction struct{ scale, rounder simd.Float32s }

func newRangeReduction(scale simd.Float32s) rangeReduction {
	return rangeReduction{scale, splat(rounder)}
}

func (r rangeReduction) reduce(x simd.Float32s) (fraction, rounded simd.Float32s) {
	rounded = x.MulAdd(r.scale, r.rounder)
	return x.MulAdd(r.scale, r.rounder.Sub(rounded)), rounded
}

// expCoefficients holds exp1 to exp4.
type expCoefficients struct{ c1, c2, c3, c4 simd.Float32s }

func (p expCoefficients) pow2(f, one simd.Float32s) simd.Float32s {
	return p.c4.MulAdd(f, p.c3).MulAdd(f, p.c2).MulAdd(f, p.c1).MulAdd(f, one)
}

// scaleByExponent multiplies x by two to the integer in the low bits of rounded.
func scaleByExponent(x, rounded simd.Float32s) simd.Float32s {
	return x.ToBits().Add(rounded.ToBits().ShiftAllLeft(mantissaBits)).BitsToFloat32()
}

// clampAbove is Min for a limit above 0, and clampBelow Max for one below. They compare floats as integers,
// because WebAssembly's rules for NaN make its float minimum eight instructions.
func clampAbove(x, limit simd.Float32s) simd.Float32s {
	return x.ToBits().BitsToInt32().Min(limit.ToBits().BitsToInt32()).ToBits().BitsToFloat32()
}

func clampBelow(x, limit simd.Float32s) simd.Float32s {
	return x.ToBits().Min(limit.ToBits()).BitsToFloat32()
}

// withBits returns x with some bits set, such as its sign.
func withBits(x simd.Float32s, bits simd.Uint32s) simd.Float32s {
	return x.ToBits().Or(bits).BitsToFloat32()
}

// splitExponent writes x ≥ 0 as (1 + f) × 2^exponent with f near 0. It is separate from log only so that
// both are small enough to inline.
func splitExponent(x simd.Float32s) (f, exponent simd.Float32s) {
	shift := x.ToBits().BitsToInt32().Sub(simd.BroadcastInt32s(sqrtHalfBits)).ShiftAllRight(mantissaBits)
	return x.ToBits().Sub(shift.ToBits().ShiftAllLeft(mantissaBits)).BitsToFloat32().Sub(splat(1)), shift.ConvertToFloat32()
}

// log(splitExponent(x)) is ln x, and about ±88 for zero and infinity.
func log(f, exponent simd.Float32s) simd.Float32s {
	high := f.MulAdd(f.MulAdd(splat(log6), splat(log5)), splat(log4))
	return f.MulAdd(f.MulAdd(f.MulAdd(f.MulAdd(high, splat(log3)), splat(log2)), splat(log1)), exponent.Mul(splat(math.Ln2)))
}
