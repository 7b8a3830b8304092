package session_test

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/render"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

func TestAFrameShowsEveryUnitWithItsAccountAndItsStrongestWeights(t *testing.T) {
	c := openRun(t, shapesQuery)
	frame := c.Seek(60)
	m := c.loadModel()
	if m.Depth() != 2 || frame.Galleries[wire.Strokes].Count != m.Width(1) || frame.Galleries[wire.Groups].Count != m.Width(2) {
		t.Fatalf("%v has the galleries %v", m.Widths(), frame.Galleries)
	}
	for l, layer := range frame.Layers {
		for _, link := range layer.Links {
			to := link.To
			if l > 0 {
				to, _ = m.Position(sbn.Unit{Layer: l, ID: link.To})
			}
			if weight := m.Weights(sbn.Unit{Layer: l + 1, ID: link.From})[to]; math.Abs(float64(weight-link.Weight)) > 0.0051 {
				t.Errorf("%+v has the weight %v", link, weight)
			}
		}
	}
	end := c.PlayToEnd()
	for _, layer := range end.Layers {
		for _, account := range layer.Accounts {
			if (account.Pruned == "") != slices.Contains(layer.IDs, account.ID) {
				t.Errorf("%+v, with %v left", account, layer.IDs)
			}
		}
		if len(layer.Accounts) < layer.Start {
			t.Errorf("%d units have %d accounts", layer.Start, len(layer.Accounts))
		}
	}
	if len(end.Layers[0].Links) == 0 || end.Layers[0].Weights >= frame.Layers[0].Weights || end.Phases[len(end.Phases)-1].To != float64(end.Steps) {
		t.Errorf("%d weights became %d, in the phases %v", frame.Layers[0].Weights, end.Layers[0].Weights, end.Phases)
	}
}

func TestAnInspectionBelongsToTheCourseOnScreen(t *testing.T) {
	c := openRun(t, shapesQuery+"&inspect=strongest")
	c.Request("inspect", "strongest")
	c.PlayToEnd()
	c.Seek(50)
	c.Choose("shrinkage", "3")
	changed := c.PlayToEnd()
	fresh := openRun(t, shapesQuery+"&changes=50:shrinkage:3")
	fresh.Request("inspect", "strongest")
	if expected := fresh.PlayToEnd(); !reflect.DeepEqual(changed.Inspection, expected.Inspection) || !bytes.Equal(c.getPicture(wire.Triggers, 0), fresh.getPicture(wire.Triggers, 0)) {
		t.Errorf("after the rewind it shows %+v, and by its address %+v", changed.Inspection, expected.Inspection)
	}
	pruned := 0
	for _, account := range changed.Layers[0].Accounts {
		if account.Pruned == "earned too little" {
			pruned++
			if account.Earned > account.Price {
				t.Errorf("%+v earned its price", account)
			}
		}
	}
	if pruned == 0 {
		t.Error("no unit earned too little")
	}
}

func TestTheTemperatureChangesOnlyTheSamples(t *testing.T) {
	c := openRun(t, shapesQuery)
	cool := c.Seek(60)
	pattern := slices.Clone(c.getPicture(wire.Strokes, 0))
	samples := slices.Clone(c.getPixels())
	c.Choose("temperature", "1")
	if exact := c.Frame(0); cool.Temperature >= 1 || exact.Temperature != 1 || exact.Step != 60 || bytes.Equal(samples, c.getPixels()) || !bytes.Equal(pattern, c.getPicture(wire.Strokes, 0)) {
		t.Errorf("from %v it went to %v, at step %d", cool.Temperature, exact.Temperature, exact.Step)
	}
}

func TestAFilmEndsOnThePresentFrame(t *testing.T) {
	c := openRun(t, shapesQuery)
	c.Seek(61)
	reply := c.Request("film", nil)
	film := reply.Body.(wire.Film)
	last := len(film.Frames) - 1
	if film.Frames[0].Step != 0 || film.Frames[last].Step != 61 || !bytes.Equal(reply.Data[film.Ends[last-1]:film.Ends[last]], c.getPixels()) {
		t.Errorf("it runs from step %d to %d", film.Frames[0].Step, film.Frames[last].Step)
	}
}

func TestErasingDoesNotFlatterADrawing(t *testing.T) {
	c := openRun(t, shapesQuery)
	c.PlayToEnd()
	// A drawing of noise is unlike the data, however little of it is left.
	for _, kept := range []int{144, 72, 24} {
		ink := slices.Repeat([]int{-1}, 144)
		for pixel := range kept {
			ink[pixel] = 255 * (pixel % 2)
		}
		c.Request("probe", wire.Probe{Ink: ink})
		pass := c.Frame(0).Pass
		_, rest, _ := strings.Cut(pass.Note, "average −")
		var average float64
		if _, err := fmt.Sscanf(rest, "%f", &average); err != nil || pass.Bound >= -average || strings.Contains(pass.Note, "same part erased") != (kept < 144) {
			t.Errorf("with %d pixels: %s", kept, pass.Note)
		}
	}
}

func TestBirthsAreShownWithTheirReasons(t *testing.T) {
	c := openRun(t, "data=shapes&truth=4&limit=500&layers=1&steps=800&batch=20")
	layer := c.PlayToEnd().Layers[0]
	if len(layer.Births) == 0 || layer.Births[0].Reason == "" || len(layer.IDs) < 2 {
		t.Fatalf("the layer is %+v", layer)
	}
	c.Request("inspect", fmt.Sprint("1-", layer.Births[0].ID+1))
	if !strings.Contains(c.Frame(0).Inspection.Verdict, "Born at step") {
		t.Errorf("of the first born it says %+v", c.Frame(0).Inspection)
	}
}

func TestTheNarrationFollowsTheRun(t *testing.T) {
	c := openRun(t, shapesQuery)
	assertNarration := func(f wire.Frame, expected string) {
		t.Helper()
		if !strings.Contains(f.Narration, expected) {
			t.Errorf("at step %d it says %q, expected %q", f.Step, f.Narration, expected)
		}
	}
	countUnits := func(f wire.Frame) int { return len(f.Layers[0].IDs) + len(f.Layers[1].IDs) }
	assertNarration(c.Frame(0), "starts with 28 units")
	late := c.Seek(190)
	assertNarration(late, fmt.Sprintf("28 units is more than these pictures need; %d have gone", 28-countUnits(late)))
	end := c.PlayToEnd()
	assertNarration(end, fmt.Sprintf("It kept %d of 28 units", countUnits(end)))
	assertNarration(openRun(t, shapesQuery+"&method=nvil").Frame(0), "NVIL keeps the size that it is given")

	fixed := openRun(t, "data=shapes&layers=1&shrinkage=0").Frame(0)
	assertNarration(fixed, "stays at 1 unit,")
	if fixed.Readouts["size"] != "1 of 1 unit" || slices.ContainsFunc(fixed.Phases, func(p render.Span) bool { return p.Name == "pruning" }) {
		t.Errorf("at shrinkage 0 the size is %q, in the phases %v", fixed.Readouts["size"], fixed.Phases)
	}
}
