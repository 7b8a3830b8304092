// Package schedule says what each training step does. A plan is a pure function of the step and the run's settings.
package schedule

import "example.com/fabialab/sbn"

// Inputs is all that a schedule may depend on.
type Inputs struct {
	// Step counts from 1. Clock is its position in the schedule; see [Clock].
	Step, Clock int
	// Steps is the planned length, and Batch the number of examples in a step.
	Steps, Batch int
	// Rate and Shrinkage are the options' values at Step.
	Rate, Shrinkage float64
	// ShrinkageLoweredStep is the last step before Step after which Shrinkage was lowered, or 0.
	ShrinkageLoweredStep int
	ExampleCount         int
	// ColumnDeviation is the columns' root mean variance, relative to that of a fair coin.
	ColumnDeviation float64
	// Widths holds the current widths, with the data's columns at index 0 and zeros above the top layer.
	Widths [sbn.MaxLayers + 1]int
	// InitialDepth is the number of hidden layers at step 0.
	InitialDepth int
	// WidenedStep is the step at which the first layer last doubled, or 0.
	WidenedStep int
	// Continued reports that the run started from a trained model.
	Continued                     bool
	Grows, LearnsPrior, FixedSize bool
	// IsTable reports that the examples are neither pictures nor word counts.
	IsTable bool
	// Refined reports that the structure search has ended, and Frozen that only q is trained.
	Refined, Frozen bool
}

// A Plan holds the scheduled values of one step.
type Plan struct {
	Step int
	Rate float64
	// Shrinkage multiplies a unit's complexity penalty. It rises to FullShrinkage.
	Shrinkage, FullShrinkage float64
	// PenaltyScales multiplies the penalty's gradient, for each hidden layer from index 1.
	PenaltyScales [sbn.MaxLayers + 1]float64
	// WeightDecay is the fraction of each recognition weight that the step removes.
	WeightDecay float32
	// ExtraPrior scales the prior's precision by 1 + ExtraPrior.
	ExtraPrior float64
	// ExactFlips propagates each flip through the layers above, instead of to first order.
	ExactFlips bool
	// RemoveInactive removes the units whose activity is below the method's threshold.
	RemoveInactive bool

	// Review collects unit statistics after the step. The fields below apply only to such a step.
	Review, LearnPrior bool
	// PruneFirst and PruneUpper allow removals from the first layer, and from the layers above it.
	PruneFirst, PruneUpper bool
	// Grow allows additions, and Refit allows moves that are evaluated by refitting the network.
	Grow, Refit bool
	// FinalClock is the clock value after which the size is fixed.
	FinalClock int
}

// A Phase is a named range of steps: those after From, up to and including To.
type Phase struct {
	Name     string
	From, To int
}

// A Schedule gives each step its plan.
type Schedule interface {
	Plan(in Inputs) Plan
	// Phases returns the phases of a run without changes, from 0 to in.Steps.
	Phases(in Inputs) []Phase
}
