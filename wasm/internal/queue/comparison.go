package queue

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/link"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/render"
	"example.com/fabialab/app/run"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

func newComparison(progress compare.Progress, summary string) *wire.Comparison {
	return &wire.Comparison{
		Summary: summary, Finished: progress.Done, Runs: progress.Total, Complete: progress.Done == progress.Total, Charts: map[string]render.Chart{},
	}
}

func newScore(row compare.Row) wire.Score {
	return wire.Score{
		Units: row.UnitCount(), Examples: row.TrainExamples, Seconds: row.Seconds, TrainBound: row.TrainELBO, TestBound: row.TestELBO,
		TestLogLikelihood: row.TestLogLikelihood, AIC: row.AIC, BIC: row.BIC, GFIC: row.GFIC, Evidence: row.Evidence, CV: row.CV, Marginal: row.Marginal,
	}
}

func (q *Queue) describeSweep(result compare.SweepResult, main *run.Run) *wire.Comparison {
	c := newComparison(result.Progress, result.Summary())
	c.Title = result.Title()
	c.Charts["bench"] = result.Chart()
	c.Total = result.SizeCount
	c.Chosen = result.Chosen()
	if result.Main != nil {
		c.Main = new(newScore(*result.Main))
	}
	c.Best = map[string]float64{}
	for _, curve := range result.Curves {
		if curve.Best != nil {
			c.Best[curve.Key] = curve.Best.Value
		}
	}
	isOverWidths := result.Kind == run.SweepWidths
	if isOverWidths {
		c.Choices = q.choices.addSweep(q.plan, main, result)
		c.Total-- // Scores leaves out the baseline, which has no units
	} else {
		c.Charts["bench-sizes"] = result.SizeChart()
	}
	for _, row := range result.Rows {
		if !isOverWidths || row.UnitCount() > 0 {
			c.Scores = append(c.Scores, newScore(row))
		}
	}
	return c
}

// A choiceHistory holds each criterion's choice by number of examples, for each set of sweeps that differ in that alone.
type choiceHistory map[string]map[int]map[string]int

// addSweep records the choices of result, and returns them beside those from other numbers of examples.
func (h choiceHistory) addSweep(plan *Plan, main *run.Run, result compare.SweepResult) *wire.Choices {
	config := main.Config
	config.Limit = 0
	key := fmt.Sprint(plan.files, config.Key(), plan.page.Comparison)
	if h[key] == nil {
		h[key] = map[int]map[string]int{}
	}
	chosenByCount := h[key]
	chosenByCount[result.ExampleCount] = result.Chosen()

	table := new(wire.Choices)
	for _, curve := range result.Curves {
		table.Criteria = append(table.Criteria, wire.Criterion{Key: curve.Key, Name: curve.Name, Pen: curve.Color})
	}
	availableCount := main.AvailableCount()
	for _, count := range listOfferedCounts(slices.Sorted(maps.Keys(chosenByCount)), result.ExampleCount, availableCount) {
		sample := wire.Sample{Examples: count, Limit: strconv.Itoa(count), Present: count == result.ExampleCount, Chosen: chosenByCount[count]}
		if count == availableCount {
			sample.Limit = option.All
		}
		table.Samples = append(table.Samples, sample)
	}
	return table
}

const maxOfferedCounts = 5

// listOfferedCounts returns a few numbers of examples: the current one, those tried, all available, and round ones.
// availableCount is 0 for generated data, which has no limit.
func listOfferedCounts(triedCounts []int, currentCount, availableCount int) []int {
	var offered []int
	for _, count := range slices.Concat([]int{currentCount}, triedCounts, []int{availableCount, 300, 1000, 100, 3000, 30}) {
		isAvailable := count > 0 && (count <= availableCount || availableCount == 0)
		if isAvailable && len(offered) < maxOfferedCounts && !slices.Contains(offered, count) {
			offered = append(offered, count)
		}
	}
	slices.Sort(offered)
	return offered
}

func (q *Queue) describeRepeats(result compare.RepeatsResult, main *run.Run, s *player.State, key heatmapKey) *wire.Comparison {
	c := newComparison(result.Progress, result.Summary())
	c.Charts["repeats"] = result.Chart()
	c.Repeats = &wire.Repeats{Recurring: len(result.RecurringUnits())}
	if c.Complete && result.BestSeed != main.Seed {
		best := link.Default()
		best.Config = main.WithSeed(result.BestSeed)
		// A control's new seed would otherwise drop the mid-run changes, which the repeats share.
		names := []string{"seed", "changes", "model"}
		if main.IsGenerated() {
			names = append(names, "split")
		}
		c.Repeats.Better = best.Table().Pick(names...).Values()
	}
	c.Heatmap, c.Charts["heatmap"] = q.describeHeatmap(result, s, key)
	return c
}
