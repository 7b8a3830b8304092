package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// generateMixedTable has a column of each type, all set by one hidden cause, and a blank row in every 50.
func generateMixedTable(rows int) string {
	random := rand.New(rand.NewPCG(3, uint64(rows)))
	text := "income,pet,agrees,car,zip,label\n"
	for row := range rows {
		cause := random.IntN(2)
		text += fmt.Sprintf("%.2f,%s,%d,%s,%d,%c\n", 1000*(float64(3*cause)+random.NormFloat64()),
			[]string{"cat", "=dog", "fish"}[cause+random.IntN(2)], 1+2*cause+random.IntN(3), []string{"no", "yes"}[cause], 1+row%4, 'a'+row%3)
		if row%50 == 25 {
			text += ",,,,,\n"
		}
	}
	return text
}

func TestATableOfEveryTypeIsLearnedSampledAndReadBack(t *testing.T) {
	u := newUser(t)
	u.writeFile("table.csv", generateMixedTable(300))
	r := u.runJSON("train --data table.csv --type zip=category --classes a,b --seed 7 --layers 8 --steps 300 --batch 30 --shrinkage 0 --prior 1")
	if got := fmt.Sprint(r.Fields); got != "[{income ordered} {pet category} {agrees ordered} {car binary} {zip category}]" ||
		r.Examples != 300 || r.TestELBO < r.BaselineBound+0.5 {
		t.Errorf("got %+v", r)
	}
	if other := u.runJSON("train --data table.csv --type zip=category --classes a,b --layers 1 --steps 1 --out /dev/null"); other.BaselineBound != r.BaselineBound {
		t.Errorf("another seed gave another split: baselines %v and %v", other.BaselineBound, r.BaselineBound)
	}
	u.assertNoError(os.Rename(u.joinPath("table.csv"), u.joinPath("mnist")))
	if again := u.runJSON("eval model.safetensors --samples 1 --data ./mnist"); again.TestELBO != r.TestELBO || again.Examples != 300 {
		t.Errorf("under another name the data gave %+v, after a test bound of %v", again, r.TestELBO)
	}
	u.writeFile("row.csv", "income,pet,agrees,car,zip\n,,,yes,\n")
	u.writeFile("row2.csv", "income,pet,agrees,car,zip\n,,,no,\n")
	yes := u.runJSON("eval model.safetensors --data row.csv").BaselineBound
	no := u.runJSON("eval model.safetensors --data row2.csv").BaselineBound
	if math.Abs(math.Exp(yes)+math.Exp(no)-1) > 1e-3 {
		t.Errorf("one baseline should score any file, but yes gives %v and no %v", yes, no)
	}
	if out, _ := u.run("topics model.safetensors"); !strings.Contains(out, "income: high (") && !strings.Contains(out, "income: low (") {
		t.Errorf("topics printed:\n%s", out)
	}

	out, _ := u.run("encode model.safetensors --data ./mnist")
	if codes := u.parseCSV(out); len(codes) != 1+306 || codes[306][0] != "306" || codes[28][1] != "c" {
		t.Errorf("%d lines of codes, with %v after the first gap", len(codes), codes[28])
	}

	u.run("sample model.safetensors --count 300 --out sampled.csv")
	sampled := u.parseCSV(string(u.readFile("sampled.csv")))
	if !slices.Equal(sampled[0], []string{"income", "pet", "agrees", "car", "zip"}) || slices.Equal(sampled[1], sampled[129]) && slices.Equal(sampled[2], sampled[130]) {
		t.Errorf("the samples start %v, or repeat themselves", sampled[:3])
	}
	for _, row := range sampled[1:] {
		if !slices.Contains([]string{"cat", "'=dog", "fish"}, row[1]) || !slices.Contains([]string{"no", "yes"}, row[3]) {
			t.Fatalf("%v is not a row of the table", row)
		}
	}
	out, stderrText := u.run("eval model.safetensors --samples 1 --data sampled.csv")
	if strings.Contains(strings.ToLower(stderrText), "missing") || !strings.Contains(out, "Examples             300") || strings.Contains(out, "Test log-likelihood") {
		t.Errorf("eval of the samples said:\n%s%s", stderrText, out)
	}
}

