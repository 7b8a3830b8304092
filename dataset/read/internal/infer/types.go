package infer

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
)

// A kind is what the values of a column look like. It is also the reason that the column's entry gives.
type kind string

const (
	unusable    kind = ""
	yesNo       kind = "yes/no"
	tickBox     kind = "ticked or blank"
	optionList  kind = "lists of options"
	nominal     kind = "no order found"
	ordinal     kind = "a scale"
	measurement kind = "numbers"
)

// The reasons why a column is unusable. ReasonText is that of a column whose words could be learned.
const (
	ReasonText        = "free text"
	reasonEmpty       = "empty"
	reasonConstant    = "a single value"
	reasonDates       = "dates or times"
	reasonCardinality = "hardly repeats"
)

const (
	// rareShare is the share of a column's cells below which a text is a typo or a non-answer, not a level.
	rareShare = 0.05
	// maxSmallCardinality is the most levels that even a short column may have.
	maxSmallCardinality = 10
	// maxScalePoints is the most levels of a numbered scale whose points are only partly worded.
	maxScalePoints = 15
	// minDocumentWords is the mean length from which texts are documents.
	minDocumentWords = 5
	// minDistinctRows is the fewest rows in which a column without repeats is taken for names.
	minDistinctRows = 5
	// From minListRows, an option that occurs once is a respondent's own text under "Other".
	minListRows = 50
)

var datePattern = regexp.MustCompile(`^(\pL{3,9}\.?,? )?(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?\.?[ -](de )?\pL{3,10}\.?[ -](de )?\d\d(\d\d)?|` +
	`\pL{3,9}\.? \d\d?, \d{4}|\d\d?:\d\d)($|[ tT,:])`)

func listKeys(levels []table.Level) []string {
	return slicex.Map(levels, func(level table.Level) string { return level.Key })
}

func isNonAnswer(level table.Level) bool { return !level.IsNumber && lexicon.IsNonAnswer(level.Key) }

// computeShare returns the share of the column's sampled cells whose answer satisfies predicate.
func (c *column) computeShare(predicate func(table.Level) bool) float64 {
	count := 0
	for _, level := range c.answers {
		if predicate(level) {
			count += level.Count
		}
	}
	return float64(count) / float64(max(1, c.SampledCount))
}

// computeTextShare returns the share of cells that are neither numbers of one unit nor non-answers.
func (c *column) computeTextShare() float64 {
	return c.computeShare(func(level table.Level) bool { return !level.IsNumber && !isNonAnswer(level) })
}

// computeMeanWords returns the mean length of the column's first distinct texts.
func (c *column) computeMeanWords() float64 {
	texts := c.Dictionary[:min(len(c.Dictionary), 100)]
	texts = slicex.Filter(texts, func(level table.Level) bool { return !lexicon.IsMissing(level.Text) })
	wordCount := 0
	for _, level := range texts {
		wordCount += lexicon.CountWords(level.Text)
	}
	return float64(wordCount) / float64(max(1, len(texts)))
}

// markMissing moves the answers that satisfy predicate to the missing levels.
func (c *column) markMissing(predicate func(table.Level) bool) {
	if slices.ContainsFunc(c.answers, predicate) {
		matches, others := slicex.Partition(c.answers, predicate)
		c.answers = others
		c.missing = append(c.missing, matches...)
	}
}

