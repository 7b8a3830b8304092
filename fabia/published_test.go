package fabia

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"example.com/fabialab/fabia/internal/schedule"
	"example.com/fabialab/internal/exact"
)

// Each layer's recognition gradient must be that of one objective, ELBO − (M/2) Σ ln n / S, with the data's
// column count as M and the examples seen as S. The shrinkage makes the penalty as large as the ELBO's gradient.
func TestPublishedGradientMatchesMinibatchCriterion(t *testing.T) {
	const shrinkage = 50
	tests := map[string]struct{ step, expectedSeenCount int }{
		"first epoch": {step: 2, expectedSeenCount: 200},
		"later epoch": {step: 1000, expectedSeenCount: gradientBatch},
	}
	for _, c := range []exact.Case{exact.ListCases()[2], exact.ListCases()[4]} {
		for name, test := range tests {
			t.Run(c.Name+"/"+name, func(t *testing.T) {
				inputs := schedule.Inputs{Step: test.step, Batch: 100, ExampleCount: gradientBatch, Shrinkage: shrinkage}
				copy(inputs.Widths[:], append([]int{c.Model.Width(0)}, c.Model.Widths()...))
				draws := sampleGradients(t, newFrozenTrainer(t, c, FABIA2017), fabia2017Algorithm.schedule.Plan(inputs))
				for index := range c.Model.Depth() {
					layerDraws := maps.Clone(draws)
					maps.DeleteFunc(layerDraws, func(tensor string, _ [][]float64) bool {
						return !strings.HasPrefix(tensor, fmt.Sprintf("rec.%d.", index))
					})
					if len(layerDraws) != 2 {
						t.Fatalf("layer %d has %d recognition tensors, expected a weight and a bias", index+1, len(layerDraws))
					}
					checkUnbiased(t, c, layerDraws, func() float64 {
						return exact.ComputeELBO(c.Model, c.Example) - shrinkage*computeExactPenalty(c, index, test.expectedSeenCount)
					})
				}
			})
		}
	}
}

// computeExactPenalty returns the penalty per example of the hidden layer at index, by enumeration.
func computeExactPenalty(c exact.Case, index, seenCount int) float64 {
	var penalty float64
	for unit := range c.Model.Width(index + 1) {
		activity := exact.ComputeRecognitionMean(c.Model, c.Example, func(state exact.State) float64 { return state.Hidden[index][unit] })
		penalty += float64(c.Model.Width(0)) / 2 * math.Log(activity*float64(seenCount))
	}
	return penalty / float64(seenCount)
}
