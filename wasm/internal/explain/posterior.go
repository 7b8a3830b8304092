package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// Of a larger network, maxShownUnits units are shown. The last reservedUnitCount are those that the clamps affect most.
	maxShownUnits     = 20
	reservedUnitCount = 4
	// These are the smallest effects of a clamp that are reported. Between two Gibbs estimates, smaller ones are often noise.
	minExactEffect     = 0.02
	minEstimatedEffect = 0.3
	// maxCachedPosteriors bounds the cache of one model.
	maxCachedPosteriors = 64
)

type posteriorKey struct {
	test            *dataset.Set
	example         int
	mask, clamps    string
	completionCount int
	seed            uint64
}

// A posteriorCache holds results for one model, so that a new clamp costs one inference, not two.
type posteriorCache struct {
	model   *sbn.Model
	entries map[posteriorKey]sbn.Posterior
}

// inferPosterior returns the posterior of the example of a number, under a mask and clamps.
func (r *request) inferPosterior(number int, m mask, clamped clamps, completionCount int) (sbn.Posterior, error) {
	cache := &r.cache.posteriors
	if cache.model != r.Model || len(cache.entries) >= maxCachedPosteriors {
		*cache = posteriorCache{r.Model, map[posteriorKey]sbn.Posterior{}}
	}
	key := posteriorKey{r.Test, number, m.text, clamped.String(), completionCount, r.Seed}
	if posterior, ok := cache.entries[key]; ok {
		return posterior, nil
	}
	options := sbn.ConditionOptions{Clamped: clamped, CompletionCount: completionCount, Seed: r.Seed}
	posterior, err := r.Model.Condition(m.apply(r.examples.getRow(number)), options)
	if err == nil {
		cache.entries[key] = posterior
	}
	return posterior, err
}

func (r *request) buildPosteriorView() error {
	mask := r.parseMask(r.Settings.Mask)
	clamped := r.parseClamps()
	unclamped, err := r.inferPosterior(r.Example, mask, nil, 0)
	if err != nil {
		return err
	}
	posterior, err := r.inferPosterior(r.Example, mask, clamped, 0)
	if err != nil {
		return err
	}
	r.addChoices(mask)
	r.addMaskActions(mask)
	r.addCaptionedRow("What it sees", mask.apply(r.row))
	r.addCaptionedMeans("What it believes", posterior.Means)
	r.addFields(mask, posterior.Means)

	units := listUnitPosteriors(r.Model, unclamped, posterior, clamped)
	r.Posterior = &wire.Posterior{
		Units: selectShownUnits(units), Rival: findMostAffected(units), IsExact: unclamped.Exact,
		LogLikelihood: roundForJSON(unclamped.LogLikelihood), ELBO: roundForJSON(unclamped.ELBO),
	}
	r.Heading = "Which units caused it?"
	r.Summary = summarizePosterior(r.Posterior, clamped)
	r.Caption = describeInference(r.Posterior, len(units))
	if mask.hidesAny() {
		r.Caption += " q takes each hidden cell to be average, which widens it."
	}
	if r.Look == wire.Pictures && r.Model.Width(1) > 1 {
		query := formatQuery("mask", overlapMask, "example", "", "clamp", "")
		r.Actions = append(r.Actions, wire.Action{Name: "Find two rivals", Query: query, IsPressed: mask.text == overlapMask})
	}
	if len(clamped) > 0 {
		r.Actions = slices.Insert(r.Actions, 0, wire.Action{Name: "Release units", Query: formatQuery("clamp", "")})
	} else if mask.text == overlapMask && mask.hidesAny() {
		pair := findRivals(r.Model).units
		r.Summary = fmt.Sprintf("Only %s can be seen, and either unit %s or unit %s would explain them. Press one of the two to hold it on, and watch the other.",
			prose.FormatPlural(len(findRivals(r.Model).pixels), "pixel"), formatUnit(pair[0]), formatUnit(pair[1]))
	}
	return nil
}

func listUnitPosteriors(model *sbn.Model, unclamped, posterior sbn.Posterior, clamped clamps) []wire.UnitPosterior {
	minEffect := minEstimatedEffect
	if posterior.Exact {
		minEffect = minExactEffect
	}
	var units []wire.UnitPosterior
	for layerIndex := range model.Depth() {
		for position, id := range model.IDs(layerIndex + 1) {
			unit := sbn.Unit{Layer: layerIndex + 1, ID: id}
			listed := wire.UnitPosterior{
				Unit:        wire.Unit(unit),
				Recognition: roundForJSON(unclamped.Recognition[layerIndex][position]),
				Probability: roundForJSON(posterior.Probabilities[layerIndex][position]),
				Unclamped:   roundForJSON(unclamped.Probabilities[layerIndex][position]),
			}
			listed.Action = newClampAction(listed, clamped)
			listed.IsAffected = !listed.IsPressed && getClampEffect(listed) >= minEffect
			units = append(units, listed)
		}
	}
	return units
}

