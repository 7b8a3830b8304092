package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/input"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/render/raster"
	"example.com/fabialab/app/reproduce"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/disk"
	"example.com/fabialab/dataset/read"
)

// The steps of each run with --quick, on binary data and on word counts.
const (
	quickSteps      = 2000
	quickTopicSteps = 600
)

// Without --valid, validFraction of the training examples, up to maxValidCount, is held out to choose NVIL's rate.
const (
	validFraction = 0.1
	maxValidCount = 1000
)

const (
	recoveryFigure = "Recovery"
	tableFigure    = "Table1"
	widthFigure    = "A6"
)

var (
	binaryFigures = append(slices.Sorted(maps.Keys(reproduce.Starts)), recoveryFigure)
	topicFigures  = []string{tableFigure, widthFigure}
)

// A reproduction holds the flags of the reproduce command.
type reproduction struct {
	dataFlags
	figures      []string
	seedCount    int
	runsVariant  bool
	runDirectory string
	quick        bool
	out          output
}

func reproduceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reproduce",
		Short: "Repeat the paper's experiments: A1 to A5 on binary data, Table 1 and A6 on word counts",
		Example: `  fabia reproduce --quick
  fabia reproduce --data train-idx3-ubyte.gz --valid valid-idx3-ubyte.gz --test test-idx3-ubyte.gz --runs runs
  fabia reproduce --data train.svm.gz --test observed.svm.gz --scored scored.svm.gz --figures Table1`,
		Args: requireArgument(""),
	}
	var r reproduction
	r.Config = run.DefaultConfig()
	addFlags(cmd, r.Table(run.NativeLimits).Omit("layers", "method", "shrinkage", "rate", "changes")...)
	addFlags(cmd, r.FileTable()...)
	addFlags(cmd,
		option.List("figures", "which of A1 to A6, Table1 and Recovery to make (default: all that suit the data)",
			&r.figures, slices.Concat(binaryFigures, topicFigures)...),
		option.Integer("seeds", "3", "the number of seeds, from --seed upwards; 1 with --quick", &r.seedCount, 1, 100),
		option.Switch("variant", "on", "also run our variant, with the first seed", &r.runsVariant, "off", "on"),
		option.Text("runs", "", "a directory that stores each finished run; runs found there are not trained again", &r.runDirectory))
	cmd.Flags().BoolVar(&r.quick, "quick", false, "take short runs, a few minutes in all")
	r.out.addFlags(cmd, "the directory for plots and CSV files (default: a new directory, figures)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if r.quick && !cmd.Flags().Changed("seeds") {
			r.seedCount = 1
		}
		return r.makeFigures(cmd.Context())
	}
	return cmd
}

func (r *reproduction) makeFigures(ctx context.Context) error {
	data, err := r.loadRun()
	if err != nil {
		return err
	}
	defer data.Close()
	figures, err := r.selectFigures(data.Test.Kind)
	if err != nil {
		return err
	}
	study, err := r.newStudy(data)
	if err != nil {
		return err
	}
	if err := r.prepareOutputDirectory(figures); err != nil {
		return err
	}
	if slices.Contains(figures, widthFigure) {
		figures = slices.DeleteFunc(figures, func(name string) bool { return name == tableFigure }) // A6 writes both
	}
	for _, name := range figures {
		result, err := makeFigure(ctx, study, name)
		if err != nil {
			return err
		}
		if err := r.writeResult(result); err != nil {
			return err
		}
	}
	return nil
}

func makeFigure(ctx context.Context, study *reproduce.Study, name string) (reproduce.Result, error) {
	switch name {
	case recoveryFigure:
		return study.MakeRecovery(ctx)
	case tableFigure:
		return study.MakeTopics(nil)
	case widthFigure:
		return study.MakeTopics(reproduce.A6Widths)
	default:
		return study.MakeCurves(name)
	}
}

// selectFigures returns the figures that --figures names, or all that suit data of that kind.
func (r *reproduction) selectFigures(kind dataset.Kind) ([]string, error) {
	suitable := binaryFigures
	if kind == dataset.Counts {
		suitable = topicFigures
	}
	if r.figures == nil {
		return slices.Clone(suitable), nil
	}
	for _, name := range r.figures {
		if !slices.Contains(suitable, name) {
			return nil, fmt.Errorf("%s needs another kind of data; this data can make %v", name, suitable)
		}
	}
	return r.figures, nil
}

func (r *reproduction) newStudy(data *input.Run) (*reproduce.Study, error) {
	study := &reproduce.Study{
		Train: data.Source(), Valid: data.Valid, Test: data.Test, Options: r.TrainerOptions(),
		SeedCount: r.seedCount, SkipVariant: !r.runsVariant, RunDirectory: r.runDirectory, Log: printNote,
	}
	steps := quickSteps
	if data.Test.Kind == dataset.Counts {
		steps = quickTopicSteps
		study.Observed = data.Words.Observed
		study.Scored = data.Words.Scored
	}
	if r.quick {
		study.Options.Steps = cmp.Or(r.Steps, steps)
	}
	if study.Valid != nil {
		return study, nil
	}
	return study, holdOutValidation(study, r.SplitSeed())
}

func holdOutValidation(study *reproduce.Study, seed uint64) (err error) {
	if study.Train.Len() < 2 {
		return errors.New("this data needs --valid, on which NVIL's learning rate is chosen")
	}
	var data read.Data
	data.Set, _ = study.Train.(*dataset.Set)
	data.Corpus, _ = study.Train.(*disk.Corpus)
	fraction := min(validFraction, maxValidCount/float64(study.Train.Len()))
	study.Train, study.Valid, err = data.Split(fraction, seed)
	if err != nil {
		return err
	}
	printNote("Holding out %d training examples to choose NVIL's learning rate", study.Valid.Len())
	return nil
}

func (r *reproduction) writeResult(result reproduce.Result) (err error) {
	for name, table := range result.Tables {
		err = errors.Join(err, r.writeFile(name+".csv", table.WriteCSV))
	}
	for name, chartRows := range result.Charts {
		writeCharts := func(w io.Writer) error { return raster.WriteCharts(w, chartRows...) }
		err = errors.Join(err, r.writeFile(name+".png", writeCharts))
	}
	printf("%s\n", result.Table)
	return err
}

// checkFile returns the output of that name in the output directory, or why it cannot be written.
func (r *reproduction) checkFile(name string) (output, error) {
	out := output{path: filepath.Join(r.out.path, name), force: r.out.force}
	err := out.check(r.Paths()...)
	return out, err
}

func (r *reproduction) writeFile(name string, writeContent func(io.Writer) error) error {
	out, err := r.checkFile(name)
	if err != nil {
		return err
	}
	return out.write(writeContent)
}

// prepareOutputDirectory refuses, before any run, a directory in which a figure's file cannot be written.
func (r *reproduction) prepareOutputDirectory(figures []string) error {
	r.out.setDefaultPath("figures")
	if err := os.MkdirAll(r.out.path, 0o777); err != nil {
		return err
	}
	if slices.Contains(figures, widthFigure) {
		figures = topicFigures
	}
	for _, name := range figures {
		for _, suffix := range []string{".csv", ".png", "-summary.csv"} {
			if _, err := r.checkFile(name + suffix); err != nil {
				return err
			}
		}
	}
	return nil
}
