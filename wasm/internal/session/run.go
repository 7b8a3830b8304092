package session

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/run"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/frame"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/state"
	"example.com/fabialab/wasm/internal/wire"
)

// The memory budgets, in bytes. They count in full, because WebAssembly never returns memory.
const (
	snapshotBudget  = 48 << 20
	recordingBudget = 8 << 20
)

// A runPlan is what a worker needs to show one run. The main worker sends the rival's as JSON.
type runPlan struct {
	Spec     state.RunSpec
	Settings frame.Settings
	Speed    float64
	// HasReadings says that a lesson is open.
	HasReadings bool
	IsNewRun    bool
	Play        bool
	// Seek is the step to go to, or nil. StepAfterSeek then takes one more in slow motion.
	Seek          *int
	StepAfterSeek bool
}

// An activeRun is a player, with what the visitor is looking at and the frames recorded on the way.
type activeRun struct {
	spec     state.RunSpec
	player   *player.Player
	builder  frame.Builder
	settings frame.Settings
	focus    frame.Focus
	// recordings holds past frames, for previews and the exported film. It is empty until start.
	recordings player.Cache[frame.Output]
	// recordsAllPoints is false at full speed, because a frame costs as much as ten steps.
	recordsAllPoints bool
	// busyTime is all the time that the worker has spent on the run.
	busyTime time.Duration
}

// openRun opens the run of spec at step 0.
func openRun(files *fileStore, spec state.RunSpec) (*activeRun, error) {
	data, err := files.getData(spec.Files.Data)
	if err != nil {
		return nil, err
	}
	model, err := files.getModel(spec.Files.Model)
	if err != nil {
		return nil, err
	}
	r, err := run.Open(spec.Config, data, run.OpenOptions{Model: model, Limits: run.BrowserLimits})
	if err != nil && model != nil {
		return nil, fmt.Errorf("%w; drop the model together with its data", err)
	}
	if err != nil {
		return nil, err
	}
	if spec.InWidthSweep {
		if err := compare.PrepareSweep(r, run.Comparison{Sweep: run.SweepWidths}); err != nil {
			return nil, err
		}
	}
	var classes []string
	if data.Set != nil {
		classes = data.Set.Classes()
	}
	p, err := player.New(r, classes)
	return &activeRun{spec: spec, player: p}, err
}

// start applies plan and, the first time, measures and records step 0.
func (r *activeRun) start(plan runPlan) error {
	r.settings = plan.Settings
	r.recordsAllPoints = plan.Speed != player.MaxSpeed
	if len(r.recordings) > 0 {
		return nil
	}
	if runtime.GOARCH == "wasm" {
		runtime.GC() // the heap only grows, so the new run should reuse the memory of earlier ones
	}
	budget := snapshotBudget
	if plan.Settings.IsRace {
		budget /= 2
	}
	return r.player.Start(budget, r.recordFrame)
}

// recordFrame stores the frame of a new point of the curves, without the visitor's focus.
func (r *activeRun) recordFrame(pointIndex int) {
	if !r.recordsAllPoints && pointIndex%2 == 1 {
		return
	}
	input := frame.Input{State: r.player.Capture(player.Unmeasured), Playback: r.player.GetPlayback(), Settings: r.settings}
	input.Settings.Explain.View = ""
	input.Focus.NoiseOffset = r.focus.NoiseOffset
	output := r.builder.Build(input)
	r.recordings.Add(player.Entry[frame.Output]{Value: output, Step: output.Step, Position: float64(output.Step), ByteCount: len(output.Pixels)}, recordingBudget)
}

// applyChange applies a mid-run change, and reports whether it had an effect.
func (r *activeRun) applyChange(change run.Change) (isApplied bool, err error) {
	isApplied, err = r.player.ApplyChange(change)
	if isApplied {
		r.spec.Config.Changes = r.player.Run().Changes
		changeStep := r.spec.Config.Changes[len(r.spec.Config.Changes)-1].Step
		r.recordings = slices.Clone(r.recordings.UpToStep(max(changeStep-1, 0)))
	}
	return isApplied, err
}

// capture returns the run's state. A run that stands still is measured on more examples.
func (r *activeRun) capture() *player.State {
	if playback := r.player.GetPlayback(); playback.Status == wire.Running || playback.IsSeeking {
		return r.player.Capture(player.Unmeasured)
	}
	return r.player.Capture(player.LargeSample)
}

// buildFrame returns the frame of s. A recorded one replaces it after a failure, and on the way back to an earlier step.
func (r *activeRun) buildFrame(s *player.State) frame.Output {
	playback := r.player.GetPlayback()
	switch {
	case playback.Status == wire.Failed:
		return r.buildPreview(s, playback.CompletedStep)
	case playback.IsSeeking && s.Step > playback.Target:
		return r.buildPreview(s, playback.Target)
	}
	return r.builder.Build(frame.Input{State: s, Playback: playback, Settings: r.settings, Focus: r.focus})
}

// buildPreview returns the last recorded frame up to step.
func (r *activeRun) buildPreview(s *player.State, step int) frame.Output {
	input := frame.Input{State: s, Playback: r.player.GetPlayback(), Settings: r.settings, Focus: r.focus}
	return r.builder.BuildPreview(r.recordings.UpToStep(step).Last().Value, input)
}

func (r *activeRun) reseed(wire.None) error {
	r.focus.NoiseOffset++
	return nil
}

// toggleForce clamps a unit in the samples or, if it is so clamped already, releases it.
func (r *activeRun) toggleForce(force wire.Force) error {
	if _, exists := r.capture().Model.Position(sbn.Unit(force.Unit)); !exists {
		return fmt.Errorf("layer %d no longer has unit %d", force.Unit.Layer, force.Unit.ID+1)
	}
	forced := slices.DeleteFunc(slices.Clone(r.focus.Forced), func(other wire.Force) bool { return other.Unit == force.Unit })
	if !slices.Contains(r.focus.Forced, force) {
		forced = append(forced, force)
	}
	r.focus.Forced = forced
	return nil
}

func (r *activeRun) releaseForces(wire.None) error {
	r.focus.Forced = nil
	return nil
}

func (r *activeRun) setProbe(request wire.Probe) error {
	r.focus.Probe = frame.NewProbe(r.player.Run().Train.Schema, request)
	return nil
}
