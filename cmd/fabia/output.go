package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"example.com/fabialab/cmd/fabia/internal/safefile"
)

// An output is the file that --out names, or standard output if path is empty.
type output struct {
	path  string
	force bool
	file  *safefile.File // set by check
}

func (o *output) addFlags(cmd *cobra.Command, help string) {
	cmd.Flags().StringVar(&o.path, "out", "", help)
	cmd.Flags().BoolVar(&o.force, "force", false, "let --out replace an existing file, though never one that the command reads")
}

// setDefaultPath sets the path, unless --out is given, to name or the first unused variant of it.
func (o *output) setDefaultPath(name string) {
	if o.path == "" {
		o.path = safefile.FindUnusedPath(name)
		o.force = false
	}
}

// getExtension returns the path's extension in lower case.
func (o *output) getExtension() string { return strings.ToLower(filepath.Ext(o.path)) }

// check returns an error if the file cannot be written or must not be replaced. Call it before long work.
func (o *output) check(inputs ...string) error {
	if o.path == "" {
		return nil
	}
	if filepath.Ext(o.path) == filepath.Ext(defaultModelName) {
		return fmt.Errorf("--out names a model file, %s, but this command does not write a model", o.path)
	}
	if slices.Contains([]string{".xlsx", ".npy", ".npz", ".parquet"}, o.getExtension()) {
		return fmt.Errorf("tables are written as CSV, not as %s: give --out another extension", o.getExtension())
	}
	if err := o.checkWritable(inputs); err != nil {
		return err
	}
	if o.file.HasContent() && !o.force {
		return fmt.Errorf("%s exists: give --out another name, or --force to replace it", o.path)
	}
	return nil
}

func (o *output) checkWritable(inputs []string) error {
	o.file = safefile.Stat(o.path)
	o.file.Force = o.force
	for _, inputPath := range inputs {
		if safefile.IsWithin(o.path, inputPath) {
			return newOverwriteError(o.path)
		}
	}
	if o.file.HasContent() && inputs != nil {
		overwrittenPaths = append(overwrittenPaths, o.path)
	}
	return o.file.Check()
}

// overwrittenPaths lists the existing files that the command will replace.
var overwrittenPaths []string

// checkNotOverwritten protects the inputs that a reader discovers by itself, such as labels beside their pictures.
func checkNotOverwritten(inputs []string) error {
	for _, path := range overwrittenPaths {
		if slices.ContainsFunc(inputs, func(inputPath string) bool { return safefile.IsSameFile(path, inputPath) }) {
			return newOverwriteError(path)
		}
	}
	return nil
}

func newOverwriteError(path string) error {
	return fmt.Errorf("--out would overwrite %s, which this command reads", path)
}

// write writes the output after a successful check. If another process has written the file since, it uses an unused path.
func (o *output) write(writeContent func(io.Writer) error) error {
	if o.path == "" {
		return writeContent(stdout)
	}
	if o.file.IsCharDevice() && o.path != os.DevNull { // such as /dev/tty
		writeUnfiltered := writeContent
		writeContent = func(w io.Writer) error { return writeUnfiltered(newControlFilter(w)) }
	}
	requestedPath := o.path
	for {
		err := o.file.Write(writeContent)
		if err == nil {
			printNote("Wrote %s", o.path)
		}
		if !errors.Is(err, safefile.ErrChanged) {
			return err
		}
		printNote("Another program has written %s meanwhile, which stays as it is.", o.path)
		o.path = safefile.FindUnusedPath(requestedPath)
		o.file = safefile.New(o.path)
	}
}

// quoteForShell quotes a path for a command that the user may copy.
func quoteForShell(path string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:"+string(os.PathSeparator), r)
	}
	if !strings.ContainsFunc(path, needsQuotes) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
