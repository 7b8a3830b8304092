package player

import (
	"slices"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

// A State is an immutable copy of a run after a completed step.
type State struct {
	Step         int
	TrainSeconds float64
	IsDone       bool
	// Run has the examples in use at Step. InForce has the options' values there, with automatic ones resolved.
	Run     *run.Run
	InForce run.Config
	// Classes are the labels that the data set offers.
	Classes []string
	// TrainSample and TestSample are small fixed samples of the examples in use.
	TrainSample, TestSample []dataset.Row

	// Model has the run in its metadata, so it can be saved as it is.
	Model       *sbn.Model
	StartWidths []int
	// Activity and Standing are the trainer's, by hidden layer from 0.
	Activity [][]float32
	Standing [][][]float32
	Removals []fabia.Removal
	Births   []fabia.Birth

	// Curve holds the measurements up to Step. Latest is the last of them.
	Curve  []wire.Point
	Latest wire.Point
	// Reviews holds the accounts at each recorded point. Review is the newest, which may lie between points.
	Reviews []*fabia.Review
	Review  *fabia.Review
	// Baseline is the held-out log-likelihood of independent columns.
	Baseline float64
	// Likelihood is nil unless the run is done or a saved model is at step 0.
	Likelihood *Likelihood
	// Notes are warnings about a finished run.
	Notes []string
}

// Capture returns the run at its current step, measured with at least that precision.
// During a step, and after a failure, it returns the State that it returned last.
func (p *Player) Capture(precision Precision) *State {
	if p.coroutine.isSuspended() || p.status == wire.Failed {
		return p.state
	}
	isChanged, err := p.evaluator.refine(p.trainer, p.trainSeconds, precision)
	if err != nil {
		p.Fail(err)
		return p.state
	}
	if isChanged || p.isStateStale {
		p.state = newState(p)
		p.isStateStale = false
	}
	return p.state
}

func newState(p *Player) *State {
	trainer := p.trainer
	e := &p.evaluator
	s := &State{
		Step:         trainer.StepsDone(),
		TrainSeconds: p.trainSeconds,
		IsDone:       trainer.Done(),
		Run:          e.current,
		InForce:      resolveConfig(p.run.Config, trainer, e.current.Train.Len()),
		Classes:      p.classes,
		TrainSample:  e.smallTrain,
		TestSample:   e.testRows[SmallSample],
		Model:        p.run.ExportModel(trainer).Clone(),
		StartWidths:  p.startWidths,
		Activity:     trainer.Activity(),
		Removals:     slices.Clone(trainer.Removals()),
		Births:       slices.Clone(trainer.Births()),
		Latest:       e.latest,
		Review:       e.findReview(trainer),
		Baseline:     e.baseline,
	}
	for layer := range s.Model.Depth() {
		s.Standing = append(s.Standing, trainer.Standing(layer+1))
	}
	past := e.history.upToStep(s.Step)
	for index, entry := range past {
		s.Curve = append(s.Curve, e.history.getCorrected(index).point)
		s.Reviews = append(s.Reviews, entry.review)
	}
	if last := past[len(past)-1]; last.point.Step == s.Step {
		s.Likelihood = last.likelihood
	} else if s.Latest.Step > last.point.Step && s.Latest.Step <= s.Step {
		s.Curve = append(s.Curve, s.Latest)
	}
	if s.IsDone && s.Likelihood != nil {
		s.Notes = p.run.Notes(trainer, s.Likelihood.Value-s.Baseline)
	}
	return s
}

// resolveConfig returns config with the values that the trainer uses at its step.
func resolveConfig(config run.Config, trainer *fabia.Trainer, exampleCount int) run.Config {
	options := trainer.Options()
	config.Layers = options.Layers
	config.Steps = trainer.Options().Steps
	config.Batch = options.Batch
	config.Rate = options.Rate
	config.Grow = config.Grow && config.Method == fabia.FABIA
	resolved := config.AtStep(trainer.StepsDone())
	resolved.Limit = exampleCount
	resolved.Changes = config.Changes
	return resolved
}
