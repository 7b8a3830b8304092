package files

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// The most pictures, columns and levels of a column that a preview shows. A saved codebook has them all.
const (
	previewPictures   = 14
	maxPreviewColumns = 300
	maxPreviewLevels  = 40
)

// listChoices offers the other forms of a file, and a way to count every row once if any is repeated or screened out.
func listChoices(report read.Report, c corrections) (choices []wire.Choice) {
	forms := wire.Choice{Action: "as", Title: "Read as", Selected: string(report.Form)}
	for _, form := range slices.Compact(slices.Sorted(slices.Values(append(report.Forms, report.Form)))) {
		forms.Options = append(forms.Options, wire.ChoiceOption{Value: string(form), Title: string(form)})
	}
	if len(forms.Options) > 1 {
		choices = append(choices, forms)
	}
	if report.HasScreenedRows || c.reading.FrequencyColumn == read.NoFrequency {
		rows := wire.Choice{Action: "frequency", Title: "Rows", Options: []wire.ChoiceOption{{Title: "as described"}, {Value: read.NoFrequency, Title: "each counts once"}}}
		if c.reading.FrequencyColumn == read.NoFrequency {
			rows.Selected = read.NoFrequency
		}
		choices = append(choices, rows)
	}
	return choices
}

// listFindings returns the report's sentences, without those that the list of columns replaces and without advice on flags.
func listFindings(report read.Report) []string {
	findings := []string{fmt.Sprintf("%s: %s, read as %s.", report.Name, report.Summary, report.Format)}
	listsAllColumns := len(report.Fields) <= maxPreviewColumns
	for _, note := range report.Notes {
		if fact, _, hasAdvice := strings.Cut(note, "; --"); hasAdvice {
			findings = append(findings, fact+".")
		} else if !strings.Contains(note, " --") && (!listsAllColumns || !strings.HasPrefix(note, "Read as ")) {
			findings = append(findings, note)
		}
	}
	return findings
}

func previewColumns(report read.Report, c corrections) (columns []wire.ColumnPreview) {
	book := report.Codebook()
	overrides := alignOverrides(report.Overrides, book)
	for i, field := range report.Fields[:min(len(report.Fields), maxPreviewColumns)] {
		column := wire.ColumnPreview{Name: cmp.Or(field.Question, field.Name), Summary: summarizeField(field), Levels: previewLevels(field)}
		column.Role = wire.Choice{Action: "role", Title: "Role", Selected: string(field.Role), Options: []wire.ChoiceOption{
			{Value: string(codebook.Learned), Title: "learned"}, {Value: string(codebook.Ignored), Title: "left out"},
			{Value: string(codebook.ID), Title: "id"}, {Value: string(codebook.Label), Title: "label"},
			{Value: string(codebook.Frequency), Title: "frequency"}, {Value: string(codebook.Text), Title: "text to learn"},
		}}
		if reading := c.reading; clearOptions(&reading, book, i) || overrides[i].Role != "" {
			column.Role.Options = append(column.Role.Options, wire.ChoiceOption{Value: automaticRole, Title: automaticRole})
		}
		if field.Type != "" && report.Form == dataset.Table {
			column.Type = &wire.Choice{Action: "type", Title: "Type", Selected: string(field.Type)}
			for _, fieldType := range slices.Compact(slices.Sorted(slices.Values(append(field.Types, field.Type)))) {
				column.Type.Options = append(column.Type.Options, wire.ChoiceOption{Value: string(fieldType), Title: string(fieldType)})
			}
		}
		columns = append(columns, column)
	}
	return columns
}

func summarizeField(field read.FieldReport) string {
	levels := dataset.ShortNames(field.Levels[:min(len(field.Levels), maxPreviewLevels)])
	switch {
	case field.Group != "":
		return fmt.Sprintf("one-hot: %s of %s", field.On, field.Group)
	case field.Separator != "":
		return "any of " + strings.Join(levels, ", ")
	case field.On != "":
		return "on: " + field.On
	case len(levels) == 0:
		return field.Reason
	case field.Type == dataset.OrderedField:
		return strings.Join(levels, " < ")
	}
	return strings.Join(levels, ", ")
}

