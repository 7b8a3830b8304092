// Package encode is the last stage of reading: it turns tables, sparse rows, baskets, documents and pictures
// into examples. It follows a schema, which is a model's or is compiled from a codebook, so all files take one path.
package encode

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/disk"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/infer"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/dataset/read/internal/table"
	"example.com/fabialab/internal/prose"
)

// An Encoder makes the examples of one set.
type Encoder struct {
	Reader *source.Reader
	// Like is the schema to follow, or nil to make one.
	Like *dataset.Schema
	// Vocabulary is a file of words, or nil. MaxWords is how many words or items to keep, or 0 for the default.
	Vocabulary *source.File
	MaxWords   int
	// InMemory keeps word counts from moving to disk. ScreenRows is that of a new table's schema.
	InMemory, ScreenRows bool
	Notes                *display.Notes
}

// A Result holds the examples: exactly one of Set and Corpus is not nil.
type Result struct {
	Set    *dataset.Set
	Corpus *disk.Corpus
	// Sources holds the table's column for each learned file column of the schema.
	Sources []int
	// FirstExamples holds the index in Set of each row of the table, or -1, if frequencies make them differ.
	FirstExamples []int
}

// A tableEncoder is the state of encoding one table.
type tableEncoder struct {
	Encoder
	*table.Table
	Result
	roles []codebook.Role
	// numbers holds, by column, each row's number or NaN.
	numbers map[int][]float64
}

// EncodeTable converts a table's codes to examples, in place.
func (e Encoder) EncodeTable(t *table.Table, plan infer.Plan) (result Result, err error) {
	te := &tableEncoder{Encoder: e, Table: t, numbers: map[int][]float64{}}
	te.roles = slicex.Map(plan.Codebook, func(entry codebook.Entry) codebook.Role { return entry.Role })
	te.Set = &dataset.Set{Rows: t.Store.Rows, Blank: slices.Clone(t.IsBlank)}
	te.Sources = findColumns(te.roles, codebook.Learned)
	switch {
	case plan.Form == dataset.Text:
	case e.Like != nil:
		te.Set.Schema = *e.Like
		te.Sources, err = alignColumns(t, e.Like, te.roles)
	default:
		te.Set.Schema, err = buildSchema(t, plan)
		te.Set.ScreenRows = e.ScreenRows && plan.Form != dataset.Pictures
		err = cmp.Or(err, source.Check(te.Set.Columns, e.Reader.Limits.Columns, "columns, counting one for each category"))
	}
	switch {
	case err != nil:
	case plan.Form == dataset.Text:
		err = te.encodeTextColumn(slices.Index(te.roles, codebook.Text))
	case te.Set.Kind == dataset.Counts:
		err = te.encodeCounts()
	default:
		err = te.encodeFields(te.chooseScale(plan))
	}
	if err == nil && te.Set != nil {
		// The entries of a one-hot group can contradict one another.
		err = cmp.Or(te.Set.Schema.Validate(), te.finishRows())
	}
	return te.Result, err
}

// choosePixelScale returns the number that means certainly on, for gray levels whose maximum is top.
func (e Encoder) choosePixelScale(top int) int {
	switch {
	case top <= 1:
		return 1
	case e.Like != nil && e.Like.Scale >= top:
		return e.Like.Scale
	case top <= infer.MaxCoarseGray:
		return top
	}
	return dataset.On
}

// chooseScale lets pictures come on any scale, such as a binarized copy of gray ones. A table keeps its own.
func (te *tableEncoder) chooseScale(plan infer.Plan) int {
	scale := max(1, te.Set.Scale)
	if te.Set.Width > 0 || te.Like == nil && plan.HasGrayLevels || scale > 1 && slices.ContainsFunc(te.Sources, func(i int) bool { return te.Columns[i].IsFractional }) {
		scale = te.choosePixelScale(slices.Max(slicex.Map(te.Sources, func(i int) int { return te.Columns[i].Top })))
	}
	if te.Like == nil {
		te.Set.Scale = scale
	}
	return scale
}

