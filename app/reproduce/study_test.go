package reproduce

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

func newSmallStudy(t *testing.T, dataSeed uint64, runDirectory string) *Study {
	t.Helper()
	set, _, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{4}, Examples: 300, Seed: dataSeed})
	if err != nil {
		t.Fatal(err)
	}
	train, heldOut := set.Split(0.4, 1)
	valid, test := heldOut.Split(0.5, 1)
	return &Study{
		Train: train, Valid: valid, Test: test, Options: fabia.Options{Steps: 200, Seed: 1},
		SeedCount: 2, SkipVariant: true, RunDirectory: runDirectory, Log: t.Logf,
	}
}

func mustCompare(t *testing.T, study *Study) comparison {
	t.Helper()
	c, err := study.compareMethods([]int{8})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFindBestRateReachesPeakFromEitherSide(t *testing.T) {
	for _, peak := range []float64{0.00025, 0.001, 0.008} {
		rate, err := findBestRate(0.001, func(rate float64) (float64, error) { return -math.Abs(math.Log(rate / peak)), nil })
		if err != nil || rate != peak {
			t.Errorf("got rate %g and error %v, expected %g", rate, err, peak)
		}
	}
}

func TestNVILRateBeatsBothNeighborsOnValidationSet(t *testing.T) {
	study := newSmallStudy(t, 1, "")
	c := mustCompare(t, study)
	if c.nvil.steps != c.published.steps || len(c.nvil.runs) != 2 || c.nvil.runs[1].Config.Seed != 2 {
		t.Errorf("NVIL has %d runs of %d steps, expected seeds 1 and 2 with %d", len(c.nvil.runs), c.nvil.steps, c.published.steps)
	}
	for _, factor := range []float64{0.5, 2} {
		config := c.nvil.getConfig()
		config.Rate *= factor
		neighbor, err := study.train(config)
		if err != nil {
			t.Fatal(err)
		}
		if best := c.nvil.runs[0]; neighbor.lastPoint().ValidScore > best.lastPoint().ValidScore {
			t.Errorf("%s scores higher than the chosen %s", config, best.Config)
		}
	}
}

// The runs are synthetic records, so that the result does not depend on this machine's timing.
func TestEqualTimeComparisonChoosesItsOwnStepsAndRate(t *testing.T) {
	study := newSmallStudy(t, 1, "")
	study.SeedCount = 1
	config, err := study.resolveConfig(fabia.FABIA2017, []int{8})
	if err != nil {
		t.Fatal(err)
	}
	addRun := func(method fabia.Method, rateFactor, secondsPerStep, halfwayScore, finalScore float64) {
		record := &runRecord{Config: config, Curve: []curvePoint{
			{Step: 100, CPUSeconds: 100 * secondsPerStep, ValidScore: halfwayScore},
			{Step: 200, CPUSeconds: 200 * secondsPerStep, ValidScore: finalScore},
		}}
		record.Config.Method = method
		record.Config.Rate *= rateFactor
		study.finishedRuns = append(study.finishedRuns, record)
	}
	addRun(fabia.FABIA2017, 1, 0.4, -20, -10)
	addRun(fabia.NVIL, 0.5, 1, -30, -15)
	addRun(fabia.NVIL, 1, 1, -20, -10)
	addRun(fabia.NVIL, 2, 1, -15, -12)
	addRun(fabia.NVIL, 4, 1, -18, -18)
	c := mustCompare(t, study)
	if c.nvil.getConfig().Rate != config.Rate || c.nvilEqualTime.getConfig().Rate != 2*config.Rate || c.nvilEqualTime.steps != 100 {
		t.Errorf("got %s at equal steps, and %s after %d steps at equal time", c.nvil.getConfig(), c.nvilEqualTime.getConfig(), c.nvilEqualTime.steps)
	}
}

func TestRunDirectoryIsReusedOnlyForTheSameData(t *testing.T) {
	directory := t.TempDir()
	original := mustCompare(t, newSmallStudy(t, 1, directory))
	if reloaded := mustCompare(t, newSmallStudy(t, 1, directory)); !reflect.DeepEqual(reloaded, original) {
		t.Error("the second study did not return the stored runs")
	}
	other := mustCompare(t, newSmallStudy(t, 2, directory))
	if other.published.summarize(getTestELBO) == original.published.summarize(getTestELBO) {
		t.Error("a study of other data returned the stored runs")
	}
}

func TestDamagedRunRecordIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	if err := os.WriteFile(path, []byte(`{"curve": [`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := readRecord(path); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got error %v, expected one that names %s", err, path)
	}
}

func TestEstimatesPropagateStandardErrors(t *testing.T) {
	for expected, actual := range map[string]estimate{
		"2.00 ± 1.00": newEstimate([]float64{1, 3}),
		"7.00":        newEstimate([]float64{7}),
		"6.00 ± 5.00": estimate{10, 3}.subtract(estimate{4, 4}),
		"2.00 ± 0.10": estimate{200, 6}.divide(estimate{100, 4}),
	} {
		if actual.format(2) != expected {
			t.Errorf("got %s, expected %s", actual.format(2), expected)
		}
	}
}

func TestPatternsMatchUpToSign(t *testing.T) {
	model := sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: 4}, []int{1})
	model.Gen[0].Weight.SetRow(0, []float32{-2, -2, 2, 2})
	if count := countMatchedPatterns([][]float32{{1, 1, -1, -1}, {1, -1, 1, -1}}, model); count != 1 {
		t.Errorf("matched %d patterns, expected 1", count)
	}
}
