package main

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

// targetELBO is the test ELBO on the built-in digits at which time to quality is measured.
const targetELBO = -101.5

// timeRun measures the seconds inside the steps of a whole run.
func timeRun(data dataset.Source, options fabia.Options) measurement {
	return func() float64 {
		trainer := must(fabia.New(data, options))
		check(trainer.Run(context.Background()))
		return trainer.Elapsed().Seconds()
	}
}

// findTargetStep returns the first multiple of 25 steps at which the default run reaches targetELBO.
func findTargetStep() int {
	_, test := loadMNIST()
	trainer := newMNISTTrainer(fabia.Defaults())
	for trainer.Model().Evaluate(test.Rows, sbn.EvalOptions{}).Bound.Mean < targetELBO {
		if trainer.Done() {
			panic(fmt.Sprintf("the default run ended below the target ELBO %v", targetELBO))
		}
		runSteps(trainer, 25)
	}
	return trainer.StepsDone()
}

func benchmarkJobs() prose.Table {
	train, _ := loadMNIST()
	smallTable, _, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{4}, Visible: 25, Examples: 500, Seed: 1})
	check(err)
	oneThread := fabia.Defaults()
	allThreads := fabia.Defaults()
	allThreads.Threads = runtime.NumCPU()
	targetStep := findTargetStep()
	timeToTarget := func(options fabia.Options) measurement {
		return func() float64 {
			trainer := newMNISTTrainer(options)
			runSteps(trainer, targetStep)
			return trainer.Elapsed().Seconds()
		}
	}
	table := prose.Table{{"Run", "One thread, s", "All threads, s"}}
	addRow := func(name string, sides ...measurement) {
		times := measureInterleaved(sides...)
		table.AddRow("%s|%.2f|%.2f", name, times[0], times[1])
	}
	addRow("The default run", timeRun(train, oneThread), timeRun(train, allThreads))
	addRow(fmt.Sprintf("Until its test ELBO is %.1f, at step %d", targetELBO, targetStep), timeToTarget(oneThread), timeToTarget(allThreads))
	addRow("A table of 500 x 25", timeRun(smallTable, oneThread), timeRun(smallTable, allThreads))

	busyContext, cancel := context.WithCancel(context.Background())
	defer cancel()
	for range runtime.NumCPU() {
		check(exec.CommandContext(busyContext, "sh", "-c", "while :; do :; done").Start())
	}
	addRow("The default run, with a busy loop for each core", timeRun(train, oneThread), timeRun(train, allThreads))
	return table
}

func benchmarkScaling() prose.Table {
	table := prose.Table{{"Ten times the", "Seconds", "Ratio", "MB of state", "Ratio"}}
	var baseSeconds, baseMegabytes float64
	for i, c := range []struct {
		name                                        string
		rowCount, fieldCount, levelCount, unitCount int
	}{
		{"(usual)", 2000, 20, 5, 400},
		{"Rows", 20_000, 20, 5, 400},
		{"Fields", 2000, 200, 5, 400},
		{"Levels", 2000, 20, 50, 400},
		{"Units", 2000, 20, 5, 4000},
	} {
		data := generateCategories(c.rowCount, c.fieldCount, c.levelCount)
		options := fabia.Defaults()
		options.Layers = []int{c.unitCount}
		options.Steps = 500
		seconds := measureInterleaved(timeRun(data, options))[0]
		megabytes := float64(must(fabia.New(data, options)).Snapshot().Bytes()) / 1e6
		if i == 0 {
			baseSeconds = seconds
			baseMegabytes = megabytes
		}
		table.AddRow("%s|%.2f|%.1fx|%.1f|%.1fx", c.name, seconds, seconds/baseSeconds, megabytes, megabytes/baseMegabytes)
	}
	return table
}
