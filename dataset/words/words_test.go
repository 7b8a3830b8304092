package words_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset/words"
)

func TestWordsOfAnyScript(t *testing.T) {
	for text, expected := range map[string]string{
		"'Tis the Nation’s well-being, isn't it?": "tis the nation well being isn't it",
		"CAFE\u0301 café ﬁn":                      "café café fin",
		"a 1999 3rd mp3 '' x's":                   "mp3",
		"Привет, МИР! हिन्दी 한국어":                 "привет мир हिन्दी 한국어",
		"東京都のgo言語。茶":                              "東京 京都 都の go 言語 茶",
		strings.Repeat("x", 100) + " \xff ok":     "ok",
	} {
		if got := strings.Join(slices.Collect(words.In(text)), " "); got != expected {
			t.Errorf("%q gives %q, expected %q", text, got, expected)
		}
	}
}

func TestCensusCountsDocumentsNotOccurrences(t *testing.T) {
	var census words.Census
	for _, text := range []string{"the spam spam spam tea", "the tea cake", "the cake tea"} {
		census.Add(text)
	}
	if got := census.Top(2, words.IsStopWord); !slices.Equal(got, []string{"tea", "cake"}) {
		t.Errorf("got %v", got)
	}
}

func ExampleVocabulary_Row() {
	vocabulary := words.NewVocabulary([]string{"peace", "war", "trade"})
	fmt.Println(vocabulary.Row("Trade, not war: trade and tariffs."))
	// Output: [{1 1} {2 2}] [tariffs]
}
