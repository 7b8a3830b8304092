package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/words"
)

const (
	vocabularySize = 2000
	passageWords   = 150
	testEvery      = 10 // speeches
)

var (
	sentenceEnd = regexp.MustCompile(`[a-z]{3}[.?!]["”]?$`)
	// Transcripts note the audience's reactions.
	reaction = regexp.MustCompile(`(?i)[(\[][^()\[\]]{0,20}(applause|laughter)[^()\[\]]{0,20}[)\]]`)
)

type passage struct {
	text, id, year string
	isTest         bool
}

// loadSpeeches cuts the addresses into passages. Whole speeches are held out, and only
// the others choose the vocabulary.
func loadSpeeches(directory string) (train, test *dataset.Set, err error) {
	passages, err := readPassages(directory)
	if err != nil {
		return nil, nil, err
	}
	var census words.Census
	for _, p := range passages {
		if !p.isTest {
			census.Add(p.text)
		}
	}
	names := census.Top(vocabularySize, words.IsStopWord)
	schema := dataset.Schema{Kind: dataset.Counts, Columns: len(names), Names: names}
	train = &dataset.Set{Schema: schema}
	test = &dataset.Set{Schema: schema}
	vocabulary := words.NewVocabulary(names)

	// Shuffled, so that the first passages are a fair sample of all years.
	rand.New(rand.NewPCG(1790, 2021)).Shuffle(len(passages), func(i, j int) {
		passages[i], passages[j] = passages[j], passages[i]
	})
	for _, p := range passages {
		set := train
		if p.isTest {
			set = test
		}
		if row, _ := vocabulary.Row(p.text); len(row) > 0 {
			set.Rows = append(set.Rows, row)
			set.IDs = append(set.IDs, p.id)
			set.Labels = append(set.Labels, p.year)
		}
	}
	return train, test, nil
}

func readPassages(directory string) ([]passage, error) {
	paths, err := filepath.Glob(filepath.Join(directory, "[12]*_*_*.txt"))
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no speeches named like 1790_george_washington_n.txt", directory)
	}
	var passages []passage
	for speech, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		name := strings.Split(filepath.Base(path), "_")
		year := name[0]
		surname := name[len(name)-2]
		for i, part := range splitPassages(reaction.ReplaceAllString(string(text), " ")) {
			id := fmt.Sprintf("%s %s%s, passage %d", year, strings.ToUpper(surname[:1]), surname[1:], i+1)
			passages = append(passages, passage{part, id, year, speech%testEvery == testEvery/2})
		}
	}
	return passages, nil
}

// splitPassages ends a passage at the first end of a sentence after passageWords words.
// A short remainder joins the last passage.
func splitPassages(text string) (passages []string) {
	for rest := strings.Fields(text); len(rest) > 0; {
		end := len(rest)
		if end > passageWords {
			if at := slices.IndexFunc(rest[passageWords:], sentenceEnd.MatchString); at >= 0 {
				end = passageWords + at + 1
			}
		}
		if len(rest)-end < passageWords/2 {
			end = len(rest)
		}
		passages = append(passages, strings.Join(rest[:end], " "))
		rest = rest[end:]
	}
	return passages
}
