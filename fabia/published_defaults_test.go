package fabia_test

import (
	"math"
	"os"
	"reflect"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

func TestPublishedDefaultsFollowDataShape(t *testing.T) {
	tests := []struct {
		rowCount, columnCount, width, expectedSteps int
		expectedRate                                float64
	}{
		{50_000, 784, 200, 30_000, 0.0022},
		{50_000, 784, 500, 30_000, 0.0014},
		{10_000, 784, 200, 15_000, 0.0031},
		{10_000, 2000, 400, 10_000, 0.0021},
		{30_000, 8000, 400, 5000, 0.0021},
		{100, 6, 4, 15_000, 0.02},
	}
	for _, test := range tests {
		data := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: test.columnCount}, Rows: make([]dataset.Row, test.rowCount)}
		published := newTestTrainer(t, data, fabia.Options{Method: fabia.FABIA2017, Layers: []int{test.width}}).Options()
		if published.Steps != test.expectedSteps || published.Rate != test.expectedRate {
			t.Errorf("%+v: got %d steps at rate %g", test, published.Steps, published.Rate)
		}
		nvil := newTestTrainer(t, data, fabia.Options{Method: fabia.NVIL, Layers: published.Layers, Steps: published.Steps}).Options()
		if nvil.Rate != published.Rate {
			t.Errorf("%+v: NVIL has rate %g at equal steps", test, nvil.Rate)
		}
	}
}

func TestPublishedMethodWithoutPenaltyEqualsNVIL(t *testing.T) {
	trainTensors := func(method fabia.Method) map[string]sbn.Matrix {
		return runTraining(t, newTinyData(), fabia.Options{Method: method, Layers: []int{4, 3, 2}, Steps: 50, Shrinkage: fabia.Off}).Model().Tensors()
	}
	if !reflect.DeepEqual(trainTensors(fabia.FABIA2017), trainTensors(fabia.NVIL)) {
		t.Error("the weights differ, so the methods differ in more than the penalty")
	}
}

// newTwoCauseData returns 40 rows in which two independent fair bits each set three columns.
func newTwoCauseData(t *testing.T) *dataset.Set {
	t.Helper()
	var values [][]float64
	for index := range 40 {
		first := float64(index % 2)
		second := float64(index / 2 % 2)
		values = append(values, []float64{first, first, first, second, second, second})
	}
	data, err := dataset.FromDense(values, dataset.Schema{Kind: dataset.Binary, Columns: 6})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestPublishedMethodRemovesConstantUnits(t *testing.T) {
	data := newTwoCauseData(t)
	model := runTraining(t, data, fabia.Options{Method: fabia.NVIL, Layers: []int{3}, Steps: 1}).Model()
	model.Tensors()["rec.0.bias"].SetRow(0, []float32{-20, 0, 20})
	trainer, err := fabia.Continue(model, data, fabia.Options{Method: fabia.FABIA2017})
	if err != nil {
		t.Fatal(err)
	}
	takeSteps(t, trainer, 1)
	removals := trainer.Removals()
	if len(removals) != 2 || removals[0].Reason != fabia.Silent || removals[1].Reason != fabia.AlwaysOn {
		t.Errorf("got removals %+v, expected one silent and one always-on unit", removals)
	}
}

// The checkpoint has format version 2, and is at step 500 of 3,000.
func TestReleasedPublishedCheckpointResumesAndFinishes(t *testing.T) {
	file, err := os.ReadFile("testdata/v2-published-checkpoint.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	data := newTwoCauseData(t)
	trainer, err := fabia.Resume(file, data, 1)
	if err != nil {
		t.Fatal(err)
	}
	if options := trainer.Options(); trainer.StepsDone() != 500 || options.Method != fabia.FABIA2017 || options.Rate != 0.01 {
		t.Fatalf("resumed at step %d with options %+v", trainer.StepsDone(), options)
	}
	finishRun(t, trainer)
	elbo := trainer.Model().Evaluate(data.Rows, sbn.EvalOptions{Samples: 20}).Bound.Mean
	if expected := -2 * math.Ln2; trainer.StepsDone() != 3000 || math.Abs(elbo-expected) > 0.2 {
		t.Errorf("ended at step %d with ELBO %.2f, expected step 3000 and the data's entropy %.2f", trainer.StepsDone(), elbo, expected)
	}
}
