package session

import (
	"time"

	"example.com/fabialab/wasm/internal/frame"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/queue"
	"example.com/fabialab/wasm/internal/readings"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// timeSlice is how long the worker trains before it reads requests.
	timeSlice = 12 * time.Millisecond
	// stepTimeout is how long the request "step" waits for its step. A longer one finishes in the background.
	stepTimeout = 50 * time.Millisecond
	// seekTimeout is how long a mid-run change waits for the step being sought.
	seekTimeout = time.Second
	// phaseSeconds is the longest that an animated pass stays on one layer.
	phaseSeconds = 1.2
)

// A presenter advances the run on screen at its speed, and sends its frames to the page.
type presenter struct {
	emit  wire.Emit
	now   func() time.Time
	run   *activeRun
	pacer player.Pacer
	// hasReadings adds the lessons' readings to each frame.
	hasReadings bool
	// animatesTarget says that the step being sought is shown in slow motion.
	animatesTarget bool

	// queue is nil except in the main worker. sentQueue is the description of it that the page has.
	queue     *queue.Queue
	sentQueue *wire.Queue
}

// show puts r on screen as plan says.
func (p *presenter) show(r *activeRun, plan runPlan) {
	p.run = r
	p.hasReadings = plan.HasReadings
	p.pacer.SetSpeed(plan.Speed)
	p.animatesTarget = p.animatesTarget && !plan.IsNewRun
	if plan.Seek != nil {
		target := *plan.Seek
		if plan.StepAfterSeek {
			target++
		}
		r.player.Seek(target, func() {})
		p.animatesTarget = plan.StepAfterSeek
	}
	if plan.Play {
		_ = p.play(r, wire.None{}) // it cannot fail
	}
	p.publish()
}

func (p *presenter) setThrottled(isThrottled bool) error {
	p.pacer.IsThrottled = isThrottled
	return nil
}

func (p *presenter) play(r *activeRun, _ wire.None) error {
	p.setQueuePaused(false)
	if r.player.GetPlayback().Status != wire.Running {
		p.pacer.Restart(p.now())
	}
	r.focus.PassSeconds = 0
	r.player.Play()
	return nil
}

func (p *presenter) pause(r *activeRun, _ wire.None) error {
	p.setQueuePaused(true)
	r.player.Pause()
	return nil
}

func (p *presenter) setQueuePaused(isPaused bool) {
	if p.queue != nil {
		p.queue.SetPaused(isPaused)
	}
}

// step takes one step in slow motion.
func (p *presenter) step(r *activeRun, _ wire.None) error {
	if r.player.RequestStep() {
		p.animatesTarget = true
		p.advanceToTarget(stepTimeout)
	}
	return nil
}

// seek sends the nearest recorded frame at once. work then replays the run to the exact step.
func (p *presenter) seek(step int) {
	r := p.run
	s := r.player.Capture(player.Unmeasured)
	r.focus.PassSeconds = 0
	p.animatesTarget = false
	r.player.Seek(step, func() { p.sendFrame(r.buildPreview(s, r.player.GetPlayback().Target)) })
	if !r.player.GetPlayback().IsSeeking {
		p.publish()
	}
}

// inspect selects a unit, and replies with its name.
func (p *presenter) inspect(r *activeRun, choice string) (wire.Reply, error) {
	r.focus.Selection = r.focus.Selection.Select(r.capture(), choice)
	p.publish()
	return wire.Reply{Body: r.focus.Selection.String()}, nil
}

// advanceToTarget trains until the step being sought is reached, or timeout has passed.
func (p *presenter) advanceToTarget(timeout time.Duration) {
	r := p.run
	start := p.now()
	for r.player.GetPlayback().IsSeeking && p.now().Sub(start) < timeout {
		r.focus.PassSeconds = 0
		r.player.Advance()
	}
	if p.animatesTarget && !r.player.GetPlayback().IsSeeking {
		p.animatesTarget = false
		r.focus.PassSeconds = getLongestPass(r.capture())
	}
}

