// Package player plays one run: it steps, pauses, rewinds and measures the trainer. Others see the run only
// through a State, which is always of a completed step.
package player

import (
	"errors"
	"slices"

	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	noTarget = -1
	// A seek over more than longSeekSteps shows its progress, and can be paused.
	longSeekSteps = 500
)

var errAborted = errors.New("the step was aborted")

// A Player owns a trainer and its past.
type Player struct {
	run         *run.Run
	trainer     *fabia.Trainer
	startWidths []int
	classes     []string
	// stepCount and phases are the schedule as far as it is known, which after a rewind is beyond the trainer's step.
	stepCount int
	phases    []fabia.Phase

	status  wire.Status
	failure error
	// target is the step being sought, or noTarget.
	target     int
	isLongSeek bool
	// trainSeconds is the time spent inside the steps up to the current one.
	trainSeconds float64

	coroutine stepCoroutine
	evaluator evaluator
	snapshots snapshotCache
	// state is the last State captured, and isStateStale says that the trainer has changed since.
	state        *State
	isStateStale bool
	onRecord     func(pointIndex int)
}

// Playback is the part of a run's condition that changes without a step.
type Playback struct {
	Status wire.Status
	// Err is why the run has the status wire.Failed.
	Err error
	// Target is the step being sought if IsSeeking.
	Target                int
	IsSeeking, IsLongSeek bool
	// IsMidStep says that a step has yielded, so Capture returns an earlier one.
	IsMidStep bool
	// CompletedStep is the number of steps that have run to their end.
	CompletedStep int
	StepCount     int
	Phases        []fabia.Phase
	// Config is that of step 0, with every change made so far.
	Config run.Config
}

// New returns a player at step 0. classes are the labels that the data set offers. It measures nothing until Start.
func New(r *run.Run, classes []string) (*Player, error) {
	trainer, err := r.NewTrainer()
	if err != nil {
		return nil, err
	}
	p := &Player{run: r, trainer: trainer, classes: classes, startWidths: trainer.Model().Widths(), status: wire.Ready, target: noTarget}
	p.updateSchedule()
	p.snapshots.truncate(0)
	return p, nil
}

// Start measures step 0. snapshotBudget is in bytes. onRecord is called after each new point of the curves.
func (p *Player) Start(snapshotBudget int, onRecord func(pointIndex int)) error {
	p.snapshots.budget = snapshotBudget
	p.onRecord = onRecord
	if err := p.measureStep(); err != nil {
		return err
	}
	p.notifyRecord()
	return nil
}

// Run returns the run, with the changes made so far.
func (p *Player) Run() *run.Run { return p.run }

// PlannedSteps returns the length of the schedule before any change or early finish.
func (p *Player) PlannedSteps() int { return p.trainer.Options().Steps }

// GetFinishedTrainer returns the trainer if the run is done, and otherwise nil.
func (p *Player) GetFinishedTrainer() *fabia.Trainer {
	if p.status != wire.Done {
		return nil
	}
	return p.trainer
}

// GetPlayback returns the status and the schedule.
func (p *Player) GetPlayback() Playback {
	return Playback{
		Status: p.status, Err: p.failure, Target: p.target, IsSeeking: p.target != noTarget, IsLongSeek: p.target != noTarget && p.isLongSeek,
		IsMidStep: p.coroutine.isSuspended(), CompletedStep: p.getCompletedStep(), StepCount: p.stepCount, Phases: p.phases, Config: p.run.Config,
	}
}

// Play sets a ready or paused run to running.
func (p *Player) Play() {
	if p.status == wire.Ready || p.status == wire.Paused {
		p.status = wire.Running
	}
}

// Pause stops the run after the step in progress, and cancels a long seek.
func (p *Player) Pause() {
	if p.isLongSeek {
		p.target = noTarget
	}
	if p.status == wire.Running {
		p.status = wire.Paused
	}
}

// RequestStep pauses the run and sets its target one step ahead. It reports false if the run has ended.
// Requests accumulate while a long step is in progress.
func (p *Player) RequestStep() bool {
	if p.status == wire.Done || p.status == wire.Failed {
		return false
	}
	from := p.getCompletedStep()
	if p.target != noTarget && !p.isLongSeek {
		from = p.target
	}
	p.status = wire.Paused
	p.target = min(from+1, p.stepCount)
	p.isLongSeek = false
	return true
}

