package main

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/option"
)

// optionFlag adapts an option to pflag.Value.
type optionFlag struct{ option.Option }

func (f optionFlag) Type() string { return string(f.Kind) }

// addFlags sets each option to its default, and adds a flag for it.
func addFlags(cmd *cobra.Command, options ...option.Option) {
	option.Table(options).Reset()
	cmd.Flags().SortFlags = false
	for _, o := range options {
		help := o.Help
		if o.Kind == option.KindChoice {
			help += "; " + o.Range
		}
		cmd.Flags().Var(optionFlag{o}, o.Name, help)
	}
}

// inheritFlags sets each option of table whose flag was not given to its value in defaults.
func inheritFlags(cmd *cobra.Command, table, defaults option.Table) error {
	values := defaults.Values()
	for _, o := range table {
		if values[o.Name] == "" || cmd.Flags().Changed(o.Name) {
			continue
		}
		if err := o.Set(values[o.Name]); err != nil {
			return err
		}
	}
	return nil
}

func newThreadsOption(threads *int) option.Option {
	const maxDefault = 8 // a step has too little parallel work for more
	defaultText := strconv.Itoa(min(runtime.GOMAXPROCS(0), maxDefault))
	return option.Integer("threads", defaultText, "the most threads to use, while they help; results do not depend on it", threads, 1, 256)
}

// setResultHandler adds --json, and makes cmd print the result of handle as JSON or as text.
func setResultHandler[R interface{ printText() }](cmd *cobra.Command, handle func(args []string) (R, error)) *cobra.Command {
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		result, err := handle(args)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(result)
		}
		result.printText()
		return nil
	}
	return cmd
}

func addJSONFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print the result as one JSON object")
}

func wrapFlagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*option.Error](err); ok {
		return fmt.Errorf("--%w", invalid)
	}
	return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
}

// requireArgument requires exactly one positional argument, or none if description is empty.
func requireArgument(description string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		expectedCount := min(1, len(description))
		if len(args) < expectedCount {
			return fmt.Errorf("%s needs %s: fabia %s", cmd.Name(), description, cmd.Use)
		}
		if len(args) > expectedCount {
			return wrapFlagError(cmd, fmt.Errorf("%q follows no flag", args[expectedCount]))
		}
		return nil
	}
}
