package scene

import (
	"math"
	"slices"

	"example.com/fabialab/app/render"
	"example.com/fabialab/wasm/internal/wire"
)

// An earningsMarker is a unit on the chart of gain in ELBO (earnings) against penalty (price).
type earningsMarker struct {
	logPenalty, logGain float64
	// presence falls from 1 to 0 when the unit is pruned.
	presence float64
}

// earningsState is what that chart keeps from one drawing to the next.
type earningsState struct {
	markers map[wire.Unit]earningsMarker
	// logRange holds the logarithms of the minimum and maximum of x, then of y.
	logRange [4]float64
}

// draw plots each unit's gain against its penalty, and returns each marker's rectangle. Units below the diagonal are pruned.
func (e *earningsState) draw(d *Drawing, frame *wire.Frame, panel wire.Panel) map[wire.Unit]render.Rect {
	previous := e.markers
	e.markers = make(map[wire.Unit]earningsMarker, len(previous))
	for i, target := range chooseEarningsRange(frame) {
		if previous == nil {
			e.logRange[i] = target
		}
		e.logRange[i] = d.ease(e.logRange[i], target, 0.005)
	}
	plot := e.drawAxes(d, panel.Rect, frame.Uncharged)

	var active []hitRegion
	rects := map[wire.Unit]render.Rect{}
	for layerIndex, layer := range frame.Layers {
		for _, account := range layer.Accounts {
			unit := wire.Unit{Layer: layerIndex + 1, ID: account.ID}
			marker := earningsMarker{logNats(account.Price), max(logNats(account.Earned), e.logRange[2]), 1}
			if account.Pruned != "" {
				marker.presence = 0
			}
			if from, ok := previous[unit]; ok {
				marker = earningsMarker{d.ease(from.logPenalty, marker.logPenalty, 0.01), d.ease(from.logGain, marker.logGain, 0.01), d.ease(from.presence, marker.presence, 0.0005)}
			}
			e.markers[unit] = marker
			region := hitRegion{render.SquareAround(plot.ProjectClamped(render.Pt(math.Exp(marker.logPenalty), math.Exp(marker.logGain))), 9), wire.Hit{Run: panel.Run, Unit: unit}}
			if frame.Inspection != nil && frame.Inspection.Unit == unit {
				rects[unit] = region.Inset(-4)
			}
			if account.Pruned == "" {
				active = append(active, region)
			} else {
				e.drawPrunedMarker(d, marker, region)
			}
		}
	}
	diameter := render.Clamp(math.Sqrt(plot.W*plot.H/float64(len(active)+1))/2.6, 4.5, 11)
	for _, region := range active {
		d.FillCircle(region.Center(), diameter, getLayerColor(region.hit.Unit.Layer-1).WithOpacity(0.75))
	}
	d.hitRegions = append(d.hitRegions, active...)
	for _, ring := range rects {
		d.AddRing(ring.Center(), ring.W, render.Foreground)
	}
	return rects
}

// drawAxes draws the axes and the diagonal on which gain equals penalty, and shades the area below it.
func (e *earningsState) drawAxes(d *Drawing, bounds render.Rect, isUncharged bool) render.Plot {
	x := render.Axis{Title: "price, nats", Log: true, Min: math.Exp(e.logRange[0]), Max: math.Exp(e.logRange[1])}
	y := render.Axis{Title: "earnings, nats", Log: true, Min: math.Exp(e.logRange[2]), Max: math.Exp(e.logRange[3])}
	lowerText := "pruned"
	if isUncharged {
		x.Title = "price if charged, nats"
		lowerText = "would be pruned"
	}
	plot := d.AddChart(render.Chart{X: x, Y: y}, bounds)
	diagonal := []render.Point{plot.ProjectClamped(render.Pt(x.Min, x.Min)), plot.ProjectClamped(render.Pt(x.Max, x.Max))}
	baseline := []render.Point{render.Pt(plot.X, plot.Bottom()), render.Pt(plot.Right(), plot.Bottom())}
	d.AddShape(render.Area{Upper: diagonal, Lower: baseline, Paint: render.Negative.WithOpacity(0.13)})
	d.StrokeLine(2, render.Negative.Opaque(), diagonal...)
	d.AddLabelIfClear(render.NewBoldLabel("pays its way", render.AlignStart, render.Pt(plot.X+5, plot.Y+9), render.Foreground), plot.Rect)
	d.AddLabelIfClear(render.NewBoldLabel(lowerText, render.AlignEnd, baseline[1].Offset(-4, -13), render.Negative), plot.Rect)
	return plot
}

func (e *earningsState) drawPrunedMarker(d *Drawing, marker earningsMarker, region hitRegion) {
	if marker.logPenalty >= e.logRange[0] && marker.logPenalty <= e.logRange[1] {
		d.hitRegions = append(d.hitRegions, region)
		d.FillRect(render.SquareAround(region.Center(), 2.5), render.Muted.WithOpacity(0.55))
	}
	// It fades at a third of the rate at which it moves, so that it is still visible when it crosses the diagonal.
	opacity := math.Cbrt(marker.presence)
	if opacity > 0 {
		d.FillCircle(region.Center(), 3+6*opacity, render.Negative.WithOpacity(opacity))
	}
}

// logNats returns the logarithm of nats, clamped below at one nat.
func logNats(nats float64) float64 { return math.Log(max(nats, 1)) }

// chooseEarningsRange returns a logRange that contains nearly all active units, the pruned ones with the highest penalties,
// and the diagonal. It changes in steps of a factor of √10, so that mostly the markers move, not the axes.
func chooseEarningsRange(frame *wire.Frame) [4]float64 {
	var active, pruned []float64
	maxGain := 0.0
	for _, layer := range frame.Layers {
		for _, account := range layer.Accounts {
			maxGain = max(maxGain, logNats(account.Earned))
			if account.Pruned == "" {
				active = append(active, logNats(account.Price))
			} else {
				pruned = append(pruned, logNats(account.Price))
			}
		}
	}
	slices.Sort(active)
	slices.Sort(pruned)
	penalties := slices.Concat(active[max(0, len(active)-250)/30:], pruned[len(pruned)*3/4:])
	if len(penalties) == 0 {
		penalties = []float64{0}
	}
	const step = math.Ln10 / 2
	minX := step * math.Floor(slices.Min(penalties)/step)
	maxX := max(minX+2*step, step*math.Ceil(slices.Max(penalties)/step))
	return [4]float64{minX, maxX, max(0, minX-2*step), max(maxX+step, step*math.Ceil(maxGain/step+0.6))}
}
