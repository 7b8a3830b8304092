package infer

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
)

// maxUnitRows is the most rows that survey tools put between a header and the data.
const maxUnitRows = 2

func countCells(row []string) int { return len(row) }

func countFilled(row []string) int {
	return slicex.Count(row, func(cell string) bool { return cell != "" })
}

// getColumn returns the cell at index of each row that is long enough.
func getColumn(rows [][]string, index int) []string {
	cells := make([]string, 0, len(rows))
	for _, row := range rows {
		if index < len(row) {
			cells = append(cells, row[index])
		}
	}
	return cells
}

// ListFileFields returns a field for each column of the file that a schema was made from.
func ListFileFields(schema *dataset.Schema) (fields []dataset.Field) {
	for i := 0; schema != nil && i < len(schema.Fields); i++ {
		if len(schema.Fields[i].Indicators) == 0 {
			fields = append(fields, schema.Fields[i])
		}
		for _, indicator := range schema.Fields[i].Indicators {
			fields = append(fields, dataset.Field{Name: indicator.Name})
		}
	}
	return fields
}

// MatchesHeader reports whether a row is the header of like's file, or of its samples, which have only the learned columns.
func MatchesHeader(row []string, like *dataset.Schema) bool {
	isEqual := func(cell, name string) bool { return lexicon.Fold(cell) == lexicon.Fold(name) }
	return like != nil && len(row) > 0 && (slices.EqualFunc(row, like.Header(), isEqual) ||
		slices.EqualFunc(row, ListFileFields(like), func(cell string, field dataset.Field) bool { return isEqual(cell, field.Name) }))
}

// FindLayout locates the header and the data from a sheet's sample: its first rows that are not blank, trimmed.
func FindLayout(sheet format.Sheet, rows [][]string, request Request) table.Layout {
	if sheet.Header != nil {
		return table.Layout{Width: len(sheet.Header), Names: sheet.Header, IsDeclared: true}
	}
	if sheet.IsRagged {
		width := slices.Max(slicex.Map(rows, countCells))
		rows = slicex.Map(rows, func(row []string) []string { return slicex.Pad(slices.Clip(row), width) })
	}
	like := request.Like
	fields := ListFileFields(like)
	layout, isSurvey := findSurveyLayout(rows)
	// A model of format 1 knows the first row of a survey's header alone.
	if !isSurvey || like != nil && like.KeepEmptyRows {
		layout = findPlainLayout(rows, len(fields), like)
		// Above documents alone, only a brief cell is a name.
		isDocument := layout.Width == 1 && like != nil && request.Form == dataset.Text && (lexicon.CountWords(rows[0][0]) > 2 || !slices.ContainsFunc(getColumn(rows, 0), isSentence))
		if (isDocument || holdsLevels(layout.Names, fields)) && !MatchesHeader(layout.Names, like) {
			layout.Names = nil
			layout.UnitRows = 0
		}
		// Tick boxes that hold their own names can spell the header.
		layout.MayRepeatHeader = layout.Names != nil && !slicex.All(rows[layout.TitleRows+1:], func(row []string) bool {
			return slices.EqualFunc(row, layout.Names, func(cell, name string) bool { return cell == "" || cell == name })
		})
	}
	if like == nil || !like.KeepEmptyRows {
		describeRowNames(&layout, rows[min(len(rows), layout.CountRowsAbove()):])
	}
	return layout
}

// describeRowNames records what the cells of the first column look like, so that a remark can be told from a row that has only a name.
func describeRowNames(layout *table.Layout, rows [][]string) {
	maxWords := 0
	for _, row := range rows {
		if lexicon.IsText(row[0]) && !table.IsRemark(row, layout.Width) && !lexicon.Total.MatchString(strings.ToLower(row[0])) {
			maxWords = max(maxWords, lexicon.CountWords(row[0]))
			layout.NamesHaveColons = layout.NamesHaveColons || strings.Contains(row[0], ":")
		}
	}
	cells := getColumn(rows, 0)
	texts := slicex.Filter(cells, lexicon.IsText)
	layout.HasRowNames = len(rows) > minDistinctRows && 10*len(slicex.Unique(texts)) >= 7*len(texts)
	layout.MaxNameWords = maxWords + maxWords/2
	if maxWords > 0 && layout.HasRowNames {
		layout.MaxNameWords = max(layout.MaxNameWords, min(maxWords+2, 4))
	} else if maxWords == 0 && !slices.ContainsFunc(cells, lexicon.IsValue) {
		layout.MaxNameWords = math.MaxInt
		layout.NamesHaveColons = true
	}
}

// holdsLevels reports whether a row that looks like a header is known values of fields instead.
func holdsLevels(row []string, fields []dataset.Field) bool {
	balance := 0
	for i := 0; len(row) == len(fields) && i < len(row); i++ {
		if len(fields[i].Edges) > 0 || len(fields[i].Categories) == 0 {
			continue
		}
		balance--
		if slices.Contains(slicex.Map(fields[i].Categories, lexicon.Fold), lexicon.Fold(row[i])) {
			balance += 2
		}
	}
	return balance > 0
}

