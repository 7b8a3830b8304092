package scene

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/proptest"
	"example.com/fabialab/wasm/internal/wire"
)

var epoch = time.Unix(1, 0)

func newScene(frame *wire.Frame, bounds render.Rect, panelNames ...string) *Scene {
	var stage wire.Stage
	for _, name := range panelNames {
		stage.Panels = append(stage.Panels, wire.Panel{Name: name, Rect: bounds})
	}
	s := &Scene{}
	s.SetStage(stage)
	s.SetFrame(0, frame, nil, epoch)
	return s
}

func hasLabel(list render.List, text string) bool {
	return slices.ContainsFunc(list.Labels, func(label render.Label) bool { return label.Text == text })
}

func collectShapes[T render.Shape](list render.List) []T {
	var shapes []T
	for _, shape := range list.Shapes {
		if shape, ok := shape.(T); ok {
			shapes = append(shapes, shape)
		}
	}
	return shapes
}

// drawUntilStatic draws until no animation remains, and returns the drawings.
func drawUntilStatic(t *testing.T, s *Scene) []*Drawing {
	t.Helper()
	var drawings []*Drawing
	for len(drawings) == 0 || drawings[len(drawings)-1].IsAnimating {
		if len(drawings) == 200 {
			t.Fatal("still animating after 200 drawings")
		}
		drawings = append(drawings, s.Draw(s.lastDrawing.Add(30*time.Millisecond)))
	}
	return drawings
}

func TestPassGoesUpAndThenDown(t *testing.T) {
	layer := newLayer(1, 0)
	frame := &wire.Frame{Look: wire.Words, Layers: []wire.Layer{layer, layer}, Pass: &wire.Pass{Levels: [][]float32{{1}, {0}}, Seconds: 5, Bound: -3}}
	s := newScene(frame, render.Rect{W: 600, H: 400}, "network")
	for second, expected := range []string{"↑ infers layer 1", "↑ infers layer 2", "↓ generates layer 1", "↓ rebuilds the data", "fit −3.0"} {
		d := s.Draw(epoch.Add(time.Duration(second)*time.Second + time.Millisecond))
		if !hasLabel(d.List, expected) {
			t.Errorf("second %d has no label %q: %v", second, expected, d.Labels)
		}
	}
}

func TestChartsStayInsideTheirPanel(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		frame := &wire.Frame{Steps: 500, Layers: make([]wire.Layer, 1), Changes: []wire.Change{{Step: 3, Option: "rate"}}}
		for i, elbo := range rapid.SliceOfN(rapid.Float64Range(-1e6, 0), 1, 6).Draw(t, "ELBOs") {
			frame.Step = i * i * i * 4
			frame.Curve = append(frame.Curve, wire.Point{Step: frame.Step, TestBound: elbo, TrainBound: elbo, Widths: []int{5 - i}})
		}
		bounds := render.Rect{W: 300, H: 200}
		for _, name := range []string{"bound", "units", "account"} {
			s := newScene(frame, bounds, name)
			s.stage.ByTime = rapid.Bool().Draw(t, "by time")
			for _, line := range collectShapes[render.Line](s.Draw(epoch).List) {
				for _, point := range line.Points {
					if !bounds.Contains(point) {
						t.Fatalf("%s reaches %v", name, point)
					}
				}
			}
		}
	})
}

func TestOnlyPruningPhasesAreShaded(t *testing.T) {
	for _, names := range [][]string{{"learning", "pruning", "finishing"}, {"learning", "pruning", "finishing", "learning", "pruning"}, {"pruning", "finishing"}} {
		frame := &wire.Frame{}
		for _, name := range names {
			frame.Phases = append(frame.Phases, render.Span{Name: name})
		}
		for _, span := range newScene(frame, render.Rect{}).newCurves().buildFitChart().Spans {
			if span.Shaded != (span.Name == "pruning") {
				t.Errorf("in %q, %q has Shaded = %v", names, span.Name, span.Shaded)
			}
		}
	}
}

func TestFigureHasThePanelsContentsAndSignedPictures(t *testing.T) {
	galleries := map[string]wire.Gallery{wire.Samples: {Count: 1}, wire.Strokes: {First: 1, Count: 2, Signed: true}}
	s := newScene(nil, render.Rect{W: 600, H: 300}, wire.Strokes)
	s.SetFrame(0, &wire.Frame{Width: 2, Height: 1, Galleries: galleries}, make([]byte, 6), epoch)
	figure := s.BuildFigure(wire.FigureRequest{Panel: s.stage.Panels[0], Title: "Above", Caption: "Below"})
	tiles := collectShapes[render.Tile](figure.List)
	if len(tiles) != 2 || len(s.Draw(epoch).Shapes) != 2 || !hasLabel(figure.List, "Above") || !hasLabel(figure.List, "Below") {
		t.Fatalf("figure = %+v", figure)
	}
	if tiles[0].Index != 1 || !slices.Equal(tiles[0].Pictures.Signed, []bool{false, true, true}) {
		t.Errorf("the first tile is %+v of %+v", tiles[0], tiles[0].Pictures)
	}
}