// inferKind sets a column's answers and kind, or the reason why it is unusable.
func (in *inference) inferKind(c *column) {
	c.findMissingValues()
	valid := slices.DeleteFunc(slices.Clone(c.answers), isNonAnswer)
	textShare := c.computeTextShare()
	isNominalName := lexicon.NominalName.MatchString(c.splitName)
	mayBeMeasured := c.DeclaredLevels == nil && !isNominalName
	isLoneRemark := c.SampledCount == 1 && c.HasText && (in.RowCount >= minListRows || c.computeMeanWords() >= minDocumentWords)
	isScale := func(maxLevels int) bool {
		return c.HasText && c.IsCoded() && !isNominalName && len(valid) > 2 && len(valid) <= maxLevels && findScale(valid) != nil
	}
	switch {
	case len(c.answers) == 0 && c.IsCoded():
		c.entry.Reason = reasonEmpty
	case c.IsCoded() && c.BlankCount > 0 && areTicks(c.answers) && !isLoneRemark:
		c.kind = tickBox
	case c.IsCoded() && c.isYesNo() && len(valid) > 0 && c.computeShare(isNonAnswer) < rareShare:
		c.kind = yesNo
	case c.IsCoded() && len(c.answers) == 1 || c.IsFractional && len(c.Extremes) == 1 && textShare == 0:
		c.entry.Reason = reasonConstant
	case c.holdsDates():
		c.entry.Reason = reasonDates
	case c.IsFractional && in.Style.CommaCount > 0 && c.asksForList(): // "1,3" is two options
		c.kind = optionList
	case textShare == 0 && mayBeMeasured && (len(valid) > 2 || !c.IsCoded()):
		c.kind = measurement
	case c.HasText && c.findSeparator() != "":
		c.kind = optionList
	case isScale(maxScalePoints):
		c.kind = ordinal
	case textShare < 4*rareShare && (c.IsFractional || len(c.answers) > maxSmallCardinality) && mayBeMeasured:
		c.kind = measurement
	case c.isHighCardinality(in.RowCount) && mayBeMeasured && slicex.Count(valid, func(level table.Level) bool { return !level.IsNumber }) == 1 && textShare < 0.5:
		c.kind = measurement
	case c.isHighCardinality(in.RowCount) && c.computeMeanWords() >= minDocumentWords:
		c.entry.Reason = ReasonText
	case c.isHighCardinality(in.RowCount):
		c.entry.Reason = reasonCardinality
	case isScale(dataset.On):
		c.kind = ordinal
	case textShare > 0 && textShare < rareShare && c.DeclaredLevels == nil && (c.Top > 1 || c.HasWideNumbers):
		c.kind = measurement
	case textShare > 0 && textShare < rareShare && c.DeclaredLevels == nil:
		c.kind = yesNo // the encoder reports the typo and its line
	default:
		c.kind = nominal
	}
}

func areTicks(levels []table.Level) bool {
	if isOn, ok := lexicon.ParseTruth(levels[0].Key); len(levels) == 1 {
		return isOn || !ok && !lexicon.Unselected.MatchString(levels[0].Key)
	}
	return slicex.All(levels, func(level table.Level) bool { return lexicon.IsTickMark(level.Key) })
}

// isYesNo reports whether all answers mean on, off or missing. Letters count only as y/n or t/f, and -1 only without 0.
func (c *column) isYesNo() bool {
	has := func(keys ...string) bool {
		return slices.ContainsFunc(c.answers, func(level table.Level) bool { return slices.Contains(keys, level.Key) })
	}
	return slicex.All(c.answers, func(level table.Level) bool {
		return slices.Contains([]string{"0", "1", "-1", "y", "n", "t", "f"}, level.Key) || lexicon.IsTruthWord(level.Key) || isNonAnswer(level) || c.IsFractional && level.IsNumber ||
			level.Key == "none" && len(c.answers) > 1 && len(c.answers) <= 3
	}) && (!has("y", "n") || !has("t", "f")) && (!has("-1") || !has("0"))
}

// holdsDates also recognizes Unix times, and a spreadsheet's day numbers under a name like "date".
func (c *column) holdsDates() bool {
	if c.HasText || !c.HasWideNumbers {
		return c.HasText && c.computeShare(func(level table.Level) bool { return !level.IsNumber && datePattern.MatchString(level.Key) }) > 0.5
	}
	isWithin := func(low, high float64) bool { return c.Extremes[0] >= low && c.Extremes[len(c.Extremes)-1] < high }
	return isWithin(1e9, 2e9) || isWithin(1e12, 2e12) || lexicon.DateName.MatchString(c.splitName) && (isWithin(2e4, 5e4) || isWithin(1e8, 1e13))
}

