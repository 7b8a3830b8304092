package search

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/fabialab/internal/engine/statesum"
	"example.com/fabialab/sbn"
)

const (
	// removalsPerRound is the number of first-layer units whose removal a round tries.
	removalsPerRound = 2
	// A unit whose estimated gain is over maxGainRatio times its penalty is not worth an expensive refit.
	maxGainRatio = 10
	// powerIterationCount finds a direction of large residual variance. It need not be the largest.
	powerIterationCount = 12
	// maxInitialWeight bounds a new unit's weights, which a linear regression overestimates for rare columns.
	maxInitialWeight = 3
)

// newEdit returns the move that edits a copy of the incumbent, and fits it.
func newEdit(incumbent *candidate, edit func(f *fitter, n *network)) move {
	return func(f *fitter) (*candidate, error) {
		edited := incumbent.clone()
		edit(f, &edited)
		return f.fit(edited, maxStages, incumbent.objective)
	}
}

// canAdd reports whether hidden layer index+1 may get another unit.
func (f *fitter) canAdd(n network, index int) bool {
	widths := append(n.getWidths(), 0)
	widths[index]++
	limit := maxUpperWidth
	if f.depth+index == 0 {
		limit = MaxRefinedWidth
	}
	if f.maxWidths != nil {
		limit = f.maxWidths[index]
	}
	// A unit above fewer than three hidden ones has more parameters than their joint distribution.
	hasChildren := index == 0 && (f.depth == 0 || f.table.ColumnCount() >= 3) || index > 0 && widths[index-1] >= 3
	return f.CanGrow && hasChildren && widths[index] <= limit && f.depth+index < maxLayers && (!f.isExact || sbn.CanEnumerate(widths))
}

// proposeRemovals replaces a first-layer unit by its regression on all the others, least useful unit first.
func proposeRemovals(f *fitter, incumbent *candidate, round int) []move {
	if f.keepsUnits || len(incumbent.codes) == 0 {
		return nil
	}
	activities := incumbent.activities[0]
	covariance := f.computeCovariance(incumbent.codes)
	for unit, activity := range activities {
		covariance.SetSym(unit, unit, max(covariance.At(unit, unit), activity*(1-activity))+1e-6)
	}
	var precision mat.Dense
	if precision.Inverse(covariance) != nil {
		return nil
	}
	gainRatios := make([]float64, len(activities))
	for unit, weights := range incumbent.layers[0].weights {
		var curvature float64
		for column, weight := range weights {
			curvature += incumbent.biasFisher[column] * weight * weight
		}
		gain := curvature/precision.At(unit, unit)/2 - f.sumDivergence(incumbent.codes[unit], activities[unit])
		gainRatios[unit] = gain / (f.Shrinkage * (incumbent.penalties[0].ByUnit[unit] + 1))
	}
	order := sortIndices(gainRatios, func(ratio float64) float64 { return ratio })
	var moves []move
	for _, unit := range order[min(len(order), round*removalsPerRound):min(len(order), (round+1)*removalsPerRound)] {
		if gainRatios[unit] > maxGainRatio && f.work > retryWork {
			break
		}
		moves = append(moves, newEdit(incumbent, func(_ *fitter, n *network) {
			weights := n.layers[0].weights
			constant := activities[unit]
			for other := range weights {
				if other != unit {
					slope := -precision.At(unit, other) / precision.At(unit, unit)
					floats.AddScaled(weights[other], slope, weights[unit])
					constant -= slope * activities[other]
				}
			}
			n.removeUnit(0, unit, constant)
		}))
	}
	return moves
}

// proposeAdditions adds a first-layer unit along the residuals' principal component. Later rounds
// look for a skewed direction, which a rare cause leaves, and split a unit.
func proposeAdditions(f *fitter, incumbent *candidate, round int) []move {
	if !f.canAdd(incumbent.network, 0) {
		return nil
	}
	moves := []move{newEdit(incumbent, func(f *fitter, n *network) { f.addResidualUnit(n, round > 0) })}
	if round > 0 && len(incumbent.codes) > 0 {
		moves = append(moves, newEdit(incumbent, func(f *fitter, n *network) { f.splitUnit(n, incumbent.activities[0]) }))
	}
	return moves
}

