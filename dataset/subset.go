package dataset

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"example.com/fabialab/dataset/internal/order"
)

// Head returns the first n examples, or all if there are fewer.
// Like every subset, it shares its rows with s.
func (s *Set) Head(n int) *Set {
	return s.Filter(func(row int) bool { return row < n })
}

// Sample returns n examples chosen by seed, or all if there are fewer, in their order in s.
// Unlike Head it is unbiased for a sorted file. A larger sample contains a smaller one.
func (s *Set) Sample(n int, seed uint64) *Set {
	picked := s.pickRows(n, seed)
	return s.Filter(func(row int) bool { return picked[row] })
}

// Split holds out a random share of the examples, chosen by seed.
// If there are two examples or more, neither part is empty.
func (s *Set) Split(share float64, seed uint64) (train, test *Set) {
	picked := s.pickRows(order.CountHeldOut(share, s.Len()), seed)
	return s.Filter(func(row int) bool { return !picked[row] }), s.Filter(func(row int) bool { return picked[row] })
}

// WithoutBlanks returns the examples to train and test on.
func (s *Set) WithoutBlanks() *Set {
	if !slices.Contains(s.Blank, true) {
		return s
	}
	return s.Filter(func(row int) bool { return !s.Blank[row] })
}

// Classes returns the distinct labels: whole numbers first by value, then the rest as text.
func (s *Set) Classes() []string {
	seen := map[string]bool{}
	for _, label := range s.Labels {
		seen[label] = true
	}
	return slices.SortedFunc(maps.Keys(seen), CompareValues)
}

// CompareValues orders labels and categories: whole numbers first by value, then the rest as text.
func CompareValues(a, b string) int {
	rank := func(value string) int {
		if number, err := strconv.Atoi(value); err == nil {
			return number
		}
		return math.MaxInt
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}

// OfClasses returns the examples that have one of the labels.
func (s *Set) OfClasses(labels ...string) *Set {
	return s.Filter(func(row int) bool { return row < len(s.Labels) && slices.Contains(labels, s.Labels[row]) })
}

// SplitWords splits each document's words at random into an observed 80% and a scored 20%, for
// held-out perplexity. Both results have one row for each row of s, which may be empty.
func (s *Set) SplitWords(seed uint64) (observed, scored *Set) {
	seen := *s
	held := *s
	seen.Rows = make([]Row, s.Len())
	held.Rows = make([]Row, s.Len())
	for i, row := range s.Rows {
		seen.Rows[i], held.Rows[i] = splitWords(row, rand.New(rand.NewPCG(seed, uint64(i))))
	}
	return &seen, &held
}

func splitWords(row Row, random *rand.Rand) (observed, scored Row) {
	left := 0
	for _, cell := range row {
		left += int(cell.Value)
	}
	scoredCount := (left + 2) / 5
	for _, cell := range row {
		var taken uint16
		for range cell.Value {
			if random.IntN(left) < scoredCount {
				taken++
				scoredCount--
			}
			left--
		}
		if taken < cell.Value {
			observed = append(observed, Cell{cell.Column, cell.Value - taken})
		}
		if taken > 0 {
			scored = append(scored, Cell{cell.Column, taken})
		}
	}
	return observed, scored
}

func (s *Set) pickRows(n int, seed uint64) []bool {
	picked := make([]bool, s.Len())
	for rank := range min(n, s.Len()) {
		picked[order.Pick(rank, s.Len(), seed)] = true
	}
	return picked
}

// Filter returns the examples for whose index keep is true.
func (s *Set) Filter(keep func(row int) bool) *Set {
	var kept []int
	for row := range s.Rows {
		if keep(row) {
			kept = append(kept, row)
		}
	}
	return s.Select(kept)
}

// Select returns the examples at the given indices, in that order.
func (s *Set) Select(rows []int) *Set {
	subset := &Set{Schema: s.Schema, Rows: selectValues(s.Rows, rows), Labels: selectValues(s.Labels, rows), IDs: selectValues(s.IDs, rows)}
	subset.Blank = selectValues(s.Blank, rows)
	subset.Measurements = maps.Clone(s.Measurements)
	for column, numbers := range s.Measurements {
		subset.Measurements[column] = selectValues(numbers, rows)
	}
	return subset
}

func selectValues[T any](values []T, indices []int) []T {
	if len(values) == 0 || len(indices) == 0 {
		return nil
	}
	chosen := make([]T, len(indices))
	for i, index := range indices {
		chosen[i] = values[index]
	}
	return chosen
}
