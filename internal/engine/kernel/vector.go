//go:build goexperiment.simd

package kernel

import (
	"fmt"
	"simd"
	"unsafe"
)

// A strip is 2 vectors on AVX-512, 4 on AVX2 and 8 on WebAssembly and NEON. The compiler
// builds each kernel once for each vector length, so tests of lanes() cost nothing.
//
// Bounds checks are expensive in WebAssembly. Each kernel therefore checks its lengths once
// and then traverses its panels by pointer.

type address = unsafe.Pointer

// Name says which kernels are in use.
func Name() string {
	if simd.Emulated() {
		return "simd, emulated"
	}
	return fmt.Sprintf("simd, %d-bit vectors", simd.VectorBitSize())
}

func lanes() int {
	var v simd.Float32s
	return v.Len()
}

func splat(x float32) simd.Float32s { return simd.BroadcastFloat32s(x) }

const signBit = 1 << 31

// weights are optional factors, one a row, which a vector loop reads as integers so as not to stall: see endVectors.
type weights struct {
	first  address
	stride int
}

// newWeights checks that there are that many values. Nil means all ones.
func newWeights(values []float32, count int) weights {
	if values == nil {
		return weights{address(&Ones), 0}
	}
	return weights{address(unsafe.SliceData(values[:count:len(values)])), 4}
}

func (w weights) bits(row int) uint32 { return *(*uint32)(unsafe.Add(w.first, row*w.stride)) }

func splatBits(bits uint32) simd.Float32s { return simd.BroadcastUint32s(bits).BitsToFloat32() }

// panelAddress returns the address of a panel after checking that it has that many rows.
func panelAddress(panel Panel, rows int) address {
	return address(unsafe.SliceData(panel[:rows:len(panel)]))
}

// A reductionBuffer holds vectors that await a horizontal sum. That is scalar work, which would stall
// a vector loop, so kernels do it for several results at once. Declare it before any vector code: clearing it would stall.
type reductionBuffer [SoftmaxRows]laneBuffer

func (t *reductionBuffer) put(result int, v simd.Float32s) {
	store(address(&t[result&(len(t)-1)]), 0, v)
}

// needsFlush reports whether a result fills the buffer, or is the last of that many.
func (t *reductionBuffer) needsFlush(result, count int) bool {
	return result&(len(t)-1) == len(t)-1 || result >= count-1
}

// flush sets a result in dst, and the others held with it, to the sum of that many lanes. Call endVectors first.
func (t *reductionBuffer) flush(dst []float32, result, lanes int) {
	dst = dst[result&^(len(t)-1):]
	for i := range dst[:min(len(dst), len(t))] {
		s := &t[i]
		sum := (s[0] + s[1]) + (s[2] + s[3])
		if lanes > 4 {
			sum += (s[4] + s[5]) + (s[6] + s[7])
		}
		if lanes > 8 {
			sum += ((s[8] + s[9]) + (s[10] + s[11])) + ((s[12] + s[13]) + (s[14] + s[15]))
		}
		dst[i] = sum
	}
}

// computeRuns returns how to traverse a panel without the vectors that are all padding: in runs of span values, stride apart.
func computeRuns(rows, used int) (span, stride int) {
	if used > Width-lanes() {
		return rows * Width, rows * Width
	}
	return used, Width
}

// isEmulated reports whether the processor lacks the vectors. The hottest kernels then use
// their plain forms, which are several times as fast as Go's emulation.
func isEmulated() bool { return lanes() == 4 && simd.Emulated() }