// addResidualUnit finds its direction by power iteration, on the residuals' third moment if isSkewed.
func (f *fitter) addResidualUnit(n *network, isSkewed bool) {
	model, _ := n.export(f.table, false)
	residuals := statesum.ComputeResiduals(model, f.table, n.codes)
	projections := convert[float32](f.drawNormal(f.table.DistinctCount))
	for range powerIterationCount {
		for row := 0; isSkewed && row < len(projections); row++ {
			projections[row] *= max(0, projections[row])
		}
		projections = residuals.Project(residuals.Regress(projections))
		scale := max(slices.Max(projections), -slices.Min(projections), 1e-20)
		for row := range projections {
			projections[row] /= scale
		}
	}
	code, activity := binarize(convert[float64](projections), f.table.Weights())
	factors := make([]float32, len(code))
	for row, state := range code {
		factors[row] = (state - float32(activity)) / float32(max(1e-6, activity*(1-activity)))
	}
	weights := convert[float64](residuals.Regress(factors))
	for column, weight := range weights {
		weights[column] = min(max(weight, -maxInitialWeight), maxInitialWeight)
	}
	n.addUnit(0, weights, activity, f.Precision)
	n.codes = append(n.codes, code)
}

// splitUnit gives a new first-layer unit a random share of each weight of a random unit.
func (f *fitter) splitUnit(n *network, activities []float64) {
	parent := f.random.IntN(len(activities))
	weights := slices.Clone(n.layers[0].weights[parent])
	for column := range weights {
		weights[column] *= f.random.Float64()
	}
	floats.Sub(n.layers[0].weights[parent], weights)
	floats.AddScaled(n.layers[0].biases[:len(weights)], activities[parent], weights)
	n.addUnit(0, weights, activities[parent], f.Precision)
	n.codes = append(n.codes, n.codes[parent])
	above := &n.layers[1]
	child := len(activities)
	above.biases[child] = above.biases[parent]
	for _, incoming := range above.weights {
		incoming[child] = incoming[parent]
	}
}

func (f *fitter) drawNormal(count int) []float64 {
	values := make([]float64, count)
	for index := range values {
		values[index] = f.random.NormFloat64()
	}
	return values
}

// proposeUpperSearch repeats the whole search one layer up, with the first layer's posterior states as the data.
// That is an M-step of EM, whose cost does not depend on the number of columns.
func proposeUpperSearch(_ *fitter, incumbent *candidate, round int) []move {
	if len(incumbent.codes) == 0 || round > 0 {
		return nil
	}
	return []move{func(f *fitter) (*candidate, error) {
		edited, isChanged, err := f.searchUpperLayers(incumbent)
		if err != nil || !isChanged {
			return nil, err
		}
		return f.fit(edited, maxStages, incumbent.objective)
	}}
}

// searchUpperLayers returns a copy of c with the best upper layers for its posterior states.
func (f *fitter) searchUpperLayers(c *candidate) (edited network, isChanged bool, err error) {
	upper := fitter{Settings: f.Settings, weightedTable: weightedTable{c.states, f.exampleCount}, depth: f.depth + 1, random: f.random}
	upper.keepsUnits = f.keepsUnits
	if f.maxWidths != nil {
		upper.maxWidths = f.maxWidths[1:]
	}
	best, acceptedCount, err := upper.improve(network{layers: c.layers[1:]}, maxWork>>(2*upper.depth))
	if err != nil {
		return network{}, false, err
	}
	f.work += upper.work
	edited = c.clone()
	edited.layers = append(edited.layers[:1], best.layers...)
	return edited, acceptedCount > 0, nil
}

// proposeUpperMoves adds or removes a unit above the first layer, and refits all layers together.
// Where the first layer's posterior is diffuse, an M-step alone underestimates the gain.
func proposeUpperMoves(f *fitter, incumbent *candidate, _ int) []move {
	if len(incumbent.codes) == 0 || f.isCertain(incumbent) && f.depth == 0 {
		return nil
	}
	var moves []move
	for index := 1; index < len(incumbent.layers); index++ {
		if !f.keepsUnits && index < len(incumbent.activities) {
			moves = append(moves, newEdit(incumbent, func(f *fitter, n *network) {
				unit := f.random.IntN(len(incumbent.activities[index]))
				n.removeUnit(index, unit, incumbent.activities[index][unit])
			}))
		}
		if f.canAdd(incumbent.network, index) {
			moves = append(moves, newEdit(incumbent, func(f *fitter, n *network) {
				n.addUnit(index, f.drawNormal(len(incumbent.activities[index-1])), 0.5, f.Precision)
			}))
		}
	}
	return moves
}

// proposeRestarts fits the same widths from random weights, once nothing else is accepted.
func proposeRestarts(f *fitter, incumbent *candidate, round int) []move {
	if round == 0 || !f.isExact || len(incumbent.codes) == 0 {
		return nil
	}
	restart := newEdit(incumbent, func(f *fitter, n *network) {
		n.truncate(0, incumbent.activities[0])
		targetCount := f.table.ColumnCount()
		for index, width := range incumbent.getWidths() {
			for range width {
				n.addUnit(index, f.drawNormal(targetCount), 0.5, f.Precision)
			}
			targetCount = width
		}
	})
	return []move{restart, restart}
}
