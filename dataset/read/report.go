package read

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/encode"
	"example.com/fabialab/dataset/read/internal/infer"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
	"example.com/fabialab/internal/prose"
)

// A Report says what was understood of the input. It holds the user's own names, so show it only as text.
type Report struct {
	Name string `json:"name"`
	// Format completes "read as".
	Format  string `json:"format"`
	Rows    int    `json:"rows"`
	Columns int    `json:"columns"`
	// Summary is like "60,000 pictures of 28 x 28".
	Summary string `json:"summary"`
	// Notes holds a sentence for each thing that was set aside, converted or skipped.
	Notes []string `json:"notes"`
	// Form is how the file was understood, and Forms is what Options.As could make of it.
	Form  dataset.Form   `json:"form,omitempty"`
	Forms []dataset.Form `json:"forms,omitempty"`
	// Fields holds every column of a table, learned or not, unless Options.Like was given.
	Fields []FieldReport `json:"fields,omitempty"`
	// HasScreenedRows means that NoFrequency would change which rows count.
	HasScreenedRows bool `json:"-"`
	// Overrides is the codebook that was obeyed, if any.
	Overrides codebook.Codebook `json:"-"`
	// Preview shows a few examples as they will be learned, in lines for a fixed-width font.
	Preview []string `json:"preview"`
}

// A FieldReport says what became of one column of a table.
type FieldReport struct {
	codebook.Entry
	// Types is what Options.Types could make of the column.
	Types []dataset.FieldType `json:"types,omitempty"`
	// Histogram counts the cells of each level or bin of a learned column, in order, and then of each missing value.
	Histogram []LevelCount `json:"histogram,omitempty"`
}

// A LevelCount is one bar of a histogram. A bin is named by its median.
type LevelCount struct {
	Level     string `json:"level"`
	Count     int    `json:"count"`
	IsMissing bool   `json:"missing,omitempty"`
	// IsBin means that the bar counts other numbers than Level too.
	IsBin bool `json:"bin,omitempty"`
}

// Codebook returns the entry of every column. Reading the file with it gives the same examples.
func (r Report) Codebook() codebook.Codebook {
	return slicex.Map(r.Fields, func(field FieldReport) codebook.Entry { return field.Entry })
}

// String returns the report as lines of text without control characters.
func (r Report) String() string {
	lines := []string{fmt.Sprintf("%s: %s, read as %s.", r.Name, r.Summary, r.Format)}
	for _, note := range r.Notes {
		lines = append(lines, "  "+note)
	}
	for _, line := range r.Preview {
		lines = append(lines, strings.TrimRight("  | "+line, " "))
	}
	return strings.Join(lines, "\n")
}

func (l *loader) reportBaskets(layout infer.BasketLayout) {
	l.report.Format = strings.Replace(l.report.Format, "a table", "items", 1)
	l.report.Forms = []dataset.Form{dataset.Table, dataset.Baskets}
	if l.request.Form == "" && layout.IsLong {
		l.Notes.Add("Rows with the same id are taken for one basket of items; --as table reads the columns one by one instead.")
	} else if l.request.Form == "" {
		l.Notes.Add("Each row is taken for a basket of items; --as table reads the columns one by one instead.")
	}
}

