// Package slicex has the slice functions that the readers share and the standard library lacks.
package slicex

import (
	"cmp"
	"slices"
)

// Count returns the number of values that satisfy predicate.
func Count[T any](values []T, predicate func(T) bool) (count int) {
	for _, value := range values {
		if predicate(value) {
			count++
		}
	}
	return count
}

// All reports whether every value satisfies predicate.
func All[T any](values []T, predicate func(T) bool) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return !predicate(value) })
}

// Partition returns the values that satisfy predicate, and the others.
func Partition[T any](values []T, predicate func(T) bool) (matches, others []T) {
	for _, value := range values {
		if predicate(value) {
			matches = append(matches, value)
		} else {
			others = append(others, value)
		}
	}
	return matches, others
}

// Filter returns a new slice of the values that satisfy predicate.
func Filter[T any](values []T, predicate func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !predicate(value) })
}

// Map returns the result of transform for each value, or nil if there are none.
func Map[T, R any](values []T, transform func(T) R) []R {
	results := slices.Grow([]R(nil), len(values))
	for _, value := range values {
		results = append(results, transform(value))
	}
	return results
}

// Unique returns each value once, in ascending order.
func Unique[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// AreDistinct reports whether no value repeats.
func AreDistinct[T cmp.Ordered](values []T) bool { return len(Unique(values)) == len(values) }

// FindMode returns the most frequent value and its count. Of tied values, the last to reach the count wins.
func FindMode[T comparable](values []T) (mode T, count int) {
	counts := map[T]int{}
	for _, value := range values {
		counts[value]++
		if counts[value] >= count {
			mode = value
			count = counts[value]
		}
	}
	return mode, count
}

// Pad extends values with zero values to at least length.
func Pad[T any](values []T, length int) []T {
	return append(values, make([]T, max(0, length-len(values)))...)
}
