package kernel

import (
	"math"
	"unsafe"
)

// These kernels serve sums over latent states. Each lane is an independent problem, such as one
// data row, and reductions run down a panel, so they need no horizontal operation.

// Flatten returns a panel's values, strip after strip. The result shares its memory.
func Flatten(panel Panel) []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(panel))), len(panel)*Width)
}

// Coefficients is a strided matrix: element (i, k) is Values[i×OuterStride + k×InnerStride].
type Coefficients struct {
	Values                   []float32
	OuterStride, InnerStride int
}

// plainAddProduct adds Σₖ coefficients(i, k) × src[k] to each dst[i].
func plainAddProduct(dst Panel, coefficients Coefficients, src Panel) {
	for i := range dst {
		for k := range src {
			addScaled(&dst[i], &src[k], coefficients.Values[i*coefficients.OuterStride+k*coefficients.InnerStride])
		}
	}
}

// DotSums is a matrix of running dot products. Each element is one vector of partial sums, which
// Reduce adds up once at the end.
type DotSums struct {
	partials  []float32
	laneCount int
}

// Reset makes s a matrix of zeros with elementCount elements.
func (s *DotSums) Reset(elementCount int) {
	s.laneCount = countLanes()
	s.partials = Resized(s.partials, elementCount*s.laneCount)
	clear(s.partials)
}

// plainAddDots adds left[i] · right[j] to element i×len(right) + j of sums.
func plainAddDots(sums *DotSums, remaining, right Panel) {
	for i := range remaining {
		for j := range right {
			var dot float32
			for lane, x := range &remaining[i] {
				dot += x * right[j][lane]
			}
			sums.partials[(i*len(right)+j)*sums.laneCount] += dot
		}
	}
}

// Reduce sets dst to the elements of s from index first on.
func (s *DotSums) Reduce(dst []float32, first int) {
	partials := s.partials[first*s.laneCount:][:len(dst)*s.laneCount]
	for i := range dst {
		var sum float32
		for lane := 0; lane < s.laneCount; lane += 4 {
			four := (*[4]float32)(partials[i*s.laneCount+lane:])
			sum += (four[0] + four[1]) + (four[2] + four[3])
		}
		dst[i] = sum
	}
}

// plainSoftmaxLanes replaces each lane of values by scales × its softmax, and sets
// logNormalizers to its log-sum-exp.
func plainSoftmaxLanes(values Panel, scales, logNormalizers *Strip) {
	for lane := range Width {
		maximum := values[0][lane]
		for row := range values {
			maximum = max(maximum, values[row][lane])
		}
		var total float32
		for row := range values {
			values[row][lane] = float32(math.Exp(float64(max(values[row][lane]-maximum, -softmaxFloor))))
			total += values[row][lane]
		}
		for row := range values {
			values[row][lane] *= scales[lane] / total
		}
		logNormalizers[lane] = maximum + float32(math.Log(float64(total)))
	}
}

// plainSoftplus replaces each logit a by σ(a), and sets logNormalizers to ln(1 + e^a).
func plainSoftplus(logits, logNormalizers Panel) {
	for row := range logits {
		for lane, logit := range &logits[row] {
			odds := math.Exp(-min(math.Abs(float64(logit)), logitLimit))
			logNormalizers[row][lane] = max(logit, 0) + float32(math.Log1p(odds))
			logits[row][lane] = float32(odds / (1 + odds))
			if logit > 0 {
				logits[row][lane] = float32(1 / (1 + odds))
			}
		}
	}
}

// plainSumSubsets sets dst[s] to the sum of the terms[u] for which bit u of s is set.
func plainSumSubsets(dst, terms Panel) {
	dst[0] = Strip{}
	for bit := range terms {
		for subset := range 1 << bit {
			dst[1<<bit+subset] = dst[subset]
			addScaled(&dst[1<<bit+subset], &terms[bit], 1)
		}
	}
}

// plainFoldSubsets is the transpose of plainSumSubsets: it sets dst[u] to the sum of the values[s]
// for which bit u of s is set. It overwrites values.
func plainFoldSubsets(dst, values Panel) {
	for bit := len(dst) - 1; bit >= 0; bit-- {
		dst[bit] = Strip{}
		for subset := range 1 << bit {
			addScaled(&dst[bit], &values[1<<bit+subset], 1)
			addScaled(&values[subset], &values[1<<bit+subset], 1)
		}
	}
}

// plainMultiplyStrips multiplies each dst[i] by factors[indices[i]], lane by lane.
func plainMultiplyStrips(dst, factors Panel, indices []int32) {
	for i := range dst {
		for lane, factor := range &factors[indices[i]] {
			dst[i][lane] *= factor
		}
	}
}
