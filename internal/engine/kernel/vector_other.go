//go:build goexperiment.simd && !amd64

package kernel

// endVectors has work to do only on amd64.
func endVectors() {}
