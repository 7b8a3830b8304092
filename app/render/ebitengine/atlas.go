// Package ebitengine draws the shapes of a display list on an Ebitengine image, in a browser. The page shows the labels as HTML.
package ebitengine

import (
	"image"
	"math"
	"slices"

	"example.com/fabialab/app/render"
)

// An atlas is a grid of coloured pictures in one image, so that one draw call can paint them all.
type atlas struct {
	*image.RGBA
	cellSize    image.Point
	columnCount int
}

// newAtlas returns a nearly square atlas with spare cells, whatever the pictures' proportions.
func newAtlas(pictures *render.Pictures) *atlas {
	size := pictures.PaddedSize()
	columnCount := int(math.Ceil(math.Sqrt(float64(pictures.Count()*size.Y) / float64(size.X))))
	rowCount := pictures.Count()/columnCount + 2
	return &atlas{image.NewRGBA(image.Rect(0, 0, columnCount*size.X, rowCount*size.Y)), size, columnCount}
}

// getCell returns the rectangle of the picture at index.
func (a *atlas) getCell(index int) image.Rectangle {
	corner := image.Pt(index%a.columnCount*a.cellSize.X, index/a.columnCount*a.cellSize.Y)
	return image.Rectangle{corner, corner.Add(a.cellSize)}
}

func (a *atlas) canHold(pictures *render.Pictures) bool {
	return a.cellSize == pictures.PaddedSize() && a.getCell(pictures.Count()-1).In(a.Rect)
}

func (a *atlas) copyPictures(pictures *render.Pictures, colormap *render.Colormap) {
	for index := range pictures.Count() {
		pictures.CopyTo(a.RGBA, a.getCell(index).Min, index, colormap)
	}
}

// UnpremultiplyAlpha converts the RGBA pixels that Ebitengine reads back into those that ImageData takes.
func UnpremultiplyAlpha(pixels []byte) {
	for pixel := range slices.Chunk(pixels, 4) {
		alpha := int(pixel[3])
		if alpha == 0 || alpha == 255 {
			continue
		}
		for channel := range 3 {
			pixel[channel] = byte(min(255, int(pixel[channel])*255/alpha))
		}
	}
}
