package render

import (
	"math"
	"slices"

	"example.com/fabialab/internal/prose"
)

const (
	// spanHeaderHeight is the height of the spans' names, above the plot area.
	spanHeaderHeight = 13.0
	// To keep its curves legible, a chart lower than these heights omits its axis title, and then its legend.
	minHeightForTitle  = 120
	minHeightForLegend = 80
	// roundingMargin keeps a label that touches its bounds inside them, despite rounding.
	roundingMargin = 0.01
)

// A Plot is the area between a chart's axes, and the mapping of data coordinates onto it.
type Plot struct {
	Rect
	XAxis, YAxis Axis
}

// Project maps a point from data coordinates into the display list.
func (p Plot) Project(value Point) Point {
	return Point{p.X + p.W*p.XAxis.normalize(value.X), p.Y + p.H*(1-p.YAxis.normalize(value.Y))}
}

// ProjectClamped is Project, clamped to the plot area.
func (p Plot) ProjectClamped(value Point) Point { return p.ClampPoint(p.Project(value)) }

// A chartLayout appends one chart, inside bounds, to a list.
type chartLayout struct {
	list   *List
	chart  Chart
	bounds Rect
	plot   Plot
}

// AddChart lays a chart out inside bounds, and returns its plot area for drawing more on.
func (l *List) AddChart(chart Chart, bounds Rect) Plot {
	xs, ys := chart.collectCoordinates()
	c := chartLayout{l, chart, bounds, Plot{XAxis: chart.X.FitTo(xs), YAxis: chart.Y.FitTo(ys)}}
	if len(chart.Y.Categories) > 0 {
		c.plot.YAxis = c.plot.YAxis.withRange(c.plot.YAxis.Max, c.plot.YAxis.Min)
	}
	top := bounds.Y + LineHeight/2
	if bounds.H >= minHeightForLegend {
		top = l.AddLegend(chart.Y.Title, chart.Series, bounds) + 7
	}
	if len(chart.Spans) > 0 && c.hasTitles() {
		top += spanHeaderHeight - 3
	}
	c.addAxes(top)
	c.addSpans()
	c.addCells()
	for _, series := range chart.Series {
		c.addBand(series)
	}
	for _, series := range chart.Series {
		c.addSeries(series)
	}
	c.addReferenceLines()
	c.addAnnotations()
	return c.plot
}

func (c *chartLayout) hasTitles() bool { return c.bounds.H >= minHeightForTitle }

// AddLegend writes title and the series' names from the top left of bounds, wrapping as needed, and returns the bottom edge.
func (l *List) AddLegend(title string, allSeries []Series, bounds Rect) float64 {
	const swatchWidth = 18
	cursor := Point{bounds.X, bounds.Y + LineHeight/2}
	if title != "" {
		l.AddLabel(NewLabel(ElideText(title, FontSize, bounds.W), AlignStart, cursor))
		cursor.X += MeasureText(title, FontSize) + 12
	}
	for _, series := range allSeries {
		if series.Name == "" {
			continue
		}
		name := ElideText(series.Name, FontSize, bounds.W-swatchWidth)
		width := swatchWidth + MeasureText(name, FontSize)
		if cursor.X+width > bounds.Right() {
			cursor = Point{bounds.X, cursor.Y + LineHeight}
		}
		switch {
		case series.MarkerSize > 0 && (series.LineStyle == NoLine || len(series.Points) == 1):
			l.FillCircle(cursor.Offset(9, 0), Clamp(series.MarkerSize, 8, 11), series.Color.Opaque())
		case series.LineStyle == NoLine:
			l.FillRect(RectAround(cursor.Offset(7, 0), 14, 10), series.Color.WithOpacity(2*bandOpacity))
		default:
			l.strokeSeries(series, []Point{cursor, cursor.Offset(14, 0)})
		}
		l.AddLabel(NewLabel(name, AlignStart, cursor.Offset(swatchWidth, 0)).WithColor(series.Color))
		cursor.X += width + 8
	}
	return cursor.Y + LineHeight/2
}

// addAxes sets the plot area to what the tick labels leave of the bounds below top, and draws both axes.
func (c *chartLayout) addAxes(top float64) {
	bottom := c.bounds.Bottom()
	if c.hasTitles() && c.chart.X.Title != "" {
		bottom -= LineHeight - 1
	}
	yTicks := c.plot.YAxis.chooseTicks((bottom - top - LineHeight) / 24)
	// Long category names may take what the columns of a heat map do not need.
	maxLabelWidth := max(0.45*c.bounds.W, c.bounds.W-max(240, 60*float64(len(c.chart.X.Categories))))
	yLabelWidth := min(measureWidestTick(yTicks), maxLabelWidth)
	width := max(1, c.bounds.W-yLabelWidth-16)

	xTicks := c.plot.XAxis.chooseTicks(width / 56)
	isVertical := len(c.chart.X.Categories) > 0 && measureWidestTick(xTicks)+4 > width/float64(len(xTicks))
	xLabelHeight := LineHeight
	if isVertical {
		xLabelHeight = min(measureWidestTick(xTicks), c.bounds.H*0.35)
	}
	c.plot.Rect = Rect{c.bounds.X + yLabelWidth + 6, top, width, max(1, bottom-top-xLabelHeight-4)}

	c.addYTicks(yTicks, yLabelWidth)
	c.addXTicks(xTicks, xLabelHeight, isVertical)
	c.list.FillRect(Rect{c.plot.X, c.plot.Bottom(), width, 1}, Muted.WithOpacity(0.7))
	if c.hasTitles() {
		c.list.AddLabel(NewLabel(ElideText(c.chart.X.Title, FontSize, width), AlignCenter, Point{c.plot.Center().X, bottom + LineHeight/2 - 1}))
	}
}

