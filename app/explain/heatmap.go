package explain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/app/render"
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

// A Heatmap holds a value for each pair of a hidden unit and a feature: a column of the data, or a label.
type Heatmap struct {
	Units, Features []string
	// Values is indexed by unit and then by feature. Caption says what the values are.
	Values  [][]float32
	Caption string

	featureNoun string
	units       []sbn.Unit
	// topFeatures holds each unit's features by descending relevance, and salience ranks the units.
	topFeatures [][]int
	salience    []float64
}

// The values of Heatmap.featureNoun.
const columnNoun, labelNoun = "column", "label"

// maxChartFeatures is the maximum number of features in a chart.
const maxChartFeatures = 40

func newHeatmap(m *sbn.Model, caption, featureNoun string) Heatmap {
	h := Heatmap{Caption: caption, featureNoun: featureNoun, units: ListUnits(m)}
	for _, unit := range h.units {
		h.Units = append(h.Units, UnitName(unit))
	}
	return h
}

func (h *Heatmap) addUnit(values []float32, topFeatures []int, salience float64) {
	h.Values = append(h.Values, values)
	h.topFeatures = append(h.topFeatures, topFeatures)
	h.salience = append(h.salience, salience)
}

// NewFieldHeatmap returns what each unit adds to the logit of each column.
func NewFieldHeatmap(m *sbn.Model) Heatmap {
	h := newHeatmap(m, "What switching a unit on adds to the log-odds: blue raises, orange lowers", columnNoun)
	for _, meaning := range m.Schema.Meanings() {
		h.Features = append(h.Features, meaning.Effect(1))
	}
	ranker := NewRanker(m)
	for layer := 1; layer <= m.Depth(); layer++ {
		for _, pattern := range m.Patterns(layer) {
			var topFeatures []int
			var salience float64
			for _, column := range ranker.TopColumns(pattern, maxChartFeatures) {
				topFeatures = append(topFeatures, column.Index)
				salience += math.Abs(float64(column.Weight))
			}
			h.addUnit(pattern, topFeatures, salience)
		}
	}
	return h
}

// NewLabelHeatmap returns each unit's mean probability of being on for each label of set.
func NewLabelHeatmap(m *sbn.Model, set *dataset.Set, infer InferFunc) (Heatmap, error) {
	h := newHeatmap(m, "How often each unit is on, by label", labelNoun)
	h.Features = set.Classes()
	if len(h.Features) == 0 {
		return h, errors.New("the data has no labels")
	}
	labelIndex := map[string]int{}
	for i, label := range h.Features {
		labelIndex[label] = i
	}
	rowCounts := make([]float32, len(h.Features))
	for _, label := range set.Labels {
		rowCounts[labelIndex[label]]++
	}
	for _, probabilities := range InferActivations(set.Rows, infer) {
		means := make([]float32, len(rowCounts))
		var overallMean float32
		for row, probability := range probabilities {
			label := labelIndex[set.Labels[row]]
			means[label] += probability / rowCounts[label]
			overallMean += probability / float32(len(probabilities))
		}
		// A label's relevance is its term in the between-label sum of squares.
		squares := make([]float64, len(rowCounts))
		var sumOfSquares float64
		for label, mean := range means {
			squares[label] = float64(rowCounts[label] * (mean - overallMean) * (mean - overallMean))
			sumOfSquares += squares[label]
		}
		h.addUnit(means, argsortDescending(squares), sumOfSquares)
	}
	return h, nil
}

// An InferFunc is a model's Infer, for the best posterior, or its Recognize, which is cheap enough to call during training.
type InferFunc func([]dataset.Row, sbn.EvalOptions) []sbn.Inference

// InferActivations returns each unit's probability of being on, indexed by unit in the order of ListUnits and then by row.
func InferActivations(rows []dataset.Row, infer InferFunc) [][]float32 {
	const draws, chunkRows = 4, 256
	var activations [][]float32
	for chunk := range slices.Chunk(rows, chunkRows) {
		for _, inference := range infer(chunk, sbn.EvalOptions{Samples: draws}) {
			for unit, probability := range slices.Concat(inference.Chances...) {
				if unit == len(activations) {
					activations = append(activations, make([]float32, 0, len(rows)))
				}
				activations[unit] = append(activations[unit], probability)
			}
		}
	}
	return activations
}

