package encode

import (
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read/internal/infer"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
)

// An outcome says how a cell was read.
type outcome int

const (
	observed outcome = iota
	missing
	unmatched // a level or an option that the field lacks
)

// An encoding is what one cell adds to a row.
type encoding struct {
	cells   dataset.Row
	outcome outcome
	// count is the number of rows that have the cell.
	count int
}

// A fieldEncoder encodes the cells of a field with levels. It depends on the field alone, so all files are read alike.
type fieldEncoder struct {
	dataset.Field
	firstColumn int
	// levels maps a spelling to its level, or to -1 for missing.
	levels map[string]int
}

func newFieldEncoder(field dataset.Field, firstColumn int) *fieldEncoder {
	e := &fieldEncoder{field, firstColumn, map[string]int{}}
	for _, text := range slices.Concat(field.MissingValues, slicex.Map(field.MissingCodes, lexicon.FormatNumber)) {
		e.levels[e.computeKey(text)] = -1
	}
	for _, text := range field.OffValues {
		e.levels[e.computeKey(text)] = 0
	}
	for _, normalize := range []func(string) string{e.computeKey, lexicon.Fold} { // a model of format 1 can have both "no" and "no."
		for level, text := range field.Categories {
			e.levels[normalize(text)] = level
		}
	}
	return e
}

func (e *fieldEncoder) computeKey(text string) string {
	if e.Separator == "" {
		return lexicon.Key(text)
	}
	return strings.Join(slicex.Map(lexicon.SplitList(text, e.Separator), lexicon.Key), e.Separator)
}

func isStandardMissing(text, key string) bool {
	return lexicon.IsMissing(text) || key == "none" || lexicon.IsNonAnswer(key)
}

// IsTickBox reports whether a blank cell of the field means off.
func IsTickBox(field dataset.Field) bool {
	return field.Type == dataset.BinaryField && len(field.Categories) == 2 && field.Categories[0] == ""
}

// IsYesNo reports whether any spelling of yes or no fits a field.
func IsYesNo(field dataset.Field) bool {
	if field.Type != dataset.BinaryField || field.Separator != "" || len(field.Categories) == 0 {
		return false
	}
	isFirstOn, ok := lexicon.ParseTruth(lexicon.Fold(field.Categories[0]))
	isSecondOn, _ := lexicon.ParseTruth(lexicon.Fold(field.Categories[1]))
	return IsTickBox(field) || ok && !isFirstOn && isSecondOn
}

func (e *fieldEncoder) encodeText(text string) *encoding {
	key := e.computeKey(text)
	level, ok := e.levels[lexicon.Fold(text)]
	if !ok {
		level, ok = e.levels[key]
	}
	switch isOn, isTruth := lexicon.ParseTruth(key); {
	case ok:
		return e.encodeLevel(level)
	case e.Separator != "" && (text == "" || !lexicon.IsMissing(text)):
		return e.encodeList(strings.Split(key, e.Separator))
	case isTruth && isOn && IsYesNo(e.Field):
		return e.encodeLevel(1)
	case isTruth && IsYesNo(e.Field):
		return e.encodeLevel(0)
	case isStandardMissing(text, key):
		return e.encodeLevel(-1)
	}
	return &encoding{cells: e.encodeLevel(-1).cells, outcome: unmatched}
}

// encodeLevel takes a level from 0, or -1 for missing.
func (e *fieldEncoder) encodeLevel(level int) *encoding {
	switch {
	case level < 0:
		return &encoding{cells: appendMissing(nil, e.firstColumn, e.Width()), outcome: missing}
	case e.HasColumnPerLevel():
		return &encoding{cells: appendCell(nil, e.firstColumn+level, dataset.On)}
	case e.Type == dataset.OrderedField:
		return &encoding{cells: appendCell(nil, e.firstColumn, uint16(level+1))}
	}
	return &encoding{cells: appendCell(nil, e.firstColumn, uint16(level*dataset.On))}
}

// encodeList matches the longest option at each position, since an option may contain the separator.
func (e *fieldEncoder) encodeList(parts []string) *encoding {
	const maxOptionParts = 12
	list := new(encoding)
	for len(parts) > 0 && parts[0] != "" {
		length := min(len(parts), maxOptionParts)
		for ; length > 0; length-- {
			if level, ok := e.levels[strings.Join(parts[:length], e.Separator)]; ok && level >= 0 {
				list.cells = appendCell(list.cells, e.firstColumn+level, dataset.On)
				break
			}
		}
		if length == 0 {
			list.outcome = unmatched
		}
		parts = parts[max(1, length):]
	}
	slices.SortFunc(list.cells, compareColumns)
	list.cells = slices.Compact(list.cells)
	return list
}

