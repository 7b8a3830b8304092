package session

import (
	"fmt"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
	"example.com/fabialab/wasm/internal/state"
	"example.com/fabialab/wasm/internal/wire"
)

// computeRunKey hashes all that decides the results of s. Files count by their contents,
// so the key is the same after a reload, and for the same examples dropped or packed.
func (c *controller) computeRunKey(s state.State) (string, error) {
	text := fmt.Appendln(nil, s.Sweep, s.Sizes, s.Folds, s.Repeats)
	for _, spec := range s.ListRuns() {
		dataHash, err := c.files.getHash(spec.Files.Data)
		if err != nil {
			return "", err
		}
		modelHash, err := c.files.getHash(spec.Files.Model)
		if err != nil {
			return "", err
		}
		config := spec.Config
		if !config.IsBuiltIn() {
			config.Data = run.OwnData
			config.Reading = run.Reading{}
		}
		text = fmt.Appendln(text, config.Key(), dataHash, modelHash)
	}
	return computeShortHash(text), nil
}

// listExperimentKeys returns the run key that each experiment would have if it were started now.
// It leaves out those that cannot be started.
func (c *controller) listExperimentKeys(request wire.ExperimentQueries) (map[string]string, error) {
	keys := map[string]string{}
	for name, query := range request.Queries {
		patch, err := link.ParsePatch(query)
		if err != nil {
			continue
		}
		started, err := c.state.Reduce(state.StartExperiment{Patch: patch, IsPreview: request.OwnLessons}, 0)
		if err != nil || started.CheckFiles() != nil || !started.HasPackFiles() {
			continue
		}
		keys[name], err = c.computeRunKey(started)
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}
