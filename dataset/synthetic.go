package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A Truth is the sigmoid belief network that made a data set. Layer 0 is the data.
type Truth struct {
	// Layers holds the widths of the hidden layers, from the data upwards.
	Layers []int
	// Weights[l][j] holds the weights from unit j of layer l+1 to layer l.
	// Weights[0] is thus each true unit's pattern.
	Weights [][][]float32
	// Biases[l] holds the biases of layer l, up to and including the top layer.
	Biases [][]float32
	// Names holds a name for each unit of layer 1, or nothing.
	Names []string
}

// SyntheticOptions describes a random network and how much data it makes.
type SyntheticOptions struct {
	// Layers holds the hidden widths, from the data upwards. Without any, the data is independent noise.
	Layers []int
	// Visible is the number of columns. Zero means 30.
	Visible int
	// Examples is the number of rows, before any split. Zero means 2,500.
	Examples int
	// Density is the share of each unit's weights that are not zero. Zero means all.
	Density float64
	// UnevenPriors gives top units probabilities between 0.1 and 0.9 rather than one half.
	UnevenPriors bool
	Seed         uint64
}

const (
	syntheticDeviation = 3
	maxSyntheticValues = 1 << 28
	// syntheticStream keeps the generator's noise apart from that of a run with the same seed.
	syntheticStream = 0x7472757468
)

// Synthetic draws examples from a random network, whose weights are normal with deviation 3 and
// whose logits are (h - ½)W. The network depends on the seed but not on the number of examples.
func Synthetic(o SyntheticOptions) (*Set, *Truth, error) {
	o.Visible = cmp.Or(o.Visible, 30)
	o.Examples = cmp.Or(o.Examples, 2500)
	o.Density = cmp.Or(o.Density, 1)
	widths := append([]int{o.Visible}, o.Layers...)
	if err := checkSize(widths, o.Examples); err != nil {
		return nil, nil, err
	}
	if !(o.Density > 0 && o.Density <= 1) {
		return nil, nil, fmt.Errorf("the density of weights is %v, not between 0 and 1", o.Density)
	}
	random := rand.New(rand.NewPCG(o.Seed, syntheticStream))
	truth := &Truth{Layers: slices.Clone(o.Layers)}
	for below, units := range o.Layers {
		weights, biases := newRandomLayer(units, widths[below], o.Density, random)
		truth.Weights = append(truth.Weights, weights)
		truth.Biases = append(truth.Biases, biases)
	}
	prior := make([]float32, widths[len(o.Layers)])
	if o.UnevenPriors {
		for unit := range prior {
			prior[unit] = logit(0.1 + 0.8*random.Float64())
		}
	}
	truth.Biases = append(truth.Biases, prior)
	return &Set{Schema: Schema{Kind: Binary, Columns: o.Visible}, Rows: truth.draw(o.Examples, random)}, truth, nil
}

func checkSize(widths []int, examples int) error {
	widest := slices.Max(widths)
	switch {
	case slices.Min(widths) < 1 || widest > MaxColumns:
		return fmt.Errorf("each layer of the true network needs 1 to %d units", MaxColumns)
	case examples < 1 || examples > maxSyntheticValues/widest:
		return fmt.Errorf("the true network can make 1 to %d examples, not %d", maxSyntheticValues/widest, examples)
	}
	weights := 0.0
	for layer := range widths[1:] {
		weights += float64(widths[layer]) * float64(widths[layer+1])
	}
	if weights > maxSyntheticValues {
		return errors.New("the true network has too many weights")
	}
	return nil
}

func newRandomLayer(units, below int, density float64, random *rand.Rand) (weights [][]float32, biases []float32) {
	weights = make([][]float32, units)
	biases = make([]float32, below)
	links := max(1, int(math.Round(density*float64(below))))
	for unit := range weights {
		weights[unit] = make([]float32, below)
		for _, target := range random.Perm(below)[:links] {
			weights[unit][target] = float32(syntheticDeviation * random.NormFloat64())
			biases[target] -= weights[unit][target] / 2
		}
	}
	return weights, biases
}

// draw samples rows from the top layer downwards.
func (t *Truth) draw(examples int, random *rand.Rand) []Row {
	rows := make([]Row, examples)
	var logits []float32
	var on Row
	for i := range rows {
		on = on[:0]
		for layer, biases := range slices.Backward(t.Biases) {
			logits = append(logits[:0], biases...)
			for _, parent := range on {
				for unit, weight := range t.Weights[layer][parent.Column] {
					logits[unit] += weight
				}
			}
			on = on[:0]
			for unit, value := range logits {
				if logit(random.Float64()) < value {
					on = append(on, Cell{uint16(unit), On})
				}
			}
		}
		rows[i] = slices.Clone(on)
	}
	return rows
}

func logit(p float64) float32 { return float32(math.Log(p / (1 - p))) }
