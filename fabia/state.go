package fabia

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia/internal/schedule"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/sbn"
)

// state is everything that one step passes to the next.
// Checkpoints hold its exported fields as JSON, and its matrices as tensors.
type state struct {
	Step int `json:"step"`
	// Continued reports that the run started from a trained model.
	Continued  bool    `json:"continued"`
	BatchBound float64 `json:"batch_bound"`
	// LossRatio is a running mean of the loss divided by that of a uniform model.
	LossRatio float64      `json:"misfit"`
	Layers    []layerState `json:"layers"`
	Removals  []Removal    `json:"removals"`
	Births    []Birth      `json:"births,omitempty"`
	// WidenedStep is the step at which the first layer last grew before pruning started.
	WidenedStep int `json:"widened,omitzero"`
	// Refined reports that the structure search has ended, and Frozen that only q is trained from then on.
	Refined bool `json:"refined,omitzero"`
	Frozen  bool `json:"frozen,omitzero"`
	// Skips holds the jumps to the final phase that Options.EndsEarly has made.
	Skips []schedule.Jump `json:"skips,omitempty"`

	model      *sbn.Model
	adam       engine.Adam
	lastReview *Review
}

// layerState belongs to one hidden layer and the weights below it.
type layerState struct {
	// Activity is a running mean of each unit's probability of being on.
	Activity []float32 `json:"activity"`
	// EffectiveWeights is the number of each unit's weights that the data determine, as of the last review.
	EffectiveWeights []float32 `json:"determined"`
	// Precision is that of a Gaussian prior. The sparse prior has mixing Shares, and a precision for each weight.
	Precision float64   `json:"precision"`
	Shares    []float64 `json:"shares,omitempty"`
	// MinUsefulCount is the number of units that must exceed their penalty before the layer is split again.
	MinUsefulCount int `json:"split_at,omitzero"`
	// SignalMean and SignalVariance are running moments of NVIL's learning signal.
	SignalMean     float32 `json:"signal_mean"`
	SignalVariance float32 `json:"signal_variance"`

	// prior is nil without the sparse prior, and baseline without the score-function estimator.
	prior    *engine.WeightPrior
	baseline *engine.Baseline
}

// layer returns the state of a hidden layer, counted from 1.
func (s *state) layer(number int) *layerState { return &s.Layers[number-1] }

// Each use of the seed has its own random stream.
const (
	weightStream = iota
	orderStream
	stepStream
	reviewStream
	scoreStream
)

func deriveKey(seed, stream uint64) uint64 { return engine.Mix(seed, stream) }

const (
	initialDeviation = 0.01
	initialPrecision = 1
	// sparseBias switches a unit on about 8% of the time.
	sparseBias = -2.5
)

// newModel returns a model with small random weights, and the visible biases of independent fields.
func newModel(data dataset.Source, o Options) (*sbn.Model, error) {
	independent, err := sbn.Independent(data)
	if err != nil {
		return nil, err
	}
	model := sbn.New(independent.Schema, o.Layers)
	model.Gen[0].Bias.SetRow(0, independent.Bias(0))
	network := engine.NetworkOf(model)
	network.Levels = engine.NetworkOf(independent).Levels
	random := rand.New(rand.NewPCG(deriveKey(o.Seed, weightStream), 0))
	for index, recognition := range network.Rec {
		engine.Randomise(&recognition.Weight, initialDeviation, random)
		engine.Randomise(&network.Gen[index].Weight, initialDeviation, random)
		if algorithms[o.Method].centersInputs {
			biases := slices.Repeat([]float32{sparseBias}, recognition.Bias.Cols)
			recognition.Bias.SetRow(0, biases)
			network.Gen[index+1].Bias.SetRow(0, biases)
		}
	}
	return model, nil
}

// newState returns the state before the first step.
func newState(model *sbn.Model, o Options) *state {
	s := &state{model: model, adam: engine.NewAdam(model.Schema, model.Widths())}
	random := rand.New(rand.NewPCG(deriveKey(o.Seed, weightStream), 1))
	for index := range model.Depth() {
		s.Layers = append(s.Layers, newLayerState(model, index+1, o.Prior))
		algorithms[o.Method].estimator.initLayer(&s.Layers[index], model.Width(index), random)
	}
	return s
}

