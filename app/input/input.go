// Package input loads the data of a run: it connects a configuration to the readers and the shipped data sets.
// It is separate from package run, which the page's engine links and which therefore must not import them.
package input

import (
	"path/filepath"
	"slices"

	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/sbn"
)

// ReadOptions returns the options for reading a user's files: with m's schema, or if m is nil with the overrides in reading.
func ReadOptions(reading run.Reading, m *sbn.Model) read.Options {
	if m != nil {
		return read.Options{Like: &m.Schema, Ignore: reading.Ignore, Encoding: reading.Encoding}
	}
	return read.Options{
		As: reading.As, Text: reading.Text, Types: reading.Types, Ignore: reading.Ignore, Learn: reading.Learn, Words: reading.Words,
		ID: reading.IDColumn, Label: reading.LabelColumn, Frequency: reading.FrequencyColumn, Encoding: reading.Encoding,
	}
}

// A Source is a run's configuration with the paths of its other files. A path is empty if there is no such file.
type Source struct {
	run.Config
	Test, Valid, Scored, Vocabulary, Codebook string
}

// FileTable returns the options that name the other files, bound to s.
func (s *Source) FileTable() option.Table {
	test := option.Option{
		Name: "test", Kind: option.KindText, Variable: &s.Test,
		Help: "a file of test examples, or none to train on all rows (default: a fifth of the data is held out)",
		Parse: func(text string) bool {
			s.NoTest = text == run.NoTestKeyword
			s.Test = text
			if s.NoTest {
				s.Test = ""
			}
			return true
		},
		Format: func() string {
			if s.NoTest {
				return run.NoTestKeyword
			}
			return s.Test
		},
	}
	return option.Table{
		test,
		option.Text("valid", "", "a file of validation examples", &s.Valid),
		option.Text("scored", "", "the held-out words of the test documents; without it, a fifth of each is held out", &s.Scored),
		option.Text("vocab", "", "the vocabulary of a bag-of-words file, one word a line", &s.Vocabulary),
		option.Text("codebook", "", "a CSV file that describes each column, as fabia codebook writes it", &s.Codebook),
	}
}

// FullTable returns the options of the configuration and of the other files, bound to s.
func (s *Source) FullTable() option.Table { return append(s.Table(run.NativeLimits), s.FileTable()...) }

// LocationTable returns the options that say where the files are and how they are read, bound to s.
func (s *Source) LocationTable() option.Table {
	return slices.Concat(s.FileTable(), s.ReadingTable(), s.DataTable(run.NativeLimits).Pick("data"))
}

func (s *Source) listPathFields() []*string {
	fields := []*string{&s.Test, &s.Valid, &s.Scored, &s.Vocabulary, &s.Codebook}
	if !s.IsBuiltIn() {
		fields = append(fields, &s.Data)
	}
	return slices.DeleteFunc(fields, func(path *string) bool { return *path == "" })
}

// Paths returns the files and directories that s names.
func (s *Source) Paths() []string {
	paths := []string{}
	for _, path := range s.listPathFields() {
		paths = append(paths, *path)
	}
	return paths
}

// WithAbsolutePaths returns a copy whose paths do not depend on the working directory.
func (s *Source) WithAbsolutePaths() *Source {
	absolute := *s
	for _, path := range absolute.listPathFields() {
		resolved, err := filepath.Abs(*path)
		if err == nil {
			*path = resolved
		}
	}
	return &absolute
}
