package kernel

import (
	"testing"
	"time"
)

// The step times are simulated, so this test reads no clock.
func TestThreadTunerTracksTheFasterMode(t *testing.T) {
	const (
		steps      = 4000
		serialTime = time.Millisecond
	)
	for name, parallelTime := range map[string]func(step int) time.Duration{
		"idle cores":        func(int) time.Duration { return serialTime * 6 / 10 },
		"busy cores":        func(int) time.Duration { return 4 * serialTime },
		"contention starts": func(step int) time.Duration { return serialTime * time.Duration(6+34*(2*step/steps)) / 10 },
		"contention ends":   func(step int) time.Duration { return serialTime * time.Duration(40-34*min(1, 10*step/steps)) / 10 },
		"no speed-up":       func(int) time.Duration { return serialTime * 11 / 10 },
	} {
		var (
			g             threadTuner
			elapsed, best time.Duration
		)
		for step := range steps {
			duration := serialTime
			if g.parallel {
				duration = parallelTime(step)
			}
			g.record(duration)
			elapsed += duration
			best += min(serialTime, parallelTime(step))
		}
		if elapsed > best*11/10 {
			t.Errorf("%s: the steps took %v, and could have taken %v", name, elapsed, best)
		}
	}
}
