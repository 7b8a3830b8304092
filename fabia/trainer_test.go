package fabia_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

// forEachSmallRun calls test with a short run of each method on pictures and on words.
// Those that can remove units do so both before and after step 150.
func forEachSmallRun(t *testing.T, test func(t *testing.T, data *dataset.Set, o fabia.Options)) {
	t.Helper()
	digits, _ := openAssets(t, "mnist")
	speeches, _ := openAssets(t, "sotu")
	for _, data := range []*dataset.Set{digits.Head(300), speeches.Head(300)} {
		for _, method := range []fabia.Method{fabia.FABIA, fabia.FABIA2017, fabia.NVIL} {
			o := newOptions(300, 37, 9)
			o.Method = method
			o.Batch = 10
			if method == fabia.FABIA2017 {
				o.Rate = 0.01
				o.Shrinkage = 0.05
			}
			t.Run(string(data.Kind)+"/"+string(method), func(t *testing.T) { test(t, data, o) })
		}
	}
}

func assertSameRun(t *testing.T, actual, expected *fabia.Trainer) {
	t.Helper()
	if !reflect.DeepEqual(actual.Model().Tensors(), expected.Model().Tensors()) || len(actual.Removals()) != len(expected.Removals()) {
		t.Errorf("the runs differ: widths %v and %v, last bounds %v and %v",
			actual.Model().Widths(), expected.Model().Widths(), actual.BatchBound(), expected.BatchBound())
	}
}

