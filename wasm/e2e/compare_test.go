package e2e

import (
	"strings"
	"testing"

	"example.com/fabialab/wasm/internal/wire"
)

const comparisonComplete = "fabia.details().sweep.complete"

func TestSweeps(t *testing.T) {
	p := openPage(t, "layers=40&limit=200&steps=100&speed=max&sweep=widths&sizes=2-10-40&folds=2&repeats=1")
	p.waitForCondition(comparisonComplete)
	p.waitForText("#sweep-summary", "One FABIA run took")
	for _, label := range []string{"evidence", "BIC: ", "cross-validation", "FABIA"} {
		p.waitForText("#labels", label)
	}
	scores := evaluate[[]wire.Score](p, "fabia.details().sweep.scores")
	if len(scores) != 3 || scores[0].Units != 2 || scores[2].Units != 40 || scores[0].TrainBound >= scores[2].TrainBound || scores[0].CV == nil {
		t.Errorf("the sweep gave %+v", scores)
	}

	p.click("#choices th:nth-child(2) button")
	p.waitForText("#sweep-title", "from 100 examples")
	if table := p.getText("#choices tr:nth-child(2) td:nth-child(3)"); table != "40" && table != "10" {
		t.Errorf("training fit's choice from 200 examples now reads %q", table)
	}

	p.execute(`fabia.set({sweep: "examples", sizes: null, limit: "250"})`)
	p.waitForText("#sweep-summary", "With 125 examples")
	p.waitForText("#labels", "units chosen")
}

func TestTrust(t *testing.T) {
	p := openPage(t, "data=synthetic&truth=2&visible=12&limit=300&layers=4&steps=100&speed=max")
	p.waitForStatus("done")
	p.click("nav [data-mode=trust]")
	p.waitForCondition(comparisonComplete)
	p.waitForText("#repeats-summary", "10 runs")
	p.waitForText("#repeats-summary", "On shuffled columns")
	p.waitForText("#labels", "best evidence")
	p.waitForPixels("[data-draw=heatmap]")
	file := p.captureDownload("fabia-units-by-fields.csv", func() { p.click("#save-heatmap") })
	if table := p.readCSV(file); len(table) != 1+p.getState().Layers[0] || len(table[0]) != 1+12 {
		t.Errorf("the heat map is %v", table)
	}
	if !p.isVisible("#keep-best") { // the first seed is the best already
		p.execute(`fabia.set({seed: "2", split: "1"})`)
	}
	worse := p.getQuery()
	p.click("#keep-best")
	p.waitUntil("the best run", func() bool { return p.getQuery() != worse && !p.isVisible("#keep-best") })
	if !strings.Contains(p.getQuery(), "split=1") {
		t.Errorf("the best run has other examples: %s", p.getQuery())
	}
}
