package sbn_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/sbn"
)

// listTableCases extends exact.Cases by a model whose states fill more than one block.
func listTableCases() []exact.Case {
	cases := exact.ListCases()
	return append(cases, exact.Case{Name: "64 states", Model: exact.NewRandomModelOf(exact.NewSurveySchema(), []int{6, 1}, 9), Example: cases[6].Example})
}

func sumLogLikelihoods(m *sbn.Model, rows []dataset.Row) (sum float64) {
	for _, row := range rows {
		sum += exact.ComputeLogLikelihood(m, row)
	}
	return sum
}

func TestTableMatchesEnumeration(t *testing.T) {
	for _, c := range listTableCases() {
		t.Run(c.Name, func(t *testing.T) {
			rows := append(sampleRows(c.Model, 45), c.Example, c.Example)
			table := mustSucceed(sbn.NewTable(c.Model.Schema, rows))
			logLikelihoods := mustSucceed(table.LogLikelihoods(c.Model))
			marginals := mustSucceed(table.Marginals(c.Model))
			counts := make([]float64, c.Model.Width(1))
			for i, row := range rows {
				assertNear(t, "ln p(row)", logLikelihoods[i], exact.ComputeLogLikelihood(c.Model, row), 2e-4)
				for unit, marginal := range marginals[i] {
					expected := exact.ComputePosteriorMean(c.Model, row, func(s exact.State) float64 { return s.Hidden[0][unit] })
					assertNear(t, "p(on | row)", float64(marginal), expected, 1e-4)
					counts[unit] += expected
				}
			}
			result := mustSucceed(table.Measure(c.Model, sbn.FitOptions{}))
			assertNear(t, "the summed log-likelihood", result.LogLikelihood, sumLogLikelihoods(c.Model, rows), 5e-3)
			for unit, count := range counts {
				assertNear(t, "a unit's count", result.Layers[0].Counts[unit], count, 1e-3)
			}
		})
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	const step = 1.0 / 128
	for _, c := range listTableCases() {
		t.Run(c.Name, func(t *testing.T) {
			rows := append(sampleRows(c.Model, 1), c.Example)
			gradients := mustSucceed(mustSucceed(sbn.NewTable(c.Model.Schema, rows)).Gradient(c.Model)).Tensors()
			for name, tensor := range c.Model.Tensors() {
				rowCount, columnCount := tensor.Dims()
				for i := range rowCount * columnCount {
					parameter := tensor.At(i/columnCount, i%columnCount)
					original := *parameter
					*parameter = original + step
					upper := sumLogLikelihoods(c.Model, rows)
					*parameter = original - step
					lower := sumLogLikelihoods(c.Model, rows)
					*parameter = original
					assertNear(t, name, float64(*gradients[name].At(i/columnCount, i%columnCount)), (upper-lower)/(2*step), 3e-3)
				}
			}
		})
	}
}

func TestFisherMatchesEnumeration(t *testing.T) {
	for _, c := range listTableCases() {
		table := mustSucceed(sbn.NewTable(c.Model.Schema, []dataset.Row{c.Example}))
		for layer, statistics := range mustSucceed(table.Measure(c.Model, sbn.FitOptions{})).Layers {
			for i, fisher := range statistics.Fisher {
				width := c.Model.Width(layer)
				expected := exact.ComputePosteriorMean(c.Model, c.Example, func(s exact.State) float64 {
					return s.Hidden[layer][i/width] * s.Variance[layer][i%width]
				})
				assertNear(t, c.Name, float64(fisher), expected, 1e-4)
			}
		}
	}
}

func newRandomStart(schema dataset.Schema, widths []int, seed uint64) *sbn.Model {
	m := sbn.New(schema, widths)
	for layer := range widths {
		m.Randomize(layer+1, 1, seed)
	}
	return m
}

func TestFitReachesTheTruthsLikelihood(t *testing.T) {
	for _, c := range listTableCases() {
		t.Run(c.Name, func(t *testing.T) {
			table := mustSucceed(sbn.NewTable(c.Model.Schema, append(sampleRows(c.Model, 1000), c.Example)))
			truth := mustSucceed(table.Measure(c.Model, sbn.FitOptions{}))
			var m *sbn.Model
			fit := sbn.FitResult{LogLikelihood: math.Inf(-1)}
			for seed := range uint64(6) {
				start := newRandomStart(c.Model.Schema, c.Model.Widths(), seed)
				result := mustSucceed(table.Fit(start, sbn.FitOptions{}))
				if result.LogLikelihood > fit.LogLikelihood {
					m = start
					fit = result
				}
			}
			if !fit.Converged || fit.LogLikelihood-fit.Penalty < truth.LogLikelihood-truth.Penalty {
				t.Errorf("the fit ends at %.1f after %d evaluations, and the truth has %.1f",
					fit.LogLikelihood-fit.Penalty, fit.Evaluations, truth.LogLikelihood-truth.Penalty)
			}
			assertNear(t, "the reported log-likelihood", fit.LogLikelihood, mustSucceed(table.Measure(m, sbn.FitOptions{})).LogLikelihood, 0.01)
			again := mustSucceed(table.Fit(m, sbn.FitOptions{}))
			assertNear(t, "the log-posterior after a warm start", again.LogLikelihood-again.Penalty, fit.LogLikelihood-fit.Penalty, 0.5)
		})
	}
}

func TestFitOfStateCountsChangesOnlyUpperLayers(t *testing.T) {
	truth := exact.NewRandomModel(dataset.Binary, 20, []int{5, 2}, 1)
	table := mustSucceed(sbn.NewTable(truth.Schema, sampleRows(truth, 500)))
	states := mustSucceed(table.CountStates(truth))
	assertNear(t, "the total count", states.RowCount(), 500, 0.01)
	m := truth.Clone()
	mustSucceed(states.Fit(m, sbn.FitOptions{}))
	if unit := (sbn.Unit{Layer: 1}); !slices.Equal(m.Weights(unit), truth.Weights(unit)) || !slices.Equal(m.Bias(0), truth.Bias(0)) {
		t.Error("the fit changed Gen[0]")
	}
	before := mustSucceed(table.Measure(truth, sbn.FitOptions{}))
	after := mustSucceed(table.Measure(m, sbn.FitOptions{}))
	if after.LogLikelihood-after.Penalty <= before.LogLikelihood-before.Penalty {
		t.Errorf("an M-step took the log-posterior from %.2f to %.2f", before.LogLikelihood-before.Penalty, after.LogLikelihood-after.Penalty)
	}
	if _, err := states.Fit(sbn.New(truth.Schema, []int{4}), sbn.FitOptions{}); err == nil {
		t.Error("a model with another first width was accepted")
	}
}

func TestFitObeysBudgetAndYield(t *testing.T) {
	truth := exact.NewRandomModel(dataset.Binary, 30, []int{10}, 1)
	table := mustSucceed(sbn.NewTable(truth.Schema, sampleRows(truth, 2000)))
	m := newRandomStart(truth.Schema, []int{10}, 1)
	result := mustSucceed(table.Fit(m, sbn.FitOptions{MaxEvaluations: 3}))
	if result.Converged || result.Evaluations != 3 || result.Work != 3*table.EstimateWork(m.Widths()) {
		t.Errorf("a budget of 3 gave converged = %v after %d evaluations and work %d", result.Converged, result.Evaluations, result.Work)
	}
	biases := m.Bias(0)
	errAborted := errors.New("aborted")
	if _, err := table.Fit(m, sbn.FitOptions{Yield: func() error { return errAborted }}); !errors.Is(err, errAborted) || !slices.Equal(biases, m.Bias(0)) {
		t.Errorf("an aborted fit returned %v, or changed the model", err)
	}
}

func TestConcurrentFitsAgree(t *testing.T) {
	truth := exact.NewRandomModelOf(exact.NewSurveySchema(), []int{3, 2}, 1)
	table := mustSucceed(sbn.NewTable(truth.Schema, sampleRows(truth, 300)))
	var results [3]sbn.FitResult
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			results[i] = mustSucceed(table.Fit(newRandomStart(truth.Schema, truth.Widths(), 1), sbn.FitOptions{}))
		})
	}
	group.Wait()
	if !reflect.DeepEqual(results[0], results[1]) || !reflect.DeepEqual(results[0], results[2]) {
		t.Error("fits from one start differ")
	}
}

