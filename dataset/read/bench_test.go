package read_test

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"example.com/fabialab/assets"
	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

// generate writes a file of n lines and returns its path.
func generate(b *testing.B, name string, n int, appendLine func(line []byte, i int) []byte) string {
	path := filepath.Join(b.TempDir(), name)
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	var line []byte
	for i := range n {
		line = append(appendLine(line[:0], i), '\n')
		must(out.Write(line))
	}
	must(0, out.Flush())
	b.SetBytes(must(file.Stat()).Size())
	must(0, file.Close())
	return path
}

// reportPeak gives the memory that the process has ever taken from the system, so run one size at a time.
func reportPeak(b *testing.B) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}

// BenchmarkCSV reads digits in the layout of Kaggle's MNIST: a label and 784 grey levels.
func BenchmarkCSV(b *testing.B) {
	for _, rows := range []int{6_000, 60_000, 600_000} {
		b.Run(fmt.Sprint("rows=", rows), func(b *testing.B) {
			digits, _, err := assets.Open("mnist")
			must(0, err)
			path := generate(b, "digits.csv", rows, func(line []byte, i int) []byte {
				var pixels [784]int64
				for _, cell := range digits.Rows[i%digits.Len()] {
					pixels[cell.Column] = int64(cell.Value)
				}
				line = append(line, digits.Labels[i%digits.Len()]...)
				for _, pixel := range pixels {
					line = strconv.AppendInt(append(line, ','), pixel, 10)
				}
				return line
			})
			for b.Loop() {
				must(read.Path(path, read.Options{}))
			}
			reportPeak(b)
		})
	}
}

// BenchmarkMeasurements reads 100,000 rows of 30 numbers with three decimals, which take two passes.
func BenchmarkMeasurements(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	path := generate(b, "measurements.csv", 100_000, func(line []byte, _ int) []byte {
		for range 30 {
			line = append(strconv.AppendFloat(line, random.NormFloat64(), 'f', 3, 64), ',')
		}
		return line[:len(line)-1]
	})
	for b.Loop() {
		must(read.Path(path, read.Options{}))
	}
	reportPeak(b)
}

// BenchmarkCorpus reads documents of about 100 different words from 10,000, and draws each once.
func BenchmarkCorpus(b *testing.B) {
	for _, documents := range []int{250_000, 1_000_000} {
		b.Run(fmt.Sprint("documents=", documents), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 2))
			words := make([]int64, 130)
			path := generate(b, "corpus.svm", documents, func(line []byte, _ int) []byte {
				for i := range words {
					words[i] = int64(math.Pow(10_001, random.Float64())) // Zipf's law
				}
				slices.Sort(words)
				line = append(line, '0')
				for _, word := range slices.Compact(words) {
					line = append(strconv.AppendInt(append(line, ' '), word, 10), ':', '1'+byte(random.IntN(3)))
				}
				return line
			})
			batch := make([]dataset.Row, 200)
			var reading float64
			for b.Loop() {
				start := b.Elapsed()
				data := must(read.Path(path, read.Options{}))
				reading += (b.Elapsed() - start).Seconds()
				for position := 0; position < documents; position += len(batch) {
					must(0, data.Source().Draw(batch, 1, int64(position)))
				}
				must(0, data.Close())
			}
			b.ReportMetric(reading/float64(b.N), "read-s")
			reportPeak(b)
		})
	}
}