// argsortDescending returns the indices of values from the highest, keeping the order of ties.
func argsortDescending(values []float64) []int {
	indices := listIndices(len(values))
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return indices
}

func listIndices(count int) []int {
	indices := make([]int, count)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// Table has a row for each unit and a column for each feature.
func (h Heatmap) Table() prose.Table {
	header := []string{"unit"}
	for _, feature := range h.Features {
		header = append(header, prose.EscapeFormula(feature))
	}
	table := prose.Table{header}
	for unit, values := range h.Values {
		cells := []string{h.Units[unit]}
		for _, value := range values {
			cells = append(cells, strconv.FormatFloat(float64(value), 'f', 3, 32))
		}
		table = append(table, cells)
	}
	return table
}

// Chart shows the maxUnits most salient units against their maxFeatures most relevant features.
// Its title is the caption, and says what is omitted.
func (h Heatmap) Chart(maxUnits, maxFeatures int) render.Chart {
	units := argsortDescending(h.salience)[:min(maxUnits, len(h.Units))]
	features := h.selectFeatures(units, min(maxFeatures, maxChartFeatures))
	if h.featureNoun == labelNoun {
		slices.Sort(features) // labels may have an order, as years do
	}
	// Sorting each layer's units by their strongest feature puts blocks on the diagonal.
	findPeak := func(unit int) int {
		return slices.Index(features, slices.MaxFunc(features, func(a, b int) int {
			return cmp.Compare(math.Abs(float64(h.Values[unit][a])), math.Abs(float64(h.Values[unit][b])))
		}))
	}
	if len(features) > 0 {
		slices.SortStableFunc(units, func(a, b int) int { return cmp.Or(h.units[a].Layer-h.units[b].Layer, findPeak(a)-findPeak(b)) })
	}
	chart := render.Chart{Title: h.Caption + h.describeOmissions(len(units), len(features)), X: render.Axis{Title: "unit"}}
	for _, unit := range units {
		chart.X.Categories = append(chart.X.Categories, h.Units[unit])
	}
	for _, feature := range features {
		var cells []float64
		for _, unit := range units {
			cells = append(cells, float64(h.Values[unit][feature]))
		}
		chart.Y.Categories = append(chart.Y.Categories, h.Features[feature])
		chart.Cells = append(chart.Cells, cells)
	}
	return chart
}

func (h Heatmap) describeOmissions(unitCount, featureCount int) string {
	var parts []string
	if unitCount < len(h.Units) {
		parts = append(parts, fmt.Sprintf("%d of %s", unitCount, prose.FormatPlural(len(h.Units), "unit")))
	}
	if featureCount < len(h.Features) {
		parts = append(parts, fmt.Sprintf("%d of %s", featureCount, prose.FormatPlural(len(h.Features), h.featureNoun)))
	}
	if parts == nil {
		return ""
	}
	return "\n(the strongest " + strings.Join(parts, " and ") + ")"
}

// selectFeatures returns all features if there are at most maxCount. Otherwise it takes the units' top features
// round-robin, and returns them grouped by unit.
func (h Heatmap) selectFeatures(units []int, maxCount int) []int {
	if len(units) > 0 && len(h.Features) <= maxCount {
		return listIndices(len(h.Features))
	}
	featuresByUnit := make([][]int, len(units))
	isTaken := map[int]bool{}
	for rank := range maxCount {
		for i, unit := range units {
			ranked := h.topFeatures[unit]
			if rank < len(ranked) && !isTaken[ranked[rank]] && len(isTaken) < maxCount {
				featuresByUnit[i] = append(featuresByUnit[i], ranked[rank])
				isTaken[ranked[rank]] = true
			}
		}
	}
	return slices.Concat(featuresByUnit...)
}
