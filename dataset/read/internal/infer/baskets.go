package infer

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
)

var slotName = regexp.MustCompile(`(?i)^(item|product|article|basket|transaction)s?\b|\d$`)

// A BasketLayout locates the items in a sheet: wide, with a row for each basket, or long, with a row for each item.
type BasketLayout struct {
	// RowsAbove counts the rows above the baskets that are not blank.
	RowsAbove int
	// KeyColumn names the baskets, or is -1. The items are in the columns from FirstColumn to before EndColumn.
	KeyColumn, FirstColumn, EndColumn int
	IsLong                            bool
}

// ChooseDialect returns the dialect in which to read delimited text.
func (r Request) ChooseDialect(text string) format.Dialect {
	if dialect, ok := r.findBasketDialect(text); ok {
		return dialect
	}
	// The semicolons or spaces within cells must not outvote a known header, nor split documents.
	dialect := format.DetectDialect(text)
	if commas := format.TryDialect(text, ','); len(commas.Sample) > 0 && MatchesHeader(commas.Sample[0], r.Like) || dialect.Separator == ' ' && r.Form == dataset.Text {
		return commas
	}
	return dialect
}

// HoldsCells distinguishes tables and baskets from documents, in a text file whose name does not.
func (r Request) HoldsCells(text string) bool {
	switch {
	case slices.ContainsFunc(r.listOverrides(), func(entry codebook.Entry) bool { return entry.Role == codebook.Text }):
		return true
	case r.Form == dataset.Text && r.Like != nil && r.Like.TextColumn != "":
		d := format.DetectDialect(text)
		hasName := slices.ContainsFunc(d.Sample, func(row []string) bool { return slices.Contains(row, r.Like.TextColumn) })
		return isTabbedDocuments(text) || d.Separator != ' ' && (hasName || lexicon.NumberedName.MatchString(r.Like.TextColumn) && d.Width > 1 && d.Agreement >= 0.9)
	case r.Form != "":
		return r.Form != dataset.Text && r.Form != dataset.Lines
	}
	_, isBaskets := r.findBasketDialect(text)
	return isBaskets || looksLikeTable(text) || isTabbedDocuments(text)
}

// isTabbedDocuments reports whether each line is a document beside its label or id, separated by tabs.
func isTabbedDocuments(text string) bool {
	d := format.TryDialect(strings.ReplaceAll(text, `"`, ""), '\t')
	wordCount := 0
	for _, row := range d.Sample {
		wordCount += lexicon.CountWords(slices.MaxFunc(row, func(a, b string) int { return len(a) - len(b) }))
	}
	isIndented := slices.Contains(getColumn(d.Sample, 0), "")
	return !isIndented && d.Width > 1 && d.Agreement == 1 && len(d.Sample) > 2 && wordCount >= minDocumentWords*len(d.Sample)
}

// looksLikeTable distinguishes a table from prose: its lines have equally many cells, and those are brief.
func looksLikeTable(text string) bool {
	d := format.DetectDialect(text)
	cells := slices.Concat(slices.DeleteFunc(d.Sample, func(row []string) bool { return len(row) != d.Width })...)
	valueCount := len(cells) - slicex.Count(cells, lexicon.IsText)
	if d.Width == 1 || d.Separator == ' ' || d.Agreement < 0.8 {
		return 2*valueCount > len(cells)
	}
	phraseCount := slicex.Count(cells, func(cell string) bool { return lexicon.IsText(cell) && strings.Count(cell, " ") >= 2 })
	firstLine, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return 4*phraseCount < len(cells) && (valueCount > 0 || d.Separator != ',' || !strings.Contains(firstLine, ", "))
}

// findBasketDialect returns the dialect of a text if it holds baskets, whose lines differ in length.
func (r Request) findBasketDialect(text string) (format.Dialect, bool) {
	if r.Form != "" && r.Form != dataset.Baskets {
		return format.Dialect{}, false
	}
	lines := strings.Split(text, "\n")
	separator := ' '
	maxCount := 0
	for _, candidate := range strings.TrimSuffix(format.Separators, " ") {
		if count := slicex.Count(lines, func(line string) bool { return strings.ContainsRune(line, candidate) }); count > maxCount {
			separator = candidate
			maxCount = count
		}
	}
	// Words between spaces are documents, or the parts of one item's name.
	if separator == ' ' && strings.ContainsFunc(text, unicode.IsLetter) && (r.Form == "" || r.Like != nil && strings.Contains(strings.Join(r.Like.Names, ""), " ")) {
		separator = ','
	}
	dialect := format.TryDialect(text, separator)
	dialect.Width = 0 // an empty line is no basket
	_, isWide := r.findWideBaskets(dialect.Sample, false)
	return dialect, isWide || r.Form != ""
}

// FindBaskets reports whether a sheet holds baskets, from its sample.
func (r Request) FindBaskets(sheet format.Sheet, rows [][]string) (BasketLayout, bool) {
	namesColumns := slices.ContainsFunc(r.listOverrides(), func(entry codebook.Entry) bool { return entry.Role != codebook.Ignored })
	if r.Form != dataset.Baskets && (r.Form != "" || namesColumns) {
		return BasketLayout{}, false
	}
	if layout, ok := r.findLongBaskets(sheet, rows); ok {
		return layout, true
	}
	layout, ok := r.findWideBaskets(rows, sheet.IsRagged)
	if sheet.Header != nil {
		layout.RowsAbove = 0
	}
	return layout, ok && sheet.Header == nil || r.Form != ""
}

