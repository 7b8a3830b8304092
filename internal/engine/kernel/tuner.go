package kernel

import "time"

// A threadTuner selects serial or parallel execution, which give the same results. Worker threads
// are slower if the steps are small or the cores are contended. So it periodically times a window of
// steps in the other mode and keeps the faster, with exponential backoff between these probes.
type threadTuner struct {
	parallel, probing bool
	// The current window's duration, and the mean step time of the last window that was not a probe.
	elapsed, baseline time.Duration
	steps             int
	// A probe runs every probeInterval windows, and the next one after windowsToProbe.
	probeInterval, windowsToProbe int
}

const (
	// windowDuration is long enough to span a few scheduler time slices.
	windowDuration   = 20 * time.Millisecond
	maxProbeInterval = 48
	// Parallel execution is kept only if it reduces the step time to this fraction.
	maxParallelRatio = 0.85
	// A window this many times slower than the last indicates contention for the cores.
	contentionRatio = 1.5
)

func (g *threadTuner) record(step time.Duration) {
	g.elapsed += step
	g.steps++
	if g.elapsed < windowDuration {
		return
	}
	mean := g.elapsed / time.Duration(g.steps)
	ratio := float64(mean) / float64(g.baseline)
	g.elapsed = 0
	g.steps = 0
	switch {
	case !g.probing:
		g.baseline = mean
		g.windowsToProbe--
		if g.windowsToProbe <= 0 || g.parallel && ratio > contentionRatio {
			g.parallel = !g.parallel
			g.probing = true
		}
		return
	case g.parallel && ratio < maxParallelRatio, !g.parallel && ratio < 1/maxParallelRatio:
		g.baseline = mean
		g.probeInterval = 2
	default:
		g.parallel = !g.parallel
		g.probeInterval = min(3*max(2, g.probeInterval), maxProbeInterval)
	}
	g.probing = false
	g.windowsToProbe = g.probeInterval
}

// RecordStepTime reports a step's duration, from which the pool selects serial or parallel
// execution. Without such reports it always runs in parallel.
func (p *Pool) RecordStepTime(step time.Duration) {
	p.tuner.record(step)
	p.serial = !p.tuner.parallel
}
