package scene

import (
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// pruningPhase is the name of the schedule's phase that the charts shade.
const pruningPhase = "pruning"

// curves builds the charts of the visible runs' histories.
type curves struct {
	frames   []*wire.Frame
	runNames []string
	byTime   bool
}

func (s *Scene) newCurves() curves {
	c := curves{byTime: s.stage.ByTime}
	for i, run := range s.runs[:min(max(1, len(s.stage.RunNames)), MaxRuns)] {
		if run.frame == nil {
			continue
		}
		c.frames = append(c.frames, run.frame)
		if i < len(s.stage.RunNames) {
			c.runNames = append(c.runNames, s.stage.RunNames[i])
		}
	}
	return c
}

func (c curves) getX(point wire.Point) float64 {
	if c.byTime {
		return point.Seconds
	}
	return float64(point.Step)
}

// newChart returns a chart with the horizontal axis, the phases and the mid-run changes that all curves share.
func (c curves) newChart(y render.Axis) render.Chart {
	chart := render.Chart{X: render.Axis{Title: "training steps", Integer: true}, Y: y}
	if c.byTime {
		chart.X = render.Axis{Title: "training seconds", Max: 0.1}
	}
	for _, frame := range c.frames {
		chart.X.Max = max(chart.X.Max, c.getX(wire.Point{Step: frame.Steps, Seconds: frame.TrainSeconds}))
	}
	first := c.frames[0]
	if len(c.frames) == 1 && !c.byTime {
		chart.Spans = buildPhaseSpans(first)
	}
	for _, change := range first.Changes {
		position := wire.Point{Step: change.Step}
		index := slices.IndexFunc(first.Curve, func(point wire.Point) bool { return point.Step >= change.Step })
		if index >= 0 {
			position.Seconds = first.Curve[index].Seconds
		} else if c.byTime {
			continue
		}
		chart.ReferenceLines = append(chart.ReferenceLines, render.ReferenceLine{Value: c.getX(position), Text: change.Text})
	}
	return chart
}

// buildPhaseSpans returns the schedule's phases, if there are several. Shading means pruning, wherever that falls.
func buildPhaseSpans(frame *wire.Frame) []render.Span {
	if len(frame.Phases) < 2 {
		return nil
	}
	spans := slices.Clone(frame.Phases)
	for i := range spans {
		spans[i].Shaded = spans[i].Name == pruningPhase
	}
	return spans
}

func (c curves) collectPoints(frame *wire.Frame, getY func(wire.Point) float64) []render.Point {
	points := make([]render.Point, len(frame.Curve))
	for i, point := range frame.Curve {
		points[i] = render.Pt(c.getX(point), getY(point))
	}
	return points
}

func getTrainELBO(point wire.Point) float64 { return point.TrainBound }
func getTestELBO(point wire.Point) float64  { return point.TestBound }
func getEvidence(point wire.Point) float64  { return point.Evidence }

// buildFitChart plots the ELBO of two runs or, of one, the ELBO and the evidence with the complexity above it.
func (c curves) buildFitChart() render.Chart {
	chart := c.newChart(render.Axis{Title: "nats"})
	var valuesInRange []float64
	addSeries := func(frame *wire.Frame, series render.Series, getY func(wire.Point) float64) {
		series.Points = c.collectPoints(frame, getY)
		for i, point := range frame.Curve {
			// After a tenth of the run, the first steps are left out of the range: they would flatten the curve.
			if point.Step*25 >= frame.Step || frame.Step*10 < frame.Steps || i == len(frame.Curve)-1 {
				valuesInRange = append(valuesInRange, getY(point))
			}
		}
		chart.Series = append(chart.Series, series)
	}
	if len(c.frames) > 1 {
		for i, frame := range c.frames {
			addSeries(frame, render.Series{Color: render.PaletteColor(i), LineStyle: render.Dashed}, getTrainELBO)
			addSeries(frame, render.Series{Name: c.runNames[i], Color: render.PaletteColor(i)}, getTestELBO)
		}
		chart.Series = append(chart.Series, render.Series{Name: "training", Color: render.Muted, LineStyle: render.Dashed})
	} else {
		frame := c.frames[0]
		complexity := render.Series{Name: "complexity", Color: render.Negative, LineStyle: render.NoLine}
		for _, point := range frame.Curve {
			complexity.Lower = append(complexity.Lower, getEvidence(point))
			complexity.Upper = append(complexity.Upper, point.Evidence+point.Complexity)
		}
		addSeries(frame, render.Series{Name: "fit", Color: render.Positive, LineStyle: render.Dashed}, getTrainELBO)
		addSeries(frame, complexity, getEvidence)
		addSeries(frame, render.Series{Name: "evidence", Color: render.Foreground}, getEvidence)
		addSeries(frame, render.Series{Name: "test fit", Color: render.Positive}, getTestELBO)
	}
	chart.Y = chart.Y.FitTo(valuesInRange)
	return chart
}

// buildUnitsChart plots the total units of two runs or, of one, the units of each layer.
func (c curves) buildUnitsChart() render.Chart {
	chart := c.newChart(render.Axis{Integer: true, FromZero: true})
	if len(c.frames) > 1 {
		getTotal := func(point wire.Point) float64 { return float64(prose.Sum(point.Widths)) }
		for i, frame := range c.frames {
			chart.Series = append(chart.Series, render.Series{Name: c.runNames[i], Color: render.PaletteColor(i), Points: c.collectPoints(frame, getTotal)})
		}
		return chart
	}
	for layerIndex := range c.frames[0].Layers {
		name := fmt.Sprint(layerIndex + 1)
		if layerIndex == 0 {
			name = "layer 1"
		}
		getWidth := func(point wire.Point) float64 {
			if layerIndex >= len(point.Widths) {
				return 0 // the layer was added later
			}
			return float64(point.Widths[layerIndex])
		}
		chart.Series = append(chart.Series, render.Series{Name: name, Color: getLayerColor(layerIndex), Points: c.collectPoints(c.frames[0], getWidth)})
	}
	return chart
}

// buildInspectionChart plots the inspected unit's gain in ELBO (earnings) and its penalty (price) over the run.
func buildInspectionChart(frame *wire.Frame) render.Chart {
	chart := render.Chart{X: render.Axis{Title: "training steps", Max: float64(frame.Steps), Integer: true}, Y: render.Axis{Title: "nats", Log: true}}
	inspection := frame.Inspection
	if inspection == nil {
		return chart
	}
	// A logarithmic axis cannot show a negative gain, so smaller values are clamped to minValue.
	minValue := max(1, inspection.Price/30)
	chart.Series = []render.Series{
		{Name: "earnings", Color: render.Positive, Points: slices.Clone(inspection.Earnings)},
		{Name: "price", Color: render.Negative, Points: slices.Clone(inspection.Prices)},
	}
	for i, series := range chart.Series {
		for j, point := range series.Points {
			series.Points[j].Y = max(point.Y, minValue)
		}
		if len(series.Points) == 1 {
			chart.Series[i].MarkerSize = 6
		}
	}
	chart.Spans = buildPhaseSpans(frame)
	if inspection.PrunedAt > 0 {
		chart.ReferenceLines = []render.ReferenceLine{{Value: float64(inspection.PrunedAt), Text: "pruned"}}
	}
	return chart
}

func describeInspection(inspection *wire.Inspection) string {
	return fmt.Sprintf("earnings %s nats\nprice %s nats", prose.FormatNumber(math.Round(inspection.Earned)), prose.FormatNumber(math.Round(inspection.Price)))
}
