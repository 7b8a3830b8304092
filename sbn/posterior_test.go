package sbn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/fabialab/assets"
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/sbn"
)

// computeClampedMean returns the mean of f under p(h | example, clamps), by the independent enumeration.
func computeClampedMean(c exact.Case, clamped map[sbn.Unit]bool, f func(exact.State) float64) float64 {
	indicate := func(s exact.State) float64 {
		for unit, isOn := range clamped {
			if (s.Hidden[unit.Layer-1][unit.ID] == 1) != isOn {
				return 0
			}
		}
		return 1
	}
	joint := exact.ComputePosteriorMean(c.Model, c.Example, func(s exact.State) float64 { return indicate(s) * f(s) })
	return joint / exact.ComputePosteriorMean(c.Model, c.Example, indicate)
}

// listClamps returns no clamp, one in the first layer and one in the top layer.
func listClamps(m *sbn.Model) []map[sbn.Unit]bool {
	if m.Depth() == 0 {
		return []map[sbn.Unit]bool{nil}
	}
	return []map[sbn.Unit]bool{nil, {{Layer: 1, ID: 1}: true}, {{Layer: m.Depth(), ID: 0}: false, {Layer: 1, ID: 2}: true}}
}

func assertPosterior(t *testing.T, c exact.Case, clamped map[sbn.Unit]bool, posterior sbn.Posterior, tolerance float64) {
	t.Helper()
	for layer, width := range c.Model.Widths() {
		for unit := range width {
			if _, isClamped := clamped[sbn.Unit{Layer: layer + 1, ID: unit}]; isClamped && !posterior.Exact {
				continue // Condition sets these after the sampler
			}
			expected := computeClampedMean(c, clamped, func(s exact.State) float64 { return s.Hidden[layer][unit] })
			assertNear(t, c.Name+": a unit's probability", float64(posterior.Probabilities[layer][unit]), expected, tolerance)
		}
	}
	for column, field := range c.Model.Schema.LearnedFields() {
		if field.Type != dataset.OrderedField {
			expected := computeClampedMean(c, clamped, func(s exact.State) float64 { return s.Below[0][column] })
			assertNear(t, c.Name+": a column's mean", float64(posterior.Means[column]), expected, tolerance)
		}
	}
}

func TestConditionMatchesEnumeration(t *testing.T) {
	for _, c := range exact.ListCases() {
		for _, clamped := range listClamps(c.Model) {
			posterior := mustSucceed(c.Model.Condition(c.Example, sbn.ConditionOptions{Clamped: clamped}))
			assertPosterior(t, c, clamped, posterior, 1e-4)
			assertNear(t, c.Name+": ln p(row)", posterior.LogLikelihood, exact.ComputeLogLikelihood(c.Model, c.Example), 1e-4)
			assertNear(t, c.Name+": the ELBO", posterior.ELBO, exact.ComputeELBO(c.Model, c.Example), 1)
			if !posterior.Exact {
				t.Errorf("%s: the posterior is not exact", c.Name)
			}
			assertPosterior(t, c, clamped, sbn.ConditionByGibbs(c.Model, c.Example, sbn.ConditionOptions{Clamped: clamped}), 0.02)
		}
	}
}

func TestInferAndLogLikelihoodAreExact(t *testing.T) {
	for _, c := range exact.ListCases() {
		rows := slices.Repeat([]dataset.Row{c.Example}, 1100) // more than one chunk
		inference := c.Model.Infer(rows, sbn.EvalOptions{})[1099]
		for layer, chances := range inference.Chances {
			for unit, chance := range chances {
				expected := computeClampedMean(c, nil, func(s exact.State) float64 { return s.Hidden[layer][unit] })
				assertNear(t, c.Name+": a unit's probability", float64(chance), expected, 1e-4)
			}
		}
		likelihood := mustSucceed(c.Model.LogLikelihood(rows, sbn.EvalOptions{}))
		assertNear(t, c.Name+": the log-likelihood", likelihood.Mean, exact.ComputeLogLikelihood(c.Model, c.Example), 1e-4)
		if !inference.Exact || !likelihood.Exact || len(inference.Chances) != c.Model.Depth() {
			t.Errorf("%s: the results are not marked as exact", c.Name)
		}
	}
}

