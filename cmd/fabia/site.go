package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/fabialab/app/pack"
	"example.com/fabialab/cmd/fabia/internal/safefile"
	"example.com/fabialab/site"
)

func newSiteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "site DIR", Short: "Write the page into a directory, ready for any static host", Args: requireArgument("a directory")}
	var flags labFlags
	flags.addHandoutFlags(cmd)
	force := cmd.Flags().Bool("force", false, "replace a site that is in the directory")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		built, err := site.Built()
		if err != nil {
			return err
		}
		isCustomized := false
		cmd.Flags().Visit(func(flag *pflag.Flag) { isCustomized = isCustomized || flag.Name != "force" })
		var lab *pack.Site
		if isCustomized {
			lab, err = flags.assemble(cmd, built, true)
		} else {
			lab, err = pack.Open(built)
		}
		if err != nil {
			return err
		}
		files, err := lab.BuildDirectory()
		if err != nil {
			return err
		}
		for _, name := range pack.UnlistedFiles {
			files[name], err = fs.ReadFile(built, name)
			if err != nil {
				return err
			}
		}
		if err := writeSite(args[0], files, *force, flags.listPaths()); err != nil {
			return err
		}
		printNote("Wrote the page to %s", args[0])
		return nil
	}
	return cmd
}

// writeSite writes the index last, so the directory never holds half a site, and a failed attempt can be repeated.
func writeSite(directory string, files map[string][]byte, force bool, inputs []string) error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == pack.Index })
	names = append(names, pack.Index)
	targets := map[string]*safefile.File{}
	for _, name := range names {
		target := safefile.Stat(filepath.Join(directory, name))
		if slices.ContainsFunc(inputs, func(input string) bool { return safefile.IsWithin(target.Path, input) }) {
			return fmt.Errorf("%s is, or lies in, what this command reads: choose another directory", target.Path)
		}
		target.Force = force
		if target.HasContent() && !force && (name == pack.Index || !hasContent(target.Path, files[name])) {
			return fmt.Errorf("%s already has %s: choose another directory, or give --force to replace it", directory, name)
		}
		targets[name] = target
	}
	previousPaths, _ := pack.ReadPaths(os.DirFS(directory)) // there may be no site yet
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := targets[name].Write(newContentWriter(files[name])); err != nil {
			return err
		}
	}
	// The previous site's files may hold data that is no longer meant to be public.
	for _, name := range previousPaths {
		if _, isCurrent := files[name]; !isCurrent && pack.IsAssetPath(name) {
			if err := os.Remove(filepath.Join(directory, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

func hasContent(path string, content []byte) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() != int64(len(content)) {
		return false
	}
	actual, err := os.ReadFile(path)
	return err == nil && bytes.Equal(actual, content)
}
