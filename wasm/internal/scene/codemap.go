package scene

import (
	"math"
	"slices"
	"strings"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// maxPointerDistance is how near the pointer must be to a point of the map to select it.
const maxPointerDistance = 18

// codeMapState is what the map of codes keeps from one drawing to the next.
type codeMapState struct {
	points []wire.MapPoint
	// positions holds each point's eased position on the stage.
	positions []render.Point
	pointer   *render.Point
}

// findHovered returns the index of the point nearest to the pointer, or -1.
func (m *codeMapState) findHovered() int {
	hovered := -1
	minDistance := float64(maxPointerDistance)
	for i, position := range m.positions {
		if m.pointer != nil && position.DistanceTo(*m.pointer) < minDistance {
			hovered = i
			minDistance = position.DistanceTo(*m.pointer)
		}
	}
	return hovered
}

// movePointer returns the number of the example at point, or 0.
func (m *codeMapState) movePointer(point *render.Point) int {
	m.pointer = point
	hovered := m.findHovered()
	if hovered < 0 {
		return 0
	}
	return m.points[hovered].Example
}

// getGroupColor returns one of ten colours.
func getGroupColor(group int) render.ColorName {
	switch group {
	case 8:
		return render.Foreground
	case 9:
		return render.Muted
	}
	return render.PaletteColor(group)
}

func (p explanationPanel) drawMap() {
	var legend []render.Series
	for group, name := range p.Map.Groups {
		legend = append(legend, render.Series{Name: render.ElideText(name, render.FontSize, 130), Color: getGroupColor(group), LineStyle: render.NoLine, MarkerSize: 9})
	}
	top := p.AddLegend("", legend, p.panel.Rect)
	area := render.Rect{X: p.panel.X, Y: top, W: p.panel.W, H: p.panel.Bottom() - top}.Inset(12)

	state := &p.run.codeMap
	previous := state.positions
	state.points = p.Map.Points
	state.positions = make([]render.Point, len(state.points))
	diameter := render.Clamp(math.Sqrt(area.W*area.H/float64(len(state.points)))/2.8, 4, 11)
	for i, point := range state.points {
		position := render.Pt(area.X+area.W*float64(point.X), area.Y+area.H*float64(point.Y))
		if len(previous) == len(state.points) {
			position = render.Pt(p.ease(previous[i].X, position.X, 0.3), p.ease(previous[i].Y, position.Y, 0.3))
		}
		state.positions[i] = position
		paint := getGroupColor(point.Group).WithOpacity(0.75)
		if paint.Color == render.Muted {
			paint.Opacity = 0.4 // under forced colours, Muted equals Foreground
		}
		p.FillCircle(position, diameter, paint)
	}
	p.markSelected(state.positions[p.Map.Selected])
	for group, series := range legend {
		p.labelGroup(group, series.Name)
	}
	hovered := state.findHovered()
	if hovered >= 0 {
		p.drawHoveredExample(hovered)
	}
}

// markSelected rings the chosen example and names it, towards the middle of the panel.
func (p explanationPanel) markSelected(position render.Point) {
	label := render.NewBoldLabel("example "+prose.FormatCount(p.Example), render.AlignCenter, position, render.Foreground)
	label.X += math.Copysign(label.Bounds().W/2+18, p.panel.Center().X-position.X)
	p.AddRing(position, 19, render.Foreground)
	p.addCard(label.Bounds().Inset(-3))
	p.AddLabel(label)
}

// labelGroup names a group at the median of its points, so that colour is not the only key.
func (p explanationPanel) labelGroup(group int, name string) {
	var xs, ys []float64
	for i, point := range p.Map.Points {
		if point.Group == group {
			xs = append(xs, p.run.codeMap.positions[i].X)
			ys = append(ys, p.run.codeMap.positions[i].Y)
		}
	}
	if xs == nil || name == "other" {
		return
	}
	slices.Sort(xs)
	slices.Sort(ys)
	label := render.NewBoldLabel(name, render.AlignCenter, render.Pt(xs[len(xs)/2], ys[len(ys)/2]), render.Background)
	if len(name) <= 2 {
		label.Size = 16
	}
	box := render.RectAround(label.Point, max(label.Bounds().W+10, label.Bounds().H+3), label.Bounds().H+3)
	box.X = render.Clamp(box.X, p.panel.X, p.panel.Right()-box.W)
	selected := render.SquareAround(p.run.codeMap.positions[p.Map.Selected], 19)
	for _, offset := range []float64{0, 1.3, -1.3} {
		moved := render.RectAround(box.Center().Offset(0, offset*box.H), box.W, box.H)
		if p.IsClear(moved.Inset(-3), p.panel.Rect) && !moved.Overlaps(selected) {
			label.Point = moved.Center()
			p.FillRoundedRect(moved.Inset(-1.5), box.H, render.Background.Opaque())
			p.FillRoundedRect(moved, box.H, getGroupColor(group).Opaque())
			p.AddLabel(label)
			return
		}
	}
}

// drawHoveredExample shows the picture or the text of the point at index beside it.
func (p explanationPanel) drawHoveredExample(index int) {
	const pictureSide = 92
	const textWidth = 230
	point := p.Map.Points[index]
	anchor := render.SquareAround(p.run.codeMap.positions[index], 15)
	p.AddRing(anchor.Center(), anchor.W, getGroupColor(point.Group))
	if index >= p.gallery.Count {
		lines := render.WrapText(point.Text, render.FontSize, textWidth)
		p.addTooltip("Example "+prose.FormatCount(point.Example), strings.Join(lines[:min(len(lines), 6)], "\n"), anchor, p.panel.Rect)
		return
	}
	box := positionTooltip(pictureSide, pictureSide, anchor, p.panel.Rect)
	p.addCard(box)
	p.AddTile(&p.run.pictures, p.gallery.First+index, box.Inset(4), 1)
}
