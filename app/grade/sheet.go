package grade

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"example.com/fabialab/app/question"
	"example.com/fabialab/internal/prose"
)

// A Sheet is a table of marks: a Row for each report, and a Column for each question that is not practice.
type Sheet struct {
	Columns   []Column      `json:"columns"`
	Rows      []Row         `json:"rows"`
	Skipped   []SkippedFile `json:"skipped"`
	MaxPoints float64       `json:"maxPoints"`
	Summary   string        `json:"summary"`
}

// A Column describes a question.
type Column struct {
	ID     string  `json:"id"`
	Label  string  `json:"label"`
	Points float64 `json:"points"`
}

// A Row is the marks of one report.
type Row struct {
	Student string `json:"student"`
	File    string `json:"file"`
	// Digest identifies the report's contents.
	Digest string `json:"digest"`
	Cells  []Cell `json:"cells"`
	// Total sums the cells that have points, and UnmarkedCount counts the others.
	Total         float64 `json:"total"`
	UnmarkedCount int     `json:"unmarkedCount"`
	// Flags say what the teacher should look at.
	Flags []string `json:"flags"`
	// Unmatched holds the answers that belong to no question.
	Unmatched []string `json:"unmatched"`
}

// A Cell is one answer with its verdict.
type Cell struct {
	question.Verdict
	Answer string `json:"answer"`
	// Points is nil until the teacher marks an answer that is Unchecked.
	Points *float64 `json:"points"`
}

// ManualPoints holds the points that the teacher gave, by Row.Digest and then Column.ID.
type ManualPoints map[string]map[string]float64

// Apply overrides cells with the teacher's points.
func (s *Sheet) Apply(manual ManualPoints) {
	for _, row := range s.Rows {
		for index, column := range s.Columns {
			if points, ok := manual[row.Digest][column.ID]; ok {
				row.Cells[index].Points = &points
			}
		}
	}
	s.updateTotals()
}

func (s *Sheet) updateTotals() {
	s.MaxPoints = 0
	for _, column := range s.Columns {
		s.MaxPoints = addPoints(s.MaxPoints, column.Points)
	}
	var flaggedCount, unmarkedCount int
	for index := range s.Rows {
		row := &s.Rows[index]
		row.Total = 0
		row.UnmarkedCount = 0
		for _, cell := range row.Cells {
			if cell.Points == nil {
				row.UnmarkedCount++
			} else {
				row.Total = addPoints(row.Total, *cell.Points)
			}
		}
		unmarkedCount += row.UnmarkedCount
		flaggedCount += min(1, len(row.Flags))
	}
	s.Summary = fmt.Sprintf("Marked %s: %d flagged, %s skipped, %s to mark by hand.",
		prose.FormatPlural(len(s.Rows), "report"), flaggedCount, prose.FormatPlural(len(s.Skipped), "file"), prose.FormatPlural(unmarkedCount, "answer"))
}

// addPoints rounds the sum, so that 0.1 + 0.2 prints as 0.3.
func addPoints(a, b float64) float64 { return math.Round((a+b)*1e6) / 1e6 }

// WriteCSV writes a row for each report: its totals and flags, each question's points, and then each answer.
// The byte order mark makes Excel read students' names as UTF-8.
func (s *Sheet) WriteCSV(w io.Writer) error {
	header := []string{"student", "file", "total", "out_of", "unmarked", "flags"}
	for _, column := range s.Columns {
		header = append(header, prose.EscapeFormula(column.Label))
	}
	for _, column := range s.Columns {
		header = append(header, prose.EscapeFormula(column.Label+" answer"))
	}
	records := [][]string{append(header, "unmatched answers")}
	for _, row := range s.Rows {
		records = append(records, s.formatRow(row))
	}
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(records)
}

func (s *Sheet) formatRow(row Row) []string {
	record := []string{
		prose.EscapeFormula(row.Student), prose.EscapeFormula(row.File), formatPoints(&row.Total), formatPoints(&s.MaxPoints),
		strconv.Itoa(row.UnmarkedCount), strings.Join(row.Flags, "; "),
	}
	for _, cell := range row.Cells {
		record = append(record, formatPoints(cell.Points))
	}
	for _, cell := range row.Cells {
		record = append(record, prose.EscapeFormula(cell.Answer))
	}
	return append(record, prose.EscapeFormula(strings.Join(row.Unmatched, "\n\n")))
}

func formatPoints(points *float64) string {
	if points == nil {
		return ""
	}
	return strconv.FormatFloat(*points, 'f', -1, 64)
}
