package player

import "iter"

// A stepCoroutine runs one step in parts. A step that searches or measures can take seconds,
// and the worker answers requests between its parts.
type stepCoroutine struct {
	// startStep is the number of steps that were complete when this one began.
	startStep int
	next      func() (struct{}, bool)
	stop      func()
	suspend   func(struct{}) bool
	err       error
}

func (c *stepCoroutine) isSuspended() bool { return c.next != nil }

// start prepares takeStep, which resume then runs.
func (c *stepCoroutine) start(startStep int, takeStep func() error) {
	c.startStep = startStep
	c.next, c.stop = iter.Pull(func(suspend func(struct{}) bool) {
		c.suspend = suspend
		c.err = takeStep()
	})
}

// resume runs until the next yield, or until the step returns its error.
func (c *stepCoroutine) resume() (isFinished bool, err error) {
	if _, hasYielded := c.next(); hasYielded {
		return false, nil
	}
	err = c.err
	*c = stepCoroutine{}
	return true, err
}

// yield suspends the step, and returns errAborted if it is not resumed. Outside a step it does nothing.
func (c *stepCoroutine) yield() error {
	if c.suspend == nil || c.suspend(struct{}{}) {
		return nil
	}
	return errAborted
}

// abort discards the step in progress, if any. The trainer is then invalid until it is restored.
func (c *stepCoroutine) abort() {
	if c.isSuspended() {
		c.stop()
		*c = stepCoroutine{}
	}
}
