package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnEditedCodebookIsObeyedAndCarriedByTheModel(t *testing.T) {
	u := newUser(t)
	table := "Email,mood,tea\n"
	for i := range 80 {
		table += fmt.Sprintf("p%d@example.org,%s,%d\n", i/2, []string{"glum", "merry", "so-so", "pass"}[i%4], i/3%2)
	}
	u.writeFile("moods.csv", table)
	u.run("codebook --data moods.csv --out codebook.csv")
	inferred := string(u.readFile("codebook.csv"))
	const corrected = "mood,learned,ordered,glum | so-so | merry,pass,"
	edited := strings.Replace(inferred, "mood,learned,category,glum | merry | pass | so-so,,", corrected, 1)
	if edited == inferred || strings.Contains(inferred, "example.org") {
		t.Fatalf("the codebook is\n%s", inferred)
	}
	u.writeFile("codebook.csv", edited)
	if _, report := u.run("train --data moods.csv --codebook codebook.csv --steps 5"); !strings.Contains(report, "glum < so-so < merry") {
		t.Errorf("the report is\n%s", report)
	}
	if carried, _ := u.run("codebook model.safetensors"); !strings.Contains(carried, corrected) {
		t.Errorf("the model's codebook is\n%s", carried)
	}
	u.writeFile("codebook.csv", strings.Replace(edited, "so-so", "soso", 1))
	u.assertFails("train --data moods.csv --codebook codebook.csv --out other.safetensors", `line 4: column "mood" holds "so-so"`)
	u.assertFails("codebook", "either --data")
}

func TestATableThatIsRefusedStillHasACodebook(t *testing.T) {
	u := newUser(t)
	u.writeFile("typo.csv", "a,b\n"+strings.Repeat("1,0\n0,0\n1,1\n", 20)+"l,0\n")
	if book, report := u.run("codebook --data typo.csv"); !strings.Contains(book, "a,learned,binary") || !strings.Contains(report, `holds "l"`) {
		t.Errorf("got %q and %q", book, report)
	}
}
