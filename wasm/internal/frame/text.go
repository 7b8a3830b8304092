package frame

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// A vocabulary holds the words that depend on the kind of data.
type vocabulary struct {
	// noun is the plural for examples. key explains the network's panel, and samplesNote the samples'.
	noun, key, samplesNote string
}

var vocabularies = map[wire.Look]vocabulary{
	wire.Pictures: {"pictures", "A tile is a unit: white brightens pixels and orange darkens them.", "Pixel probabilities, from fixed noise at"},
	wire.Words:    {"passages", "A card is a unit, with the words that it favours: a topic or, above, a group of topics.", "The words that each favours, from fixed noise at"},
	wire.Columns:  {"rows", "A card is a unit, with what it does to the fields.", "Drawn with fixed noise at"},
}

// dataNouns replaces vocabulary.noun for some shipped data sets.
var dataNouns = map[string]string{"mnist": "digits", "fashion": "clothes"}

var statusWords = map[wire.Status]string{wire.Ready: "Ready", wire.Running: "Training", wire.Paused: "Paused"}

// setText writes the frame's sentences and readouts.
func (d *draft) setText(in Input) {
	s := in.State
	words := vocabularies[d.Look]
	words.noun = cmp.Or(dataNouns[s.Run.Data], words.noun)
	d.Narration = narrate(in, words.noun)
	d.Progress, d.Summary = d.describeProgress(in)
	d.Notes = append([]string{}, s.Notes...)
	// The evidence is the difference of the rounded terms, so that the equation on screen holds.
	fit := math.Round(10*(d.Evidence+d.Complexity)) / 10
	complexity := math.Round(10*d.Complexity) / 10
	d.Readouts = map[string]string{
		"noun":         words.noun,
		"title":        "Network",
		"size":         describeSize(in),
		"key":          words.key,
		"curveTitle":   "Evidence",
		"evidence":     prose.FormatNats(fit - complexity),
		"fit":          prose.FormatNats(fit),
		"complexity":   prose.FormatNats(complexity),
		"unitCount":    prose.FormatCount(prose.Sum(s.Model.Widths())),
		"samplesTitle": strings.ToUpper(words.noun[:1]) + words.noun[1:] + " it imagines",
		"samplesNote":  words.samplesNote,
		"temperature":  "1 (exact)",
	}
	d.Readouts["fitName"] = "ELBO"
	if math.Abs(d.Evidence+d.Complexity-d.TrainBound) > 1e-9 {
		d.Readouts["fitName"] = "log-likelihood"
	}
	if d.Uncharged {
		d.Readouts["earningsNote"] = "This run charges nothing."
	} else if s.InForce.Method == fabia.FABIA2017 {
		d.Readouts["earningsNote"] = "The paper's method removes a unit only once it stops switching."
	}
	d.Readouts["shrinkage"] = d.InForce["shrinkage"]
	if !s.InForce.Method.Prunes() {
		d.Readouts["shrinkage"] = "none"
	}
	if d.Look == wire.Pictures && d.Pass != nil {
		d.Readouts["key"] += " Pale ones are off for this example."
	} else if d.Look == wire.Pictures {
		d.Readouts["key"] += " Pale ones are seldom on."
	}
	if d.Temperature < 1 {
		d.Readouts["temperature"] = prose.FormatNumber(d.Temperature) + " (1\u00a0is\u00a0exact)"
	}
	if in.Settings.IsRace {
		d.setRaceText(in)
	}
}

// setRaceText names the run wherever its text stands beside its rival's.
func (d *draft) setRaceText(in Input) {
	name := in.Settings.RunName
	d.Readouts["title"] = name
	d.Readouts["size"] = prose.FormatPlural(prose.Sum(d.Widths), "unit")
	d.Readouts["key"] = fmt.Sprintf("Test fit %s · rate %s · trained for %.1f\u00a0s", prose.FormatNats(d.TestBound), prose.FormatNumber(in.State.InForce.Rate), d.TrainSeconds)
	d.Readouts["curveTitle"] = "Test fit (ELBO)"
	d.Readouts["evidence"] = ""
	d.Readouts["unitCount"] = ""
	d.Progress = fmt.Sprintf("%s: step %s of %s", name, prose.FormatCount(d.Step), prose.FormatCount(d.Steps))
	d.Summary = name + ": " + d.Summary
	for i, note := range d.Notes {
		d.Notes[i] = name + ": " + note
	}
}

func (d *draft) setFailureText(err error) {
	d.Narration = "The run has stopped."
	d.Progress = "Stopped. Rewind or reset to go on."
	d.Summary = "The run has stopped: " + err.Error()
}

// describeProgress returns the line beside the timeline, and the run's state in full for a screen reader.
func (d *draft) describeProgress(in Input) (progress, summary string) {
	s := in.State
	inUseCount := 0
	for _, layer := range d.Layers {
		inUseCount += layer.Weights
	}
	weights := run.DescribeWeights(d.Columns, s.StartWidths, s.Model.Widths(), inUseCount)
	layers := fmt.Sprintf("Layers %s: %s", prose.FormatWidths(s.Model.Widths()), describeSize(in))
	testFit := "test fit " + prose.FormatNats(d.TestBound)
	if !s.IsDone {
		step := fmt.Sprintf("%s of %s", prose.FormatCount(d.Step), prose.FormatCount(d.Steps))
		return fmt.Sprintf("Step %s · %s · %s", step, testFit, weights),
			fmt.Sprintf("%s at step %s. %s, %s.", statusWords[d.Status], step, layers, testFit)
	}
	switch {
	case d.Truth == nil:
	case len(d.Truth.Widths) == 0:
		weights = "the data are pure noise"
	default:
		weights = "true size " + prose.FormatWidths(d.Truth.Widths)
	}
	return fmt.Sprintf("Trained in %.1f\u00a0s · %s · %s", d.TrainSeconds, testFit, weights),
		fmt.Sprintf("Done. %s, %s, %s. %s", layers, weights, testFit, describeLikelihood(s))
}

func describeSize(in Input) string {
	startCount := prose.Sum(in.State.StartWidths)
	count := prose.Sum(in.State.Model.Widths())
	if count > startCount {
		return prose.FormatPlural(count, "unit") + " from " + prose.FormatCount(startCount)
	}
	return prose.FormatCount(count) + " of " + prose.FormatPlural(startCount, "unit")
}
