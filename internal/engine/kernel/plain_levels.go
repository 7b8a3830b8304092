//go:build !goexperiment.simd

package kernel

func normaliseLevels(probabilities, logits *Matrix, logs []Partial, first, last int, observedLevels *States) {
	plainNormaliseLevels(probabilities, logits, logs, first, last, observedLevels)
}

// LevelLogSums is plainLevelLogSums.
func LevelLogSums(dst []float32, m *Matrix, rows []int32, factors Panel, blocks []int) {
	plainLevelLogSums(dst, m, rows, factors, blocks)
}

// AddScaledLanes is plainAddScaledLanes.
func AddScaledLanes(dst Panel, sums *Strip, src Panel, scales *Strip) {
	plainAddScaledLanes(dst, sums, src, scales)
}
