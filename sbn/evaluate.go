package sbn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/statesum"
)

// EvalOptions says how hidden states are drawn. Results do not depend on Threads.
type EvalOptions struct {
	// Samples is the number of draws an example. Zero means 1, or 20 for Perplexity and 100 for LogLikelihood.
	Samples int
	Seed    uint64
	// Threads is the most threads to use. Zero means 1.
	Threads int
}

// checkEvaluation returns an error unless the options are valid and the examples fit m.
func checkEvaluation(m *Model, examples []dataset.Row, o EvalOptions) error {
	if o.Samples < 0 || o.Threads < 0 {
		return fmt.Errorf("EvalOptions has Samples = %d and Threads = %d, but both must be at least 0", o.Samples, o.Threads)
	}
	if err := m.Schema.ValidateRows(examples); err != nil {
		return fmt.Errorf("the examples do not fit the model: %w", err)
	}
	return nil
}

// An Estimate is a mean over examples with its standard error.
type Estimate struct{ Mean, StdErr float64 }

func estimateMean(values []float64) Estimate {
	if len(values) < 2 {
		return Estimate{Mean: floats.Sum(values)}
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return Estimate{mean, stat.StdErr(deviation, float64(len(values)))}
}

// An Evaluation is a model's fit, in nats an example.
type Evaluation struct {
	// Bound is the ELBO.
	Bound Estimate
	// LogLikelihood is importance-sampled: it averages p/q over the draws before the logarithm (Burda et al.
	// 2016). In expectation it lies between the ELBO and the true value, and it equals the ELBO for one draw.
	LogLikelihood Estimate
	// Err says why the examples or options are invalid. Both estimates are then NaN.
	Err error
}

// Evaluate measures how well m fits the examples, through the recognition network. Missing cells
// are left out, and a grey example is binarized the same way every time.
func (m *Model) Evaluate(examples []dataset.Row, o EvalOptions) Evaluation {
	if err := checkEvaluation(m, examples, o); err != nil {
		invalid := Estimate{math.NaN(), math.NaN()}
		return Evaluation{invalid, invalid, err}
	}
	drawCount := float64(max(1, o.Samples))
	bounds := make([]float64, len(examples))
	weightSums := make([]logSumExp, len(examples))
	visitDraws(m, engine.BinarizeRepeats(m.Schema, examples), o, loadByIndex, func(pass *engine.Pass, draws drawRange) {
		for row := draws.firstRow; row < draws.endRow; row++ {
			bound := float64(pass.ELBO(row, 0))
			bounds[draws.example] += bound / drawCount
			weightSums[draws.example].add(bound)
		}
	})
	logLikelihoods := make([]float64, len(examples))
	for i, sum := range weightSums {
		logLikelihoods[i] = sum.maximum + math.Log(sum.scaledSum/drawCount)
	}
	return Evaluation{Bound: estimateMean(bounds), LogLikelihood: estimateMean(logLikelihoods)}
}

// A logSumExp adds exponentials without overflow: their sum is scaledSum × e^maximum.
type logSumExp struct{ maximum, scaledSum float64 }

func (s *logSumExp) add(exponent float64) {
	switch {
	case s.scaledSum == 0:
		*s = logSumExp{exponent, 1}
	case exponent > s.maximum:
		*s = logSumExp{exponent, s.scaledSum*math.Exp(s.maximum-exponent) + 1}
	default:
		s.scaledSum += math.Exp(exponent - s.maximum)
	}
}

// A Likelihood is a mean log-likelihood, in nats an example.
type Likelihood struct {
	Estimate
	// Exact reports that the states were enumerated. Otherwise the value is importance-sampled, and biased downwards.
	Exact bool
}

// LogLikelihood returns the mean of ln p(example): exact where the states can be enumerated, and
// otherwise importance-sampled from q with o.Samples draws.
func (m *Model) LogLikelihood(examples []dataset.Row, o EvalOptions) (Likelihood, error) {
	if len(examples) == 0 {
		return Likelihood{}, dataset.ErrEmpty
	}
	if checkEnumerable(m, 0) != nil {
		o.Samples = cmp.Or(o.Samples, 100)
		evaluation := m.Evaluate(examples, o)
		return Likelihood{Estimate: evaluation.LogLikelihood}, evaluation.Err
	}
	if err := checkEvaluation(m, examples, o); err != nil {
		return Likelihood{}, err
	}
	chunks := slices.Collect(slices.Chunk(engine.Binarize(m.Schema, examples), exactChunkSize))
	logLikelihoods := make([]float64, len(examples))
	engine.RunParallel(o.Threads, len(chunks), func(_ *engine.Pass, chunk int) {
		table := statesum.NewTable(m.Schema, chunks[chunk])
		copy(logLikelihoods[chunk*exactChunkSize:], computeLogLikelihoods(exportParameters(m, 0, table), table))
	})
	return Likelihood{estimateMean(logLikelihoods), true}, nil
}

// Perplexity infers each document's hidden states from its observed words, averages the
// predicted word distribution over the draws, and returns the perplexity of all the scored
// words (Gan et al. 2015).
func (m *Model) Perplexity(observed, scored []dataset.Row, o EvalOptions) (float64, error) {
	if m.Schema.Kind != dataset.Counts {
		return 0, fmt.Errorf("perplexity needs a model of word counts, not of %s data", m.Schema.Kind)
	}
	if len(observed) != len(scored) {
		return 0, fmt.Errorf("%d documents are observed but %d are scored: they must be the same documents", len(observed), len(scored))
	}
	if err := cmp.Or(checkEvaluation(m, observed, o), checkEvaluation(m, scored, o)); err != nil {
		return 0, err
	}
	o.Samples = cmp.Or(o.Samples, 20)
	predicted := make([][]float32, len(scored))
	visitDraws(m, observed, o, loadByIndex, func(pass *engine.Pass, draws drawRange) {
		if predicted[draws.example] == nil {
			predicted[draws.example] = make([]float32, len(scored[draws.example]))
		}
		for i, cell := range scored[draws.example] {
			for row := draws.firstRow; row < draws.endRow; row++ {
				predicted[draws.example][i] += pass.WordProbability(row, int(cell.Column)) / float32(o.Samples)
			}
		}
	})
	var logProbability, wordCount float64
	for document, cells := range scored {
		for i, cell := range cells {
			logProbability += float64(cell.Value) * math.Log(float64(predicted[document][i]))
			wordCount += float64(cell.Value)
		}
	}
	if wordCount == 0 {
		return 0, errors.New("the scored documents have no words")
	}
	return math.Exp(-logProbability / wordCount), nil
}
