package dataset

import (
	"cmp"
	"slices"
	"strings"
)

// A Meaning says in the file's own terms what it is for a column to be high or low.
type Meaning struct {
	// Field is the name of the column's field, word or item.
	Field string
	// High and Low are like "high" and "low", "dog" and "not dog", or "yes" and "no". A word has neither.
	High, Low string
}

// Effect names what a weight on the column does, like "income: high" or "kind: dog".
func (m Meaning) Effect(weight float64) string {
	switch {
	case m.High == "":
		return m.Field
	case weight < 0:
		return m.Field + ": " + m.Low
	}
	return m.Field + ": " + m.High
}

// Meanings returns the meaning of each column. Long names are shortened, but can still be told apart.
func (s Schema) Meanings() []Meaning {
	var names []string
	for _, field := range s.LearnedFields() {
		names = append(names, cmp.Or(field.Question, field.Name))
	}
	names = ShortNames(names)
	meanings := make([]Meaning, 0, s.Columns)
	for _, field := range s.LearnedFields() {
		name := names[0]
		levels := ShortNames(field.Categories)
		names = names[1:]
		switch {
		case s.Kind == Counts:
			meanings = append(meanings, Meaning{Field: name})
		case field.HasColumnPerLevel():
			for _, level := range levels {
				meanings = append(meanings, Meaning{name, level, "not " + level})
			}
		case len(field.Edges) > 0:
			meanings = append(meanings, Meaning{name, "high", "low"})
		case field.Type == OrderedField:
			meanings = append(meanings, Meaning{name, "towards " + levels[len(levels)-1], "towards " + levels[0]})
		case len(levels) > 0 && levels[0] != "":
			meanings = append(meanings, Meaning{name, levels[1], levels[0]})
		default:
			meanings = append(meanings, Meaning{name, "yes", "no"})
		}
	}
	return meanings
}

// ShortNames cuts names to 60 characters. Where long names start alike, as the
// parts of one survey question do, the cut falls in that shared stem.
func ShortNames(names []string) []string {
	const maxRunes = 60
	const stemKept = 24
	short := slices.Clone(names)
	var long []int
	for i, name := range names {
		if len([]rune(name)) > maxRunes {
			long = append(long, i)
		}
	}
	slices.SortFunc(long, func(a, b int) int { return cmp.Compare(names[a], names[b]) })
	for rank, i := range long {
		name := []rune(names[i])
		shared := 0
		for _, neighbour := range long[max(0, rank-1):min(len(long), rank+2)] {
			if names[neighbour] != names[i] {
				shared = max(shared, countSharedRunes(name, []rune(names[neighbour])))
			}
		}
		if shared > maxRunes-stemKept {
			from := min(shared, len(name)-1)
			for from > shared-stemKept/2 && name[from-1] != ' ' {
				from--
			}
			name = slices.Concat([]rune(strings.TrimSpace(string(name[:stemKept]))+"… "), name[from:])
		}
		if len(name) > maxRunes {
			name = append(name[:maxRunes-1], '…')
		}
		short[i] = string(name)
	}
	// Parts of two questions that start and end alike stay whole.
	sources := map[string]string{}
	for _, i := range long {
		if other, taken := sources[short[i]]; taken && other != names[i] {
			sources[short[i]] = ""
		} else {
			sources[short[i]] = names[i]
		}
	}
	for _, i := range long {
		if sources[short[i]] == "" {
			short[i] = names[i]
		}
	}
	return short
}

func countSharedRunes(a, b []rune) (shared int) {
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	return shared
}
