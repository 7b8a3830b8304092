package fabia

import (
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/fabia/internal/schedule"
)

// A Change gives an option a new value once Step steps are done. The option is "shrinkage" (0 disables it),
// "rate", "limit" (0 for all examples), or "classes", whose value is Classes: comma-separated labels,
// or none for all.
//
// The network needs time to find its new size, so a change of the data, or a late one of shrinkage,
// rewinds the schedule and lengthens the run.
type Change struct {
	Step    int     `json:"step"`
	Option  string  `json:"option"`
	Value   float64 `json:"value"`
	Classes string  `json:"classes,omitempty"`
}

const (
	shrinkageOption = "shrinkage"
	rateOption      = "rate"
	limitOption     = "limit"
	classesOption   = "classes"
)

func (c Change) selectsData() bool { return c.Option == limitOption || c.Option == classesOption }

func (c Change) validate(canSelect bool) error {
	switch {
	case c.Option != shrinkageOption && c.Option != rateOption && !c.selectsData():
		return fmt.Errorf("only shrinkage, rate, limit and classes can change during a run, not %q", c.Option)
	case c.Step < 0:
		return fmt.Errorf("the step of a change of %s must be at least 0, not %d", c.Option, c.Step)
	case !isFiniteNonNegative(c.Value):
		return fmt.Errorf("%s must be finite and at least 0, not %v", c.Option, c.Value)
	case c.Option == limitOption && (c.Value != math.Trunc(c.Value) || c.Value > math.MaxInt32):
		return fmt.Errorf("limit must be a whole number of examples, not %v", c.Value)
	case c.selectsData() && !canSelect:
		return fmt.Errorf("%s cannot change during this run: Options.Select is nil", c.Option)
	}
	return nil
}

// getValueAt returns an option's value during step, and the last step after which it was lowered, or 0.
func getValueAt(changes []Change, step int, option string, initial float64) (value float64, loweredStep int) {
	value = initial
	for _, change := range changes {
		if change.Step < step && change.Option == option {
			if change.Value < value {
				loweredStep = change.Step
			}
			value = change.Value
		}
	}
	return value, loweredStep
}

// newClock returns the clock that the changes in o imply, without skips.
func newClock(o Options) schedule.Clock {
	clock := schedule.Clock{Steps: o.Steps}
	shrinkageRewind := algorithms[o.Method].shrinkageRewind
	for _, change := range o.Changes {
		clock.MinLength = change.Step
		if change.selectsData() {
			clock.Rewinds = append(clock.Rewinds, schedule.Jump{Step: change.Step})
		} else if change.Option == shrinkageOption && shrinkageRewind > 0 {
			clock.Rewinds = append(clock.Rewinds, schedule.Jump{Step: change.Step, To: int(shrinkageRewind * float64(o.Steps))})
		}
	}
	return clock
}

// validateChangeSteps rejects a planned change that the run would not reach.
func validateChangeSteps(o Options) error {
	clock := newClock(o)
	for _, change := range o.Changes {
		if end := o.Steps + clock.Delay(change.Step); change.Step > end {
			return fmt.Errorf("the change of %s at step %d comes after the run's end, at step %d", change.Option, change.Step, end)
		}
	}
	return nil
}

// Change is Apply for an option whose value is a number.
func (t *Trainer) Change(option string, value float64) error {
	return t.Apply(Change{Option: option, Value: value})
}

// Apply makes a change at the current step, whatever its Step, in a finished run too. It drops the
// changes that were planned for later steps.
func (t *Trainer) Apply(change Change) error {
	l := t.learner
	change.Step = l.state.Step
	if err := change.validate(l.options.Select != nil); err != nil {
		return err
	}
	options := l.options
	options.Changes = slices.DeleteFunc(slices.Clone(options.Changes), func(planned Change) bool {
		return planned.Step > change.Step || planned.Step == change.Step && planned.Option == change.Option
	})
	options.Changes = append(options.Changes, change)
	if err := t.sources.load(options, l.state.model); err != nil {
		return err
	}
	l.setOptions(options)
	t.syncData()
	return nil
}
