package family

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/statesum"
	"example.com/fabialab/sbn"
)

// Kind names a model family.
type Kind string

// The families.
const (
	Independent Kind = "independent"
	Classes     Kind = "classes"
	Traits      Kind = "traits"
	Units       Kind = "units"
)

// A Score describes one fitted model. Its figures are in nats a row, and higher is better.
type Score struct {
	Family Kind `json:"family"`
	// Size holds the number of classes or traits, or a network's widths. It is empty for independent columns.
	Size           []int   `json:"size"`
	ParameterCount int     `json:"parameters"`
	BIC            float64 `json:"bic"`
	// LogLikelihood is that of the training rows. TestLogLikelihood is nil without test rows.
	LogLikelihood     float64  `json:"train_log_likelihood"`
	TestLogLikelihood *float64 `json:"test_log_likelihood,omitempty"`
	// AtLimit reports that the search ended at its limit of work or size, so a larger model may be better.
	AtLimit bool `json:"at_limit,omitempty"`
}

func newScore(family Kind, size []int, parameterCount int, logLikelihood, rowCount float64) Score {
	bic := logLikelihood - float64(parameterCount)*math.Log(rowCount)/2/rowCount
	return Score{Family: family, Size: size, ParameterCount: parameterCount, BIC: bic, LogLikelihood: logLikelihood}
}

func compareBIC(a, b Score) int { return cmp.Compare(a.BIC, b.BIC) }

// Options configure the fits. The zero value is a good default.
type Options struct {
	Seed uint64
	// Threads is the most threads to use. Zero means 1.
	Threads int
	// Yield, if not nil, is called every few milliseconds of work, from each thread. An error aborts the call.
	Yield func() error
}

// References are the fits of the families other than the network's.
type References struct {
	// Best holds the score with the highest BIC of independent columns, of classes and of traits.
	Best []Score
	// Path holds the score of every size that was fitted, by family and then by size.
	Path     []Score
	RowCount int
}

// maxTractableCellCount is the most distinct rows × levels for which references are fitted by default.
// Beyond it, the limit of work ends most searches too early for their result to mean much.
const maxTractableCellCount = 1_000_000

// IsTractable reports whether train is a table small enough for FitReferences to take about a second.
func IsTractable(train *dataset.Set) bool {
	if train == nil || train.Len() == 0 || train.Kind != dataset.Binary || train.Width > 0 {
		return false
	}
	featureCount := train.Columns
	for _, group := range train.Groups() {
		if group.Type == dataset.OrderedField {
			featureCount += group.Levels
		}
	}
	distinct := map[uint64]struct{}{}
	for _, row := range train.Rows {
		distinct[engine.ContentKey(row)] = struct{}{}
		if len(distinct)*featureCount > maxTractableCellCount {
			return false
		}
	}
	return true
}

// FitReferences fits independent columns, latent classes and continuous traits to train, each at
// the sizes around its best BIC. Test may be nil.
func FitReferences(train, test *dataset.Set, o Options) (*References, error) {
	p, err := newProblem(train, test, o)
	if err != nil {
		return nil, err
	}
	searches := []*sizeSearch{newClassSearch(p), newTraitSearch(p)}
	errs := make([]error, len(searches))
	engine.RunParallel(o.Threads, len(searches), func(_ *engine.Pass, i int) { errs[i] = searches[i].run() })
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	independent := p.score(Independent, []int{}, p.train.CountFreeBiases(), p.independent)
	references := &References{Best: []Score{independent}, Path: []Score{independent}, RowCount: train.Len()}
	for _, search := range searches {
		path := search.listScores()
		best := slices.MaxFunc(path, compareBIC)
		best.AtLimit = search.isAtLimit
		references.Best = append(references.Best, best)
		references.Path = append(references.Path, path...)
	}
	return references, nil
}

func validateSets(train, test *dataset.Set) error {
	if train == nil || train.Len() == 0 {
		return dataset.ErrEmpty
	}
	if err := train.ValidateRows(train.Rows); err != nil {
		return fmt.Errorf("the training data: %w", err)
	}
	if test == nil || test.Len() == 0 {
		return nil
	}
	if err := cmp.Or(sbn.New(train.Schema, nil).Accepts(test.Schema), train.ValidateRows(test.Rows)); err != nil {
		return fmt.Errorf("the test data: %w", err)
	}
	return nil
}

// computeMeanLogLikelihood returns the mean of ln p(row) over a table's rows.
func computeMeanLogLikelihood(m *statesum.Model, table *statesum.Table) float64 {
	var sum float64
	weights := table.Weights()
	for row, logLikelihood := range statesum.NewPosterior(m, table, nil).ComputeLogLikelihoods() {
		sum += float64(weights[row]) * float64(logLikelihood)
	}
	return sum / table.SumWeights()
}
