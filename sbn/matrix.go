package sbn

import "example.com/fabialab/internal/engine"

// A Matrix is a view of some of a model's parameters. Its indices must be in range, as a slice's must.
type Matrix struct{ values *engine.Matrix }

// Dims returns the number of rows and columns.
func (m Matrix) Dims() (rows, cols int) { return m.values.Rows, m.values.Cols }

// At returns the address of one value.
func (m Matrix) At(row, col int) *float32 { return m.values.At(row, col) }

// Row copies a row into dst, which is grown if need be, and returns it.
func (m Matrix) Row(dst []float32, row int) []float32 { return m.values.Row(dst, row) }

// SetRow overwrites a row.
func (m Matrix) SetRow(row int, values []float32) { m.values.SetRow(row, values) }

// An Affine maps the states of one layer to the logits of another: states × Weight + Bias.
type Affine struct {
	Weight Matrix // [inputs, outputs]
	Bias   Matrix // [1, outputs]
}

func wrapAffines(inner []*engine.Affine) (affines []*Affine) {
	for _, a := range inner {
		affines = append(affines, &Affine{Matrix{&a.Weight}, Matrix{&a.Bias}})
	}
	return affines
}

// Tensors returns m's parameters by their names in the model file.
func (m *Model) Tensors() map[string]Matrix {
	tensors := map[string]Matrix{}
	for name, values := range m.net().Tensors() {
		tensors[name] = Matrix{values}
	}
	return tensors
}
