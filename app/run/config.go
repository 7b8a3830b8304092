package run

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

// A Config holds the settings of one run. Zero means automatic or unlimited, unless a field's comment differs.
// It survives a JSON round trip.
type Config struct {
	// Data is the name of a built-in data set, or a path.
	Data    string
	Limit   int
	Classes []string
	Split   Split
	// NoTest trains on every row, and leaves the test set empty.
	NoTest bool
	Reading

	// These describe the network that generates synthetic data. For shapes, Truth holds their number.
	Truth         []int
	Visible       int
	SparseWeights bool
	UnevenPriors  bool

	// Layers is nil for the default start, and empty for a model without hidden units.
	Layers    []int
	Method    fabia.Method
	Shrinkage float64 // 0 disables pruning
	Grow      bool
	// FixedSize and EndsEarly are those of fabia.Options. Only a sweep sets them: they have no flag or URL parameter.
	FixedSize, EndsEarly bool
	Steps, Batch         int
	Rate                 float64
	Prior                float64 // 0 disables the prior, and fabia.Auto selects the method's default
	BinarizeOnce         bool
	Seed                 uint64
	Changes              []Change
}

// A Split selects the held-out examples, those within a limit, and generated ones.
type Split struct {
	// Fixed is false for the automatic seed, and Seed is then unused.
	Fixed bool
	Seed  uint64
	// ClassesFirst filters by class before splitting instead of after, as runs of model format 1 did.
	ClassesFirst bool
}

// Reading overrides how a user's files are interpreted.
type Reading struct {
	Ignore, Learn []string
	Words         int
	As            dataset.Form
	Text          string
	Types         map[string]dataset.FieldType
	// These name the columns that have those roles.
	IDColumn, LabelColumn, FrequencyColumn string
	// Encoding is the WHATWG name of the text encoding.
	Encoding string
}

// Limits are the largest settings that a front end accepts.
type Limits struct {
	Layers, Units, Weights, Steps, Batch, Examples, Visible int
	// RequireTest makes Open hold out a test set even under Config.NoTest.
	RequireTest bool
}

// The limits of the command line and of the page. Training stores ten numbers for each generative weight.
var (
	NativeLimits  = Limits{Layers: sbn.MaxLayers, Units: sbn.MaxWidth, Weights: 200e6, Steps: 1e9, Batch: 10_000, Examples: 1e9, Visible: 20_000}
	BrowserLimits = Limits{Layers: 5, Units: 1000, Weights: 5e6, Steps: 1e6, Batch: 1000, Examples: 100_000, Visible: 10_000, RequireTest: true}
)

// Values of Config.Data that name no file.
const (
	SyntheticData = "synthetic"
	ShapesData    = "shapes"
	// OwnData is the page's name for the user's files.
	OwnData = "own"
	// PackData is the page's name for the data and the model in a pack.
	PackData = "pack"
)

// ShippedData names the data sets that come with the programs.
var ShippedData = []string{"mnist", "fashion", "sotu"}

const (
	// MaxSeed is the largest integer that JavaScript represents exactly.
	MaxSeed = 1<<53 - 1
	// DefaultSplitSeed splits loaded data, unless Config.Split is fixed.
	DefaultSplitSeed = 1
)

// DefaultConfig returns the settings of the default run.
func DefaultConfig() Config {
	var c Config
	c.Table(NativeLimits).Reset()
	return c
}

// Clone returns a deep copy.
func (c Config) Clone() Config {
	for _, list := range []*[]string{&c.Classes, &c.Ignore, &c.Learn} {
		*list = slices.Clone(*list)
	}
	c.Truth = slices.Clone(c.Truth)
	c.Layers = slices.Clone(c.Layers)
	c.Changes = slices.Clone(c.Changes)
	c.Types = maps.Clone(c.Types)
	return c
}

// Key is the identity of a configuration: two with equal keys compute the same on the same data.
// It is the canonical query, which a model file records. It has an explicit split and no directory.
func (c Config) Key() string {
	canonical := c.WithSeed(c.Seed)
	canonical.Data = c.DataName()
	return canonical.recordTable().Query()
}

// Equal reports whether c and other have the same Key.
func (c Config) Equal(other Config) bool { return c.Key() == other.Key() }

// IsGenerated reports whether the data is generated from the settings rather than loaded.
func (c Config) IsGenerated() bool { return c.Data == SyntheticData || c.Data == ShapesData }

// IsBuiltIn reports whether the data is generated or shipped, and so needs no file.
func (c Config) IsBuiltIn() bool { return c.IsGenerated() || slices.Contains(ShippedData, c.Data) }

// DataName returns c.Data without its directory. A file named like a built-in set gets the prefix "./".
func (c Config) DataName() string {
	name := filepath.Base(c.Data)
	if !c.IsBuiltIn() && (Config{Data: name}).IsBuiltIn() {
		return "./" + name
	}
	return name
}

// MethodName returns the display name of the method.
func (c Config) MethodName() string {
	return map[fabia.Method]string{fabia.FABIA: "FABIA", fabia.FABIA2017: "FABIA (2017 paper)", fabia.NVIL: "NVIL"}[c.Method]
}

// SplitSeed returns the seed that selects the examples. By default loaded data always has the same split,
// so that training seeds are comparable, while each seed generates data from a different network.
func (c Config) SplitSeed() uint64 {
	switch {
	case c.Split.Fixed:
		return c.Split.Seed
	case c.IsGenerated():
		return c.Seed
	}
	return DefaultSplitSeed
}

// WithSeed returns the configuration with another training seed and the same examples.
func (c Config) WithSeed(seed uint64) Config {
	c.Split.Seed = c.SplitSeed()
	c.Split.Fixed = true
	c.Seed = seed
	return c
}

// TrainerOptions converts the training settings to the library's options.
func (c Config) TrainerOptions() fabia.Options {
	return fabia.Options{
		Layers:       slices.Clone(c.Layers),
		Method:       c.Method,
		Shrinkage:    cmp.Or(c.Shrinkage, fabia.Off),
		NoGrowth:     !c.Grow,
		FixedSize:    c.FixedSize,
		Steps:        c.Steps,
		EndsEarly:    c.EndsEarly,
		Batch:        c.Batch,
		Rate:         c.Rate,
		Prior:        cmp.Or(c.Prior, fabia.Off),
		BinarizeOnce: c.BinarizeOnce,
		Seed:         c.Seed,
		Changes:      slices.Clone(c.Changes),
		Limit:        c.Limit,
		Classes:      c.Classes,
	}
}
