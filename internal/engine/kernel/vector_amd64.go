//go:build goexperiment.simd

package kernel

import (
	"simd"
	"simd/archsimd"

	"example.com/fabialab/internal/engine/kernel/vectorsize"
)

func init() { vectorsize.Restore() }

// endVectors must come between vector code and any float arithmetic, call or return after it.
// Go encodes scalar floats and small copies as SSE, and on Intel's processors and AMD's before Zen 5
// each such instruction stalls while the upper halves of the vector registers are in use (Go issue 80835).
func endVectors() {
	if (simd.Float32s{}).Len() > 4 {
		archsimd.ClearAVXUpperBits()
	}
}
