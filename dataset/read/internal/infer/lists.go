package infer

import (
	"regexp"
	"slices"
	"strings"

	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
)

var numberList = regexp.MustCompile(`^\d\d?(,\d\d?){2,}$`)

func (c *column) asksForList() bool {
	return lexicon.ListQuestion.MatchString(lexicon.Fold(c.Name + c.Question))
}

// findCommonSeparator returns the list separator that most cells contain, or "".
func findCommonSeparator(cells []string) (common string) {
	maxCount := 0
	for _, separator := range []string{";", "|", ","} {
		count := slicex.Count(cells, func(cell string) bool { return strings.Contains(cell, separator) })
		if count > maxCount && (separator != "," || count > 4*maxCount) { // commas also occur within options
			common = separator
			maxCount = count
		}
	}
	return common
}

// findSeparator returns what separates the column's options, or "" if its cells are no lists.
// Options recur in different combinations and positions, as the parts of "Yes, often" or of a comment do not.
func (c *column) findSeparator() string {
	keys := slicex.Map(table.ListTexts(c.answers), lexicon.Fold)
	separator := findCommonSeparator(keys)
	if separator == "" || c.asksForList() || slices.ContainsFunc(keys, numberList.MatchString) {
		return separator
	}
	recurring, moving := measureRecurrence(slicex.Map(keys, func(key string) []string { return lexicon.SplitList(key, separator) }))
	if separator == "," && (moving < 0.25 || recurring < 0.5) || recurring < 0.25 {
		return ""
	}
	return separator
}

// measureRecurrence returns the share of the lists' members that occur more than once, and the share that do so at different indices.
func measureRecurrence(lists [][]string) (recurring, moving float64) {
	indices := map[string][]int{}
	total := 0.0
	for _, list := range lists {
		for index, member := range list {
			indices[member] = append(indices[member], index)
			total++
		}
	}
	for _, occurrences := range indices {
		if len(occurrences) > 1 {
			recurring += float64(len(occurrences))
		}
		if slices.Min(occurrences) != slices.Max(occurrences) {
			moving += float64(len(occurrences))
		}
	}
	return recurring / max(1, total), moving / max(1, total)
}

// listOptions returns the options in a column of lists, sorted. Parts that only ever occur together are one option with a comma in it.
func (c *column) listOptions(separator string) []table.Level {
	partCounts := map[string]int{}
	pairCounts := map[[2]string]int{}
	for _, list := range c.answers {
		parts := lexicon.SplitList(lexicon.Fold(list.Text), separator)
		for i, part := range parts {
			partCounts[part]++
			if i > 0 {
				pairCounts[[2]string{parts[i-1], part}]++
			}
		}
	}
	var options table.LevelCounter
	for _, list := range c.answers {
		parts := lexicon.SplitList(list.Text, separator)
		for i := len(parts) - 1; i > 0 && separator == ","; i-- {
			next, _, _ := strings.Cut(parts[i], ",")
			pair := [2]string{lexicon.Fold(parts[i-1]), lexicon.Fold(next)}
			if count := pairCounts[pair]; count > 1 && count == partCounts[pair[0]] && count == partCounts[pair[1]] && lexicon.IsText(pair[1]) {
				parts = slices.Replace(parts, i-1, i+1, parts[i-1]+", "+parts[i])
			}
		}
		for _, part := range parts {
			options.Add(part, list.Count)
		}
	}
	slices.SortFunc(options.Levels, table.CompareKeys)
	return slices.DeleteFunc(options.Levels, func(option table.Level) bool { return option.Count == 1 && c.SampledCount >= minListRows })
}
