package main

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/render"
	"example.com/fabialab/app/run"
)

type sweepCommand struct {
	dataFlags
	comparison run.Comparison
	widths     []string
	out        plotOutput
}

type sweepJSON struct {
	Fixed []compare.Row `json:"fixed,omitempty"`
	// Baseline is width 0: independent columns.
	Baseline   *compare.Row   `json:"baseline,omitempty"`
	FABIA      *compare.Row   `json:"fabia,omitempty"`
	Chosen     map[string]int `json:"chosen,omitempty"`
	ByExamples []compare.Row  `json:"by_examples,omitempty"`
	Truth      []int          `json:"truth,omitzero"`
	*compare.Families
}

func newSweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep",
		Short: "Score fixed widths by each criterion, beside one run that chooses its own",
		Long: "Score fixed widths by each criterion, beside one run that chooses its own.\n" +
			"Without --layers the networks have one layer; with several, all are scaled along with the first.",
		Example: `  fabia sweep --limit 1000 --widths 10,25,50,100
  fabia sweep --data synthetic --truth 2 --visible 8 --layers 4 --limit 200
  fabia sweep --data survey.csv --sweep examples`,
		Args: requireArgument(""),
	}
	var c sweepCommand
	addFlags(cmd, c.FullTable().Omit("changes", "valid", "scored")...)
	addFlags(cmd, option.Choice("sweep", string(run.SweepWidths), "what to vary", &c.comparison.Sweep, run.SweepWidths, run.SweepExamples))
	addFlags(cmd, c.comparison.Table(run.NativeLimits).Omit("sweep")...)
	addFlags(cmd, option.List("widths", "the fixed widths, with commas (default: ten, up to the starting width)", &c.widths), newThreadsOption(&c.threads))
	threads := cmd.Flags().Lookup("threads")
	threads.Usage = "how many runs to train at once; results do not depend on it"
	threads.DefValue = strconv.Itoa(runtime.GOMAXPROCS(0))
	cmd.Flags().Lookup("repeats").Usage = "how many seeds to train each size from; auto is 3"
	c.out.addFlags(cmd, "the plot, as .png or .svg (default: a new sweep.png); a name ending in .csv gets the table instead")
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c.out.setDefaultPath("sweep.png")
		if c.comparison.Sweep == run.SweepWidths && c.Grow && cmd.Flags().Changed("grow") {
			return errors.New("--grow on goes with --sweep examples: among fixed widths, the run only shrinks")
		}
		if err := errors.Join(c.parseWidths(), c.out.check(c.Paths()...)); err != nil {
			return err
		}
		result, err := c.runSweep(cmd)
		if err != nil {
			return err
		}
		writeErr := c.out.write(result.Table(), listSweepCharts(result)...)
		if *asJSON {
			return errors.Join(writeErr, printJSON(newSweepJSON(result)))
		}
		printSweep(result)
		return writeErr
	}
	return cmd
}

func (c *sweepCommand) parseWidths() error {
	if len(c.widths) > 0 && (c.comparison.Sizes != nil || c.comparison.Sweep != run.SweepWidths) {
		return errors.New("--widths goes with neither --sizes nor --sweep examples")
	}
	for _, text := range c.widths {
		width, err := strconv.Atoi(text)
		if err != nil || width < 1 || width > run.NativeLimits.Units {
			return fmt.Errorf("--widths must be whole numbers from 1 to %d with commas between, not %q", run.NativeLimits.Units, text)
		}
		c.comparison.Sizes = append(c.comparison.Sizes, width)
	}
	return nil
}

func (c *sweepCommand) runSweep(cmd *cobra.Command) (compare.SweepResult, error) {
	r, err := c.loadRun()
	if err != nil {
		return compare.SweepResult{}, err
	}
	defer r.Close()
	if err := compare.PrepareSweep(r.Run, c.comparison); err != nil {
		return compare.SweepResult{}, err
	}
	sweep, err := compare.NewSweep(r.Run, c.comparison)
	if err != nil {
		return compare.SweepResult{}, err
	}
	lookup, err := c.runTasks(cmd.Context(), cmd, r, sweep.Tasks(), func(compare.Finished) {})
	return sweep.Result(lookup), err
}

// listSweepCharts returns the charts, one in each row.
func listSweepCharts(result compare.SweepResult) [][]render.Chart {
	charts := [][]render.Chart{{result.Chart()}}
	if result.Kind == run.SweepExamples {
		charts = append(charts, []render.Chart{result.SizeChart()})
	}
	if result.Families != nil {
		charts = append(charts, []render.Chart{result.Families.Chart()})
	}
	return charts
}

func printSweep(result compare.SweepResult) {
	printf("%s\n%s\n", result.Table(), result.Summary())
	if choices := result.DescribeChoices(); choices != "" {
		printf("%s\n", choices)
	}
	if result.Families != nil {
		printf("\n%s\n%s\n", result.Families.Table(), result.Families.Diagnosis.Text)
	}
}

func newSweepJSON(result compare.SweepResult) sweepJSON {
	if result.Kind == run.SweepExamples {
		return sweepJSON{ByExamples: result.Rows, Truth: result.Truth}
	}
	return sweepJSON{Fixed: result.Rows[1:], Baseline: &result.Rows[0], FABIA: result.Main, Chosen: result.Chosen(), Truth: result.Truth, Families: result.Families}
}