func TestTableDrawsGreyCellsAsEvaluateDoes(t *testing.T) {
	const missing = dataset.Missing
	for _, c := range []exact.Case{
		{Model: exact.NewRandomModel(dataset.Binary, 5, nil, 1), Example: dataset.Row{{Column: 0, Value: dataset.On}, {Column: 1, Value: missing}, {Column: 2, Value: 99}, {Column: 4, Value: 150}}},
		{Model: exact.NewRandomModelOf(exact.NewSurveySchema(), nil, 1), Example: dataset.Row{{Column: 0, Value: 2}, {Column: 1, Value: 99}, {Column: 3, Value: dataset.On}, {Column: 5, Value: 1}, {Column: 6, Value: 150}}},
	} {
		for rowCount := 1; rowCount < 10; rowCount++ {
			c.Example[len(c.Example)-1].Value++
			rows := slices.Repeat([]dataset.Row{c.Example}, rowCount)
			result := mustSucceed(mustSucceed(sbn.NewTable(c.Model.Schema, rows)).Measure(c.Model, sbn.FitOptions{}))
			assertNear(t, "the mean log-likelihood", result.LogLikelihood/float64(rowCount), c.Model.Evaluate(rows, sbn.EvalOptions{}).Bound.Mean, 1e-4)
		}
	}
}

