package interpret

import (
	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

const (
	// maxRefitWork is the most work in one evaluation for which each resample is refitted.
	// At the limit, 200 resamples take some tens of seconds on one thread.
	maxRefitWork = 4e7
	// maxRefitEvaluations bounds a refit, which starts near its mode.
	maxRefitEvaluations = 100
	// codeChunkSize is the number of rows that are inferred between two calls of Yield.
	codeChunkSize = 64
)

// statistics are the figures of a Summary for one weighting of the rows, in the model's own orientation.
type statistics struct {
	units []unitStatistics
	// profileShares is keyed by one byte a unit: 0 for off and 1 for on.
	profileShares map[string]float64
}

// unitStatistics are indexed by the unit's state: 0 for off and 1 for on.
type unitStatistics struct {
	shares             [2]float64
	levelProbabilities [2][]float64
}

// An estimator computes statistics. It is immutable.
type estimator struct {
	rows      []dataset.Row
	variables []variable
	// firstLevels holds the index in Summary.Levels of each column's level, or of an ordered column's first.
	firstLevels []int
	// variableIndices holds each column's index in variables.
	variableIndices []int
	levelCount      int
	model           *sbn.Model
	yield           func() error
	// If table is nil, the model is not refitted, and codes holds each row's marginals.
	table *sbn.Table
	codes [][]float32
}

func newEstimator(m *sbn.Model, rows []dataset.Row, o SummaryOptions) (*estimator, error) {
	table, err := sbn.NewTable(m.Schema, rows)
	if err != nil {
		return nil, err
	}
	e := &estimator{rows: rows, variables: listVariables(m.Schema), model: m.Clone(), yield: o.Yield}
	for index, v := range e.variables {
		for column := range v.countColumns() {
			e.firstLevels = append(e.firstLevels, e.levelCount+column)
			e.variableIndices = append(e.variableIndices, index)
		}
		e.levelCount += len(v.getListedLevels())
	}
	if table.EstimateWork(m.Widths()) <= maxRefitWork {
		e.table = table
		_, err := table.Fit(e.model, sbn.FitOptions{Yield: o.Yield})
		return e, err
	}
	chunkSize := codeChunkSize * max(1, o.Threads)
	if o.Yield == nil || sbn.CanEnumerate(m.Widths()) { // exact inference shares much of its work among rows
		chunkSize = 1 << 12
	}
	for first := 0; first < len(rows); first += chunkSize {
		if err := e.yieldToCaller(); err != nil {
			return nil, err
		}
		for _, inference := range m.Infer(rows[first:min(len(rows), first+chunkSize)], sbn.EvalOptions{Seed: o.Seed, Threads: o.Threads}) {
			e.codes = append(e.codes, inference.Chances[0])
		}
	}
	return e, nil
}

func (e *estimator) yieldToCaller() error {
	if e.yield == nil {
		return nil
	}
	return e.yield()
}

// estimate returns the statistics for these weights of the rows. If profiles is not nil, it keeps only their shares.
func (e *estimator) estimate(weights []float64, profiles []string) (statistics, error) {
	if err := e.yieldToCaller(); err != nil {
		return statistics{}, err
	}
	codes, shares, err := e.inferStates(weights)
	if err != nil {
		return statistics{}, err
	}
	if profiles != nil {
		kept := map[string]float64{}
		for _, key := range profiles {
			kept[key] = shares[key]
		}
		shares = kept
	}
	return statistics{e.tabulateUnits(codes, weights), shares}, nil
}

// inferStates returns each row's marginals, and each profile's share.
func (e *estimator) inferStates(weights []float64) (codes [][]float32, shares map[string]float64, err error) {
	shares = map[string]float64{}
	key := make([]byte, e.model.Width(1))
	if e.table == nil {
		for row, code := range e.codes {
			for unit, probability := range code {
				key[unit] = byte(probability + 0.5)
			}
			shares[string(key)] += weights[row] / float64(len(weights))
		}
		return e.codes, shares, nil
	}
	table, err := e.table.Reweight(weights)
	if err != nil {
		return nil, nil, err
	}
	m := e.model.Clone() // a warm start keeps each unit's identity
	if _, err := table.Fit(m, sbn.FitOptions{MaxEvaluations: maxRefitEvaluations, Yield: e.yield}); err != nil {
		return nil, nil, err
	}
	states, err := table.CountStates(m)
	if err != nil {
		return nil, nil, err
	}
	for state, count := range states.Weights() {
		for unit := range key {
			key[unit] = byte(state >> unit & 1)
		}
		shares[string(key)] = float64(count) / float64(len(weights))
	}
	codes, err = table.Marginals(m)
	return codes, shares, err
}

// tabulateUnits returns each level's frequency among the rows that observe its field, with each row
// weighted by its probability that the unit is on, or off.
func (e *estimator) tabulateUnits(codes [][]float32, weights []float64) []unitStatistics {
	// Each sum is over rows, of weight × (the marginals, then 1).
	unitCount := e.model.Width(1)
	totals := make([]float64, unitCount+1)
	levelSums := allocateRows(e.levelCount, unitCount+1)
	missingSums := allocateRows(len(e.variables), unitCount+1)
	terms := make([]float64, unitCount+1)
	for row, weight := range weights {
		if weight == 0 {
			continue
		}
		for unit, probability := range codes[row] {
			terms[unit] = weight * min(1, float64(probability))
		}
		terms[unitCount] = weight
		floats.Add(totals, terms)
		for _, cell := range e.rows[row] {
			index := e.variableIndices[cell.Column]
			switch v := &e.variables[index]; {
			case isMissing(cell) && int(cell.Column) == v.column:
				floats.Add(missingSums[index], terms)
			case isMissing(cell):
			case v.fieldType == dataset.OrderedField:
				floats.Add(levelSums[e.firstLevels[cell.Column]+int(cell.Value)-1], terms)
			default:
				floats.AddScaled(levelSums[e.firstLevels[cell.Column]], float64(cell.Value)/dataset.On, terms)
			}
		}
	}
	units := make([]unitStatistics, unitCount)
	for unit := range units {
		split := func(sums []float64) [2]float64 { return [2]float64{sums[unitCount] - sums[unit], sums[unit]} }
		for state, total := range split(totals) {
			units[unit].shares[state] = total / totals[unitCount]
			for index, v := range e.variables {
				observed := total - split(missingSums[index])[state]
				for level := range v.getListedLevels() {
					frequency := divideCounts(split(levelSums[e.firstLevels[v.column]+level])[state], observed)
					units[unit].levelProbabilities[state] = append(units[unit].levelProbabilities[state], frequency)
				}
			}
		}
	}
	return units
}

// divideCounts returns count/total within [0, 1], and 0 where total is 0 up to rounding.
func divideCounts(count, total float64) float64 {
	const minTotal = 1e-9
	if total < minTotal {
		return 0
	}
	return max(0, min(count/total, 1))
}

func allocateRows(rowCount, length int) [][]float64 {
	rows := make([][]float64, rowCount)
	for row := range rows {
		rows[row] = make([]float64, length)
	}
	return rows
}
