package session_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/wasm/internal/wire"
)

// newLabelledSet returns rows of 8 columns in three classes, named after a secret.
func newLabelledSet(seed uint64) *dataset.Set {
	set := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: 8}}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range 240 {
		var row dataset.Row
		for column := range 8 {
			if (column%3 == i%3) != (random.IntN(10) == 0) {
				row = append(row, dataset.Cell{Column: uint16(column), Value: dataset.On})
			}
		}
		set.Rows = append(set.Rows, row)
		set.Labels = append(set.Labels, fmt.Sprint("secret", i%3))
	}
	return set
}

func TestASavedModelOpensWithItsDataSplitAndMethod(t *testing.T) {
	for query, set := range map[string]*dataset.Set{
		"data=shapes&truth=3&seed=7&shrinkage=0":                  nil,
		"data=own&seed=7&classes=secret0,secret2&method=nvil":     newLabelledSet(1),
		"data=own&split=5&limit=50&changes=10:shrinkage:0&seed=2": newLabelledSet(1),
	} {
		saver := openRunOn(t, newLabelledSet(1), query+"&layers=6&steps=40&batch=10")
		saved := saver.PlayToEnd()
		c := openRun(t, "data=synthetic&layers=2&limit=20&prior=3")
		if err := c.dropFiles(set, []byte(saver.exportModel())); err != nil {
			t.Fatal(err)
		}
		opened := c.Frame(0)
		if opened.Status != wire.Ready || opened.TestBound != saved.TestBound || !slices.Equal(opened.Layers[0].IDs, saved.Layers[0].IDs) {
			t.Errorf("%s: saved %q, opened %q", query, saved.Summary, opened.Summary)
		}
		for _, option := range []string{"method", "shrinkage", "prior", "classes", "limit"} {
			if opened.InForce[option] != saved.InForce[option] {
				t.Errorf("%s: %s was %s, and is %s", query, option, saved.InForce[option], opened.InForce[option])
			}
		}
		if sent, _, _ := strings.Cut(c.State.Address, "#"); strings.Contains(sent, "secret") || !strings.HasSuffix(c.State.Opened, "trains it further.") {
			t.Errorf("%s: at %s the page says %q", query, c.State.Address, c.State.Opened)
		}
		if set != nil {
			if err := c.dropFiles(newLabelledSet(2), []byte(saver.exportModel())); err != nil || !strings.Contains(c.State.Opened, "not the examples") {
				t.Errorf("%s: on other data the page says %q (%v)", query, c.State.Opened, err)
			}
		}
	}
}

func TestALinkWaitsForItsFiles(t *testing.T) {
	c := newClient(t)
	const link = "?data=own&layers=4&steps=20#classes=secret1"
	if err := c.TryDispatch(wire.Intent{Kind: wire.Visit, Query: link}); err == nil || !strings.Contains(err.Error(), "drop the file") {
		t.Errorf("got %v", err)
	}
	if err := c.dropFiles(newLabelledSet(1), nil); err != nil || c.State.Address != link {
		t.Errorf("the drop led to %s (%v)", c.State.Address, err)
	}
}

func TestModesAndLessonsGiveBackTheModelAndItsTraining(t *testing.T) {
	c := openRunOn(t, newLabelledSet(1), "layers=6&steps=40&batch=10")
	c.PlayToEnd()
	if err := c.dropFiles(newLabelledSet(1), []byte(c.exportModel())); err != nil {
		t.Fatal(err)
	}
	opened := c.Frame(0)
	before := c.Seek(25)
	model := c.exportModel()
	address := c.State.Address
	assertUnchanged := func(after string) {
		t.Helper()
		if c.Frame(0).Summary != before.Summary || c.exportModel() != model || c.State.Address != address {
			t.Errorf("after %s: %q at %s, but it was %q at %s", after, c.Frame(0).Summary, c.State.Address, before.Summary, address)
		}
	}
	c.enterMode("race")
	if c.Frame(0).TestBound != opened.TestBound || c.Frame(1).TestBound != opened.TestBound {
		t.Errorf("the race starts at %q and %q, and the model at %q", c.Frame(0).Summary, c.Frame(1).Summary, opened.Summary)
	}
	c.enterMode("truth")
	c.enterMode("watch")
	assertUnchanged("a race and a secret")

	c.Open("lesson=2&data=synthetic&layers=3&limit=20&shrinkage=0")
	c.Open("lesson=3&data=shapes&layers=3&limit=20&race=layers:2")
	c.Dispatch(wire.Intent{Kind: wire.Set, Values: map[string]*string{"lesson": nil}})
	assertUnchanged("two lessons")
	c.Seek(3)
	c.Seek(25)
	assertUnchanged("a rewind")
}

