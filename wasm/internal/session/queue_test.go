package session_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
	"example.com/fabialab/wasm/internal/wire"
)

const tinySweepQuery = "data=synthetic&visible=12&limit=60&steps=20&batch=10&sweep=widths&sizes=2-5&folds=2&repeats=2"

func TestASweepGivesTheCommandLinesFiguresAndTheirTable(t *testing.T) {
	c := openRun(t, tinySweepQuery)
	end := c.PlayToEnd()
	actual := c.Queue.Comparison

	l, err := link.Parse(tinySweepQuery)
	if err != nil {
		t.Fatal(err)
	}
	open := func(config run.Config) (*run.Run, error) { return run.Open(config, run.Data{}, run.OpenOptions{}) }
	r, err := open(l.Config)
	if err != nil || compare.PrepareSweep(r, l.Comparison) != nil {
		t.Fatal(err)
	}
	sweep, _ := compare.NewSweep(r, l.Comparison)
	lookup, err := compare.RunAll(t.Context(), sweep.Tasks(), 2, open, func(compare.Finished) {})
	expected := sweep.Result(lookup)
	if err != nil || !reflect.DeepEqual(actual.Charts["bench"].Series, expected.Chart().Series) || !maps.Equal(actual.Chosen, expected.Chosen()) || end.Score.Evidence != expected.Main.Evidence {
		t.Errorf("%v: the page draws\n%+v, and the command line\n%+v", err, actual.Charts["bench"], expected.Chart())
	}
	if !actual.Complete || actual.Total != 2 || actual.Scores[1].Units != 5 || *actual.Scores[1].CV != *expected.Rows[2].CV || !strings.Contains(actual.Summary, "One FABIA run") {
		t.Errorf("got %+v", actual)
	}

	table := c.Request("table", map[string]any{"runs": []any{map[string]any{"name": "FABIA", "curve": end.Curve}}, "sweep": actual.Scores}).Data
	lines := strings.Split(strings.TrimSpace(string(table)), "\n")
	if len(lines) != 1+len(end.Curve)+2 || !strings.HasSuffix(lines[0], "evidence,aic,bic,cv,marginal,layer_1") || !strings.HasSuffix(lines[1], ",25,,,,,,,,25") {
		t.Errorf("the table is\n%s", table)
	}
}

func TestChoicesFromOtherExamplesStayInViewAndAreNotTrainedAgain(t *testing.T) {
	c := openRun(t, tinySweepQuery)
	c.PlayToEnd()
	few := c.Queue.Comparison.Chosen
	c.Choose("limit", "300")
	samples := c.Queue.Comparison.Choices.Samples
	if samples[0].Examples != 60 || !maps.Equal(samples[0].Chosen, few) || !samples[2].Present || len(samples[2].Chosen) > 0 {
		t.Errorf("the table holds %+v", samples)
	}
	c.Choose("limit", "60")
	if !c.Queue.Comparison.Complete {
		t.Errorf("on coming back, %s", c.Queue.Comparison.Summary)
	}
	c.Choose("seed", "5")
	if slices.ContainsFunc(c.Queue.Comparison.Choices.Samples, func(s wire.Sample) bool { return len(s.Chosen) > 0 }) {
		t.Error("other data shows the old choices")
	}
}

func TestASweepNamesItsRunAndKeepsASecret(t *testing.T) {
	c := openRun(t, "data=shapes&secret=1&method=nvil&limit=40&layers=3&steps=5&sweep=widths&folds=off&repeats=1")
	c.PlayToEnd()
	if comparison := c.Queue.Comparison; !strings.Contains(comparison.Summary, "One NVIL run") || comparison.Charts["bench"].ReferenceLines != nil {
		t.Errorf("%q, with the marks %v", comparison.Summary, comparison.Charts["bench"].ReferenceLines)
	}
}

func TestRepeatsGoOnFromAFinishedRunAndCanKeepTheBest(t *testing.T) {
	c := openRun(t, "data=synthetic&limit=60&layers=3&steps=20&batch=10")
	c.PlayToEnd()
	c.Dispatch(wire.Intent{Kind: wire.Enter, Mode: "trust"})
	if c.IsNewRun || !c.Queue.IsRunning || c.Queue.Unfinished != 10 {
		t.Fatalf("%d runs are pending", c.Queue.Unfinished)
	}
	first := c.WaitUntilIdle()
	if c.Queue.Comparison.Repeats.Better == nil { // the first seed is the best already
		c.Dispatch(wire.Intent{Kind: wire.Set, Values: map[string]*string{"seed": new("2"), "split": new("1")}})
		first = c.PlayToEnd()
	}
	better := map[string]*string{}
	for name, value := range c.Queue.Comparison.Repeats.Better {
		better[name] = &value
	}
	c.Dispatch(wire.Intent{Kind: wire.Set, Values: better})
	if comparison := c.Queue.Comparison; !comparison.Complete || comparison.Repeats.Better != nil || c.PlayToEnd().TestBound == first.TestBound || c.Frame(0).Baseline != first.Baseline {
		t.Errorf("at %s: %+v", c.State.Query, comparison)
	}
}

func TestTheHeatMapFollowsTheRunOnShow(t *testing.T) {
	c := openRunOn(t, newLabelledSet(1), "limit=60&layers=4&steps=40&batch=10&shrinkage=0&repeats=1&heatmap=fields")
	c.PlayToEnd()
	cells := func() string { return fmt.Sprint(c.Queue.Comparison.Charts["heatmap"].Cells) }
	atEnd := cells()
	c.Seek(7)
	if cells() == atEnd || !strings.HasSuffix(c.Queue.Comparison.Heatmap.Caption, "At step 7.") {
		t.Errorf("after a rewind: %s", c.Queue.Comparison.Heatmap.Caption)
	}
	c.Choose("heatmap", "labels")
	if file := string(c.Request("heatmap", nil).Data); !strings.HasPrefix(file, "unit,secret0,secret1") || strings.Count(file, "\n") != 1+4 {
		t.Errorf("the file is\n%s", file)
	}
}

func TestATablesResultIsComparedWithTheOtherFamilies(t *testing.T) {
	const query = "data=synthetic&truth=3&visible=12&limit=500&layers=6&batch=20"
	c := openRun(t, query)
	if c.Queue.Families != nil || c.HasJob() {
		t.Errorf("at step 0 the queue is %+v", c.Queue)
	}
	c.PlayToEnd()
	r, trainer := trainDirectly(t, query)
	metrics, err := r.Measure(trainer)
	if err != nil {
		t.Fatal(err)
	}
	references, err := compare.FitReferences(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	score, err := compare.ScoreNetwork(t.Context(), r, trainer.Model(), metrics)
	if err != nil {
		t.Fatal(err)
	}
	expected := compare.NewFamilies(references, score)
	if actual := c.Queue.Families; actual == nil || actual.Diagnosis != expected.Diagnosis.Text || !reflect.DeepEqual(actual.Table, [][]string(expected.Table())) {
		t.Fatalf("the page says %+v, and the command line %+v", actual, expected)
	}
	model := c.exportModel()
	c.Seek(10)
	if c.Queue.Families != nil {
		t.Error("the diagnosis outlived a rewind")
	}
	if err := c.dropFiles(nil, []byte(model)); err != nil {
		t.Fatal(err)
	}
	c.WaitUntilIdle()
	if c.Queue.Families == nil {
		t.Error("a saved model has no diagnosis")
	}
	off := openRun(t, query+"&references=off")
	off.PlayToEnd()
	if off.Queue.Families != nil {
		t.Error("references=off still gave a diagnosis")
	}
}
