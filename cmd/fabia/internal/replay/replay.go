// Package replay runs wasm/replay, the page's engine as a WASI program, under wazero.
// WebAssembly's arithmetic is deterministic, so the results equal a browser's on every processor.
package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"golang.org/x/sync/errgroup"

	"example.com/fabialab/app/notebook"
)

// A Runner replays experiments.
type Runner struct {
	// Program is wasm/replay's module.
	Program []byte
	// Files holds the lab's data and model, under the names that the page gives them.
	Files   fs.FS
	Threads int
	// OnProgress is called after each replay, by one goroutine at a time.
	OnProgress func(done, total int64)
}

// RunAll returns the replay of each query.
func (r Runner) RunAll(ctx context.Context, queries []string) (map[string]notebook.Replay, error) {
	replays := map[string]notebook.Replay{}
	if len(queries) == 0 {
		return replays, nil
	}
	runtime := wazero.NewRuntime(ctx)
	defer runtime.Close(ctx)
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, runtime); err != nil {
		return nil, err
	}
	module, err := runtime.CompileModule(experimental.WithCompilationWorkers(ctx, r.Threads), r.Program)
	if err != nil {
		return nil, fmt.Errorf("compiling the replay program: %w", err)
	}
	var mutex sync.Mutex
	var group errgroup.Group
	group.SetLimit(r.Threads)
	for _, query := range queries {
		group.Go(func() error {
			replay := r.run(ctx, runtime, module, query)
			mutex.Lock()
			defer mutex.Unlock()
			replays[query] = replay
			r.OnProgress(int64(len(replays)), int64(len(queries)))
			return nil
		})
	}
	return replays, group.Wait()
}

// run replays one query in an instance of its own, so that a crash affects no other.
func (r Runner) run(ctx context.Context, runtime wazero.Runtime, module wazero.CompiledModule, query string) notebook.Replay {
	var stdout, stderr bytes.Buffer
	config := wazero.NewModuleConfig().WithName("").WithArgs("replay", query).WithFS(r.Files).WithStdout(&stdout).WithStderr(&stderr).WithSysNanotime()
	instance, err := runtime.InstantiateModule(ctx, module, config)
	if err != nil {
		firstLine, _, _ := strings.Cut(stderr.String(), "\n")
		return notebook.Replay{Error: fmt.Sprintf("%v: %s", err, firstLine)}
	}
	defer instance.Close(ctx)
	var replay notebook.Replay
	if err := json.Unmarshal(stdout.Bytes(), &replay); err != nil {
		return notebook.Replay{Error: err.Error()}
	}
	return replay
}
