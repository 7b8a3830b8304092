package notebook_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/notebook"
)

const (
	firstWeek = `# Homework
This week is about overfitting.
::: question
What did you notice about the curves?
:::
::: question
How many units were left at teh end of the run, and why?
:::
::: question Explain {#explain}
Why is the evidence lower?
:::
`
	secondWeek = `# Homework
Now we turn to priors and their strength.
::: question
What did you notice about the curves?
:::
::: question
Which prior gives the cleanest strokes?
:::
`
)

func compileOutline(t *testing.T, source string) notebook.Outline {
	t.Helper()
	course, err := lesson.Compile("hw.md", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return notebook.Outline{Lab: course.Lab, LessonTitles: []string{course.Lessons[0].Title}, Questions: course.Questions}
}

// answerAll returns work with the text "answer I" under the key "key I" for question I.
func answerAll(outline notebook.Outline) notebook.Work {
	work := notebook.NewWork(outline.Lab)
	for index, q := range outline.Questions {
		work.Answers[fmt.Sprint("key ", index)] = notebook.Answer{QuestionID: q.ID, Wording: q.Wording, Lesson: q.Lesson, Text: fmt.Sprint("answer ", index), Time: 100}
	}
	return work
}

func listCurrentTexts(outline notebook.Outline, answers map[string]notebook.Answer) (texts []string) {
	assignment := notebook.Assign(outline.Questions, answers)
	for _, q := range outline.Questions {
		texts = append(texts, answers[assignment.Current[q.ID]].Text)
	}
	return texts
}

func TestOpenSharesWorkOnlyWithinOneLab(t *testing.T) {
	corrected := strings.NewReplacer("teh", "the", "# Homework", "# Homework 1").Replace(firstWeek)
	stored := map[string]notebook.Notebook{"first": {Work: answerAll(compileOutline(t, firstWeek)), Addresses: map[string]bool{"/lab.html": true}}}
	for _, c := range []struct {
		name, source, address, dataHash string
		isShared, isOffered             bool
	}{
		{"reload", firstWeek, "/lab.html", "", true, false},
		{"identical copy", firstWeek, "/lab (1).html", "", true, false},
		{"correction", corrected, "/lab.html", "", true, false},
		{"correction elsewhere", corrected, "/lab (1).html", "", false, true},
		{"other data", firstWeek, "/lab.html", "abc", false, true},
		{"other lab", secondWeek, "/second.html", "", false, false},
		{"other lab at the same address", secondWeek, "/lab.html", "", false, true},
	} {
		outline := compileOutline(t, c.source)
		outline.Lab.DataHash = c.dataHash
		opening := notebook.Open(notebook.OpenRequest{Outline: outline, Address: c.address, Notebooks: stored})
		if (opening.ID == "first") != c.isShared || (len(opening.Offers) > 0) != c.isOffered {
			t.Errorf("%s: the ID is %s, with %d offers", c.name, opening.ID, len(opening.Offers))
		}
	}
}

func TestSketchSeparatesLessonsFromTheirRevisions(t *testing.T) {
	var labs []notebook.Lab
	for _, path := range []string{"../../examples/homework.md", "../../site/lessons/text/02-overfitting.md", "../../site/lessons/text/05-more-data.md"} {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lab := compileOutline(t, string(source)).Lab
		revision := compileOutline(t, strings.ReplaceAll(string(source), " the ", " this ")+"\nA new closing paragraph.\n").Lab
		if !lab.IsRevisionOf(revision) || slices.ContainsFunc(labs, lab.IsRevisionOf) {
			t.Errorf("%s is not recognised, or is taken for another file", path)
		}
		labs = append(labs, lab)
	}
}

func TestAnswersFollowCorrectedQuestions(t *testing.T) {
	answers := answerAll(compileOutline(t, firstWeek)).Answers
	for name, c := range map[string]struct {
		replacements []string
		expected     []string
	}{
		"typo":           {[]string{"teh", "the"}, []string{"answer 0", "answer 1", "answer 2"}},
		"rewrapped":      {[]string{"were left", "were\nleft"}, []string{"answer 0", "answer 1", "answer 2"}},
		"renamed lesson": {[]string{"# Homework", "# Week 1"}, []string{"answer 0", "answer 1", "answer 2"}},
		"id added":       {[]string{"question\nWhat", "question {#curves}\nWhat"}, []string{"answer 0", "answer 1", "answer 2"}},
		"reworded id":    {[]string{"Why is the evidence lower?", "Account for the drop."}, []string{"answer 0", "answer 1", "answer 2"}},
		"inserted":       {[]string{"overfitting.", "overfitting.\n::: question\nWhat did you notice about the tiles?\n:::"}, []string{"", "answer 0", "answer 1", "answer 2"}},
		"replaced":       {[]string{"What did you notice about the curves?", "Define a nat."}, []string{"", "answer 1", "answer 2"}},
	} {
		outline := compileOutline(t, strings.NewReplacer(c.replacements...).Replace(firstWeek))
		if actual := listCurrentTexts(outline, answers); !slices.Equal(actual, c.expected) {
			t.Errorf("%s: the answers are %q, expected %q", name, actual, c.expected)
		}
		if unmatched := notebook.Assign(outline.Questions, answers).Unmatched; slices.Equal(unmatched, []string{"key 0"}) != (name == "replaced") {
			t.Errorf("%s: %q are unmatched", name, unmatched)
		}
	}
}

func TestMergeKeepsBothVersionsAndShowsTheNewer(t *testing.T) {
	outline := compileOutline(t, firstWeek)
	current := answerAll(outline)
	current.Student = "Ada"
	loaded := answerAll(outline)
	loaded.Student = "Grace"
	for key, time := range map[string]int64{"key 0": 50, "key 1": 150} {
		answer := loaded.Answers[key]
		answer.Text = "from the file"
		answer.Time = time
		loaded.Answers[key] = answer
	}
	for range 2 {
		merge := notebook.MergeWork(current, loaded, outline.Questions)
		maps.Copy(current.Answers, merge.Changes.Answers)
		if actual := listCurrentTexts(outline, current.Answers); !slices.Equal(actual, []string{"answer 0", "from the file", "answer 2"}) {
			t.Errorf("the answers are %q", actual)
		}
		earlier := notebook.Assign(outline.Questions, current.Answers).Earlier
		if len(current.Answers) != 5 || current.Answers[earlier[outline.Questions[1].ID][0]].Text != "answer 1" {
			t.Errorf("the entries are %v", current.Answers)
		}
		if merge.Changes.Student != "" || !strings.Contains(merge.Summary, "two versions for 2 questions") || !strings.Contains(merge.Summary, "“Grace”") {
			t.Errorf("the name is %q, and the summary %q", merge.Changes.Student, merge.Summary)
		}
	}
}

func TestFormat1MigratesMatchesAndOffersTheRest(t *testing.T) {
	outline := compileOutline(t, firstWeek)
	opening := notebook.Open(notebook.OpenRequest{Outline: outline, Format1: notebook.Format1Store{
		Student: "Ada",
		Answers: map[string]string{"answer " + outline.Questions[2].ContentHash: "kept", "answer 0123": "reworded since"},
		Pins:    map[string]notebook.Snapshot{"pin 17": {Lesson: "Homework"}, "pin 18": {Lesson: "Other"}},
	}})
	initial := opening.Initial
	if initial.Student != "Ada" || listCurrentTexts(outline, initial.Answers)[2] != "kept" || len(initial.Pins) != 1 || initial.Pins["pin 17"].Time != 17 {
		t.Errorf("the migrated work is %+v", initial)
	}
	offer := opening.Offers["format1"]
	if len(offer.Answers) != 1 || offer.Answers["answer 0123"].Text != "reworded since" || len(offer.Pins) != 1 {
		t.Errorf("the offer is %+v", offer)
	}
}

func TestParseRejectsInvalidFiles(t *testing.T) {
	valid, err := json.Marshal(answerAll(compileOutline(t, firstWeek)))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := notebook.Parse(valid); err != nil {
		t.Error(err)
	}
	for file, expected := range map[string]string{
		"":                           "not a FABIA Lab report",
		`{"cells": []}`:              "not a FABIA Lab report",
		`{"format": 3}`:              "has format 3",
		string(valid[:len(valid)/2]): "damaged",
		`{"format": 2, "pins": {"a": {"runs": [null]}}}`:                                     "no readings",
		`{"format": 2, "results": {"a": {"runs": [{}], "address": ".example.org/"}}}`:        "invalid address",
		`{"format": 2, "pins": {"a": {"runs": [{}], "figures": [{"source": "https://x"}]}}}`: "not a data:image/",
	} {
		if _, err := notebook.Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s gives %v, expected %q", file, err, expected)
		}
	}
}

func TestSeedDependsOnlyOnTheName(t *testing.T) {
	seed := notebook.SeedForStudent("Zoë Müller")
	if notebook.SeedForStudent("  zoe\u0308   MU\u0308LLER ") != seed || notebook.SeedForStudent("Zoë Miller") == seed {
		t.Error("the seed depends on case, spacing or Unicode form, or not on the letters")
	}
	// From sha256sum. Reports that are already handed in depend on it.
	if actual := notebook.SeedForStudent("Ada Lovelace"); actual != 902976394 {
		t.Errorf("the seed is %d", actual)
	}
}

func TestFileStem(t *testing.T) {
	if actual := notebook.FileStem(" Zoë ../O'Neil ", "Week 1: why?"); actual != "Zoë-O-Neil_Week-1-why" {
		t.Errorf("the stem is %q", actual)
	}
}