// loadColumns fills in the texts and the numbers of columns, and those that ids, labels and frequencies need. It rescans only if it must.
func (te *tableEncoder) loadColumns(texts, numbers []int) error {
	const cellsPerNumber = 2
	texts = slices.Concat(texts, findColumns(te.roles, codebook.ID), findColumns(te.roles, codebook.Label))
	texts = slices.DeleteFunc(texts, func(i int) bool { return te.Columns[i].Texts != nil })
	numbers = slices.DeleteFunc(append(numbers, findColumns(te.roles, codebook.Frequency)...), func(i int) bool { return te.numbers[i] != nil })
	if err := source.Check(te.Store.CellCount+cellsPerNumber*te.RowCount*len(numbers), te.Store.Limits.Cells, "values other than 0, of which a measurement is three"); err != nil {
		return err
	}
	var uncoded []int
	for _, i := range numbers {
		c := &te.Columns[i]
		te.numbers[i] = slices.Repeat([]float64{math.NaN()}, len(te.IsBlank))
		if !c.IsCoded() || c.IsAmbiguous || c.HasText || c.HasWideNumbers {
			uncoded = append(uncoded, i)
			continue
		}
		for row, isBlank := range te.IsBlank {
			if code := te.GetCode(row, i); !isBlank && code < table.FirstEntry {
				te.numbers[i][row] = float64(code)
			}
		}
	}
	for _, i := range texts {
		te.Columns[i].Texts = make([]string, len(te.IsBlank))
	}
	if len(texts)+len(uncoded) == 0 {
		return nil
	}
	targets := slicex.Map(uncoded, func(i int) []float64 { return te.numbers[i] })
	invalidCounts := make([]int, len(uncoded))
	firstInvalid := make([]string, len(uncoded))
	err := te.Scan(func(row int, getCell func(int) string, position int) error {
		for _, i := range texts {
			te.Columns[i].Texts[row] = strings.Clone(getCell(i))
		}
		for j, i := range uncoded {
			cell := getCell(i)
			if number, ok := te.ParseNumber(&te.Columns[i], cell); ok {
				targets[j][row] = number
			} else if !lexicon.IsMissing(cell) && !lexicon.IsNonAnswer(lexicon.Key(cell)) {
				invalidCounts[j]++
				firstInvalid[j] = cmp.Or(firstInvalid[j], fmt.Sprintf("%s in %s %d", display.Quote(cell), te.PositionUnit, position))
			}
		}
		return nil
	})
	for j, i := range uncoded {
		if invalidCounts[j] > 0 {
			te.Notes.Add("Not numbers, and so among the missing: %s of column %s, such as %s.", prose.FormatPlural(invalidCounts[j], "cell"), display.Quote(te.Columns[i].Name), firstInvalid[j])
		}
	}
	return err
}

// describeInvalidCell returns an error that names the first cell of a column which isValid rejects.
func (te *tableEncoder) describeInvalidCell(column int, isValid func(cell string) bool, advice string) error {
	name := display.Quote(te.Columns[column].Name)
	return cmp.Or(te.Scan(func(_ int, getCell func(int) string, position int) error {
		if isValid(getCell(column)) {
			return nil
		}
		return source.WrapPosition(te.PositionUnit, position, fmt.Errorf("column %s holds %s: %s", name, display.Quote(getCell(column)), advice))
	}), fmt.Errorf("column %s: %s", name, advice))
}

// A probabilityTarget says where a table's column of probabilities goes, and gives the value of each of its dictionary entries.
type probabilityTarget struct {
	isUsed bool
	column int
	values []uint16
}

// A boundSchema holds what encodes each learned field from a table's columns.
type boundSchema struct {
	targets  []probabilityTarget // by column of the table
	encoders []cellEncoder
	// encodings holds, by column of the table, the encoding of each distinct cell of a field with levels.
	encodings map[int]map[string]*encoding
}

func (te *tableEncoder) bindFields(scale int) (bound boundSchema, err error) {
	var texts, numbers []int
	var encoders []*fieldEncoder
	var sources [][]int
	remaining := te.Sources
	for firstColumn, field := range te.Set.LearnedFields() {
		encoders = append(encoders, newFieldEncoder(field, firstColumn))
		sources = append(sources, remaining[:max(1, len(field.Indicators))])
		if len(field.Edges) > 0 || field.Type == dataset.OrderedField && len(field.Categories) == 0 {
			numbers = append(numbers, remaining[0])
		} else if len(field.Categories) > 0 && !te.Columns[remaining[0]].IsCoded() {
			texts = append(texts, remaining[0])
		}
		remaining = remaining[max(1, len(field.Indicators)):]
	}
	err = te.loadColumns(texts, numbers)
	bound = boundSchema{targets: make([]probabilityTarget, len(te.Columns)), encodings: map[int]map[string]*encoding{}}
	for i := 0; i < len(encoders) && err == nil; i++ {
		e := encoders[i]
		index := sources[i][0]
		switch c := &te.Columns[index]; {
		case len(e.Indicators) > 0:
			bound.encoders = append(bound.encoders, e.bindOneHot(te.Table, sources[i]))
		case te.numbers[index] != nil:
			bound.encoders = append(bound.encoders, te.bindMeasurement(e, te.numbers[index]))
		case len(e.Categories) > 0:
			bound.encodings[index] = map[string]*encoding{}
			bound.encoders = append(bound.encoders, e.bindLevels(c, index, bound.encodings[index]))
		default:
			values, ok := e.encodeProbabilities(te.Table, c, scale)
			bound.targets[index] = probabilityTarget{true, e.firstColumn, values}
			if !ok {
				err = te.describeInvalidProbability(index, scale)
			}
		}
	}
	return bound, err
}

