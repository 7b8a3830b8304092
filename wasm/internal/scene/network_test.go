package scene

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/proptest"
	"example.com/fabialab/wasm/internal/wire"
)

func newLayer(start int, ids ...int) wire.Layer {
	return wire.Layer{Start: start, IDs: ids, Activity: slices.Repeat([]float32{0.5}, len(ids))}
}

func listIDs(end, stride int) []int {
	var ids []int
	for id := 0; id < end; id += stride {
		ids = append(ids, id)
	}
	return ids
}

// generateLayer returns a layer that may be empty, or wider than at its start.
func generateLayer(t *rapid.T) wire.Layer {
	ids := listIDs(rapid.IntRange(0, 300).Draw(t, "end"), rapid.IntRange(1, 40).Draw(t, "stride"))
	return newLayer(rapid.IntRange(0, 300).Draw(t, "start"), ids...)
}

func TestEveryUnitHasItsOwnCellInsideThePanel(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		look := rapid.SampledFrom([]wire.Look{wire.Pictures, wire.Words, wire.Columns}).Draw(t, "look")
		frame := &wire.Frame{Look: look, Width: 4, Height: 3, Layers: rapid.SliceOfN(rapid.Custom(generateLayer), 0, 5).Draw(t, "layers")}
		unitCount := 0
		for i := range frame.Layers {
			if i > 0 && len(frame.Layers[i-1].IDs) == 0 {
				frame.Layers[i] = wire.Layer{} // a layer is removed with the one below it
			}
			unitCount += len(frame.Layers[i].IDs)
		}
		bounds := render.Rect{X: 10, Y: 20, W: rapid.Float64Range(280, 1500).Draw(t, "width"), H: rapid.Float64Range(170, 900).Draw(t, "height")}
		s := newScene(frame, bounds, "network")
		regions := s.Draw(epoch).hitRegions
		for i := 0; i < len(regions); i += 1 + len(regions)/40 {
			center := regions[i].Center()
			if *s.FindUnit(center) != regions[i].hit || !bounds.Contains(center) {
				t.Fatalf("%v is at %v, where FindUnit returns %v", regions[i].hit, center, s.FindUnit(center))
			}
		}
		if len(regions) != unitCount {
			t.Fatalf("%d of %d units are drawn", len(regions), unitCount)
		}
	})
}

func TestRemovalsAndAdditionsShowReasonsAndRemainingUnitsGrow(t *testing.T) {
	pruned := newLayer(300, 2)
	pruned.Accounts = []wire.Account{{ID: 0, Pruned: "redundant"}, {ID: 1, Pruned: "redundant"}, {ID: 3, Pruned: "fell silent"}}
	added := newLayer(0, 0)
	added.Births = []wire.Birth{{ID: 0, Reason: "a new layer"}}
	for _, reducedMotion := range []bool{false, true} {
		s := newScene(&wire.Frame{Look: wire.Words, Layers: []wire.Layer{newLayer(300, listIDs(300, 1)...)}}, render.Rect{W: 600, H: 400}, "network")
		s.stage.ReducedMotion = reducedMotion
		initial := s.Draw(epoch).hitRegions[2]
		s.SetFrame(0, &wire.Frame{Look: wire.Words, Layers: []wire.Layer{pruned, added}}, nil, epoch)
		drawings := drawUntilStatic(t, s)
		first := drawings[0]
		last := drawings[len(drawings)-1]
		for _, reason := range []string{"−2 redundant", "−1 fell silent", "+1 a new layer"} {
			if hasLabel(first.List, reason) == reducedMotion || hasLabel(last.List, reason) {
				t.Errorf("reducedMotion %v, reason %q: labels %v and then %v", reducedMotion, reason, first.Labels, last.Labels)
			}
		}
		if reducedMotion != (len(drawings) == 1) || last.hitRegions[0].H < 3*initial.H || !hasLabel(last.List, "0 → 1") {
			t.Errorf("reducedMotion %v: %v became %v in %d drawings", reducedMotion, initial, last.hitRegions[0], len(drawings))
		}
	}
}

