package run

import (
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
)

func mustSplit(t *testing.T, query string, set *dataset.Set) Examples {
	t.Helper()
	examples, err := splitData(mustParseConfig(t, query), Data{Set: set})
	assertNoError(t, err)
	return examples
}

func TestLimitAndSplitAreUnbiasedOnSortedFiles(t *testing.T) {
	e := mustSplit(t, "limit=50&classes=0,1,3", newSortedSet())
	expected := []string{"0", "1", "3"}
	if e.Train.Len() != 50 || math.Abs(float64(e.Test.Len()-60)) > 12 || !slices.Equal(e.Train.Classes(), expected) || !slices.Equal(e.Test.Classes(), expected) {
		t.Errorf("%d of %v to train, %d of %v to test", e.Train.Len(), e.Train.Classes(), e.Test.Len(), e.Test.Classes())
	}
}

func TestBlankRowsAndClassesDoNotAffectTheSplit(t *testing.T) {
	expected := mustSplit(t, "", newSortedSet()).Test.OfClasses("2").IDs
	set := newSortedSet()
	set.Rows = slices.Insert(set.Rows, 0, nil)
	set.Labels = slices.Insert(set.Labels, 0, "2")
	set.IDs = slices.Insert(set.IDs, 0, "blank")
	set.Blank = make([]bool, set.Len())
	set.Blank[0] = true
	e := mustSplit(t, "classes=2", set)
	if e.RowCount != 400 || !slices.Equal(e.Test.IDs, expected) {
		t.Errorf("of %d rows, %v were held out", e.RowCount, e.Test.IDs)
	}
}

func TestNoTestTrainsOnEveryRow(t *testing.T) {
	e := mustSplit(t, "test=none&classes=1,2", newSortedSet())
	if e.Train.Len() != 200 || e.Test.Len() != 0 {
		t.Errorf("%d to train and %d to test", e.Train.Len(), e.Test.Len())
	}
	page := mustOpen(t, mustParseConfig(t, "data=own&test=none"), Data{Set: newSortedSet()}, OpenOptions{Limits: BrowserLimits})
	if page.Test.Len() != 80 {
		t.Errorf("under BrowserLimits, %d rows were held out", page.Test.Len())
	}
}

func TestReselectingKeepsTestRowsOutOfTraining(t *testing.T) {
	set := newSortedSet()
	for i := range 100 {
		set.Labels[i] = "T-shirt"
	}
	expected := mustSplit(t, "limit=90&classes=T-shirt,3", set)
	actual, err := mustSplit(t, "limit=10&classes=1", set).reselectRows(90, []string{"T", "shirt", "3"})
	assertNoError(t, err)
	if !slices.Equal(actual.Train.IDs, expected.Train.IDs) || !slices.Equal(actual.Test.IDs, expected.Test.IDs) {
		t.Errorf("got %v and %v", actual.Train.IDs, actual.Test.IDs)
	}

	small := mustSplit(t, "data=synthetic&truth=0&visible=100&limit=40", nil)
	large, err := small.reselectRows(400, nil)
	assertNoError(t, err)
	if large.Train.Len() != 400 || hashSet(large.Test) != hashSet(small.Test) {
		t.Fatalf("%d training examples, or a different test set", large.Train.Len())
	}
	for _, row := range large.Test.Rows {
		if slices.ContainsFunc(large.Train.Rows, func(other dataset.Row) bool { return slices.Equal(row, other) }) {
			t.Fatal("a generated test example is in the training set")
		}
	}
}

func TestGeneratedDataFollowsTheConfig(t *testing.T) {
	for query, expected := range map[string]struct {
		truth               string
		columns, trainCount int
	}{
		"data=synthetic&truth=10-5&visible=40&limit=1001": {"10-5", 40, 1001},
		"data=synthetic&truth=0&limit=3":                  {"none", 30, 3},
		"data=shapes&truth=4":                             {"4", 144, 2000},
	} {
		e := mustSplit(t, query, nil)
		if prose.FormatWidths(e.Truth.Layers) != expected.truth || e.Train.Columns != expected.columns || e.Train.Len() != expected.trainCount {
			t.Errorf("%s: truth %v, %d columns, %d examples", query, e.Truth.Layers, e.Train.Columns, e.Train.Len())
		}
	}
}

func TestImpossibleSelectionsNameTheOption(t *testing.T) {
	for query, name := range map[string]string{
		"classes=7": "classes", "data=synthetic&classes=1": "classes", "data=shapes&truth=3-2": "truth",
		"data=synthetic&visible=10000&limit=100000": "limit",
	} {
		_, err := splitData(mustParseConfig(t, query), Data{Set: newSortedSet()})
		if err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%s: got error %v", query, err)
		}
	}
}

func TestOnlyTheSplitSeedSelectsExamples(t *testing.T) {
	fingerprint := func(query string) string {
		e := mustSplit(t, query, newSortedSet())
		return hashSet(e.Train) + hashSet(e.Test) + strings.Join(slices.Concat(e.Train.IDs, e.Test.IDs), ",")
	}
	for _, c := range []struct {
		a, b    string
		isEqual bool
	}{
		{"limit=50", "limit=50&seed=2", true},
		{"limit=50", "limit=50&split=2", false},
		{"data=shapes&limit=50", "data=shapes&limit=50&seed=2", false},
		{"data=shapes&limit=50&seed=2", mustParseConfig(t, "data=shapes&limit=50&seed=2").WithSeed(3).Query(), true},
	} {
		if (fingerprint(c.a) == fingerprint(c.b)) != c.isEqual {
			t.Errorf("%s and %s: expected equal examples to be %v", c.a, c.b, c.isEqual)
		}
	}
}

func TestBinsDependOnlyOnTrainingRows(t *testing.T) {
	numbers := make([]float64, 100)
	for i := range numbers {
		numbers[i] = float64(i)
	}
	splitNumbers := func() Examples {
		set := &dataset.Set{Schema: dataset.TableSchema(dataset.Binned("x", numbers)), Measurements: map[int][]float64{0: numbers}}
		set.Rows = slices.Repeat([]dataset.Row{{{Value: 1}}}, len(numbers))
		return mustSplit(t, "", set)
	}
	before := splitNumbers()
	for _, testValue := range before.Test.Measurements[0] {
		numbers[slices.Index(numbers, testValue)] = 1000 + testValue
	}
	edges := before.Train.Fields[0].Edges
	after := splitNumbers()
	if len(edges) < 2 || !slices.Equal(edges, before.Test.Fields[0].Edges) || !slices.Equal(edges, after.Train.Fields[0].Edges) {
		t.Errorf("training bins %v, test bins %v, and with other test values %v", edges, before.Test.Fields[0].Edges, after.Train.Fields[0].Edges)
	}
}
