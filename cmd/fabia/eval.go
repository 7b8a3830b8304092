package main

import (
	"github.com/spf13/cobra"

	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

type evalCommand struct {
	modelFlags
	sampleCount int
}

type evalResult struct {
	run.Evaluation
	Perplexity float64 `json:"perplexity,omitempty"`
}

func newEvalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "eval MODEL",
		Short:   "Score a model: log-likelihood, ELBO, and perplexity for words",
		Example: "  fabia eval model.safetensors --data test.csv --samples 1000",
		Args:    requireArgument("a model file"),
	}
	var c evalCommand
	c.addFlags(cmd, "scored", "vocab")
	addFlags(cmd, option.Integer("samples", "100", "draws for each example, for the ELBO and for importance sampling", &c.sampleCount, 1, 1e6))
	return setResultHandler(cmd, func(args []string) (*evalResult, error) { return c.execute(cmd, args[0]) })
}

func (c *evalCommand) execute(cmd *cobra.Command, modelPath string) (*evalResult, error) {
	saved, data, err := c.loadModelAndData(cmd, modelPath)
	if err != nil {
		return nil, err
	}
	selected, err := run.SelectRows(c.Config, data.Data)
	if err != nil {
		return nil, err
	}
	set := selected.Set
	if selected.Test != nil {
		set = selected.Test
		printNote("Using the file's %s.", prose.FormatPlural(set.Len(), "test example"))
	}
	words, err := c.newLoader().LoadHeldOutWords(set)
	if err != nil {
		return nil, err
	}
	noteMissingPerplexity(set, words)
	result := new(evalResult)
	result.Evaluation, err = saved.Evaluate(set, sbn.EvalOptions{Samples: c.sampleCount, Seed: c.Seed, Threads: c.threads})
	if err != nil {
		return nil, err
	}
	if err := saved.AddTestMetrics(&result.Evaluation, c.Data, data.Data, c.threads); err != nil {
		return nil, err
	}
	result.Perplexity, err = words.MeasurePerplexity(saved.Model, c.Seed, c.threads)
	return result, err
}

func (r *evalResult) printText() {
	if r.LogLikelihood != nil {
		printField("Log-likelihood", "%s ± %.2f nats an example (%s)", prose.FormatScore(*r.LogLikelihood), *r.LogLikelihoodError, describeMethod(r.Exact, r.Samples))
	}
	printField("ELBO", "%s ± %.2f nats an example", prose.FormatScore(r.ELBO), r.ELBOError)
	baselineData := "these examples, which flatters them"
	if r.IsBaselineRecorded {
		baselineData = "the training examples"
	}
	printField("Independent columns", "%s, fitted to %s", prose.FormatScore(r.Baseline), baselineData)
	if r.Perplexity > 0 {
		printField("Perplexity", "%.1f", r.Perplexity)
	}
	printField("Examples", "%s", prose.FormatCount(r.RowCount))
	printField("Layers", "%s", prose.FormatWidths(r.Layers))
	if r.TestExamples > 0 && r.TestExamples != r.RowCount {
		printField("Test log-likelihood", "%s on the %s that its run held out (ELBO %s)",
			prose.FormatScore(r.TestLogLikelihood), prose.FormatPlural(r.TestExamples, "example"), prose.FormatScore(r.TestELBO))
	}
}
