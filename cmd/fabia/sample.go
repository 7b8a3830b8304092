package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/export"
	"example.com/fabialab/app/export/montage"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
)

func newSampleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sample MODEL",
		Short:   "Draw new examples from a model: pictures as PNG, rows as CSV, documents as text",
		Example: "  fabia sample model.safetensors --count 100 --temperature 0.5 --out digits.png",
		Args:    requireArgument("a model file"),
	}
	var sampler export.Sampler
	var out output
	addFlags(cmd, option.Integer("count", "64", "how many examples to draw", &sampler.Count, 1, 1e9),
		option.Number("temperature", "1", "1 draws from the model exactly; lower gives cleaner and less varied examples", &sampler.Temperature, 0, 10),
		option.Integer("seed", "1", "the seed of the draws", &sampler.Seed, 0, run.MaxSeed))
	out.addFlags(cmd, "the file to write (default: a new samples.png for pictures, else standard output)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		saved, err := openModel(args[0])
		if err != nil {
			return err
		}
		sampler.Model = saved.Model
		if saved.Schema.Width > 0 {
			out.setDefaultPath("samples.png")
		}
		writeSamples, err := selectSampleFormat(sampler, out.getExtension())
		if err != nil {
			return err
		}
		if err := out.check(args[0]); err != nil {
			return err
		}
		return out.write(writeSamples)
	}
	return cmd
}

// selectSampleFormat returns the function that writes the samples for a file with that extension.
func selectSampleFormat(sampler export.Sampler, extension string) (func(io.Writer) error, error) {
	schema := sampler.Model.Schema
	isPicture := extension == ".png" || schema.Width > 0 && extension != ".csv"
	maxCount := montage.MaxPixels / schema.Columns
	switch {
	case !isPicture:
		return sampler.Write, nil
	case schema.Kind == dataset.Counts:
		return nil, errors.New("this model makes words, not pictures: give --out a text file")
	case sampler.Count > maxCount:
		return nil, fmt.Errorf("--count must be at most %d for a picture of this model's samples", maxCount)
	}
	return func(w io.Writer) error { return montage.WritePNG(w, sampler) }, nil
}
