package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/app/marginal"
	"example.com/fabialab/app/run"
	"example.com/fabialab/internal/prose"
)

// The defaults of a sweep.
const (
	defaultWidthCount = 10
	defaultSeedCount  = 3
	// minExampleCount is where repeated halving of the examples stops.
	minExampleCount = 100
)

// A Sweep trains fixed widths, or one network on several example counts, beside the main run.
type Sweep struct {
	kind         run.SweepKind
	exampleCount int
	hasTest      bool
	truth        []int // nil if unknown
	mainName     string
	main         candidate
	// candidates ascend in size. In a sweep over widths, the first has no hidden units.
	candidates []candidate
	// referencesTask has one element if the other model families are fitted.
	referencesTask []Task
}

// A candidate is one size in a sweep, with a task for each seed, one for each fold, and at most one for the marginal likelihood.
type candidate struct {
	// size counts hidden units or examples.
	size                               int
	seedTasks, foldTasks, marginalTask []Task
}

// PrepareSweep restricts the main run of a sweep over widths to the swept networks:
// it disables growth and, unless r.Layers is set, starts from one layer.
func PrepareSweep(r *run.Run, c run.Comparison) error {
	if c.Sweep != run.SweepWidths {
		return nil
	}
	r.Grow = false
	if r.Layers != nil || r.From != nil {
		return nil
	}
	t, err := r.NewTrainer()
	if err != nil {
		return err
	}
	r.Layers = t.Options().Layers[:1]
	return nil
}

// NewSweep plans a sweep around the main run r, after PrepareSweep.
func NewSweep(r *run.Run, c run.Comparison) (*Sweep, error) {
	end := r.AtStep(math.MaxInt)
	s := &Sweep{
		kind: c.Sweep, exampleCount: end.Source().Len(), hasTest: !r.NoTest, truth: r.TrueLayers(),
		mainName: nameRun(r), main: candidate{seedTasks: []Task{newTask(ScoreTask, r.Config)}},
	}
	c.Repeats = cmp.Or(c.Repeats, defaultSeedCount)
	c.Sizes = slices.Compact(slices.Sorted(slices.Values(c.Sizes)))
	if s.kind == run.SweepExamples {
		s.planExampleCounts(end, c)
		return s, nil
	}
	if err := s.planWidths(*r, c); err != nil {
		return nil, err
	}
	return s, s.planFamilies(r, c.References)
}

func (s *Sweep) planFamilies(r *run.Run, mode run.ReferenceMode) error {
	hasReferences, err := ShouldFitReferences(r, mode)
	if !hasReferences {
		return err
	}
	s.referencesTask = []Task{NewReferencesTask(r)}
	for _, c := range s.listCandidates() {
		c.seedTasks[0].ScoresFamily = true
	}
	return nil
}

// listCandidates returns the main run and then each size.
func (s *Sweep) listCandidates() []candidate { return append([]candidate{s.main}, s.candidates...) }

func nameRun(r *run.Run) string {
	switch {
	case r.From != nil:
		return "opened model"
	case r.AtEnd().Shrinkage == 0:
		return "unpruned " + r.MethodName()
	}
	return r.MethodName()
}

func (s *Sweep) planExampleCounts(r *run.Run, c run.Comparison) {
	counts := c.Sizes
	if counts == nil {
		for count := s.exampleCount; counts == nil || count >= minExampleCount; count /= 2 {
			counts = slices.Insert(counts, 0, count)
		}
	}
	// Every count beyond the data selects the same examples.
	availableCount := cmp.Or(r.AvailableCount(), math.MaxInt)
	for i, count := range counts {
		counts[i] = min(count, availableCount)
	}
	for _, count := range slices.Compact(counts) {
		config := r.Config
		if count != s.exampleCount {
			config.Limit = count
		}
		s.candidates = append(s.candidates, candidate{size: count, seedTasks: newSeedTasks(ScoreTask, config, c.Repeats)})
	}
}

