package session_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/wasm/internal/labtest"
	"example.com/fabialab/wasm/internal/wire"
)

// maxPlayedSteps is the longest run that a random visit plays to its end. Some modes plan far more steps.
const maxPlayedSteps = 130

const (
	visitQuery = "limit=60&layers=8-4&steps=40&batch=10&speed=max&autoplay=0"
	packQuery  = "data=pack&lesson=1&" + visitQuery
)

// openVisit returns a page at address, which is on dropped examples or in a pack.
func openVisit(t testing.TB, isPack bool, address string) *client {
	t.Helper()
	c := newClient(t)
	if isPack {
		c.Client = labtest.New(t, packQuery)
		c.AddFile("pack", encodeSet(t, newLabelledSet(1)))
	}
	c.Offline = true
	err := c.TryDispatch(wire.Intent{Kind: wire.Visit, Query: address})
	if err != nil && strings.Contains(err.Error(), "drop the file") {
		err = c.dropFiles(newLabelledSet(1), nil)
	}
	if err != nil {
		t.Fatal(address, err)
	}
	return c
}

func (c *client) canPlayToEnd() bool {
	return c.Frame(0).Steps <= maxPlayedSteps && c.Queue.Comparison == nil
}

// takeRandomAction takes one of the page's actions, and describes it. The page may refuse it.
func (c *client) takeRandomAction(random *rand.Rand, isPack bool) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	dispatch := func(intent wire.Intent) string {
		return fmt.Sprint(intent.Kind, " ", intent.Mode, intent.Query, " ", c.TryDispatch(intent))
	}
	choose := func(option string, values ...string) string {
		value := pick(values...)
		return option + "=" + value + " " + dispatch(wire.Intent{Kind: wire.Choose, Values: map[string]*string{option: &value}})
	}
	const experiment = "speed=max&limit=40&layers=4&steps=30&batch=10&"
	switch action := random.IntN(20); action {
	case 0, 1, 2:
		step := random.IntN(45) - 2
		c.Broadcast("seek", step)
		if action > 0 {
			c.Broadcast("pause", nil)
			c.WaitUntilIdle()
		}
		return fmt.Sprint("seek ", step)
	case 3:
		c.Broadcast("step", nil)
		return "step"
	case 4:
		if c.canPlayToEnd() {
			c.PlayToEnd()
		}
		return "play"
	case 5, 6:
		return dispatch(wire.Intent{Kind: wire.Enter, Mode: pick("watch", "watch", "race", "race", "sweep", "trust", "draw", "truth")})
	case 7:
		return dispatch(wire.Intent{Kind: wire.Open, Query: "lesson=2&autoplay=0&data=synthetic&" + experiment + pick("shrinkage=0", "race=layers:2")})
	case 8:
		return dispatch(wire.Intent{Kind: wire.Lesson, Lesson: random.IntN(2)})
	case 9, 10:
		return choose("shrinkage", "0", "3", "100", "-1")
	case 11:
		return choose("rate", "0.05", "auto")
	case 12:
		return choose("limit", "30", "100", "all", "5000")
	case 13:
		return choose("classes", "secret0", "secret1,secret2", "")
	case 14:
		return choose(pick("seed", "layers"), "2", "5")
	case 15, 16:
		query := experiment + pick("shrinkage=0", "race=shrinkage:0", "data=shapes&secret=1", "seed=3")
		return dispatch(wire.Intent{Kind: wire.Experiment, Lesson: 1, Query: query, OwnLessons: !isPack})
	case 17:
		return dispatch(wire.Intent{Kind: wire.Undo})
	case 18:
		*c = *openVisit(c.TB, isPack, c.State.Address)
		return "reload"
	default:
		return choose("data", "fashion") // whose download fails
	}
}

// extractFigures returns what a frame says about its run, leaving out what depends on the clock or on how far it has been.
func extractFigures(f wire.Frame) any {
	if f.Status != wire.Done {
		return []any{f.Step, f.Steps, f.TestBound, f.Examples, f.InForce, f.Changes, f.Truth, f.Layers}
	}
	curve := slices.Clone(f.Curve)
	for i := range curve {
		curve[i].Seconds = 0
	}
	f.Curve = curve
	f.TrainSeconds = 0
	f.BusySeconds = 0
	f.Progress = ""
	f.Score = nil
	f.Pass = nil
	f.Readouts = nil
	f.Readings = nil
	return f
}

// Whatever the visitor does, the address replays to what is on screen.
func TestAnyVisitEqualsItsLink(t *testing.T) { replayVisits(t, 20) }

func BenchmarkStudyOfVisits(b *testing.B) { replayVisits(b, 200) }

func replayVisits(t testing.TB, visitCount uint64) {
	for seed := range visitCount {
		random := rand.New(rand.NewPCG(seed, 0))
		isPack := seed%2 == 1
		c := openVisit(t, isPack, map[bool]string{false: "data=own&" + visitQuery}[isPack])
		var actions []string
		for range 12 {
			actions = append(actions, c.takeRandomAction(random, isPack))
		}
		c.Broadcast("pause", nil)
		c.WaitUntilIdle()

		replay := openVisit(t, isPack, c.State.Address)
		assertSame := func(when string) {
			for index := range c.State.Runs {
				actual := extractFigures(c.Frame(index))
				expected := extractFigures(replay.Frame(index))
				if !reflect.DeepEqual(actual, expected) || c.exportModel() != replay.exportModel() || c.State.RunKey != replay.State.RunKey {
					t.Fatalf("seed %d, after %q, %s: run %d shows\n%+v\nand its address %s\n%+v", seed, actions, when, index, actual, c.State.Address, expected)
				}
			}
		}
		replay.Broadcast("pause", nil)
		replay.Seek(c.Frame(0).Step)
		assertSame("in a pause")
		if c.canPlayToEnd() {
			c.PlayToEnd()
			replay.PlayToEnd()
			assertSame("at the end")
		}
	}
}
