package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
)

// minEvidenceRows is how many rows must confirm a relation beyond those that its parameters can fit.
const minEvidenceRows = 12

// findDuplicateColumns sets aside each column whose values correspond one to one to those of an earlier or a personal column.
func (in *inference) findDuplicateColumns() {
	const minEvidenceNats = 20 // the negative log-probability of such a match by chance
	originals := map[string]*column{}
	repeats := map[*column]*column{}
	learned := in.selectByRole(codebook.Learned)
	personal := slicex.Filter(in.columns, func(c *column) bool { return c.entry.Reason == reasonPersonal || c.entry.Role == codebook.ID })
	for _, c := range append(personal, learned...) {
		var counter table.LevelCounter
		pattern := make([]rune, len(in.Head))
		for i, record := range in.Head {
			pattern[i] = rune(counter.Add(record.Cells[c.index], 1))
		}
		evidence := 0.0
		for _, level := range counter.Levels {
			if c.kind == tickBox || !lexicon.IsMissing(level.Text) {
				evidence -= float64(level.Count-1) * math.Log(float64(level.Count)/float64(max(1, len(pattern)-c.MissingCount*len(pattern)/in.RowCount, level.Count)))
			}
			if c.kind == tickBox && level.Text != "" {
				evidence += float64(level.Count) * math.Log(float64(len(pattern))/float64(level.Count))
			}
		}
		isCopy := func(other *column) bool {
			return slicex.All(in.Head, func(record format.Record) bool { return record.Cells[c.index] == record.Cells[other.index] })
		}
		switch original := originals[string(pattern)]; {
		case c.entry.Group != "" || len(pattern) < 2*minEvidenceRows:
		case original == nil || original.entry.Role != codebook.Learned && evidence < minEvidenceNats:
			originals[string(pattern)] = c
		case c.isFree() && (evidence >= minEvidenceNats || len(counter.Levels) > minEvidenceRows && isCopy(original)):
			repeats[c] = original
		}
	}
	// Where half of the columns are binary repeats, they are the structure of data without noise.
	if 2*slicex.Count(learned, func(c *column) bool { return repeats[c] != nil && c.entry.On != "" }) >= len(learned) {
		return
	}
	for c, original := range repeats {
		c.setRole(codebook.Ignored, "repeats "+display.Quote(original.Name))
	}
}

// parseHeadNumbers returns a column's number in each record of the head, with NaN for missing, and half the unit of their last digit.
func (in *inference) parseHeadNumbers(c *column) (numbers []float64, tolerance float64) {
	tolerance = 0.5
	for _, record := range in.Head {
		cell := record.Cells[c.index]
		number, ok := in.ParseNumber(c.Column, cell)
		if c.entry.On != "" && c.HasText {
			number = 0
			ok = c.kind == tickBox || !lexicon.IsMissing(cell)
			if strings.EqualFold(cell, c.entry.On) {
				number = 1
			}
		}
		if !ok || slices.Contains(c.entry.Missing, cell) {
			number = math.NaN()
		}
		for tolerance > 1e-9 && math.Abs(math.Remainder(number, 2*tolerance)) > 1e-3*tolerance {
			tolerance /= 10
		}
		numbers = append(numbers, number)
	}
	return numbers, tolerance
}

