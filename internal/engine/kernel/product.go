package kernel

import "math"

// A product with binary states is a sum of selected rows, and its cost is that of loading them.
// Where each row is used many times, and the states allow it, two techniques reduce it:
//
//   - The rows are rounded to 16-bit integers, which halves the loads. Each column of each chunk of
//     rows has its own quantisation step, the smallest at which no sum can overflow.
//   - When many states are on, tables hold the sums of all 16 subsets of each four rounded rows
//     (the method of the Four Russians). Four states then cost one load.
type productForm int

const (
	exactRows productForm = iota
	roundedRows
	roundedTables
)

const (
	groupRows = 4
	subsets   = 1 << groupRows
	// A chunk of rounded rows, or of their tables, about fills the first-level cache.
	chunkRows = 1024
	tableRows = 128
	// A panel with no more columns than narrowWidth is narrow: the vector kernels skip most of its padding.
	narrowWidth = 8
	// roundedRange leaves a 16-bit sum room for the rounding errors of a whole chunk.
	roundedRange = math.MaxInt16 - chunkRows
)

// selectProductForm compares the loads and stores that each form takes, in halves of a strip.
func selectProductForm(on, rows, cols int) productForm {
	const (
		minOnCount  = 2000
		perRounding = 5
		perChunk    = 6
	)
	rounding := perRounding*cols + perChunk*rows*(cols/chunkRows+1)
	tables := rows*(cols/groupRows+perChunk*(cols/tableRows)) + cols*subsets/groupRows
	switch {
	case on < minOnCount || min(on, tables)+rounding > 2*on:
		return exactRows
	case tables < on:
		return roundedTables
	}
	return roundedRows
}

// chunk returns how many columns of the states make one list.
func (s *States) chunk() int { return [...]int{max(1, s.Cols), chunkRows, tableRows}[s.form] }

// A halfStrip is a strip of 16-bit integers. Word i is column i + 2¹⁶ × column i + Width/2,
// so that adding words adds both.
type halfStrip = [Width / 2]uint32

const halfBytes = stripBytes / 2

// A Workspace is the scratch memory of one thread.
type Workspace struct {
	gradient Panel
	// rounded starts with zeros, as a padded panel does, and so does each table.
	rounded, tables []halfStrip
	steps           Panel  // one strip a chunk
	prefetchSink    uint32 // prevents the compiler from eliminating the prefetch
}

// cacheBytes is about the size of a second-level cache.
const cacheBytes = 2 << 20

// prefetch reads a panel sequentially, which is much faster than a product's random access to uncached memory.
func (w *Workspace) prefetch(panel Panel) {
	var sum uint32
	for row := range panel {
		sum += math.Float32bits(panel[row][0]) + math.Float32bits(panel[row][Width/2])
	}
	w.prefetchSink = sum
}

// Product sets dst to rows first onwards of s × panel p of m, plus bias. A product that is taken
// in pieces must begin at row 0, and no other may come between them.
func (w *Workspace) Product(dst Panel, s *States, first int, m *Matrix, p int, bias *Strip) {
	if m.Bytes() > cacheBytes && s.form == exactRows {
		w.prefetch(m.Panel(p))
	}
	w.bitProduct(dst, s, first, m, p, bias)
	addEntries(dst, m.Panel(p), s.ExtraIn(first, first+len(dst)), first)
}

// ProductWith sets dst to s × the first panel of m, with other entries in place of s.Extra.
func (w *Workspace) ProductWith(dst Panel, s *States, extra []Entry, m *Matrix) {
	w.bitProduct(dst, s, 0, m, 0, &zeros)
	addEntries(dst, m.Panel(0), extra, 0)
}

// UpdateProduct sets dst to some rows of an earlier product with a panel of weights, after the states have changed by differences.
func UpdateProduct(dst, previous Panel, rows []int32, weights Panel, differences []Entry) {
	for i, row := range rows {
		dst[i] = previous[row]
	}
	addEntries(dst, weights, differences, 0)
}

func (w *Workspace) bitProduct(dst Panel, s *States, first int, m *Matrix, p int, bias *Strip) {
	if m.Rows < s.Cols {
		panic("kernel: the matrix has fewer rows than the states have columns")
	}
	narrow := m.Used(p) <= narrowWidth
	if s.form == exactRows {
		sumRows(dst, m.paddedPanel(p), s.offsets, s.starts[first:first+len(dst)+1], bias, narrow)
		return
	}
	if first == 0 {
		w.round(s, m.Panel(p)[:s.Cols], narrow)
	}
	src := w.rounded
	if s.form == roundedTables {
		src = w.tables
	}
	for chunk := range w.steps {
		sumRounded(dst, src, s.offsets, s.starts[chunk*s.Rows+first:][:len(dst)+1], &w.steps[chunk], bias, narrow)
		bias = nil
	}
}

func (w *Workspace) round(s *States, rows Panel, narrow bool) {
	chunk := s.chunk()
	groups := (len(rows) + groupRows - 1) / groupRows
	w.rounded = Resized(w.rounded, 1+groups*groupRows)
	w.steps = Resized(w.steps, (len(rows)+chunk-1)/chunk)
	for i := range w.steps {
		roundRows(w.rounded[1+i*chunk:], &w.steps[i], rows[i*chunk:min(len(rows), (i+1)*chunk)], narrow)
	}
	if s.form == roundedTables {
		w.tables = Resized(w.tables, (groups+listStep)*subsets)
		tabulate(w.tables, w.rounded[1:], narrow)
	}
}
