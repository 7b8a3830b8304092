// Package compare plans and summarizes sets of runs: a sweep of sizes under each model selection criterion,
// and repeats of one run from several seeds.
//
// A comparison lists its tasks. A [Task] depends only on the data, so a front end may run tasks in any order
// and on any thread, and cache each [Outcome] under the task's key. A comparison can be summarized at any time
// from the outcomes that a [Lookup] has.
package compare

import (
	"context"
	"fmt"
	"math"

	"example.com/fabialab/app/marginal"
	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
	"example.com/fabialab/family"
)

// A Task is one run to train and measure. It survives a JSON round trip.
type Task struct {
	Kind   TaskKind   `json:"kind"`
	Config run.Config `json:"config"`
	// A FoldTask holds out the part with index Fold of FoldCount parts.
	Fold      int `json:"fold"`
	FoldCount int `json:"foldCount"`
	// ScoresFamily makes a ScoreTask set Outcome.Family.
	ScoresFamily bool `json:"scoresFamily"`

	// configKey caches Config.Key, because summaries look every task up several times.
	configKey string
}

func newTask(kind TaskKind, c run.Config) Task {
	return Task{Kind: kind, Config: c, configKey: c.Key()}
}

// A TaskKind says what a task measures besides the metrics.
type TaskKind string

// The kinds of task.
const (
	ScoreTask    TaskKind = "score"    // nothing more
	FoldTask     TaskKind = "fold"     // its test set is one fold of the training examples
	MarginalTask TaskKind = "marginal" // the marginal likelihood, under the prior that the run learns
	RepeatTask   TaskKind = "repeat"   // each unit's activations
	ControlTask  TaskKind = "control"  // its columns are shuffled independently
	// A ReferencesTask trains no network: it fits the other model families.
	ReferencesTask TaskKind = "references"
)

// sweepDraws is the number of importance samples for each row in a sweep, which measures many models.
const sweepDraws = 10

// Key is equal for tasks that have the same outcome on the same data.
func (task Task) Key() string {
	if task.configKey == "" {
		task.configKey = task.Config.Key()
	}
	return fmt.Sprintf("%s:%d/%d:%t?%s", task.Kind, task.Fold, task.FoldCount, task.ScoresFamily, task.configKey)
}

// An Outcome is the result of a task.
type Outcome struct {
	run.Metrics
	// Marginal is the log marginal likelihood of a MarginalTask, in nats an example.
	Marginal marginal.Estimate `json:"marginal"`
	// Hidden holds the units of a RepeatTask, by layer.
	Hidden [][]Unit `json:"hidden"`
	// Family is the result of ScoreNetwork, if Task.ScoresFamily is set.
	Family *family.Score `json:"family,omitempty"`
	// References is the result of a ReferencesTask, whose Metrics are unset.
	References *family.References `json:"references,omitempty"`
}

// A Lookup returns the outcome of a task, or nil if the task has not finished.
type Lookup func(Task) *Outcome

// An Opener opens a run on the comparison's data.
type Opener func(run.Config) (*run.Run, error)

// A Finished task has its outcome, and the run and trainer that produced it.
type Finished struct {
	Task    Task
	Outcome Outcome
	Run     *run.Run
	Trainer *fabia.Trainer
}

// Run trains the task's network on one thread, and measures it.
func (task Task) Run(ctx context.Context, open Opener) (Finished, error) {
	r, err := task.openRun(open)
	if err != nil {
		return Finished{}, err
	}
	if task.Kind == ReferencesTask {
		references, err := FitReferences(ctx, r)
		return Finished{Task: task, Outcome: Outcome{References: references}, Run: r}, err
	}
	trainer, err := r.NewTrainer()
	if err != nil {
		return Finished{}, err
	}
	if err := trainer.Run(ctx); err != nil {
		return Finished{}, err
	}
	outcome, err := task.Measure(ctx, r, trainer)
	return Finished{Task: task, Outcome: outcome, Run: r, Trainer: trainer}, err
}

func (task Task) openRun(open Opener) (*run.Run, error) {
	r, err := open(task.Config)
	if err != nil || task.Kind != FoldTask && task.Kind != ControlTask {
		return r, err
	}
	// A change of limit or classes during training would restore the original examples, so all changes apply first.
	r = r.AtStep(math.MaxInt)
	if task.Kind == FoldTask {
		r.Train, r.Test = splitFold(r.Train, task.Fold, task.FoldCount, r.SplitSeed())
		return r, nil
	}
	r.Train = shuffleColumns(r.Train, r.SplitSeed())
	r.Test = shuffleColumns(r.Test, r.SplitSeed()+1)
	return r, nil
}

// Measure returns the task's outcome, given its finished trainer.
func (task Task) Measure(ctx context.Context, r *run.Run, t *fabia.Trainer) (Outcome, error) {
	r = r.AtTrainer(t)
	if task.Kind != RepeatTask {
		r.Draws = sweepDraws
	}
	metrics, err := r.Measure(t)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Metrics: metrics}
	switch {
	case task.ScoresFamily:
		outcome.Family = new(family.Score)
		*outcome.Family, err = ScoreNetwork(ctx, r, t.Model(), metrics)
	case task.Kind == RepeatTask:
		outcome.Hidden = describeUnits(t.Model(), r.SelectProbeRows())
	case task.Kind == MarginalTask:
		outcome.Marginal, err = estimateMarginal(ctx, r, t)
	}
	return outcome, err
}

// estimateMarginal returns the log marginal likelihood per example, under the prior that the run's evidence assumes.
func estimateMarginal(ctx context.Context, r *run.Run, t *fabia.Trainer) (marginal.Estimate, error) {
	score, err := t.Score(0)
	if err != nil {
		return marginal.Estimate{}, err
	}
	var prior marginal.Prior
	if len(score.Priors) > 0 {
		prior = marginal.Prior(score.Priors[0])
	}
	estimate, err := marginal.Anneal(ctx, r.Train, t.Model().Width(1), prior, marginal.Options{Seed: r.Seed})
	estimate.Value /= float64(r.Train.Len())
	estimate.StdErr /= float64(r.Train.Len())
	return estimate, err
}

// listSeeds returns the block of count consecutive seeds, aligned from 1, that contains first, rotated to start with it.
// Repeating from any seed of a block therefore gives the same runs.
func listSeeds(first uint64, count int) []uint64 {
	blockSize := uint64(count)
	blockStart := first - (max(first, 1)-1)%blockSize
	seeds := make([]uint64, count)
	for i := range seeds {
		seeds[i] = blockStart + (first-blockStart+uint64(i))%blockSize
	}
	return seeds
}

// newSeedTasks returns a task for each of listSeeds(c.Seed, count).
func newSeedTasks(kind TaskKind, c run.Config, count int) []Task {
	var tasks []Task
	for _, seed := range listSeeds(c.Seed, count) {
		tasks = append(tasks, newTask(kind, c.WithSeed(seed)))
	}
	return tasks
}

// Progress counts the finished tasks, and their total training time.
type Progress struct {
	Done, Total int
	Seconds     float64
}

func measureProgress(tasks []Task, lookup Lookup) Progress {
	progress := Progress{Total: len(tasks)}
	for _, outcome := range collectOutcomes(tasks, lookup) {
		progress.Done++
		progress.Seconds += outcome.Seconds
	}
	return progress
}

// collectOutcomes returns the outcomes of the finished tasks.
func collectOutcomes(tasks []Task, lookup Lookup) []*Outcome {
	var outcomes []*Outcome
	for _, task := range tasks {
		outcome := lookup(task)
		if outcome != nil {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}
