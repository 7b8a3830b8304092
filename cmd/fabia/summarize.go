package main

import (
	"io"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
	"example.com/fabialab/app/summary"
	"example.com/fabialab/interpret"
)

func newSummarizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "summarize MODEL",
		Short: "Tabulate each unit's prevalence, its fields' probabilities and the commonest profiles, with intervals",
		Example: `  fabia summarize survey.safetensors --data survey.csv
  fabia summarize survey.safetensors --data survey.csv --out table.csv`,
		Args: requireArgument("a model file"),
	}
	var flags modelFlags
	var o interpret.SummaryOptions
	var out output
	cmd.Flags().StringVar(&flags.Data, "data", "", "the table that the model was trained on (default: its built-in data)")
	addFlags(cmd, flags.FullTable().Pick("ignore", "encoding")...)
	addFlags(cmd,
		option.Integer("resamples", "200", "how many bootstrap resamples of the rows give the intervals", &o.ResampleCount, 20, 100_000),
		option.Integer("profiles", "10", "how many of the commonest profiles to list", &o.ProfileCount, 1, 1000),
		option.Integer("seed", "1", "the seed of the resampling", &o.Seed, 0, run.MaxSeed),
		newThreadsOption(&o.Threads))
	out.addFlags(cmd, "a .csv file gets one estimate in each row, and any other the Markdown tables (default: standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.check(append(flags.Paths(), args[0])...); err != nil {
			return err
		}
		saved, data, err := flags.loadModelAndData(cmd, args[0])
		if err != nil {
			return err
		}
		set, err := saved.SelectTrainingRows(flags.Data, data.Data)
		if err != nil {
			return err
		}
		tables, err := summary.Compute(saved.Model, set, o)
		if err != nil {
			return err
		}
		if out.getExtension() == ".csv" {
			return out.write(tables.LongTable().WriteCSV)
		}
		return out.write(func(w io.Writer) error {
			_, err := io.WriteString(w, tables.String())
			return err
		})
	}
	return cmd
}
