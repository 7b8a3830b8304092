package render

import "slices"

// A List is a display list: shapes in painting order, and labels over them.
// Its unit of length is a CSS pixel at a root font size of 14.
type List struct {
	Shapes []Shape
	Labels []Label
}

// A Shape is an Area, a Box, a Line or a Tile.
type Shape interface{ isShape() }

// An Area is filled between two polylines that have equally many points.
type Area struct {
	Upper, Lower []Point
	Paint
}

// A Box is a filled rectangle with corners of a Radius. A disc is a square whose Radius is half its side.
type Box struct {
	Rect
	Radius float64
	Paint
}

// A Line is a stroked polyline.
type Line struct {
	Points []Point
	Width  float64
	Paint
}

// A Tile is the picture at Index in Pictures, stretched over a rectangle.
type Tile struct {
	Rect
	Pictures *Pictures
	Index    int
	Opacity  float64
}

func (Area) isShape() {}
func (Box) isShape()  {}
func (Line) isShape() {}
func (Tile) isShape() {}

// Polygon returns the area's outline.
func (a Area) Polygon() []Point {
	outline := slices.Concat(a.Upper, a.Lower)
	slices.Reverse(outline[len(a.Upper):])
	return outline
}

// AddShape appends a shape.
func (l *List) AddShape(shape Shape) { l.Shapes = append(l.Shapes, shape) }

// FillRect appends a rectangle.
func (l *List) FillRect(r Rect, paint Paint) { l.AddShape(Box{r, 0, paint}) }

// FillRoundedRect appends a rectangle with rounded corners.
func (l *List) FillRoundedRect(r Rect, radius float64, paint Paint) {
	l.AddShape(Box{r, max(0, min(radius, r.W/2, r.H/2)), paint})
}

// FillCircle appends a disc.
func (l *List) FillCircle(center Point, diameter float64, paint Paint) {
	l.AddShape(Box{SquareAround(center, diameter), diameter / 2, paint})
}

// StrokeLine appends a polyline.
func (l *List) StrokeLine(width float64, paint Paint, points ...Point) {
	l.AddShape(Line{points, width, paint})
}

// StrokeRect appends a border of the given width just outside r.
func (l *List) StrokeRect(r Rect, width float64, paint Paint) {
	l.FillRect(Rect{r.X - width, r.Y - width, r.W + 2*width, width}, paint)
	l.FillRect(Rect{r.X - width, r.Bottom(), r.W + 2*width, width}, paint)
	l.FillRect(Rect{r.X - width, r.Y, width, r.H}, paint)
	l.FillRect(Rect{r.Right(), r.Y, width, r.H}, paint)
}

// AddRing appends a disc with a ring of the given outer diameter around it.
func (l *List) AddRing(center Point, diameter float64, color ColorName) {
	l.FillCircle(center, diameter, color.Opaque())
	l.FillCircle(center, diameter-4, Background.Opaque())
	l.FillCircle(center, diameter-7, color.Opaque())
}

// AddTile appends a picture, as large as fits in bounds.
func (l *List) AddTile(pictures *Pictures, index int, bounds Rect, opacity float64) {
	l.AddShape(Tile{pictures.Fit(bounds), pictures, index, opacity})
}

// AddLabel appends a label, unless its text is empty.
func (l *List) AddLabel(label Label) {
	if label.Text != "" {
		l.Labels = append(l.Labels, label)
	}
}

// AddLabelIfClear appends a label only if it lies within bounds and overlaps no other.
func (l *List) AddLabelIfClear(label Label, bounds Rect) {
	if l.IsClear(label.Bounds(), bounds) {
		l.AddLabel(label)
	}
}

// IsClear reports whether r lies within bounds and overlaps no label.
func (l *List) IsClear(r, bounds Rect) bool {
	return bounds.ContainsRect(r) && !slices.ContainsFunc(l.Labels, func(label Label) bool { return r.Overlaps(label.Bounds()) })
}

// RemoveLabelsUnder removes the labels that overlap r. Labels are drawn over all shapes, so no shape can hide them.
func (l *List) RemoveLabelsUnder(r Rect) {
	l.Labels = slices.DeleteFunc(l.Labels, func(label Label) bool { return r.Overlaps(label.Bounds()) })
}
