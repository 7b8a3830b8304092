package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// familiesJSON holds the documented keys of a result with references.
type familiesJSON struct {
	Layers            []int
	TestLogLikelihood *float64 `json:"test_log_likelihood"`
	TestELBO          *float64 `json:"test_bound"`
	Baseline          *float64 `json:"baseline_bound"`
	Exact             bool
	Notes             []string
	Diagnosis         struct{ Family, Text string }
	References        []struct {
		Family            string
		Size              []int
		BIC               float64
		TestLogLikelihood *float64 `json:"test_log_likelihood"`
	}
}

// generateQuiz returns answers to ten items that depend on one continuous ability.
func generateQuiz(rowCount int) string {
	random := rand.New(rand.NewPCG(4, uint64(rowCount)))
	var text strings.Builder
	text.WriteString("q0,q1,q2,q3,q4,q5,q6,q7,q8,q9\n")
	for range rowCount {
		ability := random.NormFloat64()
		cells := slices.Repeat([]string{"0"}, 10)
		for item := range cells {
			if random.Float64() < 1/(1+math.Exp(-2*ability+0.4*float64(item-5))) {
				cells[item] = "1"
			}
		}
		fmt.Fprintln(&text, strings.Join(cells, ","))
	}
	return text.String()
}

func TestDiagnosisNamesTheFamilyThatMadeTheData(t *testing.T) {
	u := newUser(t)
	for expected, table := range map[string]string{"traits": generateQuiz(1000), "units": generateSurvey(500)} {
		u.writeFile("table.csv", table)
		r := runAndDecode[familiesJSON](u, "train --data table.csv --layers 6 --steps 700 --threads 2")
		var families []string
		for _, reference := range r.References {
			families = append(families, reference.Family)
		}
		if !slices.Equal(families, []string{"independent", "classes", "traits", "units"}) {
			t.Fatalf("got references %+v", r.References)
		}
		network := r.References[3]
		if r.Diagnosis.Family != expected || !slices.Equal(r.Notes, []string{r.Diagnosis.Text}) {
			t.Errorf("expected %s, got %+v with notes %q", expected, r.Diagnosis, r.Notes)
		}
		if !r.Exact || *network.TestLogLikelihood != *r.TestLogLikelihood || !slices.Equal(network.Size, r.Layers) ||
			math.Abs(*r.References[0].TestLogLikelihood-*r.Baseline) > 0.01 {
			t.Errorf("the references disagree with the result %+v", r)
		}
	}
}

func TestReferencesCanBeDisabledAndNeedATable(t *testing.T) {
	u := newUser(t)
	const command = "train --data synthetic --limit 100 --layers 2 --steps 5"
	if r := runAndDecode[familiesJSON](u, command+" --references off"); r.References != nil {
		t.Errorf("got references %+v", r.References)
	}
	out, _ := u.run(command)
	if !strings.HasPrefix(out, "Test log-likelihood") || !strings.Contains(out, "(exact)") || !strings.Contains(out, "latent classes") {
		t.Errorf("got:\n%s", out)
	}
	u.assertFails("train --data shapes --references on", "only for a table")
}

func TestNoTestTrainsOnAllRowsAndReportsNoTestFigure(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(100))
	const command = "train --data survey.csv --test none --layers 2 --steps 50"
	out, stderrText := u.run(command)
	if !strings.Contains(stderrText, "100 examples to train on") || strings.Contains(out, "Test") {
		t.Errorf("got:\n%s%s", stderrText, out)
	}
	for _, line := range []string{
		command, command + " --repeats 2", "train --resume model.safetensors --data survey.csv --steps 5", "eval model.safetensors --data survey.csv",
		"sweep --data survey.csv --test none --layers 2 --steps 5 --folds 2",
	} {
		out, _ := u.run(line + " --json")
		if strings.Contains(out, "test_log_likelihood") || strings.Contains(out, "test_bound") || strings.Contains(out, `"test":`) {
			t.Errorf("%s gave %s", line, out)
		}
	}
}

func TestSweepComparesTheFamilies(t *testing.T) {
	u := newUser(t)
	u.writeFile("quiz.csv", generateQuiz(600))
	r := runAndDecode[familiesJSON](u, "sweep --data quiz.csv --layers 3 --steps 300 --folds off --repeats 1 --out sweep.svg")
	if len(r.References) != 4 || r.Diagnosis.Family != "traits" || !strings.Contains(string(u.readFile("sweep.svg")), "latent classes") {
		t.Errorf("got %+v", r)
	}
}

func TestSummaryRecoversTheGeneratingProbabilities(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(500))
	u.run("train --data survey.csv --test none --layers 2 --shrinkage 0 --steps 700 --references off")
	const command = "summarize model.safetensors --data survey.csv --resamples 40"
	out, _ := u.run(command)
	if !strings.Contains(out, "prevalence 0.") || !strings.Contains(out, "40 bootstrap resamples of the 500 rows") {
		t.Errorf("got:\n%s", out)
	}
	u.run(command + " --out table.csv")
	counts := map[string]int{}
	for _, record := range u.parseCSV(string(u.readFile("table.csv")))[1:] {
		var estimate, low, high float64
		_, err := fmt.Sscan(strings.Join(record[5:], " "), &estimate, &low, &high)
		u.assertNoError(err)
		if low > estimate || estimate > high || high-low > 0.2 {
			t.Errorf("got the interval %v", record)
		}
		// A cause is on half the time. It sets four fields with 5% noise, and is independent of the other four.
		counts[fmt.Sprint(record[0], " ", record[2] == "off", " ", math.Round(4*estimate))]++
	}
	expected := "map[prevalence false 2:2 probability false 2:8 probability false 4:8 probability true 0:8 probability true 2:8 profile false 1:4]"
	if fmt.Sprint(counts) != expected {
		t.Errorf("got estimates in quarters %v", counts)
	}
}
