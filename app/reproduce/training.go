package reproduce

import (
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

const (
	// A learning curve has this many points. Perplexity costs far more to evaluate than the ELBO.
	elboPointCount       = 25
	perplexityPointCount = 10

	// The most examples on which a point is evaluated.
	maxValidExamples  = 2000
	maxTestExamples   = 10_000
	maxCurveDocuments = 1000
	// curveDrawCount is the number of draws of the hidden states for each document in a point's perplexity.
	curveDrawCount = 5

	// The log-likelihood is estimated with importanceSampleCount samples for each of importanceExampleCount examples.
	importanceSampleCount  = 100
	importanceExampleCount = 500
)

// A runConfig holds what differs between the runs of a study.
type runConfig struct {
	Method fabia.Method `json:"method"`
	Layers []int        `json:"layers"`
	Rate   float64      `json:"rate"`
	Steps  int          `json:"steps"`
	Seed   uint64       `json:"seed"`
}

// A runRecord holds all that the figures need of a finished run.
type runRecord struct {
	Config runConfig    `json:"config"`
	Curve  []curvePoint `json:"curve"`
	// TrainELBO, TestELBO and the rest are of the final model. Word counts have a Perplexity, other data a LogLikelihood.
	TrainELBO     float64 `json:"train_elbo"`
	TestELBO      float64 `json:"test_elbo"`
	LogLikelihood float64 `json:"log_likelihood,omitzero"`
	Perplexity    float64 `json:"perplexity,omitzero"`
	// TestSeconds is the CPU time of one evaluation of the test set.
	TestSeconds float64 `json:"test_seconds"`
}

// A curvePoint is the state of a run after Step steps. A score is the ELBO, or for word counts the negated perplexity.
type curvePoint struct {
	Step       int     `json:"step"`
	CPUSeconds float64 `json:"cpu_seconds"`
	Layers     []int   `json:"layers"`
	ValidScore float64 `json:"valid_score"`
	TestScore  float64 `json:"test_score"`
}

func (r *runRecord) lastPoint() curvePoint { return r.Curve[len(r.Curve)-1] }

// pointAt returns the first point at or after step, or the last point if the run is shorter.
func (r *runRecord) pointAt(step int) curvePoint {
	index := slices.IndexFunc(r.Curve, func(point curvePoint) bool { return point.Step >= step })
	if index < 0 {
		return r.lastPoint()
	}
	return r.Curve[index]
}

func (s *Study) newTrainer(config runConfig) (*fabia.Trainer, error) {
	options := s.Options
	options.Method = config.Method
	options.Layers = config.Layers
	options.Rate = config.Rate
	options.Steps = config.Steps
	options.Seed = config.Seed
	options.NoGrowth = true // the paper only prunes
	options.Threads = 1
	return fabia.New(s.Train, options)
}

// resolveConfig returns the first seed's config, with the method's default rate and, unless the study sets them, steps.
func (s *Study) resolveConfig(method fabia.Method, layers []int) (runConfig, error) {
	config := runConfig{Method: method, Layers: layers, Steps: s.Options.Steps, Seed: s.Options.Seed}
	trainer, err := s.newTrainer(config)
	if err != nil {
		return config, err
	}
	config.Rate = trainer.Options().Rate
	config.Steps = trainer.Options().Steps
	return config, nil
}

// train runs config to its end. Its CPU time excludes the evaluations.
func (s *Study) train(config runConfig) (*runRecord, error) {
	trainer, err := s.newTrainer(config)
	if err != nil {
		return nil, err
	}
	pointCount := elboPointCount
	if s.hasWordCounts() {
		pointCount = perplexityPointCount
	}
	stepsPerPoint := (config.Steps + pointCount - 1) / pointCount
	record := &runRecord{Config: config}
	var cpuSeconds float64
	for !trainer.Done() {
		start := getCPUTime()
		for step := 0; step < stepsPerPoint && !trainer.Done(); step++ {
			if err := trainer.Step(); err != nil {
				return nil, fmt.Errorf("%s: %w", config, err)
			}
		}
		cpuSeconds += (getCPUTime() - start).Seconds()
		point := curvePoint{Step: trainer.StepsDone(), CPUSeconds: cpuSeconds, Layers: trainer.Model().Widths()}
		if err := s.scorePoint(trainer.Model(), &point); err != nil {
			return nil, err
		}
		record.Curve = append(record.Curve, point)
	}
	return record, s.evaluateFinalModel(trainer.Model(), record)
}

// scorePoint sets the point's validation and test scores. All runs are scored on the same examples.
func (s *Study) scorePoint(model *sbn.Model, point *curvePoint) (err error) {
	point.ValidScore, err = s.computeScore(model, s.Valid, maxValidExamples)
	if err != nil {
		return err
	}
	point.TestScore, err = s.computeScore(model, s.Test, maxTestExamples)
	return err
}

func (s *Study) computeScore(model *sbn.Model, set *dataset.Set, maxExamples int) (float64, error) {
	seed := s.Options.Seed
	if !s.hasWordCounts() {
		return computeELBO(model, set.Sample(maxExamples, seed).Rows), nil
	}
	observed, scored := set.Sample(maxCurveDocuments, seed).SplitWords(seed)
	perplexity, err := model.Perplexity(observed.Rows, scored.Rows, sbn.EvalOptions{Samples: curveDrawCount})
	return -perplexity, err
}

func computeELBO(model *sbn.Model, rows []dataset.Row) float64 {
	return model.Evaluate(rows, sbn.EvalOptions{}).Bound.Mean
}

func (s *Study) evaluateFinalModel(model *sbn.Model, record *runRecord) (err error) {
	trainRows := make([]dataset.Row, min(maxTestExamples, s.Train.Len()))
	if err := s.Train.Draw(trainRows, s.Options.Seed, 0); err != nil {
		return err
	}
	record.TrainELBO = computeELBO(model, trainRows)

	record.TestSeconds = math.Inf(1)
	for range 3 { // the minimum is least disturbed by other processes
		start := getCPUTime()
		record.TestELBO = computeELBO(model, s.Test.Rows)
		record.TestSeconds = min(record.TestSeconds, (getCPUTime() - start).Seconds())
	}

	if s.hasWordCounts() {
		record.Perplexity, err = model.Perplexity(s.Observed.Rows, s.Scored.Rows, sbn.EvalOptions{})
		return err
	}
	// The gap between log-likelihood and ELBO varies far less between examples than either, so a subset estimates it.
	subset := s.Test.Sample(importanceExampleCount, s.Options.Seed)
	evaluation := model.Evaluate(subset.Rows, sbn.EvalOptions{Samples: importanceSampleCount})
	record.LogLikelihood = record.TestELBO + evaluation.LogLikelihood.Mean - evaluation.Bound.Mean
	return nil
}
