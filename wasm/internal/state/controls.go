package state

import (
	"slices"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
	"example.com/fabialab/wasm/internal/wire"
)

// toolbarControls are those that the Share dialog offers to hide or lock.
var toolbarControls = []string{"data", "limit", "layers", "method", "shrinkage", "grow", "speed", "play", "step", "reset", "more", "modes"}

// isLocked reports whether the address forbids the visitor to use control.
func (s State) isLocked(control string) bool {
	if slices.Contains(s.Lock, control) {
		return true
	}
	if !slices.Contains(s.Lock, link.AllControls) || slices.Contains(s.Unlock, control) || slices.Contains(viewOptions, control) {
		return false
	}
	if slices.ContainsFunc(modes, func(m mode) bool { return slices.Contains(m.options, control) }) {
		return !slices.Contains(s.Unlock, "modes")
	}
	return control == "modes" || slices.Contains(allOptions, control)
}

// isHidden reports whether control is left out.
func (s State) isHidden(control string) bool {
	// A lesson's experiments set locked options, so an exercise offers lessons only if it names one or unlocks them.
	isExercise := slices.Contains(s.Lock, link.AllControls) && s.Lesson == 0 && s.defaults.Lesson == 0
	if control == "lessons" && isExercise && !slices.Contains(s.Unlock, control) {
		return true
	}
	return slices.Contains(s.Hide, control)
}

// hasNoEffect reports whether the method or the mode ignores control.
func (s State) hasNoEffect(control string) bool {
	switch control {
	case "shrinkage":
		return !s.Method.Prunes()
	case "grow":
		return s.Method != fabia.FABIA || s.Sweep == run.SweepWidths
	}
	return false
}

func (s State) listRestrictions() map[string]wire.Restriction {
	restrictions := map[string]wire.Restriction{}
	for _, control := range slices.Concat(allOptions, link.Buttons, []string{"timeline"}) {
		switch {
		case s.isHidden(control):
			restrictions[control] = wire.Hidden
		case s.isLocked(control) || s.hasNoEffect(control):
			restrictions[control] = wire.Locked
		}
	}
	return restrictions
}
