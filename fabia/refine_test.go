package fabia_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

func TestHardTruthsAreFound(t *testing.T) {
	for name, c := range map[string]studyCase{
		"wide and clean":      {layers: []int{3}, columnCount: 300, rowCount: 600, priors: "even", fieldType: "binary", density: 1, deviation: 3},
		"half missing":        {layers: []int{4}, columnCount: 24, rowCount: 1000, priors: "even", fieldType: "mixed", density: 1, deviation: 3, missingFraction: 0.5},
		"too many to sum":     {layers: []int{16}, columnCount: 80, rowCount: 1000, priors: "uneven", fieldType: "binary", density: 1, deviation: 3, missingFraction: 0.2},
		"a second layer":      {layers: []int{6, 2}, columnCount: 30, rowCount: 2000, priors: "even", fieldType: "binary", density: 1, deviation: 3},
		"rare and wide":       {seed: 1, layers: []int{4}, columnCount: 200, rowCount: 800, priors: "rare", fieldType: "binary", density: 1, deviation: 4},
		"rare ordered causes": {layers: []int{3}, columnCount: 20, rowCount: 1000, priors: "rare", fieldType: "ordered", density: 1, deviation: 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data, _ := c.generate()
			if widths := runTraining(t, data, fabia.Defaults()).Model().Widths(); !slices.Equal(widths, c.layers) {
				t.Errorf("ended at %v, expected %v", widths, c.layers)
			}
		})
	}
}

// newRefitRun returns a short run that ends with a refit.
func newRefitRun(t *testing.T) (*dataset.Set, fabia.Options) {
	t.Helper()
	data := generateData(t, dataset.SyntheticOptions{Layers: []int{3}, Visible: 12, Examples: 300, Seed: 1})
	return data, fabia.Options{Layers: []int{1}, Steps: 800, Batch: 10, EndsEarly: true}
}

func TestThreadsDoNotChangeTheRefit(t *testing.T) {
	data, o := newRefitRun(t)
	expected := runTraining(t, data, o)
	o.Threads = 3
	assertSameRun(t, runTraining(t, data, o), expected)
}

func TestAnAbortedRefitReplaysAndThenOnlyQIsTrained(t *testing.T) {
	data, o := newRefitRun(t)
	expected := runTraining(t, data, o)
	trainer := newTestTrainer(t, data, o)
	takeSteps(t, trainer, expected.Phases()[2].From-1)
	snapshot := trainer.Snapshot()
	errAborted := errors.New("aborted")
	yieldCount := 0
	err := trainer.StepWith(func() error {
		yieldCount++
		if yieldCount == 10 {
			return errAborted
		}
		return nil
	})
	if !errors.Is(err, errAborted) {
		t.Fatalf("the refit yielded %d times and returned %v", yieldCount, err)
	}
	trainer.Restore(snapshot)
	takeSteps(t, trainer, 1)
	refitted := trainer.Model().Clone()
	assertSameRun(t, finishRun(t, trainer), expected)
	if !reflect.DeepEqual(refitted.Gen, trainer.Model().Gen) || reflect.DeepEqual(refitted.Rec, trainer.Model().Rec) {
		t.Error("after the refit, p changed or q did not")
	}
	if s := computeScore(t, trainer); !s.Exact || s.LogLikelihood-s.Bound > 0.3 {
		t.Errorf("q does not follow the refitted model: the score is %+v", s)
	}
}

func TestAFixedSizeIsKeptAndAWiderOneFitsNoWorse(t *testing.T) {
	data, o := newRefitRun(t)
	o.FixedSize = true
	previous := math.Inf(-1)
	for _, layers := range [][]int{{1}, {3}, {3, 1}, {16}} {
		o.Layers = layers
		trainer := runTraining(t, data, o)
		if widths := trainer.Model().Widths(); !slices.Equal(widths, layers) || len(trainer.Removals())+len(trainer.Births()) > 0 {
			t.Errorf("%v ended at %v, with %d removals and %d births", layers, widths, len(trainer.Removals()), len(trainer.Births()))
		}
		logLikelihood := computeScore(t, trainer).LogLikelihood
		if logLikelihood < previous-0.05 {
			t.Errorf("%v has the log-likelihood %.3f, and the smaller network %.3f", layers, logLikelihood, previous)
		}
		previous = logLikelihood
	}
}

func TestAReopenedModelHasTheSameScore(t *testing.T) {
	table, o := newRefitRun(t)
	digits, _ := openAssets(t, "mnist")
	for data, o := range map[*dataset.Set]fabia.Options{table: o, digits.Head(200): {Layers: []int{30}, Steps: 200, Batch: 10}} {
		finished := runTraining(t, data, o)
		model, err := sbn.Load(saveCheckpoint(t, finished))
		if err != nil {
			t.Fatal(err)
		}
		reopened, err := fabia.Continue(model, data, o)
		if err != nil {
			t.Fatal(err)
		}
		expected := computeScore(t, finished)
		if actual := computeScore(t, reopened); !reflect.DeepEqual(actual, expected) {
			t.Errorf("the reopened model scores %+v, expected %+v", actual, expected)
		}
	}
}

func TestRefittingHandlesDegenerateData(t *testing.T) {
	speeches, _ := openAssets(t, "sotu")
	missing := dataset.Row{{Column: 0, Value: dataset.Missing}, {Column: 1, Value: dataset.Missing}}
	for name, data := range map[string]*dataset.Set{
		"four rows":       newTinyData(),
		"one row":         newTinyData().Head(1),
		"all missing":     {Schema: dataset.Schema{Kind: dataset.Binary, Columns: 2}, Rows: []dataset.Row{missing, missing}},
		"empty documents": {Schema: dataset.Schema{Kind: dataset.Counts, Columns: 1}, Rows: make([]dataset.Row, 2)},
		"few documents":   speeches.Head(20),
	} {
		for _, o := range []fabia.Options{{}, {FixedSize: true}, {NoGrowth: true, Shrinkage: 1e-6}, {Prior: fabia.Off}} {
			o.Layers = []int{3, 2}
			o.Steps = 800
			o.Batch = 1
			o.EndsEarly = true
			trainer := runTraining(t, data, o)
			if evidence := computeScore(t, trainer).Evidence; math.IsNaN(evidence) || math.IsInf(evidence, 0) {
				t.Errorf("%s with %+v: the evidence is %v", name, o, evidence)
			}
		}
	}
}
