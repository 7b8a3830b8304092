//go:build go1.27 && goexperiment.simd

package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func drawPanel(random *rand.Rand, stripCount int, deviation float64) Panel {
	panel := make(Panel, stripCount)
	values := Flatten(panel)
	for i := range values {
		values[i] = float32(deviation * random.NormFloat64())
	}
	return panel
}

// assertDenseFormsAgree runs both forms of a kernel, each on its own copy of a panel, and compares the copies.
func assertDenseFormsAgree(t *testing.T, name string, initial Panel, vectorForm, plainForm func(Panel)) {
	t.Helper()
	actual := slices.Clone(initial)
	expected := slices.Clone(initial)
	vectorForm(actual)
	plainForm(expected)
	for i, value := range Flatten(expected) {
		if difference := math.Abs(float64(Flatten(actual)[i] - value)); !(difference <= 2e-4*(1+math.Abs(float64(value)))) {
			t.Fatalf("%s: value %d is %v, expected %v", name, i, Flatten(actual)[i], value)
		}
	}
}

func TestDenseKernelsMatchPlain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, count := range []int{1, 2, 5} {
		short := drawPanel(random, count, 1)
		long := drawPanel(random, 1<<count+count, 8)
		coefficients := Coefficients{Values: Flatten(drawPanel(random, len(long), 1)), OuterStride: 3, InnerStride: 2}
		assertDenseFormsAgree(t, "AddProduct", long,
			func(p Panel) { AddProduct(p, coefficients, short) }, func(p Panel) { plainAddProduct(p, coefficients, short) })
		runDots := func(addDots func(*DotSums, Panel, Panel)) func(Panel) {
			return func(p Panel) {
				var sums DotSums
				sums.Reset(len(short) * len(long))
				addDots(&sums, short, long)
				addDots(&sums, short, long)
				sums.Reduce(Flatten(p)[:len(short)*len(long)-1], 1)
			}
		}
		assertDenseFormsAgree(t, "AddDots", long, runDots(AddDots), runDots(plainAddDots))
		assertDenseFormsAgree(t, "SoftmaxLanes", long,
			func(p Panel) { SoftmaxLanes(p[1:], &short[0], &p[0]) }, func(p Panel) { plainSoftmaxLanes(p[1:], &short[0], &p[0]) })
		assertDenseFormsAgree(t, "Softplus", long,
			func(p Panel) { Softplus(p[:count], p[count:]) }, func(p Panel) { plainSoftplus(p[:count], p[count:]) })
		assertDenseFormsAgree(t, "SumSubsets", long, func(p Panel) { SumSubsets(p, short) }, func(p Panel) { plainSumSubsets(p, short) })
		assertDenseFormsAgree(t, "FoldSubsets", long,
			func(p Panel) { FoldSubsets(p[:count], p[count:]) }, func(p Panel) { plainFoldSubsets(p[:count], p[count:]) })
		indices := []int32{int32(count - 1), 0, 0}
		assertDenseFormsAgree(t, "MultiplyStrips", long,
			func(p Panel) { MultiplyStrips(p[:3], short, indices) }, func(p Panel) { plainMultiplyStrips(p[:3], short, indices) })
		assertDenseFormsAgree(t, "Exponentiate", long, func(p Panel) { Exponentiate(p, long) }, func(p Panel) { plainExponentiate(p, long) })
	}
}

func TestGibbsKernelsMatchPlain(t *testing.T) {
	const stripCount = 30
	random := rand.New(rand.NewPCG(1, 1))
	probabilities := drawPanel(random, stripCount, 2)
	odds := make(Panel, stripCount)
	plainExponentiate(odds, probabilities)
	fields := Fields{BinaryRuns: []StripRange{{0, 17}, {20, 21}}, Softmaxes: []StripRange{{17, 20}, {25, 30}}}
	for _, run := range fields.BinaryRuns {
		plainSoftplus(probabilities[run.First:run.End], make(Panel, stripCount))
	}
	for _, levels := range fields.Softmaxes {
		plainSoftmaxLanes(probabilities[levels.First:levels.End], &Ones, &Strip{})
	}
	flip := Flip{On: random.Uint32(), FieldsPerLog: 7}
	for range stripCount {
		weight := 2 * random.NormFloat64()
		flip.Up = append(flip.Up, float32(math.Exp(weight)))
		flip.Down = append(flip.Down, float32(math.Exp(-weight)))
	}
	assertDenseFormsAgree(t, "SumLogRatios", odds[:1],
		func(p Panel) { SumLogRatios(&p[0], probabilities, &fields, &flip) },
		func(p Panel) { plainSumLogRatios(&p[0], probabilities, &fields, &flip) })
	runFlip := func(applyFlip func(Panel, *Fields, *Flip, uint32)) func(Panel) {
		return func(p Panel) {
			fields.Odds = p[stripCount:]
			applyFlip(p, &fields, &flip, 0x8000_5a31)
		}
	}
	assertDenseFormsAgree(t, "ApplyFlip", slices.Concat(probabilities, odds), runFlip(ApplyFlip), runFlip(plainApplyFlip))
}
