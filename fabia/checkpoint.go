package fabia

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/tensorfile"
	"example.com/fabialab/sbn"
)

// ErrNoCheckpoint is Resume's error for a model file that holds no run. Continue takes such a model.
var ErrNoCheckpoint = errors.New("the model file is not a checkpoint")

const checkpointKey = "checkpoint"

// A checkpoint is the part of a run that a model file's metadata holds.
type checkpoint struct {
	State   *state        `json:"state"`
	Elapsed time.Duration `json:"elapsed_nanoseconds"`
	// ExampleCount and Hash identify the initial examples. Format version 1 has a Fingerprint instead of Hash.
	ExampleCount int    `json:"examples"`
	Hash         string `json:"hash,omitempty"`
	Fingerprint  uint64 `json:"fingerprint,string,omitzero"`
}

// SaveCheckpoint writes a model file that also holds all that Resume needs.
func (t *Trainer) SaveCheckpoint(w io.Writer) error {
	if t.failure != nil {
		return t.failure
	}
	hash, err := t.hashData()
	if err != nil {
		return err
	}
	run, err := json.Marshal(checkpoint{State: t.learner.state, Elapsed: t.elapsed, ExampleCount: t.sources[selection{}].Len(), Hash: hash})
	if err != nil {
		return fmt.Errorf("saving a checkpoint: %w", err)
	}
	metadata, err := t.Model().FileMetadata()
	if err != nil {
		return err
	}
	metadata[checkpointKey] = string(run)
	return tensorfile.Write(w, t.learner.state.getTensors(), metadata)
}

// Resume returns the trainer that wrote a checkpoint, given the same training data.
// It continues exactly as the uninterrupted run would.
func Resume(file []byte, data dataset.Source, threads int) (*Trainer, error) {
	return ResumeWith(file, data, Options{Threads: threads})
}

// ResumeWith is Resume for a run whose data changes. It takes the run's initial data, and
// of the options only those that a checkpoint cannot hold: Select and Threads.
func ResumeWith(file []byte, data dataset.Source, given Options) (*Trainer, error) {
	model, err := sbn.Load(file)
	if err != nil {
		return nil, err
	}
	run, ok := model.Metadata[checkpointKey]
	if !ok {
		return nil, ErrNoCheckpoint
	}
	delete(model.Metadata, checkpointKey)
	// Format version 1 had no growth, and no key for it.
	o := Options{Select: given.Select, Threads: given.Threads, NoGrowth: true}
	var saved checkpoint
	if err := errors.Join(json.Unmarshal([]byte(model.Metadata[optionsKey]), &o), json.Unmarshal([]byte(run), &saved)); err != nil {
		return nil, fmt.Errorf("damaged checkpoint: %w", err)
	}
	o, err = o.resolve(data)
	if err != nil {
		return nil, err
	}
	if err := model.Accepts(data.Describe()); err != nil {
		return nil, err
	}
	if err := saved.loadTensors(file, model, o); err != nil {
		return nil, fmt.Errorf("damaged checkpoint: %w", err)
	}
	t, err := newTrainer(data, o, saved.State)
	if err != nil {
		return nil, err
	}
	t.elapsed = saved.Elapsed
	if err := saved.checkData(data, t.hashData); err != nil {
		return nil, err
	}
	return t, nil
}

// checkData returns an error unless c was trained on data.
func (c checkpoint) checkData(data dataset.Source, hashData func() (string, error)) error {
	var matches bool
	if c.Hash == "" {
		var fingerprint uint64
		for _, mean := range data.Means() {
			fingerprint = engine.Mix(fingerprint, uint64(float64(float32(mean))*(1<<32)))
		}
		matches = c.ExampleCount == data.Len() && c.Fingerprint == fingerprint
	} else {
		hash, err := hashData()
		if err != nil {
			return err
		}
		matches = hash == c.Hash
	}
	if !matches {
		return fmt.Errorf("the checkpoint was trained on other data (%d examples) than these (%d examples)", c.ExampleCount, data.Len())
	}
	return nil
}

// loadTensors completes c.State with model and the other matrices in file.
func (c checkpoint) loadTensors(file []byte, model *sbn.Model, o Options) error {
	s := c.State
	initial := newState(model, o)
	hasSameShape := func(a, b layerState) bool {
		return len(a.Activity) == len(b.Activity) && len(a.EffectiveWeights) == len(b.EffectiveWeights) &&
			(a.Shares == nil || len(a.Shares) == len(b.Shares))
	}
	if s == nil || s.Step < 0 || !slices.EqualFunc(s.Layers, initial.Layers, hasSameShape) {
		return fmt.Errorf("its state does not match the model's widths %v", model.Widths())
	}
	s.model = model
	s.adam = initial.adam
	for index := range s.Layers {
		s.Layers[index].baseline = initial.Layers[index].baseline
		if s.Layers[index].Shares != nil {
			s.Layers[index].prior = initial.Layers[index].prior
		}
	}
	tensors, err := tensorfile.Read(file)
	if err != nil {
		return err
	}
	if err := tensors.Fill(s.getTensors()); err != nil {
		return err
	}
	// Format version 1 learned one precision for each layer, which initializes the sparse prior.
	for index := range s.Layers {
		if s.Layers[index].prior == nil && o.Prior == Auto {
			s.Layers[index].resetPrior(&engine.NetworkOf(model).Gen[index].Weight)
		}
	}
	return nil
}
