package scene

import (
	"slices"
	"time"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// eventDuration is how long a removal or an addition is animated, and badgeDuration how long its reason is shown.
	eventDuration = 700 * time.Millisecond
	badgeDuration = 1800 * time.Millisecond
)

// transitions is what a network's diagram keeps from one drawing to the next.
type transitions struct {
	// unitRects holds where each unit was last drawn.
	unitRects map[wire.Unit]render.Rect
	events    []unitEvent
	badges    []badge
}

// A unitEvent is the removal of a unit, from its last rectangle, or its addition.
type unitEvent struct {
	unit       wire.Unit
	isAddition bool
	rect       render.Rect
	start      time.Time
}

// A badge gives the reason that count events of a layer share, at the first of them.
type badge struct {
	unitEvent
	reason string
	count  int
}

// advance records removals and additions, and replaces each target in cells with the unit's eased rectangle.
func (t *transitions) advance(d *Drawing, frame *wire.Frame, cells [][]render.Rect) {
	previous := t.unitRects
	t.unitRects = make(map[wire.Unit]render.Rect, len(previous))
	for layerIndex, layer := range frame.Layers {
		for position, id := range layer.IDs {
			unit := wire.Unit{Layer: layerIndex + 1, ID: id}
			cell := &cells[layerIndex][position]
			from, wasDrawn := previous[unit]
			if previous == nil {
				from = *cell
			} else if !wasDrawn {
				from = t.startAddition(unitEvent{unit, true, *cell, d.now}, layer.Births, previous)
			}
			*cell = d.easeRect(from, *cell)
			t.unitRects[unit] = *cell
		}
		for _, account := range layer.Accounts {
			unit := wire.Unit{Layer: layerIndex + 1, ID: account.ID}
			if rect, wasDrawn := previous[unit]; wasDrawn && account.Pruned != "" {
				t.addEvent(unitEvent{unit, false, rect, d.now}, account.Pruned)
			}
		}
	}
	t.events = slices.DeleteFunc(t.events, func(e unitEvent) bool { return d.reducedMotion || d.now.Sub(e.start) > eventDuration })
	t.badges = slices.DeleteFunc(t.badges, func(b badge) bool { return d.reducedMotion || d.now.Sub(b.start) > badgeDuration })
	d.IsAnimating = d.IsAnimating || len(t.events)+len(t.badges) > 0
}

// startAddition records the event if the unit is among births, and returns its initial rectangle: its parent's, or else a point.
func (t *transitions) startAddition(event unitEvent, births []wire.Birth, previous map[wire.Unit]render.Rect) render.Rect {
	index := slices.IndexFunc(births, func(birth wire.Birth) bool { return birth.ID == event.unit.ID })
	if index >= 0 {
		t.addEvent(event, births[index].Reason)
		if parent, ok := previous[births[index].Parent]; ok {
			return parent
		}
	}
	return render.SquareAround(event.rect.Center(), 0)
}

func (t *transitions) addEvent(event unitEvent, reason string) {
	t.events = append(t.events, event)
	index := slices.IndexFunc(t.badges, func(b badge) bool { return b.unit.Layer == event.unit.Layer && b.reason == reason })
	if index < 0 {
		t.badges = append(t.badges, badge{event, reason, 1})
	} else {
		t.badges[index].count++
	}
}

func (e unitEvent) getColor() render.ColorName {
	if e.isAddition {
		return render.PaletteColor(2)
	}
	return render.Negative
}

// drawEvents draws removed units shrinking and falling, and a fading border around added ones.
func (t *transitions) drawEvents(d *Drawing) {
	for _, event := range t.events {
		progress := d.now.Sub(event.start).Seconds() / eventDuration.Seconds()
		remaining := 1 - progress*progress
		if !event.isAddition {
			center := event.rect.Center().Offset(0, 14*progress*progress)
			d.FillRect(render.RectAround(center, (event.rect.W-1)*remaining, (event.rect.H-1)*remaining), event.getColor().WithOpacity(1.5*remaining))
		} else if rect, ok := t.unitRects[event.unit]; ok {
			d.StrokeRect(rect.Inset(2), 3, event.getColor().WithOpacity(remaining))
		}
	}
}

// drawBadges draws the reasons over the network, inside bounds.
func (t *transitions) drawBadges(d *Drawing, bounds render.Rect) {
	var occupied []render.Rect
	for _, badge := range t.badges {
		sign := "−"
		if badge.isAddition {
			sign = "+"
		}
		label := render.NewBoldLabel(sign+prose.FormatCount(badge.count)+" "+badge.reason, render.AlignCenter, render.Point{}, render.Background)
		box := render.RectAround(badge.rect.Center(), label.Bounds().W*1.08+16, 20)
		box.X = render.Clamp(box.X, bounds.X, bounds.Right()-box.W)
		box.Y = max(bounds.Y, box.Y)
		for slices.ContainsFunc(occupied, box.Overlaps) {
			box.Y += box.H + 2
		}
		if box.Bottom() > bounds.Bottom() {
			continue
		}
		occupied = append(occupied, box)
		label.Point = box.Center()
		d.RemoveLabelsUnder(box)
		d.AddLabel(label)
		d.FillRoundedRect(box.Inset(-1.5), 11.5, render.Background.Opaque())
		d.FillRoundedRect(box, 10, badge.getColor().Opaque())
	}
}
