package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/app/render"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/family"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

// ShouldFitReferences reports whether r is compared with the other model families under mode.
// It returns an error if mode requires that, but r's data is not a table.
func ShouldFitReferences(r *run.Run, mode run.ReferenceMode) (bool, error) {
	train := r.AtStep(math.MaxInt).Train
	switch {
	case mode == run.ReferencesOff:
		return false, nil
	case mode != run.ReferencesOn:
		return family.IsTractable(train), nil
	case train == nil || train.Kind != dataset.Binary || train.Width > 0:
		return false, errors.New("references can be on only for a table, and this data is pictures or word counts")
	}
	return true, nil
}

// NewReferencesTask returns the task that fits the other families to the examples that r ends with.
// Its key depends only on those examples, so runs with other training settings share the outcome.
func NewReferencesTask(r *run.Run) Task {
	end := r.AtEnd()
	c := end.WithSeed(1)
	defaults := run.DefaultConfig()
	defaults.Changes = end.Changes
	defaultTable := defaults.TrainingTable(run.NativeLimits)
	for i, o := range c.TrainingTable(run.NativeLimits) {
		o.CopyFrom(defaultTable[i])
	}
	return newTask(ReferencesTask, c)
}

// FitReferences fits independent columns, latent classes and continuous traits to the examples that r ends with.
// It needs no trained network.
func FitReferences(ctx context.Context, r *run.Run) (*family.References, error) {
	end := r.AtStep(math.MaxInt)
	return family.FitReferences(end.Train, end.Test, family.Options{Seed: r.SplitSeed(), Threads: r.Threads, Yield: ctx.Err})
}

// Families compares networks with the other model families, on the same split and by the same likelihood.
type Families struct {
	// Best holds the model with the highest BIC in each family, the network last.
	Best      []family.Score   `json:"references"`
	Diagnosis family.Diagnosis `json:"diagnosis"`
	// path holds every model that was fitted.
	path []family.Score
}

// ScoreNetwork returns the entry of r's trained network in a comparison of families. Its size and test log-likelihood are
// those of metrics. Its BIC comes from a refit under the other families' weak prior, if its states can be summed.
func ScoreNetwork(ctx context.Context, r *run.Run, m *sbn.Model, metrics run.Metrics) (family.Score, error) {
	score := family.Score{Family: family.Units, Size: metrics.Layers, ParameterCount: metrics.Parameters, BIC: metrics.BIC, LogLikelihood: metrics.TrainLogLikelihood}
	var err error
	if metrics.Exact {
		score, err = family.ScoreNetwork(m, r.AtStep(math.MaxInt).Train, nil, family.Options{Threads: r.Threads, Yield: ctx.Err})
	}
	if metrics.TestExamples > 0 {
		score.TestLogLikelihood = &metrics.TestLogLikelihood
	}
	return score, err
}

// NewFamilies compares references with the best of one or more results of ScoreNetwork.
func NewFamilies(references *family.References, scores ...family.Score) *Families {
	best := slices.MaxFunc(scores, func(a, b family.Score) int { return cmp.Compare(a.BIC, b.BIC) })
	return &Families{
		Best:      append(slices.Clone(references.Best), best),
		Diagnosis: references.Diagnose(best),
		path:      slices.Concat(references.Path, scores),
	}
}

var familyStyles = map[family.Kind]struct {
	name  string
	color render.ColorName
}{
	family.Independent: {"independent columns", render.Muted},
	family.Classes:     {"latent classes", render.PaletteColor(2)},
	family.Traits:      {"continuous traits", render.PaletteColor(0)},
	family.Units:       {"on/off units", render.PaletteColor(1)},
}

// Table has a row for each family's best model.
func (f *Families) Table() prose.Table {
	table := prose.Table{{"Family", "Size", "Parameters", "BIC"}}
	if f.Best[0].TestLogLikelihood != nil {
		table[0] = append(table[0], "Test log-likelihood")
	}
	for _, score := range f.Best {
		size := prose.FormatWidths(score.Size)
		if score.AtLimit {
			size += " (search limit)"
		}
		cells := []string{familyStyles[score.Family].name, size, prose.FormatCount(score.ParameterCount), prose.FormatScore(score.BIC)}
		if score.TestLogLikelihood != nil {
			cells = append(cells, prose.FormatScore(*score.TestLogLikelihood))
		}
		table = append(table, cells)
	}
	return table
}

// Chart plots each family's BIC against its parameter count, the one measure of size that they share.
func (f *Families) Chart() render.Chart {
	chart := render.Chart{
		Title: "Which kind of model?",
		X:     render.Axis{Title: "free parameters", Integer: true, Log: true},
		Y:     render.Axis{Title: "BIC, " + natsTitle},
	}
	independent := f.Best[0]
	var peaks []float64
	for _, best := range f.Best[1:] {
		style := familyStyles[best.Family]
		series := render.Series{Name: style.name, Color: style.color, MarkerSize: 5}
		// Each family starts from independent columns: one class, no trait or no unit.
		series.AddPoint(float64(independent.ParameterCount), independent.BIC)
		for _, score := range f.path {
			if score.Family == best.Family && len(score.Size) > 0 {
				series.AddPoint(float64(score.ParameterCount), score.BIC)
			}
		}
		slices.SortStableFunc(series.Points, func(a, b render.Point) int { return cmp.Compare(a.X, b.X) })
		peak := render.Point{X: float64(best.ParameterCount), Y: best.BIC}
		series.Annotations = []render.Annotation{{Point: peak, Text: fmt.Sprint(best.Family, ": ", prose.FormatWidths(best.Size))}}
		chart.Series = append(chart.Series, series)
		peaks = append(peaks, best.BIC)
	}
	chart.ReferenceLines = []render.ReferenceLine{{Value: independent.BIC, Text: familyStyles[family.Independent].name, Color: render.Muted, Horizontal: true}}
	chart.Y.Min, chart.Y.Max = fitRangeToPeaks(append(peaks, max(independent.BIC, slices.Min(peaks))), independent.BIC)
	return chart
}
