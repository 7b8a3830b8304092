package family_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset"
	"example.com/fabialab/family"
)

func mustSucceed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A generator draws tables from one family, in float64 and without the code under test.
type generator struct {
	family family.Kind
	size   int
	fields []dataset.Field
	// missingRate is the probability that a field of a row is missing.
	missingRate float64
	// biases is [field][level], and weights [latent dimension][field][level].
	biases  [][]float64
	weights [][][]float64
	// priorLogits are those of the units or classes.
	priorLogits []float64
	random      *rand.Rand
}

// newGenerator draws the parameters. The fields take the given types in turn.
func newGenerator(kind family.Kind, size, fieldCount int, types []dataset.FieldType, seed uint64) *generator {
	g := &generator{family: kind, size: size, random: rand.New(rand.NewPCG(seed, 7)), weights: make([][][]float64, size)}
	g.priorLogits = g.drawNormals(size, 0.5)
	deviation := map[family.Kind]float64{family.Units: 3, family.Classes: 2, family.Traits: 1.3}[kind]
	for i := range fieldCount {
		field := dataset.Field{Name: fmt.Sprint("q", i), Type: types[i%len(types)]}
		levelCount := 2
		if field.Type != dataset.BinaryField {
			field.Categories = []string{"a", "b", "c", "d", "e"}[:3+g.random.IntN(3)]
			levelCount = len(field.Categories)
		}
		g.fields = append(g.fields, field)
		g.biases = append(g.biases, g.drawNormals(levelCount, 0.5))
		for dimension := range g.weights {
			weights := g.drawNormals(levelCount, deviation/math.Sqrt2)
			if field.Type == dataset.OrderedField && kind != family.Classes {
				floats.Span(weights, weights[0], weights[1])
			}
			g.weights[dimension] = append(g.weights[dimension], weights)
		}
	}
	return g
}

func (g *generator) drawNormals(count int, deviation float64) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = deviation * g.random.NormFloat64()
	}
	return values
}

// drawSoftmax uses the Gumbel-max trick.
func (g *generator) drawSoftmax(logits []float64) int {
	perturbed := slices.Clone(logits)
	for i := range perturbed {
		perturbed[i] -= math.Log(g.random.ExpFloat64())
	}
	return floats.MaxIdx(perturbed)
}

func (g *generator) drawLatent() []float64 {
	latent := make([]float64, g.size)
	switch g.family {
	case family.Traits:
		return g.drawNormals(g.size, 1)
	case family.Classes:
		latent[g.drawSoftmax(g.priorLogits)] = 1
	case family.Units:
		for unit, logit := range g.priorLogits {
			latent[unit] = float64(g.drawSoftmax([]float64{0, logit})) - 0.5
		}
	}
	return latent
}

func (g *generator) computeLogits(field int, latent []float64) []float64 {
	logits := slices.Clone(g.biases[field])
	for dimension, z := range latent {
		floats.AddScaled(logits, z, g.weights[dimension][field])
	}
	return logits
}

func (g *generator) drawSet(rowCount int) *dataset.Set {
	rows := make([][]float64, rowCount)
	for row := range rows {
		latent := g.drawLatent()
		for i, field := range g.fields {
			level := g.drawSoftmax(g.computeLogits(i, latent))
			values := make([]float64, field.Width())
			switch {
			case g.random.Float64() < g.missingRate:
				floats.AddConst(math.NaN(), values)
			case field.Type == dataset.CategoryField:
				values[level] = 1
			case field.Type == dataset.OrderedField:
				values[0] = float64(level + 1)
			default:
				values[0] = float64(level)
			}
			rows[row] = append(rows[row], values...)
		}
	}
	return mustSucceed(dataset.FromDense(rows, dataset.TableSchema(g.fields...)))
}

var (
	binaryTypes = []dataset.FieldType{dataset.BinaryField}
	mixedTypes  = []dataset.FieldType{dataset.BinaryField, dataset.OrderedField, dataset.CategoryField}
)
