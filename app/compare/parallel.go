package compare

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// RunAll runs the tasks on workerCount goroutines, and stops at the first error. It calls onFinish for each
// finished task, never concurrently. The lookup has the outcomes of the finished tasks, even after an error.
func RunAll(ctx context.Context, tasks []Task, workerCount int, open Opener, onFinish func(Finished)) (Lookup, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workerCount)
	var mutex sync.Mutex
	outcomes := map[string]*Outcome{}
	for _, task := range tasks {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			finished, err := task.Run(ctx, open)
			if err != nil {
				return err
			}
			mutex.Lock()
			defer mutex.Unlock()
			outcomes[task.Key()] = new(finished.Outcome)
			onFinish(finished)
			return nil
		})
	}
	err := group.Wait()
	return func(task Task) *Outcome { return outcomes[task.Key()] }, err
}
