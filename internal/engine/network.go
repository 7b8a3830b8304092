package engine

import (
	"slices"
	"strconv"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// An Affine maps the states of one layer to the logits of another: states × Weight + Bias.
type Affine struct {
	Weight Matrix // [inputs, outputs]
	Bias   Matrix // [1, outputs]
}

func newAffine(inputs, outputs int) *Affine {
	return &Affine{NewMatrix(inputs, outputs), NewMatrix(1, outputs)}
}

func (a *Affine) clone() *Affine { return &Affine{a.Weight.Clone(), a.Bias.Clone()} }

func (a *Affine) extend(inputs, outputs int) {
	a.Weight.Extend(inputs, outputs, 0)
	a.Bias.Extend(1, outputs, 0)
}

// CopyOutput copies the weights and bias of output from to output to.
func (a *Affine) CopyOutput(to, from int) {
	*a.Bias.At(0, to) = *a.Bias.At(0, from)
	for input := range a.Weight.Rows {
		*a.Weight.At(input, to) = *a.Weight.At(input, from)
	}
}

// Apply returns inputs × Weight, plus the bias if withBias.
func (a *Affine) Apply(inputs []float32, withBias bool) []float32 {
	sums := make([]float32, a.Bias.Panels()*kernel.Width)
	if withBias {
		a.Bias.Row(sums, 0)
	}
	for p := range a.Bias.Panels() {
		kernel.AddWeightedRows((*kernel.Strip)(sums[p*kernel.Width:]), a.Weight.Panel(p), inputs)
	}
	return sums[:a.Bias.Cols]
}

// FoldInput adds input's weights, times constant, to the bias and, times scale, to other's weights. It then zeroes them.
func (a *Affine) FoldInput(input int, constant float32, other int, scale float32) {
	for p := range a.Weight.Panels() {
		weights := a.Weight.Panel(p)
		bias := &a.Bias.Panel(p)[0]
		for lane, w := range weights[input] {
			bias[lane] += constant * w
			weights[other][lane] += scale * w
			weights[input][lane] = 0
		}
	}
}

// A Network is the parameters of a model, or tensors of the same shape such as Adam's moments.
type Network struct {
	// Gen[l] generates layer l from layer l+1. The last has no inputs: its bias is the prior.
	Gen []*Affine
	// Rec[l] infers layer l+1 from layer l.
	Rec []*Affine
	// IDs holds the stable identifiers of each hidden layer's units, which key their noise.
	IDs [][]int
	// Levels has no inputs. Its bias holds one for each level of each ordered field, in order.
	Levels *Affine

	kind  dataset.Kind
	table *levelTable
}

// NewNetwork returns a network of zeros, with hidden layers of those widths from the data upwards.
func NewNetwork(schema dataset.Schema, widths []int) *Network {
	n := &Network{Levels: newAffine(0, 0), kind: schema.Kind, table: newLevelTable(schema)}
	below := schema.Columns
	if n.table != nil {
		n.Levels = newAffine(0, n.table.biasCount)
	}
	for _, width := range widths {
		n.Gen = append(n.Gen, newAffine(width, below))
		n.Rec = append(n.Rec, newAffine(below, width))
		ids := make([]int, width)
		for id := range ids {
			ids[id] = id
		}
		n.IDs = append(n.IDs, ids)
		below = width
	}
	n.Gen = append(n.Gen, newAffine(0, below))
	return n
}

// Depth returns the number of hidden layers.
func (n *Network) Depth() int { return len(n.Rec) }

// Width returns the number of units in a layer: the columns for layer 0, and 0 above the top.
func (n *Network) Width(layer int) int {
	if layer > n.Depth() {
		return 0
	}
	return n.Gen[layer].Bias.Cols
}

// Clone returns a deep copy of the parameters.
func (n *Network) Clone() *Network {
	c := &Network{IDs: slices.Clone(n.IDs), Levels: n.Levels.clone(), kind: n.kind, table: n.table}
	for _, gen := range n.Gen {
		c.Gen = append(c.Gen, gen.clone())
	}
	for _, rec := range n.Rec {
		c.Rec = append(c.Rec, rec.clone())
	}
	return c
}

// KeepUnits shrinks a hidden layer to the units at the given indices, in ascending order.
// With no indices, it removes the layer and those above it.
func (n *Network) KeepUnits(layer int, indices []int) {
	n.Gen[layer-1].Weight.KeepRows(indices)
	if len(indices) == 0 {
		n.Gen = n.Gen[:layer]
		n.Rec = n.Rec[:layer-1]
		n.IDs = n.IDs[:layer-1]
		return
	}
	for _, into := range []*Affine{n.Gen[layer], n.Rec[layer-1]} {
		into.Weight.KeepCols(indices)
		into.Bias.KeepCols(indices)
	}
	if layer < n.Depth() {
		n.Rec[layer].Weight.KeepRows(indices)
	}
	n.IDs[layer-1] = SelectIndices(n.IDs[layer-1], indices)
}

// AddUnits appends units whose parameters are zero to a hidden layer, or to a new one on top.
func (n *Network) AddUnits(layer int, ids []int) {
	if layer > n.Depth() {
		n.Rec = append(n.Rec, newAffine(0, 0))
		n.Gen = append(n.Gen, newAffine(0, 0))
		n.IDs = append(n.IDs, nil)
	}
	below := n.Width(layer - 1)
	width := n.Width(layer) + len(ids)
	above := n.Width(layer + 1)
	n.Gen[layer-1].extend(width, below)
	n.Rec[layer-1].extend(below, width)
	n.Gen[layer].extend(above, width)
	if layer < n.Depth() {
		n.Rec[layer].extend(width, above)
	}
	n.IDs[layer-1] = slices.Concat(n.IDs[layer-1], ids)
}

// SelectIndices returns a new slice of the values at the given indices.
func SelectIndices[T any](values []T, indices []int) []T {
	selected := make([]T, len(indices))
	for i, index := range indices {
		selected[i] = values[index]
	}
	return selected
}

// Tensors returns n's matrices by their names in the model file.
func (n *Network) Tensors() map[string]*Matrix {
	tensors := map[string]*Matrix{"prior.bias": &n.Gen[n.Depth()].Bias}
	if n.Levels.Bias.Cols > 0 {
		tensors["levels.bias"] = &n.Levels.Bias
	}
	for l, rec := range n.Rec {
		number := strconv.Itoa(l)
		tensors["gen."+number+".weight"] = &n.Gen[l].Weight
		tensors["gen."+number+".bias"] = &n.Gen[l].Bias
		tensors["rec."+number+".weight"] = &rec.Weight
		tensors["rec."+number+".bias"] = &rec.Bias
	}
	return tensors
}

// A Handle lets a public type carry a Network without exporting it: the type embeds a Handle
// under an unexported name, and this module's packages reach the network through NetworkOf.
type Handle struct{ net *Network }

// NewHandle returns a handle on n.
func NewHandle(n *Network) Handle { return Handle{n} }

func (h Handle) network() *Network { return h.net }

// NetworkOf returns the network of a value that embeds a Handle.
func NetworkOf(holder interface{ network() *Network }) *Network { return holder.network() }