// findDerivedColumns sets aside each column that is a linear function of others up to rounding, as totals and means are.
func (in *inference) findDerivedColumns() {
	columns := slicex.Filter(in.columns, func(c *column) bool {
		return c.entry.Role == codebook.Learned && (c.kind == measurement || c.entry.On != "") || c.override.Role == codebook.Ignored && !c.HasText
	})
	if len(in.Head) <= minEvidenceRows || !slices.ContainsFunc(columns, func(c *column) bool { return c.isFree() && c.kind == measurement }) {
		return
	}
	values := map[*column][]float64{}
	tolerances := map[*column]float64{}
	cardinalities := map[*column]int{}
	isComplete := slices.Repeat([]bool{true}, len(in.Head))
	for _, c := range columns {
		values[c], tolerances[c] = in.parseHeadNumbers(c)
		cardinalities[c] = len(slicex.Unique(slicex.Filter(values[c], func(number float64) bool { return !math.IsNaN(number) })))
		for row, number := range values[c] {
			isComplete[row] = isComplete[row] && !math.IsNaN(number)
		}
	}
	// A total has more distinct values than its terms, so they precede it.
	slices.SortStableFunc(columns, func(a, b *column) int { return cardinalities[a] - cardinalities[b] })
	// Totals count a missing term as 0, and means leave it out.
	for _, needsComplete := range []bool{false, true} {
		var basis regression
		for _, c := range columns {
			var vector []float64
			for row, number := range values[c] {
				if math.IsNaN(number) {
					number = 0
				}
				if isComplete[row] || !needsComplete {
					vector = append(vector, number)
				}
			}
			if basis.add(vector, tolerances[c]) && c.isFree() && c.kind == measurement {
				c.setRole(codebook.Ignored, "a total or mean of other columns")
			}
		}
	}
}

// A regression holds an orthonormal basis of the centered vectors added so far, and their sum.
type regression struct {
	basis [][]float64
	sum   []float64
}

// add reports whether vector, whose rounding error is at most tolerance, is a linear function of the earlier ones. If not, it extends the basis.
func (r *regression) add(vector []float64, tolerance float64) (isDependent bool) {
	if len(vector) <= minEvidenceRows {
		return false
	}
	floats.AddConst(-stat.Mean(vector, nil), vector)
	variance := floats.Dot(vector, vector) / float64(len(vector))
	fits := func(residual []float64, parameterCount int) bool {
		degrees := len(vector) - parameterCount
		residualVariance := floats.Dot(residual, residual) / float64(max(1, degrees))
		return degrees >= minEvidenceRows && (residualVariance < 1e-8*variance || residualVariance < 0.005*variance && residualVariance < tolerance*tolerance/2)
	}
	residual := slices.Clone(vector)
	for _, direction := range r.basis {
		floats.AddScaled(residual, -floats.Dot(residual, direction), direction)
	}
	// With fewer rows than columns, only the sum of all earlier columns can be tested.
	r.sum = slicex.Pad(r.sum, len(vector))
	sumResidual := slices.Clone(vector)
	floats.AddScaled(sumResidual, -floats.Dot(vector, r.sum)/max(floats.Dot(r.sum, r.sum), 1e-300), r.sum)
	isDependent = fits(residual, len(r.basis)+1) || fits(sumResidual, 2)
	if !isDependent {
		floats.Add(r.sum, vector)
	}
	if norm := floats.Norm(residual, 2); !isDependent && norm*norm > 1e-12*variance {
		floats.Scale(1/norm, residual)
		r.basis = append(r.basis, residual)
	}
	return isDependent
}

