//go:build goexperiment.simd

package kernel

import (
	"simd"
	"unsafe"
)

// A cursor is the outer state of a loop over lists. It has too many fields to be given registers,
// which leaves them all to the inner loop.
type cursor struct {
	in, out, list, starts address
	inStride, row, rows   int
}

// newCursor returns a cursor at the first list, whose sum starts from bias, or if that is nil from dst.
func newCursor(dst Panel, offsets, starts []int32, bias *Strip) cursor {
	c := cursor{
		in: address(bias), out: panelAddress(dst, len(dst)), rows: len(dst),
		list: address(unsafe.SliceData(offsets)), starts: address(&starts[:len(dst)+1][0]),
	}
	if bias == nil {
		c.in = c.out
		c.inStride = stripBytes
	}
	return c
}

// Offsets are subtracted because the compiler folds a constant into an address only if that is
// not already a sum.
func sumRows(dst, src Panel, offsets, starts []int32, bias *Strip, narrow bool) {
	if isEmulated() {
		plainSumRows(dst, src, offsets, starts, bias)
		return
	}
	c := newCursor(dst, offsets, starts, bias)
	n := lanes()
	from := panelAddress(src, 1)
	for next := unsafe.Add(c.list, 4*int(starts[0])); c.row < c.rows; c.row++ {
		var s2, s3, s4, s5, s6, s7 simd.Float32s
		b := unsafe.Add(c.in, c.row*c.inStride)
		s0 := load(b, 0)
		s1 := load(b, n)
		if n <= 8 {
			s2 = load(b, 2*n)
			s3 = load(b, 3*n)
		}
		if n <= 4 {
			s4 = load(b, 4*n)
			s5 = load(b, 5*n)
			s6 = load(b, 6*n)
			s7 = load(b, 7*n)
		}
		end := unsafe.Add(c.list, 4*int(*(*int32)(unsafe.Add(c.starts, 4*(c.row+1)))))
		for ; next != end; next = unsafe.Add(next, 4*listStep) {
			four := (*[listStep]int32)(next)
			p := unsafe.Add(from, -int(four[0]))
			q := unsafe.Add(from, -int(four[1]))
			r := unsafe.Add(from, -int(four[2]))
			s := unsafe.Add(from, -int(four[3]))
			s0 = s0.Add(load(p, 0).Add(load(q, 0)).Add(load(r, 0)).Add(load(s, 0)))
			if n > 4 && narrow {
				continue
			}
			s1 = s1.Add(load(p, n).Add(load(q, n)).Add(load(r, n)).Add(load(s, n)))
			if n <= 4 && narrow {
				continue
			}
			if n <= 8 {
				s2 = s2.Add(load(p, 2*n).Add(load(q, 2*n)).Add(load(r, 2*n)).Add(load(s, 2*n)))
				s3 = s3.Add(load(p, 3*n).Add(load(q, 3*n)).Add(load(r, 3*n)).Add(load(s, 3*n)))
			}
			if n <= 4 {
				s4 = s4.Add(load(p, 4*n).Add(load(q, 4*n)).Add(load(r, 4*n)).Add(load(s, 4*n)))
				s5 = s5.Add(load(p, 5*n).Add(load(q, 5*n)).Add(load(r, 5*n)).Add(load(s, 5*n)))
				s6 = s6.Add(load(p, 6*n).Add(load(q, 6*n)).Add(load(r, 6*n)).Add(load(s, 6*n)))
				s7 = s7.Add(load(p, 7*n).Add(load(q, 7*n)).Add(load(r, 7*n)).Add(load(s, 7*n)))
			}
		}
		to := unsafe.Add(c.out, c.row*stripBytes)
		store(to, 0, s0)
		store(to, n, s1)
		if n <= 8 {
			store(to, 2*n, s2)
			store(to, 3*n, s3)
		}
		if n <= 4 {
			store(to, 4*n, s4)
			store(to, 5*n, s5)
			store(to, 6*n, s6)
			store(to, 7*n, s7)
		}
	}
	endVectors()
}

