package kernel

import (
	"math"
	"math/bits"
)

// This file states what each kernel computes.

const (
	// logitLimit is where the sigmoid is clipped, so that no probability is 0 or denormal.
	logitLimit = 20
	// Ignored is a logit that excludes a column that is off from the likelihood.
	Ignored = -2 * logitLimit
	// factorLimit bounds the weights in FlipFactors, so that four factors cannot overflow.
	factorLimit = 15
	// softmaxFloor bounds how far below the likeliest word a logit counts.
	softmaxFloor = 30
	// probabilityFloor keeps a probability that was rounded to 0 out of a logarithm.
	probabilityFloor = 1e-8
	// minQuantizationStep keeps the step of a column of zeros from being 0.
	minQuantizationStep = 1e-20
)

// A laneBuffer holds the longest vector.
type laneBuffer = [16]float32

// A Partial is a log-probability that is not yet reduced across lanes, and whose logarithms are
// deferred: Σ sum − ln(1 + excess).
type Partial struct{ sum, excess laneBuffer }

var zeros Strip

// Ones is a strip of ones. Do not change it.
var Ones = func() (s Strip) {
	for lane := range s {
		s[lane] = 1
	}
	return s
}()

func addScaled(dst, src *Strip, scale float32) {
	for lane, x := range src {
		dst[lane] += scale * x
	}
}

// plainSumRows sets dst[r] to bias plus the strips of src at offsets[starts[r]:starts[r+1]].
func plainSumRows(dst, src Panel, offsets, starts []int32, bias *Strip) {
	for row := range dst {
		dst[row] = *bias
		for _, offset := range offsets[starts[row]:starts[row+1]] {
			addScaled(&dst[row], &src[-offset/stripBytes], 1)
		}
	}
}

// plainRoundRows quantises src into dst. No sum of rows is further from 0 than that of all
// the positive or all the negative values, which is (Σ|x| + |Σx|)/2.
func plainRoundRows(dst []halfStrip, steps *Strip, src Panel) {
	clear(dst[:len(src)])
	for lane := range steps {
		var sum, absoluteSum float64
		for row := range src {
			sum += float64(src[row][lane])
			absoluteSum += math.Abs(float64(src[row][lane]))
		}
		steps[lane] = float32(absoluteSum+math.Abs(sum))/2/roundedRange + minQuantizationStep
		for row := range src {
			dst[row][lane%(Width/2)] += uint32(int32(math.RoundToEven(float64(src[row][lane]/steps[lane])))) << (lane / (Width / 2) * 16)
		}
	}
}

// plainTabulate fills tables with the sums of all subsets of each group of rows, but the empty one.
func plainTabulate(tables, rows []halfStrip) {
	for row := range rows {
		group := tables[row/groupRows*subsets:]
		bit := 1 << (row % groupRows)
		for subset := range bit {
			for i, word := range &rows[row] {
				group[bit+subset][i] = group[subset][i] + word
			}
		}
	}
}

// plainSumRounded is plainSumRows for rounded rows. With a nil bias it adds them to dst[r].
func plainSumRounded(dst Panel, src []halfStrip, offsets, starts []int32, steps, bias *Strip) {
	for row := range dst {
		var sum halfStrip
		for _, offset := range offsets[starts[row]:starts[row+1]] {
			for i, word := range &src[-offset/halfBytes] {
				sum[i] += word
			}
		}
		if bias != nil {
			dst[row] = *bias
		}
		for i, word := range &sum {
			dst[row][i] += steps[i] * float32(int16(word))
			dst[row][i+Width/2] += steps[i+Width/2] * float32(int32(word+1<<15)>>16)
		}
	}
}

// plainAddEntries adds Value × src[Col] to dst[Row − first] for each entry.
func plainAddEntries(dst, src Panel, entries []Entry, first int) {
	for _, e := range entries {
		addScaled(&dst[int(e.Row)-first], &src[e.Col], e.Value)
	}
}

// weightAt reads optional weights, where nil means all ones.
func weightAt(weights []float32, row int) float32 {
	if weights == nil {
		return 1
	}
	return weights[row]
}

