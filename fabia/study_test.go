package fabia_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	"example.com/fabialab/fabia"
)

// Seeds below 2,100 were used for tuning.
var (
	studyFirstSeed = flag.Uint64("study.first", 2100, "the seed of BenchmarkStudyRandomTruths' first case")
	studyCaseCount = flag.Int("study.cases", 300, "the number of counted cases in BenchmarkStudyRandomTruths")
)

// listSlices returns the name of the case's slice along each dimension.
func (c studyCase) listSlices() []string {
	formatRange := func(name string, value float64, limits ...float64) string {
		index := slices.IndexFunc(limits[1:], func(limit float64) bool { return value <= limit })
		return fmt.Sprintf("%s %g to %g", name, limits[index], limits[index+1])
	}
	return []string{
		formatRange("causes", float64(c.layers[0]), 1, 3, 10, 30),
		formatRange("columns", float64(c.columnCount), 10, 50, 200, 1000),
		formatRange("rows", float64(c.rowCount), 200, 1000, 10_000, 50_000),
		formatRange("deviation", c.deviation, 1, 2.5, 4),
		formatRange("missing", c.missingFraction, 0, 0, 0.25, 0.5),
		"priors " + c.priors, "fields " + c.fieldType, fmt.Sprint("density ", c.density), fmt.Sprint("layers ", len(c.layers)),
	}
}

// run reports whether a default run ends at the true widths, and whether the case counts: a miss
// counts only if the criterion prefers the true widths to their neighbours, when the fit starts at the truth.
func (c studyCase) run(t testing.TB) (isExact, isCounted bool) {
	t.Helper()
	data, truth := c.generate()
	widths := runTraining(t, data, fabia.Options{Seed: c.seed}).Model().Widths()
	isExact = slices.Equal(widths, c.layers)
	isCounted = isExact || slices.Equal(searchFromTruth(t, data, truth), c.layers)
	if testing.Verbose() {
		t.Logf("%v: ends at %v, exact %v, counted %v, slices %q", c, widths, isExact, isCounted, c.listSlices())
	}
	return isExact, isCounted
}

// BenchmarkStudyRandomTruths requires the exact widths in 95% of random cases, and in 85% of each slice of them.
func BenchmarkStudyRandomTruths(b *testing.B) {
	for b.Loop() {
		exactCounts := map[string]float64{}
		totals := map[string]float64{}
		for seed := *studyFirstSeed; int(totals["all"]) < *studyCaseCount; seed++ {
			c := drawStudyCase(seed)
			isExact, isCounted := c.run(b)
			for _, name := range append(c.listSlices(), "all") {
				if isCounted {
					totals[name]++
				}
				if isExact {
					exactCounts[name]++
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(totals)) {
			threshold := 0.85
			if name == "all" {
				threshold = 0.95
			}
			report := b.Logf
			if exactCounts[name] < threshold*totals[name] {
				report = b.Errorf
			}
			report("%s: %.0f of %.0f are exact (threshold %.0f%%)", name, exactCounts[name], totals[name], 100*threshold)
		}
		b.ReportMetric(exactCounts["all"], "exact")
	}
}
