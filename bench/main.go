// Command bench times FABIA Lab beside its peers and prints Markdown tables. Run it as ./build.sh bench.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"example.com/fabialab/internal/engine/kernel"
	"example.com/fabialab/internal/prose"
)

type benchmark struct {
	name, title string
	run         func() prose.Table
}

var benchmarks = []benchmark{
	{"native-step", "An NVIL step on MNIST beside PyTorch (ours: the mean of the first 1,000)", benchmarkNativeStep},
	{"browser-step", "An NVIL step on MNIST in the page beside jax-js and TensorFlow.js (ours: the mean of the first 1,000)", benchmarkBrowserStep},
	{"tables", "A table's whole answer beside poLCA's choice of classes and mirt's choice of traits", benchmarkTables},
	{"page-run", "Whole FABIA runs in the page, in jax-js steps of 784-200", benchmarkPageRuns},
	{"softmax", "An NVIL step on word counts beside PyTorch (ours: the mean of the first second's)", benchmarkSoftmaxStep},
	{"native-shapes", "An NVIL step at other shapes beside PyTorch (ours: the mean of the first steps)", benchmarkNativeShapes},
	{"browser-shapes", "An NVIL step at other shapes in Chromium (ours: the engine alone, the mean of the first steps)", benchmarkBrowserShapes},
	{"jobs", "Whole runs natively: time to quality, a small table, and threads on busy cores", benchmarkJobs},
	{"scaling", "500 steps from 400 units on 2,000 rows of 20 five-level fields, and ten times each", benchmarkScaling},
	{"pruning", "The default run's pruned network beside one created at that size", benchmarkPruning},
	{"long-run", "Early and late steps of a long run of 784-32 at batch 10, where Adam is most of a step", benchmarkLongRun},
	{"inference", "Using the default run's model", benchmarkInference},
	{"loading", "Reading a CSV file of pictures", benchmarkLoading},
	{"memory", "Training 500-500-500 on 60,000 pictures", benchmarkTrainingMemory},
	{"corpus", "One pass over a corpus of 10,000 words, at 64 units and batch 500", benchmarkCorpus},
	{"page-start", "The page's first and second visit, and its memory after a race, a run and 20 resets", benchmarkPageStart},
	{"studies", "The statistical studies with many seeds: each Go benchmark named BenchmarkStudy…, once", runStudies},
}

var (
	roundCount = flag.Int("rounds", 3, "how many times each side is measured, interleaved; the tables give medians")
	listCases  = flag.Bool("list", false, "name the cases")
)

// cleanups are run in reverse order when the benchmark ends.
var cleanups []func()

func main() {
	flag.Parse()
	if *listCases {
		for _, b := range benchmarks {
			fmt.Printf("%-15s %s\n", b.name, b.title)
		}
		return
	}
	if err := runCases(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runCases(names []string) (err error) {
	selected, err := selectCases(names)
	if err != nil {
		return err
	}
	defer func() {
		panicValue := recover()
		if panicValue != nil {
			err = fmt.Errorf("%v", panicValue)
		}
		for _, cleanup := range slices.Backward(cleanups) {
			cleanup()
		}
	}()
	fmt.Printf("%s, kernels: %s, %d CPUs; medians of %d rounds\n\n", runtime.Version(), kernel.Name(), runtime.NumCPU(), *roundCount)
	for _, b := range selected {
		start := time.Now()
		table := b.run()
		fmt.Printf("### %s\n\n%s\n\n%s\n", b.name, b.title, table)
		fmt.Fprintf(os.Stderr, "(%s took %.0f s)\n", b.name, time.Since(start).Seconds())
	}
	return nil
}

// selectCases returns every case if names is empty.
func selectCases(names []string) ([]benchmark, error) {
	if len(names) == 0 {
		return benchmarks, nil
	}
	var selected []benchmark
	for _, name := range names {
		index := slices.IndexFunc(benchmarks, func(b benchmark) bool { return b.name == name })
		if index < 0 {
			return nil, fmt.Errorf("unknown case %q: flags come first, and -list names the cases", name)
		}
		selected = append(selected, benchmarks[index])
	}
	return selected, nil
}

// check and must end the benchmark on any error, since no later figure could be trusted.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// setUp runs one component's set-up in the build script, and returns its output.
func setUp(component string) string {
	cmd := exec.Command("scripts/bench.sh", "--setup", component)
	cmd.Stderr = os.Stderr
	return strings.TrimSpace(string(must(cmd.Output())))
}

// runStudies lets go test print each study's figures as it finishes, and so has no table of its own.
func runStudies() prose.Table {
	cmd := exec.Command("go", "test", "-run", "^$", "-bench", "^BenchmarkStudy", "-benchtime", "1x", "-timeout", "0", "./...")
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	check(cmd.Run())
	return prose.Table{{"Studies"}, {"All ran; their figures are above"}}
}