func saveCheckpoint(t testing.TB, trainer *fabia.Trainer) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := trainer.SaveCheckpoint(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestObservingRestoringAndResumingDoNotChangeARun(t *testing.T) {
	forEachSmallRun(t, func(t *testing.T, data *dataset.Set, o fabia.Options) {
		expected := runTraining(t, data, o)

		o.Threads = 3
		observed := newTestTrainer(t, data, o)
		takeSteps(t, observed, 150)
		moment := observed.Snapshot()
		file := saveCheckpoint(t, observed)
		for !observed.Done() {
			computeScore(t, observed)
			if _, err := observed.Accounts(); err != nil {
				t.Fatal(err)
			}
			if _, err := observed.Model().Sample(3, 1, nil); err != nil {
				t.Fatal(err)
			}
			takeSteps(t, observed, 50)
		}
		assertSameRun(t, observed, expected)

		observed.Restore(moment)
		assertSameRun(t, finishRun(t, observed), expected)

		resumed, err := fabia.Resume(file, data, 1)
		if err != nil {
			t.Fatal(err)
		}
		assertSameRun(t, finishRun(t, resumed), expected)
	})
}

// In the final phase, each thread reruns the upper layers in scratch memory of its own.
// About a third of these units are on, where products switch between lists and tables.
func TestTheFinalPhaseKeepsNothingFromEarlierSteps(t *testing.T) {
	data := generateData(t, dataset.SyntheticOptions{Layers: []int{10, 5}})
	model := runTraining(t, data, newOptions(1, 40, 96, 8)).Model()
	for _, into := range []*sbn.Affine{model.Rec[1], model.Gen[2]} {
		into.Bias.SetRow(0, slices.Repeat([]float32{-0.5}, 96))
	}
	o := newOptions(100)
	o.Shrinkage = fabia.Off
	o.Rate = 0.0005
	o.Batch = 3
	expected, err := fabia.Continue(model, data, o)
	if err != nil {
		t.Fatal(err)
	}
	actual := expected
	for !actual.Done() {
		actual, err = fabia.Resume(saveCheckpoint(t, actual), data, 2)
		if err != nil {
			t.Fatal(err)
		}
		takeSteps(t, actual, 1)
	}
	assertSameRun(t, actual, finishRun(t, expected))
}

func TestAStepThatRemovesNothingAllocatesNothing(t *testing.T) {
	forEachSmallRun(t, func(t *testing.T, data *dataset.Set, o fabia.Options) {
		o.Steps = 100_000
		o.Shrinkage = 1e-6
		trainer := newTestTrainer(t, data, o)
		takeSteps(t, trainer, 30)
		if allocations := testing.AllocsPerRun(50, func() { takeSteps(t, trainer, 1) }); allocations > 0 {
			t.Errorf("a step allocates %v times", allocations)
		}
	})
}

func TestChangesReplayFromTheOptions(t *testing.T) {
	data := generateData(t, dataset.SyntheticOptions{Layers: []int{4}})
	live := newTestTrainer(t, data, newOptions(200, 12))
	change := func(option string, value float64) {
		if err := live.Change(option, value); err != nil {
			t.Fatal(err)
		}
	}
	takeSteps(t, live, 20)
	change("rate", 0.05)
	moment := live.Snapshot()
	takeSteps(t, live, 50)
	change("rate", 0.001)
	live.Restore(moment)
	change("shrinkage", 0)
	finishRun(t, live)

	expected := []fabia.Change{{Step: 20, Option: "rate", Value: 0.05}, {Step: 20, Option: "shrinkage", Value: 0}}
	if actual := live.Options().Changes; !slices.Equal(actual, expected) || len(live.Removals()) > 0 {
		t.Errorf("got changes %v and %d removals, expected %v and none", actual, len(live.Removals()), expected)
	}
	assertSameRun(t, runTraining(t, data, live.Options()), live)
}

func TestContinueImprovesACopy(t *testing.T) {
	data := generateData(t, dataset.SyntheticOptions{Layers: []int{4}})
	first := runTraining(t, data, newOptions(60, 12))
	before := first.Model().Clone()
	second, err := fabia.Continue(first.Model(), data, newOptions(600))
	if err != nil {
		t.Fatal(err)
	}
	old := computeScore(t, first).Evidence
	if actual := computeScore(t, finishRun(t, second)).Evidence; actual <= old {
		t.Errorf("the evidence went from %.2f to %.2f", old, actual)
	}
	if !reflect.DeepEqual(first.Model(), before) {
		t.Error("the given model changed")
	}
}

func TestContinueLeavesTheOldRunBehind(t *testing.T) {
	first := newTestTrainer(t, newTinyData(), newOptions(20, 2))
	first.Model().Metadata["files"] = "the old run's paths"
	opened, err := sbn.Load(saveCheckpoint(t, first))
	if err != nil {
		t.Fatal(err)
	}
	second, err := fabia.Continue(opened, newTinyData(), newOptions(20))
	if err != nil {
		t.Fatal(err)
	}
	if keys := slices.Sorted(maps.Keys(second.Model().Metadata)); !slices.Equal(keys, []string{"options", "seed"}) {
		t.Errorf("the new run's model has the metadata %v", keys)
	}
}

func TestResumeNamesWhatIsWrong(t *testing.T) {
	data := generateData(t, dataset.SyntheticOptions{Layers: []int{4}})
	trainer := newTestTrainer(t, data, newOptions(60, 5))
	if _, err := fabia.Resume(saveCheckpoint(t, trainer), data.Head(100), 1); err == nil || !strings.Contains(err.Error(), "other data") {
		t.Errorf("with other data, got error %v", err)
	}
	reversed := &dataset.Set{Schema: data.Schema, Rows: slices.Clone(data.Rows)}
	slices.Reverse(reversed.Rows)
	if _, err := fabia.Resume(saveCheckpoint(t, trainer), reversed, 1); err == nil {
		t.Error("other data with the same means was accepted")
	}
	var plain bytes.Buffer
	if err := trainer.Model().Save(&plain); err != nil {
		t.Fatal(err)
	}
	if _, err := fabia.Resume(plain.Bytes(), data, 1); !errors.Is(err, fabia.ErrNoCheckpoint) {
		t.Errorf("with a plain model, got error %v", err)
	}
}

func newTinyData() *dataset.Set {
	on := func(column uint16) dataset.Row { return dataset.Row{{Column: column, Value: dataset.On}} }
	return &dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: 3}, Rows: []dataset.Row{on(0), on(2), on(2), nil}}
}

type checkpointContents struct {
	tensors map[string][]byte
	run     struct {
		State   map[string]any
		Elapsed int64 `json:"elapsed_nanoseconds"`
	}
}

func parseCheckpoint(t *testing.T, file []byte) (c checkpointContents) {
	t.Helper()
	_, header, headerErr := safetensors.ReadMetadata(file)
	tensors, err := safetensors.Deserialize(file)
	err = errors.Join(headerErr, err, json.Unmarshal([]byte(header.Metadata()["checkpoint"]), &c.run))
	if err != nil {
		t.Fatal(err)
	}
	c.tensors = map[string][]byte{}
	for _, tensor := range tensors.Tensors() {
		c.tensors[tensor.Name] = tensor.TensorView.Data()
	}
	return c
}

