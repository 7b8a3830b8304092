package notebook

import (
	"fmt"
	"strings"

	"example.com/fabialab/app/question"
	"example.com/fabialab/internal/prose"
)

// A Merge is the outcome of loading work into a notebook.
type Merge struct {
	// Changes holds the entries to store, and the name if the notebook had none.
	Changes Work   `json:"changes"`
	Summary string `json:"summary"`
}

// MergeWork returns the changes that add loaded to current. It discards no text: of two answers under one key,
// the older gets a new key, and Assign then lists it as earlier text.
func MergeWork(current, loaded Work, questions []question.Question) Merge {
	changes := NewWork(current.Lab)
	merged := NewWork(current.Lab)
	for key, answer := range current.Answers {
		merged.Answers[key] = answer
	}
	for key, answer := range loaded.Answers {
		existing, exists := current.Answers[key]
		switch {
		case !exists:
			changes.Answers[key] = answer
		case existing.Text == answer.Text:
		case existing.Time < answer.Time:
			changes.Answers[key] = answer
			changes.Answers[deriveKey(key, existing)] = existing
		default:
			answer.Time = min(answer.Time, existing.Time-1)
			changes.Answers[deriveKey(key, answer)] = answer
		}
	}
	for key, answer := range changes.Answers {
		merged.Answers[key] = answer
	}
	copyMissing(changes.Results, current.Results, loaded.Results)
	copyMissing(changes.Pins, current.Pins, loaded.Pins)

	sentences := []string{fmt.Sprintf("Loaded %s, %s and %s.", prose.FormatPlural(len(loaded.Answers), "answer"),
		prose.FormatPlural(len(loaded.Results), "finished experiment"), prose.FormatPlural(len(loaded.Pins), "pinned run"))}
	sentences = append(sentences, describeLeftovers(Assign(questions, merged.Answers))...)
	if current.Student == "" {
		changes.Student = loaded.Student
	} else if loaded.Student != "" && NormalizeName(loaded.Student) != NormalizeName(current.Student) {
		sentences = append(sentences, fmt.Sprintf("That work is under the name “%s”; the name here stays “%s”.", loaded.Student, current.Student))
	}
	return Merge{changes, strings.Join(sentences, " ")}
}

// deriveKey depends on the text alone, so loading one file twice adds nothing.
func deriveKey(key string, answer Answer) string { return key + " " + hashText(answer.Text) }

func copyMissing[V any](destination, current, loaded map[string]V) {
	for key, value := range loaded {
		if _, exists := current[key]; !exists {
			destination[key] = value
		}
	}
}

func describeLeftovers(assignment Assignment) (sentences []string) {
	if len(assignment.Earlier) > 0 {
		sentences = append(sentences, fmt.Sprintf("There are two versions for %s: the newer is in the box, and the older beneath it.",
			prose.FormatPlural(len(assignment.Earlier), "question")))
	}
	if len(assignment.Unmatched) > 0 {
		sentences = append(sentences, fmt.Sprintf("No question matches %s: see the end of the lesson.", prose.FormatPlural(len(assignment.Unmatched), "answer")))
	}
	return sentences
}
