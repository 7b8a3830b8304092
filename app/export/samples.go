package export

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

// A Sampler draws new examples from a model.
type Sampler struct {
	Model *sbn.Model
	Count int
	Seed  uint64
	// Temperature is 1 for exact samples; see Model.SampleAt.
	Temperature float64
}

// ForEach calls visit for each sample, until it returns an error. It draws in chunks, so that memory does not grow with s.Count.
func (s Sampler) ForEach(visit func(index int, sample sbn.Sample) error) error {
	const chunkSize = 128
	const seedIncrement = 0x9e3779b97f4a7c15 // keeps the chunks' seeds apart from those that users give
	seed := s.Seed
	for start := 0; start < s.Count; start += chunkSize {
		samples, err := s.Model.SampleAt(s.Temperature, min(chunkSize, s.Count-start), seed, nil)
		if err != nil {
			return err
		}
		for i, sample := range samples {
			if err := visit(start+i, sample); err != nil {
				return err
			}
		}
		seed += seedIncrement
	}
	return nil
}

// Write writes the samples in the format of the training file, so that they can be read back.
func (s Sampler) Write(w io.Writer) error {
	schema := s.Model.Schema
	header := schema.Header()
	writer := csv.NewWriter(w)
	writeRecord := func(record []string) error {
		for i, cell := range record {
			record[i] = prose.EscapeFormula(cell)
		}
		return writer.Write(record)
	}
	if schema.Kind == dataset.Counts && header == nil { // one document on each line
		writeRecord = func(record []string) error {
			_, err := fmt.Fprintln(w, prose.QuoteIfControl(record[0]))
			return err
		}
	}
	if header != nil {
		if err := writeRecord(header); err != nil {
			return err
		}
	}
	err := s.ForEach(func(_ int, sample sbn.Sample) error { return writeRecord(schema.Record(sample.Example)) })
	writer.Flush()
	return cmp.Or(err, writer.Error())
}
