// Package render lays charts out into a display list of shapes and labels. Its subpackages draw such a list:
// ebitengine on the page's canvas, svg and raster into files. It has no fonts, so any program can import it cheaply.
package render

// A Chart describes a figure in data coordinates. Its numbers must be finite.
type Chart struct {
	// Title is drawn in a file. In the page, the panel has the title.
	Title          string          `json:"-"`
	X              Axis            `json:"x"`
	Y              Axis            `json:"y"`
	Series         []Series        `json:"series,omitempty"`
	ReferenceLines []ReferenceLine `json:"referenceLines,omitempty"`
	Spans          []Span          `json:"spans,omitempty"`
	// Cells make a heat map: a row for each of Y.Categories from the top, and a column for each of X.Categories.
	// Each is filled with Positive or Negative, opaquely at the largest magnitude.
	Cells [][]float64 `json:"cells,omitempty"`
}

// An Axis runs from Min to Max. If those are equal, it is fitted to the series and the reference lines.
type Axis struct {
	Title string  `json:"title"`
	Min   float64 `json:"min,omitzero"`
	Max   float64 `json:"max,omitzero"`
	Log   bool    `json:"log,omitzero"`
	// Integer restricts the ticks to integers, and FromZero makes a fitted axis start at 0.
	Integer  bool `json:"integer,omitzero"`
	FromZero bool `json:"fromZero,omitzero"`
	// Categories replace the ticks: the first is at 0, the next at 1. They run from the left, or from the top.
	Categories []string `json:"categories,omitempty"`
}

// A LineStyle says how a series joins its points.
type LineStyle string

// The line styles. NoLine draws only the markers and the band.
const (
	Solid  LineStyle = ""
	Dashed LineStyle = "dashed"
	NoLine LineStyle = "none"
)

// A Series is a line, its markers and its band, clipped to the axes.
type Series struct {
	// Name is its entry in the legend. A series without a name has no entry.
	Name      string    `json:"name,omitempty"`
	Color     ColorName `json:"color"`
	Points    []Point   `json:"points"`
	LineStyle LineStyle `json:"lineStyle,omitempty"`
	// MarkerSize is the diameter of the disc on each point, or 0.
	MarkerSize float64 `json:"markerSize,omitzero"`
	// Lower and Upper, if present, are the edges of a band at each point. A single marker gets an error bar.
	Lower       []float64    `json:"lower,omitempty"`
	Upper       []float64    `json:"upper,omitempty"`
	Annotations []Annotation `json:"annotations,omitempty"`
}

// AddPoint appends a point.
func (s *Series) AddPoint(x, y float64) { s.Points = append(s.Points, Point{x, y}) }

// An Annotation circles a point, such as a maximum, and labels it if the text fits.
type Annotation struct {
	Point Point  `json:"point"`
	Text  string `json:"text,omitempty"`
}

// A ReferenceLine crosses the chart at x = Value or, if Horizontal, at y = Value. Its default colour is Foreground.
type ReferenceLine struct {
	Value      float64   `json:"value"`
	Text       string    `json:"text,omitempty"`
	Color      ColorName `json:"color,omitempty"`
	Horizontal bool      `json:"horizontal,omitzero"`
}

// A Span names an interval of the horizontal axis.
type Span struct {
	Name string  `json:"name"`
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// Shaded gives the interval a grey background.
	Shaded bool `json:"shaded,omitzero"`
}
