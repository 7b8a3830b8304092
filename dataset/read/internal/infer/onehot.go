package infer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
)

const (
	// minExpectedOverlaps is how often two of the columns would have been on together if they were independent.
	minExpectedOverlaps = 5
	// droppedLevel stands for the level that has no column.
	droppedLevel = "(other)"
)

var stemPattern = regexp.MustCompile(`^(.*\S)( - |: |[_=.])`)

// An indicator is a yes/no or tick-box column that may be one level of a one-hot field.
type indicator struct {
	*column
	stem                   string
	onCount, observedCount int
}

// groupOneHotColumns joins adjacent binary columns that exclude one another into one field, so that no units are spent on the exclusion.
func (in *inference) groupOneHotColumns() {
	runs := [][]indicator{nil}
	for _, c := range in.columns {
		if c.entry.Role == codebook.Learned && (c.kind == yesNo || c.kind == tickBox) && c.IsCoded() && c.entry.Group == "" {
			next := indicator{column: c, stem: stemPattern.FindString(c.Name), observedCount: in.RowCount - c.MissingCount}
			if c.kind == tickBox {
				next.observedCount += c.BlankCount
			}
			for _, level := range c.answers {
				if IsMarked(level.Text) {
					next.onCount += level.Count
				}
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], next)
		} else if c.entry.Role != codebook.Ignored {
			runs = append(runs, nil)
		}
	}
	for _, run := range runs {
		for len(run) > 1 {
			size, isOneHot := in.findLeadingGroup(run)
			if isOneHot {
				describeGroup(run[:size])
			}
			run = run[size:]
		}
	}
}

// IsMarked reports whether the cell of a one-hot column is on: anything but missing or a word for no.
func IsMarked(cell string) bool {
	isOn, ok := lexicon.ParseTruth(lexicon.Key(cell))
	return isOn || !ok && !lexicon.IsMissing(cell)
}

// findLeadingGroup returns how many of the first indicators belong together, and whether they are one field: exactly
// one is on in every row, or their names share a stem and they are never on together although chance would have that.
func (in *inference) findLeadingGroup(run []indicator) (size int, isOneHot bool) {
	stemSize := 1
	for stemSize < len(run) && run[0].stem != "" && run[stemSize].stem == run[0].stem {
		stemSize++
	}
	if stemSize > table.MaxLevels {
		return stemSize, false
	}
	onCount := 0
	for ; size < min(len(run), table.MaxLevels) && (onCount < run[0].observedCount || size < stemSize); size++ {
		onCount += run[size].onCount
	}
	// Columns without a shared stem need more evidence.
	isPlausible := stemSize == size || size > 2 && run[0].onCount > 0 && !lexicon.NumberedName.MatchString(run[0].splitName) && expectsOverlaps(run[:size], in.RowCount)
	if onCount == run[0].observedCount && size > 1 && isPlausible && in.areExclusive(run[:size]) {
		return size, true
	}
	return stemSize, expectsOverlaps(run[:stemSize], in.RowCount) && in.areExclusive(run[:stemSize])
}

func expectsOverlaps(group []indicator, rowCount int) bool {
	var pairCount, onCount int
	for _, member := range group {
		pairCount += onCount * member.onCount
		onCount += member.onCount
	}
	return pairCount/rowCount >= minExpectedOverlaps
}

// areExclusive is false of columns that an override describes.
func (in *inference) areExclusive(group []indicator) bool {
	isTaken := make([]bool, len(in.IsBlank))
	for _, member := range group {
		isMarked := slicex.Map(table.ListTexts(member.Dictionary), IsMarked)
		for row := range isTaken {
			code := in.GetCode(row, member.index)
			isOn := code > 0 && (code < table.FirstEntry || isMarked[code-table.FirstEntry])
			if isOn && isTaken[row] || member.isForced() {
				return false
			}
			isTaken[row] = isTaken[row] || isOn
		}
	}
	return true
}

func describeGroup(group []indicator) {
	name, _ := splitStem(slicex.Map(group, func(member indicator) string { return member.Name }))
	question, texts := splitStem(slicex.Map(group, func(member indicator) string { return cmp.Or(member.Question, member.Name) }))
	levels := slicex.Map(texts, func(text string) table.Level { return table.Level{Text: text, Key: lexicon.Key(text)} })
	if !slicex.AreDistinct(listKeys(levels)) {
		return
	}
	entry := codebook.Entry{Role: codebook.Learned, Type: dataset.CategoryField, Missing: []string{}, Group: name, Reason: "one-hot"}
	if question != name {
		entry.Question = question
	}
	unmarkedCount := group[0].observedCount
	for _, member := range group {
		unmarkedCount -= member.onCount
	}
	// Where most respondents tick a box, the others skipped the question.
	if unmarkedCount > 0 && (group[0].kind != tickBox || 2*unmarkedCount > group[0].observedCount) {
		levels = slices.Insert(levels, 0, table.Level{Text: droppedLevel})
	} else if scale := findScale(slices.DeleteFunc(slices.Clone(levels), isNonAnswer)); len(scale) >= 2 && len(scale) <= dataset.On && slices.ContainsFunc(texts, lexicon.IsText) {
		entry.Type = dataset.OrderedField
		levels = scale
	}
	entry.Levels = table.ListTexts(levels)
	if len(levels) == 2 {
		entry.Type = dataset.BinaryField
	}
	for i, member := range group {
		entry.Name = member.Name
		entry.On = texts[i]
		member.entry = entry
		if !slices.Contains(entry.Levels, entry.On) {
			member.setRole(codebook.Ignored, "no answer")
		}
	}
}

// splitStem returns what names like "colour_red" share, and their suffixes. Names that share nothing stay whole.
func splitStem(names []string) (stem string, suffixes []string) {
	for parts := stemPattern.FindStringSubmatch(names[0]); parts != nil; parts = stemPattern.FindStringSubmatch(parts[1]) {
		if slicex.All(names, func(name string) bool { return strings.HasPrefix(name, parts[0]) && name != parts[0] }) {
			return parts[1], slicex.Map(names, func(name string) string { return strings.TrimSpace(name[len(parts[0]):]) })
		}
	}
	return strings.Join(names, "/"), names
}
