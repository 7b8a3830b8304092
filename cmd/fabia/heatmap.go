package main

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/explain"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/render"
	"example.com/fabialab/app/run"
)

type heatmapCommand struct {
	modelFlags
	byLabels bool
	out      plotOutput
}

func newHeatmapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "heatmap MODEL",
		Short: "Map the units against the fields, or against the labels, as a picture or as CSV",
		Example: `  fabia heatmap survey.safetensors --out fields.png
  fabia heatmap iris.safetensors --by labels --data iris.csv --out labels.csv`,
		Args: requireArgument("a model file"),
	}
	var c heatmapCommand
	addFlags(cmd, option.Switch("by", "fields", "what to set the units against", &c.byLabels, "fields", "labels"))
	cmd.Flags().StringVar(&c.Data, "data", "", "the labelled examples (default: the built-in set that the model learned)")
	addFlags(cmd, c.FullTable().Pick("vocab", "encoding")...)
	c.out.addFlags(cmd, "a .png or .svg of the strongest units and fields, or a .csv of all (default: CSV on standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := c.out.check(append(c.Paths(), args[0])...); err != nil {
			return err
		}
		heatmap, err := c.buildHeatmap(cmd, args[0])
		if err != nil {
			return err
		}
		if len(heatmap.Units) == 0 {
			return errors.New("the model has no hidden units to map: it treats its columns as independent")
		}
		const maxUnits, maxFeatures = 24, 40
		return c.out.write(heatmap.Table(), []render.Chart{heatmap.Chart(maxUnits, maxFeatures)})
	}
	return cmd
}

func (c *heatmapCommand) buildHeatmap(cmd *cobra.Command, modelPath string) (explain.Heatmap, error) {
	if !c.byLabels {
		saved, err := openModel(modelPath)
		if err != nil {
			return explain.Heatmap{}, err
		}
		return explain.NewFieldHeatmap(saved.Model), nil
	}
	saved, data, err := c.loadModelAndData(cmd, modelPath)
	if err != nil {
		return explain.Heatmap{}, err
	}
	r, err := run.Open(saved.ConfigFor(c.Data, data.Hashes), data.Data, run.OpenOptions{Model: saved})
	if err != nil {
		return explain.Heatmap{}, err
	}
	return explain.NewLabelHeatmap(saved.Model, r.SelectProbeRows(), saved.Infer)
}
