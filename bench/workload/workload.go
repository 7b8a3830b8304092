// Package workload makes the benchmark's data and times training steps, natively and in a browser alike.
package workload

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
)

// A Shape is a network, a batch size and a kind of data.
type Shape struct {
	Inputs int   `json:"inputs"`
	Layers []int `json:"layers"`
	Batch  int   `json:"batch"`
	// Density is the share of binary inputs that are on.
	Density float64 `json:"density"`
	// Words is the length of a document, or 0 for binary data.
	Words int `json:"words"`
}

func (s Shape) String() string {
	data := fmt.Sprintf("%g%% on", 100*s.Density)
	if s.Words > 0 {
		data = fmt.Sprintf("%d words a document", s.Words)
	}
	return fmt.Sprintf("%s, batch %d, %s", s.FormatNetwork(), s.Batch, data)
}

// FormatNetwork returns the widths from the inputs upwards, such as 784-200.
func (s Shape) FormatNetwork() string { return FormatWidths(append([]int{s.Inputs}, s.Layers...)) }

// FormatWidths joins widths as the layers option does.
func FormatWidths(widths []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(widths), "[]"), " ", "-")
}

// GenerateData returns random examples of the shape.
func (s Shape) GenerateData() *dataset.Set {
	random := rand.New(rand.NewPCG(1, 1))
	set := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: s.Inputs}, Rows: make([]dataset.Row, 1000)}
	if s.Words > 0 {
		set.Kind = dataset.Counts
	}
	for i := range set.Rows {
		set.Rows[i] = s.SampleRow(random)
	}
	return set
}

// SampleRow returns one random example. The frequencies of words fall with their rank, as in real text.
func (s Shape) SampleRow(random *rand.Rand) dataset.Row {
	var row dataset.Row
	if s.Words == 0 {
		for column := range s.Inputs {
			if random.Float64() < s.Density {
				row = append(row, dataset.Cell{Column: uint16(column), Value: dataset.On})
			}
		}
		return row
	}
	const stopWordCount = 50 // the commonest ranks, which a vocabulary leaves out
	columns := make([]int, s.Words)
	for i := range columns {
		columns[i] = int(stopWordCount*math.Pow(1+float64(s.Inputs)/stopWordCount, random.Float64())) - stopWordCount
	}
	slices.Sort(columns)
	for i, column := range columns {
		if i == 0 || column != columns[i-1] {
			row = append(row, dataset.Cell{Column: uint16(column)})
		}
		row[len(row)-1].Value++
	}
	return row
}

// TimedSteps is the number of steps over which a step time is averaged.
const TimedSteps = 1000

// TimeNVIL returns the mean seconds of the first 1,000 steps, or of as many as fit in timeLimit.
func TimeNVIL(s Shape, data dataset.Source, threads int, timeLimit time.Duration) (float64, error) {
	t, err := fabia.New(data, fabia.Options{Method: fabia.NVIL, Layers: s.Layers, Batch: s.Batch, Threads: threads, Steps: TimedSteps, Seed: 1})
	if err != nil {
		return 0, err
	}
	for !t.Done() && t.Elapsed() < timeLimit {
		if err := t.Step(); err != nil {
			return 0, err
		}
	}
	return t.Elapsed().Seconds() / float64(t.StepsDone()), nil
}
