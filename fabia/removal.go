package fabia

import (
	"slices"

	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/fabia/internal/search"
	"example.com/fabialab/sbn"
)

// A Reason says why a unit was removed or added.
type Reason string

// The reasons for a removal.
const (
	// Silent units had a mean activation near 0.
	Silent Reason = "silent"
	// AlwaysOn units had a mean activation near 1, and were merged into the biases.
	AlwaysOn Reason = "always on"
	// Redundant units were predictable from another of their layer, into which they were merged.
	Redundant Reason = "redundant"
	// Unprofitable units had a gain below their penalty for any other reason.
	Unprofitable Reason = "unprofitable"
	// Needless units are absent from a refitted network with a better evidence.
	Needless Reason = "needless"
	// Orphaned units were above a layer that lost its last unit.
	Orphaned Reason = "orphaned"
)

// A Removal records the removal of a unit.
type Removal struct {
	Unit   sbn.Unit `json:"unit"`
	Step   int      `json:"step"`
	Reason Reason   `json:"reason"`
	// Account is the unit's last. For a silent or orphaned unit, it holds no gain.
	Account Account `json:"account"`
	// Pattern is the unit's last effect on the visible logits. Checkpoints omit it.
	Pattern []float32 `json:"-"`
}

// Removals returns every removal so far, in order. Do not change it.
func (t *Trainer) Removals() []Removal { return slices.Clip(t.learner.state.Removals) }

// A pendingRemoval is a unit that is about to be removed.
type pendingRemoval struct {
	index      int
	substitute sbn.Substitute
	reason     Reason
	account    Account
}

func newPendingRemovals(moves []search.Removal, shrinkage float64) []pendingRemoval {
	var removals []pendingRemoval
	for _, move := range moves {
		reason := Unprofitable
		if move.Score.Activity > 0.99 {
			reason = AlwaysOn
		} else if move.IsRedundant && move.Score.Activity > 0.01 {
			reason = Redundant
		}
		removals = append(removals, pendingRemoval{move.Index, move.Substitute, reason, newAccount(move.Score, shrinkage)})
	}
	return removals
}

// removeInactive removes the units whose running mean activation shows them to be constant.
func (l *learner) removeInactive() {
	for layer := len(l.state.Layers); layer >= 1; layer-- {
		var removals []pendingRemoval
		for index, activity := range l.state.layer(layer).Activity {
			if activity < l.algorithm.minActivity {
				removals = append(removals, l.newMeanRemoval(layer, index, Silent))
			} else if l.algorithm.removesAlwaysOn && activity > 1-l.algorithm.minActivity {
				removals = append(removals, l.newMeanRemoval(layer, index, AlwaysOn))
			}
		}
		l.removeUnits(layer, removals)
	}
}

// newMeanRemoval replaces a unit by its mean activation, and records gFIC's penalty for it.
func (l *learner) newMeanRemoval(layer, index int, reason Reason) pendingRemoval {
	own := l.state.layer(layer)
	exampleCount := float64(l.data.count)
	score := search.UnitScore{Activity: float64(own.Activity[index]), EffectiveWeights: float64(own.EffectiveWeights[index])}
	score.Penalty = score.EffectiveWeights*criterion.HalfLogCount(score.Activity*exampleCount) + criterion.HalfLogCount(exampleCount)
	return pendingRemoval{index, sbn.Substitute{Constant: own.Activity[index]}, reason, newAccount(score, l.planStep(l.state.Step).Shrinkage)}
}

// removeUnits removes units from a hidden layer. If none remains, it removes the layers above too.
func (l *learner) removeUnits(layer int, removals []pendingRemoval) {
	if len(removals) == 0 {
		return
	}
	s := l.state
	isRemoved := make([]bool, s.model.Width(layer))
	for _, removal := range removals {
		s.recordRemoval(layer, removal)
		isRemoved[removal.index] = true
	}
	var remaining []int
	for index := range isRemoved {
		if !isRemoved[index] {
			remaining = append(remaining, index)
		}
	}
	for above := layer + 1; len(remaining) == 0 && above <= s.model.Depth(); above++ {
		for index := range s.model.Width(above) {
			s.recordRemoval(above, l.newMeanRemoval(above, index, Orphaned))
		}
	}
	for _, removal := range removals {
		mustResize(s.model.Fold(layer, removal.index, removal.substitute))
	}
	s.keepUnits(layer, remaining)
}

func (s *state) recordRemoval(layer int, removal pendingRemoval) {
	unit := sbn.Unit{Layer: layer, ID: s.model.IDs(layer)[removal.index]}
	s.Removals = append(s.Removals, Removal{unit, s.Step, removal.reason, removal.account, s.model.Pattern(unit)})
}

// mustResize panics on an error from resizing the model, whose arguments the trainer derives from the model itself.
func mustResize(err error) {
	if err != nil {
		panic(err)
	}
}
