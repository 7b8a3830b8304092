package impute

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/sbn"
)

// newModel has one fair unit. When on, it turns "car" on, "size" up and "pet" to dog.
func newModel() *sbn.Model {
	m := sbn.New(dataset.TableSchema(
		dataset.Field{Name: "name", Role: dataset.ID},
		dataset.Field{Name: "car", Type: dataset.BinaryField, Categories: []string{"no", "yes"}},
		dataset.Field{Name: "size", Type: dataset.OrderedField, Categories: []string{"S", "M", "L"}},
		dataset.Field{Name: "pet", Type: dataset.CategoryField, Categories: []string{"cat", "dog", "=fish"}},
	), []int{1})
	m.Schema.Form = dataset.Table
	m.Gen[0].Weight.SetRow(0, []float32{6, 8, -3, 3, 0})
	m.Gen[0].Bias.SetRow(0, []float32{-3, -4, 3, 0, 0})
	return m
}

func imputeText(t *testing.T, text string, withProbabilities bool) (csv, summary string) {
	t.Helper()
	m := newModel()
	data, err := read.Files([]read.File{read.Bytes("table.csv", []byte(text))}, read.Options{Like: &m.Schema, KeepRecords: true})
	if err != nil {
		t.Fatal(err)
	}
	table, err := Fill(m, data, sbn.EvalOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var file strings.Builder
	if err := table.WriteCSV(&file, withProbabilities); err != nil {
		t.Fatal(err)
	}
	return file.String(), table.Summary()
}

func TestOnlyMissingCellsChange(t *testing.T) {
	actual, summary := imputeText(t, "name,car,size,pet\nAda,yes,,NA\n=Bo,no,,\nCy,,L,dog\nDi,no,M,=fish\n", false)
	const expected = "name,car,size,pet\nAda,yes,L,dog\n'=Bo,no,S,cat\nCy,yes,L,dog\nDi,no,M,'=fish\n"
	if actual != expected || !strings.HasPrefix(summary, "Filled in 5 missing values in 3 rows") {
		t.Errorf("got:\n%s%s", actual, summary)
	}
}

func TestBlankColumnIsPredictedByBayesRule(t *testing.T) {
	actual, _ := imputeText(t, "name;car;size;pet\nAda;;;dog\nBo;;S;cat\n", true)
	lines := strings.Split(actual, "\n")
	if lines[0] != "name;car;size;pet;P(car=no);P(car=yes);P(size=S);P(size=M);P(size=L)" || !strings.HasPrefix(lines[2], "Bo;no;S;cat;0,") || !strings.HasSuffix(lines[2], ";;;") {
		t.Fatalf("got:\n%s", actual)
	}
	// The softmax has the same normalizer in both states, so a dog multiplies the unit's odds by e³.
	on := 1 / (1 + math.Exp(-3))
	expected := on*on + (1-on)*(1-on)
	probability, err := strconv.ParseFloat(strings.Replace(strings.Split(lines[1], ";")[5], ",", ".", 1), 64)
	if err != nil || math.Abs(probability-expected) > 2e-4 {
		t.Errorf("P(car=yes) is %v, expected %v (%v)", probability, expected, err)
	}
}
