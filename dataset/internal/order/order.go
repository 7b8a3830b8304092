// Package order shuffles without a table, so that a run can resume anywhere and
// sets in memory and on disk agree.
package order

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// At returns which of n indices is at a position of an endless sequence
// that visits each once in every pass, in a new order.
func At(position int64, n int, seed uint64) int {
	return permuteIndex(uint64(position%int64(n)), uint64(n), seed, uint64(position/int64(n)))
}

// Pick returns the index of the given rank in the order that samples and splits follow.
// That order is unrelated to any pass of At.
func Pick(rank, n int, seed uint64) int {
	return permuteIndex(uint64(rank), uint64(n), seed, 1<<63)
}

// CountHeldOut returns the size of the test part of n examples. If n is at least 2, neither part is empty.
func CountHeldOut(share float64, n int) int {
	return min(max(1, int(math.Round(share*float64(n)))), n-1)
}

// permuteIndex permutes the next power of two until index lands below n.
func permuteIndex(index, n, seed, pass uint64) int {
	width := bits.Len64(n - 1)
	mask := uint64(1)<<width - 1
	shift := width/2 + 1
	for {
		var keys rand.PCG
		keys.Seed(seed, pass)
		for range 4 {
			key := keys.Uint64()
			index = (index*(key>>32|1) + key) & mask
			index ^= index >> shift
		}
		if index < n {
			return int(index)
		}
	}
}
