package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/input"
	"example.com/fabialab/internal/prose"
)

// repeatsResult holds what --repeats adds to a result.
type repeatsResult struct {
	Repeats []compare.Repeat `json:"repeats"`
	// Seed is that of the saved run, and Units are its units.
	Seed    uint64               `json:"seed"`
	Units   []compare.Recurrence `json:"units"`
	Control *compare.Repeat      `json:"control,omitempty"`
	Summary string               `json:"summary"`
}

// trainRepeats trains several seeds, and saves the finished run with the best evidence, even after an interrupt.
func (c *trainCommand) trainRepeats(cmd *cobra.Command, r *input.Run, store *modelStore) (*trainResult, error) {
	ctx, stop := newSignalContext()
	defer stop()
	repeats := compare.NewRepeats(r.Run, c.comparison.Repeats)
	var best compare.Finished
	lookup, runErr := c.runTasks(ctx, cmd, r, repeats.Tasks(), func(finished compare.Finished) {
		if finished.IsBetterThan(best) {
			best = finished
		}
	})
	if ctx.Err() != nil {
		runErr = errInterrupted
	}
	stop()
	if best.Trainer == nil {
		return nil, runErr
	}
	r.Run = best.Run
	r.Threads = c.threads
	if err := store.saveModel(r.ExportModel(best.Trainer).Save); err != nil {
		return nil, errors.Join(runErr, err)
	}
	summary := repeats.Result(lookup, r.Seed)
	if runErr != nil {
		return nil, fmt.Errorf("%w; %s has the best of the %s that finished", runErr, store.path, prose.FormatPlural(len(summary.Runs), "run"))
	}
	result, err := c.measureResult(r, best.Trainer, store.path)
	if err != nil {
		return nil, err
	}
	result.repeatsResult = &repeatsResult{summary.Runs, r.Seed, summary.Units, summary.Control, summary.Summary()}
	return result, nil
}

func (r *repeatsResult) printText() {
	table := prose.Table{{"Seed", "Layers", "Test log-likelihood", "Evidence", "Against the best", fmt.Sprint("Units shared with seed ", r.Seed)}}
	for _, repeat := range r.Repeats {
		verdict := "as good"
		switch {
		case repeat.Seed == r.Seed:
			verdict = "best"
		case repeat.IsPoorerOptimum:
			verdict = fmt.Sprintf("poorer by %.0f nats", repeat.EvidenceDeficit)
		}
		testScore := ""
		if repeat.TestLogLikelihood != 0 {
			testScore = prose.FormatScore(repeat.TestLogLikelihood)
		}
		table = append(table, []string{
			fmt.Sprint(repeat.Seed), prose.FormatWidths(repeat.Layers), testScore, prose.FormatScore(repeat.Evidence), verdict, strconv.Itoa(repeat.SharedUnits),
		})
	}
	printf("%s\n\n%s\nSeed %d is saved:\n\n", r.Summary, table, r.Seed)
}
