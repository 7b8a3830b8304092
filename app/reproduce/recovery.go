package reproduce

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

// A recoveryCase describes random networks over 30 columns, and the start from which to recover them.
type recoveryCase struct {
	truth, start []int
	exampleCount int
}

var recoveryCases = []recoveryCase{
	{[]int{10}, []int{25}, 1000},
	{[]int{10}, []int{25}, 10_000},
	{[]int{10, 5}, []int{25, 15}, 1000},
	{[]int{10, 5}, []int{25, 15}, 10_000},
}

// minPatternCorrelation is the absolute correlation from which a learned unit's weights match a true unit's.
const minPatternCorrelation = 0.9

// MakeRecovery trains the published method on data from one known network for each seed, and compares the sizes.
// It does not use the study's data.
func (s *Study) MakeRecovery(ctx context.Context) (Result, error) {
	var table prose.Table
	table.AddRow("Truth|Examples|Start|First layer|Upper layer|True patterns found|Exact size")
	for _, c := range recoveryCases {
		var firstWidths, upperWidths, matchCounts []float64
		exactCount := 0
		for index := range uint64(s.SeedCount) {
			model, truth, err := s.trainOnKnownNetwork(ctx, c, s.Options.Seed+index)
			if err != nil {
				return Result{}, err
			}
			firstWidths = append(firstWidths, float64(model.Width(1)))
			upperWidths = append(upperWidths, float64(model.Width(2)))
			matchCounts = append(matchCounts, float64(countMatchedPatterns(truth.Weights[0], model)))
			if slices.Equal(model.Widths(), c.truth) {
				exactCount++
			}
		}
		table.AddRow("%s|%d|%s|%s|%s|%s|%d of %d", prose.FormatWidths(c.truth), c.exampleCount, prose.FormatWidths(c.start),
			newEstimate(firstWidths).format(1), newEstimate(upperWidths).format(1), newEstimate(matchCounts).format(1), exactCount, s.SeedCount)
	}
	return Result{Table: table, Tables: map[string]prose.Table{"Recovery": table}}, nil
}

func (s *Study) trainOnKnownNetwork(ctx context.Context, c recoveryCase, seed uint64) (*sbn.Model, *dataset.Truth, error) {
	data, truth, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: c.truth, Examples: c.exampleCount, Seed: seed})
	if err != nil {
		return nil, nil, err
	}
	trainer, err := fabia.New(data, fabia.Options{Method: fabia.FABIA2017, Layers: c.start, Steps: s.Options.Steps, Batch: s.Options.Batch, Seed: seed})
	if err != nil {
		return nil, nil, err
	}
	if err := trainer.Run(ctx); err != nil {
		return nil, nil, err
	}
	s.Log("Truth %s, %d examples, seed %d: %s", prose.FormatWidths(c.truth), c.exampleCount, seed, prose.FormatWidths(trainer.Model().Widths()))
	return trainer.Model(), truth, nil
}

// countMatchedPatterns returns how many of truePatterns some first-layer unit has learned, up to their sign.
func countMatchedPatterns(truePatterns [][]float32, model *sbn.Model) int {
	if model.Depth() == 0 {
		return 0
	}
	learnedPatterns := model.Patterns(1)
	count := 0
	for _, truePattern := range truePatterns {
		isMatch := func(learned []float32) bool {
			return math.Abs(stat.Correlation(toFloat64(truePattern), toFloat64(learned), nil)) >= minPatternCorrelation
		}
		if slices.ContainsFunc(learnedPatterns, isMatch) {
			count++
		}
	}
	return count
}

func toFloat64(values []float32) []float64 {
	converted := make([]float64, len(values))
	for index, value := range values {
		converted[index] = float64(value)
	}
	return converted
}
