package scene

import (
	"math"

	"example.com/fabialab/app/render"
	"example.com/fabialab/wasm/internal/wire"
)

const galleryGap = 2

// drawGallery draws a gallery as a centred grid that fills its panel.
func drawGallery(d *Drawing, run *runState, panel wire.Panel) {
	gallery := run.frame.Galleries[panel.Name]
	if gallery.Count == 0 {
		return
	}
	columnCount, rowCount := chooseFullGrid(gallery.Count, panel.Rect)
	if panel.ColumnCount > 0 {
		columnCount = panel.ColumnCount
		rowCount = (gallery.Count + columnCount - 1) / columnCount
	}
	pitch := math.Floor(min((panel.W+galleryGap)/float64(columnCount), (panel.H+galleryGap)/float64(rowCount)))
	grid := render.RectAround(panel.Center(), pitch*float64(columnCount)-galleryGap, pitch*float64(rowCount)-galleryGap)
	for i := range min(gallery.Count, columnCount*rowCount) {
		cell := render.Rect{X: grid.X + pitch*float64(i%columnCount), Y: grid.Y + pitch*float64(i/columnCount), W: pitch - galleryGap, H: pitch - galleryGap}
		d.AddTile(&run.pictures, gallery.First+i, cell, 1)
	}
}

// chooseFullGrid returns the grid of at most count squares, with a full last row,
// that best trades the area covered against the number of pictures shown.
func chooseFullGrid(count int, bounds render.Rect) (columnCount, rowCount int) {
	bestScore := 0.0
	for rows := 1; rows <= count; rows++ {
		for columns := 1; columns*rows <= count; columns++ {
			side := min(bounds.W/float64(columns), bounds.H/float64(rows))
			shown := float64(columns * rows)
			score := side * side * shown * shown * shown
			if score > bestScore {
				bestScore = score
				columnCount = columns
				rowCount = rows
			}
		}
	}
	return columnCount, rowCount
}