// findLongBaskets goes by the names of the columns. Of two columns, the first need only be an id that repeats.
func (r Request) findLongBaskets(sheet format.Sheet, rows [][]string) (BasketLayout, bool) {
	header := FindLayout(sheet, rows, r)
	names := slicex.Map(header.Names, lexicon.JoinName)
	key := slices.IndexFunc(names, lexicon.OrderName.MatchString)
	if key < 0 && (header.Width <= 4 || r.Form != "") {
		key = slices.IndexFunc(names, lexicon.CustomerName.MatchString)
	}
	item := slices.IndexFunc(names, lexicon.ItemName.MatchString)
	if item < 0 {
		item = slices.IndexFunc(names, lexicon.ItemCode.MatchString)
	}
	if body := rows[min(header.CountRowsAbove(), len(rows)):]; header.Width == 2 && (key < 0 || item < 0) && areItemPairs(body) {
		runs := slices.Compact(getColumn(body, 0))
		isGrouped := len(runs) < len(body) && slicex.AreDistinct(runs)
		if isGrouped && (r.Form != "" || names == nil && lexicon.IsValue(body[0][0])) || names != nil && (key == 0 || isIDName(header.Names[0])) {
			key = 0
			item = 1
		}
	}
	return BasketLayout{header.CountRowsAbove(), key, item, item + 1, true}, key >= 0 && item >= 0
}

func isIDName(name string) bool { return lexicon.RankIDName(lexicon.SplitName(name)) > 0 }

// areItemPairs reports whether rows join names to items that are neither answers nor numbers, with few repeats.
func areItemPairs(rows [][]string) bool {
	items := slicex.Unique(getColumn(rows, 1))
	pairs := slicex.Unique(slicex.Map(rows, func(row []string) string { return strings.Join(row, "\n") }))
	return len(items) > 2 && 10*len(pairs) >= 9*len(rows) &&
		slicex.All(rows, func(row []string) bool { return len(row) == 2 && !slices.Contains(items, row[0]) }) && lexicon.IsText(rows[0][1])
}

// findWideBaskets reports whether rows are lists, of different lengths, of items that may stand in any column.
func (r Request) findWideBaskets(rows [][]string, isRagged bool) (BasketLayout, bool) {
	layout := BasketLayout{KeyColumn: -1, EndColumn: dataset.MaxColumns}
	if len(rows) == 0 || r.Form == "" && !sizesVary(rows, countFilled) {
		return layout, false
	}
	if r.isBasketHeader(rows) {
		layout.RowsAbove = 1
		rows = rows[1:]
	}
	if names := getColumn(rows, 0); r.areBasketNames(names, rows) {
		layout.FirstColumn = 1
		if slicex.AreDistinct(names) {
			layout.KeyColumn = 0
		}
	}
	lists := slicex.Map(rows, func(row []string) []string { return row[layout.FirstColumn:][:countFilled(row[layout.FirstColumn:])] })
	// Numbers before empty cells are more likely a table with missing values.
	allowsNumbers := 5*slicex.Count(lists, func(items []string) bool { return slices.ContainsFunc(items, lexicon.IsValue) }) <= len(rows) || !isRagged && sizesVary(rows, countCells)
	if !allowsNumbers || slices.ContainsFunc(lists, func(items []string) bool { return slices.Contains(items, "") }) {
		return layout, false
	}
	_, moving := measureRecurrence(lists)
	return layout, sizesVary(lists, countFilled) && 10*slicex.Count(lists, slicex.AreDistinct) >= 9*len(rows) && moving >= 0.25
}

// sizesVary reports whether at least a fifth of the rows differ from the modal size.
func sizesVary(rows [][]string, getSize func([]string) int) bool {
	_, count := slicex.FindMode(slicex.Map(rows, getSize))
	return count < len(rows) && 5*count <= 4*len(rows)
}

// isKnownItem reports whether a cell is an item of the training data.
func (r Request) isKnownItem(cell string) bool {
	return r.Like != nil && slices.ContainsFunc(r.Like.Names, func(name string) bool { return strings.EqualFold(name, cell) })
}

// isBasketHeader recognizes a first row like "Item 1, Item 2", whose cells are no items.
func (r Request) isBasketHeader(rows [][]string) bool {
	names := rows[0]
	getLast := func(row []string) string { return row[max(0, countFilled(row)-1)] }
	texts := slicex.Filter(names, lexicon.IsText)
	if len(rows) == 1 || slices.ContainsFunc(names, r.isKnownItem) || slices.ContainsFunc(slices.Concat(rows[1:]...), func(cell string) bool { return slices.Contains(texts, cell) }) {
		return false
	}
	isLongest := len(rows) > 20 && countFilled(names) > 2 && slices.Max(slicex.Map(rows, countFilled)) == countFilled(names)
	return (lexicon.IsText(getLast(names)) || 2*slicex.Count(slicex.Map(rows[1:], getLast), lexicon.IsValue) < len(rows)-1) &&
		(slotName.MatchString(getLast(names)) || isIDName(names[0]) || isLongest)
}

// areBasketNames reports whether the cells of the first column are no items, but names or numbers of baskets.
func (r Request) areBasketNames(names []string, rows [][]string) bool {
	isItem := map[string]bool{}
	for _, row := range rows {
		for _, cell := range row[1:] {
			isItem[cell] = cell != ""
		}
	}
	return len(isItem) > 0 && (!slices.ContainsFunc(names, lexicon.IsText) || slicex.AreDistinct(names) && (len(rows) >= minDistinctRows || r.Like != nil)) &&
		!slices.ContainsFunc(names, func(cell string) bool { return isItem[cell] || r.isKnownItem(cell) || lexicon.IsMissing(cell) })
}
