package input

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"example.com/fabialab/app/run"
	"example.com/fabialab/assets"
	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/sbn"
)

// A Loader loads the files of a Source from disk. Its error messages name the command line's flags.
type Loader struct {
	Source
	// KeepRecords keeps the text of the main file in Data.File.Records.
	KeepRecords bool
	// Read is read.Path, or a wrapper that adds limits, progress and a report.
	Read func(path string, o read.Options) (*read.Data, error)
}

// Data is a source's main data, before the split.
type Data struct {
	run.Data
	// File is the reader's result. It is nil for built-in data.
	File *read.Data
}

// Close frees the disk space of a corpus.
func (d *Data) Close() {
	if d.File != nil {
		_ = d.File.Close() // the temporary files were only read
	}
}

// LoadData loads the main and the test data. Files are read with m's schema, unless m is nil.
func (l Loader) LoadData(m *sbn.Model, inMemory bool) (*Data, error) {
	if err := l.checkSource(); err != nil {
		return nil, err
	}
	data := new(Data)
	var err error
	switch {
	case l.IsGenerated():
		return data, nil
	case l.IsBuiltIn():
		data.Set, data.Test, err = assets.Open(l.Data)
		if err == nil && l.Test != "" {
			data.Test, err = l.LoadSet(l.Test, data.Set.Schema)
		}
		return data, err
	}
	o := ReadOptions(l.Reading, m)
	o.InMemory = inMemory
	o.KeepRecords = l.KeepRecords
	o.Vocabulary = l.Vocabulary
	if m == nil {
		o.Codebook = l.Codebook
	}
	data.File, err = l.Read(l.Data, o)
	if err != nil {
		return nil, err
	}
	test := data.File.Test
	if l.Test != "" {
		test, err = l.LoadSet(l.Test, data.File.Source().Describe())
	}
	data.Data = run.NewData(data.File.Set, test)
	data.Corpus = data.File.Corpus
	if err == nil && data.Corpus != nil {
		data.DataHash, err = dataset.Hash(data.Corpus)
	}
	if err != nil {
		data.Close()
		return nil, err
	}
	return data, nil
}

func (l Loader) checkSource() error {
	switch {
	case l.Truth != nil && !l.IsGenerated():
		return errors.New("--truth needs --data synthetic or --data shapes")
	case l.IsGenerated() && l.Test != "":
		return errors.New("--test FILE does not go with generated data, which makes its own test set")
	case !l.IsBuiltIn():
		_, err := os.Stat(l.Data)
		if errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%s is not a file, nor one of %s, synthetic, shapes", l.Data, strings.Join(run.ShippedData, ", "))
		}
		return nil
	}
	for _, o := range l.FullTable().Pick("as", "text", "type", "id", "label", "frequency", "codebook") {
		if o.String() != o.Default {
			return fmt.Errorf("--%s is for your own files, and %s is built in: give --data", o.Name, l.Data)
		}
	}
	return nil
}

// LoadSet reads a further file into memory, with the schema of the main data.
func (l Loader) LoadSet(path string, schema dataset.Schema) (*dataset.Set, error) {
	data, err := l.Read(path, read.Options{Like: &schema, InMemory: true, Ignore: l.Ignore, Encoding: l.Encoding, Vocabulary: l.Vocabulary})
	if err != nil {
		return nil, err
	}
	return data.Set, nil
}

// A Run is an open run with the examples of its source's other files.
type Run struct {
	*run.Run
	// Valid is nil without a validation file.
	Valid *dataset.Set
	Words HeldOutWords
	// Loaded is the data before the split.
	Loaded *Data
}

// Close frees the disk space of a corpus.
func (r *Run) Close() { r.Loaded.Close() }

// OpenRun opens the source's run on data, and loads its validation examples and held-out words.
func (l Loader) OpenRun(data *Data, o run.OpenOptions) (*Run, error) {
	opened, err := run.Open(l.Config, data.Data, o)
	if err != nil {
		return nil, err
	}
	r := &Run{Run: opened, Loaded: data}
	end := r.AtStep(math.MaxInt) // results are on the examples that the run ends with
	documents := end.Test
	if l.Scored != "" && data.Test != nil {
		documents = run.FilterClasses(data.Test, end.Classes) // blank rows stay, to align with the scored file
	}
	r.Words, err = l.LoadHeldOutWords(documents)
	if err != nil || l.Valid == "" {
		return r, err
	}
	r.Valid, err = l.LoadSet(l.Valid, r.Test.Schema)
	if err == nil && end.FilterLike(r.Valid).Len() == 0 {
		err = fmt.Errorf("%s has no examples of the classes that are trained on", l.Valid)
	}
	return r, err
}

// HeldOutWords are the two parts of the documents that perplexity needs.
// Both are nil for other data, and for documents too short to split.
type HeldOutWords struct{ Observed, Scored *dataset.Set }

// LoadHeldOutWords pairs documents with the source's scored file or, without one, splits each document.
func (l Loader) LoadHeldOutWords(documents *dataset.Set) (HeldOutWords, error) {
	switch {
	case documents.Kind != dataset.Counts && l.Scored != "":
		return HeldOutWords{}, errors.New("--scored is for word counts, and this data has none")
	case documents.Kind != dataset.Counts:
		return HeldOutWords{}, nil
	case l.Scored == "":
		observed, scored := documents.WithoutBlanks().SplitWords(l.SplitSeed())
		if !slices.ContainsFunc(scored.Rows, func(row dataset.Row) bool { return len(row) > 0 }) {
			return HeldOutWords{}, nil
		}
		return HeldOutWords{observed, scored}, nil
	}
	scored, err := l.LoadSet(l.Scored, documents.Schema)
	if err == nil && scored.Len() != documents.Len() {
		err = fmt.Errorf("--scored must hold the same documents as the observed words, but has %d against %d", scored.Len(), documents.Len())
	}
	return HeldOutWords{documents, scored}, err
}

// MeasurePerplexity returns m's perplexity on the scored words, or 0 if there are none.
func (w HeldOutWords) MeasurePerplexity(m *sbn.Model, seed uint64, threads int) (float64, error) {
	if w.Scored == nil {
		return 0, nil
	}
	return m.Perplexity(w.Observed.Rows, w.Scored.Rows, sbn.EvalOptions{Seed: seed, Threads: threads})
}
