package scene

import (
	"math"
	"slices"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// selectionColor outlines what the visitor has chosen, clamped or edited.
var selectionColor = render.PaletteColor(3)

// An explanationPanel is one panel of a wire.Explanation being drawn.
type explanationPanel struct {
	*Drawing
	*wire.Explanation
	run   *runState
	panel wire.Panel
	// gallery is that of the panel's name.
	gallery wire.Gallery
}

func drawExplanation(d *Drawing, run *runState, panel wire.Panel) {
	p := explanationPanel{d, run.frame.Explanation, run, panel, run.frame.Galleries[panel.Name]}
	if p.Explanation == nil {
		return
	}
	switch {
	case panel.Name == wire.ChoicesGallery:
		p.drawChoices()
	case panel.Name == wire.ExampleGallery:
		p.drawExample()
	case panel.Name == "explain-gap" && p.Posterior != nil:
		p.drawGap()
	case panel.Name == "explain-posterior" && p.Posterior != nil && len(p.Posterior.Units) > 0:
		p.drawPosterior()
	case panel.Name == wire.CompletionsGallery:
		p.drawCompletions()
	case panel.Name == "explain-code":
		p.drawCode()
	case panel.Name == wire.WalkGallery && p.Walk != nil:
		p.drawStrip(p.Walk.Steps, 0)
	case panel.Name == wire.MapGallery && p.Map != nil:
		p.drawMap()
	case panel.Name == wire.ClassesGallery && p.Mixture != nil:
		p.drawClasses()
	}
}

// layOutCells returns count cells in reading order, centred in bounds and as large as fit, up to maxWidth.
// A cell's height is its width divided by aspect, plus extraHeight.
func layOutCells(count int, bounds render.Rect, aspect, extraHeight, maxWidth float64) []render.Rect {
	width := 1.0
	columnCount := max(count, 1)
	for columns := count; columns >= 1; columns-- {
		rows := (count + columns - 1) / columns
		fitting := min(maxWidth, bounds.W/float64(columns), (bounds.H/float64(rows)-extraHeight)*aspect)
		if fitting > width {
			width = fitting
			columnCount = (count + rows - 1) / rows
		}
	}
	height := width/aspect + extraHeight
	grid := render.RectAround(bounds.Center(), width*float64(columnCount), height*float64((count+columnCount-1)/columnCount))
	cells := make([]render.Rect, count)
	for i := range cells {
		cells[i] = render.Rect{X: grid.X + width*float64(i%columnCount), Y: grid.Y + height*float64(i/columnCount), W: width, H: height}
	}
	return cells
}

// getAspect returns the ratio of width to height of a picture.
func (p explanationPanel) getAspect() float64 {
	return render.Clamp(float64(p.run.frame.Width)/float64(max(1, p.run.frame.Height)), 0.25, 4)
}

// layOutUnits is layOutCells for units. Cards of terms take whichever shape makes them largest.
func (p explanationPanel) layOutUnits(count int, bounds render.Rect, extraHeight float64) []render.Rect {
	const maxHeight = 180
	if p.run.frame.Look == wire.Pictures || count == 0 {
		return layOutCells(count, bounds, p.getAspect(), extraHeight, maxHeight*p.getAspect())
	}
	var best []render.Rect
	for _, aspect := range []float64{1.2, 1.5, 2, 2.6, 3.4} {
		cells := layOutCells(count, bounds, aspect, extraHeight, maxHeight*min(aspect, 1.7))
		if best == nil || cells[0].W*(cells[0].H-extraHeight) > best[0].W*(best[0].H-extraHeight) {
			best = cells
		}
	}
	return best
}

// drawUnit draws a unit's pattern or terms. While the timeline is dragged, the frame may lack the unit.
func (p explanationPanel) drawUnit(unit wire.Unit, rect render.Rect, opacity float64) {
	if unit.Layer > len(p.run.frame.Layers) {
		return
	}
	position, ok := slices.BinarySearch(p.run.frame.Layers[unit.Layer-1].IDs, unit.ID)
	if ok {
		p.drawUnitFace(p.run, unit.Layer-1, position, rect, opacity)
	}
}

// drawChoices draws as many thumbnails as fit in one row, in pages, so that they do not move when one is pressed.
func (p explanationPanel) drawChoices() {
	pageSize := max(1, int(p.panel.W/(p.panel.H*p.getAspect())))
	selected := max(0, slices.IndexFunc(p.Choices, func(action wire.Action) bool { return action.IsPressed }))
	first := max(0, min(selected/pageSize*pageSize, len(p.Choices)-pageSize))
	p.drawStrip(p.Choices[first:min(first+pageSize, len(p.Choices))], first)
}

// drawStrip draws a button for each action, with the gallery's pictures from offset on, and outlines the pressed one.
func (p explanationPanel) drawStrip(actions []wire.Action, offset int) {
	if offset+len(actions) > p.gallery.Count {
		return
	}
	for i, cell := range layOutCells(len(actions), p.panel.Rect, p.getAspect(), 0, math.Inf(1)) {
		tile := p.run.pictures.Fit(cell.Inset(2.5))
		p.AddTile(&p.run.pictures, p.gallery.First+offset+i, tile, 1)
		p.addButton(p.panel, cell, actions[i])
		if actions[i].IsPressed {
			p.StrokeRect(tile, 2.5, selectionColor.Opaque())
		}
	}
}

// layOutExample returns the rectangle of each of the example's pictures, with its caption below.
// Of three pictures, the first is twice as large as the others, unless they are peers and the panel is wide.
func (p explanationPanel) layOutExample(captionHeight float64) []render.Rect {
	aspect := p.getAspect()
	if p.run.frame.Look != wire.Pictures {
		aspect = p.panel.W / max(1, p.panel.H-captionHeight) / float64(max(1, len(p.Captions)))
	}
	if len(p.Captions) != 3 || p.run.frame.Look != wire.Pictures || p.Walk == nil && p.panel.W > 1.5*p.panel.H {
		return layOutCells(len(p.Captions), p.panel.Rect, aspect, captionHeight, math.Inf(1))
	}
	smallWidth := max(1, min((p.panel.W-captionHeight*aspect)/3, (p.panel.H/2-captionHeight)*aspect))
	small := render.Rect{W: smallWidth, H: smallWidth/aspect + captionHeight}
	largeWidth := 2*smallWidth + captionHeight*aspect
	all := render.RectAround(p.panel.Center(), largeWidth+smallWidth, 2*small.H)
	return []render.Rect{
		{X: all.X, Y: all.Y, W: largeWidth, H: all.H},
		{X: all.X + largeWidth, Y: all.Y, W: small.W, H: small.H},
		{X: all.X + largeWidth, Y: all.Y + small.H, W: small.W, H: small.H},
	}
}

// drawExample draws the example and its reconstructions with their captions, and the blocks that mask the first.
func (p explanationPanel) drawExample() {
	const captionHeight = render.LineHeight + 2
	lists := p.run.frame.Lists[p.panel.Name]
	for i, cell := range p.layOutExample(captionHeight)[:len(p.Captions)] {
		rect := render.Rect{X: cell.X, Y: cell.Y, W: cell.W, H: cell.H - captionHeight}.Inset(3)
		caption := render.ElideText(p.Captions[i], render.FontSize, cell.W)
		p.AddLabel(render.NewLabel(caption, render.AlignCenter, render.Pt(cell.Center().X, cell.Bottom()-captionHeight/2-1)).WithColor(render.Foreground))
		if i < len(lists) {
			p.drawTermCard(rect, render.Muted, 0.7, lists[i].Terms, false)
		} else if i < p.gallery.Count {
			p.AddTile(&p.run.pictures, p.gallery.First+i, rect, 1)
		}
		if i == 0 && p.gallery.Count > 0 {
			p.drawBlocks(p.run.pictures.Fit(rect))
		}
	}
}

func (p explanationPanel) drawBlocks(tile render.Rect) {
	for _, block := range p.Blocks {
		rect := render.BoundingRect([]render.Rect{p.run.pictures.PixelRect(tile, block.FirstPixel), p.run.pictures.PixelRect(tile, block.LastPixel)})
		p.addButton(p.panel, rect, block.Action)
		p.StrokeRect(rect.Inset(0.5), 0.5, render.PicturePositive.WithOpacity(0.12))
	}
}

func (p explanationPanel) drawCompletions() {
	for i, cell := range layOutCells(p.gallery.Count, p.panel.Rect, p.getAspect(), 0, math.Inf(1)) {
		p.AddTile(&p.run.pictures, p.gallery.First+i, cell.Inset(2), 1)
	}
}

// addHeading writes text at the top of the panel, and returns the rest of it.
func (p explanationPanel) addHeading(text string) render.Rect {
	const height = render.LineHeight + 3
	text = render.ElideText(text, render.FontSize*render.BoldWidthRatio, p.panel.W)
	p.AddLabel(render.NewBoldLabel(text, render.AlignCenter, render.Pt(p.panel.Center().X, p.panel.Y+render.LineHeight/2), render.Foreground))
	return render.Rect{X: p.panel.X, Y: p.panel.Y + height, W: p.panel.W, H: p.panel.H - height}
}

// drawCode draws every unit of layer 1, bright if it is on.
func (p explanationPanel) drawCode() {
	bounds := p.panel.Rect
	if p.Mixture != nil {
		bounds = p.addHeading("Network: any set of " + prose.FormatPlural(len(p.Code), "unit"))
	}
	// The outlines come last, so that the tiles are painted in one batch.
	var outlines render.List
	for i, cell := range p.layOutUnits(len(p.Code), bounds, 0) {
		unit := p.Code[i]
		rect := cell.Inset(render.Clamp(cell.H/14, 1, 5))
		p.drawUnit(unit.Unit, rect, 0.3+0.7*unit.Level)
		if unit.IsEdited {
			outlines.StrokeRect(rect, 2.5, selectionColor.Opaque())
		} else if unit.Level > 0 {
			outlines.StrokeRect(rect, 1.5, render.Positive.WithOpacity(unit.Level))
		}
		if unit.Query != "" {
			p.addButton(p.panel, cell, unit.Action)
		}
	}
	p.Shapes = append(p.Shapes, outlines.Shapes...)
}

// drawClasses draws the mixture's classes, and outlines each by its responsibility for the example.
func (p explanationPanel) drawClasses() {
	count := min(p.gallery.Count, len(p.Mixture.Responsibilities))
	var outlines render.List
	for i, cell := range layOutCells(count, p.addHeading("Mixture: one of "+prose.FormatCount(count)+" classes"), p.getAspect(), 0, 130) {
		rect := cell.Inset(render.Clamp(cell.H/14, 1, 4))
		responsibility := p.Mixture.Responsibilities[i]
		p.AddTile(&p.run.pictures, p.gallery.First+i, rect, 0.55+0.45*responsibility)
		if responsibility > 0.05 {
			outlines.StrokeRect(rect, 3, render.Positive.WithOpacity(responsibility))
		}
	}
	p.Shapes = append(p.Shapes, outlines.Shapes...)
}
