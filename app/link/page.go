package link

import (
	"math"
	"strconv"
	"strings"

	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
)

// Page holds the settings that only the page has.
type Page struct {
	// Model selects the model that the run starts from: NoModel, OwnModel or PackModel.
	Model string
	// ModelHash identifies the OwnModel for which the page wrote the address. It may be empty.
	ModelHash string
	Autoplay  bool
	// Speed is in steps a second: 0 for "auto", and infinite for "max".
	Speed float64
	Theme string
	// Temperature is that of the samples, or AutoTemperature.
	Temperature float64

	Race   Rival
	ByTime bool
	run.Comparison
	// Heatmap is HeatmapFields, HeatmapLabels, or option.Auto for whichever suits the data.
	Heatmap string
	// Secret derives the number of shapes from the seed, and hides it until Guess is set.
	Secret bool
	Guess  int
	Draw   bool
	// Inspect is "strongest", "weakest" or "LAYER-UNIT", both counted from 1.
	Inspect string
	Lesson  int
	Explain Explain
}

// The values of Page.Model.
const (
	NoModel   = option.Off
	OwnModel  = run.OwnData
	PackModel = run.PackData
)

// The values of Page.Heatmap.
const (
	HeatmapFields = "fields"
	HeatmapLabels = "labels"
)

// AutoTemperature selects the temperature by the kind of data.
const AutoTemperature = -1

// IsGuessing reports whether the true size is still hidden.
func (p Page) IsGuessing() bool { return p.Secret && p.Guess == 0 }

// Table returns the page's own options, bound to p.
func (p *Page) Table() option.Table {
	const auto = option.Auto
	const off = option.Off
	speed := option.Number("speed", auto, "steps a second; auto spreads the run over 20 seconds", &p.Speed, 0.1, 100_000)
	temperature := option.Number("temperature", auto, "how freely the samples are drawn; 1 is exact", &p.Temperature, 0, 1)
	return append(option.Table{
		option.Choice("model", off, "the model to start from", &p.Model, NoModel, OwnModel, PackModel),
		option.Text("modelhash", "", "the hash of the model that the address was written for", &p.ModelHash),
		option.Switch("autoplay", "1", "whether training starts by itself", &p.Autoplay, "0", "1"),
		speed.WithKeyword("max", &p.Speed, math.Inf(1)).WithKeyword(auto, &p.Speed, 0),
		option.Choice("theme", auto, "the colours", &p.Theme, auto, "light", "dark"),
		temperature.WithKeyword(auto, &p.Temperature, AutoTemperature),
		newRaceOption(&p.Race),
		option.Switch("axis", "steps", "what the curves are plotted against", &p.ByTime, "steps", "time"),
		option.Choice("heatmap", auto, "what the heat map sets the units against", &p.Heatmap, auto, HeatmapFields, HeatmapLabels),
		option.Switch("secret", "0", "keep the number of shapes secret until a guess is made", &p.Secret, "0", "1"),
		option.Integer("guess", off, "a guess at the number of shapes", &p.Guess, 1, 99).WithKeyword(off, &p.Guess, 0),
		option.Switch("draw", "0", "show the pad for drawing or typing an example", &p.Draw, "0", "1"),
		newInspectOption(&p.Inspect).WithKeyword(off, &p.Inspect, ""),
		option.Integer("lesson", off, "the lesson to open", &p.Lesson, 1, math.MaxInt32).WithKeyword(off, &p.Lesson, 0),
	}, p.Explain.Table()...)
}

func newInspectOption(inspect *string) option.Option {
	return option.Option{
		Name: "inspect", Variable: inspect, Help: "the unit to inspect", Kind: option.KindText, Default: option.Off,
		Range: "strongest, weakest, or a layer and a unit such as 1-17",
		Parse: func(text string) bool {
			_, _, isUnit := ParseUnit(text)
			return option.StoreIf(isUnit || text == "strongest" || text == "weakest", inspect, text)
		},
		Format: func() string { return *inspect },
	}
}

// ParseUnit parses a unit's name, such as "1-17", in which both numbers count from 1.
func ParseUnit(text string) (layer, unit int, ok bool) {
	layerText, unitText, _ := strings.Cut(text, "-")
	layer, layerErr := strconv.Atoi(layerText)
	unit, unitErr := strconv.Atoi(unitText)
	return layer, unit, layerErr == nil && unitErr == nil && layer > 0 && unit > 0
}
