package render

import "slices"

const (
	figureMargin    = 18.0
	titleFontSize   = 19.0
	captionFontSize = 13.0
)

// A Figure is a display list with a size, for a back end to write as a file on a Background.
type Figure struct {
	List
	Title         string
	Width, Height float64
}

// NewFigure returns a figure that has contents of the given size between a title and a caption.
func NewFigure(title, caption string, width, height float64, addContents func(list *List, bounds Rect)) *Figure {
	f := &Figure{Title: title, Width: width + 2*figureMargin, Height: figureMargin}
	f.appendParagraph(Label{Text: title, Size: titleFontSize, Color: Foreground, Bold: true})
	bounds := Rect{figureMargin, f.Height + 6, width, height}
	addContents(&f.List, bounds)
	f.Height = bounds.Bottom() + 12
	f.appendParagraph(Label{Text: caption, Size: captionFontSize, Color: Muted})
	f.Height += figureMargin / 2
	return f
}

// appendParagraph wraps the text of label at the bottom of the figure, which grows by its height.
func (f *Figure) appendParagraph(label Label) {
	for _, line := range WrapText(label.Text, label.Size*BoldWidthRatio, f.Width-2*figureMargin) {
		label.Text = line
		label.Point = Point{figureMargin, f.Height + label.Size/2}
		f.AddLabel(label)
		f.Height += 1.35 * label.Size
	}
}

// NewChartGrid returns a figure of rows of charts, each under its Title.
// If the first two have a series in common, the legend of the first stands above all, and no chart repeats its entries.
func NewChartGrid(rows ...[]Chart) *Figure {
	const width = 768.0
	const gap = 14.0
	charts := slices.Concat(rows...)
	f := &Figure{Width: width, Height: figureMargin}
	var sharedSeries []Series
	if len(charts) > 0 {
		f.Title = charts[0].Title
	}
	if len(charts) > 1 && slices.ContainsFunc(charts[1].Series, func(series Series) bool { return hasLegendEntry(charts[0].Series, series) }) {
		sharedSeries = charts[0].Series
		f.Height = f.AddLegend("", sharedSeries, Rect{X: figureMargin, Y: f.Height, W: width - 2*figureMargin}) + gap
	}
	for _, row := range rows {
		height := max(400/float64(len(rows)), 200+130/float64(len(row)))
		for _, chart := range row {
			height = max(height, 19*float64(len(chart.Y.Categories)+5))
		}
		columnWidth := (width - 2*figureMargin + gap) / float64(len(row))
		for column, chart := range row {
			bounds := Rect{figureMargin + columnWidth*float64(column), f.Height, columnWidth - gap, height}
			f.addTitledChart(chart.withoutLegendEntries(sharedSeries), bounds)
		}
		f.Height += height + gap
	}
	return f
}

func (l *List) addTitledChart(chart Chart, bounds Rect) {
	const size = 14.0
	const lineHeight = 20.0
	for _, line := range WrapText(chart.Title, size*BoldWidthRatio, bounds.W) {
		l.AddLabel(NewBoldLabel(line, AlignStart, Point{bounds.X, bounds.Y + size/2}, Foreground).WithSize(size))
		bounds.Y += lineHeight
		bounds.H -= lineHeight
	}
	l.AddChart(chart, bounds)
}

// withoutLegendEntries returns the chart without the names of the series that have an equal entry in shared.
func (c Chart) withoutLegendEntries(shared []Series) Chart {
	c.Series = slices.Clone(c.Series)
	for i, series := range c.Series {
		if hasLegendEntry(shared, series) {
			c.Series[i].Name = ""
		}
	}
	return c
}

func hasLegendEntry(legend []Series, series Series) bool {
	return series.Name != "" && slices.ContainsFunc(legend, func(other Series) bool { return other.Name == series.Name && other.Color == series.Color })
}
