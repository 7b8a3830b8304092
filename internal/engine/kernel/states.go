package kernel

import (
	"math/bits"
	"slices"
)

const (
	stripBytes = 4 * Width
	// listStep is how many rows one pass of the row-sum loop adds.
	listStep = 4
)

// An Entry is a value added to a States matrix, such as a word's count beyond the first.
type Entry struct {
	Row, Col int32
	Value    float32
}

// States is a binary matrix, one row an example, with a few weighted entries on top.
// After changing it, call Index before any product.
type States struct {
	Rows, Cols int
	// Extra is in ascending row order.
	Extra []Entry
	// MayRound lets products round their other factor to 16 bits, where that is faster.
	MayRound bool

	words []uint32 // [panel][row], one bit a column
	// List i is offsets[starts[i]:starts[i+1]]: the negated byte offsets of the strips to add up,
	// padded with zeros. There is one for each chunk of columns and each row.
	offsets []int32
	starts  []int32
	form    productForm
}

// Reset gives s a shape with every bit off.
func (s *States) Reset(rows, cols int) {
	s.Rows = rows
	s.Cols = cols
	s.Extra = s.Extra[:0]
	s.words = Resized(s.words, Panels(cols)*rows)
	clear(s.words)
}

// Words returns the bits of panel p, one word a row.
func (s *States) Words(p int) []uint32 { return s.words[p*s.Rows : (p+1)*s.Rows] }

// On reports one bit.
func (s *States) On(row, col int) bool {
	return s.words[int(uint(col)/Width)*s.Rows+row]>>(uint(col)%Width)&1 != 0
}

// Flip inverts one bit.
func (s *States) Flip(row, col int) {
	s.words[int(uint(col)/Width)*s.Rows+row] ^= 1 << (uint(col) % Width)
}

// RowWords returns the words from a row's first on. Those of the row are s.Rows apart.
func (s *States) RowWords(row int) []uint32 { return s.words[row:] }

// CopyRow overwrites the bits of a row with those of a row of src.
func (s *States) CopyRow(row int, src *States, srcRow int) {
	for p := range Panels(s.Cols) {
		s.words[p*s.Rows+row] = src.words[p*src.Rows+srcRow]
	}
}

// AppendOn appends the columns that are on in a row.
func (s *States) AppendOn(dst []int32, row int) []int32 {
	for p := range Panels(s.Cols) {
		for word := s.words[p*s.Rows+row]; word != 0; word &= word - 1 {
			dst = append(dst, int32(p*Width+bits.TrailingZeros32(word)))
		}
	}
	return dst
}

// Differences returns the entries that turn some rows of base into those of s.
func (s *States) Differences(dst []Entry, base *States, rows []int32) []Entry {
	dst = dst[:0]
	for row, from := range rows {
		for p := range Panels(s.Cols) {
			word := s.words[p*s.Rows+row]
			for changed := word ^ base.words[p*base.Rows+int(from)]; changed != 0; changed &= changed - 1 {
				lane := bits.TrailingZeros32(changed)
				dst = append(dst, Entry{int32(row), int32(p*Width + lane), float32(2*int32(word>>lane&1) - 1)})
			}
		}
	}
	return dst
}

// CountCommon returns how many columns are on in both of two rows.
func (s *States) CountCommon(a, b int) int {
	count := 0
	for p := range Panels(s.Cols) {
		count += bits.OnesCount32(s.words[p*s.Rows+a] & s.words[p*s.Rows+b])
	}
	return count
}

// ExtraIn returns the entries of rows first to last, not including last.
func (s *States) ExtraIn(first, last int) []Entry {
	byRow := func(e Entry, row int) int { return int(e.Row) - row }
	from, _ := slices.BinarySearchFunc(s.Extra, first, byRow)
	to, _ := slices.BinarySearchFunc(s.Extra, last, byRow)
	return s.Extra[from:to]
}

// Index prepares s for products.
func (s *States) Index() {
	on := 0
	for _, word := range s.words {
		on += bits.OnesCount32(word)
	}
	s.form = exactRows
	if s.MayRound {
		s.form = selectProductForm(on, s.Rows, s.Cols)
	}
	// The capacity has headroom, so that a denser batch seldom allocates.
	lists := s.Rows * (s.Cols/tableRows + 1)
	capacity := s.Rows * s.Cols / 2
	if on > capacity && s.form != roundedTables {
		capacity = s.Rows * s.Cols
	}
	s.offsets = Resized(s.offsets, capacity+(lists+1)*2*listStep)
	s.starts = Resized(s.starts, lists+1)
	n := 0
	starts := s.starts
	for from, chunk := 0, s.chunk(); from == 0 || from < s.Cols; from, starts = from+chunk, starts[s.Rows:] {
		if to := min(s.Cols, from+chunk); s.form == roundedTables {
			n = s.listSubsets(starts, n, from, to)
		} else {
			n = s.listColumns(starts, n, from, to)
		}
	}
	starts[0] = int32(n)
}

