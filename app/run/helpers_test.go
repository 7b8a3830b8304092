package run

import (
	"strconv"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
)

func assertNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// mustParseConfig also accepts the settings that only a model file records.
func mustParseConfig(t testing.TB, query string) Config {
	t.Helper()
	c := DefaultConfig()
	assertNoError(t, c.recordTable().ParseQuery(query))
	return c
}

func mustOpen(t testing.TB, c Config, data Data, o OpenOptions) *Run {
	t.Helper()
	r, err := Open(c, data, o)
	assertNoError(t, err)
	return r
}

func mustTrain(t testing.TB, query string, data Data) (*Run, *fabia.Trainer) {
	t.Helper()
	r := mustOpen(t, mustParseConfig(t, query), data, OpenOptions{})
	trainer, err := r.NewTrainer()
	assertNoError(t, err)
	assertNoError(t, trainer.Run(t.Context()))
	return r, trainer
}

// newSortedSet returns 100 examples of each of four classes, sorted by class.
func newSortedSet() *dataset.Set {
	set := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: 1}, Rows: make([]dataset.Row, 400)}
	for i := range set.Rows {
		set.Labels = append(set.Labels, strconv.Itoa(i/100))
		set.IDs = append(set.IDs, strconv.Itoa(i))
	}
	return set
}
