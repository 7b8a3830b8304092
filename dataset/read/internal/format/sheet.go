package format

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"

	"example.com/fabialab/dataset/read/internal/lexicon"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
)

const (
	// SampleRows is the number of rows that decide a table's separator and header.
	SampleRows = 100
	// MaxCellBytes times the limit on columns bounds a line.
	MaxCellBytes = 64
	// Separators are in the order in which they win a tie: commas may be decimal ones.
	Separators = "\t;|, "
)

// The errors of a sheet without data, and of CSV with invalid quoting.
var (
	ErrNoRows = errors.New("the table has no rows of data")
	ErrQuote  = errors.New(`a quotation mark is unpaired: inside a cell, quote the cell and write it as ""`)
)

// A Record is one row of a sheet and the line on which it starts.
type Record struct {
	Cells []string
	Line  int
}

// A Sheet is the records of CSV, a workbook, ARFF or JSON.
type Sheet struct {
	// Scan visits every record, including blank ones. The slice of cells is valid until visit returns.
	Scan func(visit func(Record) error) error
	// Header is set if the format itself names the columns. Every record is then data.
	Header []string
	// DeclaredLevels holds the levels of each column that the format declares to be nominal.
	DeclaredLevels [][]string
	// IsRagged means that records omit their trailing empty cells.
	IsRagged bool
	// Separator is that of a delimited file, and otherwise 0.
	Separator rune
}

// ReadSample returns the first records that are not blank, with their cells trimmed.
func (s Sheet) ReadSample(reader *source.Reader) (rows [][]string, err error) {
	size := 0
	err = reader.WithoutProgress(func() error {
		return s.Scan(func(record Record) error {
			if err := source.Check(len(record.Cells), reader.Limits.Columns, "columns"); err != nil || IsBlank(record.Cells) {
				return err
			}
			rows = append(rows, slicex.Map(record.Cells, strings.TrimSpace))
			size += len(strings.Join(record.Cells, ","))
			if len(rows) == SampleRows || len(rows) >= 10 && size > 4*source.HeadBytes {
				return source.ErrStop
			}
			return nil
		})
	})
	if err == nil && len(rows) == 0 {
		err = ErrNoRows
	}
	return rows, err
}

// IsBlank reports whether cells hold only white space.
func IsBlank(cells []string) bool {
	return slicex.All(cells, func(cell string) bool { return strings.TrimSpace(cell) == "" })
}

// A Dialect is one way to split lines into cells, and how well it fits a text.
type Dialect struct {
	Separator rune
	// HasBareQuotes means that cells hold quotation marks as plain text, as in 20" screen.
	HasBareQuotes bool
	// Sample holds the first rows that are not blank, trimmed. Agreement is the share of them that have the modal Width.
	Sample    [][]string
	Width     int
	Agreement float64

	hasPadding bool // blanks may precede an opening quote
}

func (d Dialect) String() string {
	return map[rune]string{'\t': "tabs", ';': "semicolons", '|': "bars", ',': "commas", ' ': "spaces"}[d.Separator]
}

// DetectDialect selects the separator that gives the most rows the same width. Spaces count only if nothing else fits.
func DetectDialect(text string) Dialect {
	var best Dialect
	for _, separator := range Separators {
		if separator == ' ' && best.Agreement >= 0.5 || !strings.ContainsRune(text, separator) {
			continue
		}
		if d := TryDialect(text, separator); d.Width > 1 && d.Agreement > best.Agreement && (separator != ' ' || !d.splitsPhrases()) {
			best = d
		}
	}
	if best.Width == 0 {
		return TryDialect(text, ',')
	}
	return best
}

// splitsPhrases reports whether the cells are the words of a single column, as their varying number shows.
func (d Dialect) splitsPhrases() bool {
	balance := 0
	for _, row := range d.Sample {
		balance += 2*slicex.Count(row, lexicon.IsText) - len(row)
	}
	return (d.Agreement < 0.9 || len(d.Sample[0]) == 1) && balance > 0
}

