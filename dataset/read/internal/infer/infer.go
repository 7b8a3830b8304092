// Package infer is the third stage of reading: pure functions that decide where a sheet's data
// is, what a table holds, and the codebook of its columns, with a reason for each decision.
package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
)

// A Request is what the caller has already decided.
type Request struct {
	// Form is the form to read, or "" to infer it.
	Form dataset.Form
	// Like is the schema that the examples must have, or nil. The inferred codebook then only helps to align the columns.
	Like *dataset.Schema
	// Codebook overrides the inferred entries. Flags override both, and may name a column by its number from 1.
	Codebook, Flags codebook.Codebook
	// CountsRowsOnce rules out a frequency column.
	CountsRowsOnce bool
}

func (r Request) listOverrides() codebook.Codebook { return slices.Concat(r.Codebook, r.Flags) }

// A Plan says how to encode a table.
type Plan struct {
	Form dataset.Form
	// Forms lists the forms that the table could be read as.
	Forms    []dataset.Form
	Codebook codebook.Codebook
	// Types lists, for each column, the types that an override could give it.
	Types [][]dataset.FieldType
	// Width and Height are the size of a picture. HasGrayLevels means that the learned columns are brightness on one scale.
	Width, Height int
	HasGrayLevels bool
	Notes         display.Notes
}

// A column is a profile and the decisions made about it so far.
type column struct {
	*table.Column
	index     int
	splitName string
	override  codebook.Entry
	// prefersCategories makes whole numbers categories.
	prefersCategories bool
	// answers holds the levels that are not missing, and missing the others.
	answers, missing []table.Level
	// SampledCount is the profile's, plus the cells in which a word like NA is an answer.
	SampledCount int
	kind         kind
	entry        codebook.Entry
}

// isForced reports whether an override demands that the column be learned.
func (c *column) isForced() bool {
	return c.override.Role == codebook.Learned || c.override.Role == "" && (c.override.Type != "" || c.override.Levels != nil || c.override.On != "")
}

// isFree reports whether the column is learned so far, and no override demands that.
func (c *column) isFree() bool { return c.entry.Role == codebook.Learned && !c.isForced() }

func (c *column) setRole(role codebook.Role, reason string) {
	c.entry = codebook.Entry{Name: c.Name, Question: c.entry.Question, Role: role, Reason: reason}
}

// An inference is the state of inferring one table's plan.
type inference struct {
	*table.Table
	request Request
	columns []*column
}

func (in *inference) selectByRole(role codebook.Role) []*column {
	return slicex.Filter(in.columns, func(c *column) bool { return c.entry.Role == role })
}

// PlanTable infers what a table holds. If the table cannot be learned, it returns the codebook so far with the error.
func PlanTable(t *table.Table, request Request) (plan Plan, err error) {
	in := &inference{Table: t, request: request}
	for i := range t.Columns {
		in.columns = append(in.columns, &column{Column: &t.Columns[i], index: i, splitName: lexicon.SplitName(t.Columns[i].Name)})
	}
	if err := in.resolveOverrides(); err != nil {
		return plan, err
	}
	for _, c := range in.columns {
		c.entry = codebook.Entry{Name: c.Name, Question: cmp.Or(c.override.Question, c.Question), Role: cmp.Or(c.override.Role, codebook.Learned)}
		if t.Width == 0 {
			in.inferKind(c)
		}
	}
	if t.Width == 0 {
		in.inferRoles()
	}
	err = in.inferForm(&plan)
	if err == nil && plan.Form == dataset.Table && !plan.HasGrayLevels && request.Like == nil {
		err = in.describeColumns(&plan)
	}
	for _, c := range in.columns {
		plan.Codebook = append(plan.Codebook, c.entry)
		plan.Types = append(plan.Types, c.listTypes())
	}
	return plan, err
}

