package dataset_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"example.com/fabialab/dataset"
)

// numbered returns n documents sorted into two classes. Each one's only count is its place, from 1.
func numbered(n int) *dataset.Set {
	set := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Counts, Columns: 1}}
	for i := range n {
		set.Rows = append(set.Rows, dataset.Row{{Value: uint16(i + 1)}})
		set.Labels = append(set.Labels, strconv.Itoa(9+2*i/n))
		set.IDs = append(set.IDs, strconv.Itoa(i+1))
	}
	return set
}

func draw(t *testing.T, set *dataset.Set, n int, seed uint64, position int64) (indices []int) {
	t.Helper()
	rows := make([]dataset.Row, n)
	if err := set.Draw(rows, seed, position); err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		indices = append(indices, int(row[0].Value))
	}
	return indices
}

func TestDrawVisitsEachRowOnceAPassFromAnyPosition(t *testing.T) {
	for _, n := range []int{1, 2, 3, 64, 65, 1000} {
		set := numbered(n)
		all := draw(t, set, 2*n, 7, 0)
		for pass := range slices.Chunk(all, n) {
			if len(slices.Compact(slices.Sorted(slices.Values(pass)))) != n {
				t.Errorf("a pass over %d rows repeats one", n)
			}
		}
		if !slices.Equal(draw(t, set, n, 7, int64(n/2)), all[n/2:n/2+n]) {
			t.Errorf("resuming %d rows gives another sequence", n)
		}
		if n > 3 && (slices.Equal(all[:n], all[n:]) || slices.Equal(all, draw(t, set, 2*n, 8, 0))) {
			t.Errorf("the order of %d rows ignores the pass or the seed", n)
		}
	}
	if err := numbered(0).Draw(make([]dataset.Row, 1), 0, 0); !errors.Is(err, dataset.ErrEmpty) {
		t.Errorf("got %v", err)
	}
}

func TestBatchesOfASortedSetAreWellMixed(t *testing.T) {
	const n = 50_000
	const batch = 100
	variance := 0.0
	for rows := range slices.Chunk(draw(t, numbered(n), n, 1, 0), batch) {
		early := len(slices.DeleteFunc(rows, func(index int) bool { return index > n/2 }))
		variance += math.Pow(float64(early)-batch/2, 2) / (n / batch)
	}
	if binomial := batch / 4.0; math.Abs(variance/binomial-1) > 0.25 {
		t.Errorf("a class's count in a batch has variance %.1f, expected %.1f", variance, binomial)
	}
}

func TestSubsetsKeepLabelsAndIDsWithTheirRows(t *testing.T) {
	set := numbered(1000)
	train, test := set.Split(0.2, 1)
	for expected, subset := range map[int]*dataset.Set{
		800: train, 200: test, 7: set.Head(7), 1000: set.Sample(5000, 1), 50: set.Sample(50, 1), 500: set.OfClasses("10"),
	} {
		if subset.Len() != expected {
			t.Errorf("%d rows, expected %d", subset.Len(), expected)
		}
		for i, row := range subset.Rows {
			if index := row[0].Value - 1; subset.IDs[i] != set.IDs[index] || subset.Labels[i] != set.Labels[index] {
				t.Fatalf("row %d has id %s and label %s", index, subset.IDs[i], subset.Labels[i])
			}
		}
	}
	if slices.ContainsFunc(test.IDs, func(id string) bool { return slices.Contains(train.IDs, id) }) {
		t.Error("a row is in both parts")
	}
	if held := test.OfClasses("9").Len(); held < 75 || held > 125 || !slices.Equal(set.Classes(), []string{"9", "10"}) {
		t.Errorf("%d of 200 test rows are of the first of %v", held, set.Classes())
	}
	if train, test := numbered(2).Split(0.1, 1); train.Len() != 1 || test.Len() != 1 {
		t.Errorf("2 rows split into %d and %d", train.Len(), test.Len())
	}
}

func TestSplitWordsLosesNothing(t *testing.T) {
	set := &dataset.Set{
		Schema: dataset.Schema{Kind: dataset.Counts, Columns: 3},
		Rows:   []dataset.Row{{{0, 500}, {2, 500}}, nil, {{1, 1}}},
	}
	observed, scored := set.SplitWords(1)
	held := scored.Rows[0]
	seen := observed.Rows[0]
	if held[0].Value+held[1].Value != 200 || held[0].Value+seen[0].Value != 500 || held[1].Value+seen[1].Value != 500 ||
		held[0].Value < 75 || held[0].Value > 125 {
		t.Errorf("observed %v, scored %v", seen, held)
	}
	if !reflect.DeepEqual(observed.Rows[1:], set.Rows[1:]) || !reflect.DeepEqual(scored.Rows[1:], []dataset.Row{nil, nil}) {
		t.Errorf("observed %v, scored %v", observed.Rows, scored.Rows)
	}
}

func TestMeansLeaveOutMissingCells(t *testing.T) {
	set := &dataset.Set{
		Schema: dataset.Schema{Kind: dataset.Binary, Columns: 2},
		Rows:   []dataset.Row{{{0, dataset.On}, {1, dataset.Missing}}, {{1, 51}}},
	}
	if got := set.Means(); !slices.Equal(got, []float64{0.5, 0.2}) {
		t.Errorf("got %v", got)
	}
}

func TestValidateRefusesContradictions(t *testing.T) {
	for name, spoil := range map[string]func(*dataset.Schema){
		"kind":    func(s *dataset.Schema) { s.Kind = "real" },
		"columns": func(s *dataset.Schema) { s.Columns = dataset.MaxColumns + 1 },
		"names":   func(s *dataset.Schema) { s.Names = []string{"a"} },
		"scale":   func(s *dataset.Schema) { s.Scale = -1 },
		"negative": func(s *dataset.Schema) {
			s.Width = -2
			s.Height = -2
		},
		"overflow": func(s *dataset.Schema) {
			s.Width = 4
			s.Height = math.MaxInt/2 + 2
		},
		"fields":       func(s *dataset.Schema) { s.Fields = make([]dataset.Field, 3) },
		"role":         func(s *dataset.Schema) { s.Fields = []dataset.Field{{}, {}, {}, {}, {Role: "weight"}} },
		"word numbers": func(s *dataset.Schema) { s.WordNumbers = []int{0, 2, 2, 3} },
	} {
		schema := dataset.Schema{Kind: dataset.Binary, Columns: 4}
		if err := schema.Validate(); err != nil {
			t.Fatal(err)
		}
		spoil(&schema)
		if schema.Validate() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
