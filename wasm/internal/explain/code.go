package explain

import (
	"fmt"
	"math"
	"strconv"

	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/tsne"
	"example.com/fabialab/wasm/internal/wire"
)

// walkStepCount is the number of pictures along a walk, both ends included.
const walkStepCount = 9

// inferCode returns the most probable state, 0 or 1, of each unit of layer 1 for the example of a number.
func (r *request) inferCode(number int) ([]float32, error) {
	posterior, err := r.inferPosterior(number, mask{}, nil, 0)
	if err != nil || r.Model.Depth() == 0 {
		return nil, err
	}
	code := make([]float32, r.Model.Width(1))
	for position, probability := range posterior.Probabilities[0] {
		code[position] = toLevel(probability > 0.5)
	}
	return code, nil
}

func toLevel(isOn bool) float32 {
	if isOn {
		return 1
	}
	return 0
}

// A walk is the straight line from one code to another.
type walk struct{ from, to []float32 }

func (w walk) interpolate(percent int) []float32 {
	code := make([]float32, len(w.from))
	for position, start := range w.from {
		code[position] = start + (w.to[position]-start)*float32(percent)/100
	}
	return code
}

func (w walk) countDifferences() int { return int(tsne.SquaredDistance(w.from, w.to)) }

func (r *request) buildCodeView() error {
	r.Walk = &wire.Walk{Towards: r.parseExampleNumber("towards", r.Settings.Towards, r.examples.wrapNumber(r.Example+1)), Percent: r.Settings.Walk}
	from, err := r.inferCode(r.Example)
	if err != nil {
		return err
	}
	to, err := r.inferCode(r.Walk.Towards)
	if err != nil {
		return err
	}
	path := walk{from, to}
	code := path.interpolate(r.Walk.Percent)
	editCount := r.editCode(code, r.parseClamps())
	means, err := r.Model.Decode(code)
	if err != nil {
		return err
	}
	r.addChoices(mask{})
	r.addCaptionedMeans("Generated", means)
	r.addCaptionedRow("From", r.row)
	r.addCaptionedRow("Towards", r.examples.getRow(r.Walk.Towards))
	r.addFields(mask{}, means)

	r.Heading = "Its code"
	r.Summary = fmt.Sprintf("On: %d of %s. Press any unit to flip it, or walk towards example %s, which differs in %s.",
		countOn(code), prose.FormatPlural(len(code), "unit"), prose.FormatCount(r.Walk.Towards), prose.FormatPlural(path.countDifferences(), "unit"))
	r.Caption = "A code is the most probable state of each unit of layer 1: bright if on, pale if off. The walk fades the units that differ from one state to the other."
	if editCount > 0 {
		r.Actions = []wire.Action{{Name: "Undo " + prose.FormatPlural(editCount, "flip"), Query: formatQuery("clamp", "")}}
	}
	return r.addWalkSteps(path)
}

func countOn(code []float32) int {
	count := 0
	for _, state := range code {
		if state > 0.5 {
			count++
		}
	}
	return count
}

// editCode applies the clamps of layer 1 to code, lists its units, and returns how many were edited.
func (r *request) editCode(code []float32, edits clamps) int {
	editCount := 0
	for position, id := range r.Model.IDs(1) {
		unit := sbn.Unit{Layer: 1, ID: id}
		isOn := code[position] > 0.5
		query := edits.formatQueryWith(unit, !isOn)
		editedState, hasEdit := edits[unit]
		isEdited := hasEdit && toLevel(editedState) != code[position]
		if isEdited {
			editCount++
			isOn = editedState
			code[position] = toLevel(editedState)
			query = edits.formatQueryWithout(unit)
		}
		action := wire.Action{Name: "Unit " + formatUnit(unit), Query: query, IsPressed: isOn}
		r.Code = append(r.Code, wire.CodeUnit{Action: action, Unit: wire.Unit(unit), Level: roundForJSON(code[position]), IsEdited: isEdited})
	}
	return editCount
}

func (r *request) addWalkSteps(path walk) error {
	if r.Look != wire.Pictures {
		return nil
	}
	nearestStep := int(math.Round(float64(r.Walk.Percent) / 100 * (walkStepCount - 1)))
	for step := range walkStepCount {
		percent := 100 * step / (walkStepCount - 1)
		means, err := r.Model.Decode(path.interpolate(percent))
		if err != nil {
			return err
		}
		r.galleries.AddMeans(wire.WalkGallery, means)
		action := wire.Action{Name: fmt.Sprintf("Walk %d%% of the way", percent), Query: formatQuery("walk", strconv.Itoa(percent)), IsPressed: step == nearestStep}
		r.Walk.Steps = append(r.Walk.Steps, action)
	}
	return nil
}
