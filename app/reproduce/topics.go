package reproduce

import (
	"slices"

	"example.com/fabialab/app/render"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
)

// Table 1 starts from topicDepth layers of topicWidth units.
const (
	topicDepth = 3
	topicWidth = 400
)

// A6Widths are the fixed widths that figure A6 adds to Table 1, widest first.
var A6Widths = []int{200, 100, 50, 25}

// MakeTopics makes Table 1 and, given narrower widths for NVIL, also figure A6: perplexity against the first layer's width.
func (s *Study) MakeTopics(narrowerWidths []int) (Result, error) {
	c, err := s.compareMethods(slices.Repeat([]int{topicWidth}, topicDepth))
	if err != nil {
		return Result{}, err
	}
	var table prose.Table
	table.AddRow("Method|Rate|Steps|CPU s|Size|Units|Perplexity|Test ms|Ratio at equal steps|Ratio at equal time")
	for _, group := range c.listGroups() {
		addTopicRow(&table, group, c)
	}
	result := Result{Table: table, Tables: map[string]prose.Table{"Table1": table}}
	if len(narrowerWidths) == 0 {
		return result, nil
	}

	fixedWidthGroups := []runGroup{c.nvil}
	for _, width := range narrowerWidths {
		config, err := s.resolveConfig(fabia.FABIA2017, slices.Repeat([]int{width}, topicDepth))
		if err != nil {
			return Result{}, err
		}
		// The best rate keeps its ratio to the default rate, which follows the width.
		config.Rate *= c.nvil.getConfig().Rate / c.published.getConfig().Rate
		config.Method = fabia.NVIL
		group, err := s.runSeeds(config, 1)
		if err != nil {
			return Result{}, err
		}
		addTopicRow(&table, group, c)
		fixedWidthGroups = append(fixedWidthGroups, group)
	}
	result.Table = table
	result.Tables["A6"] = table
	result.Charts = map[string][][]render.Chart{"A6": {{buildWidthChart(c, fixedWidthGroups)}}}
	return result, nil
}

func addTopicRow(table *prose.Table, group runGroup, c comparison) {
	config := group.getConfig()
	format := func(get metric, decimals int) string { return group.summarize(get).format(decimals) }
	ratioAtEqualSteps := ""
	ratioAtEqualTime := ""
	if config.Method == fabia.FABIA2017 {
		ratioAtEqualSteps = group.summarize(getPerplexity).divide(c.nvil.summarize(getPerplexity)).format(3)
		ratioAtEqualTime = group.summarize(getTestScore).divide(c.nvilEqualTime.summarize(getTestScore)).format(3)
	}
	table.AddRow("%s|%g|%d|%s|%s|%s|%s|%s|%s|%s", group.getMethodName(), config.Rate, config.Steps, format(getCPUSeconds, 1),
		group.formatMeanWidths(), format(getUnitCount, 0), format(getPerplexity, 0), format(getTestMilliseconds, 0),
		ratioAtEqualSteps, ratioAtEqualTime)
}

func buildWidthChart(c comparison, fixedWidthGroups []runGroup) render.Chart {
	chart := render.Chart{
		Title: "From three layers",
		X:     render.Axis{Title: "Width of the first layer", FromZero: true},
		Y:     render.Axis{Title: "Test perplexity (lower is better)"},
	}
	for _, group := range c.listGroups() {
		series := group.newSeries()
		if group.getConfig().Method == fabia.NVIL {
			series.Name += " at fixed widths"
			series.MarkerSize = 6
			for _, fixed := range fixedWidthGroups {
				series.AddPoint(fixed.summarize(getWidth(0)).mean, fixed.summarize(getPerplexity).mean)
			}
		} else {
			series.LineStyle = render.NoLine
			series.MarkerSize = 11
			addEstimate(&series, group.summarize(getWidth(0)).mean, group.summarize(getPerplexity))
		}
		chart.Series = append(chart.Series, series)
	}
	return chart
}
