package fabia

import (
	"errors"
	"fmt"
	"math"
)

// ErrDiverged is wrapped by the error of a run whose loss is NaN, or far above that of a uniform model.
var ErrDiverged = errors.New("training diverged")

// checkDivergence records the batch's ELBO, unless the run has diverged.
func (l *learner) checkDivergence(step int) error {
	const (
		divergenceThreshold = 5
		momentum            = 0.95
	)
	s := l.state
	bound := l.batch.MeanELBO()
	s.LossRatio += (1 - momentum) * (math.Abs(bound)/(1+l.batch.UniformLoss()) - s.LossRatio)
	if math.IsNaN(s.LossRatio) || s.LossRatio > divergenceThreshold {
		return fmt.Errorf("%w at step %d: loss is %.1f times the uniform baseline (limit %d); reduce rate (now %g)",
			ErrDiverged, step, s.LossRatio, divergenceThreshold, l.getScheduleInputs(step).Rate)
	}
	s.BatchBound = bound
	return nil
}
