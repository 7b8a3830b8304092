// Package queue schedules the runs of a sweep or of repeats on background workers, and describes their results.
// It caches every outcome, so no run is trained twice.
package queue

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
	"example.com/fabialab/family"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

// maxWorkers limits memory, since each worker holds a copy of the examples.
const maxWorkers = 6

// A comparison is a *compare.Sweep or a *compare.Repeats.
type comparison interface {
	MainTask() compare.Task
	Tasks() []compare.Task
}

// A Plan is the comparison that an address asks for around the main run. The zero value has none.
type Plan struct {
	comparison comparison
	page       link.Page
	files      wire.Files
	// jobs holds every task but the main one, the most urgent first.
	jobs []*wire.Job
	// referencesTask fits the other model families once the main run has its result. It may be nil.
	referencesTask *compare.Task
}

// A task is the content of a wire.Job.
type task struct {
	DataFile string
	Compare  compare.Task
	// Model, if set, is a model file to score on the examples of Compare, which is then not run.
	Model []byte
}

// An outcome is the result of a task. Network is set for a task with a Model.
type outcome struct {
	compare.Outcome
	Network *family.Score
}

// NewPlan plans the comparison that page asks for around r, whose files are files.
func NewPlan(r *run.Run, page link.Page, files wire.Files) (*Plan, error) {
	plan := &Plan{page: page, files: files}
	if err := plan.planReferences(r); err != nil {
		return nil, err
	}
	main := *r
	if page.IsGuessing() {
		main.Examples.Truth = nil
	}
	switch {
	case page.Sweep != run.NoSweep:
		sweep, err := compare.NewSweep(&main, page.Comparison)
		if err != nil {
			return nil, err
		}
		plan.comparison = sweep
	case page.Repeats > 0:
		plan.comparison = compare.NewRepeats(&main, page.Repeats)
	default:
		return plan, nil
	}
	for _, t := range plan.comparison.Tasks()[1:] {
		job, err := plan.newJob(plan.getJobID(t.Key()), task{Compare: t})
		if err != nil {
			return nil, err
		}
		plan.jobs = append(plan.jobs, job)
	}
	return plan, nil
}

func (p *Plan) newJob(id string, t task) (*wire.Job, error) {
	t.DataFile = p.files.Data
	encoded, err := json.Marshal(t)
	return &wire.Job{ID: id, Task: encoded}, err
}

func (p *Plan) getJobID(taskKey string) string { return p.files.Data + " " + taskKey }

// getMainID includes the model, because a run from a saved model is not the one that its settings would give.
func (p *Plan) getMainID() string { return p.files.Model + p.getJobID(p.comparison.MainTask().Key()) }

// Perform runs a job to its end, and returns the outcome. It yields to no request, so it is for a background worker.
func Perform(job wire.Job, getData func(fileName string) (run.Data, error)) (any, error) {
	var t task
	if err := json.Unmarshal(job.Task, &t); err != nil {
		return nil, err
	}
	data, err := getData(t.DataFile)
	if err != nil {
		return nil, err
	}
	open := func(config run.Config) (*run.Run, error) {
		return run.Open(config, data, run.OpenOptions{Limits: run.BrowserLimits})
	}
	if t.Model != nil {
		score, err := scoreNetwork(t, open)
		return outcome{Network: score}, err
	}
	finished, err := t.Compare.Run(context.Background(), open)
	return outcome{Outcome: finished.Outcome}, err
}

// A Queue holds the outcomes so far, and which worker has which job.
type Queue struct {
	coreCount int
	plan      *Plan
	isPaused  bool
	// outcomes is keyed by job ID. It holds nil for a job that failed, until the next new run.
	outcomes map[string]*outcome
	workers  []*wire.Job
	choices  choiceHistory
	heatmap  heatmapCache

	// described is the last result of Describe, and describedKey is all that it depends on.
	described    *wire.Queue
	describedKey descriptionKey
}

type descriptionKey struct {
	plan                         *Plan
	hasResult, isDone, isRunning bool
	outcomeCount                 int
	heatmap                      heatmapKey
}

// New returns an empty queue for a machine with coreCount cores.
func New(coreCount int) *Queue {
	return &Queue{coreCount: coreCount, plan: new(Plan), outcomes: map[string]*outcome{}, choices: choiceHistory{}}
}

// SetPlan replaces the plan. A new main run also resumes the queue and retries the failed jobs.
func (q *Queue) SetPlan(plan *Plan, isNewRun bool) {
	q.plan = plan
	if isNewRun {
		q.isPaused = false
		maps.DeleteFunc(q.outcomes, func(_ string, o *outcome) bool { return o == nil })
	}
}

