package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read"
)

func newCodebookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "codebook [MODEL]",
		Short: "Write how each column of a table is read, as CSV to edit and give to --codebook",
		Example: "  fabia codebook --data survey.csv --out codebook.csv\n  fabia train --data survey.csv --codebook codebook.csv\n" +
			"  fabia codebook model.safetensors",
		Args: cobra.MaximumNArgs(1),
	}
	var flags dataFlags
	var out output
	addFlags(cmd, flags.DataTable(run.NativeLimits).Pick("data")...)
	addFlags(cmd, flags.ReadingTable().Omit("words")...)
	addFlags(cmd, flags.FileTable().Pick("codebook")...)
	out.addFlags(cmd, "the CSV file to write (default: standard output)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("data") == (len(args) == 1) {
			return errors.New("give either --data with a table, or a model file")
		}
		if err := out.check(append(flags.Paths(), args...)...); err != nil {
			return err
		}
		book, err := loadCodebook(&flags, args)
		if err != nil {
			return err
		}
		if len(book) == 0 {
			return errors.New("only a table has a codebook: pictures, baskets and files of text have no columns to describe")
		}
		return out.write(func(w io.Writer) error {
			if out.path != "" {
				if _, err := fmt.Fprint(w, codebook.ByteOrderMark); err != nil {
					return err
				}
			}
			return book.Write(w)
		})
	}
	return cmd
}

// loadCodebook returns the codebook of the model in args, or else that of the data, even if its table cannot be learned yet.
func loadCodebook(flags *dataFlags, args []string) (codebook.Codebook, error) {
	if len(args) == 1 {
		saved, err := readModel(args[0])
		if err != nil {
			return nil, err
		}
		return codebook.FromSchema(saved.Schema), nil
	}
	data, err := flags.loadData(nil, false)
	if tableError, ok := errors.AsType[*read.TableError](err); ok {
		printNote("Before training, correct this in the codebook or in the file: %v", err)
		return tableError.Report.Codebook(), nil
	}
	if err != nil || data.File == nil {
		return nil, err
	}
	defer data.Close()
	return data.File.Report.Codebook(), nil
}
