//go:build goexperiment.simd

// Package vectorsize tells package simd which vectors the kernels can use.
//
// Left to itself, simd uses hardware vectors given AVX alone, though the kernels need AVX2 and FMA,
// and keeps to 128 bits without carry-less multiplication (Haswell, Skylake, Zen 2), which they do not need.
// It can be configured only through GODEBUG, at initialization. This package is initialized before it,
// because it imports nothing that simd does not, and its path sorts first.
package vectorsize

import (
	"os"
	"simd/archsimd"
)

var originalGodebug, hadGodebug = os.LookupEnv("GODEBUG")

func init() {
	size := "+256"
	if cpu := archsimd.X86; !cpu.AVX2() || !cpu.FMA() {
		size = "0"
	} else if cpu.AVX512() {
		size = "+512"
	}
	// The last setting takes precedence, so the user's overrides ours.
	_ = os.Setenv("GODEBUG", "simd="+size+","+originalGodebug)
}

// Restore restores GODEBUG. Call it once simd is initialized.
func Restore() {
	if hadGodebug {
		_ = os.Setenv("GODEBUG", originalGodebug)
	} else {
		_ = os.Unsetenv("GODEBUG")
	}
}
