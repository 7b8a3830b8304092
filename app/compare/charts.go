package compare

import (
	"fmt"
	"slices"

	"example.com/fabialab/app/render"
	"example.com/fabialab/app/run"
	"example.com/fabialab/internal/prose"
)

const natsTitle = "nats an example"

var examplesAxis = render.Axis{Title: "training examples", Integer: true, Log: true}

// Chart plots every curve against size, and marks each maximum, the true size and the main run.
func (r SweepResult) Chart() render.Chart {
	chart := render.Chart{Title: r.Title(), Y: render.Axis{Title: natsTitle}}
	var peaks []float64
	for _, curve := range r.Curves {
		chart.Series = append(chart.Series, curve.buildSeries())
		if len(curve.Points) > 0 {
			peaks = append(peaks, findMax(curve.Points).Value)
		}
	}
	if len(r.Rows) == 0 && r.Main == nil {
		chart.Y.Categories = []string{""} // no ticks until the scale is known
	}
	if r.Kind == run.SweepExamples {
		chart.X = examplesAxis
		return chart
	}
	maxSize := r.maxSize
	if r.Truth != nil {
		trueSize := prose.Sum(r.Truth)
		chart.ReferenceLines = []render.ReferenceLine{{Value: float64(trueSize), Text: fmt.Sprint("truth: ", trueSize)}}
		maxSize = max(maxSize, trueSize)
	}
	if r.Main != nil {
		point := render.Point{X: float64(r.Main.UnitCount()), Y: r.Main.Evidence}
		chart.Series = append(chart.Series, render.Series{
			Name: r.MainName + "'s evidence", Color: render.PaletteColor(6), LineStyle: render.NoLine, MarkerSize: 11, Points: []render.Point{point},
			Annotations: []render.Annotation{{Point: point, Text: fmt.Sprint(r.MainName, ": ", r.Main.UnitCount())}},
		})
		maxSize = max(maxSize, r.Main.UnitCount())
		peaks = append(peaks, point.Y)
	}
	chart.X = render.Axis{Title: "hidden units", Integer: true, Min: -0.015 * float64(maxSize), Max: 1.025 * float64(maxSize)}
	if len(r.Rows) > 0 {
		chart.Y.Min, chart.Y.Max = fitRangeToPeaks(peaks, r.Rows[0].TrainLogLikelihood)
	}
	return chart
}

// fitRangeToPeaks returns an axis range that holds every curve's maximum and the last part of the rise from baseline.
// The lowest scores are clipped, because they would flatten the rest.
func fitRangeToPeaks(peaks []float64, baseline float64) (low, high float64) {
	low = slices.Min(peaks)
	high = slices.Max(peaks)
	margin := max(0.6*(high-low), 0.3*(high-baseline), 0.01)
	return low - margin, high + (high-low+margin)/12
}

// SizeChart plots the chosen unit count against the example count.
func (r SweepResult) SizeChart() render.Chart {
	chart := render.Chart{
		X: examplesAxis, Y: render.Axis{Title: "units chosen", Integer: true, FromZero: true},
		Series: []render.Series{unitCount.buildCurve(r.Rows, countExamples).buildSeries()},
	}
	if r.Truth != nil {
		chart.ReferenceLines = []render.ReferenceLine{{Value: float64(prose.Sum(r.Truth)), Text: "truth", Horizontal: true}}
	}
	return chart
}

func (c Curve) buildSeries() render.Series {
	series := render.Series{Name: c.Name, Color: c.Color, LineStyle: c.lineStyle, MarkerSize: 4}
	for _, point := range c.Points {
		series.AddPoint(float64(point.Size), point.Value)
		series.Lower = append(series.Lower, point.Low)
		series.Upper = append(series.Upper, point.High)
	}
	if c.Best != nil {
		best := render.Point{X: float64(c.Best.Size), Y: c.Best.Value}
		series.Annotations = []render.Annotation{{Point: best, Text: fmt.Sprint(c.Name, ": ", c.Best.Size)}}
	}
	return series
}

// Chart plots each seed's unit count, and how many of those units the reference seed also has.
func (r RepeatsResult) Chart() render.Chart {
	chart := render.Chart{X: render.Axis{Title: "seed"}, Y: render.Axis{Title: "units", Integer: true}}
	kept := render.Series{Name: "kept", Color: render.PaletteColor(0), LineStyle: render.NoLine, MarkerSize: 13}
	shared := render.Series{Name: fmt.Sprint("also in seed ", r.ReferenceSeed), Color: render.PaletteColor(1), LineStyle: render.NoLine, MarkerSize: 7}
	control := render.Series{Name: "kept on shuffled columns", Color: render.Muted, LineStyle: render.NoLine, MarkerSize: 13}
	for _, seed := range r.Seeds {
		chart.X.Categories = append(chart.X.Categories, fmt.Sprint(seed))
	}
	maxUnits := 1.0
	for _, repeat := range r.Runs {
		x := float64(slices.Index(r.Seeds, repeat.Seed))
		units := float64(prose.Sum(repeat.Layers))
		kept.AddPoint(x, units)
		maxUnits = max(maxUnits, units)
		if r.Units != nil {
			shared.AddPoint(x, float64(repeat.SharedUnits))
		}
		if repeat.Seed == r.BestSeed && len(r.Runs) > 1 {
			chart.ReferenceLines = []render.ReferenceLine{{Value: x, Text: "best evidence", Color: render.PaletteColor(2)}}
		}
	}
	if r.Control != nil {
		units := float64(prose.Sum(r.Control.Layers))
		control.AddPoint(float64(len(r.Seeds)), units)
		maxUnits = max(maxUnits, units)
	}
	chart.Series = []render.Series{kept, shared}
	chart.Y.Min = -0.12 * maxUnits
	chart.Y.Max = 1.3 * maxUnits
	if r.hasControl {
		chart.X.Categories = append(chart.X.Categories, "–")
		chart.Series = append(chart.Series, control)
	}
	return chart
}
