package main

import (
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/export"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
)

func newEncodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "encode MODEL",
		Short:   "Write each example's ELBO and posterior unit probabilities as CSV",
		Example: "  fabia encode model.safetensors --data survey.csv --out units.csv",
		Args:    requireArgument("a model file"),
	}
	var flags modelFlags
	var o export.CodeOptions
	var out output
	flags.addFlags(cmd, "vocab")
	addFlags(cmd, option.Integer("samples", strconv.Itoa(export.DefaultCodeSamples), "draws for each example, where a value is not exact", &o.Samples, 1, 1e6))
	out.addFlags(cmd, "the file to write (default: standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := out.check(append(flags.Paths(), args[0])...); err != nil {
			return err
		}
		saved, data, err := flags.loadModelAndData(cmd, args[0])
		if err != nil {
			return err
		}
		selected, err := run.SelectRows(flags.Config, data.Data)
		if err != nil {
			return err
		}
		o.Threads = flags.threads
		if cmd.Flags().Changed("seed") {
			o.Seed = flags.Seed
		}
		if out.path != "" {
			bar := newProgress()
			defer bar.clear()
			o.Progress = bar.newCounter("encoding")
		}
		// The rows are selected already, which an empty configuration preserves.
		return out.write(func(w io.Writer) error { return export.WriteCodes(w, saved.Model, run.Config{}, selected, o) })
	}
	return cmd
}