// TryDialect splits the start of a text at separator.
func TryDialect(text string, separator rune) Dialect {
	d := Dialect{Separator: separator, hasPadding: separator == ' ' || separator != '\t' && strings.Contains(text, string(separator)+` "`)}
	records := d.newReader(strings.NewReader(text))
	records.LazyQuotes = true
	for cells, err := records.Read(); err == nil && len(d.Sample) < SampleRows; cells, err = records.Read() {
		if !IsBlank(cells) {
			d.Sample = append(d.Sample, slicex.Map(cells, strings.TrimSpace))
		}
	}
	width, rowCount := slicex.FindMode(slicex.Map(d.Sample, func(row []string) int { return len(row) }))
	d.Width = max(1, width)
	d.Agreement = float64(rowCount) / float64(max(1, len(d.Sample)))
	return d
}

func (d Dialect) newReader(r io.Reader) *csv.Reader {
	records := csv.NewReader(r)
	records.Comma = d.Separator
	records.FieldsPerRecord = -1
	records.TrimLeadingSpace = d.hasPadding
	records.LazyQuotes = d.HasBareQuotes
	records.ReuseRecord = true
	return records
}

// OpenDelimited returns the records of a file in a dialect.
func OpenDelimited(reader *source.Reader, file source.File, d Dialect) Sheet {
	return Sheet{Separator: d.Separator, Scan: func(visit func(Record) error) error {
		reader.StartPass(file)
		stream, err := reader.OpenText(file)
		if err != nil {
			return err
		}
		defer stream.Close()
		readRecord := d.newRecordReader(source.LimitLines(stream, max(reader.Limits.Columns*MaxCellBytes, source.BufferBytes)))
		for nextLine := 1; ; {
			record, err := readRecord()
			// Only in a single column is an empty line an empty cell.
			for ; d.Width == 1 && err == nil && nextLine < record.Line; nextLine++ {
				err = visit(Record{[]string{""}, nextLine})
			}
			if err != nil {
				return source.IgnoreEOF(err)
			}
			nextLine += 1 + strings.Count(record.Cells[0], "\n")
			if err := visit(record); err != nil {
				return err
			}
		}
	}}
}

// newRecordReader returns a function that reads the next line that is not empty.
// It splits lines without quotation marks itself, several times faster than encoding/csv, with which it shares a buffer.
func (d Dialect) newRecordReader(r io.Reader) func() (Record, error) {
	lines := bufio.NewReaderSize(r, source.BufferBytes)
	records := d.newReader(lines)
	ignoresQuotes := d.HasBareQuotes && d.Separator == '\t' // most programs write TSV without any quoting
	isNextLinePlain := func() bool {
		buffered, _ := lines.Peek(lines.Buffered())
		line, _, isComplete := bytes.Cut(buffered, []byte("\n"))
		return ignoresQuotes || isComplete && !d.hasPadding && bytes.IndexByte(line, '"') < 0
	}
	var cells []string
	plainLineCount := 0
	csvLineCount := 0
	return func() (Record, error) {
		for isNextLinePlain() {
			line, err := lines.ReadString('\n')
			plainLineCount++
			if content := strings.TrimRight(line, "\r\n"); content != "" {
				cells = appendCells(cells[:0], content, byte(d.Separator))
				return Record{cells, plainLineCount + csvLineCount}, source.IgnoreEOF(err)
			} else if err != nil {
				return Record{}, err
			}
		}
		parsed, err := records.Read()
		if parseError, ok := errors.AsType[*csv.ParseError](err); ok {
			return Record{}, source.WrapPosition("line", plainLineCount+parseError.StartLine, ErrQuote)
		} else if err != nil {
			return Record{}, err
		}
		startLine, _ := records.FieldPos(0)
		csvLineCount, _ = records.FieldPos(len(parsed) - 1)
		csvLineCount += strings.Count(parsed[len(parsed)-1], "\n")
		// With bare quotes, a cell that spans lines has absorbed the rows below it.
		if d.HasBareQuotes && csvLineCount > startLine {
			err = source.WrapPosition("line", plainLineCount+startLine, ErrQuote)
		}
		return Record{parsed, plainLineCount + startLine}, err
	}
}

func appendCells(cells []string, line string, separator byte) []string {
	start := 0
	for i := range len(line) {
		if line[i] == separator {
			cells = append(cells, line[start:i])
			start = i + 1
		}
	}
	return append(cells, line[start:])
}
