package frame

import (
	"cmp"
	"math"

	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

// A reasonText says why a unit was removed or added: briefly for the drawing, and in full for the inspector.
type reasonText struct{ short, full string }

var reasonTexts = map[fabia.Reason]reasonText{
	fabia.Silent:       {"fell silent", "it had all but stopped switching on"},
	fabia.AlwaysOn:     {"always on", "it was always on, and a bias does that for nothing"},
	fabia.Redundant:    {"redundant", "other units of its layer said the same"},
	fabia.Unprofitable: {"earned too little", "it earned less than its price"},
	fabia.Orphaned:     {"nothing below", "the layer below it lost its last unit"},
	fabia.Needless:     {"not missed", "refitted without it, the other units learned to do its work"},
	fabia.Split:        {"by splitting", "it took over a part of another unit's weights"},
	fabia.Added:        {"added", "its layer was tried wider"},
	fabia.NewLayer:     {"in a new layer", "a further layer was tried on top"},
}

func describeReason(reason fabia.Reason) reasonText {
	return cmp.Or(reasonTexts[reason], reasonText{string(reason), string(reason)})
}

// countLayers returns how many layers the run has had so far, including removed and added ones.
func countLayers(s *player.State) int {
	count := max(len(s.StartWidths), s.Model.Depth())
	for _, removal := range s.Removals {
		count = max(count, removal.Unit.Layer)
	}
	return count
}

// addLayers adds each layer's units, with their patterns, links, accounts and births.
func addLayers(d *draft, s *player.State) {
	d.Widths = s.Model.Widths()
	d.Layers = make([]wire.Layer, countLayers(s))
	for index, width := range s.StartWidths {
		d.Layers[index].Start = width
	}
	for index, activity := range s.Activity {
		d.Layers[index].IDs = s.Model.IDs(index + 1)
		d.Layers[index].Activity = roundProbabilities(activity)
		addPatterns(d, index+1)
	}
	addLinks(d, s)
	addAccounts(d, s)
	for _, birth := range s.Births {
		shown := wire.Birth{ID: birth.Unit.ID, Reason: describeReason(birth.Reason).short}
		if len(birth.Parents) > 0 {
			shown.Parent = wire.Unit(birth.Parents[0])
		}
		layer := &d.Layers[birth.Unit.Layer-1]
		layer.Births = append(layer.Births, shown)
	}
}

func addPatterns(d *draft, layer int) {
	name := wire.Groups
	if layer == 1 {
		name = wire.Strokes
	}
	ids := d.model.IDs(layer)
	for position, weights := range d.model.Patterns(layer) {
		d.addUnitPattern(name, weights, shortTermCount)
		if entries := d.Lists[name]; entries != nil {
			entries[len(entries)-1].Unit = &wire.Unit{Layer: layer, ID: ids[position]}
		}
	}
}

// addAccounts adds the account of each current unit, and the last account of each removed one.
func addAccounts(d *draft, s *player.State) {
	d.Uncharged = !isCharged(s)
	add := func(unit sbn.Unit, earned, price float64, removalReason string) {
		layer := &d.Layers[unit.Layer-1]
		layer.Accounts = append(layer.Accounts, wire.Account{
			ID: unit.ID, Earned: math.Round(zeroIfNotFinite(earned)), Price: math.Round(zeroIfNotFinite(price)), Pruned: removalReason,
		})
	}
	for index, layer := range d.Layers {
		for _, id := range layer.IDs {
			unit := sbn.Unit{Layer: index + 1, ID: id}
			account, isReviewed := s.Review.Accounts[unit]
			if d.Uncharged {
				account.Price = account.Cost
			}
			if isReviewed {
				add(unit, account.Earned, account.Price, "")
			}
		}
	}
	for _, removal := range s.Removals {
		add(removal.Unit, removal.Account.Earned, removal.Account.Price, describeReason(removal.Reason).short)
	}
}

// isCharged reports whether the run puts a price on units at its current step.
func isCharged(s *player.State) bool { return s.InForce.Shrinkage > 0 && s.InForce.Method.Prunes() }
