package compare

import (
	"cmp"
	"math"
	"slices"

	"example.com/fabialab/app/run"
)

// Repeats train one configuration from several seeds on the same examples, and once on shuffled columns.
type Repeats struct {
	seedTasks   []Task
	controlTask []Task // at most one
}

// NewRepeats plans count runs, of which r is the first.
func NewRepeats(r *run.Run, count int) *Repeats {
	repeats := &Repeats{seedTasks: newSeedTasks(RepeatTask, r.Config, count)}
	// A corpus on disk cannot be shuffled, and a control that cannot prune is uninformative.
	if r.Streamed == nil && r.AtEnd().Shrinkage > 0 && r.Method.Prunes() {
		repeats.controlTask = []Task{newTask(ControlTask, r.WithSeed(slices.Min(listSeeds(r.Seed, count))))}
	}
	return repeats
}

// MainTask returns the task of the run that is repeated, which is the first of Tasks.
func (r *Repeats) MainTask() Task { return r.seedTasks[0] }

// Tasks lists the tasks.
func (r *Repeats) Tasks() []Task {
	return slices.Concat(r.seedTasks[:1], r.controlTask, r.seedTasks[1:])
}

// A RepeatsResult summarizes the finished tasks of Repeats.
type RepeatsResult struct {
	Progress
	// Seeds ascend, and Runs holds the finished ones in that order.
	Seeds []uint64
	Runs  []Repeat
	// Control is the run on shuffled columns, or nil until it has finished.
	Control *Repeat
	// BestSeed has the best evidence. The other runs' units are matched to those of ReferenceSeed.
	BestSeed, ReferenceSeed uint64
	// Units holds the reference's units, or is nil until it has finished.
	Units []Recurrence

	hasControl bool
}

// A Repeat is one seed's result. Scores are in nats an example.
type Repeat struct {
	Seed              uint64  `json:"seed"`
	Layers            []int   `json:"layers"`
	TestLogLikelihood float64 `json:"test_log_likelihood,omitzero"`
	TestELBO          float64 `json:"test_bound,omitzero"`
	Evidence          float64 `json:"evidence"`
	// EvidenceDeficit is the best run's evidence minus this run's, in nats over all training examples.
	EvidenceDeficit float64 `json:"evidence_deficit"`
	// IsPoorerOptimum is true if the deficit is beyond the evidence's tolerance.
	IsPoorerOptimum bool `json:"poorer_optimum"`
	// SharedUnits counts the reference's units that this run also has.
	SharedUnits int `json:"shared_units"`
}

// A Recurrence counts the runs that have a unit, including its own.
type Recurrence struct {
	Unit     string `json:"unit"`
	RunCount int    `json:"runs"`
}

// IsBetterThan reports whether f is a repeat with better evidence than other, which may be the zero value.
// A tie goes to the lower seed.
func (f Finished) IsBetterThan(other Finished) bool {
	if f.Task.Kind != RepeatTask || other.Trainer == nil {
		return f.Task.Kind == RepeatTask
	}
	return cmp.Or(cmp.Compare(f.Outcome.Evidence, other.Outcome.Evidence), cmp.Compare(other.Run.Seed, f.Run.Seed)) > 0
}

// computeTolerance returns the difference in total evidence within which two runs are equally good.
func computeTolerance(best, other run.Metrics) float64 {
	// A log Bayes factor of 5 is "very strong" on the scale of Kass and Raftery (1995).
	const decisiveNats = 5
	if best.Exact && other.Exact {
		return decisiveNats
	}
	// A sampled ELBO has an error of the order of one nat in each row, which adds up as the square root.
	const deviations = 3
	return decisiveNats + deviations*math.Sqrt(float64(best.TrainExamples))
}

func newRepeat(seed uint64, o *Outcome) Repeat {
	return Repeat{Seed: seed, Layers: o.Layers, TestLogLikelihood: o.TestLogLikelihood, TestELBO: o.TestELBO, Evidence: o.Evidence}
}

// Result summarizes the outcomes that lookup has, and matches each run's units to those of referenceSeed, layer by layer.
func (r *Repeats) Result(lookup Lookup, referenceSeed uint64) RepeatsResult {
	result := RepeatsResult{Progress: measureProgress(r.Tasks(), lookup), ReferenceSeed: referenceSeed, hasControl: r.controlTask != nil}
	outcomes := map[uint64]*Outcome{}
	for _, task := range r.seedTasks {
		result.Seeds = append(result.Seeds, task.Config.Seed)
		outcomes[task.Config.Seed] = lookup(task)
	}
	slices.Sort(result.Seeds)
	for _, seed := range result.Seeds {
		if outcomes[seed] != nil {
			result.Runs = append(result.Runs, newRepeat(seed, outcomes[seed]))
		}
	}
	for _, outcome := range collectOutcomes(r.controlTask, lookup) {
		result.Control = new(newRepeat(result.Seeds[0], outcome))
	}
	if len(result.Runs) > 0 {
		result.rankRuns(outcomes)
	}
	if outcomes[referenceSeed] != nil {
		result.matchUnits(outcomes)
	}
	return result
}

// rankRuns sets BestSeed, and compares each run's evidence with the best.
func (r *RepeatsResult) rankRuns(outcomes map[uint64]*Outcome) {
	r.BestSeed = slices.MaxFunc(r.Runs, func(a, b Repeat) int { return cmp.Compare(a.Evidence, b.Evidence) }).Seed
	best := outcomes[r.BestSeed].Metrics
	for i := range r.Runs {
		repeat := &r.Runs[i]
		repeat.EvidenceDeficit = (best.Evidence - repeat.Evidence) * float64(best.TrainExamples)
		repeat.IsPoorerOptimum = repeat.EvidenceDeficit > computeTolerance(best, outcomes[repeat.Seed].Metrics)
	}
}

// matchUnits sets Units, and each run's SharedUnits.
func (r *RepeatsResult) matchUnits(outcomes map[uint64]*Outcome) {
	r.Units = []Recurrence{}
	for layer, units := range outcomes[r.ReferenceSeed].Hidden {
		runCounts := make([]int, len(units))
		for i, repeat := range r.Runs {
			otherLayers := outcomes[repeat.Seed].Hidden
			if layer >= len(otherLayers) {
				continue
			}
			for unit, match := range Match(units, otherLayers[layer], correlateUnits, minCorrelation) {
				if match >= 0 || repeat.Seed == r.ReferenceSeed {
					runCounts[unit]++
					r.Runs[i].SharedUnits++
				}
			}
		}
		for unit, runCount := range runCounts {
			r.Units = append(r.Units, Recurrence{units[unit].Name, runCount})
		}
	}
}

// RecurringUnits names the reference's units that every finished run has.
func (r RepeatsResult) RecurringUnits() []string {
	var names []string
	for _, unit := range r.Units {
		if unit.RunCount == len(r.Runs) {
			names = append(names, unit.Unit)
		}
	}
	return names
}
