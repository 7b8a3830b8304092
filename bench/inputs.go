package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"example.com/fabialab/assets"
	"example.com/fabialab/bench/workload"
	"example.com/fabialab/dataset"
)

var loadMNIST = sync.OnceValues(func() (train, test *dataset.Set) {
	train, test, err := assets.Open("mnist")
	check(err)
	return train, test
})

var getTempDirectory = sync.OnceValue(func() string {
	directory := must(os.MkdirTemp("", "fabia-bench"))
	cleanups = append(cleanups, func() { os.RemoveAll(directory) })
	return directory
})

// writeTempFile returns the file's path. A bufio.Writer keeps its first error for Flush.
func writeTempFile(name string, writeContent func(*bufio.Writer)) string {
	file := must(os.Create(filepath.Join(getTempDirectory(), name)))
	w := bufio.NewWriter(file)
	writeContent(w)
	check(w.Flush())
	check(file.Close())
	return file.Name()
}

// getDigitPixels returns the built-in digit at index, modulo their number.
func getDigitPixels(index int) []byte {
	digits, _ := loadMNIST()
	pixels := make([]byte, digits.Columns)
	for _, cell := range digits.Rows[index%digits.Len()] {
		pixels[cell.Column] = byte(cell.Value)
	}
	return pixels
}

func writeDigitsCSV(rowCount int) string {
	return writeTempFile("pictures.csv", func(w *bufio.Writer) {
		fmt.Fprint(w, "label")
		for column := range getDigitPixels(0) {
			fmt.Fprintf(w, ",pixel%d", column)
		}
		for i := range rowCount {
			line := strconv.AppendInt([]byte{'\n'}, int64(i%10), 10)
			for _, pixel := range getDigitPixels(i) {
				line = strconv.AppendInt(append(line, ','), int64(pixel), 10)
			}
			must(w.Write(line))
		}
	})
}

func writeDigitsIDX(name string, rowCount int) string {
	return writeTempFile(name, func(w *bufio.Writer) {
		check(binary.Write(w, binary.BigEndian, []uint32{0x803, uint32(rowCount), 28, 28}))
		for i := range rowCount {
			must(w.Write(getDigitPixels(i)))
		}
	})
}

func writeCorpus(name string, shape workload.Shape, documentCount int) string {
	random := rand.New(rand.NewPCG(1, uint64(documentCount)))
	return writeTempFile(name, func(w *bufio.Writer) {
		for range documentCount {
			line := append(w.AvailableBuffer(), '0')
			for _, cell := range shape.SampleRow(random) {
				line = strconv.AppendInt(append(line, ' '), int64(cell.Column)+1, 10)
				line = strconv.AppendInt(append(line, ':'), int64(cell.Value), 10)
			}
			must(w.Write(append(line, '\n')))
		}
	})
}

// writeBinaryCSV writes rows of 0 and 1 under a header.
func writeBinaryCSV(name string, columnCount int, rows []dataset.Row) string {
	return writeTempFile(name, func(w *bufio.Writer) {
		fmt.Fprint(w, "item1")
		for column := 2; column <= columnCount; column++ {
			fmt.Fprintf(w, ",item%d", column)
		}
		for _, row := range rows {
			line := []byte("\n0")
			for range columnCount - 1 {
				line = append(line, ",0"...)
			}
			for _, cell := range row {
				line[1+2*int(cell.Column)] = '1'
			}
			must(w.Write(line))
		}
	})
}

// generateCategories returns a table of independent, uniform categorical fields.
func generateCategories(rowCount, fieldCount, levelCount int) *dataset.Set {
	random := rand.New(rand.NewPCG(1, 1))
	fields := make([]dataset.Field, fieldCount)
	for i := range fields {
		fields[i] = dataset.Field{Name: fmt.Sprint(i), Type: dataset.CategoryField, Categories: make([]string, levelCount)}
	}
	set := &dataset.Set{Schema: dataset.TableSchema(fields...), Rows: make([]dataset.Row, rowCount)}
	for row := range set.Rows {
		for field := range fieldCount {
			set.Rows[row] = append(set.Rows[row], dataset.Cell{Column: uint16(field*levelCount + random.IntN(levelCount)), Value: dataset.On})
		}
	}
	return set
}