// isHighCardinality distinguishes names, tickets and comments from categories.
func (c *column) isHighCardinality(rowCount int) bool {
	levelCount := len(c.answers)
	if c.IsTruncated || levelCount > table.MaxLevels || levelCount > maxSmallCardinality && 2*levelCount > c.SampledCount {
		return true
	}
	// Among sentences that occur once, many respondents may have written "no".
	singleCount := slicex.Count(c.answers, func(level table.Level) bool { return level.Count == 1 })
	isProse := c.computeMeanWords() >= minDocumentWords
	return isProse && singleCount > 2 && 3*singleCount >= 2*levelCount && 4*singleCount >= c.SampledCount ||
		c.HasText && 10*levelCount >= 8*c.SampledCount && (c.SampledCount >= minDistinctRows || 2*c.SampledCount < rowCount || isProse)
}

// findMissingValues divides a column's levels into answers and missing values.
func (c *column) findMissingValues() {
	c.answers = c.Levels
	c.SampledCount = c.Column.SampledCount
	declared := slicex.Map(slices.Concat(c.DeclaredLevels, c.override.Levels), lexicon.Key)
	if c.MissingCount > c.BlankCount {
		// Beside EU and APAC, NA is North America.
		if regionCount := slicex.Count(c.Levels, func(level table.Level) bool { return lexicon.RegionCode.MatchString(level.Key) }); 2*regionCount >= len(c.Levels) {
			declared = append(declared, "na")
		}
		c.markMissing(func(level table.Level) bool {
			return lexicon.IsMissing(level.Text) && !slices.Contains(declared, level.Key)
		})
		for _, level := range c.answers {
			if lexicon.IsMissing(level.Text) {
				c.SampledCount += level.Count
			}
		}
	}
	texts := c.override.Missing
	if texts == nil && !c.IsAmbiguous && (c.override.Type != dataset.OrderedField || c.HasText) {
		texts = slices.DeleteFunc(slicex.Map(c.findMissingCodes(), lexicon.FormatNumber), func(code string) bool { return slices.Contains(declared, code) })
	}
	for _, text := range texts {
		key := lexicon.Key(text)
		c.markMissing(func(level table.Level) bool { return level.Key == key })
		if !slices.Contains(listKeys(c.missing), key) {
			c.missing = append(c.missing, table.Level{Text: text, Key: key})
		}
	}
}

// commonMissingCodes are the numbers that statistics programs and survey tools write for a missing answer.
var commonMissingCodes = []float64{
	-99999, -9999, -999, -998, -99, -98, -97, -88, -77, -9, -8, -7,
	77, 88, 97, 98, 99, 777, 888, 997, 998, 999, 9998, 9999, 99999, 999999, 9999999,
}

// findMissingCodes returns the column's numbers that are common codes, and lie far from its other values.
func (c *column) findMissingCodes() []float64 {
	numbers := c.Extremes
	wordCount := slicex.Count(c.answers, func(level table.Level) bool { return !level.IsNumber })
	if c.IsCoded() && len(c.answers) <= 2*maxScalePoints {
		numbers = nil
		for _, level := range c.answers {
			if number, ok := lexicon.ParseNumber(level.Key); ok {
				numbers = append(numbers, number)
			}
		}
		slices.Sort(numbers)
	}
	codes, rest := slicex.Partition(numbers, func(number float64) bool { return slices.Contains(commonMissingCodes, number) })
	if wordCount >= 2 && len(rest) == 0 {
		return slices.DeleteFunc(codes, func(code float64) bool { return code > 0 })
	}
	// Beside a scale that starts at 1, -1 is a code too. So are 9 and 8 if it ends by 5.
	for _, nearby := range [][]float64{{-1}, {9}, {8, 9}} {
		points := slicex.Filter(rest, func(number float64) bool { return !slices.Contains(nearby, number) })
		if len(points) == len(rest)-len(nearby) && areConsecutive(points) && points[0] == 1 && (nearby[0] < 0 || points[len(points)-1] <= 5) {
			return slicex.Unique(append(codes, nearby...))
		}
	}
	if len(rest) < 2 {
		return nil
	}
	low := rest[0]
	high := rest[len(rest)-1]
	// A column from 0 may hold counts, whose long tail can reach any number.
	mayBeCounts := low == 0 && len(rest) > 2 && c.computeShare(func(level table.Level) bool { return level.Key == "99" })*float64(c.SampledCount) < 1.5
	return slicex.Filter(codes, func(code float64) bool {
		isBelow := code <= -77 && code < 5*low || code < 0 && low >= 0 && !c.IsFractional
		return isBelow || code > 5*max(0, high) && (areConsecutive(rest) && !mayBeCounts || code >= 777 && code > -5*low)
	})
}

