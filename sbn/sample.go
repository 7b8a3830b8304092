package sbn

import (
	"fmt"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
)

// minTemperature keeps a temperature of 0 from dividing by it.
const minTemperature = 1e-6

// A Sample is one draw from the generative network.
type Sample struct {
	Hidden [][]bool
	// Visible holds each column's mean given Hidden: its probability of being on, its level's rank
	// from 0 to 1, or the word distribution.
	Visible []float32
	// Example is drawn given Hidden. A document has 30 words.
	Example dataset.Row
}

// Sample draws count samples by ancestral sampling. Units in forced are set on or off, which
// affects only the layers below them; [Model.Condition] also infers the others.
func (m *Model) Sample(count int, seed uint64, forced map[Unit]bool) ([]Sample, error) {
	return m.SampleAt(1, count, seed, forced)
}

// SampleAt is Sample with the logits of the hidden layers below the top divided by a temperature.
// Below 1 the samples are cleaner and less varied than the model's own.
func (m *Model) SampleAt(temperature float64, count int, seed uint64, forced map[Unit]bool) ([]Sample, error) {
	if count < 0 || !(temperature >= 0) {
		return nil, fmt.Errorf("count is %d and temperature is %g, but both must be at least 0", count, temperature)
	}
	if err := m.Schema.Validate(); err != nil {
		return nil, err
	}
	pass := engine.NewPass()
	defer pass.Release()
	var samples []Sample
	for len(samples) < count {
		rowCount := min(maxPassRows, count-len(samples))
		pass.Begin(m.net(), nil, rowCount)
		for row := range rowCount {
			pass.SetKey(row, deriveExampleKey(seed, uint64(len(samples)+row)))
		}
		layerTemperature := 1.0
		for layer := m.Depth(); layer > 0; layer-- {
			pass.Generate(layer, float32(layerTemperature))
			layerTemperature = max(temperature, minTemperature)
			for unit, isOn := range forced {
				if position, found := m.Position(unit); found && unit.Layer == layer {
					pass.Force(layer, position, isOn)
				}
			}
		}
		pass.GenerateData()
		for row := range rowCount {
			samples = append(samples, Sample{readHiddenStates(m, pass, row), pass.Expected(row), pass.Draw(row)})
		}
	}
	return samples, nil
}

func readHiddenStates(m *Model, pass *engine.Pass, row int) [][]bool {
	hidden := make([][]bool, m.Depth())
	for layer := range hidden {
		hidden[layer] = make([]bool, m.Width(layer+1))
		for position := range hidden[layer] {
			hidden[layer][position] = pass.On(row, layer+1, position)
		}
	}
	return hidden
}
