package schedule

import "math"

// Annealed is the default method's schedule.
type Annealed struct{}

// Constants that end in Start or End are fractions of the planned steps.
const (
	// The penalty rises linearly until penaltyRampEnd. At full strength it would switch units off before they are useful.
	penaltyRampEnd = 0.5
	// The gradient gets penaltyGradientScale of the penalty. Reviews charge all of it, and decide more accurately.
	penaltyGradientScale = 0.2
	// The rate falls linearly from rateDecayStart, to finalRateScale of its peak.
	rateDecayStart = 0.3
	finalRateScale = 0.02
	// Weight decay keeps q(h|v) from saturating early, which would leave each unit encoding several causes.
	// It starts at weightDecayScale times the rate, less for rarely active columns, and ends at
	// weightDecayEnd or after maxWeightDecaySteps.
	weightDecayScale    = 1.7
	weightDecayEnd      = 0.4
	maxWeightDecaySteps = 1200
	// reviewCount is the number of reviews in a whole run.
	reviewCount = 40
	// Pruning starts at pruneStart, but in a short run after minWarmupSteps or at penaltyRampEnd.
	pruneStart     = 0.2
	minWarmupSteps = 500
	// If growth can undo a mistake, upper layers are pruned after upperWarmupScale of the warm-up:
	// most of their units stay unused, and take half of each step's time.
	upperWarmupScale = 0.2
	// A prior learned before priorWarmupSteps would hold the small initial weights at zero.
	priorWarmupSteps = 120
	// Until strongPriorEnd the prior is as strong as with strongPriorExamples, but scaled at most once for every
	// strongPriorColumns. Units of wide data then start as small parts, which combine better.
	strongPriorEnd      = 0.2
	strongPriorExamples = 500
	strongPriorColumns  = 40
	// Units are added until growthEnd, and for regrowthLength after shrinkage is lowered.
	growthEnd      = 0.42
	regrowthLength = 0.2
	refitStart     = 0.3
	// From exactFlipsStart the gradient is unbiased, at a cost that the pruned network can afford.
	exactFlipsStart = 0.65
	// From finalPhaseStart the size is fixed, and the run maximizes the ELBO alone.
	finalPhaseStart = 0.85
	// A table finds its size as early as in a run of maxTableSearchSteps, however long its own run is.
	maxTableSearchSteps = 2500
	// MinSearchSteps is the shortest run that adds units or refits.
	MinSearchSteps = 800
)

// Plan implements Schedule.
func (Annealed) Plan(in Inputs) Plan {
	progress := float64(in.Clock) / float64(in.Steps)
	searchProgress := float64(in.Clock) / float64(getSearchSteps(in))
	decayLength := 1 - float64(rateDecayStart)
	plan := Plan{
		Step:          in.Step,
		Rate:          in.Rate * min(1, (1-progress)/decayLength+finalRateScale),
		Shrinkage:     in.Shrinkage,
		FullShrinkage: in.Shrinkage,
		Review:        in.Step%getReviewInterval(in) == 0,
		LearnPrior:    in.Clock >= priorWarmupSteps || in.Continued,
		ExactFlips:    progress > exactFlipsStart,
		FinalClock:    getFinalClock(in),
	}
	if !in.Continued {
		plan.Shrinkage *= min(1, searchProgress/penaltyRampEnd)
		plan.WeightDecay, plan.ExtraPrior = computeWarmup(in, plan.Rate)
	}
	if in.Refined {
		return planRefined(in, plan)
	}
	if progress > finalPhaseStart || plan.Shrinkage == 0 {
		return plan
	}
	plan.Refit = in.Steps >= MinSearchSteps && searchProgress >= refitStart && in.Clock >= getPruneClock(in, 1)
	if in.FixedSize {
		return plan
	}
	for layer := range plan.PenaltyScales {
		plan.PenaltyScales[layer] = penaltyGradientScale * plan.Shrinkage
	}
	plan.RemoveInactive = true
	plan.PruneFirst = in.Clock >= getPruneClock(in, 1)
	plan.PruneUpper = in.Clock >= getPruneClock(in, 2)
	if in.Steps >= MinSearchSteps {
		isRegrowing := in.ShrinkageLoweredStep > 0 && in.Step-in.ShrinkageLoweredStep <= int(regrowthLength*float64(in.Steps))
		// A trained model has already lost its redundant units, so it must not double as a new one would.
		plan.Grow = in.Grows && (progress <= growthEnd || isRegrowing) && (plan.PruneFirst || !in.Continued)
	}
	return plan
}

// planRefined completes the plan for a network whose search has ended. With the generative network frozen,
// q keeps the full rate until the final phase, since it has a new posterior to learn.
func planRefined(in Inputs, plan Plan) Plan {
	plan.Shrinkage = plan.FullShrinkage
	plan.WeightDecay = 0
	plan.ExtraPrior = 0
	plan.ExactFlips = true
	if in.Frozen {
		plan.LearnPrior = false
		plan.Rate = in.Rate * min(1, float64(in.Steps-in.Clock)/float64(in.Steps-plan.FinalClock)+finalRateScale)
	}
	return plan
}

// computeWarmup returns the regularization of new units. It restarts when the first layer doubles.
func computeWarmup(in Inputs, rate float64) (weightDecay float32, extraPrior float64) {
	age := in.Clock
	if float64(in.Clock)/float64(in.Steps) <= finalPhaseStart {
		age = min(age, in.Step-in.WidenedStep)
	}
	progress := float64(age) / float64(getSearchSteps(in))
	remaining := max(0, 1-max(progress/weightDecayEnd, float64(age)/maxWeightDecaySteps))
	weightDecay = float32(min(0.5, weightDecayScale*in.ColumnDeviation*rate) * remaining)
	if in.LearnsPrior {
		strength := max(1, min(float64(in.ExampleCount)/strongPriorExamples, float64(in.Widths[0])/strongPriorColumns))
		extraPrior = math.Pow(strength, min(1, max(0, 1-progress/strongPriorEnd)*4/3)) - 1
	}
	return weightDecay, extraPrior
}

// getPruneClock returns the clock value from which a hidden layer is pruned.
func getPruneClock(in Inputs, layer int) int {
	steps := float64(getSearchSteps(in))
	warmupSteps := max(pruneStart*steps, min(minWarmupSteps, penaltyRampEnd*steps))
	if layer > 1 && in.Grows && in.Steps >= MinSearchSteps {
		warmupSteps *= upperWarmupScale
	}
	return int(warmupSteps)
}

// getSearchSteps returns the length to which the warm-up and the start of the search are proportional.
func getSearchSteps(in Inputs) int {
	if in.IsTable {
		return min(in.Steps, maxTableSearchSteps)
	}
	return in.Steps
}

func getReviewInterval(in Inputs) int {
	steps := getSearchSteps(in)
	if in.Clock > steps {
		steps = in.Steps
	}
	return max(10, steps/reviewCount)
}

// getFinalClock gives a frozen network, of which only q is trained, the final phase of a run of getSearchSteps.
func getFinalClock(in Inputs) int {
	steps := in.Steps
	if in.Frozen {
		steps = getSearchSteps(in)
	}
	return in.Steps - steps + int(finalPhaseStart*float64(steps))
}

// Phases implements Schedule.
func (Annealed) Phases(in Inputs) []Phase {
	pruneClock := getPruneClock(in, in.InitialDepth)
	finalClock := getFinalClock(in)
	return []Phase{{"learning", 0, pruneClock}, {"pruning", pruneClock, finalClock}, {"finishing", finalClock, in.Steps}}
}