// newClampAction returns the next step of the cycle free, on, off. A unit that is certainly on skips being held on.
func newClampAction(listed wire.UnitPosterior, clamped clamps) wire.Action {
	unit := sbn.Unit(listed.Unit)
	isOn, isClamped := clamped[unit]
	name := fmt.Sprintf("Unit %s: q %s, posterior %s. ", formatUnit(unit), formatPercent(listed.Recognition), formatPercent(listed.Probability))
	switch {
	case isClamped && !isOn:
		return wire.Action{Name: name + "Release it", Query: clamped.formatQueryWithout(unit), IsPressed: true}
	case isClamped || listed.Probability > 0.98:
		return wire.Action{Name: name + "Hold it off", Query: clamped.formatQueryWith(unit, false), IsPressed: isClamped}
	}
	return wire.Action{Name: name + "Hold it on", Query: clamped.formatQueryWith(unit, true)}
}

func getClampEffect(unit wire.UnitPosterior) float64 {
	return math.Abs(unit.Probability - unit.Unclamped)
}

// findMostAffected returns the free unit that the clamps change most, or nil if there are no clamps or no free units.
func findMostAffected(units []wire.UnitPosterior) *wire.UnitPosterior {
	free := slices.DeleteFunc(slices.Clone(units), func(unit wire.UnitPosterior) bool { return unit.IsPressed })
	if len(free) == 0 || len(free) == len(units) {
		return nil
	}
	return new(slices.MaxFunc(free, func(a, b wire.UnitPosterior) int { return cmp.Compare(getClampEffect(a), getClampEffect(b)) }))
}

// selectShownUnits prefers units that are probably on, or on which q errs. The first ones do not depend on the clamps,
// so a unit does not move when it is pressed.
func selectShownUnits(units []wire.UnitPosterior) []wire.UnitPosterior {
	if len(units) <= maxShownUnits {
		return units
	}
	getRelevance := func(unit wire.UnitPosterior) float64 {
		return unit.Unclamped + 10*math.Abs(unit.Recognition-unit.Unclamped)
	}
	getPriority := func(unit wire.UnitPosterior) float64 {
		if unit.IsPressed {
			return 1
		}
		return getClampEffect(unit)
	}
	ranked := slices.Clone(units)
	slices.SortStableFunc(ranked, func(a, b wire.UnitPosterior) int { return cmp.Compare(getRelevance(b), getRelevance(a)) })
	const fixedCount = maxShownUnits - reservedUnitCount
	slices.SortFunc(ranked[:fixedCount], func(a, b wire.UnitPosterior) int { return cmp.Or(a.Unit.Layer-b.Unit.Layer, a.Unit.ID-b.Unit.ID) })
	slices.SortStableFunc(ranked[fixedCount:], func(a, b wire.UnitPosterior) int { return cmp.Compare(getPriority(b), getPriority(a)) })
	return ranked[:maxShownUnits]
}

func summarizePosterior(posterior *wire.Posterior, clamped clamps) string {
	if len(clamped) == 0 {
		return "The recognition network q guesses in one pass what the posterior works out by Bayes' rule. Press a unit to hold it on or off, and watch the others."
	}
	var terms []string
	for _, unit := range clamped.listUnits() {
		terms = append(terms, formatUnit(unit)+" held "+formatState(clamped[unit]))
	}
	condition := "With unit " + strings.Join(terms, " and ")
	if len(terms) > 2 {
		condition = "With " + prose.FormatPlural(len(terms), "unit") + " held"
	}
	rival := posterior.Rival
	if rival == nil || !rival.IsAffected {
		return condition + ", no other unit moves much. Units compete only where the example leaves room for doubt."
	}
	verb := "rises"
	if rival.Probability < rival.Unclamped {
		verb = "falls"
	}
	return fmt.Sprintf("%s, unit %s %s from %s to %s. In the posterior the units depend on each other; q's guess stays at %s.",
		condition, formatUnit(sbn.Unit(rival.Unit)), verb, formatPercent(rival.Unclamped), formatPercent(rival.Probability), formatPercent(rival.Recognition))
}

func describeInference(posterior *wire.Posterior, unitCount int) string {
	method := fmt.Sprintf("The posterior and the log-likelihood are exact: summed over all %s of %s.", prose.FormatPlural(1<<min(unitCount, 62), "state"), prose.FormatPlural(unitCount, "unit"))
	if !posterior.IsExact {
		method = fmt.Sprintf("%s have too many states to sum, so the posterior is estimated by Gibbs sampling, and the log-likelihood by importance sampling.", prose.FormatPlural(unitCount, "unit"))
	}
	if len(posterior.Units) < unitCount {
		method += fmt.Sprintf(" Shown are %d on which q errs most, or that are on.", len(posterior.Units))
	}
	return method + " The gap is the KL divergence from q to the posterior."
}
