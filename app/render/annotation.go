package render

import (
	"cmp"
	"math"
	"slices"
)

const ringDiameter = 13.0

// A labelCandidate is a possible centre for a label, and the cost of choosing it even if it covers nothing.
type labelCandidate struct {
	center Point
	cost   float64
}

// A labelLayout puts labels where they overlap no other label or ring, and cover the least of the curves.
type labelLayout struct {
	list   *List
	bounds Rect
	rings  []Rect
	// samples are points on the lines and markers.
	samples []Point
}

func (c *chartLayout) addReferenceLines() {
	for _, line := range c.chart.ReferenceLines {
		if from, to, ok := c.projectReferenceLine(line); ok {
			c.list.StrokeLine(1.25, cmp.Or(line.Color, Foreground).WithOpacity(0.65), from, to)
		}
	}
}

// projectReferenceLine returns the line's ends, the bottom or right one first, and whether it crosses the plot area.
func (c *chartLayout) projectReferenceLine(line ReferenceLine) (from, to Point, ok bool) {
	position := c.plot.Project(Point{line.Value, line.Value})
	from = Point{position.X, c.plot.Bottom()}
	to = Point{position.X, c.plot.Y}
	if line.Horizontal {
		from = Point{c.plot.Right(), position.Y}
		to = Point{c.plot.X, position.Y}
	}
	return from, to, c.plot.Inset(-1).Contains(to)
}

// addAnnotations draws the rings, then their labels and those of the reference lines. A label that fits nowhere is omitted.
func (c *chartLayout) addAnnotations() {
	layout := labelLayout{list: c.list, bounds: c.plot.Inset(-6)}
	for _, series := range c.chart.Series {
		for _, annotation := range series.Annotations {
			center := c.plot.ProjectClamped(annotation.Point)
			c.list.AddRing(center, ringDiameter, series.Color)
			layout.rings = append(layout.rings, SquareAround(center, ringDiameter))
		}
	}
	if len(layout.rings)+len(c.chart.ReferenceLines) == 0 {
		return
	}
	layout.samples = c.sampleLines()
	for _, series := range c.chart.Series {
		for _, annotation := range series.Annotations {
			layout.labelRing(NewBoldLabel(annotation.Text, AlignCenter, Point{}, series.Color), c.plot.ProjectClamped(annotation.Point))
		}
	}
	for _, line := range c.chart.ReferenceLines {
		if from, to, ok := c.projectReferenceLine(line); ok {
			layout.labelLine(NewBoldLabel(line.Text, AlignCenter, Point{}, cmp.Or(line.Color, Foreground)), from, to)
		}
	}
}

// sampleLines returns the markers, and points along the visible lines that are closer together than a label is high.
func (c *chartLayout) sampleLines() []Point {
	const spacing = 5
	var samples []Point
	sampleSegment := func(from, to Point) {
		count := math.Ceil(from.DistanceTo(to) / spacing)
		for i := 1.0; i <= count; i++ {
			samples = append(samples, Lerp(from, to, i/count))
		}
	}
	for _, series := range c.chart.Series {
		points := c.projectSeries(series)
		if series.MarkerSize > 0 {
			samples = append(samples, points...)
		}
		if series.LineStyle == NoLine {
			continue
		}
		for _, part := range clipPolyline(points, c.plot.Rect) {
			for i := 1; i < len(part); i++ {
				sampleSegment(part[i-1], part[i])
			}
		}
	}
	for _, line := range c.chart.ReferenceLines {
		if from, to, ok := c.projectReferenceLine(line); ok {
			sampleSegment(from, to)
		}
	}
	return samples
}

// labelRing places a label near a ring, with a leader line if it is not adjacent.
func (p *labelLayout) labelRing(label Label, ring Point) {
	size := label.Bounds()
	var candidates []labelCandidate
	for _, gap := range []float64{0.55 * ringDiameter, ringDiameter, 2 * ringDiameter} {
		for _, side := range []Point{{0, -1}, {0, 1}, {0.85, -1}, {-0.85, -1}, {0.85, 1}, {-0.85, 1}, {1, 0}, {-1, 0}} {
			center := ring.Offset(side.X*(size.W/2+gap), side.Y*(size.H/2+gap))
			distance := RectAround(center, size.W, size.H).ClampPoint(ring).DistanceTo(ring)
			candidates = append(candidates, labelCandidate{center, float64(len(candidates))/8 + 6*distance/ringDiameter})
		}
	}
	placed, ok := p.addCheapestLabel(label, candidates)
	if !ok {
		return
	}
	nearest := placed.ClampPoint(ring)
	fractionInRing := ringDiameter / 2 / nearest.DistanceTo(ring)
	if fractionInRing <= 0.6 {
		p.list.StrokeLine(1, label.Color.Opaque(), Lerp(ring, nearest, fractionInRing), nearest)
	}
}

// labelLine places a label beside a reference line, as near to from as the curves allow.
func (p *labelLayout) labelLine(label Label, from, to Point) {
	const stepCount = 24
	size := label.Bounds()
	var candidates []labelCandidate
	for step := range stepCount + 1 {
		for _, side := range []Point{{1, -1}, {-1, -1}, {1, 1}, {-1, 1}} {
			center := Lerp(from, to, float64(step)/stepCount).Offset(side.X*(size.W/2+5), side.Y*(size.H/2+4))
			// The costs stay below that of covering one sample.
			candidates = append(candidates, labelCandidate{center, float64(len(candidates)) / (5 * stepCount)})
		}
	}
	p.addCheapestLabel(label, candidates)
}

// addCheapestLabel adds the label, on a background, at its cheapest clear candidate, and returns its bounds if there is one.
func (p *labelLayout) addCheapestLabel(label Label, candidates []labelCandidate) (Rect, bool) {
	size := label.Bounds()
	minCost := math.Inf(1)
	for _, candidate := range candidates {
		bounds := RectAround(candidate.center, size.W, size.H)
		if candidate.cost >= minCost || !p.list.IsClear(bounds, p.bounds) || slices.ContainsFunc(p.rings, bounds.Overlaps) {
			continue
		}
		cost := candidate.cost
		padded := bounds.Inset(-2)
		for _, sample := range p.samples {
			if padded.Contains(sample) {
				cost++
			}
		}
		if cost < minCost {
			minCost = cost
			label.Point = candidate.center
		}
	}
	if math.IsInf(minCost, 1) || label.Text == "" {
		return Rect{}, false
	}
	p.list.FillRoundedRect(label.Bounds(), 3, Background.WithOpacity(0.85))
	p.list.AddLabel(label)
	return label.Bounds(), true
}
