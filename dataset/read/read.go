// Package read opens users' data: tables and baskets in CSV, xlsx, ARFF and JSON; IDX and NumPy arrays;
// pictures; sparse word counts in five formats; and plain text; alone, gzipped, or in a directory or zip.
//
// [Path] and [Files] detect the format from the contents, and say what they understood in a
// [Report]. To read test data, pass the training data's schema as [Options.Like].
//
// Reading has four stages, each a package below internal: source yields bytes, format parses them into records,
// infer derives a [codebook.Codebook] from the column profiles in package table, and encode makes examples by it.
package read

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/disk"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/internal/prose"
)

// A File is bytes that can be read more than once: a Name, which may start with directories, a Size, and a function Open.
type File = source.File

// Limits bounds the input. Start from [NativeLimits] or [PageLimits].
type Limits = source.Limits

// ErrTooLarge is wrapped by the error of input that exceeds a limit, and ErrEncoding by that of text which is not UTF-8.
var (
	ErrTooLarge = source.ErrTooLarge
	ErrEncoding = source.ErrEncoding
)

// NoFrequency is the value of Options.Frequency that counts every row of a table once: no row is repeated, and none is screened out.
const NoFrequency = "none"

// Bytes returns a file that is already in memory.
func Bytes(name string, data []byte) File { return source.NewMemoryFile(name, data) }

// NativeLimits returns the limits of the command line.
func NativeLimits() Limits {
	return Limits{FileBytes: 100e9, UnpackedBytes: 200e9, Files: 2e6, Rows: 10e6, Columns: dataset.MaxColumns, Cells: 1e9, PicturePixels: 120e6, DocumentBytes: 64e6, StreamAbove: 64e6}
}

// PageLimits returns the lower limits of a browser.
func PageLimits() Limits {
	return Limits{FileBytes: 300e6, UnpackedBytes: 600e6, Files: 100e3, Rows: 1e6, Columns: 16_384, Cells: 30e6, PicturePixels: 25e6, DocumentBytes: 8e6}
}

// Options adjusts reading. The zero value suits training data.
type Options struct {
	// Like is the schema of the training data or of a model. The result then has exactly those columns, levels and words.
	Like *dataset.Schema
	// Encoding is the WHATWG name of the text encoding. Empty means UTF-8.
	Encoding string
	// As overrides the inferred form of the file.
	As dataset.Form
	// Vocabulary is the path of a file with one word a line. Without it, one named like vocab.txt is used if it is among the data, or beside word counts.
	Vocabulary string
	// Words is how many of the most frequent words to keep. Zero means 2,000 for text,
	// and for word counts all of them, or 10,000 if they exceed the limit on columns.
	Words int

	// Codebook is the path of a codebook file. Without it, Overrides is used, or else a codebook among the data files.
	Codebook  string
	Overrides codebook.Codebook
	// The next options are shorthand for entries of the codebook, and override them. They give a column by name or by number from 1.
	// Text is learned as documents, in place of the other columns.
	ID, Label, Frequency, Text string
	// Ignore sets columns aside. Learn keeps them, and takes their whole numbers as categories.
	Ignore, Learn []string
	// Types overrides the inferred types of columns, which are then always learned.
	Types map[string]dataset.FieldType

	// Limits bounds the input. The zero value means NativeLimits.
	Limits Limits
	// InMemory ensures a Data.Set: a corpus is never moved to disk.
	InMemory bool
	// KeepRecords fills in Data.Records.
	KeepRecords bool
	// Progress, if set, is called periodically with the bytes done. It starts again for each pass and each part of the data.
	Progress func(done, total int64)
}

// listFlags returns the entries that the shorthand options stand for. A later one overrides an earlier one.
func (o Options) listFlags() (flags codebook.Codebook) {
	add := func(role codebook.Role, names ...string) {
		for _, name := range names {
			if name != "" && (o.Like == nil || role == codebook.Ignored) && (role != codebook.Frequency || name != NoFrequency) {
				flags = append(flags, codebook.Entry{Name: name, Role: role})
			}
		}
	}
	add(codebook.Learned, o.Learn...)
	for _, name := range slices.Sorted(maps.Keys(o.Types)) {
		flags = append(flags, codebook.Entry{Name: name, Role: codebook.Learned, Type: o.Types[name]})
	}
	add(codebook.Ignored, o.Ignore...)
	add(codebook.ID, o.ID)
	add(codebook.Label, o.Label)
	add(codebook.Frequency, o.Frequency)
	add(codebook.Text, o.Text)
	return flags
}

