package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unique"

	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/internal/prose"
)

const (
	// MaxWords bounds a file's vocabulary before it is reduced to its most frequent words.
	MaxWords = 5_000_000
	// cellsPerEntry is the memory of a matrixEntry and of the cell that it becomes, in cells.
	cellsPerEntry = 5
)

// A Term is a word's number, as the file writes it, and its value in one row.
type Term struct {
	Number int
	Value  float64
}

// A Sparse is rows of numbered words or features.
type Sparse struct {
	// Scan visits each row, which is valid until visit returns. It may be called again.
	Scan func(visit func(label string, terms []Term) error) error
	// FirstNumber is the number of the first word. WordCount is the number of words that the file declares, or 0.
	FirstNumber, WordCount int
}

// OpenSVMlight parses lines of "label word:count word:count ... # comment", and LDA-C, whose lines start
// with their number of terms. Where no line has a label, a blank line is an empty document.
func OpenSVMlight(reader *source.Reader, file source.File, format Format, head string) Sparse {
	sparse := Sparse{FirstNumber: 1}
	if format == LDAC || strings.Contains(head, "indices are zero-based") {
		sparse.FirstNumber = 0
	}
	sparse.Scan = func(visit func(string, []Term) error) error {
		reader.StartPass(file)
		var terms []Term
		hasLabels := false
		blankCount := 0
		flushBlanks := func() (err error) {
			for ; blankCount > 0 && !hasLabels && err == nil; blankCount-- {
				err = visit("", nil)
			}
			return err
		}
		if err := reader.ScanLines(file, func(line []byte) (err error) {
			line, _, hasComment := bytes.Cut(line, []byte("#"))
			field, rest := cutField(line)
			label := ""
			switch {
			case len(field) == 0 && hasComment:
				return nil
			case len(field) == 0:
				blankCount++
				return nil
			case !bytes.Contains(field, []byte(":")):
				hasLabels = true
				line = rest
				if format != LDAC {
					label = unique.Make(string(field)).Value()
				}
			}
			terms, err = appendTerms(terms[:0], line)
			if err := cmp.Or(err, flushBlanks()); err != nil {
				return err
			}
			return visit(label, terms)
		}); err != nil {
			return err
		}
		return flushBlanks()
	}
	return sparse
}

// HasWordZero reports whether a file is SVMlight in which word 0 occurs.
func HasWordZero(reader *source.Reader, file source.File) bool {
	return errors.Is(OpenSVMlight(reader.Fork(), file, SVMlight, "").Scan(func(_ string, terms []Term) error {
		if slices.ContainsFunc(terms, func(t Term) bool { return t.Number == 0 }) {
			return source.ErrStop
		}
		return nil
	}), source.ErrStop)
}

func appendTerms(terms []Term, line []byte) ([]Term, error) {
	for field, rest := cutField(line); len(field) > 0; field, rest = cutField(rest) {
		number, digitCount := parseDigits(field)
		if digitCount == 0 || digitCount == len(field) || field[digitCount] != ':' {
			if bytes.HasPrefix(field, []byte("qid:")) {
				continue
			}
			return nil, fmt.Errorf("%s is not a word's number and its count, like 12:3", display.Quote(string(field)))
		}
		value, err := parseValue(field[digitCount+1:])
		if err != nil {
			return nil, err
		}
		terms = append(terms, Term{number, value})
	}
	return terms, nil
}

func parseValue(field []byte) (float64, error) {
	if number, digitCount := parseDigits(field); digitCount > 0 && digitCount == len(field) {
		return float64(number), nil
	}
	value, err := strconv.ParseFloat(string(field), 64)
	if err != nil {
		return 0, fmt.Errorf("%s is not a number", display.Quote(string(field)))
	}
	return value, nil
}

