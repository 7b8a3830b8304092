package explain

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/proptest"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

// recordedGalleries keeps each picture as values from 0 to 255.
type recordedGalleries struct {
	columnCount int
	pictures    map[string][][]byte
}

func (g recordedGalleries) AddPicture(gallery string, _ bool) []byte {
	pixels := make([]byte, g.columnCount)
	g.pictures[gallery] = append(g.pictures[gallery], pixels)
	return pixels
}

func (g recordedGalleries) AddRow(gallery string, row dataset.Row) {
	pixels := g.AddPicture(gallery, false)
	for _, cell := range row {
		pixels[cell.Column] = byte(cell.Value)
		if cell.Value == dataset.Missing {
			pixels[cell.Column] = missingPixel
		}
	}
}

func (g recordedGalleries) AddMeans(gallery string, means []float32) {
	pixels := g.AddPicture(gallery, false)
	for i, mean := range means {
		pixels[i] = byte(255 * mean)
	}
}

func (recordedGalleries) DescribeRow(row dataset.Row) string { return fmt.Sprint(row) }

const missingPixel = 48

// A fixture is a visitor of the explanations of one model.
type fixture struct {
	t rapid.TB
	Input
	explainer Explainer
	truth     *dataset.Truth
	pictures  map[string][][]byte
}

// newShapesFixture uses the network that generated the data, with a recognition network that matches each unit's pattern.
func newShapesFixture(t rapid.TB, shapeCount int, seed uint64) *fixture {
	set, truth, err := dataset.Shapes(shapeCount, 260, seed)
	if err != nil {
		t.Fatal(err)
	}
	model := sbn.New(set.Schema, truth.Layers)
	for layer, biases := range truth.Biases {
		model.Gen[layer].Bias.SetRow(0, biases)
	}
	for unit, pattern := range truth.Weights[0] {
		model.Gen[0].Weight.SetRow(unit, pattern)
		for pixel, weight := range pattern {
			*model.Rec[0].Weight.At(pixel, unit) = weight / 8
			*model.Rec[0].Bias.At(0, unit) -= 0.7 * weight / 8
		}
	}
	f := &fixture{t: t, truth: truth, Input: Input{Model: model, Look: wire.Pictures, Seed: 1}}
	f.Train, f.Test = set.Split(0.25, 1)
	f.Settings.Table().Reset()
	return f
}

// newTableFixture has one unit, which raises a binary, a category and an ordered field together.
func newTableFixture(t rapid.TB) *fixture {
	schema := dataset.TableSchema(
		dataset.Field{Name: "smokes", Type: dataset.BinaryField, Categories: []string{"never", "daily"}},
		dataset.Field{Name: "pet", Type: dataset.CategoryField, Categories: []string{"cat", "dog", "fish"}},
		dataset.Field{Name: "age", Type: dataset.OrderedField, Categories: []string{"young", "middle", "old"}},
	)
	set, err := dataset.FromDense([][]float64{{1, 0, 1, 0, 3}, {0, 1, 0, 0, math.NaN()}}, schema)
	if err != nil {
		t.Fatal(err)
	}
	model := sbn.New(schema, []int{1})
	model.Gen[0].Weight.SetRow(0, []float32{20, -20, 20, 0, 40})
	model.Gen[0].Bias.SetRow(0, slices.Concat([]float32{-10, 10, -10, 0, -20}, model.Gen[0].Bias.Row(nil, 0)[5:]))
	f := &fixture{t: t, Input: Input{Model: model, Train: set, Test: set, Look: wire.Columns}}
	f.Settings.Table().Reset()
	return f
}

// apply sets the parameters in query, as a button does, and returns the explanation.
func (f *fixture) apply(query string) *wire.Explanation {
	f.t.Helper()
	if err := f.Settings.Table().ParseQuery(query); err != nil {
		f.t.Fatal(err)
	}
	f.pictures = map[string][][]byte{}
	return f.explainer.Explain(f.Input, recordedGalleries{f.Model.Schema.Columns, f.pictures})
}

// enumerate returns ln p(observed pixels) and each unit's posterior given that the unit at clampedOn, if any, is on.
func (f *fixture) enumerate(pixels []byte, clampedOn int) (float64, []float64) {
	getProbability := func(logit float32, isOn bool) float64 {
		if isOn {
			logit = -logit
		}
		return 1 / (1 + math.Exp(float64(logit)))
	}
	unitCount := f.truth.Layers[0]
	marginals := make([]float64, unitCount)
	var total, clampedTotal float64
	for state := range 1 << unitCount {
		joint := 1.0
		logits := slices.Clone(f.truth.Biases[0])
		for unit := range unitCount {
			joint *= getProbability(f.truth.Biases[1][unit], state>>unit&1 == 1)
			for pixel, weight := range f.truth.Weights[0][unit] {
				logits[pixel] += weight * float32(state>>unit&1)
			}
		}
		for pixel, level := range pixels {
			if level != missingPixel {
				joint *= getProbability(logits[pixel], level > 0)
			}
		}
		total += joint
		if clampedOn < 0 || state>>clampedOn&1 == 1 {
			clampedTotal += joint
			for unit := range unitCount {
				marginals[unit] += joint * float64(state>>unit&1)
			}
		}
	}
	for unit := range marginals {
		marginals[unit] /= clampedTotal
	}
	return math.Log(total), marginals
}

