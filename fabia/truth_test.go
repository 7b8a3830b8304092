package fabia_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
)

// A truth makes data from a seed, and knows the hidden layers behind it.
type truth struct {
	name     string
	seeds    int
	generate func(t testing.TB, seed int) (*dataset.Set, []int)
}

// newNetworkTruth is a truth of the kind that dataset.Synthetic draws.
func newNetworkTruth(name string, seeds int, describe func(seed int) dataset.SyntheticOptions) truth {
	return truth{name, seeds, func(t testing.TB, seed int) (*dataset.Set, []int) {
		t.Helper()
		o := describe(seed)
		o.Seed = uint64(seed)
		return generateData(t, o), o.Layers
	}}
}

// newTableTruth is a truth of one layer, or of none. Given a seed's noise, rule returns what draws a row.
func newTableTruth(name string, units, rows int, schema dataset.Schema, rule func(*rand.Rand) func(row []float64)) truth {
	return truth{name, 10, func(t testing.TB, seed int) (*dataset.Set, []int) {
		t.Helper()
		values := make([][]float64, rows)
		draw := rule(rand.New(rand.NewPCG(uint64(seed), 1)))
		for i := range values {
			values[i] = make([]float64, schema.Columns)
			draw(values[i])
		}
		set, err := dataset.FromDense(values, schema)
		if err != nil {
			t.Fatal(err)
		}
		return set, slices.Repeat([]int{units}, min(1, units))
	}}
}

func drawBernoulli(random *rand.Rand, probability float64) float64 {
	if random.Float64() < probability {
		return 1
	}
	return 0
}

func newFieldSchema(count, levels int, kind dataset.FieldType) dataset.Schema {
	all := make([]dataset.Field, count)
	for i := range all {
		all[i] = dataset.Field{Name: "field " + strconv.Itoa(i), Type: kind}
		for level := range levels {
			all[i].Categories = append(all[i].Categories, strconv.Itoa(level))
		}
	}
	return dataset.TableSchema(all...)
}

// newBarsTruth lights whole rows and columns of a square, which no sigmoid network does exactly.
func newBarsTruth(side int) truth {
	return newTableTruth("bars-"+strconv.Itoa(side), 2*side, 1600, dataset.Schema{Columns: side * side}, func(random *rand.Rand) func([]float64) {
		return func(row []float64) {
			for bar := range side {
				across := drawBernoulli(random, 1/float64(side))
				down := drawBernoulli(random, 1/float64(side))
				for i := range side {
					row[bar*side+i] = max(row[bar*side+i], across)
					row[i*side+bar] = max(row[i*side+bar], down)
				}
			}
		}
	})
}

// newOverlappingTruth has causes that all reach every column, and so explain one another away.
func newOverlappingTruth(name string, causes, columns, rows int, deviation float64) truth {
	return newTableTruth(name, causes, rows, dataset.Schema{Columns: columns}, func(random *rand.Rand) func([]float64) {
		weights := make([]float64, causes*columns)
		for i := range weights {
			weights[i] = deviation * random.NormFloat64()
		}
		return func(row []float64) {
			for cause := range slices.Chunk(weights, columns) {
				state := drawBernoulli(random, 0.5) - 0.5
				for column, weight := range cause {
					row[column] += state * weight
				}
			}
			for column, logit := range row {
				row[column] = drawBernoulli(random, 1/(1+math.Exp(-logit)))
			}
		}
	})
}

func newRareSampler(random *rand.Rand) func([]float64) {
	return func(row []float64) {
		for symptoms := range slices.Chunk(row, 10) {
			probability := 0.0005 + 0.6*drawBernoulli(random, 0.008)
			for i := range symptoms {
				symptoms[i] = drawBernoulli(random, probability)
			}
		}
	}
}

// newScaleSampler gives each five answers, from 1 to 5, an on/off cause of some strength.
func newScaleSampler(strength float64) func(*rand.Rand) func([]float64) {
	return func(random *rand.Rand) func([]float64) {
		return func(row []float64) {
			for answers := range slices.Chunk(row, 5) {
				shift := strength * (2*drawBernoulli(random, 0.5) - 1)
				for i := range answers {
					answers[i] = min(5, max(1, math.Round(3+shift+0.8*random.NormFloat64())))
					shift = -shift
				}
			}
		}
	}
}

// newClassSampler draws categories of four levels. With that probability, a row's class picks the level.
func newClassSampler(probability float64) func(*rand.Rand) func([]float64) {
	return func(random *rand.Rand) func([]float64) {
		return func(row []float64) {
			class := random.IntN(2)
			for field := 0; field < len(row); field += 4 {
				level := random.IntN(4)
				if drawBernoulli(random, probability) == 1 {
					level = (field/4 + class) % 4
				}
				row[field+level] = 1
			}
		}
	}
}

