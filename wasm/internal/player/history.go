package player

import (
	"sort"

	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
	"example.com/fabialab/wasm/internal/wire"
)

// A correction is the ELBO on the large sample minus that on the small one. The small sample is biased by a nat or
// two, but steadily so, and its corrected curve leads to the final figure.
type correction struct{ train, test float64 }

// The indices of the points that measure the correction. A point with other examples does too.
const (
	firstCorrectedIndex  = 3
	secondCorrectedIndex = 9
)

// A historyEntry is one point of the curves.
type historyEntry struct {
	point      wire.Point
	correction correction
	// correctsEarlier says that correction also applies to the earlier entries, which were measured without one.
	correctsEarlier bool
	review          *fabia.Review
	// likelihood is set for a finished run, and for a saved model at step 0.
	likelihood *Likelihood
}

// A history is a run's entries in order of step. After a rewind it includes later steps, until a change removes them.
type history []historyEntry

// upToStep returns the entries up to and including step.
func (h history) upToStep(step int) history {
	return h[:sort.Search(len(h), func(i int) bool { return h[i].point.Step > step })]
}

// getLastStep returns the step of the last entry, or -1 if there is none.
func (h history) getLastStep() int {
	if len(h) == 0 {
		return -1
	}
	return h[len(h)-1].point.Step
}

// getCorrected returns the entry at index, with the correction that a later entry measured for it.
func (h history) getCorrected(index int) historyEntry {
	entry := h[index]
	if index >= firstCorrectedIndex || len(h) <= firstCorrectedIndex || !h[firstCorrectedIndex].correctsEarlier {
		return entry
	}
	later := h[firstCorrectedIndex].correction
	if entry.likelihood == nil {
		entry.point.TrainBound += later.train - entry.correction.train
		entry.point.Evidence += later.train - entry.correction.train
		entry.point.TestBound += later.test - entry.correction.test
	}
	entry.correction = later
	return entry
}

// The number of evenly spaced points on the curves is one per stepsPerPoint, within these limits.
const (
	stepsPerPoint = 100
	minPointCount = 8
	maxPointCount = 40
)

// isCurveStep reports whether the trainer's step is a point of the curves. Two extra points cover the steep start.
// The spacing follows the planned length, so the points stay in place when a change lengthens the run.
func isCurveStep(r *run.Run, trainer *fabia.Trainer, stepCount int) bool {
	step := trainer.StepsDone()
	plannedSteps := trainer.Options().Steps
	pointCount := min(max(plannedSteps/stepsPerPoint, minPointCount), maxPointCount)
	interval := (plannedSteps + pointCount - 1) / pointCount
	return step%interval == 0 || step == interval/2 || step == interval/4 || step == stepCount || changesExamplesAt(r, step)
}