func TestClampingARivalExplainsTheOtherAwayExactly(t *testing.T) {
	for seed := range uint64(5) {
		f := newShapesFixture(t, 6, seed)
		pair := findRivals(f.Model).units
		before := f.apply("explain=posterior&mask=overlap").Posterior
		after := f.apply(before.Units[pair[0].ID].Query)
		logLikelihood, expected := f.enumerate(f.pictures[wire.ExampleGallery][0], pair[0].ID)
		for i, unit := range after.Posterior.Units {
			if math.Abs(unit.Probability-expected[i]) > 0.002 || unit.Unclamped != before.Units[i].Probability || unit.Recognition != before.Units[i].Recognition {
				t.Errorf("seed %d: unit = %+v, expected probability %.3f", seed, unit, expected[i])
			}
		}
		if !before.IsExact || math.Abs(before.LogLikelihood-logLikelihood) > 0.002 || before.ELBO > before.LogLikelihood {
			t.Errorf("seed %d: posterior = %+v, expected log-likelihood %.3f", seed, before, logLikelihood)
		}
		rival := after.Posterior.Rival
		if rival.Unit != wire.Unit(pair[1]) || rival.Probability > rival.Unclamped-0.2 || !strings.Contains(after.Summary, "falls from") {
			t.Errorf("seed %d: rival = %+v, summary %q", seed, rival, after.Summary)
		}
		if byKeyword := f.apply("clamp=rival:on"); *byKeyword.Posterior.Rival != *rival {
			t.Errorf("seed %d: clamp=rival:on gives %+v", seed, byKeyword.Posterior.Rival)
		}
	}
}

func TestPressingAUnitCyclesItsClamp(t *testing.T) {
	f := newShapesFixture(t, 4, 1)
	explanation := f.apply("explain=posterior&mask=top,bottom")
	for _, expected := range []string{"1-2:on", "1-2:off", ""} {
		explanation = f.apply(explanation.Posterior.Units[1].Query)
		if f.Settings.Clamp != expected {
			t.Errorf("clamp = %q, expected %q", f.Settings.Clamp, expected)
		}
	}
}

func TestHiddenPixelsAffectNothingUntilRevealed(t *testing.T) {
	f := newShapesFixture(t, 6, 1)
	f.Test.Labels = slices.Repeat([]string{"secret"}, f.Test.Len())
	encode := func(query string) string {
		text, _ := json.Marshal([]any{f.apply(query).Summary, f.apply("").Title, f.pictures})
		return string(text)
	}
	hidden := encode("explain=missing")
	revealed := encode("reveal=1")
	if len(f.pictures[wire.CompletionsGallery]) != pictureCompletionCount || strings.Contains(hidden, "secret") || !strings.Contains(revealed, "secret") {
		t.Errorf("hidden %.200s, revealed %.200s", hidden, revealed)
	}

	f.Test = f.Test.Filter(func(int) bool { return true })
	f.Test.Rows = slices.Clone(f.Test.Rows)
	f.Test.Rows[0] = slices.DeleteFunc(slices.Clone(f.Test.Rows[0]), func(cell dataset.Cell) bool { return cell.Column >= 72 })
	f.Test.Rows[0] = append(f.Test.Rows[0], dataset.Cell{Column: 100, Value: dataset.On})
	if encode("reveal=0") != hidden || encode("reveal=1") == revealed {
		t.Error("the explanation must depend on the hidden half only once it is revealed")
	}
}

func TestBlocksToggleOnePartOfTheMask(t *testing.T) {
	f := newShapesFixture(t, 4, 1)
	explanation := f.apply("explain=missing&mask=left")
	explanation = f.apply(explanation.Blocks[0].Query)
	f.apply(explanation.Blocks[15].Query)
	if f.Settings.Mask != "2,5,6,9,10,13,14,16" {
		t.Errorf("mask = %q", f.Settings.Mask)
	}
	pixels := f.pictures[wire.ExampleGallery][0]
	if pixels[2] == missingPixel || pixels[3] != missingPixel || pixels[143] != missingPixel {
		t.Errorf("pixels = %v", pixels)
	}
}

func TestRowCompletionsFollowTheObservedFields(t *testing.T) {
	f := newTableFixture(t)
	explanation := f.apply("explain=missing&mask=2,3&reveal=1")
	expected := [][]string{append([]string{"pet"}, slices.Repeat([]string{"dog"}, 6)...), append([]string{"age"}, slices.Repeat([]string{"old"}, 6)...)}
	if !slices.EqualFunc(explanation.Completions.Table[1:], expected, slices.Equal) || explanation.Completions.Accuracy != 1 {
		t.Errorf("completions = %+v", explanation.Completions)
	}
	if field := explanation.Fields[1]; field.Value != "?" || field.Prediction != "dog (100%)" || explanation.Fields[0].Value != "daily" {
		t.Errorf("fields = %+v", explanation.Fields)
	}
	// A field that the file lacks is completed without a mask.
	table := f.apply("example=2&mask=none").Completions.Table
	if len(table) != 2 || !slices.Equal(table[1][:3], []string{"age", "missing", "young"}) {
		t.Errorf("table = %q", table)
	}
}

