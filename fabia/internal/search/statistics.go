package search

import (
	"example.com/fabialab/fabia/internal/criterion"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/sbn"
)

// Statistics are sums over a sample of the training examples, scaled to all of them.
type Statistics struct {
	// Bound is the mean ELBO.
	Bound  float64
	Layers []LayerStatistics

	exampleCount, sampleSize float64
	dataBiasCount            int
}

// LayerStatistics belong to one hidden layer and the generative weights below it.
type LayerStatistics struct {
	criterion.Layer
	// Penalty and Units are set by Statistics.ScoreUnits.
	Penalty criterion.Penalty
	Units   []UnitScore

	// By unit: the loss in ln p(layer below) if it stays off, and Σ ln q − ln p of its states.
	offLoss, divergence []float64
	// coactivations holds the fraction of examples in which a unit is on with each unit of its block. It is nil without gains.
	coactivations [][]float32
}

// A UnitScore sets a unit's gain against its penalty, in nats over all examples.
type UnitScore struct {
	Activity float64
	// Gain estimates the loss in the ELBO if the unit were replaced by its best predictor in the layer.
	Gain float64
	// Penalty covers its bias and its weights in both directions.
	Penalty          float64
	EffectiveWeights float64
}

// pairBlockSize is the size of the blocks within which units are compared, which keeps the cost linear in a layer's width.
const pairBlockSize = 400

// NewStatistics returns empty statistics, for sampleSize of exampleCount examples.
func NewStatistics(model *sbn.Model, exampleCount, sampleSize int, withGains bool) *Statistics {
	s := &Statistics{exampleCount: float64(exampleCount), sampleSize: float64(sampleSize), dataBiasCount: sbn.New(model.Schema, nil).Parameters()}
	for index, width := range model.Widths() {
		layer := LayerStatistics{offLoss: make([]float64, width), divergence: make([]float64, width)}
		layer.Layer = criterion.Layer{
			ExampleCount: s.exampleCount, Counts: make([]float64, width), Weights: &engine.NetworkOf(model).Gen[index].Weight,
			Fisher: engine.NewMatrix(width, model.Width(index)), BiasFisher: engine.NewMatrix(1, model.Width(index)),
		}
		for unit := 0; withGains && unit < width; unit++ {
			layer.coactivations = append(layer.coactivations, make([]float32, min(pairBlockSize, width-unit+unit%pairBlockSize)))
		}
		s.Layers = append(s.Layers, layer)
	}
	return s
}

// Add accumulates a batch on which inference has run.
func (s *Statistics) Add(batch *engine.Batch) {
	scale := s.exampleCount / s.sampleSize
	s.Bound += batch.MeanELBO() * float64(batch.Len()) / s.sampleSize
	for index := range s.Layers {
		layer := &s.Layers[index]
		batch.AddFisher(&layer.Fisher, &layer.BiasFisher, index+1, scale)
		for unit, count := range batch.Counts(index + 1) {
			layer.Counts[unit] += scale * float64(count)
		}
		if layer.coactivations != nil {
			batch.AddAblationLosses(layer.offLoss, layer.divergence, index+1, scale)
			layer.addCoactivations(batch, index+1, 1/float32(s.sampleSize))
		}
	}
}

func (s *LayerStatistics) addCoactivations(batch *engine.Batch, layer int, scale float32) {
	for unit, row := range s.coactivations {
		first := unit - unit%pairBlockSize
		for offset := range unit - first + 1 {
			row[offset] += scale * float32(batch.CountCoactivations(layer, unit, first+offset))
			s.coactivations[first+offset][unit-first] = row[offset]
		}
	}
}

// ComputePenalties returns each layer's penalty under c, and the total in nats an example.
func (s *Statistics) ComputePenalties(c criterion.Criterion) (penalties []criterion.Penalty, complexity float64) {
	for index := range s.Layers {
		penalties = append(penalties, c.ComputePenalty(&s.Layers[index].Layer))
	}
	return penalties, criterion.SumPenalties(penalties, s.dataBiasCount, s.exampleCount) / s.exampleCount
}

// ScoreUnits sets each layer's Penalty and Units, and returns the total penalty in nats an example.
func (s *Statistics) ScoreUnits(c criterion.Criterion) (complexity float64) {
	penalties, complexity := s.ComputePenalties(c)
	for index := range s.Layers {
		layer := &s.Layers[index]
		layer.Penalty = penalties[index]
		layer.Units = make([]UnitScore, len(layer.Counts))
		noneExcluded := make([]bool, len(layer.Counts))
		for unit := range layer.Units {
			score := &layer.Units[unit]
			score.Activity = layer.Counts[unit] / s.exampleCount
			score.EffectiveWeights = layer.Penalty.EffectiveWeights[unit]
			score.Penalty = layer.Penalty.ByUnit[unit] + criterion.HalfLogCount(s.exampleCount)
			if index+1 < len(penalties) {
				score.Penalty += penalties[index+1].ByTarget[unit]
			}
			if layer.coactivations != nil {
				_, variance := layer.fitLinearSubstitute(unit, noneExcluded)
				score.Gain = s.estimateGain(index+1, unit, variance)
			}
		}
	}
	return complexity
}

// upperLossScale scales the loss from removing a unit above the first layer, where units overlap more.
const upperLossScale = 0.8

// estimateGain scales the exact loss from holding a unit off. To second order, the loss from any substitute
// is proportional to its mean squared error, which for holding off is the activity.
func (s *Statistics) estimateGain(layer, unit int, squaredError float64) float64 {
	own := &s.Layers[layer-1]
	offLoss := own.offLoss[unit]
	if layer > 1 {
		offLoss *= upperLossScale
	}
	return offLoss*squaredError/max(own.getCoactivation(unit, unit), 1e-9) - own.divergence[unit]
}

// getCoactivation treats units of different blocks as independent.
func (s *LayerStatistics) getCoactivation(a, b int) float64 {
	if a/pairBlockSize != b/pairBlockSize {
		return s.getCoactivation(a, a) * s.getCoactivation(b, b)
	}
	return float64(s.coactivations[a][b%pairBlockSize])
}

func (s *LayerStatistics) getCovariance(a, b int) float64 {
	return s.getCoactivation(a, b) - s.getCoactivation(a, a)*s.getCoactivation(b, b)
}

// fitLinearSubstitute returns the best linear prediction of a unit's state from one other unit of its
// layer that is not excluded, or else its mean, and the residual variance.
func (s *LayerStatistics) fitLinearSubstitute(unit int, excluded []bool) (substitute sbn.Substitute, residualVariance float64) {
	// A predictor that explains less of the variance than this is taken for sampling noise.
	const minExplainedFraction = 0.1
	variance := s.getCovariance(unit, unit)
	best := -1
	explained := minExplainedFraction * variance
	for offset := range s.coactivations[unit] {
		other := unit - unit%pairBlockSize + offset
		otherVariance := s.getCovariance(other, other)
		if other == unit || excluded[other] || otherVariance <= 1e-6 {
			continue
		}
		if covariance := s.getCovariance(unit, other); covariance*covariance/otherVariance > explained {
			best = other
			explained = covariance * covariance / otherVariance
		}
	}
	mean := s.getCoactivation(unit, unit)
	if best < 0 {
		return sbn.Substitute{Constant: float32(mean)}, variance
	}
	scale := s.getCovariance(unit, best) / s.getCovariance(best, best)
	return sbn.Substitute{Constant: float32(mean - scale*s.getCoactivation(best, best)), Other: best, Scale: float32(scale)}, variance - explained
}
