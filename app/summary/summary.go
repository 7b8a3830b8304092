// Package summary formats a model's first layer as tables for a paper: each unit's prevalence, each field's
// probabilities with the unit off and on, and the commonest profiles, all with bootstrap intervals.
package summary

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/fabialab/app/explain"
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/interpret"
	"example.com/fabialab/sbn"
)

// Tables present one interpret.Summary.
type Tables struct{ summary *interpret.Summary }

// Compute summarizes m on the non-blank rows of set. The intervals are valid for the rows that m was trained on.
func Compute(m *sbn.Model, set *dataset.Set, o interpret.SummaryOptions) (Tables, error) {
	switch {
	case m.Schema.Kind != dataset.Binary || m.Schema.Width > 0:
		return Tables{}, errors.New("a summary needs a model of a table, and this one is of pictures or word counts")
	case m.Depth() == 0:
		return Tables{}, errors.New("the model has no hidden units to summarize: it treats its columns as independent")
	}
	if err := m.Accepts(set.Schema); err != nil {
		return Tables{}, err
	}
	summary, err := interpret.Summarize(m, set.WithoutBlanks().Rows, o)
	return Tables{summary}, err
}

// nameUnit marks a unit whose "on" is the model's "off", so that the tables can be matched with the codes.
func nameUnit(unit interpret.UnitSummary) string {
	name := explain.UnitName(sbn.Unit{Layer: 1, ID: unit.ID})
	if unit.Flipped {
		return name + reversedMark
	}
	return name
}

const reversedMark = "*"

func formatInterval(interval interpret.Interval) string {
	return fmt.Sprintf("%.2f [%.2f, %.2f]", interval.Value, interval.Low, interval.High)
}

func formatState(isOn bool) string {
	if isOn {
		return "on"
	}
	return "off"
}

// A Section is a table with its caption.
type Section struct {
	Caption string      `json:"caption"`
	Table   prose.Table `json:"table"`
}

// Sections returns the tables for reading: one for each unit, and then the profiles.
func (t Tables) Sections() []Section {
	var sections []Section
	for _, unit := range t.summary.Units {
		table := prose.Table{{"Field", "Level", "P(level given off)", "P(level given on)"}}
		for i, level := range t.summary.Levels {
			table = append(table, []string{prose.QuoteIfControl(level.Field), prose.QuoteIfControl(level.Name), formatInterval(unit.Off[i]), formatInterval(unit.On[i])})
		}
		sections = append(sections, Section{fmt.Sprintf("Unit %s: prevalence %s", nameUnit(unit), formatInterval(unit.Prevalence)), table})
	}
	var header []string
	for _, unit := range t.summary.Units {
		header = append(header, nameUnit(unit))
	}
	profiles := prose.Table{append(header, "Share of rows", "Rows")}
	for _, profile := range t.summary.Profiles {
		var cells []string
		for _, isOn := range profile.States {
			cells = append(cells, formatState(isOn))
		}
		profiles = append(profiles, append(cells, formatInterval(profile.Share), fmt.Sprintf("%.0f", profile.RowCount)))
	}
	return append(sections, Section{"The commonest profiles", profiles})
}

// Notes returns the sentences that state the method.
func (t Tables) Notes() []string {
	method := "The model is refitted to each."
	if !t.summary.Refitted {
		method = "The model is too large to refit to each, so they leave out the uncertainty of its weights."
	}
	notes := []string{
		fmt.Sprintf("Brackets hold 95%% percentile intervals from %s of the %s. %s",
			prose.FormatPlural(t.summary.ResampleCount, "bootstrap resample"), prose.FormatPlural(t.summary.RowCount, "row"), method),
		interpret.OrientationRule,
	}
	for _, unit := range t.summary.Units {
		if unit.Flipped {
			return append(notes, reversedMark+" marks a unit that is on here where the model file and its codes have it off.")
		}
	}
	return notes
}

// String returns the sections and the notes as Markdown.
func (t Tables) String() string {
	var text strings.Builder
	for _, section := range t.Sections() {
		fmt.Fprintf(&text, "%s\n\n%s\n", section.Caption, section.Table)
	}
	return text.String() + strings.Join(t.Notes(), "\n") + "\n"
}

// LongTable returns every estimate in a row of its own, for a spreadsheet or a statistics program.
func (t Tables) LongTable() prose.Table {
	table := prose.Table{{"quantity", "unit", "state", "field", "level", "estimate", "low", "high"}}
	addRow := func(interval interpret.Interval, labels ...string) {
		for _, value := range []float64{interval.Value, interval.Low, interval.High} {
			labels = append(labels, strconv.FormatFloat(value, 'f', 4, 64))
		}
		table = append(table, labels)
	}
	var unitNames []string
	for _, unit := range t.summary.Units {
		name := nameUnit(unit)
		unitNames = append(unitNames, name)
		addRow(unit.Prevalence, "prevalence", name, "on", "", "")
		for i, level := range t.summary.Levels {
			addRow(unit.Off[i], "probability", name, "off", prose.EscapeFormula(level.Field), prose.EscapeFormula(level.Name))
			addRow(unit.On[i], "probability", name, "on", prose.EscapeFormula(level.Field), prose.EscapeFormula(level.Name))
		}
	}
	for _, profile := range t.summary.Profiles {
		var states []string
		for _, isOn := range profile.States {
			states = append(states, formatState(isOn))
		}
		addRow(profile.Share, "profile", strings.Join(unitNames, " "), strings.Join(states, " "), "", "")
	}
	return table
}
