package family

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/statesum"
)

const (
	// mixtureWork bounds FitMixture, at about a second in a browser, unless minMixtureEvaluations take more.
	mixtureWork           = 6e9
	minMixtureEvaluations = 15
)

// A Mixture is a latent class model of a given size. Its classes are in descending order of their shares.
type Mixture struct {
	Shares []float64
	// Means holds each class's column means, on the scale of [sbn.Sample.Visible]: its picture.
	Means [][]float32

	schema dataset.Schema
	model  *statesum.Model
	// order holds each class's index in model.
	order []int
}

// FitMixture fits classCount classes to train, from one start and within a fixed budget of work.
func FitMixture(train *dataset.Set, classCount int, o Options) (*Mixture, error) {
	if classCount < 1 || classCount > MaxClassCount {
		return nil, fmt.Errorf("classCount is %d, but must be from 1 to %d", classCount, MaxClassCount)
	}
	p, err := newProblem(train, nil, o)
	if err != nil {
		return nil, err
	}
	m := seedClasses(p, classCount, rand.New(rand.NewPCG(o.Seed, 0)))
	evaluationCount := int(mixtureWork / statesum.EstimateWork(p.train, m.Spaces()...))
	if _, err := p.fitModel(m, min(max(evaluationCount, minMixtureEvaluations), maxEvaluations), nil); err != nil {
		return nil, err
	}
	mixture := &Mixture{schema: train.Schema, model: m}
	logits := m.Layers[1].Biases(m.Parameters)
	for class := range classCount {
		mixture.order = append(mixture.order, class)
	}
	slices.SortStableFunc(mixture.order, func(a, b int) int { return cmp.Compare(logits[b], logits[a]) })
	logNormalizer := floats.LogSumExp(logits)
	features := statesum.NewPosterior(m, p.train, nil).GetStateFeatures()
	for _, class := range mixture.order {
		mixture.Shares = append(mixture.Shares, math.Exp(logits[class]-logNormalizer))
		mixture.Means = append(mixture.Means, statesum.ConvertToMeans(train.Schema, features[class]))
	}
	return mixture, nil
}

// Score returns each row's log-likelihood, and its posterior probability of each class.
// Grey cells are drawn as in [sbn.Model.LogLikelihood].
func (m *Mixture) Score(rows []dataset.Row) (logLikelihoods []float64, responsibilities [][]float64, err error) {
	if err := m.schema.ValidateRows(rows); err != nil {
		return nil, nil, err
	}
	table := statesum.NewTable(m.schema, rows)
	posterior := statesum.NewPosterior(m.model, table, nil)
	marginals := posterior.ComputeMarginals(1)
	distinct := posterior.ComputeLogLikelihoods()
	for _, index := range table.RowIndices {
		probabilities := make([]float64, len(m.order))
		for i, class := range m.order {
			probabilities[i] = float64(marginals[index][class])
		}
		logLikelihoods = append(logLikelihoods, float64(distinct[index]))
		responsibilities = append(responsibilities, probabilities)
	}
	return logLikelihoods, responsibilities, nil
}
