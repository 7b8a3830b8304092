package encode

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/dataset/words"
	"example.com/fabialab/internal/prose"
)

const (
	maxCount = dataset.Missing - 1
	// reducedWords is how many words or items remain of a vocabulary that exceeds the limit on columns.
	reducedWords = 10_000
	// maxSparseFields is the most features that are taken for a table unless it is asked for. More are words.
	maxSparseFields = 1000
)

// These end a pass over a file that has to be read in another way.
var (
	errNotCount     = errors.New("use plain counts, not weights such as tf-idf")
	errWordZero     = errors.New("word 0 occurs, but the words are numbered from 1")
	errTooManyWords = errors.New("there are too many words")
)

// A SparseEncoder maps the numbered words of a file to columns.
type SparseEncoder struct {
	Encoder
	format.Sparse
	// Names is the file's vocabulary, if known.
	Names []string
	// columns maps the file's words, counted from 0. If it is nil, each word is its own column.
	columns map[int]uint16
	// keptWords holds the most frequent words, if the vocabulary was reduced.
	keptWords []int
	// usedColumnCount is one more than the highest column seen.
	usedColumnCount                   int
	matchesBySpelling, hasCountAbove1 bool
}

// NewSparseEncoder reads the vocabulary, and maps the file's words to
// those of e.Like: by spelling if both have a vocabulary, and otherwise by number.
func (e Encoder) NewSparseEncoder(sparse format.Sparse) (*SparseEncoder, error) {
	names, err := e.readVocabulary()
	s := &SparseEncoder{Encoder: e, Sparse: sparse, Names: names}
	s.WordCount = len(names)
	switch like := e.Like; {
	case like == nil || like.Kind != dataset.Counts:
	case len(names) > 0 && len(like.Names) > 0 && !slices.Equal(names, like.Names):
		s.columns = map[int]uint16{}
		s.matchesBySpelling = true
		known := words.NewVocabulary(like.Names)
		for word, name := range names {
			if column, ok := known[words.Fold(name)]; ok {
				s.columns[word] = column
			}
		}
	case len(like.WordNumbers) > 0 && len(names) != like.Columns:
		s.keepWords(like.WordNumbers)
	case len(like.Names) > 0:
		s.WordCount = like.Columns
	}
	if err == nil && sparse.WordCount > 0 && s.WordCount > 0 && s.WordCount != sparse.WordCount {
		err = fmt.Errorf("the file has %s, but the vocabulary has %s", prose.FormatPlural(sparse.WordCount, "word"), prose.FormatCount(s.WordCount))
	}
	s.WordCount = cmp.Or(s.WordCount, sparse.WordCount)
	return s, err
}

func (s *SparseEncoder) keepWords(kept []int) {
	s.columns = map[int]uint16{}
	for column, word := range kept {
		s.columns[word] = uint16(column)
	}
}

// EncodeCounts returns word counts, starting again whenever an assumption about the file fails. If
// mayBeTable is set and the values are few features that are all 1 or no counts, it returns isTable instead.
func (s *SparseEncoder) EncodeCounts(mayBeTable bool) (result Result, isTable bool, err error) {
	builder := s.newCorpusBuilder()
	defer builder.discard()
	switch err := s.scanCounts(builder); {
	case err == nil && mayBeTable && !s.hasCountAbove1 && s.keptWords == nil && s.usedColumnCount > 0 && max(s.WordCount, s.usedColumnCount) <= maxSparseFields:
		s.Notes.Add("Every value is 1, so the features are binary columns; --as counts reads them as words.")
		return result, true, nil
	case err == nil:
		result, err = builder.finish(s.buildSchema())
		return result, false, err
	case errors.Is(err, errNotCount) && mayBeTable:
		if columnCount, err := s.countFeatures(); err != nil || columnCount <= maxSparseFields {
			return result, true, err
		}
		return result, false, err
	case errors.Is(err, errWordZero):
		s.FirstNumber = 0
	case errors.Is(err, errTooManyWords):
		if err := s.reduceVocabulary(); err != nil {
			return result, false, err
		}
	default:
		return result, false, err
	}
	builder.discard()
	return s.EncodeCounts(mayBeTable)
}

// findWord returns the index of a term's word in the file's vocabulary.
func (s *SparseEncoder) findWord(term format.Term) (int, error) {
	word := term.Number - s.FirstNumber
	switch {
	case word < 0 && (s.Like == nil || s.matchesBySpelling): // otherwise the training data's numbering holds, and lacks the word
		return 0, errWordZero
	case s.WordCount > 0 && word >= s.WordCount:
		return 0, fmt.Errorf("word %d is beyond the vocabulary of %s", term.Number, prose.FormatPlural(s.WordCount, "word"))
	case word >= format.MaxWords:
		return 0, source.Check(word+1, format.MaxWords, "words")
	}
	return word, nil
}

