// Package exact computes a tiny network's probabilities by summing over every hidden state, in
// float64 and without the kernels. It is the independent oracle for tests.
package exact

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// NewRandomModel returns a model whose parameters are all standard normal.
func NewRandomModel(kind dataset.Kind, columns int, widths []int, seed uint64) *sbn.Model {
	return NewRandomModelOf(dataset.Schema{Kind: kind, Columns: columns}, widths, seed)
}

// NewRandomModelOf is RandomModel for any schema.
func NewRandomModelOf(schema dataset.Schema, widths []int, seed uint64) *sbn.Model {
	m := sbn.New(schema, widths)
	random := rand.New(rand.NewPCG(seed, 0))
	tensors := m.Tensors()
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		rows, cols := tensors[name].Dims()
		for row := range rows {
			for col := range cols {
				*tensors[name].At(row, col) = float32(random.NormFloat64())
			}
		}
	}
	if schema.Kind == dataset.Binary {
		for range schema.Columns {
			m.Means = append(m.Means, random.Float32())
		}
	}
	return m
}

// NewSurveySchema has every type of field: ordered, binary, category, ordered and binary.
func NewSurveySchema() dataset.Schema {
	levels := []string{"a", "b", "c", "d", "e"}
	return dataset.TableSchema(
		dataset.Field{Name: "five", Type: dataset.OrderedField, Categories: levels},
		dataset.Field{Name: "yes", Type: dataset.BinaryField},
		dataset.Field{Name: "kind", Type: dataset.CategoryField, Categories: levels[:3]},
		dataset.Field{Name: "three", Type: dataset.OrderedField, Categories: levels[:3]},
		dataset.Field{Name: "no", Type: dataset.BinaryField},
	)
}

// A Case is a model with one example, whose cells are certain or missing.
type Case struct {
	Name    string
	Model   *sbn.Model
	Example dataset.Row
}

// ListCases covers each kind of bottom layer, and depths from none to three.
func ListCases() []Case {
	const (
		on      = dataset.On
		missing = dataset.Missing
	)
	pixels := dataset.Row{{Column: 0, Value: on}, {Column: 3, Value: on}}
	maskedPixels := dataset.Row{{Column: 1, Value: on}, {Column: 2, Value: missing}, {Column: 4, Value: missing}}
	words := dataset.Row{{Column: 0, Value: 3}, {Column: 2, Value: 1}, {Column: 4, Value: 2}}
	answers := dataset.Row{{Column: 0, Value: 4}, {Column: 1, Value: on}, {Column: 3, Value: on}, {Column: 5, Value: 1}}
	unanswered := dataset.Row{{Column: 0, Value: missing}, {Column: 2, Value: missing}, {Column: 3, Value: missing}, {Column: 4, Value: missing}, {Column: 5, Value: 3}, {Column: 6, Value: missing}}
	return []Case{
		{"independent pixels", NewRandomModel(dataset.Binary, 5, nil, 1), maskedPixels},
		{"one layer", NewRandomModel(dataset.Binary, 5, []int{3}, 2), pixels},
		{"three layers", NewRandomModel(dataset.Binary, 5, []int{3, 2, 2}, 3), pixels},
		{"missing values", NewRandomModel(dataset.Binary, 5, []int{3, 2}, 4), maskedPixels},
		{"words", NewRandomModel(dataset.Counts, 5, []int{3, 2}, 5), words},
		{"mixed fields", NewRandomModelOf(NewSurveySchema(), []int{3, 2}, 6), answers},
		{"missing fields", NewRandomModelOf(NewSurveySchema(), []int{3}, 7), unanswered},
		{"independent fields", NewRandomModelOf(NewSurveySchema(), nil, 8), answers},
	}
}

// A State is one setting of all hidden units.
type State struct {
	// Hidden[l] is layer l+1, and Below[l] the mean that it gives each unit of layer l: a probability,
	// a word's share or an ordered field's score. Variance[l] is that of the unit's observed value.
	Hidden, Below, Variance [][]float64
	// LogP is ln p(v, h), and LogQ is ln q(h | v).
	LogP, LogQ float64
}

// EnumerateStates lists every hidden state for an example.
func EnumerateStates(m *sbn.Model, example dataset.Row) []State {
	unitCount := 0
	for _, width := range m.Widths() {
		unitCount += width
	}
	states := make([]State, 1<<unitCount)
	for index := range states {
		s := &states[index]
		bits := index
		for _, width := range m.Widths() {
			layer := make([]float64, width)
			for unit := range layer {
				layer[unit] = float64(bits & 1)
				bits >>= 1
			}
			s.Hidden = append(s.Hidden, layer)
		}
		s.score(m, example)
	}
	return states
}

func (s *State) score(m *sbn.Model, example dataset.Row) {
	layers := slices.Concat([][]float64{nil}, s.Hidden, [][]float64{nil})
	s.Below = make([][]float64, len(m.Gen))
	s.Variance = make([][]float64, len(m.Gen))
	for l, gen := range m.Gen {
		a := computeLogits(gen, layers[l+1])
		s.Below[l] = make([]float64, len(a))
		s.Variance[l] = make([]float64, len(a))
		if l == 0 {
			layers[0] = s.scoreData(m, example, a)
			continue
		}
		for unit, x := range layers[l] {
			p := sigmoid(a[unit])
			s.Below[l][unit] = p
			s.Variance[l][unit] = p * (1 - p)
			s.LogP += logBernoulli(x, p)
		}
	}
	for l, rec := range m.Rec {
		for unit, logit := range computeLogits(rec, layers[l]) {
			s.LogQ += logBernoulli(layers[l+1][unit], sigmoid(logit))
		}
	}
}

func sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

func logBernoulli(x, p float64) float64 { return math.Log(x*p + (1-x)*(1-p)) }

func computeLogits(a *sbn.Affine, inputs []float64) []float64 {
	_, outputs := a.Bias.Dims()
	logits := make([]float64, outputs)
	for unit := range logits {
		logits[unit] = float64(*a.Bias.At(0, unit))
		for input, x := range inputs {
			logits[unit] += x * float64(*a.Weight.At(input, unit))
		}
	}
	return logits
}

// ComputeELBO returns E_q[ln p(v, h) − ln q(h | v)].
func ComputeELBO(m *sbn.Model, example dataset.Row) (bound float64) {
	for _, s := range EnumerateStates(m, example) {
		bound += math.Exp(s.LogQ) * (s.LogP - s.LogQ)
	}
	return bound
}

// ComputeLogLikelihood returns ln p(v).
func ComputeLogLikelihood(m *sbn.Model, example dataset.Row) float64 {
	var sum float64
	for _, s := range EnumerateStates(m, example) {
		sum += math.Exp(s.LogP)
	}
	return math.Log(sum)
}

// ComputeRecognitionMean returns the mean of f under q(h | v).
func ComputeRecognitionMean(m *sbn.Model, example dataset.Row, f func(State) float64) (mean float64) {
	for _, s := range EnumerateStates(m, example) {
		mean += math.Exp(s.LogQ) * f(s)
	}
	return mean
}

// ComputePosteriorMean returns the mean of f under p(h | v).
func ComputePosteriorMean(m *sbn.Model, example dataset.Row, f func(State) float64) float64 {
	var sum, evidence float64
	for _, s := range EnumerateStates(m, example) {
		sum += math.Exp(s.LogP) * f(s)
		evidence += math.Exp(s.LogP)
	}
	return sum / evidence
}
