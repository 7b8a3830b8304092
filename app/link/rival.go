package link

import (
	"slices"
	"strings"

	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
)

// A Rival holds the training options in which the second run of a race differs. The zero value means no race.
type Rival struct {
	values run.Config
	// names is in the order given. The first is what the race is about.
	names []string
}

// NewRival returns the rival that has config's values of the named training options.
func NewRival(config run.Config, names ...string) Rival { return Rival{config, names} }

// IsZero reports whether there is no race.
func (r Rival) IsZero() bool { return len(r.names) == 0 }

// Names returns the rival's options.
func (r Rival) Names() []string { return r.names }

// Apply returns the rival's configuration, given that of the main run.
func (r Rival) Apply(main run.Config) run.Config {
	sources := r.values.TrainingTable(run.BrowserLimits)
	for i, o := range main.TrainingTable(run.BrowserLimits) {
		if slices.Contains(r.names, o.Name) {
			o.CopyFrom(sources[i])
		}
	}
	return main
}

// String returns NAME:VALUE pairs with commas between.
func (r Rival) String() string {
	table := r.values.TrainingTable(run.BrowserLimits)
	pairs := make([]string, len(r.names))
	for i, name := range r.names {
		o, _ := table.Find(name)
		pairs[i] = name + ":" + o.String()
	}
	return strings.Join(pairs, ",")
}

func parseRival(text string) (rival Rival, isValid bool) {
	table := rival.values.TrainingTable(run.BrowserLimits)
	for pair := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(pair, ":")
		if table.Set(name, value) != nil {
			return Rival{}, false
		}
		if !slices.Contains(rival.names, name) {
			rival.names = append(rival.names, name)
		}
	}
	return rival, true
}

func newRaceOption(rival *Rival) option.Option {
	return option.Option{
		Name: "race", Variable: rival, Help: "race a second run that differs in some settings", Kind: option.KindText, Default: option.Off,
		Range: "training options with values in their ranges, such as layers:500 or method:nvil,rate:0.005",
		Parse: func(text string) bool {
			parsed, isValid := parseRival(text)
			return option.StoreIf(isValid, rival, parsed)
		},
		Format: func() string { return rival.String() },
	}.WithKeywordFunc(option.Off, func() { *rival = Rival{} }, func() bool { return rival.IsZero() })
}
