package schedule

import (
	"slices"
	"testing"
)

func TestClockFollowsRewindsAndSkips(t *testing.T) {
	clock := Clock{Steps: 100, Skips: []Jump{{Step: 30, To: 85}}, Rewinds: []Jump{{Step: 40, To: 50}}}
	for step, expected := range map[int]int{1: 1, 30: 30, 31: 86, 40: 95, 41: 51, 90: 100, 200: 100} {
		if actual := clock.At(step); actual != expected {
			t.Errorf("At(%d) = %d, expected %d", step, actual, expected)
		}
	}
	actual := clock.MapPhases([]Phase{{"a", 0, 85}, {"b", 85, 100}})
	expected := []Phase{{"a", 0, 30}, {"b", 30, 40}, {"a", 40, 75}, {"b", 75, 90}}
	if !slices.Equal(actual, expected) || clock.Length() != 90 {
		t.Errorf("phases are %v and length %d, expected %v and 90", actual, clock.Length(), expected)
	}
}

func planAnnealed(in Inputs, step int) Plan {
	in.Step = step
	in.Clock = step
	in.Rate = 0.1
	in.Shrinkage = 1
	in.Grows = true
	return Annealed{}.Plan(in)
}

func TestAnnealedFixesTheSizeInItsFinalPhaseAndAfterRefitting(t *testing.T) {
	for name, plan := range map[string]Plan{
		"final phase": planAnnealed(Inputs{Steps: 1000}, 851),
		"refined":     planAnnealed(Inputs{Steps: 1000, Refined: true}, 400),
	} {
		if plan.RemoveInactive || plan.PruneFirst || plan.PruneUpper || plan.Grow || plan.Refit || plan.PenaltyScales[1] != 0 {
			t.Errorf("%s: the plan is %+v", name, plan)
		}
	}
	if plan := planAnnealed(Inputs{Steps: 1000, FixedSize: true}, 600); !plan.Refit || plan.PruneFirst || plan.Grow {
		t.Errorf("with FixedSize, the plan is %+v, expected only a refit", plan)
	}
}

func TestAnnealedRefitsATableAsEarlyInALongRun(t *testing.T) {
	table := planAnnealed(Inputs{Steps: 20_000, IsTable: true}, 806)
	pictures := planAnnealed(Inputs{Steps: 20_000}, 806)
	if !table.Refit || !table.Review || pictures.Refit {
		t.Errorf("at step 806, a table's plan is %+v and that of pictures %+v", table, pictures)
	}
}
