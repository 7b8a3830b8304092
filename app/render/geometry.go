package render

import "math"

// A Point is a position in data coordinates or in a display list, where Y grows downwards.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Pt is shorthand for Point{X: x, Y: y}.
func Pt(x, y float64) Point { return Point{x, y} }

// Offset returns p moved by dx and dy.
func (p Point) Offset(dx, dy float64) Point { return Point{p.X + dx, p.Y + dy} }

// DistanceTo returns the Euclidean distance from p to other.
func (p Point) DistanceTo(other Point) float64 { return math.Hypot(other.X-p.X, other.Y-p.Y) }

// DirectionTo returns the unit vector from p to other, or zero if they are equal.
func (p Point) DirectionTo(other Point) Point {
	dx := other.X - p.X
	dy := other.Y - p.Y
	length := math.Sqrt(dx*dx+dy*dy) + 1e-12
	return Point{dx / length, dy / length}
}

// Lerp interpolates linearly between from, at t = 0, and to, at t = 1.
func Lerp(from, to Point, t float64) Point {
	return Point{from.X + (to.X-from.X)*t, from.Y + (to.Y-from.Y)*t}
}

// Clamp returns the number in [low, high] that is nearest to value.
func Clamp(value, low, high float64) float64 { return max(low, min(high, value)) }

// A Rect is a rectangle, by its top left corner and its size.
type Rect struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	W float64 `json:"w"`
	H float64 `json:"h"`
}

// RectAround returns the rectangle of a size that has the given centre.
func RectAround(center Point, width, height float64) Rect {
	return Rect{center.X - width/2, center.Y - height/2, width, height}
}

// SquareAround returns the square of a side that has the given centre.
func SquareAround(center Point, side float64) Rect { return RectAround(center, side, side) }

// BoundingRect returns the smallest rectangle that contains all of rects.
func BoundingRect(rects []Rect) Rect {
	low := Point{math.Inf(1), math.Inf(1)}
	high := Point{math.Inf(-1), math.Inf(-1)}
	for _, r := range rects {
		low = Point{min(low.X, r.X), min(low.Y, r.Y)}
		high = Point{max(high.X, r.Right()), max(high.Y, r.Bottom())}
	}
	return Rect{low.X, low.Y, high.X - low.X, high.Y - low.Y}
}

// Right returns the x coordinate of the right edge.
func (r Rect) Right() float64 { return r.X + r.W }

// Bottom returns the y coordinate of the bottom edge.
func (r Rect) Bottom() float64 { return r.Y + r.H }

// Center returns the centre.
func (r Rect) Center() Point { return Point{r.X + r.W/2, r.Y + r.H/2} }

// Inset returns r with each edge moved inwards by margin, or outwards if that is negative.
func (r Rect) Inset(margin float64) Rect {
	return Rect{r.X + margin, r.Y + margin, r.W - 2*margin, r.H - 2*margin}
}

// Contains reports whether p lies in r or on its edge.
func (r Rect) Contains(p Point) bool {
	return p.X >= r.X && p.X <= r.Right() && p.Y >= r.Y && p.Y <= r.Bottom()
}

// ContainsRect reports whether all of inner lies in r.
func (r Rect) ContainsRect(inner Rect) bool {
	return r.Contains(Point{inner.X, inner.Y}) && r.Contains(Point{inner.Right(), inner.Bottom()})
}

// Overlaps reports whether r and other share any area.
func (r Rect) Overlaps(other Rect) bool {
	return r.X < other.Right() && other.X < r.Right() && r.Y < other.Bottom() && other.Y < r.Bottom()
}

// ClampPoint returns the point of r that is nearest to p.
func (r Rect) ClampPoint(p Point) Point {
	return Point{Clamp(p.X, r.X, r.Right()), Clamp(p.Y, r.Y, r.Bottom())}
}

// FitAspect returns the largest rectangle centred in r that has the proportions width : height.
func (r Rect) FitAspect(width, height float64) Rect {
	scale := min(r.W/width, r.H/height)
	return RectAround(r.Center(), scale*width, scale*height)
}
