package infer

import (
	"cmp"
	"math"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/table"
)

const reasonPersonal = "personal data"

var (
	// qualtricsExtra matches what Qualtrics adds to a question: its timing, display order, score group, and the text under "Other".
	qualtricsExtra = regexp.MustCompile(`_(First Click|Last Click|Page Submit|Click Count|DO(_\w+)?|NPS_GROUP|\d+_TEXT)$`)
	phoneNumber    = regexp.MustCompile(`^\+?([ ()./-]{0,2}\d){9,15}$`)
	longDigitRun   = regexp.MustCompile(`\d([ ()./-]{0,2}\d){4}`)
	fullName       = regexp.MustCompile(`^\p{Lu}\p{Ll}[\pL\d'.-]*(,? \p{Lu}[\pL\d'.-]*){1,3}$`)
)

func isExportSignature(name string) bool {
	return lexicon.ExportSignature.MatchString(lexicon.JoinName(name))
}

// inferRoles sets aside ids, labels and the columns that cannot be data in a table of any form.
func (in *inference) inferRoles() {
	hasPixelNames := in.hasPixelNames()
	isExport := !in.IsHeaderless && slices.ContainsFunc(listNames(in.columns), isExportSignature)
	var excluded []*column
	for _, c := range in.columns {
		reason := c.entry.Reason
		switch {
		case !c.isFree() || hasPixelNames && lexicon.PixelName.MatchString(c.splitName):
			continue
		case c.isPersonal():
			reason = reasonPersonal
		case isExport && (isExportSignature(c.Name) || lexicon.ExportMetadata.MatchString(lexicon.JoinName(c.Name)) || qualtricsExtra.MatchString(c.Name)):
			reason = "about the response"
		case lexicon.LabelName.MatchString(c.splitName) || in.mayBeID(c) || hasPixelNames:
			reason = cmp.Or(reason, "named like an id or a label")
		// An empty or constant column may be a pixel, or a field in a short test file.
		case c.kind != unusable, reason == reasonEmpty && in.mayBePictures(), reason != reasonEmpty && !c.HasText,
			in.request.Like != nil && (reason == reasonEmpty || reason == reasonConstant):
			continue
		}
		c.setRole(codebook.Ignored, reason)
		excluded = append(excluded, c)
	}
	labelIndex := slices.IndexFunc(excluded, func(c *column) bool {
		return c.entry.Reason != reasonPersonal && (lexicon.LabelName.MatchString(c.splitName) || hasPixelNames && c.kind != unusable && !in.mayBeID(c))
	})
	if labelIndex >= 0 && len(in.selectByRole(codebook.Label)) == 0 {
		excluded[labelIndex].setRole(codebook.Label, "named like a label")
	}
	candidates := slicex.Filter(excluded, func(c *column) bool { return c.entry.Role == codebook.Ignored && in.mayBeID(c) })
	if len(candidates) > 0 && len(in.selectByRole(codebook.ID)) == 0 {
		slices.MinFunc(candidates, func(a, b *column) int { return a.rankID(in.RowCount) - b.rankID(in.RowCount) }).setRole(codebook.ID, "names the rows")
	}
}

// rankID is lowest for the likeliest id: a column that seldom repeats, and then by its name.
func (c *column) rankID(rowCount int) int {
	const unnamedRank = 5
	rank := cmp.Or(lexicon.RankIDName(c.splitName), unnamedRank)
	if c.IsCoded() && 2*len(c.answers) <= rowCount {
		rank += unnamedRank
	}
	return rank
}

// isPersonal reports whether a column's values can identify a person, even if they repeat.
func (c *column) isPersonal() bool {
	if c.IsFractional && !c.HasText || !c.HasText && !c.HasWideNumbers {
		return false
	}
	hasManyLevels := len(c.answers) > maxSmallCardinality
	if !c.HasText {
		low := c.Extremes[min(len(c.Extremes)-1, len(c.missing))]
		hasFixedLength := math.Floor(math.Log10(low)) == math.Floor(math.Log10(c.Extremes[len(c.Extremes)-1]))
		isRound := c.computeShare(func(level table.Level) bool { return strings.HasSuffix(level.Key, "00") }) > 0.5
		return low >= 1e4 && lexicon.PersonNumber.MatchString(c.splitName) || low >= 1e6 && hasFixedLength && hasManyLevels && !isRound && c.entry.Reason != reasonDates
	}
	isMostly := func(predicate func(string) bool) bool {
		sample := c.answers[:min(len(c.answers), 100)]
		return 2*slicex.Count(sample, func(level table.Level) bool { return predicate(level.Text) }) > len(sample)
	}
	isDiverse := hasManyLevels || 2*len(c.answers) > c.SampledCount
	switch {
	case isMostly(isEmailAddress), c.entry.Reason != reasonDates && c.kind != measurement && isMostly(phoneNumber.MatchString):
		return true
	case c.kind == ordinal || c.kind == yesNo || c.kind == tickBox || len(c.answers) <= 2:
		return false
	case lexicon.PersonNumber.MatchString(c.splitName) && isMostly(longDigitRun.MatchString):
		return true
	}
	return c.kind != measurement && lexicon.PersonName.MatchString(c.splitName) && (isDiverse || strings.Count(c.splitName, " ") < 2) ||
		hasManyLevels && 20*len(c.answers) > c.SampledCount && c.computeShare(func(level table.Level) bool { return fullName.MatchString(level.Text) }) > 0.85
}