// reportColumns fills in the report's fields and, if isEncoded, notes what each column became.
func (l *loader) reportColumns(t *table.Table, plan infer.Plan, result encode.Result, isEncoded bool) {
	l.report.Form = plan.Form
	l.report.Forms = plan.Forms
	l.report.Overrides = l.request.Codebook
	if plan.HasGrayLevels {
		return
	}
	for i, entry := range plan.Codebook {
		l.report.Fields = append(l.report.Fields, FieldReport{entry, plan.Types[i], countLevels(&t.Columns[i], entry)})
	}
	if ignored := slicex.Filter(plan.Codebook, func(entry codebook.Entry) bool { return entry.Role == codebook.Ignored }); len(ignored) > 0 {
		l.Notes.Add("Set aside and not learned: %s.", infer.FormatReasons(ignored))
	}
	if !isEncoded || plan.Form != dataset.Table {
		return
	}
	names := map[string][]string{} // by the start of a note
	sources := result.Sources
	for column, field := range result.Set.LearnedFields() {
		report := &l.report.Fields[sources[0]]
		sources = sources[len(field.FileColumns()):]
		if len(field.Edges) > 0 {
			report.Histogram = append(countBins(field, result.Set.Measurements[column]), report.Histogram...)
		}
		if kind := describeField(field); kind != "" {
			names["Read as "+kind] = append(names["Read as "+kind], field.Name)
		}
		if values := slices.Concat(slicex.Map(field.MissingCodes, lexicon.FormatNumber), field.MissingValues); len(values) > 0 {
			start := "Taken for missing, unless a codebook says otherwise: " + display.List(values) + " in"
			names[start] = append(names[start], field.Name)
		}
	}
	for _, start := range slices.Sorted(maps.Keys(names)) {
		l.Notes.Add("%s %s.", strings.Replace(start+":", " in:", " in", 1), display.List(names[start]))
	}
	if index := slices.IndexFunc(plan.Codebook, func(entry codebook.Entry) bool { return entry.Reason == infer.ReasonText }); index >= 0 && l.request.Form == "" {
		l.Notes.Add("To learn the words of column %s instead, name it with --text.", display.Quote(plan.Codebook[index].Name))
	}
}

// describeField completes "Read as", unless the field is plain 0 and 1. It states any order.
func describeField(field dataset.Field) string {
	switch {
	case len(field.Edges) > 0:
		return "ordered numbers, in quantile bins if they take many values"
	case field.Type == dataset.OrderedField:
		return "ordered, " + strings.Join(dataset.ShortNames(field.Categories), " < ")
	case len(field.Indicators) > 0:
		return "one choice each, from columns that exclude one another"
	case field.Type == dataset.CategoryField:
		return "categories"
	case field.Separator != "":
		return "lists of options, one column an option"
	case len(field.Categories) == 0:
		return ""
	case encode.IsTickBox(field):
		return "ticked or blank"
	case encode.IsYesNo(field):
		return "yes/no"
	}
	return "one of two values, with " + display.Quote(field.Categories[0]) + " as off"
}

func countLevels(c *table.Column, entry codebook.Entry) (histogram []LevelCount) {
	if len(entry.Levels)+len(entry.Missing) == 0 || entry.Group != "" {
		return nil
	}
	counts := map[string]int{"": c.BlankCount}
	for _, level := range c.Levels {
		counts[level.Key] += level.Count
		if entry.Separator != "" && strings.Contains(level.Text, entry.Separator) {
			for _, option := range lexicon.SplitList(level.Text, entry.Separator) {
				counts[lexicon.Key(option)] += level.Count
			}
		}
	}
	for i, level := range slices.Concat(entry.Levels, entry.Missing) {
		histogram = append(histogram, LevelCount{Level: level, Count: counts[lexicon.Key(level)], IsMissing: i >= len(entry.Levels)})
	}
	return histogram
}

func countBins(field dataset.Field, numbers []float64) []LevelCount {
	histogram := slicex.Map(field.Categories, func(median string) LevelCount { return LevelCount{Level: median} })
	medians := slicex.Map(field.Categories, func(median string) float64 {
		number, _ := lexicon.ParseNumber(median)
		return number
	})
	for _, number := range numbers {
		if bin := field.Bin(number); bin != dataset.Missing {
			bar := &histogram[bin-1]
			bar.Count++
			bar.IsBin = bar.IsBin || number != medians[bin-1]
		}
	}
	return histogram
}

const (
	previewRows  = 3
	previewCells = 8
	previewWidth = 28
)

