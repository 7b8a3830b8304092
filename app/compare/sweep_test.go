package compare

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

func TestListWidths(t *testing.T) {
	for _, c := range []struct {
		maxWidth        int
		truth, expected []int
	}{
		{200, nil, []int{2, 8, 18, 32, 50, 72, 98, 128, 162, 200}},
		{25, []int{5}, []int{1, 2, 3, 4, 5, 6, 9, 12, 16, 20, 25}},
		{3, []int{7}, []int{1, 2, 3}},
	} {
		if actual := listWidths(c.maxWidth, c.truth); !slices.Equal(actual, c.expected) {
			t.Errorf("up to %d: got %v", c.maxWidth, actual)
		}
	}
	if actual := scaleLayers([]int{200, 100, 2}, 20); !slices.Equal(actual, []int{20, 10, 1}) {
		t.Errorf("scaled to %v", actual)
	}
}

func TestSweepFindsTheTruthAndFillsInIncrementally(t *testing.T) {
	sweep := planSweep(t, "truth=2&visible=20&limit=300&layers=6&steps=700&sweep=widths&sizes=6-1-2&folds=2&repeats=2")
	tasks := sweep.Tasks()
	lookup := mustRunAll(t, tasks, 2)
	result := sweep.Result(lookup)
	chosen := result.Chosen()
	if chosen["bic"] != 2 || chosen["gfic"] != 2 || chosen["evidence"] != 2 || chosen["cv"] < 2 || len(chosen) != 7 || result.Main.UnitCount() != 2 {
		t.Errorf("chose %v, and the main run %v", chosen, result.Main.Layers)
	}

	// Two units over 20 columns have 40 weights and 22 biases.
	row := result.Rows[2]
	seeds := collectOutcomes(sweep.candidates[2].seedTasks, lookup)
	folds := collectOutcomes(sweep.candidates[2].foldTasks, lookup)
	fit := seeds[0].TrainLogLikelihood
	if seeds[1].Evidence > seeds[0].Evidence {
		fit = seeds[1].TrainLogLikelihood
	}
	for name, c := range map[string]struct{ actual, expected float64 }{
		"fit": {row.TrainLogLikelihood, fit}, "AIC": {row.AIC, fit - 62.0/300}, "BIC": {row.BIC, fit - 62*math.Log(300)/600},
		"cross-validation": {*row.CV, (folds[0].TestLogLikelihood + folds[1].TestLogLikelihood) / 2},
	} {
		if math.Abs(c.actual-c.expected) > 1e-9 {
			t.Errorf("%s is %v, expected %v", name, c.actual, c.expected)
		}
	}
	band := result.findCurve(trainingFit).Points[2]
	seedFits := []float64{seeds[0].TrainLogLikelihood, seeds[1].TrainLogLikelihood}
	if band.Low != slices.Min(seedFits) || band.High != slices.Max(seedFits) || folds[0].TrainExamples != 150 || !row.Exact {
		t.Errorf("the band is %+v, a fold trains on %d examples, and Exact is %v", band, folds[0].TrainExamples, row.Exact)
	}

	isFinished := map[string]bool{}
	for doneCount, next := range tasks {
		partial := sweep.Result(func(task Task) *Outcome {
			if isFinished[task.Key()] {
				return lookup(task)
			}
			return nil
		})
		_, err := json.Marshal(partial.Chart())
		if err != nil || !strings.Contains(partial.Summary(), "are done") {
			t.Fatalf("after %d tasks: %v, %q", doneCount, err, partial.Summary())
		}
		_, hasChoice := partial.Chosen()["bic"]
		if hasChoice != (doneCount > len(sweep.candidates)) {
			t.Errorf("after %d tasks the choices are %v", doneCount, partial.Chosen())
		}
		isFinished[next.Key()] = true
	}
}

func TestSweepOutcomesDoNotDependOnThreads(t *testing.T) {
	tasks := planSweep(t, "limit=60&layers=3&steps=30&sweep=widths&folds=2&repeats=2").Tasks()
	serial := mustRunAll(t, tasks, 1)
	parallel := mustRunAll(t, tasks, 4)
	for _, task := range tasks {
		if serial(task).Evidence != parallel(task).Evidence || serial(task).TestLogLikelihood != parallel(task).TestLogLikelihood {
			t.Errorf("%s gave %+v and %+v", task.Key(), serial(task), parallel(task))
		}
	}
}

func TestSweepHasOneLayerByDefault(t *testing.T) {
	for query, expected := range map[string][]int{"": {60}, "&layers=60-30": {60, 30}} {
		sweep := planSweep(t, "sweep=widths&folds=off&repeats=1"+query)
		widest := sweep.candidates[len(sweep.candidates)-1].seedTasks[0].Config
		if !slices.Equal(sweep.MainTask().Config.Layers, expected) || !slices.Equal(widest.Layers, expected) {
			t.Errorf("%q runs %s beside %s", query, widest.Key(), sweep.MainTask().Key())
		}
	}
}

