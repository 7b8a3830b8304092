// Package lesson compiles lessons from Markdown to what the page shows. docs/lessons.md describes the format.
package lesson

import (
	"fmt"
	"slices"
	"strings"

	"example.com/fabialab/app/notebook"
	"example.com/fabialab/app/question"
)

// MaxSize is the size limit of a file of lessons in bytes, pictures included.
const MaxSize = 4 << 20

// A Course is a compiled file of lessons. Its JSON, which site/lessons/course.js also describes, is all that the page loads.
type Course struct {
	// Lab identifies the text. Its DataHash is left for the page to set.
	Lab       notebook.Lab        `json:"lab"`
	Lessons   []Lesson            `json:"lessons"`
	Questions []question.Question `json:"questions"`
	Glossary  []Term              `json:"glossary"`
	// Experiments holds those of all lessons, by name.
	Experiments map[string]Experiment `json:"experiments"`
	// Data names the shipped data sets that the experiments use.
	Data []string `json:"data"`
}

// A Lesson is one top-level heading and what follows it.
type Lesson struct {
	// Title is plain text, and TitleHTML the same with its maths and readings.
	Title     string `json:"title"`
	TitleHTML string `json:"titleHTML"`
	// HTML has an empty element for each folded answer, whose data-answer is an index into Answers.
	HTML    string         `json:"html"`
	Answers []FoldedAnswer `json:"answers"`
}

// A FoldedAnswer is one "::: answer" block.
type FoldedAnswer struct {
	HTML string `json:"html"`
	// Practice is set if it explains a practice question.
	Practice bool `json:"practice"`
}

// WithoutLessons returns a course that has only c's glossary.
func (c *Course) WithoutLessons() *Course {
	empty := newCourse()
	empty.Glossary = c.Glossary
	return &empty
}

// WithoutAnswers returns a copy with no folded answer and no key, except those of practice questions if keepPractice is set.
func (c *Course) WithoutAnswers(keepPractice bool) *Course {
	course := *c
	course.Lessons = slices.Clone(c.Lessons)
	for i, l := range c.Lessons {
		answers := make([]FoldedAnswer, len(l.Answers))
		for j, answer := range l.Answers {
			if keepPractice && answer.Practice {
				answers[j] = answer
			}
		}
		course.Lessons[i].Answers = answers
	}
	course.Questions = slices.Clone(c.Questions)
	for i, q := range c.Questions {
		if !keepPractice || !q.Practice {
			course.Questions[i].Key = nil
		}
	}
	return &course
}

func newCourse() Course {
	return Course{Lessons: []Lesson{}, Questions: []question.Question{}, Experiments: map[string]Experiment{}}
}

// Compile compiles a file of lessons. Its error lists the file's errors as NAME:LINE: MESSAGE, one a line.
func Compile(name string, file []byte) (*Course, error) {
	if len(file) > MaxSize {
		return nil, fmt.Errorf("%s: a file of lessons may have at most %d MB", name, MaxSize>>20)
	}
	terms, err := compileGlossary()
	if err != nil {
		return nil, err
	}
	c := newCompiler(name, file)
	c.course.Glossary = terms
	var publicText strings.Builder
	for _, part := range c.parseSections() {
		c.lesson = &Lesson{Title: c.extractText(part.heading), TitleHTML: c.renderChildren(part.heading)}
		c.lesson.HTML = c.render(part.body...)
		c.course.Lessons = append(c.course.Lessons, *c.lesson)
		publicText.WriteString(c.extractWording(part.heading) + c.extractWording(part.body...))
	}
	c.checkReferences()
	if err := c.errors.join(); err != nil {
		return nil, err
	}
	c.course.Lab = notebook.NewLab(c.course.Lessons[0].Title, publicText.String())
	return &c.course, nil
}