func (l *loader) finishReport(name string, data *Data) (err error) {
	r := l.report
	schema := data.Source().Describe()
	r.Name = display.Sanitize(name)
	r.Rows = data.Source().Len()
	r.Columns = schema.Columns
	r.Notes = *l.Notes
	r.HasScreenedRows = slices.ContainsFunc(r.Notes, func(note string) bool { return strings.Contains(note, "; --frequency none") })
	r.Form = cmp.Or(schema.Form, dataset.CountTable) // only word numbers have no form of their own
	shown := data.Set
	if shown == nil {
		shown, err = data.Corpus.Sample(previewRows, 0)
	}
	switch {
	case schema.Width > 0:
		r.Summary = fmt.Sprintf("%s of %d x %d", prose.FormatPlural(r.Rows, "picture"), schema.Width, schema.Height)
	case schema.Form == dataset.Baskets:
		r.Summary = prose.FormatPlural(r.Rows, "basket") + " over " + prose.FormatPlural(schema.Columns, "item")
	case schema.Form == dataset.CountTable:
		r.Summary = prose.FormatPlural(r.Rows, "row") + " of counts in " + prose.FormatPlural(schema.Columns, "column")
	case schema.Kind == dataset.Counts:
		r.Summary = prose.FormatPlural(r.Rows, "document") + " over " + prose.FormatPlural(schema.Columns, "word")
	default:
		r.Summary = prose.FormatPlural(r.Rows, "row") + " of " + prose.FormatPlural(len(maps.Collect(schema.LearnedFields())), "field")
	}
	if schema.Width > 0 {
		r.Preview = drawPictures(shown.Head(previewRows))
	} else if err == nil {
		r.Preview = formatRows(shown.Head(previewRows))
	}
	data.Report = r
	return err
}

// formatRows names what is on in each row, and the level of each field that has levels.
func formatRows(set *dataset.Set) (lines []string) {
	meanings := set.Meanings()
	for i, row := range set.Rows {
		var texts []string
		missingCount := 0
		for column, field := range set.LearnedFields() {
			end := 0
			for end < len(row) && int(row[end].Column) < column+field.Width() {
				end++
			}
			if end > 0 && set.Kind == dataset.Binary && row[0].Value == dataset.Missing {
				missingCount++
			} else {
				texts = append(texts, formatField(set.Kind, field, meanings, column, row[:end])...)
			}
			row = row[end:]
		}
		if len(texts) > previewCells {
			texts = append(texts[:previewCells], fmt.Sprintf("and %d more", len(texts)-previewCells))
		}
		line := cmp.Or(strings.Join(texts, ", "), "nothing")
		if missingCount > 0 {
			line += fmt.Sprintf(" (%d missing)", missingCount)
		}
		if len(set.IDs) > 0 && set.IDs[i] != "" {
			line = display.Truncate(set.IDs[i]) + ": " + line
		}
		lines = append(lines, display.Sanitize(line))
	}
	return lines
}

// formatField formats the cells of a field that starts at column.
func formatField(kind dataset.Kind, field dataset.Field, meanings []dataset.Meaning, column int, cells dataset.Row) []string {
	name := meanings[column].Field
	hasWords := len(field.Categories) > 0 && !encode.IsTickBox(field)
	if len(cells) == 0 && hasWords && !field.HasColumnPerLevel() {
		return []string{name + "=" + meanings[column].Low}
	}
	return slicex.Map(cells, func(cell dataset.Cell) string {
		switch {
		case field.Type == dataset.OrderedField && !slices.Equal(slicex.Map(field.Edges, dataset.FormatNumber), field.Categories[:len(field.Edges)]):
			return fmt.Sprintf("%s (bin %d of %d)", name, cell.Value, len(field.Categories))
		case field.Type == dataset.OrderedField:
			return name + "=" + display.Truncate(field.Categories[cell.Value-1])
		case hasWords:
			return name + "=" + meanings[cell.Column].High
		case kind == dataset.Counts && cell.Value > 1:
			return fmt.Sprintf("%s x%d", name, cell.Value)
		case kind == dataset.Counts || cell.Value == dataset.On:
			return name
		}
		return fmt.Sprintf("%s (%.2f)", name, float64(cell.Value)/dataset.On)
	})
}

// drawPictures sets pictures side by side. A character is about twice as high as it is wide.
func drawPictures(set *dataset.Set) []string {
	const shades = " .+#"
	step := (max(set.Width, set.Height) + previewWidth - 1) / previewWidth
	lines := make([]string, (set.Height+2*step-1)/(2*step))
	for _, row := range set.Rows {
		pixels := []byte(strings.Repeat(" ", set.Columns))
		for _, cell := range row {
			pixels[cell.Column] = '?'
			if cell.Value != dataset.Missing {
				pixels[cell.Column] = shades[int(cell.Value)*len(shades)/(dataset.On+1)]
			}
		}
		for line := range lines {
			for x := 0; x < set.Width; x += step {
				lines[line] += string(pixels[line*2*step*set.Width+x])
			}
			lines[line] += " "
		}
	}
	return slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}
