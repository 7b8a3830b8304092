package fabia

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

const (
	// Auto as Options.Prior selects the method's default: FABIA learns a sparse prior, and the others have none.
	Auto = -1
	// Off as Options.Shrinkage or Options.Prior disables it.
	Off = -1000
)

// Options describes a run. The zero value of each field selects its default, so Options{} prunes and grows.
// In JSON, as in model files, a shrinkage or prior of 0 means Off, and an absent key leaves its field unchanged.
type Options struct {
	// Layers holds the initial widths, from the data upwards. Nil derives them from the data.
	Layers []int
	Method Method
	// Shrinkage multiplies each unit's complexity penalty. Zero means 1, and Off disables the choice of size.
	Shrinkage float64
	// NoGrowth stops FABIA from adding units and layers.
	NoGrowth bool
	// FixedSize keeps Layers, but unlike a Shrinkage of Off it fits them as FABIA fits the size that it chooses.
	FixedSize bool
	// Steps is the planned length, which the schedule follows. Zero derives it from the data.
	// Changes can lengthen a run and EndsEarly can shorten it: see Trainer.TotalSteps.
	Steps int
	// EndsEarly skips to the schedule's final phase once the structure search has converged. A Steps of zero implies it.
	EndsEarly bool
	// Batch is the number of examples in a step. Zero means 100.
	Batch int
	// Rate is Adam's peak learning rate. Zero means the method's default.
	Rate float64
	// Prior is the precision of a Gaussian prior on the weights, Off, or Auto. Zero means Auto.
	Prior float64
	// BinarizeOnce samples each grey example once, instead of at every step.
	BinarizeOnce bool
	Seed         uint64
	// Threads is the maximum number of threads. Zero means 1. It does not affect the result, and JSON omits it.
	Threads int
	// Changes lists the options that change during the run.
	Changes []Change
	// Select returns the training examples for another limit and other classes. It must be deterministic. It is called
	// when such a Change is given to the trainer, never during a step. Limit and Classes describe the initial examples.
	Select  func(limit int, classes []string) (dataset.Source, error)
	Limit   int
	Classes []string
}

const (
	defaultBatch = 100
	maxBatch     = 1 << 16
)

// Defaults returns the options of the default run.
func Defaults() Options {
	return Options{Method: FABIA, Shrinkage: 1, Prior: Auto, Seed: 1}
}

// optionsJSON is the stored form of Options.
type optionsJSON struct {
	Layers       []int    `json:"layers"`
	Method       Method   `json:"method"`
	Shrinkage    float64  `json:"shrinkage"`
	Grow         bool     `json:"grow"`
	FixedSize    bool     `json:"fixed_size,omitzero"`
	Steps        int      `json:"steps"`
	EndsEarly    bool     `json:"ends_early,omitzero"`
	Batch        int      `json:"batch"`
	Rate         float64  `json:"rate"`
	Prior        float64  `json:"prior"`
	BinarizeOnce bool     `json:"binarize_once"`
	Seed         uint64   `json:"seed"`
	Changes      []Change `json:"changes,omitempty"`
	Limit        int      `json:"limit,omitzero"`
	Classes      []string `json:"classes,omitempty"`
}

func (o Options) toJSON() optionsJSON {
	return optionsJSON{
		Layers: o.Layers, Method: o.Method, Shrinkage: replaceOff(cmp.Or(o.Shrinkage, 1)), Grow: !o.NoGrowth, FixedSize: o.FixedSize,
		Steps: o.Steps, EndsEarly: o.EndsEarly, Batch: o.Batch, Rate: o.Rate, Prior: replaceOff(cmp.Or(o.Prior, Auto)),
		BinarizeOnce: o.BinarizeOnce, Seed: o.Seed, Changes: o.Changes, Limit: o.Limit, Classes: o.Classes,
	}
}

// MarshalJSON implements json.Marshaler.
func (o Options) MarshalJSON() ([]byte, error) { return json.Marshal(o.toJSON()) }

