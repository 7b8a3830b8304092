package words

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/zoomio/stopwords"
	"golang.org/x/text/unicode/norm"

	"example.com/fabialab/dataset"
)

// A Language is a code such as "es". The empty one is English.
type Language string

type language struct {
	name, stopWords string
	// respell makes one word of what the language writes in several ways.
	respell func(folded string) string
}

var languages = map[Language]language{
	"":   {name: "English", stopWords: english},
	"ar": {name: "Arabic", stopWords: stopwords.StopWordsAr},
	"de": {name: "German", stopWords: stopwords.StopWordsDe},
	"el": {"Greek", greek, normalizeGreek},
	"es": {name: "Spanish", stopWords: stopwords.StopWordsEs},
	"fr": {"French", stopwords.StopWordsFr, dropElisions},
	"he": {name: "Hebrew", stopWords: stopwords.StopWordsHe},
	"hi": {name: "Hindi", stopWords: stopwords.StopWordsHi},
	"it": {"Italian", italian, dropElisions},
	"ja": {name: "Japanese", stopWords: stopwords.StopWordsJa},
	"ko": {name: "Korean", stopWords: stopwords.StopWordsKo},
	"nl": {name: "Dutch", stopWords: dutch},
	"pl": {name: "Polish", stopWords: polish},
	"pt": {name: "Portuguese", stopWords: portuguese},
	"ru": {name: "Russian", stopWords: stopwords.StopWordsRu},
	"sv": {name: "Swedish", stopWords: swedish},
	"tr": {name: "Turkish", stopWords: turkish},
	"zh": {name: "Chinese", stopWords: stopwords.StopWordsZh},
}

var stopWords = sync.OnceValue(func() map[Language]map[string]bool {
	sets := map[Language]map[string]bool{}
	for code, language := range languages {
		sets[code] = map[string]bool{}
		for word := range strings.FieldsSeq(code.Respell(Fold(language.stopWords))) {
			sets[code][word] = true
		}
	}
	return sets
})

// scripts names the languages that their script identifies. Kana come before the Han that Japanese also uses.
var scripts = []struct {
	language Language
	letters  *unicode.RangeTable
}{
	{"el", unicode.Greek}, {"ja", unicode.Hiragana}, {"zh", unicode.Han}, {"ko", unicode.Hangul},
	{"ru", unicode.Cyrillic}, {"ar", unicode.Arabic}, {"he", unicode.Hebrew}, {"hi", unicode.Devanagari},
}

// Detect returns the language of a sample of text: by its script, or by whose stop words
// it uses most. In doubt, as with lists of keywords, it is English.
func Detect(sample string) Language {
	counts := map[string]int{}
	total := 0
	for word := range In(sample) {
		counts[word]++
		total++
	}
	countMatches := func(test func(word string) bool) (occurrences, distinctCount int) {
		for word, count := range counts {
			if test(word) {
				occurrences += count
				distinctCount++
			}
		}
		return occurrences, distinctCount
	}
	for _, script := range scripts {
		inScript := func(r rune) bool { return unicode.Is(script.letters, r) }
		if occurrences, _ := countMatches(func(word string) bool { return strings.ContainsFunc(word, inScript) }); 3*occurrences > total {
			return script.language
		}
	}
	best := Language("")
	maxOccurrences, _ := countMatches(IsStopWord)
	for _, code := range slices.Sorted(maps.Keys(languages)) {
		if occurrences, distinctCount := countMatches(code.IsStopWord); occurrences > maxOccurrences && distinctCount >= 3 && 6*occurrences >= total {
			best = code
			maxOccurrences = occurrences
		}
	}
	return best
}

// String returns the language's English name.
func (l Language) String() string { return languages[l].name }

// IsStopWord reports whether a folded word is grammar that says nothing of a topic.
func (l Language) IsStopWord(word string) bool { return stopWords()[l][word] }

// IsStopWord is Language.IsStopWord for English.
func IsStopWord(word string) bool { return Language("").IsStopWord(word) }

// Row is Vocabulary.Row for a text in the language.
func (l Language) Row(vocabulary Vocabulary, text string) (row dataset.Row, unknown []string) {
	row, unknown = vocabulary.Row(l.Respell(text))
	return row, slices.DeleteFunc(unknown, l.IsStopWord)
}

// Respell prepares a text for In, where the language writes one word in several ways.
func (l Language) Respell(text string) string {
	if respell := languages[l].respell; respell != nil {
		return respell(Fold(text))
	}
	return text
}

var (
	// A capital sigma folds to σ even at the end of a word. Old Greek turns an acute accent grave within a sentence.
	lastSigma = regexp.MustCompile(`σ($|[^\pL\pM])`)
	elision   = regexp.MustCompile(`(^|[^\pL])([cdjlmnst]|qu|un|jusqu|lorsqu|puisqu|all|dall|dell|nell|sull|quell|quest)'`)
)

func normalizeGreek(text string) string {
	text = norm.NFC.String(strings.ReplaceAll(norm.NFD.String(text), "\u0300", "\u0301"))
	return lastSigma.ReplaceAllString(text, "ς$1")
}

func dropElisions(text string) string { return elision.ReplaceAllString(text, "$1") }
