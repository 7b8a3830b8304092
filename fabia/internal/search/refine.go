package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"sync"
)

// Work is counted in multiply-adds, not in time, so that results do not depend on the machine's speed.
const (
	// maxWork is the budget of a whole search: a few seconds natively.
	maxWork int64 = 1e11
	// A round that accepts no move is repeated with other moves, until retryWork has passed since the last accepted one.
	retryWork int64 = 8e9
	// maxFailedRounds is the number of rounds without an accepted move after which the search has converged.
	maxFailedRounds = 6
	// Sampling is not worth its noise where an exact evaluation takes less than minSampledWork.
	minSampledWork = 2e7
	// minStdErrs is the number of standard errors by which a move must win, unless it removes units.
	minStdErrs = 2
	// Each further unit must gain unitMargin nats, so that seeds agree where two sizes are all but tied.
	unitMargin = 2
)

// A move changes a copy of the incumbent, and fits it. It may return nil if it has nothing to try.
type move func(f *fitter) (*candidate, error)

// A proposer returns moves of one kind. The round counts those that have failed since the last accepted move.
type proposer func(f *fitter, incumbent *candidate, round int) []move

// improve is the local search. It cycles through the kinds of move, and repeats a kind for as long as it is accepted.
func (f *fitter) improve(start network, budget int64) (incumbent *candidate, acceptedCount int, err error) {
	incumbent, err = f.fitStart(start)
	if err != nil {
		return nil, 0, err
	}
	proposers := []proposer{proposeRemovals, proposeAdditions, proposeUpperSearch, proposeRotations, proposeSeparation, proposeUpperMoves, proposeRestarts}
	kind := 0
	acceptedWork := f.work
	for failureCount := 0; failureCount < maxFailedRounds*len(proposers) && f.work < budget; {
		round := failureCount / len(proposers)
		if round > 0 && f.work-acceptedWork > f.getRetryWork() {
			break
		}
		winner, err := f.evaluateMoves(proposers[kind](f, incumbent, round), incumbent)
		if err != nil {
			return nil, 0, err
		}
		if winner == nil {
			failureCount++
			kind = (kind + 1) % len(proposers)
			continue
		}
		failureCount = 0
		acceptedCount++
		acceptedWork = f.work
		incumbent = winner
		f.updateCodes(incumbent)
		if f.prefersExact(incumbent.network) != f.isExact {
			incumbent, err = f.fitIncumbent(incumbent.network, maxStages)
			if err != nil {
				return nil, 0, err
			}
		}
	}
	return incumbent, acceptedCount, nil
}

// getRetryWork gives upper searches less, since they are repeated, and sampled ones more, since their fits cost more.
func (f *fitter) getRetryWork() int64 {
	if !f.isExact {
		return 2 * retryWork
	}
	return retryWork >> (1 + f.depth)
}

// fitStart tries to recode the first layer after one stage of fitting, since a network that needs it is the slowest to converge.
func (f *fitter) fitStart(start network) (*candidate, error) {
	if f.depth == 0 {
		c, err := f.fitIncumbent(start, 1)
		if err != nil {
			return nil, err
		}
		for _, propose := range []proposer{proposeRotations, proposeSeparation} {
			winner, err := f.evaluateMoves(propose(f, c, 0), c)
			if err != nil {
				return nil, err
			}
			c = cmp.Or(winner, c)
			f.updateCodes(c)
		}
		start = c.network
	}
	return f.fitIncumbent(start, maxStages)
}

// fitIncumbent fits a network, and chooses how it and its neighbours are evaluated.
func (f *fitter) fitIncumbent(start network, stageCount int) (*candidate, error) {
	f.isExact = f.prefersExact(start)
	incumbent, err := f.fit(start.clone(), stageCount, math.Inf(-1))
	if err != nil {
		return nil, err
	}
	f.updateCodes(incumbent)
	return incumbent, nil
}

// isImprovement is the acceptance rule. A tie goes to the smaller network.
func (f *fitter) isImprovement(c, incumbent *candidate) bool {
	margin := minStdErrs * max(f.getTolerance(), math.Hypot(c.stdErr, incumbent.stdErr))
	if c.countUnits() < incumbent.countUnits() {
		margin = 0
	}
	return c.objective > incumbent.objective+margin+unitMargin*float64(c.countUnits()-incumbent.countUnits())
}

// evaluateMoves returns the first move's result that improves on the incumbent, or nil. Threads evaluate later
// moves speculatively. Their work counts only if their result is needed, so threads do not affect the search.
func (f *fitter) evaluateMoves(moves []move, incumbent *candidate) (*candidate, error) {
	type result struct {
		fitter    fitter
		candidate *candidate
		err       error
	}
	key := f.random.Uint64()
	threadCount := max(1, f.Threads)
	for first := 0; first < len(moves); first += threadCount {
		results := make([]result, min(threadCount, len(moves)-first))
		evaluate := func(thread int) {
			r := &results[thread]
			r.fitter = *f
			r.fitter.random = rand.New(rand.NewPCG(key, uint64(first+thread)))
			r.fitter.work = 0
			r.fitter.Threads = 1
			if thread > 0 { // only the caller's goroutine may yield
				r.fitter.Yield = func() error { return nil }
			}
			r.candidate, r.err = moves[first+thread](&r.fitter)
		}
		var workers sync.WaitGroup
		for thread := 1; thread < len(results); thread++ {
			workers.Go(func() { evaluate(thread) })
		}
		evaluate(0)
		workers.Wait()
		for _, r := range results {
			f.work += r.fitter.work
			if r.err != nil || r.candidate != nil && f.isImprovement(r.candidate, incumbent) {
				return r.candidate, r.err
			}
		}
	}
	return nil, nil
}