// listSubsets and listColumns write each row's list for the columns from one up to another,
// from offsets[n] on, and return where the lists end.
func (s *States) listSubsets(starts []int32, n, from, to int) int {
	const (
		groupBytes  = subsets * halfBytes
		stepColumns = listStep * groupRows
	)
	for row := range s.Rows {
		starts[row] = int32(n)
		for col := from; col < to; col, n = col+stepColumns, n+listStep {
			bits := s.words[int(uint(col)/Width)*s.Rows+row] >> (uint(col) % Width)
			at := uint32(col) / groupRows * groupBytes
			four := (*[listStep]int32)(s.offsets[n:])
			four[0] = -int32(at + bits&15*halfBytes)
			four[1] = -int32(at + groupBytes + bits>>4&15*halfBytes)
			four[2] = -int32(at + 2*groupBytes + bits>>8&15*halfBytes)
			four[3] = -int32(at + 3*groupBytes + bits>>12&15*halfBytes)
		}
	}
	return n
}

func (s *States) listColumns(starts []int32, n, from, to int) int {
	offsets := s.offsets
	words := s.words[from/Width*s.Rows : Panels(to)*s.Rows]
	size := int32(stripBytes)
	if s.form == roundedRows {
		size = halfBytes
	}
	for row := range s.Rows {
		starts[row] = int32(n)
		base := int32(from+1) * size
		// Two words at a time halve the loop exits that the processor cannot predict.
		for at := row; at < len(words); at, base = at+2*s.Rows, base+2*Width*size {
			pair := uint64(words[at])
			if at+s.Rows < len(words) {
				pair |= uint64(words[at+s.Rows]) << Width
			}
			// Entries past the last bit are overwritten by what comes next.
			next := n
			for n += bits.OnesCount64(pair); next < n; next += listStep {
				four := (*[listStep]int32)(offsets[next:])
				four[0], pair = popLowestBit(base, size, pair)
				four[1], pair = popLowestBit(base, size, pair)
				four[2], pair = popLowestBit(base, size, pair)
				four[3], pair = popLowestBit(base, size, pair)
			}
		}
		*(*[listStep]int32)(offsets[n:]) = [listStep]int32{}
		n = (n + listStep - 1) &^ (listStep - 1)
	}
	return n
}

// popLowestBit returns the offset for the lowest bit of a word, and the word without it.
func popLowestBit(base, size int32, word uint64) (int32, uint64) {
	return -base - int32(bits.TrailingZeros64(word))*size, word & (word - 1)
}

// Transpose makes s the transpose of src.
func (s *States) Transpose(src *States) {
	s.Reset(src.Cols, src.Rows)
	for p := range Panels(src.Cols) {
		for q := range Panels(src.Rows) {
			var block [Width]uint32
			copy(block[:], src.Words(p)[q*Width:])
			transposeBits(&block)
			copy(s.Words(q)[p*Width:], block[:])
		}
	}
	if len(src.Extra) > 0 {
		s.transposeExtra(src.Extra)
	}
}

// transposeExtra is a counting sort by column.
func (s *States) transposeExtra(entries []Entry) {
	s.starts = Resized(s.starts, s.Rows+1)
	next := s.starts
	clear(next)
	for _, e := range entries {
		next[e.Col+1]++
	}
	for row := range s.Rows {
		next[row+1] += next[row]
	}
	s.Extra = slices.Grow(s.Extra, len(entries))[:len(entries)]
	for _, e := range entries {
		s.Extra[next[e.Col]] = Entry{e.Col, e.Row, e.Value}
		next[e.Col]++
	}
}

// transposeBits swaps ever smaller off-diagonal squares of a 32×32 bit matrix, in both of its halves at once.
func transposeBits(block *[Width]uint32) {
	const half = Width / 2
	var rows [half]uint64
	for i := range rows {
		upper := block[i]
		lower := block[i+half]
		swap := (upper>>half ^ lower) & 0xffff
		rows[i] = uint64(upper^swap<<half) | uint64(lower^swap)<<Width
	}
	for i := range 4 {
		rows[i], rows[i+4], rows[i+8], rows[i+12] = swapSquares(rows[i], rows[i+4], rows[i+8], rows[i+12], 4, 0x0f0f0f0f0f0f0f0f, 0x00ff00ff00ff00ff)
	}
	for i := 0; i < half; i += 4 {
		rows[i], rows[i+1], rows[i+2], rows[i+3] = swapSquares(rows[i], rows[i+1], rows[i+2], rows[i+3], 1, 0x5555555555555555, 0x3333333333333333)
	}
	for i, row := range &rows {
		block[i] = uint32(row)
		block[i+half] = uint32(row >> Width)
	}
}

// swapSquares takes four rows that lie size apart. The masks choose every other square of that size, and of twice it.
func swapSquares(a, b, c, d uint64, size uint, mask, doubleMask uint64) (_, _, _, _ uint64) {
	a, c = swapBits(a, c, 2*size, doubleMask)
	b, d = swapBits(b, d, 2*size, doubleMask)
	a, b = swapBits(a, b, size, mask)
	c, d = swapBits(c, d, size, mask)
	return a, b, c, d
}

func swapBits(upper, lower uint64, size uint, mask uint64) (_, _ uint64) {
	swap := (upper>>(size%64) ^ lower) & mask
	return upper ^ swap<<(size%64), lower ^ swap
}
