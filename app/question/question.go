// Package question defines a lesson's questions and checks answers to them.
// It is separate from package lesson so that the page's engine does not link a Markdown parser.
package question

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is the form of a question's answer.
type Kind string

// The kinds of question.
const (
	FreeText       Kind = "text"
	Numeric        Kind = "number"
	SingleChoice   Kind = "choice"
	MultipleChoice Kind = "choices"
)

// A Question is the data of one "::: question" block.
type Question struct {
	// ID is the author's #name, or else ContentHash.
	ID string `json:"id"`
	// ContentHash identifies the lesson's title and the question's exact wording. Storage format 1 keyed answers by it.
	ContentHash string `json:"contentHash"`
	// Label heads the question's columns in a table of marks.
	Label string `json:"label"`
	// Wording is the title and body as plain text, and Lesson the title of its lesson.
	Wording string `json:"wording"`
	Lesson  string `json:"lesson"`
	Kind    Kind   `json:"kind"`
	// Choices holds each choice as one line of plain text. An answer is the selected lines, joined by newlines.
	Choices []string `json:"choices,omitempty"`
	Points  float64  `json:"points"`
	// Practice questions are checked in the page and carry no points.
	Practice bool `json:"practice"`
	// Key is nil for free text, and in a course whose answers were removed.
	Key *Key `json:"key,omitempty"`
}

// A Key is the correct answer to a numeric or choice question.
type Key struct {
	// Correct holds the indices of the correct choices, in ascending order.
	Correct  []int      `json:"correct,omitempty"`
	Expected Expression `json:"expected,omitempty"`
	// Tolerance is absolute, or a fraction of the expected value if IsRelative.
	Tolerance  float64 `json:"tolerance,omitempty"`
	IsRelative bool    `json:"isRelative,omitempty"`
}

// Status is the outcome of checking an answer.
type Status string

// The outcomes of Check.
const (
	Correct    Status = "correct"
	Incorrect  Status = "incorrect"
	Unanswered Status = "unanswered"
	// Unchecked means that a person must decide, or that a reading is missing.
	Unchecked Status = "unchecked"
)

// A Verdict is the result of Check.
type Verdict struct {
	Status Status `json:"status"`
	// Expected is the correct answer as text, if it is known.
	Expected string `json:"expected"`
	// Reason says why an answer to a question that is not free text is Unchecked.
	Reason string `json:"reason"`
}

// roundingSlack absorbs the binary rounding of decimal values, relative to their size.
const roundingSlack = 1e-9

// Check compares an answer with the key. lookup supplies the readings that the key refers to.
func (q Question) Check(answer string, lookup Lookup) Verdict {
	switch {
	case strings.TrimSpace(answer) == "":
		return Verdict{Status: Unanswered}
	case q.Kind == FreeText:
		return Verdict{Status: Unchecked}
	case q.Kind == Numeric:
		return q.checkNumber(answer, lookup)
	}
	return q.checkChoices(answer)
}

func (q Question) checkNumber(answer string, lookup Lookup) Verdict {
	value, err := ParseNumber(answer)
	if err != nil {
		return Verdict{Status: Unchecked, Reason: err.Error()}
	}
	if q.Key == nil {
		return Verdict{Status: Unchecked}
	}
	expected, err := q.Key.Expected.Evaluate(lookup)
	if err != nil {
		return Verdict{Status: Unchecked, Reason: err.Error()}
	}
	tolerance := q.Key.Tolerance
	if q.Key.IsRelative {
		tolerance *= math.Abs(expected)
	}
	isCorrect := math.Abs(value-expected) <= tolerance+roundingSlack*max(1, math.Abs(expected))
	return newVerdict(isCorrect, strconv.FormatFloat(expected, 'g', 8, 64))
}

func (q Question) checkChoices(answer string) Verdict {
	selected, isComplete := q.FindChoices(answer)
	if !isComplete {
		return Verdict{Status: Unchecked, Reason: fmt.Sprintf("%.40q is not among the choices", answer)}
	}
	if q.Key == nil {
		return Verdict{Status: Unchecked}
	}
	var expected []string
	for index, choice := range q.Choices {
		if slices.Contains(q.Key.Correct, index) {
			expected = append(expected, choice)
		}
	}
	return newVerdict(slices.Equal(selected, q.Key.Correct), strings.Join(expected, "\n"))
}

func newVerdict(isCorrect bool, expected string) Verdict {
	if isCorrect {
		return Verdict{Status: Correct, Expected: expected}
	}
	return Verdict{Status: Incorrect, Expected: expected}
}

// minChoiceSimilarity admits a corrected typo in a choice, but not a replaced choice.
const minChoiceSimilarity = 0.75

// FindChoices returns the sorted indices of the choices that an answer selects, and whether each of its lines matched one.
// Answers hold text instead of indices so that they survive reordered choices.
func (q Question) FindChoices(answer string) (indices []int, isComplete bool) {
	isComplete = true
	for line := range strings.Lines(answer) {
		index := q.findChoice(strings.TrimSpace(line))
		if index < 0 {
			isComplete = false
			continue
		}
		indices = append(indices, index)
	}
	slices.Sort(indices)
	return slices.Compact(indices), isComplete
}

// findChoice returns the index of the equal choice, or else of the only similar one, or else -1.
func (q Question) findChoice(text string) int {
	found := slices.Index(q.Choices, text)
	if found >= 0 {
		return found
	}
	for index, choice := range q.Choices {
		if NewTrigrams(text).Similarity(NewTrigrams(choice)) < minChoiceSimilarity {
			continue
		}
		if found >= 0 {
			return -1
		}
		found = index
	}
	return found
}
