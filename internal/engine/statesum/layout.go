package statesum

import (
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
)

// A layout maps a schema to features and exposures. The features are the schema's columns, with
// an ordered field's score in its column, followed by an indicator for each ordered level.
type layout struct {
	columnCount, featureCount int
	segments                  []segment
	// exposureIndices holds each feature's exposure. Exposure 0 is 1 in every row.
	exposureIndices []int32
	exposureCount   int
}

// A segment is a run of binary columns, or one softmax field.
type segment struct {
	// The segment's probabilities are the features from first up to first + count.
	first, count int
	isSoftmax    bool
	// An ordered field has a score column, each level's score, and each level's score² − score.
	scoreColumn         int
	scores, scoreExcess []float32
}

// newLayout gives an exposure of its own to each field whose first column is marked in hasMissing.
func newLayout(schema dataset.Schema, hasMissing []bool) *layout {
	l := &layout{columnCount: schema.Columns, featureCount: schema.Columns, exposureCount: 1}
	l.exposureIndices = make([]int32, schema.Columns)
	if schema.Kind == dataset.Counts {
		l.segments = []segment{{count: schema.Columns, isSoftmax: true}}
		l.addExposure(0, schema.Columns)
		return l
	}
	groups := schema.Groups()
	for column := 0; column < schema.Columns; {
		group := dataset.Group{Type: dataset.BinaryField, Column: column}
		if len(groups) > 0 && groups[0].Column == column {
			group = groups[0]
			groups = groups[1:]
		}
		width := 1
		if group.Type == dataset.CategoryField {
			width = group.Levels
		}
		if hasMissing != nil && hasMissing[column] {
			l.addExposure(column, width)
		}
		l.addSegment(group)
		column += width
	}
	return l
}

func (l *layout) addExposure(firstColumn, columnCount int) {
	for column := range columnCount {
		l.exposureIndices[firstColumn+column] = int32(l.exposureCount)
	}
	l.exposureCount++
}

func (l *layout) addSegment(group dataset.Group) {
	last := len(l.segments) - 1
	switch {
	case group.Type == dataset.CategoryField:
		l.segments = append(l.segments, segment{first: group.Column, count: group.Levels, isSoftmax: true})
	case group.Type == dataset.OrderedField:
		s := segment{first: l.featureCount, count: group.Levels, isSoftmax: true, scoreColumn: group.Column}
		for level := range group.Levels {
			score := engine.RankScore(level, group.Levels)
			s.scores = append(s.scores, score)
			s.scoreExcess = append(s.scoreExcess, score*score-score)
			l.exposureIndices = append(l.exposureIndices, l.exposureIndices[group.Column])
		}
		l.featureCount += group.Levels
		l.segments = append(l.segments, s)
	case last >= 0 && !l.segments[last].isSoftmax:
		l.segments[last].count++
	default:
		l.segments = append(l.segments, segment{first: group.Column, count: 1})
	}
}

// indexOrderedSegments returns each column's segment if it is an ordered field, and otherwise nil.
func (l *layout) indexOrderedSegments() []*segment {
	segments := make([]*segment, l.columnCount)
	for i, s := range l.segments {
		if s.scores != nil {
			segments[s.scoreColumn] = &l.segments[i]
		}
	}
	return segments
}

// ConvertToMeans returns the columns among features, with each ordered field's mean score as a rank from 0 to 1.
func ConvertToMeans(schema dataset.Schema, features []float32) []float32 {
	means := slices.Clone(features[:schema.Columns])
	for _, group := range schema.Groups() {
		if group.Type == dataset.OrderedField {
			means[group.Column] = means[group.Column]/(2*engine.RankScore(group.Levels-1, group.Levels)) + 0.5
		}
	}
	return means
}
