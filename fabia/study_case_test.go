package fabia_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/fabia/internal/search"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/sbn"
)

// A studyCase describes a random belief network, and the table that it generates.
type studyCase struct {
	seed                  uint64
	layers                []int
	columnCount, rowCount int
	// priors is "even", "uneven" or "rare", and fieldType "binary", "category", "ordered" or "mixed".
	priors, fieldType string
	// density is the fraction of weights that are not zero, and deviation their standard deviation.
	density, deviation, missingFraction float64
}

// drawStudyCase draws the counts log-uniformly, and all else uniformly.
func drawStudyCase(seed uint64) studyCase {
	random := rand.New(rand.NewPCG(seed, 1))
	drawCount := func(low, high float64) int { return int(low * math.Pow((high+1)/low, random.Float64())) }
	c := studyCase{
		seed: seed, layers: []int{drawCount(1, 30)}, columnCount: drawCount(10, 1000), rowCount: drawCount(200, 50_000),
		priors:    []string{"even", "uneven", "rare"}[random.IntN(3)],
		fieldType: []string{"binary", "category", "ordered", "mixed"}[random.IntN(4)],
		density:   []float64{1, 0.3}[random.IntN(2)], deviation: 1 + 3*random.Float64(),
		missingFraction: float64(random.IntN(2)) * random.Float64() / 2,
	}
	if c.layers[0] >= 4 && random.IntN(2) == 0 {
		c.layers = append(c.layers, 1+random.IntN(min(5, c.layers[0]/2)))
	}
	return c
}

func (c studyCase) String() string {
	return fmt.Sprintf("seed %d: %v, %d x %d %s, %s priors, density %.1f, deviation %.1f, %.0f%% missing",
		c.seed, c.layers, c.rowCount, c.columnCount, c.fieldType, c.priors, c.density, c.deviation, 100*c.missingFraction)
}

// newSchema returns at least ten fields. A category counts as one column for each level.
func (c studyCase) newSchema(random *rand.Rand) dataset.Schema {
	types := map[string][]dataset.FieldType{
		"binary": {dataset.BinaryField}, "category": {dataset.CategoryField}, "ordered": {dataset.OrderedField},
		"mixed": {dataset.BinaryField, dataset.CategoryField, dataset.OrderedField},
	}[c.fieldType]
	var fields []dataset.Field
	for columnCount := 0; columnCount < c.columnCount || len(fields) < 10; {
		field := dataset.Field{Name: "field " + strconv.Itoa(len(fields)), Type: types[random.IntN(len(types))]}
		if field.Type != dataset.BinaryField {
			for level := range 3 + random.IntN(3) {
				field.Categories = append(field.Categories, strconv.Itoa(level))
			}
		}
		fields = append(fields, field)
		columnCount += field.Width()
	}
	return dataset.TableSchema(fields...)
}

// generate returns the table and the true network, whose logits are 0 when every unit above is at its mean.
func (c studyCase) generate() (*dataset.Set, *sbn.Model) {
	random := rand.New(rand.NewPCG(c.seed, 2))
	truth := sbn.New(c.newSchema(random), c.layers)
	for layer := truth.Depth(); layer >= 1; layer-- {
		for unit := range truth.Width(layer) {
			mean := 0.5
			if layer == truth.Depth() {
				mean = map[string]float64{"even": 0.5, "uneven": 0.1 + 0.8*random.Float64(), "rare": 0.02 + 0.08*random.Float64()}[c.priors]
				*truth.Gen[layer].Bias.At(0, unit) = float32(math.Log(mean / (1 - mean)))
			}
			targetCount := truth.Width(layer - 1)
			for _, target := range random.Perm(targetCount)[:int(math.Ceil(c.density*float64(targetCount)))] {
				weight := c.deviation * random.NormFloat64()
				*truth.Gen[layer-1].Weight.At(unit, target) = float32(weight)
				*truth.Gen[layer-1].Bias.At(0, target) -= float32(mean * weight)
			}
		}
	}
	return c.sampleRows(truth, random), truth
}