func TestTheQueuePausesAndKeepsWhatIsFinished(t *testing.T) {
	c := openRun(t, "data=synthetic&limit=50&layers=6&steps=10&batch=10&sweep=widths&sizes=2-4-6")
	assertQueue := func(when string, isRunning bool, unfinishedCount int) {
		t.Helper()
		if c.Queue.IsRunning != isRunning || c.HasJob() != isRunning || c.Queue.Unfinished != unfinishedCount {
			t.Fatalf("%s, the queue is %+v, expected running: %v with %d unfinished", when, c.Queue, isRunning, unfinishedCount)
		}
	}
	total := c.Queue.Unfinished
	assertQueue("before Play", false, max(total, 3))
	c.Request("play", nil)
	if err := c.RunNextJob(); err != nil {
		t.Fatal(err)
	}
	assertQueue("after one", true, total-1)
	c.Request("pause", nil)
	assertQueue("in a pause", false, total-1)
	c.Dispatch(wire.Intent{Kind: wire.Replay})
	assertQueue("after a restart", true, total-1)
	c.Choose("seed", "9")
	c.Request("play", nil)
	assertQueue("with another seed", true, total)
}

func TestTheTruthStaysHiddenUntilAGuessWhichIsThenJudged(t *testing.T) {
	c := openRun(t, "data=shapes&secret=1&limit=50&layers=6&steps=10&batch=10")
	if end := c.PlayToEnd(); end.Truth != nil || strings.Contains(end.Progress+end.Summary, "true") {
		t.Errorf("with no guess, it says %q of %+v", end.Summary, end.Truth)
	}
	c.Choose("guess", "1")
	truth := c.Frame(0).Truth.Widths[0]
	for guess, verdict := range map[int]string{truth - 1: "too few", truth: "right", truth + 1: "too many"} {
		c.Choose("guess", fmt.Sprint(guess))
		if !strings.Contains(c.Frame(0).Truth.Summary, "is "+verdict) {
			t.Errorf("%d for %d: %s", guess, truth, c.Frame(0).Truth.Summary)
		}
	}
	c.Choose("seed", "2")
	if c.Frame(0).Truth != nil {
		t.Error("the guess outlived its seed")
	}
}

func TestALongSeekCanBePaused(t *testing.T) {
	c := openRun(t, shapesQuery+"&steps=100000")
	c.Request("seek", 90000)
	if c.Frame(0).Status != wire.Running {
		t.Errorf("it shows as %s", c.Frame(0).Status)
	}
	c.Request("pause", nil)
	if end := c.WaitUntilIdle(); end.Status != wire.Paused || end.Seeking || end.Step != 0 {
		t.Errorf("after a pause: %q", end.Summary)
	}
}

func TestAFinishedRunGoesOnWithOtherExamples(t *testing.T) {
	c := openRunOn(t, newLabelledSet(1), "limit=30&layers=4&steps=40&batch=10")
	few := c.PlayToEnd()
	c.Choose("limit", "1000")
	c.Choose("classes", "secret1")
	one := c.WaitUntilIdle()
	// 64 rows of each class are left to train on, give or take the split.
	if one.Status != wire.Done || one.Steps != 80 || one.Examples > 72 || one.InForce["limit"] != fmt.Sprint(one.Examples) || one.Baseline < few.Baseline+1 {
		t.Errorf("it went from %q on %q to %q on %d examples and %q", few.Summary, few.Progress, one.Summary, one.Examples, one.Progress)
	}
	if sent, private, _ := strings.Cut(c.State.Address, "#"); strings.Contains(sent, "secret") || private != "changes=40:limit:1000,40:classes:secret1" {
		t.Errorf("the address is %s", c.State.Address)
	}
	if back := c.Seek(39); back.Examples != 30 || back.Baseline != few.Baseline || back.InForce["classes"] != "" || back.Steps != 80 {
		t.Errorf("a rewind shows %d examples of the classes %q", back.Examples, back.InForce["classes"])
	}
	if err := c.TryDispatch(wire.Intent{Kind: wire.Choose, Values: map[string]*string{"classes": new("none")}}); err == nil || c.Seek(80).TestBound != one.TestBound {
		t.Errorf("an unknown class gave %v, and then %q", err, c.Frame(0).Summary)
	}
}

func TestAnAbandonedFutureLeavesNoTraceOnTheCurves(t *testing.T) {
	const query = "data=synthetic&visible=6&limit=400&layers=3&steps=40&batch=10" // more than a quick sample holds
	c := openRun(t, query)
	c.PlayToEnd()
	c.Seek(3)
	c.Choose("rate", "0.5")
	actual := extractFigures(c.PlayToEnd())
	expected := extractFigures(openRun(t, c.State.Query).PlayToEnd())
	if !reflect.DeepEqual(actual, expected) {
		t.Errorf("the run shows\n%+v\nand its link\n%+v", actual, expected)
	}
}