func TestWalkEndsAtTheOtherCodeAndEditsChangeThePicture(t *testing.T) {
	f := newShapesFixture(t, 8, 1)
	getStates := func(query string) []bool {
		var states []bool
		for _, unit := range f.apply(query).Code {
			states = append(states, unit.IsPressed)
		}
		return states
	}
	target := getStates("explain=code&example=7")
	start := getStates("example=3&towards=7")
	if slices.Equal(start, target) || !slices.Equal(getStates("walk=100"), target) {
		t.Errorf("a walk from %v does not end at %v", start, target)
	}
	unit := slices.Index(target, false)
	edited := f.apply(f.apply("").Code[unit].Query)
	for pixel, weight := range f.truth.Weights[0][unit] {
		if weight > 0 && f.pictures[wire.ExampleGallery][0][pixel] < 240 {
			t.Fatalf("pixel %d of the unit that was switched on is dark", pixel)
		}
	}
	if !slices.Equal(getStates(edited.Code[unit].Query), target) || f.Settings.Clamp != "" {
		t.Errorf("a second press leaves clamp = %q", f.Settings.Clamp)
	}
}

func TestMapGroupsExamplesByLabel(t *testing.T) {
	f := newShapesFixture(t, 2, 1)
	for _, set := range []*dataset.Set{f.Train, f.Test} {
		for _, inference := range f.Model.Infer(set.Rows, sbn.EvalOptions{}) {
			set.Labels = append(set.Labels, fmt.Sprint(inference.Chances[0][0] > 0.5))
		}
	}
	codeMap := f.apply("explain=map&example=200").Map
	if len(codeMap.Points) != 260 || len(f.pictures[wire.MapGallery]) != 260 || codeMap.Points[codeMap.Selected].Example != 200 {
		t.Fatalf("%d points, of which %d is selected", len(codeMap.Points), codeMap.Selected)
	}
	if !slices.Equal(codeMap.Groups, []string{"false", "true"}) || codeMap.Agreement < 0.97 {
		t.Errorf("groups = %q, agreement = %v", codeMap.Groups, codeMap.Agreement)
	}
}

func TestInvalidParametersGetWarnings(t *testing.T) {
	for query, expected := range map[string]string{
		"example=0": "from 1 to 260", "example=x": "example=x", "clamp=1-2": "such as 1-17:on", "clamp=2-1:on": "no unit 2-1",
		"mask=17": "16 parts", "explain=code&towards=261": "towards=261",
	} {
		f := newShapesFixture(t, 4, 1)
		f.apply("explain=posterior")
		explanation := f.apply(query)
		if !strings.Contains(strings.Join(explanation.Warnings, " "), expected) || explanation.Summary == "" {
			t.Errorf("%s gives warnings %q and summary %q", query, explanation.Warnings, explanation.Summary)
		}
	}
}

func listActions(e *wire.Explanation) []wire.Action {
	actions := slices.Concat(e.Tabs, e.Tabs, e.Choices[:min(2, len(e.Choices))], e.ExampleActions, e.Actions, []wire.Action{e.Previous, e.Next})
	for _, field := range e.Fields {
		if field.Toggle != nil {
			actions = append(actions, *field.Toggle)
		}
	}
	for _, unit := range e.Code {
		actions = append(actions, unit.Action)
	}
	if e.Posterior != nil {
		for _, unit := range e.Posterior.Units {
			actions = append(actions, unit.Action)
		}
	}
	return actions
}

func TestEverySequenceOfButtonsGivesAnExplanation(t *testing.T) {
	withoutUnits := newShapesFixture(t, 3, 1)
	withoutUnits.Model = sbn.New(withoutUnits.Model.Schema, nil)
	deep := newShapesFixture(t, 3, 1)
	deep.Model = sbn.New(deep.Model.Schema, []int{30, 4})
	fixtures := []*fixture{newShapesFixture(t, 3, 1), newTableFixture(t), withoutUnits, deep}
	proptest.Check(t, func(t *rapid.T) {
		f := fixtures[rapid.IntRange(0, len(fixtures)-1).Draw(t, "fixture")]
		f.t = t
		f.Settings.Table().Reset()
		explanation := f.apply("explain=posterior")
		for range 4 {
			action := rapid.SampledFrom(listActions(explanation)).Draw(t, "action")
			explanation = f.apply(action.Query)
			_, err := json.Marshal(explanation)
			if err != nil || explanation.Summary == "" || len(explanation.Warnings) > 0 && f.Settings.Mask != overlapMask {
				t.Fatalf("%+v gives error %v, warnings %q", f.Settings, err, explanation.Warnings)
			}
		}
	})
}
