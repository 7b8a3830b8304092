package compare

import (
	"testing"

	"example.com/fabialab/app/run"
)

func assertNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openGenerated(c run.Config) (*run.Run, error) { return run.Open(c, run.Data{}, run.OpenOptions{}) }

// prepareRun returns the main run and the comparison of a query for synthetic data.
func prepareRun(t testing.TB, query string) (*run.Run, run.Comparison) {
	t.Helper()
	var config run.Config
	var comparison run.Comparison
	table := append(config.Table(run.NativeLimits), comparison.Table(run.NativeLimits)...)
	table.Reset()
	assertNoError(t, table.ParseQuery("data=synthetic&"+query))
	r, err := openGenerated(config)
	assertNoError(t, err)
	assertNoError(t, PrepareSweep(r, comparison))
	return r, comparison
}

func planSweep(t testing.TB, query string) *Sweep {
	t.Helper()
	sweep, err := NewSweep(prepareRun(t, query))
	assertNoError(t, err)
	return sweep
}

func mustRunAll(t testing.TB, tasks []Task, workerCount int) Lookup {
	t.Helper()
	lookup, err := RunAll(t.Context(), tasks, workerCount, openGenerated, func(Finished) {})
	assertNoError(t, err)
	return lookup
}
