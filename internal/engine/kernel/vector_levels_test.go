//go:build goexperiment.simd

package kernel

import "testing"

func TestLevelsMatchPlain(t *testing.T) {
	forOddSizes(t, func(c kernelInputs) {
		panels := c.logits.Panels()
		for _, observedLevels := range []*States{nil, randomStates(c.random, c.rows, c.cols, 0.3/float64(panels))} {
			actualLogs := make([]Partial, c.rows)
			expectedLogs := make([]Partial, c.rows)
			assertFormsAgree(t, "softmax over levels", c.values,
				func(m *Matrix) { normaliseLevels(m, &c.logits, actualLogs, panels/2, panels, observedLevels) },
				func(m *Matrix) { plainNormaliseLevels(m, &c.logits, expectedLogs, panels/2, panels, observedLevels) })
			actual := make([]float32, c.rows)
			expected := make([]float32, c.rows)
			Totals(actual, actualLogs)
			plainTotals(expected, expectedLogs)
			assertNear(t, "their normalisers", actual, expected)
		}

		var actualSums, expectedSums Strip
		assertFormsAgree(t, "scaled lanes", c.values,
			func(m *Matrix) { AddScaledLanes(m.Panel(0), &actualSums, c.logits.Panel(0), &c.values.Panel(0)[0]) },
			func(m *Matrix) {
				plainAddScaledLanes(m.Panel(0), &expectedSums, c.logits.Panel(0), &c.values.Panel(0)[0])
			})
		assertNear(t, "their sums", actualSums[:], expectedSums[:])

		blocks := []int{0}
		probabilities := NewMatrix(c.rows, c.cols)
		for first := 0; first < panels; first += 3 {
			blocks = append(blocks, min(first+3, panels))
			plainNormaliseLevels(&probabilities, &c.logits, make([]Partial, c.rows), first, min(first+3, panels), nil)
		}
		raise := make(Panel, panels)
		lower := make(Panel, panels)
		plainFlipFactors(raise, lower, &c.values, 0)
		rows := []int32{0, int32(c.rows - 1)}
		actual := make([]float32, 2)
		expected := make([]float32, 2)
		LevelLogSums(actual, &probabilities, rows, raise, blocks)
		plainLevelLogSums(expected, &probabilities, rows, raise, blocks)
		assertNear(t, "log sums over levels", actual, expected)
	})
}
