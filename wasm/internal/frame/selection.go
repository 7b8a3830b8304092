package frame

import (
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/app/link"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/player"
)

// The rules that select the first layer's unit with the highest or the lowest profit at each review.
const (
	strongestRule = "strongest"
	weakestRule   = "weakest"
)

// A Selection names the inspected unit, directly or by a rule. The zero value selects none.
type Selection struct {
	unit sbn.Unit
	rule string
}

// Select returns the selection that choice leads to: "" for none, a rule, a unit such as "1-17", or a key's move
// from the current one. A unit need not exist, since it may be added later.
func (current Selection) Select(s *player.State, choice string) Selection {
	layer, number, isUnit := link.ParseUnit(choice)
	switch {
	case choice == "" || countLayers(s) == 0:
		return Selection{}
	case choice == strongestRule || choice == weakestRule:
		return Selection{rule: choice}
	case isUnit:
		return Selection{unit: sbn.Unit{Layer: layer, ID: number - 1}}
	}
	return Selection{unit: moveUnit(s, current.resolveUnit(s), choice)}
}

// String returns the value of the option inspect, or "" for no selection.
func (current Selection) String() string {
	if current.unit.Layer == 0 {
		return current.rule
	}
	return fmt.Sprintf("%d-%d", current.unit.Layer, current.unit.ID+1)
}

// resolveUnit returns the selected unit, whose Layer is 0 if there is none.
func (current Selection) resolveUnit(s *player.State) sbn.Unit {
	if current.rule == "" {
		return current.unit
	}
	var best sbn.Unit
	bestScore := math.Inf(-1)
	for _, id := range s.Model.IDs(1) {
		unit := sbn.Unit{Layer: 1, ID: id}
		score := s.Review.Accounts[unit].Earned - s.Review.Accounts[unit].Price
		if current.rule == weakestRule {
			score = -score
		}
		if score > bestScore {
			best = unit
			bestScore = score
		}
	}
	return best
}

// moveUnit returns the unit that an arrow key leads to from start.
func moveUnit(s *player.State, start sbn.Unit, move string) sbn.Unit {
	layer := start.Layer
	index := slices.Index(listKeyOrder(s, layer), start.ID)
	switch {
	case layer == 0 || layer > countLayers(s):
		layer = 1
		index = 0
	case move == "next":
		index++
	case move == "previous":
		index--
	case move == "up":
		layer = min(layer+1, countLayers(s))
		index = 0
	case move == "down":
		layer = max(layer-1, 1)
		index = 0
	}
	ids := listKeyOrder(s, layer)
	if len(ids) == 0 {
		return start
	}
	return sbn.Unit{Layer: layer, ID: ids[(index+2*len(ids))%len(ids)]}
}

// listKeyOrder returns the IDs of a layer's current units, followed by those of its removed ones.
func listKeyOrder(s *player.State, layer int) []int {
	ids := slices.Clone(s.Model.IDs(layer))
	for _, removal := range s.Removals {
		if removal.Unit.Layer == layer {
			ids = append(ids, removal.Unit.ID)
		}
	}
	return ids
}