// The stored checkpoint was written by format version 1, and every later release must resume it.
func TestVersion1CheckpointResumes(t *testing.T) {
	file, err := os.ReadFile("testdata/v1-checkpoint.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	trainer, err := fabia.Resume(file, newTinyData(), 1)
	if err != nil {
		t.Fatal(err)
	}
	old := parseCheckpoint(t, file)
	again := parseCheckpoint(t, saveCheckpoint(t, trainer))
	if !reflect.DeepEqual(again.tensors, old.tensors) || !reflect.DeepEqual(again.run.State, old.run.State) || again.run.Elapsed != old.run.Elapsed {
		t.Errorf("saving the resumed run gives %+v, so something of %+v was lost", again.run, old.run)
	}
	if before := trainer.StepsDone(); before != 10 || finishRun(t, trainer).StepsDone() != 30 {
		t.Errorf("went from step %d to %d, expected 10 to 30", before, trainer.StepsDone())
	}
}

// Version 1 learned one precision a layer. The sparse prior adds to such a run, and takes nothing away.
func TestVersion1CheckpointResumesUnderTheSparsePrior(t *testing.T) {
	file, err := os.ReadFile("testdata/v1-learned-prior.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	trainer, err := fabia.Resume(file, newTinyData(), 1)
	if err != nil {
		t.Fatal(err)
	}
	again := parseCheckpoint(t, saveCheckpoint(t, trainer)).tensors
	for name, tensor := range parseCheckpoint(t, file).tensors {
		if !bytes.Equal(again[name], tensor) {
			t.Errorf("%s was lost", name)
		}
	}
	if before := trainer.StepsDone(); before != 10 || finishRun(t, trainer).StepsDone() != 30 || !trainer.Options().NoGrowth {
		t.Errorf("went from step %d to %d, expected 10 to 30 without growth", before, trainer.StepsDone())
	}
}

// These checkpoints were written by format version 2: one before any pruning, and one after the size had settled.
func TestVersion2CheckpointsResumeAndFinish(t *testing.T) {
	data := generateData(t, dataset.SyntheticOptions{Layers: []int{3}, Visible: 12, Examples: 600, Seed: 1})
	for name, savedStep := range map[string]int{"pruning": 300, "settled": 868} {
		file, err := os.ReadFile("testdata/v2-" + name + ".safetensors")
		if err != nil {
			t.Fatal(err)
		}
		trainer, err := fabia.Resume(file, data, 1)
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(parseCheckpoint(t, saveCheckpoint(t, trainer)).tensors, parseCheckpoint(t, file).tensors) || trainer.StepsDone() != savedStep {
			t.Errorf("%s: resuming changed a tensor, or the step from %d to %d", name, savedStep, trainer.StepsDone())
		}
		if widths := finishRun(t, trainer).Model().Widths(); !slices.Equal(widths, []int{3}) || trainer.StepsDone() > 1500 {
			t.Errorf("%s: ended at step %d with widths %v, expected an early end at [3]", name, trainer.StepsDone(), widths)
		}
	}
}

func TestADivergedRunStopsAndSaysWhy(t *testing.T) {
	digits, _ := openAssets(t, "mnist")
	o := newOptions(100, 20)
	o.Rate = 1000
	o.Shrinkage = fabia.Off
	trainer := newTestTrainer(t, digits, o)
	err := trainer.Run(t.Context())
	if !errors.Is(err, fabia.ErrDiverged) || !strings.Contains(err.Error(), "rate") || math.IsNaN(trainer.BatchBound()) {
		t.Errorf("got error %v and bound %v", err, trainer.BatchBound())
	}
	if again := trainer.Step(); !errors.Is(again, fabia.ErrDiverged) {
		t.Errorf("the next step gave error %v", again)
	}
}

func TestExtremeSettingsStayFinite(t *testing.T) {
	for _, method := range []fabia.Method{fabia.FABIA, fabia.FABIA2017} {
		for _, data := range []*dataset.Set{newTinyData(), newTinyData().Head(1), {Schema: dataset.Schema{Kind: dataset.Counts, Columns: 1}, Rows: make([]dataset.Row, 2)}} {
			o := newOptions(400, 3, 3)
			o.Method = method
			o.Batch = 1
			o.Rate = 0.1
			o.Shrinkage = 100
			trainer := runTraining(t, data, o)
			s := computeScore(t, trainer)
			bound := trainer.Model().Evaluate(data.Rows, sbn.EvalOptions{}).Bound
			if sum := s.GFIC + s.Evidence + bound.Mean + bound.StdErr; math.IsNaN(sum) || math.IsInf(sum, 0) {
				t.Errorf("%s on %d examples: got %+v and %+v", method, data.Len(), s, bound)
			}
		}
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for expected, o := range map[string]fabia.Options{
		"method":    {Method: "sgd"},
		"layers":    {Layers: []int{3, 0}},
		"steps":     {Steps: -1},
		"batch":     {Batch: -1},
		"rate":      {Rate: math.NaN()},
		"prior":     {Prior: -2},
		"shrinkage": {Shrinkage: math.Inf(1)},
		`"seed"`:    {Changes: []fabia.Change{{Option: "seed"}}},
	} {
		if _, err := fabia.New(newTinyData(), o); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got error %v, expected one that names %s", err, expected)
		}
	}
}
