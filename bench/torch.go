package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"example.com/fabialab/bench/workload"
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
	"example.com/fabialab/internal/prose"
)

type torchRequest struct {
	workload.Shape
	File    string  `json:"file"`
	Threads int     `json:"threads"`
	Tuned   bool    `json:"tuned"`
	Seconds float64 `json:"seconds"`
}

// startTorch starts the peer once, and returns a function that queries it for the seconds of a step.
var startTorch = sync.OnceValue(func() func(torchRequest) float64 {
	cmd := exec.Command(setUp("torch"), "bench/peers/nvil.py")
	cmd.Stderr = os.Stderr
	if strings.Contains(kernel.Name(), "256") { // so that GODEBUG=simd=256 restricts both sides to AVX2
		cmd.Env = append(os.Environ(), "ATEN_CPU_CAPABILITY=avx2", "ONEDNN_MAX_CPU_ISA=AVX2", "MKL_ENABLE_INSTRUCTIONS=AVX2")
	}
	requests := must(cmd.StdinPipe())
	responses := json.NewDecoder(must(cmd.StdoutPipe()))
	check(cmd.Start())
	cleanups = append(cleanups, func() {
		requests.Close()
		_ = cmd.Wait() // it has printed its own errors
	})
	var handshake struct{ Version string }
	check(responses.Decode(&handshake))
	fmt.Printf("PyTorch %s. \"Tuned\" adds oneDNN's product, and row sums where they win.\n\n", handshake.Version)
	return func(request torchRequest) float64 {
		var response struct{ Seconds float64 }
		check(json.NewEncoder(requests).Encode(request))
		check(responses.Decode(&response))
		// OpenMP's threads spin for a while after their work, which would take a core from the next measurement.
		if request.Threads > 1 {
			time.Sleep(250 * time.Millisecond)
		}
		return response.Seconds
	}
})

// timeWithTorch times a step of ours and of both PyTorch peers on the same examples.
func timeWithTorch(shape workload.Shape, data *dataset.Set, threads int, ourDuration, peerDuration time.Duration) []float64 {
	file := writeTempFile("examples", func(w *bufio.Writer) {
		lengths := []uint32{uint32(data.Len())}
		for _, row := range data.Rows {
			lengths = append(lengths, uint32(len(row)))
		}
		check(binary.Write(w, binary.LittleEndian, lengths))
		for _, row := range data.Rows {
			check(binary.Write(w, binary.LittleEndian, row))
		}
	})
	timeRequest := startTorch()
	timePeer := func(tuned bool) measurement {
		return func() float64 { return timeRequest(torchRequest{shape, file, threads, tuned, peerDuration.Seconds()}) }
	}
	return measureInterleaved(func() float64 { return must(workload.TimeNVIL(shape, data, threads, ourDuration)) }, timePeer(false), timePeer(true))
}

func newTorchTable() prose.Table {
	return prose.Table{{"Network", "Ours, ms", "PyTorch, ms", "Ratio", "PyTorch tuned, ms", "Ratio"}}
}

func benchmarkNativeStep() prose.Table {
	table := newTorchTable()
	table[0] = append(table[0], "Gain from threads")
	train, _ := loadMNIST()
	for _, shape := range []workload.Shape{newMNISTShape(200), newMNISTShape(500), newMNISTShape(200, 200, 200)} {
		var singleThreadSeconds float64
		for i, name := range []string{"one thread", "two threads"} {
			times := timeWithTorch(shape, train, i+1, time.Hour, 200*time.Millisecond)
			addStepRow(&table, shape.FormatNetwork()+", "+name, times)
			singleThreadSeconds = cmp.Or(singleThreadSeconds, times[0])
			table[len(table)-1] = append(table[len(table)-1], fmt.Sprintf("%.2fx", singleThreadSeconds/times[0]))
		}
	}
	return table
}

func benchmarkNativeShapes() prose.Table {
	table := newTorchTable()
	for _, shape := range listVariedShapes() {
		addStepRow(&table, shape.String(), timeWithTorch(shape, shape.GenerateData(), 1, 250*time.Millisecond, 80*time.Millisecond))
	}
	return table
}

func benchmarkSoftmaxStep() prose.Table {
	table := newTorchTable()
	layers := []int{400, 400, 400}
	for _, shape := range []workload.Shape{
		{Inputs: 2000, Layers: layers, Batch: 100, Words: 100},
		{Inputs: 7702, Layers: layers, Batch: 100, Words: 400},
	} {
		addStepRow(&table, shape.String(), timeWithTorch(shape, shape.GenerateData(), 1, time.Second, 300*time.Millisecond))
	}
	return table
}
