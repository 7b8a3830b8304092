package fabia

import (
	"math"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/schedule"
)

// A Method is a training algorithm.
type Method string

const (
	// FABIA uses each unit's exact flip gain as its gradient, and chooses the size by the evidence.
	FABIA Method = "fabia"
	// FABIA2017 is the published method: NVIL plus the penalty of the minibatch gFIC.
	FABIA2017 Method = "fabia-2017"
	// NVIL is the baseline of Mnih and Gregor (2014). It removes nothing.
	NVIL Method = "nvil"
)

// Prunes reports whether the method ever removes units.
func (m Method) Prunes() bool { return algorithms[m] != nil && algorithms[m].minActivity > 0 }

// An algorithm holds everything in which the methods differ.
type algorithm struct {
	estimator estimator
	schedule  schedule.Schedule
	// minActivity is the mean activation below which a unit is removed. Zero disables pruning.
	minActivity float32
	// removesAlwaysOn also removes a unit whose mean activation is within minActivity of 1.
	removesAlwaysOn bool
	// shrinkageRewind is the fraction of the schedule to which a change of shrinkage rewinds it. Zero disables that.
	shrinkageRewind float64
	// defaultPrior replaces a Prior of Auto: Auto for the sparse prior, or Off.
	defaultPrior float64
	// centersInputs subtracts the running mean from the inputs of both networks, and starts units at sparseBias.
	centersInputs bool

	getDefaultSteps func(schema dataset.Schema, exampleCount, batch int) int
	getDefaultRate  func(schema dataset.Schema, layers []int, steps int) float64
}

var algorithms = map[Method]*algorithm{FABIA: &fabiaAlgorithm, FABIA2017: &fabia2017Algorithm, NVIL: &nvilAlgorithm}

var fabiaAlgorithm = algorithm{
	estimator:       flipGains{},
	schedule:        schedule.Annealed{},
	minActivity:     1e-4,
	shrinkageRewind: 0.5,
	defaultPrior:    Auto,
	centersInputs:   true,
	getDefaultSteps: func(_ dataset.Schema, exampleCount, batch int) int {
		return max(minDefaultSteps, getEpochSteps(exampleCount, batch))
	},
	getDefaultRate: getFABIARate,
}

const minDefaultSteps = 2500

// getEpochSteps returns the steps of 25 epochs, capped at 20,000 but at least one epoch.
func getEpochSteps(exampleCount, batch int) int {
	epoch := exampleCount / max(1, batch)
	return max(min(25*epoch, 20_000), epoch)
}

// getFABIARate is higher for narrow data, whose weights are larger, and lower for a long run,
// which gains from less noise, and for word counts, whose gradients are steeper.
func getFABIARate(schema dataset.Schema, _ []int, steps int) float64 {
	const (
		mnistRate    = 0.025
		mnistColumns = 784
		maxRate      = 0.05
	)
	rate := min(maxRate, mnistRate*max(1, math.Pow(mnistColumns/float64(schema.Columns), 0.25)))
	rate *= min(1, math.Cbrt(minDefaultSteps/float64(steps)))
	if schema.Kind == dataset.Counts {
		rate /= 2
	}
	return max(1, math.Round(rate*1e4)) / 1e4
}
