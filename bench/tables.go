package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
)

var (
	tableDirectory = flag.String("tables", "", "for the case tables: a directory of NAME-train.csv and NAME-test.csv files (or .csv.gz), in place of generated ones")
	peerTimeout    = flag.Duration("peer-timeout", 2*time.Minute, "for the case tables: the time after which an R peer starts no further fit")
)

var findRscript = sync.OnceValue(func() string { return setUp("r") })

// A tableFiles is a named pair of CSV files.
type tableFiles struct{ name, trainPath, testPath string }

// A fitResult is the model that BIC selects in one family. BIC is in nats a row, where higher is better.
type fitResult struct {
	Family            string
	Size              json.RawMessage
	BIC               float64
	TestLogLikelihood float64 `json:"test_log_likelihood"`
}

// A peerResult is the output of peers/latent.R. If TimedOut, the search was cut short and Seconds is a lower bound.
type peerResult struct {
	fitResult
	Seconds  float64
	TimedOut bool `json:"timed_out"`
}

func (r fitResult) String() string {
	return fmt.Sprintf("%s %s: %.3f", strings.Trim(string(r.Size), `"`), r.Family, r.TestLogLikelihood)
}

func runRPeer(packageName string, files tableFiles) peerResult {
	cmd := exec.Command(findRscript(), "bench/peers/latent.R", packageName, files.trainPath, files.testPath, fmt.Sprint(peerTimeout.Seconds()))
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	cmd.Stderr = os.Stderr
	var result peerResult
	check(json.Unmarshal(must(cmd.Output()), &result))
	return result
}

// generateTables returns a table of a class test's shape, one ten times as long, one ten times as wide, and a large one.
func generateTables() []tableFiles {
	var tables []tableFiles
	for _, shape := range []struct{ rowCount, columnCount, unitCount int }{{500, 20, 3}, {5000, 20, 3}, {500, 200, 3}, {10_000, 100, 8}} {
		set, _, err := dataset.Synthetic(dataset.SyntheticOptions{
			Layers: []int{shape.unitCount}, Visible: shape.columnCount, Examples: shape.rowCount * 5 / 4, UnevenPriors: true, Seed: 1,
		})
		check(err)
		name := fmt.Sprintf("%d x %d", shape.rowCount, shape.columnCount)
		tables = append(tables, tableFiles{
			name:      name,
			trainPath: writeBinaryCSV(name+"-train.csv", shape.columnCount, set.Rows[:shape.rowCount]),
			testPath:  writeBinaryCSV(name+"-test.csv", shape.columnCount, set.Rows[shape.rowCount:]),
		})
	}
	return tables
}

func findTables(directory string) []tableFiles {
	var tables []tableFiles
	for _, testPath := range must(filepath.Glob(filepath.Join(directory, "*-test.csv*"))) {
		name, extension, _ := strings.Cut(filepath.Base(testPath), "-test")
		tables = append(tables, tableFiles{name, filepath.Join(directory, name+"-train"+extension), testPath})
	}
	if len(tables) == 0 {
		panic(fmt.Sprintf("-tables: %s has no file named NAME-test.csv", directory))
	}
	return tables
}

func benchmarkTables() prose.Table {
	var tables []tableFiles
	if *tableDirectory == "" {
		tables = generateTables()
	} else {
		tables = findTables(*tableDirectory)
	}
	table := prose.Table{{"Table", "Ours, s", "Best BIC: test log-likelihood", "poLCA, s", "Ratio", "Its choice", "mirt, s", "Ratio", "Its choice"}}
	for _, files := range tables {
		var ours trainResult
		var classes, traits peerResult
		times := measureInterleaved(func() float64 {
			ours = runTrain("--data", files.trainPath, "--test", files.testPath)
			return ours.seconds
		}, func() float64 {
			classes = runRPeer("poLCA", files)
			return classes.Seconds
		}, func() float64 {
			traits = runRPeer("mirt", files)
			return traits.Seconds
		})
		table.AddRow("%s|%.2f|%s|%s|%s", files.name, times[0], describeBestFit(ours),
			formatPeerCells(classes, times[1], times[0]), formatPeerCells(traits, times[2], times[0]))
	}
	return table
}

// describeBestFit names the reference with the best BIC, or the network's own figure if no reference was fitted.
func describeBestFit(result trainResult) string {
	if len(result.References) == 0 {
		return fmt.Sprintf("no references; the network: %.3f", result.TestLogLikelihood)
	}
	best := result.References[0]
	for _, reference := range result.References {
		if reference.BIC > best.BIC {
			best = reference
		}
	}
	return best.String()
}

func formatPeerCells(result peerResult, peerSeconds, ourSeconds float64) string {
	prefix := ""
	if result.TimedOut {
		prefix = "over "
	}
	return fmt.Sprintf("%s%.2f|%s%.1fx|%s", prefix, peerSeconds, prefix, peerSeconds/ourSeconds, result.fitResult)
}
