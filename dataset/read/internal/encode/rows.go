package encode

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/internal/prose"
)

// markEmptyRows marks the rows that hold no observation as blank, with every cell missing.
func (te *tableEncoder) markEmptyRows() error {
	set := te.Set
	allMissing := appendMissing(nil, 0, set.Columns)
	var abandoned dataset.Row // nothing is ticked, and every other field is missing
	for column, field := range set.LearnedFields() {
		if !IsTickBox(field) && field.Separator == "" {
			abandoned = appendMissing(abandoned, column, field.Width())
		}
	}
	// Ticking nothing is an answer if there are only tick boxes, or if those who tick often skip the other fields too.
	skipCount := slicex.Count(set.Rows, func(row dataset.Row) bool {
		return len(row) > len(abandoned) && slicex.Count(row, func(cell dataset.Cell) bool { return cell.Value == dataset.Missing }) == len(abandoned)
	})
	screensAbandoned := set.ScreenRows && len(abandoned) > 0 && 20*skipCount <= te.RowCount
	isAnswer := len(abandoned) == 0 && len(te.Sources) == len(te.Columns)
	blankCount := 0
	for i, row := range set.Rows {
		set.Blank[i] = te.IsBlank[i] && !isAnswer || !set.KeepEmptyRows && slices.Equal(row, allMissing) || screensAbandoned && slices.Equal(row, abandoned)
		if set.Blank[i] {
			set.Rows[i] = allMissing
			blankCount++
		}
	}
	return source.Check(te.Store.CellCount+blankCount*set.Columns, te.Store.Limits.Cells, "values other than 0")
}

// finishRows attaches ids and labels, and applies frequencies or marks copies.
func (te *tableEncoder) finishRows() error {
	for i, role := range te.roles {
		switch c := &te.Columns[i]; role {
		case codebook.ID:
			te.Set.IDs = c.Texts
			te.Notes.Add("Rows are named by column %s, which is not learned.", display.Quote(c.Name))
		case codebook.Label:
			te.Set.Labels = slicex.Map(c.Texts, lexicon.NormalizeLabel)
			te.Notes.Add("The label, column %s, is not learned.", display.Quote(c.Name))
		}
	}
	NoteBlankRows(te.Set, te.Notes)
	if column := slices.Index(te.roles, codebook.Frequency); column >= 0 {
		return te.repeatRows(column)
	}
	if te.Set.ScreenRows && te.Set.Kind == dataset.Binary {
		te.markCopies()
	}
	return nil
}

// NoteBlankRows reports the blank rows of a set, and drops its marks if it has none.
func NoteBlankRows(set *dataset.Set, notes *display.Notes) {
	noun := "blank row"
	if set.Kind == dataset.Counts && set.Form != dataset.CountTable {
		noun = "empty document"
	}
	if count := slicex.Count(set.Blank, func(isBlank bool) bool { return isBlank }); count > 0 {
		notes.Add("Kept in place, but neither trained nor tested on: %s.", prose.FormatPlural(count, noun))
	} else {
		set.Blank = nil
	}
}

// repeatRows makes an example of each respondent that a row counts.
func (te *tableEncoder) repeatRows(column int) error {
	var rows []int
	for row, frequency := range te.numbers[column] {
		if te.IsBlank[row] {
			frequency = 0
		} else if !(frequency >= 0 && frequency == math.Trunc(frequency)) {
			return te.describeInvalidCount(column, "a frequency is a whole number from 0")
		}
		count := int(min(frequency, float64(te.Store.Limits.Rows+1)))
		if err := source.Check(len(rows)+count, te.Store.Limits.Rows, "rows, counting each as often as its frequency says"); err != nil {
			return err
		}
		te.FirstExamples = append(te.FirstExamples, len(rows))
		if count == 0 {
			te.FirstExamples[row] = -1
		}
		rows = append(rows, slices.Repeat([]int{row}, count)...)
	}
	if len(rows) == 0 {
		return te.describeInvalidCount(column, "every frequency is 0")
	}
	te.Notes.Add("Each of the %s counts as often as column %s says; --frequency none counts it once.", prose.FormatPlural(te.RowCount, "row"), display.Quote(te.Columns[column].Name))
	te.Set = te.Set.Select(rows)
	if te.Set.IDs == nil { // the row numbers let results be joined to the file
		te.Set.IDs = slicex.Map(rows, func(row int) string { return strconv.Itoa(row + 1) })
	}
	return nil
}

// markCopies marks repeats of a row as blank where they cannot be independent draws: if most distinct rows
// occur equally often, which sampling never gives, or if every id that repeats does so with the same values.
func (te *tableEncoder) markCopies() {
	const minDistinctRows = 20
	set := te.Set
	hashes := hashRows(set)
	counts := map[uint64]int{}
	for i, hash := range hashes {
		if set.Blank == nil || !set.Blank[i] {
			counts[hash]++
		}
	}
	// A factorial design repeats every possible row equally often.
	patternCount := 1.0
	for _, field := range set.LearnedFields() {
		patternCount *= float64(max(2, len(field.Categories)))
	}
	if len(counts) < minDistinctRows || len(counts) == len(hashes) || patternCount < 4*float64(len(counts)) {
		return
	}
	multiplicity, modeCount := slicex.FindMode(slices.Sorted(maps.Values(counts)))
	isCopy := make([]bool, len(hashes))
	clear(counts)
	hashOfID := map[string]uint64{}
	for i, hash := range hashes {
		switch {
		case set.Blank != nil && set.Blank[i]:
		case multiplicity > 1 && 4*modeCount*multiplicity >= 2*len(hashes):
			isCopy[i] = counts[hash]%multiplicity != 0
			counts[hash]++
		case set.IDs != nil && set.IDs[i] != "":
			previous, isRepeat := hashOfID[set.IDs[i]]
			if isRepeat && previous != hash {
				return
			}
			isCopy[i] = isRepeat
			hashOfID[set.IDs[i]] = hash
		}
	}
	if count := slicex.Count(isCopy, func(isCopy bool) bool { return isCopy }); count > 0 {
		te.Notes.Add("Copies of an earlier row, and neither trained nor tested on: %s; --frequency none keeps them.", prose.FormatPlural(count, "row"))
		for i, isBlank := range set.Blank {
			isCopy[i] = isCopy[i] || isBlank
		}
		set.Blank = isCopy
	}
}

// hashRows returns a 64-bit hash of each row's cells and measurements.
func hashRows(set *dataset.Set) []uint64 {
	mix := func(hash, value uint64) uint64 {
		hash = (hash ^ value) * 0x9e3779b97f4a7c15
		return hash ^ hash>>32
	}
	measurements := slicex.Map(slices.Sorted(maps.Keys(set.Measurements)), func(column int) []float64 { return set.Measurements[column] })
	hashes := make([]uint64, set.Len())
	for i, row := range set.Rows {
		for _, cell := range row {
			hashes[i] = mix(hashes[i], uint64(cell.Column)<<16|uint64(cell.Value))
		}
		for _, numbers := range measurements {
			hashes[i] = mix(hashes[i], math.Float64bits(numbers[i]))
		}
	}
	return hashes
}
