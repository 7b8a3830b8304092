// Package disk keeps a corpus that is too large for memory in temporary files.
//
// Rows are fetched one by one through an index, so a corpus is shuffled exactly as a
// [dataset.Set] would be, whatever the order of its file, and memory does not grow with its size.
package disk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/internal/order"
)

const (
	cellBytes   = 4
	offsetBytes = 8
)

// A Corpus is word counts on disk. It is a [dataset.Source] that goroutines may share.
type Corpus struct {
	schema   dataset.Schema
	cells    *os.File // every row's cells, end to end
	index    *os.File // where each row starts in cells, and where the last one ends
	rowCount int
	totals   []float64 // each word's count over the rows in use
	// fileRow maps the rows in use to those of the files.
	fileRow func(row int) int
}

// Describe returns the columns.
func (c *Corpus) Describe() dataset.Schema { return c.schema }

// Len returns the number of documents.
func (c *Corpus) Len() int { return c.rowCount }

// Means returns each word's mean count in a document.
func (c *Corpus) Means() []float64 {
	means := slices.Clone(c.totals)
	for column := range means {
		means[column] /= float64(max(1, c.rowCount))
	}
	return means
}

// Draw fills dst from a sequence that visits every document once in each pass, in a new order.
func (c *Corpus) Draw(dst []dataset.Row, seed uint64, position int64) error {
	if c.rowCount == 0 {
		return dataset.ErrEmpty
	}
	return c.readRows(dst, func(i int) int { return order.At(position+int64(i), c.rowCount, seed) })
}

// Sample reads n documents chosen by seed into memory, or all if there are fewer.
// They are those that [dataset.Set.Sample] would choose.
func (c *Corpus) Sample(n int, seed uint64) (*dataset.Set, error) {
	chosen := make([]int, max(0, min(n, c.rowCount)))
	for rank := range chosen {
		chosen[rank] = order.Pick(rank, c.rowCount, seed)
	}
	slices.Sort(chosen)
	set := &dataset.Set{Schema: c.schema, Rows: make([]dataset.Row, len(chosen))}
	return set, c.readRows(set.Rows, func(i int) int { return chosen[i] })
}

// HoldOut reads n documents chosen by seed into memory, and returns the others as a corpus
// that shares its files with c.
func (c *Corpus) HoldOut(n int, seed uint64) (train *Corpus, test *dataset.Set, err error) {
	test, err = c.Sample(n, seed)
	if err != nil {
		return nil, nil, err
	}
	rest := *c
	heldOutCount := test.Len()
	rest.rowCount = c.rowCount - heldOutCount
	rest.totals = slices.Clone(c.totals)
	rest.fileRow = func(row int) int { return c.fileRow(order.Pick(heldOutCount+row, c.rowCount, seed)) }
	for _, row := range test.Rows {
		for _, cell := range row {
			rest.totals[cell.Column] -= float64(cell.Value)
		}
	}
	return &rest, test, nil
}

// maxTestRows bounds the test set that Split reads into memory.
const maxTestRows = 10_000

// Split holds out the documents that [dataset.Set.Split] would, but at most 10,000.
func (c *Corpus) Split(share float64, seed uint64) (train *Corpus, test *dataset.Set, err error) {
	return c.HoldOut(min(order.CountHeldOut(share, c.rowCount), maxTestRows), seed)
}

// Close frees the disk space.
func (c *Corpus) Close() error { return errors.Join(c.cells.Close(), c.index.Close()) }

func (c *Corpus) readRows(dst []dataset.Row, rowAt func(i int) int) error {
	var bounds [2 * offsetBytes]byte
	var raw []byte
	for i := range dst {
		if _, err := c.index.ReadAt(bounds[:], int64(c.fileRow(rowAt(i)))*offsetBytes); err != nil {
			return fmt.Errorf("reading the corpus's index: %w", err)
		}
		start := binary.LittleEndian.Uint64(bounds[:])
		size := int(binary.LittleEndian.Uint64(bounds[offsetBytes:]) - start)
		raw = slices.Grow(raw[:0], size)[:size]
		if _, err := c.cells.ReadAt(raw, int64(start)); err != nil {
			return fmt.Errorf("reading the corpus: %w", err)
		}
		row := make(dataset.Row, size/cellBytes)
		for j := range row {
			cell := binary.LittleEndian.Uint32(raw[j*cellBytes:])
			row[j] = dataset.Cell{Column: uint16(cell), Value: uint16(cell >> 16)}
		}
		dst[i] = row
	}
	return nil
}
