package grade

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/notebook"
	"example.com/fabialab/app/question"
	"example.com/fabialab/app/run"
	"example.com/fabialab/internal/prose"
)

// maxSeedsPerExperiment bounds the training that one report can cause. Only its newest results are replayed.
const maxSeedsPerExperiment = 10

// A report is one student's parsed work.
type report struct {
	notebook.Work
	fileName   string
	digest     string
	options    *Options
	assignment notebook.Assignment
	// edits describes where the report's visible text differs from its data.
	edits []string
}

// buildQuery returns the query that replays an experiment. seed is a seed option, used unless the experiment names its own.
func (r *report) buildQuery(experimentQuery, seed string) string {
	values, _ := url.ParseQuery(experimentQuery) // the compiler encoded it
	seed = cmp.Or(values.Get("seed"), seed)
	if seed == notebook.StudentSeed {
		seed = strconv.FormatUint(notebook.SeedForStudent(r.Student), 10)
	}
	values.Set("seed", seed)
	if !values.Has("data") {
		values.Set("data", r.options.Settings["data"])
		values.Set("split", cmp.Or(values.Get("split"), r.options.Settings["split"]))
	}
	return values.Encode()
}

// getAnswer returns the current answer to a question, which is empty if there is none.
func (r *report) getAnswer(q question.Question) notebook.Answer {
	key, isAnswered := r.assignment.Current[q.ID]
	if !isAnswered {
		return notebook.Answer{}
	}
	return r.Answers[key]
}

// buildAnswerQuery returns the query of the run that an answer is about.
func (r *report) buildAnswerQuery(answer notebook.Answer, experiment lesson.Experiment) string {
	number, err := strconv.ParseUint(answer.Seed, 10, 64)
	isValid := answer.Seed == notebook.StudentSeed || err == nil && number <= run.MaxSeed
	labSeed := r.options.Settings["seed"]
	if !isValid || labSeed == notebook.StudentSeed {
		return r.buildQuery(experiment.Query, labSeed)
	}
	return r.buildQuery(experiment.Query, answer.Seed)
}

// A reportedResult is a result in the report, with the query that replays it.
type reportedResult struct {
	notebook.Result
	title, query string
}

// listResults returns the results to verify, and how many are left out because no experiment has their settings or there are too many.
func (r *report) listResults() (results []reportedResult, omittedCount int) {
	titles := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(r.options.Course.Experiments)) {
		experiment := r.options.Course.Experiments[name]
		titles[experiment.Query] = experiment.Title
	}
	keys := slices.SortedFunc(maps.Keys(r.Results), func(a, b string) int {
		return cmp.Or(cmp.Compare(r.Results[b].Time, r.Results[a].Time), cmp.Compare(a, b))
	})
	counts := map[string]int{}
	for _, key := range keys {
		result := r.Results[key]
		title, isKnown := titles[result.Experiment]
		if !isKnown || counts[result.Experiment] == maxSeedsPerExperiment {
			omittedCount++
			continue
		}
		counts[result.Experiment]++
		// With seed=student, the result may be from before the student corrected their name.
		values, _ := url.ParseQuery(result.Experiment)
		if values.Get("seed") == notebook.StudentSeed {
			values.Del("seed")
		}
		results = append(results, reportedResult{result, title, r.buildQuery(values.Encode(), strconv.FormatUint(result.Seed, 10))})
	}
	return results, omittedCount
}

func (r *report) listQueries() (queries []string) {
	results, _ := r.listResults()
	for _, c := range results {
		queries = append(queries, c.query)
	}
	for _, q := range r.options.Course.Questions {
		answer := r.getAnswer(q)
		if q.Practice || q.Key == nil || answer.Text == "" {
			continue
		}
		for _, reference := range q.Key.Expected.References() {
			queries = append(queries, r.buildAnswerQuery(answer, r.options.Course.Experiments[reference.Experiment]))
		}
	}
	return queries
}

func (r *report) mark(replays map[string]notebook.Replay) Row {
	v := r.verify(replays)
	row := Row{Student: r.Student, File: r.fileName, Digest: r.digest, Cells: []Cell{}}
	for _, q := range r.options.Course.Questions {
		if q.Practice {
			continue
		}
		answer := r.getAnswer(q)
		verdict := q.Check(answer.Text, func(reference question.Reference) (string, error) {
			experiment := r.options.Course.Experiments[reference.Experiment]
			return v.lookUpReading(r.buildAnswerQuery(answer, experiment), experiment.Title, reference)
		})
		cell := Cell{Verdict: verdict, Answer: answer.Text}
		switch verdict.Status {
		case question.Correct:
			cell.Points = new(q.Points)
		case question.Incorrect, question.Unanswered:
			cell.Points = new(0.0)
		case question.Unchecked:
			if verdict.Reason != "" {
				v.addFlag("mark %s by hand: %s", q.Label, verdict.Reason)
			}
		}
		row.Cells = append(row.Cells, cell)
	}
	for _, key := range r.assignment.Unmatched {
		row.Unmatched = append(row.Unmatched, r.Answers[key].Text)
	}
	if len(row.Unmatched) > 0 {
		v.addFlag("no question matches %s", prose.FormatPlural(len(row.Unmatched), "answer"))
	}
	if strings.TrimSpace(r.Student) == "" {
		v.addFlag("no name")
	}
	row.Flags = v.flags
	return row
}

func (r *report) verify(replays map[string]notebook.Replay) *verification {
	v := &verification{replays: replays, flags: []string{}, isComparable: map[string]bool{}}
	results, omittedCount := r.listResults()
	for _, c := range results {
		v.checkResult(c, r.options.Engine)
	}
	for _, edit := range r.edits {
		v.addFlag("edited: %s", edit)
	}
	if omittedCount > 0 {
		v.addFlag("not checked: %s with settings that the lessons lack, or past %d seeds", prose.FormatPlural(omittedCount, "run"), maxSeedsPerExperiment)
	}
	return v
}
