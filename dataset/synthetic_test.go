package dataset_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"example.com/fabialab/dataset"
)

// probabilities returns the probability of every state of a layer, by enumerating the layers above it.
func probabilities(truth *dataset.Truth, layer int) []float64 {
	above := []float64{1}
	if layer < len(truth.Layers) {
		above = probabilities(truth, layer+1)
	}
	states := make([]float64, 1<<len(truth.Biases[layer]))
	for state := range states {
		for parents, probability := range above {
			for unit, logit := range truth.Biases[layer] {
				for parent := 0; parents>>parent != 0; parent++ {
					logit += float32(parents>>parent&1) * truth.Weights[layer][parent][unit]
				}
				probability /= 1 + math.Exp(float64(logit)*float64(1-2*(state>>unit&1)))
			}
			states[state] += probability
		}
	}
	return states
}

func TestSyntheticFollowsItsTruth(t *testing.T) {
	const examples = 40_000
	for _, layers := range [][]int{nil, {3}, {3, 2}} {
		set, truth, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: layers, Visible: 4, Examples: examples, UnevenPriors: true, Seed: 3})
		if err != nil {
			t.Fatal(err)
		}
		var counts [16]float64
		for _, row := range set.Rows {
			state := 0
			for _, cell := range row {
				state |= 1 << cell.Column
			}
			counts[state]++
		}
		for state, probability := range probabilities(truth, 0) {
			if expected := probability * examples; math.Abs(counts[state]-expected) > 4.5*math.Sqrt(expected)+1 {
				t.Errorf("%v: state %04b came %v times, expected %.0f", layers, state, counts[state], expected)
			}
		}
	}
}

func TestSyntheticOptions(t *testing.T) {
	o := dataset.SyntheticOptions{Layers: []int{5}, Examples: 10, Density: 0.2, Seed: 1}
	few, truth, _ := dataset.Synthetic(o)
	o.Examples = 20
	more, _, _ := dataset.Synthetic(o)
	if !reflect.DeepEqual(few.Rows, more.Rows[:10]) {
		t.Error("more examples come from another network")
	}
	for _, weights := range truth.Weights[0] {
		if links := len(slices.DeleteFunc(weights, func(w float32) bool { return w == 0 })); links != 6 {
			t.Errorf("%d of 30 weights are set, expected 6", links)
		}
	}
	for _, bad := range []dataset.SyntheticOptions{{Layers: []int{0}}, {Examples: -1}, {Examples: 1e9}, {Density: 2}, {Layers: []int{6e4, 6e4}}} {
		if _, _, err := dataset.Synthetic(bad); err == nil {
			t.Errorf("%+v: accepted", bad)
		}
	}
}

func TestEveryShapeHasPixelsOfItsOwn(t *testing.T) {
	set, truth, err := dataset.Shapes(dataset.MaxShapes, 4000, 1)
	if err != nil {
		t.Fatal(err)
	}
	cellCount := map[string]int{}
	for pixel, mean := range set.Means() {
		var covering []string
		for shape, pattern := range truth.Weights[0] {
			if pattern[pixel] > 0 {
				covering = append(covering, truth.Names[shape])
			}
		}
		if len(covering) == 1 {
			cellCount[covering[0]]++
		}
		if expected := 1 - math.Pow(0.7, float64(len(covering))); math.Abs(mean-expected) > 0.04 {
			t.Errorf("pixel %d of %v is on %.2f of the time, expected %.2f", pixel, covering, mean, expected)
		}
	}
	if len(cellCount) != dataset.MaxShapes {
		t.Errorf("pixels of their own: %v", cellCount)
	}
	if _, _, err := dataset.Shapes(dataset.MaxShapes+1, 10, 1); err == nil {
		t.Error("too many shapes were accepted")
	}
}
