package scene

import (
	"math"
	"time"

	"example.com/fabialab/app/render"
	"example.com/fabialab/wasm/internal/wire"
)

// easingTimeConstant is the time constant with which a value approaches its target.
const easingTimeConstant = 170 * time.Millisecond

// A Drawing is the display list of the stage at one time.
type Drawing struct {
	render.List
	// Buttons are for the page to lay over the shapes.
	Buttons []wire.Button
	// IsAnimating is set while an animation needs further drawings.
	IsAnimating bool
	hitRegions  []hitRegion
	// now is the time of this drawing, and elapsed the time since the previous one.
	now           time.Time
	elapsed       time.Duration
	reducedMotion bool
}

// A hitRegion is where the pointer selects a unit.
type hitRegion struct {
	render.Rect
	hit wire.Hit
}

// addButton makes a rectangle of a panel perform an action.
func (d *Drawing) addButton(panel wire.Panel, rect render.Rect, action wire.Action) {
	rect.X -= panel.X
	rect.Y -= panel.Y
	d.Buttons = append(d.Buttons, wire.Button{Action: action, Panel: panel.Name, Run: panel.Run, Rect: rect})
}

// ease returns value moved exponentially towards target, or target once they are within tolerance.
func (d *Drawing) ease(value, target, tolerance float64) float64 {
	if d.reducedMotion || math.Abs(target-value) <= tolerance {
		return target
	}
	d.IsAnimating = true
	return target + (value-target)*math.Exp(-d.elapsed.Seconds()/easingTimeConstant.Seconds())
}

// easeRect is ease for each coordinate of a rectangle.
func (d *Drawing) easeRect(value, target render.Rect) render.Rect {
	const tolerance = 0.3
	return render.Rect{
		X: d.ease(value.X, target.X, tolerance), Y: d.ease(value.Y, target.Y, tolerance),
		W: d.ease(value.W, target.W, tolerance), H: d.ease(value.H, target.H, tolerance),
	}
}

// positionTooltip returns a rectangle of a size above anchor or else below it, inside bounds.
func positionTooltip(width, height float64, anchor, bounds render.Rect) render.Rect {
	const gap = 6
	box := render.Rect{X: render.Clamp(anchor.Center().X-width/2, bounds.X, bounds.Right()-width), Y: anchor.Y - gap - height, W: width, H: height}
	if box.Y < bounds.Y {
		box.Y = anchor.Bottom() + gap
	}
	return box
}

// addTooltip draws a title and lines of text in a box near anchor.
func (d *Drawing) addTooltip(title, text string, anchor, bounds render.Rect) {
	const padding = 7
	heading := render.NewBoldLabel(title, render.AlignStart, render.Point{}, render.Foreground)
	body := render.NewLabel(text, render.AlignStart, render.Point{}).WithColor(render.Foreground)
	box := positionTooltip(max(heading.Bounds().W, body.Bounds().W)+2*padding, heading.Bounds().H+body.Bounds().H+2*padding, anchor, bounds)
	heading.Point = render.Pt(box.X+padding, box.Y+padding+heading.Bounds().H/2)
	body.Point = render.Pt(box.X+padding, box.Bottom()-padding-body.Bounds().H/2)
	d.addCard(box)
	d.AddLabel(heading)
	d.AddLabel(body)
}

// addCard draws a bordered box that hides the shapes and labels under it.
func (d *Drawing) addCard(box render.Rect) {
	d.RemoveLabelsUnder(box)
	d.FillRoundedRect(box.Inset(-1), 7, render.Muted.Opaque())
	d.FillRoundedRect(box, 6, render.Background.Opaque())
}