func TestCompletionsFollowThePosterior(t *testing.T) {
	const count = 3000
	for _, c := range []exact.Case{exact.ListCases()[3], exact.ListCases()[6]} {
		clamped := listClamps(c.Model)[1]
		posterior := mustSucceed(c.Model.Condition(c.Example, sbn.ConditionOptions{Clamped: clamped, CompletionCount: count}))
		completed := &dataset.Set{Schema: c.Model.Schema}
		var topFrequency float64
		for _, completion := range posterior.Completions {
			completed.Rows = append(completed.Rows, completion.Example)
			if completion.Hidden[c.Model.Depth()-1][0] {
				topFrequency += 1.0 / count
			}
		}
		mustPass(completed.Validate())
		assertNear(t, "a top unit's frequency", topFrequency, float64(posterior.Probabilities[c.Model.Depth()-1][0]), 0.03)
		observedMeans := (&dataset.Set{Schema: c.Model.Schema, Rows: []dataset.Row{c.Example}}).Means()
		for column, mean := range completed.Means() {
			if slices.Contains(c.Example, dataset.Cell{Column: uint16(column), Value: dataset.Missing}) {
				assertNear(t, "a missing column's mean", mean, float64(posterior.Means[column]), 0.03)
			} else {
				assertNear(t, "an observed column's mean", mean, observedMeans[column], 1e-9)
			}
		}
	}
}

func TestDecodeMatchesSamples(t *testing.T) {
	for _, c := range exact.ListCases() {
		sample := mustSucceed(c.Model.Sample(1, 1, nil))[0]
		code := make([]float32, c.Model.Width(1))
		for unit := range code {
			if sample.Hidden[0][unit] {
				code[unit] = 1
			}
		}
		for column, mean := range mustSucceed(c.Model.Decode(code)) {
			assertNear(t, c.Name, float64(mean), float64(sample.Visible[column]), 1e-4)
		}
	}
}

// maskRows replaces each cell of binary rows by Missing with probability ½.
func maskRows(rows []dataset.Row, columnCount int) (masked []dataset.Row) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, row := range rows {
		var cells dataset.Row
		for column := range uint16(columnCount) {
			on := dataset.Cell{Column: column, Value: dataset.On}
			if random.IntN(2) == 0 {
				cells = append(cells, dataset.Cell{Column: column, Value: dataset.Missing})
			} else if slices.Contains(row, on) {
				cells = append(cells, on)
			}
		}
		masked = append(masked, cells)
	}
	return masked
}

// The recognition weights are random, so the sampler gets no help from its start.
func TestGibbsMatchesExactPosteriorWithHalfMissing(t *testing.T) {
	for _, c := range []struct {
		columnCount int
		widths      []int
		deviation   float64
	}{{20, []int{4, 1}, 2}, {30, []int{10, 5}, 1}, {30, []int{10, 5}, 3}, {30, []int{14}, 4}, {100, []int{12}, 3}} {
		m := exact.NewRandomModel(dataset.Binary, c.columnCount, c.widths, 1)
		for layer := range c.widths {
			m.Randomize(layer+1, c.deviation, 1)
		}
		rows := maskRows(sampleRows(m, 30), c.columnCount)
		expected := m.Infer(rows, sbn.EvalOptions{})
		var errors []float64
		for row, chances := range sbn.InferByGibbs(m, rows, sbn.EvalOptions{}) {
			exactChances := slices.Concat(expected[row].Chances...)
			for unit, chance := range slices.Concat(chances...) {
				errors = append(errors, math.Abs(float64(chance-exactChances[unit])))
			}
		}
		slices.Sort(errors)
		assertNear(t, fmt.Sprint(c, ": the 99th percentile of the errors"), errors[len(errors)*99/100], 0, 0.05)
	}
}

