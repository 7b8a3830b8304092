// Package raster draws a figure into an image. It links two fonts, so the page's programs must not import it.
package raster

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/draw"

	"example.com/fabialab/app/render"
)

// chartScale is the number of pixels in a unit of length, in a PNG file of charts.
const chartScale = 1.75

// WriteCharts writes rows of charts as a PNG file in the light theme.
func WriteCharts(w io.Writer, rows ...[]render.Chart) error {
	picture, err := Draw(render.NewChartGrid(rows...), render.LightTheme(), chartScale)
	if err != nil {
		return err
	}
	return png.Encode(w, picture)
}

// Draw returns the image of a figure in a theme, with scale pixels in a unit of length.
func Draw(figure *render.Figure, theme render.Theme, scale float64) (*image.RGBA, error) {
	c := canvas{theme: theme, colormap: render.NewColormap(theme), scale: scale}
	c.image = image.NewRGBA(c.snapToPixels(render.Rect{W: figure.Width, H: figure.Height}))
	draw.Draw(c.image, c.image.Rect, c.newSource(render.Background.Opaque()), image.Point{}, draw.Src)
	for _, shape := range figure.Shapes {
		c.drawShape(shape)
	}
	for _, label := range figure.Labels {
		outline, err := outlineLabel(label)
		if err != nil {
			return nil, err
		}
		c.fillPath(outline, label.Color.Opaque())
	}
	return c.image, nil
}

type canvas struct {
	image    *image.RGBA
	theme    render.Theme
	colormap *render.Colormap
	scale    float64
}

func (c *canvas) newSource(paint render.Paint) image.Image {
	return image.NewUniform(c.theme.Resolve(paint))
}

// snapToPixels returns the pixels that r covers, at least one each way, so that thin rules are sharp.
func (c *canvas) snapToPixels(r render.Rect) image.Rectangle {
	round := func(length float64) int { return int(math.Round(length * c.scale)) }
	corner := image.Pt(round(r.X), round(r.Y))
	return image.Rectangle{Min: corner, Max: corner.Add(image.Pt(max(1, round(r.W)), max(1, round(r.H))))}
}

func (c *canvas) drawShape(shape render.Shape) {
	switch shape := shape.(type) {
	case render.Area:
		c.fillPath(path{shape.Polygon()}, shape.Paint)
	case render.Box:
		if shape.Radius == 0 {
			draw.Draw(c.image, c.snapToPixels(shape.Rect), c.newSource(shape.Paint), image.Point{}, draw.Over)
		} else {
			c.fillPath(path{outlineRoundedRect(shape.Rect, shape.Radius)}, shape.Paint)
		}
	case render.Line:
		c.fillPath(outlineStroke(shape), shape.Paint)
	case render.Tile:
		scaler := draw.NearestNeighbor
		if shape.Pictures.IsSmooth() {
			scaler = draw.ApproxBiLinear
		}
		picture := shape.Pictures.Colorize(shape.Index, c.colormap)
		opacity := image.NewUniform(color.Alpha{uint8(255 * shape.Opacity)})
		scaler.Scale(c.image, c.snapToPixels(shape.Rect), picture, picture.Rect, draw.Over, &draw.Options{SrcMask: opacity})
	}
}
