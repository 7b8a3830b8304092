package reproduce

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
)

func (c runConfig) String() string {
	return fmt.Sprintf("%s_%s_rate%g_steps%d_seed%d", c.Method, prose.FormatWidths(c.Layers), c.Rate, c.Steps, c.Seed)
}

// getRun returns the run of config: from memory, from RunDirectory, or by training.
// The result may be a longer run, of which the requested one is a prefix: NVIL's steps do not depend
// on the planned length, and only NVIL is requested at several lengths.
func (s *Study) getRun(config runConfig) (*runRecord, error) {
	index := slices.IndexFunc(s.finishedRuns, func(record *runRecord) bool { return record.contains(config) })
	if index >= 0 {
		return s.finishedRuns[index], nil
	}
	record, err := s.loadOrTrain(config)
	if err != nil {
		return nil, err
	}
	s.finishedRuns = append(s.finishedRuns, record)
	last := record.lastPoint()
	s.Log("%s: %s after %.1f s, validation score %.1f", config, prose.FormatWidths(last.Layers), last.CPUSeconds, last.ValidScore)
	return record, nil
}

// contains reports whether r starts with the run of config.
func (r *runRecord) contains(config runConfig) bool {
	config.Steps = max(config.Steps, r.Config.Steps)
	return config.String() == r.Config.String()
}

func (s *Study) loadOrTrain(config runConfig) (*runRecord, error) {
	if s.RunDirectory == "" {
		return s.train(config)
	}
	inputHash, err := s.hashInputs()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(s.RunDirectory, fmt.Sprintf("%s_%s.json", config, inputHash))
	record, err := readRecord(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return record, err
	}
	if err := os.MkdirAll(s.RunDirectory, 0o777); err != nil {
		return nil, err
	}
	record, err = s.train(config)
	if err != nil {
		return nil, err
	}
	content, err := json.Marshal(record)
	if err != nil {
		return nil, err
	}
	return record, os.WriteFile(path, content, 0o666)
}

func readRecord(path string) (*runRecord, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var record runRecord
	if err := json.Unmarshal(content, &record); err != nil || len(record.Curve) == 0 {
		return nil, fmt.Errorf("%s is not a complete run record; delete it to train that run again", path)
	}
	return &record, nil
}

// hashInputs identifies the data and the options that a runConfig does not hold.
func (s *Study) hashInputs() (string, error) {
	sources := []dataset.Source{s.Train, s.Valid, s.Test}
	if s.hasWordCounts() {
		sources = append(sources, s.Observed, s.Scored)
	}
	inputs := []any{s.Options.Batch, s.Options.Prior, s.Options.BinarizeOnce, s.Options.Seed}
	for _, source := range sources {
		hash, err := dataset.Hash(source)
		if err != nil {
			return "", err
		}
		inputs = append(inputs, hash)
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendln(nil, inputs...))), nil
}
