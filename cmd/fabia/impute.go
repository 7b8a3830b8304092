package main

import (
	"io"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/impute"
	"example.com/fabialab/sbn"
)

func newImputeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "impute MODEL",
		Short: "Write a table again with its missing cells filled in, or predict a column that is left blank",
		Example: `  fabia impute survey.safetensors --data survey.csv --out filled.csv
  fabia impute survey.safetensors --data new.csv --probabilities`,
		Args: requireArgument("a model file"),
	}
	var flags modelFlags
	var out output
	flags.keepRecords = true
	cmd.Flags().StringVar(&flags.Data, "data", "", "the table, with the columns that the model learned")
	addFlags(cmd, flags.FullTable().Pick("seed", "ignore", "encoding")...)
	addFlags(cmd, newThreadsOption(&flags.threads))
	withProbabilities := cmd.Flags().Bool("probabilities", false, "add a column with the probability of each level of each field that has missing cells")
	out.addFlags(cmd, "the CSV file to write (default: standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.check(append(flags.Paths(), args[0])...); err != nil {
			return err
		}
		saved, data, err := flags.loadModelAndData(cmd, args[0])
		if err != nil {
			return err
		}
		table, err := impute.Fill(saved.Model, data.File, sbn.EvalOptions{Seed: flags.Seed, Threads: flags.threads})
		if err != nil {
			return err
		}
		printNote("%s", table.Summary())
		return out.write(func(w io.Writer) error { return table.WriteCSV(w, *withProbabilities) })
	}
	return cmd
}