// addEntries keeps a row's sum in registers while its entries last.
func addEntries(dst, src Panel, entries []Entry, first int) {
	n := lanes()
	for i := 0; i < len(entries); {
		row := entries[i].Row
		to := address(&dst[int(row)-first])
		var s2, s3, s4, s5, s6, s7 simd.Float32s
		s0 := load(to, 0)
		s1 := load(to, n)
		if n <= 8 {
			s2 = load(to, 2*n)
			s3 = load(to, 3*n)
		}
		if n <= 4 {
			s4 = load(to, 4*n)
			s5 = load(to, 5*n)
			s6 = load(to, 6*n)
			s7 = load(to, 7*n)
		}
		// The product is separate from the sum, since a fused multiply-add would double the latency of the dependency chain.
		for ; i < len(entries) && entries[i].Row == row; i++ {
			from := address(&src[entries[i].Col])
			value := splatBits(*(*uint32)(address(&entries[i].Value)))
			s0 = s0.Add(load(from, 0).Mul(value))
			s1 = s1.Add(load(from, n).Mul(value))
			if n <= 8 {
				s2 = s2.Add(load(from, 2*n).Mul(value))
				s3 = s3.Add(load(from, 3*n).Mul(value))
			}
			if n <= 4 {
				s4 = s4.Add(load(from, 4*n).Mul(value))
				s5 = s5.Add(load(from, 5*n).Mul(value))
				s6 = s6.Add(load(from, 6*n).Mul(value))
				s7 = s7.Add(load(from, 7*n).Mul(value))
			}
		}
		store(to, 0, s0)
		store(to, n, s1)
		if n <= 8 {
			store(to, 2*n, s2)
			store(to, 3*n, s3)
		}
		if n <= 4 {
			store(to, 4*n, s4)
			store(to, 5*n, s5)
			store(to, 6*n, s6)
			store(to, 7*n, s7)
		}
	}
	endVectors()
}

// AddWeightedRows adds weights[r] × src[r] to dst for each row. Nil weights are all ones.
func AddWeightedRows(dst *Strip, src Panel, weights []float32) {
	if isEmulated() {
		plainAddWeightedRows(dst, src, weights)
		return
	}
	n := lanes()
	to := address(dst)
	factors := newWeights(weights, len(src))
	for k := 0; k < Width; k += 4 * n {
		var s0, s1, s2, s3 simd.Float32s
		for row := range src {
			from := unsafe.Add(address(&src[row]), 4*k)
			weight := splatBits(factors.bits(row))
			s0 = load(from, 0).MulAdd(weight, s0)
			s1 = load(from, n).MulAdd(weight, s1)
			if n <= 8 {
				s2 = load(from, 2*n).MulAdd(weight, s2)
				s3 = load(from, 3*n).MulAdd(weight, s3)
			}
		}
		store(to, k, load(to, k).Add(s0))
		store(to, k+n, load(to, k+n).Add(s1))
		if n <= 8 {
			store(to, k+2*n, load(to, k+2*n).Add(s2))
			store(to, k+3*n, load(to, k+3*n).Add(s3))
		}
	}
	endVectors()
}

func subtractOuter(dst Panel, weights []float32, src *Strip) {
	if isEmulated() {
		plainSubtractOuter(dst, weights, src)
		return
	}
	n := lanes()
	from := address(src)
	factors := newWeights(weights, len(dst))
	for row := range dst {
		weight := splatBits(factors.bits(row) ^ signBit)
		for k := 0; k < Width; k += 4 * n {
			in := unsafe.Add(from, 4*k)
			out := unsafe.Add(address(&dst[row]), 4*k)
			store(out, 0, load(in, 0).MulAdd(weight, load(out, 0)))
			store(out, n, load(in, n).MulAdd(weight, load(out, n)))
			if n <= 8 {
				store(out, 2*n, load(in, 2*n).MulAdd(weight, load(out, 2*n)))
				store(out, 3*n, load(in, 3*n).MulAdd(weight, load(out, 3*n)))
			}
		}
	}
	endVectors()
}