// Seek pauses the run and sets its target to step. If steps must be replayed, it calls preview before it restores
// a snapshot, which can be slow. Advance then moves to the target.
func (p *Player) Seek(step int, preview func()) {
	step = min(max(step, 0), p.stepCount)
	snapshot := p.snapshots.findLast(step)
	start := p.getCompletedStep()
	needsRestore := p.status == wire.Failed || start > step || start < snapshot.Step || start == step && p.coroutine.isSuspended()
	if needsRestore {
		p.coroutine.abort()
		start = snapshot.Step
	}
	p.status = wire.Paused
	p.failure = nil
	p.target = step
	p.isLongSeek = step-start > longSeekSteps
	if start == step {
		p.target = noTarget
	} else {
		preview()
	}
	if needsRestore {
		p.Fail(p.restore(snapshot))
	}
	if !p.coroutine.isSuspended() && p.trainer.Done() {
		p.status = wire.Done
	}
}

// CancelSeek leaves the run at the step that it has reached.
func (p *Player) CancelSeek() { p.target = noTarget }

// Advance runs one part of a step, which for most steps is all of it.
func (p *Player) Advance() {
	pointCount := len(p.evaluator.history)
	if !p.coroutine.isSuspended() {
		p.coroutine.start(p.trainer.StepsDone(), p.takeStep)
	}
	isFinished, err := p.coroutine.resume()
	if !isFinished {
		return
	}
	p.isStateStale = true
	if err != nil {
		p.Fail(err)
		return
	}
	if p.trainer.Done() {
		p.status = wire.Done
	}
	if p.trainer.StepsDone() >= p.target {
		p.target = noTarget
	}
	p.snapshots.addIfDue(p.trainer, p.trainSeconds)
	if len(p.evaluator.history) > pointCount {
		p.notifyRecord()
	}
}

// Suspend releases the snapshots of a run that is taken off screen. A rewind then replays from step 0.
func (p *Player) Suspend() { p.snapshots.truncate(0) }

// Close releases the goroutine of a step in progress. The player is unusable afterwards.
func (p *Player) Close() { p.coroutine.abort() }

// takeStep trains for one step and measures it. It runs inside the coroutine.
func (p *Player) takeStep() error {
	elapsed := p.trainer.Elapsed()
	if err := p.trainer.StepWith(p.coroutine.yield); err != nil {
		return err
	}
	p.trainSeconds += (p.trainer.Elapsed() - elapsed).Seconds()
	if p.trainer.StepsDone() > p.evaluator.history.getLastStep() && p.trainer.TotalSteps() < p.stepCount {
		p.updateSchedule() // the size has settled, and the run ends early
	}
	return p.measureStep()
}

// measureStep adds the current step to the history if it is a new point of the curves.
func (p *Player) measureStep() error {
	if err := p.evaluator.updateExamples(p.run, p.trainer); err != nil {
		return err
	}
	if entry, isRecorded := p.evaluator.recall(p.trainer.StepsDone()); isRecorded {
		p.trainSeconds = entry.point.Seconds
		return nil
	}
	if !isCurveStep(p.run, p.trainer, p.stepCount) {
		return nil
	}
	return p.evaluator.record(p.run, p.trainer, p.trainSeconds, p.coroutine.yield)
}

func (p *Player) notifyRecord() {
	p.isStateStale = true
	p.onRecord(len(p.evaluator.history) - 1)
}

func (p *Player) restore(snapshot Entry[*fabia.Snapshot]) error {
	if snapshot.Value != nil {
		p.trainer.Restore(snapshot.Value)
	} else {
		trainer, err := p.run.NewTrainer()
		if err != nil {
			return err
		}
		p.trainer = trainer
	}
	p.isStateStale = true
	p.trainSeconds = snapshot.Position
	p.evaluator.recall(p.evaluator.history.upToStep(snapshot.Step).getLastStep())
	return p.evaluator.updateExamples(p.run, p.trainer)
}

func (p *Player) updateSchedule() {
	p.stepCount = p.trainer.TotalSteps()
	p.phases = slices.Clone(p.trainer.Phases())
	p.target = min(p.target, p.stepCount)
}

// getCompletedStep returns the number of steps that have run to their end.
func (p *Player) getCompletedStep() int {
	if p.coroutine.isSuspended() {
		return p.coroutine.startStep
	}
	return p.trainer.StepsDone()
}

// Fail stops the run if err is not nil.
func (p *Player) Fail(err error) {
	if err == nil {
		return
	}
	p.status = wire.Failed
	p.failure = err
	p.target = noTarget
}
