package fabia_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
)

// newConvergingRun returns a run of default length, whose search converges early.
func newConvergingRun(t *testing.T) (*dataset.Set, fabia.Options) {
	t.Helper()
	o := newOptions(0, 4)
	o.Batch = 20
	return generateData(t, dataset.SyntheticOptions{Layers: []int{2}, Visible: 16, Examples: 400, Seed: 1}), o
}

func TestARunEndsOnceItsSearchHasConverged(t *testing.T) {
	t.Parallel()
	data, o := newConvergingRun(t)
	early := runTraining(t, data, o)
	o.Steps = early.Options().Steps
	full := runTraining(t, data, o)
	if early.StepsDone() > o.Steps*2/3 || early.TotalSteps() != early.StepsDone() || full.StepsDone() != o.Steps {
		t.Errorf("of %d steps, the run took %d when left to itself and %d when given them", o.Steps, early.StepsDone(), full.StepsDone())
	}
	if lost := computeScore(t, full).Evidence - computeScore(t, early).Evidence; math.Abs(lost) > 0.05 || !slices.Equal(early.Model().Widths(), []int{2}) {
		t.Errorf("the early end has the widths %v, and loses %.3f of evidence", early.Model().Widths(), lost)
	}
	if finishing := early.Phases()[2]; finishing.To != early.StepsDone() || finishing.To-finishing.From != o.Steps-full.Phases()[2].From {
		t.Errorf("the phases are %v, and in the full run %v", early.Phases(), full.Phases())
	}
	o = early.Options()
	o.Threads = 2 // which evaluate moves in parallel
	assertSameRun(t, runTraining(t, data, o), early)

	if newTestTrainer(t, data, fabia.Options{Steps: 2000}).Options().EndsEarly {
		t.Error("explicit Steps imply EndsEarly")
	}
}

func TestAConvergedRunResumesAndChangesAsPlanned(t *testing.T) {
	t.Parallel()
	data, o := newConvergingRun(t)
	live := newTestTrainer(t, data, o)
	for live.TotalSteps() == live.Options().Steps {
		takeSteps(t, live, 1)
	}
	var file bytes.Buffer
	if err := live.SaveCheckpoint(&file); err != nil {
		t.Fatal(err)
	}
	resumed, err := fabia.Resume(file.Bytes(), data, 1)
	if err != nil {
		t.Fatal(err)
	}
	assertSameRun(t, finishRun(t, resumed), finishRun(t, live))
	end := live.StepsDone()

	applyChange(t, live, fabia.Change{Option: "shrinkage", Value: 100})
	finishRun(t, live)
	if live.StepsDone() <= end || live.Model().Depth() > 0 {
		t.Errorf("after a change at step %d, the run ends at step %d with the widths %v", end, live.StepsDone(), live.Model().Widths())
	}
	assertSameRun(t, runTraining(t, data, live.Options()), live)

	o.Changes = []fabia.Change{{Step: end + 300, Option: "shrinkage", Value: 100}}
	if late := runTraining(t, data, o); late.StepsDone() <= end+300 || late.Model().Depth() > 0 {
		t.Errorf("a change that was planned for after the early end was missed: the phases are %v", late.Phases())
	}
}
