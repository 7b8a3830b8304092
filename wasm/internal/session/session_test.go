package session_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/wasm/internal/wire"
)

// trainDirectly returns the finished run of query, without the page.
func trainDirectly(t *testing.T, query string) (*run.Run, *fabia.Trainer) {
	t.Helper()
	config, err := run.ParseConfig(query, run.BrowserLimits)
	if err != nil {
		t.Fatal(err)
	}
	r, err := run.Open(config, run.Data{}, run.OpenOptions{})
	if err != nil {
		t.Fatal(err)
	}
	trainer, err := r.NewTrainer()
	if err != nil {
		t.Fatal(err)
	}
	if err := trainer.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r, trainer
}

func TestARunEndsWithTheCommandLinesFigures(t *testing.T) {
	end := openRun(t, shapesQuery).PlayToEnd()
	r, trainer := trainDirectly(t, shapesQuery)
	expected, err := r.Measure(trainer)
	if err != nil || end.Status != wire.Done || end.TestBound != expected.TestELBO || len(end.Layers[0].IDs) != expected.FirstWidth() {
		t.Errorf("the page says %q, and the command line %+v (%v)", end.Summary, expected, err)
	}
	if math.Abs(end.TestLogLikelihood-expected.TestLogLikelihood) > 1e-9 || end.Exact != expected.Exact || strings.Contains(end.Narration, "(exact)") != end.Exact {
		t.Errorf("the page says %q, and the command line %+v", end.Narration, expected)
	}
	if weightCount := end.Layers[0].Weights + end.Layers[1].Weights; math.Abs(end.Evidence-expected.Evidence) > 1e-9 || weightCount != expected.WeightsInUse {
		t.Errorf("the complexity is %v, of %d weights, and the command line says %+v", end.Complexity, weightCount, expected)
	}
}

func TestRewindingShowsAPreviewAndThenTheExactStep(t *testing.T) {
	direct := openRun(t, shapesQuery)
	direct.Seek(77)
	c := openRun(t, shapesQuery)
	c.PlayToEnd()
	c.Request("seek", 77)
	if preview := c.Frame(0); !preview.Seeking || preview.Step > 77 || preview.Step < 50 {
		t.Errorf("the preview is of step %d", preview.Step)
	}
	exact := c.WaitUntilIdle()
	if exact.Seeking || exact.Status != wire.Paused || c.exportModel() != direct.exportModel() || exact.Curve[len(exact.Curve)-1].Step != 77 {
		t.Errorf("rewinding gave %q", exact.Summary)
	}
}

func TestPace(t *testing.T) {
	for speed, expected := range map[string]time.Duration{"auto": 20 * time.Second, "100": 4 * time.Second, "0.5": 800 * time.Second, "max": 0} {
		c := openRun(t, shapesQuery+"&steps=400")
		c.Choose("speed", speed)
		start := c.Clock
		passCount := 0
		c.OnFrame = func(f wire.Frame) {
			if f.Pass != nil {
				passCount++
			}
		}
		stepCount := c.PlayToEnd().Step
		if elapsed := c.Clock.Sub(start); math.Abs(float64(elapsed-expected)) > 0.01*float64(expected) {
			t.Errorf("at speed %s the run took %v, expected %v", speed, elapsed, expected)
		}
		if isSlow := speed == "0.5"; isSlow && passCount != stepCount || !isSlow && passCount != 0 {
			t.Errorf("at speed %s, %d steps were played in slow motion", speed, passCount)
		}
	}
}

func TestARefusedStartLeavesTheRunAlive(t *testing.T) {
	c := openRun(t, shapesQuery)
	c.Seek(30)
	model := c.Request("model", nil).Data
	c.Offline = true
	for query, message := range map[string]string{
		"steps=-1":        "steps must be",
		"data=/etc/hosts": "data must be one of",
		"data=mnist":      "mnist could not be loaded",
		"data=own":        "drop the file",
		"data=synthetic&visible=10000&limit=10&layers=1000":      "layers must be at most",
		"data=synthetic&visible=10000&limit=10&race=layers:1000": "layers must be at most",
	} {
		if err := c.TryDispatch(wire.Intent{Kind: wire.Open, Query: query}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got %v, expected %q", query, err, message)
		}
	}
	if err := c.dropFiles(nil, model[:len(model)/2]); err == nil || !strings.Contains(err.Error(), "model") {
		t.Errorf("half a model gave %v", err)
	}
	if err := c.dropFiles(newBlankSet(), model); err == nil || !strings.Contains(err.Error(), "with its data") {
		t.Errorf("a model of other data gave %v", err)
	}
	c.Request("step", nil)
	if c.Frame(0).Step != 31 {
		t.Errorf("the run is at step %d", c.Frame(0).Step)
	}
}

func TestAResultStandsBesideIndependentColumns(t *testing.T) {
	// Each of 20 columns of noise costs at most ln 2, and a unit adds nothing.
	end := openRun(t, "data=synthetic&truth=0&visible=20&limit=400&layers=2&steps=2000&batch=10&shrinkage=3").PlayToEnd()
	if end.Baseline < 20*math.Log(0.5)-0.1 || math.Abs(end.TestBound-end.Baseline) > 0.3 || !strings.Contains(strings.Join(end.Notes, " "), "No unit was kept") {
		t.Errorf("it ended at %q, with the notes %q", end.Summary, end.Notes)
	}
}

func newBlankSet() *dataset.Set {
	return &dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: 30}, Rows: make([]dataset.Row, 500)}
}

func TestLayersThatLoseEveryUnitStayInTheFrame(t *testing.T) {
	c := openRunOn(t, newBlankSet(), "layers=3-2&steps=400&batch=20")
	c.Request("inspect", "2-1")
	end := c.PlayToEnd()
	if len(end.Layers) != 2 || len(end.Layers[0].IDs)+len(end.Layers[1].IDs) != 0 || !end.Inspection.Pruned {
		t.Fatalf("it ended with %q", end.Summary)
	}
	if err := c.dropFiles(newBlankSet(), c.Request("model", nil).Data); err != nil || len(c.PlayToEnd().Layers) != 0 {
		t.Errorf("the empty model opened as %q: %v", c.Frame(0).Summary, err)
	}
	if err := c.TryDispatch(wire.Intent{Kind: wire.Enter, Mode: "sweep"}); err != nil || c.Queue.Comparison.Total != 10 {
		t.Errorf("a sweep around it gave %v", err)
	}
}

func TestADivergedRunSaysWhyAndCanBeRewound(t *testing.T) {
	c := openRun(t, "data=shapes&limit=300&layers=200-200&prior=0&shrinkage=0&steps=400&batch=20&changes=20:rate:10")
	c.Request("inspect", "1-1")
	if end := c.PlayToEnd(); end.Status != wire.Failed || !strings.Contains(end.Summary, "rate") {
		t.Fatalf("it ended with %q", end.Summary)
	}
	if _, err := c.TryRequest("model", nil); err == nil {
		t.Error("the diverged model was saved")
	}
	c.Seek(10)
	c.Choose("rate", "0.01")
	if c.PlayToEnd().Status != wire.Done {
		t.Errorf("after a rewind: %q", c.Frame(0).Summary)
	}
}