// newPaddedModel returns m with units added to layer 1 that have no effect, until it cannot be enumerated.
func newPaddedModel(m *sbn.Model, width int) *sbn.Model {
	padded := m.Clone()
	for id := m.Width(1); id < width; id++ {
		mustPass(padded.Add(1, []int{id}))
	}
	return padded
}

// These models are large enough for examples to share the chains of a query.
func TestLargeModelsMatchTheirEnumerablePart(t *testing.T) {
	for _, kind := range []dataset.Kind{dataset.Binary, dataset.Counts} {
		small := exact.NewRandomModel(kind, 600, []int{2}, 1)
		large := newPaddedModel(small, 100)
		rows := sampleRows(small, 7)
		if kind == dataset.Binary {
			rows = maskRows(rows, 600)
		}
		inferences := large.Infer(rows, sbn.EvalOptions{})
		for row, expected := range small.Infer(rows, sbn.EvalOptions{}) {
			for unit, chance := range expected.Chances[0] {
				assertNear(t, string(kind), float64(inferences[row].Chances[0][unit]), float64(chance), 0.15)
			}
		}
		if moved := large.Infer(rows[5:], sbn.EvalOptions{Threads: 2}); inferences[5].Exact || !reflect.DeepEqual(moved[0].Chances, inferences[5].Chances) {
			t.Errorf("%s: a row's code is marked as exact, or depends on its index", kind)
		}
	}
}

func TestGibbsThreadsDoNotChangeResults(t *testing.T) {
	c := exact.ListCases()[6]
	m := newPaddedModel(c.Model, 16)
	rows := append(sampleRows(m, 10), c.Example)
	if !reflect.DeepEqual(m.Infer(rows, sbn.EvalOptions{Threads: 1}), m.Infer(rows, sbn.EvalOptions{Threads: 3})) {
		t.Error("the results differ")
	}
}

func TestClampingExplainsAway(t *testing.T) {
	small := sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: 1}, []int{2})
	small.Gen[0].Bias.SetRow(0, []float32{-6})
	small.Gen[1].Bias.SetRow(0, []float32{-3, -3})
	*small.Gen[0].Weight.At(0, 0) = 12
	*small.Gen[0].Weight.At(1, 0) = 12
	row := dataset.Row{{Column: 0, Value: dataset.On}}
	for _, m := range []*sbn.Model{small, newPaddedModel(small, 20)} {
		free := mustSucceed(m.Condition(row, sbn.ConditionOptions{}))
		clamped := mustSucceed(m.Condition(row, sbn.ConditionOptions{Clamped: map[sbn.Unit]bool{{Layer: 1}: true}, CompletionCount: 1}))
		assertNear(t, "either cause", float64(free.Probabilities[0][1]), 0.5, 0.04)
		assertNear(t, "the clamped cause", float64(clamped.Probabilities[0][0]), 1, 0)
		assertNear(t, "the other cause", float64(clamped.Probabilities[0][1]), 0.048, 0.005)
		if !clamped.Completions[0].Hidden[0][0] {
			t.Error("a completion ignores the clamp")
		}
	}
}

// BenchmarkCondition answers one clamp on a network of the size that the default run ends with.
func BenchmarkCondition(b *testing.B) {
	_, test, err := assets.Open("mnist")
	mustPass(err)
	m := exact.NewRandomModelOf(test.Schema, []int{130, 45, 13, 4, 2}, 1)
	m.Randomize(1, 0.3, 1)
	for b.Loop() {
		mustSucceed(m.Condition(test.Rows[0], sbn.ConditionOptions{Clamped: map[sbn.Unit]bool{{Layer: 1}: true}, CompletionCount: 10}))
	}
}
