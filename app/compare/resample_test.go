package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"example.com/fabialab/dataset"
)

func TestFoldsPartitionTheExamples(t *testing.T) {
	set := &dataset.Set{Rows: make([]dataset.Row, 23)}
	for i := range set.Rows {
		set.IDs = append(set.IDs, fmt.Sprint(10+i))
	}
	var all []string
	for fold := range 5 {
		train, test := splitFold(set, fold, 5, 1)
		if union := slices.Sorted(slices.Values(slices.Concat(train.IDs, test.IDs))); test.Len() < 4 || test.Len() > 5 || !slices.Equal(union, set.IDs) {
			t.Errorf("fold %d holds out %v from %v", fold, test.IDs, train.IDs)
		}
		all = append(all, test.IDs...)
	}
	if slices.Equal(all, set.IDs) || !slices.Equal(slices.Sorted(slices.Values(all)), set.IDs) {
		t.Errorf("the folds hold out %v", all)
	}
}

func countCells(set *dataset.Set) map[dataset.Cell]int {
	counts := map[dataset.Cell]int{}
	for _, cell := range slices.Concat(set.Rows...) {
		counts[cell]++
	}
	return counts
}

func TestShufflingKeepsEachFieldAndRemovesDependence(t *testing.T) {
	schema := dataset.TableSchema(
		dataset.Field{Name: "indoor", Type: dataset.BinaryField},
		dataset.Field{Name: "kind", Type: dataset.CategoryField, Categories: []string{"cat", "dog", "fish"}},
		dataset.Field{Name: "size", Type: dataset.OrderedField, Categories: []string{"small", "fair", "big"}})
	missing := math.NaN()
	set, err := dataset.FromDense(slices.Repeat([][]float64{{1, 1, 0, 0, 1}, {0, 0, 1, 0, 3}, {1, 1, 0, 0, 1}, {missing, missing, missing, missing, 2}}, 500), schema)
	assertNoError(t, err)
	shuffled := shuffleColumns(set, 1)
	assertNoError(t, shuffled.Validate())
	if !maps.Equal(countCells(shuffled), countCells(set)) {
		t.Errorf("the values are %v, not %v", countCells(shuffled), countCells(set))
	}
	// A small indoor cat was every other row, and should now be one in eight.
	if cats := shuffled.Filter(func(row int) bool { return slices.Equal(shuffled.Rows[row], set.Rows[0]) }).Len(); cats < 200 || cats > 300 {
		t.Errorf("%d of 2,000 rows are small indoor cats", cats)
	}
}

func TestShufflingWordsKeepsLengthsAndRemovesBurstiness(t *testing.T) {
	rows := []dataset.Row{{{Column: 0, Value: 40}}, {{Column: 1, Value: 30}, {Column: 2, Value: 30}}}
	set := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Counts, Columns: 3}, Rows: slices.Repeat(rows, 10)}
	shuffled := shuffleColumns(set, 1)
	for i, row := range shuffled.Rows {
		if len(row) != 3 || int(row[0].Value+row[1].Value+row[2].Value) != 40+20*(i%2) {
			t.Errorf("document %d is %v", i, row)
		}
	}
	if !slices.Equal(shuffled.Means(), set.Means()) {
		t.Errorf("the words' frequencies are %v, not %v", shuffled.Means(), set.Means())
	}
}
