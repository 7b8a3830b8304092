// Package scene turns frames into display lists: it lays out and animates networks, galleries and charts.
// It depends on neither Ebitengine nor the browser.
package scene

import (
	"image"
	"slices"
	"strings"
	"time"

	"example.com/fabialab/app/render"
	"example.com/fabialab/wasm/internal/wire"
)

// MaxRuns is how many runs the stage can show at once.
const MaxRuns = 2

// A Scene holds the latest stage and frames, and the state of its animations.
type Scene struct {
	stage       wire.Stage
	runs        [MaxRuns]runState
	hitRegions  []hitRegion
	lastDrawing time.Time
}

// A runState is the latest frame of one run, and how far the animations have moved towards it.
type runState struct {
	frame     *wire.Frame
	pictures  render.Pictures
	passStart time.Time
	network   transitions
	earnings  earningsState
	posterior posteriorState
	codeMap   codeMapState
}

// SetStage replaces the panels, colours and charts.
func (s *Scene) SetStage(stage wire.Stage) { s.stage = stage }

// Stage returns what SetStage was last given.
func (s *Scene) Stage() wire.Stage { return s.stage }

// SetFrame replaces the frame of the run at index, and the levels of its pictures. A nil frame shows nothing.
func (s *Scene) SetFrame(index int, frame *wire.Frame, levels []byte, now time.Time) {
	run := &s.runs[index]
	previous := run.frame
	run.frame = frame
	if frame == nil {
		return
	}
	if previous == nil || previous.Step != frame.Step {
		run.passStart = now
	}
	signed := make([]bool, len(levels)/max(1, frame.Width*frame.Height))
	for _, gallery := range frame.Galleries {
		for i := gallery.First; i < min(gallery.First+gallery.Count, len(signed)); i++ {
			signed[i] = gallery.Signed
		}
	}
	run.pictures = render.Pictures{Size: image.Pt(frame.Width, frame.Height), Levels: levels, Signed: signed, Version: run.pictures.Version + 1}
}

// Draw advances the animations to now and draws every panel.
func (s *Scene) Draw(now time.Time) *Drawing {
	// The cap on elapsed makes an animation after an idle period start from its beginning.
	d := &Drawing{now: now, elapsed: min(now.Sub(s.lastDrawing), 100*time.Millisecond), reducedMotion: s.stage.ReducedMotion}
	for _, panel := range s.stage.Panels {
		s.drawPanel(d, panel)
	}
	s.lastDrawing = now
	s.hitRegions = d.hitRegions
	return d
}

func (s *Scene) drawPanel(d *Drawing, panel wire.Panel) {
	if panel.Run < 0 || panel.Run >= MaxRuns || s.runs[panel.Run].frame == nil || panel.W < 8 || panel.H < 8 {
		return
	}
	run := &s.runs[panel.Run]
	chart, isChart := s.stage.Charts[panel.Name]
	switch {
	case panel.Name == "network":
		drawNetwork(d, run, panel, len(s.stage.RunNames) > 1)
		s.drawUnitTooltip(d, panel, run.network.unitRects)
	case panel.Name == "earnings":
		s.drawUnitTooltip(d, panel, run.earnings.draw(d, run.frame, panel))
	case panel.Name == "bound":
		d.AddChart(s.newCurves().buildFitChart(), panel.Rect)
	case panel.Name == "units":
		d.AddChart(s.newCurves().buildUnitsChart(), panel.Rect)
	case panel.Name == "account":
		d.AddChart(buildInspectionChart(run.frame), panel.Rect)
	case strings.HasPrefix(panel.Name, "explain-"):
		drawExplanation(d, run, panel)
	case isChart:
		d.AddChart(chart, panel.Rect)
	default:
		drawGallery(d, run, panel)
	}
}

// drawUnitTooltip shows the inspected unit's numbers beside it where the inspector is hidden, as in full screen.
func (s *Scene) drawUnitTooltip(d *Drawing, panel wire.Panel, unitRects map[wire.Unit]render.Rect) {
	inspection := s.runs[panel.Run].frame.Inspection
	if inspection == nil || slices.ContainsFunc(s.stage.Panels, func(other wire.Panel) bool { return other.Name == "account" }) {
		return
	}
	if anchor, ok := unitRects[inspection.Unit]; ok {
		d.addTooltip(inspection.Title, describeInspection(inspection), anchor, panel.Rect)
	}
}

// BuildFigure draws one panel, with every animation at its end, between a title and a caption.
func (s *Scene) BuildFigure(request wire.FigureRequest) *render.Figure {
	static := Scene{stage: s.stage}
	for i, run := range s.runs {
		static.runs[i] = runState{frame: run.frame, pictures: run.pictures}
	}
	return render.NewFigure(request.Title, request.Caption, request.Panel.W, request.Panel.H, func(list *render.List, bounds render.Rect) {
		d := &Drawing{List: *list, now: s.lastDrawing, reducedMotion: true}
		request.Panel.Rect = bounds
		static.drawPanel(d, request.Panel)
		*list = d.List
	})
}

// MovePointer moves the pointer over the map of codes, or with nil away from it. It returns the number of the example there, or 0.
func (s *Scene) MovePointer(point *render.Point) int {
	return s.runs[0].codeMap.movePointer(point)
}

// FindUnit returns the topmost unit at a point of the last drawing, or nil.
func (s *Scene) FindUnit(point render.Point) *wire.Hit {
	for _, region := range slices.Backward(s.hitRegions) {
		if region.Contains(point) {
			return &region.hit
		}
	}
	return nil
}
