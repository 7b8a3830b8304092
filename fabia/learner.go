package fabia

import (
	"encoding/json"
	"slices"
	"strconv"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/schedule"
	"example.com/fabialab/internal/engine"
)

// A learner takes the steps of a run on the examples that it is given. Trainer adds the public interface.
type learner struct {
	options   Options
	algorithm *algorithm
	// clock holds the rewinds that options.Changes imply. The skips are in state.
	clock schedule.Clock
	data  trainingData
	state *state
	// yield is called between the parts of a long step. Its error aborts the step.
	yield func() error

	threads *engine.Threads
	scratch
}

// scratch is memory that steps reuse. It affects no result.
type scratch struct {
	// Reviews have their own batch, so that neither batch changes its shape.
	batch, reviewBatch *engine.Batch
	updater            *engine.Updater
	rows               []dataset.Row
	penalties          []float32
	// peakUnitCount is the size of the largest network for which the memory has grown.
	peakUnitCount int
}

func newScratch(threads *engine.Threads) scratch {
	batch := engine.NewBatch(threads)
	return scratch{batch: batch, reviewBatch: engine.NewBatch(threads), updater: engine.NewUpdater(batch)}
}

func resize[T any](values []T, length int) []T { return slices.Grow(values[:0], length)[:length] }

// trimScratch releases memory that was sized for over twice the current units.
func (l *learner) trimScratch() {
	unitCount := 0
	for _, layer := range l.state.Layers {
		unitCount += len(layer.Activity)
	}
	l.peakUnitCount = max(l.peakUnitCount, unitCount)
	if l.peakUnitCount > 2*unitCount {
		l.scratch = newScratch(l.threads)
		l.state.replace(l.state.clone())
	}
}

const (
	optionsKey = "options"
	seedKey    = "seed"
)

// setOptions adopts resolved options, and records them in the model's metadata.
func (l *learner) setOptions(options Options) {
	l.options = options
	l.clock = newClock(options)
	text, _ := json.Marshal(options) // cannot fail: validate admits only finite numbers
	l.state.model.Metadata[optionsKey] = string(text)
	l.state.model.Metadata[seedKey] = strconv.FormatUint(options.Seed, 10)
}

func (l *learner) getClock() schedule.Clock {
	clock := l.clock
	clock.Skips = l.state.Skips
	return clock
}

func (l *learner) getScheduleInputs(step int) schedule.Inputs {
	o := &l.options
	in := schedule.Inputs{
		Step: step, Clock: l.getClock().At(step), Steps: o.Steps, Batch: o.Batch,
		ExampleCount: l.data.count, ColumnDeviation: l.data.deviation,
		InitialDepth: len(o.Layers), WidenedStep: l.state.WidenedStep, Continued: l.state.Continued,
		Grows: !o.NoGrowth, IsTable: l.data.isTable && l.state.model.Schema.Width == 0, LearnsPrior: o.Prior == Auto, FixedSize: o.FixedSize, Refined: l.state.Refined, Frozen: l.state.Frozen,
	}
	in.Rate, _ = getValueAt(o.Changes, step, rateOption, o.Rate)
	in.Shrinkage, in.ShrinkageLoweredStep = getValueAt(o.Changes, step, shrinkageOption, replaceOff(o.Shrinkage))
	if o.FixedSize && o.Method != FABIA {
		in.Shrinkage = 0
	}
	for layer := range l.state.model.Depth() + 1 {
		in.Widths[layer] = l.state.model.Width(layer)
	}
	return in
}

func (l *learner) planStep(step int) schedule.Plan {
	return l.algorithm.schedule.Plan(l.getScheduleInputs(step))
}