func (s *Sweep) planWidths(r run.Run, c run.Comparison) error {
	// An opened model cannot set the widths, since it may have no units.
	r.From = nil
	r.Config = r.AtEnd()
	t, err := r.NewTrainer()
	if err != nil {
		return err
	}
	// The defaults depend on the example count, so they are fixed here for a fold to train like the whole.
	r.EndsEarly = r.Steps == 0
	r.Steps = t.Options().Steps
	r.Rate = t.Options().Rate
	foldCount := min(c.Folds, s.exampleCount)
	if r.Streamed != nil || s.exampleCount < 2 {
		foldCount = 0
	}
	startLayers := t.Options().Layers
	if r.Layers == nil {
		startLayers = startLayers[:1]
	} else {
		s.main.foldTasks = newFoldTasks(r.Config, foldCount)
	}
	if c.Sizes == nil {
		c.Sizes = listWidths(startLayers[0], s.truth)
	}
	hasMarginal := len(startLayers) == 1 && r.Streamed == nil && marginal.Tractable(r.Train)
	for _, width := range append([]int{0}, c.Sizes...) {
		config := r.Config
		config.Layers = scaleLayers(startLayers, width)
		config.FixedSize = true
		if err := r.CheckSize(config.Layers); err != nil {
			return fmt.Errorf("width %d is too large: %w", width, err)
		}
		fixed := candidate{size: prose.Sum(config.Layers), seedTasks: newSeedTasks(ScoreTask, config, c.Repeats), foldTasks: newFoldTasks(config, foldCount)}
		if hasMarginal && width <= marginal.MaxUnits {
			fixed.marginalTask = []Task{newTask(MarginalTask, config)}
		}
		s.candidates = append(s.candidates, fixed)
	}
	return nil
}

// listWidths returns widths up to maxWidth, including the true one. They are spaced quadratically,
// because the criteria change fastest at small widths.
func listWidths(maxWidth int, truth []int) []int {
	var widths []int
	width := 0
	for i := 1; width < maxWidth; i++ {
		width = max(width+1, int(math.Round(float64(maxWidth*i*i)/(defaultWidthCount*defaultWidthCount))))
		widths = append(widths, width)
	}
	if len(truth) > 0 && truth[0] < maxWidth && !slices.Contains(widths, truth[0]) {
		widths = append(widths, truth[0])
		slices.Sort(widths)
	}
	return widths
}

// scaleLayers returns widths in the proportions of layers, with firstWidth as the first.
func scaleLayers(layers []int, firstWidth int) []int {
	scaled := []int{}
	if firstWidth == 0 {
		return scaled
	}
	for _, width := range layers {
		scaled = append(scaled, max(1, width*firstWidth/layers[0]))
	}
	return scaled
}

func newFoldTasks(c run.Config, foldCount int) []Task {
	var tasks []Task
	for fold := range foldCount {
		task := newTask(FoldTask, c)
		task.Fold = fold
		task.FoldCount = foldCount
		tasks = append(tasks, task)
	}
	return tasks
}

// MainTask returns the task of the main run, which is the first of Tasks.
func (s *Sweep) MainTask() Task { return s.main.seedTasks[0] }

// Tasks lists the distinct tasks in rounds over all sizes, so that every curve appears early and later tasks refine it.
func (s *Sweep) Tasks() []Task {
	var tasks []Task
	isListed := map[string]bool{}
	candidates := s.listCandidates()
	addRound := func(selectTasks func(candidate) []Task, index int) {
		for _, c := range candidates {
			list := selectTasks(c)
			if index >= len(list) {
				continue
			}
			key := list[index].Key()
			if !isListed[key] {
				tasks = append(tasks, list[index])
				isListed[key] = true
			}
		}
	}
	selectSeeds := func(c candidate) []Task { return c.seedTasks }
	selectFolds := func(c candidate) []Task { return c.foldTasks }
	addRound(selectSeeds, 0)
	tasks = append(tasks, s.referencesTask...)
	addRound(func(c candidate) []Task { return c.marginalTask }, 0)
	last := candidates[len(candidates)-1]
	for i := range max(len(last.foldTasks), len(last.seedTasks)) {
		addRound(selectFolds, i)
		addRound(selectSeeds, i+1)
	}
	return tasks
}
