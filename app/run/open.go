package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/fabialab/app/option"
	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
)

// A Run is a configuration with its examples. A copy with other training settings shares the examples.
type Run struct {
	Config
	Hashes
	Examples
	// From is the model that training continues, or nil for a new network or a resumed checkpoint.
	From *SavedModel
	// Caveat warns that From may have been trained on the test examples, or is empty.
	Caveat  string
	Limits  Limits
	Threads int
	// Draws is the number of importance samples for each row. Zero derives it from the size of the test set.
	Draws int

	// checkpoint is the file to resume, or nil.
	checkpoint []byte
}

// OpenOptions holds the optional arguments of Open.
type OpenOptions struct {
	// Model is the model to start from, or nil for a new network.
	Model *SavedModel
	// Resume restores the trainer's state if Model is a checkpoint. The configuration must then be Model's.
	Resume bool
	// Limits defaults to NativeLimits.
	Limits Limits
	// Threads is the maximum number of threads. Zero means 1. It does not affect results.
	Threads int
}

// ErrDataMismatch is the error of resuming a checkpoint on data other than its own.
var ErrDataMismatch = errors.New("the checkpoint was trained on other data")

// Open splits the data for a new network, a saved model or a checkpoint.
// For a saved model, start from [SavedModel.ConfigFor].
func Open(c Config, data Data, o OpenOptions) (*Run, error) {
	r := &Run{Config: c, Hashes: data.Hashes, Limits: cmp.Or(o.Limits, NativeLimits), Threads: o.Threads}
	r.NoTest = c.NoTest && !r.Limits.RequireTest
	saved := o.Model
	switch {
	case saved == nil:
	case o.Resume && saved.IsCheckpoint():
		if saved.DataHash != "" && saved.DataHash != data.DataHash {
			return nil, ErrDataMismatch
		}
		r.checkpoint = saved.checkpoint
	default:
		// An automatic split must not move the model's training rows into the test set.
		if !c.Split.Fixed && saved.IsTrainedOn(c.Data, data.Hashes) {
			r.Split = saved.Config.Split
		}
		r.From = saved
		r.Caveat = saved.describeLeakage(r.Config, data.Hashes)
	}
	var err error
	r.Examples, err = splitData(r.Config, data)
	if err != nil {
		return nil, err
	}
	if saved == nil {
		return r, nil
	}
	r.Train = RebinForModel(r.Train, saved.Model)
	r.Test = RebinForModel(r.Test, saved.Model)
	if err := saved.Accepts(r.Source().Describe()); err != nil {
		return nil, err
	}
	return r, nil
}

// Key is the identity of a run: that of its configuration, with the hashes of its data.
func (r *Run) Key() string { return r.Config.Key() + "#" + r.DataHash + r.TestHash }

// NewTrainer returns a trainer at step 0, or at the step of the checkpoint being resumed.
// It checks the size against r.Limits before allocating the network.
func (r *Run) NewTrainer() (*fabia.Trainer, error) {
	o := r.TrainerOptions()
	o.Threads = r.Threads
	examples := r.Examples
	o.Select = func(limit int, classes []string) (dataset.Source, error) {
		selected, err := examples.reselectRows(limit, classes)
		return selected.Train, err
	}
	if r.checkpoint != nil {
		return fabia.ResumeWith(r.checkpoint, r.Source(), o)
	}
	if r.From != nil {
		o.Layers = r.From.Widths()
	}
	if err := r.CheckSize(o.Layers); err != nil {
		return nil, err
	}
	if r.From != nil {
		return fabia.Continue(r.From.Model, r.Source(), o)
	}
	return fabia.New(r.Source(), o)
}

// AtTrainer is AtStep for the trainer's current step, with the changes that were applied to it.
func (r *Run) AtTrainer(t *fabia.Trainer) *Run {
	changed := *r
	changed.Changes = t.Options().Changes
	return changed.AtStep(t.StepsDone())
}

// AtStep returns a copy with the settings and examples in effect after that many steps.
// The copy is for measuring: call NewTrainer and ExportModel on the original.
func (r *Run) AtStep(steps int) *Run {
	current := *r
	current.Config = r.Config.AtStep(steps)
	if current.Limit == r.Limit && slices.Equal(current.Classes, r.Classes) {
		return &current
	}
	selected, err := r.reselectRows(current.Limit, current.Classes)
	if err == nil { // the trainer rejects a change whose selection fails
		current.Examples = selected
	}
	return &current
}

// CheckSize returns an *option.Error if a network with those layers exceeds r.Limits.
func (r *Run) CheckSize(layers []int) error {
	limits := r.Limits
	isTooWide := len(layers) > 0 && slices.Max(layers) > limits.Units
	if !isTooWide && len(layers) <= limits.Layers && CountWeights(r.Test.Columns, layers) <= limits.Weights {
		return nil
	}
	validRange := fmt.Sprintf("at most %d layers of %s units, with at most %s weights over these %s columns",
		limits.Layers, prose.FormatCount(limits.Units), prose.FormatCount(limits.Weights), prose.FormatCount(r.Test.Columns))
	return &option.Error{Name: "layers", Value: prose.FormatWidths(layers), Range: validRange}
}

// ResolveOptions returns the trainer's options with the automatic layers, steps, batch and rate filled in.
func (r *Run) ResolveOptions() (fabia.Options, error) {
	initial := *r
	initial.Changes = nil
	t, err := initial.NewTrainer()
	if err != nil {
		return fabia.Options{}, err
	}
	return t.Options(), nil
}

// SelectProbeRows returns the examples on which units are compared and described. They do not depend on the training seed.
func (r *Run) SelectProbeRows() *dataset.Set {
	const maxRows = 2048
	return cmp.Or(r.Train, r.Test).Sample(maxRows, r.SplitSeed())
}
