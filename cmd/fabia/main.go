// Command fabia trains sigmoid belief networks that choose their own size, and serves FABIA Lab's page.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/fabialab/internal/engine/kernel"
)

// version is set by build.sh.
var version = "development"

func main() {
	// The heap is mostly arrays without pointers, so frequent collection is cheap and lowers peak memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "fabia",
		Short:         "FABIA Lab: sigmoid belief networks that choose their own size",
		Version:       fmt.Sprintf("%s, kernels: %s, %s", version, kernel.Name(), runtime.Version()),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newTrainCommand(), newEvalCommand(), newSampleCommand(), newEncodeCommand(), newImputeCommand(), newCodebookCommand())
	root.AddCommand(newTopicsCommand(), newSummarizeCommand(), newHeatmapCommand(), newSweepCommand())

	root.AddCommand(reproduceCommand())

	root.AddCommand(newServeCommand(), newSiteCommand(), newPackCommand(), newGradeCommand())
	root.SetFlagErrorFunc(wrapFlagError)
	root.SetOut(stdout)
	// A closed pipe, as after "| head", must not end a run before its files are written.
	signal.Ignore(syscall.SIGPIPE)
	err := root.Execute()
	os.Exit(reportError(cmp.Or(err, stdout.err)))
}

// reportError prints err, if there is one, and returns the exit code.
func reportError(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, syscall.EPIPE):
		return 141 // silently, as if killed by SIGPIPE
	}
	printNote("fabia: %v", err)
	if errors.Is(err, errInterrupted) {
		return 130
	}
	return 1
}
