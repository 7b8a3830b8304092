package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/fabialab/internal/engine/statesum"
)

// On wide data a unit's state is certain in every row, so no gradient can undo units that encode conjunctions of causes.
// The logits that they produce are still linear in the causes. So the rank of the logits is the number of causes, and
// the causes are the directions in that subspace along which the rows take only two values.

const (
	// minRankGap is the smallest ratio of consecutive eigenvalues of the logits that suggests a lower rank.
	minRankGap = 3
	// maxRotationRows is the number of rows in which directions are sought.
	maxRotationRows = 2048
	// rotationIterationCount bounds the fixed-point iteration, which converges cubically for independent causes.
	rotationIterationCount = 20
	// Two directions with a correlation above maxCorrelation count as one.
	maxCorrelation = 0.95
)

// proposeRotations replaces the first layer by the binary directions of its logits, at their apparent rank.
// If the states are certain, it also tries the full rank.
func proposeRotations(f *fitter, incumbent *candidate, round int) []move {
	width := len(incumbent.codes)
	if width < 2 || round > 0 {
		return nil
	}
	components, eigenvalues := f.computePrincipalComponents(incumbent)
	var ranks []int
	bestGap := float64(minRankGap)
	for rank := 1; !f.keepsUnits && rank < len(components); rank++ {
		if gap := eigenvalues[rank-1] / eigenvalues[rank]; gap > bestGap {
			bestGap = gap
			ranks = []int{rank}
		}
	}
	var moves []move
	if f.isCertain(incumbent) {
		ranks = append(ranks, len(components))
	}
	for _, rank := range ranks {
		moves = append(moves, func(f *fitter) (*candidate, error) { return f.rotate(incumbent, components[:rank]) })
	}
	return moves
}

// computePrincipalComponents returns the rows' standardized scores on each principal component of the
// first layer's logits, and its variance, in descending order. Columns are weighted by their curvature.
func (f *fitter) computePrincipalComponents(c *candidate) (components [][]float64, eigenvalues []float64) {
	width := len(c.codes)
	gram := mat.NewSymDense(width, nil)
	weighted := make([]float64, len(c.biasFisher))
	for a, weights := range c.layers[0].weights {
		floats.MulTo(weighted, weights, c.biasFisher)
		for b := range a + 1 {
			gram.SetSym(a, b, floats.Dot(weighted, c.layers[0].weights[b]))
		}
		gram.SetSym(a, a, gram.At(a, a)*(1+1e-6)+1e-6)
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(gram) {
		return nil, nil
	}
	var product, vectors, loadings mat.Dense
	product.Product(cholesky.RawU(), f.computeCovariance(c.codes), cholesky.RawU().T())
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(width, product.RawMatrix().Data), true) {
		return nil, nil
	}
	eigen.VectorsTo(&vectors)
	loadings.Mul(cholesky.RawU().T(), &vectors)
	centered := f.center(c.codes)
	for index, eigenvalue := range slices.Backward(eigen.Values(nil)) {
		eigenvalue = max(eigenvalue, 1e-6)
		components = append(components, combine(centered, mat.Col(nil, index, &loadings), 1/math.Sqrt(eigenvalue), f.table.DistinctCount))
		eigenvalues = append(eigenvalues, eigenvalue)
	}
	return components, eigenvalues
}

// combine returns the first length values of scale × Σ coefficients[i] × vectors[i].
func combine(vectors [][]float64, coefficients []float64, scale float64, length int) []float64 {
	sum := make([]float64, length)
	for index, vector := range vectors {
		floats.AddScaled(sum, scale*coefficients[index], vector[:length])
	}
	return sum
}

