package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/source"
)

const (
	// MaxLevels is the most levels that a learned column can have.
	MaxLevels = 1000
	// Once a table has maxTotalEntries, a column keeps only minEntries, which suffice to infer its type.
	maxEntries      = 2 * MaxLevels
	maxTotalEntries = 500_000
	minEntries      = 30
	// maxFractions is the number of fractions that Column.Levels lists.
	maxFractions = 100
	// extremeCount is the number of lowest, and of highest, numbers in Column.Extremes.
	extremeCount = 4
)

// A builder fills a table in one pass.
type builder struct {
	*Table
	row        dataset.Row
	entryCount int
}

func newBuilder(columnCount int, names []string, limits source.Limits) *builder {
	t := &Table{Columns: make([]Column, columnCount), IsHeaderless: names == nil, Store: RowStore{Limits: limits}}
	for i := range t.Columns {
		t.Columns[i].Name = "column " + strconv.Itoa(i+1)
		if names != nil && (names[i] != "" || i == 0) {
			t.Columns[i].Name = cmp.Or(strings.Clone(names[i]), "index")
		}
	}
	return &builder{Table: t}
}

// FromArray reads the rows of an array.
func FromArray(array format.Array, limits source.Limits) (*Table, error) {
	b := newBuilder(array.ColumnCount, nil, limits)
	b.Width = array.Width
	b.Height = array.Height
	b.PositionUnit = "row"
	b.scan = func(visit func(func(int) string, int) error) error {
		position := 0
		return array.Scan(func(values []float64) error {
			position++
			return visit(func(column int) string {
				if number := values[column]; number == float64(int64(number)) {
					return lexicon.FormatNumber(number)
				}
				return strconv.FormatFloat(values[column], 'g', -1, array.FloatBits)
			}, position)
		})
	}
	return b.finish(array.Scan(func(values []float64) error {
		for column, value := range values {
			if value != 0 {
				b.addNumber(column, value)
			}
		}
		return b.endRow(false)
	}))
}

func (b *builder) addText(column int, cell string) {
	if code, ok := parseSmallInteger(cell); ok {
		b.addCode(column, code)
		return
	}
	c := &b.Columns[column]
	cell = strings.TrimSpace(cell)
	if code, ok := c.codes[cell]; ok {
		b.addCode(column, code)
	} else if number, ok := lexicon.ParseNumber(cell); ok {
		isAmbiguous := b.Style.Observe(cell)
		c.IsAmbiguous = c.IsAmbiguous || isAmbiguous
		b.addNumber(column, number)
		if c.IsFractional && len(c.fractions.Levels) < maxFractions && (number != math.Trunc(number) || number < 0 || number > dataset.On) {
			c.fractions.Add(cell, 1)
		}
	} else {
		b.addCode(column, b.intern(c, cell, false))
	}
}

// parseSmallInteger is the fast path for nearly every cell of a large table: 0 to 255, perhaps with ".0".
func parseSmallInteger(cell string) (number Code, ok bool) {
	cell = strings.TrimSuffix(cell, ".0")
	if len(cell) == 0 || len(cell) > 3 {
		return 0, false
	}
	for i := range len(cell) {
		digit := cell[i] - '0'
		if digit > 9 {
			return 0, false
		}
		number = number*10 + Code(digit)
	}
	return number, number <= dataset.On
}

func (b *builder) addNumber(column int, number float64) {
	const tolerance = 1e-4 // of rounding in single precision
	c := &b.Columns[column]
	isInRange := number > -tolerance && number < dataset.On+tolerance
	if !isInRange && (math.IsNaN(number) || math.IsInf(number, 0)) {
		b.addCode(column, b.intern(c, lexicon.FormatNumber(number), false))
		return
	}
	nearest := math.Floor(number + 0.5)
	if number != nearest {
		c.IsFractional = true
	}
	switch {
	case isInRange && math.Abs(number-nearest) < tolerance:
		b.addCode(column, Code(nearest))
		return
	case isInRange && number < 1:
		c.Top = max(c.Top, 1)
		b.addCode(column, FirstFraction+Code(number*dataset.On+0.5))
	case isInRange:
		c.Top = max(c.Top, 2, int(nearest))
		b.addCode(column, FirstRounded+Code(nearest))
	case c.IsCoded():
		c.HasWideNumbers = true
		code := b.intern(c, lexicon.FormatNumber(number), true)
		b.addCode(column, code)
		if code != Overflow { // finishProfile observes the dictionary
			return
		}
	default:
		c.HasWideNumbers = true
		b.addCode(column, Overflow)
	}
	c.observeNumber(number, 1)
}

