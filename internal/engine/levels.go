package engine

import (
	"cmp"
	"math"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// A levelTable describes a table that has category or ordered fields. Every field, binary ones
// too, is a softmax over its levels, and a level's logit is bias + score × its column's logit:
//
//	binary:    scores 0 and 1, on one column
//	category:  score 1, on a column for each level
//	ordered:   the level's centred rank, on one column, with a bias for each level
//
// To vectorise across fields, each level has a slot in a wider matrix. Fields are sorted by their
// number of levels into blocks of kernel.Width, and a block has a panel for each level.
type levelTable struct {
	fields []field // in column order
	levels []level // in column order
	// firstLevel[c] is where the levels of column c begin.
	firstLevel []int
	// Block b has the panels from blocks[b] up to blocks[b+1].
	blocks []int
	// spans holds each ordered column's score range, and 0 for the others.
	spans     []float32
	biasCount int
	// By slot: the levels that a row without cells has, and the scores of the ordered fields.
	allOff        kernel.States
	orderedScores Matrix
}

type field struct {
	dataset.Group
	levels []level
}

type level struct {
	column, slot, block int
	score               float32
	bias                int // its index in Network.Levels, or −1
}

// scoreDeviation is that of an ordered field's scores, and of a fair binary column.
const scoreDeviation = 0.5

// RankScore returns the score of an ordered field's level: its rank, centred and scaled to scoreDeviation.
func RankScore(level, levelCount int) float32 {
	count := float64(levelCount)
	return float32(scoreDeviation * (float64(level) - (count-1)/2) / math.Sqrt((count*count-1)/12))
}

// newLevelTable returns nil for data whose columns are all binary, or all words.
func newLevelTable(schema dataset.Schema) *levelTable {
	groups := schema.Groups()
	if len(groups) == 0 {
		return nil
	}
	t := &levelTable{spans: make([]float32, schema.Columns)}
	for column := 0; column < schema.Columns; column = len(t.firstLevel) {
		group := dataset.Group{Type: dataset.BinaryField, Column: column, Levels: 2}
		if len(groups) > 0 && groups[0].Column == column {
			group = groups[0]
			groups = groups[1:]
		}
		t.add(group)
	}
	t.firstLevel = append(t.firstLevel, len(t.levels))
	t.assignSlots()
	return t
}

func (t *levelTable) add(g dataset.Group) {
	t.fields = append(t.fields, field{Group: g})
	for k := range g.Levels {
		l := level{column: g.Column, score: float32(k), bias: -1}
		switch g.Type {
		case dataset.CategoryField:
			l.column = g.Column + k
			l.score = 1
		case dataset.OrderedField:
			l.score = RankScore(k, g.Levels)
			l.bias = t.biasCount
			t.spans[g.Column] = 2 * l.score
			t.biasCount++
		}
		if l.column == len(t.firstLevel) {
			t.firstLevel = append(t.firstLevel, len(t.levels))
		}
		t.levels = append(t.levels, l)
	}
}

func (t *levelTable) assignSlots() {
	sorted := make([]*field, len(t.fields))
	for i := range t.fields {
		f := &t.fields[i]
		f.levels = t.levels[t.firstLevel[f.Column]:][:f.Levels]
		sorted[i] = f
	}
	slices.SortStableFunc(sorted, func(a, b *field) int { return cmp.Compare(b.Levels, a.Levels) })
	panel := 0
	for block := range slices.Chunk(sorted, kernel.Width) {
		for lane, f := range block {
			for k := range f.levels {
				f.levels[k].slot = (panel+k)*kernel.Width + lane
				f.levels[k].block = len(t.blocks)
			}
		}
		t.blocks = append(t.blocks, panel)
		panel += block[0].Levels
	}
	t.blocks = append(t.blocks, panel)
	t.allOff.Reset(1, t.slotCount())
	t.orderedScores.Resize(1, t.slotCount())
	for _, l := range t.levels {
		if l.bias >= 0 {
			*t.orderedScores.At(0, l.slot) = l.score
		} else if l.score == 0 {
			t.allOff.Flip(0, l.slot)
		}
	}
}

func (t *levelTable) slotCount() int { return t.blocks[len(t.blocks)-1] * kernel.Width }

// levelsOfColumns returns the levels of the columns from first up to last.
func (t *levelTable) levelsOfColumns(first, last int) []level {
	return t.levels[t.firstLevel[first]:t.firstLevel[last]]
}

func (t *levelTable) levelsOfPanel(panel int) []level {
	return t.levelsOfColumns(panel*kernel.Width, min((panel+1)*kernel.Width, len(t.spans)))
}

// InputMean turns a column's mean, as dataset.Source gives it, into the mean of the
// recognition network's input. They differ for an ordered field, whose input is its level's score.
func (n *Network) InputMean(column int, mean float32) float32 {
	if n.table == nil || n.table.spans[column] == 0 {
		return mean
	}
	return (mean - 0.5) * n.table.spans[column]
}