// areConsecutive reports whether sorted numbers are 2 to 11 whole ones without a gap.
func areConsecutive(points []float64) bool {
	for i, point := range points {
		if point != math.Trunc(points[0])+float64(i) {
			return false
		}
	}
	return len(points) >= 2 && len(points) <= 11
}

// findScale returns the levels in the order of their scale, without at most one that is off it, or nil if they are no scale.
func findScale(levels []table.Level) []table.Level {
	levels = slices.Clone(levels)
	ranks := lexicon.RankLevels(listKeys(levels))
	if ranks == nil && len(levels) <= maxScalePoints {
		if index := lexicon.FindOffScaleLevel(listKeys(levels)); index >= 0 {
			levels = slices.Delete(levels, index, index+1)
			ranks = lexicon.RankLevels(listKeys(levels))
		}
	}
	if ranks == nil {
		return nil
	}
	rankOfKey := map[string]float64{}
	for i, level := range levels {
		rankOfKey[level.Key] = ranks[i]
	}
	slices.SortFunc(levels, func(a, b table.Level) int {
		return cmp.Or(cmp.Compare(rankOfKey[a.Key], rankOfKey[b.Key]), cmp.Compare(a.Key, b.Key))
	})
	return levels
}

// chooseKind returns the kind that gives a learned column the type fieldType, which may be empty.
func (c *column) chooseKind(fieldType dataset.FieldType) (kind, error) {
	isNumeric := c.computeTextShare() < 0.5
	switch {
	case c.override.Separator != "":
		return optionList, nil
	case fieldType == dataset.CategoryField, fieldType == "" && c.prefersCategories && c.IsCoded() && (c.kind == measurement || c.kind == yesNo && !c.isYesNo()):
		return nominal, nil
	case fieldType == "" && c.kind != unusable:
		return c.kind, nil
	case fieldType == "" && isNumeric && (!c.IsCoded() || !c.prefersCategories), fieldType == dataset.OrderedField && isNumeric && c.kind != ordinal:
		return measurement, nil
	case fieldType == "":
		return nominal, nil
	case fieldType == dataset.OrderedField:
		return ordinal, nil
	case c.kind == tickBox || c.kind == optionList:
		return c.kind, nil
	case !c.IsTruncated && c.isYesNo() && (!c.IsFractional || c.Top <= 1 && !c.HasWideNumbers):
		return yesNo, nil
	case c.IsCoded() && len(c.answers)-slicex.Count(c.answers, isNonAnswer) <= 2:
		return ordinal, nil
	case !isNumeric && findCommonSeparator(table.ListTexts(c.answers)) != "":
		return optionList, nil
	}
	return unusable, fmt.Errorf(`column %s cannot be binary: it holds neither two values, nor probabilities from 0 to 1, nor lists of options; a codebook can name its "on" value`, display.Quote(c.Name))
}

// listTypes returns the types that an override could give the column.
func (c *column) listTypes() (types []dataset.FieldType) {
	if len(c.answers) == 0 && c.IsCoded() {
		return nil
	}
	if _, err := c.chooseKind(dataset.BinaryField); err == nil {
		types = append(types, dataset.BinaryField)
	}
	if c.IsCoded() && len(c.answers) > 2 {
		types = append(types, dataset.CategoryField)
	}
	if c.computeTextShare() < 0.5 || c.IsCoded() && len(c.answers) > 1 && len(c.answers) <= dataset.On {
		types = append(types, dataset.OrderedField)
	}
	return types
}

