package format

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/fabialab/dataset/read/internal/source"
)

// A DocumentScan visits the text of every document. It may be called again.
type DocumentScan func(visit func(text string) error) error

// ScanFiles makes each file a document.
func ScanFiles(reader *source.Reader, files []source.File) DocumentScan {
	scanFile := func(file source.File, visit func(string) error) error {
		stream, err := reader.OpenText(file)
		if err != nil {
			return err
		}
		defer stream.Close()
		text, err := io.ReadAll(io.LimitReader(stream, int64(reader.Limits.DocumentBytes)+1))
		if err := cmp.Or(err, source.CheckBytes(len(text), reader.Limits.DocumentBytes, "for one document")); err != nil {
			return err
		}
		return visit(string(text))
	}
	return func(visit func(string) error) (err error) {
		for i := 0; i < len(files) && err == nil; i++ {
			err = source.WrapFileError(files[i].Name, scanFile(files[i], visit))
		}
		return err
	}
}

// ScanLines makes each line of a file a document.
func ScanLines(reader *source.Reader, file source.File) DocumentScan {
	return func(visit func(string) error) error {
		return reader.ScanLines(file, func(line []byte) error { return visit(string(line)) })
	}
}

// ScanParagraphs makes each run of lines between blank ones a document.
func ScanParagraphs(reader *source.Reader, file source.File) DocumentScan {
	return func(visit func(string) error) error {
		var paragraph []byte
		flush := func() (err error) {
			if len(paragraph) > 0 {
				err = visit(string(paragraph))
			}
			paragraph = paragraph[:0]
			return err
		}
		if err := reader.ScanLines(file, func(line []byte) error {
			if len(bytes.TrimSpace(line)) == 0 {
				return flush()
			}
			paragraph = append(append(paragraph, line...), '\n')
			return source.CheckBytes(len(paragraph), reader.Limits.DocumentBytes, "for one document")
		}); err != nil {
			return err
		}
		return flush()
	}
}

// IsWrapped reports whether a text is hard-wrapped paragraphs: their inner lines
// nearly reach a margin and stop in mid-sentence, and their last lines end a sentence.
func IsWrapped(text string) bool {
	const minMargin = 40
	const maxMargin = 132
	var innerLengths []int
	var paragraphCount, endedParagraphCount, endedInnerCount int
	lines := append(strings.Split(text, "\n"), "")
	for i, line := range lines[:len(lines)-1] {
		line = strings.TrimRight(line, " \t\r\"'”’»)_*")
		last, _ := utf8.DecodeLastRuneInString(line)
		endCount := strings.Count(".!?:…。", string(last))
		switch {
		case line == "":
		case strings.TrimSpace(lines[i+1]) == "":
			paragraphCount++
			endedParagraphCount += endCount
		default:
			innerLengths = append(innerLengths, utf8.RuneCountInString(line))
			endedInnerCount += endCount
		}
	}
	if paragraphCount < 2 || 3*len(innerLengths) < paragraphCount {
		return false
	}
	slices.Sort(innerLengths)
	margin := innerLengths[len(innerLengths)*9/10]
	return margin >= minMargin && margin <= maxMargin && 4*innerLengths[len(innerLengths)/3] >= 3*margin &&
		2*endedParagraphCount > paragraphCount && 2*endedInnerCount < len(innerLengths)
}

// ReadVocabulary returns the word of each line, without any count that follows it.
func ReadVocabulary(reader *source.Reader, file source.File) (words []string, err error) {
	err = reader.Fork().ScanLines(file, func(line []byte) error {
		line = bytes.TrimSpace(line)
		if end := bytes.LastIndexAny(line, " \t"); end > 0 && len(bytes.Trim(line[end+1:], "0123456789")) == 0 {
			line = bytes.TrimSpace(line[:end])
		}
		if len(line) > 0 {
			words = append(words, string(line))
		}
		return source.Check(len(words), MaxWords, "words")
	})
	if err == nil && len(words) == 0 {
		err = errors.New("the vocabulary is empty")
	}
	return words, source.WrapFileError(file.Name, err)
}
