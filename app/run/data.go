package run

import (
	"cmp"
	"fmt"

	"example.com/fabialab/app/option"
	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/disk"
	"example.com/fabialab/internal/prose"
)

// Data holds examples as they were loaded, before the split. For generated data it is the zero value.
type Data struct {
	// Set is nil if the examples are in Corpus. Test is nil unless the data has a separate test set.
	Set, Test *dataset.Set
	// Corpus holds word counts that are too large for memory. Only the command line has one.
	Corpus *disk.Corpus
	Hashes
}

// Hashes identify a user's examples by content. TestHash is empty if the test set is split from the data.
// Both are empty for built-in data, which its name identifies.
type Hashes struct{ DataHash, TestHash string }

// NewData returns a user's examples with their hashes. The test set may be nil.
func NewData(set, test *dataset.Set) Data {
	return Data{Set: set, Test: test, Hashes: Hashes{hashSet(set), hashSet(test)}}
}

func hashSet(set *dataset.Set) string {
	if set == nil {
		return ""
	}
	hash, _ := dataset.Hash(set) // fails only for a source on disk
	return hash
}

// The defaults and the limit of generated data.
const (
	defaultTrueUnits      = 5
	defaultGeneratedCount = 2000
	sparseDensity         = 0.3
	maxGeneratedCells     = 200_000_000
)

// generateData returns c.Limit training examples plus a test set's worth. A larger limit extends the same sequence of rows.
func generateData(c Config) (*dataset.Set, *dataset.Truth, error) {
	layers := c.Truth
	if layers == nil {
		layers = []int{defaultTrueUnits}
	}
	trainCount := cmp.Or(c.Limit, defaultGeneratedCount)
	maxCount := maxGeneratedCells / max(c.Visible, dataset.ShapeSide*dataset.ShapeSide)
	if trainCount > maxCount {
		return nil, nil, &option.Error{Name: "limit", Value: fmt.Sprint(trainCount), Range: fmt.Sprintf("at most %d for this generated data", maxCount)}
	}
	rowCount := countRowsBeforeSplit(trainCount)
	if c.Data == ShapesData {
		if len(layers) != 1 || layers[0] < dataset.MinShapes || layers[0] > dataset.MaxShapes {
			validRange := fmt.Sprintf("a number of shapes from %d to %d", dataset.MinShapes, dataset.MaxShapes)
			return nil, nil, &option.Error{Name: "truth", Value: prose.FormatWidths(layers), Range: validRange}
		}
		return dataset.Shapes(layers[0], rowCount, c.SplitSeed())
	}
	o := dataset.SyntheticOptions{Layers: layers, Visible: c.Visible, Examples: rowCount, UnevenPriors: c.UnevenPriors, Seed: c.SplitSeed()}
	if c.SparseWeights {
		o.Density = sparseDensity
	}
	return dataset.Synthetic(o)
}

// countRowsBeforeSplit returns the row count that leaves trainCount rows once TestFraction is held out.
func countRowsBeforeSplit(trainCount int) int { return trainCount + (trainCount+3)/4 }
