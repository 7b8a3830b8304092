package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"example.com/fabialab/internal/proptest"
)

func toDense(m *Matrix) *mat.Dense {
	d := mat.NewDense(m.Rows, m.Cols, nil)
	d.Apply(func(row, col int, _ float64) float64 { return float64(*m.At(row, col)) }, d)
	return d
}

func statesToDense(s *States) *mat.Dense {
	d := mat.NewDense(s.Rows, s.Cols, nil)
	for row := range s.Rows {
		for _, col := range s.AppendOn(nil, row) {
			d.Set(row, int(col), 1)
		}
	}
	for _, e := range s.Extra {
		d.Set(int(e.Row), int(e.Col), d.At(int(e.Row), int(e.Col))+float64(e.Value))
	}
	return d
}

func drawStates(t *rapid.T) (*States, *rand.Rand) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	s := randomStates(random, 1+random.IntN(300), 1+random.IntN(150), rapid.SampledFrom([]float64{0, 0.05, 0.3, 0.6, 1}).Draw(t, "density"))
	for row := range s.Rows {
		if random.IntN(4) == 0 {
			s.Extra = append(s.Extra, Entry{int32(row), random.Int32N(int32(s.Cols)), random.Float32()})
		}
	}
	return s, random
}

func TestProductMatchesGonum(t *testing.T) {
	var space Workspace
	proptest.Check(t, func(t *rapid.T) {
		s, random := drawStates(t)
		weights := randomMatrix(random, s.Cols, 1+random.IntN(70), 1)
		actual := NewMatrix(s.Rows, weights.Cols)
		split := random.IntN(s.Rows)
		for p := range actual.Panels() {
			space.Product(actual.Panel(p)[:split], s, 0, &weights, p, &zeros)
			space.Product(actual.Panel(p)[split:], s, split, &weights, p, &zeros)
		}
		var expected mat.Dense
		expected.Mul(statesToDense(s), toDense(&weights))
		if !mat.EqualApprox(toDense(&actual), &expected, 1e-4) {
			t.Fatalf("%d×%d states times %d columns differ", s.Rows, s.Cols, weights.Cols)
		}
	})
}

// Columns of one sign, with every state on, are the nearest that a sum comes to overflowing.
func TestRoundedProductsAreClose(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	forms := map[productForm]bool{}
	var space Workspace
	for _, c := range []struct {
		rows, cols int
		density    float64
	}{{100, 784, 0.13}, {784, 100, 0.13}, {100, 200, 0.5}, {90, 2100, 0.15}, {40, 1030, 1}, {301, 37, 0.6}, {100, 784, 0.01}} {
		s := randomStates(random, c.rows, c.cols, c.density)
		weights := randomMatrix(random, c.cols, Width-3, 1)
		bias := Ones
		for row := range c.cols {
			*weights.At(row, 0) = 0.7
			*weights.At(row, 16) = -0.7
			*weights.At(row, 1) = -1e-6
			*weights.At(row, 17) = 1e6
		}
		expected := NewMatrix(c.rows, Width)
		actual := NewMatrix(c.rows, Width)
		space.Product(expected.Panel(0), s, 0, &weights, 0, &bias)
		s.MayRound = true
		s.Index()
		forms[s.form] = true
		space.Product(actual.Panel(0)[:7], s, 0, &weights, 0, &bias)
		space.Product(actual.Panel(0)[7:], s, 7, &weights, 0, &bias)
		for row := range c.rows {
			for col := range Width {
				a := float64(*actual.At(row, col))
				b := float64(*expected.At(row, col))
				if !(math.Abs(a-b) < 0.02*(math.Sqrt(c.density*float64(c.cols))+math.Abs(b))) {
					t.Fatalf("%+v: value %d, %d is %v, expected %v", c, row, col, a, b)
				}
			}
		}
	}
	if len(forms) != 3 {
		t.Errorf("only the forms %v were tried", forms)
	}
}

func TestTransposeMatchesGonum(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		s, _ := drawStates(t)
		var transposed States
		transposed.Transpose(s)
		if !mat.Equal(statesToDense(&transposed), statesToDense(s).T()) {
			t.Fatalf("the transpose of %d×%d states differs", s.Rows, s.Cols)
		}
	})
}

func TestKeepingRowsAndColumns(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		m := randomMatrix(random, 1+random.IntN(70), 1+random.IntN(70), 1)
		sampleIndices := func(n int) []int { return slices.Sorted(slices.Values(random.Perm(n)[:1+random.IntN(n)])) }
		rows := sampleIndices(m.Rows)
		cols := sampleIndices(m.Cols)
		expected := NewMatrix(len(rows), len(cols))
		for i, row := range rows {
			for j, col := range cols {
				*expected.At(i, j) = *m.At(row, col)
			}
		}
		m.KeepRows(rows)
		m.KeepCols(cols)
		if !slices.Equal(m.strips, expected.strips) {
			t.Fatalf("kept rows %v and columns %v differ, or their padding is not zero", rows, cols)
		}
	})
}

