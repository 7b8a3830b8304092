package replay_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/question"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/wasm/internal/labtest"
	"example.com/fabialab/wasm/internal/replay"
	"example.com/fabialab/wasm/internal/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func getNoFile(name string) ([]byte, error) { return nil, errors.New(name + " is missing") }

func TestReplayEqualsAWatchedRun(t *testing.T) {
	const small = "data=synthetic&visible=8&truth=2&limit=100&steps=200&layers=3&seed=5&speed=50"
	seen := map[string]string{}
	for _, query := range []string{
		small + "&race=layers:2",
		small + "&changes=100:shrinkage:2",
		small + "&prior=0.1&sweep=widths&sizes=1-2&repeats=1&folds=2",
		"data=shapes&secret=1&limit=100&steps=100&layers=4",
	} {
		client := labtest.New(t, "")
		client.Dispatch(wire.Intent{Kind: wire.Experiment, Query: query, Lesson: 1})
		if strings.Contains(query, "secret") {
			client.Choose("guess", "6")
		}
		client.Seek(70)
		client.PlayToEnd()
		actual := replay.Run(query, getNoFile)
		if actual.RunKey != client.State.RunKey || len(actual.Runs) != len(client.State.Runs) {
			t.Fatalf("%s gives %+v, expected the run key %s", query, actual, client.State.RunKey)
		}
		for index, readings := range actual.Runs {
			maps.Copy(seen, readings)
			for _, name := range lesson.ReproducibleReadings {
				if expected := client.Frame(index).Readings[name]; readings[name] != expected {
					t.Errorf("%s: %s is %q, expected %q", query, name, readings[name], expected)
				}
			}
		}
	}
	if missing := slices.DeleteFunc(slices.Clone(lesson.ReproducibleReadings), func(name string) bool { return seen[name] != "" }); len(missing) > 0 {
		t.Errorf("no replay has the readings %v", missing)
	}
	if failure := replay.Run("data=mnist", getNoFile).Error; !strings.Contains(failure, "mnist is missing") {
		t.Errorf("without its data the error is %q", failure)
	}
}

func TestExampleHomeworkClaims(t *testing.T) { checkExampleHomework(t, 1) }

// BenchmarkStudyExampleHomework checks the example's claims for a class of students.
func BenchmarkStudyExampleHomework(b *testing.B) { checkExampleHomework(b, 60) }

func checkExampleHomework(t testing.TB, seedCount int) {
	course := must(lesson.Compile("homework.md", must(os.ReadFile("../../../examples/homework.md"))))
	survey := must(read.Path("../../../examples/survey.csv", read.Options{InMemory: true}))
	client := labtest.New(t, "data="+run.PackData)
	client.AddFile(run.PackData, must(packed.Encode(survey.Set, nil)))
	play := func(name string, seed int) wire.Frame {
		query := strings.Replace(course.Experiments[name].Query, "seed=student", fmt.Sprint("seed=", seed), 1)
		client.Dispatch(wire.Intent{Kind: wire.Experiment, Query: query + "&speed=max&references=off", Lesson: 1})
		return client.PlayToEnd()
	}
	getReading := func(frame wire.Frame, name string) float64 { return must(question.ParseNumber(frame.Readings[name])) }
	free := play("free", 0)
	single := play("single", 0)
	few := play("few", 0)
	for seed := 1; seed <= seedCount; seed++ {
		pruned := play("pruned", seed)
		const explainedColumnCount = 13
		for claim, isTrue := range map[string]bool{
			"three causes are found":                  pruned.Readings["layers"] == "3",
			"no unit explains the last two questions": !slices.ContainsFunc(pruned.Layers[0].Links, func(link wire.Link) bool { return link.To >= explainedColumnCount }),
			"the evidence prefers the pruned network": getReading(pruned, "evidence") > max(getReading(free, "evidence"), getReading(single, "evidence")),
			"one unit underfits":                      single.TestBound+1 < pruned.TestBound,
			"ten units gain nothing":                  math.Abs(free.TestBound-pruned.TestBound) < 0.15,
			"15 students cannot pay for all three":    getReading(few, "units") < 3,
		} {
			if !isTrue {
				t.Errorf("seed %d: it is false that %s: pruned %s; few %s; free %s", seed, claim, pruned.Summary, few.Summary, free.Summary)
			}
		}
	}
}
