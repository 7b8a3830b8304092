// Package lexicon classifies the texts of cells and column names. Its word lists are in words.txt and scales.txt.
package lexicon

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"example.com/fabialab/dataset/words"
)

//go:embed words.txt
var wordLists string

// loadLines returns the lines of the list with the given name.
func loadLines(name string) []string {
	_, rest, _ := strings.Cut(wordLists, "\n["+name+"]\n")
	lines := strings.Split(rest, "\n")
	return lines[:slices.IndexFunc(lines, func(line string) bool { return line == "" || line[0] == '[' })]
}

func loadWords(name string) []string { return strings.Split(strings.Join(loadLines(name), "|"), "|") }

func loadPattern(name string) *regexp.Regexp {
	return regexp.MustCompile("^(?:" + strings.Join(loadLines(name), "|") + ")$")
}

// The patterns that match a cell's Key, and those that match the result of SplitName or JoinName.
var (
	Unselected = loadPattern("unselected")
	RegionCode = loadPattern("region-code")
	Total      = loadPattern("total")
	Statistic  = loadPattern("statistic")
	SummaryRow = loadPattern("summary-row")

	ListQuestion     = loadPattern("category-list-question")
	PersonName       = loadPattern("person-name")
	PersonNumber     = loadPattern("person-number")
	Person           = loadPattern("person")
	LabelName        = loadPattern("label")
	FrequencyName    = loadPattern("frequency")
	WeightName       = loadPattern("weight")
	SurveyWeightName = loadPattern("survey-weight")
	NominalName      = loadPattern("nominal")
	DateName         = loadPattern("date")
	DocumentName     = loadPattern("document")
	PixelName        = loadPattern("pixel")
	NumberedName     = loadPattern("numbered")

	ExportSignature = loadPattern("export-signature")
	ExportMetadata  = loadPattern("export-metadata")
	OrderName       = loadPattern("order")
	CustomerName    = loadPattern("customer")
	ItemName        = loadPattern("item-name")
	ItemCode        = loadPattern("item-code")
)

var (
	missingWords = loadWords("missing")
	trueWords    = loadWords("true")
	falseWords   = loadWords("false")
	tickMarks    = loadWords("tick")
	nonAnswer    = loadPattern("non-answer")
	idNames      = []*regexp.Regexp{loadPattern("id-1"), loadPattern("id-2"), loadPattern("id-3"), loadPattern("id-4")}

	camelCaseBoundary = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	nameSeparators    = regexp.MustCompile(`[^\pL\pM\d#]+`)
)

// SplitName returns the words of a column name in lower case, separated by single spaces.
func SplitName(name string) string {
	return strings.TrimSpace(nameSeparators.ReplaceAllString(words.Fold(camelCaseBoundary.ReplaceAllString(name, "$1 $2")), " "))
}

// JoinName returns SplitName without the spaces.
func JoinName(name string) string { return strings.ReplaceAll(SplitName(name), " ", "") }

// RankIDName returns 1 to 4 for a split name that denotes an id, the likeliest first, and otherwise 0.
func RankIDName(splitName string) int {
	return 1 + slices.IndexFunc(idNames, func(pattern *regexp.Regexp) bool { return pattern.MatchString(splitName) })
}

// Fold returns the form in which names are compared.
// It drops the apostrophe that escapes a formula in a spreadsheet.
func Fold(text string) string {
	if len(text) > 1 && text[0] == '\'' && strings.ContainsAny(text[1:2], "=+-@") {
		text = text[1:]
	}
	return strings.Join(strings.Fields(words.Fold(text)), " ")
}

// Key returns the form in which levels are compared: a canonical number, or the folded text without a final full stop.
func Key(text string) string {
	key := Fold(text)
	if number, ok := ParseNumber(key); ok {
		return FormatNumber(number)
	}
	if len(key) < 3 {
		return key
	}
	return strings.TrimSuffix(key, ".")
}

// IsMissing reports whether a trimmed cell is blank or a standard word for a missing value.
func IsMissing(cell string) bool {
	return len(cell) < 8 && slices.Contains(missingWords, strings.ToLower(cell))
}

// IsNonAnswer reports whether a key is like "don't know" or "9. don't know", which has no rank on a scale.
func IsNonAnswer(key string) bool {
	key = strings.TrimLeft(key, "0123456789-.:=() ")
	return key >= "a" && nonAnswer.MatchString(key)
}

// IsTruthWord reports whether a key is a whole word for yes or no.
func IsTruthWord(key string) bool {
	return slices.Contains(trueWords, key) || slices.Contains(falseWords, key)
}

// IsTickMark reports whether a key is a mark that tick boxes leave.
func IsTickMark(key string) bool { return slices.Contains(tickMarks, key) }

// ParseTruth returns the meaning of a key that is a word, letter, number or mark for yes or no.
func ParseTruth(key string) (isOn, ok bool) {
	isOn = key == "t" || IsTickMark(key) || slices.Contains(trueWords, key)
	return isOn, isOn || key == "0" || key == "-1" || key == "n" || key == "f" || slices.Contains(falseWords, key)
}

// IsValue reports whether a trimmed cell is a number, or a word for yes or no.
func IsValue(cell string) bool {
	_, isNumber := ParseNumber(cell)
	return isNumber || IsTruthWord(strings.ToLower(cell))
}

// IsText reports whether a trimmed cell is neither a value nor missing.
func IsText(cell string) bool { return !IsValue(cell) && !IsMissing(cell) }

// CountWords counts the words of a cell, also in scripts without spaces.
func CountWords(cell string) (count int) {
	for range words.In(cell) {
		count++
	}
	return max(count, len(strings.Fields(cell)))
}

// SplitList returns the trimmed, non-empty parts of a cell.
func SplitList(cell, separator string) (parts []string) {
	for part := range strings.SplitSeq(cell, separator) {
		if trimmed := strings.TrimSpace(part); trimmed != "" {
			parts = append(parts, trimmed)
		}
	}
	return parts
}
