package main

import (
	"github.com/spf13/cobra"

	"example.com/fabialab/app/input"
	"example.com/fabialab/app/run"
)

// modelFlags holds the flags of a command that applies a saved model to examples.
type modelFlags struct{ dataFlags }

// addFlags adds the flags that select the examples, and the named ones of input.Source.FileTable.
func (f *modelFlags) addFlags(cmd *cobra.Command, fileFlags ...string) {
	addFlags(cmd, f.DataTable(run.NativeLimits)...)
	addFlags(cmd, f.FileTable().Pick(fileFlags...)...)
	addFlags(cmd, f.ReadingTable().Pick("ignore", "learn", "encoding")...)
	addFlags(cmd, newThreadsOption(&f.threads))
	data := cmd.Flags().Lookup("data")
	data.Usage = "a file, or a built-in data set's test examples (default: the built-in set that the model learned)"
	data.DefValue = ""
	cmd.Flags().Lookup("limit").Usage = "how many of a file's examples to use"
}

// loadModelAndData reads the model at path, and the data with its schema.
// Built-in data is selected as in the model's run, except where flags are given.
func (f *modelFlags) loadModelAndData(cmd *cobra.Command, path string) (*run.SavedModel, *input.Data, error) {
	saved, err := openModel(path)
	if err != nil {
		return nil, nil, err
	}
	if err := f.defaultToModelData(cmd, saved); err != nil {
		return nil, nil, err
	}
	if f.IsBuiltIn() {
		recorded := saved.ConfigFor(f.Data, run.Hashes{})
		if err := inheritFlags(cmd, f.DataTable(run.NativeLimits), recorded.Table(run.NativeLimits)); err != nil {
			return nil, nil, err
		}
	}
	data, err := f.loadData(saved.Model, true)
	return saved, data, err
}
