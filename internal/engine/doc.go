// Package engine computes forward passes, gradients and optimiser steps on minibatches. With its
// kernels, it is the only code that depends on the memory layout.
//
// Layer 0 is the data, and the hidden layers are 1 to Depth. A [Pass] runs examples through a
// [Network] and scores them. A [Batch] is a pass that also gives gradients and statistics, and
// an [Updater] turns its gradients into a step of [Adam]. All that depends on the kind of data
// is behind [Likelihood].
//
// Noise is a function of keys, so no result depends on the order of the work or on threads.
package engine

import "example.com/fabialab/internal/engine/kernel"

// A Matrix holds float32 values. Outside this package, access them through At, Row and SetRow.
type Matrix = kernel.Matrix

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return kernel.NewMatrix(rows, cols) }

// Mix derives an independent random key from a key and a number.
func Mix(key, n uint64) uint64 { return kernel.Mix(key, n) }