// resolveOverrides assigns the entries of the request to the columns.
func (in *inference) resolveOverrides() error {
	if len(in.request.Codebook)+len(in.request.Flags) == 0 {
		return nil
	}
	byName := map[string][]*column{}
	for _, c := range in.columns {
		byName[lexicon.Fold(c.Name)] = append(byName[lexicon.Fold(c.Name)], c)
	}
	useCounts := map[string]int{}
	for i, entry := range in.request.listOverrides() {
		name := lexicon.Fold(entry.Name)
		matches := byName[name]
		isFlag := i >= len(in.request.Codebook)
		if number, err := strconv.Atoi(name); isFlag && matches == nil && err == nil && number >= 1 && number <= len(in.columns) {
			matches = in.columns[number-1:]
		} else if !isFlag {
			matches = matches[min(len(matches), useCounts[name]):]
			useCounts[name]++
		}
		switch {
		case len(matches) == 0 && in.request.Like == nil:
			return fmt.Errorf("there is no column %s, only %s", display.Quote(entry.Name), display.List(listNames(in.columns)))
		case len(matches) == 0:
		case isFlag && entry.Type == "":
			matches[0].override.Role = entry.Role
			matches[0].prefersCategories = entry.Role == codebook.Learned
		case isFlag && entry.Type == matches[0].override.Type:
			matches[0].override.Role = codebook.Learned
		default:
			matches[0].override = entry
		}
	}
	for _, role := range []codebook.Role{codebook.ID, codebook.Label, codebook.Frequency, codebook.Text} {
		if holders := slicex.Filter(in.columns, func(c *column) bool { return c.override.Role == role }); len(holders) > 1 {
			flagged := slices.IndexFunc(in.request.Flags, func(entry codebook.Entry) bool { return entry.Role == role })
			if flagged < 0 {
				return fmt.Errorf("only one column can have the role %s, not %s", role, display.List(listNames(holders)))
			}
			for _, c := range holders {
				if name := lexicon.Fold(in.request.Flags[flagged].Name); name != lexicon.Fold(c.Name) && name != strconv.Itoa(c.index+1) {
					c.override.Role = codebook.Ignored
				}
			}
		}
	}
	return nil
}

func listNames(columns []*column) []string {
	return slicex.Map(columns, func(c *column) string { return c.Name })
}

// describeColumns completes the entries of a table whose columns are learned as fields.
func (in *inference) describeColumns(plan *Plan) (err error) {
	for _, c := range in.selectByRole(codebook.Learned) {
		if c.isFree() && c.kind == unusable {
			c.setRole(codebook.Ignored, c.entry.Reason)
		} else {
			err = cmp.Or(err, c.describe())
		}
	}
	if err != nil {
		return err
	}
	in.shareLevels(plan)
	if !in.IsHeaderless {
		in.groupOneHotColumns()
		in.findWeightColumns()
		in.findDuplicateColumns()
		in.findDerivedColumns()
	}
	learned := in.selectByRole(codebook.Learned)
	if in.request.Form == "" && areCounts(learned) && in.computeZeroShare(learned) >= minCountZeros/2 {
		plan.Notes.Add("Each column has its own scale; if they all count things, as words are counted, use --as counts.")
	}
	if len(learned) == 0 {
		entries := slicex.Map(in.columns, func(c *column) codebook.Entry { return c.entry })
		return fmt.Errorf("no column is left to learn: %s; --learn or --text names one to learn all the same", FormatReasons(entries))
	}
	return in.checkLongFormat()
}

// FormatReasons lists the names of entries, grouped by their reason.
func FormatReasons(entries []codebook.Entry) (text string) {
	names := map[string][]string{}
	for _, entry := range entries {
		names[entry.Reason] = append(names[entry.Reason], entry.Name)
	}
	for _, entry := range entries {
		if group := names[entry.Reason]; group != nil {
			text += fmt.Sprintf("; %s (%s)", display.List(group), cmp.Or(entry.Reason, "as asked"))
			delete(names, entry.Reason)
		}
	}
	return text[min(len(text), 2):]
}
