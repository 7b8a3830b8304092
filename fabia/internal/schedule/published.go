package schedule

// Constant is NVIL's schedule: one rate, and no penalty.
type Constant struct{}

// Plan implements Schedule.
func (Constant) Plan(in Inputs) Plan { return Plan{Step: in.Step, Rate: in.Rate} }

// Phases implements Schedule.
func (Constant) Phases(in Inputs) []Phase { return []Phase{{"learning", 0, in.Steps}} }

// Published is the schedule of the paper's minibatch criterion, formula A1 of its supplement.
// Per example, a unit that is on in a fraction a of them is penalized by (M/2) ln(a·S) / S,
// where M is the data's column count in every layer, and S is the number of examples seen so far.
type Published struct{}

// Plan implements Schedule.
func (Published) Plan(in Inputs) Plan {
	plan := Plan{Step: in.Step, Rate: in.Rate, Shrinkage: in.Shrinkage, RemoveInactive: in.Shrinkage > 0}
	// An example that is drawn again is no new evidence, so S stops at the size of the data.
	seenFraction := min(1, float64(in.Step)*float64(in.Batch)/float64(in.ExampleCount))
	if in.Continued {
		seenFraction = 1
	}
	for layer := 1; layer < len(in.Widths) && in.Widths[layer] > 0; layer++ {
		// A scale of 1 is the penalty for all examples, with the width of the layer below as M.
		plan.PenaltyScales[layer] = in.Shrinkage / seenFraction * float64(in.Widths[0]) / float64(in.Widths[layer-1])
	}
	return plan
}

// Phases implements Schedule.
func (Published) Phases(in Inputs) []Phase { return []Phase{{"pruning", 0, in.Steps}} }