func TestAModelKeepsItsSettingsWhateverAddressAwaitsIt(t *testing.T) {
	saver := openRunOn(t, newLabelledSet(1), "split=5&limit=50&seed=2&layers=6&steps=40&batch=10")
	saved := saver.PlayToEnd()
	model := []byte(saver.exportModel())
	trainingAddress := saver.State.Address
	if err := saver.dropFiles(newLabelledSet(1), model); err != nil {
		t.Fatal(err)
	}
	otherModelAddress := "?data=own&model=own&limit=70&split=3&seed=9#modelhash=0123456789ab"
	for _, address := range []string{trainingAddress, saver.State.Address, "?data=own", "?data=own&model=own", "?model=own", otherModelAddress} {
		c := newClient(t)
		if err := c.TryDispatch(wire.Intent{Kind: wire.Visit, Query: address}); err == nil {
			t.Fatalf("%s did not ask for its files", address)
		}
		if err := c.dropFiles(newLabelledSet(1), model); err != nil {
			t.Fatal(address, err)
		}
		opened := c.Frame(0)
		values := c.State.Values
		if opened.TestBound != saved.TestBound || opened.Status != wire.Ready || values["split"]+" "+values["limit"]+" "+values["seed"] != "5 50 2" {
			t.Errorf("from %s it opened %s as %q, but it was saved as %q", address, c.State.Address, opened.Summary, saved.Summary)
		}
	}

	saver.Choose("limit", "all")
	replay := newClient(t)
	_ = replay.TryDispatch(wire.Intent{Kind: wire.Visit, Query: saver.State.Address}) // it asks for the files
	if err := replay.dropFiles(newLabelledSet(1), model); err != nil || replay.State.RunKey != saver.State.RunKey {
		t.Errorf("%s replayed as %s (%v)", saver.State.Address, replay.State.Address, err)
	}
}

func TestAChangeWithNoEffectIsNotRecorded(t *testing.T) {
	c := openRunOn(t, newLabelledSet(1), "layers=4&steps=40&batch=10")
	before := c.Seek(20)
	c.Choose("limit", "50,000")
	c.Choose("shrinkage", "1")
	if after := c.Frame(0); after.Changes != nil || after.Steps != before.Steps || after.Step != 20 {
		t.Errorf("the run has the changes %v, and %d steps", after.Changes, after.Steps)
	}
	c.Choose("limit", "50")
	c.Seek(30)
	c.Choose("limit", "50000")
	if changes := c.Frame(0).Changes; len(changes) != 2 || changes[1].Text != "all examples" {
		t.Errorf("the changes are %v", changes)
	}
}

func TestUndoReturnsToTheStepOfTheFirstChange(t *testing.T) {
	c := openRun(t, shapesQuery)
	c.Seek(70)
	model := c.exportModel()
	c.Choose("shrinkage", "3")
	c.PlayToEnd()
	c.Dispatch(wire.Intent{Kind: wire.Undo})
	if f := c.WaitUntilIdle(); f.Step != 70 || f.Status != wire.Paused || f.Changes != nil || c.exportModel() != model {
		t.Errorf("undo led to %q, with the changes %v", f.Summary, f.Changes)
	}
}

func TestAnExperimentHasItsKeyAndCanStepSlowly(t *testing.T) {
	c := openRun(t, shapesQuery)
	queries := map[string]string{"a": "data=shapes&layers=4&steps=30&speed=max", "b": "data=shapes&layers=5", "missing": "data=pack"}
	keys := c.Request("experimentKeys", wire.ExperimentQueries{Queries: queries}).Body.(map[string]string)
	c.Dispatch(wire.Intent{Kind: wire.Experiment, Query: queries["a"], Lesson: 1, StepAfter: new(7)})
	f := c.WaitUntilIdle()
	if len(keys) != 2 || keys["a"] != c.State.RunKey || keys["b"] == keys["a"] {
		t.Errorf("the keys are %v, and the run's is %s", keys, c.State.RunKey)
	}
	if f.Step != 8 || f.Status != wire.Paused || f.Pass == nil || f.Readings["step"] != "8" {
		t.Errorf("it stopped at %q, with the pass %v and the readings %v", f.Summary, f.Pass, f.Readings)
	}
}

func TestThePapersMethodHasItsOwnLengthInARace(t *testing.T) {
	const data = "data=synthetic&limit=300&layers=4&"
	ownSteps := openRun(t, data).Frame(0).Steps
	paperSteps := openRun(t, data+"method=fabia-2017").Frame(0).Steps
	for query, expected := range map[string][2]int{
		"race=method:nvil":                    {ownSteps, ownSteps},
		"race=batch:10":                       {ownSteps, ownSteps},
		"race=method:fabia-2017":              {ownSteps, paperSteps},
		"method=fabia-2017&race=method:fabia": {paperSteps, ownSteps},
		"method=fabia-2017&race=method:nvil":  {paperSteps, paperSteps},
		"method=nvil&race=method:fabia-2017":  {paperSteps, paperSteps},
		"steps=9&race=method:fabia-2017":      {9, 9},
	} {
		c := openRun(t, data+query)
		if actual := [2]int{c.Frame(0).Steps, c.Frame(1).Steps}; actual != expected {
			t.Errorf("%s: got %v, expected %v", query, actual, expected)
		}
	}
	c := openRun(t, data+"steps=9&race=method:fabia-2017")
	c.PlayToEnd()
	if notes := c.Frame(1).Notes; len(notes) == 0 || !strings.HasPrefix(notes[0], "FABIA (2017 paper): The run was too short") {
		t.Errorf("a short race has the notes %q", notes)
	}
}