func TestEverySizeIsTrainedLikeTheMainRun(t *testing.T) {
	sweep := planSweep(t, "truth=2&visible=12&limit=200&layers=4&batch=20&sweep=widths&sizes=1-2-3&folds=off&repeats=1&references=off")
	result := sweep.Result(mustRunAll(t, sweep.Tasks(), 2))
	for index, row := range result.Rows {
		if row.UnitCount() != index || !row.Exact {
			t.Errorf("width %d gave %+v", index, row.Metrics)
		}
		// A wider network contains a narrower one, so only the prior can cost it a little fit.
		if index > 0 && row.TrainLogLikelihood < result.Rows[index-1].TrainLogLikelihood-0.01 {
			t.Errorf("the training fit falls to %v at width %d", row.TrainLogLikelihood, index)
		}
	}
	fixed := result.Rows[2]
	if result.Main.UnitCount() != 2 || fixed.Steps != result.Main.Steps || math.Abs(fixed.Evidence-result.Main.Evidence) > 0.005 {
		t.Errorf("the main run gave %+v, and its size when fixed %+v", result.Main.Metrics, fixed.Metrics)
	}
}

func TestSweepAroundAModelWithoutUnits(t *testing.T) {
	r, comparison := prepareRun(t, "")
	r.From = run.NewSavedModel(sbn.New(r.Train.Schema, nil))
	comparison.Sweep = run.SweepWidths
	sweep, err := NewSweep(r, comparison)
	assertNoError(t, err)
	if maxSize := sweep.candidates[len(sweep.candidates)-1].size; maxSize != 60 {
		t.Errorf("the largest size is %d", maxSize)
	}
}

func TestExampleCountsStayWithinTheData(t *testing.T) {
	set := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: 2}, Rows: make([]dataset.Row, 1000)}
	config := run.DefaultConfig()
	config.Limit = 400
	r, err := run.Open(config, run.Data{Set: set}, run.OpenOptions{})
	assertNoError(t, err)
	for _, c := range []struct{ sizes, expected []int }{
		{nil, []int{100, 200, 400}},
		{[]int{50, 600, 5000, 50_000}, []int{50, 600, 800}},
	} {
		sweep, err := NewSweep(r, run.Comparison{Sweep: run.SweepExamples, Sizes: c.sizes})
		assertNoError(t, err)
		if !slices.EqualFunc(sweep.candidates, c.expected, func(actual candidate, size int) bool { return actual.size == size }) {
			t.Errorf("sizes %v gave %+v", c.sizes, sweep.candidates)
		}
	}
}

func TestUnderfitSizesAreNamed(t *testing.T) {
	var result SweepResult
	for width, fit := range []float64{-12, -9, -9.001, -8, -8.5, -8.2} {
		result.Rows = append(result.Rows, Row{Metrics: run.Metrics{Layers: []int{width}, TrainExamples: 1000, Exact: true, TrainLogLikelihood: fit, Evidence: fit - 0.1*float64(width)}})
	}
	if sizes := result.listUnderfitSizes(); !slices.Equal(sizes, []string{"4", "5"}) {
		t.Errorf("got %v", sizes)
	}
}

func TestTitleStatesTheTrendThatWasFound(t *testing.T) {
	for expected, unitCounts := range map[string][]int{
		"bigger model": {2, 3, 5}, "smaller model": {4, 3, 3}, "the same size": {3, 3, 3}, "no trend in size": {3, 4, 3}, "number of examples": {2, 3},
	} {
		result := SweepResult{Kind: run.SweepExamples, SizeCount: 3}
		for _, count := range unitCounts {
			result.Rows = append(result.Rows, Row{Metrics: run.Metrics{Layers: []int{count}}})
		}
		if !strings.HasSuffix(result.Title(), expected) {
			t.Errorf("%v has title %q", unitCounts, result.Title())
		}
	}
}

// Without units the integral is over biases only, for which the penalty of ½ ln N each is almost exact.
func TestTinyNetworkHasAMarginalLikelihood(t *testing.T) {
	sweep := planSweep(t, "truth=1&visible=4&limit=200&layers=5&steps=300&sweep=widths&sizes=1-5&folds=off&repeats=1")
	result := sweep.Result(mustRunAll(t, sweep.Tasks(), 2))
	noUnits := result.Rows[0]
	oneUnit := result.Rows[1]
	if 200*math.Abs(*noUnits.Marginal-noUnits.Evidence) > 2 || *oneUnit.Marginal < oneUnit.Evidence || *oneUnit.Marginal > oneUnit.TrainLogLikelihood {
		t.Errorf("no units: %v against %v; one unit: %v against %v", *noUnits.Marginal, noUnits.Evidence, *oneUnit.Marginal, oneUnit.Evidence)
	}
	if result.Rows[2].Marginal != nil || result.Chosen()["marginal"] != 1 {
		t.Errorf("five units have %v, and the choices are %v", result.Rows[2].Marginal, result.Chosen())
	}
}
