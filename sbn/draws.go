package sbn

import (
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
)

// maxPassRows is the most rows in one pass of an evaluation.
const maxPassRows = 128

// A drawRange is the rows of a pass, from firstRow up to endRow, that hold draws for one example.
type drawRange struct {
	example, firstRow, endRow int
	// firstDraw is the index of firstRow's draw among the example's.
	firstDraw int
}

func deriveExampleKey(seed, example uint64) uint64 { return engine.Mix(engine.Mix(seed, 0), example) }

// An exampleLoader puts an example in the rows of its draws, and gives each row its noise key.
type exampleLoader func(pass *engine.Pass, example dataset.Row, draws drawRange, seed uint64)

// loadByIndex makes the draws of all examples independent, which a mean over them needs.
// Grey cells are drawn once an example, which importance sampling needs.
func loadByIndex(pass *engine.Pass, example dataset.Row, draws drawRange, seed uint64) {
	key := deriveExampleKey(seed, uint64(draws.example))
	for row := draws.firstRow; row < draws.endRow; row++ {
		pass.SetKey(row, engine.Mix(key, uint64(draws.firstDraw+row-draws.firstRow)))
	}
	pass.Observe(draws.firstRow, draws.endRow, example, engine.ContentKey(example))
}

// loadByContent gives an example the same draws at any index, each with its own grey cells.
func loadByContent(pass *engine.Pass, example dataset.Row, draws drawRange, seed uint64) {
	key := deriveExampleKey(seed, engine.ContentKey(example))
	for row := draws.firstRow; row < draws.endRow; row++ {
		noise := engine.Mix(key, uint64(draws.firstDraw+row-draws.firstRow))
		pass.SetKey(row, noise)
		pass.Observe(row, row+1, example, engine.Mix(noise, 0))
	}
}

// visitDraws runs the examples through m in batches. It calls visit with all of one example's
// draws on the same thread, in order.
func visitDraws(m *Model, examples []dataset.Row, o EvalOptions, load exampleLoader, visit func(*engine.Pass, drawRange)) {
	drawCount := max(1, o.Samples)
	batchSize := max(1, maxPassRows/drawCount)
	roundCount := (drawCount + maxPassRows - 1) / maxPassRows
	engine.RunParallel(o.Threads, (len(examples)+batchSize-1)/batchSize, func(pass *engine.Pass, task int) {
		first := task * batchSize
		batch := examples[first:min(len(examples), first+batchSize)]
		for round := range roundCount {
			firstDraw := drawCount * round / roundCount
			count := drawCount*(round+1)/roundCount - firstDraw
			getRange := func(i int) drawRange { return drawRange{first + i, i * count, (i + 1) * count, firstDraw} }
			pass.Begin(m.net(), m.Means, len(batch)*count)
			for i, example := range batch {
				load(pass, example, getRange(i), o.Seed)
			}
			pass.Run()
			for i := range batch {
				visit(pass, getRange(i))
			}
		}
	})
}
