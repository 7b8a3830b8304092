package question_test

import (
	"errors"
	"testing"

	"example.com/fabialab/app/question"
)

func TestParseNumber(t *testing.T) {
	for text, expected := range map[string]float64{
		"3": 3, " −1,234.5 ": -1234.5, "- 2": -2, "0,25": 0.25, "0,250": 0.25, "1,000": 1000, "1 / 4": 0.25,
		"2e-3": 0.002, "3 units": 3, "$12$": 12, ".5": 0.5, "4.": 4, "4.5.": 4.5,
	} {
		actual, err := question.ParseNumber(text)
		if err != nil || actual != expected {
			t.Errorf("ParseNumber(%q) = %v, %v; expected %v", text, actual, err, expected)
		}
	}
	for _, text := range []string{"", "three", "3 or 4", "1/0", "NaN", "Inf", "1e999", "1.2.3", "1,2,3", "0x10", "50%", "3k", "--3", "3 4", "1.000,5"} {
		if actual, err := question.ParseNumber(text); err == nil {
			t.Errorf("ParseNumber(%q) = %v; expected an error", text, actual)
		}
	}
}

func lookUp(reference question.Reference) (string, error) {
	readings := map[question.Reference]string{
		{Experiment: "big-run", Name: "testBound"}:         "−10.25",
		{Experiment: "big-run", Name: "testBound", Run: 1}: "−12.35",
		{Experiment: "big-run", Name: "examples"}:          "1,000",
	}
	if readings[reference] == "" {
		return "", errors.New("not run")
	}
	return readings[reference], nil
}

func TestNumericCheck(t *testing.T) {
	for _, c := range []struct {
		expression string
		key        question.Key
		answer     string
		expected   question.Status
	}{
		{"big-run.testBound - big-run.rival.testBound", question.Key{}, "2.1", question.Correct},
		{"big-run.testBound - big-run.rival.testBound", question.Key{}, "2.11", question.Incorrect},
		{"1 + big-run.examples / 4 * 2 - 3", question.Key{}, "498", question.Correct},
		{"0.3", question.Key{Tolerance: 0.1}, "0.4", question.Correct},
		{"0.3", question.Key{Tolerance: 0.1}, "0.41", question.Incorrect},
		{"-200", question.Key{Tolerance: 0.05, IsRelative: true}, "-190", question.Correct},
		{"-200", question.Key{Tolerance: 0.05, IsRelative: true}, "-189", question.Incorrect},
		{"3", question.Key{}, " ", question.Unanswered},
		{"3", question.Key{}, "about three", question.Unchecked},
		{"3 / 0", question.Key{}, "3", question.Unchecked},
		{"other.units", question.Key{}, "3", question.Unchecked},
	} {
		expression, err := question.ParseExpression(c.expression)
		if err != nil {
			t.Fatal(err)
		}
		c.key.Expected = expression
		verdict := question.Question{Kind: question.Numeric, Key: &c.key}.Check(c.answer, lookUp)
		if verdict.Status != c.expected {
			t.Errorf("%q against %s gives %+v, expected %s", c.answer, c.expression, verdict, c.expected)
		}
	}
}

func TestChoiceCheck(t *testing.T) {
	q := question.Question{Kind: question.MultipleChoice, Choices: []string{"Left-handedness", "16", "Coriander"}, Key: &question.Key{Correct: []int{0, 2}}}
	for answer, expected := range map[string]question.Status{
		"Coriander\nLeft-handedness":     question.Correct,
		"Coriander\nLeft-handednes":      question.Correct,
		"Coriander":                      question.Incorrect,
		"Coriander\nLeft-handedness\n16": question.Incorrect,
		"18":                             question.Unchecked,
	} {
		if verdict := q.Check(answer, nil); verdict.Status != expected {
			t.Errorf("%q gives %+v, expected %s", answer, verdict, expected)
		}
	}
}
