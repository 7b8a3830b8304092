package kernel

import (
	"math"
	"math/rand/v2"

	"pgregory.net/rapid"
)

func randomMatrix(random *rand.Rand, rows, cols int, deviation float64) Matrix {
	m := NewMatrix(rows, cols)
	for row := range rows {
		for col := range cols {
			*m.At(row, col) = float32(deviation * random.NormFloat64())
		}
	}
	return m
}

func randomStates(random *rand.Rand, rows, cols int, density float64) *States {
	s := &States{}
	s.Reset(rows, cols)
	for row := range rows {
		for col := range cols {
			if random.Float64() < density {
				s.Flip(row, col)
			}
		}
	}
	s.Index()
	return s
}

func assertNear(t rapid.TB, name string, actual, expected []float32) {
	t.Helper()
	for i := range expected {
		if gap := math.Abs(float64(actual[i] - expected[i])); !(gap <= 2e-4*(1+math.Abs(float64(expected[i])))) {
			t.Fatalf("%s: value %d is %v, expected %v", name, i, actual[i], expected[i])
		}
	}
}