// sampleRows is ancestral sampling that shares no code with the engine.
func (c studyCase) sampleRows(truth *sbn.Model, random *rand.Rand) *dataset.Set {
	parameters := make([][][]float64, len(truth.Gen)) // [layer][biases, then each unit's weights]
	for layer, affine := range truth.Gen {
		parameters[layer] = append(parameters[layer], toFloat64s(affine.Bias.Row(nil, 0)))
		for unit := range truth.Width(layer + 1) {
			parameters[layer] = append(parameters[layer], toFloat64s(affine.Weight.Row(nil, unit)))
		}
	}
	set := &dataset.Set{Schema: truth.Schema}
	for range c.rowCount {
		var logits []float64
		for _, vectors := range slices.Backward(parameters) {
			below := slices.Clone(vectors[0])
			for unit, logit := range logits {
				if drawLevel([]float64{0, logit}, random) == 1 {
					floats.Add(below, vectors[1+unit])
				}
			}
			logits = below
		}
		set.Rows = append(set.Rows, c.sampleRow(truth.Schema, logits, random))
	}
	return set
}

func (c studyCase) sampleRow(schema dataset.Schema, logits []float64, random *rand.Rand) dataset.Row {
	row := make(dataset.Row, 0, len(logits))
	appendCell := func(column, value int) { row = append(row, dataset.Cell{Column: uint16(column), Value: uint16(value)}) }
	for column, field := range schema.LearnedFields() {
		switch {
		case random.Float64() < c.missingFraction:
			for offset := range field.Width() {
				appendCell(column+offset, dataset.Missing)
			}
		case field.Type == dataset.CategoryField:
			appendCell(column+drawLevel(logits[column:][:field.Width()], random), dataset.On)
		case field.Type == dataset.OrderedField:
			var levelLogits [maxLevelCount]float64
			for level := range field.Categories {
				levelLogits[level] = logits[column] * float64(engine.RankScore(level, len(field.Categories)))
			}
			appendCell(column, 1+drawLevel(levelLogits[:len(field.Categories)], random))
		case drawLevel([]float64{0, logits[column]}, random) == 1:
			appendCell(column, dataset.On)
		}
	}
	return row
}

const maxLevelCount = 5

// drawLevel draws from a softmax.
func drawLevel(logits []float64, random *rand.Rand) int {
	var cumulative [maxLevelCount]float64
	total := 1.0
	for level := 1; level < len(logits); level++ {
		cumulative[level-1] = total
		total += math.Exp(logits[level] - logits[0])
	}
	level, _ := slices.BinarySearch(cumulative[:len(logits)-1], total*random.Float64())
	return level
}

func toFloat64s(values []float32) []float64 {
	converted := make([]float64, len(values))
	for index, value := range values {
		converted[index] = float64(value)
	}
	return converted
}

// searchFromTruth returns the widths at which the search ends if it starts at the true parameters.
// They are the true ones only if that fit beats every neighbouring size that the search tries.
func searchFromTruth(t testing.TB, data *dataset.Set, truth *sbn.Model) []int {
	t.Helper()
	// The search takes its first states from q, which here is the least-squares decoder of the true weights.
	weights := mat.NewDense(truth.Width(1), truth.Width(0), nil)
	for unit := range truth.Width(1) {
		weights.SetRow(unit, toFloat64s(truth.Gen[0].Weight.Row(nil, unit)))
	}
	var gram, decoder mat.Dense
	gram.Mul(weights, weights.T())
	for unit := range truth.Width(1) {
		gram.Set(unit, unit, gram.At(unit, unit)+10)
	}
	if err := decoder.Solve(&gram, weights); err != nil {
		t.Fatal(err)
	}
	const gain = 40
	for unit := range truth.Width(1) {
		*truth.Rec[0].Bias.At(0, unit) = *truth.Gen[1].Bias.At(0, unit) * float32(2-truth.Depth())
	}
	for column, mean := range data.Means() {
		truth.Means = append(truth.Means, float32(mean))
		for unit := range truth.Width(1) {
			weight := float32(gain * decoder.At(unit, column))
			*truth.Rec[0].Weight.At(column, unit) = weight
			*truth.Rec[0].Bias.At(0, unit) -= weight * engine.NetworkOf(truth).InputMean(column, float32(mean))
		}
	}
	settings := search.Settings{
		Criterion: criterion.Sparse{}, Precision: 0.1, Shrinkage: 1, CanGrow: true, Yield: func() error { return nil },
	}
	result, err := search.Refine(truth, data.Head(search.GetMaxRows(data.Schema)).Rows, settings)
	if err != nil {
		t.Fatal(err)
	}
	return result.Model.Widths()
}
