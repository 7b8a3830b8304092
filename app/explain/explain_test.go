package explain

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/proptest"
	"example.com/fabialab/sbn"
)

func TestTopIndicesMatchesSorting(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		values := rapid.SliceOf(rapid.Float64Range(-5, 5)).Draw(t, "values")
		maxCount := rapid.IntRange(0, 6).Draw(t, "maxCount")
		expected := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return value <= 0 })
		slices.SortFunc(expected, func(a, b float64) int { return cmp.Compare(b, a) })
		var actual []float64
		for _, i := range TopIndices(len(values), maxCount, func(i int) float64 { return values[i] }) {
			actual = append(actual, values[i])
		}
		if !slices.Equal(actual, expected[:min(maxCount, len(expected))]) {
			t.Fatalf("got %v, expected the first %d of %v", actual, maxCount, expected)
		}
	})
}

func TestTopColumnsRankByMagnitude(t *testing.T) {
	ranker := NewRanker(sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: 5}, []int{1}))
	pattern := []float32{0.5, 1, 0, -3, 0.2}
	top := ranker.TopColumns(pattern, 2)
	if len(top) != 2 || top[0].Index != 3 || top[0].Weight != -3 || top[1].Index != 1 {
		t.Errorf("got %v", top)
	}
	if all := ranker.TopColumns(pattern, 10); len(all) != 3 {
		t.Errorf("with a negligible fourth weight, got %v", all)
	}
}

func TestTopColumnsNameEachFieldOnce(t *testing.T) {
	m := sbn.New(dataset.TableSchema(
		dataset.Field{Name: "pet", Type: dataset.CategoryField, Categories: []string{"cat", "dog", "fish"}},
		dataset.Field{Name: "town", Type: dataset.CategoryField, Categories: []string{"Ayr", "Bath", "Cork"}},
		dataset.Binned("income", []float64{1, 2, 3}),
		dataset.Field{Name: "car", Type: dataset.BinaryField},
	), []int{1})
	var effects []string
	for _, column := range NewRanker(m).TopColumns([]float32{-1, 2, -1, 9, 9, 9, 2, -1}, 10) {
		effects = append(effects, column.Effect)
	}
	if !slices.Equal(effects, []string{"pet: dog", "income: high", "car: no"}) {
		t.Errorf("got %q", effects)
	}
}

func TestTopicsListMembersByDescendingWeight(t *testing.T) {
	m := sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: 2}, []int{4, 1})
	m.Gen[1].Weight.SetRow(0, []float32{1, -5, 3, 0})
	topics := ListTopics(m, 3)
	if len(topics) != 5 || topics[4].Unit != "h2_1" || !slices.Equal(topics[4].Members, []string{"h1_3", "h1_1"}) {
		t.Errorf("got %+v", topics)
	}
}

// newTwoCauseModel has a first unit behind the last two columns, and a second behind the first two.
func newTwoCauseModel() *sbn.Model {
	m := sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: 5, Names: []string{"=tea", "cake", "age", "dog", "walks"}}, []int{2})
	m.Gen[0].Weight.SetRow(0, []float32{0, 0, 0.1, 4, -3})
	m.Gen[0].Weight.SetRow(1, []float32{2, 1, 0, 0, 0})
	m.Rec[0].Weight.SetRow(3, []float32{40, 0})
	m.Rec[0].Bias.SetRow(0, []float32{-20, 0})
	return m
}

func TestFieldHeatmapIsCompleteAsATableAndTruncatedAsAChart(t *testing.T) {
	heatmap := NewFieldHeatmap(newTwoCauseModel())
	table := heatmap.Table()
	if !strings.HasPrefix(table[0][1], "'=tea") || !slices.Equal(table[1], []string{"h1_1", "0.000", "0.000", "0.100", "4.000", "-3.000"}) {
		t.Errorf("got %v", table)
	}
	full := heatmap.Chart(9, 9)
	if !slices.Equal(full.X.Categories, []string{"h1_2", "h1_1"}) || len(full.Cells) != 5 || full.Cells[4][1] != -3 {
		t.Errorf("got %+v", full)
	}
	truncated := heatmap.Chart(1, 2)
	if !slices.Equal(slices.Concat(truncated.Cells...), []float64{4, -3}) || !strings.Contains(truncated.Title, "1 of 2 units") {
		t.Errorf("got %+v", truncated)
	}
}

func TestLabelHeatmapHoldsMeanActivations(t *testing.T) {
	m := newTwoCauseModel()
	dog := dataset.Row{{Column: 3, Value: dataset.On}}
	set := &dataset.Set{Schema: m.Schema, Rows: []dataset.Row{dog, dog, nil, dog, nil, nil}}
	if _, err := NewLabelHeatmap(m, set, m.Recognize); err == nil {
		t.Error("data without labels gave no error")
	}
	set.Labels = strings.Fields("farm farm town town town town")
	heatmap, err := NewLabelHeatmap(m, set, m.Recognize)
	if err != nil || !slices.Equal(slices.Concat(heatmap.Table()...), strings.Fields("unit farm town h1_1 1.000 0.250 h1_2 0.500 0.500")) {
		t.Errorf("got %v (%v)", heatmap.Table(), err)
	}
}
