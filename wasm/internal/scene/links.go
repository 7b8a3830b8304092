package scene

import (
	"math"

	"example.com/fabialab/app/render"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// saturationWeight is the magnitude that is drawn at full strength. It is fixed, so that changes in weights are visible.
	saturationWeight = 4
	// linkSegmentCount is the number of straight segments in a link's curve.
	linkSegmentCount = 8

	// A unit's sides, as fractions of its extent towards the data.
	upperSide = 0
	lowerSide = 1
)

func getLinkStrength(link wire.Link) float64 {
	return min(1, math.Abs(float64(link.Weight))/saturationWeight)
}

// drawStrongestLinks draws each layer's strongest links across the gap below it.
func (g *diagram) drawStrongestLinks() {
	for layerIndex, layer := range g.frame.Layers {
		// More links are drawn thinner and fainter, so that they stay distinct.
		widthScale := render.Clamp(math.Sqrt(70/float64(len(layer.Links)+1)), 0.45, 1.2)
		opacity := widthScale
		if !g.isHorizontal {
			widthScale = min(widthScale, 0.65) // the gaps between stacked layers are small
		}
		if g.frame.Inspection != nil && !g.frame.Inspection.Pruned || g.pass.isPlaying() {
			opacity *= dimmedOpacity / 2
		}
		if g.pass.isCrossing(layerIndex + 1) {
			opacity = 2
		}
		for _, link := range layer.Links {
			if from, to, ok := g.findEndpoints(layerIndex+1, link, true); ok {
				g.drawLink(from, to, link, widthScale, opacity)
			}
		}
	}
}

// drawInspectedLinks draws all of the inspected unit's links over the other units, and outlines it.
func (g *diagram) drawInspectedLinks() {
	inspection := g.frame.Inspection
	if inspection == nil || inspection.Pruned {
		return
	}
	for layerOffset, links := range [][]wire.Link{inspection.Below, inspection.Above} {
		for _, link := range links {
			if from, to, ok := g.findEndpoints(inspection.Unit.Layer+layerOffset, link, g.isHorizontal); ok {
				g.drawLink(from, to, link, 1.1, render.Clamp(60/float64(len(links)), 0.35, 1.2))
			}
		}
	}
	g.StrokeRect(g.network.unitRects[inspection.Unit], 3, render.Foreground.Opaque())
}

// findEndpoints returns the endpoints of a link from a layer, on the layers' edges or else on the units, and whether both are drawn.
func (g *diagram) findEndpoints(layer int, link wire.Link, onLayerEdges bool) (from, to render.Point, ok bool) {
	from, ok = g.findAnchor(wire.Unit{Layer: layer, ID: link.From}, lowerSide, onLayerEdges)
	data := g.dataRect
	switch {
	case !ok:
	case layer > 1:
		to, ok = g.findAnchor(wire.Unit{Layer: layer - 1, ID: link.To}, upperSide, onLayerEdges)
	case g.isHorizontal:
		to, ok = g.fieldAnchors[link.To]
	case g.frame.Look == wire.Words:
		to = render.Pt(data.X+data.W*(float64(link.To)+0.5)/float64(g.frame.Columns), data.Y)
	default:
		to = render.Pt(data.X+data.W*(float64(link.To%g.frame.Width)+0.5)/float64(g.frame.Width), data.Y)
		if !onLayerEdges {
			to.Y += data.H * (float64(link.To/g.frame.Width) + 0.5) / float64(g.frame.Height)
		}
	}
	return from, to, ok
}

// findAnchor returns where links meet a side of a unit. On a layer's edge, the units of one column are spread over its width.
func (g *diagram) findAnchor(unit wire.Unit, side float64, onLayerEdge bool) (render.Point, bool) {
	cell, ok := g.network.unitRects[unit]
	if !ok {
		return render.Point{}, false
	}
	layer := g.layerRects[unit.Layer-1]
	center := cell.Center()
	switch {
	case g.isHorizontal:
		return render.Pt(layer.X+side*layer.W, center.Y), true
	case onLayerEdge:
		return render.Pt(center.X+0.6*cell.W*(center.Y-layer.Center().Y)/max(layer.H, 1), layer.Y+side*layer.H), true
	default:
		return render.Pt(center.X, cell.Y+side*cell.H), true
	}
}

// drawLink draws a link as an S-curve in the colour of its sign, wider and more opaque for a larger weight.
func (g *diagram) drawLink(from, to render.Point, link wire.Link, widthScale, opacity float64) {
	points := make([]render.Point, linkSegmentCount+1)
	for i := range points {
		// A cubic Bézier curve whose control points lie a third of the way across the gap.
		t := float64(i) / linkSegmentCount
		linear := render.Lerp(from, to, t)
		smooth := render.Lerp(from, to, t*t*(3-2*t))
		points[i] = render.Pt(smooth.X, linear.Y)
		if g.isHorizontal {
			points[i] = render.Pt(linear.X, smooth.Y)
		}
	}
	strength := getLinkStrength(link)
	g.StrokeLine(widthScale*(0.7+2*strength), render.SignColor(float64(link.Weight)).WithOpacity(opacity*(0.25+0.55*strength)), points...)
}
