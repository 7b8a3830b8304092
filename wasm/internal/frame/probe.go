package frame

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/app/explain"
	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/words"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// probeDraws is how many draws the visitor's example is averaged over.
	probeDraws = 16
	// comparedRowCount is how many test examples a drawing is compared with.
	comparedRowCount = 100
	maxListedTopics  = 8
	minTopicShare    = 0.005
	maxUnknownWords  = 6
)

// A Probe is the visitor's own example.
type Probe struct {
	row dataset.Row
	// erased holds the missing cells of row.
	erased       dataset.Row
	unknownWords []string
}

// NewProbe encodes a drawing or a sentence. It returns nil if request is blank or does not suit schema.
func NewProbe(schema dataset.Schema, request wire.Probe) *Probe {
	probe := new(Probe)
	if schema.Kind == dataset.Counts && strings.TrimSpace(request.Text) != "" {
		probe.row, probe.unknownWords = words.Language(schema.Language).Row(words.NewVocabulary(schema.Names), request.Text)
		return probe
	}
	if schema.Kind != dataset.Binary || len(request.Ink) != schema.Columns {
		return nil
	}
	for pixel, level := range request.Ink {
		cell := dataset.Cell{Column: uint16(pixel), Value: dataset.Missing}
		switch {
		case level == 0:
			continue
		case level < 0:
			probe.erased = append(probe.erased, cell)
		default:
			cell.Value = uint16(min(level, dataset.On))
		}
		probe.row = append(probe.row, cell)
	}
	if len(probe.row) == 0 {
		return nil
	}
	return probe
}

func addProbe(d *draft, s *player.State, probe *Probe) {
	addInference(d, probe.row, sbn.EvalOptions{Samples: probeDraws})
	if d.Look == wire.Words {
		addTopics(d, probe)
		return
	}
	activeCount := 0
	for _, level := range slices.Concat(d.Pass.Levels...) {
		if level > 0.5 {
			activeCount++
		}
	}
	d.Pass.Note = "It lights " + prose.FormatPlural(activeCount, "unit") + ". " + compareWithTestRows(d, s, probe)
	if len(probe.erased) == 0 {
		return
	}
	completion, err := d.model.Complete(probe.row, 0)
	if err != nil {
		return
	}
	filled := make([]float32, len(completion))
	for _, cell := range probe.row {
		filled[cell.Column] = float32(cell.Value) / dataset.On
		if cell.Value == dataset.Missing {
			filled[cell.Column] = completion[cell.Column]
		}
	}
	d.addMeans(wire.Filled, filled)
}

// compareWithTestRows compares a drawing's ELBO with that of test examples. An ELBO covers only the observed pixels,
// and so rises with each erased one; the same pixels are therefore erased from the examples.
func compareWithTestRows(d *draft, s *player.State, probe *Probe) string {
	if len(probe.erased) == len(probe.row) {
		return "No ink is left to judge."
	}
	rows := slices.Clone(s.TestSample[:min(comparedRowCount, len(s.TestSample))])
	for i, row := range rows {
		merged := slices.Concat(probe.erased, row)
		slices.SortStableFunc(merged, func(a, b dataset.Cell) int { return cmp.Compare(a.Column, b.Column) })
		rows[i] = slices.CompactFunc(merged, func(a, b dataset.Cell) bool { return a.Column == b.Column })
	}
	mean := zeroIfNotFinite(d.model.Evaluate(rows, sbn.EvalOptions{}).Bound.Mean)
	qualifier := ""
	if len(probe.erased) > 0 {
		qualifier = " with the same part erased"
	}
	return fmt.Sprintf("Its fit (ELBO) is %s, and test examples%s average %s: the higher, the more probable.", prose.FormatNats(d.Pass.Bound), qualifier, prose.FormatNats(mean))
}

// addTopics lists the topics that explain a sentence, each with its share of the explanation.
func addTopics(d *draft, probe *Probe) {
	wordCount := 0
	for _, cell := range probe.row {
		wordCount += int(cell.Value)
	}
	d.Pass.Note = "It counted " + prose.FormatPlural(wordCount, "word") + ". A percentage is a topic's share of what the topics explain of them."
	if wordCount == 0 {
		d.Pass.Note = "It counted no words: it leaves out common ones, such as “the”, and those that it does not know."
	}
	if unknown := probe.unknownWords; len(unknown) > 0 {
		d.Pass.Note += " Not in its vocabulary: " + strings.Join(unknown[:min(len(unknown), maxUnknownWords)], ", ") + "."
	}
	if wordCount == 0 || d.model.Depth() == 0 {
		return
	}
	// A topic explains ln p(words | it alone is added) − ln p(words), times its probability of being on.
	baseRates := d.model.Recognize([]dataset.Row{nil}, sbn.EvalOptions{Samples: probeDraws})[0].Visible
	explained := make([]float64, d.model.Width(1))
	for position, weights := range d.model.Patterns(1) {
		var logitSum, normalizer float64
		for _, cell := range probe.row {
			logitSum += float64(cell.Value) * float64(weights[cell.Column])
		}
		for word, weight := range weights {
			normalizer += float64(baseRates[word]) * math.Exp(float64(weight))
		}
		gain := logitSum - float64(wordCount)*math.Log(normalizer)
		explained[position] = max(0, zeroIfNotFinite(float64(d.Pass.Levels[0][position])*gain))
	}
	for _, position := range explain.TopIndices(len(explained), maxListedTopics, func(i int) float64 { return explained[i] }) {
		if share := explained[position] / floats.Sum(explained); share >= minTopicShare {
			d.Lists[wire.Input] = append(d.Lists[wire.Input], d.Lists[wire.Strokes][position])
			d.prependTitle(wire.Input, fmt.Sprintf("%.0f%%", 100*share))
		}
	}
}
