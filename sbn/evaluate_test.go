package sbn_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/sbn"
)

func TestEvaluateMatchesEnumeration(t *testing.T) {
	for _, c := range exact.ListCases() {
		t.Run(c.Name, func(t *testing.T) {
			single := c.Model.Evaluate(slices.Repeat([]dataset.Row{c.Example}, 20_000), sbn.EvalOptions{})
			assertNear(t, "the bound", single.Bound.Mean, exact.ComputeELBO(c.Model, c.Example), 4*single.Bound.StdErr+1e-4)
			assertNear(t, "the likelihood from one draw", single.LogLikelihood.Mean, single.Bound.Mean, 1e-9)

			many := c.Model.Evaluate(slices.Repeat([]dataset.Row{c.Example}, 20), sbn.EvalOptions{Samples: 20_000})
			assertNear(t, "the likelihood", many.LogLikelihood.Mean, exact.ComputeLogLikelihood(c.Model, c.Example), 4*many.LogLikelihood.StdErr+1e-4)
			assertNear(t, "its standard error", many.LogLikelihood.StdErr, 0, 0.05)
		})
	}
}

func TestPerplexityMatchesEnumeration(t *testing.T) {
	m := exact.NewRandomModel(dataset.Counts, 5, []int{3, 2}, 1)
	observed := []dataset.Row{{{Column: 1, Value: 2}}, {}, {{Column: 4, Value: 1}}}
	scored := []dataset.Row{{{Column: 0, Value: 2}, {Column: 3, Value: 1}}, {{Column: 2, Value: 1}}, {}}
	var logProbability float64
	for document, cells := range scored {
		for _, cell := range cells {
			predicted := exact.ComputeRecognitionMean(m, observed[document], func(s exact.State) float64 { return s.Below[0][cell.Column] })
			logProbability += float64(cell.Value) * math.Log(predicted)
		}
	}
	actual, err := m.Perplexity(observed, scored, sbn.EvalOptions{Samples: 20_000})
	if err != nil {
		t.Fatal(err)
	}
	expected := math.Exp(-logProbability / 4)
	assertNear(t, "the perplexity", actual, expected, 0.02*expected)
	if _, err := m.Perplexity(observed, scored[:2], sbn.EvalOptions{}); err == nil {
		t.Error("documents that do not pair up were accepted")
	}
}

func TestRecognizeMatchesEnumeration(t *testing.T) {
	for _, c := range exact.ListCases() {
		actual := c.Model.Recognize([]dataset.Row{c.Example}, sbn.EvalOptions{Samples: 20_000})[0]
		assertNear(t, c.Name+": the bound", actual.Bound, exact.ComputeELBO(c.Model, c.Example), 0.1)
		for l, probabilities := range actual.Chances {
			for unit, probability := range probabilities {
				expected := exact.ComputeRecognitionMean(c.Model, c.Example, func(s exact.State) float64 { return s.Hidden[l][unit] })
				assertNear(t, c.Name+": a unit's probability", float64(probability), expected, 0.01)
			}
		}
	}
}

func TestCompleteMatchesThePosterior(t *testing.T) {
	m := exact.NewRandomModel(dataset.Binary, 4, []int{3}, 7)
	observed := dataset.Cell{Column: 0, Value: dataset.On}
	masked := dataset.Row{observed, {Column: 2, Value: dataset.Missing}}
	expected := math.Exp(exact.ComputeLogLikelihood(m, dataset.Row{observed, {Column: 2, Value: dataset.On}}) - exact.ComputeLogLikelihood(m, masked))
	assertNear(t, "the missing cell's probability", float64(mustSucceed(m.Complete(masked, 1))[2]), expected, 1e-4)
}

func TestGreyExamplesAreBinarizedDeterministicallyWithoutBias(t *testing.T) {
	const columns = 4000
	m := sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: columns}, nil)
	m.Gen[0].Bias.SetRow(0, slices.Repeat([]float32{1}, columns)) // so that each cell on adds one nat
	var grey dataset.Row
	for column := range uint16(columns) {
		grey = append(grey, dataset.Cell{Column: column, Value: dataset.On / 5})
	}
	results := m.Infer([]dataset.Row{nil, grey, grey}, sbn.EvalOptions{Seed: 3})
	assertNear(t, "the share of cells on", (results[1].Bound-results[0].Bound)/columns, 0.2, 0.025)
	assertNear(t, "the bound of the same example", results[2].Bound, results[1].Bound, 0)
}

func TestRepeatedGreyRowsAreNotCopiesOfOneDraw(t *testing.T) {
	data, err := dataset.FromDense(slices.Repeat([][]float64{{0.8, 0.8, 0.2}}, 4000), dataset.Schema{})
	if err != nil {
		t.Fatal(err)
	}
	m, err := sbn.Independent(data)
	if err != nil {
		t.Fatal(err)
	}
	assertNear(t, "the bound", m.Evaluate(data.Rows, sbn.EvalOptions{}).Bound.Mean, 3*(0.8*math.Log(0.8)+0.2*math.Log(0.2)), 0.05)
}

func TestCodesDoNotDependOnTheirIndex(t *testing.T) {
	for _, c := range exact.ListCases() {
		codes := c.Model.Infer(slices.Repeat([]dataset.Row{c.Example}, 12), sbn.EvalOptions{Samples: 20})
		if !reflect.DeepEqual(codes[0], codes[11]) {
			t.Errorf("%s: the first row has %v, and the last %v", c.Name, codes[0], codes[11])
		}
	}
}

func TestThreadsDoNotChangeResults(t *testing.T) {
	for _, c := range exact.ListCases() {
		examples := slices.Repeat([]dataset.Row{c.Example}, 300)
		one := sbn.EvalOptions{Samples: 7, Threads: 1}
		three := sbn.EvalOptions{Samples: 7, Threads: 3}
		if !reflect.DeepEqual(c.Model.Infer(examples, one), c.Model.Infer(examples, three)) {
			t.Errorf("%s: the results differ", c.Name)
		}
	}
}
