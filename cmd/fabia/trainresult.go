package main

import (
	"context"
	"fmt"
	"strings"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/input"
	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

type trainResult struct {
	run.Result
	*repeatsResult
	*compare.Families
	ValidLogLikelihood *float64 `json:"valid_log_likelihood,omitempty"`
	ValidELBO          *float64 `json:"valid_bound,omitempty"`
	Perplexity         float64  `json:"perplexity,omitempty"`
	ModelPath          string   `json:"model"`

	drawCount int
}

func (c *trainCommand) measureResult(r *input.Run, t *fabia.Trainer, modelPath string) (*trainResult, error) {
	measured, err := r.Result(t)
	if err != nil {
		return nil, err
	}
	end := r.AtTrainer(t)
	result := &trainResult{Result: measured, ModelPath: modelPath, drawCount: end.CountDraws()}
	if r.Valid != nil {
		valid := end.FilterLike(r.Valid)
		logLikelihood, _, err := end.MeasureLikelihood(t.Model(), valid.Rows)
		if err != nil {
			return nil, err
		}
		result.ValidLogLikelihood = &logLikelihood
		result.ValidELBO = new(end.MeasureELBO(t.Model(), valid))
	}
	if c.getReferences != nil {
		result.Families, err = c.compareFamilies(end, t.Model(), result.Metrics)
		if err != nil {
			return nil, fmt.Errorf("fitting the references, which --references off skips: %w", err)
		}
		result.Notes = append(result.Notes, result.Diagnosis.Text)
	}
	result.Perplexity, err = r.Words.MeasurePerplexity(t.Model(), r.Seed, c.threads)
	return result, err
}

func (c *trainCommand) compareFamilies(r *run.Run, m *sbn.Model, metrics run.Metrics) (*compare.Families, error) {
	score, err := compare.ScoreNetwork(context.Background(), r, m, metrics)
	if err != nil {
		return nil, err
	}
	references, err := c.getReferences()
	if err != nil {
		return nil, err
	}
	return compare.NewFamilies(references, score), nil
}

// describeMethod says how a log-likelihood was computed.
func describeMethod(exact bool, drawCount int) string {
	if exact {
		return "exact"
	}
	return fmt.Sprintf("estimated from %d importance samples", drawCount)
}

func (r *trainResult) printText() {
	if r.repeatsResult != nil {
		r.repeatsResult.printText()
	}
	r.printFit()
	layers := fmt.Sprintf("%s, from %s", prose.FormatWidths(r.Layers), prose.FormatWidths(r.StartLayers))
	if r.Births > 0 {
		layers += fmt.Sprintf(", with %s added on the way", prose.FormatPlural(r.Births, "unit"))
	}
	printField("Layers", "%s", layers)
	if r.Truth != nil {
		printField("True layers", "%s", prose.FormatWidths(r.Truth))
	}
	if len(r.Layers) > 0 {
		printField("Generative weights", "%s, of which %s are in use; %s free parameters with the biases",
			prose.FormatCount(r.Weights), prose.FormatCount(r.WeightsInUse), prose.FormatCount(r.Parameters))
	}
	printField("Criteria", "evidence %s, gFIC %s", prose.FormatScore(r.Evidence), prose.FormatScore(r.GFIC))
	printField("Steps", "%s in %.1f s", prose.FormatCount(r.Steps), r.Seconds)
	if r.Families != nil {
		printf("\n%s", r.Table())
	}
	if len(r.Notes) > 0 {
		printf("\n%s\n", strings.Join(r.Notes, "\n"))
	}
}

func (r *trainResult) printFit() {
	if r.TestExamples > 0 {
		printField("Test log-likelihood", "%s nats an example (%s)", prose.FormatScore(r.TestLogLikelihood), describeMethod(r.Exact, r.drawCount))
		printField("Independent columns", "%s", prose.FormatScore(r.Baseline))
		printField("Test ELBO", "%s from one draw an example (training: %s)", prose.FormatScore(r.TestELBO), prose.FormatScore(r.TrainELBO))
	} else {
		printField("Training fit", "log-likelihood %s nats an example, ELBO %s; no rows were held out",
			prose.FormatScore(r.TrainLogLikelihood), prose.FormatScore(r.TrainELBO))
	}
	if r.ValidELBO != nil {
		printField("Validation", "log-likelihood %s, ELBO %s", prose.FormatScore(*r.ValidLogLikelihood), prose.FormatScore(*r.ValidELBO))
	}
	if r.Perplexity > 0 {
		printField("Perplexity", "%.1f", r.Perplexity)
	}
}
