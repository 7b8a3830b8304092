package fabia_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

// newSelectableRun returns labelled data, and options under which its limit and classes can change.
func newSelectableRun(t *testing.T, steps int, layers ...int) (*dataset.Set, fabia.Options) {
	t.Helper()
	all := generateData(t, dataset.SyntheticOptions{Layers: []int{5}, Visible: 20, Examples: 600})
	for row := range all.Rows {
		all.Labels = append(all.Labels, string(rune('a'+row%3)))
	}
	o := newOptions(steps, layers...)
	o.Batch = 20
	o.Limit = 100
	o.Select = func(limit int, classes []string) (dataset.Source, error) {
		set := all
		if len(classes) > 0 {
			set = set.OfClasses(classes...)
		}
		if limit > 0 {
			set = set.Head(limit)
		}
		return set, nil
	}
	return all.Head(o.Limit), o
}

func applyChange(t *testing.T, trainer *fabia.Trainer, change fabia.Change) {
	t.Helper()
	if err := trainer.Apply(change); err != nil {
		t.Fatal(err)
	}
}

func TestARunThatGrowsAndChangesItsDataStaysExact(t *testing.T) {
	data, o := newSelectableRun(t, 800, 2)
	live := newTestTrainer(t, data, o)
	takeSteps(t, live, 10)
	early := live.Snapshot()
	takeSteps(t, live, 90)
	applyChange(t, live, fabia.Change{Option: "limit"})
	takeSteps(t, live, 150)
	file := saveCheckpoint(t, live)
	finishRun(t, live)
	if live.StepsDone() != 900 || live.Data().Len() != 600 || live.Model().Width(1) < 4 {
		t.Errorf("ended at step %d on %d examples, with widths %v", live.StepsDone(), live.Data().Len(), live.Model().Widths())
	}
	checkRecords(t, live, 2)

	resumed, err := fabia.ResumeWith(file, data, fabia.Options{Select: o.Select, Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	assertSameRun(t, finishRun(t, resumed), live)
	live.Restore(early)
	if live.Data().Len() != 100 || live.TotalSteps() != 900 {
		t.Errorf("rewound to %d examples, in a run of %d steps", live.Data().Len(), live.TotalSteps())
	}
	assertSameRun(t, finishRun(t, live), resumed)
	if !reflect.DeepEqual(live.Births(), resumed.Births()) || !reflect.DeepEqual(live.Standing(1), resumed.Standing(1)) {
		t.Error("the births or the standings differ")
	}
}

// checkRecords asserts that the births and removals lead from a first layer to the units that are there.
func checkRecords(t *testing.T, trainer *fabia.Trainer, width int) {
	t.Helper()
	born := map[sbn.Unit]int{}
	reasons := map[fabia.Reason]bool{}
	for id := range width {
		born[sbn.Unit{Layer: 1, ID: id}] = 0
	}
	for _, birth := range trainer.Births() {
		if _, used := born[birth.Unit]; used || (birth.Reason == fabia.Split) != (len(birth.Parents) == 1) {
			t.Errorf("%+v reuses an ID, or has the wrong number of parents", birth)
		}
		for _, parent := range birth.Parents {
			if step, known := born[parent]; !known || step >= birth.Step {
				t.Errorf("%+v has a parent that was not added before it", birth)
			}
		}
		born[birth.Unit] = birth.Step
		reasons[birth.Reason] = true
	}
	for _, removal := range trainer.Removals() {
		delete(born, removal.Unit)
	}
	for unit := range born {
		if _, stays := trainer.Model().Position(unit); !stays {
			t.Errorf("%v is gone without a record", unit)
		}
	}
	if len(born) != countUnits(trainer.Model()) || !reasons[fabia.Split] {
		t.Errorf("%d units are on record for widths %v, born for the reasons %v", len(born), trainer.Model().Widths(), reasons)
	}
}

func TestGrowthCanBeTurnedOff(t *testing.T) {
	data, fixed := newSelectableRun(t, 800, 2)
	shrinking := fixed
	fixed.Shrinkage = fabia.Off
	shrinking.NoGrowth = true
	for _, o := range []fabia.Options{fixed, shrinking} {
		if births := runTraining(t, data, o).Births(); len(births) > 0 {
			t.Errorf("with shrinkage %v and NoGrowth %v, got %v", o.Shrinkage, o.NoGrowth, births)
		}
	}
}

func TestATrainedModelDoesNotDouble(t *testing.T) {
	data, o := newSelectableRun(t, 800, 2)
	further, err := fabia.Continue(runTraining(t, data, newOptions(100, 4)).Model(), data, o)
	if err != nil {
		t.Fatal(err)
	}
	takeSteps(t, further, 300)
	if len(further.Births()) > 0 {
		t.Errorf("got the births %v", further.Births())
	}
}

func TestChangesSetTheScheduleBack(t *testing.T) {
	data, o := newSelectableRun(t, 100, 8)
	live := finishRun(t, newTestTrainer(t, data, o))
	applyChange(t, live, fabia.Change{Option: "shrinkage", Value: 100})
	finishRun(t, live)
	if live.StepsDone() != 150 || live.Model().Width(1) > 2 {
		t.Errorf("a late change of shrinkage ended at step %d with widths %v", live.StepsDone(), live.Model().Widths())
	}
	applyChange(t, live, fabia.Change{Option: "classes", Classes: "a,c"})
	if live.Data().Len() != 100 || slices.Contains(live.Data().(*dataset.Set).Labels, "b") {
		t.Error("the change of classes did not keep the limit, or kept another class")
	}
	expected := []fabia.Phase{
		{"learning", 0, 50}, {"pruning", 50, 85}, {"finishing", 85, 100}, {"pruning", 100, 135}, {"finishing", 135, 150},
		{"learning", 150, 200}, {"pruning", 200, 235}, {"finishing", 235, 250},
	}
	if !slices.Equal(live.Phases(), expected) {
		t.Errorf("got the phases %v", live.Phases())
	}
	assertSameRun(t, runTraining(t, data, live.Options()), finishRun(t, live))
}

func TestABadChangeIsRefusedAndChangesNothing(t *testing.T) {
	data, o := newSelectableRun(t, 100, 3)
	live := newTestTrainer(t, data, o)
	for expected, change := range map[string]fabia.Change{
		"no examples": {Option: "classes", Classes: "z"},
		"whole":       {Option: "limit", Value: 1.5},
		"run's end":   {Step: 101, Option: "rate", Value: 1},
	} {
		o.Changes = []fabia.Change{change}
		_, err := fabia.New(data, o)
		if change.Step == 0 && (live.Apply(change) == nil || len(live.Options().Changes) > 0) {
			err = errors.New("a live run took it")
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%+v: got error %v, expected one with %q", change, err, expected)
		}
	}
}

func TestThePriorSelectsTheTrueWeights(t *testing.T) {
	data, truth, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{1}, Visible: 60, Density: 0.2, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	trainer := runTraining(t, data, newOptions(600, 1))
	inUse := 0
	for column, standing := range trainer.Standing(1)[0] {
		if w := math.Abs(float64(truth.Weights[0][0][column])); w == 0 && standing > 0.5 || w > 1 && standing < 0.9 {
			t.Errorf("a true weight of %.1f has the standing %.2f", w, standing)
		}
		if standing > 0.5 {
			inUse++
		}
	}
	sparse := computeScore(t, trainer)
	opened, err := fabia.Continue(trainer.Model(), data, newOptions(600))
	if err != nil {
		t.Fatal(err)
	}
	if again := computeScore(t, opened); sparse.Weights != inUse || again.Weights != inUse || math.Abs(again.Evidence-sparse.Evidence) > 0.01 {
		t.Errorf("%d weights are in use, but the run scores %+v, and its model when opened %+v", inUse, sparse, again)
	}
}
