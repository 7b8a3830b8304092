package frame

import (
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/wasm/internal/explain"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

// addExamples adds real pictures, each with the action that explains it.
func addExamples(d *draft, s *player.State) {
	numbers, rows := explain.SpreadExamples(s.Run.Test, s.Run.Train, shownExampleCount)
	d.addRows(wire.Examples, rows...)
	for _, number := range numbers {
		d.ExampleActions = append(d.ExampleActions, explain.NewOpenAction(number))
	}
}

func addExplanation(d *draft, in Input, explainer *explain.Explainer) {
	if in.Settings.Explain.View == "" {
		return
	}
	run := in.State.Run
	input := explain.Input{Model: in.State.Model, Train: run.Train, Test: run.Test, Look: d.Look, Seed: run.Seed, Settings: in.Settings.Explain}
	d.Explanation = explainer.Explain(input, draftGalleries{d})
}

// draftGalleries implements explain.Galleries.
type draftGalleries struct{ draft *draft }

func (g draftGalleries) AddPicture(gallery string, isSigned bool) []byte {
	return g.draft.addPicture(gallery, isSigned)
}

func (g draftGalleries) AddRow(gallery string, row dataset.Row)   { g.draft.addRows(gallery, row) }
func (g draftGalleries) AddMeans(gallery string, means []float32) { g.draft.addMeans(gallery, means) }

func (g draftGalleries) DescribeRow(row dataset.Row) string {
	const termCount = 5
	var effects []string
	for _, column := range g.draft.getRanker().TopColumns(g.draft.computeDeviations(row), termCount) {
		effects = append(effects, column.Effect)
	}
	return strings.Join(effects, ", ")
}
