package scene

import (
	"cmp"
	"math"
	"slices"

	"example.com/fabialab/app/render"
)

const (
	maxCellHeight = 104
	// emptyLayerHeight is the height for the caption of a layer that has no units left.
	emptyLayerHeight = 34
)

// A grid is the block of cells of one layer's units.
type grid struct {
	render.Rect
	columnCount, rowCount int
}

// stackLayers lays out one grid a layer in bounds, the first at the bottom, with the largest cells that fit.
// Below each grid is a gap of at least minGap for its links. getCellWidth gives a cell's width for its height.
func stackLayers(widths []int, bounds render.Rect, minGap float64, getCellWidth func(float64) float64) []grid {
	grids := make([]grid, len(widths))
	maxWidth := float64(slices.Max(append(widths, 1)))
	height := math.Inf(1)
	gapCount := 0.0
	for baseHeight := float64(maxCellHeight); baseHeight >= 1 && height > bounds.H; baseHeight -= 0.5 {
		height = 0
		gapCount = 0
		for i, width := range widths {
			grids[i] = grid{Rect: render.Rect{H: min(emptyLayerHeight, bounds.H/10)}}
			if width > 0 {
				// A narrow layer gets larger cells.
				cellHeight := min(maxCellHeight, math.Floor(baseHeight*min(1.5, math.Pow(maxWidth/float64(width), 0.13))+0.5))
				cellWidth := min(math.Round(getCellWidth(cellHeight)), bounds.W)
				rowCount := int(math.Ceil(float64(width) / math.Floor(bounds.W/cellWidth)))
				columnCount := (width + rowCount - 1) / rowCount
				grids[i] = grid{render.Rect{W: cellWidth * float64(columnCount), H: cellHeight * float64(rowCount)}, columnCount, rowCount}
				height += minGap
				gapCount++
			}
			height += grids[i].H
		}
	}
	gap := minGap + render.Clamp((bounds.H-height)/max(gapCount, 1), 0, 2*minGap)
	y := bounds.Bottom()
	for i := range grids {
		if widths[i] > 0 {
			y -= gap
		}
		y -= grids[i].H
		grids[i].X = bounds.X + (bounds.W-grids[i].W)/2
		grids[i].Y = y
	}
	return grids
}

// alignLayersHorizontally lays out one grid a layer in bounds, the first at the right, each in one column if that fits.
func alignLayersHorizontally(widths []int, bounds render.Rect) []grid {
	const minHeight = 7
	const maxHeight = 110
	const maxCardWidth = 230
	grids := make([]grid, len(widths))
	pitch := bounds.W / float64(len(widths))
	for i, width := range widths {
		columnCount := int(math.Ceil(float64(width) * minHeight / bounds.H))
		rowCount := (width + columnCount - 1) / columnCount
		gridWidth := min(maxCardWidth, pitch*0.66)
		cellHeight := min(maxHeight, bounds.H/float64(rowCount))
		if cellHeight < render.LineHeight || gridWidth < 1.5*minCardWidth {
			gridWidth = min(gridWidth, 30*float64(columnCount))
		}
		gridHeight := cellHeight * float64(rowCount)
		rect := render.Rect{X: bounds.Right() - pitch*float64(i+1), Y: bounds.Y + (bounds.H-gridHeight)/2, W: gridWidth, H: gridHeight}
		grids[i] = grid{rect, columnCount, rowCount}
	}
	return grids
}

// assignCells returns a cell for each unit. sortKeys distribute the units among the rows; within a row they keep their order.
func (g grid) assignCells(sortKeys []float64) []render.Rect {
	order := make([]int, len(sortKeys))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(sortKeys[i], sortKeys[j]) })
	cells := make([]render.Rect, len(sortKeys))
	width := g.W / float64(g.columnCount)
	height := g.H / float64(g.rowCount)
	// The lower rows are the longer ones.
	getRowStart := func(row int) int {
		shortRowCount := g.rowCount - len(order)%g.rowCount
		return row*(len(order)/g.rowCount) + max(0, row-shortRowCount)
	}
	for row := range g.rowCount {
		units := order[getRowStart(row):getRowStart(row+1)]
		slices.Sort(units)
		for column, unit := range units {
			cells[unit] = render.Rect{X: g.Center().X + width*(float64(column)-float64(len(units))/2), Y: g.Y + height*float64(row), W: width, H: height}
		}
	}
	return cells
}

// hashIDs returns sort keys that spread any range of IDs evenly, by the golden ratio,
// so that a unit stays near its cell however many others are pruned.
func hashIDs(ids []int) []float64 {
	keys := make([]float64, len(ids))
	for i, id := range ids {
		_, keys[i] = math.Modf(float64(id) * math.Phi)
	}
	return keys
}
