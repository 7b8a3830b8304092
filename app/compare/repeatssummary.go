package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/fabialab/internal/prose"
)

// Summary leads with the best run, and then states how the others compare, which units recur, and what the control keeps.
func (r RepeatsResult) Summary() string {
	var sentences []string
	if r.Done < r.Total {
		sentences = append(sentences, r.describePending())
	}
	if len(r.Runs) > 1 {
		sentences = append(sentences, r.describeRuns()...)
		if len(r.Units) > 0 {
			sentences = append(sentences, r.describeRecurrence())
		}
	}
	switch {
	case r.Control == nil:
	case len(r.Control.Layers) == 0:
		sentences = append(sentences, "On shuffled columns, where there is nothing to find, no unit is kept.")
	default:
		sentences = append(sentences, fmt.Sprintf("On shuffled columns, where there is nothing to find, it keeps %s: so many can arise by chance.",
			describeLayers(r.Control.Layers)))
	}
	return strings.Join(sentences, " ")
}

func (r RepeatsResult) describeRuns() []string {
	best := r.Runs[slices.IndexFunc(r.Runs, func(repeat Repeat) bool { return repeat.Seed == r.BestSeed })]
	var sameSize, otherSize, poorer []Repeat
	for _, repeat := range r.Runs {
		switch {
		case repeat.Seed == best.Seed:
		case repeat.IsPoorerOptimum:
			poorer = append(poorer, repeat)
		case slices.Equal(repeat.Layers, best.Layers):
			sameSize = append(sameSize, repeat)
		default:
			otherSize = append(otherSize, repeat)
		}
	}
	sentences := []string{fmt.Sprintf("The best of %d runs, seed %d, has %s.", len(r.Runs), best.Seed, describeLayers(best.Layers))}
	if len(sameSize) == len(r.Runs)-1 {
		return append(sentences, "Every run found that size, with evidence as good.")
	}
	if len(sameSize) > 0 {
		sentences = append(sentences, prose.FormatPlural(len(sameSize), "other run")+" found that size, with evidence as good.")
	}
	if len(otherSize) > 0 {
		sentences = append(sentences, fmt.Sprintf("%s did as well with %s, so the evidence does not settle the size.",
			prose.FormatPlural(len(otherSize), "run"), describeSizes(otherSize)))
	}
	if len(poorer) > 0 {
		sentences = append(sentences, describePoorerOptima(poorer))
	}
	return sentences
}

func describePoorerOptima(runs []Repeat) string {
	deficits := make([]int, len(runs))
	for i, repeat := range runs {
		deficits[i] = int(math.Round(repeat.EvidenceDeficit))
	}
	optima := "poorer local optima"
	if len(runs) == 1 {
		optima = "a poorer local optimum"
	}
	return fmt.Sprintf("%s stopped at %s, with %s and %s nats less evidence in all.",
		prose.FormatPlural(len(runs), "run"), optima, describeSizes(runs), describeRange(deficits))
}

func describeLayers(layers []int) string {
	if len(layers) > 1 {
		return prose.FormatWidths(layers) + " units"
	}
	return prose.FormatPlural(prose.Sum(layers), "unit")
}

// describeSizes returns the runs' layers if all are equal, and otherwise the range of their unit counts.
func describeSizes(runs []Repeat) string {
	if !slices.ContainsFunc(runs, func(repeat Repeat) bool { return !slices.Equal(repeat.Layers, runs[0].Layers) }) {
		return describeLayers(runs[0].Layers)
	}
	unitCounts := make([]int, len(runs))
	for i, repeat := range runs {
		unitCounts[i] = prose.Sum(repeat.Layers)
	}
	return describeRange(unitCounts) + " units"
}

func describeRange(values []int) string {
	if slices.Min(values) == slices.Max(values) {
		return prose.FormatCount(values[0])
	}
	return prose.FormatCount(slices.Min(values)) + " to " + prose.FormatCount(slices.Max(values))
}

func (r RepeatsResult) describeRecurrence() string {
	const maxNames = 8
	inAll := r.RecurringUnits()
	// One run at a poor optimum keeps a real unit out of inAll, so majorities are counted too.
	majorityCount := 0
	for _, unit := range r.Units {
		if unit.RunCount < len(r.Runs) && 2*unit.RunCount > len(r.Runs) {
			majorityCount++
		}
	}
	formatRecurs := func(count int) string {
		if count == 1 {
			return "1 recurs"
		}
		return fmt.Sprint(count, " recur")
	}
	text := fmt.Sprintf("Of seed %d's %s, ", r.ReferenceSeed, prose.FormatPlural(len(r.Units), "unit"))
	switch {
	case len(inAll) == len(r.Units):
		return fmt.Sprintf("Every unit of seed %d recurs in all runs.", r.ReferenceSeed)
	case len(inAll)+majorityCount == 0:
		return text + "none recurs in most runs."
	case len(inAll) == 0:
		return text + formatRecurs(majorityCount) + " in most runs, but none in all."
	}
	text += formatRecurs(len(inAll)) + " in all runs"
	if len(inAll) <= maxNames {
		text += " (" + strings.Join(inAll, ", ") + ")"
	}
	if majorityCount > 0 {
		text += fmt.Sprintf(", and %d more in most", majorityCount)
	}
	return text + "."
}