func (s *SparseEncoder) scanCounts(builder *corpusBuilder) error {
	var row dataset.Row
	maxColumns := cmp.Or(s.MaxWords, s.Reader.Limits.Columns)
	if s.Like != nil {
		maxColumns = s.Like.Columns
	}
	return s.Scan(func(label string, terms []format.Term) error {
		row = row[:0]
		for _, term := range terms {
			word, err := s.findWord(term)
			if err != nil {
				return err
			} else if !isCount(term.Value) {
				return fmt.Errorf("the count %q is not a whole number from 0 to %s: %w", dataset.FormatNumber(term.Value), prose.FormatCount(maxCount), errNotCount)
			}
			s.hasCountAbove1 = s.hasCountAbove1 || term.Value > 1
			column := uint16(word)
			isKnown := word >= 0 && word < maxColumns
			if s.columns != nil {
				column, isKnown = s.columns[word]
			} else if s.Like == nil && (!isKnown || s.WordCount > maxColumns) {
				return errTooManyWords
			}
			if isKnown {
				s.usedColumnCount = max(s.usedColumnCount, int(column)+1)
				row = appendCell(row, int(column), uint16(term.Value))
			} else {
				builder.unknownWordCount += int(term.Value)
			}
		}
		return builder.addDocument(mergeCells(row), label, false)
	})
}

// mergeCells sorts a row in place and adds up the counts of a repeated word.
func mergeCells(row dataset.Row) dataset.Row {
	isAscending := true
	for i := 1; i < len(row) && isAscending; i++ {
		isAscending = row[i-1].Column < row[i].Column
	}
	if isAscending {
		return row
	}
	slices.SortFunc(row, compareColumns)
	merged := row[:1]
	for _, cell := range row[1:] {
		if last := &merged[len(merged)-1]; last.Column == cell.Column {
			last.Value = uint16(min(int(last.Value)+int(cell.Value), maxCount))
		} else {
			merged = append(merged, cell)
		}
	}
	return merged
}

// reduceVocabulary scans the file for the words that are in the most documents.
func (s *SparseEncoder) reduceVocabulary() error {
	counts := map[int]int{}
	if err := s.Scan(func(_ string, terms []format.Term) error {
		for _, term := range terms {
			word, err := s.findWord(term)
			if err != nil {
				return err
			}
			counts[word]++
		}
		return nil
	}); errors.Is(err, errWordZero) {
		s.FirstNumber = 0
		return s.reduceVocabulary()
	} else if err != nil {
		return err
	}
	ranked := slices.SortedFunc(maps.Keys(counts), func(a, b int) int { return cmp.Or(counts[b]-counts[a], a-b) })
	s.keptWords = slicex.Unique(ranked[:min(len(ranked), cmp.Or(s.MaxWords, min(reducedWords, s.Reader.Limits.Columns)))])
	s.keepWords(s.keptWords)
	s.Notes.Add("Kept the commonest %s of %s.", prose.FormatCount(len(s.keptWords)), prose.FormatPlural(len(counts), "word"))
	return nil
}

func (s *SparseEncoder) buildSchema() dataset.Schema {
	if s.Like != nil {
		return *s.Like
	}
	if s.FirstNumber == 0 {
		s.Notes.Add("Words are numbered from 0.")
	}
	schema := dataset.Schema{Kind: dataset.Counts, Columns: max(s.WordCount, s.usedColumnCount), Names: s.Names, ZeroBased: s.FirstNumber == 0, WordNumbers: s.keptWords}
	if s.keptWords != nil {
		schema.Columns = len(s.keptWords)
	}
	if s.Names == nil {
		s.Notes.Add("There is no vocabulary, so words show as numbers.")
	} else if s.keptWords != nil {
		schema.Names = slicex.Map(s.keptWords, func(word int) string { return s.Names[word] })
	}
	return schema
}

// countFeatures returns the number of features, and settles their numbering.
func (s *SparseEncoder) countFeatures() (int, error) {
	if s.Like != nil {
		return cmp.Or(len(s.Like.Fields), s.Like.Columns), nil
	}
	highest := -1
	err := s.Scan(func(_ string, terms []format.Term) error {
		for _, term := range terms {
			highest = max(highest, term.Number)
			s.FirstNumber = min(s.FirstNumber, term.Number)
		}
		return nil
	})
	return max(s.WordCount, highest-s.FirstNumber+1), err
}

// ToArray returns the features as dense rows, in which an absent one is 0 and, if isPresence, any other 1. Each scan refills labels.
func (s *SparseEncoder) ToArray(isPresence bool, labels *[]string) (format.Array, error) {
	columnCount, err := s.countFeatures()
	if err == nil && columnCount < 1 {
		err = errors.New("the rows hold no values")
	}
	return format.Array{ColumnCount: columnCount, FloatBits: 64, Scan: func(visit func([]float64) error) error {
		values := make([]float64, columnCount)
		*labels = nil
		return s.Scan(func(label string, terms []format.Term) error {
			clear(values)
			for _, term := range terms {
				if column := term.Number - s.FirstNumber; column >= 0 && column < columnCount && isPresence && term.Value != 0 {
					values[column] = 1
				} else if column >= 0 && column < columnCount {
					values[column] += term.Value
				}
			}
			*labels = append(*labels, label)
			return visit(values)
		})
	}}, cmp.Or(err, source.Check(columnCount, s.Reader.Limits.Columns, "columns"))
}