// bindMeasurement fits the bins of a new field to its numbers.
func (te *tableEncoder) bindMeasurement(e *fieldEncoder, numbers []float64) cellEncoder {
	for row := 0; len(e.MissingCodes) > 0 && row < len(numbers); row++ {
		if slices.Contains(e.MissingCodes, numbers[row]) {
			numbers[row] = math.NaN()
		}
	}
	if te.Set.Measurements == nil {
		te.Set.Measurements = map[int][]float64{}
	}
	te.Set.Measurements[e.firstColumn] = numbers
	if len(e.Edges) == 0 { // fields are fitted in order, so this is the first without levels
		field := &te.Set.Fields[slices.IndexFunc(te.Set.Fields, func(f dataset.Field) bool { return f.Type == dataset.OrderedField && len(f.Categories) == 0 })]
		bins := dataset.Binned(e.Name, numbers)
		field.Categories = bins.Categories
		field.Edges = bins.Edges
		e.Field = *field
	}
	return e.bindBins(numbers)
}

func (te *tableEncoder) describeInvalidProbability(column, scale int) error {
	advice := fmt.Sprintf("in the training data it was yes/no or from 0 to %d", scale)
	if te.Set.Width > 0 || te.Like == nil && scale > 1 {
		advice = "pixels must be 0 or 1, from 0 to 1, or from 0 to 255; rescale them, or read them --as table"
	} else if te.Like == nil {
		advice = "its other cells are 0 or 1; correct this one, empty it if the value is missing, or give the column a --type"
	}
	return te.describeInvalidCell(column, func(cell string) bool {
		number, ok := lexicon.ParseNumber(cell)
		_, isTruth := lexicon.ParseTruth(lexicon.Key(cell))
		return ok && number >= 0 && number <= float64(scale) || !ok && isTruth || isStandardMissing(cell, lexicon.Key(cell))
	}, advice)
}

func (te *tableEncoder) encodeFields(scale int) error {
	bound, err := te.bindFields(scale)
	if err != nil {
		return err
	}
	var values [table.FirstEntry]uint16 // of each numeric code
	for number := range table.Code(dataset.On + 1) {
		values[number] = uint16(min(dataset.On, (int(number)*dataset.On+scale/2)/scale))
		values[table.FirstRounded+number] = values[number]
		values[table.FirstFraction+number] = uint16((int(number) + scale/2) / scale)
	}
	var outcomeCounts [unmatched + 1]int
	var cells dataset.Row
	codes := make([]table.Code, len(te.Columns))
	for i, row := range te.Set.Rows {
		if te.IsBlank[i] {
			continue
		}
		cells = cells[:0]
		for _, cell := range row {
			switch target := &bound.targets[cell.Column]; {
			case !target.isUsed:
				codes[cell.Column] = cell.Value
			case cell.Value < table.FirstEntry:
				cells = appendCell(cells, target.column, values[cell.Value])
			default:
				value := target.values[cell.Value-table.FirstEntry]
				cells = appendCell(cells, target.column, value)
				outcomeCounts[missing] += int(value / dataset.Missing)
			}
		}
		for _, encode := range bound.encoders {
			result := encode(i, codes)
			result.count++
			outcomeCounts[result.outcome]++
			cells = append(cells, result.cells...)
		}
		clear(codes)
		if len(bound.encoders) > 0 || te.Like != nil {
			slices.SortFunc(cells, compareColumns)
		}
		if err := te.Store.Replace(i, cells); err != nil {
			return err
		}
	}
	if scale > 1 || slices.ContainsFunc(te.Sources, func(i int) bool { return bound.targets[i].isUsed && te.Columns[i].IsFractional }) {
		te.Notes.Add("Values from 0 to %d are probabilities of being on.", scale)
	}
	if count := outcomeCounts[missing]; count > 0 {
		te.Notes.Add("Missing, and left out of the likelihood: %s.", prose.FormatPlural(count, "cell"))
	}
	if count := outcomeCounts[unmatched]; count > 0 {
		te.Notes.Add("Left out of the likelihood: %s with a value that is not among its column's levels or options.", prose.FormatPlural(count, "cell"))
	}
	return cmp.Or(te.checkUnmatched(bound), te.markEmptyRows())
}

