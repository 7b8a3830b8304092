package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/statesum"
	"example.com/fabialab/sbn"
)

const (
	// A fit alternates up to maxStages times between L-BFGS and updating the prior and the samples.
	maxStages = 12
	// stageEvaluations is the length of a stage. Without samples to renew, it doubles each time, three times over.
	stageEvaluations = 5
	// A fit is abandoned once gainHorizon more stages like its last would not reach the target.
	gainHorizon = 3
	// A difference in the objective below columnTolerance nats for each column is negligible beside a unit's penalty.
	columnTolerance = 0.02
)

// A candidate is a fitted network.
type candidate struct {
	network
	// objective is logLikelihood − shrinkage × complexity, and stdErr its sampling error. All are sums over the rows.
	objective, stdErr, logLikelihood, complexity float64
	isExact                                      bool
	// activities holds each hidden unit's mean activation, and penalties each hidden layer's penalty.
	activities [][]float64
	penalties  []criterion.Penalty
	// priors holds each hidden layer's sparse prior, if there is one.
	priors []*engine.WeightPrior
	// fisher holds the curvature in each parameter, and biasFisher its part for the columns' biases.
	fisher, biasFisher []float64
	// states holds the first layer's posterior states, as data for the layers above.
	states *statesum.Table
}

// An evaluator is a statesum.Chain or a statesum.ImportanceSampler.
type evaluator interface {
	statesum.Evaluator
	CountUnits() [][]float64
	CountStates() *statesum.Table
	GetWork() int64
}

// lazyCurvature preconditions with the previous stage's curvature, since a sampler needs a whole pass to compute it.
type lazyCurvature struct {
	evaluator
	fisher []float64
}

func (e *lazyCurvature) ComputeCurvature(curvature statesum.Curvature) {
	if e.fisher == nil {
		e.evaluator.ComputeCurvature(curvature)
		e.fisher = slices.Clone(curvature.First)
	}
	copy(curvature.First, e.fisher)
	copy(curvature.Second, e.fisher)
}

// A fitter fits networks to one table. One goroutine at a time may use it.
type fitter struct {
	Settings
	weightedTable
	dataBiasCount int
	// depth is the number of layers below the table's rows: 0 for the data.
	depth int
	// maxWidths, if not nil, bounds the widths of the layers above the table's rows, and ends with 0.
	maxWidths []int
	// keepsUnits disables the moves that remove units.
	keepsUnits bool
	// isExact selects enumeration or sampling. Candidates are only compared under the same choice.
	isExact bool
	random  *rand.Rand
	// work counts multiply-adds.
	work int64
}

func (f *fitter) getTolerance() float64 { return columnTolerance * float64(f.table.ColumnCount()) }

// prefersExact reports whether enumeration is cheaper than sampling, with one more first-layer unit too.
func (f *fitter) prefersExact(n network) bool {
	widths := n.getWidths()
	if len(widths) == 0 || f.depth > 0 {
		return true
	}
	// A row of weight w needs w times the samples for the same error.
	var squaredWeights float64
	for _, weight := range f.table.Weights() {
		squaredWeights += float64(weight) * float64(weight)
	}
	width := widths[0] + 1
	sampledWork := float64(statesum.EstimateSampledWork(f.table, n.codes)) * squaredWeights / f.exampleCount
	return sbn.CanEnumerate(slices.Concat([]int{width}, widths[1:])) &&
		float64(statesum.EstimateWork(f.table, statesum.GetUnitSpace(width))) <= max(minSampledWork, sampledWork)
}

// fit returns start after at most stageCount stages. It gives up early if the objective cannot reach target.
func (f *fitter) fit(start network, stageCount int, target float64) (*candidate, error) {
	c := &candidate{network: start, objective: math.Inf(-1), isExact: f.isExact || len(start.layers) == 1}
	for stage := range stageCount {
		previous := c.objective
		evaluationCount := stageEvaluations
		if c.isExact {
			evaluationCount <<= min(stage+1, 3)
		}
		if err := f.fitStage(c, evaluationCount); err != nil {
			return nil, err
		}
		gain := c.objective - previous
		tolerance := f.getTolerance()
		if !c.isExact {
			tolerance = minStdErrs * max(minStdErrs*tolerance, c.stdErr)
		}
		if gain < tolerance || c.objective+gainHorizon*gain < target {
			break
		}
	}
	return c, nil
}

