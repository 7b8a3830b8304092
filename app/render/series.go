package render

import "math"

const (
	bandOpacity = 0.17
	solidWidth  = 2.25
	dashedWidth = 1.6
)

// addBand fills the area between a series' Lower and Upper or, for a single marker, draws an error bar.
func (c *chartLayout) addBand(series Series) {
	var upper, lower []Point
	for i := range min(len(series.Points), len(series.Lower), len(series.Upper)) {
		previous := max(i-1, 0)
		// Where a band leaves the plot area, subdivision keeps its clamped edges from cutting the corner.
		stepCount := 1
		if i > 0 && (!c.plot.Contains(c.plot.Project(series.Points[i])) || !c.plot.Contains(c.plot.Project(series.Points[previous]))) {
			stepCount = 32
		}
		interpolateEdge := func(ys []float64, step int) Point {
			from := Point{series.Points[previous].X, ys[previous]}
			to := Point{series.Points[i].X, ys[i]}
			return c.plot.ProjectClamped(Lerp(from, to, float64(step+1)/float64(stepCount)))
		}
		for step := range stepCount {
			upper = append(upper, interpolateEdge(series.Upper, step))
			lower = append(lower, interpolateEdge(series.Lower, step))
		}
	}
	if len(upper) == 1 && series.MarkerSize > 0 {
		c.list.StrokeLine(1.5, series.Color.Opaque(), upper[0], lower[0])
	} else if len(upper) > 1 {
		c.list.AddShape(Area{upper, lower, series.Color.WithOpacity(bandOpacity)})
	}
}

func (c *chartLayout) projectSeries(series Series) []Point {
	points := make([]Point, len(series.Points))
	for i, point := range series.Points {
		points[i] = c.plot.Project(point)
	}
	return points
}

func (c *chartLayout) addSeries(series Series) {
	points := c.projectSeries(series)
	for _, part := range clipPolyline(points, c.plot.Rect) {
		c.list.strokeSeries(series, part)
	}
	for _, point := range points {
		if series.MarkerSize > 0 && c.plot.Inset(-1).Contains(point) {
			c.list.FillCircle(point, series.MarkerSize, series.Color.Opaque())
		}
	}
}

// strokeSeries draws points in the colour and line style of series.
func (l *List) strokeSeries(series Series, points []Point) {
	switch series.LineStyle {
	case Solid:
		for _, part := range splitAtSharpTurns(points) {
			l.StrokeLine(solidWidth, series.Color.Opaque(), part...)
		}
	case Dashed:
		for _, dash := range splitIntoDashes(points) {
			l.StrokeLine(dashedWidth, series.Color.Opaque(), dash...)
		}
	case NoLine:
	}
}

// splitAtSharpTurns starts a new polyline at each turn of over 60 degrees, where a triangle strip would narrow.
func splitAtSharpTurns(points []Point) [][]Point {
	var parts [][]Point
	start := 0
	for i := 1; i < len(points)-1; i++ {
		incoming := points[i-1].DirectionTo(points[i])
		outgoing := points[i].DirectionTo(points[i+1])
		if incoming.X*outgoing.X+incoming.Y*outgoing.Y < 0.5 {
			parts = append(parts, points[start:i+1])
			start = i
		}
	}
	return append(parts, points[start:])
}

// clipPolyline returns the parts of a polyline that lie within bounds, by the Liang–Barsky algorithm.
func clipPolyline(points []Point, bounds Rect) [][]Point {
	var parts [][]Point
	isConnected := false
	bounds = bounds.Inset(-1e-6)
	for i := 1; i < len(points); i++ {
		from := points[i-1]
		to := points[i]
		// A segment parallel to an axis gives infinities, whose signs say whether it is inside.
		left := (bounds.X - from.X) / (to.X - from.X)
		right := (bounds.Right() - from.X) / (to.X - from.X)
		top := (bounds.Y - from.Y) / (to.Y - from.Y)
		bottom := (bounds.Bottom() - from.Y) / (to.Y - from.Y)
		entry := max(0, min(left, right), min(top, bottom))
		exit := min(1, max(left, right), max(top, bottom))
		if entry <= exit {
			if !isConnected {
				parts = append(parts, []Point{Lerp(from, to, entry)})
			}
			parts[len(parts)-1] = append(parts[len(parts)-1], Lerp(from, to, exit))
		}
		isConnected = entry <= exit && exit == 1
	}
	return parts
}

// splitIntoDashes returns the dashes of a polyline, each a segment.
func splitIntoDashes(points []Point) [][]Point {
	const dashLength = 5
	const period = 9
	var dashes [][]Point
	distance := 0.0
	for i := 1; i < len(points); i++ {
		length := points[i-1].DistanceTo(points[i])
		for offset := -math.Mod(distance, period); offset < length; offset += period {
			start := max(offset, 0)
			end := min(offset+dashLength, length)
			if end > start {
				dashes = append(dashes, []Point{Lerp(points[i-1], points[i], start/length), Lerp(points[i-1], points[i], end/length)})
			}
		}
		distance += length
	}
	return dashes
}
