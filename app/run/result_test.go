package run

import (
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/exact"
)

func mustReport(t *testing.T, query string, data Data) Result {
	t.Helper()
	r, trainer := mustTrain(t, query, data)
	result, err := r.Result(trainer)
	assertNoError(t, err)
	return result
}

func TestIndependentFieldsScoreTheirEntropy(t *testing.T) {
	var rows [][]float64
	for i := range 1200 {
		row := []float64{float64(i % 2), float64(1 + i/2%4), 0, 0, 0}
		row[2+i/8%3] = 1
		rows = append(rows, row)
	}
	set, err := dataset.FromDense(rows, dataset.TableSchema(
		dataset.Field{Name: "id", Role: dataset.ID},
		dataset.Field{Name: "car", Type: dataset.BinaryField},
		dataset.Field{Name: "size", Type: dataset.OrderedField, Categories: []string{"S", "M", "L", "XL"}},
		dataset.Field{Name: "pet", Type: dataset.CategoryField, Categories: []string{"cat", "dog", "fish"}},
	))
	assertNoError(t, err)
	result := mustReport(t, "data=own&layers=2&batch=20", Data{Set: set, Test: set})
	expected := -math.Log(2 * 4 * 3)
	if math.Abs(result.Baseline-expected) > 1e-3 || result.RowCount != 1200 {
		t.Errorf("the baseline of %d examples is %v, expected %v", result.RowCount, result.Baseline, expected)
	}
	if !slices.Equal(result.Fields, []Field{{"car", "binary"}, {"size", "ordered"}, {"pet", "category"}}) {
		t.Errorf("got fields %v", result.Fields)
	}
	if len(result.Layers) > 0 || len(result.Notes) != 1 || !strings.HasPrefix(result.Notes[0], "No unit was kept: in 1,200 examples") {
		t.Errorf("layers %v have notes %q", result.Layers, result.Notes)
	}
}

func TestNotesWarnOfUnreliableSizes(t *testing.T) {
	for _, c := range []struct {
		query    string
		gain     float64
		expected []string
	}{
		{"steps=20", 1, []string{"too short"}},
		{"steps=1&shrinkage=0", -0.1, []string{"no better than independent"}},
		{"steps=1&shrinkage=0", 1, nil},
	} {
		r, trainer := mustTrain(t, "data=synthetic&limit=200&layers=5&"+c.query, Data{})
		notes := r.Notes(trainer, c.gain)
		if !slices.EqualFunc(notes, c.expected, strings.Contains) {
			t.Errorf("%s: got notes %q", c.query, notes)
		}
	}
}

func TestMetricsOfASmallNetworkMatchEnumeration(t *testing.T) {
	r, trainer := mustTrain(t, "data=synthetic&visible=10&limit=100&layers=3-1&shrinkage=0&steps=100&batch=20", Data{})
	metrics, err := r.Measure(trainer)
	assertNoError(t, err)
	enumerate := func(set *dataset.Set) (mean float64) {
		for _, row := range set.Rows {
			mean += exact.ComputeLogLikelihood(trainer.Model(), row) / float64(set.Len())
		}
		return mean
	}
	const parameterCount = 10*3 + 3*1 + 10 + 3 + 1
	for name, c := range map[string]struct{ actual, expected float64 }{
		"test log-likelihood": {metrics.TestLogLikelihood, enumerate(r.Test)},
		"AIC":                 {metrics.AIC, enumerate(r.Train) - parameterCount/100.0},
		"BIC":                 {metrics.BIC, enumerate(r.Train) - parameterCount*math.Log(100)/200},
	} {
		if math.Abs(c.actual-c.expected) > 1e-4 {
			t.Errorf("%s is %v, expected %v", name, c.actual, c.expected)
		}
	}
	if !metrics.Exact || metrics.Weights != 33 {
		t.Errorf("got %+v", metrics)
	}
}

func TestLargeNetworkIsImportanceSampled(t *testing.T) {
	result := mustReport(t, "data=synthetic&limit=100&layers=40&shrinkage=0&steps=50&batch=20", Data{})
	if result.Exact || result.Gap() <= 0 || result.TrainLogLikelihood <= result.TrainELBO {
		t.Errorf("got %+v", result.Metrics)
	}
}

func TestUnitPenalties(t *testing.T) {
	half := NewUnitMetrics(0.5, 10, 200)
	if half.Uses != 100 || math.Abs(half.GFICPenalty-25.675) > 1e-3 || math.Abs(half.BICPenalty-29.141) > 1e-3 || half.PenaltyPerUse != half.GFICPenalty/100 {
		t.Errorf("got %+v", half)
	}
	if unused := NewUnitMetrics(0, 10, 200); unused.Uses != 1 {
		t.Errorf("an unused unit has %+v", unused)
	}
}

func TestDescribeWeightsCountsTheModelsWeights(t *testing.T) {
	for _, c := range []struct {
		startLayers, layers []int
		inUseCount          int
		expected            string
	}{
		{[]int{10, 10}, []int{4}, 100, "63% fewer weights, 25% of them in use"},
		{[]int{5}, []int{14}, 70, "2.8 times the weights, 5% of them in use"},
		{[]int{20}, []int{20}, 2000, "2,000 weights"},
		{[]int{20}, nil, 0, "no weights"},
	} {
		if actual := DescribeWeights(100, c.startLayers, c.layers, c.inUseCount); actual != c.expected {
			t.Errorf("got %q, expected %q", actual, c.expected)
		}
	}
}
