package sbn

import (
	"fmt"
	"slices"
)

// A Substitute is a linear approximation of a unit's state: Constant + Scale × the state of the
// unit at position Other in the same layer.
type Substitute struct {
	Constant, Scale float32
	Other           int
}

// Fold moves the outgoing weights of the unit at a position, in both networks, to its substitute,
// and sets them to 0. If the substitute always equals the unit, the other layers' distributions
// do not change.
func (m *Model) Fold(layer, position int, s Substitute) error {
	if err := checkPositions(m, layer, []int{position, s.Other}); err != nil {
		return err
	}
	m.net().Gen[layer-1].FoldInput(position, s.Constant, s.Other, s.Scale)
	if layer < m.Depth() {
		m.net().Rec[layer].FoldInput(position, s.Constant, s.Other, s.Scale)
	}
	return nil
}

// Keep shrinks a hidden layer to the units at the given positions, in ascending order.
// With none, it removes the layer and the layers above it.
func (m *Model) Keep(layer int, positions []int) error {
	if err := checkPositions(m, layer, positions); err != nil {
		return err
	}
	if !isStrictlyAscending(positions) {
		return fmt.Errorf("the positions %v do not ascend", positions)
	}
	m.net().KeepUnits(layer, positions)
	setNetwork(m, m.net())
	return nil
}

// Add appends units with these IDs, which must ascend from above the others', to a hidden layer or
// to a new one on top. All their parameters are zero.
func (m *Model) Add(layer int, ids []int) error {
	if maxLayer := min(m.Depth()+1, MaxLayers); layer < 1 || layer > maxLayer {
		return fmt.Errorf("layer is %d, but must be from 1 to %d", layer, maxLayer)
	}
	if err := checkIDs(layer, append(m.IDs(layer), ids...)); err != nil {
		return err
	}
	m.net().AddUnits(layer, ids)
	setNetwork(m, m.net())
	return nil
}

func checkPositions(m *Model, layer int, positions []int) error {
	if layer < 1 || layer > m.Depth() {
		return fmt.Errorf("layer is %d, but the model has %d hidden layers", layer, m.Depth())
	}
	for _, position := range positions {
		if position < 0 || position >= m.Width(layer) {
			return fmt.Errorf("position is %d, but layer %d has %d units", position, layer, m.Width(layer))
		}
	}
	return nil
}

func checkIDs(layer int, ids []int) error {
	if len(ids) == 0 || !isStrictlyAscending(ids) || ids[0] < 0 || ids[len(ids)-1] >= MaxWidth {
		return fmt.Errorf("layer %d must have ascending unit IDs from 0 to %d", layer, MaxWidth-1)
	}
	return nil
}

func isStrictlyAscending(values []int) bool {
	return slices.IsSorted(values) && len(slices.Compact(slices.Clone(values))) == len(values)
}
