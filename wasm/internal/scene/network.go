package scene

import (
	"fmt"
	"math"
	"strings"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// A diagram is one network being drawn. For pictures and words its layers are stacked above the data.
// For a table they are side by side, so that the fields' names can be read.
type diagram struct {
	*Drawing
	*runState
	panel        wire.Panel
	isRace       bool
	isHorizontal bool
	pass         passAnimation
	// cells holds each unit's rectangle by layer and position, and layerRects each layer's.
	cells      [][]render.Rect
	layerRects []render.Rect
	// dataRect is where the links of the first layer end, and fieldAnchors where those to each column of a table do.
	dataRect     render.Rect
	fieldAnchors map[int]render.Point
}

// getLayerColor gives each layer, by its index from 0, a colour of its own other than Negative.
func getLayerColor(layerIndex int) render.ColorName {
	return render.PaletteColor(layerIndex + min(layerIndex, 1))
}

func drawNetwork(d *Drawing, run *runState, panel wire.Panel, isRace bool) {
	g := diagram{Drawing: d, runState: run, panel: panel, isRace: isRace, isHorizontal: run.frame.Look == wire.Columns}
	g.pass = newPassAnimation(run.frame.Pass, d.now.Sub(run.passStart))
	d.IsAnimating = d.IsAnimating || g.pass.isPlaying()
	if g.isHorizontal {
		g.cells = g.layOutBesideFields(panel.Rect)
	} else {
		g.cells = g.layOutAboveData(panel.Rect)
	}
	run.network.advance(d, run.frame, g.cells)
	for _, cells := range g.cells {
		g.layerRects = append(g.layerRects, render.BoundingRect(cells))
	}
	if len(run.network.unitRects) == 0 {
		lines := render.WrapText("With no hidden unit, the columns are modelled as independent.", render.FontSize, panel.W*0.46)
		d.AddLabel(render.NewLabel(strings.Join(lines, "\n"), render.AlignStart, render.Pt(panel.X, panel.Y+panel.H*0.4)))
	}
	g.drawStrongestLinks()
	g.drawUnits()
	g.drawInspectedLinks()
	run.network.drawEvents(d)
	run.network.drawBadges(d, panel.Rect)
}

// getLayerWidths returns the number of units in each layer, omitting a layer that was added and removed again.
func (g *diagram) getLayerWidths() []int {
	var widths []int
	for _, layer := range g.frame.Layers {
		if layer.Start+len(layer.IDs) > 0 {
			widths = append(widths, len(layer.IDs))
		}
	}
	return widths
}

// layOutAboveData draws the data and the layers' captions, and returns the units' target cells.
func (g *diagram) layOutAboveData(bounds render.Rect) [][]render.Rect {
	widths := g.getLayerWidths()
	fontSize := render.Clamp(min(bounds.W/32, bounds.H/18), 12.5, 20)
	area := render.Rect{X: bounds.X + 2, Y: bounds.Y + 2, W: max(8, bounds.W-max(5.4*fontSize, 72)-10), H: bounds.H - 4}
	captionX := area.Right() + 8
	noun := "word"
	dataHeight := 8.0
	getCellWidth := getCardWidth
	if g.frame.Look == wire.Pictures {
		noun = "pixel"
		dataHeight = render.Clamp(bounds.H/10, 20, 60)
		aspect := render.Clamp(float64(g.frame.Width)/float64(g.frame.Height), 0.25, 4)
		getCellWidth = func(height float64) float64 { return height * aspect }
	} else if g.frame.Pass != nil {
		area.H -= render.LineHeight + 2
	}
	area.H -= dataHeight
	g.dataRect = render.Rect{X: area.X, Y: area.Bottom(), W: area.W, H: dataHeight}
	g.AddLabel(render.NewLabel(prose.FormatPlural(g.frame.Columns, noun), render.AlignStart, render.Pt(captionX, g.dataRect.Center().Y-2)))
	g.drawData()

	cells := make([][]render.Rect, len(g.frame.Layers))
	minGap := render.Clamp(bounds.H/float64(max(5*len(widths)-1, 1)), 6, 56)
	for layerIndex, grid := range stackLayers(widths, area, minGap, getCellWidth) {
		cells[layerIndex] = grid.assignCells(hashIDs(g.frame.Layers[layerIndex].IDs))
		g.drawCaption(layerIndex, render.Pt(captionX, max(grid.Center().Y, bounds.Y+fontSize+4)), fontSize, bounds)
	}
	return cells
}

// drawCaption writes a layer's initial and current width and, if they fit, its number and its weights in use.
func (g *diagram) drawCaption(layerIndex int, anchor render.Point, fontSize float64, bounds render.Rect) {
	layer := g.frame.Layers[layerIndex]
	color := getLayerColor(layerIndex)
	if g.isRace {
		color = render.PaletteColor(g.panel.Run)
	}
	halfHeight := fontSize * render.LineSpacing / 2
	g.AddLabel(render.NewBoldLabel(fmt.Sprintf("%d → %d", layer.Start, len(layer.IDs)), render.AlignStart, anchor.Offset(0, 2), color).WithSize(fontSize))
	g.AddLabelIfClear(render.NewLabel(fmt.Sprint("Layer ", layerIndex+1), render.AlignStart, anchor.Offset(0, -halfHeight-5.5)), bounds.Inset(-4))
	if layer.Weights > 0 && fontSize > 15 {
		weights := render.NewLabel(prose.FormatPlural(layer.Weights, "weight"), render.AlignStart, anchor.Offset(0, halfHeight+9.5))
		g.AddLabelIfClear(weights.WithSize(render.SmallFontSize), bounds.Inset(-4))
	}
}

// drawData draws the visible layer. For pictures it shows examples, and narrows dataRect to the middle one.
func (g *diagram) drawData() {
	strip := g.dataRect
	if g.frame.Look != wire.Pictures {
		g.FillRoundedRect(strip, strip.H/2, render.Muted.WithOpacity(0.45))
		g.drawPassStatus(render.Pt(strip.Center().X, strip.Bottom()+render.LineHeight/2+3), render.AlignCenter)
		return
	}
	g.dataRect = g.pictures.Fit(render.SquareAround(strip.Center(), strip.H))
	if g.frame.Pass != nil {
		g.drawPassPictures(strip)
		return
	}
	examples := g.frame.Galleries[wire.Examples]
	side := strip.H * 0.76
	for i := range examples.Count {
		cell := g.dataRect
		if i > 0 {
			// The others alternate to its right and left.
			offset := math.Copysign(strip.H/2+6+(side+2)*(float64((i+1)/2)-0.5), float64(i%2)-0.5)
			cell = render.SquareAround(render.Pt(strip.Center().X+offset, strip.Bottom()-side/2), side)
		}
		if cell.X >= strip.X && cell.Right() <= strip.Right() {
			g.AddTile(&g.pictures, examples.First+i, cell, 1)
			if i < len(g.frame.ExampleActions) {
				g.addButton(g.panel, cell, g.frame.ExampleActions[i])
			}
		}
	}
}