// A cellEncoder returns the encoding of a field in a row, given the row's code in each column of the table.
type cellEncoder func(row int, codes []table.Code) *encoding

// bindLevels encodes each distinct cell of a column once, and records the results by text in encodings.
func (e *fieldEncoder) bindLevels(c *table.Column, source int, encodings map[string]*encoding) cellEncoder {
	encodeOnce := func(text string) *encoding {
		if encodings[text] == nil {
			encodings[text] = e.encodeText(text)
		}
		return encodings[text]
	}
	if !c.IsCoded() {
		return func(row int, _ []table.Code) *encoding { return encodeOnce(c.Texts[row]) }
	}
	byCode := map[table.Code]*encoding{}
	return func(_ int, codes []table.Code) *encoding {
		result := byCode[codes[source]]
		if result == nil {
			result = encodeOnce(c.GetText(codes[source]))
			byCode[codes[source]] = result
		}
		return result
	}
}

// encodeAllLevels returns the encoding of each level, preceded by that of a missing value.
func (e *fieldEncoder) encodeAllLevels() (encodings []*encoding) {
	for level := -1; level < len(e.Categories); level++ {
		encodings = append(encodings, e.encodeLevel(level))
	}
	return encodings
}

func (e *fieldEncoder) bindBins(numbers []float64) cellEncoder {
	encodings := e.encodeAllLevels()
	return func(row int, _ []table.Code) *encoding { return encodings[e.Bin(numbers[row])%dataset.Missing] }
}

// bindOneHot encodes a field from the codes of its indicator columns.
func (e *fieldEncoder) bindOneHot(t *table.Table, sources []int) cellEncoder {
	encodings := e.encodeAllLevels()
	conflict := &encoding{cells: encodings[0].cells, outcome: unmatched}
	isMarked := slicex.Map(sources, func(source int) []bool {
		return slicex.Map(table.ListTexts(t.Columns[source].Dictionary), infer.IsMarked)
	})
	return func(_ int, codes []table.Code) *encoding {
		var onCount, level int
		isComplete := len(sources) < len(e.Categories)
		for i, source := range sources {
			switch code := codes[source]; {
			case code == 0 || code == table.Overflow:
			case code < table.FirstEntry || isMarked[i][code-table.FirstEntry]:
				onCount++
				level = e.Indicators[i].Level
			case isComplete:
				text := t.Columns[source].GetText(code)
				isComplete = text == "" || !lexicon.IsMissing(text)
			}
		}
		switch {
		case onCount > 1:
			return conflict
		case onCount == 0 && !isComplete:
			return encodings[0]
		}
		return encodings[level+1]
	}
}

// encodeProbabilities returns the value of each dictionary entry of a column of
// yes, no and numbers from 0 to scale, or false if the column holds anything else.
func (e *fieldEncoder) encodeProbabilities(t *table.Table, c *table.Column, scale int) (values []uint16, ok bool) {
	for _, entry := range c.Dictionary {
		isOn, isTruth := lexicon.ParseTruth(entry.Key)
		switch {
		case e.levels[entry.Key] < 0 || !isTruth && isStandardMissing(entry.Text, entry.Key):
			values = append(values, dataset.Missing)
		case isOn:
			values = append(values, dataset.On)
		case isTruth && (entry.Key != "-1" || scale == 1 && c.NonzeroCount == t.RowCount): // -1 is off only beside 1 alone
			values = append(values, 0)
		default:
			return nil, false
		}
	}
	return values, c.Top <= scale && !c.IsTruncated && (!c.IsFractional || !c.HasWideNumbers)
}

func appendCell(row dataset.Row, column int, value uint16) dataset.Row {
	if value == 0 {
		return row
	}
	return append(row, dataset.Cell{Column: uint16(column), Value: value})
}

func appendMissing(row dataset.Row, firstColumn, width int) dataset.Row {
	for i := range width {
		row = appendCell(row, firstColumn+i, dataset.Missing)
	}
	return row
}

func compareColumns(a, b dataset.Cell) int { return int(a.Column) - int(b.Column) }
