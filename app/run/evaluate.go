package run

import (
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// An Evaluation is a saved model's fit to some rows, in nats an example, with standard errors.
type Evaluation struct {
	Layers   []int `json:"layers"`
	RowCount int   `json:"examples"`
	Samples  int   `json:"samples"`
	// LogLikelihood is nil if it is not exact and there is only one sample, for which it would equal the ELBO.
	LogLikelihood      *float64 `json:"log_likelihood,omitempty"`
	LogLikelihoodError *float64 `json:"log_likelihood_stderr,omitempty"`
	Exact              bool     `json:"exact"`
	ELBO               float64  `json:"bound"`
	ELBOError          float64  `json:"bound_stderr"`
	// Baseline is the log-likelihood of independent columns. Unless IsBaselineRecorded, they are fitted to the scored rows.
	Baseline           float64 `json:"baseline_bound"`
	IsBaselineRecorded bool    `json:"-"`
	Unfinished         bool    `json:"unfinished,omitempty"`

	// The test fields repeat the Metrics of the model's run. They are set only if the data is that run's.
	TestLogLikelihood float64 `json:"test_log_likelihood,omitzero"`
	TestELBO          float64 `json:"test_bound,omitzero"`
	TestExamples      int     `json:"test_examples,omitzero"`
}

// Evaluate scores the model on the non-blank rows of set.
func (s *SavedModel) Evaluate(set *dataset.Set, o sbn.EvalOptions) (Evaluation, error) {
	if err := s.Accepts(set.Schema); err != nil {
		return Evaluation{}, err
	}
	set = set.WithoutBlanks()
	baseline := s.loadBaseline()
	e := Evaluation{Layers: s.Widths(), RowCount: set.Len(), Samples: o.Samples, IsBaselineRecorded: baseline != nil, Unfinished: s.UnfinishedNote() != ""}
	if baseline == nil {
		var err error
		baseline, err = sbn.Independent(set)
		if err != nil {
			return Evaluation{}, err
		}
	}
	e.Baseline = baseline.Evaluate(set.Rows, sbn.EvalOptions{Threads: o.Threads}).Bound.Mean
	sampled := s.Model.Evaluate(set.Rows, o)
	e.ELBO = sampled.Bound.Mean
	e.ELBOError = sampled.Bound.StdErr
	if sampled.Err != nil {
		return Evaluation{}, sampled.Err
	}
	// One row tells whether the sum is exact, so that the importance samples are not drawn twice.
	likelihood, err := s.LogLikelihood(set.Head(1).Rows, sbn.EvalOptions{Samples: 1})
	if err == nil && likelihood.Exact {
		likelihood, err = s.LogLikelihood(set.Rows, o)
	} else {
		likelihood.Estimate = sampled.LogLikelihood
	}
	e.Exact = likelihood.Exact
	if e.Exact || o.Samples > 1 {
		e.LogLikelihood = &likelihood.Mean
		e.LogLikelihoodError = &likelihood.StdErr
	}
	return e, err
}

// AddTestMetrics sets e's test fields, if data with that name reproduces the test set of the model's run.
func (s *SavedModel) AddTestMetrics(e *Evaluation, dataName string, data Data, threads int) error {
	c := s.ConfigFor(dataName, data.Hashes)
	if c.NoTest || s.describeLeakage(c, data.Hashes) != "" {
		return nil
	}
	r, err := Open(c, data, OpenOptions{Model: s, Threads: threads})
	if err != nil {
		return nil //nolint:nilerr // a file that only shares the name of a format 1 model's data may not split
	}
	r = r.AtStep(0)
	e.TestExamples = r.Test.Len()
	e.TestELBO = r.MeasureELBO(s.Model, r.Test)
	e.TestLogLikelihood, _, err = r.MeasureLikelihood(s.Model, r.Test.Rows)
	return err
}