func listTruths() []truth {
	oneLayer := func(units int, density float64, uneven bool) func(int) dataset.SyntheticOptions {
		return func(seed int) dataset.SyntheticOptions {
			return dataset.SyntheticOptions{
				Layers: slices.Repeat([]int{3 + seed%8}, units), Visible: 30 + seed*8%21, Examples: 1000 + seed*1237%4001,
				Density: density, UnevenPriors: uneven,
			}
		}
	}
	twoLayers := func(visible int, layers ...int) func(int) dataset.SyntheticOptions {
		return func(int) dataset.SyntheticOptions {
			return dataset.SyntheticOptions{Layers: layers, Visible: visible, Examples: 10_000}
		}
	}
	return []truth{
		newNetworkTruth("dense", 50, oneLayer(1, 1, false)), newNetworkTruth("sparse", 50, oneLayer(1, 0.3, false)),
		newNetworkTruth("uneven", 50, oneLayer(1, 1, true)), newNetworkTruth("noise", 50, oneLayer(0, 1, false)),
		newNetworkTruth("8-2", 20, twoLayers(40, 8, 2)), newNetworkTruth("12-3", 20, twoLayers(60, 12, 3)), newNetworkTruth("10-5", 50, twoLayers(30, 10, 5)),
		newBarsTruth(4), newBarsTruth(5), newBarsTruth(8), newTableTruth("rare", 3, 4000, dataset.Schema{Columns: 30}, newRareSampler),
		newOverlappingTruth("wide", 3, 500, 80, 3), newOverlappingTruth("tall", 3, 12, 160_000, 3),
		newOverlappingTruth("wide-200", 3, 200, 2000, 3), newOverlappingTruth("wide-500", 3, 500, 2000, 3), newOverlappingTruth("wide-1000", 3, 1000, 2000, 3),
		newOverlappingTruth("twenty", 20, 60, 4000, 2), newOverlappingTruth("forty", 40, 100, 8000, 2),
		newTableTruth("scales", 3, 800, newFieldSchema(15, 5, dataset.OrderedField), newScaleSampler(1)),
		newTableTruth("scales-noise", 0, 2400, newFieldSchema(10, 5, dataset.OrderedField), newScaleSampler(0)),
		newTableTruth("classes", 1, 1600, newFieldSchema(6, 4, dataset.CategoryField), newClassSampler(0.4)),
		newTableTruth("classes-noise", 0, 1600, newFieldSchema(6, 4, dataset.CategoryField), newClassSampler(0)),
	}
}

// run returns the widths at which a default run ends, and the true ones.
func (c truth) run(t testing.TB, seed int) (actual, expected []int) {
	t.Helper()
	data, expected := c.generate(t, seed)
	o := fabia.Defaults()
	o.Seed = uint64(seed)
	return runTraining(t, data, o).Model().Widths(), expected
}

func TestTheTrueSizeIsFound(t *testing.T) {
	for _, c := range listTruths() {
		if !slices.Contains([]string{"sparse", "noise", "10-5", "bars-4", "scales", "classes-noise"}, c.name) {
			continue // the rest are left to the benchmark
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			// Noise never gives a unit. Any other truth may be missed once.
			found := func(seed int) bool {
				actual, expected := c.run(t, seed)
				t.Logf("seed %d ends at %v for a truth of %v", seed, actual, expected)
				if len(expected) == 0 && len(actual) > 0 {
					t.Fail()
				}
				return slices.Equal(actual, expected)
			}
			if !found(1) && (!found(2) || !found(3)) {
				t.Fail()
			}
		})
	}
}

func isWithinOne(actual, expected []int) bool {
	return slices.EqualFunc(actual, expected, func(a, b int) bool { return max(a-b, b-a) <= 1 })
}

// minExactFractions holds the thresholds that are not 90%.
var minExactFractions = map[string]float64{"noise": 1, "scales-noise": 1, "classes-noise": 1, "wide-200": 1, "wide-500": 1, "wide-1000": 1, "8-2": 0.8}

// BenchmarkStudyTruth counts the seeds in which a default run ends at the true layers, or within one unit of each.
func BenchmarkStudyTruth(b *testing.B) {
	for _, c := range listTruths() {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				var exact, near float64
				for seed := 1; seed <= c.seeds; seed++ {
					actual, expected := c.run(b, seed)
					if slices.Equal(actual, expected) {
						exact++
					}
					if isWithinOne(actual, expected) {
						near++
					}
				}
				if threshold := cmp.Or(minExactFractions[c.name], 0.9); exact < threshold*float64(c.seeds) {
					b.Errorf("%.0f of %d seeds are exact (threshold %.0f%%)", exact, c.seeds, 100*threshold)
				}
				b.ReportMetric(exact, "exact")
				b.ReportMetric(near, "within-1")
				b.ReportMetric(float64(c.seeds), "seeds")
			}
		})
	}
}
