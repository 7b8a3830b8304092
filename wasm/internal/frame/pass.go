package frame

import (
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

// addPass adds the visitor's example or, in slow motion, a training example with sampled states.
func addPass(d *draft, in Input) {
	s := in.State
	switch {
	case in.Focus.Probe != nil:
		addProbe(d, s, in.Focus.Probe)
	case in.Focus.PassSeconds > 0:
		inference := addInference(d, s.TrainSample[s.Step%len(s.TrainSample)], sbn.EvalOptions{Seed: uint64(s.Step)})
		d.Pass.Seconds = in.Focus.PassSeconds
		for layerIndex, states := range inference.Hidden {
			clear(d.Pass.Levels[layerIndex])
			for position, isOn := range states {
				if isOn {
					d.Pass.Levels[layerIndex][position] = 1
				}
			}
		}
	}
}

// addInference sets d.Pass to the recognition network's pass over row.
func addInference(d *draft, row dataset.Row, options sbn.EvalOptions) sbn.Inference {
	inference := d.model.Recognize([]dataset.Row{row}, options)[0]
	d.Pass = &wire.Pass{Bound: zeroIfNotFinite(inference.Bound)}
	for _, probabilities := range inference.Chances {
		d.Pass.Levels = append(d.Pass.Levels, roundProbabilities(probabilities))
	}
	if d.Look == wire.Pictures {
		d.addRows(wire.Input, row)
		d.addMeans(wire.Rebuilt, inference.Visible)
	}
	return inference
}
