// Package reproduce repeats the experiments of Song, Muraoka, Fujimaki and Carin, "Scalable Model
// Selection for Belief Networks" (NIPS 2017), on any data.
//
// Each experiment compares the published method, at its default learning rate, with NVIL at the rate
// that is best on the validation set: once at equal steps, and once at equal CPU time. Every run has one thread.
package reproduce

import (
	"example.com/fabialab/app/render"
	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
)

// A Study holds the data and the settings that all runs share.
type Study struct {
	Train       dataset.Source
	Valid, Test *dataset.Set
	// Observed and Scored are the two parts of the test documents. They are nil unless the data is word counts.
	Observed, Scored *dataset.Set
	// Options applies to every run, except for Method, Layers and Rate. Seed is the first of SeedCount consecutive seeds.
	Options   fabia.Options
	SeedCount int
	// SkipVariant leaves out the run of our own variant, fabia.FABIA.
	SkipVariant bool
	// RunDirectory, if not empty, stores each finished run, and supplies the stored ones instead of training again.
	RunDirectory string
	// Log reports each run as it ends.
	Log func(format string, values ...any)

	// finishedRuns holds every run so far, so that figures can share them.
	finishedRuns []*runRecord
}

// A Result holds a table to print and, by file name, the tables and the rows of charts to save.
type Result struct {
	Table  prose.Table
	Tables map[string]prose.Table
	Charts map[string][][]render.Chart
}

func (s *Study) hasWordCounts() bool { return s.Test.Kind == dataset.Counts }
