package run

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"

	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

// The metadata keys under which a model file records its run.
const (
	settingsKey = "settings"
	dataHashKey = "data_hash"
	testHashKey = "test_hash"
	stoppedKey  = "stopped_at_step"
	baselineKey = "baseline"
	// checkpointKey is written by the trainer.
	checkpointKey = "checkpoint"
)

// A SavedModel is a model with the record of the run that trained it.
type SavedModel struct {
	*sbn.Model
	// Config is the default configuration if HasConfig is false, as for a model that the library saved.
	Config    Config
	HasConfig bool
	Hashes

	// checkpoint is the whole file, if it holds a trainer's state.
	checkpoint []byte
}

// LoadModel decodes a model file or a checkpoint of any released format.
func LoadModel(file []byte) (*SavedModel, error) {
	m, err := sbn.Load(file)
	if err != nil {
		return nil, err
	}
	saved := NewSavedModel(m)
	if _, ok := m.Metadata[checkpointKey]; ok {
		saved.checkpoint = file
	}
	return saved, nil
}

// NewSavedModel parses the run record in m's metadata.
func NewSavedModel(m *sbn.Model) *SavedModel {
	saved := &SavedModel{Model: m, Config: DefaultConfig()}
	query, ok := m.Metadata[settingsKey]
	config := DefaultConfig()
	if !ok || config.recordTable().ParseQuery(query) != nil {
		return saved
	}
	saved.Config = migrateConfig(config, query)
	saved.HasConfig = true
	saved.Hashes = Hashes{m.Metadata[dataHashKey], m.Metadata[testHashKey]}
	return saved
}

// migrateConfig converts a configuration parsed from a recorded query, so that no other code depends on the file's format.
func migrateConfig(c Config, query string) Config {
	// Format 1 recorded no split: it split by the training seed, after filtering a file by class.
	values, _ := url.ParseQuery(query)
	if !values.Has("split") {
		c.Split = Split{Fixed: true, Seed: c.Seed, ClassesFirst: len(c.Classes) > 0 && !c.IsBuiltIn()}
	}
	if !c.IsGenerated() && c.Split == (Split{Fixed: true, Seed: DefaultSplitSeed}) {
		c.Split = Split{}
	}
	return c
}

// writeRecord stores a configuration and its data's hashes in m's metadata.
func writeRecord(m *sbn.Model, c Config, hashes Hashes) {
	m.Metadata[settingsKey] = c.Key()
	for key, hash := range map[string]string{dataHashKey: hashes.DataHash, testHashKey: hashes.TestHash} {
		delete(m.Metadata, key)
		if hash != "" {
			m.Metadata[key] = hash
		}
	}
}

// IsCheckpoint reports whether the file holds a trainer's state, from which OpenOptions.Resume continues.
func (s *SavedModel) IsCheckpoint() bool { return s.checkpoint != nil }

// UnfinishedNote returns a warning if the model was saved before its run ended, and otherwise "".
func (s *SavedModel) UnfinishedNote() string {
	const format = "The model is unfinished: its run stopped%s, so its size and fit are not final."
	if step, ok := s.Metadata[stoppedKey]; ok {
		return fmt.Sprintf(format, " at step "+step)
	}
	if _, ok := s.Metadata[checkpointKey]; ok {
		return fmt.Sprintf(format, "")
	}
	return ""
}

// IsTrainedOn reports whether the model was trained on the data with that name and those hashes.
// A model of format 1 has no hashes, so only the names are compared.
func (s *SavedModel) IsTrainedOn(dataName string, hashes Hashes) bool {
	trainedName := s.Config.Data
	switch {
	case !s.HasConfig:
		return false
	case s.Config.IsBuiltIn() || (Config{Data: dataName}).IsBuiltIn():
		return trainedName == dataName
	case s.DataHash != "":
		return s.DataHash == hashes.DataHash
	}
	return filepath.Base(trainedName) == filepath.Base(dataName) || slices.Contains([]string{trainedName, dataName}, OwnData)
}