// plainAddWeightedRows adds weights[r] × src[r] to dst for each row.
func plainAddWeightedRows(dst *Strip, src Panel, weights []float32) {
	for row := range src {
		addScaled(dst, &src[row], weightAt(weights, row))
	}
}

// plainSubtractOuter subtracts weights[r] × src from dst[r].
func plainSubtractOuter(dst Panel, weights []float32, src *Strip) {
	for row := range dst {
		addScaled(&dst[row], src, -weights[row])
	}
}

func plainAdam(value, first, second, gradient, precisions Panel, used int, step Step) {
	for row := range gradient {
		w := &value[row]
		m := &first[row]
		v := &second[row]
		change := &gradient[row]
		for lane := range change[:used] {
			precision := step.Precision
			if precisions != nil {
				precision *= precisions[row][lane]
			}
			g := change[lane] - precision*w[lane]
			m[lane] = float32(beta1*m[lane]+(g+flushLevel)) - flushLevel
			v[lane] = beta2*v[lane] + (g*g + varianceFloor)
			change[lane] = step.Rate*m[lane]/float32(math.Sqrt(float64(v[lane]))) - step.Decay*w[lane]
			w[lane] += change[lane]
		}
	}
}

// plainSigmoid sets probabilities to σ(logits) in the used columns and to 0 in the rest,
// and logs[r] to the log-probability that all of row r is off.
func plainSigmoid(probabilities Panel, logs []Partial, logits Panel, used int) {
	for row := range logits {
		probabilities[row] = Strip{}
		product := 1.0
		positive := float32(0)
		for lane, logit := range logits[row][:used] {
			odds := math.Exp(-min(math.Abs(float64(logit)), logitLimit))
			product *= 1 + odds
			positive += max(logit, 0)
			probabilities[row][lane] = float32(odds / (1 + odds))
			if logit > 0 {
				probabilities[row][lane] = float32(1 / (1 + odds))
			}
		}
		logs[row] = Partial{laneBuffer{-positive}, laneBuffer{float32(product - 1)}}
	}
}

// plainDraw switches each bit on with its probability, which is 0 in the columns without a key.
func plainDraw(words []uint32, probabilities Panel, rowKeys []uint32, colKeys []uint32) {
	for row := range probabilities {
		words[row] = 0
		for lane, probability := range probabilities[row][:len(colKeys)] {
			if Uniform(rowKeys[row], colKeys[lane]) < probability {
				words[row] |= 1 << lane
			}
		}
	}
}

// plainAddMasked adds to sums[r] the values of row r whose bits are on.
func plainAddMasked(sums []Partial, values Panel, words []uint32) {
	for row, word := range words {
		for ; word != 0; word &= word - 1 {
			sums[row].sum[0] += values[row][bits.TrailingZeros32(word)]
		}
	}
}

// plainTotals sets dst[r] to the sum of partials[r], partials[r+len(dst)] and so on.
func plainTotals(dst []float32, partials []Partial) {
	clear(dst)
	for i := range partials {
		for lane, sum := range &partials[i].sum {
			if excess := partials[i].excess[lane]; excess != 0 {
				sum -= float32(math.Log1p(float64(excess)))
			}
			dst[i%len(dst)] += sum
		}
	}
}

// plainResiduals sets dst[r] to bitScale[r] × bits − probabilityScale[r] × probabilities.
func plainResiduals(dst, probabilities Panel, words []uint32, bitScale, probabilityScale []float32) {
	for row, word := range words {
		for lane, probability := range &probabilities[row] {
			dst[row][lane] = weightAt(bitScale, row)*float32(word>>lane&1) - weightAt(probabilityScale, row)*probability
		}
	}
}

// plainAddVariances adds p(1 − p) × rowScale[r] × colScale to dst[r].
func plainAddVariances(dst, probabilities Panel, rowScale []float32, colScale *Strip) {
	for row := range probabilities {
		for lane, p := range &probabilities[row] {
			dst[row][lane] += p * (1 - p) * weightAt(rowScale, row) * colScale[lane]
		}
	}
}

