package wire

import "example.com/fabialab/app/render"

// A Stage tells the view where the page's panels are and how to colour them.
type Stage struct {
	Panels []Panel      `json:"panels"`
	Theme  render.Theme `json:"theme"`
	// Zoom is the number of CSS pixels in a unit of length. It is above 1 on a large screen.
	Zoom float64 `json:"zoom"`
	// ReducedMotion turns transitions off.
	ReducedMotion bool `json:"reducedMotion"`
	// ByTime plots curves against training time instead of steps.
	ByTime bool `json:"byTime"`
	// RunNames names the visible runs: one, or the two of a race.
	RunNames []string `json:"runNames"`
	// Charts holds charts by the name of their panel, besides those that the view builds from a frame.
	Charts map[string]render.Chart `json:"charts"`
}

// A Panel is a rectangle of the stage, and the Name of what to draw there: a diagram, a chart or a gallery.
type Panel struct {
	Name string `json:"name"`
	Run  int    `json:"run"`
	// ColumnCount fixes the number of pictures in a row of a gallery; 0 fits them to the panel.
	ColumnCount int `json:"columnCount"`
	render.Rect
}

// A FigureRequest asks for one panel alone, as SVG of that panel's size, between a title and a caption.
type FigureRequest struct {
	Panel   Panel  `json:"panel"`
	Title   string `json:"title"`
	Caption string `json:"caption"`
	// ForPrint selects the light theme instead of the stage's.
	ForPrint bool `json:"forPrint"`
}

// An Overlay is what the page shows as HTML over the canvas.
type Overlay struct {
	Labels  []render.Label `json:"labels"`
	Buttons []Button       `json:"buttons"`
}

// A Button is a transparent button over part of a drawing, at coordinates relative to its panel.
type Button struct {
	Action
	Panel string `json:"panel"`
	Run   int    `json:"run"`
	render.Rect
}

// A Hit is the unit under the pointer.
type Hit struct {
	Run  int  `json:"run"`
	Unit Unit `json:"unit"`
}

// Size goes with the bytes of an RGBA image.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}
