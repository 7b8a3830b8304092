package fabia_test

import (
	"fmt"
	"testing"

	"example.com/fabialab/fabia"
)

// BenchmarkRun times runs on the shipped digits. Profile it to see where a step's time goes.
func BenchmarkRun(b *testing.B) {
	digits, _ := openAssets(b, "mnist")
	for _, run := range []struct {
		name   string
		method fabia.Method
		layers []int
		steps  int
	}{
		{"nvil-200", fabia.NVIL, []int{200}, 1000},
		{"nvil-500", fabia.NVIL, []int{500}, 1000},
		{"nvil-deep", fabia.NVIL, []int{200, 200, 200}, 1000},
		{"default", fabia.FABIA, nil, 0},
	} {
		for _, threads := range []int{1, 2} {
			b.Run(fmt.Sprintf("%s/threads=%d", run.name, threads), func(b *testing.B) {
				o := fabia.Defaults()
				o.Method = run.method
				o.Layers = run.layers
				o.Steps = run.steps
				o.Threads = threads
				for b.Loop() {
					trainer := runTraining(b, digits, o)
					b.ReportMetric(trainer.Elapsed().Seconds()*1000/float64(trainer.StepsDone()), "ms/step")
				}
			})
		}
	}
}
