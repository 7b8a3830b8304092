package scene

import (
	"testing"

	"pgregory.net/rapid"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/proptest"
	"example.com/fabialab/wasm/internal/labtest"
	"example.com/fabialab/wasm/internal/wire"
)

// newExplanationScene shows one panel of the client's current frame.
func newExplanationScene(client *labtest.Client, name string, bounds render.Rect) *Scene {
	s := newScene(nil, bounds, name)
	s.SetFrame(0, new(client.WaitUntilIdle()), client.Engines[0].Pixels, epoch)
	return s
}

func TestExplanationPanelsKeepTheirContentsInsideAndApart(t *testing.T) {
	type view struct {
		scene       *Scene
		description string
	}
	var views []view
	for _, data := range []string{"data=shapes&layers=30-4", "data=synthetic&layers=5", "data=synthetic&layers=1"} {
		client := labtest.New(t, "")
		client.Open(data + "&limit=100&shrinkage=0&autoplay=0")
		for query, names := range map[string][]string{
			"explain=posterior&mask=3&clamp=1-2:on": {"explain-posterior", "explain-gap", wire.ExampleGallery, wire.ChoicesGallery},
			"explain=missing&mask=3":                {wire.CompletionsGallery},
			"explain=code&walk=30":                  {"explain-code", wire.WalkGallery, wire.ExampleGallery},
			"explain=map":                           {wire.MapGallery},
			"explain=mixture":                       {wire.ClassesGallery, "explain-code", wire.ExampleGallery},
		} {
			client.Dispatch(wire.Intent{Kind: wire.Set, Query: query})
			for _, name := range names {
				views = append(views, view{newExplanationScene(client, name, render.Rect{}), data + "&" + query + ": " + name})
			}
		}
	}
	proptest.Check(t, func(t *rapid.T) {
		bounds := render.Rect{X: 10, Y: 20, W: rapid.Float64Range(260, 1200).Draw(t, "width"), H: rapid.Float64Range(250, 700).Draw(t, "height")}
		for _, v := range views {
			v.scene.stage.Panels[0].Rect = bounds
			v.scene.stage.ReducedMotion = true
			d := v.scene.Draw(epoch)
			var accepted render.List
			for _, label := range d.Labels {
				if !accepted.IsClear(label.Bounds().Inset(1), bounds.Inset(-1)) {
					t.Fatalf("%s: label %+v is outside %v or overlaps another", v.description, label, bounds)
				}
				accepted.AddLabel(label)
			}
			for _, button := range d.Buttons {
				if !(render.Rect{W: bounds.W, H: bounds.H}).Inset(-0.01).ContainsRect(button.Rect) || button.Name == "" {
					t.Fatalf("%s: button %+v is unnamed or outside %v", v.description, button, bounds)
				}
			}
		}
	})
}

func TestPointingAtTheMapShowsThatExample(t *testing.T) {
	client := labtest.New(t, "")
	client.Open("data=shapes&layers=5&limit=100&autoplay=0&explain=map")
	s := newExplanationScene(client, wire.MapGallery, render.Rect{W: 600, H: 400})
	if tiles := collectShapes[render.Tile](s.Draw(epoch).List); tiles != nil {
		t.Fatalf("without a pointer there are tiles: %v", tiles)
	}
	const index = 17
	frame := s.runs[0].frame
	example := s.MovePointer(&s.runs[0].codeMap.positions[index])
	tiles := collectShapes[render.Tile](s.Draw(epoch).List)
	if example != frame.Explanation.Map.Points[index].Example || len(tiles) != 1 || tiles[0].Index != frame.Galleries[wire.MapGallery].First+index {
		t.Errorf("example = %d, tiles = %+v", example, tiles)
	}
	if s.MovePointer(nil) != 0 {
		t.Error("an example is still selected after the pointer has left")
	}
}