// rotate fits a network whose first layer has a unit for each binary direction in the span of components.
func (f *fitter) rotate(incumbent *candidate, components [][]float64) (*candidate, error) {
	if len(components) == 0 {
		return nil, nil
	}
	directions, err := f.findBinaryDirections(components, incumbent.codes)
	if err != nil {
		return nil, err
	}
	var codes statesum.Codes
	for _, direction := range directions {
		code, _ := binarize(combine(components, direction, 1, f.table.DistinctCount), f.table.Weights())
		codes = append(codes, code)
	}
	width := len(codes)
	isNarrower := width < len(incumbent.codes)
	if width == 0 || isNarrower && f.keepsUnits || !isNarrower && isPermutation(f.computeCovariance(slices.Concat(codes, incumbent.codes)), width) {
		return nil, nil
	}
	return f.replaceCodes(incumbent, codes)
}

// replaceCodes fits a network whose first layer starts from other states. It returns nil if they are collinear.
func (f *fitter) replaceCodes(incumbent *candidate, codes statesum.Codes) (*candidate, error) {
	width := len(codes)
	oldWidth := len(incumbent.codes)
	// Regress the old codes on the new ones, to keep the logits as they were.
	joint := mat.DenseCopyOf(f.computeCovariance(slices.Concat(codes, incumbent.codes)))
	var slopes mat.Dense
	if slopes.Solve(joint.Slice(0, width, 0, width), joint.Slice(0, width, width, width+oldWidth)) != nil {
		return nil, nil
	}
	rotated := incumbent.clone()
	rotated.truncate(0, incumbent.activities[0])
	for unit, code := range codes {
		rotated.addUnit(0, combine(incumbent.layers[0].weights, slopes.RawRowView(unit), 1, f.table.ColumnCount()), f.computeMean(code), f.Precision)
	}
	rotated.codes = codes
	if len(incumbent.layers) == 2 {
		return f.fit(rotated, maxStages, incumbent.objective)
	}
	return f.fitWithUpperLayers(rotated, incumbent)
}

// fitWithUpperLayers fits a single hidden layer, and then layers above it to replace those of the incumbent.
func (f *fitter) fitWithUpperLayers(flat network, incumbent *candidate) (*candidate, error) {
	if !f.CanGrow || f.keepsUnits { // the incumbent's widths are the only ones allowed
		for index, width := range incumbent.getWidths()[1:] {
			for range width {
				flat.addUnit(index+1, f.drawNormal(len(flat.layers[index].weights)), 0.5, f.Precision)
			}
		}
		return f.fit(flat, maxStages, incumbent.objective)
	}
	c, err := f.fit(flat, 2, math.Inf(-1))
	if err != nil {
		return nil, err
	}
	deep, _, err := f.searchUpperLayers(c)
	if err != nil {
		return nil, err
	}
	return f.fit(deep, maxStages, incumbent.objective)
}

// isPermutation reports whether each of the first width variables is a copy of one of the others.
func isPermutation(covariance *mat.SymDense, width int) bool {
	for a := range width {
		hasCopy := false
		for b := width; b < covariance.SymmetricDim(); b++ {
			hasCopy = hasCopy || math.Abs(covariance.At(a, b)) > minCopyCorrelation*math.Sqrt(covariance.At(a, a)*covariance.At(b, b))
		}
		if !hasCopy {
			return false
		}
	}
	return true
}

// minCopyCorrelation is below the 0.87 by which even a uniform code correlates with its own binarization.
const minCopyCorrelation = 0.85

