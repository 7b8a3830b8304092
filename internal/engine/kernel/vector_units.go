//go:build goexperiment.simd

package kernel

import (
	"math"
	"simd"
	"unsafe"
)

const partialBytes = int(unsafe.Sizeof(Partial{}))

// laneBits holds the bit of a word that belongs to each lane.
var laneBits = func() (bits [Width]uint32) {
	for lane := range bits {
		bits[lane] = 1 << lane
	}
	return bits
}()

// usedLanes holds a strip of ones, then a strip of zeros, so that a window of it masks padding.
var usedLanes = [2]Strip{Ones}

// bitsFrom returns the bits of a word that belong to the lanes from k on.
func bitsFrom(k int) simd.Uint32s { return load(address(&laneBits), k).ToBits() }

// isOn says which lanes have their bit set in word.
func isOn(word, bits simd.Uint32s) simd.Mask32s { return word.And(bits).Equal(bits) }

// Sigmoid sets probabilities to σ(logits) in the used columns and to 0 in the rest,
// and logs[r] to the log-probability that all of row r is off.
//
// ln(1 + e^a) = max(a, 0) + ln(1 + e^−|a|): one exponential serves both results, and Totals takes one logarithm
// for many columns. The exponentials have a loop of their own, since processors overlap short chains better.
func Sigmoid(probabilities Panel, logs []Partial, logits Panel, used int) {
	if isEmulated() {
		plainSigmoid(probabilities, logs, logits, used)
		return
	}
	rows := len(logits)
	mask := unsafe.Add(address(&usedLanes), 4*(Width-used))
	from := panelAddress(logits, rows)
	to := panelAddress(probabilities, rows)
	span, stride := computeRuns(rows, used)
	one := splat(1)
	limit := splat(-logitLimit)
	sign := simd.BroadcastUint32s(signBit)
	r := newRangeReduction(splat(math.Log2E))
	p := expCoefficients{splat(exp1), splat(exp2), splat(exp3), splat(exp4)}
	for first := 0; first < rows*Width; first += stride {
		for k := first; k < first+span; k += lanes() {
			f, exponentBits := r.reduce(clampBelow(withBits(load(from, k), sign), limit))
			store(to, k, scaleByExponent(p.pow2(f, one), exponentBits))
		}
	}
	zero := splatBits(0)
	for row := range logs[:rows] {
		in := unsafe.Add(from, row*stripBytes)
		out := unsafe.Add(to, row*stripBytes)
		product := one
		positive := zero
		k := 0
		for ; k < used; k += lanes() {
			logit := load(in, k)
			odds := load(out, k).Mul(load(mask, k))
			isPositive := logit.Greater(zero)
			total := one.Add(odds)
			product = product.Mul(total)
			positive = positive.Add(logit.Masked(isPositive))
			store(out, k, one.IfElse(isPositive, odds).Div(total))
		}
		for ; k < Width; k += lanes() {
			store(out, k, zero)
		}
		store(address(&logs[row].sum), 0, zero.Sub(positive))
		store(address(&logs[row].excess), 0, product.Sub(one))
	}
	endVectors()
}

// Draw switches each bit on with its probability, which is 0 in the columns without a key.
func Draw(words []uint32, probabilities Panel, rowKeys, colKeys []uint32) {
	if isEmulated() {
		plainDraw(words, probabilities, rowKeys, colKeys)
		return
	}
	var (
		keys [Width]uint32
		s    [8]uint64
	)
	used := copy(keys[:], colKeys)
	first := simd.BroadcastUint32s(hashFirst)
	second := simd.BroadcastUint32s(hashSecond)
	scale := splat(1.0 / (1 << 24))
	for row := range probabilities {
		rowKey := simd.BroadcastUint32s(rowKeys[row])
		in := address(&probabilities[row])
		var on simd.Uint32s
		for k := 0; k < used; k += lanes() {
			x := load(address(&keys), k).ToBits().Xor(rowKey).Mul(first)
			noise := x.Xor(x.ShiftAllRight(15)).Mul(second).ShiftAllRight(8).BitsToInt32().ConvertToFloat32().Mul(scale)
			on = on.Or(bitsFrom(k).Masked(noise.Less(load(in, k))))
		}
		store(address(&s), 0, on.BitsToFloat32())
		word := s[0] | s[1]
		if lanes() > 4 && used > 4 {
			word |= s[2] | s[3] | s[4] | s[5] | s[6] | s[7]
		}
		words[row] = uint32(word | word>>32)
	}
	endVectors()
}

