package run

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/app/option"
	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
)

// ParseConfig returns the default configuration with the values of a URL query.
func ParseConfig(query string, limits Limits) (Config, error) {
	c := DefaultConfig()
	err := c.Table(limits).ParseQuery(query)
	return c, err
}

// Query returns the settings that differ from their defaults as a URL query, without the "?".
func (c Config) Query() string { return c.Table(NativeLimits).Query() }

// Validate returns an *option.Error for the first setting that is outside its range.
func (c Config) Validate(limits Limits) error {
	if len(c.Layers) == 0 {
		c.Layers = nil // no flag or URL can spell the empty list
	}
	_, err := ParseConfig(c.Query(), limits)
	return err
}

// Table returns the flags and URL parameters of a run, bound to c.
func (c *Config) Table(limits Limits) option.Table {
	return slices.Concat(c.DataTable(limits), c.ReadingTable(), c.TrainingTable(limits))
}

// recordTable returns the settings that a model file records.
func (c *Config) recordTable() option.Table {
	return append(c.Table(NativeLimits),
		option.Switch("test", option.Auto, "", &c.NoTest, option.Auto, NoTestKeyword),
		option.Switch("size", option.Auto, "", &c.FixedSize, option.Auto, "fixed"),
		option.Switch("end", option.Auto, "", &c.EndsEarly, option.Auto, "early"))
}

// NoTestKeyword is the value of --test that sets Config.NoTest.
const NoTestKeyword = "none"

// DataTable returns the options that select the examples, bound to c.
func (c *Config) DataTable(limits Limits) option.Table {
	truth := option.Widths("truth", "the true layers behind synthetic data (0 gives noise), or the number of shapes", &c.Truth, limits.Layers, limits.Units)
	return option.Table{
		option.Text("data", "mnist", "the examples: mnist, fashion, sotu, synthetic, shapes or a file", &c.Data),
		newLimitOption(&c.Limit, limits),
		option.List("classes", "train and test on these classes only", &c.Classes),
		truth.WithKeywordFunc("0", func() { c.Truth = []int{} }, func() bool { return c.Truth != nil && len(c.Truth) == 0 }),
		newAutoInteger("visible", "how many columns synthetic data has", &c.Visible, 1, limits.Visible),
		option.Switch("weights", "dense", "whether most true weights of synthetic data are zero", &c.SparseWeights, "dense", "sparse"),
		option.Switch("priors", "fair", "whether true units of synthetic data are on equally often", &c.UnevenPriors, "fair", "uneven"),
		newSplitOption(&c.Split),
		option.Integer("seed", "1", "the seed of training's random choices", &c.Seed, 0, MaxSeed),
	}
}

// TrainingTable returns the options of the trainer, bound to c.
func (c *Config) TrainingTable(limits Limits) option.Table {
	prior := option.Number("prior", option.Auto, "the precision of the prior on weights; 0 turns it off", &c.Prior, 0, 1000)
	return option.Table{
		option.Widths("layers", "the widths to start from, from the data upwards", &c.Layers, limits.Layers, limits.Units),
		option.Choice("method", string(fabia.FABIA), "how to learn: our variant, the 2017 paper's method, or its baseline", &c.Method, fabia.FABIA, fabia.FABIA2017, fabia.NVIL),
		newShrinkageOption(&c.Shrinkage),
		option.Switch("grow", "on", "whether fabia may add units and layers; shrinkage 0 keeps the size fixed", &c.Grow, "off", "on"),
		newAutoInteger("steps", "how many steps to train for", &c.Steps, 1, limits.Steps),
		newAutoInteger("batch", "how many examples a step sees", &c.Batch, 2, limits.Batch),
		newRateOption(&c.Rate).WithKeyword(option.Auto, &c.Rate, 0),
		prior.WithKeyword(option.Auto, &c.Prior, fabia.Auto),
		option.Switch("binarize", "each", "draw grey pixels afresh at each step, or once", &c.BinarizeOnce, "each", "once"),
		newChangesOption(&c.Changes, limits),
	}
}

