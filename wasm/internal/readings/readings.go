// Package readings computes the live numbers in the lessons' text. docs/lessons.md defines each.
package readings

import (
	"math"
	"strconv"
	"strings"

	"example.com/fabialab/app/run"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// Below twoDecimalLimit nats, as on a small table, fits differ only in the second decimal.
const twoDecimalLimit = 50

// A table holds formatted readings by name.
type table map[string]string

// Compute returns a frame's readings as text. comparison is nil unless the lab holds a sweep or repeats.
func Compute(frame *wire.Frame, comparison *wire.Comparison) map[string]string {
	decimals := 1
	if math.Abs(frame.TestBound) < twoDecimalLimit {
		decimals = 2
	}
	t := table{}
	t.addSize(frame)
	t.addFit(frame, decimals)
	if frame.Pass != nil {
		t.addPass(frame.Pass)
	}
	if frame.Inspection != nil && !frame.Inspection.Pruned {
		t.addUnit(frame.Inspection, frame.Examples, decimals)
	}
	if frame.Explanation != nil {
		t.addExplanation(frame.Explanation)
	}
	if comparison != nil && comparison.Complete {
		t.addChoices(comparison, decimals)
	}
	return t
}

func (t table) addSize(frame *wire.Frame) {
	var widths []int
	weightsInUse := 0
	for _, layer := range frame.Layers {
		weightsInUse += layer.Weights
		if len(layer.IDs) > 0 {
			widths = append(widths, len(layer.IDs))
		}
	}
	firstWidth := prose.Sum(widths[:min(1, len(widths))])
	t["layers"] = prose.FormatWidths(widths)
	t.setCount("step", frame.Step)
	t.setCount("examples", frame.Examples)
	t.setCount("units", prose.Sum(widths))
	t.setCount("firstLayer", firstWidth)
	t.setCount("upperLayers", prose.Sum(widths)-firstWidth)
	t.setCount("weightsInUse", weightsInUse)
	if frame.Truth != nil {
		t.setCount("truth", prose.Sum(frame.Truth.Widths))
	}
}

func (t table) addFit(frame *wire.Frame, decimals int) {
	trainELBO := frame.TrainBound
	evidence := frame.Evidence
	if frame.Score != nil {
		trainELBO = frame.Score.TrainBound
		evidence = frame.Score.Evidence
	}
	t.set("trainBound", trainELBO, decimals)
	t.set("testBound", frame.TestBound, decimals)
	t.set("evidence", evidence, decimals)
	t.set("complexity", frame.Complexity, decimals)
	t.set("seconds", frame.TrainSeconds, 1)
	if frame.Gap != nil {
		t.set("gap", *frame.Gap, decimals)
		t.set("likelihood", frame.TestBound+*frame.Gap, decimals)
	}
}

func (t table) addPass(pass *wire.Pass) {
	activeCount := 0.0
	for _, layer := range pass.Levels {
		for _, level := range layer {
			activeCount += float64(level)
		}
	}
	t.set("lit", activeCount, 0)
	t.set("passBound", pass.Bound, 0)
}

func (t table) addUnit(unit *wire.Inspection, exampleCount, decimals int) {
	metrics := run.NewUnitMetrics(unit.Activity, unit.Weights, exampleCount)
	t.setCount("weights", unit.Weights)
	t.set("effectiveWeights", unit.EffectiveWeights, 0)
	t.set("earned", unit.Earned, 0)
	t.set("price", unit.Price, 0)
	t.set("uses", metrics.Uses, 0)
	t.set("gficPrice", metrics.GFICPenalty, 0)
	t.set("bicPrice", metrics.BICPenalty, 0)
	t.set("pricePerUse", metrics.PenaltyPerUse, decimals)
}

func (t table) addChoices(comparison *wire.Comparison, decimals int) {
	for criterion, unitCount := range comparison.Chosen {
		t.setCount(criterion+"Choice", unitCount)
	}
	for criterion, value := range comparison.Best {
		t.set(criterion+"Best", value, decimals)
	}
}

func (t table) setCount(name string, count int) { t[name] = prose.FormatCount(count) }

// set stores a finite value with thousands separators and a typographic minus.
func (t table) set(name string, value float64, decimals int) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return
	}
	integerDigits, fraction, hasFraction := strings.Cut(strconv.FormatFloat(math.Abs(value), 'f', decimals, 64), ".")
	integer, _ := strconv.Atoi(integerDigits) // FormatFloat wrote digits
	text := prose.FormatCount(integer)
	if hasFraction {
		text += "." + fraction
	}
	if value < 0 && strings.Trim(text, "0.") != "" {
		text = "−" + text
	}
	t[name] = text
}
