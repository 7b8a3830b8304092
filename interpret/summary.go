package interpret

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/sbn"
)

// OrientationRule says which of a unit's two states a Summary calls on. The model itself is indifferent.
const OrientationRule = "A unit is on in the state in which the yes/no and ordered fields are higher on average; " +
	"if all fields are categories, in its rarer state."

// SummaryOptions configure Summarize. The zero value is a good default.
type SummaryOptions struct {
	// ResampleCount is the number of bootstrap resamples. Zero means 200.
	ResampleCount int
	// ProfileCount is the most profiles to list. Zero means 10.
	ProfileCount int
	Seed         uint64
	// Threads is the most threads to use. Zero means 1. Results do not depend on it.
	Threads int
	// Yield, if not nil, is called every few milliseconds of work, from each thread. An error aborts the call.
	Yield func() error
}

// An Interval is an estimate with its 95% percentile bootstrap interval.
type Interval struct{ Value, Low, High float64 }

// A Level is one value of a field: "on" for a binary field, and each level of any other.
type Level struct {
	// Column is the field's first column.
	Column      int
	Field, Name string
}

// A UnitSummary describes one unit of layer 1, oriented by OrientationRule.
type UnitSummary struct {
	ID int
	// Flipped reports that "on" here is the model's "off".
	Flipped bool
	// Prevalence is the share of rows in which the unit is on.
	Prevalence Interval
	// On and Off hold the probability of each of Summary.Levels, among the rows in which the unit is on, and off.
	On, Off []Interval
}

// A Profile is one joint state of Summary.Units.
type Profile struct {
	States []bool
	Share  Interval
	// RowCount is Share.Value times the number of rows.
	RowCount float64
}

// A Summary describes a model's first hidden layer on some rows. Each row counts by its posterior.
type Summary struct {
	RowCount, ResampleCount int
	// Refitted reports that the model was refitted exactly, to all rows and to each resample. Otherwise the
	// intervals leave out the uncertainty of the weights, and each row counts for its likeliest state of each unit.
	Refitted bool
	Levels   []Level
	Units    []UnitSummary
	// Profiles holds the commonest ones, in descending order.
	Profiles []Profile
}

// Summarize returns the table of what m's units mean, with intervals from resampling the rows.
func Summarize(m *sbn.Model, rows []dataset.Row, o SummaryOptions) (*Summary, error) {
	switch {
	case m == nil:
		return nil, errors.New("the model is nil")
	case m.Schema.Kind != dataset.Binary:
		return nil, fmt.Errorf("a summary needs a table or pictures, not %s data", m.Schema.Kind)
	case o.ResampleCount < 0 || o.ProfileCount < 0:
		return nil, fmt.Errorf("ResampleCount is %d and ProfileCount is %d, but both must be at least 0", o.ResampleCount, o.ProfileCount)
	}
	e, err := newEstimator(m, rows, o)
	if err != nil {
		return nil, err
	}
	summary := &Summary{RowCount: len(rows), ResampleCount: cmp.Or(o.ResampleCount, 200), Refitted: e.table != nil}
	for _, v := range e.variables {
		for _, name := range v.getListedLevels() {
			summary.Levels = append(summary.Levels, Level{v.column, v.field, name})
		}
	}
	if m.Depth() == 0 {
		return summary, nil
	}
	point, err := e.estimate(slices.Repeat([]float64{1}, len(rows)), nil)
	if err != nil {
		return nil, err
	}
	profiles := listCommonProfiles(point.profileShares, cmp.Or(o.ProfileCount, 10))
	resamples := make([]statistics, summary.ResampleCount)
	errs := make([]error, len(resamples))
	engine.RunParallel(o.Threads, len(resamples), func(_ *engine.Pass, i int) {
		resamples[i], errs[i] = e.estimate(drawResample(len(rows), o.Seed, i), profiles)
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	b := bootstrap{point, resamples}
	for position, id := range m.IDs(1) {
		summary.Units = append(summary.Units, b.summarizeUnit(position, id, isFlipped(e.variables, point.units[position])))
	}
	for _, key := range profiles {
		profile := Profile{Share: b.computeInterval(func(s statistics) float64 { return s.profileShares[key] })}
		profile.RowCount = profile.Share.Value * float64(len(rows))
		for position, unit := range summary.Units {
			profile.States = append(profile.States, (key[position] == 1) != unit.Flipped)
		}
		summary.Profiles = append(summary.Profiles, profile)
	}
	return summary, nil
}

// drawResample returns how often each row occurs in one resample.
func drawResample(rowCount int, seed uint64, index int) []float64 {
	random := rand.New(rand.NewPCG(seed, engine.Mix(seed, uint64(index))))
	counts := make([]float64, rowCount)
	for range rowCount {
		counts[random.IntN(rowCount)]++
	}
	return counts
}

func listCommonProfiles(shares map[string]float64, count int) []string {
	keys := slices.SortedFunc(maps.Keys(shares), func(a, b string) int { return cmp.Or(cmp.Compare(shares[b], shares[a]), cmp.Compare(a, b)) })
	return keys[:min(count, len(keys))]
}

// isFlipped applies OrientationRule.
func isFlipped(variables []variable, unit unitStatistics) bool {
	var rankDifference float64
	index := 0
	for _, v := range variables {
		for level := range v.getListedLevels() {
			rankDifference += v.getRank(level) * (unit.levelProbabilities[1][index] - unit.levelProbabilities[0][index])
			index++
		}
	}
	if rankDifference == 0 {
		return unit.shares[1] > unit.shares[0]
	}
	return rankDifference < 0
}

// A bootstrap is the statistics of all rows and of each resample.
type bootstrap struct {
	point     statistics
	resamples []statistics
}

func (b bootstrap) computeInterval(read func(statistics) float64) Interval {
	values := make([]float64, len(b.resamples))
	for i, resample := range b.resamples {
		values[i] = read(resample)
	}
	slices.Sort(values)
	return Interval{read(b.point), stat.Quantile(0.025, stat.Empirical, values, nil), stat.Quantile(0.975, stat.Empirical, values, nil)}
}

func (b bootstrap) summarizeUnit(position, id int, flipped bool) UnitSummary {
	on := 1
	if flipped {
		on = 0
	}
	unit := UnitSummary{ID: id, Flipped: flipped}
	unit.Prevalence = b.computeInterval(func(s statistics) float64 { return s.units[position].shares[on] })
	for level := range b.point.units[position].levelProbabilities[on] {
		unit.On = append(unit.On, b.computeInterval(func(s statistics) float64 { return s.units[position].levelProbabilities[on][level] }))
		unit.Off = append(unit.Off, b.computeInterval(func(s statistics) float64 { return s.units[position].levelProbabilities[1-on][level] }))
	}
	return unit
}