// ReadingTable returns the options for reading files, bound to r.
func (r *Reading) ReadingTable() option.Table {
	form := option.Choice("as", option.Auto, "how a file is understood", &r.As, dataset.Table, dataset.Baskets, dataset.CountTable, dataset.Text, dataset.Lines)
	return option.Table{
		form.WithKeyword(option.Auto, &r.As, ""),
		option.Text("text", "", "the column of a table whose text is learned, in place of the other columns", &r.Text),
		newTypesOption(&r.Types),
		option.List("ignore", "columns of a table to leave out", &r.Ignore),
		option.List("learn", "columns of a table to learn although they look like an id or a label", &r.Learn),
		newAutoInteger("words", "how many of the commonest words to keep", &r.Words, 2, dataset.MaxColumns),
		option.Text("id", "", "the column that identifies each row", &r.IDColumn),
		option.Text("label", "", "the column of class labels, which is not learned", &r.LabelColumn),
		option.Text("frequency", "", "the column that says how many examples each row stands for, or none", &r.FrequencyColumn),
		option.Text("encoding", "", "the text encoding by its WHATWG name, such as windows-1252 (default: UTF-8)", &r.Encoding),
	}
}

// newAutoInteger returns an integer option whose default, "auto", is stored as 0.
func newAutoInteger(name, help string, variable *int, low, high int) option.Option {
	return option.Integer(name, option.Auto, help, variable, int64(low), int64(high)).WithKeyword(option.Auto, variable, 0)
}

func newLimitOption(limit *int, limits Limits) option.Option {
	return option.Integer("limit", option.All, "how many training examples to use", limit, 1, int64(limits.Examples)).WithKeyword(option.All, limit, 0)
}

func newShrinkageOption(shrinkage *float64) option.Option {
	return option.Number("shrinkage", "1", "a unit's penalty, as a multiple of the criterion's; 0 turns pruning off", shrinkage, 0, 100)
}

func newRateOption(rate *float64) option.Option {
	return option.Number("rate", option.Auto, "the learning rate", rate, 1e-6, 10)
}

func newSplitOption(split *Split) option.Option {
	const classesFirstPrefix = "classes:"
	return option.Option{
		Name: "split", Variable: split, Help: "the seed that chooses the examples; auto is 1, or for generated data the run's seed",
		Kind: option.KindInteger, Default: option.Auto, Max: MaxSeed, Range: fmt.Sprintf("a whole number from 0 to %d", int64(MaxSeed)),
		Parse: func(text string) bool {
			digits, classesFirst := strings.CutPrefix(text, classesFirstPrefix)
			seed, err := strconv.ParseUint(digits, 10, 64)
			return option.StoreIf(err == nil && seed <= MaxSeed, split, Split{Fixed: true, Seed: seed, ClassesFirst: classesFirst})
		},
		Format: func() string {
			if split.ClassesFirst {
				return fmt.Sprint(classesFirstPrefix, split.Seed)
			}
			return fmt.Sprint(split.Seed)
		},
	}.WithKeyword(option.Auto, split, Split{})
}

func newTypesOption(types *map[string]dataset.FieldType) option.Option {
	return option.Option{
		Name: "type", Variable: types, Help: "columns' types, such as age=ordered,zip=category", Kind: option.KindList,
		Range: "COLUMN=TYPE with commas between, each type binary, category or ordered",
		Parse: func(text string) bool {
			parsed, valid := parseTypes(text)
			return option.StoreIf(valid, types, parsed)
		},
		Format: func() string {
			var entries []string
			for _, name := range slices.Sorted(maps.Keys(*types)) {
				entries = append(entries, name+"="+string((*types)[name]))
			}
			return strings.Join(entries, ",")
		},
	}
}

// parseTypes ends an entry only at a comma that follows "=TYPE", because column names may contain commas.
func parseTypes(text string) (types map[string]dataset.FieldType, valid bool) {
	if text == "" {
		return nil, true
	}
	validTypes := []dataset.FieldType{dataset.BinaryField, dataset.CategoryField, dataset.OrderedField}
	types = map[string]dataset.FieldType{}
	namePrefix := ""
	for token := range strings.SplitSeq(text, ",") {
		nameSuffix, typeName, found := strings.CutLast(token, "=")
		name := strings.TrimSpace(namePrefix + nameSuffix)
		fieldType := dataset.FieldType(strings.ToLower(strings.TrimSpace(typeName)))
		if !found || name == "" || !slices.Contains(validTypes, fieldType) {
			namePrefix += token + ","
			continue
		}
		types[name] = fieldType
		namePrefix = ""
	}
	return types, namePrefix == ""
}
