package kernel

import "slices"

// Width is the number of columns in a panel.
const Width = 32

// A Strip is one row of a panel.
type Strip = [Width]float32

// A Panel is Width columns of a matrix.
type Panel = []Strip

// Panels returns how many panels hold that many columns.
func Panels(columns int) int { return (columns + Width - 1) / Width }

// A Matrix is float32 values in panels. Columns past Cols are zero.
// The zero value is an empty matrix.
type Matrix struct {
	Rows, Cols int
	// Each panel starts with a strip of zeros, which pads index lists to whole loop passes.
	strips []Strip
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	var m Matrix
	m.Resize(rows, cols)
	return m
}

// Resize gives m a shape, reusing its memory. A change of shape clears it.
func (m *Matrix) Resize(rows, cols int) {
	if rows != m.Rows || cols != m.Cols {
		m.Rows = rows
		m.Cols = cols
		m.strips = Resized(m.strips, Panels(cols)*(rows+1))
		clear(m.strips)
	}
}

// Resized returns s with length n and unspecified contents, reusing its memory.
func Resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n)
	}
	return s[:n]
}

// Panels returns the number of panels.
func (m *Matrix) Panels() int { return Panels(m.Cols) }

// Panel returns panel p, which shares m's memory.
func (m *Matrix) Panel(p int) Panel { return m.paddedPanel(p)[1:] }

func (m *Matrix) paddedPanel(p int) Panel { return m.strips[p*(m.Rows+1) : (p+1)*(m.Rows+1)] }

// Used returns how many columns of panel p are not padding.
func (m *Matrix) Used(p int) int { return min(Width, m.Cols-p*Width) }

// At returns the address of one value.
func (m *Matrix) At(row, col int) *float32 {
	return &m.strips[int(uint(col)/Width)*(m.Rows+1)+row+1][uint(col)%Width]
}

// Row copies a row into dst, which is grown if necessary, and returns it.
func (m *Matrix) Row(dst []float32, row int) []float32 {
	dst = Resized(dst, m.Cols)
	for p := range m.Panels() {
		copy(dst[p*Width:], m.Panel(p)[row][:])
	}
	return dst
}

// SetRow overwrites a row.
func (m *Matrix) SetRow(row int, values []float32) {
	for p := range m.Panels() {
		copy(m.Panel(p)[row][:], values[p*Width:m.Cols])
	}
}

// Clone returns a copy that shares no memory with m.
func (m *Matrix) Clone() Matrix { return Matrix{m.Rows, m.Cols, slices.Clone(m.strips)} }

// Bytes returns the memory that the values take.
func (m *Matrix) Bytes() int { return len(m.strips) * stripBytes }

// Extend grows m to a shape, with a value in each new cell.
func (m *Matrix) Extend(rows, cols int, value float32) {
	grown := NewMatrix(rows, cols)
	for p := range grown.Panels() {
		for row := range rows {
			strip := &grown.Panel(p)[row]
			old := 0
			if row < m.Rows && p < m.Panels() {
				old = copy(strip[:m.Used(p)], m.Panel(p)[row][:])
			}
			for lane := old; lane < grown.Used(p); lane++ {
				strip[lane] = value
			}
		}
	}
	*m = grown
}

// ClearPadding zeroes the columns past Cols, after a kernel has written there.
func (m *Matrix) ClearPadding() {
	for row := range m.Rows {
		clear(m.Panel(m.Panels() - 1)[row][m.Used(m.Panels()-1):])
	}
}

// KeepRows shrinks m to the given rows, in ascending order.
func (m *Matrix) KeepRows(rows []int) {
	kept := m.strips[:0]
	for p := range m.Panels() {
		panel := m.Panel(p)
		kept = append(kept, Strip{})
		for _, row := range rows {
			kept = append(kept, panel[row])
		}
	}
	m.Rows = len(rows)
	m.strips = kept
}

// KeepCols shrinks m to the given columns, in ascending order.
func (m *Matrix) KeepCols(cols []int) {
	for to := range Panels(len(cols)) * Width {
		dst := m.Panel(to / Width)
		lane := to % Width
		switch {
		case to >= len(cols):
			for row := range dst {
				dst[row][lane] = 0
			}
		case cols[to] != to:
			src := m.Panel(cols[to] / Width)
			from := cols[to] % Width
			for row := range dst {
				dst[row][lane] = src[row][from]
			}
		}
	}
	m.Cols = len(cols)
	m.strips = m.strips[:m.Panels()*(m.Rows+1)]
}

// TransposeRows makes dst, a matrix of one panel, the transpose of Width rows of m from first on.
func (m *Matrix) TransposeRows(dst *Matrix, first int) {
	dst.Resize(m.Panels()*Width, Width)
	last := m.Rows - 1
	for p := range m.Panels() {
		in := m.Panel(p)
		out := (*[Width]Strip)(dst.Panel(0)[p*Width:])
		for lane := 0; lane < Width && first+lane <= last; lane += 4 {
			row := first + lane
			a := &in[row]
			b := &in[min(row+1, last)]
			c := &in[min(row+2, last)]
			d := &in[min(row+3, last)]
			for col := 0; col < Width; col += 2 {
				even := (*[4]float32)(out[col][lane:])
				odd := (*[4]float32)(out[col+1][lane:])
				even[0] = a[col]
				even[1] = b[col]
				even[2] = c[col]
				even[3] = d[col]
				odd[0] = a[col+1]
				odd[1] = b[col+1]
				odd[2] = c[col+1]
				odd[3] = d[col+1]
			}
		}
	}
}

// ColumnSums sets dst, which is grown if necessary, to the sum of each column, and returns it.
func (m *Matrix) ColumnSums(dst []float32) []float32 {
	dst = Resized(dst, m.Cols)
	for p := range m.Panels() {
		var sums Strip
		AddWeightedRows(&sums, m.Panel(p), nil)
		copy(dst[p*Width:], sums[:])
	}
	return dst
}

// RowSum returns the sum of a row.
func (m *Matrix) RowSum(row int) float64 {
	var sum Strip
	for p := range m.Panels() {
		AddWeightedRows(&sum, m.Panel(p)[row:row+1], nil)
	}
	var total float64
	for _, x := range &sum {
		total += float64(x)
	}
	return total
}
