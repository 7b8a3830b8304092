package files

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset/read"
	"example.com/fabialab/wasm/internal/wire"
)

func generateSurvey() string {
	table := "id,age,\"Pets, if any\",smokes,agree,remark,mood,mood\n"
	for i := range 60 {
		moods := []string{"glum", "merry", "so-so", "pass"}
		table += fmt.Sprintf("r%d,%.1f,%s,%s,%d,the %s was very good on day %d,%s,%s\n", i, 20+1.7*float64(i*7%31),
			[]string{"cat", "dog", "fish"}[i%3], []string{"yes", "no"}[i/7%2], 1+i%5, []string{"soup", "bread", "cheese"}[i%3], i, moods[i%4], moods[i/3%4])
	}
	return table
}

func readPreview(t *testing.T, request wire.ReadRequest, files ...read.File) wire.Preview {
	t.Helper()
	s := newQuietSession()
	s.files = files
	reply, err := s.read(request, nil)
	if err != nil {
		t.Fatal(err)
	}
	return reply.Body.(wire.Preview)
}

// applyEdits returns the preview of the survey after each edit in turn.
func applyEdits(t *testing.T, edits ...wire.ReadEdit) wire.Preview {
	t.Helper()
	survey := read.Bytes("survey.csv", []byte(generateSurvey()))
	preview := readPreview(t, wire.ReadRequest{}, survey)
	for _, edit := range edits {
		preview = readPreview(t, wire.ReadRequest{Settings: preview.Settings, Edit: &edit}, survey)
	}
	return preview
}

func TestEveryOfferedRoleAndTypeTakesEffect(t *testing.T) {
	for i, column := range applyEdits(t).Columns {
		for _, choice := range []*wire.Choice{&column.Role, column.Type} {
			for j := 0; choice != nil && j < len(choice.Options); j++ {
				value := choice.Options[j].Value
				preview := applyEdits(t, wire.ReadEdit{Action: choice.Action, Column: i, Value: value})
				edited := preview.Columns[i]
				if edited.Role.Selected != value && (edited.Type == nil || edited.Type.Selected != value) {
					t.Errorf("%s as %s became %+v", column.Name, value, edited)
				}
				if preview.Error != "" && value != "frequency" && value != "text" {
					t.Errorf("%s as %s: %s", column.Name, value, preview.Error)
				}
			}
		}
	}
}

func TestLevelsCanBeReorderedMarkedMissingAndChosenAsOn(t *testing.T) {
	preview := applyEdits(t,
		wire.ReadEdit{Action: "missing", Column: 6, Value: "pass"},
		wire.ReadEdit{Action: "down", Column: 6, Value: "merry"},
		wire.ReadEdit{Action: "on", Column: 2, Value: "dog"},
		wire.ReadEdit{Action: "missing", Column: 4, Value: "5"},
	)
	for column, expected := range map[int]string{2: "on: dog", 6: "glum < so-so < merry", 7: "glum < so-so < merry"} {
		if summary := preview.Columns[column].Summary; summary != expected {
			t.Errorf("column %d is %q, expected %q", column, summary, expected)
		}
	}
	if last := preview.Columns[4].Levels[4]; last.Value != "5" || !last.IsMissing || last.Count != 12 {
		t.Errorf("the last level of the scale is %+v", last)
	}
	if values := fmt.Sprint(preview.Settings.Values); strings.Contains(values, "glum") {
		t.Errorf("the address would hold levels: %s", values)
	}

	saved := read.Bytes("codebook.csv", []byte(preview.Settings.Codebook))
	reread := readPreview(t, wire.ReadRequest{}, saved, read.Bytes("survey.csv", []byte(generateSurvey())))
	if !slices.Equal(reread.Rows, preview.Rows) || reread.Columns[7].Summary != preview.Columns[7].Summary {
		t.Errorf("with the saved codebook the rows are %q, expected %q", reread.Rows, preview.Rows)
	}
}

func TestAnEditChangesOnlyItsColumn(t *testing.T) {
	preview := applyEdits(t,
		wire.ReadEdit{Action: "role", Column: 7, Value: "ignored"},
		wire.ReadEdit{Action: "type", Column: 4, Value: "category"},
		wire.ReadEdit{Action: "role", Column: 5, Value: "text"},
		wire.ReadEdit{Action: "role", Column: 5, Value: automaticRole},
	)
	columns := preview.Columns
	if columns[6].Role.Selected != "learned" || columns[7].Role.Selected != "ignored" || columns[4].Type.Selected != "category" {
		t.Errorf("got %+v", columns)
	}
}

func TestOptionsOfAnotherFileAreDiscarded(t *testing.T) {
	survey := read.Bytes("survey.csv", []byte(generateSurvey()))
	for types, expected := range map[string]string{"height=category": "ordered", "agree=category": "category"} {
		preview := readPreview(t, wire.ReadRequest{Settings: wire.ReadSettings{Values: map[string]string{"type": types}}, IsTentative: true}, survey)
		if preview.Error != "" || preview.Columns[4].Type.Selected != expected {
			t.Errorf("with type=%s: %+v", types, preview)
		}
	}
}

func TestEncodingsAreOfferedWithASample(t *testing.T) {
	file := read.Bytes("drinks.csv", []byte("caf\xe9;th\xe9\n"+strings.Repeat("oui;non\nnon;non\n", 5)))
	preview := readPreview(t, wire.ReadRequest{}, file)
	if preview.Error == "" || preview.Encodings.Options[0] != (wire.ChoiceOption{Value: "windows-1252", Title: "café;thé"}) {
		t.Fatalf("got %+v", preview)
	}
	preview = readPreview(t, wire.ReadRequest{Settings: preview.Settings, Edit: &wire.ReadEdit{Action: "encoding", Value: "windows-1252"}}, file)
	if preview.Error != "" || preview.Columns[0].Name != "café" {
		t.Errorf("got %+v", preview)
	}
}
