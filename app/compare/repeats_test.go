package compare

import (
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/run"
)

func TestEverySeedOfABlockListsTheSameSeeds(t *testing.T) {
	for first, expected := range map[uint64][]uint64{0: {0, 1, 2}, 1: {1, 2, 3}, 3: {3, 1, 2}, 8: {8, 9, 7}} {
		if actual := listSeeds(first, 3); !slices.Equal(actual, expected) {
			t.Errorf("from %d: got %v", first, actual)
		}
	}
}

func TestRepeatsFindTheSameUnitsAndTheControlNone(t *testing.T) {
	r, _ := prepareRun(t, "truth=3&visible=20&limit=600&layers=8&steps=1000")
	repeats := NewRepeats(r, 3)
	var best Finished
	lookup, err := RunAll(t.Context(), repeats.Tasks(), 2, openGenerated, func(finished Finished) {
		if finished.Task.Kind == RepeatTask && !slices.EqualFunc(finished.Run.Train.Rows, r.Train.Rows, slices.Equal) {
			t.Errorf("seed %d has different examples", finished.Run.Seed)
		}
		if finished.Task.Kind == RepeatTask && !slices.Equal(finished.Outcome.Layers, []int{3}) {
			t.Errorf("seed %d found %v", finished.Run.Seed, finished.Outcome.Layers)
		}
		if finished.IsBetterThan(best) {
			best = finished
		}
	})
	assertNoError(t, err)
	result := repeats.Result(lookup, best.Run.Seed)
	summary := result.Summary()
	if !strings.Contains(summary, "has 3 units.") || !strings.HasSuffix(summary, "no unit is kept.") {
		t.Error(summary)
	}
	if len(result.Units) != 3 || slices.ContainsFunc(result.Units, func(unit Recurrence) bool { return unit.RunCount < 2 }) {
		t.Errorf("got recurrences %v", result.Units)
	}
	if result.BestSeed != best.Run.Seed || slices.ContainsFunc(result.Runs, func(repeat Repeat) bool { return repeat.Evidence > best.Outcome.Evidence }) {
		t.Errorf("seed %d was kept of %+v", best.Run.Seed, result.Runs)
	}
}

func TestRepeatsEndOnTheExamplesOfTheLastChange(t *testing.T) {
	r, _ := prepareRun(t, "limit=50&layers=2&steps=10&changes=5:limit:80")
	repeats := NewRepeats(r, 1)
	for _, outcome := range collectOutcomes(repeats.Tasks(), mustRunAll(t, repeats.Tasks(), 1)) {
		if outcome.TrainExamples != 80 {
			t.Errorf("got %+v", outcome.Metrics)
		}
	}
	control, err := repeats.controlTask[0].openRun(openGenerated)
	if err != nil || control.Changes != nil {
		t.Errorf("the control would return to the unshuffled examples: %v", err)
	}
}

// summarizeOutcomes returns the result of repeats whose seeds, from 1, had those outcomes.
func summarizeOutcomes(t *testing.T, outcomes []Outcome) RepeatsResult {
	t.Helper()
	r, _ := prepareRun(t, "limit=10&shrinkage=0")
	return NewRepeats(r, len(outcomes)).Result(func(task Task) *Outcome { return &outcomes[task.Config.Seed-1] }, 1)
}

func TestSummaryLeadsWithTheBestRunAndNotTheCommonestSize(t *testing.T) {
	newOutcome := func(evidence float64, layers ...int) Outcome {
		return Outcome{Metrics: run.Metrics{Layers: layers, Evidence: evidence, TrainExamples: 1000, Exact: true}}
	}
	result := summarizeOutcomes(t, []Outcome{
		newOutcome(-10.9, 12, 5), newOutcome(-10.3, 12, 5), newOutcome(-10.24, 12, 5), newOutcome(-10, 3), newOutcome(-10.001, 3), newOutcome(-10.004, 4),
	})
	expected := "The best of 6 runs, seed 4, has 3 units. 1 other run found that size, with evidence as good. " +
		"1 run did as well with 4 units, so the evidence does not settle the size. " +
		"3 runs stopped at poorer local optima, with 12-5 units and 240 to 900 nats less evidence in all."
	if result.Summary() != expected {
		t.Error(result.Summary())
	}
}

func TestUnitRecursAsItselfOrItsComplementButOnlyOnce(t *testing.T) {
	newUnit := func(name string, on ...byte) Unit { return Unit{name, on, 16} }
	a := newUnit("a", 0xff, 0)
	b := newUnit("b", 0x0f, 0x0f)
	c := newUnit("c", 0x33, 0x33)
	notA := newUnit("", 0, 0xff)
	nearlyB := newUnit("", 0x0f, 0x07)
	unrelated := newUnit("", 0x55, 0x55)
	var outcomes []Outcome
	for _, units := range [][]Unit{{a, b, c, c}, {nearlyB, notA, c, unrelated}, {a, b, unrelated}} {
		outcomes = append(outcomes, Outcome{Metrics: run.Metrics{Layers: []int{len(units)}}, Hidden: [][]Unit{units}})
	}
	result := summarizeOutcomes(t, outcomes)
	if !slices.Equal(result.Units, []Recurrence{{"a", 3}, {"b", 3}, {"c", 2}, {"c", 1}}) {
		t.Errorf("got %v", result.Units)
	}
	if !strings.HasSuffix(result.Summary(), "Of seed 1's 4 units, 2 recur in all runs (a, b), and 1 more in most.") {
		t.Error(result.Summary())
	}
}
