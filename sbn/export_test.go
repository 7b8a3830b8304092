package sbn

import "example.com/fabialab/dataset"

// InferByGibbs returns the Chances that Infer would give if m could not be enumerated.
func InferByGibbs(m *Model, rows []dataset.Row, o EvalOptions) (chances [][][]float32) {
	for _, marginals := range computeGibbsExpectations(m, rows, o, hiddenUnits) {
		chances = append(chances, splitByLayer(m, marginals))
	}
	return chances
}

// ConditionByGibbs returns the Probabilities and Means that Condition would give if m could not be enumerated.
func ConditionByGibbs(m *Model, row dataset.Row, o ConditionOptions) (posterior Posterior) {
	conditionByGibbs(m, row, o, &posterior)
	return posterior
}
