package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"example.com/fabialab/bench/workload"
	"example.com/fabialab/internal/prose"
)

var buildProgram = sync.OnceValue(func() string { return setUp("program") })

// A trainResult is the cost and the JSON output of one run of the command line.
type trainResult struct {
	seconds, peakMegabytes float64
	TrainSeconds           float64 `json:"train_seconds"`
	TestLogLikelihood      float64 `json:"test_log_likelihood"`
	References             []fitResult
}

// runTrain runs fabia train on one thread. It polls the peak memory, because a child's rusage starts from its parent's.
func runTrain(arguments ...string) trainResult {
	buildProgram()
	cmd := exec.Command(".tools/bench/fabia", append([]string{"train", "--json", "--threads", "1", "--out", os.DevNull}, arguments...)...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	exited := make(chan error)
	start := time.Now()
	check(cmd.Start())
	go func() { exited <- cmd.Wait() }()
	var result trainResult
	for {
		select {
		case err := <-exited:
			if err != nil {
				panic(stderr.String())
			}
			result.seconds = time.Since(start).Seconds()
			check(json.Unmarshal(stdout.Bytes(), &result))
			return result
		case <-time.After(5 * time.Millisecond):
			result.peakMegabytes = max(result.peakMegabytes, readProcessMegabytes(cmd.Process.Pid, "VmHWM"))
		}
	}
}

func benchmarkLoading() prose.Table {
	table := prose.Table{{"Rows of 785 columns", "Natively with one step and the final scores, s", "Peak MB", "In the page, s"}}
	for _, rowCount := range []int{6000, 60_000} {
		path := writeDigitsCSV(rowCount)
		var result trainResult
		times := measureInterleaved(func() float64 {
			result = runTrain("--data", path, "--layers", "1", "--steps", "1")
			return result.seconds
		}, func() float64 { return timePageLoad(path) })
		table.AddRow("%d|%.2f|%.0f|%.2f", rowCount, times[0], result.peakMegabytes, times[1])
	}
	return table
}

func benchmarkTrainingMemory() prose.Table {
	table := prose.Table{{"Method", "Peak MB"}}
	trainPath := writeDigitsIDX("train-idx3-ubyte", 60_000)
	testPath := writeDigitsIDX("test-idx3-ubyte", 10_000)
	for _, method := range []string{"fabia", "nvil"} {
		result := runTrain("--data", trainPath, "--test", testPath, "--layers", "500-500-500", "--steps", "300", "--method", method)
		table.AddRow("%s|%.0f", method, result.peakMegabytes)
	}
	return table
}

func benchmarkCorpus() prose.Table {
	shape := workload.Shape{Inputs: 10_000, Layers: []int{64}, Batch: 500, Words: 80}
	table := prose.Table{{"Documents of 80 words", "Seconds in all", "Of which in steps", "Peak MB"}}
	vocabularyPath := writeTempFile("vocab.txt", func(w *bufio.Writer) {
		for word := range shape.Inputs {
			fmt.Fprintf(w, "word%d\n", word)
		}
	})
	testPath := writeCorpus("test.svm", shape, 200)
	for _, documentCount := range []int{100_000, 1_000_000} {
		result := runTrain("--data", writeCorpus("train.svm", shape, documentCount), "--test", testPath, "--vocab", vocabularyPath,
			"--layers", strconv.Itoa(shape.Layers[0]), "--batch", strconv.Itoa(shape.Batch), "--steps", strconv.Itoa(documentCount/shape.Batch))
		table.AddRow("%d|%.1f|%.1f|%.0f", documentCount, result.seconds, result.TrainSeconds, result.peakMegabytes)
	}
	return table
}
