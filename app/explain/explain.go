// Package explain describes what a model's hidden units stand for.
package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// UnitName names a unit by its layer and its ID, both from 1, such as h1_17.
func UnitName(u sbn.Unit) string { return fmt.Sprintf("h%d_%d", u.Layer, u.ID+1) }

// ListUnits returns m's hidden units, layer by layer from the data upwards.
func ListUnits(m *sbn.Model) []sbn.Unit {
	var units []sbn.Unit
	for layer := 1; layer <= m.Depth(); layer++ {
		for _, id := range m.IDs(layer) {
			units = append(units, sbn.Unit{Layer: layer, ID: id})
		}
	}
	return units
}

// A Column is a word or a table's column, with a unit's weight on its logit.
type Column struct {
	Index int    `json:"index"`
	Name  string `json:"name"`
	// Effect describes the unit's effect on the field, such as "income: high". For a word or a pixel it equals Name.
	Effect string  `json:"effect"`
	Weight float32 `json:"weight"`
}

const (
	// frequencyExponent scales a word's weight by a power of its frequency. By weight alone, the rarest words would rank first.
	frequencyExponent = 0.25
	// minRelativeWeight drops weights below this fraction of the largest: the residue that the sparse prior leaves.
	minRelativeWeight = 0.1
)

// A Ranker ranks columns by their relevance to a unit, for a model as it was at NewRanker.
type Ranker struct {
	schema dataset.Schema
	// meanings is nil for words and for unnamed columns.
	meanings []dataset.Meaning
	groups   []dataset.Group
	// wordScales multiplies each word's weight. It is nil for other data.
	wordScales []float32
}

// NewRanker returns a Ranker for m.
func NewRanker(m *sbn.Model) Ranker {
	r := Ranker{schema: m.Schema, groups: m.Schema.Groups()}
	if m.Schema.Kind == dataset.Counts {
		r.wordScales = make([]float32, m.Schema.Columns)
		for word, bias := range m.Bias(0) {
			r.wordScales[word] = float32(math.Exp(frequencyExponent * float64(bias)))
		}
	} else if len(m.Schema.Names)+len(m.Schema.Fields) > 0 {
		r.meanings = m.Schema.Meanings()
	}
	return r
}

// TopColumns returns at most maxCount columns of a pattern from Model.Patterns: the words with the highest scaled
// weights, or the fields with the largest absolute weights. A category appears once, by its most affected level.
func (r Ranker) TopColumns(pattern []float32, maxCount int) []Column {
	pattern = r.keepTopLevels(pattern)
	isWords := r.wordScales != nil
	score := func(i int) float64 { return math.Abs(float64(pattern[i])) }
	if isWords {
		score = func(i int) float64 { return float64(pattern[i] * r.wordScales[i]) }
	}
	columns := []Column{}
	for _, i := range TopIndices(len(pattern), maxCount, score) {
		if !isWords && len(columns) > 0 && score(i) < minRelativeWeight*score(columns[0].Index) {
			break
		}
		column := Column{Index: i, Name: r.schema.Name(i), Effect: r.schema.Name(i), Weight: pattern[i]}
		if r.meanings != nil {
			column.Effect = r.meanings[i].Effect(float64(pattern[i]))
		}
		columns = append(columns, column)
	}
	return columns
}

// keepTopLevels zeroes all levels of each category but the one with the largest contrast to the mean of the others.
// Only contrasts matter, because a softmax is invariant to a constant added to all levels.
func (r Ranker) keepTopLevels(pattern []float32) []float32 {
	if len(r.groups) > 0 {
		pattern = slices.Clone(pattern)
	}
	for _, group := range r.groups {
		if group.Type != dataset.CategoryField {
			continue
		}
		levels := pattern[group.Column : group.Column+group.Levels]
		var sum, topContrast float32
		for _, weight := range levels {
			sum += weight
		}
		topLevel := 0
		for level, weight := range levels {
			contrast := weight - (sum-weight)/float32(group.Levels-1)
			if contrast*contrast > topContrast*topContrast {
				topLevel = level
				topContrast = contrast
			}
		}
		clear(levels)
		levels[topLevel] = topContrast
	}
	return pattern
}

// A Member is a unit of the layer below that an upper unit has a positive weight to.
type Member struct {
	Unit   sbn.Unit
	Weight float32
}

// TopMembers returns at most maxCount members of an upper unit, by descending weight.
func TopMembers(m *sbn.Model, u sbn.Unit, maxCount int) []Member {
	if u.Layer < 2 || u.Layer > m.Depth() {
		return nil
	}
	weights := m.Weights(u)
	ids := m.IDs(u.Layer - 1)
	var members []Member
	for _, i := range TopIndices(len(weights), maxCount, func(i int) float64 { return float64(weights[i]) }) {
		members = append(members, Member{sbn.Unit{Layer: u.Layer - 1, ID: ids[i]}, weights[i]})
	}
	return members
}

// TopIndices returns the indices below length with the maxCount highest positive scores, by descending score.
// It avoids a full sort, because the page calls it for every unit in every frame.
func TopIndices(length, maxCount int, score func(index int) float64) []int {
	indices := make([]int, 0, maxCount+1)
	scores := make([]float64, 0, maxCount+1)
	threshold := 0.0
	for i := range length {
		value := score(i)
		if value <= threshold {
			continue
		}
		rank, _ := slices.BinarySearchFunc(scores, value, func(a, b float64) int { return cmp.Compare(b, a) })
		indices = slices.Insert(indices, rank, i)
		scores = slices.Insert(scores, rank, value)
		if len(indices) > maxCount {
			threshold = scores[maxCount]
			indices = indices[:maxCount]
			scores = scores[:maxCount]
		}
	}
	return indices
}
