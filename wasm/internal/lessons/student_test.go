// Package lessons_test runs the experiments of our lessons on the page's engine, and asserts the claims in their text.
package lessons_test

import (
	"fmt"
	"testing"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/wasm/internal/labtest"
	"example.com/fabialab/wasm/internal/wire"
)

// A lessonRunner works through a file of lessons with one seed, and trains no run twice.
type lessonRunner struct {
	*labtest.Client
	course     *lesson.Course
	seed       int
	runCache   map[string]runResult
	sweepCache map[string]wire.Comparison
}

// An runResult is a run's last frame, with its strongest unit inspected.
type runResult struct {
	wire.Frame
	query    string
	units    int
	evidence float64
}

func (e runResult) String() string {
	return fmt.Sprintf("{%d units, train %.2f, test %.2f, gap %.2f, evidence %.2f}", e.units, e.TrainBound, e.TestBound, *e.Gap, e.evidence)
}

func (e runResult) likelihood() float64 { return e.TestBound + *e.Gap }

func newLessonRunner(t testing.TB, source []byte, seed int) *lessonRunner {
	t.Helper()
	course, err := lesson.Compile("lessons.md", source)
	if err != nil {
		t.Fatal(err)
	}
	return &lessonRunner{labtest.New(t, ""), course, seed, map[string]runResult{}, map[string]wire.Comparison{}}
}

// openExperiment opens an experiment, paused. Further options override its own.
func (s *lessonRunner) openExperiment(name string, overrides ...string) {
	s.Helper()
	e, ok := s.course.Experiments[name]
	if !ok {
		s.Fatal("there is no experiment ", name)
	}
	query := fmt.Sprintf("seed=%d&%s&autoplay=0&speed=max", s.seed, e.Query)
	for _, option := range overrides {
		query += "&" + option
	}
	s.Open(query)
}

// runRace returns how each run of an experiment ends.
func (s *lessonRunner) runRace(name string, overrides ...string) (results []runResult) {
	s.Helper()
	s.openExperiment(name, overrides...)
	for _, job := range s.State.Runs {
		e, known := s.runCache[job.Query]
		if !known {
			s.Open(job.Query + "&lesson=1&speed=max")
			s.PlayToEnd()
			s.Request("inspect", "strongest")
			e.Frame = s.Frame(0)
			e.query = job.Query
			e.evidence = e.TrainBound - e.Complexity
			for _, layer := range e.Layers {
				e.units += len(layer.IDs)
			}
			s.runCache[job.Query] = e
			s.Logf("%s: %v", job.Query, e)
		}
		results = append(results, e)
	}
	return results
}

func (s *lessonRunner) runExperiment(name string, overrides ...string) runResult {
	s.Helper()
	return s.runRace(name, overrides...)[0]
}

// runSweep returns an experiment's finished sweep, without the folds, of which no lesson says how they come out.
func (s *lessonRunner) runSweep(name string) wire.Comparison {
	s.Helper()
	s.openExperiment(name, "folds=off")
	comparison, known := s.sweepCache[s.State.Query]
	if !known {
		s.PlayToEnd()
		comparison = *s.Queue.Comparison
		s.sweepCache[s.State.Query] = comparison
		s.Logf("%s chooses %v, at %v", name, comparison.Chosen, comparison.Best)
	}
	return comparison
}

// assertClaim fails the test unless something that a lesson says holds.
func (s *lessonRunner) assertClaim(holds bool, description string, figures ...any) {
	s.Helper()
	if !holds {
		s.Errorf("claim does not hold: %s: %+v", description, figures)
	}
}
