package encode

import (
	"cmp"
	"errors"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/disk"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/dataset/read/internal/table"
	"example.com/fabialab/dataset/words"
	"example.com/fabialab/internal/prose"
)

// defaultTextWords is the size of a text's vocabulary.
const defaultTextWords = 2000

// A corpusBuilder collects word counts in memory, and moves them to disk once they exceed Limits.StreamAbove.
type corpusBuilder struct {
	Encoder
	store   table.RowStore
	labels  []string
	isBlank []bool
	writer  *disk.Writer

	documentCount, emptyCount, knownWordCount, unknownWordCount int
}

func (e Encoder) newCorpusBuilder() *corpusBuilder {
	return &corpusBuilder{Encoder: e, store: table.RowStore{Limits: e.Reader.Limits}}
}

// addDocument stores a copy of row. A blank document keeps its index in memory, and is omitted on disk.
func (b *corpusBuilder) addDocument(row dataset.Row, label string, isBlank bool) (err error) {
	const rowBytes = 40
	const cellBytes = 4
	b.documentCount++
	if len(row) == 0 && !isBlank {
		b.emptyCount++
	}
	for _, cell := range row {
		b.knownWordCount += int(cell.Value)
	}
	if err := b.Reader.Limits.CheckDocuments(b.documentCount); err != nil || b.writer != nil && isBlank {
		return err
	} else if b.writer != nil {
		return b.writer.Add(row)
	}
	b.isBlank = append(b.isBlank, isBlank)
	if label != "" {
		b.labels = append(b.labels, label)
	}
	if err := b.store.Append(row); err != nil || b.InMemory || b.documentCount*rowBytes+b.store.CellCount*cellBytes <= b.Reader.Limits.StreamAbove {
		return err
	}
	b.writer, err = disk.NewWriter()
	for i := 0; i < len(b.isBlank) && err == nil; i++ {
		if !b.isBlank[i] {
			err = b.writer.Add(b.store.Rows[i])
		}
	}
	b.store = table.RowStore{}
	return err
}

// discard frees the disk space of an unfinished corpus.
func (b *corpusBuilder) discard() {
	if b.writer != nil {
		_ = b.writer.Discard()
		b.writer = nil
	}
}

func (b *corpusBuilder) finish(schema dataset.Schema) (Result, error) {
	switch {
	case b.knownWordCount == 0 && b.unknownWordCount > 0:
		return Result{}, errors.New("none of the words is in the vocabulary")
	case b.documentCount == 0 || b.knownWordCount == 0 && b.Like == nil:
		return Result{}, errors.New("the documents hold no words")
	case b.unknownWordCount > 0:
		percentage := 100 * float64(b.unknownWordCount) / float64(b.unknownWordCount+b.knownWordCount)
		b.Notes.Add("Left out: %s outside the vocabulary (%.1f%%).", prose.FormatPlural(b.unknownWordCount, "word"), percentage)
	}
	if b.emptyCount > 0 {
		b.Notes.Add("Kept in place: %s.", prose.FormatPlural(b.emptyCount, "empty document"))
	}
	if b.writer != nil {
		b.Notes.Add("The corpus is large, so it streams from disk.")
		corpus, err := b.writer.Finish(schema)
		b.writer = nil
		return Result{Corpus: corpus}, err
	}
	set := &dataset.Set{Schema: schema, Rows: b.store.Rows, Blank: b.isBlank}
	if len(b.labels) == b.documentCount {
		set.Labels = b.labels
	}
	return Result{Set: set}, nil
}

// EncodeDocuments counts the words of texts. It completes schema, unless there is one to follow.
func (e Encoder) EncodeDocuments(schema dataset.Schema, scan format.DocumentScan) (Result, error) {
	if e.Like != nil && len(e.Like.Names) == 0 {
		return Result{}, errors.New("the training data had no vocabulary, so text cannot be matched to it")
	} else if e.Like != nil {
		schema = *e.Like
	} else if err := e.chooseWords(&schema, scan); err != nil {
		return Result{}, err
	}
	vocabulary := words.NewVocabulary(schema.Names)
	builder := e.newCorpusBuilder()
	defer builder.discard()
	e.Reader.ResetUnpacked()
	if err := scan(func(text string) error {
		row, unknown := words.Language(schema.Language).Row(vocabulary, text)
		builder.unknownWordCount += len(unknown)
		return builder.addDocument(row, "", len(row) == 0)
	}); err != nil {
		return Result{}, err
	}
	return builder.finish(schema)
}

func (e Encoder) readVocabulary() ([]string, error) {
	if e.Vocabulary == nil {
		return nil, nil
	}
	e.Notes.Add("The words came from %s.", display.Quote(e.Vocabulary.Name))
	return format.ReadVocabulary(e.Reader, *e.Vocabulary)
}

// chooseWords takes the words of a vocabulary file, or else the most frequent that are no stop words of the text's language.
func (e Encoder) chooseWords(schema *dataset.Schema, scan format.DocumentScan) (err error) {
	const sampleBytes = 1 << 16
	const maxBytesPerDocument = 1 << 13
	schema.Kind = dataset.Counts
	schema.Names, err = e.readVocabulary()
	schema.Columns = len(schema.Names)
	if e.Vocabulary != nil {
		return cmp.Or(err, source.Check(schema.Columns, e.Reader.Limits.Columns, "words"))
	}
	var sample strings.Builder
	if err := e.Reader.WithoutProgress(func() error {
		return scan(func(text string) error {
			sample.WriteString(text[:min(len(text), maxBytesPerDocument)] + "\n")
			if sample.Len() > sampleBytes {
				return source.ErrStop
			}
			return nil
		})
	}); err != nil {
		return err
	}
	language := words.Detect(sample.String())
	var census words.Census
	err = scan(func(text string) error {
		census.Add(language.Respell(text))
		return nil
	})
	schema.Language = string(language)
	schema.Names = census.Top(cmp.Or(e.MaxWords, min(defaultTextWords, e.Reader.Limits.Columns)), language.IsStopWord)
	schema.Columns = len(schema.Names)
	if schema.Columns == 0 {
		return cmp.Or(err, errors.New("the text holds no words other than stop words"))
	}
	e.Notes.Add("The vocabulary is the commonest %s, in lower case, without %s stop words.", prose.FormatPlural(schema.Columns, "word"), language)
	return err
}