// FindSummaryLines returns the lines at the start or end of a table whose rows summarize the others: by their
// label, as the sum or mean of the rows above them, or as maxima that lack an id.
func FindSummaryLines(t *table.Table) (lines []int) {
	const maxLeadingRows = 3
	if t.RowCount <= minDistinctRows || t.IsHeaderless || len(t.Head) == 0 {
		return nil
	}
	hasLabel := func(record format.Record) bool {
		index := slices.IndexFunc(record.Cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
		key := lexicon.Key(record.Cells[index])
		return lexicon.SummaryRow.MatchString(key) && !slices.ContainsFunc(t.Columns[index].Levels, func(level table.Level) bool { return level.Key == key && level.Count > 1 && index == 0 })
	}
	for _, record := range t.Head[:maxLeadingRows] {
		if !hasLabel(record) && !holdsMaxima(t, record) {
			break
		}
		lines = append(lines, record.Line)
	}
	for i := max(0, len(t.Tail)-t.RowCount/3); i < len(t.Tail); i++ {
		if hasLabel(t.Tail[i]) || summarizesRowsAbove(t, t.Tail[i:]) {
			return append(lines, slicex.Map(t.Tail[i:], func(record format.Record) int { return record.Line })...)
		}
	}
	return lines
}

// holdsMaxima reports whether a record has the highest number of three or more columns, and the only blank of a column of ids.
func holdsMaxima(t *table.Table, record format.Record) bool {
	maximumCount := 0
	lacksID := false
	for i, cell := range record.Cells {
		c := &t.Columns[i]
		lacksID = lacksID || cell == "" && c.BlankCount <= 2 && len(c.Levels) >= t.RowCount-2
		if number, ok := t.ParseNumber(c, cell); ok && len(c.Extremes) > 0 && number < c.Extremes[len(c.Extremes)-1] {
			return false
		} else if ok {
			maximumCount++
		}
	}
	return lacksID && maximumCount >= 3
}

// summarizesRowsAbove reports whether nearly all numbers of the first record are the sums, or the fractional means, of the rows above it.
func summarizesRowsAbove(t *table.Table, records []format.Record) bool {
	var numberCount, sumCount, meanCount, fractionCount int
	for i, cell := range records[0].Cells {
		c := &t.Columns[i]
		number, ok := t.ParseNumber(c, strings.TrimSpace(cell))
		if !ok {
			continue
		}
		sum := c.Sum
		count := float64(t.RowCount - c.MissingCount)
		for _, record := range records {
			if own, ok := t.ParseNumber(c, strings.TrimSpace(record.Cells[i])); ok {
				sum -= own
				count--
			}
		}
		numberCount++
		if number != 0 && math.Abs(number-sum) < 0.051 && count >= minDistinctRows && (number > 2 || c.IsFractional) {
			sumCount++
		}
		tolerance := 0.0051
		if math.Abs(math.Remainder(number, 0.1)) < 1e-9 {
			tolerance = 0.051
		}
		if math.Abs(number-sum/count) < tolerance || math.Abs(number-sum/float64(t.RowCount-len(records))) < tolerance {
			meanCount++
			fractionCount += int(math.Ceil(math.Abs(math.Remainder(number, 1))))
		}
	}
	return sumCount >= 2 && 4*sumCount >= 3*numberCount || fractionCount >= 3 && 4*meanCount >= 3*numberCount
}

// checkLongFormat refuses a table with a row for each pair of two keys and hardly any other variable, such as votes by member and roll call.
func (in *inference) checkLongFormat() error {
	const maxColumns = 30
	const maxValueColumns = 2
	if in.request.Form != "" || len(in.columns) > maxColumns || slices.ContainsFunc(in.columns, (*column).isForced) {
		return nil
	}
	// countPairs stops at limit. Codes distinguish the values of a coded column, and nearly those of any other.
	countPairs := func(a, b *column, limit int) int {
		pairs := map[[2]table.Code]bool{}
		for row := 0; row < len(in.IsBlank) && len(pairs) < limit; row++ {
			if !in.IsBlank[row] {
				pairs[[2]table.Code{in.GetCode(row, a.index), in.GetCode(row, b.index)}] = true
			}
		}
		return len(pairs)
	}
	keys := slicex.Filter(in.columns, func(c *column) bool { return c.IsCoded() && len(c.Levels) > maxSmallCardinality && c.MissingCount == 0 })
	for i, a := range keys {
		for _, b := range keys[:i] {
			if size := len(a.Levels) * len(b.Levels); size < in.RowCount || size > 2*in.RowCount || countPairs(a, b, in.RowCount) < in.RowCount {
				continue
			}
			dependsOn := func(c, key *column) bool { return countPairs(c, key, len(key.Levels)+1) <= len(key.Levels) }
			values := slicex.Filter(in.selectByRole(codebook.Learned), func(c *column) bool { return !dependsOn(c, a) && !dependsOn(c, b) })
			if len(values) > 0 && len(values) <= maxValueColumns {
				return fmt.Errorf("the table is in long format, with a row for each pair of %s and %s: pivot it, so that one of them gives the rows and the other the columns of %s, or read it --as table",
					display.Quote(b.Name), display.Quote(a.Name), display.Quote(values[0].Name))
			}
		}
	}
	return nil
}
