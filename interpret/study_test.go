package interpret_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/interpret"
	"example.com/fabialab/sbn"
)

var (
	trainPath = flag.String("train", "", "a complete yes/no table for the imputation study; by default it draws one")
	testPath  = flag.String("test", "", "that table's test rows")
)

// A maskedRow is a binary row with a fifth of its cells hidden.
type maskedRow struct {
	values   []float64
	isHidden []bool
}

func expandRow(row dataset.Row, columnCount int) []float64 {
	values := make([]float64, columnCount)
	for _, cell := range row {
		values[cell.Column] = 1
	}
	return values
}

func maskRow(values []float64, random *rand.Rand) maskedRow {
	masked := maskedRow{values: values}
	for range values {
		masked.isHidden = append(masked.isHidden, random.IntN(5) == 0)
	}
	return masked
}

func (r maskedRow) encode() (row dataset.Row) {
	for column, value := range r.values {
		if r.isHidden[column] {
			row = append(row, dataset.Cell{Column: uint16(column), Value: dataset.Missing})
		} else if value == 1 {
			row = append(row, dataset.Cell{Column: uint16(column), Value: dataset.On})
		}
	}
	return row
}

// neighborSettings let the count nearest rows by Hamming distance vote, and all that tie with them,
// each with the weight e^(−decay × distance).
type neighborSettings struct {
	count int
	decay float64
}

// countCorrectVotes returns how many hidden cells each setting predicts correctly.
func countCorrectVotes(row maskedRow, candidates [][]float64, settings []neighborSettings) []float64 {
	distances := make([]float64, len(candidates))
	for i, candidate := range candidates {
		for column, value := range row.values {
			if !row.isHidden[column] {
				distances[i] += math.Abs(value - candidate[column])
			}
		}
	}
	order := make([]int, len(candidates))
	floats.Argsort(distances, order)
	correctCounts := make([]float64, len(settings))
	for s, setting := range settings {
		votes := make([]float64, len(row.values))
		var total float64
		for rank := 0; rank < len(order) && distances[rank] <= distances[min(setting.count, len(order))-1]; rank++ {
			weight := math.Exp(-setting.decay * distances[rank])
			floats.AddScaled(votes, weight, candidates[order[rank]])
			total += weight
		}
		for column, value := range row.values {
			if row.isHidden[column] && (votes[column] > total/2) == (value == 1) {
				correctCounts[s]++
			}
		}
	}
	return correctCounts
}

// tuneNeighbors chooses the settings by leave-one-out validation on the training rows.
func tuneNeighbors(train [][]float64, random *rand.Rand) neighborSettings {
	const roundCount = 5
	var settings []neighborSettings
	for _, count := range []int{1, 3, 5, 10, 15, 20, 30, 50, 100, 400} {
		for _, decay := range []float64{0, 0.5, 1, 1.5} {
			settings = append(settings, neighborSettings{count, decay})
		}
	}
	totals := make([]float64, len(settings))
	for range roundCount {
		for i, values := range train {
			floats.Add(totals, countCorrectVotes(maskRow(values, random), slices.Concat(train[:i], train[i+1:]), settings))
		}
	}
	return settings[floats.MaxIdx(totals)]
}

func loadStudySets() (train, test *dataset.Set) {
	if *trainPath == "" {
		truth := exact.NewRandomModel(dataset.Binary, 20, []int{3}, 1)
		truth.Randomize(1, 3, 1)
		return &dataset.Set{Schema: truth.Schema, Rows: sampleRows(truth, 400, 1)}, &dataset.Set{Schema: truth.Schema, Rows: sampleRows(truth, 200, 2)}
	}
	train = mustSucceed(read.Path(*trainPath, read.Options{})).Set
	return train, mustSucceed(read.Path(*testPath, read.Options{Like: &train.Schema})).Set
}

// BenchmarkStudyImputation hides a fifth of the test cells, 50 times over, and compares the default
// network's accuracy with that of tuned nearest neighbours. It also reports the expected calibration error over 10 bins.
func BenchmarkStudyImputation(b *testing.B) {
	const maskCount = 50
	train, test := loadStudySets()
	trainer := mustSucceed(fabia.New(train, fabia.Options{Seed: 1}))
	if err := trainer.Run(b.Context()); err != nil {
		b.Fatal(err)
	}
	var candidates [][]float64
	for _, row := range train.Rows {
		candidates = append(candidates, expandRow(row, train.Columns))
	}
	random := rand.New(rand.NewPCG(1, 1))
	tuned := []neighborSettings{tuneNeighbors(candidates, random)}
	var cellCount, correctCount, neighborCorrectCount float64
	var binErrors [10]float64
	for _, row := range slices.Repeat(test.Rows, maskCount) {
		masked := maskRow(expandRow(row, test.Columns), random)
		neighborCorrectCount += countCorrectVotes(masked, candidates, tuned)[0]
		for _, imputation := range mustSucceed(interpret.Impute(trainer.Model(), []dataset.Row{masked.encode()}, sbn.EvalOptions{}))[0] {
			actual := masked.values[imputation.Column]
			probability := imputation.Probabilities[1]
			cellCount++
			correctCount += 1 - math.Abs(actual-float64(imputation.Level))
			binErrors[min(9, int(10*probability))] += probability - actual
		}
	}
	calibrationError := floats.Norm(binErrors[:], 1) / cellCount
	b.Logf("widths %v, neighbours %+v", trainer.Model().Widths(), tuned[0])
	b.ReportMetric(correctCount/cellCount, "accuracy")
	b.ReportMetric(neighborCorrectCount/cellCount, "neighbor-accuracy")
	b.ReportMetric(calibrationError, "calibration-error")
	if correctCount <= neighborCorrectCount || calibrationError > 0.03 {
		b.Errorf("the accuracy is %.4f against the neighbours' %.4f, and the calibration error %.3f (limit 0.03)",
			correctCount/cellCount, neighborCorrectCount/cellCount, calibrationError)
	}
}
