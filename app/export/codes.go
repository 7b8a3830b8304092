// Package export writes what users take away from a model: codes, samples, imputed tables, and copies that are safe to publish.
package export

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"example.com/fabialab/app/explain"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

const (
	// DefaultCodeSamples is the default of CodeOptions.Samples.
	DefaultCodeSamples = 20
	// chunkRows bounds the memory that inference takes.
	chunkRows = 256
)

// CodeOptions adjusts WriteCodes. With the zero value, both front ends write the same file.
type CodeOptions struct {
	sbn.EvalOptions
	// Progress, if not nil, is called with the number of rows written.
	Progress func(done, total int64)
}

// WriteCodes writes a CSV record for each row of a user's data, blank rows included and any test set last,
// or for each test example of built-in data. A record has the row's id or number, its label if there are labels,
// its ELBO, and each unit's posterior probability of being on.
func WriteCodes(w io.Writer, m *sbn.Model, c run.Config, data run.Data, o CodeOptions) error {
	if c.IsBuiltIn() {
		var err error
		data, err = run.SelectRows(c, data)
		if err != nil {
			return err
		}
	}
	if err := m.Accepts(data.Set.Schema); err != nil {
		return err
	}
	o.Samples = cmp.Or(o.Samples, DefaultCodeSamples)
	set := concatSets(run.RebinForModel(data.Set, m), run.RebinForModel(data.Test, m))
	writer := csv.NewWriter(w)
	record := newCodeHeader(m, len(set.Labels) > 0)
	if err := writer.Write(record); err != nil {
		return err
	}
	for start := 0; start < set.Len(); start += chunkRows {
		end := min(start+chunkRows, set.Len())
		for i, inference := range m.Infer(set.Rows[start:end], o.EvalOptions) {
			if inference.Err != nil {
				return inference.Err
			}
			record = appendRowNames(record[:0], set, start+i)
			record = appendInference(record, inference)
			if err := writer.Write(record); err != nil {
				return err
			}
		}
		if o.Progress != nil {
			o.Progress(int64(end), int64(set.Len()))
		}
	}
	writer.Flush()
	return writer.Error()
}

// concatSets returns the rows, ids and labels of set followed by those of test, which may be nil.
func concatSets(set, test *dataset.Set) *dataset.Set {
	if test == nil {
		return set
	}
	both := &dataset.Set{Rows: slices.Concat(set.Rows, test.Rows), IDs: slices.Concat(run.ListIDs(set, ""), run.ListIDs(test, run.TestIDPrefix))}
	if len(set.Labels)+len(test.Labels) > 0 {
		both.Labels = make([]string, both.Len())
		copy(both.Labels, set.Labels)
		copy(both.Labels[set.Len():], test.Labels)
	}
	return both
}

func newCodeHeader(m *sbn.Model, hasLabels bool) []string {
	header := []string{"id", "bound"}
	if hasLabels {
		header = []string{"id", "label", "bound"}
	}
	for _, unit := range explain.ListUnits(m) {
		header = append(header, explain.UnitName(unit))
	}
	return header
}

func appendRowNames(record []string, set *dataset.Set, row int) []string {
	if len(set.IDs) > 0 {
		record = append(record, prose.EscapeFormula(set.IDs[row]))
	} else {
		record = append(record, strconv.Itoa(row+1))
	}
	if len(set.Labels) > 0 {
		record = append(record, prose.EscapeFormula(set.Labels[row]))
	}
	return record
}

func appendInference(record []string, inference sbn.Inference) []string {
	record = append(record, strconv.FormatFloat(inference.Bound, 'f', 3, 64))
	for _, layer := range inference.Chances {
		for _, probability := range layer {
			record = append(record, formatProbability(probability))
		}
	}
	return record
}

// formatProbability rounds to four decimals first, so that strconv takes its fast shortest-form path.
func formatProbability(probability float32) string {
	return strconv.FormatFloat(float64(int(probability*1e4+0.5))/1e4, 'f', -1, 64)
}
