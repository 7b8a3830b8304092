// Package replay runs a lesson's experiment for marking. It drives the page's own engine,
// so its readings are the student's wherever it runs as WebAssembly.
package replay

import (
	"errors"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/notebook"
	"example.com/fabialab/app/option"
	"example.com/fabialab/wasm/internal/headless"
	"example.com/fabialab/wasm/internal/wire"
)

// Run plays the experiment of a query to its end. getFile supplies the lab's data and model by name.
func Run(query string, getFile func(name string) ([]byte, error)) notebook.Replay {
	replay, err := play(query, getFile)
	if err != nil {
		return notebook.Replay{Error: err.Error()}
	}
	return replay
}

func play(query string, getFile func(name string) ([]byte, error)) (notebook.Replay, error) {
	experiment, err := link.Parse(query)
	if err != nil {
		return notebook.Replay{}, err
	}
	client, err := headless.New(experiment.Table().Pick("data", "model").Query(), getFile)
	if err != nil {
		return notebook.Replay{}, err
	}
	// Neither the speed nor the guess affects the result, but a secret run waits for a guess.
	query += "&speed=max"
	if experiment.Secret {
		query += "&guess=1"
	}
	if err := client.Dispatch(wire.Intent{Kind: wire.Experiment, Query: query, Lesson: 1}); err != nil {
		return notebook.Replay{}, err
	}
	replay := notebook.Replay{RunKey: client.State.RunKey}
	// No reading depends on the other model families, and fitting them takes longer than the run.
	if err := client.Dispatch(wire.Intent{Kind: wire.Set, Values: map[string]*string{"references": new(option.Off)}}); err != nil {
		return notebook.Replay{}, err
	}
	if err := client.PlayToEnd(); err != nil {
		return notebook.Replay{}, err
	}
	for index := range client.State.Runs {
		frame := client.Frame(index)
		if frame.Status != wire.Done {
			return notebook.Replay{}, errors.New(frame.Summary)
		}
		replay.Runs = append(replay.Runs, frame.Readings)
	}
	return replay, nil
}