func TestAFileNamedLikeABuiltInSetIsNotTakenForIt(t *testing.T) {
	u := newUser(t)
	u.writeFile("shapes", generateSurvey(50))
	u.run("train --data ./shapes --layers 2 --steps 1")
	u.assertFails("eval model.safetensors", "give --data")
	u.assertFails("train --resume model.safetensors", "give --data")
}

func TestATablesTextIsLearnedThoughTooShortToScore(t *testing.T) {
	u := newUser(t)
	u.writeFile("notes.csv", "stars,note\n"+strings.Repeat("1,wheat barley\n5,anchor\n", 20))
	if r := u.runJSON("train --data notes.csv --text note --layers 2 --steps 5"); r.Perplexity != 0 || r.Examples != 40 || len(r.Fields) != 0 {
		t.Errorf("got %+v", r)
	}
	u.run("sample model.safetensors --count 3 --out sampled.csv")
	if r := u.runJSON("eval model.safetensors --samples 1 --data sampled.csv"); r.Examples != 3 || r.Perplexity < 2 {
		t.Errorf("the samples gave %+v", r)
	}
}

func TestResultsAreOfTheExamplesThatARunEndsWith(t *testing.T) {
	u := newUser(t)
	u.writeFile("table.csv", generateMixedTable(300))
	const line = "train --data table.csv --valid table.csv --classes a --limit 20 --layers 3 --steps 1500 --batch 10 --grow off --changes 1:limit:all,1:classes:b-c"
	r := u.runJSON(line + " --out uninterrupted.safetensors")
	again := u.runJSON("eval uninterrupted.safetensors --data table.csv --samples 1")
	final := u.runJSON("eval uninterrupted.safetensors --data table.csv --samples 1 --classes b,c")
	if again.TestELBO != r.TestELBO || final.Bound != r.ValidELBO || r.Steps != 1501 {
		t.Errorf("the run gave %+v, its data %+v, and its last classes %+v", r, again, final)
	}
	u.interruptRun(line, "model.safetensors", os.Interrupt)
	if resumed := u.runJSON("train --resume model.safetensors"); resumed.TestELBO != r.TestELBO || resumed.BaselineBound != r.BaselineBound {
		t.Errorf("resumed %+v, uninterrupted %+v", resumed, r)
	}
}

func TestRoleAndEncodingFlagsReachTheReader(t *testing.T) {
	u := newUser(t)
	const table = "k,g,caf\xe9,tea,w\n1,1,1,0,30\n1,2,0,1,20\n2,1,1,1,10\n2,2,0,0,40\n"
	u.writeFile("table.csv", table)
	u.writeFile("test.csv", table)
	const command = "train --data table.csv --test test.csv --id k --label g --frequency w --layers 1 --shrinkage 0 --steps 5"
	u.assertFails(command, "--encoding")
	r := u.runJSON(command + " --encoding windows-1252")
	if r.Examples != 100 || fmt.Sprint(r.Fields) != "[{café binary} {tea binary}]" {
		t.Errorf("got %+v", r)
	}
	out, _ := u.run("encode model.safetensors --data table.csv --encoding windows-1252")
	if codes := u.parseCSV(out); !slices.Equal(codes[len(codes)-1][:2], []string{"2", "2"}) {
		t.Errorf("the last id and label are in %v", codes[len(codes)-1])
	}
}

func TestImputePredictsABlankColumn(t *testing.T) {
	u := newUser(t)
	u.writeFile("survey.csv", generateSurvey(500))
	u.run("train --data survey.csv --layers 4 --steps 800 --references off")
	u.writeFile("new.csv", "id,tea,coffee,milk,juice,cat,dog,fish,bird\na,,yes,yes,yes,no,no,no,no\nb,,no,no,no,yes,yes,NA,yes\n")
	u.run("impute model.safetensors --data new.csv --probabilities --out filled.csv")
	filled := u.parseCSV(string(u.readFile("filled.csv")))
	if filled[1][1] != "yes" || filled[2][1] != "no" || filled[2][7] != "yes" || filled[0][10] != "P(tea=yes)" || filled[1][10] < "0.9" || filled[1][11] != "" {
		t.Errorf("got %v", filled)
	}
	u.assertFails("impute model.safetensors --data new.csv --out new.csv --force", "which this command reads")
}
