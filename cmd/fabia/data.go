package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/input"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

// dataFlags holds the flags that describe a command's data and run.
type dataFlags struct {
	input.Source
	threads int
	// readLimits defaults to what the machine's memory allows.
	readLimits  read.Limits
	keepRecords bool
}

func (f *dataFlags) newLoader() input.Loader {
	return input.Loader{Source: f.Source, KeepRecords: f.keepRecords, Read: f.readFile}
}

// readFile reads a user's file with a progress bar, and prints the reader's report.
func (f *dataFlags) readFile(path string, o read.Options) (*read.Data, error) {
	bar := newProgress()
	o.Limits = cmp.Or(f.readLimits, getReadLimits())
	o.Progress = bar.newCounter("reading " + filepath.Base(path))
	data, err := read.Path(path, o)
	bar.clear()
	if err != nil {
		return nil, err
	}
	if err := checkNotOverwritten(data.Paths); err != nil {
		return nil, err
	}
	if o.Like != nil {
		data.Report.Preview = nil
	}
	printNote("%s", strings.TrimSpace(data.Report.String()))
	return data, nil
}

// loadData loads what --data and --test name. Files are read with m's schema, unless m is nil.
func (f *dataFlags) loadData(m *sbn.Model, inMemory bool) (*input.Data, error) {
	return f.newLoader().LoadData(m, inMemory)
}

// loadRun loads the data and opens a new run on it. The caller closes the run.
func (f *dataFlags) loadRun() (*input.Run, error) {
	data, err := f.loadData(nil, false)
	if err != nil {
		return nil, err
	}
	return f.openRun(data, nil)
}

// openRun opens a run that resumes saved, or a new one if saved is nil, and prints its split. It closes data after an error.
func (f *dataFlags) openRun(data *input.Data, saved *run.SavedModel) (*input.Run, error) {
	r, err := f.newLoader().OpenRun(data, run.OpenOptions{Model: saved, Resume: true, Limits: getTrainingLimits(), Threads: f.threads})
	if err != nil {
		data.Close()
		return nil, err
	}
	if r.Caveat != "" {
		printNote("%s", r.Caveat)
	}
	if !r.NoTest {
		noteMissingPerplexity(r.Test, r.Words)
	}
	printNote("Data: %s, %s to train on and %s to test, %s", f.DataName(),
		prose.FormatPlural(r.Source().Len(), "example"), prose.FormatCount(r.Test.Len()), prose.FormatPlural(r.Test.Columns, "column"))
	return r, nil
}

func noteMissingPerplexity(documents *dataset.Set, words input.HeldOutWords) {
	if documents.Kind == dataset.Counts && words.Scored == nil {
		printNote("There is no perplexity: the documents are too short to hold any words out.")
	}
}

// defaultToModelData sets --data, unless it was given, to the built-in data that saved was trained on.
func (f *dataFlags) defaultToModelData(cmd *cobra.Command, saved *run.SavedModel) error {
	switch {
	case cmd.Flags().Changed("data"):
	case !saved.HasConfig:
		return errors.New("give --data: the model does not record how it was trained")
	case !saved.Config.IsBuiltIn():
		return fmt.Errorf("give --data: the model was trained on %q", saved.Config.Data)
	default:
		f.Data = saved.Config.Data
	}
	return nil
}
