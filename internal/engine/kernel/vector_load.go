//go:build goexperiment.simd && !wasm

package kernel

import (
	"simd"
	"unsafe"
)

// Vectors are read and written through pointers. Each inlined call leaves a no-op in a loop,
// and those of package simd's own loads and stores were over a third of its instructions.

// load returns the vector that begins offset floats after at.
func load(at address, offset int) simd.Float32s { return *(*simd.Float32s)(unsafe.Add(at, 4*offset)) }

func store(at address, offset int, v simd.Float32s) { *(*simd.Float32s)(unsafe.Add(at, 4*offset)) = v }

func loadWords(at address, offset int) simd.Int32s { return *(*simd.Int32s)(unsafe.Add(at, 4*offset)) }

func storeWords(at address, offset int, v simd.Int32s) { *(*simd.Int32s)(unsafe.Add(at, 4*offset)) = v }
