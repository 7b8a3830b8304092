package fabia

import (
	"fmt"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/schedule"
	"example.com/fabialab/fabia/internal/search"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/statesum"
	"example.com/fabialab/sbn"
)

// refine completes the structure search of a small network by refitting it, and adopts the result.
func (l *learner) refine(plan schedule.Plan, key uint64) error {
	s := l.state
	o := l.options
	rows := make([]dataset.Row, min(l.data.count, search.GetMaxRows(s.model.Schema)))
	if err := l.data.examples.Draw(rows, key, 0); err != nil {
		return fmt.Errorf("reading examples: %w", err)
	}
	settings := search.Settings{
		Criterion: getCriterion(o.Prior), Precision: statesum.WeightPrecision, Shrinkage: plan.FullShrinkage,
		CanGrow: !o.NoGrowth, FixedSize: o.FixedSize, Seed: key, Threads: o.Threads, Yield: l.yield,
	}
	for layer := range sbn.MaxLayers {
		settings.CanGrow = settings.CanGrow && s.getNextID(layer+1)+search.MaxRefinedWidth <= sbn.MaxWidth
	}
	for _, layer := range s.Layers {
		if layer.prior != nil {
			settings.Priors = append(settings.Priors, layer.prior)
			settings.Shares = append(settings.Shares, layer.Shares)
		}
	}
	if o.Prior > 0 {
		settings.Precision = o.Prior
	}
	result, err := search.Refine(s.model, rows, settings)
	if err != nil {
		return err
	}
	l.adoptResult(result, plan.Shrinkage)
	s.Refined = true
	// Gradient steps can still improve a fit that has seen only some examples, or one sample of grey values.
	s.Frozen = len(rows) == l.data.count && (!l.data.hasGreyValues || o.BinarizeOnce)
	if o.EndsEarly && s.Step >= l.data.count/o.Batch {
		s.Skips = append(s.Skips, schedule.Jump{Step: s.Step, To: l.planStep(s.Step).FinalClock})
	}
	return nil
}

// adoptResult replaces the network by a refitted one, and records the units that it lacks or adds.
func (l *learner) adoptResult(result *search.Result, shrinkage float64) {
	s := l.state
	for layer := s.model.Depth(); layer >= 1; layer-- {
		var removals []pendingRemoval
		for index, id := range s.model.IDs(layer) {
			if layer > len(result.Layers) || !slices.Contains(result.Layers[layer-1].Origins, index) {
				account := s.lastReview.Accounts[sbn.Unit{Layer: layer, ID: id}]
				account.Earned = min(account.Earned, shrinkage*account.Cost) // the refit has refuted a higher estimate
				removals = append(removals, pendingRemoval{index, sbn.Substitute{Constant: s.layer(layer).Activity[index]}, Needless, account})
			}
		}
		l.removeUnits(layer, removals)
	}
	fitted := engine.NetworkOf(result.Model)
	for index := range result.Layers {
		if count := fitted.Width(index+1) - s.model.Width(index+1); count > 0 {
			s.appendUnits(index+1, count, l.options.Prior)
		}
	}
	network := engine.NetworkOf(s.model)
	for index, layer := range result.Layers {
		own := &s.Layers[index]
		own.Activity = make([]float32, len(layer.Activities))
		for unit, activity := range layer.Activities {
			own.Activity[unit] = float32(activity)
		}
		*network.Rec[index] = *fitted.Rec[index]
		own.prior = layer.Prior
		own.adoptPenalty(layer.Penalty)
	}
	for index, affine := range fitted.Gen {
		*network.Gen[index] = *affine
	}
	*network.Levels = *fitted.Levels
	s.adam = engine.NewAdam(s.model.Schema, s.model.Widths())
}
