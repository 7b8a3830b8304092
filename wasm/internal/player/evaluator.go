package player

import (
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

// The sizes of the samples on which the ELBO is measured.
const (
	smallSampleRows = 300
	largeSampleRows = 2000
)

// likelihoodRows is how many test examples estimate the gap between the log-likelihood and the ELBO where it
// must be importance-sampled. The gap varies far less between examples than either figure does.
const likelihoodRows = 200

// A Precision says how many test examples a measurement uses.
type Precision int

// The precisions, from the lowest.
const (
	// Unmeasured accepts the last measurement, which may be of an earlier step.
	Unmeasured Precision = iota
	SmallSample
	LargeSample
	allExamples
)

// A Likelihood is the held-out log-likelihood, in nats an example.
type Likelihood struct {
	Value   float64
	IsExact bool
}

// An evaluator measures a trainer, and keeps the history of its measurements.
type evaluator struct {
	// current is the run with the examples and values in force. source is the trainer's view of those examples.
	current                *run.Run
	source                 dataset.Source
	smallTrain, largeTrain []dataset.Row
	testRows               map[Precision][]dataset.Row
	baseline               float64

	history history
	// latest is the last measurement, and precision is how it was made.
	latest    wire.Point
	precision Precision
}

// updateExamples follows the trainer's values and examples, and draws new samples if the latter have changed.
func (e *evaluator) updateExamples(r *run.Run, trainer *fabia.Trainer) error {
	if e.source == trainer.Data() {
		return nil
	}
	current := r.AtTrainer(trainer)
	baseline, err := current.MeasureBaseline()
	if err != nil {
		return err
	}
	e.current = current
	e.source = trainer.Data()
	e.baseline = baseline
	e.smallTrain = current.Train.Sample(smallSampleRows, 0).Rows
	e.largeTrain = current.Train.Sample(largeSampleRows, 0).Rows
	e.testRows = map[Precision][]dataset.Row{
		SmallSample: current.Test.Sample(smallSampleRows, 0).Rows,
		LargeSample: current.Test.Sample(largeSampleRows, 0).Rows,
		allExamples: current.Test.Rows,
	}
	return nil
}

// recall makes the entry of step the latest measurement, if the history has one.
func (e *evaluator) recall(step int) (entry historyEntry, isRecorded bool) {
	past := e.history.upToStep(step)
	if past.getLastStep() != step {
		return historyEntry{}, false
	}
	entry = e.history.getCorrected(len(past) - 1)
	e.latest = entry.point
	e.precision = SmallSample
	if entry.likelihood != nil {
		e.precision = allExamples
	}
	return entry, true
}

// truncate removes the entries after step.
func (e *evaluator) truncate(step int) {
	e.history = slices.Clone(e.history.upToStep(step))
	e.precision = Unmeasured
}

// record appends the trainer's step to the history. It calls yield between its parts, and changes e only at its end.
func (e *evaluator) record(r *run.Run, trainer *fabia.Trainer, trainSeconds float64, yield func() error) error {
	var entry historyEntry
	var err error
	entry.correction, err = e.measureCorrection(r, trainer, yield)
	if err != nil {
		return err
	}
	entry.correctsEarlier = len(e.history) == firstCorrectedIndex && e.current.Train == r.Train
	if err := yield(); err != nil {
		return err
	}
	entry.review, err = e.makeReview(r, trainer)
	if err != nil {
		return err
	}
	if err := yield(); err != nil {
		return err
	}
	entry.point, err = e.measurePoint(trainer, trainSeconds, SmallSample, entry.correction, entry.review)
	if err != nil {
		return err
	}
	if trainer.Done() || r.From != nil && trainer.StepsDone() == 0 {
		if err := e.measureResult(&entry, trainer, yield); err != nil {
			return err
		}
	}
	e.history = append(e.history, entry)
	e.recall(entry.point.Step)
	return nil
}

// refine measures the trainer's step unless it has been measured with at least that precision.
// It reports whether the latest measurement has changed.
func (e *evaluator) refine(trainer *fabia.Trainer, trainSeconds float64, precision Precision) (isChanged bool, err error) {
	if precision == Unmeasured || e.latest.Step == trainer.StepsDone() && e.precision >= precision {
		return false, nil
	}
	previous := e.history.getCorrected(len(e.history.upToStep(trainer.StepsDone())) - 1)
	point, err := e.measurePoint(trainer, trainSeconds, precision, previous.correction, e.findReview(trainer))
	if err != nil {
		return false, err
	}
	e.latest = point
	e.precision = precision
	return true, nil
}

func (e *evaluator) measurePoint(trainer *fabia.Trainer, trainSeconds float64, precision Precision, c correction, review *fabia.Review) (wire.Point, error) {
	trainELBO := e.measureELBO(trainer, e.smallTrain)
	point := wire.Point{
		Step:       trainer.StepsDone(),
		Seconds:    trainSeconds,
		TrainBound: trainELBO + c.train,
		TestBound:  e.measureELBO(trainer, e.testRows[precision]),
		Complexity: review.Complexity,
		Widths:     trainer.Model().Widths(),
	}
	point.Evidence = point.TrainBound - point.Complexity + e.measureExactGap(trainer.Model(), trainELBO)
	if precision == SmallSample {
		point.TestBound += c.test
	}
	if sum := point.TestBound + point.Evidence; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return point, fmt.Errorf("%w at step %d: the ELBO is not finite; reduce rate (now %g)", fabia.ErrDiverged, point.Step, trainer.Options().Rate)
	}
	return point, nil
}