func measureWidestTick(ticks []tick) float64 {
	width := 0.0
	for _, tick := range ticks {
		width = max(width, MeasureText(tick.text, FontSize)+roundingMargin)
	}
	return width
}

func (c *chartLayout) addYTicks(ticks []tick, labelWidth float64) {
	for _, tick := range ticks {
		y := c.plot.Project(Point{1, tick.value}).Y
		if c.chart.Cells == nil {
			c.list.FillRect(Rect{c.plot.X, y, c.plot.W, 1}, Muted.WithOpacity(0.14))
		}
		// A label at either end moves inwards, clear of the legend and of the x axis's labels.
		labelY := max(min(y, c.plot.Bottom()-LineHeight/2+3.5), c.plot.Y+0.5)
		label := NewLabel(ElideText(tick.text, FontSize, labelWidth), AlignEnd, Point{c.plot.X - 5, labelY})
		if len(c.chart.Y.Categories) > 0 {
			// Each row needs its label, so the font shrinks before one is omitted.
			label.Size = Clamp(c.plot.H/float64(len(ticks))/LineSpacing-roundingMargin, SmallFontSize-2, FontSize)
		}
		c.list.AddLabelIfClear(label, c.bounds)
	}
}

func (c *chartLayout) addXTicks(ticks []tick, labelHeight float64, isVertical bool) {
	baseline := c.plot.Bottom()
	for _, tick := range ticks {
		x := c.plot.Project(Point{tick.value, 1}).X
		c.list.FillRect(Rect{x, baseline, 1, 3}, Muted.WithOpacity(0.7))
		margin := MeasureText(tick.text, FontSize)/2 + roundingMargin
		label := NewLabel(tick.text, AlignCenter, Point{Clamp(x, c.bounds.X+margin, c.bounds.Right()-margin), baseline + 4 + LineHeight/2})
		if isVertical {
			label = NewLabel(ElideText(tick.text, FontSize, labelHeight), AlignEnd, Point{x, baseline + 3.9})
			label.Vertical = true
		}
		c.list.AddLabelIfClear(label, c.bounds)
	}
}

func (c *chartLayout) addSpans() {
	for _, span := range c.chart.Spans {
		left := c.plot.ProjectClamped(Point{span.From, 1}).X
		right := c.plot.ProjectClamped(Point{span.To, 1}).X
		area := Rect{left, c.plot.Y, right - left, c.plot.H}
		if c.hasTitles() {
			area.Y -= spanHeaderHeight
			area.H += spanHeaderHeight
			name := NewLabel(span.Name, AlignCenter, Point{area.Center().X, area.Y + spanHeaderHeight/2})
			c.list.AddLabelIfClear(name.WithSize(SmallFontSize), area.Inset(-3))
		}
		if span.Shaded {
			c.list.FillRect(area, Muted.WithOpacity(0.09))
		}
	}
}

// addCells draws a heat map. A cell that is large and dark enough shows its value to two significant digits of the largest.
func (c *chartLayout) addCells() {
	const minOpacityForText = 0.2
	const minOpacityForLightText = 0.68
	maxMagnitude := 1e-12
	for _, value := range slices.Concat(c.chart.Cells...) {
		maxMagnitude = max(maxMagnitude, math.Abs(value))
	}
	precision := math.Pow(10, math.Floor(math.Log10(maxMagnitude))-1)
	for row, values := range c.chart.Cells {
		for column, value := range values {
			cell := RectAround(c.plot.Project(Point{float64(column), float64(row)}), c.plot.W/float64(len(values)), c.plot.H/float64(len(c.chart.Cells)))
			opacity := math.Abs(value) / maxMagnitude
			c.list.FillRect(cell.Inset(min(0.5, cell.W/10, cell.H/10)), SignColor(value).WithOpacity(opacity))
			if cell.W < 38 || cell.H < LineHeight || opacity < minOpacityForText {
				continue
			}
			label := NewLabel(prose.FormatNumber(precision*math.Round(value/precision)), AlignCenter, cell.Center()).WithColor(Foreground)
			if opacity > minOpacityForLightText {
				label.Color = Background
			}
			c.list.AddLabel(label)
		}
	}
}
