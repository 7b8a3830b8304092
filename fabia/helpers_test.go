package fabia_test

import (
	"testing"

	"example.com/fabialab/assets"
	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

func newTestTrainer(t testing.TB, data dataset.Source, o fabia.Options) *fabia.Trainer {
	t.Helper()
	trainer, err := fabia.New(data, o)
	if err != nil {
		t.Fatal(err)
	}
	return trainer
}

func finishRun(t testing.TB, trainer *fabia.Trainer) *fabia.Trainer {
	t.Helper()
	if err := trainer.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return trainer
}

func runTraining(t testing.TB, data dataset.Source, o fabia.Options) *fabia.Trainer {
	t.Helper()
	return finishRun(t, newTestTrainer(t, data, o))
}

func takeSteps(t testing.TB, trainer *fabia.Trainer, steps int) {
	t.Helper()
	for range steps {
		if err := trainer.Step(); err != nil {
			t.Fatal(err)
		}
	}
}

func generateData(t testing.TB, o dataset.SyntheticOptions) *dataset.Set {
	t.Helper()
	data, _, err := dataset.Synthetic(o)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func openAssets(t testing.TB, name string) (train, test *dataset.Set) {
	t.Helper()
	train, test, err := assets.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	return train, test
}

func newOptions(steps int, layers ...int) fabia.Options {
	o := fabia.Defaults()
	o.Steps = steps
	o.Layers = layers
	return o
}

func computeScore(t testing.TB, trainer *fabia.Trainer) fabia.Score {
	t.Helper()
	s, err := trainer.Score(0)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func countUnits(m *sbn.Model) int { return prose.Sum(m.Widths()) }
