// Package homework answers the lessons panel's requests about a student's work. They are stateless and need no run.
package homework

import (
	"fmt"

	"example.com/fabialab/app/notebook"
	"example.com/fabialab/app/question"
	"example.com/fabialab/wasm/internal/wire"
)

// Routes returns the handlers that site/lessons calls.
func Routes() wire.Routes {
	return wire.Routes{
		"openNotebook":  newPureHandler(notebook.Open),
		"assignAnswers": newPureHandler(func(r assignRequest) notebook.Assignment { return notebook.Assign(r.Questions, r.Answers) }),
		"fileStem":      newPureHandler(func(r struct{ Student, Title string }) string { return notebook.FileStem(r.Student, r.Title) }),
		"checkAnswer":   newPureHandler(checkAnswer),
		"mergeWork":     wire.NewHandler(mergeWork),
	}
}

func newPureHandler[Request, Response any](compute func(Request) Response) wire.Handler {
	return wire.NewHandler(func(request Request, _ []byte) (wire.Reply, error) { return wire.Reply{Body: compute(request)}, nil })
}

type assignRequest struct {
	Questions []question.Question
	Answers   map[string]notebook.Answer
}

type mergeRequest struct {
	Current   notebook.Work
	Questions []question.Question
}

func mergeWork(request mergeRequest, file []byte) (wire.Reply, error) {
	loaded, err := notebook.Parse(file)
	if err != nil {
		return wire.Reply{}, err
	}
	return wire.Reply{Body: notebook.MergeWork(request.Current, loaded, request.Questions)}, nil
}

type checkRequest struct {
	Question question.Question
	Text     string
	// Results holds every experiment by name. Runs is nil unless the student has finished it.
	Results map[string]struct {
		Title string
		Runs  []map[string]string
	}
}

type feedback struct {
	Status           question.Status `json:"status"`
	Message          string          `json:"message"`
	ShowsExplanation bool            `json:"showsExplanation"`
}

// checkAnswer marks a practice answer. For any other question, it only reports text that cannot be read as a number.
func checkAnswer(request checkRequest) feedback {
	q := request.Question
	if !q.Practice {
		q.Key = nil
	}
	verdict := q.Check(request.Text, request.lookUpReading)
	result := feedback{Status: verdict.Status}
	switch {
	case verdict.Reason != "":
		result.Message = verdict.Reason + "."
	case !q.Practice:
	case verdict.Status == question.Unanswered:
		result.Message = "Answer first."
	case verdict.Status == question.Correct:
		result.Message = "Right."
		result.ShowsExplanation = true
	case verdict.Status == question.Incorrect:
		result.Message = "Not quite."
		result.ShowsExplanation = true
	default:
		result.ShowsExplanation = true
	}
	return result
}

func (r checkRequest) lookUpReading(reference question.Reference) (string, error) {
	result := r.Results[reference.Experiment]
	if reference.Run >= len(result.Runs) || result.Runs[reference.Run][reference.Name] == "" {
		return "", fmt.Errorf("“%s” must run to its end first", result.Title)
	}
	return result.Runs[reference.Run][reference.Name], nil
}
