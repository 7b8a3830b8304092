package run

import (
	"cmp"
	"fmt"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
)

// A Result is the report of a run: its metrics, and the context for reading them.
type Result struct {
	Metrics
	StartLayers []int `json:"start_layers"`
	Truth       []int `json:"truth,omitzero"`
	// Births counts the units that were added during the run, including those pruned later.
	Births int `json:"births"`
	// RowCount is Examples.RowCount. Its JSON key shadows that of Metrics.TrainExamples.
	RowCount int     `json:"examples"`
	Fields   []Field `json:"fields"`
	// Baseline is the test log-likelihood of independent columns.
	Baseline float64  `json:"baseline_bound,omitzero"`
	Notes    []string `json:"notes"`
}

// A Field is a variable that the model has a likelihood for.
type Field struct {
	Name string            `json:"name"`
	Type dataset.FieldType `json:"type"`
}

// Result reports the run at the trainer's current step.
func (r *Run) Result(t *fabia.Trainer) (Result, error) {
	metrics, err := r.Measure(t)
	if err != nil {
		return Result{}, err
	}
	current := r.AtTrainer(t)
	result := Result{
		Metrics: metrics, StartLayers: t.Options().Layers, Truth: r.TrueLayers(), Births: len(t.Births()),
		RowCount: r.RowCount, Fields: listFields(current.Test.Schema),
	}
	result.Baseline, err = current.MeasureBaseline()
	if err != nil {
		return Result{}, err
	}
	result.Notes = r.Notes(t, result.TestLogLikelihood-result.Baseline)
	return result, nil
}

// TrueLayers returns the widths of the generating network: empty for noise, and nil if they are unknown.
func (r *Run) TrueLayers() []int {
	if r.Examples.Truth == nil {
		return nil
	}
	return append([]int{}, r.Examples.Truth.Layers...)
}

// listFields returns a table's learned fields, with each option of a multiple-choice list as a binary field.
// Pictures and word counts have none.
func listFields(schema dataset.Schema) []Field {
	fields := []Field{}
	if schema.Kind == dataset.Counts || schema.Width > 0 {
		return fields
	}
	for column, field := range schema.LearnedFields() {
		if field.Type == dataset.CategoryField || !field.HasColumnPerLevel() {
			fields = append(fields, Field{field.Name, cmp.Or(field.Type, dataset.BinaryField)})
			continue
		}
		for offset := range field.Width() {
			fields = append(fields, Field{schema.Name(column + offset), dataset.BinaryField})
		}
	}
	return fields
}

// minStepFraction is the fraction of the default step count below which a run's size is unreliable.
const minStepFraction = 0.2

// Notes returns warnings about the size that the run chose, given its test score minus that of independent columns.
func (r *Run) Notes(t *fabia.Trainer, gain float64) []string {
	r = r.AtTrainer(t)
	unitCount := prose.Sum(t.Model().Widths())
	choosesSize := r.Method.Prunes() && r.Shrinkage > 0
	defaultSteps := r.computeDefaultSteps()
	switch {
	case choosesSize && r.From == nil && float64(r.Steps) < minStepFraction*float64(defaultSteps):
		return []string{fmt.Sprintf("The run was too short to choose a size: it was given %s, where the default for this data is %s.",
			prose.FormatPlural(r.Steps, "step"), prose.FormatCount(defaultSteps))}
	case unitCount == 0 && r.Shrinkage > 1:
		return []string{fmt.Sprintf("No unit was kept: none gained more than its penalty, which shrinkage %s multiplies.", prose.FormatNumber(r.Shrinkage))}
	case unitCount == 0:
		return []string{fmt.Sprintf("No unit was kept: in %s, no link between the columns is strong enough to pay for one. "+
			"They may be independent, or weaker links may show with more examples.", prose.FormatPlural(r.Source().Len(), "example"))}
	case gain <= 0 && r.Test.Len() > 0:
		return []string{"The model predicts the test examples no better than independent columns do, so read nothing into its units."}
	}
	return []string{}
}

// computeDefaultSteps returns the step count that the run would have without r.Steps, or 0 if r.Steps is unset.
func (r *Run) computeDefaultSteps() int {
	if r.Steps == 0 {
		return 0
	}
	automatic := Run{Config: r.Config, Examples: r.Examples, Limits: r.Limits}
	automatic.Steps = 0
	automatic.Layers = []int{1}        // the step count does not depend on them, and a large network would be allocated
	o, _ := automatic.ResolveOptions() // the run's own trainer has validated them
	return o.Steps
}