func previewLevels(field read.FieldReport) (levels []wire.LevelPreview) {
	maxCount := 1
	for _, bar := range field.Histogram {
		maxCount = max(maxCount, bar.Count)
	}
	for i, bar := range field.Histogram {
		if i >= maxPreviewLevels && !bar.IsMissing {
			continue
		}
		level := wire.LevelPreview{
			Value: bar.Level, Title: cmp.Or(bar.Level, "(blank)"), Count: bar.Count, Height: float64(bar.Count) / float64(maxCount),
			IsMissing: bar.IsMissing, IsOn: field.On != "" && bar.Level == field.On,
		}
		isLevel := i < len(field.Levels)
		for _, action := range []struct {
			name      string
			isAllowed bool
		}{
			{"up", isLevel && field.On == "" && i > 0},
			{"down", isLevel && field.On == "" && i+1 < len(field.Levels)},
			{"on", isLevel && bar.Level != ""},
			{"missing", !bar.IsBin && !level.IsOn && (!isLevel || len(field.Levels) > 2)},
		} {
			if action.isAllowed && field.Separator == "" {
				level.Actions = append(level.Actions, action.name)
			}
		}
		if bar.IsBin {
			level.Title = "around " + bar.Level
		}
		levels = append(levels, level)
	}
	return levels
}

// commonEncodings are the WHATWG names of the encodings in which spreadsheets save text.
var commonEncodings = strings.Fields(`windows-1252 macintosh windows-1250 windows-1251 windows-1253 windows-1254 windows-1255
	windows-1256 windows-1257 windows-1258 windows-874 koi8-r gbk big5 shift_jis euc-jp euc-kr`)

// previewEncodings decodes a sample of the files in each common encoding in which it is valid.
func previewEncodings(files []read.File, selected string) *wire.Choice {
	choice := &wire.Choice{Action: "encoding", Title: "Text encoding", Selected: selected}
	sample := findInvalidLine(files)
	for _, name := range commonEncodings {
		encoding, _ := htmlindex.Get(name) // the names are known
		text, err := encoding.NewDecoder().String(sample)
		if err == nil && !strings.ContainsRune(text, utf8.RuneError) {
			choice.Options = append(choice.Options, wire.ChoiceOption{Value: name, Title: fmt.Sprintf("%.80s", text)})
		}
	}
	return choice
}

// findInvalidLine returns the first line of the plain files that is not UTF-8, from shortly before its first byte outside ASCII.
func findInvalidLine(files []read.File) string {
	const contextBytes = 20
	for _, file := range files {
		stream, err := file.Open() // in memory, so there is nothing to close
		if err != nil {
			continue
		}
		lines := bufio.NewScanner(stream)
		for lines.Scan() && bytes.IndexByte(lines.Bytes(), 0) < 0 {
			if line := lines.Text(); !utf8.ValidString(line) {
				return line[max(0, strings.IndexFunc(line, func(r rune) bool { return r >= utf8.RuneSelf })-contextBytes):]
			}
		}
	}
	return ""
}

func describeSplit(trainCount, testCount int, hasTestPart bool) string {
	origin := "held out at random"
	if hasTestPart {
		origin = "from the test part"
	}
	return fmt.Sprintf("%s to train on, and %s %s to test on.", prose.FormatPlural(trainCount, "example"), prose.FormatCount(testCount), origin)
}

// drawPictures returns a PNG of pictures side by side, white on black, with missing pixels in orange.
func drawPictures(set *dataset.Set) ([]byte, error) {
	pitch := set.Width + 1
	sheet := image.NewNRGBA(image.Rect(0, 0, pitch*previewPictures, set.Height))
	for i, row := range set.Rows {
		paint := func(pixel int, c color.Color) { sheet.Set(i*pitch+pixel%set.Width, pixel/set.Width, c) }
		for pixel := range set.Columns {
			paint(pixel, color.Black)
		}
		for _, cell := range row {
			paint(int(cell.Column), color.Gray{uint8(cell.Value)})
			if cell.Value == dataset.Missing {
				paint(int(cell.Column), color.NRGBA{255, 166, 77, 255})
			}
		}
	}
	var file bytes.Buffer
	err := png.Encode(&file, sheet)
	return file.Bytes(), err
}
