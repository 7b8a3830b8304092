package run

import "example.com/fabialab/app/option"

// A Comparison holds the settings of the additional runs that package compare plans around a run.
type Comparison struct {
	Sweep SweepKind
	// Sizes holds the sweep's widths or example counts, or is nil for the default.
	Sizes []int
	// Folds is 0 for no cross-validation.
	Folds int
	// Repeats is the number of seeds. At 0, a sweep uses its default and a single run is not repeated.
	Repeats    int
	References ReferenceMode
}

// A ReferenceMode says whether other model families are fitted to a table.
type ReferenceMode string

// The reference modes. ReferencesAuto fits them if that is affordable.
const (
	ReferencesAuto ReferenceMode = option.Auto
	ReferencesOn   ReferenceMode = "on"
	ReferencesOff  ReferenceMode = option.Off
)

// A SweepKind names the variable of a sweep.
type SweepKind string

// The kinds of sweep.
const (
	NoSweep       SweepKind = option.Off
	SweepWidths   SweepKind = "widths"
	SweepExamples SweepKind = "examples"
)

// MaxRepeats is the maximum number of seeds in a comparison.
const MaxRepeats = 100

// Table returns the options of a comparison, bound to c.
func (c *Comparison) Table(limits Limits) option.Table {
	const maxSizes, maxFolds = 100, 20
	return option.Table{
		option.Choice("sweep", option.Off, "train fixed widths, or on several numbers of examples", &c.Sweep, NoSweep, SweepWidths, SweepExamples),
		option.Widths("sizes", "the widths or numbers of examples in a sweep", &c.Sizes, maxSizes, limits.Examples),
		option.Integer("folds", "5", "the folds of a sweep's cross-validation", &c.Folds, 2, maxFolds).WithKeyword(option.Off, &c.Folds, 0),
		newAutoInteger("repeats", "how many seeds to train on the same examples", &c.Repeats, 1, MaxRepeats),
		option.Choice("references", option.Auto, "fit latent classes and continuous traits to a table too; auto does if the table is small",
			&c.References, ReferencesAuto, ReferencesOn, ReferencesOff),
	}
}
