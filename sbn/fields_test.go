package sbn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/sbn"
)

func TestSampledRowsAreValidAndFollowTheModel(t *testing.T) {
	const draws = 30_000
	m := exact.NewRandomModelOf(exact.NewSurveySchema(), []int{2}, 1)
	rows := map[string]dataset.Row{}
	counts := map[string]float64{}
	set := &dataset.Set{Schema: m.Schema}
	expected := make([]float64, m.Schema.Columns)
	for _, sample := range mustSucceed(m.Sample(draws, 1, nil)) {
		name := fmt.Sprint(sample.Example)
		rows[name] = sample.Example
		set.Rows = append(set.Rows, sample.Example)
		counts[name]++
		for column, mean := range sample.Visible {
			expected[column] += float64(mean) / draws
		}
	}
	if err := set.Validate(); err != nil {
		t.Fatal(err)
	}
	for name, row := range rows {
		expected := draws * math.Exp(exact.ComputeLogLikelihood(m, row))
		assertNear(t, "the count of "+name, counts[name], expected, 4.5*math.Sqrt(expected)+2)
	}
	for column, mean := range set.Means() {
		assertNear(t, "a column's expected value", expected[column], mean, 0.01)
	}
}

// Fields of many sizes fill several blocks and panels, with some values missing.
func TestAWideMixedTableMatchesEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var (
		fields []dataset.Field
		values []float64
	)
	for i := range 150 {
		levels := 3 + random.IntN(9)
		field := dataset.Field{Name: fmt.Sprint(i), Type: dataset.BinaryField}
		value := []float64{float64(random.IntN(2))}
		switch i % 3 {
		case 1:
			field.Type = dataset.OrderedField
			field.Categories = make([]string, levels)
			value[0] = float64(1 + random.IntN(levels))
		case 2:
			field.Type = dataset.CategoryField
			field.Categories = make([]string, levels)
			value = make([]float64, levels)
			value[random.IntN(levels)] = 1
		}
		if random.IntN(10) == 0 {
			value = slices.Repeat([]float64{math.NaN()}, len(value))
		}
		fields = append(fields, field)
		values = append(values, value...)
	}
	data, err := dataset.FromDense(slices.Repeat([][]float64{values}, 2000), dataset.TableSchema(fields...))
	if err != nil {
		t.Fatal(err)
	}
	m := exact.NewRandomModelOf(data.Schema, []int{2}, 3)
	actual := m.Evaluate(data.Rows, sbn.EvalOptions{}).Bound
	assertNear(t, "the bound", actual.Mean, exact.ComputeELBO(m, data.Rows[0]), 4*actual.StdErr+0.05)
}

func TestIndependentFieldsHaveTheirEntropy(t *testing.T) {
	var rows [][]float64
	for i := range 6000 {
		kind := make([]float64, 3)
		kind[min(i%4, 2)] = 1
		rows = append(rows, slices.Concat([]float64{float64(1 + i%5), float64(i % 2)}, kind, []float64{float64(1 + 2*(i%2)), math.NaN()}))
	}
	data, err := dataset.FromDense(rows, exact.NewSurveySchema())
	if err != nil {
		t.Fatal(err)
	}
	m, err := sbn.Independent(data)
	if err != nil {
		t.Fatal(err)
	}
	assertNear(t, "the bound", m.Evaluate(data.Rows, sbn.EvalOptions{}).Bound.Mean, -math.Log(5)-math.Ln2-1.5*math.Ln2-math.Ln2, 1e-3)
	if actual := m.Parameters(); actual != 4+1+2+2+1 {
		t.Errorf("actual %d free parameters", actual)
	}
}

func TestZeroTemperatureSamplesFollowTheLayerAbove(t *testing.T) {
	m := exact.NewRandomModel(dataset.Binary, 3, []int{3, 1}, 1)
	topOn := 0.0
	samples := mustSucceed(m.SampleAt(0, 2000, 1, nil))
	for _, sample := range samples {
		logits := m.Bias(1)
		for unit, weight := range m.Weights(sbn.Unit{Layer: 2}) {
			if sample.Hidden[1][0] {
				logits[unit] += weight
			}
			if sample.Hidden[0][unit] != (logits[unit] > 0) {
				t.Fatalf("actual states %v for the logits %v", sample.Hidden, logits)
			}
		}
		if sample.Hidden[1][0] {
			topOn += 1.0 / 2000
		}
	}
	assertNear(t, "the top unit's share", topOn, 1/(1+math.Exp(-float64(m.Bias(2)[0]))), 0.04)
}
