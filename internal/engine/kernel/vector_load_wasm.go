//go:build goexperiment.simd

package kernel

import (
	"simd"
	"unsafe"
)

// load returns the vector that begins offset floats after at.
func load(at address, offset int) simd.Float32s { return simd.LoadFloat32s(floats(at, offset)) }

func store(at address, offset int, v simd.Float32s) { v.Store(floats(at, offset)) }

// floats goes through shifted so that the address is computed as many inlined calls deep as
// the load that uses it. The compiler schedules shallower code first, and would otherwise
// compute every address of a loop pass up front and spill them, at thrice the cost.
func floats(at address, offset int) []float32 { return shifted(at, offset)[:] }

func shifted(at address, offset int) *laneBuffer { return (*laneBuffer)(unsafe.Add(at, 4*offset)) }

func loadWords(at address, offset int) simd.Int32s { return simd.LoadInt32s(words(at, offset)) }

func storeWords(at address, offset int, v simd.Int32s) { v.Store(words(at, offset)) }

func words(at address, offset int) []int32 { return shiftedWords(at, offset)[:] }

func shiftedWords(at address, offset int) *[Width / 2]int32 {
	return (*[Width / 2]int32)(unsafe.Add(at, 4*offset))
}
