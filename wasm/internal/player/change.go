package player

import (
	"slices"
	"strings"

	"example.com/fabialab/app/run"
	"example.com/fabialab/wasm/internal/wire"
)

// AcceptsChange reports whether change would act on the run in progress, rather than start another.
// A finished run accepts only other examples: its pruned units are gone, so another price is better compared from step 0.
func (p *Player) AcceptsChange(change run.Change) bool {
	if p.status == wire.Done {
		return run.IsDataChange(change)
	}
	return max(p.getCompletedStep(), p.target) > 0 && p.status != wire.Failed
}

// ApplyChange finishes the step in progress, applies change from there on, and drops any later changes.
// It reports false, and leaves the run alone, if the change would have no effect.
func (p *Player) ApplyChange(change run.Change) (isApplied bool, err error) {
	for p.coroutine.isSuspended() {
		p.Advance()
	}
	if p.status == wire.Failed {
		return false, p.failure
	}
	change.Step = p.trainer.StepsDone()
	if !p.hasEffect(change) {
		return false, nil
	}
	changed := *p.run
	changed.Changes = append(slices.Clip(p.run.Changes), change)
	if err := changed.Validate(p.run.Limits); err != nil {
		return false, err
	}
	if err := p.trainer.Apply(change); err != nil {
		return false, err
	}
	changed.Changes = p.trainer.Options().Changes
	p.run = &changed
	p.updateSchedule()
	if p.trainer.Done() {
		p.status = wire.Done
	} else if p.status == wire.Done {
		p.status = wire.Running
	}
	// The step is measured again, as a replay of the address will measure it.
	p.snapshots.truncate(change.Step - 1)
	p.evaluator.truncate(change.Step - 1)
	p.isStateStale = true
	p.Fail(p.measureStep())
	return true, nil
}

// hasEffect reports whether change alters a value or the examples in force.
func (p *Player) hasEffect(change run.Change) bool {
	current := p.evaluator.current
	switch change.Option {
	case run.ShrinkageOption:
		return change.Value != p.run.Config.AtStep(change.Step).Shrinkage
	case run.LimitOption:
		return capLimit(int(change.Value), current) != current.Train.Len()
	case run.ClassesOption:
		return change.Classes != strings.Join(current.Classes, ",")
	}
	return true
}

// capLimit returns the number of examples that limit selects. A limit of 0 selects all.
func capLimit(limit int, r *run.Run) int {
	available := r.AvailableCount()
	if available > 0 && (limit == 0 || limit > available) {
		return available
	}
	return limit
}

// changesExamplesAt reports whether step is the first with other examples.
func changesExamplesAt(r *run.Run, step int) bool {
	return slices.ContainsFunc(r.Changes, func(c run.Change) bool { return c.Step == step && run.IsDataChange(c) })
}