// BenchmarkFit reports the evaluations of a fit from one random start, and its log-posterior less the
// truth's. That is negative at a poor local optimum.
func BenchmarkFit(b *testing.B) {
	ordered := slices.Repeat([]dataset.Field{{Type: dataset.OrderedField, Categories: make([]string, 5)}}, 25)
	binary := func(columnCount int) dataset.Schema {
		return dataset.Schema{Kind: dataset.Binary, Columns: columnCount}
	}
	for _, c := range []struct {
		name     string
		schema   dataset.Schema
		widths   []int
		rowCount int
		isMasked bool
	}{
		{"small", binary(20), []int{3, 1}, 400, false},
		{"wide", binary(1000), []int{3}, 2000, false},
		{"deep", binary(30), []int{10, 5}, 2000, false},
		{"half missing", binary(50), []int{6}, 2000, true},
		{"ordered", dataset.TableSchema(ordered...), []int{5}, 2000, false},
		{"words", dataset.Schema{Kind: dataset.Counts, Columns: 500}, []int{5}, 2000, false},
	} {
		b.Run(c.name, func(b *testing.B) {
			truth := exact.NewRandomModelOf(c.schema, c.widths, 1)
			truth.Randomize(1, 2, 0)
			rows := sampleRows(truth, c.rowCount)
			if c.isMasked {
				rows = maskRows(rows, c.schema.Columns)
			}
			table := mustSucceed(sbn.NewTable(c.schema, rows))
			expected := mustSucceed(table.Measure(truth, sbn.FitOptions{}))
			var result sbn.FitResult
			for b.Loop() {
				result = mustSucceed(table.Fit(newRandomStart(c.schema, c.widths, 1), sbn.FitOptions{}))
			}
			b.ReportMetric(float64(result.Evaluations), "evaluations")
			b.ReportMetric(result.LogLikelihood-result.Penalty-expected.LogLikelihood+expected.Penalty, "nats")
		})
	}
}