func (c *Column) observeNumber(number float64, count int) {
	c.Sum += number * float64(count)
	if len(c.Extremes) == 2*extremeCount && number >= c.Extremes[extremeCount-1] && number <= c.Extremes[extremeCount] {
		return
	}
	if index, ok := slices.BinarySearch(c.Extremes, number); !ok {
		c.Extremes = slices.Insert(c.Extremes, index, number)
	}
	if len(c.Extremes) > 2*extremeCount {
		c.Extremes = slices.Delete(c.Extremes, extremeCount, extremeCount+1)
	}
}

func (b *builder) addCode(column int, code Code) {
	c := &b.Columns[column]
	switch {
	case code == 0:
		return
	case code < FirstFraction:
		for int(code) >= len(c.smallCounts) {
			c.smallCounts = append(c.smallCounts, 0)
		}
		c.smallCounts[code]++
	case code >= FirstEntry && code != Overflow:
		c.Dictionary[code-FirstEntry].Count++
	}
	c.NonzeroCount++
	b.row = append(b.row, dataset.Cell{Column: uint16(column), Value: code})
}

func (b *builder) endRow(isBlank bool) error {
	b.IsBlank = append(b.IsBlank, isBlank)
	if !isBlank {
		b.RowCount++
	}
	err := b.Store.Append(b.row)
	b.row = b.row[:0]
	return err
}

// intern returns the code of a spelling. A missing value gets one even if the dictionary is full.
func (b *builder) intern(c *Column, text string, isNumber bool) Code {
	if code, ok := c.codes[text]; ok {
		return code
	}
	isFull := len(c.Dictionary) >= maxEntries || b.entryCount > maxTotalEntries && len(c.Dictionary) >= minEntries
	if isFull && !lexicon.IsMissing(text) {
		c.IsTruncated = true
		return Overflow
	}
	if c.codes == nil {
		c.codes = map[string]Code{}
	}
	text = strings.Clone(text)
	code := FirstEntry + Code(len(c.Dictionary))
	b.entryCount++
	c.Dictionary = append(c.Dictionary, Level{Text: text, IsNumber: isNumber})
	c.codes[text] = code
	return code
}

// finish completes the profiles, unless the pass ended with err.
func (b *builder) finish(err error) (*Table, error) {
	if err != nil || b.RowCount == 0 {
		return nil, cmp.Or(err, format.ErrNoRows)
	}
	for i := range b.Columns {
		b.finishProfile(&b.Columns[i])
	}
	return b.Table, nil
}

func (b *builder) finishProfile(c *Column) {
	c.Levels = make([]Level, 0, len(c.smallCounts)+len(c.Dictionary)+1)
	for number := range max(1, len(c.smallCounts)) {
		count := b.RowCount - c.NonzeroCount
		if number > 0 {
			count = int(c.smallCounts[number])
		}
		if count > 0 {
			text := strconv.Itoa(number)
			c.Levels = append(c.Levels, Level{text, text, count, true})
			c.Top = max(c.Top, number)
			c.observeNumber(float64(number), count)
			c.SampledCount += count
		}
	}
	indices := map[string]int{}
	addLevel := func(level Level) {
		if index, ok := indices[level.Key]; ok {
			c.Levels[index].Count += level.Count
		} else {
			indices[level.Key] = len(c.Levels)
			c.Levels = append(c.Levels, level)
		}
	}
	for i := range c.Dictionary {
		entry := &c.Dictionary[i]
		entry.Key = entry.Text
		if !entry.IsNumber {
			entry.Key = lexicon.Key(entry.Text)
		}
		switch {
		case entry.Text == "":
			c.BlankCount = entry.Count
			c.MissingCount += entry.Count
			continue
		case lexicon.IsMissing(entry.Text):
			c.MissingCount += entry.Count
		default:
			b.profileEntry(c, entry)
		}
		addLevel(*entry)
	}
	for _, fraction := range c.fractions.Levels {
		fraction.IsNumber = true
		addLevel(fraction)
	}
	if !c.IsTruncated {
		c.SampledCount = b.RowCount - c.MissingCount
	}
}

func (b *builder) profileEntry(c *Column, entry *Level) {
	c.HasText = c.HasText || !entry.IsNumber
	c.SampledCount += entry.Count
	if len(entry.Text) > format.MaxCellBytes {
		return
	}
	number, unit, ok := b.Style.ParseQuantity(entry.Text)
	c.unit = cmp.Or(c.unit, unit)
	entry.IsNumber = ok && (unit == "" || unit == c.unit)
	if entry.IsNumber {
		c.observeNumber(number, entry.Count)
	}
}
