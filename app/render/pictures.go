package render

import (
	"encoding/binary"
	"image"
)

// Pictures is a sequence of single-channel images of one size, one byte a pixel. A back end colours them with a Colormap.
type Pictures struct {
	// Size is the size of each picture, and Levels holds all of them, row by row.
	Size   image.Point
	Levels []byte
	// Signed says for each picture whether level 128 means zero.
	Signed []bool
	// Version must change whenever the other fields do, since a back end may cache a texture.
	Version int
}

// Count returns the number of pictures.
func (p *Pictures) Count() int { return len(p.Signed) }

// IsSmooth reports whether enlargements are interpolated. Small pictures keep their square pixels.
func (p *Pictures) IsSmooth() bool { return p.Size.X >= 20 }

// PaddedSize returns Size plus the border of a small picture, which keeps its edge pixels distinct from a light background.
func (p *Pictures) PaddedSize() image.Point {
	if p.IsSmooth() {
		return p.Size
	}
	return p.Size.Add(image.Pt(2, 2))
}

// Fit returns the rectangle of a tile that is as large as fits in bounds.
func (p *Pictures) Fit(bounds Rect) Rect {
	return bounds.FitAspect(float64(p.Size.X), float64(p.Size.Y))
}

// PixelRect returns the rectangle of one pixel, by its row-major index, in a tile.
func (p *Pictures) PixelRect(tile Rect, pixel int) Rect {
	padded := p.PaddedSize()
	position := image.Pt(pixel%p.Size.X, pixel/p.Size.X).Add(padded.Sub(p.Size).Div(2))
	width := tile.W / float64(padded.X)
	height := tile.H / float64(padded.Y)
	return Rect{tile.X + width*float64(position.X), tile.Y + height*float64(position.Y), width, height}
}

// CopyTo writes the picture at index, with its border, into destination at corner.
func (p *Pictures) CopyTo(destination *image.RGBA, corner image.Point, index int, colormap *Colormap) {
	colors := &colormap.unsigned
	if p.Signed[index] {
		colors = &colormap.signed
	}
	padded := p.PaddedSize()
	border := padded.Sub(p.Size).Div(2)
	if !p.IsSmooth() {
		for i := range padded.X * padded.Y {
			binary.LittleEndian.PutUint32(destination.Pix[destination.PixOffset(corner.X+i%padded.X, corner.Y+i/padded.X):], colormap.unsigned[0])
		}
	}
	for y := range p.Size.Y {
		row := destination.Pix[destination.PixOffset(corner.X+border.X, corner.Y+border.Y+y):]
		for x, level := range p.Levels[(index*p.Size.Y+y)*p.Size.X:][:p.Size.X] {
			binary.LittleEndian.PutUint32(row[4*x:], colors[level])
		}
	}
}

// Colorize returns the picture at index, with its border, as an image.
func (p *Pictures) Colorize(index int, colormap *Colormap) *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: p.PaddedSize()})
	p.CopyTo(picture, image.Point{}, index, colormap)
	return picture
}

// A Colormap maps each level to an RGBA pixel, packed in little-endian order.
type Colormap struct{ unsigned, signed [256]uint32 }

// NewColormap returns the map from PictureBackground at zero to PicturePositive, and to PictureNegative below zero.
func NewColormap(theme Theme) *Colormap {
	colormap := &Colormap{}
	zero := theme[PictureBackground]
	positive := theme[PicturePositive]
	negative := theme[PictureNegative]
	for level := range 256 {
		colormap.unsigned[level] = blendColors(zero, positive, float64(level)/255)
		value := float64(level-128) / 128
		if value >= 0 {
			colormap.signed[level] = blendColors(zero, positive, value)
		} else {
			colormap.signed[level] = blendColors(zero, negative, -value)
		}
	}
	return colormap
}

func blendColors(from, to RGB, t float64) uint32 {
	packed := uint32(0xff) << 24
	for channel := range from {
		packed |= uint32(float64(from[channel])+t*(float64(to[channel])-float64(from[channel]))) << (8 * channel)
	}
	return packed
}
