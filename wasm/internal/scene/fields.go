package scene

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// inspectedPriority puts the columns that are linked to the inspected unit before all others.
const inspectedPriority = 100

// layOutBesideFields draws a table's fields and the layers' captions, and returns the units' target cells.
func (g *diagram) layOutBesideFields(bounds render.Rect) [][]render.Rect {
	fontSize := render.Clamp(bounds.W/36, 12.5, 18)
	header := render.Rect{X: bounds.X, Y: bounds.Y, W: bounds.W, H: fontSize*render.LineSpacing + render.LineHeight + 4}
	maxNameWidth := 70.0
	for _, name := range g.frame.Names {
		maxNameWidth = max(maxNameWidth, render.MeasureText(name, render.FontSize+1))
	}
	fieldsWidth := min(maxNameWidth+14, bounds.W*0.52)
	g.dataRect = render.Rect{X: bounds.Right() - fieldsWidth, Y: header.Bottom(), W: fieldsWidth, H: max(1, bounds.H-header.H-2)}
	g.drawFields()
	columnCount := prose.FormatPlural(g.frame.Columns, "column")
	if len(g.fieldAnchors) < g.frame.Columns {
		columnCount = prose.FormatCount(len(g.fieldAnchors)) + " of " + columnCount
	}
	g.AddLabel(render.NewLabel(columnCount, render.AlignEnd, render.Pt(bounds.Right(), bounds.Y+render.LineHeight/2)))

	widths := slices.DeleteFunc(g.getLayerWidths(), func(width int) bool { return width == 0 })
	footer := render.Pt(bounds.X, bounds.Bottom()-render.LineHeight/2)
	g.drawPassStatus(footer, render.AlignStart)
	prunedLayerCount := len(g.getLayerWidths()) - len(widths)
	if g.frame.Pass == nil && prunedLayerCount > 0 {
		g.AddLabel(render.NewLabel(prose.FormatPlural(prunedLayerCount, "layer")+" pruned away", render.AlignStart, footer))
	}

	area := render.Rect{X: bounds.X + 3, Y: g.dataRect.Y, W: max(8, bounds.W-fieldsWidth-3), H: max(1, g.dataRect.H-render.LineHeight)}
	cells := make([][]render.Rect, len(g.frame.Layers))
	targets := g.fieldAnchors
	for layerIndex, grid := range alignLayersHorizontally(widths, area) {
		layer := g.frame.Layers[layerIndex]
		cells[layerIndex] = grid.assignCells(computeBarycenters(layer, targets))
		targets = map[int]render.Point{}
		for position, id := range layer.IDs {
			targets[id] = cells[layerIndex][position].Center()
		}
		g.drawCaption(layerIndex, render.Pt(grid.X, header.Bottom()-fontSize*render.LineSpacing/2-5), fontSize, header)
	}
	return cells
}

// computeBarycenters returns the mean y of each unit's targets, weighted by the squared weights. Sorting by it reduces crossings.
func computeBarycenters(layer wire.Layer, targets map[int]render.Point) []float64 {
	sums := map[int]float64{}
	totalWeights := map[int]float64{}
	for _, link := range layer.Links {
		if target, ok := targets[link.To]; ok {
			weight := float64(link.Weight * link.Weight)
			sums[link.From] += weight * target.Y
			totalWeights[link.From] += weight
		}
	}
	barycenters := make([]float64, len(layer.IDs))
	for position, id := range layer.IDs {
		barycenters[position] = sums[id] / (totalWeights[id] + 1e-9)
	}
	return barycenters
}

// drawFields writes the columns' names in full, in the file's order. If not all fit, those of the lowest priority are omitted.
func (g *diagram) drawFields() {
	priorities := computeColumnPriorities(g.frame)
	columns := slices.SortedFunc(maps.Keys(g.frame.Names), func(a, b int) int { return cmp.Or(cmp.Compare(priorities[b], priorities[a]), a-b) })
	var labels map[int]render.Label
	var usedHeight float64
	getHeight := func(label render.Label) float64 { return label.Bounds().H + 1.5 }
	for size := render.FontSize + 1; size >= render.SmallFontSize && len(labels) < len(columns); size -= 0.5 {
		labels = map[int]render.Label{}
		usedHeight = 0
		for _, column := range columns {
			text := strings.Join(render.WrapText(g.frame.Names[column], size, g.dataRect.W-12), "\n")
			label := render.NewLabel(text, render.AlignStart, render.Point{}).WithSize(size)
			if usedHeight+getHeight(label) <= g.dataRect.H {
				labels[column] = label
				usedHeight += getHeight(label)
			}
		}
	}
	spacing := min(30, (g.dataRect.H-usedHeight)/float64(len(labels)))
	y := g.dataRect.Center().Y - (usedHeight+spacing*float64(len(labels)))/2
	g.fieldAnchors = map[int]render.Point{}
	for _, column := range slices.Sorted(maps.Keys(labels)) {
		label := labels[column]
		height := getHeight(label) + spacing
		anchor := render.Pt(g.dataRect.X, y+height/2)
		g.fieldAnchors[column] = anchor
		label.Point = anchor.Offset(10, 0)
		if g.frame.Inspection == nil || priorities[column] >= inspectedPriority {
			label.Color = render.Foreground
		}
		g.FillCircle(anchor.Offset(3, 0), 7, label.Color.Opaque())
		g.AddLabel(label)
		y += height
	}
}

// computeColumnPriorities scores each linked column by its strongest link, plus a bonus that is equal for each unit's strongest.
func computeColumnPriorities(frame *wire.Frame) map[int]float64 {
	priorities := map[int]float64{}
	if len(frame.Layers) > 0 {
		ranks := map[int]float64{}
		for _, link := range frame.Layers[0].Links {
			ranks[link.From]++
			priorities[link.To] = max(priorities[link.To], getLinkStrength(link)+1/ranks[link.From])
		}
	}
	inspection := frame.Inspection
	if inspection != nil && inspection.Unit.Layer == 1 {
		for _, link := range inspection.Below {
			if getLinkStrength(link) > getLinkStrength(inspection.Below[0])/3 {
				priorities[link.To] = inspectedPriority + getLinkStrength(link)
			}
		}
	}
	return priorities
}
