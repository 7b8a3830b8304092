package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// scoresJSON holds the documented fields of a run in a comparison.
type scoresJSON struct {
	Layers                       []int
	Seed                         uint64
	Examples                     int
	TrainELBO                    float64 `json:"train_bound"`
	TestELBO                     float64 `json:"test_bound"`
	AIC, BIC, GFIC, Evidence, CV float64
	Marginal                     float64
	MarginalError                float64 `json:"marginal_error"`
}

func runAndDecode[T any](u user, line string) (result T) {
	u.Helper()
	out, _ := u.run(line + " --json")
	u.assertNoError(json.Unmarshal([]byte(out), &result))
	return result
}

func TestSweepKeepsFixedWidthsBesideAPrunedRun(t *testing.T) {
	u := newUser(t)
	r := runAndDecode[struct {
		Fixed           []scoresJSON
		Baseline, FABIA scoresJSON
		Chosen          map[string]int
	}](u, "sweep --data synthetic --truth 4 --layers 20 --widths 20,1,4 --steps 1000 --folds 2 --repeats 1")
	if len(r.Fixed) != 3 || r.Fixed[0].Layers[0] != 1 || r.Fixed[2].Layers[0] != 20 || r.FABIA.Layers[0] >= 20 ||
		r.FABIA.Evidence <= r.Fixed[0].Evidence || r.Fixed[2].GFIC >= r.FABIA.GFIC || r.Baseline.CV >= r.Fixed[0].CV {
		t.Errorf("got %+v", r)
	}
	for _, run := range append(r.Fixed, r.FABIA) {
		if !(run.BIC < run.AIC && run.AIC < run.TrainELBO && run.CV < 0) {
			t.Errorf("got %+v", run)
		}
	}
	if r.Chosen["bic"] != 4 {
		t.Errorf("chose %v", r.Chosen)
	}
	u.readPNG("sweep.png")
	u.run("sweep --data synthetic --truth 4 --layers 25 --limit 50 --steps 5 --folds off --out sweep.csv")
	if records := u.parseCSV(string(u.readFile("sweep.csv"))); len(records) != 1+1+10+1 || slices.Contains(records[0], "Cross-validation") {
		t.Errorf("got %v", records)
	}
}

func TestSweepOverExamples(t *testing.T) {
	u := newUser(t)
	r := runAndDecode[struct {
		Rows []scoresJSON `json:"by_examples"`
	}](u, "sweep --data synthetic --sweep examples --limit 400 --layers 3 --steps 10")
	if len(r.Rows) != 3 || r.Rows[0].Examples != 100 || r.Rows[2].Examples != 400 {
		t.Errorf("got %+v", r)
	}
	u.readPNG("sweep.png")
}

// generatePets returns a table with one cause, which its label gives away.
func generatePets() string {
	lines := []string{"label,barks,fetches,purrs,climbs,walks,naps"}
	for i := range 200 {
		dog := i % 2
		lines = append(lines, fmt.Sprintf("%s,%d,%d,%d,%d,%d,%d", []string{"cat", "dog"}[dog], dog, dog, 1-dog, 1-dog, dog, i/2%2))
	}
	return strings.Join(lines, "\n")
}

func TestRepeatsKeepTheBestRunAndItsUnitsCanBeMapped(t *testing.T) {
	u := newUser(t)
	u.writeFile("pets.csv", generatePets())
	const train = "train --data pets.csv --layers 3 --steps 800"
	r := runAndDecode[struct {
		scoresJSON
		Repeats []scoresJSON
		Control scoresJSON
		Summary string
	}](u, train+" --repeats 3 --threads 2")
	if len(r.Repeats) != 3 || len(r.Control.Layers) > 0 || !strings.Contains(r.Summary, "recurs in all") ||
		slices.ContainsFunc(r.Repeats, func(run scoresJSON) bool { return run.Evidence > r.Evidence }) {
		t.Fatalf("got %+v", r)
	}
	alone := runAndDecode[scoresJSON](u, fmt.Sprint(train, " --out alone.safetensors --seed ", r.Seed))
	if alone.TestELBO != r.TestELBO || !slices.Equal(u.readFile("alone.safetensors"), u.readFile("model.safetensors")) {
		t.Errorf("seed %d alone gives %+v, and among the repeats %+v", r.Seed, alone, r.scoresJSON)
	}
	u.assertFails("train --resume model.safetensors --data pets.csv --repeats 2", "--repeats does not go with --resume")

	out, _ := u.run("heatmap model.safetensors")
	if fields := u.parseCSV(out); len(fields[0]) != 1+6 || strings.HasPrefix(fields[1][1], "-") == strings.HasPrefix(fields[1][3], "-") {
		t.Errorf("barking and purring go together in %v", fields)
	}
	out, _ = u.run("heatmap model.safetensors --by labels --data pets.csv")
	if labels := u.parseCSV(out); !slices.Equal(labels[0], []string{"unit", "cat", "dog"}) || min(labels[1][1], labels[1][2]) > "0.1" || max(labels[1][1], labels[1][2]) < "0.9" {
		t.Errorf("got %v", labels)
	}
	u.run("heatmap model.safetensors --out fields.png")
	u.readPNG("fields.png")
	u.assertFails("heatmap model.safetensors --by labels --data pets.csv --out pets.csv --force", "which this command reads")
}
