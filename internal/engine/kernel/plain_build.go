//go:build !goexperiment.simd

package kernel

// Without the simd package, the plain forms are the kernels. These are functions and not
// variables so that their arguments stay on the stack.

// Name says which kernels are in use.
func Name() string { return "plain" }

func sumRows(dst, src Panel, offsets, starts []int32, bias *Strip, _ bool) {
	plainSumRows(dst, src, offsets, starts, bias)
}

func roundRows(dst []halfStrip, steps *Strip, src Panel, _ bool) {
	plainRoundRows(dst, steps, src)
}

func tabulate(tables, rows []halfStrip, _ bool) {
	plainTabulate(tables, rows)
}

func sumRounded(dst Panel, src []halfStrip, offsets, starts []int32, steps, bias *Strip, _ bool) {
	plainSumRounded(dst, src, offsets, starts, steps, bias)
}

func addEntries(dst, src Panel, entries []Entry, first int) {
	plainAddEntries(dst, src, entries, first)
}

func subtractOuter(dst Panel, weights []float32, src *Strip) {
	plainSubtractOuter(dst, weights, src)
}

func adam(value, first, second, gradient, precisions Panel, used int, step Step) {
	plainAdam(value, first, second, gradient, precisions, used, step)
}

// AddWeightedRows is plainAddWeightedRows.
func AddWeightedRows(dst *Strip, src Panel, weights []float32) {
	plainAddWeightedRows(dst, src, weights)
}

// Sigmoid is plainSigmoid.
func Sigmoid(probabilities Panel, logs []Partial, logits Panel, used int) {
	plainSigmoid(probabilities, logs, logits, used)
}

// Draw is plainDraw.
func Draw(words []uint32, probabilities Panel, rowKeys []uint32, colKeys []uint32) {
	plainDraw(words, probabilities, rowKeys, colKeys)
}

// AddMasked is plainAddChosen.
func AddMasked(sums []Partial, values Panel, words []uint32) {
	plainAddMasked(sums, values, words)
}

// Totals is plainTotals.
func Totals(dst []float32, partials []Partial) {
	plainTotals(dst, partials)
}

// Residuals is plainResiduals.
func Residuals(dst, probabilities Panel, words []uint32, bitScale, probabilityScale []float32) {
	plainResiduals(dst, probabilities, words, bitScale, probabilityScale)
}

// AddVariances is plainAddVariances.
func AddVariances(dst, probabilities Panel, rowScale []float32, colScale *Strip) {
	plainAddVariances(dst, probabilities, rowScale, colScale)
}

func rowMaxima(dst []float32, m *Matrix, first int) {
	plainRowMaxima(dst, m, first)
}

func exponentiateRows(sums []float32, m *Matrix, first int, maxima []float32) {
	plainExponentiateRows(sums, m, first, maxima)
}

func scaleRows(m *Matrix, first int, factors []float32) {
	plainScaleRows(m, first, factors)
}

// FlipFactors is plainFlipFactors.
func FlipFactors(on, off Panel, m *Matrix, row int) {
	plainFlipFactors(on, off, m, row)
}

// LogProducts is plainLogProducts.
func LogProducts(dst []float32, m *Matrix, rows []int32, factors Panel) {
	plainLogProducts(dst, m, rows, factors)
}

// Dots is plainDots.
func Dots(dst []float32, m *Matrix, rows []int32, vector Panel) {
	plainDots(dst, m, rows, vector)
}

// Add is plainAdd.
func Add(dst, src Panel) {
	plainAdd(dst, src)
}

// LogRatios is plainLogRatios.
func LogRatios(q, p Panel, words []uint32) (sums Strip) {
	return plainLogRatios(q, p, words)
}

// WeightCosts is plainWeightCosts.
func WeightCosts(costs, shares, fisher, weights Panel, precision float32) {
	plainWeightCosts(costs, shares, fisher, weights, precision)
}

// EffectiveCount is plainDetermined.
func EffectiveCount(fisher, weights Panel, precision float32) (shares, squares float32) {
	return plainEffectiveCount(fisher, weights, precision)
}

// MixtureCosts is plainMixtureCosts.
func MixtureCosts(m *MixturePanels, prior *Mixture, sums *[Components]Strip) {
	plainMixtureCosts(m, prior, sums)
}

// Blend is plainBlend.
func Blend(dst, src Panel, share float32) {
	plainBlend(dst, src, share)
}

// countLanes returns the number of partial sums in an element of DotSums.
func countLanes() int { return 4 }

// AddProduct is plainAddProduct.
func AddProduct(dst Panel, coefficients Coefficients, src Panel) {
	plainAddProduct(dst, coefficients, src)
}

// AddDots is plainAddDots.
func AddDots(sums *DotSums, remaining, right Panel) {
	plainAddDots(sums, remaining, right)
}

// SoftmaxLanes is plainSoftmaxLanes.
func SoftmaxLanes(values Panel, scales, logNormalizers *Strip) {
	plainSoftmaxLanes(values, scales, logNormalizers)
}

// Softplus is plainSoftplus.
func Softplus(logits, logNormalizers Panel) {
	plainSoftplus(logits, logNormalizers)
}

// SumSubsets is plainSumSubsets.
func SumSubsets(dst, terms Panel) {
	plainSumSubsets(dst, terms)
}

// FoldSubsets is plainFoldSubsets.
func FoldSubsets(dst, values Panel) {
	plainFoldSubsets(dst, values)
}

// MultiplyStrips is plainMultiplyStrips.
func MultiplyStrips(dst, factors Panel, indices []int32) {
	plainMultiplyStrips(dst, factors, indices)
}

// SumLogRatios is plainSumLogRatios.
func SumLogRatios(dst *Strip, probabilities Panel, fields *Fields, flip *Flip) {
	plainSumLogRatios(dst, probabilities, fields, flip)
}

// ApplyFlip is plainApplyFlip.
func ApplyFlip(probabilities Panel, fields *Fields, flip *Flip, flipped uint32) {
	plainApplyFlip(probabilities, fields, flip, flipped)
}

// Exponentiate is plainExponentiate.
func Exponentiate(dst, src Panel) {
	plainExponentiate(dst, src)
}
