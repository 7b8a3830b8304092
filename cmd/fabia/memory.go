package main

import (
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset/read"
)

// Peak memory use, including the copies that splitting and saving make.
const bytesPerWeight, bytesPerRow, bytesPerCell = 56, 160, 8

// capLimitToMemory lowers a limit on a count until that many items fit in memory. Go cannot recover from running out of it.
func capLimitToMemory(limit, bytesPerItem int) int {
	for limit > 1000 && !fitsInMemory(int64(limit)*int64(bytesPerItem)) {
		limit = limit * 3 / 4 / 1000 * 1000
	}
	return limit
}

func getTrainingLimits() run.Limits {
	limits := run.NativeLimits
	limits.Weights = capLimitToMemory(limits.Weights, bytesPerWeight)
	return limits
}

func getReadLimits() read.Limits {
	limits := read.NativeLimits()
	limits.Rows = capLimitToMemory(limits.Rows, bytesPerRow)
	limits.Cells = capLimitToMemory(limits.Cells, bytesPerCell)
	return limits
}