// newLayerState takes prior as in Options.
func newLayerState(model *sbn.Model, number int, prior float64) layerState {
	layer := layerState{
		EffectiveWeights: slices.Repeat([]float32{float32(model.Width(number - 1))}, model.Width(number)),
		Precision:        replaceOff(prior),
		SignalVariance:   1,
	}
	for _, logit := range model.Rec[number-1].Bias.Row(nil, 0) {
		layer.Activity = append(layer.Activity, sigmoid(logit))
	}
	if prior == Auto {
		layer.Precision = initialPrecision
		layer.resetPrior(&engine.NetworkOf(model).Gen[number-1].Weight)
	}
	return layer
}

func sigmoid(logit float32) float32 { return float32(1 / (1 + math.Exp(-float64(logit)))) }

func (s *state) clone() *state {
	c := *s
	c.model = s.model.Clone()
	c.adam = s.adam.Clone()
	c.Layers = slices.Clone(s.Layers)
	// These only grow, so the copies can share their elements.
	c.Removals = slices.Clip(s.Removals)
	c.Births = slices.Clip(s.Births)
	c.Skips = slices.Clip(s.Skips)
	for index := range c.Layers {
		layer := &c.Layers[index]
		layer.Activity = slices.Clone(layer.Activity)
		layer.EffectiveWeights = slices.Clone(layer.EffectiveWeights)
		if layer.baseline != nil {
			layer.baseline = layer.baseline.Clone()
		}
		if layer.prior != nil {
			layer.prior = layer.prior.Clone()
		}
	}
	return &c
}

// replace takes ownership of other, but keeps the model's address, which callers of Trainer.Model hold.
func (s *state) replace(other *state) {
	*s.model = *other.model
	other.model = s.model
	*s = *other
}

// resetAfterChanges discards what the changes at the current step invalidate: the progress of the search,
// and for other examples the prior, which would hold at zero the weights that the old ones did not use.
func (s *state) resetAfterChanges(changes []Change) {
	for _, change := range changes {
		if change.Step != s.Step || change.Option == rateOption {
			continue
		}
		s.Refined = false
		s.Frozen = false
		for index := range s.Layers {
			layer := &s.Layers[index]
			layer.MinUsefulCount = 0
			if change.selectsData() && layer.prior != nil {
				layer.resetPrior(&engine.NetworkOf(s.model).Gen[index].Weight)
			}
		}
	}
}

// keepUnits shrinks a hidden layer to the units at the given indices, in everything that has its shape.
func (s *state) keepUnits(layer int, indices []int) {
	mustResize(s.model.Keep(layer, indices))
	s.adam.KeepUnits(layer, indices)
	s.Layers = s.Layers[:s.model.Depth()]
	if len(indices) == 0 {
		return
	}
	own := s.layer(layer)
	own.Activity = engine.SelectIndices(own.Activity, indices)
	own.EffectiveWeights = engine.SelectIndices(own.EffectiveWeights, indices)
	if own.prior != nil {
		own.prior.Reshape((*engine.Matrix).KeepRows, indices)
	}
	if layer == len(s.Layers) {
		return
	}
	above := s.layer(layer + 1)
	if above.prior != nil {
		above.prior.Reshape((*engine.Matrix).KeepCols, indices)
	}
	if above.baseline != nil {
		above.baseline.KeepInputs(indices)
	}
}

// getTensors returns every matrix of s by its name in a checkpoint.
func (s *state) getTensors() map[string]*engine.Matrix {
	tensors := engine.NetworkOf(s.model).Tensors()
	s.adam.AddTensors(tensors)
	for index, layer := range s.Layers {
		if layer.baseline != nil {
			layer.baseline.AddTensors(tensors, index)
		}
		if layer.prior != nil {
			layer.prior.AddTensors(tensors, index)
		}
	}
	return tensors
}