func newTensor(value Matrix) Tensor {
	first := NewMatrix(value.Rows, value.Cols)
	second := NewMatrix(value.Rows, value.Cols)
	return Tensor{&value, &first, &second}
}

func TestAscendMatchesReferenceAdam(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	tensor := newTensor(NewMatrix(1, 1))
	var value, first, second float64
	for step := 1; step <= 200; step++ {
		g := random.NormFloat64() + 0.3
		tensor.Ascend(Panel{{float32(g)}}, 0, 0, Step{Rate: AdamRate(0.01, step), Precision: 0.5})
		g -= 0.5 * value
		first = 0.9*first + 0.1*g
		second = 0.999*second + 0.001*g*g
		value += 0.01 * first / (1 - math.Pow(0.9, float64(step))) / math.Sqrt(second/(1-math.Pow(0.999, float64(step))))
		assertNear(t, "value", tensor.Value.Row(nil, 0), []float32{float32(value)})
	}
}

func TestIdleMomentsNeverTurnDenormal(t *testing.T) {
	for _, decay := range []float32{0, 0.02} {
		tensor := newTensor(randomMatrix(rand.New(rand.NewPCG(1, 0)), 1, Width, 1))
		tensor.Ascend(Panel{Ones}, 0, 0, Step{})
		for step := range 100_000 {
			tensor.Ascend(Panel{{}}, 0, 0, Step{Rate: 0.01, Decay: decay})
			for _, m := range []*Matrix{tensor.Value, tensor.First, tensor.Second} {
				if x := math.Abs(float64(*m.At(0, step%Width))); x != 0 && x < 0x1p-126 {
					t.Fatalf("with decay %v, step %d holds %v", decay, step, x)
				}
			}
		}
	}
}

func TestCentredUpdateIsTheUpdateOfACentredMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	const (
		examples = 9
		inputs   = gradientRows + 5
	)
	byInput := randomStates(random, inputs, examples, 0.3)
	outputs := randomMatrix(random, examples, 5, 1)
	u := Update{Weight: newTensor(NewMatrix(inputs, 5)), Bias: newTensor(NewMatrix(1, 5)), Inputs: byInput, Step: Step{Rate: 0.1}}
	for range inputs {
		u.Centre = append(u.Centre, random.Float32())
	}
	new(Workspace).Apply(&u, 0, &outputs, 0)

	centred := statesToDense(byInput)
	centred.Apply(func(input, _ int, x float64) float64 { return x - float64(u.Centre[input]) }, centred)
	var gradient mat.Dense
	gradient.Mul(centred, toDense(&outputs))
	if !mat.EqualApprox(toDense(u.Weight.First), &gradient, 1e-4) {
		t.Error("the gradient is not that of centred inputs")
	}
	// At the centre, the outputs move by the bias's own step alone.
	for col := range outputs.Cols {
		output := *u.Bias.Value.At(0, col)
		for input, mean := range u.Centre {
			output += mean * *u.Weight.Value.At(input, col)
		}
		assertNear(t, "output", []float32{output}, []float32{float32(math.Copysign(0.1, mat.Sum(toDense(&outputs).ColView(col))))})
	}
}

func TestDrawsAreUnbiasedAndIndependent(t *testing.T) {
	const (
		rows        = 20_000
		probability = 0.3
	)
	rowKeys := make([]uint32, rows)
	colKeys := new([Width]uint32)
	probabilities := make(Panel, rows)
	for row := range rowKeys {
		rowKeys[row] = uint32(Mix(1, uint64(row)))
		colKeys[row%Width] = uint32(Mix(2, uint64(row%Width)))
		addScaled(&probabilities[row], &Ones, probability)
	}
	var drawn, byUnit States
	drawn.Reset(rows, Width)
	Draw(drawn.Words(0), probabilities, rowKeys, colKeys[:])
	byUnit.Transpose(&drawn)
	for a := range Width {
		for b := range a + 1 {
			expected := probability * probability
			if a == b {
				expected = probability
			}
			if actual := float64(byUnit.CountCommon(a, b)) / rows; math.Abs(actual-expected) > 4.5*math.Sqrt(expected*(1-expected)/rows) {
				t.Errorf("units %d and %d are both on in %.4f of rows, expected %.4f", a, b, actual, expected)
			}
		}
	}
}

func TestPoolThreadsRunEachTaskOnce(t *testing.T) {
	pool := NewPool(4)
	for count := range 300 {
		runs := make([]atomic.Int32, count)
		pool.Run(count, func(_, index int) { runs[index].Add(1) })
		for index := range runs {
			if n := runs[index].Load(); n != 1 {
				t.Fatalf("task %d of %d ran %d times", index, count, n)
			}
		}
	}
}

func TestTotalsOfAWideLayerDoNotOverflow(t *testing.T) {
	const panels = 100
	partials := make([]Partial, panels)
	total := make([]float32, 1)
	Sigmoid(make(Panel, panels), partials, make(Panel, panels), Width)
	Totals(total, partials)
	assertNear(t, "the log-probability of fair coins", total, []float32{-panels * Width * math.Ln2})
}
