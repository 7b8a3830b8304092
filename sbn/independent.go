package sbn

import (
	"math"

	"example.com/fabialab/dataset"
)

// Independent returns the model without hidden units that fits the data: each field has its own
// frequencies, with half a count added to each of its values. It is the baseline for other models.
func Independent(data dataset.Source) (*Model, error) {
	if data == nil || data.Len() == 0 {
		return nil, dataset.ErrEmpty
	}
	if err := validateSource(data); err != nil {
		return nil, err
	}
	m := New(data.Describe(), nil)
	exampleCount := float64(data.Len())
	for column, mean := range data.Means() {
		if m.Schema.Kind == dataset.Counts {
			*m.Gen[0].Bias.At(0, column) = computeLogRatio(mean*exampleCount, exampleCount)
			continue
		}
		*m.Gen[0].Bias.At(0, column) = computeLogRatio(mean*exampleCount, (1-mean)*exampleCount)
		m.Means = append(m.Means, float32(mean))
	}
	return m, fitLevels(m, data)
}

func validateSource(data dataset.Source) error {
	if set, isSet := data.(*dataset.Set); isSet {
		return set.ValidateRows(set.Rows)
	}
	return data.Describe().Validate()
}

// fitLevels sets the biases of the levels of category and ordered fields from their frequencies.
func fitLevels(m *Model, data dataset.Source) error {
	const maxExampleCount = 1 << 20
	groups := m.Schema.Groups()
	if len(groups) == 0 {
		return nil
	}
	exampleCount := min(data.Len(), maxExampleCount)
	counts, err := countCells(data, exampleCount)
	if err != nil {
		return err
	}
	var levelBiases []float32
	for _, group := range groups {
		uniformCount := float64(exampleCount) / float64(group.Levels)
		for level := range group.Levels {
			if group.Type == dataset.CategoryField {
				count := counts[dataset.Cell{Column: uint16(group.Column + level), Value: dataset.On}]
				*m.Gen[0].Bias.At(0, group.Column+level) = computeLogRatio(count, uniformCount)
				continue
			}
			count := counts[dataset.Cell{Column: uint16(group.Column), Value: uint16(level + 1)}]
			levelBiases = append(levelBiases, computeLogRatio(count, uniformCount))
			*m.Gen[0].Bias.At(0, group.Column) = 0
		}
	}
	m.net().Levels.Bias.SetRow(0, levelBiases)
	return nil
}

// countCells returns how often each cell occurs in the first exampleCount examples.
func countCells(data dataset.Source, exampleCount int) (map[dataset.Cell]float64, error) {
	const batchSize = 256
	counts := map[dataset.Cell]float64{}
	rows := make([]dataset.Row, batchSize)
	for first := 0; first < exampleCount; first += batchSize {
		rows = rows[:min(batchSize, exampleCount-first)]
		if err := data.Draw(rows, 0, int64(first)); err != nil {
			return nil, err
		}
		for _, row := range rows {
			for _, cell := range row {
				counts[cell]++
			}
		}
	}
	return counts, nil
}

// computeLogRatio adds half a count to each of its arguments.
func computeLogRatio(numerator, denominator float64) float32 {
	return float32(math.Log((numerator + 0.5) / (denominator + 0.5)))
}
