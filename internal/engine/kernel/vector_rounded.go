//go:build goexperiment.simd

package kernel

import (
	"simd"
	"unsafe"
)

func usedWords(narrow bool) int {
	if narrow {
		return narrowWidth
	}
	return Width / 2
}

// roundRows takes its vectors in pairs: one from each half of a strip.
func roundRows(dst []halfStrip, steps *Strip, src Panel, narrow bool) {
	if isEmulated() {
		plainRoundRows(dst, steps, src)
		return
	}
	const (
		half        = Width / 2
		rounderBits = 0x4b400000
	)
	rows := len(src)
	from := panelAddress(src, len(src))
	to := address(unsafe.SliceData(dst[:len(src)]))
	size := simd.BroadcastUint32s(signBit - 1)
	for k := 0; k < usedWords(narrow); k += lanes() {
		var lowSum, highSum, lowAbsoluteSum, highAbsoluteSum simd.Float32s
		column := unsafe.Add(from, 4*k)
		for at := 0; at < rows*stripBytes; at += stripBytes {
			low := load(unsafe.Add(column, at), 0)
			high := load(unsafe.Add(column, at), half)
			lowSum = lowSum.Add(low)
			highSum = highSum.Add(high)
			lowAbsoluteSum = lowAbsoluteSum.Add(low.ToBits().And(size).BitsToFloat32())
			highAbsoluteSum = highAbsoluteSum.Add(high.ToBits().And(size).BitsToFloat32())
		}
		lowStep := lowAbsoluteSum.Add(lowSum.Abs()).MulAdd(splat(0.5/roundedRange), splat(minQuantizationStep))
		highStep := highAbsoluteSum.Add(highSum.Abs()).MulAdd(splat(0.5/roundedRange), splat(minQuantizationStep))
		store(address(steps), k, lowStep)
		store(address(steps), k+half, highStep)
		lowScale := splat(1).Div(lowStep)
		highScale := splat(1).Div(highStep)
		round := splat(rounder)
		offset := simd.BroadcastUint32s(rounderBits)
		for at, out := 0, unsafe.Add(to, 4*k); at < rows*halfBytes; at += halfBytes {
			in := unsafe.Add(column, 2*at)
			low := load(in, 0).MulAdd(lowScale, round).ToBits()
			high := load(in, half).MulAdd(highScale, round).ToBits()
			store(unsafe.Add(out, at), 0, low.Sub(offset).Add(high.ShiftAllLeft(16)).BitsToFloat32())
		}
	}
	endVectors()
}

func tabulate(tables, rows []halfStrip, narrow bool) {
	if isEmulated() {
		plainTabulate(tables, rows)
		return
	}
	const half = Width / 2
	for first := 0; first < len(rows); first += groupRows {
		from := address(&rows[first:][:groupRows][0])
		to := address(&tables[first/groupRows*subsets:][:subsets][0])
		for k := 0; k < usedWords(narrow); k += lanes() {
			in := unsafe.Add(from, 4*k)
			out := unsafe.Add(to, 4*k)
			a := loadWords(in, 0)
			b := loadWords(in, half)
			c := loadWords(in, 2*half)
			d := loadWords(in, 3*half)
			ab := a.Add(b)
			cd := c.Add(d)
			storeWords(out, 1*half, a)
			storeWords(out, 2*half, b)
			storeWords(out, 3*half, ab)
			storeWords(out, 4*half, c)
			storeWords(out, 5*half, c.Add(a))
			storeWords(out, 6*half, c.Add(b))
			storeWords(out, 7*half, c.Add(ab))
			storeWords(out, 8*half, d)
			storeWords(out, 9*half, d.Add(a))
			storeWords(out, 10*half, d.Add(b))
			storeWords(out, 11*half, d.Add(ab))
			storeWords(out, 12*half, cd)
			storeWords(out, 13*half, cd.Add(a))
			storeWords(out, 14*half, cd.Add(b))
			storeWords(out, 15*half, cd.Add(ab))
		}
	}
	endVectors()
}

// sumRounded is a third of a step's time. Each sum starts at 2¹⁵, which keeps its lower half from
// borrowing from the upper.
func sumRounded(dst Panel, src []halfStrip, offsets, starts []int32, steps, bias *Strip, narrow bool) {
	if isEmulated() {
		plainSumRounded(dst, src, offsets, starts, steps, bias)
		return
	}
	c := newCursor(dst, offsets, starts, bias)
	n := lanes()
	from := address(&src[0])
	middle := simd.BroadcastInt32s(1 << 15)
	for next := unsafe.Add(c.list, 4*int(starts[0])); c.row < c.rows; c.row++ {
		s0 := middle
		s1 := middle
		s2 := middle
		s3 := middle
		end := unsafe.Add(c.list, 4*int(*(*int32)(unsafe.Add(c.starts, 4*(c.row+1)))))
		for ; next != end; next = unsafe.Add(next, 4*listStep) {
			four := (*[listStep]int32)(next)
			p := unsafe.Add(from, -int(four[0]))
			q := unsafe.Add(from, -int(four[1]))
			r := unsafe.Add(from, -int(four[2]))
			s := unsafe.Add(from, -int(four[3]))
			s0 = s0.Add(loadWords(p, 0).Add(loadWords(q, 0)).Add(loadWords(r, 0)).Add(loadWords(s, 0)))
			if n <= 4 || n <= 8 && !narrow {
				s1 = s1.Add(loadWords(p, n).Add(loadWords(q, n)).Add(loadWords(r, n)).Add(loadWords(s, n)))
			}
			if n <= 4 && !narrow {
				s2 = s2.Add(loadWords(p, 2*n).Add(loadWords(q, 2*n)).Add(loadWords(r, 2*n)).Add(loadWords(s, 2*n)))
				s3 = s3.Add(loadWords(p, 3*n).Add(loadWords(q, 3*n)).Add(loadWords(r, 3*n)).Add(loadWords(s, 3*n)))
			}
		}
		in := unsafe.Add(c.in, c.row*c.inStride)
		out := unsafe.Add(c.out, c.row*stripBytes)
		step := address(steps)
		store(out, 0, lowerHalf(s0, middle).MulAdd(load(step, 0), load(in, 0)))
		store(out, Width/2, upperHalf(s0).MulAdd(load(step, Width/2), load(in, Width/2)))
		if n <= 8 {
			store(out, n, lowerHalf(s1, middle).MulAdd(load(step, n), load(in, n)))
			store(out, Width/2+n, upperHalf(s1).MulAdd(load(step, Width/2+n), load(in, Width/2+n)))
		}
		if n <= 4 {
			store(out, 2*n, lowerHalf(s2, middle).MulAdd(load(step, 2*n), load(in, 2*n)))
			store(out, Width/2+2*n, upperHalf(s2).MulAdd(load(step, Width/2+2*n), load(in, Width/2+2*n)))
			store(out, 3*n, lowerHalf(s3, middle).MulAdd(load(step, 3*n), load(in, 3*n)))
			store(out, Width/2+3*n, upperHalf(s3).MulAdd(load(step, Width/2+3*n), load(in, Width/2+3*n)))
		}
	}
	endVectors()
}

func lowerHalf(sum, middle simd.Int32s) simd.Float32s {
	return sum.Sub(middle).ShiftAllLeft(16).ShiftAllRight(16).ConvertToFloat32()
}

func upperHalf(sum simd.Int32s) simd.Float32s { return sum.ShiftAllRight(16).ConvertToFloat32() }