// checkUnmatched refuses any value that a codebook does not account for. Against
// a schema it refuses only reworded levels, since leaving their cells out would inflate the likelihood.
func (te *tableEncoder) checkUnmatched(bound boundSchema) error {
	const minRewordedCells = 5
	remaining := te.Sources
	for _, field := range te.Set.LearnedFields() {
		index := remaining[0]
		remaining = remaining[max(1, len(field.Indicators)):]
		encodings := bound.encodings[index]
		var counts [unmatched + 1]int
		var texts []string
		seenLevels := map[string]bool{}
		for _, text := range slices.Sorted(maps.Keys(encodings)) {
			counts[encodings[text].outcome] += encodings[text].count
			switch encodings[text].outcome {
			case unmatched:
				texts = append(texts, text)
			case observed:
				seenLevels[fmt.Sprint(encodings[text].cells)] = true
			}
		}
		replacesLevels := len(seenLevels) < len(field.Categories) && len(field.Categories) <= 20 && 10*counts[unmatched] >= counts[observed]
		switch {
		case texts == nil || field.Separator != "":
		case te.Like == nil:
			return te.describeInvalidCell(index, func(cell string) bool { return !slices.Contains(texts, cell) }, "list it among the column's levels or missing values in the codebook")
		case counts[unmatched] >= minRewordedCells && (replacesLevels || counts[unmatched] > counts[observed]):
			return fmt.Errorf("%s of column %s match none of its levels in the training data: they hold %s, and the levels are %s; reword them, or empty the cells",
				prose.FormatPlural(counts[unmatched], "cell"), display.Quote(field.Name), display.List(texts), display.List(field.Categories))
		}
	}
	return nil
}

func isCount(number float64) bool {
	return number >= 0 && number <= maxCount && number == math.Trunc(number)
}

func (te *tableEncoder) describeInvalidCount(column int, advice string) error {
	return te.describeInvalidCell(column, func(cell string) bool {
		number, ok := te.ParseNumber(&te.Columns[column], cell)
		return ok && isCount(number) || lexicon.IsMissing(cell)
	}, advice)
}

func (te *tableEncoder) encodeCounts() error {
	advice := fmt.Sprintf("a count is a whole number from 0 to %s; leave the column out, or read the file --as table", prose.FormatCount(maxCount))
	var large []int
	targets := slices.Repeat([]int{-1}, len(te.Columns))
	for target, index := range te.Sources {
		if index < 0 {
			continue
		}
		targets[index] = target
		if c := &te.Columns[index]; c.IsFractional || c.HasText {
			return te.describeInvalidCount(index, advice)
		} else if c.HasWideNumbers || c.IsAmbiguous {
			large = append(large, index)
		}
	}
	if err := te.loadColumns(nil, large); err != nil {
		return err
	}
	for i, row := range te.Set.Rows {
		counts := row[:0]
		for _, cell := range row {
			count := float64(cell.Value)
			if numbers := te.numbers[int(cell.Column)]; numbers != nil {
				count = numbers[i]
			} else if cell.Value >= table.FirstEntry {
				continue
			}
			if targets[cell.Column] < 0 || math.IsNaN(count) {
				continue
			} else if !isCount(count) {
				return te.describeInvalidCount(int(cell.Column), advice)
			}
			counts = appendCell(counts, targets[cell.Column], uint16(count))
		}
		te.Set.Rows[i] = mergeCells(counts)
		te.Set.Blank[i] = len(counts) == 0
	}
	return nil
}

func (te *tableEncoder) encodeTextColumn(column int) (err error) {
	if err := te.loadColumns(nil, nil); err != nil {
		return err
	}
	te.Result, err = te.EncodeDocuments(dataset.Schema{Form: dataset.Text, TextColumn: te.Columns[column].Name}, func(visit func(string) error) (err error) {
		visitedCount := 0
		visitBlanks := func(end int) (err error) {
			for ; visitedCount < end && err == nil; visitedCount++ {
				err = visit("")
			}
			return err
		}
		if err := te.Scan(func(row int, getCell func(int) string, _ int) error {
			if err := visitBlanks(row); err != nil || lexicon.IsMissing(getCell(column)) {
				return err
			}
			visitedCount++
			return visit(getCell(column))
		}); err != nil {
			return err
		}
		return visitBlanks(len(te.IsBlank))
	})
	return err
}
