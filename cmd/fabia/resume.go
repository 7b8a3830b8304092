package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/input"
	"example.com/fabialab/app/run"
)

// filesKey is the metadata key under which a checkpoint records the absolute paths of its run's files.
// Finished models are shared, so they omit it.
const filesKey = "files"

// isOwnCheckpoint reports whether saved, which may be nil, is a checkpoint that the train command wrote.
func isOwnCheckpoint(saved *run.SavedModel) bool {
	return saved != nil && saved.Metadata[filesKey] != ""
}

// loadResumedModel reads the file that --resume names, or returns nil without that flag. It sets the flags that locate the data.
func (c *trainCommand) loadResumedModel(cmd *cobra.Command) (*run.SavedModel, error) {
	if c.resumePath == "" {
		return nil, nil
	}
	saved, err := readModel(c.resumePath)
	if err != nil {
		return nil, err
	}
	if isOwnCheckpoint(saved) {
		return saved, c.inheritCheckpointFlags(cmd, saved)
	}
	for _, name := range []string{"layers", "as", "text", "type", "codebook", "id", "label", "frequency"} {
		if cmd.Flags().Changed(name) {
			return nil, fmt.Errorf("--%s does not go with --resume: the model has its layers and its columns", name)
		}
	}
	return saved, c.defaultToModelData(cmd, saved)
}

// inheritCheckpointFlags restores every setting, since a resumed run must equal an uninterrupted one. Only paths may differ.
func (c *trainCommand) inheritCheckpointFlags(cmd *cobra.Command, saved *run.SavedModel) error {
	if !saved.HasConfig {
		return fmt.Errorf("%s is a checkpoint with invalid settings", c.resumePath)
	}
	recorded := input.Source{Config: saved.Config}
	if err := recorded.LocationTable().ParseQuery(saved.Metadata[filesKey]); err != nil {
		return err
	}
	for _, flag := range c.FullTable().Omit("data") {
		if !cmd.Flags().Changed(flag.Name) {
			continue
		}
		requested := recorded
		_ = requested.FullTable().Set(flag.Name, flag.String()) // the flag has validated it
		if !requested.Equal(recorded.Config) {
			return fmt.Errorf("%s is a run with %s %q, which cannot change before it is finished",
				c.resumePath, flag.Name, recorded.FullTable().Values()[flag.Name])
		}
	}
	return inheritFlags(cmd, c.FullTable(), recorded.FullTable())
}

// loadResumedRun is loadRun for a checkpoint or a finished model.
func (c *trainCommand) loadResumedRun(cmd *cobra.Command, saved *run.SavedModel) (*input.Run, error) {
	data, err := c.loadData(saved.Model, false)
	if err != nil {
		return nil, err
	}
	if !isOwnCheckpoint(saved) {
		recorded := input.Source{Config: saved.ConfigFor(c.Data, data.Hashes)}
		if err := inheritFlags(cmd, c.FullTable(), recorded.FullTable()); err != nil {
			data.Close()
			return nil, err
		}
	}
	r, err := c.openRun(data, saved)
	if errors.Is(err, run.ErrDataMismatch) {
		return nil, fmt.Errorf("%s was trained on other data than %s now holds", c.resumePath, c.Data)
	}
	return r, err
}
