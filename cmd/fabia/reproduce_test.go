package main

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// readColumn returns the cells below the header name of a CSV file.
func (u *user) readColumn(path, name string) []string {
	records := u.parseCSV(string(u.readFile(path)))
	index := slices.Index(records[0], name)
	var cells []string
	for _, record := range records[1:] {
		cells = append(cells, record[index])
	}
	return cells
}

func TestReproduceMakesCurvesAndRedrawsThemFromStoredRuns(t *testing.T) {
	const command = "reproduce --data synthetic --limit 200 --steps 25 --seeds 2 --figures A3 --runs runs"
	u := newUser(t)
	u.run(command)
	u.readPNG("figures/A3.png")
	methods := u.readColumn("figures/A3-summary.csv", "Method")
	if len(methods) != 3 || methods[0] != "FABIA (2017 paper)" || methods[1] != "NVIL" {
		t.Errorf("got methods %q, expected the paper's, NVIL and our variant", methods)
	}
	if sizes := u.readColumn("figures/A3-summary.csv", "End"); sizes[1] != "200-200" {
		t.Errorf("NVIL ended at %s, expected its start", sizes[1])
	}
	if leads := u.readColumn("figures/A3-summary.csv", "Lead at equal time"); !strings.Contains(leads[0], "±") {
		t.Errorf("the lead %q has no standard error", leads[0])
	}
	if points := u.readColumn("figures/A3.csv", "step"); len(points) != 25*(2+2+1) {
		t.Errorf("got %d points, expected 25 for each of 5 runs", len(points))
	}

	u.run(command + " --out redrawn")
	if !bytes.Equal(u.readFile("figures/A3.csv"), u.readFile("redrawn/A3.csv")) {
		t.Error("the CPU times differ, so the stored runs were trained again")
	}
}

func TestReproduceMakesTable1AndA6FromText(t *testing.T) {
	u := newUser(t)
	u.writeFile("corpus.txt", generateDocuments(100))
	u.run("reproduce --data corpus.txt --quick --steps 10 --out results")
	u.readPNG("results/A6.png")
	if sizes := u.readColumn("results/Table1.csv", "Size"); len(sizes) != 3 || sizes[1] != "400-400-400" {
		t.Errorf("Table 1 has sizes %v, expected three, with NVIL's start second", sizes)
	}
	if sizes := u.readColumn("results/A6.csv", "Size"); len(sizes) != 7 || sizes[6] != "25-25-25" {
		t.Errorf("A6 has sizes %v, expected Table 1's and four narrower ones", sizes)
	}
}

func TestReproduceRecoversPatternsOfKnownNetworks(t *testing.T) {
	u := newUser(t)
	u.run("reproduce --data synthetic --quick --figures Recovery")
	if truths := u.readColumn("figures/Recovery.csv", "Truth"); !slices.Equal(truths, []string{"10", "10", "10-5", "10-5"}) {
		t.Errorf("got truths %v", truths)
	}
	if counts := u.readColumn("figures/Recovery.csv", "True patterns found"); slices.Contains(counts, "0.0") {
		t.Errorf("got pattern counts %v, expected some in every case", counts)
	}
}
