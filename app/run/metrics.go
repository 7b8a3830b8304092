package run

import (
	"cmp"
	"fmt"
	"math"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

// Metrics are the size and the scores of a model. Scores are in nats an example, and higher is better.
type Metrics struct {
	Layers []int `json:"layers"`
	// Parameters counts the free generative weights and biases.
	Parameters int `json:"parameters"`
	// Weights counts all generative weights, and WeightsInUse those that the sparse prior does not hold near zero.
	Weights       int `json:"weights"`
	WeightsInUse  int `json:"weights_in_use"`
	TrainExamples int `json:"examples"`
	// TestExamples is 0 under Config.NoTest, and the other test fields are then unset.
	TestExamples int `json:"test_examples"`

	TestLogLikelihood float64 `json:"test_log_likelihood,omitzero"`
	// Exact is false if the log-likelihoods are importance-sampled.
	Exact              bool    `json:"exact"`
	TestELBO           float64 `json:"test_bound,omitzero"`
	TrainELBO          float64 `json:"train_bound"`
	TrainLogLikelihood float64 `json:"train_log_likelihood"`

	GFIC     float64 `json:"gfic"`
	Evidence float64 `json:"evidence"`
	// Complexity is the evidence's penalty.
	Complexity float64 `json:"complexity"`
	// For D parameters and N training examples, AIC subtracts D/N from the training log-likelihood, and BIC D ln N / 2N.
	AIC float64 `json:"aic"`
	BIC float64 `json:"bic"`

	Steps   int     `json:"steps"`
	Seconds float64 `json:"train_seconds"`
}

// UnitCount returns the number of hidden units in all layers.
func (m Metrics) UnitCount() int { return prose.Sum(m.Layers) }

// FirstWidth returns the width of the first hidden layer, or 0 if there is none.
func (m Metrics) FirstWidth() int {
	if len(m.Layers) == 0 {
		return 0
	}
	return m.Layers[0]
}

// Gap returns the test log-likelihood minus the test ELBO: the mean KL divergence from q to the posterior.
// The ELBO is sampled, so a negative difference is noise and gives 0.
func (m Metrics) Gap() float64 { return max(0, m.TestLogLikelihood-m.TestELBO) }

// Measure scores the trainer's model at its current step.
func (r *Run) Measure(t *fabia.Trainer) (Metrics, error) {
	r = r.AtTrainer(t)
	score, err := t.Score(0)
	if err != nil {
		return Metrics{}, err
	}
	m := t.Model()
	logLikelihood, exact, err := r.measureTrainLikelihood(m, score)
	if err != nil {
		return Metrics{}, err
	}
	exampleCount := float64(r.Source().Len())
	parametersPerExample := float64(m.Parameters()) / exampleCount
	metrics := Metrics{
		Layers:             m.Widths(),
		Parameters:         m.Parameters(),
		Weights:            CountWeights(m.Width(0), m.Widths()),
		WeightsInUse:       score.Weights,
		TrainExamples:      r.Source().Len(),
		TestExamples:       r.Test.Len(),
		TrainELBO:          score.Bound,
		TrainLogLikelihood: logLikelihood,
		Exact:              exact,
		GFIC:               score.GFIC,
		Evidence:           score.Evidence,
		Complexity:         score.Complexity,
		AIC:                logLikelihood - parametersPerExample,
		BIC:                logLikelihood - parametersPerExample*math.Log(exampleCount)/2,
		Steps:              t.StepsDone(),
		Seconds:            t.Elapsed().Seconds(),
	}
	if r.Test.Len() > 0 {
		metrics.TestELBO = r.MeasureELBO(m, r.Test)
		metrics.TestLogLikelihood, metrics.Exact, err = r.MeasureLikelihood(m, r.Test.Rows)
	}
	return metrics, err
}

// CountDraws returns the number of importance samples for each row: r.Draws, or by default
// 10 to 100, within a budget that keeps measuring much faster than training.
func (r *Run) CountDraws() int {
	const budget, minDraws, maxDraws = 40_000, 10, 100
	return cmp.Or(r.Draws, min(max(budget/max(1, r.Test.Len()), minDraws), maxDraws))
}

// measureTrainLikelihood returns m's mean log-likelihood on the training examples, given its score on them.
func (r *Run) measureTrainLikelihood(m *sbn.Model, score fabia.Score) (value float64, exact bool, err error) {
	if score.Exact {
		return score.LogLikelihood, true, nil
	}
	const maxSampledRows, maxExactRows = 500, 100_000
	rows := make([]dataset.Row, min(maxSampledRows, r.Source().Len()))
	if err := r.Source().Draw(rows, r.SplitSeed(), 0); err != nil {
		return 0, false, err
	}
	_, exact, err = r.MeasureLikelihood(m, rows[:1])
	if err != nil {
		return 0, false, err
	}
	if exact && r.Train != nil {
		return r.MeasureLikelihood(m, r.Train.Sample(maxExactRows, r.SplitSeed()).Rows)
	}
	// The gap above the ELBO varies far less between rows than the log-likelihood does, so a sample of rows suffices.
	sampled := m.Evaluate(rows, sbn.EvalOptions{Samples: r.CountDraws(), Seed: r.Seed, Threads: r.Threads})
	estimate := score.Bound + sampled.LogLikelihood.Mean - sampled.Bound.Mean
	// Both estimates are biased low, and for a small network the trainer's has a better proposal than q.
	return max(estimate, score.LogLikelihood), false, sampled.Err
}

// MeasureLikelihood returns m's mean log-likelihood on rows, and whether it is exact rather than importance-sampled.
func (r *Run) MeasureLikelihood(m *sbn.Model, rows []dataset.Row) (value float64, exact bool, err error) {
	likelihood, err := m.LogLikelihood(rows, sbn.EvalOptions{Samples: r.CountDraws(), Seed: r.Seed, Threads: r.Threads})
	return likelihood.Mean, likelihood.Exact, err
}

// MeasureELBO returns m's mean ELBO on set. On r.Test it equals Metrics.TestELBO.
func (r *Run) MeasureELBO(m *sbn.Model, set *dataset.Set) float64 {
	return m.Evaluate(set.Rows, sbn.EvalOptions{Seed: r.Seed, Threads: r.Threads}).Bound.Mean
}

// MeasureBaseline returns the test log-likelihood of independent columns, fitted to the training examples.
func (r *Run) MeasureBaseline() (float64, error) {
	baseline, err := sbn.Independent(r.Source())
	if err != nil {
		return 0, err
	}
	return r.MeasureELBO(baseline, r.Test), nil
}

// UnitMetrics are the penalties of one hidden unit with M weights, in nats over all N training examples.
type UnitMetrics struct {
	// Uses is n, the expected number of examples with the unit on, and at least 1.
	Uses float64
	// GFICPenalty is ½ M ln n + ½ ln N, and BICPenalty is ½ M ln N + ½ ln N.
	GFICPenalty, BICPenalty float64
	// PenaltyPerUse is GFICPenalty / n.
	PenaltyPerUse float64
}

// NewUnitMetrics returns the penalties of a unit whose mean probability of being on is activity.
func NewUnitMetrics(activity float64, weightCount, exampleCount int) UnitMetrics {
	computePenalty := func(count float64) float64 {
		return (float64(weightCount)*math.Log(count) + math.Log(float64(exampleCount))) / 2
	}
	uses := max(1, activity*float64(exampleCount))
	return UnitMetrics{
		Uses:          uses,
		GFICPenalty:   computePenalty(uses),
		BICPenalty:    computePenalty(float64(exampleCount)),
		PenaltyPerUse: computePenalty(uses) / uses,
	}
}

// CountWeights returns the number of generative weights of a network over columnCount columns.
func CountWeights(columnCount int, layers []int) int {
	count := 0
	widthBelow := columnCount
	for _, width := range layers {
		count += widthBelow * width
		widthBelow = width
	}
	return count
}

// DescribeWeights compares the weight counts of the current and the starting layers, which are those of the model
// files, and then gives the share of the current weights that is in use: "56% fewer weights, 14% of them in use".
func DescribeWeights(columnCount int, startLayers, layers []int, inUseCount int) string {
	startCount := CountWeights(columnCount, startLayers)
	count := CountWeights(columnCount, layers)
	var text string
	switch {
	case count == 0:
		return "no weights"
	case count == startCount || startCount == 0:
		text = prose.FormatPlural(count, "weight")
	case count < startCount:
		text = fmt.Sprintf("%d%% fewer weights", 100*(startCount-count)/startCount)
	default:
		text = fmt.Sprintf("%.1f times the weights", float64(count)/float64(startCount))
	}
	if inUseCount >= count {
		return text
	}
	return fmt.Sprintf("%s, %d%% of them in use", text, 100*inUseCount/count)
}