// appendValues appends the numbers of a line.
func appendValues(values []float64, line []byte) ([]float64, error) {
	for field, rest := cutField(line); len(field) > 0; field, rest = cutField(rest) {
		value, err := parseValue(field)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// cutField returns the first field of a line whose fields are separated by blanks.
func cutField(line []byte) (field, rest []byte) {
	start := 0
	for start < len(line) && line[start] <= ' ' {
		start++
	}
	end := start
	for end < len(line) && line[end] > ' ' {
		end++
	}
	return line[start:end], line[end:]
}

// parseDigits parses the leading digits of a field, as many as cannot overflow.
func parseDigits(field []byte) (number, digitCount int) {
	for digitCount < min(len(field), 18) && field[digitCount]-'0' <= 9 {
		number = number*10 + int(field[digitCount]-'0')
		digitCount++
	}
	return number, digitCount
}

// OpenBagOfWords parses the UCI format: three lines with the numbers of documents,
// words and entries, and then a line "document word count" for each entry.
func OpenBagOfWords(reader *source.Reader, file source.File, head string) (Sparse, error) {
	var documentCount, wordCount, declaredCount int
	if _, err := fmt.Sscan(head, &documentCount, &wordCount, &declaredCount); err != nil {
		return Sparse{}, fmt.Errorf("the header: %w", err)
	}
	scan := func(visit func(string, []Term) error) error {
		reader.StartPass(file)
		var terms []Term
		var values []float64
		visitedCount := 0
		entryCount := -3 // the header's lines come first
		visitUpTo := func(document int) (err error) {
			for ; visitedCount < document && err == nil; visitedCount++ {
				err = visit("", terms)
				terms = terms[:0]
			}
			return err
		}
		err := reader.ScanLines(file, func(line []byte) (err error) {
			values, err = appendValues(values[:0], line)
			entryCount += min(1, len(values))
			switch {
			case err != nil || len(values) == 0 || entryCount <= 0:
				return err
			case len(values) != 3 || values[0] != float64(int(values[0])) || values[1] != float64(int(values[1])):
				return errors.New("expected three numbers: document, word and count")
			case values[0] < 1 || int(values[0]) > documentCount:
				return fmt.Errorf("document %.0f is not between 1 and %s", values[0], prose.FormatCount(documentCount))
			case values[1] < 1 || int(values[1]) > wordCount:
				return fmt.Errorf("word %.0f is not between 1 and %s", values[1], prose.FormatCount(wordCount))
			case int(values[0]) <= visitedCount:
				return fmt.Errorf("document %.0f comes after document %d: sort the entries by document", values[0], visitedCount+1)
			}
			err = visitUpTo(int(values[0]) - 1)
			terms = append(terms, Term{int(values[1]), values[2]})
			return cmp.Or(err, source.Check(len(terms), MaxWords, "entries for one document"))
		})
		if err != nil || entryCount != declaredCount {
			return cmp.Or(err, fmt.Errorf("the header promises %s counts but %s follow: the file is damaged or cut short", prose.FormatCount(declaredCount), prose.FormatCount(entryCount)))
		}
		return visitUpTo(documentCount)
	}
	return Sparse{scan, 1, wordCount}, cmp.Or(reader.Limits.CheckDocuments(documentCount), source.Check(wordCount, MaxWords, "words"))
}

// A matrix holds a sparse matrix in memory, since files list its entries in any order. Indices start at 0.
type matrix struct {
	rowCount, columnCount int
	entries               []matrixEntry
}

type matrixEntry struct {
	row, column int32
	value       float64
}

func (m *matrix) checkSize(entryCount int, limits source.Limits) error {
	return errors.Join(source.Check(m.rowCount, limits.Rows, "rows"), source.Check(m.columnCount, MaxWords, "columns"),
		source.Check(entryCount, limits.Cells/cellsPerEntry, "entries of a sparse matrix"))
}

func (m *matrix) addEntry(row, column int, value float64) error {
	if row < 0 || row >= m.rowCount || column < 0 || column >= m.columnCount {
		return fmt.Errorf("an entry lies outside the matrix of %d x %d", m.rowCount, m.columnCount)
	}
	if value != 0 {
		m.entries = append(m.entries, matrixEntry{int32(row), int32(column), value})
	}
	return nil
}

func (m *matrix) toSparse(firstNumber int) Sparse {
	slices.SortFunc(m.entries, func(a, b matrixEntry) int { return int(cmp.Or(a.row-b.row, a.column-b.column)) })
	return Sparse{FirstNumber: firstNumber, WordCount: m.columnCount, Scan: func(visit func(string, []Term) error) error {
		var terms []Term
		rest := m.entries
		for row := range m.rowCount {
			for terms = terms[:0]; len(rest) > 0 && int(rest[0].row) == row; rest = rest[1:] {
				terms = append(terms, Term{int(rest[0].column) + firstNumber, rest[0].value})
			}
			if err := visit("", terms); err != nil {
				return source.WrapPosition("row", row+1, err)
			}
		}
		return nil
	}}
}

// OpenMatrixMarket parses a banner, a line with the size, and then "row column value" or, for an array, column after column.
func OpenMatrixMarket(reader *source.Reader, file source.File, head string) (Sparse, error) {
	firstLine, _, _ := strings.Cut(head, "\n")
	banner := strings.Fields(strings.ToLower(firstLine))
	isDense := slices.Contains(banner, "array")
	isSymmetric := slices.Contains(banner, "symmetric")
	if slices.Contains(banner, "complex") || slices.Contains(banner, "skew-symmetric") || isDense && isSymmetric {
		return Sparse{}, errors.New("this kind of matrix is not read: save it as a general one of real or whole numbers")
	}
	reader.StartPass(file)
	var m matrix
	var values []float64
	declaredCount := -1
	entryCount := 0
	err := reader.ScanLines(file, func(line []byte) (err error) {
		line, _, _ = bytes.Cut(line, []byte("%"))
		values, err = appendValues(values[:0], line)
		switch {
		case len(values) == 0:
			return err
		case declaredCount < 0 && len(values) >= 2 && slices.Min(values) >= 0 && slices.Max(values) < 1e15:
			declaredCount = int(min(append(values, values[0]*values[1])[2], 1e15))
			m = matrix{rowCount: int(values[0]), columnCount: int(values[1])}
			return m.checkSize(declaredCount, reader.Limits)
		case declaredCount < 0 || !isDense && (len(values) < 2 || len(values) > 3):
			return errors.New("expected three numbers: row, column and value")
		case entryCount == declaredCount || m.rowCount == 0:
			return errors.New("the file holds more than its header says")
		}
		entryCount++
		if isDense {
			return m.addEntry((entryCount-1)%m.rowCount, (entryCount-1)/m.rowCount, values[0])
		}
		values = append(values, 1) // the value of a pattern's entry
		if isSymmetric && values[0] != values[1] {
			err = m.addEntry(int(values[1])-1, int(values[0])-1, values[2])
		}
		return cmp.Or(err, m.addEntry(int(values[0])-1, int(values[1])-1, values[2]))
	})
	if err != nil || entryCount != declaredCount {
		return Sparse{}, cmp.Or(err, source.ErrTruncated)
	}
	return m.toSparse(1), nil
}

// OpenSciPy parses what scipy.sparse.save_npz writes of a CSR, CSC or COO matrix.
func OpenSciPy(reader *source.Reader, file source.File) (Sparse, error) {
	files, _ := reader.ListArchive(file) // Detect has listed it
	reader.StartPass(files...)
	layout := ""
	arrays := map[string][]float64{}
	for _, file := range files {
		if err := readArray(reader, file, func(header arrayHeader, stream io.Reader) error {
			limit := 2 * reader.Limits.Cells / cellsPerEntry * header.elementBytes
			raw, err := io.ReadAll(io.LimitReader(stream, int64(limit)+1))
			if header.decodeText != nil && len(raw) == header.elementBytes {
				layout = header.decodeText(raw)
			}
			var values []float64
			for ; header.decodeNumber != nil && len(raw) >= header.elementBytes && len(raw) <= limit; raw = raw[header.elementBytes:] {
				values = append(values, header.decodeNumber(raw))
			}
			arrays[strings.TrimSuffix(file.Name, ".npy")] = values
			return cmp.Or(err, source.CheckBytes(len(raw), limit, "for a part of a sparse matrix"))
		}); err != nil {
			return Sparse{}, err
		}
	}
	values := arrays["data"]
	switch layout {
	case "csr":
		arrays["row"] = expandOffsets(arrays["indptr"], len(values))
		arrays["col"] = arrays["indices"]
	case "csc":
		arrays["row"] = arrays["indices"]
		arrays["col"] = expandOffsets(arrays["indptr"], len(values))
	case "coo":
	default:
		return Sparse{}, fmt.Errorf("a sparse matrix of the format %s is not read: save its tocsr()", display.Quote(layout))
	}
	if len(arrays["shape"]) != 2 || len(arrays["row"]) != len(values) || len(arrays["col"]) != len(values) {
		return Sparse{}, errors.New("the sparse matrix is damaged, or does not have two dimensions")
	}
	m := matrix{rowCount: int(arrays["shape"][0]), columnCount: int(arrays["shape"][1])}
	err := m.checkSize(len(values), reader.Limits)
	for i := 0; i < len(values) && err == nil; i++ {
		err = m.addEntry(int(arrays["row"][i]), int(arrays["col"][i]), values[i])
	}
	return m.toSparse(0), err
}

// expandOffsets takes the offset of each row's first entry, and returns the row of each entry.
func expandOffsets(offsets []float64, entryCount int) (indices []float64) {
	for next, offset := range offsets {
		for next > 0 && len(indices) < min(int(offset), entryCount) {
			indices = append(indices, float64(next-1))
		}
	}
	return indices
}
