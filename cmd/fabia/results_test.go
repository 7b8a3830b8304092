package main

import (
	"bytes"
	"encoding/csv"
	"image"
	"image/png"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/fabialab/internal/prose"
)

func (u user) readPNG(name string) image.Image {
	u.Helper()
	picture, err := png.Decode(bytes.NewReader(u.readFile(name)))
	u.assertNoError(err)
	return picture
}

func (u user) parseCSV(text string) [][]string {
	u.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	u.assertNoError(err)
	return records
}

func TestSampledPicturesFollowTheSeed(t *testing.T) {
	u := newUser(t)
	u.run("train --data shapes --layers 8 --steps 300")
	u.run("sample model.safetensors --count 6")
	u.run("sample model.safetensors --count 6")
	u.run("sample model.safetensors --count 6 --seed 2 --out other.png")
	if !bytes.Equal(u.readFile("samples.png"), u.readFile("samples-2.png")) || bytes.Equal(u.readFile("samples.png"), u.readFile("other.png")) {
		t.Error("the seed does not decide the samples")
	}
	if size := u.readPNG("samples.png").Bounds().Size(); size.X*(2*13+1) != size.Y*(3*13+1) {
		t.Errorf("3 by 2 pictures take %v", size)
	}
}

func TestATablesModelEncodesSamplesAndExplainsIt(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(500))
	layers := u.runJSON("train --data survey.csv --layers 6 --steps 700").Layers

	out, _ := u.run("encode model.safetensors --data survey.csv")
	records := u.parseCSV(out)
	sum := 0.0
	if len(records) != 501 || len(records[0]) != 2+prose.Sum(layers) || records[500][0] != "'=p499" {
		t.Fatalf("%d records from %v to %v", len(records), records[0], records[len(records)-1])
	}
	for _, record := range records[1:] {
		bound, err := strconv.ParseFloat(record[1], 64)
		u.assertNoError(err)
		sum += bound
	}
	if expected := u.runJSON("eval model.safetensors --data survey.csv").Bound; math.Abs(sum/500-expected) > 0.1 {
		t.Errorf("the rows' bounds average %v, but eval gives %v", sum/500, expected)
	}

	out, _ = u.run("sample model.safetensors --count 400")
	rows := u.parseCSV(out)
	agreeing := 0
	for _, row := range rows[1:] {
		if row[0] == row[1] {
			agreeing++
		}
	}
	if rows[0][0] != "tea" || agreeing < 300 {
		t.Errorf("tea and coffee agree in %d of 400 samples under %v", agreeing, rows[0])
	}
	if out, _ := u.run("topics model.safetensors --top 4"); !strings.Contains(out, "coffee: ") || !strings.Contains(out, "dog: ") {
		t.Errorf("topics printed:\n%s", out)
	}
}

func TestTextGivesTopicsAndPerplexity(t *testing.T) {
	u := newUser(t)
	u.writeFile("train.txt", generateDocuments(400))
	u.writeFile("observed.txt", generateDocuments(50))
	u.writeFile("scored.txt", strings.Repeat("wheat barley\nanchor sailor\n", 25))
	u.writeFile("swapped.txt", strings.Repeat("anchor sailor\nwheat barley\n", 25))
	// Knowing the theme leaves 4 of the 8 words.
	if r := u.runJSON("train --data train.txt --layers 6 --steps 1000"); r.Perplexity < 3.8 || r.Perplexity > 4.6 {
		t.Errorf("got %+v", r)
	}
	eval := "eval model.safetensors --data observed.txt"
	own := u.runJSON(eval)
	given := u.runJSON(eval + " --scored scored.txt")
	swapped := u.runJSON(eval + " --scored swapped.txt")
	if own.Perplexity > 4.6 || given.Perplexity > 4.6 || min(own.Perplexity, given.Perplexity) < 3.5 || swapped.Perplexity < 8 {
		t.Errorf("perplexities %v, %v and, swapped, %v", own.Perplexity, given.Perplexity, swapped.Perplexity)
	}
	u.assertFails(eval+" --scored train.txt", "the same documents")

	out, _ := u.run("topics model.safetensors --top 4")
	isTheme := func(theme []string) bool {
		first := strings.Split(out, "\n")[1]
		return !slices.ContainsFunc(theme, func(word string) bool { return !strings.Contains(first, word) })
	}
	if !slices.ContainsFunc(themes, isTheme) {
		t.Errorf("topics printed:\n%s", out)
	}
	if out, _ := u.run("sample model.safetensors --count 3"); len(strings.Fields(out)) != 3*30 {
		t.Errorf("sample printed:\n%s", out)
	}
}