// plainRowMaxima sets dst[r] to the largest value of row first + r.
func plainRowMaxima(dst []float32, m *Matrix, first int) {
	for r := range dst {
		dst[r] = *m.At(first+r, 0)
		for col := range m.Cols {
			dst[r] = max(dst[r], *m.At(first+r, col))
		}
	}
}

// plainExponentiateRows sets each value x of row first + r to exp(x − tops[r]), and sums[r] to their sum.
func plainExponentiateRows(sums []float32, m *Matrix, first int, maxima []float32) {
	for r := range sums {
		total := 0.0
		for col := range m.Cols {
			x := m.At(first+r, col)
			*x = float32(math.Exp(float64(max(*x-maxima[r], -softmaxFloor))))
			total += float64(*x)
		}
		sums[r] = float32(total)
	}
}

// plainScaleRows multiplies row first + r by factors[r].
func plainScaleRows(m *Matrix, first int, factors []float32) {
	for r, factor := range factors {
		for col := range m.Cols {
			*m.At(first+r, col) *= factor
		}
	}
}

// plainFlipFactors sets on to exp(w) − 1 and off to exp(−w) − 1, for a row w of m.
func plainFlipFactors(on, off Panel, m *Matrix, row int) {
	for p := range m.Panels() {
		for lane, w := range &m.Panel(p)[row] {
			odds := math.Exp(float64(max(-factorLimit, min(w, factorLimit))))
			on[p][lane] = float32(odds - 1)
			off[p][lane] = float32(1/odds - 1)
		}
	}
}

// plainLogProducts sets dst[i] to Σ ln(1 + m[rows[i]] × factors).
func plainLogProducts(dst []float32, m *Matrix, rows []int32, factors Panel) {
	for i, row := range rows {
		sum := 0.0
		for p := range m.Panels() {
			product := 1.0
			for lane, x := range &m.Panel(p)[row] {
				product *= 1 + float64(x)*float64(factors[p][lane])
			}
			sum += math.Log(product)
		}
		dst[i] = float32(sum)
	}
}

// plainDots sets dst[i] to m[rows[i]] · vector.
func plainDots(dst []float32, m *Matrix, rows []int32, vector Panel) {
	for i, row := range rows {
		dst[i] = 0
		for p := range m.Panels() {
			for lane, x := range &m.Panel(p)[row] {
				dst[i] += x * vector[p][lane]
			}
		}
	}
}

// plainAdd adds src to dst.
func plainAdd(dst, src Panel) {
	for row := range dst {
		addScaled(&dst[row], &src[row], 1)
	}
}

// plainLogRatios returns, for each column, Σ ln q(bit) − ln p(bit) over the rows.
func plainLogRatios(q, p Panel, words []uint32) (sums Strip) {
	for row, word := range words {
		for lane := range sums {
			numerator := q[row][lane]
			denominator := p[row][lane]
			if word>>lane&1 == 0 {
				numerator = 1 - numerator
				denominator = 1 - denominator
			}
			sums[lane] += float32(math.Log(float64((numerator + probabilityFloor) / (denominator + probabilityFloor))))
		}
	}
	return sums
}

// plainWeightCosts sets costs to ½ ln(1 + F/λ) + ½ λw², and shares to F/(F + λ).
func plainWeightCosts(costs, shares, fisher, weights Panel, precision float32) {
	for row := range weights {
		for lane, w := range &weights[row] {
			f := fisher[row][lane]
			costs[row][lane] = (float32(math.Log1p(float64(f/precision))) + precision*w*w) / 2
			shares[row][lane] = f / (f + precision)
		}
	}
}

// plainEffectiveCount returns Σ F/(F + λ) and Σ w².
func plainEffectiveCount(fisher, weights Panel, precision float32) (shares, squares float32) {
	for row := range weights {
		for lane, w := range &weights[row] {
			shares += fisher[row][lane] / (fisher[row][lane] + precision)
			squares += w * w
		}
	}
	return shares, squares
}
