package dataset_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/internal/proptest"
)

var survey = dataset.TableSchema(
	dataset.Field{Name: "id", Role: dataset.ID},
	dataset.Field{Name: "hand", Type: dataset.BinaryField, Categories: []string{"left", "right"}},
	dataset.Field{Name: "kind", Type: dataset.CategoryField, Categories: []string{"cat", "dog", "hen"}},
	dataset.Field{Name: "Q4", Question: "walks", Type: dataset.OrderedField, Categories: []string{"Never", "Often", "Always"}},
	dataset.Binned("income", []float64{10, 20}),
	dataset.Field{Name: "travel", Type: dataset.BinaryField, Categories: []string{"Bus", "Car"}, Separator: ";"},
)

func surveySet(t *testing.T) *dataset.Set {
	t.Helper()
	nan := math.NaN()
	set, err := dataset.FromDense([][]float64{{1, 0, 1, 0, 3, 1, 1, 1}, {0, nan, nan, nan, 2, 2, 0, 0}, {0, 1, 0, 0, nan, 2, 0, 1}}, survey)
	if err != nil {
		t.Fatal(err)
	}
	set.Measurements = map[int][]float64{5: {10, 20, 30}}
	return set
}

func TestFieldsAndTheirColumns(t *testing.T) {
	set := surveySet(t)
	var records, effects []string
	for _, row := range set.Rows {
		records = append(records, strings.Join(set.Record(row), ","))
	}
	for _, meaning := range set.Meanings()[:7] {
		effects = append(effects, meaning.Effect(1)+"/"+meaning.Low)
	}
	for _, c := range [][2]string{
		{fmt.Sprint(set.Groups()), "[{category 1 3} {ordered 4 3} {ordered 5 2}]"},
		{fmt.Sprintf("%.2f", set.Means()), "[0.33 0.50 0.50 0.00 0.75 0.67 0.33 0.67]"},
		{fmt.Sprint(set.Header(), records), "[hand kind Q4 income travel] [right,dog,Always,10,Bus;Car left,NA,Often,20, left,cat,NA,20,Car]"},
		{strings.Join(effects, ", "), "hand: right/left, kind: cat/not cat, kind: dog/not dog, kind: hen/not hen, " +
			"walks: towards Always/towards Never, income: high/low, travel: Bus/not Bus"},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}

	set.Blank = []bool{false, true, false}
	bytes, err := packed.Encode(set, nil)
	if err != nil {
		t.Fatal(err)
	}
	if back, _, err := packed.Decode(bytes); err != nil || !reflect.DeepEqual(back, set) {
		t.Errorf("packed and unpacked: %+v, %v", back, err)
	}
}

