package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/input"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
	"example.com/fabialab/family"
	"example.com/fabialab/internal/prose"
)

var errInterrupted = errors.New("interrupted")

type trainCommand struct {
	dataFlags
	resumePath         string
	out                output
	checkpointInterval time.Duration
	comparison         run.Comparison
	// getReferences waits for the fits of the other model families. It is nil if there are none.
	getReferences func() (*family.References, error)
}

func newTrainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Train a network and let it choose its size",
		Example: `  fabia train
  fabia train --data survey.csv --out survey.safetensors
  fabia train --data synthetic --truth 5 --layers 25
  fabia train --resume model.safetensors`,
		Args: requireArgument(""),
	}
	var c trainCommand
	addFlags(cmd, c.FullTable()...)
	addFlags(cmd,
		option.Integer("repeats", "1", "train this many seeds at once on the same examples, and keep the best evidence", &c.comparison.Repeats, 1, run.MaxRepeats),
		newThreadsOption(&c.threads))
	addFlags(cmd, c.comparison.Table(run.NativeLimits).Pick("references")...)
	cmd.Flags().StringVar(&c.resumePath, "resume", "", "finish the run of a checkpoint, or train a finished model further")
	c.out.addFlags(cmd, "the model file (default: a new "+defaultModelName+", or the checkpoint being resumed)")
	cmd.Flags().DurationVar(&c.checkpointInterval, "checkpoint-every", 10*time.Second, "the most work that a kill may lose")
	return setResultHandler(cmd, func([]string) (*trainResult, error) { return c.execute(cmd) })
}

func (c *trainCommand) execute(cmd *cobra.Command) (*trainResult, error) {
	if c.comparison.Repeats > 1 && c.resumePath != "" {
		return nil, errors.New("--repeats does not go with --resume: each repeat starts afresh")
	}
	saved, err := c.loadResumedModel(cmd)
	if err != nil {
		return nil, err
	}
	checkpointPath := ""
	if isOwnCheckpoint(saved) {
		checkpointPath = c.resumePath
	}
	store, err := newModelStore(c.out, checkpointPath, c.Paths())
	if err != nil {
		return nil, err
	}
	var r *input.Run
	if saved == nil {
		r, err = c.loadRun()
	} else {
		r, err = c.loadResumedRun(cmd, saved)
	}
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if err := c.startReferences(cmd.Context(), *r.Run); err != nil {
		return nil, err
	}
	if c.comparison.Repeats > 1 {
		return c.trainRepeats(cmd, r, store)
	}
	return c.trainOnce(r, store)
}

// startReferences sets c.getReferences. With a spare thread, the fits run during training.
func (c *trainCommand) startReferences(ctx context.Context, r run.Run) error {
	hasReferences, err := compare.ShouldFitReferences(&r, c.comparison.References)
	if !hasReferences {
		return err
	}
	c.getReferences = sync.OnceValues(func() (*family.References, error) { return compare.FitReferences(ctx, &r) })
	if c.threads > 1 {
		go c.getReferences() //nolint:errcheck // measureResult receives the same error
	}
	return nil
}

func (c *trainCommand) trainOnce(r *input.Run, store *modelStore) (*trainResult, error) {
	t, err := r.NewTrainer()
	if err != nil {
		return nil, err
	}
	noteTrainingPlan(t, r.Shrinkage)
	if err := c.runSteps(r, t, store); err != nil {
		return nil, err
	}
	m := r.ExportModel(t)
	delete(m.Metadata, filesKey)
	if err := store.saveModel(m.Save); err != nil {
		return nil, err
	}
	return c.measureResult(r, t, store.path)
}

func noteTrainingPlan(t *fabia.Trainer, shrinkage float64) {
	o := t.Options()
	length := prose.FormatPlural(t.TotalSteps(), "step")
	if o.EndsEarly && o.Method == fabia.FABIA && shrinkage > 0 {
		length = "up to " + length
	}
	printNote("Training %s by %s for %s of %d examples", prose.FormatWidths(o.Layers), o.Method, length, o.Batch)
	if t.StepsDone() > 0 {
		printNote("Resuming after step %d", t.StepsDone())
	}
}

// runSteps takes the remaining steps, and saves checkpoints periodically and on a signal.
func (c *trainCommand) runSteps(r *input.Run, t *fabia.Trainer, store *modelStore) error {
	writeCheckpoint := func(w io.Writer) error {
		r.ExportModel(t).Metadata[filesKey] = c.WithAbsolutePaths().LocationTable().Query()
		return t.SaveCheckpoint(w)
	}
	ctx, stop := newSignalContext()
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills the process, even within a long step
	bar := newProgress()
	defer bar.clear()
	lastSave := time.Now()
	for !t.Done() {
		if ctx.Err() != nil {
			return saveInterrupted(t.StepsDone(), writeCheckpoint, store)
		}
		if time.Since(lastSave) >= c.checkpointInterval {
			if err := store.saveCheckpoint(writeCheckpoint); err != nil {
				printNote("Training goes on without a checkpoint: %v", err)
			}
			lastSave = time.Now()
		}
		if err := t.Step(); err != nil {
			return err
		}
		bar.updateTraining(t)
	}
	return nil
}

// newSignalContext returns a context that is cancelled by SIGINT, SIGTERM or SIGHUP.
func newSignalContext() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(context.Background(), signals...)
}

// saveInterrupted saves a checkpoint, and returns errInterrupted with the command that resumes it.
func saveInterrupted(step int, writeCheckpoint func(io.Writer) error, store *modelStore) error {
	interrupted := fmt.Errorf("%w after step %d", errInterrupted, step)
	if err := store.saveCheckpoint(writeCheckpoint); err != nil {
		return errors.Join(interrupted, saveToFallback(err, writeCheckpoint))
	}
	if store.checkpoint == nil {
		return interrupted
	}
	command := "fabia train --resume " + quoteForShell(store.checkpoint.Path)
	if store.path != store.checkpoint.Path {
		command += " --out " + quoteForShell(store.path)
		if store.force {
			command += " --force"
		}
	}
	return fmt.Errorf("%w. To go on: %s", interrupted, command)
}
