package e2e

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// createSymptomTable returns a table in which each of two hidden causes drives three columns.
func createSymptomTable() []byte {
	random := rand.New(rand.NewPCG(4, 4))
	lines := []string{"cough,fever,ache,itch,rash,swelling"}
	for range 400 {
		causes := [2]bool{random.IntN(2) == 0, random.IntN(3) == 0}
		cells := make([]string, 6)
		for column := range cells {
			isFlipped := random.IntN(12) == 0
			cells[column] = map[bool]string{true: "yes", false: "no"}[causes[column/3] != isFlipped]
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

// trainOnSymptoms drops the table, trains with further options, and returns the table's path and the final state.
func (p *page) trainOnSymptoms(options string) (tablePath string, end state) {
	p.t.Helper()
	tablePath = p.writeFile("symptoms.csv", createSymptomTable())
	p.uploadFiles(tablePath)
	p.click("#train-own")
	p.waitForCondition(`fabia.details().values.data === "own"`)
	p.execute(`fabia.set({layers: "4", steps: "500", autoplay: "1", ` + options + `})`)
	return tablePath, p.waitForStatus("done")
}

func TestATableGetsADiagnosisTablesForAPaperAndImputation(t *testing.T) {
	p := openPage(t, tinyQuery+"&autoplay=0")
	p.trainOnSymptoms("")
	p.waitForText("#narration", "(exact)")
	p.waitForText("#diagnosis", "on/off")
	p.click("#open-results")
	p.waitForText("#families-table", "latent classes")
	p.waitForText("#unit-tables", "The commonest profiles")
	p.auditAccessibility("results")
	rows := p.readCSV(p.captureDownload("units.csv", func() { p.click("#save-units-csv") }))
	if rows[0][0] != "quantity" || rows[1][0] != "prevalence" || rows[2][3] != "cough" {
		t.Errorf("the table of units begins with %v", rows[:3])
	}

	gapsPath := p.writeFile("gaps.csv", []byte("cough,fever,ache,itch,rash,swelling\nyes,,yes,no,no,no\nno,,no,yes,yes,\n"))
	filled := p.readCSV(p.captureDownload("filled.csv", func() { p.runActions(chromedp.SetUploadFiles("#impute-file", []string{gapsPath})) }))
	p.waitForText("#impute-status", "3 missing values")
	if filled[1][1] != "yes" || filled[2][1] != "no" || filled[2][5] != "yes" {
		t.Errorf("the gaps became %v", filled)
	}
}

func TestAfterAReloadADroppedModelOpensWithItsOwnSettings(t *testing.T) {
	p := openPage(t, tinyQuery+"&autoplay=0")
	tablePath, trained := p.trainOnSymptoms(`limit: "150", seed: "7", split: "5"`)
	modelPath := p.exportFile("model", "model.safetensors")
	reopen := func(address string) {
		t.Helper()
		p.navigate("/blank")
		p.loadPage(address)
		p.waitForText("#notice", "drop the file")
		p.uploadFiles(modelPath, tablePath)
		p.waitForText("#train-own", "Open the model on it")
		p.click("#train-own")
		p.waitForText("#opened", "A saved model is open")
		inForce := p.getFrame(0).InForce
		if opened := p.getState(); opened.TestBound != trained.TestBound || inForce["limit"]+" "+inForce["seed"]+" "+inForce["split"] != "150 7 5" {
			t.Errorf("at %s it opened as %+v with %v, but it was trained to %+v", address, opened, inForce, trained)
		}
	}
	p.host.extra.HandleFunc("/blank", serveBlankPage)
	reopen(p.getAddress()) // the address of the training run
	reopen(p.getAddress()) // the address with the model open
	reopen("data=own&model=own&hide=view")
}
