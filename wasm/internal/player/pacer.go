package player

import (
	"math"
	"time"
)

// The special speeds. Any other is in steps a second.
const (
	// AutoSpeed spreads the planned steps over autoSeconds.
	AutoSpeed = 0
	// MaxSpeed is finite, so that it survives JSON.
	MaxSpeed = math.MaxFloat64
)

const (
	autoSeconds = 20
	// EveryStepSpeed is the highest speed at which each step gets a frame.
	EveryStepSpeed = 10
	// SlowMotionSpeed is the highest speed at which a step's pass is animated.
	SlowMotionSpeed = 2
	// minFrameInterval is the shortest time between the frames of a running run. throttledFrameInterval replaces it
	// where drawing takes the processor from training.
	minFrameInterval       = 100 * time.Millisecond
	throttledFrameInterval = 800 * time.Millisecond
	// While steps are overdue, the time between frames is at least frameCostFactor times the cost of the last.
	frameCostFactor = 40
)

// A Pacer says when the next step and the next frame are due.
type Pacer struct {
	IsThrottled bool

	speed         float64
	nextStepTime  time.Time
	lastFrameTime time.Time
	lastFrameCost time.Duration
}

// SetSpeed sets the speed, and makes the next step due if the speed has changed.
func (p *Pacer) SetSpeed(speed float64) {
	if speed != p.speed {
		p.speed = speed
		p.nextStepTime = time.Time{}
	}
}

// GetSpeed returns the steps a second for a run of plannedSteps.
func (p *Pacer) GetSpeed(plannedSteps int) float64 {
	if p.speed == AutoSpeed {
		return max(float64(plannedSteps)/autoSeconds, EveryStepSpeed)
	}
	return p.speed
}

// Restart makes the next step due at now.
func (p *Pacer) Restart(now time.Time) { p.nextStepTime = now }

// DropBacklog forgives a long delay, such as a slow step or a suspended laptop, so that the run does not rush afterwards.
func (p *Pacer) DropBacklog(now time.Time, plannedSteps int) {
	if now.Sub(p.nextStepTime) > max(p.getStepInterval(plannedSteps), minFrameInterval) {
		p.nextStepTime = now
	}
}

// RecordStep schedules the next step.
func (p *Pacer) RecordStep(plannedSteps int) {
	p.nextStepTime = p.nextStepTime.Add(p.getStepInterval(plannedSteps))
}

// GetStepDelay returns the time until the next step is due, or 0 if it is.
func (p *Pacer) GetStepDelay(now time.Time) time.Duration { return max(0, p.nextStepTime.Sub(now)) }

// RecordFrame notes that a frame was sent at now.
func (p *Pacer) RecordFrame(now time.Time) { p.lastFrameTime = now }

// RecordFrameCost notes how long the frame of a new step took to build and send.
func (p *Pacer) RecordFrameCost(cost time.Duration) { p.lastFrameCost = cost }

// IsFrameDue reports whether a frame should be sent. isBuilt says that it has been built already, and so costs little.
func (p *Pacer) IsFrameDue(now time.Time, isBuilt bool) bool {
	interval := minFrameInterval
	if p.IsThrottled {
		interval = throttledFrameInterval
	}
	if !isBuilt && p.GetStepDelay(now) == 0 {
		interval = max(interval, frameCostFactor*p.lastFrameCost)
	}
	return now.Sub(p.lastFrameTime) >= interval
}

func (p *Pacer) getStepInterval(plannedSteps int) time.Duration {
	return time.Duration(float64(time.Second) / p.GetSpeed(plannedSteps))
}