// ConfigFor returns the configuration for scoring the model on some data, or training it further.
// The method, seed and split always carry over. The limit and classes do if the data is the model's own.
func (s *SavedModel) ConfigFor(dataName string, hashes Hashes) Config {
	c := s.Config.AtEnd()
	c.Data = dataName
	c.Layers = nil
	c.Steps = 0
	if s.IsTrainedOn(dataName, hashes) {
		return c
	}
	return Config{
		Data: dataName, Split: c.Split, Seed: c.Seed, Method: c.Method, Shrinkage: c.Shrinkage, Grow: c.Grow,
		Batch: c.Batch, Rate: c.Rate, Prior: c.Prior, BinarizeOnce: c.BinarizeOnce,
	}
}

// describeLeakage returns a warning if the test set under c may hold rows that the model was trained on, and otherwise "".
func (s *SavedModel) describeLeakage(c Config, hashes Hashes) string {
	const consequence = "so the test figures may be on rows that it was trained on."
	switch {
	case c.NoTest:
		return ""
	case !s.HasConfig:
		return "The model does not record its training data, " + consequence
	case !s.IsTrainedOn(c.Data, hashes):
		return "These are not the examples that the model was trained on. If they share rows with those, the test figures flatter it."
	case hashes.TestHash != "" || slices.Contains(ShippedData, c.Data):
		return ""
	case s.TestHash != "":
		return "The model's run had a separate test set, which is not here, " + consequence
	case s.Config.NoTest:
		return "The model's run held out no rows, " + consequence
	case c.SplitSeed() != s.Config.SplitSeed() && !c.IsGenerated():
		return fmt.Sprintf("The model's run had split %d, %s", s.Config.SplitSeed(), consequence)
	}
	return ""
}

// loadBaseline returns the independent-columns model of the training examples, or nil if the file has none.
func (s *SavedModel) loadBaseline() *sbn.Model {
	var biases map[string][]float32
	if json.Unmarshal([]byte(s.Metadata[baselineKey]), &biases) != nil {
		return nil
	}
	baseline := sbn.New(s.Schema, nil)
	baseline.Means = s.Means
	for name, tensor := range baseline.Tensors() {
		_, size := tensor.Dims()
		if len(biases[name]) != size {
			return nil
		}
		tensor.SetRow(0, biases[name])
	}
	return baseline
}

// Anonymize returns a copy of the model whose metadata names no file and no column.
func (s *SavedModel) Anonymize() *sbn.Model {
	m := s.Clone()
	m.Metadata = map[string]string{}
	if step, ok := s.Metadata[stoppedKey]; ok {
		m.Metadata[stoppedKey] = step
	}
	if s.HasConfig {
		c := s.Config
		c.Reading = Reading{}
		if !c.IsBuiltIn() {
			c.Data = PackData
		}
		writeRecord(m, c, s.Hashes)
	}
	return m
}

// ExportModel returns the trainer's model, with the run and its changes recorded in the metadata.
func (r *Run) ExportModel(t *fabia.Trainer) *sbn.Model {
	m := t.Model()
	c := r.Config
	c.Changes = t.Options().Changes
	writeRecord(m, c, r.Hashes)
	delete(m.Metadata, stoppedKey)
	delete(m.Metadata, baselineKey)
	isUnchangedModel := r.From != nil && t.StepsDone() == 0 && r.From.UnfinishedNote() == ""
	if t.Done() || isUnchangedModel {
		r.AtTrainer(t).writeBaseline(m)
	} else {
		m.Metadata[stoppedKey] = fmt.Sprintf("%d of %d", t.StepsDone(), t.TotalSteps())
	}
	return m
}

// writeBaseline stores the independent-columns model in m's metadata, for scoring new data.
// It stores nothing if the training examples cannot be read.
func (r *Run) writeBaseline(m *sbn.Model) {
	baseline, err := sbn.Independent(r.Source())
	if err != nil {
		return
	}
	biases := map[string][]float32{}
	for name, tensor := range baseline.Tensors() {
		biases[name] = tensor.Row(nil, 0)
	}
	text, err := json.Marshal(biases)
	if err == nil {
		m.Metadata[baselineKey] = string(text)
	}
}