// AddMasked adds to sums[r] the values of row r whose bits are on.
func AddMasked(sums []Partial, values Panel, words []uint32) {
	if isEmulated() {
		plainAddMasked(sums, values, words)
		return
	}
	n := lanes()
	from := panelAddress(values, len(words))
	to := address(unsafe.SliceData(sums[:len(words)]))
	for k := 0; k < Width; k += 2 * n {
		low := bitsFrom(k)
		high := bitsFrom(k + n)
		for row, bits := range words {
			word := simd.BroadcastUint32s(bits)
			in := unsafe.Add(from, row*stripBytes+4*k)
			out := unsafe.Add(to, row*partialBytes)
			store(out, 0, load(in, 0).Masked(isOn(word, low)).Add(load(in, n).Masked(isOn(word, high))).Add(load(out, 0)))
		}
	}
	endVectors()
}

// Residuals sets dst[r] to bitScale[r] × bits − probabilityScale[r] × probabilities. Nil scales are all ones.
func Residuals(dst, probabilities Panel, words []uint32, bitScale, probabilityScale []float32) {
	if isEmulated() {
		plainResiduals(dst, probabilities, words, bitScale, probabilityScale)
		return
	}
	n := lanes()
	from := panelAddress(probabilities, len(words))
	to := panelAddress(dst, len(words))
	ons := newWeights(bitScale, len(words))
	scales := newWeights(probabilityScale, len(words))
	for row, bits := range words {
		word := simd.BroadcastUint32s(bits)
		on := splatBits(ons.bits(row))
		scale := splatBits(scales.bits(row) ^ signBit)
		in := unsafe.Add(from, row*stripBytes)
		out := unsafe.Add(to, row*stripBytes)
		for k := 0; k < Width; k += n {
			store(out, k, load(in, k).MulAdd(scale, on.Masked(isOn(word, bitsFrom(k)))))
		}
	}
	endVectors()
}

// AddVariances adds p(1 − p) × rowScale[r] × colScale to dst[r]. A nil rowScale is all ones.
func AddVariances(dst, probabilities Panel, rowScale []float32, colScale *Strip) {
	scales := newWeights(rowScale, len(probabilities))
	n := lanes()
	one := splat(1)
	cols := address(colScale)
	for row := range probabilities {
		in := address(&probabilities[row])
		out := address(&dst[row])
		scale := splatBits(scales.bits(row))
		for k := 0; k < Width; k += 2 * n {
			p := load(in, k)
			q := load(in, k+n)
			store(out, k, one.Sub(p).Mul(p).MulAdd(load(cols, k).Mul(scale), load(out, k)))
			store(out, k+n, one.Sub(q).Mul(q).MulAdd(load(cols, k+n).Mul(scale), load(out, k+n)))
		}
	}
	endVectors()
}

// Totals sets dst[r] to the sum of partials[r], partials[r+len(dst)] and so on.
func Totals(dst []float32, partials []Partial) {
	if isEmulated() {
		plainTotals(dst, partials)
		return
	}
	// Each column at most doubles a lane's product, so this many panels cannot overflow it.
	span := 3 * lanes() * len(dst)
	var sums reductionBuffer
	for row := range dst {
		var sum simd.Float32s
		for first := row; first < len(partials); first += span {
			product := splat(1)
			for i, last := first, min(first+span, len(partials)); i < last; i += len(dst) {
				sum = sum.Add(load(address(&partials[i].sum), 0))
				product = product.MulAdd(load(address(&partials[i].excess), 0), product)
			}
			sum = sum.Sub(log(splitExponent(product)))
		}
		sums.put(row, sum)
		if sums.needsFlush(row, len(dst)) {
			endVectors()
			sums.flush(dst, row, lanes())
		}
	}
	endVectors()
}
