package grade_test

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/fabialab/app/grade"
	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/notebook"
)

const homework = `# Sizes
::: experiment Prune {#run}
?layers=5&seed=student
:::
::: question How many units? {#count points=2 expect=run.units}
:::
::: question Which? {#which}
- [ ] Big
- [x] Small
:::
::: question Why? {#why points=3}
:::
::: question Try it {practice expect=1}
:::
`

const engine = "engine 1"

func compile(t *testing.T, source string) *lesson.Course {
	t.Helper()
	course, err := lesson.Compile("hw.md", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return course
}

// simulateRun stands in for the engine: a run keeps as many units as its seed.
func simulateRun(seed string) notebook.Replay {
	return notebook.Replay{RunKey: "key " + seed, Runs: []map[string]string{{"units": seed, "seconds": "0"}}}
}

func formatSeed(student string) string {
	return strconv.FormatUint(notebook.SeedForStudent(student), 10)
}

// newWork returns the correct work of a student who ran the experiment.
func newWork(course *lesson.Course, student string) notebook.Work {
	work := notebook.NewWork(course.Lab)
	work.Student = student
	seed := formatSeed(student)
	for id, text := range map[string]string{"count": seed, "which": "Small", "why": "Because."} {
		work.Answers[id] = notebook.Answer{QuestionID: id, Text: text, Seed: "1"}
	}
	work.Results["run"] = notebook.Result{
		Snapshot:   notebook.Snapshot{Title: "Prune", Runs: []map[string]string{{"units": seed, "seconds": "4.2"}}},
		Experiment: course.Experiments["run"].Query, Seed: notebook.SeedForStudent(student), RunKey: "key " + seed, Engine: engine,
	}
	return work
}

func formatReport(t *testing.T, work notebook.Work, visibleHTML string) []byte {
	t.Helper()
	data, err := json.Marshal(work)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Appendf(nil, `<!doctype html>%s<script type="application/json" id="fabia-work">%s</script>`, visibleHTML, data)
}

func newBatch(t *testing.T, course *lesson.Course, seed string) *grade.Batch {
	t.Helper()
	batch, err := grade.NewBatch(grade.Options{Course: course, Settings: map[string]string{"data": "mnist", "split": "auto", "seed": seed}, Engine: engine})
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

func markBatch(t *testing.T, batch *grade.Batch) *grade.Sheet {
	t.Helper()
	queries, err := batch.ListQueries()
	if err != nil {
		t.Fatal(err)
	}
	replays := map[string]notebook.Replay{}
	for _, query := range queries {
		values, _ := url.ParseQuery(query)
		if values.Get("layers") != "5" {
			t.Errorf("the query %s is not the course's", query)
		}
		replays[query] = simulateRun(values.Get("seed"))
	}
	return batch.Mark(replays)
}

func setAnswer(work *notebook.Work, id, text string) {
	work.Answers[id] = notebook.Answer{QuestionID: id, Text: text, Seed: "1"}
}

func editResult(work *notebook.Work, edit func(*notebook.Result)) {
	result := work.Results["run"]
	edit(&result)
	work.Results["run"] = result
}

func TestMarksComeFromTheReplay(t *testing.T) {
	course := compile(t, homework)
	forgeSevenUnits := func(work *notebook.Work) {
		setAnswer(work, "count", "7")
		work.Results["run"].Runs[0]["units"] = "7"
	}
	for name, c := range map[string]struct {
		edit          func(*notebook.Work)
		visibleHTML   string
		total         float64
		unmarkedCount int
		flag          string
	}{
		"correct": {visibleHTML: `<output data-run-key="run" data-show="units">` + formatSeed("Ada") + `</output>`, total: 3, unmarkedCount: 1},
		"incorrect": {edit: func(w *notebook.Work) {
			setAnswer(w, "count", "7")
			setAnswer(w, "which", "Big")
			setAnswer(w, "why", "")
		}},
		"not a number":   {edit: func(w *notebook.Work) { setAnswer(w, "count", "a few") }, total: 1, unmarkedCount: 2, flag: "mark count by hand"},
		"edited data":    {edit: forgeSevenUnits, total: 1, unmarkedCount: 1, flag: "edited: “Prune” with seed " + formatSeed("Ada") + " has units 7"},
		"edited table":   {visibleHTML: `<output data-run-key="run" data-show="units">7</output>`, total: 3, unmarkedCount: 1, flag: `edited: units of "Prune" reads "7"`},
		"edited answer":  {visibleHTML: `<p data-answer-key="which">Big</p>`, total: 3, unmarkedCount: 1, flag: `edited: an answer reads "Big"`},
		"renamed copy":   {edit: func(w *notebook.Work) { w.Student = "Eve" }, total: 1, unmarkedCount: 1, flag: "not run"},
		"removed result": {edit: func(w *notebook.Work) { clear(w.Results) }, total: 3, unmarkedCount: 1, flag: "not run"},
		"other data": {
			edit:  func(w *notebook.Work) { editResult(w, func(r *notebook.Result) { r.RunKey = "other" }) },
			total: 1, unmarkedCount: 2, flag: "on other data or settings",
		},
		"other engine": {
			edit: func(w *notebook.Work) {
				forgeSevenUnits(w)
				editResult(w, func(r *notebook.Result) { r.Engine = "other" })
			},
			total: 1, unmarkedCount: 2, flag: "another version",
		},
		"own experiment": {
			edit:  func(w *notebook.Work) { editResult(w, func(r *notebook.Result) { r.Experiment = "layers=1000" }) },
			total: 3, unmarkedCount: 1, flag: "settings that the lessons lack",
		},
	} {
		work := newWork(course, "Ada")
		if c.edit != nil {
			c.edit(&work)
		}
		batch := newBatch(t, course, "1")
		batch.AddReport("ada.html", formatReport(t, work, c.visibleHTML))
		row := markBatch(t, batch).Rows[0]
		flags := strings.Join(row.Flags, "; ")
		if row.Total != c.total || row.UnmarkedCount != c.unmarkedCount || !strings.Contains(flags, c.flag) || (flags == "") != (c.flag == "") {
			t.Errorf("%s: the total is %v, with %d unmarked and the flags %q", name, row.Total, row.UnmarkedCount, flags)
		}
	}
}

func TestAnswerUsesItsOwnSeedUnlessTheLabHasStudentSeeds(t *testing.T) {
	course := compile(t, strings.Replace(homework, "&seed=student", "", 1))
	work := newWork(course, "Ada")
	work.Answers["count"] = notebook.Answer{QuestionID: "count", Text: "9", Seed: "9"}
	for labSeed, expected := range map[string]float64{"1": 2, "student": 0} {
		batch := newBatch(t, course, labSeed)
		batch.AddReport("ada.html", formatReport(t, work, ""))
		if actual := *markBatch(t, batch).Rows[0].Cells[0].Points; actual != expected {
			t.Errorf("with seed=%s the answer has %v points, expected %v", labSeed, actual, expected)
		}
	}
}

func TestOneReportCausesBoundedTraining(t *testing.T) {
	course := compile(t, homework)
	work := newWork(course, "Ada")
	for seed := range uint64(1000) {
		result := work.Results["run"]
		result.Seed = seed
		work.Results[fmt.Sprint(seed)] = result
	}
	batch := newBatch(t, course, "1")
	batch.AddReport("ada.html", formatReport(t, work, ""))
	if queries, err := batch.ListQueries(); err != nil || len(queries) != 11 {
		t.Errorf("there are %d queries, expected 10 and the student's own: %v", len(queries), err)
	}
}

func TestBadFilesAreNamedAndTheRestMarked(t *testing.T) {
	course := compile(t, homework)
	batch := newBatch(t, course, "1")
	ada := formatReport(t, newWork(course, "Ada"), "")
	formulas := newWork(course, "=1+1")
	setAnswer(&formulas, "why", "@SUM(A1)\n\"quoted\"")
	resubmitted := newWork(course, "ada")
	setAnswer(&resubmitted, "which", "Big")
	batch.AddReport("ada.html", ada)
	batch.AddReport("ada (1).html", ada)
	batch.AddReport("ada (2).html", formatReport(t, resubmitted, ""))
	batch.AddReport("cut.html", ada[:len(ada)/2])
	batch.AddReport("essay.pdf", []byte("%PDF"))
	batch.AddReport("foreign.html", formatReport(t, newWork(compile(t, "# Priors\nAnother week."), "Bob"), ""))
	batch.AddReport("formulas.html", formatReport(t, formulas, ""))
	sheet := markBatch(t, batch)
	for index, expected := range []string{"ada (1).html: it is a duplicate of ada.html", "cut.html: it is damaged", "essay.pdf: it is not", `foreign.html: it is of another lab, "Priors"`} {
		if actual := sheet.Skipped[index].File + ": " + sheet.Skipped[index].Reason; !strings.HasPrefix(actual, expected) {
			t.Errorf("skipped %s, expected %s", actual, expected)
		}
	}

	sheet.Apply(grade.ManualPoints{sheet.Rows[2].Digest: {"why": 2.5}})
	var file strings.Builder
	if err := sheet.WriteCSV(&file); err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(file.String(), "\uFEFF"))).ReadAll()
	expected := [][]string{
		{"student", "file", "total", "out_of", "unmarked", "flags", "count", "which", "why", "count answer", "which answer", "why answer", "unmatched answers"},
		{"'=1+1", "formulas.html", "3", "6", "1", "", "2", "1", "", formatSeed("=1+1"), "Small", "'@SUM(A1)\n\"quoted\"", ""},
		{"ada", "ada (2).html", "2", "6", "1", "duplicate name: ada.html is another report under this name", "2", "0", "", formatSeed("Ada"), "Big", "Because.", ""},
		{"Ada", "ada.html", "5.5", "6", "0", "duplicate name: ada (2).html is another report under this name", "2", "1", "2.5", formatSeed("Ada"), "Small", "Because.", ""},
	}
	if err != nil || !slices.EqualFunc(records, expected, slices.Equal) {
		t.Errorf("the CSV is %s: %v", file.String(), err)
	}
}

func TestMarkingNeedsTheKeysAndTheData(t *testing.T) {
	course := compile(t, homework)
	if _, err := grade.NewBatch(grade.Options{Course: course.WithoutAnswers(true)}); err == nil {
		t.Error("a course without keys was accepted")
	}
	work := newWork(course, "Ada")
	work.Lab.DataHash = "abc"
	batch := newBatch(t, course, "1")
	batch.AddReport("ada.html", formatReport(t, work, ""))
	if _, err := batch.ListQueries(); !errors.Is(err, grade.ErrMissingData) {
		t.Errorf("the error is %v", err)
	}
}