// describe fills in the type, levels and missing values of a learned column.
func (c *column) describe() (err error) {
	o := c.override
	e := &c.entry
	if o.On != "" && o.Group == "" && o.Type == "" {
		o.Type = dataset.BinaryField
	}
	// A stated "on" value makes any levels binary.
	if o.Type == dataset.BinaryField && (o.On != "" || o.Levels != nil) && o.Separator == "" && c.kind != tickBox && c.kind != yesNo {
		c.kind = nominal
	} else {
		c.kind, err = c.chooseKind(o.Type)
	}
	if err != nil {
		return err
	}
	e.Type = dataset.BinaryField
	e.Reason = string(c.kind)
	c.inferLevels()
	if o.Levels != nil {
		missingKeys := slicex.Map(o.Missing, lexicon.Key)
		e.Levels = slicex.Filter(o.Levels, func(level string) bool { return !slices.Contains(missingKeys, lexicon.Key(level)) })
		levelKeys := slicex.Map(e.Levels, lexicon.Key)
		c.missing = slicex.Filter(c.missing, func(level table.Level) bool {
			return slices.Contains(missingKeys, level.Key) || !slices.Contains(levelKeys, level.Key) && (lexicon.IsMissing(level.Text) || o.Missing == nil)
		})
		e.Reason = "as stated"
	}
	e.Missing = append([]string{}, table.ListTexts(c.missing)...)
	switch {
	case o.Type != "" && (o.Type != dataset.CategoryField || len(e.Levels) > 2) && (len(e.Levels) != 1 || o.Type == dataset.BinaryField):
		e.Type = o.Type
	case c.kind == measurement || c.kind == ordinal && len(e.Levels) > 2:
		e.Type = dataset.OrderedField
	case c.kind != optionList && len(e.Levels) > 2:
		e.Type = dataset.CategoryField
	}
	return c.completeEntry()
}

// inferLevels sets the levels of a learned column from its kind.
func (c *column) inferLevels() {
	e := &c.entry
	levels := slices.SortedFunc(slices.Values(c.answers), table.CompareKeys)
	switch c.kind {
	case measurement:
		c.markMissing(isNonAnswer)
		levels = nil
	case yesNo:
		c.markMissing(func(level table.Level) bool { return isNonAnswer(level) || level.Key == "none" })
		e.Levels = c.findTruthWords()
		return
	case tickBox:
		levels = []table.Level{{}, c.answers[0]}
	case optionList:
		e.Separator = cmp.Or(c.override.Separator, c.findSeparator(), findCommonSeparator(table.ListTexts(c.answers)), ",")
		levels = c.listOptions(e.Separator)
	case ordinal:
		levels = slices.DeleteFunc(levels, isNonAnswer)
		if scale := findScale(levels); scale != nil {
			levels = scale
		} else {
			e.Reason = "in alphabetical order"
		}
		keys := listKeys(levels)
		c.markMissing(func(level table.Level) bool { return !slices.Contains(keys, level.Key) })
	default:
		if len(levels) != 2 {
			break
		}
		e.Reason = "two values"
		if scale := findScale(levels); scale != nil {
			levels = scale
		} else if lexicon.Unselected.MatchString(levels[1].Key) && !levels[0].IsNumber {
			slices.Reverse(levels)
		}
	}
	e.Levels = table.ListTexts(levels)
}

// findTruthWords returns the column's first spellings of no and yes, 0 and 1 if it lacks either, or nil for probabilities.
func (c *column) findTruthWords() []string {
	words := make([]string, 2)
	for _, level := range slices.Backward(c.answers) {
		if isOn, ok := lexicon.ParseTruth(level.Key); isOn {
			words[1] = level.Text
		} else if ok {
			words[0] = level.Text
		}
	}
	switch {
	case c.IsFractional:
		return nil
	case slices.Contains(words, "") || words[0] == "0":
		return []string{"0", "1"}
	}
	return words
}

