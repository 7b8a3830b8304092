package session_test

import (
	"reflect"
	"testing"
	"time"

	"example.com/fabialab/wasm/internal/wire"
)

const searchQuery = "data=synthetic&truth=2&visible=16&limit=400&layers=4&steps=800&batch=20"

// advanceIntoSearch takes single steps until one has yielded more often than a review or a measurement does.
// Each reading of the clock then ends a time slice, so a call of Work runs one part of a step.
func (c *client) advanceIntoSearch() {
	c.Helper()
	const minSearchParts = 20
	c.Tick = 11 * time.Millisecond
	for c.Frame(0).Status != wire.Done {
		c.Request("step", nil)
		partCount := 0
		for c.Frame(0).Seeking && partCount < minSearchParts {
			c.Engines[0].Work()
			partCount++
		}
		if c.Frame(0).Seeking {
			return
		}
	}
	c.Fatal("the run made no search")
}

func TestRequestsDuringASearchSeeTheLastCompletedStepAndChangeNoResult(t *testing.T) {
	c := openRun(t, searchQuery)
	direct := openRun(t, searchQuery)
	assertSameAsDirect := func(when string) {
		t.Helper()
		if !reflect.DeepEqual(extractFigures(c.Frame(0)), extractFigures(direct.Frame(0))) || c.exportModel() != direct.exportModel() {
			t.Errorf("%s, the run differs from one that was left alone", when)
		}
	}
	c.advanceIntoSearch()
	step := c.Frame(0).Step
	direct.Seek(step)
	c.Broadcast("pause", nil)
	c.Broadcast("inspect", "strongest")
	c.Request("film", nil)
	assertSameAsDirect("during the search")
	if f := c.Frame(0); !f.Seeking || f.Status != wire.Paused || f.Inspection == nil {
		t.Fatalf("the requests waited for the search: the run is %s, and inspects %v", f.Status, f.Inspection)
	}

	c.WaitUntilIdle()
	direct.Seek(step + 1)
	assertSameAsDirect("after the search")

	c.Seek(step)
	c.advanceIntoSearch()
	c.Seek(step - 1)
	direct.Seek(step - 1)
	assertSameAsDirect("after a rewind out of the search")
	c.Seek(step + 1)
	direct.Seek(step + 1)
	assertSameAsDirect("after replaying the search")
}

func TestARunThatSettlesKeepsItsLengthWhenRewound(t *testing.T) {
	c := openRun(t, "data=synthetic&truth=2&visible=16&limit=400&layers=4&batch=20")
	planned := c.Frame(0).Steps
	end := c.Seek(planned)
	model := c.exportModel()
	last := end.Phases[len(end.Phases)-1]
	if end.Status != wire.Done || end.Step != end.Steps || end.Steps >= planned || end.Curve[len(end.Curve)-1].Step != end.Step || int(last.To) != end.Step {
		t.Fatalf("a run planned for %d steps is %s at step %d of %d, with the phases %v", planned, end.Status, end.Step, end.Steps, end.Phases)
	}
	if back := c.Seek(100); back.Steps != end.Steps || !reflect.DeepEqual(back.Phases, end.Phases) {
		t.Errorf("rewound, the run has %d steps and the phases %v", back.Steps, back.Phases)
	}
	if again := c.PlayToEnd(); again.Step != end.Step || c.exportModel() != model {
		t.Errorf("played again, the run ends otherwise, at step %d", again.Step)
	}
}
