package kernel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// idleTimeout is how long a worker waits for a task before it exits. A step's phases last
// microseconds, less than it takes to wake a sleeping thread, so workers spin; because they
// exit by themselves, a Pool needs no closing.
const idleTimeout = 2 * time.Millisecond

// A Pool distributes indexed tasks among threads. One goroutine at a time may call Run.
type Pool struct {
	// Workspaces holds each thread's scratch memory.
	Workspaces []Workspace

	task      func(thread, index int)
	count     int64
	remaining atomic.Int64 // tasks not yet started
	done      atomic.Int64
	running   []atomic.Bool

	tuner  threadTuner
	serial bool
}

// NewPool returns a pool of that many threads, counting the caller's: at least one,
// and no more than can run at once.
func NewPool(threads int) *Pool {
	threads = max(1, min(threads, runtime.GOMAXPROCS(0)))
	return &Pool{Workspaces: make([]Workspace, threads), running: make([]atomic.Bool, threads)}
}

// Run calls task for each index below count and returns when all are done.
func (p *Pool) Run(count int, task func(thread, index int)) {
	if len(p.Workspaces) == 1 || count == 1 || p.serial {
		for index := range count {
			task(0, index)
		}
		return
	}
	p.task = task
	p.count = int64(count)
	p.done.Store(0)
	p.remaining.Store(p.count)
	for thread := 1; thread < len(p.running); thread++ {
		if !p.running[thread].Load() {
			p.running[thread].Store(true)
			go p.runWorker(thread)
		}
	}
	p.runTasks(0)
	for spins := 1; p.done.Load() < p.count; spins++ {
		if spins%spinsPerYield == 0 {
			runtime.Gosched()
		}
	}
}

const spinsPerYield = 1 << 14

// runTasks runs tasks until none remains, and reports whether it found any.
func (p *Pool) runTasks(thread int) (found bool) {
	for remaining := p.remaining.Load(); remaining > 0; remaining = p.remaining.Load() {
		if p.remaining.CompareAndSwap(remaining, remaining-1) {
			p.task(thread, int(p.count-remaining))
			p.done.Add(1)
			found = true
		}
	}
	return found
}

func (p *Pool) runWorker(thread int) {
	defer p.running[thread].Store(false)
	for lastWork := time.Now(); time.Since(lastWork) < idleTimeout; {
		for range spinsPerYield {
			if p.runTasks(thread) {
				lastWork = time.Now()
			}
		}
	}
}
