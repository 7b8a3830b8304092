package sbn

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
)

// A Unit names a hidden unit. Its ID is its position when the model was created.
type Unit struct{ Layer, ID int }

// A Model is a generative network and its recognition network.
type Model struct {
	Schema dataset.Schema
	// Gen[l] generates layer l from layer l+1. The last has no inputs: its bias is the prior.
	Gen []*Affine
	// Rec[l] infers layer l+1 from layer l.
	Rec []*Affine
	// Means holds each column's mean, which the recognition network sees in place of
	// a missing value. If it is nil, the network sees 0.
	Means []float32
	// Metadata is saved with the model.
	Metadata map[string]string

	handle
}

type handle = engine.Handle

// New returns a model with hidden layers of the given widths, from the data upwards,
// and every parameter zero. A width below 1 ends the list. With an invalid schema the model
// has no columns, and each method that takes data or draws samples returns that schema's error.
func New(schema dataset.Schema, widths []int) *Model {
	m := &Model{Schema: schema, Metadata: map[string]string{}}
	if end := slices.IndexFunc(widths, func(width int) bool { return width < 1 }); end >= 0 {
		widths = widths[:end]
	}
	if schema.Validate() != nil {
		schema = dataset.Schema{}
	}
	setNetwork(m, engine.NewNetwork(schema, widths))
	return m
}

// setNetwork makes net the model's parameters. Call it again after adding or removing layers.
func setNetwork(m *Model, net *engine.Network) {
	m.handle = engine.NewHandle(net)
	m.Gen = wrapAffines(net.Gen)
	m.Rec = wrapAffines(net.Rec)
}

func (m *Model) net() *engine.Network { return engine.NetworkOf(m) }

// Depth returns the number of hidden layers. With none, the columns are independent.
func (m *Model) Depth() int { return m.net().Depth() }

// Width returns the number of units in a layer: the columns for layer 0, and 0 if there is no such layer.
func (m *Model) Width(layer int) int {
	if layer < 0 {
		return 0
	}
	return m.net().Width(layer)
}

// Widths returns the widths of the hidden layers, from the data upwards.
func (m *Model) Widths() []int {
	widths := make([]int, m.Depth())
	for i := range widths {
		widths[i] = m.Width(i + 1)
	}
	return widths
}

// IDs returns the identities of a hidden layer's units in ascending order,
// or nil if there is no such layer.
func (m *Model) IDs(layer int) []int {
	if layer < 1 || layer > m.Depth() {
		return nil
	}
	return slices.Clone(m.net().IDs[layer-1])
}

// Position returns a unit's present index in its layer, and whether the model has it.
func (m *Model) Position(u Unit) (int, bool) {
	if u.Layer < 1 || u.Layer > m.Depth() {
		return 0, false
	}
	return slices.BinarySearch(m.net().IDs[u.Layer-1], u.ID)
}

// Parameters returns the number of free generative weights and biases. A field of K levels has K − 1
// free biases, and for each unit K − 1 free weights if it is a category, and one if it is ordered.
func (m *Model) Parameters() int {
	count := 0
	for _, gen := range m.net().Gen {
		count += (gen.Weight.Rows + 1) * gen.Weight.Cols
	}
	for _, group := range m.Schema.Groups() {
		if group.Type == dataset.CategoryField {
			count -= m.Width(1) + 1
		} else {
			count += group.Levels - 2
		}
	}
	return count
}

// Weights returns a unit's generative weights to the layer below, or nil if the model lacks the unit.
func (m *Model) Weights(u Unit) []float32 {
	position, ok := m.Position(u)
	if !ok {
		return nil
	}
	return m.Gen[u.Layer-1].Weight.Row(nil, position)
}

// Bias returns the generative biases of a layer, or nil if there is no such layer.
func (m *Model) Bias(layer int) []float32 {
	if layer < 0 || layer > m.Depth() {
		return nil
	}
	return m.Gen[layer].Bias.Row(nil, 0)
}

// Clone returns a copy that can change without changing m.
func (m *Model) Clone() *Model {
	c := &Model{Schema: m.Schema, Means: slices.Clone(m.Means), Metadata: maps.Clone(m.Metadata)}
	setNetwork(c, m.net().Clone())
	return c
}

// Accepts returns an error that says why data with those columns do not fit m, or nil.
func (m *Model) Accepts(data dataset.Schema) error {
	expected := m.Schema
	switch {
	case data.Kind != expected.Kind:
		return fmt.Errorf("the model is for %s data, but these data are %s", expected.Kind, data.Kind)
	case data.Columns != expected.Columns:
		return fmt.Errorf("the model has %d columns, but the data have %d", expected.Columns, data.Columns)
	case data.Width > 0 && expected.Width > 0 && data.Width != expected.Width:
		return fmt.Errorf("the model is for pictures of %d×%d, but these are %d×%d", expected.Width, expected.Height, data.Width, data.Height)
	}
	if !slices.Equal(expected.Groups(), data.Groups()) {
		return errors.New("the data's fields have other types or numbers of levels than the model's")
	}
	for i := range min(len(expected.Names), len(data.Names)) {
		if !strings.EqualFold(expected.Names[i], data.Names[i]) {
			return fmt.Errorf("column %d is %q in the model, but %q in the data", i+1, expected.Names[i], data.Names[i])
		}
	}
	return nil
}