// fitStage improves c's parameters under its prior, and then scores it and updates the prior.
func (f *fitter) fitStage(c *candidate, evaluationCount int) error {
	model, prior := c.export(f.table, c.isExact)
	options := statesum.FitOptions{MaxEvaluations: evaluationCount, Tolerance: f.getTolerance() / 4}
	var likelihood evaluator
	var result statesum.Result
	var err error
	if c.isExact {
		likelihood = statesum.NewChain(model, f.table, f.Yield)
		result, err = statesum.Fit(model, likelihood, prior, options)
		if err != nil {
			return err
		}
	} else {
		sampler, err := statesum.NewImportanceSampler(model, f.table, c.codes, f.random, f.Yield)
		if err != nil {
			return err
		}
		likelihood = sampler
		result, err = statesum.Fit(model, &lazyCurvature{sampler, c.fisher}, prior, options)
		if err != nil {
			return err
		}
		sampler.ComputeCurvature(result.Curvature)
		c.codes = sampler.Codes
		c.stdErr = sampler.EstimateError()
	}
	f.work += likelihood.GetWork() + int64(result.Evaluations*len(model.Parameters)*parameterWork)
	c.importParameters(model)
	c.states = likelihood.CountStates()
	c.logLikelihood = result.LogLikelihood
	f.score(c, model, result.Curvature.First, likelihood.CountUnits())
	return f.Yield()
}

// parameterWork is about the optimizer's own work for one parameter in one evaluation.
const parameterWork = 1000

// score sets c's objective, and takes one step of EM on its sparse prior.
func (f *fitter) score(c *candidate, model *statesum.Model, fisher []float64, counts [][]float64) {
	c.activities = nil
	c.penalties = nil
	c.priors = nil
	for index := range counts {
		own := &c.layers[index]
		exported := model.Layers[index]
		weights := newMatrix(slices.Concat(own.weights...), exported.TargetCount)
		prior := &engine.WeightPrior{Mean: weights, Precision: newMatrix(slices.Concat(own.precisions...), exported.TargetCount)}
		penalty := f.Criterion.ComputePenalty(&criterion.Layer{
			ExampleCount: f.exampleCount, Counts: counts[index], Weights: &weights, Prior: prior, Shares: own.shares,
			Fisher:     newMatrix(exported.Weights(fisher), exported.TargetCount),
			BiasFisher: newMatrix(exported.Biases(fisher)[:exported.TargetCount], exported.TargetCount),
		})
		if penalty.Posterior != nil {
			prior.ApplyPosterior(penalty.Posterior)
			own.shares = penalty.Shares
			for unit := range own.precisions {
				own.precisions[unit] = convert[float64](prior.Precision.Row(nil, unit))
			}
			c.priors = append(c.priors, prior)
		}
		c.penalties = append(c.penalties, penalty)
		activities := make([]float64, len(counts[index]))
		for unit, count := range counts[index] {
			activities[unit] = count / f.exampleCount
		}
		c.activities = append(c.activities, activities)
	}
	c.fisher = fisher
	c.biasFisher = model.Layers[0].Biases(fisher)[:f.table.ColumnCount()]
	c.complexity = criterion.SumPenalties(c.penalties, f.dataBiasCount, f.exampleCount)
	c.objective = c.logLikelihood - f.Shrinkage*c.complexity
}

// updateCodes sets the codes of an exact candidate. A sampled one already has them.
func (f *fitter) updateCodes(c *candidate) {
	if !c.isExact {
		return
	}
	model, _ := c.export(f.table, true)
	c.codes = make(statesum.Codes, len(c.layers[0].weights))
	for _, marginals := range statesum.NewPosterior(model, f.table, nil).ComputeMarginals(1) {
		for unit, marginal := range marginals {
			c.codes[unit] = append(c.codes[unit], min(1, marginal))
		}
	}
}

// newMatrix takes values in row-major order.
func newMatrix(values []float64, columnCount int) engine.Matrix {
	matrix := engine.NewMatrix(len(values)/columnCount, columnCount)
	for row := range matrix.Rows {
		matrix.SetRow(row, convert[float32](values[row*columnCount:][:columnCount]))
	}
	return matrix
}
