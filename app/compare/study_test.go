package compare

import (
	"fmt"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/app/marginal"
	"example.com/fabialab/internal/prose"
)

// BenchmarkStudyEvidence prints how far each criterion lies from the marginal likelihood, in nats over all the
// examples, and how often it finds the true size. Ten networks of two units make the data.
func BenchmarkStudyEvidence(b *testing.B) {
	const (
		truth    = 2
		networks = 10
	)
	criteria := []Criterion{evidence, gfic, bic, aic}
	var errorTable, choiceTable prose.Table
	errorTable.AddRow("Examples|Units|Error bar|Evidence|gFIC|BIC|AIC")
	choiceTable.AddRow("Examples|Marginal likelihood|Evidence|gFIC|BIC|AIC")
	for _, examples := range []int{100, 1000} {
		var differences [marginal.MaxUnits + 1][5][]float64
		correctCounts := map[string]int{}
		for seed := range networks {
			s := planSweep(b, fmt.Sprintf("truth=%d&visible=8&layers=4&sweep=widths&folds=off&limit=%d&seed=%d", truth, examples, 1+seed))
			result := s.Result(mustRunAll(b, s.Tasks(), runtime.GOMAXPROCS(0)))
			for units, row := range result.Rows {
				differences[units][0] = append(differences[units][0], float64(examples)**row.MarginalError)
				for i, c := range criteria {
					differences[units][1+i] = append(differences[units][1+i], float64(examples)*(c.score(row).Value-*row.Marginal))
				}
			}
			for key, units := range result.Chosen() {
				if units == truth {
					correctCounts[key]++
				}
			}
		}
		for units, columns := range differences {
			errorTable.AddRow("%d|%d|%.1f", examples, units, stat.Mean(columns[0], nil))
			for _, values := range columns[1:] {
				mean, deviation := stat.MeanStdDev(values, nil)
				errorTable[len(errorTable)-1] = append(errorTable[len(errorTable)-1], fmt.Sprintf("%+.1f ± %.1f", mean, deviation))
			}
		}
		choiceTable.AddRow("%d|%d|%d|%d|%d|%d", examples, correctCounts["marginal"], correctCounts["evidence"], correctCounts["gfic"], correctCounts["bic"], correctCounts["aic"])
	}
	fmt.Printf("%s\n%s", errorTable, choiceTable)
}