// findBinaryDirections returns up to len(components) linearly independent directions, the most nearly binary first.
// It starts from each code and from as many random directions.
func (f *fitter) findBinaryDirections(components [][]float64, codes statesum.Codes) ([][]float64, error) {
	type optimum struct {
		direction []float64
		contrast  float64
	}
	weights := convert[float64](f.table.Weights()[:min(f.table.DistinctCount, maxRotationRows)])
	floats.Scale(1/floats.Sum(weights), weights)
	var optima []optimum
	for start := range 3 * len(codes) {
		direction := f.drawNormal(len(components))
		if start < len(codes) {
			projectOnto(direction, components, floats.MulTo(make([]float64, len(weights)), convert[float64](codes[start][:len(weights)]), weights))
		}
		contrast, iterationCount := minimizeContrast(direction, components, weights)
		if !math.IsNaN(contrast) {
			optima = append(optima, optimum{direction, contrast})
		}
		f.work += int64(iterationCount * len(weights) * (len(components) + 8) * 16)
		if err := f.Yield(); err != nil {
			return nil, err
		}
	}
	var directions, basis [][]float64
	for _, index := range sortIndices(optima, func(o optimum) float64 { return o.contrast }) {
		remainder := slices.Clone(optima[index].direction)
		for _, axis := range basis {
			floats.AddScaled(remainder, -floats.Dot(remainder, axis), axis)
		}
		if length := floats.Norm(remainder, 2); length*length > 1-maxCorrelation*maxCorrelation {
			floats.Scale(1/length, remainder)
			basis = append(basis, remainder)
			directions = append(directions, optima[index].direction)
		}
	}
	return directions, nil
}

func projectOnto(dst []float64, components [][]float64, values []float64) {
	for index, component := range components {
		dst[index] = floats.Dot(component[:len(values)], values)
	}
}

// minimizeContrast turns direction towards a minimum of E[y⁴] − E[y³]² − 1 for the standardized projection y, which is 0
// only if y takes two values (Pearson's inequality). It is a damped FastICA iteration (Hyvärinen 1999) that does not
// require the causes to be independent.
func minimizeContrast(direction []float64, components [][]float64, weights []float64) (contrast float64, iterationCount int) {
	const damping = 0.7
	gradient := make([]float64, len(direction))
	for iterationCount < rotationIterationCount {
		iterationCount++
		floats.Scale(1/floats.Norm(direction, 2), direction)
		values := combine(components, direction, 1, len(weights))
		var second, third, fourth float64
		for row, y := range values {
			weighted := weights[row] * y * y
			second += weighted
			third += weighted * y
			fourth += weighted * y * y
		}
		contrast = fourth/(second*second) - third*third/(second*second*second) - 1
		for row, y := range values {
			values[row] = weights[row] * y * y * (4*y - 6*third/second)
		}
		projectOnto(gradient, components, values)
		radial := floats.Dot(gradient, direction)
		floats.AddScaled(gradient, -radial, direction)
		stepSize := damping / max(math.Abs(12-radial), floats.Norm(gradient, 2))
		if stepSize*floats.Norm(gradient, 2) < 0.01 {
			break
		}
		floats.AddScaled(direction, -stepSize, gradient)
	}
	floats.Scale(1/floats.Norm(direction, 2), direction)
	return contrast, iterationCount
}

// binarize splits weighted values at the threshold of least variance within the two groups (Otsu 1979).
// It returns 1 for the lighter group and 0 for the other, and that group's fraction of the weight.
func binarize(values []float64, weights []float32) (code []float32, activity float64) {
	const binCount = 64
	low := floats.Min(values)
	scale := (binCount - 1) / max(floats.Max(values)-low, 1e-20)
	var histogram [binCount]float64
	var total, mean float64
	for row, value := range values {
		bin := int((value - low) * scale)
		histogram[bin] += float64(weights[row])
		total += float64(weights[row])
		mean += float64(weights[row]) * float64(bin)
	}
	mean /= total
	var threshold int
	var fraction, moment, bestVariance float64
	for bin, weight := range histogram {
		fraction += weight / total
		moment += weight / total * (float64(bin) - mean)
		if variance := moment * moment / max(1e-9, fraction*(1-fraction)); variance > bestVariance {
			bestVariance = variance
			threshold = bin
			activity = fraction
		}
	}
	code = make([]float32, len(values))
	for row, value := range values {
		if isLow := int((value-low)*scale) <= threshold; isLow == (activity <= 0.5) {
			code[row] = 1
		}
	}
	return code, min(activity, 1-activity)
}