// work trains for one time slice, and returns the delay before the next call, or Idle.
func (p *presenter) work() time.Duration {
	r := p.run
	if r == nil {
		return Idle
	}
	playback := r.player.GetPlayback()
	if playback.Status != wire.Running && !playback.IsSeeking && !playback.IsMidStep {
		return Idle
	}
	defer p.addBusyTime(r, p.now())
	if !playback.IsSeeking {
		return p.workAtSpeed()
	}
	p.advanceToTarget(timeSlice)
	// A short seek over recorded steps has had its preview, and needs no frames on the way.
	playback = r.player.GetPlayback()
	showsProgress := !playback.IsMidStep && (playback.IsLongSeek || playback.CompletedStep > r.recordings.Last().Step)
	if !playback.IsSeeking || showsProgress && p.pacer.IsFrameDue(p.now(), false) {
		p.publishNewStep()
	}
	return 0
}

func (p *presenter) workAtSpeed() time.Duration {
	r := p.run
	plannedSteps := r.player.PlannedSteps()
	speed := p.pacer.GetSpeed(plannedSteps)
	start := p.now()
	p.pacer.DropBacklog(start, plannedSteps)
	for p.now().Sub(start) < timeSlice && (r.player.GetPlayback().IsMidStep || p.pacer.GetStepDelay(p.now()) == 0) {
		r.player.Advance()
		playback := r.player.GetPlayback()
		if playback.IsMidStep {
			continue
		}
		p.pacer.RecordStep(plannedSteps)
		r.focus.PassSeconds = 0
		if speed <= player.EveryStepSpeed {
			s := r.player.Capture(player.SmallSample)
			if speed <= player.SlowMotionSpeed {
				r.focus.PassSeconds = min(0.9/speed, getLongestPass(s))
			}
		}
		if speed <= player.EveryStepSpeed || playback.Status != wire.Running {
			p.publish()
			return 0
		}
		if r.recordings.Last().Step == playback.CompletedStep && p.pacer.IsFrameDue(p.now(), true) {
			p.publish()
		}
	}
	if r.player.GetPlayback().IsMidStep {
		return 0
	}
	if speed > player.EveryStepSpeed && p.pacer.IsFrameDue(p.now(), false) {
		p.publishNewStep()
	}
	return p.pacer.GetStepDelay(p.now())
}

// publishNewStep is publish for a frame that is built from scratch, whose cost paces the later ones.
func (p *presenter) publishNewStep() {
	start := p.now()
	p.publish()
	p.pacer.RecordFrameCost(p.now().Sub(start))
}

// publish sends the queue if it has changed, and a frame.
func (p *presenter) publish() {
	r := p.run
	s := r.capture()
	if p.queue != nil {
		described, err := p.queue.Describe(r.player, s)
		if err != nil {
			r.player.Fail(err)
		} else if described != p.sentQueue {
			p.sentQueue = described
			p.emit("queue", described, nil)
		}
	}
	p.sendFrame(r.buildFrame(s))
}

func (p *presenter) sendFrame(output frame.Output) {
	var comparison *wire.Comparison
	if p.sentQueue != nil {
		comparison = p.sentQueue.Comparison
	}
	if comparison != nil && output.Status == wire.Done {
		output.Score = comparison.Main
	}
	if p.hasReadings {
		output.Readings = readings.Compute(&output.Frame, comparison)
	}
	output.BusySeconds = p.run.busyTime.Seconds()
	p.emit("frame", &output.Frame, output.Pixels)
	p.pacer.RecordFrame(p.now())
}

func (p *presenter) addBusyTime(r *activeRun, start time.Time) { r.busyTime += p.now().Sub(start) }

// getLongestPass returns the seconds for a phase up and a phase down at each layer, and one for the result.
func getLongestPass(s *player.State) float64 { return phaseSeconds * float64(2*s.Model.Depth()+1) }
