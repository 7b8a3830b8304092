package frame

import (
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/app/explain"
	"example.com/fabialab/app/render"
	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

// triggerSampleRows examples are searched for the shownTriggerCount that are likeliest to switch a unit on.
const (
	triggerSampleRows = 200
	shownTriggerCount = 9
)

// addInspection describes the selected unit, current or removed.
func addInspection(d *draft, in Input, triggers *triggerIndex) {
	s := in.State
	unit := in.Focus.Selection.resolveUnit(s)
	if unit.Layer == 0 {
		return
	}
	inspection := &wire.Inspection{Unit: wire.Unit(unit), Title: fmt.Sprintf("Layer %d, unit %d", unit.Layer, unit.ID+1)}
	for _, review := range s.Reviews {
		if account, exists := review.Accounts[unit]; exists {
			plotAccount(inspection, review.Step, account)
		}
	}
	account, isReviewed := s.Review.Accounts[unit]
	pattern := s.Model.Pattern(unit)
	removalIndex := slices.IndexFunc(s.Removals, func(removal fabia.Removal) bool { return removal.Unit == unit })
	switch {
	case removalIndex >= 0:
		removal := s.Removals[removalIndex]
		account = removal.Account
		pattern = removal.Pattern
		inspection.Pruned = true
		inspection.PrunedAt = removal.Step
		inspection.Verdict = fmt.Sprintf("Pruned at step %s: %s.", prose.FormatCount(removal.Step), describeReason(removal.Reason).full)
		plotAccount(inspection, removal.Step, account)
	case pattern == nil:
		inspection.Pruned = true
		inspection.Verdict = "It is not in the network at this step."
	default:
		inspection.Weights = s.Model.Width(unit.Layer - 1)
		inspection.Verdict = "It has not been reviewed yet."
		if isReviewed {
			inspection.Verdict = describeAccount(account, inspection.Weights)
			plotAccount(inspection, s.Review.Step, account)
		}
		addInspectedLinks(d, s, inspection)
		addTriggers(d, s, triggers, unit)
	}
	for _, birth := range s.Births {
		if birth.Unit == unit {
			inspection.Verdict += fmt.Sprintf(" Born at step %s: %s.", prose.FormatCount(birth.Step), describeReason(birth.Reason).full)
		}
	}
	inspection.Activity = zeroIfNotFinite(account.Activity)
	inspection.EffectiveWeights = zeroIfNotFinite(account.EffectiveWeights)
	inspection.Earned = zeroIfNotFinite(account.Earned)
	inspection.Price = zeroIfNotFinite(account.Price)
	if pattern != nil {
		d.addUnitPattern(wire.Pattern, pattern, longTermCount)
	}
	d.Inspection = inspection
}

// plotAccount appends a point to the inspection's curves, unless they have reached step.
func plotAccount(inspection *wire.Inspection, step int, account fabia.Account) {
	if count := len(inspection.Prices); count > 0 && inspection.Prices[count-1].X >= float64(step) {
		return
	}
	inspection.Earnings = append(inspection.Earnings, render.Point{X: float64(step), Y: zeroIfNotFinite(account.Earned)})
	inspection.Prices = append(inspection.Prices, render.Point{X: float64(step), Y: zeroIfNotFinite(account.Price)})
}

func describeAccount(account fabia.Account, weightCount int) string {
	roundToInt := func(value float64) int { return int(math.Round(zeroIfNotFinite(value))) }
	usage := fmt.Sprintf("It is on for %.1f%% of examples", 100*zeroIfNotFinite(account.Activity))
	if account.Price == 0 {
		return fmt.Sprintf("%s. Nothing is charged at present; in full its price would be %s.", usage, prose.FormatCount(roundToInt(account.Cost)))
	}
	outcome := "It pays its way"
	if account.Earned < account.Price {
		outcome = "It does not pay its way at present"
	}
	charged := "all of its " + prose.FormatPlural(weightCount, "weight")
	if effectiveCount := roundToInt(account.EffectiveWeights); effectiveCount < weightCount {
		charged = "the " + prose.FormatPlural(effectiveCount, "weight") + " that the data pin down"
	}
	return fmt.Sprintf("%s. %s, and is charged for %s.", outcome, usage, charged)
}

// A triggerIndex holds how likely each of a sample of examples is to switch each unit on.
// It is rebuilt at each review, because a rebuild for every frame would slow training.
type triggerIndex struct {
	review      *fabia.Review
	sample      *dataset.Set
	activations map[sbn.Unit][]float32
}

func newTriggerIndex(s *player.State) triggerIndex {
	index := triggerIndex{review: s.Review, sample: s.Run.Train.Sample(triggerSampleRows, 0), activations: map[sbn.Unit][]float32{}}
	activations := explain.InferActivations(index.sample.Rows, s.Model.Recognize)
	for i, unit := range explain.ListUnits(s.Model) {
		index.activations[unit] = activations[i]
	}
	return index
}

// addTriggers adds the examples that are likeliest to switch unit on, with their IDs or labels.
func addTriggers(d *draft, s *player.State, index *triggerIndex, unit sbn.Unit) {
	if index.review != s.Review || index.activations[unit] == nil {
		*index = newTriggerIndex(s)
	}
	activations := index.activations[unit]
	for _, row := range explain.TopIndices(len(activations), shownTriggerCount, func(i int) float64 { return float64(activations[i]) }) {
		d.addRows(wire.Triggers, index.sample.Rows[row])
		if len(index.sample.IDs) > 0 {
			d.prependTitle(wire.Triggers, index.sample.IDs[row])
		} else if len(index.sample.Labels) > 0 {
			d.prependTitle(wire.Triggers, index.sample.Labels[row])
		}
	}
}
