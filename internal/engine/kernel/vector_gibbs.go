//go:build go1.27 && goexperiment.simd

package kernel

import (
	"math"
	"simd"
	"unsafe"
)

// loadFactor broadcasts one factor. It reads it as an integer so as not to stall: see endVectors.
func loadFactor(factors address, index int) simd.Float32s {
	return splatBits(*(*uint32)(unsafe.Add(factors, 4*index)))
}

// checkFlip returns the addresses of the probabilities and factors, after checking that they cover the fields.
func checkFlip(probabilities Panel, fields []StripRange, flip *Flip) (values, ups, downs address) {
	count := 0
	for _, field := range fields {
		count = max(count, field.End)
	}
	return panelAddress(probabilities, count), address(unsafe.SliceData(flip.Up[:count])), address(unsafe.SliceData(flip.Down[:count]))
}

// SumLogRatios is the vector form of plainSumLogRatios.
func SumLogRatios(dst *Strip, probabilities Panel, fields *Fields, flip *Flip) {
	if isEmulated() {
		plainSumLogRatios(dst, probabilities, fields, flip)
		return
	}
	*dst = Strip{}
	addBinaryLogRatios(dst, probabilities, fields.BinaryRuns, flip)
	addSoftmaxLogRatios(dst, probabilities, fields.Softmaxes, flip)
}

// With f = e^w − 1, a binary field's ratio is 1 + pf where the unit is off, and (1 + (1 − p)f)/(1 + f) where it is on.
func addBinaryLogRatios(dst *Strip, probabilities Panel, runs []StripRange, flip *Flip) {
	values, ups, _ := checkFlip(probabilities, runs, flip)
	n := lanes()
	for _, run := range runs {
		for first := run.First; first < run.End; first += flip.FieldsPerLog {
			end := min(run.End, first+flip.FieldsPerLog)
			for lane := 0; lane < Width; lane += 2 * n {
				one := splat(1)
				onA := one.Masked(isOn(simd.BroadcastUint32s(flip.On), bitsFrom(lane)))
				onB := one.Masked(isOn(simd.BroadcastUint32s(flip.On), bitsFrom(lane+n)))
				signA := one.Sub(onA).Sub(onA)
				signB := one.Sub(onB).Sub(onB)
				productA := one
				productB := one
				divisor := one
				in := unsafe.Add(values, 4*lane)
				for i := first; i < end; i++ {
					f := loadFactor(ups, i).Sub(one)
					productA = productA.Mul(load(in, i*Width).MulAdd(signA, onA).MulAdd(f, one))
					productB = productB.Mul(load(in, i*Width+n).MulAdd(signB, onB).MulAdd(f, one))
					divisor = divisor.Mul(f.Add(one))
				}
				productA = productA.Div(divisor.IfElse(onA.Equal(one), one))
				productB = productB.Div(divisor.IfElse(onB.Equal(one), one))
				store(address(dst), lane, load(address(dst), lane).Add(log(splitExponent(productA))))
				store(address(dst), lane+n, load(address(dst), lane+n).Add(log(splitExponent(productB))))
			}
		}
	}
	endVectors()
}

func addSoftmaxLogRatios(dst *Strip, probabilities Panel, fields []StripRange, flip *Flip) {
	values, ups, downs := checkFlip(probabilities, fields, flip)
	n := lanes()
	for first := 0; first < len(fields); first += flip.FieldsPerLog {
		for lane := 0; lane < Width; lane += 2 * n {
			isOnA := isOn(simd.BroadcastUint32s(flip.On), bitsFrom(lane))
			isOnB := isOn(simd.BroadcastUint32s(flip.On), bitsFrom(lane+n))
			productA := splat(1)
			productB := productA
			in := unsafe.Add(values, 4*lane)
			for _, field := range fields[first:min(len(fields), first+flip.FieldsPerLog)] {
				ratioA := splatBits(0)
				ratioB := ratioA
				for i := field.First; i < field.End; i++ {
					up := loadFactor(ups, i)
					down := loadFactor(downs, i)
					ratioA = load(in, i*Width).MulAdd(down.IfElse(isOnA, up), ratioA)
					ratioB = load(in, i*Width+n).MulAdd(down.IfElse(isOnB, up), ratioB)
				}
				productA = productA.Mul(ratioA)
				productB = productB.Mul(ratioB)
			}
			store(address(dst), lane, load(address(dst), lane).Add(log(splitExponent(productA))))
			store(address(dst), lane+n, load(address(dst), lane+n).Add(log(splitExponent(productB))))
		}
	}
	endVectors()
}

// ApplyFlip is the vector form of plainApplyFlip. It skips the vectors in which no chain flips.
func ApplyFlip(probabilities Panel, fields *Fields, flip *Flip, flipped uint32) {
	if isEmulated() {
		plainApplyFlip(probabilities, fields, flip, flipped)
		return
	}
	checkFlip(probabilities, fields.BinaryRuns, flip)
	allOdds, _, _ := checkFlip(fields.Odds, fields.BinaryRuns, flip)
	values, ups, downs := checkFlip(probabilities, fields.Softmaxes, flip)
	for lane := 0; lane < Width; lane += lanes() {
		if flipped>>lane&(1<<lanes()-1) == 0 {
			continue
		}
		// A chain's factor is up × raised + down × lowered + unchanged, with exactly one of the three at 1.
		one := splat(1)
		raised := one.Masked(isOn(simd.BroadcastUint32s(flipped&^flip.On), bitsFrom(lane)))
		lowered := one.Masked(isOn(simd.BroadcastUint32s(flipped&flip.On), bitsFrom(lane)))
		unchanged := one.Sub(raised).Sub(lowered)
		floor := splat(1 / maxOdds)
		ceiling := splat(maxOdds)
		oddsIn := unsafe.Add(allOdds, 4*lane)
		in := unsafe.Add(values, 4*lane)
		for _, run := range fields.BinaryRuns {
			for i := run.First; i < run.End; i++ {
				factor := loadFactor(ups, i).MulAdd(raised, loadFactor(downs, i).MulAdd(lowered, unchanged))
				odds := clampAbove(load(oddsIn, i*Width).MulAdd(factor, floor), ceiling)
				store(oddsIn, i*Width, odds)
				store(in, i*Width, odds.Div(odds.Add(one)))
			}
		}
		for _, field := range fields.Softmaxes {
			ratio := splatBits(0)
			for i := field.First; i < field.End; i++ {
				weight := load(in, i*Width).MulAdd(loadFactor(ups, i).MulAdd(raised, loadFactor(downs, i).MulAdd(lowered, unchanged)), floor)
				ratio = ratio.Add(weight)
				store(in, i*Width, weight)
			}
			inverse := one.Div(ratio)
			for i := field.First; i < field.End; i++ {
				store(in, i*Width, load(in, i*Width).Mul(inverse))
			}
		}
	}
	endVectors()
}

// Exponentiate is the vector form of plainExponentiate.
func Exponentiate(dst, src Panel) {
	out := panelAddress(dst, len(src))
	in := panelAddress(src, len(src))
	one := splat(1)
	floor := splat(-maxLogOdds)
	ceiling := splat(maxLogOdds)
	r := newRangeReduction(splat(math.Log2E))
	p := expCoefficients{splat(exp1), splat(exp2), splat(exp3), splat(exp4)}
	for k := 0; k < len(src)*Width; k += lanes() {
		fraction, exponentBits := r.reduce(clampAbove(clampBelow(load(in, k), floor), ceiling))
		store(out, k, scaleByExponent(p.pow2(fraction, one), exponentBits))
	}
	endVectors()
}
