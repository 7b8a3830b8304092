// Package grade marks students' reports against a file of lessons, for the command line and the page.
// Expected values come from replaying each experiment; a report's own numbers are only compared with the replay.
//
// Add each report to a Batch, replay the batch's queries, and pass the replays to Mark.
package grade

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/notebook"
	"example.com/fabialab/app/question"
	"example.com/fabialab/app/run"
)

// Options describe the lab that was handed out.
type Options struct {
	// Course must have its answers.
	Course *lesson.Course
	// Settings holds the options that the lab opens with, by name. Marking uses data, split and seed.
	Settings map[string]string
	// Engine identifies the program that replays, as notebook.Result.Engine does the student's.
	Engine string
}

// A Batch holds the reports of one lab.
type Batch struct {
	options Options
	reports []*report
	skipped []SkippedFile
}

// A SkippedFile is a file that gets no row.
type SkippedFile struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// NewBatch returns an empty batch, or an error if the course has nothing to mark.
func NewBatch(options Options) (*Batch, error) {
	if len(options.Course.Questions)+len(options.Course.Experiments) == 0 {
		return nil, errors.New("the lessons have no question or experiment to mark")
	}
	for _, q := range options.Course.Questions {
		if q.Kind != question.FreeText && !q.Practice && q.Key == nil {
			return nil, errors.New("this copy of the lessons has no answers: drop your Markdown file together with the reports")
		}
	}
	return &Batch{options: options}, nil
}

// AddReport parses an untrusted file. A damaged, foreign or duplicate one is recorded in Sheet.Skipped.
func (b *Batch) AddReport(fileName string, content []byte) {
	work, err := notebook.Parse(content)
	if err != nil {
		b.Skip(fileName, err)
		return
	}
	if !work.Lab.IsRevisionOf(b.options.Course.Lab) {
		b.Skip(fileName, fmt.Errorf("it is of another lab, %.60q", work.Lab.Title))
		return
	}
	added := &report{Work: work, fileName: fileName, options: &b.options, edits: findEdits(content, work)}
	added.assignment = notebook.Assign(b.options.Course.Questions, work.Answers)
	added.digest = computeDigest(work)
	index := slices.IndexFunc(b.reports, func(r *report) bool { return r.digest == added.digest && slices.Equal(r.edits, added.edits) })
	if index >= 0 {
		b.Skip(fileName, fmt.Errorf("it is a duplicate of %s", b.reports[index].fileName))
		return
	}
	b.reports = append(b.reports, added)
}

// computeDigest hashes all that marking reads of work.
func computeDigest(work notebook.Work) string {
	text, _ := json.Marshal([]any{work.Student, work.Answers, work.Results}) // they were decoded from JSON
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// Skip records a file that could not be read.
func (b *Batch) Skip(fileName string, reason error) {
	b.skipped = append(b.skipped, SkippedFile{fileName, reason.Error()})
}

// ErrMissingData is the error of marking reports without the teacher's data that they are about.
var ErrMissingData = errors.New("the reports are of a lab with data of your own")

// ListQueries returns the experiments to replay. Each is the query of one in the course, with the lab's data and a numeric seed.
// Nothing else of a report reaches the engine.
func (b *Batch) ListQueries() ([]string, error) {
	usesShippedData := func(r *report) bool { return r.Lab.DataHash == "" }
	if len(b.reports) > 0 && b.options.Settings["data"] != run.PackData && !slices.ContainsFunc(b.reports, usesShippedData) {
		return nil, ErrMissingData
	}
	queries := map[string]bool{}
	for _, r := range b.reports {
		for _, query := range r.listQueries() {
			queries[query] = true
		}
	}
	return slices.Sorted(maps.Keys(queries)), nil
}

// Mark returns the marks, given the replay of each of ListQueries.
func (b *Batch) Mark(replays map[string]notebook.Replay) *Sheet {
	sheet := &Sheet{Columns: []Column{}, Rows: []Row{}, Skipped: append([]SkippedFile{}, b.skipped...)}
	for _, q := range b.options.Course.Questions {
		if !q.Practice {
			sheet.Columns = append(sheet.Columns, Column{ID: q.ID, Label: q.Label, Points: q.Points})
		}
	}
	for _, r := range b.reports {
		row := r.mark(replays)
		for _, other := range b.reports {
			if other != r && r.Student != "" && notebook.NormalizeName(other.Student) == notebook.NormalizeName(r.Student) {
				row.Flags = append(row.Flags, "duplicate name: "+other.fileName+" is another report under this name")
			}
		}
		sheet.Rows = append(sheet.Rows, row)
	}
	slices.SortStableFunc(sheet.Rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(notebook.NormalizeName(a.Student), notebook.NormalizeName(b.Student)), cmp.Compare(a.File, b.File))
	})
	sheet.updateTotals()
	return sheet
}