func TestTableLinksAreSignedAndEndAtFullNames(t *testing.T) {
	frame := &wire.Frame{Look: wire.Columns, Columns: 40, Names: map[int]string{}, Layers: []wire.Layer{newLayer(9, 4)}}
	for column := range frame.Columns {
		frame.Names[column] = fmt.Sprintf("Thinking about the last twelve months, how satisfied were you with the service at desk %d?", column)
	}
	frame.Layers[0].Links = []wire.Link{{From: 4, To: 39, Weight: -3}, {From: 4, To: 20, Weight: 1}}
	bounds := render.Rect{W: 560, H: 440}
	d := newScene(frame, bounds, "network").Draw(epoch)
	lines := collectShapes[render.Line](d.List)
	if len(lines) != 2 || lines[0].Color != render.Negative || lines[1].Color != render.Positive || lines[0].Width <= lines[1].Width {
		t.Fatalf("links = %v", lines)
	}
	for i, link := range frame.Layers[0].Links {
		end := lines[i].Points[len(lines[i].Points)-1]
		if !slices.ContainsFunc(d.Labels, func(label render.Label) bool {
			return strings.ReplaceAll(label.Text, "\n", " ") == frame.Names[link.To] && label.Y == end.Y && bounds.ContainsRect(label.Bounds())
		}) {
			t.Errorf("the link to column %d ends at %v, among %v", link.To, end, d.Labels)
		}
	}
}

func TestPrunedUnitCrossesTheDiagonalAndCanBeSelected(t *testing.T) {
	newFrame := func(account wire.Account) *wire.Frame {
		return &wire.Frame{Layers: []wire.Layer{{Accounts: []wire.Account{account, {ID: 1, Earned: 5000, Price: 90}}}}}
	}
	s := newScene(newFrame(wire.Account{Earned: 900, Price: 100}), render.Rect{W: 400, H: 300}, "earnings")
	s.Draw(epoch)
	s.SetFrame(0, newFrame(wire.Account{Earned: 30, Price: 100, Pruned: "redundant"}), nil, epoch)
	var depths []float64
	for _, d := range drawUntilStatic(t, s) {
		diagonal := collectShapes[render.Line](d.List)[0].Points
		marker := d.hitRegions[0].Center()
		depths = append(depths, marker.Y-render.Lerp(diagonal[0], diagonal[1], (marker.X-diagonal[0].X)/(diagonal[1].X-diagonal[0].X)).Y)
	}
	if depths[0] >= 0 || depths[len(depths)-1] <= 0 || !slices.IsSorted(depths) {
		t.Errorf("depths below the diagonal = %v", depths)
	}
	if hit := s.FindUnit(s.hitRegions[0].Center()); hit.Unit != (wire.Unit{Layer: 1}) {
		t.Errorf("FindUnit returns %v", hit)
	}
}

func TestInspectedUnitShowsItsNumbersOnlyWithoutTheInspector(t *testing.T) {
	const numbers = "earnings 1,234 nats\nprice 56 nats"
	layer := newLayer(2, 0, 1)
	layer.Accounts = []wire.Account{{ID: 1, Earned: 1234.4, Price: 56}}
	frame := &wire.Frame{Look: wire.Words, Layers: []wire.Layer{layer}, Inspection: &wire.Inspection{Unit: wire.Unit{Layer: 1, ID: 1}, Earned: 1234.4, Price: 56}}
	bounds := render.Rect{W: 600, H: 400}
	for _, name := range []string{"network", "earnings"} {
		if !hasLabel(newScene(frame, bounds, name).Draw(epoch).List, numbers) {
			t.Errorf("%s alone does not show the numbers", name)
		}
		if hasLabel(newScene(frame, bounds, name, "account").Draw(epoch).List, numbers) {
			t.Errorf("%s repeats the inspector's numbers", name)
		}
	}
}

func TestNoTwoLayersShareAColor(t *testing.T) {
	colors := map[render.ColorName]bool{render.Negative: true}
	for layerIndex := range 5 {
		colors[getLayerColor(layerIndex)] = true
	}
	if len(colors) != 6 {
		t.Errorf("five layers and Negative have the colours %v", colors)
	}
}
