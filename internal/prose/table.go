package prose

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
)

// A Table is a header and the rows below it.
type Table [][]string

// AddRow appends a row, written as by fmt.Sprintf with "|" between its cells.
func (t *Table) AddRow(format string, values ...any) {
	*t = append(*t, strings.Split(fmt.Sprintf(format, values...), "|"))
}

// WriteCSV writes the table for other programs.
func (t Table) WriteCSV(w io.Writer) error { return csv.NewWriter(w).WriteAll(t) }

// String returns the table as Markdown, aligned so that it also reads well in a terminal.
func (t Table) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	for i, row := range t {
		for _, cell := range row {
			fmt.Fprintf(w, "| %s\t", strings.ReplaceAll(cell, "|", `\|`))
		}
		fmt.Fprintln(w, "|")
		if i == 0 {
			fmt.Fprintf(w, "%s|\n", strings.Repeat("| ---\t", len(row)))
		}
	}
	w.Flush()
	return text.String()
}

// EscapeFormula prefixes an apostrophe to text that a spreadsheet would evaluate as a formula.
// Numbers, such as -1, -1,5 or -5%, are unchanged.
func EscapeFormula(text string) string {
	if strings.IndexAny(strings.TrimLeft(text, " \t\r\n"), "=+-@") != 0 {
		return text
	}
	_, err := strconv.ParseFloat(strings.TrimSuffix(strings.ReplaceAll(text, ",", ""), "%"), 64)
	if err == nil {
		return text
	}
	return "'" + text
}
