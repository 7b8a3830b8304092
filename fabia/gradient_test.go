package fabia

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/schedule"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/sbn"
)

const (
	gradientBatch   = 500
	gradientBatches = 200
)

// newFrozenTrainer returns a trainer of c's model on copies of its example, with no prior.
func newFrozenTrainer(t *testing.T, c exact.Case, method Method) *Trainer {
	t.Helper()
	data := &dataset.Set{Schema: c.Model.Schema, Rows: slices.Repeat([]dataset.Row{c.Example}, gradientBatch)}
	trainer, err := Continue(c.Model, data, Options{Method: method, Batch: gradientBatch, Prior: Off})
	if err != nil {
		t.Fatal(err)
	}
	trainer.Model().Means = c.Model.Means
	return trainer
}

// gradients returns, by tensor, each parameter's gradient an example in each of many batches.
// At rate 0 the model stays, and Adam's first moment, cleared before the step, is the gradient.
// The centring of inputs is undone, and so is NVIL's division by the signal's deviation.
func sampleGradients(t *testing.T, trainer *Trainer, p schedule.Plan) map[string][][]float64 {
	t.Helper()
	s := trainer.learner.state
	draws := map[string][][]float64{}
	for number := range gradientBatches + 20 {
		s.adam = engine.NewAdam(s.model.Schema, s.model.Widths())
		p.Step = number + 1
		if err := trainer.learner.learnBatch(p, 1, 2, p.Step); err != nil {
			t.Fatal(err)
		}
		s.Step++
		if number < 20 {
			continue // the running means are still converging
		}
		for l := range s.Layers {
			if trainer.learner.algorithm.centersInputs {
				undoCentering(s.adam.First.Rec[l], trainer.learner.getLayerMeans(l))
			}
			if trainer.learner.algorithm.centersInputs {
				undoCentering(s.adam.First.Gen[l], trainer.learner.getLayerMeans(l+1))
			}
		}
		for name, tensor := range s.adam.First.Tensors() {
			scale := 1.0 / gradientBatch
			if trainer.learner.options.Method != FABIA && strings.HasPrefix(name, "rec.") {
				scale *= max(1, math.Sqrt(float64(s.Layers[name[len("rec.")]-'0'].SignalVariance)))
			}
			if draws[name] == nil {
				draws[name] = make([][]float64, tensor.Rows*tensor.Cols)
			}
			for i := range draws[name] {
				draws[name][i] = append(draws[name][i], scale*float64(*tensor.At(i/tensor.Cols, i%tensor.Cols)))
			}
		}
	}
	return draws
}

func undoCentering(gradient *engine.Affine, centre []float32) {
	for row, mean := range centre {
		for col := range gradient.Weight.Cols {
			*gradient.Weight.At(row, col) += mean * *gradient.Bias.At(0, col)
		}
	}
}

// estimateDerivative is a finite difference of objective by parameter i of a tensor.
func estimateDerivative(tensor sbn.Matrix, i int, objective func() float64) float64 {
	_, cols := tensor.Dims()
	parameter := tensor.At(i/cols, i%cols)
	value := *parameter
	defer func() { *parameter = value }()
	return fd.Derivative(func(x float64) float64 {
		*parameter = float32(x)
		return objective()
	}, float64(value), &fd.Settings{Formula: fd.Central, Step: 1.0 / 256})
}

func checkUnbiased(t *testing.T, c exact.Case, draws map[string][][]float64, objective func() float64) {
	t.Helper()
	for name, tensor := range c.Model.Tensors() {
		for i, values := range draws[name] {
			mean, deviation := stat.MeanStdDev(values, nil)
			expected := estimateDerivative(tensor, i, objective)
			tolerance := 5*stat.StdErr(deviation, gradientBatches) + 2e-3
			if !(math.Abs(mean-expected) <= tolerance) {
				t.Errorf("%s[%d]: the mean gradient is %.4f, expected %.4f ± %.4f", name, i, mean, expected, tolerance)
			}
		}
	}
}

func TestGradientsAreUnbiased(t *testing.T) {
	for _, method := range []Method{FABIA, FABIA2017, NVIL} {
		for _, c := range exact.ListCases() {
			t.Run(string(method)+"/"+c.Name, func(t *testing.T) {
				draws := sampleGradients(t, newFrozenTrainer(t, c, method), schedule.Plan{ExactFlips: true})
				checkUnbiased(t, c, draws, func() float64 { return exact.ComputeELBO(c.Model, c.Example) })
			})
		}
	}
}

