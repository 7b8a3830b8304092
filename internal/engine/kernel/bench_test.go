package kernel

import (
	"math/rand/v2"
	"testing"
)

// BenchmarkKernels times each main kernel on one panel of an MNIST step, with its data in cache.
func BenchmarkKernels(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	run := func(name string, values int, kernel func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				kernel()
			}
			b.ReportMetric(float64(values)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "values/ns")
		})
	}
	product := func(name string, rows, inputs int, density float64) {
		var space Workspace
		states := randomStates(random, rows, inputs, density)
		weights := randomMatrix(random, inputs, Width, 1)
		dst := make(Panel, rows)
		states.MayRound = true
		states.Index()
		lists := rows * ((inputs + states.chunk() - 1) / states.chunk())
		run(name, int(states.starts[lists])*Width, func() { space.Product(dst, states, 0, &weights, 0, &zeros) })
	}
	product("pixels-up", 100, 784, 0.13)
	product("pixels-gradient", 784, 100, 0.13)
	product("units-down", 100, 200, 0.5)
	product("units-gradient", 200, 100, 0.5)

	var m [4]Matrix
	for i := range m {
		m[i] = randomMatrix(random, 100, Width, 1)
	}
	logs := make([]Partial, 100)
	run("sigmoid", 100*Width, func() { Sigmoid(m[1].Panel(0), logs, m[0].Panel(0), Width) })
	clear(m[2].Panel(0))
	run("adam", 100*Width, func() { Tensor{&m[0], &m[1], &m[2]}.Ascend(m[3].Panel(0), 0, 0, Step{Rate: 1e-3}) })

	probabilities := randomMatrix(random, 100, 784, 0.01)
	factors := make(Panel, Panels(784))
	rows := []int32{3, 14, 15, 26, 35, 58, 79, 93}
	gains := make([]float32, 8)
	run("flips", len(rows)*784, func() { LogProducts(gains, &probabilities, rows, factors) })
}
