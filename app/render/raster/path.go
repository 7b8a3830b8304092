package raster

import (
	"image"
	"math"

	"golang.org/x/image/vector"

	"example.com/fabialab/app/render"
)

// A path is a set of closed polygons. Those of one orientation unite, and one of the other cuts a hole.
type path [][]render.Point

func (c *canvas) fillPath(polygons path, paint render.Paint) {
	var bounds image.Rectangle
	for _, polygon := range polygons {
		for _, point := range polygon {
			bounds = bounds.Union(c.snapToPixels(render.Rect{X: point.X, Y: point.Y}).Inset(-1))
		}
	}
	bounds = bounds.Intersect(c.image.Rect)
	if bounds.Empty() {
		return
	}
	rasterizer := vector.NewRasterizer(bounds.Dx(), bounds.Dy())
	for _, polygon := range polygons {
		addVertex := rasterizer.MoveTo
		for _, point := range polygon {
			addVertex(float32(point.X*c.scale-float64(bounds.Min.X)), float32(point.Y*c.scale-float64(bounds.Min.Y)))
			addVertex = rasterizer.LineTo
		}
		rasterizer.ClosePath()
	}
	rasterizer.Draw(c.image, bounds, c.newSource(paint), image.Point{})
}

// outlineRoundedRect returns a clockwise polygon.
func outlineRoundedRect(r render.Rect, radius float64) []render.Point {
	const segmentsPerCorner = 8
	core := r.Inset(radius)
	centers := []render.Point{{X: core.Right(), Y: core.Bottom()}, {X: core.X, Y: core.Bottom()}, {X: core.X, Y: core.Y}, {X: core.Right(), Y: core.Y}}
	var polygon []render.Point
	for quadrant, center := range centers {
		for segment := range segmentsPerCorner + 1 {
			sin, cos := math.Sincos(math.Pi / 2 * (float64(quadrant) + float64(segment)/segmentsPerCorner))
			polygon = append(polygon, center.Offset(radius*cos, radius*sin))
		}
	}
	return polygon
}

// outlineStroke returns a clockwise rectangle for each segment, and a disc for each join.
func outlineStroke(line render.Line) path {
	var polygons path
	for i := 1; i < len(line.Points); i++ {
		from := line.Points[i-1]
		to := line.Points[i]
		direction := from.DirectionTo(to)
		dx := direction.Y * line.Width / 2
		dy := -direction.X * line.Width / 2
		polygons = append(polygons, []render.Point{from.Offset(dx, dy), to.Offset(dx, dy), to.Offset(-dx, -dy), from.Offset(-dx, -dy)})
		if i > 1 {
			polygons = append(polygons, outlineRoundedRect(render.SquareAround(from, line.Width), line.Width/2))
		}
	}
	return polygons
}