// Before its final phase, FABIA follows a flip upwards to first order only. That is exact for the top
// layer. Below it, with weights of deviation 1, the error is under a third of the gradient's length.
func TestFirstOrderGainIsClose(t *testing.T) {
	for _, c := range exact.ListCases() {
		if c.Model.Depth() == 0 {
			continue
		}
		draws := sampleGradients(t, newFrozenTrainer(t, c, FABIA), schedule.Plan{})
		var squaredError, squaredLength float64
		for name, tensor := range c.Model.Tensors() {
			if !strings.HasPrefix(name, "rec.") {
				continue
			}
			for i, values := range draws[name] {
				expected := estimateDerivative(tensor, i, func() float64 { return exact.ComputeELBO(c.Model, c.Example) })
				squaredError += math.Pow(stat.Mean(values, nil)-expected, 2)
				squaredLength += expected * expected
			}
		}
		limit := 1.0 / 3
		if c.Model.Depth() == 1 {
			limit = 0.02
		}
		if relative := math.Sqrt(squaredError / squaredLength); !(relative < limit) {
			t.Errorf("%s: the relative error is %.3f, expected under %.3f", c.Name, relative, limit)
		}
	}
}

func TestShrinkageFollowsTheGradientOfGFIC(t *testing.T) {
	const penaltyScale = 100
	c := exact.ListCases()[1]
	checkUnbiased(t, c, sampleGradients(t, newFrozenTrainer(t, c, FABIA), schedule.Plan{PenaltyScales: [sbn.MaxLayers + 1]float64{1: penaltyScale}}), func() float64 {
		gfic := exact.ComputeELBO(c.Model, c.Example)
		for unit := range c.Model.Width(1) {
			count := gradientBatch * exact.ComputeRecognitionMean(c.Model, c.Example, func(s exact.State) float64 { return s.Hidden[0][unit] })
			gfic -= penaltyScale * float64(c.Model.Width(0)) / 2 * math.Log(count) / gradientBatch
		}
		return gfic
	})
}

func TestScoreMatchesEnumeration(t *testing.T) {
	const (
		examples  = 40_000
		precision = 2
	)
	for _, c := range exact.ListCases() {
		m := c.Model.Clone()
		data := &dataset.Set{Schema: c.Model.Schema, Rows: slices.Repeat([]dataset.Row{c.Example}, examples)}
		trainer, err := Continue(m, data, Options{Prior: precision})
		if err != nil {
			t.Fatal(err)
		}
		trainer.Model().Means = m.Means
		actual, err := trainer.Score(0)
		if err != nil {
			t.Fatal(err)
		}
		gfic, evidence := enumeratePenalties(c, examples, precision)
		for name, pair := range map[string][2]float64{
			"bound":                  {actual.Bound, exact.ComputeELBO(m, c.Example)},
			"log-likelihood":         {actual.LogLikelihood, exact.ComputeLogLikelihood(m, c.Example)},
			"gFIC's penalty":         {examples * (actual.Bound - actual.GFIC), gfic},
			"the evidence's penalty": {examples * (actual.Complexity), evidence},
		} {
			if !(math.Abs(pair[0]/pair[1]-1) < 0.01) {
				t.Errorf("%s: %s is %.3f, expected %.3f", c.Name, name, pair[0], pair[1])
			}
		}
	}
}

func enumeratePenalties(c exact.Case, examples, precision float64) (gfic, evidence float64) {
	m := c.Model
	for layer := range m.Depth() + 1 {
		gfic += float64(m.Width(layer)) * math.Log(examples) / 2
	}
	for _, group := range m.Schema.Groups() { // a field has one free bias less than it has levels
		columns := 1
		if group.Type == dataset.CategoryField {
			columns = group.Levels
		}
		gfic += float64(group.Levels-1-columns) * math.Log(examples) / 2
	}
	evidence = gfic
	for l := range m.Depth() {
		for unit := range m.Width(l + 1) {
			gfic += float64(m.Width(l)) / 2 * math.Log(examples*exact.ComputeRecognitionMean(m, c.Example, func(s exact.State) float64 { return s.Hidden[l][unit] }))
			for below := range m.Width(l) {
				fisher := examples * exact.ComputePosteriorMean(m, c.Example, func(s exact.State) float64 { return s.Hidden[l][unit] * s.Variance[l][below] })
				evidence += math.Log1p(fisher/precision)/2 + precision/2*math.Pow(float64(*m.Gen[l].Weight.At(unit, below)), 2)
			}
		}
	}
	return gfic, evidence
}
