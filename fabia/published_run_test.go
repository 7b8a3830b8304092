package fabia_test

import (
	"testing"

	"example.com/fabialab/fabia"
)

func TestPublishedMethodPrunesEveryLayerOfDigits(t *testing.T) {
	digits, test := openAssets(t, "mnist")
	model := runTraining(t, digits, fabia.Options{Method: fabia.FABIA2017, Layers: []int{100, 50, 50}, Steps: 6000}).Model()
	if model.Depth() < 2 || model.Width(1) < 40 || model.Width(1) > 90 || countUnits(model)-model.Width(1) > 25 || computeTestBound(model, test) < -130 {
		t.Errorf("ended at %v with test ELBO %.1f, expected 40 to 90 units, 1 to 25 above them, and at least -130", model.Widths(), computeTestBound(model, test))
	}
}
