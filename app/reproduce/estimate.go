package reproduce

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/internal/prose"
)

// An estimate is a mean over seeds and its standard error, which is NaN for one seed.
type estimate struct{ mean, standardError float64 }

func newEstimate(values []float64) estimate {
	mean, deviation := stat.MeanStdDev(values, nil)
	return estimate{mean, stat.StdErr(deviation, float64(len(values)))}
}

// subtract returns e − other, for independent runs.
func (e estimate) subtract(other estimate) estimate {
	return estimate{e.mean - other.mean, math.Hypot(e.standardError, other.standardError)}
}

// divide returns e / other for independent runs, with its error to first order.
func (e estimate) divide(other estimate) estimate {
	ratio := e.mean / other.mean
	return estimate{ratio, math.Abs(ratio) * math.Hypot(e.standardError/e.mean, other.standardError/other.mean)}
}

func (e estimate) format(decimals int) string {
	if math.IsNaN(e.standardError) {
		return fmt.Sprintf("%.*f", decimals, e.mean)
	}
	return fmt.Sprintf("%.*f ± %.*f", decimals, e.mean, decimals, e.standardError)
}

// A metric extracts one number from a run and the point at which its group is read.
type metric func(*runRecord, curvePoint) float64

func getCPUSeconds(_ *runRecord, point curvePoint) float64 { return point.CPUSeconds }
func getStep(_ *runRecord, point curvePoint) float64       { return float64(point.Step) }
func getTestScore(_ *runRecord, point curvePoint) float64  { return point.TestScore }
func getUnitCount(_ *runRecord, point curvePoint) float64  { return float64(prose.Sum(point.Layers)) }
func getTestELBO(run *runRecord, _ curvePoint) float64     { return run.TestELBO }
func getTrainELBO(run *runRecord, _ curvePoint) float64    { return run.TrainELBO }
func getPerplexity(run *runRecord, _ curvePoint) float64   { return run.Perplexity }

func getLogLikelihood(run *runRecord, _ curvePoint) float64     { return run.LogLikelihood }
func getGeneralizationGap(run *runRecord, _ curvePoint) float64 { return run.TrainELBO - run.TestELBO }
func getTestMilliseconds(run *runRecord, _ curvePoint) float64  { return 1000 * run.TestSeconds }

// getWidth returns the metric of the width of the hidden layer at index, which is 0 once that layer is removed.
func getWidth(index int) metric {
	return func(_ *runRecord, point curvePoint) float64 {
		if index >= len(point.Layers) {
			return 0
		}
		return float64(point.Layers[index])
	}
}

func (g runGroup) summarize(get metric) estimate {
	var values []float64
	for _, run := range g.runs {
		values = append(values, get(run, run.pointAt(g.steps)))
	}
	return newEstimate(values)
}

// formatMeanWidths returns each layer's rounded mean width, without the layers for which that is 0.
func (g runGroup) formatMeanWidths() string {
	var widths []int
	for index := range g.getConfig().Layers {
		widths = append(widths, int(math.Round(g.summarize(getWidth(index)).mean)))
	}
	return prose.FormatWidths(slices.DeleteFunc(widths, func(width int) bool { return width == 0 }))
}

// getConfig returns the config of the first seed.
func (g runGroup) getConfig() runConfig { return g.runs[0].Config }