// UnmarshalJSON implements json.Unmarshaler.
func (o *Options) UnmarshalJSON(text []byte) error {
	stored := o.toJSON()
	if err := json.Unmarshal(text, &stored); err != nil {
		return err
	}
	*o = Options{
		Layers: stored.Layers, Method: stored.Method, Shrinkage: cmp.Or(stored.Shrinkage, Off), NoGrowth: !stored.Grow, FixedSize: stored.FixedSize,
		Steps: stored.Steps, EndsEarly: stored.EndsEarly, Batch: stored.Batch, Rate: stored.Rate, Prior: cmp.Or(stored.Prior, Off),
		BinarizeOnce: stored.BinarizeOnce, Seed: stored.Seed, Changes: stored.Changes, Limit: stored.Limit, Classes: stored.Classes,
		Threads: o.Threads, Select: o.Select,
	}
	return nil
}

// replaceOff returns 0 for Off, and any other value unchanged.
func replaceOff(value float64) float64 {
	if value == Off {
		return 0
	}
	return value
}

// resolve returns o with every default filled in, or an error if it is invalid.
func (o Options) resolve(data dataset.Source) (Options, error) {
	if err := validateData(data); err != nil {
		return o, err
	}
	o.Method = cmp.Or(o.Method, FABIA)
	algorithm, ok := algorithms[o.Method]
	if !ok {
		return o, fmt.Errorf("method must be %s, %s or %s, not %q", FABIA, FABIA2017, NVIL, o.Method)
	}
	schema := data.Describe()
	if o.Layers == nil {
		o.Layers = getDefaultLayers(schema, o)
	}
	o.Layers = slices.Clone(o.Layers)
	o.Classes = slices.Clone(o.Classes)
	o.Changes = slices.SortedStableFunc(slices.Values(o.Changes), func(a, b Change) int { return cmp.Compare(a.Step, b.Step) })
	o.Shrinkage = cmp.Or(o.Shrinkage, 1)
	o.Batch = cmp.Or(o.Batch, defaultBatch)
	o.EndsEarly = o.EndsEarly || o.Steps == 0
	o.Steps = cmp.Or(o.Steps, algorithm.getDefaultSteps(schema, data.Len(), max(1, o.Batch)))
	o.Rate = cmp.Or(o.Rate, algorithm.getDefaultRate(schema, o.Layers, o.Steps))
	if o.Prior == Auto || o.Prior == 0 {
		o.Prior = algorithm.defaultPrior
	}
	return o, o.validate()
}

// getDefaultLayers returns widths large enough to leave the choice to the criterion.
// Tables seldom have as many causes as pictures or texts, and start narrower if growth can make up for it.
func getDefaultLayers(schema dataset.Schema, o Options) []int {
	const (
		minWidth      = 25
		maxTableWidth = 64
		maxWidth      = 200
	)
	width := min(maxWidth, max(minWidth, 2*schema.Columns))
	if schema.Kind == dataset.Binary && schema.Width == 0 && o.Method == FABIA && !o.NoGrowth {
		width = min(width, maxTableWidth)
	}
	return []int{width, width, width}
}

func (o Options) validate() error {
	switch {
	case len(o.Layers) > sbn.MaxLayers || slices.ContainsFunc(o.Layers, func(width int) bool { return width < 1 || width > sbn.MaxWidth }):
		return fmt.Errorf("layers must be at most %d widths from 1 to %d, not %v", sbn.MaxLayers, sbn.MaxWidth, o.Layers)
	case o.Steps < 1:
		return fmt.Errorf("steps must be at least 1, not %d", o.Steps)
	case o.Batch < 1 || o.Batch > maxBatch:
		return fmt.Errorf("batch must be from 1 to %d, not %d", maxBatch, o.Batch)
	case !isFiniteNonNegative(o.Rate):
		return fmt.Errorf("rate must be finite and at least 0, not %v", o.Rate)
	case !isFiniteNonNegative(replaceOff(o.Shrinkage)):
		return fmt.Errorf("shrinkage must be Off, or finite and at least 0, not %v", o.Shrinkage)
	case o.Prior != Auto && !isFiniteNonNegative(replaceOff(o.Prior)):
		return fmt.Errorf("prior must be Auto, Off, or finite and at least 0, not %v", o.Prior)
	}
	for _, change := range o.Changes {
		if err := change.validate(o.Select != nil); err != nil {
			return err
		}
	}
	return nil
}

func isFiniteNonNegative(value float64) bool { return value >= 0 && !math.IsInf(value, 1) }