func findPlainLayout(rows [][]string, expectedWidth int, like *dataset.Schema) table.Layout {
	layout := table.Layout{Width: findWidth(rows, expectedWidth)}
	if index := findHeaderRow(rows, layout.Width, like); index >= 0 {
		layout.TitleRows = index
		layout.Names = slices.Clone(rows[index][:layout.Width])
		layout.Names[0] = strings.TrimPrefix(layout.Names[0], "# ")
		for index++; layout.UnitRows < maxUnitRows && index < len(rows) && describesColumns(rows[index], rows[index+1:]); index++ {
			layout.UnitRows++
		}
		return layout
	}
	// Without a header, only rows that cannot be data are titles.
	for _, row := range rows[:len(rows)-1] {
		if !lexicon.IsText(row[0]) || len(row) >= layout.Width && !table.IsRemark(row, layout.Width) && !table.IsComment(row) {
			break
		}
		layout.TitleRows++
	}
	if layout.TitleRows == 0 {
		return layout
	}
	switch above := rows[layout.TitleRows-1]; {
	case len(above) == layout.Width-1 && len(above) > 1 && countFilled(above) == len(above): // R omits the column of row names
		layout.Names = append([]string{""}, above...)
		layout.TitleRows--
	case len(above) == layout.Width+1 && above[0] == "#":
		layout.Names = above[1:]
		layout.TitleRows--
	}
	return layout
}

// findHeaderRow returns the index of the header, or -1. Notes above it stop short of the last column, and may hold numbers.
func findHeaderRow(rows [][]string, width int, like *dataset.Schema) int {
	const maxNoteRows = 30
	isHeaderAt := func(i int) bool { return MatchesHeader(rows[i], like) || isHeader(rows[i][:width], rows[i+1:]) }
	full := slices.IndexFunc(rows, func(row []string) bool {
		return len(row) >= width && row[width-1] != "" && 2*countFilled(row) > width && row[0] != "#"
	})
	if full > 0 && full <= maxNoteRows && full+1 < len(rows) && !MatchesHeader(rows[0], like) && slicex.All(rows[full][1:width], lexicon.IsText) &&
		slicex.AreDistinct(rows[full][:width]) && !slices.ContainsFunc(rows[:full], func(row []string) bool { return countFilled(row) > max(2, width/2) }) && isHeaderAt(full) {
		return full
	}
	for i, row := range rows {
		isWide := 2*countFilled(row) > width && len(row) >= width && row[0] != "#"
		if isWide && isHeaderAt(i) {
			return i
		} else if isWide || !slices.ContainsFunc(row, lexicon.IsText) {
			break
		}
	}
	return -1
}

// findWidth returns the modal number of cells, less any beyond expectedWidth that are empty at the end of every row.
func findWidth(rows [][]string, expectedWidth int) int {
	width, _ := slicex.FindMode(slicex.Map(rows, countCells))
	// A header wider than the one row below it still decides.
	if first := rows[0]; len(first) > width && width > 1 && countFilled(first) == len(first) && first[0] != "#" && len(rows) == 2 {
		return len(first)
	}
	for width > max(1, expectedWidth) && countFilled(getColumn(rows, width-1)) == 0 {
		width--
	}
	return width
}

// describesColumns reports whether a row below the header holds units or questions: no values, but words or dashes above columns of values.
func describesColumns(row []string, below [][]string) (isDescription bool) {
	if slices.ContainsFunc(row, lexicon.IsValue) {
		return false
	}
	hasText := slices.ContainsFunc(row, lexicon.IsText)
	for i, cell := range row {
		cells := getColumn(below, i)
		if lexicon.IsText(cell) && slices.Contains(cells, cell) {
			return false
		}
		isUnit := lexicon.IsText(cell) && !lexicon.IsNonAnswer(lexicon.Fold(cell)) || cell == "-" && !hasText
		isDescription = isDescription || isUnit && 2*slicex.Count(cells, lexicon.IsValue) > len(below)
	}
	return isDescription
}

