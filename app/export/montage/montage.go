// Package montage draws a model's samples as one PNG. It is separate from package export, so that the page's engine links no image codec.
package montage

import (
	"image"
	"image/color"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/draw"

	"example.com/fabialab/app/export"
	"example.com/fabialab/sbn"
)

const (
	// MaxPixels limits the sample count times the column count.
	MaxPixels = 250_000_000
	// targetSide is the size in pixels towards which a small montage is scaled up.
	targetSide = 800
)

// WritePNG draws each sample's probabilities as a tile in a grid. Rows of a table are strips, one below another.
func WritePNG(w io.Writer, s export.Sampler) error {
	tile := image.Pt(s.Model.Schema.Width, s.Model.Schema.Height)
	gridColumns := int(math.Ceil(math.Sqrt(float64(s.Count))))
	if tile.X == 0 {
		tile = image.Pt(s.Model.Schema.Columns, 1)
		gridColumns = 1
	}
	gridRows := (s.Count + gridColumns - 1) / gridColumns
	montage := image.NewGray(image.Rect(0, 0, gridColumns*(tile.X+1)+1, gridRows*(tile.Y+1)+1))
	draw.Draw(montage, montage.Rect, image.NewUniform(color.Gray{64}), image.Point{}, draw.Src)
	err := s.ForEach(func(i int, sample sbn.Sample) error {
		origin := image.Pt(1+i%gridColumns*(tile.X+1), 1+i/gridColumns*(tile.Y+1))
		for pixel, probability := range sample.Visible {
			montage.SetGray(origin.X+pixel%tile.X, origin.Y+pixel/tile.X, color.Gray{uint8(probability*255 + 0.5)})
		}
		return nil
	})
	if err != nil {
		return err
	}
	scale := targetSide / max(montage.Rect.Dx(), montage.Rect.Dy())
	if scale <= 1 {
		return png.Encode(w, montage)
	}
	scaled := image.NewGray(image.Rectangle{Max: montage.Rect.Max.Mul(scale)})
	draw.NearestNeighbor.Scale(scaled, scaled.Rect, montage, montage.Rect, draw.Src, nil)
	return png.Encode(w, scaled)
}
