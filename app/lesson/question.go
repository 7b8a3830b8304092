package lesson

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/app/question"
)

const (
	practiceAttribute = "practice"
	maxPoints         = 1000
)

func (c *compiler) renderQuestion(f *fence) string {
	c.rejectNesting(f, questionFence, answerFence, experimentFence)
	q := question.Question{
		ContentHash: c.hashContent(f),
		Wording:     strings.TrimSpace(c.extractWording(f)),
		Lesson:      c.lesson.Title,
		Kind:        question.FreeText,
		Points:      1,
	}
	if f.titleText == "" && f.ChildCount() == 1 {
		c.errors.add(f.Pos(), "this question asks nothing")
	}
	attributes, err := parseQuestionAttributes(f.attributes)
	if err == nil {
		err = cmp.Or(c.addChoices(&q, f), attributes.applyTo(&q))
	}
	if err != nil {
		c.errors.add(f.Pos(), "%w", err)
	}
	q.ID = cmp.Or(attributes.id, q.ContentHash)
	q.Label = cmp.Or(attributes.id, fmt.Sprint("Q", len(c.course.Questions)+1))
	if slices.ContainsFunc(c.course.Questions, func(other question.Question) bool { return other.ID == q.ID }) {
		c.errors.add(f.Pos(), "two questions are named %q", q.ID)
	}
	for _, reference := range attributes.key.Expected.References() {
		c.readings = append(c.readings, readingUse{Reference: reference, offset: f.Pos(), isKey: true})
	}
	c.course.Questions = append(c.course.Questions, q)

	var heading string
	if f.titleText != "" {
		heading = formatElement("h3", c.renderChildren(f.title))
	}
	return formatElement("section", heading+c.renderChildren(f), "data-question", q.ID, "data-points", attributes.points)
}

// hashContent returns Question.ContentHash. Changing it would orphan answers in storage format 1.
func (c *compiler) hashContent(f *fence) string {
	wording := strings.Join([]string{c.lesson.Title, bracesPattern.ReplaceAllString(f.heading, ""), c.extractText(f)}, "\n")
	c.wordingCounts[wording]++
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, wording, c.wordingCounts[wording])))
}

// addChoices makes q a choice question if f holds a choiceList.
func (c *compiler) addChoices(q *question.Question, f *fence) error {
	for child := range f.Children() {
		list, isChoiceList := child.(*choiceList)
		if !isChoiceList {
			continue
		}
		if q.Key != nil {
			return errors.New("this question has two lists of choices")
		}
		for item := range list.Children() {
			choice := strings.TrimSpace(c.extractWording(item))
			if choice == "" || slices.Contains(q.Choices, choice) {
				return fmt.Errorf("the choice %.40q is empty or repeated", choice)
			}
			q.Choices = append(q.Choices, choice)
		}
		q.Key = &question.Key{Correct: list.correct}
		q.Kind = question.SingleChoice
		if len(list.correct) > 1 {
			q.Kind = question.MultipleChoice
		}
	}
	return nil
}

func (c *compiler) renderChoices(list *choiceList) string {
	var choices string
	for item := range list.Children() {
		choices += formatElement("div", c.renderChildren(item))
	}
	return formatElement("div", choices, "class", "choices")
}

// questionAttributes holds what the braces after a question's title say.
type questionAttributes struct {
	id, points           string
	isPractice           bool
	key                  question.Key
	hasTolerance, hasKey bool
}

func parseQuestionAttributes(attributes []string) (parsed questionAttributes, err error) {
	for _, attribute := range attributes {
		name, value, _ := strings.Cut(attribute, "=")
		value = strings.Trim(value, `"`)
		switch {
		case namePattern.MatchString(attribute):
			parsed.id = attribute[1:]
		case attribute == practiceAttribute:
			parsed.isPractice = true
		case name == "points":
			parsed.points = value
		case name == "expect":
			parsed.hasKey = true
			parsed.key.Expected, err = question.ParseExpression(value)
		case name == "tolerance":
			parsed.hasTolerance = true
			err = parseTolerance(value, &parsed.key)
		default:
			err = fmt.Errorf("a question's braces hold #NAME, points=N, expect=VALUE, tolerance=N or practice, not %.40q", attribute)
		}
		if err != nil {
			return parsed, err
		}
	}
	return parsed, nil
}

func parseTolerance(text string, key *question.Key) error {
	number, isRelative := strings.CutSuffix(text, "%")
	tolerance, err := question.ParseNumber(number)
	if err != nil || tolerance < 0 {
		return fmt.Errorf("tolerance must be a number or a percentage, at least 0, not %.40q", text)
	}
	if isRelative {
		tolerance /= 100
	}
	key.Tolerance = tolerance
	key.IsRelative = isRelative
	return nil
}

func (a questionAttributes) applyTo(q *question.Question) error {
	switch {
	case a.hasKey && q.Key != nil:
		return errors.New("a question has either choices or expect=VALUE, not both")
	case a.hasTolerance && !a.hasKey:
		return errors.New("tolerance needs expect=VALUE")
	case a.isPractice && a.points != "":
		return errors.New("a practice question has no points")
	case a.hasKey:
		q.Kind = question.Numeric
		q.Key = &a.key
	}
	if a.isPractice {
		q.Practice = true
		q.Points = 0
	}
	if a.points != "" {
		points, err := strconv.ParseFloat(a.points, 64)
		if err != nil || !(points >= 0 && points <= maxPoints) {
			return fmt.Errorf("points must be a number from 0 to %d, not %.40q", maxPoints, a.points)
		}
		q.Points = points
	}
	return nil
}
