package statesum

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset"
)

// newMixedTable returns random rows of binary, category and ordered fields, with a fifth of the values missing.
func newMixedTable(random *rand.Rand) *Table {
	var fields []dataset.Field
	for index := range 18 {
		field := dataset.Field{Name: strconv.Itoa(index), Type: []dataset.FieldType{dataset.BinaryField, dataset.CategoryField, dataset.OrderedField}[index%3]}
		if field.Type != dataset.BinaryField {
			field.Categories = []string{"a", "b", "c"}
		}
		fields = append(fields, field)
	}
	schema := dataset.TableSchema(fields...)
	rows := make([]dataset.Row, 3000)
	for index := range rows {
		for column, field := range schema.LearnedFields() {
			level := random.IntN(3)
			switch {
			case random.IntN(5) == 0:
				for offset := range field.Width() {
					rows[index] = append(rows[index], dataset.Cell{Column: uint16(column + offset), Value: dataset.Missing})
				}
			case field.Type == dataset.CategoryField:
				rows[index] = append(rows[index], dataset.Cell{Column: uint16(column + level), Value: dataset.On})
			case field.Type == dataset.OrderedField:
				rows[index] = append(rows[index], dataset.Cell{Column: uint16(column), Value: uint16(1 + level)})
			case level == 0:
				rows[index] = append(rows[index], dataset.Cell{Column: uint16(column), Value: dataset.On})
			}
		}
	}
	return NewTable(schema, rows)
}

func TestImportanceSamplingMatchesEnumeration(t *testing.T) {
	const unitCount = 5
	random := rand.New(rand.NewPCG(1, 2))
	table := newMixedTable(random)
	enumerated := NewModel(table, GetUnitSpace(unitCount), GetUnitSpace(2), GetUnitSpace(0))
	sampled := NewModel(table, NewChainSpace(unitCount), GetUnitSpace(2), GetUnitSpace(0))
	for index := range sampled.Parameters {
		sampled.Parameters[index] = 0.7 * random.NormFloat64()
	}
	evaluate := func(evaluator Evaluator) (logLikelihood float64, gradient, fisher []float64) {
		gradient = slices.Clone(sampled.Parameters)
		fisher = slices.Clone(gradient)
		logLikelihood, err := evaluator.Differentiate(sampled.Parameters, gradient)
		if err != nil {
			t.Fatal(err)
		}
		evaluator.ComputeCurvature(Curvature{fisher, slices.Clone(fisher)})
		return logLikelihood, gradient, fisher
	}
	chain := NewChain(enumerated, table, nil)
	expected, expectedGradient, expectedFisher := evaluate(chain)

	sampler := &ImportanceSampler{Codes: slices.Repeat(Codes{slices.Repeat([]float32{0.5}, table.DistinctCount)}, unitCount)}
	for range 4 {
		next, err := NewImportanceSampler(sampled, table, sampler.Codes, random, nil)
		if err != nil {
			t.Fatal(err)
		}
		sampler = next
	}
	actual, gradient, fisher := evaluate(sampler)
	// The logarithm of an unbiased estimate is biased low, the more so for a posterior as diffuse as this one.
	if bias := (actual - expected) / table.SumWeights(); bias < -0.05 || bias > 0 {
		t.Errorf("the log-likelihood is off by %.3f nats a row (standard error %.3f)", bias, sampler.EstimateError()/table.SumWeights())
	}
	for name, pair := range map[string][2][]float64{
		"gradient": {gradient, expectedGradient}, "curvature": {fisher, expectedFisher},
		"counts": {slices.Concat(sampler.CountUnits()...), slices.Concat(chain.CountUnits()...)},
	} {
		if relativeError := floats.Distance(pair[0], pair[1], 2) / floats.Norm(pair[1], 2); !(relativeError < 0.04) {
			t.Errorf("the relative error of the %s is %.3f, expected below 0.04", name, relativeError)
		}
	}
}
