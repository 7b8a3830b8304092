package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/fabialab/app/render"
	"example.com/fabialab/app/run"
)

// A Criterion is one way to score a size.
type Criterion struct {
	// Key is its identifier in JSON, and Name its label in a chart.
	Key, Name string
	Color     render.ColorName
	lineStyle render.LineStyle
	heading   string
	// score returns a row's value and band, or nil if the row has none.
	score func(Row) *Point
}

// Dashed criteria measure fit alone. Solid ones include a complexity penalty.
var (
	trainingFit = Criterion{"train", "training fit", render.Muted, render.Dashed, "Training log-likelihood",
		scoreSeeds(func(m run.Metrics) float64 { return m.TrainLogLikelihood })}
	testFit            = Criterion{"test", "test fit", render.PaletteColor(0), render.Dashed, "Test log-likelihood", scoreTest}
	crossValidation    = Criterion{"cv", "cross-validation", render.PaletteColor(2), render.Dashed, "Cross-validation", scoreFolds}
	aic                = Criterion{"aic", "AIC", render.PaletteColor(3), render.Solid, "AIC", scoreSeeds(func(m run.Metrics) float64 { return m.AIC })}
	bic                = Criterion{"bic", "BIC", render.PaletteColor(5), render.Solid, "BIC", scoreSeeds(func(m run.Metrics) float64 { return m.BIC })}
	gfic               = Criterion{"gfic", "gFIC", render.PaletteColor(4), render.Solid, "gFIC", scoreSeeds(func(m run.Metrics) float64 { return m.GFIC })}
	evidence           = Criterion{"evidence", "evidence", render.PaletteColor(1), render.Solid, "Evidence", scoreSeeds(func(m run.Metrics) float64 { return m.Evidence })}
	marginalLikelihood = Criterion{"marginal", "marginal likelihood", render.Foreground, render.Solid, "Marginal likelihood", scoreMarginal}
	unitCount          = Criterion{Color: render.PaletteColor(0), score: scoreSeeds(func(m run.Metrics) float64 { return float64(m.UnitCount()) })}
)

// scoreSeeds returns a score function whose band is the range of a metric over the seeds.
func scoreSeeds(getMetric func(run.Metrics) float64) func(Row) *Point {
	return func(row Row) *Point {
		point := newInterval(getMetric(row.Metrics), 0)
		for _, outcome := range row.seedOutcomes {
			point.Low = min(point.Low, getMetric(outcome.Metrics))
			point.High = max(point.High, getMetric(outcome.Metrics))
		}
		return point
	}
}

func scoreTest(row Row) *Point {
	if row.TestExamples == 0 {
		return nil
	}
	return scoreSeeds(func(m run.Metrics) float64 { return m.TestLogLikelihood })(row)
}

func scoreFolds(row Row) *Point {
	if row.CV == nil {
		return nil
	}
	return newInterval(*row.CV, 0)
}

func scoreMarginal(row Row) *Point {
	if row.Marginal == nil {
		return nil
	}
	return newInterval(*row.Marginal, 2**row.MarginalError)
}

func newInterval(value, margin float64) *Point {
	return &Point{Value: value, Low: value - margin, High: value + margin}
}

// A Curve is a criterion as a function of size.
type Curve struct {
	Criterion
	Points []Point
	// Best is the maximum, or nil until every size has a score.
	Best *Point
}

// A Point is a curve's value at one size, with the limits of its band.
type Point struct {
	Size             int
	Value, Low, High float64
}

// countScoredSizes returns how many sizes will have a score under the criterion.
func (s *Sweep) countScoredSizes(criterion Criterion) int {
	count := 0
	for _, c := range s.candidates {
		switch {
		case criterion.Key == crossValidation.Key && c.foldTasks == nil:
		case criterion.Key == marginalLikelihood.Key && c.marginalTask == nil:
		case criterion.Key == testFit.Key && !s.hasTest:
		default:
			count++
		}
	}
	return count
}

func (s *Sweep) buildCurves(rows []Row) []Curve {
	var curves []Curve
	if s.kind == run.SweepExamples {
		for _, criterion := range []Criterion{trainingFit, testFit, evidence} {
			if s.countScoredSizes(criterion) > 0 {
				curves = append(curves, criterion.buildCurve(rows, countExamples))
			}
		}
		return curves
	}
	for _, criterion := range []Criterion{trainingFit, aic, bic, gfic, evidence, marginalLikelihood, crossValidation, testFit} {
		sizeCount := s.countScoredSizes(criterion)
		if sizeCount < 2 {
			continue
		}
		curve := criterion.buildCurve(rows, Row.UnitCount)
		if len(curve.Points) == sizeCount {
			curve.Best = new(findMax(curve.Points))
		}
		curves = append(curves, curve)
	}
	return curves
}

func countExamples(row Row) int { return row.TrainExamples }

func (c Criterion) buildCurve(rows []Row, getSize func(Row) int) Curve {
	curve := Curve{Criterion: c}
	for _, row := range rows {
		if point := c.score(row); point != nil {
			point.Size = getSize(row)
			curve.Points = append(curve.Points, *point)
		}
	}
	return curve
}

// findMax returns the highest point. A tie goes to the first, which has the smaller size.
func findMax(points []Point) Point {
	return slices.MaxFunc(points, func(a, b Point) int { return cmp.Compare(a.Value, b.Value) })
}

func (r SweepResult) findCurve(criterion Criterion) Curve {
	return r.Curves[slices.IndexFunc(r.Curves, func(curve Curve) bool { return curve.Key == criterion.Key })]
}

// Chosen returns the unit count that each complete curve chooses, by Criterion.Key.
func (r SweepResult) Chosen() map[string]int {
	chosen := map[string]int{}
	for _, curve := range r.Curves {
		if curve.Best != nil {
			chosen[curve.Key] = curve.Best.Size
		}
	}
	return chosen
}

// DescribeChoices returns Chosen as a sentence, or "" if it is empty.
func (r SweepResult) DescribeChoices() string {
	var choices []string
	for _, curve := range r.Curves {
		if curve.Best != nil {
			choices = append(choices, fmt.Sprint(curve.Best.Size, " by ", curve.Name))
		}
	}
	if choices == nil {
		return ""
	}
	return "Units chosen: " + strings.Join(choices, ", ") + "."
}
