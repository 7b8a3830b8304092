package family

import (
	"maps"
	"math/rand/v2"
	"slices"

	"example.com/fabialab/internal/engine/statesum"
)

const (
	// maxSearchWork bounds the search of one family: about a second natively.
	maxSearchWork = 2e10
	// startWork is what the restarts at one size may take, beyond a family's minimum.
	startWork = 4e8
	// sizeGrowthDivisor spaces large sizes by a quarter, where BIC changes slowly.
	sizeGrowthDivisor = 4
)

// A sizeSearch finds the size of one family with the best BIC. It raises the size until BIC has
// fallen, and then fits the neighbours of the best size.
type sizeSearch struct {
	*problem
	family           Kind
	minSize, maxSize int
	// overshoot is the number of sizes beyond the best that are fitted.
	overshoot            int
	minStarts, maxStarts int
	countParameters      func(size int) int
	// newStart returns start number index at a size. Smaller is the best model of the nearest smaller size, or nil.
	newStart func(size, index int, smaller *statesum.Model, random *rand.Rand) *statesum.Model

	fits      map[int]fit
	scores    map[int]Score
	work      int64
	isAtLimit bool
}

func (s *sizeSearch) run() error {
	s.fits = map[int]fit{}
	s.scores = map[int]Score{}
	for size := s.minSize; size > 0; size = s.chooseNextSize() {
		if err := s.fitSize(size); err != nil {
			return err
		}
	}
	return nil
}

// chooseNextSize returns the next size to fit, or 0 at the end of the search.
func (s *sizeSearch) chooseNextSize() int {
	sizes := slices.Sorted(maps.Keys(s.fits))
	best := slices.MaxFunc(s.listScores(), compareBIC).Size[0]
	largest := sizes[len(sizes)-1]
	largerCount := len(sizes) - 1 - slices.Index(sizes, best)
	canGrow := largest < s.maxSize
	switch {
	case s.work >= maxSearchWork || !canGrow && largerCount == 0:
		s.isAtLimit = largerCount == 0
		return 0
	case canGrow && largerCount < s.overshoot:
		return min(s.maxSize, largest+max(1, largest/sizeGrowthDivisor))
	case best > s.minSize && !slices.Contains(sizes, best-1):
		return best - 1
	case !slices.Contains(sizes, best+1):
		return best + 1
	}
	return 0
}

// fitSize keeps the best of several starts. A start is abandoned once it cannot reach the best so far.
func (s *sizeSearch) fitSize(size int) error {
	var smaller *statesum.Model
	for candidate := size - 1; candidate > 0 && smaller == nil; candidate-- {
		smaller = s.fits[candidate].model
	}
	random := rand.New(rand.NewPCG(s.Seed, uint64(size)))
	var target *float64
	workLimit := s.work + startWork
	for index := 0; index < s.minStarts || index < s.maxStarts && s.work < workLimit; index++ {
		start := s.newStart(size, index, smaller, random)
		candidate, err := s.fitModel(start, maxEvaluations, target)
		if err != nil {
			return err
		}
		s.work += int64(candidate.Evaluations) * statesum.EstimateWork(s.train, start.Spaces()...)
		if target == nil || candidate.getLogPosterior() > *target {
			s.fits[size] = candidate
			target = new(candidate.getLogPosterior())
		}
	}
	s.scores[size] = s.score(s.family, []int{size}, s.countParameters(size), s.fits[size])
	return nil
}

// listScores returns the scores by ascending size.
func (s *sizeSearch) listScores() (scores []Score) {
	for _, size := range slices.Sorted(maps.Keys(s.scores)) {
		scores = append(scores, s.scores[size])
	}
	return scores
}