// SetPaused stops or resumes the background work.
func (q *Queue) SetPaused(isPaused bool) { q.isPaused = isPaused }

// Finish stores a worker's result.
func (q *Queue) Finish(result wire.JobResult) error {
	var decoded *outcome
	err := json.Unmarshal(result.Outcome, &decoded)
	q.outcomes[result.ID] = decoded
	return err
}

// Describe assigns the workers, and returns the queue for the page. s is the state of the main run, which main plays.
// The pointer is that of the previous call if nothing has changed.
func (q *Queue) Describe(main *player.Player, s *player.State) (*wire.Queue, error) {
	if err := q.measureMainRun(main, s); err != nil {
		return nil, err
	}
	playback := main.GetPlayback()
	isDone := playback.Status == wire.Done
	isRunning := !q.isPaused && (playback.Status == wire.Running || isDone)
	key := descriptionKey{q.plan, s.Likelihood != nil, isDone, isRunning, len(q.outcomes), newHeatmapKey(q.plan, playback, s)}
	if key == q.describedKey {
		return q.described, nil
	}
	pending := q.listUnfinished(q.plan.jobs...)
	families, familyJobs, err := q.describeFamilies(main.Run(), s)
	if err != nil {
		return nil, err
	}
	described := &wire.Queue{Unfinished: len(pending), IsRunning: isRunning && len(pending) > 0, Families: families}
	switch planned := q.plan.comparison.(type) {
	case *compare.Sweep:
		result := planned.Result(q.newLookup())
		described.Comparison = q.describeSweep(result, main.Run())
		if result.Families != nil {
			described.Families = newFamilies(result.Families)
			described.Comparison.Charts["families"] = result.Families.Chart()
		}
	case *compare.Repeats:
		described.Comparison = q.describeRepeats(planned.Result(q.newLookup(), main.Run().Seed), main.Run(), s, key.heatmap)
	}
	if !isRunning && len(pending) > 0 {
		described.Comparison.Summary += " Press Play for the rest."
		pending = nil
	}
	q.assignWorkers(append(familyJobs, pending...), isDone)
	described.Workers = q.workers
	q.described = described
	q.describedKey = key
	return described, nil
}

// assignWorkers leaves each worker on its job if that is still pending, and gives the idle ones the next jobs.
func (q *Queue) assignWorkers(pending []*wire.Job, isMainDone bool) {
	workerCount := q.coreCount
	if !isMainDone {
		workerCount-- // the main run has a core
	}
	workers := make([]*wire.Job, min(max(workerCount, 1), maxWorkers))
	for i, job := range q.workers[:min(len(workers), len(q.workers))] {
		index := slices.IndexFunc(pending, func(other *wire.Job) bool { return job != nil && other.ID == job.ID })
		if index >= 0 {
			workers[i] = job
			pending = slices.Delete(pending, index, index+1)
		}
	}
	for i := range workers {
		if workers[i] == nil && len(pending) > 0 {
			workers[i] = pending[0]
			pending = pending[1:]
		}
	}
	q.workers = workers
}

// measureMainRun stores the outcome of the main run once it is done.
func (q *Queue) measureMainRun(main *player.Player, s *player.State) error {
	trainer := main.GetFinishedTrainer()
	if q.plan.comparison == nil || trainer == nil || q.outcomes[q.plan.getMainID()] != nil {
		return nil
	}
	measured, err := q.plan.comparison.MainTask().Measure(context.Background(), main.Run(), trainer)
	if err != nil {
		return err
	}
	measured.Seconds = s.TrainSeconds // the trainer's own time includes replays
	q.outcomes[q.plan.getMainID()] = &outcome{Outcome: measured}
	return nil
}

func (q *Queue) newLookup() compare.Lookup {
	mainKey := q.plan.comparison.MainTask().Key()
	mainID := q.plan.getMainID()
	return func(t compare.Task) *compare.Outcome {
		id := mainID
		if key := t.Key(); key != mainKey {
			id = q.plan.getJobID(key)
		}
		if q.outcomes[id] == nil {
			return nil
		}
		return &q.outcomes[id].Outcome
	}
}

func (q *Queue) listUnfinished(jobs ...*wire.Job) []*wire.Job {
	return slices.DeleteFunc(slices.Clone(jobs), func(job *wire.Job) bool {
		_, isFinished := q.outcomes[job.ID]
		return isFinished
	})
}