func isEmailAddress(text string) bool {
	_, err := mail.ParseAddress(text)
	return err == nil
}

// mayBeID goes by a column's name, and for the first column by its cells.
func (in *inference) mayBeID(c *column) bool {
	if lexicon.RankIDName(c.splitName) > 0 {
		// A flag may be named like has_id, and a counted word may be "name".
		isFlag := c.isYesNo() && c.Top <= 1 && !c.IsTruncated
		return in.RowCount <= 2 || !isFlag && c.kind != ordinal && (c.HasText || 2*c.NonzeroCount > in.RowCount)
	}
	levelCount := len(c.answers)
	if lexicon.Person.MatchString(c.splitName) && !c.IsFractional && levelCount > maxSmallCardinality && (!c.HasText || 10*levelCount > c.SampledCount) {
		return true
	}
	isUniqueDates := c.HasText && c.holdsDates() && (c.IsTruncated || 2*levelCount > in.RowCount)
	return c.index == 0 && (c.kind == unusable && c.HasText && c.isHighCardinality(in.RowCount) && c.computeMeanWords() < minDocumentWords && !c.holdsDates() || isUniqueDates || in.isSerial(c))
}

// isSerial reports whether a column is whole numbers that differ in every row. Under a name of its
// own it is a measurement, unless they ascend with few gaps or are many of one length.
func (in *inference) isSerial(c *column) bool {
	const minFixedLengthRows = 30
	if in.RowCount < 3 || c.Texts == nil || c.DeclaredLevels != nil || c.IsFractional || c.HasText || c.MissingCount > 0 || !c.IsTruncated && len(c.Levels) < in.RowCount {
		return false
	}
	texts := slicex.Filter(c.Texts, func(text string) bool { return text != "" })
	numbers := slicex.Map(texts, func(text string) float64 {
		number, _ := lexicon.ParseNumber(text)
		return number
	})
	if !slicex.AreDistinct(numbers) {
		return false
	}
	span := slices.Max(numbers) - slices.Min(numbers)
	isSorted := slices.IsSorted(numbers)
	isPermutation := span == float64(len(numbers)-1) && (isSorted || len(numbers) >= minFixedLengthRows && slices.Min(numbers) <= 1)
	hasFixedLength := len(numbers) >= minFixedLengthRows && len(texts[0]) >= 4 && slicex.All(texts, func(text string) bool { return len(text) == len(texts[0]) })
	return isPermutation || c.HasWideNumbers && len(numbers) >= minDistinctRows && (isSorted && span <= 10*float64(len(numbers)) || in.IsHeaderless || hasFixedLength)
}

// findWeightColumns finds a column that counts the respondents with each pattern, and sets aside sampling weights.
func (in *inference) findWeightColumns() {
	for _, c := range in.columns {
		if !c.isFree() || c.kind != measurement || c.HasText || len(c.Extremes) == 0 || c.Extremes[0] < 0 {
			continue
		}
		mean := c.Sum / float64(in.RowCount-c.MissingCount)
		switch {
		case !c.IsFractional && c.MissingCount == 0 && c.Extremes[len(c.Extremes)-1] > 7 && lexicon.FrequencyName.MatchString(c.splitName) && in.holdsPatterns(c):
			c.setRole(codebook.Frequency, "counts the distinct patterns of the other columns")
		case lexicon.SurveyWeightName.MatchString(c.splitName), c.IsFractional && mean > 0.75 && mean < 1.25 && lexicon.WeightName.MatchString(c.splitName):
			c.setRole(codebook.Ignored, "a sampling weight")
		}
	}
}

// holdsPatterns reports whether the learned columns other than c differ in every row, although chance would repeat some.
func (in *inference) holdsPatterns(c *column) bool {
	others := slicex.Filter(in.selectByRole(codebook.Learned), func(other *column) bool { return other != c })
	patterns := make([]string, len(in.Head))
	patternCount := 1.0
	for _, other := range others {
		patternCount *= float64(len(other.answers))
		for i, record := range in.Head {
			patterns[i] += record.Cells[other.index] + "\n"
		}
	}
	return !in.request.CountsRowsOnce && len(in.selectByRole(codebook.Frequency)) == 0 && len(others) > 1 && len(patterns) > 0 &&
		slicex.All(others, func(other *column) bool { return other.IsCoded() && 2*len(other.answers) <= in.RowCount }) &&
		patternCount <= math.Pow(float64(in.RowCount), 3) && slicex.AreDistinct(patterns)
}
