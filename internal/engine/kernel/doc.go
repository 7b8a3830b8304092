// Package kernel holds the arithmetic of a training step. It is the only importer of simd.
//
// A Matrix is stored as panels of Width columns, each panel row after row. Most kernels
// work on one panel, which fits the first-level cache, and panels are the unit of work
// for threads, so no result depends on the number of threads.
//
// Unit states are binary and mostly off, so a product with them is a sum of selected rows.
// States holds them as bits and as lists of row offsets, and product.go has the forms of the sum.
//
// Each kernel has a plain form (plain.go), which a stock Go builds and the tests use as the reference, and
// a vector form (vector_*.go), one source for WebAssembly, AVX and NEON.
// A vector form does its scalar float work first, and calls endVectors before any more and
// before it returns; a test of the machine code enforces this.
package kernel
