package schedule

import (
	"math"
	"slices"
)

// A Jump moves the clock to To once Step steps are done.
type Jump struct {
	Step int `json:"step"`
	To   int `json:"to"`
}

// A Clock maps steps to positions in the schedule. Without jumps it is the identity.
type Clock struct {
	// Steps is the planned length.
	Steps int
	// Rewinds only move the clock back, and Skips only forward. Both are sorted by step.
	Rewinds, Skips []Jump
	// MinLength is the step of the last planned change, which a run that has skipped ahead still reaches.
	MinLength int
}

// Delay returns how far the clock is behind step, after the jumps before it.
func (c Clock) Delay(step int) int {
	delay := 0
	skips := c.Skips
	applySkips := func(lastStep int) {
		for len(skips) > 0 && skips[0].Step <= lastStep {
			delay = min(delay, skips[0].Step-skips[0].To)
			skips = skips[1:]
		}
	}
	for _, rewind := range c.Rewinds {
		if rewind.Step < step {
			applySkips(rewind.Step)
			delay = max(delay, rewind.Step-rewind.To)
		}
	}
	applySkips(step - 1)
	return delay
}

// At returns the clock's value during step. It stays at Steps while the run waits for a planned change.
func (c Clock) At(step int) int { return min(step-c.Delay(step), c.Steps) }

// Length returns the run's total number of steps.
func (c Clock) Length() int { return max(c.Steps+c.Delay(math.MaxInt), c.MinLength) }

// MapPhases returns the phases in steps, given those in clock values. A rewind repeats some, and a skip shortens one.
func (c Clock) MapPhases(planned []Phase) []Phase {
	ends := []int{c.Length()}
	for _, jump := range slices.Concat(c.Rewinds, c.Skips) {
		ends = append(ends, jump.Step)
	}
	slices.Sort(ends)
	var phases []Phase
	start := 0
	for _, end := range ends {
		delay := c.Delay(end)
		for index, phase := range planned {
			phase.From = max(start, phase.From+delay)
			phase.To = min(end, phase.To+delay)
			if index == len(planned)-1 {
				phase.To = end
			}
			phases = appendPhase(phases, phase)
		}
		start = end
	}
	return phases
}

// appendPhase drops an empty phase, and merges one into a predecessor of the same name.
func appendPhase(phases []Phase, phase Phase) []Phase {
	switch last := len(phases) - 1; {
	case phase.From >= phase.To:
	case last >= 0 && phases[last].Name == phase.Name:
		phases[last].To = phase.To
	default:
		phases = append(phases, phase)
	}
	return phases
}