// completeEntry sets the "on" level and the group, and checks that the entry can be encoded.
func (c *column) completeEntry() error {
	e := &c.entry
	name := display.Quote(c.Name)
	e.Group = c.override.Group
	if e.Type == dataset.BinaryField && e.Separator == "" && len(e.Levels) == 1 {
		e.Levels = []string{"", e.Levels[0]}
	}
	keys := slicex.Map(e.Levels, lexicon.Key)
	onIndex := len(keys) - 1
	if c.override.On != "" {
		onIndex = slices.Index(keys, lexicon.Key(c.override.On))
	}
	hasOn := e.Group != "" || e.Type == dataset.BinaryField && e.Separator == "" && len(keys) > 0
	switch {
	case len(keys) == 0 && (c.kind != measurement && c.kind != yesNo || e.Group != ""):
		return fmt.Errorf("column %s holds nothing to learn", name)
	case len(keys) > table.MaxLevels || c.IsTruncated && len(keys) > 0 && e.Separator == "" || e.Type == dataset.OrderedField && len(keys) > dataset.On:
		return fmt.Errorf("column %s has too many different values to learn: leave it out, or learn its words with --text", name)
	case !slicex.AreDistinct(keys):
		return fmt.Errorf("the levels of column %s repeat: %s", name, display.List(e.Levels))
	case hasOn && (onIndex < 0 || e.Group != "" && c.override.On == ""):
		return fmt.Errorf(`the "on" value of column %s is %s, not one of its levels: %s`, name, display.Quote(c.override.On), display.List(e.Levels))
	case hasOn:
		e.On = e.Levels[onIndex]
	}
	return nil
}

// shareLevels applies what is known of one column's levels to the others that have the same ones.
func (in *inference) shareLevels(plan *Plan) {
	const minSharingColumns = 3
	const maxScales = 100
	var scales []*column
	partners := map[string][]string{} // the other level of each two-level column that has a key
	var unordered []*column
	for _, c := range in.selectByRole(codebook.Learned) {
		switch e := c.entry; {
		case e.Type == dataset.OrderedField && e.Levels != nil && e.Group == "" && c.HasText && e.Reason != "in alphabetical order":
			if len(scales) < maxScales && !slices.ContainsFunc(scales, func(other *column) bool { return slices.Equal(other.entry.Levels, e.Levels) }) {
				scales = append(scales, c)
			}
		case c.HasText && c.override.Levels == nil && c.override.On == "" && (c.kind == nominal && c.override.Type == "" || c.kind == ordinal):
			unordered = append(unordered, c)
			for i := 0; len(e.Levels) == 2 && i < 2; i++ {
				partners[e.Levels[i]] = append(partners[e.Levels[i]], e.Levels[1-i])
			}
		}
	}
	sharers := map[string][]string{}
	for _, c := range unordered {
		e := &c.entry
		if slices.ContainsFunc(scales, c.adoptScale) {
			continue
		}
		// One level that many columns pair with different others, like "Not selected", means off.
		if len(e.Levels) == 2 && len(slicex.Unique(partners[e.Levels[1]])) >= minSharingColumns && len(slicex.Unique(partners[e.Levels[0]])) == 1 {
			slices.Reverse(e.Levels)
			e.On = e.Levels[1]
		}
		if e.Type == dataset.CategoryField {
			key := strings.Join(e.Levels, "|")
			sharers[key] = append(sharers[key], c.Name)
			if len(sharers[key]) == minSharingColumns {
				plan.Notes.Add("Several columns share the levels %s. If these have an order, state it for one of the columns in a codebook.", display.List(e.Levels))
			}
		}
	}
}

// adoptScale gives the column the order and the missing values of another, if that has all its answers.
func (c *column) adoptScale(other *column) bool {
	scale := slicex.Map(other.entry.Levels, lexicon.Key)
	missing := slicex.Map(other.entry.Missing, lexicon.Key)
	points, rest := slicex.Partition(c.answers, func(level table.Level) bool { return slices.Contains(scale, level.Key) })
	if len(points) < 2 || !slicex.All(rest, func(level table.Level) bool { return slices.Contains(missing, level.Key) || isNonAnswer(level) }) {
		return false
	}
	slices.SortFunc(points, func(a, b table.Level) int { return slices.Index(scale, a.Key) - slices.Index(scale, b.Key) })
	e := &c.entry
	e.Levels = table.ListTexts(points)
	e.Missing = append(e.Missing, table.ListTexts(rest)...)
	e.Reason = "the scale of " + display.Quote(other.Name)
	e.Type = dataset.OrderedField
	e.On = ""
	if len(points) == 2 && c.override.Type != dataset.OrderedField {
		e.Type = dataset.BinaryField
		e.On = e.Levels[1]
	}
	return true
}
