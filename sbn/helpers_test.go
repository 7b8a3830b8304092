package sbn_test

import (
	"math"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

func mustPass(err error) {
	if err != nil {
		panic(err)
	}
}

func mustSucceed[T any](value T, err error) T {
	mustPass(err)
	return value
}

func assertNear(t *testing.T, name string, actual, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= tolerance) {
		t.Errorf("%s is %.6g, expected %.6g ± %.2g", name, actual, expected, tolerance)
	}
}

func sampleRows(m *sbn.Model, count int) (rows []dataset.Row) {
	for _, sample := range mustSucceed(m.Sample(count, 1, nil)) {
		rows = append(rows, sample.Example)
	}
	return rows
}
