package export

import (
	"bytes"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"testing"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// captureCSV returns the records that write produces.
func captureCSV(t *testing.T, write func(io.Writer) error) [][]string {
	t.Helper()
	var file bytes.Buffer
	if err := write(&file); err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(&file)
	reader.FieldsPerRecord = -1
	records, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func TestCodesHaveEveryRowAndTheTruePosterior(t *testing.T) {
	// The recognition network is all zeros, so it gives 0.5 for every row.
	m := sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: 2}, []int{1})
	m.Gen[0].Weight.SetRow(0, []float32{3, 3})
	const rowCount = chunkRows + 10
	const last = rowCount - 1
	set := &dataset.Set{Schema: m.Schema, Rows: make([]dataset.Row, rowCount), IDs: make([]string, rowCount), Labels: make([]string, rowCount)}
	set.Rows[last] = dataset.Row{{Column: 0, Value: dataset.On}, {Column: 1, Value: dataset.Missing}}
	set.IDs[0] = "=1+1"
	set.Labels[0] = "-1"
	set.IDs[last] = "a,\"b\"\nc"
	set.Labels[last] = " @SUM(A1)"
	records := captureCSV(t, func(w io.Writer) error { return WriteCodes(w, m, run.Config{}, run.Data{Set: set}, CodeOptions{}) })
	if len(records) != rowCount+1 || !slices.Equal(records[0], []string{"id", "label", "bound", "h1_1"}) {
		t.Fatalf("%d records under %v", len(records), records[0])
	}
	names := slices.Concat(records[1][:2], records[rowCount][:2])
	if !slices.Equal(names, []string{"'=1+1", "-1", set.IDs[last], "' @SUM(A1)"}) {
		t.Errorf("got names %q", names)
	}
	likelihoodOn := 1 / (1 + math.Exp(-3))
	expected := likelihoodOn / (likelihoodOn + 0.5) // Bayes' rule, without the missing cell
	actual, err := strconv.ParseFloat(records[rowCount][3], 64)
	if err != nil || math.Abs(actual-expected) > 1e-4 {
		t.Errorf("the posterior is %v, expected %v (%v)", actual, expected, err)
	}
}