func (o Options) validate() (err error) {
	switch {
	case o.Words < 0 || o.Words > o.Limits.Columns:
		return fmt.Errorf("the vocabulary can have 1 to %s words, not %d", prose.FormatCount(o.Limits.Columns), o.Words)
	case o.Like != nil && o.Like.Validate() != nil:
		return fmt.Errorf("the training data's description is damaged: %w", o.Like.Validate())
	case !slices.Contains([]dataset.Form{"", dataset.Table, dataset.Baskets, dataset.CountTable, dataset.Text, dataset.Lines}, o.As):
		return fmt.Errorf("a file can be read as table, baskets, counts, text or lines, not as %s", display.Quote(string(o.As)))
	case o.Text != "" && o.As != "" && o.As != dataset.Text:
		return fmt.Errorf("a file that is read as %s has no column of text", o.As)
	}
	for _, entry := range slices.Concat(o.Overrides, o.listFlags()) {
		err = cmp.Or(err, entry.Validate())
	}
	return err
}

// lookUpEncoding returns encoding.Nop for UTF-8, whose invalid bytes are then an error instead of being replaced.
func lookUpEncoding(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("the encoding %s is unknown: use a WHATWG name, such as windows-1252, macintosh, gbk or shift_jis", display.Quote(name))
	}
	if canonical, _ := htmlindex.Name(found); canonical == "utf-8" {
		return encoding.Nop, nil
	}
	return found, nil
}

// Data is what was read. Exactly one of Set and Corpus is not nil.
type Data struct {
	Set *dataset.Set
	// Corpus holds word counts that outgrew Limits.StreamAbove. It has no labels or IDs.
	Corpus *disk.Corpus
	// Test is the test part of a directory, zip or .npz that had one, or nil.
	Test   *dataset.Set
	Report Report
	// Records holds the text of a table if Options.KeepRecords is set, and is otherwise nil.
	Records *Records
	// Paths holds every file that Path may have read, including those found beside the data.
	Paths []string

	hasFixedBins bool // the schema is Options.Like
}

// Source returns the examples, wherever they are.
func (d *Data) Source() dataset.Source {
	if d.Corpus != nil {
		return d.Corpus
	}
	return d.Set
}

// Sample returns n examples chosen by seed, or all if there are fewer.
func (d *Data) Sample(n int, seed uint64) (*dataset.Set, error) {
	if d.Corpus != nil {
		return d.Corpus.Sample(n, seed)
	}
	return d.Set.Sample(n, seed), nil
}

// Split applies [dataset.Set.Split] to the rows that are not blank, or [disk.Corpus.Split], and fits the bins of measurements to the training rows.
func (d *Data) Split(share float64, seed uint64) (train dataset.Source, test *dataset.Set, err error) {
	if d.Corpus != nil {
		return d.Corpus.Split(share, seed)
	}
	trainSet, test := d.Set.WithoutBlanks().Split(share, seed)
	if !d.hasFixedBins {
		trainSet = trainSet.FitBins()
	}
	return trainSet, test.Rebin(trainSet.Schema), nil
}

// Close frees the disk space of a corpus.
func (d *Data) Close() error {
	if d.Corpus == nil {
		return nil
	}
	return d.Corpus.Close()
}

// Path reads a file, or a directory with all that is below it.
func Path(path string, o Options) (*Data, error) {
	l, err := newLoader(o)
	if err != nil {
		return nil, err
	}
	files, neighbors, err := l.Reader.ListPath(path)
	if err != nil {
		return nil, err
	}
	return l.load(path, files, neighbors)
}

// Files reads files that belong together, such as those dropped on a page: one data file,
// perhaps with its labels, vocabulary, codebook or test file, or many pictures or texts.
func Files(files []File, o Options) (*Data, error) {
	l, err := newLoader(o)
	if err != nil {
		return nil, err
	}
	return l.load("", files, nil)
}

// A TableError is the error of a table whose columns are known, so that a codebook can correct it.
type TableError struct {
	error
	// Report has only Form, Forms, Fields and Overrides.
	Report Report
}

func (e *TableError) Unwrap() error { return e.error }

// GetReport returns the report of data, or else that of a [TableError] in err.
func GetReport(data *Data, err error) (report Report, ok bool) {
	if tableError, ok := errors.AsType[*TableError](err); ok {
		return tableError.Report, true
	} else if err != nil {
		return report, false
	}
	return data.Report, true
}
