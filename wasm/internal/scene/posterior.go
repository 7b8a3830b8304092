package scene

import (
	"fmt"
	"math"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// The recognition network q and its ELBO have one colour; the posterior and the log-likelihood have another.
const (
	recognitionColor = render.Negative
	posteriorColor   = render.Positive
)

// posteriorState is what the posterior's panels keep from one drawing to the next.
type posteriorState struct {
	cards map[wire.Unit]unitCard
	gap   float64
}

// A unitCard is a unit's eased rectangle and probabilities.
type unitCard struct {
	rect                     render.Rect
	recognition, probability float64
}

func describePrecision(posterior *wire.Posterior) string {
	if posterior.IsExact {
		return "exact"
	}
	return "estimated"
}

// drawPosterior draws a card for each unit: its pattern over a bar for q and a bar for the posterior.
func (p explanationPanel) drawPosterior() {
	legend := []render.Series{
		{Name: "q, the network's guess", Color: recognitionColor, LineStyle: render.NoLine, MarkerSize: 11},
		{Name: "true posterior (" + describePrecision(p.Posterior) + ")", Color: posteriorColor, LineStyle: render.NoLine, MarkerSize: 11},
	}
	bounds := p.panel.Rect
	bounds.Y = p.AddLegend("chance of being on:", legend, bounds) + 4
	bounds.H = p.panel.Bottom() - bounds.Y

	// The text grows with the space that each card has.
	fontSize := render.Clamp(math.Sqrt(bounds.W*bounds.H/float64(len(p.Posterior.Units)+1))/9, minCardFontSize, 17)
	rowHeight := fontSize * render.LineSpacing
	margin := fontSize * 0.35
	previous := p.run.posterior.cards
	p.run.posterior.cards = map[wire.Unit]unitCard{}
	cells := p.layOutUnits(len(p.Posterior.Units), bounds, 3*rowHeight+2)
	// Spare width goes to the bars.
	stretch := min(1.3, bounds.W/render.BoundingRect(cells).W)
	for i, cell := range cells {
		cell.X = bounds.Center().X + stretch*(cell.X-bounds.Center().X)
		cell.W *= stretch
		unit := p.Posterior.Units[i]
		card := unitCard{cell.Inset(margin), unit.Recognition, unit.Probability}
		if from, ok := previous[unit.Unit]; ok {
			card = unitCard{p.easeRect(from.rect, card.rect), p.ease(from.recognition, card.recognition, 0.003), p.ease(from.probability, card.probability, 0.003)}
		}
		p.run.posterior.cards[unit.Unit] = card
		p.drawUnitCard(unit, card, fontSize)
		p.addButton(p.panel, cell, unit.Action)
	}
}

func (p explanationPanel) drawUnitCard(unit wire.UnitPosterior, card unitCard, fontSize float64) {
	rowHeight := fontSize * render.LineSpacing
	rect := card.rect
	face := render.Rect{X: rect.X, Y: rect.Y + rowHeight, W: rect.W, H: rect.H - 3*rowHeight - 2}
	if p.run.frame.Look == wire.Pictures {
		face = p.run.pictures.Fit(face)
	}
	p.drawUnit(unit.Unit, face, 0.45+0.55*math.Sqrt(card.probability))

	name := render.NewLabel(fmt.Sprintf("%d-%d", unit.Unit.Layer, unit.Unit.ID+1), render.AlignStart, render.Pt(rect.X, rect.Y+rowHeight/2-1))
	p.AddLabel(name.WithSize(fontSize))
	// The first of these notes that fits is shown.
	var notes []string
	switch {
	case unit.IsPressed && unit.Probability > 0.5:
		notes = []string{"held on", "on"}
	case unit.IsPressed:
		notes = []string{"held off", "off"}
	case unit.IsAffected && unit.Probability < unit.Unclamped:
		notes = []string{fmt.Sprintf("was %.0f%%", 100*unit.Unclamped), "↓"}
	case unit.IsAffected:
		notes = []string{fmt.Sprintf("was %.0f%%", 100*unit.Unclamped), "↑"}
	}
	for _, note := range notes {
		p.AddLabelIfClear(render.NewBoldLabel(note, render.AlignEnd, render.Pt(rect.Right(), name.Y), selectionColor).WithSize(fontSize), rect.Inset(-2))
	}
	if unit.IsPressed {
		p.StrokeRect(face.Inset(1), 3, selectionColor.Opaque())
	}

	bar := render.Rect{X: rect.X, Y: rect.Bottom() - 2*rowHeight + 1, W: rect.W, H: rowHeight}
	p.drawProbability(bar, card.recognition, recognitionColor, fontSize)
	bar.Y += rowHeight
	track := p.drawProbability(bar, card.probability, posteriorColor, fontSize)
	if unit.IsAffected {
		p.FillRect(render.RectAround(render.Pt(track.X+track.W*unit.Unclamped, track.Center().Y), 2.5, track.H+3), selectionColor.Opaque())
	}
}

// drawProbability draws a bar with its percentage, if that fits, and returns its track.
func (p explanationPanel) drawProbability(row render.Rect, probability float64, color render.ColorName, fontSize float64) render.Rect {
	track := render.Rect{X: row.X, Y: row.Y + 1, W: row.W, H: row.H - 2.5}
	textWidth := render.MeasureText("100%", fontSize) + 3
	if row.W >= 1.6*textWidth {
		track.W -= textWidth
		p.AddLabel(render.NewLabel(fmt.Sprintf("%.0f%%", 100*probability), render.AlignEnd, render.Pt(row.Right(), track.Center().Y)).WithSize(fontSize).WithColor(color))
	}
	p.FillRect(track, render.Muted.WithOpacity(0.16))
	filled := track
	filled.W *= probability
	if filled.W >= 0.5 {
		p.FillRect(filled, color.Opaque())
	}
	return track
}

// drawGap draws the log-likelihood and the ELBO as two bars, and the gap by which the second falls short.
func (p explanationPanel) drawGap() {
	posterior := p.Posterior
	gap := max(0, posterior.LogLikelihood-posterior.ELBO)
	p.run.posterior.gap = p.ease(p.run.posterior.gap, gap, 0.003)
	// The bars have no zero. The scale saturates, so that a small gap looks small and a large one still fits.
	const halfScaleGap = 2.5
	const maxFraction = 0.7
	fraction := maxFraction * p.run.posterior.gap / (p.run.posterior.gap + halfScaleGap)

	rowHeight := min(p.panel.H/2, 44)
	top := p.panel.Center().Y - rowHeight
	drawRow := func(y float64, name string, value float64, color render.ColorName, width float64) render.Rect {
		p.AddLabel(render.NewBoldLabel(name+" "+formatNats(value), render.AlignStart, render.Pt(p.panel.X, y+render.LineHeight/2), color))
		bar := render.Rect{X: p.panel.X, Y: y + render.LineHeight + 1, W: width, H: rowHeight - render.LineHeight - 5}
		p.FillRect(bar, color.Opaque())
		return bar
	}
	drawRow(top, "log-likelihood ("+describePrecision(posterior)+")", posterior.LogLikelihood, posteriorColor, p.panel.W)
	bar := drawRow(top+rowHeight, "fit (ELBO)", posterior.ELBO, recognitionColor, p.panel.W*(1-fraction))
	bar.X += bar.W
	bar.W = p.panel.W * fraction
	p.FillRect(bar, recognitionColor.WithOpacity(0.15))
	p.StrokeRect(bar.Inset(min(1, bar.W/2)), 1, recognitionColor.WithOpacity(0.7))
	p.AddLabel(render.NewBoldLabel("gap "+formatNats(gap)+" nats", render.AlignEnd, render.Pt(p.panel.Right(), top+rowHeight+render.LineHeight/2), render.Foreground))
}

// formatNats keeps two decimals, at which the three figures of drawGap agree.
func formatNats(nats float64) string { return prose.FormatNumber(math.Round(100*nats) / 100) }
