package main

import (
	"bytes"
	"context"

	"example.com/fabialab/bench/workload"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

func newMNISTTrainer(options fabia.Options) *fabia.Trainer {
	train, _ := loadMNIST()
	return must(fabia.New(train, options))
}

// runSteps takes stepCount steps, or fewer if the run ends.
func runSteps(trainer *fabia.Trainer, stepCount int) {
	for i := 0; i < stepCount && !trainer.Done(); i++ {
		check(trainer.Step())
	}
}

// timeSteps measures the median seconds of a trainer's next steps.
func timeSteps(trainer *fabia.Trainer, stepCount int) measurement {
	return func() float64 {
		times := make([]float64, stepCount)
		for i := range times {
			times[i] = measureSeconds(func() { check(trainer.Step()) })
		}
		return computeMedian(times)
	}
}

func benchmarkPruning() prose.Table {
	const timedSteps = 30
	pruned := newMNISTTrainer(fabia.Defaults())
	runSteps(pruned, pruned.TotalSteps()-timedSteps**roundCount)
	// The other network is trained too, because a step's cost depends on how many units are on.
	options := pruned.Options()
	options.Layers = pruned.Model().Widths()
	options.Shrinkage = fabia.Off
	created := newMNISTTrainer(options)
	runSteps(created, pruned.StepsDone())

	_, test := loadMNIST()
	timeEvaluation := func(trainer *fabia.Trainer) measurement {
		return func() float64 {
			return measureSeconds(func() { trainer.Model().Evaluate(test.Rows, sbn.EvalOptions{Samples: 5}) })
		}
	}
	table := prose.Table{{workload.FormatWidths(options.Layers), "Pruned, ms", "Created, ms", "Ratio"}}
	addRow := func(name string, sides ...measurement) {
		times := measureInterleaved(sides...)
		table.AddRow("%s|%.3f|%.3f|%.2fx", name, 1000*times[0], 1000*times[1], times[0]/times[1])
	}
	addRow("A step", timeSteps(pruned, timedSteps), timeSteps(created, timedSteps))
	addRow("An evaluation of 2,000 pictures, 5 samples each", timeEvaluation(pruned), timeEvaluation(created))
	return table
}

func benchmarkLongRun() prose.Table {
	// Adam's second moment of a blank pixel needs some 80,000 steps to decay into the denormals.
	const (
		earlyStep  = 200
		lateStep   = 100_000
		timedSteps = 100
	)
	table := prose.Table{{"Method", "After 200 steps, ms", "After 100,000, ms", "Ratio"}}
	for _, method := range []fabia.Method{fabia.FABIA, fabia.NVIL} {
		options := fabia.Options{Method: method, Layers: []int{32}, Batch: 10, Shrinkage: fabia.Off, Rate: 0.001, Steps: 10 * lateStep}
		early := newMNISTTrainer(options)
		runSteps(early, earlyStep)
		late := newMNISTTrainer(options)
		runSteps(late, lateStep)
		times := measureInterleaved(timeSteps(early, timedSteps), timeSteps(late, timedSteps))
		table.AddRow("%s|%.4f|%.4f|%.2fx", method, 1000*times[0], 1000*times[1], times[1]/times[0])
	}
	return table
}

func benchmarkInference() prose.Table {
	trainer := newMNISTTrainer(fabia.Defaults())
	check(trainer.Run(context.Background()))
	model := trainer.Model()
	var file bytes.Buffer
	check(model.Save(&file))
	_, test := loadMNIST()

	table := prose.Table{{workload.FormatWidths(model.Widths()), "ms"}}
	addRow := func(name string, job func()) {
		table.AddRow("%s|%.1f", name, 1000*measureInterleaved(func() float64 { return measureSeconds(job) })[0])
	}
	addRow("The ELBO of 2,000 pictures", func() { model.Evaluate(test.Rows, sbn.EvalOptions{}) })
	addRow("The log-likelihood of 200 pictures, K = 1,000", func() { model.Evaluate(test.Rows[:200], sbn.EvalOptions{Samples: 1000}) })
	addRow("The same on two threads", func() { model.Evaluate(test.Rows[:200], sbn.EvalOptions{Samples: 1000, Threads: 2}) })
	addRow("Sampling 10,000 pictures", func() { must(model.Sample(10_000, 1, nil)) })
	addRow("Loading the model file", func() { must(sbn.Load(file.Bytes())) })
	return table
}
