package frame

import (
	"slices"
	"testing"
)

func TestMatchPatternsPairsEachShapeWithADifferentUnit(t *testing.T) {
	truth := [][]float32{{1, 1, 0, 0}, {0, 1, 1, 0}, {0, 0, 0, 1}}
	learned := [][]float32{{0, 3, 3, 0}, {-2, -2.5, 0, 0}}
	if actual := matchPatterns(truth, learned); !slices.Equal(actual, []int{1, 0, -1}) {
		t.Errorf("got %v", actual)
	}
}
