package compare

import (
	"maps"
	"math/rand/v2"
	"slices"

	"example.com/fabialab/dataset"
)

// Random streams that are independent of each other, and of the split that shares their seed.
const foldStream, shuffleStream = 0x666f6c64, 0x73687566

// splitFold partitions set at random into foldCount equal parts, and returns the part with index fold as test.
func splitFold(set *dataset.Set, fold, foldCount int, seed uint64) (train, test *dataset.Set) {
	ranks := rand.New(rand.NewPCG(seed, foldStream)).Perm(set.Len())
	train = set.Filter(func(row int) bool { return ranks[row]%foldCount != fold })
	test = set.Filter(func(row int) bool { return ranks[row]%foldCount == fold })
	return train, test
}

// shuffleColumns returns examples in which each field keeps its marginal distribution and is independent of the others.
func shuffleColumns(set *dataset.Set, seed uint64) *dataset.Set {
	shuffle := shuffleFields
	if set.Kind == dataset.Counts {
		shuffle = shuffleWords
	}
	return &dataset.Set{Schema: set.Schema, Rows: shuffle(set, rand.New(rand.NewPCG(seed, shuffleStream)))}
}

// shuffleFields permutes each field's values over the rows, in time proportional to the non-zero cells.
func shuffleFields(set *dataset.Set, random *rand.Rand) []dataset.Row {
	// A category's columns move together, under the index of its first column.
	fieldOfColumn := make([]int, set.Columns)
	for column := range fieldOfColumn {
		fieldOfColumn[column] = column
	}
	for _, group := range set.Groups() {
		if group.Type == dataset.CategoryField {
			copy(fieldOfColumn[group.Column:], slices.Repeat([]int{group.Column}, group.Levels))
		}
	}
	valuesByField := make([][]dataset.Row, set.Columns)
	for _, row := range set.Rows {
		for len(row) > 0 {
			field := fieldOfColumn[row[0].Column]
			end := 1
			for end < len(row) && fieldOfColumn[row[end].Column] == field {
				end++
			}
			valuesByField[field] = append(valuesByField[field], row[:end])
			row = row[end:]
		}
	}
	rows := make([]dataset.Row, set.Len())
	targets := random.Perm(set.Len())
	for _, values := range valuesByField {
		for i, value := range values { // a partial Fisher-Yates shuffle of targets
			j := i + random.IntN(len(targets)-i)
			targets[i], targets[j] = targets[j], targets[i]
			rows[targets[i]] = append(rows[targets[i]], value...)
		}
	}
	return rows
}

// shuffleWords permutes all tokens over documents of the original lengths.
// Permuting whole counts would keep a word's burstiness within a document, which units can model.
func shuffleWords(set *dataset.Set, random *rand.Rand) []dataset.Row {
	var tokens []uint16
	ends := make([]int, set.Len())
	for i, row := range set.Rows {
		for _, cell := range row {
			tokens = append(tokens, slices.Repeat([]uint16{cell.Column}, int(cell.Value))...)
		}
		ends[i] = len(tokens)
	}
	random.Shuffle(len(tokens), func(i, j int) { tokens[i], tokens[j] = tokens[j], tokens[i] })
	rows := make([]dataset.Row, set.Len())
	start := 0
	for i, end := range ends {
		counts := map[uint16]int{}
		for _, word := range tokens[start:end] {
			counts[word]++
		}
		for _, word := range slices.Sorted(maps.Keys(counts)) {
			rows[i] = append(rows[i], dataset.Cell{Column: word, Value: uint16(min(counts[word], dataset.Missing-1))})
		}
		start = end
	}
	return rows
}
