package sbn_test

import (
	"io"
	"math"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/sbn"
)

func getError[T any](_ T, err error) error { return err }

func TestInvalidRowsReturnErrors(t *testing.T) {
	valid := exact.ListCases()[5].Example
	for name, row := range map[string]dataset.Row{
		"too wide":          append(valid[:len(valid):len(valid)], dataset.Cell{Column: 900, Value: dataset.On}),
		"descending":        {valid[1], valid[0], valid[2], valid[3]},
		"level too high":    {{Column: 0, Value: 6}, valid[1], valid[2], valid[3]},
		"no level at all":   nil,
		"two levels of one": {valid[0], {Column: 2, Value: dataset.On}, valid[2], valid[3]},
	} {
		for _, widths := range [][]int{{2}, {20}} {
			m := exact.NewRandomModelOf(exact.NewSurveySchema(), widths, 1)
			rows := []dataset.Row{valid, row, valid}
			inferences := m.Infer(rows, sbn.EvalOptions{})
			if inferences[0].Err != nil || len(inferences[2].Chances) != 1 {
				t.Errorf("%s: the valid rows were not inferred", name)
			}
			evaluation := m.Evaluate(rows, sbn.EvalOptions{})
			if !math.IsNaN(evaluation.Bound.Mean) {
				t.Errorf("%s: the ELBO is %g, expected NaN", name, evaluation.Bound.Mean)
			}
			for call, err := range map[string]error{
				"Evaluate":      evaluation.Err,
				"Infer":         inferences[1].Err,
				"Recognize":     m.Recognize(rows, sbn.EvalOptions{})[1].Err,
				"LogLikelihood": getError(m.LogLikelihood(rows, sbn.EvalOptions{})),
				"PredictLevels": getError(m.PredictLevels(rows, sbn.EvalOptions{})),
				"Complete":      getError(m.Complete(row, 0)),
				"NewTable":      getError(sbn.NewTable(m.Schema, rows)),
				"Independent":   getError(sbn.Independent(&dataset.Set{Schema: m.Schema, Rows: rows})),
			} {
				if err == nil {
					t.Errorf("%s: %s returned no error", name, call)
				}
			}
		}
	}
}

func TestInvalidArgumentsReturnErrors(t *testing.T) {
	m := exact.NewRandomModel(dataset.Binary, 4, []int{3, 2}, 1)
	words := exact.NewRandomModel(dataset.Counts, 4, []int{3}, 1)
	invalid := sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: -100}, []int{2, -1})
	rows := []dataset.Row{nil}
	table := mustSucceed(sbn.NewTable(m.Schema, rows))
	withNaN := m.Clone()
	*withNaN.Gen[0].Bias.At(0, 0) = float32(math.NaN())
	for name, err := range map[string]error{
		"negative count":         getError(m.Sample(-1, 0, nil)),
		"NaN temperature":        getError(m.SampleAt(math.NaN(), 1, 0, nil)),
		"negative Samples":       m.Evaluate(rows, sbn.EvalOptions{Samples: -1}).Err,
		"negative completions":   getError(m.Condition(nil, sbn.ConditionOptions{CompletionCount: -1})),
		"no rows":                getError(m.LogLikelihood(nil, sbn.EvalOptions{})),
		"scored word too high":   getError(words.Perplexity(rows, []dataset.Row{{{Column: 99, Value: 1}}}, sbn.EvalOptions{})),
		"short code":             getError(m.Decode([]float32{1})),
		"code out of range":      getError(m.Decode([]float32{0, 2, 0})),
		"Keep layer":             m.Keep(3, nil),
		"Keep position":          m.Keep(1, []int{3}),
		"Keep order":             m.Keep(1, []int{1, 1}),
		"Fold position":          m.Fold(1, -1, sbn.Substitute{}),
		"Fold substitute":        m.Fold(1, 0, sbn.Substitute{Other: 7}),
		"Add layer":              m.Add(4, []int{0}),
		"Add ID":                 m.Add(1, []int{2}),
		"nil source":             getError(sbn.Independent(nil)),
		"sample invalid schema":  getError(invalid.Sample(1, 0, nil)),
		"infer invalid schema":   invalid.Infer(rows, sbn.EvalOptions{})[0].Err,
		"save invalid schema":    invalid.Save(io.Discard),
		"fit nil":                getError(table.Fit(nil, sbn.FitOptions{})),
		"fit other columns":      getError(table.Fit(words, sbn.FitOptions{})),
		"fit too wide":           getError(table.Fit(sbn.New(m.Schema, []int{15}), sbn.FitOptions{})),
		"fit NaN":                getError(table.Fit(withNaN, sbn.FitOptions{})),
		"fit negative precision": getError(table.Fit(m, sbn.FitOptions{WeightPrecision: -1})),
		"fit short precisions":   getError(table.Fit(m, sbn.FitOptions{WeightPrecisions: [][]float32{{1}}})),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	for _, layer := range []int{-1, 3} {
		if m.Width(layer) != 0 || m.Bias(layer) != nil || m.Patterns(layer) != nil || m.IDs(layer) != nil {
			t.Errorf("layer %d does not exist, but has units", layer)
		}
	}
	if results := invalid.Infer(nil, sbn.EvalOptions{}); len(results) != 0 {
		t.Errorf("no rows gave %d results", len(results))
	}
}
