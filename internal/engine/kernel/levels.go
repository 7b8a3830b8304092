package kernel

import "math"

// These kernels are for fields that take one of several levels. A lane is a field, and a block of
// consecutive panels holds its levels.

// ScaleLane sets a lane of dst to scale times a lane of src.
func ScaleLane(dst Panel, to int, src Panel, from int, scale float32) {
	to &= Width - 1
	from &= Width - 1
	src = src[:len(dst)]
	for ; len(dst) >= 4 && len(src) >= 4; dst, src = dst[4:], src[4:] {
		dst[0][to] = scale * src[0][from]
		dst[1][to] = scale * src[1][from]
		dst[2][to] = scale * src[2][from]
		dst[3][to] = scale * src[3][from]
	}
	for row := range dst {
		dst[row][to] = scale * src[row][from]
	}
}

// plainAddScaledLanes adds scales × src[r] to each dst[r], and sets sums to Σ src[r].
func plainAddScaledLanes(dst Panel, sums *Strip, src Panel, scales *Strip) {
	*sums = Strip{}
	for row := range dst {
		for lane, x := range &src[row] {
			dst[row][lane] += scales[lane] * x
			sums[lane] += x
		}
	}
}

// observedFields returns the lanes in which a row has an observed level. With nil, that is all.
func observedFields(observedLevels *States, row, first, last int) (word uint32) {
	if observedLevels == nil {
		return math.MaxUint32
	}
	for p := first; p < last; p++ {
		word |= observedLevels.words[p*observedLevels.Rows+row]
	}
	return word
}

// LevelSoftmax sets the panels of probabilities from first up to last to the softmax of those of
// logits, lane by lane, and logs[r] to the log-probability of the levels observed in row r.
// A field with no observed level gets zeros, unless observedLevels is nil.
func LevelSoftmax(probabilities, logits *Matrix, logs []Partial, first, last int, observedLevels *States) {
	normaliseLevels(probabilities, logits, logs, first, last, observedLevels)
	for p := first; p < last && observedLevels != nil; p++ {
		AddMasked(logs, logits.Panel(p), observedLevels.Words(p))
	}
}

// plainNormaliseLevels is LevelSoftmax with only the normalisers in logs.
func plainNormaliseLevels(probabilities, logits *Matrix, logs []Partial, first, last int, observedLevels *States) {
	for row := range logs {
		logs[row] = Partial{}
		observed := observedFields(observedLevels, row, first, last)
		for lane := range Width {
			maximum := logits.Panel(first)[row][lane]
			total := 0.0
			on := float64(observed >> lane & 1)
			for p := first; p < last; p++ {
				maximum = max(maximum, logits.Panel(p)[row][lane])
			}
			weight := func(p int) float64 { return math.Exp(float64(max(logits.Panel(p)[row][lane]-maximum, -softmaxFloor))) }
			for p := first; p < last; p++ {
				total += weight(p)
			}
			for p := first; p < last; p++ {
				probabilities.Panel(p)[row][lane] = float32(on * weight(p) / total)
			}
			logs[row].sum[0] -= float32(on * (float64(maximum) + math.Log(total)))
		}
	}
}

// plainLevelLogSums sets dst[i] to Σ ln(1 + Σ m[rows[i]] × factors), the inner sum over a field's
// levels and the outer over the fields. Block b has the panels from blocks[b] up to blocks[b+1].
func plainLevelLogSums(dst []float32, m *Matrix, rows []int32, factors Panel, blocks []int) {
	for i, row := range rows {
		dst[i] = 0
		for b, first := range blocks[:len(blocks)-1] {
			for lane := range Width {
				sum := 1.0
				for p := first; p < blocks[b+1]; p++ {
					sum += float64(m.Panel(p)[row][lane]) * float64(factors[p][lane])
				}
				dst[i] += float32(math.Log(math.Abs(sum)))
			}
		}
	}
}
