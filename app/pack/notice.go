package pack

import (
	"fmt"
	"strings"

	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
)

// maxListedNames limits the fields or labels that a notice lists.
const maxListedNames = 40

// Notice says what of a teacher's own data a lab would hold, and who could then read it. Show it before saving.
func Notice(data run.Data) []string {
	set := data.Set
	if set == nil {
		return []string{"The lab holds no data of your own. Anyone who gets it can read its settings and lessons."}
	}
	rowCount := set.Len()
	if data.Test != nil {
		rowCount += data.Test.Len()
	}
	contents := fmt.Sprintf("It holds all %s, ", prose.FormatPlural(rowCount, "row"))
	switch {
	case set.Width > 0:
		contents += "as pictures."
	case set.Kind == dataset.Counts:
		contents += "as counts of " + prose.FormatPlural(set.Columns, "word") + ", which may include people's names."
	default:
		var names []string
		for _, field := range set.LearnedFields() {
			names = append(names, field.Name)
		}
		contents += "with their values of " + formatNames(names) + "."
	}
	classes := set.Classes()
	if len(classes) > 0 {
		contents += " It holds their labels too: " + formatNames(classes) + "."
	}
	return []string{
		"Your data is inside. Anyone who gets the lab, or the address where it is put, can read every row.",
		contents,
		"Ids, file names and the columns that were set aside are left out, but a rare mix of values can still identify a person.",
	}
}

func formatNames(names []string) string {
	list := prose.QuoteIfControl("“" + strings.Join(names[:min(len(names), maxListedNames)], "”, “") + "”")
	if len(names) > maxListedNames {
		list += fmt.Sprintf(" and %s more", prose.FormatCount(len(names)-maxListedNames))
	}
	return list
}