func TestInvalidRowsAreRefused(t *testing.T) {
	for expected, c := range map[string]struct {
		row    []float64
		schema dataset.Schema
	}{
		"1.5 is not a probability":           {[]float64{0, 1.5}, dataset.Schema{}},
		"0.5 is not a whole number":          {[]float64{0.5}, dataset.Schema{Kind: dataset.Counts}},
		"row 1 has 1 values, not 8":          {[]float64{1}, survey},
		"the category field at column 2":     {[]float64{1, 1, 1, 0, 1, 1, 0, 0}, survey},
		"category field at column 2 holds":   {[]float64{1, 0, 0, 0, 1, 1, 0, 0}, survey},
		"the ordered field at column 5":      {[]float64{1, 1, 0, 0, 4, 1, 0, 0}, survey},
		"the ordered field at column 6":      {[]float64{1, 1, 0, 0, 1, 0, 0, 0}, survey},
		`column "a" cannot have 1 levels`:    {[]float64{1}, dataset.TableSchema(dataset.Field{Name: "a", Type: dataset.OrderedField, Categories: []string{"x"}})},
		`column "a" has the unknown type "x`: {[]float64{1}, dataset.TableSchema(dataset.Field{Name: "a", Type: "x"})},
	} {
		if _, err := dataset.FromDense([][]float64{c.row}, c.schema); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
	for expected, row := range map[string]dataset.Row{"beyond": {{2, 1}}, "ascend": {{1, 1}, {0, 1}}, "cannot hold 256": {{0, 256}}} {
		set := dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: 2}, Rows: []dataset.Row{row}}
		if err := set.Validate(); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

func TestHashFollowsTheObservations(t *testing.T) {
	hash := func(change func(*dataset.Set) *dataset.Set) string {
		sum, err := dataset.Hash(change(surveySet(t)))
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	plain := hash(func(s *dataset.Set) *dataset.Set { return s })
	if hash((*dataset.Set).FitBins) != plain || hash(func(s *dataset.Set) *dataset.Set {
		s = s.Select([]int{0, 0, 1, 2})
		s.Blank = []bool{true, false, false, false}
		return s
	}) != plain {
		t.Error("other bins or a blank row changed the hash")
	}
	for name, change := range map[string]func(*dataset.Set) *dataset.Set{
		"the order":               func(s *dataset.Set) *dataset.Set { return s.Select([]int{1, 0, 2}) },
		"a number within its bin": func(s *dataset.Set) *dataset.Set { s.Measurements[5][2]++; return s },
		"shuffling a single field": func(s *dataset.Set) *dataset.Set {
			s.Rows[0][2].Value = 2
			s.Rows[1][3].Value = 3
			return s
		},
	} {
		if hash(change) == plain {
			t.Errorf("%s does not change the hash", name)
		}
	}
}

func TestBins(t *testing.T) {
	run := func(from, to, each int) (numbers []float64) {
		for number := from; number <= to; number++ {
			numbers = append(numbers, slices.Repeat([]float64{float64(number)}, each)...)
		}
		return numbers
	}
	for expected, numbers := range map[string][]float64{
		"[3 6 9 12 15 18] [2 5 8 11 14 17 20]":           run(1, 21, 1),
		"[0 1 2 3 4 5 6 7 8 9] [0 1 2 3 4 5 6 7 8 9 10]": run(0, 10, 3),
		"[0 2 4 6 8 10] [0 1 3 5 7 9 11]":                append(run(0, 0, 100), run(1, 12, 1)...),
		"[5] [5 10]":                                     {5, math.NaN()},
	} {
		if field := dataset.Binned("x", numbers); fmt.Sprint(field.Edges, field.Categories) != expected {
			t.Errorf("got %v %v, expected %s", field.Edges, field.Categories, expected)
		}
	}
	proptest.Check(t, func(t *rapid.T) {
		field := dataset.Binned("x", rapid.SliceOf(rapid.Float64Range(-1e300, 1e300)).Draw(t, "numbers"))
		if err := dataset.TableSchema(field).Validate(); err != nil {
			t.Fatal(err)
		}
		for level, text := range field.Categories {
			var median float64
			if _, err := fmt.Sscan(text, &median); err != nil || field.Bin(median) != uint16(level+1) {
				t.Fatalf("%s is not in bin %d of %v", text, level+1, field.Edges)
			}
		}
	})
}

func TestShortNamesStayApart(t *testing.T) {
	const stem = "How much do you agree with each of the following statements about "
	long := strings.Repeat(" and so on", 9)
	short := dataset.ShortNames([]string{stem + "tea" + long, "age", stem + "teams" + long, stem + "coffee"})
	if !slices.Equal(short[1:], []string{"age", "How much do you agree wi… teams and so on and so on and so …", "How much do you agree wi… coffee"}) || short[0] == short[2] {
		t.Errorf("%q", short)
	}
	alike := []string{stem + "home" + long + " - A", stem + "home" + long + " - B", stem + "work" + long + " - A", stem + "work" + long + " - B"}
	if short := dataset.ShortNames(alike); !slices.Equal(short, alike) {
		t.Errorf("%q", short)
	}
}
