package render

import (
	"math"
	"slices"

	"example.com/fabialab/internal/prose"
)

// A tick is a labelled value on an axis.
type tick struct {
	value float64
	text  string
}

// collectCoordinates returns all the values that the chart's axes should contain.
func (c Chart) collectCoordinates() (xs, ys []float64) {
	for _, series := range c.Series {
		for _, point := range series.Points {
			xs = append(xs, point.X)
			ys = append(ys, point.Y)
		}
		ys = append(ys, series.Lower...)
		ys = append(ys, series.Upper...)
	}
	for _, line := range c.ReferenceLines {
		if line.Horizontal {
			ys = append(ys, line.Value)
		} else {
			xs = append(xs, line.Value)
		}
	}
	return xs, ys
}

// FitTo returns the axis with a range that contains values, unless it has a range of its own.
func (a Axis) FitTo(values []float64) Axis {
	if a.Log {
		values = slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return value <= 0 })
	}
	switch {
	case len(a.Categories) > 0:
		return a.withRange(-0.5, float64(len(a.Categories))-0.5)
	case a.Min != a.Max:
		return a
	case len(values) == 0 && a.Log:
		return a.withRange(1, 10)
	case len(values) == 0:
		return a.withRange(0, 1.06)
	case a.Log:
		return a.withRange(slices.Min(values)/1.15, slices.Max(values)*1.15)
	case a.FromZero:
		return a.withRange(0, 1.06*max(slices.Max(values), 1))
	}
	margin := max((slices.Max(values)-slices.Min(values))*0.08, 0.05)
	return a.withRange(slices.Min(values)-margin, slices.Max(values)+margin)
}

func (a Axis) withRange(minimum, maximum float64) Axis {
	a.Min = minimum
	a.Max = maximum
	return a
}

// normalize maps Min to 0 and Max to 1.
func (a Axis) normalize(value float64) float64 {
	if a.Log {
		return math.Log(max(value, a.Min/10)/a.Min) / math.Log(a.Max/a.Min)
	}
	return (value - a.Min) / (a.Max - a.Min)
}

// chooseTicks returns the categories or else round values: about targetCount or fewer,
// but more if fewer than two would show no scale.
func (a Axis) chooseTicks(targetCount float64) []tick {
	var ticks []tick
	for i, category := range a.Categories {
		ticks = append(ticks, tick{float64(i), category})
	}
	if ticks != nil {
		return ticks
	}
	const maxRefinements = 6
	targetCount = max(targetCount, 2)
	var values []float64
	for refinement := 0; len(values) < 2 && refinement < maxRefinements; refinement++ {
		// A range narrower than a factor of 5 may hold only one of the values 1, 2 and 5.
		if a.Log && a.Max > 5*a.Min {
			values = a.chooseLogValues(targetCount)
		} else {
			values = a.chooseLinearValues(targetCount)
		}
		targetCount *= 1.5
	}
	for _, value := range values {
		ticks = append(ticks, tick{value, prose.FormatNumber(value)})
	}
	return ticks
}

// chooseLinearValues returns the multiples of a step that is 1, 2 or 5 times a power of ten.
func (a Axis) chooseLinearValues(maxCount float64) []float64 {
	minStep := (a.Max - a.Min) / maxCount
	power := math.Pow(10, math.Floor(math.Log10(minStep)))
	multiples := []float64{1, 2, 5, 10}
	step := power * multiples[max(0, slices.IndexFunc(multiples, func(multiple float64) bool { return multiple*power >= minStep }))]
	if a.Integer {
		step = max(step, 1)
	}
	var values []float64
	for i := math.Ceil(a.Min / step); i*step <= a.Max+step/1e6; i++ {
		values = append(values, i*step)
	}
	return values
}

// chooseLogValues returns powers of ten and, if maxCount allows, their multiples by 2 and 5.
func (a Axis) chooseLogValues(maxCount float64) []float64 {
	const tolerance = 1e-9
	decades := math.Log10(a.Max / a.Min)
	multiples := []float64{1}
	if maxCount >= 3*decades || decades < 1.3 {
		multiples = []float64{1, 2, 5}
	}
	var values []float64
	for exponent := math.Floor(math.Log10(a.Min)); exponent <= math.Log10(a.Max)+tolerance; exponent += math.Ceil(decades / maxCount) {
		for _, multiple := range multiples {
			value := multiple * math.Pow(10, exponent)
			if value >= a.Min*(1-tolerance) && value <= a.Max*(1+tolerance) && (value >= 1 || !a.Integer) {
				values = append(values, value)
			}
		}
	}
	return values
}
