package fabia

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/sbn"
)

// A Trainer is one run. It is not safe for concurrent use.
type Trainer struct {
	learner *learner
	sources sourceCache
	// selection is the key in sources of the examples in use.
	selection selection
	// hashData returns the hash of the initial examples.
	hashData func() (string, error)
	elapsed  time.Duration
	// failure is the error that every step returns until Restore.
	failure error
	// yield is the callback of the StepWith in progress, or nil.
	yield func() error
}

// New returns a trainer at the start of a run.
func New(data dataset.Source, o Options) (*Trainer, error) {
	o, err := o.resolve(data)
	if err != nil {
		return nil, err
	}
	if err := validateChangeSteps(o); err != nil {
		return nil, err
	}
	model, err := newModel(data, o)
	if err != nil {
		return nil, err
	}
	return newTrainer(data, o, newState(model, o))
}

// Continue returns a trainer that trains a copy of model further, with a new rate schedule and at
// full shrinkage. It ignores o.Layers, and drops the model's metadata, which describes the earlier run.
func Continue(model *sbn.Model, data dataset.Source, o Options) (*Trainer, error) {
	if model == nil {
		return nil, errors.New("the model to continue is nil")
	}
	o.Layers = model.Widths()
	o, err := o.resolve(data)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(model.Accepts(data.Describe()), validateChangeSteps(o)); err != nil {
		return nil, err
	}
	model = model.Clone()
	model.Metadata = map[string]string{}
	state := newState(model, o)
	state.Continued = true
	t, err := newTrainer(data, o, state)
	if err != nil {
		return nil, err
	}
	if err := t.learner.recoverPrior(); err != nil {
		return nil, err
	}
	return t, nil
}

// newTrainer takes resolved options.
func newTrainer(data dataset.Source, o Options, state *state) (*Trainer, error) {
	t := &Trainer{
		sources:  sourceCache{selection{}: data},
		hashData: sync.OnceValues(func() (string, error) { return dataset.Hash(data) }),
	}
	if err := t.sources.load(o, state.model); err != nil {
		return nil, err
	}
	threads := engine.NewThreads(o.Threads)
	t.learner = &learner{algorithm: algorithms[o.Method], state: state, yield: t.yieldToCaller, threads: threads, scratch: newScratch(threads)}
	t.learner.setOptions(o)
	t.syncData()
	return t, nil
}

// syncData gives the learner and its model the examples that are selected at the current step.
func (t *Trainer) syncData() {
	l := t.learner
	selection := getSelection(l.options.Changes, l.state.Step)
	if selection != t.selection || l.data.source == nil {
		t.selection = selection
		l.data = newTrainingData(t.sources[selection], l.options.BinarizeOnce)
	}
	if l.state.model.Schema.Kind == dataset.Binary {
		l.state.model.Means = l.data.means
	}
}

// Step takes one step. It allocates nothing, unless it reviews, removes units or switches to other examples.
// After an error that wraps ErrDiverged, only Restore lets the run continue.
func (t *Trainer) Step() error { return t.StepWith(nil) }

// StepWith is Step with cooperative yielding. Between the parts of a long step it calls yield, which may read
// the trainer but not change it. An error from yield aborts the step, and only Restore lets the run continue.
func (t *Trainer) StepWith(yield func() error) error {
	if t.failure != nil {
		return t.failure
	}
	if t.Done() {
		return fmt.Errorf("the run has taken all its %d steps", t.TotalSteps())
	}
	t.yield = yield
	start := time.Now()
	err := t.learner.step()
	t.syncData()
	t.elapsed += time.Since(start)
	t.yield = nil
	t.learner.trimScratch()
	if errors.Is(err, ErrDiverged) {
		t.failure = err
	}
	return err
}

// yieldToCaller calls t.yield, if set, and excludes its duration from t.elapsed. After an error it returns that error again.
func (t *Trainer) yieldToCaller() error {
	yield := t.yield
	if yield == nil {
		return nil
	}
	if t.failure != nil {
		return t.failure
	}
	start := time.Now()
	t.yield = nil // measurements made by the callback must not yield again
	t.failure = yield()
	t.yield = yield
	t.elapsed -= time.Since(start)
	return t.failure
}

// An Observer is called after each step of Run. Its error ends Run, and the run can continue later.
type Observer func(*Trainer) error

// Run steps until the run is done, fails, or ctx ends.
func (t *Trainer) Run(ctx context.Context, observers ...Observer) error {
	for !t.Done() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := t.Step(); err != nil {
			return err
		}
		for _, observe := range observers {
			if err := observe(t); err != nil {
				return err
			}
		}
	}
	return nil
}

// Done reports whether all steps are taken.
func (t *Trainer) Done() bool { return t.StepsDone() >= t.TotalSteps() }

// StepsDone returns the number of steps taken.
func (t *Trainer) StepsDone() int { return t.learner.state.Step }

// TotalSteps returns the run's current length: the planned steps, plus what Changes add, less what EndsEarly saves.
func (t *Trainer) TotalSteps() int { return t.learner.getClock().Length() }

// Elapsed returns the time spent inside Step, including that before a checkpoint.
func (t *Trainer) Elapsed() time.Duration { return t.elapsed }

// BatchBound returns the mean ELBO of the last step's examples.
func (t *Trainer) BatchBound() float64 { return t.learner.state.BatchBound }

// Options returns the run's options, with every default filled in. New replays the run from them.
func (t *Trainer) Options() Options {
	o := t.learner.options
	o.Layers = slices.Clone(o.Layers)
	o.Changes = slices.Clone(o.Changes)
	o.Classes = slices.Clone(o.Classes)
	return o
}

// Data returns the training examples now in use.
func (t *Trainer) Data() dataset.Source { return t.learner.data.source }

// Model returns the model in training, with the options and seed in its metadata.
// The pointer stays the same throughout: steps and Restore change the model, so Clone it to keep it.
func (t *Trainer) Model() *sbn.Model { return t.learner.state.model }

// Activity returns a running mean of each hidden unit's probability of being on.
func (t *Trainer) Activity() [][]float32 {
	activity := make([][]float32, t.Model().Depth())
	for index, layer := range t.learner.state.Layers {
		activity[index] = slices.Clone(layer.Activity)
	}
	return activity
}

// A Phase is a named range of a run's steps: those after From, up to and including To.
type Phase struct {
	Name     string
	From, To int
}

// Phases returns the phases of the run's schedule, in order. A change that rewinds the schedule
// repeats some, and an early finish shortens one.
func (t *Trainer) Phases() []Phase {
	l := t.learner
	var phases []Phase
	for _, phase := range l.getClock().MapPhases(l.algorithm.schedule.Phases(l.getScheduleInputs(l.state.Step))) {
		phases = append(phases, Phase(phase))
	}
	return phases
}
