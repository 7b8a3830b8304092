package dataset

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

const (
	// quantileBins is how many bins a measurement gets, unless ties merge some.
	quantileBins = 7
	// A scale of up to maxScalePoints, such as 0 to 10, keeps a level for each
	// point. A point in under rareShare of the rows marks the tail of a count instead.
	maxScalePoints = 11
	rareShare      = 0.01
)

// FitBins returns the set with the bins of its measurements fitted to its own rows.
// Call it on the training rows, and give the result's schema to the Rebin of any others.
func (s *Set) FitBins() *Set {
	schema := s.Schema
	column := 0
	schema.Fields = slices.Clone(s.Fields)
	for i, field := range schema.Fields {
		if numbers, ok := s.Measurements[column]; ok && field.Role == Learned {
			fitted := Binned(field.Name, numbers)
			schema.Fields[i].Categories = fitted.Categories
			schema.Fields[i].Edges = fitted.Edges
		}
		column += field.Width()
	}
	return s.Rebin(schema)
}

// Rebin returns the set with its measurements in the bins of a schema that differs from its own in nothing else.
func (s *Set) Rebin(schema Schema) *Set {
	if len(s.Measurements) == 0 {
		return s
	}
	numbers := make([][]float64, s.Columns)
	edges := make([][]float64, s.Columns)
	for column, field := range schema.LearnedFields() {
		numbers[column] = s.Measurements[column]
		edges[column] = field.Edges
	}
	binned := *s
	binned.Schema = schema
	binned.Rows = make([]Row, s.Len())
	for i, row := range s.Rows {
		row = slices.Clone(row)
		for j, cell := range row {
			if measured := numbers[cell.Column]; measured != nil {
				row[j].Value = Field{Edges: edges[cell.Column]}.Bin(measured[i])
			}
		}
		binned.Rows[i] = row
	}
	return &binned
}

// Bin returns the level, from 1, of the bin that holds a number, or Missing for NaN.
func (f Field) Bin(number float64) uint16 {
	if math.IsNaN(number) {
		return Missing
	}
	below, _ := slices.BinarySearch(f.Edges, number)
	return uint16(below + 1)
}

// Binned returns an ordered field whose levels are quantile bins of numbers, among which NaN is missing.
// Equal numbers share a bin, and a short scale keeps a level for each of its points.
func Binned(name string, numbers []float64) Field {
	sorted := slices.DeleteFunc(slices.Clone(numbers), math.IsNaN)
	if len(sorted) == 0 {
		sorted = []float64{0}
	}
	slices.Sort(sorted)
	field := Field{Name: name, Type: OrderedField}
	highest := sorted[len(sorted)-1]
	tops := computeBinMaxima(sorted)
	if len(tops) == 1 { // a likelihood needs two levels, so a constant gets an empty bin above it
		above := highest + max(1, math.Abs(highest))
		tops = append(tops, above)
		sorted = append(sorted, above)
	}
	for _, top := range tops {
		end, _ := slices.BinarySearch(sorted, math.Nextafter(top, math.Inf(1)))
		field.Categories = append(field.Categories, FormatNumber(stat.Quantile(0.5, stat.Empirical, sorted[:end], nil)))
		sorted = sorted[end:]
	}
	field.Edges = tops[:len(tops)-1]
	return field
}

// computeBinMaxima returns the highest number of each bin.
func computeBinMaxima(sorted []float64) (tops []float64) {
	if points := findScalePoints(sorted); points != nil {
		return points
	}
	// Each bin takes its share of what is left, so that a common value such as 0 does not use up the others.
	for left := quantileBins; len(sorted) > 0; left-- {
		top := sorted[(len(sorted)-1)/left]
		first, _ := slices.BinarySearch(sorted, top)
		end, _ := slices.BinarySearch(sorted, math.Nextafter(top, math.Inf(1)))
		if first > 0 && left > 1 && (end-first)*left > len(sorted) { // a value that fills a bin gets its own
			top = sorted[first-1]
			end = first
		}
		tops = append(tops, top)
		sorted = sorted[end:]
	}
	return tops
}

// findScalePoints returns the different numbers, if they are few enough to be a level each.
func findScalePoints(numbers []float64) []float64 {
	counts := map[float64]int{}
	for _, number := range numbers {
		counts[number]++
		if len(counts) > maxScalePoints {
			return nil
		}
	}
	for point, count := range counts {
		if len(counts) > quantileBins && (point != math.Trunc(point) || float64(count) < rareShare*float64(len(numbers))) {
			return nil
		}
	}
	return slices.Sorted(maps.Keys(counts))
}

// FormatNumber writes a number exactly and briefly, as a table would.
func FormatNumber(number float64) string {
	if size := math.Abs(number); size == 0 || size >= 1e-6 && size < 1e18 {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strconv.FormatFloat(number, 'g', -1, 64)
}
