package scene

import (
	"math"
	"strings"

	"example.com/fabialab/app/render"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// minCardWidth is the smallest width at which a unit shows terms, and minCardFontSize their smallest size.
	minCardWidth    = 46
	minCardFontSize = 9.5
	// dimmedOpacity is the opacity of what is not linked to the inspected unit.
	dimmedOpacity = 0.3
)

// getCardWidth returns the width of a card of words: that of a long word, as soon as one line fits.
func getCardWidth(height float64) float64 { return max(min(5*height, 72), 1.25*height) }

// drawUnits draws each unit as its pattern or its terms, and outlines those that are forced, or on in a pass.
func (g *diagram) drawUnits() {
	linkStrengths := collectLinkStrengths(g.frame.Inspection)
	// The outlines come last, so that the tiles are painted in one batch.
	var outlines render.List
	for layerIndex, layer := range g.frame.Layers {
		for position, cell := range g.cells[layerIndex] {
			unit := wire.Unit{Layer: layerIndex + 1, ID: layer.IDs[position]}
			g.hitRegions = append(g.hitRegions, hitRegion{cell, wire.Hit{Run: g.panel.Run, Unit: unit}})
			rect := cell.Inset(render.Clamp(min(cell.W, cell.H)/26, 0.5, 2.5))
			opacity := min(1, 0.55+2.5*math.Sqrt(float64(layer.Activity[position])))
			if g.frame.Pass != nil {
				activation := g.pass.getActivation(unit.Layer, position)
				opacity = 0.2 + 0.8*activation
				if activation > 0.5 {
					outlines.StrokeRect(rect, 1.5, g.pass.getColor(unit.Layer).WithOpacity(activation))
				}
			} else if linkStrengths != nil {
				opacity = render.Clamp(linkStrengths[unit], dimmedOpacity, 1)
			}
			g.drawUnitFace(g.runState, layerIndex, position, rect, opacity)
		}
	}
	for _, force := range g.frame.Forced {
		if rect, ok := g.network.unitRects[force.Unit]; ok {
			outlines.StrokeRect(rect, 3, render.PaletteColor(3).Opaque())
		}
	}
	g.Shapes = append(g.Shapes, outlines.Shapes...)
}

// drawUnitFace draws the pattern or the terms of the unit at a position in a layer.
func (d *Drawing) drawUnitFace(run *runState, layerIndex, position int, rect render.Rect, opacity float64) {
	galleryName := wire.Strokes
	index := position
	if layerIndex > 0 {
		galleryName = wire.Groups
		for _, layer := range run.frame.Layers[1:layerIndex] {
			index += len(layer.IDs)
		}
	}
	gallery := run.frame.Galleries[galleryName]
	if index < gallery.Count {
		d.AddTile(&run.pictures, gallery.First+index, rect, opacity)
		return
	}
	var terms []wire.Term
	if index < len(run.frame.Lists[galleryName]) {
		terms = run.frame.Lists[galleryName][index].Terms
	}
	d.drawTermCard(rect, getLayerColor(layerIndex), opacity, terms, run.frame.Look == wire.Columns)
}

// drawTermCard draws as many of the strongest terms as fit in rect, as bullets or as centred words, or else a plain box.
func (d *Drawing) drawTermCard(rect render.Rect, color render.ColorName, opacity float64, terms []wire.Term, isBulleted bool) {
	if rect.W <= 0 || rect.H <= 0 {
		return
	}
	minSize := render.Clamp(rect.H/render.LineSpacing, minCardFontSize, render.SmallFontSize)
	size := render.Clamp(min(rect.H/4.6, rect.W/6.6), minSize, 16)
	if isBulleted {
		size = min(size, render.FontSize)
	}
	lineCount := int((rect.H + 1) / (render.LineSpacing * size))
	if lineCount == 0 || rect.W < minCardWidth || terms == nil {
		d.FillRect(rect, color.WithOpacity(0.75*opacity))
		return
	}
	d.FillRoundedRect(rect, min(5, rect.H/4), color.WithOpacity(0.2*opacity))
	if lineCount > 2 {
		lineCount = int((rect.H - 2) / (render.LineSpacing * size))
	}
	var label render.Label
	if isBulleted {
		label = render.NewLabel(strings.Join(formatBullets(terms, lineCount, size, rect.W-10), "\n"), render.AlignStart, render.Pt(rect.X+5, rect.Center().Y))
	} else {
		var words []string
		for _, term := range terms[:min(lineCount, len(terms))] {
			word := render.ElideText(term.Name, minCardFontSize, rect.W-2)
			words = append(words, word)
			size = min(size, (rect.W-2)/render.MeasureText(word, 1))
		}
		label = render.NewLabel(strings.Join(words, "\n"), render.AlignCenter, rect.Center())
	}
	if opacity > 0.5 {
		label.Color = render.Foreground
	}
	d.AddLabel(label.WithSize(math.Floor(2*size) / 2))
}

// formatBullets wraps as many whole terms as fit in maxLines, omitting those under a third as strong as the first.
// If even the first does not fit, it is elided.
func formatBullets(terms []wire.Term, maxLines int, size, width float64) []string {
	var lines []string
	for _, term := range terms {
		wrapped := render.WrapText("• "+term.Name, size, width)
		if len(lines) == 0 && len(wrapped) > maxLines {
			return append(wrapped[:maxLines-1], render.ElideText(strings.Join(wrapped[maxLines-1:], " "), size, width))
		}
		if len(lines)+len(wrapped) > maxLines || 9*term.Strength*term.Strength < terms[0].Strength*terms[0].Strength {
			break
		}
		lines = append(lines, wrapped...)
	}
	return lines
}

// collectLinkStrengths returns how strongly each unit is linked to the inspected one, or nil if no active unit is inspected.
func collectLinkStrengths(inspection *wire.Inspection) map[wire.Unit]float64 {
	if inspection == nil || inspection.Pruned {
		return nil
	}
	strengths := map[wire.Unit]float64{inspection.Unit: 1}
	for _, link := range inspection.Above {
		strengths[wire.Unit{Layer: inspection.Unit.Layer + 1, ID: link.From}] = 1.5 * getLinkStrength(link)
	}
	for _, link := range inspection.Below {
		strengths[wire.Unit{Layer: inspection.Unit.Layer - 1, ID: link.To}] = 1.5 * getLinkStrength(link)
	}
	return strengths
}
