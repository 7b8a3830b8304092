package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"

	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
)

// excelize ends a sheet without an error at malformed XML. Reaching a row appended to the XML proves that it did not.
const (
	sentinelText = "\ue000end of sheet"
	sentinelRow  = `<row><c t="str"><v>` + sentinelText + `</v></c></row>`
)

var (
	errDamagedWorkbook = errors.New("the workbook is damaged")
	formatLiterals     = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)
	dateTokens         = regexp.MustCompile(`(?i)[ydh]|m:s`)
)

// OpenWorkbook returns the first visible worksheet, unless a later one has over twice as many cells.
func OpenWorkbook(reader *source.Reader, file source.File, notes *display.Notes) (Sheet, error) {
	book, err := openBook(reader, file)
	if err != nil {
		return Sheet{}, err
	}
	defer book.Close()
	var rows [][]string
	var selected string
	maxCellCount := 0
	for _, name := range book.GetSheetList() {
		if isVisible, _ := book.GetSheetVisible(name); !isVisible {
			continue
		}
		candidate, cellCount, err := readWorksheet(book, name, reader.Limits)
		if err != nil {
			return Sheet{}, fmt.Errorf("sheet %s: %w", display.Quote(name), err)
		}
		if cellCount > 2*maxCellCount {
			rows = candidate
			selected = name
			maxCellCount = cellCount
		}
	}
	if others := slices.DeleteFunc(book.GetSheetList(), func(name string) bool { return name == selected }); len(others) > 0 {
		notes.Add("The data is the sheet %s. Not read: %s.", display.Quote(selected), display.List(others))
	}
	margin := 0 // empty columns on the left
	for maxCellCount > 0 && slicex.All(rows, func(row []string) bool { return len(row) <= margin || row[margin] == "" }) {
		margin++
	}
	return Sheet{IsRagged: true, Scan: func(visit func(Record) error) error {
		for i, row := range rows {
			if err := visit(Record{slicex.Pad(row, margin+1)[margin:], i + 1}); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

func openBook(reader *source.Reader, file source.File) (*excelize.File, error) {
	entries, _ := reader.ListArchive(file) // Detect has listed it
	// excelize does not verify checksums.
	for _, entry := range entries {
		if err := readStream(reader.Fork(), entry, func(stream source.Stream) error {
			_, err := io.Copy(io.Discard, stream)
			return err
		}); err != nil {
			return nil, fmt.Errorf("%w: %s", errDamagedWorkbook, err.Error())
		}
	}
	// Equal limits keep excelize from writing temporary files.
	limit := min(reader.Limits.UnpackedBytes, source.MaxBufferedBytes)
	if err := source.CheckBytes(source.SumSizes(entries), limit, "for a workbook once unpacked"); err != nil {
		return nil, err
	}
	var book *excelize.File
	if err := readStream(reader.Fork(), file, func(stream source.Stream) (err error) {
		book, err = excelize.OpenReader(stream, excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit, ShortDatePattern: "yyyy-mm-dd"})
		return err
	}); err != nil {
		return nil, fmt.Errorf("%w: %s", errDamagedWorkbook, err.Error())
	}
	book.Pkg.Range(func(name, value any) bool {
		if content, ok := value.([]byte); ok && (bytes.Contains(content, []byte("sheetData")) || bytes.Contains(content, []byte("<chartsheet"))) {
			book.Pkg.Store(name, append(content, sentinelRow...))
		}
		return true
	})
	resetNumberFormats(book)
	return book, nil
}

func readStream(reader *source.Reader, file source.File, read func(source.Stream) error) error {
	stream, err := reader.Open(file)
	if err != nil {
		return err
	}
	defer stream.Close()
	return read(stream)
}

// resetNumberFormats gives all dates one format and other numbers none, so that no number is rounded for display.
func resetNumberFormats(book *excelize.File) {
	const dateTimeFormat = 22
	const noFormat = -1
	if book.Styles.CellXfs == nil {
		return
	}
	isCustomDate := map[int]bool{}
	if book.Styles.NumFmts != nil {
		for _, custom := range book.Styles.NumFmts.NumFmt {
			isCustomDate[custom.NumFmtID] = dateTokens.MatchString(formatLiterals.ReplaceAllString(custom.FormatCode, ""))
		}
	}
	for i, style := range book.Styles.CellXfs.Xf {
		id := *cmp.Or(style.NumFmtID, new(0))
		book.Styles.CellXfs.Xf[i].NumFmtID = new(noFormat)
		if isCustomDate[id] || id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58 {
			book.Styles.CellXfs.Xf[i].NumFmtID = new(dateTimeFormat)
		}
	}
}

// readWorksheet holds a sheet as text, since its XML is too slow to read twice. It also counts the cells that are not empty.
func readWorksheet(book *excelize.File, name string, limits source.Limits) (rows [][]string, cellCount int, err error) {
	const cellsPerText = 4
	iterator, err := book.Rows(name)
	if err != nil {
		return nil, 0, fmt.Errorf("%w: %s", errDamagedWorkbook, err.Error())
	}
	var storedCount, usedRowCount int
	for range 2 { // the iterator stops once at the end of an empty sheet
		for iterator.Next() {
			cells, err := iterator.Columns()
			if err != nil {
				return nil, 0, fmt.Errorf("%w: %s", errDamagedWorkbook, err.Error())
			}
			if slices.Equal(cells, []string{sentinelText}) {
				return rows[:usedRowCount], cellCount, nil
			}
			rows = append(rows, slices.Clip(cells))
			storedCount += len(cells)
			cellCount += slicex.Count(cells, func(cell string) bool { return cell != "" })
			if len(cells) > 0 {
				usedRowCount = len(rows)
			}
			if err := cmp.Or(source.Check(usedRowCount, limits.Rows, "rows"), source.Check(storedCount, limits.Cells/cellsPerText, "cells of a worksheet")); err != nil {
				return nil, 0, err
			}
		}
	}
	return nil, 0, fmt.Errorf("%w: its XML is malformed after row %d", errDamagedWorkbook, len(rows))
}
