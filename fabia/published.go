package fabia

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/schedule"
	"example.com/fabialab/internal/engine"
)

// fabia2017Algorithm is NVIL plus the gradient of the penalty in formula A1; see schedule.Published.
// A unit whose state is constant, off or on, adds nothing to the ELBO, so its removal can only raise A1.
var fabia2017Algorithm = algorithm{
	estimator:       scoreFunction{},
	schedule:        schedule.Published{},
	minActivity:     1e-3,
	removesAlwaysOn: true,
	defaultPrior:    Off,
	getDefaultSteps: getPublishedSteps,
	getDefaultRate:  getScoreFunctionRate,
}

var nvilAlgorithm = algorithm{
	estimator:    scoreFunction{},
	schedule:     schedule.Constant{},
	defaultPrior: Off,
	getDefaultSteps: func(schema dataset.Schema, exampleCount, batch int) int {
		return max(minDefaultSteps, min(1_000_000/schema.Columns, 10_000), getEpochSteps(exampleCount, batch))
	},
	getDefaultRate: getScoreFunctionRate,
}

const (
	// The default length of fabia-2017 lies within these limits, unless one epoch is longer.
	minPublishedSteps = 5000
	maxPublishedSteps = 30_000
)

// getPublishedSteps returns enough steps to fit the data and to prune every layer, and at least one epoch.
// Fitting takes fewer steps on a large vocabulary. The penalty per example is M/2N for M columns
// and N examples, so the steps that pruning takes grow with N/M.
func getPublishedSteps(schema dataset.Schema, exampleCount, batch int) int {
	fittingSteps := min(15_000, 20_000_000/schema.Columns)
	pruningSteps := int(min(maxPublishedSteps, 500*float64(exampleCount)/float64(schema.Columns)))
	return max(minPublishedSteps, fittingSteps, pruningSteps, exampleCount/batch)
}

// getScoreFunctionRate scales the rate that suits MNIST from 200 units a layer. The rate is constant,
// so a longer run needs a lower one. Adam moves all of a unit's weights by about the rate, so more inputs do too.
func getScoreFunctionRate(schema dataset.Schema, layers []int, steps int) float64 {
	const (
		mnistRate    = 0.0022
		mnistColumns = 784
		mnistWidth   = 200
		maxRate      = 0.02
	)
	maxWidth := slices.Max(append([]int{1}, layers...))
	rate := mnistRate * math.Sqrt(maxPublishedSteps/float64(max(steps, minPublishedSteps)))
	rate *= math.Sqrt(mnistWidth / float64(maxWidth))
	rate *= math.Pow(mnistColumns/float64(schema.Columns), 0.25)
	return max(1, math.Round(min(rate, maxRate)*1e4)) / 1e4
}

// scoreFunction is NVIL's estimator (Mnih and Gregor 2014): (h − q) times the layer's learning signal,
// which is the part of the ELBO that depends on its states. To reduce the variance, a baseline's prediction
// and the running mean are subtracted from the signal, and it is divided by its running deviation.
// The penalty belongs to the same objective, so its analytic gradient is divided by the same deviation.
type scoreFunction struct{}

// The settings of Mnih and Gregor (2014).
const (
	baselineUnitCount = 100
	signalMomentum    = 0.8
)

func (scoreFunction) initLayer(layer *layerState, inputCount int, random *rand.Rand) {
	layer.baseline = engine.NewBaseline(inputCount, baselineUnitCount, initialDeviation, random)
}

func (scoreFunction) setGradient(l *learner, _ schedule.Plan, layer int, penalties []float32) {
	const updateWeight = 1 - signalMomentum
	state := l.state.layer(layer)
	signal := state.baseline.Predict(l.batch, layer-1)
	rowCount := float32(len(signal))
	var mean, squares float32
	for row, predicted := range signal {
		signal[row] = l.batch.ELBO(row, layer-1) - predicted
		mean += signal[row] / rowCount
	}
	for _, value := range signal {
		squares += (value - mean) * (value - mean)
	}
	if l.state.Step == 0 {
		state.SignalMean = mean
	}
	state.SignalMean += updateWeight * (mean - state.SignalMean)
	state.SignalVariance += updateWeight * (squares/max(1, rowCount-1) - state.SignalVariance)
	deviation := max(1, float32(math.Sqrt(float64(state.SignalVariance))))
	for row := range signal {
		signal[row] = (signal[row] - state.SignalMean) / deviation
	}
	for unit := range penalties {
		penalties[unit] /= deviation
	}
	l.batch.ScoreGradient(layer, signal, penalties)
	l.updater.AddBaseline(state.baseline, signal)
}
