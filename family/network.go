package family

import (
	"errors"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

const (
	// A network is refitted within maxRefitWork, if that allows minRefitEvaluations.
	maxRefitWork        = 5e9
	minRefitEvaluations = 10
)

// ScoreNetwork scores a trained network by [sbn.Model.LogLikelihood]. Test may be nil. The test figure is m's own.
// BIC needs the maximum of the likelihood, so where that is tractable it comes from a copy of m that is
// refitted under the same weak prior as the other families.
func ScoreNetwork(m *sbn.Model, train, test *dataset.Set, o Options) (Score, error) {
	if m == nil {
		return Score{}, errors.New("the model is nil")
	}
	if err := validateSets(train, test); err != nil {
		return Score{}, err
	}
	if err := m.Accepts(train.Schema); err != nil {
		return Score{}, err
	}
	evaluation := sbn.EvalOptions{Seed: o.Seed, Threads: o.Threads}
	refitted, err := refitNetwork(m, train, o)
	if err != nil {
		return Score{}, err
	}
	likelihood, err := refitted.LogLikelihood(train.Rows, evaluation)
	if err != nil {
		return Score{}, err
	}
	score := newScore(Units, m.Widths(), m.Parameters(), likelihood.Mean, float64(train.Len()))
	if test == nil || test.Len() == 0 {
		return score, nil
	}
	likelihood, err = m.LogLikelihood(test.Rows, evaluation)
	score.TestLogLikelihood = &likelihood.Mean
	return score, err
}

// refitNetwork returns a refitted copy of m, or m itself if that is too costly.
func refitNetwork(m *sbn.Model, train *dataset.Set, o Options) (*sbn.Model, error) {
	if !sbn.CanEnumerate(m.Widths()) || !IsTractable(train) {
		return m, nil
	}
	table, err := sbn.NewTable(train.Schema, train.Rows)
	if err != nil {
		return nil, err
	}
	evaluationCount := maxRefitWork / table.EstimateWork(m.Widths())
	if evaluationCount < minRefitEvaluations {
		return m, nil
	}
	refitted := m.Clone()
	_, err = table.Fit(refitted, sbn.FitOptions{MaxEvaluations: int(min(evaluationCount, maxEvaluations)), Yield: o.Yield})
	return refitted, err
}