// maxExactWork limits the states times the columns of a network whose exact likelihood is measured for the curves.
const maxExactWork = 1 << 17

// measureExactGap returns the exact log-likelihood of the small training sample minus trainELBO, or 0 if that is slow.
// A small network is refitted by its likelihood, after which its ELBO understates the evidence.
func (e *evaluator) measureExactGap(model *sbn.Model, trainELBO float64) float64 {
	if model.Depth() == 0 || math.Ldexp(float64(model.Width(0)), slices.Max(model.Widths())) > maxExactWork {
		return 0
	}
	likelihood, err := model.LogLikelihood(e.smallTrain, sbn.EvalOptions{Samples: 1})
	if err != nil || !likelihood.Exact {
		return 0
	}
	return likelihood.Mean - trainELBO
}

// measureResult replaces the entry's estimates with the figures of all examples, which the command line reports.
func (e *evaluator) measureResult(entry *historyEntry, trainer *fabia.Trainer, yield func() error) error {
	if err := yield(); err != nil {
		return err
	}
	entry.point.TestBound = e.measureELBO(trainer, e.testRows[allExamples])
	if err := yield(); err != nil {
		return err
	}
	score, err := trainer.Score(0)
	if err != nil {
		return err
	}
	entry.point.TrainBound = score.Bound
	entry.point.Complexity = score.Complexity
	entry.point.Evidence = score.Evidence
	if err := yield(); err != nil {
		return err
	}
	entry.likelihood, err = e.measureLikelihood(trainer.Model(), entry.point.TestBound)
	return err
}

// measureLikelihood sums over the hidden states where it can, and otherwise adds an estimate of the gap to testELBO.
func (e *evaluator) measureLikelihood(model *sbn.Model, testELBO float64) (*Likelihood, error) {
	sample := e.current.Test.Sample(likelihoodRows, 0)
	value, isExact, err := e.current.MeasureLikelihood(model, sample.Rows)
	if err != nil {
		return nil, err
	}
	if isExact {
		value, isExact, err = e.current.MeasureLikelihood(model, e.current.Test.Rows)
		return &Likelihood{value, isExact}, err
	}
	return &Likelihood{Value: testELBO + value - e.current.MeasureELBO(model, sample)}, nil
}

func (e *evaluator) measureELBO(trainer *fabia.Trainer, rows []dataset.Row) float64 {
	return trainer.Model().Evaluate(rows, sbn.EvalOptions{Seed: e.current.Seed}).Bound.Mean
}

// measureCorrection returns the correction for the next entry. The first entries have none, so that a run starts sooner.
func (e *evaluator) measureCorrection(r *run.Run, trainer *fabia.Trainer, yield func() error) (correction, error) {
	index := len(e.history)
	if index == 0 {
		return correction{}, nil
	}
	if index != firstCorrectedIndex && index != secondCorrectedIndex && !changesExamplesAt(r, trainer.StepsDone()) {
		return e.history[index-1].correction, nil
	}
	if err := yield(); err != nil {
		return correction{}, err
	}
	train := e.measureELBO(trainer, e.largeTrain) - e.measureELBO(trainer, e.smallTrain)
	if err := yield(); err != nil {
		return correction{}, err
	}
	return correction{train, e.measureELBO(trainer, e.testRows[LargeSample]) - e.measureELBO(trainer, e.testRows[SmallSample])}, nil
}

// steepStartDivisor bounds the part of a run whose points are too close together to need a review each.
const steepStartDivisor = 45

// makeReview returns the accounts for a new entry. It prefers the trainer's own, which cost nothing and decided.
func (e *evaluator) makeReview(r *run.Run, trainer *fabia.Trainer) (*fabia.Review, error) {
	step := trainer.StepsDone()
	if len(e.history) == 0 || trainer.Done() || changesExamplesAt(r, step) {
		return trainer.Review()
	}
	if review := findTrainerReview(trainer, e.history.getLastStep()); review != nil {
		return review, nil
	}
	if step < trainer.Options().Steps/steepStartDivisor {
		return e.findReview(trainer), nil
	}
	return trainer.Review()
}

// findReview returns the newest accounts up to the trainer's step.
func (e *evaluator) findReview(trainer *fabia.Trainer) *fabia.Review {
	past := e.history.upToStep(trainer.StepsDone())
	recorded := past[len(past)-1].review
	if review := findTrainerReview(trainer, recorded.Step); review != nil {
		return review
	}
	return recorded
}

// findTrainerReview returns the trainer's last review if it is later than afterStep and has earnings, or else nil.
func findTrainerReview(trainer *fabia.Trainer, afterStep int) *fabia.Review {
	review := trainer.LastReview()
	if review == nil || review.Step <= afterStep {
		return nil
	}
	for _, account := range review.Accounts {
		if account.Earned != 0 {
			return review
		}
	}
	return nil
}
