package lesson_test

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/question"
)

const quiz = `# Quiz on $x^2$ and {0, 1} {#quiz}

::: experiment Run $J$ units {#run}
?layers=3
:::

::: question Count {#count points=2.5 expect="run.units * 2" tolerance=5%}
:::

::: question Is {{run.units}} in {0, 1}
- [ ] Yes
- [x] No, $J > 1$
:::

::: question Pick {practice}
- [x] [Odd](https://example.org)
- [ ] Even
- [X] Prime

::: answer
Hint.
:::
:::

::: question Tasks
- [ ] Not a choice, since none is ticked

	::: answer Spoiler
	Spoiler.
	:::
:::
`

func TestQuestionKindsPointsAndKeys(t *testing.T) {
	course := compile(t, quiz)
	type summary struct {
		Label   string
		Kind    question.Kind
		Points  float64
		Choices []string
		Key     *question.Key
	}
	twiceUnits := question.Expression{{Operator: "+", Reading: &question.Reference{Experiment: "run", Name: "units"}}, {Operator: "*", Constant: 2}}
	for index, expected := range []summary{
		{"count", question.Numeric, 2.5, nil, &question.Key{Expected: twiceUnits, Tolerance: 0.05, IsRelative: true}},
		{"Q2", question.SingleChoice, 1, []string{"Yes", "No, J > 1"}, &question.Key{Correct: []int{1}}},
		{"Q3", question.MultipleChoice, 0, []string{"Odd", "Even", "Prime"}, &question.Key{Correct: []int{0, 2}}},
		{"Q4", question.FreeText, 1, nil, nil},
	} {
		q := course.Questions[index]
		actual := summary{q.Label, q.Kind, q.Points, q.Choices, q.Key}
		if !reflect.DeepEqual(actual, expected) {
			t.Errorf("question %d is %+v, expected %+v", index, actual, expected)
		}
	}
}

func TestTitlesKeepMathsReadingsAndBraces(t *testing.T) {
	first := compile(t, quiz).Lessons[0]
	if first.TitleHTML != `Quiz on <span class="maths" data-line="1">x^2</span> and {0, 1}` {
		t.Errorf("TitleHTML is %s", first.TitleHTML)
	}
	for _, expected := range []string{
		`<span>Run <span class="maths" data-line="3">J</span> units</span>`,
		`<h3>Is <output data-show="units" data-from="run" aria-live="off"></output> in {0, 1}</h3>`,
	} {
		if !strings.Contains(first.HTML, expected) {
			t.Errorf("%s\nlacks %s", first.HTML, expected)
		}
	}
}

func formatJSON(t *testing.T, course *lesson.Course) string {
	t.Helper()
	text, err := json.Marshal(course)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// If two files differ only in their keys and answers, then equal output proves that it holds none, even as a hash.
func TestCourseWithoutAnswersIsIndependentOfKeys(t *testing.T) {
	rekeyed := strings.NewReplacer(`"run.units * 2" tolerance=5%`, "7", "[ ] Yes", "[x] Yes", "[x] No", "[ ] No",
		"[ ] Even", "[x] Even", "[X] Prime", "[ ] Prime", "Hint", "Clue", "Spoiler", "Secret").Replace(quiz)
	course := compile(t, quiz)
	withAnswers := formatJSON(t, course)
	if formatJSON(t, course.WithoutAnswers(false)) != formatJSON(t, compile(t, rekeyed).WithoutAnswers(false)) {
		t.Errorf("the output depends on the keys: %s", formatJSON(t, course.WithoutAnswers(false)))
	}
	practice := course.WithoutAnswers(true)
	if text := formatJSON(t, practice); !strings.Contains(text, "Hint") || strings.Contains(text, "Spoiler") || strings.Count(text, `"key":`) != 1 {
		t.Errorf("with keepPractice the output is %s", text)
	}
	if formatJSON(t, course) != withAnswers || !strings.Contains(withAnswers, "Spoiler") {
		t.Error("WithoutAnswers modified its receiver")
	}
}

// The expected hashes are the keys under which the page of storage format 1 stored this file's answers.
func TestContentHashesMatchStorageFormat1(t *testing.T) {
	source, err := os.ReadFile("testdata/format1.md")
	if err != nil {
		t.Fatal(err)
	}
	var hashes []string
	for _, q := range compile(t, string(source)).Questions {
		hashes = append(hashes, q.ContentHash)
	}
	if expected := []string{"9c4c39c3a17dfdc5", "0000cb7945932d72", "ad837230cd96ca77", "e73d32a6c0e1a7ec"}; !slices.Equal(hashes, expected) {
		t.Errorf("the hashes are %v, expected %v", hashes, expected)
	}
}
