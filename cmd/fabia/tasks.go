package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/input"
	"example.com/fabialab/app/run"
	"example.com/fabialab/internal/prose"
)

// runTasks runs a comparison's tasks on r's data with a progress bar: one on each core, unless --threads is given.
func (f *dataFlags) runTasks(ctx context.Context, cmd *cobra.Command, r *input.Run, tasks []compare.Task, onFinish func(compare.Finished)) (compare.Lookup, error) {
	workerCount := runtime.GOMAXPROCS(0)
	switch {
	case r.Loaded.Corpus != nil:
		workerCount = 1 // a corpus on disk has one reader
	case cmd.Flags().Changed("threads"):
		workerCount = f.threads
	}
	printNote("Training %s, %d at a time", prose.FormatPlural(len(tasks), "run"), min(workerCount, len(tasks)))
	bar := newProgress()
	defer bar.clear()
	openRun := func(c run.Config) (*run.Run, error) {
		return run.Open(c, r.Loaded.Data, run.OpenOptions{Limits: r.Limits})
	}
	doneCount := 0
	return compare.RunAll(ctx, tasks, workerCount, openRun, func(finished compare.Finished) {
		doneCount++
		bar.update(float64(doneCount)/float64(len(tasks)), func() string { return fmt.Sprintf("%d of %d runs", doneCount, len(tasks)) })
		onFinish(finished)
	})
}
