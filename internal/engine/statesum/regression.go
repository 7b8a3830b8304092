package statesum

import (
	"example.com/fabialab/internal/engine/kernel"
)

// FitRecognition returns the logistic regression of codes on the table's columns, with inputMeans in place of missing
// values. The weights are [column][unit], and have a weak Gaussian prior. Yield may be nil.
func FitRecognition(table *Table, codes Codes, inputMeans []float32, maxEvaluations int, yield func() error) (weights, biases []float64, err error) {
	m := NewModel(allocateStateTable(len(codes), 0), &Space{Dimension: table.columnCount, kind: fixedPoints})
	r := &regression{Layer: m.Layers[0], table: table, codes: codes, inputs: table.features, meter: workMeter{yield: yield}}
	if table.exposureCount > 1 && inputMeans != nil {
		r.inputs = table.impute(inputMeans)
	}
	r.probabilities = allocateBlocks(len(table.features), len(codes))
	_, err = Fit(m, r, NewPrior(m, WeightPrecision, BiasPrecision), FitOptions{MaxEvaluations: maxEvaluations, Tolerance: table.SumWeights() / 1000})
	return r.Weights(m.Parameters), r.Biases(m.Parameters), err
}

// impute returns the table's columns with means in place of missing values.
func (t *Table) impute(means []float32) []kernel.Panel {
	blocks := allocateBlocks(len(t.features), t.columnCount)
	for block, panel := range blocks {
		copy(panel, t.features[block])
		for column, mean := range means {
			for lane, exposure := range &t.exposures[block][t.exposureIndices[column]] {
				panel[column][lane] += (1 - exposure) * mean
			}
		}
	}
	return blocks
}

// A regression is the Evaluator of Σ code × logit − ln(1 + e^logit), over rows and units.
type regression struct {
	Layer
	table                 *Table
	codes                 Codes
	inputs, probabilities []kernel.Panel
	meter                 workMeter
	weightSums, biasSums  kernel.DotSums
}

func (r *regression) Differentiate(parameters, gradient []float64) (float64, error) {
	coefficients := make([]float32, len(parameters))
	convert(coefficients, parameters)
	residuals := make(kernel.Panel, r.TargetCount)
	logits := make(kernel.Panel, r.TargetCount)
	logNormalizers := make(kernel.Panel, r.TargetCount)
	r.resetSums()
	var logLikelihood float64
	for block, probabilities := range r.probabilities {
		clear(logits)
		kernel.AddProduct(logits, kernel.Coefficients{Values: coefficients[r.countWeights():], OuterStride: 1}, onesPanel)
		kernel.AddProduct(logits, kernel.Coefficients{Values: coefficients, OuterStride: 1, InnerStride: r.TargetCount}, r.inputs[block][:r.Space.Dimension])
		copy(probabilities, logits)
		kernel.Softplus(probabilities, logNormalizers)
		r.codes.loadBlock(residuals, block)
		for unit := range residuals {
			for lane, weight := range &r.table.weights[block] {
				code := residuals[unit][lane]
				logLikelihood += float64(weight * (code*logits[unit][lane] - logNormalizers[unit][lane]))
				residuals[unit][lane] = weight * (code - probabilities[unit][lane])
			}
		}
		r.addSums(r.inputs[block], residuals)
		if err := r.meter.add(int64(2 * kernel.Width * len(parameters))); err != nil {
			return 0, err
		}
	}
	r.reduceSums(gradient)
	return logLikelihood, nil
}

func (r *regression) ComputeCurvature(curvature Curvature) {
	variances := make(kernel.Panel, r.TargetCount)
	squares := make(kernel.Panel, r.Space.Dimension)
	indices := make([]int32, len(squares))
	for column := range indices {
		indices[column] = int32(column)
	}
	for power, vector := range [][]float64{curvature.First, curvature.Second} {
		r.resetSums()
		for block, probabilities := range r.probabilities {
			clear(variances)
			kernel.AddVariances(variances, probabilities, nil, &r.table.weights[block])
			copy(squares, r.inputs[block])
			if power == 1 {
				kernel.MultiplyStrips(squares, r.inputs[block], indices)
			}
			r.addSums(squares, variances)
		}
		r.reduceSums(vector)
	}
}

func (r *regression) resetSums() {
	r.weightSums.Reset(r.countWeights())
	r.biasSums.Reset(r.TargetCount)
}

func (r *regression) addSums(inputs, outputs kernel.Panel) {
	kernel.AddDots(&r.weightSums, inputs[:r.Space.Dimension], outputs)
	kernel.AddDots(&r.biasSums, onesPanel, outputs)
}

func (r *regression) reduceSums(dst []float64) {
	sums := make([]float32, len(dst))
	r.weightSums.Reduce(sums[:r.countWeights()], 0)
	r.biasSums.Reduce(sums[r.countWeights():], 0)
	convert(dst, sums)
}
