package notebook

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/fabialab/app/question"
)

const (
	// minWordingSimilarity is the trigram similarity from which a question counts as a correction of another.
	minWordingSimilarity = 0.6
	// lessonWeight lets the lesson's title decide between questions of equal wording.
	lessonWeight = 0.01
)

// An Assignment relates stored answers to the questions of the present lessons. Its values are keys of Work.Answers.
type Assignment struct {
	// Current holds each answered question's newest answer, by question ID.
	Current map[string]string `json:"current"`
	// Selected holds the indices of the choices that a current answer selects, by question ID.
	Selected map[string][]int `json:"selected"`
	// Earlier holds other texts for a question, from a second tab or a loaded file, newest first.
	Earlier map[string][]string `json:"earlier"`
	// Unmatched holds the texts that belong to no question, newest first.
	Unmatched []string `json:"unmatched"`
}

// Assign matches answers to questions by ID, and the remainder by the similarity of their wording.
func Assign(questions []question.Question, answers map[string]Answer) Assignment {
	keys := slices.SortedFunc(maps.Keys(answers), func(a, b string) int {
		return cmp.Or(cmp.Compare(answers[b].Time, answers[a].Time), cmp.Compare(a, b))
	})
	matches := matchQuestions(questions, answers, keys)
	assignment := Assignment{Current: map[string]string{}, Selected: map[string][]int{}, Earlier: map[string][]string{}, Unmatched: []string{}}
	for _, key := range keys {
		answer := answers[key]
		q, isMatched := matches[answer.QuestionID]
		currentKey, hasCurrent := assignment.Current[q.ID]
		if isMatched && len(q.Choices) > 0 && !hasCurrent {
			assignment.Selected[q.ID], isMatched = q.FindChoices(answer.Text)
		}
		switch {
		case isMatched && !hasCurrent:
			assignment.Current[q.ID] = key
		case strings.TrimSpace(answer.Text) == "":
		case !isMatched:
			assignment.Unmatched = append(assignment.Unmatched, key)
		case answer.Text != answers[currentKey].Text:
			assignment.Earlier[q.ID] = append(assignment.Earlier[q.ID], key)
		}
	}
	return assignment
}

// matchQuestions maps the question IDs in answers to present questions.
func matchQuestions(questions []question.Question, answers map[string]Answer, keys []string) map[string]question.Question {
	matches := map[string]question.Question{}
	for _, q := range questions {
		matches[q.ID] = q
		matches[q.ContentHash] = q
	}
	taken := map[string]bool{}
	var orphans []Answer
	for _, key := range keys {
		q, isMatched := matches[answers[key].QuestionID]
		if isMatched {
			taken[q.ID] = true
		} else if answers[key].Wording != "" {
			orphans = append(orphans, answers[key])
		}
	}
	for _, pair := range rankPairs(questions, orphans) {
		_, isMatched := matches[pair.oldID]
		if !isMatched && !taken[pair.question.ID] {
			matches[pair.oldID] = pair.question
			taken[pair.question.ID] = true
		}
	}
	return matches
}

// A candidatePair is the ID of a question that no longer exists, and a present question with similar wording.
type candidatePair struct {
	oldID    string
	question question.Question
	score    float64
}

// rankPairs returns the similar pairs, the most similar first.
func rankPairs(questions []question.Question, orphans []Answer) []candidatePair {
	if len(orphans) == 0 {
		return nil
	}
	wordings := make([]question.Shingles, len(questions))
	for index, q := range questions {
		wordings[index] = question.NewTrigrams(q.Wording)
	}
	var pairs []candidatePair
	for _, orphan := range orphans {
		wording := question.NewTrigrams(orphan.Wording)
		for index, q := range questions {
			score := wording.Similarity(wordings[index])
			if score >= minWordingSimilarity {
				score += lessonWeight * question.NewTrigrams(orphan.Lesson).Similarity(question.NewTrigrams(q.Lesson))
				pairs = append(pairs, candidatePair{orphan.QuestionID, q, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b candidatePair) int { return cmp.Compare(b.score, a.score) })
	return pairs
}
