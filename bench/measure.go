package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/fabialab/internal/prose"
)

// A measurement takes one sample, usually in seconds.
type measurement = func() float64

// measureInterleaved samples each side once a round, so that drift affects all alike. It returns their medians.
func measureInterleaved(sides ...measurement) []float64 {
	samples := make([][]float64, len(sides))
	for range max(1, *roundCount) {
		for i, measure := range sides {
			samples[i] = append(samples[i], measure())
		}
	}
	medians := make([]float64, len(sides))
	for i := range sides {
		medians[i] = computeMedian(samples[i])
	}
	return medians
}

func computeMedian(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func measureSeconds(job func()) float64 {
	start := time.Now()
	job()
	return time.Since(start).Seconds()
}

// addStepRow adds our step time and two peers', each with its ratio to ours.
func addStepRow(table *prose.Table, name string, times []float64) {
	table.AddRow("%s|%.3f|%.3f|%.1fx|%.3f|%.1fx", name, 1000*times[0], 1000*times[1], times[1]/times[0], 1000*times[2], times[2]/times[0])
}

// readProcessMegabytes returns a field of a process's status, or 0 on systems other than Linux.
func readProcessMegabytes(pid int, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, suffix, _ := strings.Cut(string(status), field+":")
	number, _, _ := strings.Cut(strings.TrimSpace(suffix), " ")
	kilobytes, _ := strconv.ParseFloat(number, 64)
	return kilobytes * 1024 / 1e6
}