// isHeader lets each column vote on whether its cell in row is unlike those below.
func isHeader(row []string, below [][]string) bool {
	below = slicex.Filter(below, func(other []string) bool { return len(other) >= len(row) })
	// The repeated header of concatenated files is all text, and its cells occur in no other kind of row.
	others := slicex.Filter(below, func(other []string) bool { return !slices.Equal(other[:len(row)], row) })
	isRepeatable := len(row) > 1 && slicex.All(row, lexicon.IsText) && slicex.AreDistinct(row)
	for i := 0; isRepeatable && i < len(row); i++ {
		isRepeatable = !slices.Contains(getColumn(others, i), row[i])
	}
	if isRepeatable {
		below = others
	}
	exceedsByte := func(cell string) bool {
		number, _ := lexicon.ParseNumber(cell)
		return number > 255
	}
	votes := 0
	hasNewNumber := false
	for i, cell := range row {
		cells := getColumn(below, i)
		recurs := slices.ContainsFunc(cells, func(other string) bool { return strings.EqualFold(cell, other) })
		_, isNumber := lexicon.ParseNumber(cell)
		hasNewNumber = hasNewNumber || isNumber && !recurs
		switch {
		case cell == "":
		case recurs && slices.Contains(cells, "") && slicex.All(cells, func(other string) bool { return other == "" || other == cell }):
			// A tick box may hold its own name.
		case !recurs && exceedsByte(cell) && len(cells) > 0 && !slices.ContainsFunc(cells, exceedsByte): // a year
			votes++
		case recurs || !lexicon.IsText(cell) || len(row) == 1 && sharesOption(cell, cells) || isSentence(cell) && slicex.AreDistinct(cells) && slices.ContainsFunc(cells, isSentence):
			votes--
		case !slicex.AreDistinct(cells) || !slicex.All(cells, lexicon.IsText):
			votes++
		}
	}
	return votes > 0 || votes == 0 && slices.ContainsFunc(row, lexicon.IsText) || hasNewNumber && isNumberSequence(row)
}

// sharesOption reports whether a cell is a list whose first option is also in one of the lists below.
func sharesOption(cell string, below []string) bool {
	separator := findCommonSeparator([]string{cell})
	first, _, _ := strings.Cut(cell, separator)
	return separator != "" && slices.ContainsFunc(below, func(other string) bool { return slices.Contains(lexicon.SplitList(other, separator), first) })
}

func isSentence(cell string) bool {
	return lexicon.CountWords(cell) >= minDocumentWords && !strings.ContainsAny(cell, "?:")
}

// isNumberSequence recognizes pandas' header for unnamed columns, 0, 1, 2, and a header of years. Names may stand at either end.
func isNumberSequence(row []string) bool {
	for len(row) > 0 && (row[0] == "" || lexicon.IsText(row[0])) {
		row = row[1:]
	}
	if len(row) > 0 && lexicon.IsText(row[len(row)-1]) {
		row = row[:len(row)-1]
	}
	numbers := make([]int, len(row))
	for i, cell := range row {
		numbers[i], _ = strconv.Atoi(cell)
		if cell != strconv.Itoa(numbers[i]) || i > 0 && numbers[i] <= numbers[i-1] || len(row) < 2 {
			return false
		}
	}
	isConsecutive := len(row) > 0 && numbers[len(row)-1]-numbers[0] == len(row)-1
	return len(row) > 0 && numbers[0] >= 1800 && numbers[len(row)-1] <= 2100 && (isConsecutive || len(row) > 2) ||
		isConsecutive && len(row) > 2 && (numbers[0] == 0 || numbers[0] == 1)
}

// findSurveyLayout recognizes the headers of Qualtrics and SurveyMonkey, which take two or three rows.
func findSurveyLayout(rows [][]string) (table.Layout, bool) {
	if len(rows) < 2 || len(rows[0]) < 2 {
		return table.Layout{}, false
	}
	first := rows[0]
	second := slicex.Pad(rows[1], len(first))[:len(first)]
	isPlaceholder := func(cell string) bool { return cell == "Response" || cell == "Open-Ended Response" }
	signature := slices.IndexFunc(first, func(name string) bool { return lexicon.IsText(name) && isExportSignature(name) })
	switch {
	case len(rows) > 2 && slices.ContainsFunc(rows[2], func(cell string) bool {
		return strings.HasPrefix(cell, `{"ImportId"`) || strings.HasPrefix(cell, `{'ImportId'`)
	}):
		return table.Layout{Width: len(first), Names: first, Questions: second, UnitRows: 2, Tool: "Qualtrics"}, true
	case signature >= 0 && isExportSignature(second[signature]):
		return table.Layout{Width: len(first), Names: first, Questions: second, UnitRows: 1, Tool: "Qualtrics"}, true
	case signature >= 0 && second[signature] == "" && strings.HasPrefix(lexicon.JoinName(first[signature]), "resp") && first[0] != "" && second[0] == "",
		slices.ContainsFunc(second, isPlaceholder) && !slices.ContainsFunc(slices.Concat(rows[2:]...), isPlaceholder):
		// A question stands above its first part alone.
		names := slices.Clone(first)
		question := ""
		for i, part := range second {
			if first[i] != "" {
				question = first[i]
			}
			if part != "" && !isPlaceholder(part) {
				names[i] = question + " - " + part
			}
		}
		return table.Layout{Width: len(first), Names: names, UnitRows: 1, Tool: "SurveyMonkey"}, true
	}
	return table.Layout{}, false
}
