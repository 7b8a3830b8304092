package reproduce

import (
	"fmt"
	"math"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/prose"
)

// Starts holds the starting layers of figures A1 to A5.
var Starts = map[string][][]int{
	"A1": {{200}},
	"A2": {{500}},
	"A3": {{200, 200}},
	"A4": {{500, 500}},
	"A5": {{200, 200, 200}, {500, 500, 500}},
}

// MakeCurves makes one of figures A1 to A5: the test ELBO against steps and CPU time, and the size against steps.
func (s *Study) MakeCurves(figure string) (Result, error) {
	var summary, points prose.Table
	summary.AddRow("Start|Method|Rate|Steps|CPU s|End|Units|Training ELBO|Test ELBO|Gap|Log-likelihood|Test ms|s to NVIL's ELBO|Lead at equal steps|Lead at equal time")
	points.AddRow("start|method|step|cpu_seconds|units|test_bound|seed")
	var chartRows [][]render.Chart
	for _, start := range Starts[figure] {
		c, err := s.compareMethods(start)
		if err != nil {
			return Result{}, err
		}
		for _, group := range c.listGroups() {
			addSummaryRow(&summary, group, c)
			addCurveRows(&points, group)
		}
		chartRows = append(chartRows, buildCurveCharts(c))
	}
	return Result{
		Table:  summary,
		Tables: map[string]prose.Table{figure: points, figure + "-summary": summary},
		Charts: map[string][][]render.Chart{figure: chartRows},
	}, nil
}

func addSummaryRow(table *prose.Table, group runGroup, c comparison) {
	config := group.getConfig()
	format := func(get metric, decimals int) string { return group.summarize(get).format(decimals) }
	leadAtEqualSteps := ""
	leadAtEqualTime := ""
	if config.Method == c.published.getConfig().Method {
		score := group.summarize(getTestScore)
		leadAtEqualSteps = score.subtract(c.nvil.summarize(getTestScore)).format(1)
		leadAtEqualTime = score.subtract(c.nvilEqualTime.summarize(getTestScore)).format(1)
	}
	table.AddRow("%s|%s|%g|%d|%s|%s|%s|%s|%s|%s|%s|%s|%s|%s|%s",
		prose.FormatWidths(config.Layers), group.getMethodName(), config.Rate, config.Steps, format(getCPUSeconds, 1),
		group.formatMeanWidths(), format(getUnitCount, 0), format(getTrainELBO, 1), format(getTestELBO, 1),
		format(getGeneralizationGap, 1), format(getLogLikelihood, 1), format(getTestMilliseconds, 0),
		group.formatTimeToScore(c.nvil.summarize(getTestScore).mean), leadAtEqualSteps, leadAtEqualTime)
}

func addCurveRows(table *prose.Table, group runGroup) {
	for _, run := range group.runs {
		for _, point := range run.Curve {
			table.AddRow("%s|%s|%d|%.3f|%d|%.2f|%d", prose.FormatWidths(run.Config.Layers), group.getMethodName(),
				point.Step, point.CPUSeconds, prose.Sum(point.Layers), point.TestScore, run.Config.Seed)
		}
	}
}

// listPrefixes returns g as read at each point of its curve.
func (g runGroup) listPrefixes() []runGroup {
	var prefixes []runGroup
	for _, point := range g.runs[0].Curve {
		prefixes = append(prefixes, runGroup{g.runs, point.Step})
	}
	return prefixes
}

// formatTimeToScore returns the CPU seconds after which the mean curve first reached score.
func (g runGroup) formatTimeToScore(score float64) string {
	for _, prefix := range g.listPrefixes() {
		if prefix.summarize(getTestScore).mean >= score {
			return fmt.Sprintf("%.1f", prefix.summarize(getCPUSeconds).mean)
		}
	}
	return "never"
}

func buildCurveCharts(c comparison) []render.Chart {
	// The first points lie far below the rest, and would flatten the differences that matter.
	prefixes := c.nvil.listPrefixes()
	minScore := prefixes[len(prefixes)/6].summarize(getTestScore).mean
	maxScore := math.Inf(-1)
	for _, group := range c.listGroups() {
		finalScore := group.summarize(getTestScore).mean
		minScore = min(minScore, finalScore-2)
		maxScore = max(maxScore, finalScore)
	}
	scoreAxis := render.Axis{Title: "Test ELBO (nats)", Min: minScore, Max: maxScore + (maxScore-minScore)/10}
	stepAxis := render.Axis{Title: "Steps", FromZero: true}
	buildChart := func(xAxis, yAxis render.Axis, x, y metric) render.Chart {
		chart := render.Chart{Title: "From " + prose.FormatWidths(c.nvil.getConfig().Layers), X: xAxis, Y: yAxis}
		for _, group := range c.listGroups() {
			series := group.newSeries()
			for _, prefix := range group.listPrefixes() {
				addEstimate(&series, prefix.summarize(x).mean, prefix.summarize(y))
			}
			chart.Series = append(chart.Series, series)
		}
		return chart
	}
	return []render.Chart{
		buildChart(stepAxis, scoreAxis, getStep, getTestScore),
		buildChart(render.Axis{Title: "CPU seconds", FromZero: true}, scoreAxis, getCPUSeconds, getTestScore),
		buildChart(stepAxis, render.Axis{Title: "Hidden units", FromZero: true}, getStep, getUnitCount),
	}
}
