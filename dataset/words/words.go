// Package words turns text into word counts.
package words

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/fabialab/dataset"
)

// maxWordBytes keeps encoded attachments and the like out of a vocabulary.
const maxWordBytes = 64

// Fold returns the form in which words are compared: lower case, with accents composed,
// ligatures opened and apostrophes straight.
func Fold(text string) string {
	return strings.ToLower(strings.ReplaceAll(norm.NFKC.String(text), "’", "'"))
}

// In yields the folded words of a text. A word is a letter and at least one more letter, mark or
// digit, in any script. Apostrophes may stand inside it, and a final 's is dropped. Chinese,
// Japanese and Thai, which leave no spaces, give each pair of neighbouring characters.
func In(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for run := range strings.FieldsFuncSeq(Fold(text), isSeparator) {
			for run != "" {
				first, _ := utf8.DecodeRuneInString(run)
				joined := isUnspacedScript(first)
				end := strings.IndexFunc(run, func(r rune) bool { return isUnspacedScript(r) != joined })
				if end < 0 {
					end = len(run)
				}
				if joined && !yieldPairs(run[:end], yield) || !joined && !yieldWord(run[:end], yield) {
					return
				}
				run = run[end:]
			}
		}
	}
}

func isSeparator(r rune) bool {
	if r < utf8.RuneSelf {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '\''
	}
	return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
}

func isUnspacedScript(r rune) bool {
	return r >= 'ก' && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}

func yieldWord(run string, yield func(string) bool) bool {
	word := strings.TrimSuffix(strings.Trim(run, "'"), "'s")
	first, size := utf8.DecodeRuneInString(word)
	if !unicode.IsLetter(first) || size == len(word) || len(word) > maxWordBytes {
		return true
	}
	return yield(word)
}

func yieldPairs(run string, yield func(string) bool) bool {
	for {
		_, first := utf8.DecodeRuneInString(run)
		_, second := utf8.DecodeRuneInString(run[first:])
		if !yield(run[:first+second]) {
			return false
		}
		if first+second == len(run) {
			return true
		}
		run = run[first:]
	}
}

// A Vocabulary maps folded words to their columns.
type Vocabulary map[string]uint16

// NewVocabulary indexes the names of a schema. Of names that fold alike, the first counts.
func NewVocabulary(names []string) Vocabulary {
	vocabulary := make(Vocabulary, len(names))
	for column, name := range slices.Backward(names) {
		vocabulary[Fold(name)] = uint16(column)
	}
	return vocabulary
}

// Row counts the words of a text. It also returns each occurrence of a word that is
// neither in the vocabulary nor an English stop word.
func (v Vocabulary) Row(text string) (row dataset.Row, unknown []string) {
	var columns []uint16
	for word := range In(text) {
		if column, ok := v[word]; ok {
			columns = append(columns, column)
		} else if !IsStopWord(word) {
			unknown = append(unknown, word)
		}
	}
	slices.Sort(columns)
	for _, column := range columns {
		if last := len(row) - 1; last < 0 || row[last].Column != column {
			row = append(row, dataset.Cell{Column: column, Value: 1})
		} else if row[last].Value < math.MaxUint16 {
			row[last].Value++
		}
	}
	return row, unknown
}

// A Census finds the words that occur in the most documents. Its zero value is ready for use.
type Census struct {
	words     map[string]*wordCount
	documents int
}

type wordCount struct{ documents, lastDocument int }

// maxCensusWords bounds a census's memory. Beyond it the rarest words are evicted.
const maxCensusWords = 1 << 20

// Add counts one document.
func (c *Census) Add(text string) {
	if c.words == nil {
		c.words = map[string]*wordCount{}
	}
	c.documents++
	for word := range In(text) {
		seen := c.words[word]
		if seen == nil {
			c.evictRareWords()
			seen = &wordCount{}
			c.words[strings.Clone(word)] = seen
		}
		if seen.lastDocument != c.documents {
			seen.documents++
			seen.lastDocument = c.documents
		}
	}
}

func (c *Census) evictRareWords() {
	if len(c.words) < maxCensusWords {
		return
	}
	for floor := 1; len(c.words) > maxCensusWords/2; floor *= 2 {
		maps.DeleteFunc(c.words, func(_ string, seen *wordCount) bool { return seen.documents <= floor })
	}
}

// Top returns up to limit words, most frequent first, without those for which skip is true.
func (c *Census) Top(limit int, skip func(word string) bool) []string {
	top := slices.DeleteFunc(slices.Collect(maps.Keys(c.words)), skip)
	slices.SortFunc(top, func(a, b string) int {
		return cmp.Or(cmp.Compare(c.words[b].documents, c.words[a].documents), cmp.Compare(a, b))
	})
	return slices.Clone(top[:min(limit, len(top))])
}
