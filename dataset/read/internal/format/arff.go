package format

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/slicex"
	"example.com/fabialab/dataset/read/internal/source"
)

var (
	arffAttribute = regexp.MustCompile(`(?i)^@attribute\s+('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s{]+)\s*(.*)`)
	arffEscape    = regexp.MustCompile(`\\(.)`)
)

// OpenARFF parses Weka's format: declarations of the attributes, and then rows, dense or sparse.
func OpenARFF(reader *source.Reader, file source.File) (sheet Sheet, err error) {
	var defaults []string // the values of the attributes that a sparse row omits
	headerLineCount := 0
	err = reader.WithoutProgress(func() error {
		return reader.ScanLines(file, func(raw []byte) error {
			headerLineCount++
			line := strings.TrimSpace(string(raw))
			parts := arffAttribute.FindStringSubmatch(line)
			switch {
			case strings.HasPrefix(strings.ToLower(line), "@data"):
				return source.ErrStop
			case parts == nil:
				return nil
			case strings.HasPrefix(strings.ToLower(parts[2]), "relational"):
				return errors.New("relational attributes are not read")
			}
			var levels []string
			if list, isNominal := strings.CutPrefix(parts[2], "{"); isNominal {
				levels = slicex.Map(splitARFF(list, true), unquoteARFF)
			}
			sheet.Header = append(sheet.Header, unquoteARFF(parts[1]))
			sheet.DeclaredLevels = append(sheet.DeclaredLevels, levels)
			defaults = append(defaults, append(levels, "0")[0])
			return source.Check(len(sheet.Header), reader.Limits.Columns, "columns")
		})
	})
	if err != nil || len(sheet.Header) == 0 {
		return sheet, cmp.Or(err, errors.New("the file declares no @attribute"))
	}
	sheet.Scan = func(visit func(Record) error) error {
		reader.StartPass(file)
		number := 0
		return reader.ScanLines(file, func(raw []byte) error {
			number++
			line := strings.TrimSpace(string(raw))
			if number <= headerLineCount || line == "" || line[0] == '%' {
				return nil
			}
			cells, err := parseARFFRow(line, defaults)
			if err != nil {
				return err
			}
			return visit(Record{cells, number})
		})
	}
	return sheet, nil
}

func parseARFFRow(line string, defaults []string) ([]string, error) {
	line, isSparse := strings.CutPrefix(line, "{")
	entries := splitARFF(line, isSparse)
	if !isSparse {
		if len(entries) == len(defaults)+1 && strings.HasPrefix(entries[len(defaults)], "{") { // the row's weight
			entries = entries[:len(defaults)]
		}
		return slicex.Map(entries, unquoteARFF), nil
	}
	cells := slices.Clone(defaults)
	for _, entry := range slices.DeleteFunc(entries, func(entry string) bool { return entry == "" }) {
		number, value, _ := strings.Cut(entry, " ")
		index, err := strconv.Atoi(number)
		if err != nil || index < 0 || index >= len(cells) {
			return nil, fmt.Errorf("%s is not an attribute's number and its value", display.Quote(entry))
		}
		cells[index] = unquoteARFF(strings.TrimSpace(value))
	}
	return cells, nil
}

// splitARFF splits a line at the commas and tabs outside quotation marks, up to a comment or, if isBraced, a closing brace.
func splitARFF(line string, isBraced bool) (cells []string) {
	var quote byte
	start := 0
	for i := 0; i < len(line); i++ {
		switch b := line[i]; {
		case quote != 0 && b == '\\':
			i++
		case quote != 0 && b == quote:
			quote = 0
		case quote != 0:
		case (b == '\'' || b == '"') && (i == start || line[i-1] == ' '):
			quote = b
		case b == '%' || b == '}' && isBraced:
			line = line[:i]
		case b == '\t' && strings.TrimSpace(line[start:i]) == "":
			start = i + 1
		case b == ',' || b == '\t':
			cells = append(cells, strings.TrimSpace(line[start:i]))
			start = i + 1
		}
	}
	return append(cells, strings.TrimSpace(line[start:]))
}

func unquoteARFF(value string) string {
	if len(value) < 2 || value[0] != value[len(value)-1] || value[0] != '\'' && value[0] != '"' {
		return value
	}
	return arffEscape.ReplaceAllString(strings.NewReplacer(`\\`, `\\`, `\n`, " ", `\r`, " ", `\t`, " ").Replace(value[1:len(value)-1]), "$1")
}
