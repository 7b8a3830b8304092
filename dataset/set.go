package dataset

import (
	"errors"
	"math"

	"example.com/fabialab/dataset/internal/order"
)

// ErrEmpty is the error of drawing from a source without examples.
var ErrEmpty = errors.New("the data set has no examples")

// Kind says what the values of a data set mean.
type Kind string

const (
	// Binary columns are on or off: a value is the probability of being on, from 1 to On.
	// The fields of a table may also be categories or ordered; see [FieldType].
	Binary Kind = "binary"
	// Counts columns are words. A value is how often the word occurs.
	Counts Kind = "counts"
)

const (
	// On is the value of a Binary cell that is certainly on.
	On = 255
	// Missing is the value of a Binary cell that was not observed.
	Missing = math.MaxUint16
	// MaxColumns is the most columns that a Cell can address.
	MaxColumns = math.MaxUint16 + 1
)

// A Cell is one value of an example that is not zero.
type Cell struct{ Column, Value uint16 }

// A Row is one example: its cells in ascending column order, with zeros left out.
type Row []Cell

// A Source hands examples to a trainer, from memory or from disk.
type Source interface {
	// Describe returns the columns.
	Describe() Schema
	// Len returns the number of examples.
	Len() int
	// Means returns each column's mean over its observed cells:
	// the probability of being on, the rank scaled from 0 to 1, or the count in a document.
	Means() []float64
	// Draw fills dst with the examples from position onwards of an endless, shuffled
	// sequence that depends on seed alone. The rows are valid until the next call.
	Draw(dst []Row, seed uint64, position int64) error
}

// A Set is examples in memory. It is a Source that goroutines may share.
type Set struct {
	Schema
	Rows []Row
	// Labels holds one class a row, or nothing. Labels are never learned.
	Labels []string
	// IDs holds one name a row, such as its file or its id column, or nothing.
	IDs []string
	// Blank marks each row that holds no observation or copies another, or is empty. Such a row
	// keeps its index so that results line up with the file, but is not for training or testing.
	Blank []bool
	// Measurements holds, by column, each row's number behind an ordered field's
	// level, or NaN if it is missing. It lets FitBins come after a split.
	Measurements map[int][]float64
}

// Describe returns the columns.
func (s *Set) Describe() Schema { return s.Schema }

// Len returns the number of examples.
func (s *Set) Len() int { return len(s.Rows) }

// Means returns each column's mean over its observed cells.
func (s *Set) Means() []float64 {
	means := make([]float64, s.Columns)
	missing := make([]int, s.Columns)
	scale := 1.0
	binary := s.Kind == Binary
	if binary {
		scale = On
	}
	for _, row := range s.Rows {
		for _, cell := range row {
			if binary && cell.Value == Missing {
				missing[cell.Column]++
			} else {
				means[cell.Column] += float64(cell.Value)
			}
		}
	}
	for column, levels := range s.countOrderedLevels() {
		observed := float64(len(s.Rows) - missing[column])
		if levels > 0 {
			means[column] = (means[column] - observed) / (float64(levels-1) * max(1, observed))
		} else {
			means[column] /= scale * max(1, observed)
		}
	}
	return means
}

// Draw fills dst from a sequence that visits every example once in each pass, in a new order.
func (s *Set) Draw(dst []Row, seed uint64, position int64) error {
	if len(s.Rows) == 0 {
		return ErrEmpty
	}
	for i := range dst {
		dst[i] = s.Rows[order.At(position+int64(i), len(s.Rows), seed)]
	}
	return nil
}
