package family

import (
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/statesum"
)

const (
	// maxEvaluations bounds one fit.
	maxEvaluations = 200
	// A fit has converged when it can gain less than baseTolerance + rowTolerance × rows nats,
	// which is far below the differences in BIC that decide a size.
	baseTolerance = 0.05
	rowTolerance  = 2e-5
)

// A problem is the data and options that all families share. It is immutable.
type problem struct {
	Options
	// test is nil without test rows.
	train, test *statesum.Table
	rowCount    float64
	// independent is the fit of independent columns, from which every other fit starts.
	independent fit
}

// A fit is a model at a mode of its posterior.
type fit struct {
	model *statesum.Model
	statesum.Result
}

func (f fit) getLogPosterior() float64 { return f.LogLikelihood - f.Penalty }

func newProblem(train, test *dataset.Set, o Options) (*problem, error) {
	if err := validateSets(train, test); err != nil {
		return nil, err
	}
	p := &problem{Options: o, train: statesum.NewTable(train.Schema, train.Rows), rowCount: float64(train.Len())}
	if test != nil && test.Len() > 0 {
		p.test = statesum.NewTable(train.Schema, test.Rows)
	}
	var err error
	p.independent, err = p.fitModel(statesum.NewModel(p.train, statesum.GetUnitSpace(0)), maxEvaluations, nil)
	return p, err
}

// fitModel fits m in place. If target is not nil, it gives up once that log-posterior is out of reach.
func (p *problem) fitModel(m *statesum.Model, evaluationCount int, target *float64) (fit, error) {
	if p.Yield != nil {
		if err := p.Yield(); err != nil {
			return fit{}, err
		}
	}
	weightPrecision := statesum.WeightPrecision
	if len(m.Layers) > 1 {
		weightPrecision = classPrecision
	}
	prior := statesum.NewPrior(m, weightPrecision, statesum.BiasPrecision)
	options := statesum.FitOptions{MaxEvaluations: evaluationCount, Tolerance: baseTolerance + rowTolerance*p.rowCount, Target: target}
	result, err := statesum.Fit(m, statesum.NewChain(m, p.train, p.Yield), prior, options)
	return fit{m, result}, err
}

// newModel returns a model with these spaces whose distribution is that of independent columns.
func (p *problem) newModel(spaces ...*statesum.Space) *statesum.Model {
	m := statesum.NewModel(p.train, spaces...)
	copy(m.Layers[0].Biases(m.Parameters), p.independent.model.Parameters)
	return m
}

func (p *problem) score(family Kind, size []int, parameterCount int, f fit) Score {
	score := newScore(family, size, parameterCount, f.LogLikelihood/p.rowCount, p.rowCount)
	if p.test != nil {
		score.TestLogLikelihood = new(computeMeanLogLikelihood(f.model, p.test))
	}
	return score
}
