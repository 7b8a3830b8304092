package interpret_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/interpret"
	"example.com/fabialab/sbn"
)

func mustSucceed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func assertNear(t *testing.T, name string, actual, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= tolerance) {
		t.Errorf("%s is %.5g, expected %.5g ± %.2g", name, actual, expected, tolerance)
	}
}

func sampleRows(m *sbn.Model, count int, seed uint64) (rows []dataset.Row) {
	for _, sample := range mustSucceed(m.Sample(count, seed, nil)) {
		rows = append(rows, sample.Example)
	}
	return rows
}

// setField returns a row in which the field at a column has a level, or is missing for level −1.
func setField(row dataset.Row, column int, field dataset.Field, level int) dataset.Row {
	row = slices.DeleteFunc(slices.Clone(row), func(cell dataset.Cell) bool {
		return int(cell.Column) >= column && int(cell.Column) < column+field.Width()
	})
	switch {
	case level < 0:
		for i := range field.Width() {
			row = append(row, dataset.Cell{Column: uint16(column + i), Value: dataset.Missing})
		}
	case field.Type == dataset.OrderedField:
		row = append(row, dataset.Cell{Column: uint16(column), Value: uint16(level + 1)})
	case field.Type == dataset.CategoryField:
		row = append(row, dataset.Cell{Column: uint16(column + level), Value: dataset.On})
	case level == 1:
		row = append(row, dataset.Cell{Column: uint16(column), Value: dataset.On})
	}
	slices.SortFunc(row, func(a, b dataset.Cell) int { return int(a.Column) - int(b.Column) })
	return row
}

func TestImputeMatchesEnumeration(t *testing.T) {
	m := exact.NewRandomModelOf(exact.NewSurveySchema(), []int{3, 2}, 1)
	complete := sampleRows(m, 1, 1)[0]
	for column, field := range m.Schema.LearnedFields() {
		masked := setField(complete, column, field, -1)
		imputations := mustSucceed(interpret.Impute(m, []dataset.Row{complete, masked}, sbn.EvalOptions{}))
		if len(imputations[0]) != 0 || len(imputations[1]) != 1 {
			t.Fatalf("%s: the imputations are %v, expected one in the second row", field.Name, imputations)
		}
		imputation := imputations[1][0]
		if imputation.Column != column || len(imputation.Probabilities) != max(2, len(field.Categories)) ||
			imputation.Probabilities[imputation.Level] != slices.Max(imputation.Probabilities) {
			t.Errorf("%s: the imputation is %+v", field.Name, imputation)
		}
		for level, probability := range imputation.Probabilities {
			expected := math.Exp(exact.ComputeLogLikelihood(m, setField(complete, column, field, level)) - exact.ComputeLogLikelihood(m, masked))
			assertNear(t, field.Name, probability, expected, 1e-4)
		}
	}
}

func TestImputeTreatsEachOptionOfAListAsAField(t *testing.T) {
	schema := dataset.TableSchema(dataset.Field{Name: "travel", Type: dataset.BinaryField, Separator: ";", Categories: []string{"bus", "train"}})
	row := dataset.Row{{Column: 0, Value: dataset.Missing}, {Column: 1, Value: dataset.Missing}}
	imputations := mustSucceed(interpret.Impute(exact.NewRandomModelOf(schema, []int{1}, 1), []dataset.Row{row}, sbn.EvalOptions{}))[0]
	if len(imputations) != 2 || imputations[1].Column != 1 || imputations[1].Levels[1] != "train" || len(imputations[1].Probabilities) != 2 {
		t.Errorf("the imputations are %+v", imputations)
	}
}

// newTwoSkillModel has independent units with prevalences σ(−1) and ½. The first raises columns 0 to 5 from
// σ(−2) to σ(2), and the second lowers columns 6 to 11 likewise. Further units have no effect.
func newTwoSkillModel(width int) *sbn.Model {
	m := sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: 12}, []int{width})
	*m.Gen[1].Bias.At(0, 0) = -1
	for column := range 12 {
		sign := float32(1 - column/6*2)
		*m.Gen[0].Weight.At(column/6, column) = 4 * sign
		*m.Gen[0].Bias.At(0, column) = -2 * sign
	}
	return m
}

func sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

func TestSummaryRecoversTheTruth(t *testing.T) {
	for width, isRefitted := range map[int]bool{2: true, 15: false} {
		m := newTwoSkillModel(width)
		for unit := 2; unit < width; unit++ {
			*m.Gen[1].Bias.At(0, unit) = -9
		}
		rows := sampleRows(m, 600, 1)
		for i := range len(rows) / 4 {
			rows[i] = setField(rows[i], 0, dataset.Field{Type: dataset.BinaryField}, -1)
		}
		summary := mustSucceed(interpret.Summarize(m, rows, interpret.SummaryOptions{ResampleCount: 20, ProfileCount: 4}))
		first := summary.Units[0]
		second := summary.Units[1]
		if summary.Refitted != isRefitted || first.Flipped || !second.Flipped || len(summary.Levels) != 12 || len(summary.Profiles) != 4 {
			t.Fatalf("width %d: the summary is %+v", width, summary)
		}
		assertNear(t, "the prevalence", first.Prevalence.Value, sigmoid(-1), 0.05)
		assertNear(t, "a partly missing field, with its unit on", first.On[0].Value, sigmoid(2), 0.07)
		assertNear(t, "a partly missing field, with its unit off", first.Off[0].Value, sigmoid(-2), 0.05)
		assertNear(t, "a field, with its flipped unit on", second.On[6].Value, sigmoid(2), 0.05)
		for _, profile := range summary.Profiles {
			expected := sigmoid(1) / 2
			if profile.States[0] {
				expected = sigmoid(-1) / 2
			}
			assertNear(t, "a profile's row count", profile.RowCount, 600*expected, 35)
		}
	}
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	m := newTwoSkillModel(2)
	var coveredCount, intervalCount float64
	for seed := range uint64(30) {
		unit := mustSucceed(interpret.Summarize(m, sampleRows(m, 300, seed), interpret.SummaryOptions{ResampleCount: 100})).Units[0]
		for expected, intervals := range map[float64][]interpret.Interval{sigmoid(-1): {unit.Prevalence}, sigmoid(2): unit.On[:6], sigmoid(-2): unit.Off[:6]} {
			for _, interval := range intervals {
				intervalCount++
				if interval.Low <= expected && expected <= interval.High {
					coveredCount++
				}
			}
		}
	}
	assertNear(t, "the coverage", coveredCount/intervalCount, 0.94, 0.04)
}

func TestSummaryListsEveryLevelOnAnyNumberOfThreads(t *testing.T) {
	m := exact.NewRandomModelOf(exact.NewSurveySchema(), []int{2}, 1)
	rows := append(sampleRows(m, 200, 1), exact.ListCases()[6].Example)
	summary := mustSucceed(interpret.Summarize(m, rows, interpret.SummaryOptions{ResampleCount: 8}))
	if !reflect.DeepEqual(summary, mustSucceed(interpret.Summarize(m, rows, interpret.SummaryOptions{ResampleCount: 8, Threads: 3}))) {
		t.Error("the summary depends on Threads")
	}
	totals := map[string]float64{}
	for i, level := range summary.Levels {
		totals[level.Field] += summary.Units[0].On[i].Value
	}
	for _, field := range []string{"five", "kind", "three"} {
		assertNear(t, "the total probability of "+field, totals[field], 1, 1e-9)
	}
}

func TestInvalidArgumentsReturnErrors(t *testing.T) {
	m := newTwoSkillModel(2)
	words := exact.NewRandomModel(dataset.Counts, 3, []int{1}, 1)
	valid := []dataset.Row{nil}
	tooWide := []dataset.Row{{{Column: 99, Value: dataset.On}}}
	summarize := func(m *sbn.Model, rows []dataset.Row, o interpret.SummaryOptions) error {
		_, err := interpret.Summarize(m, rows, o)
		return err
	}
	impute := func(m *sbn.Model, rows []dataset.Row) error {
		_, err := interpret.Impute(m, rows, sbn.EvalOptions{})
		return err
	}
	for i, err := range []error{
		impute(nil, valid), impute(words, valid), impute(m, tooWide),
		summarize(nil, valid, interpret.SummaryOptions{}), summarize(words, valid, interpret.SummaryOptions{}),
		summarize(m, tooWide, interpret.SummaryOptions{}), summarize(m, nil, interpret.SummaryOptions{}),
		summarize(m, valid, interpret.SummaryOptions{ResampleCount: -1}),
		summarize(m, valid, interpret.SummaryOptions{Yield: func() error { return errors.New("aborted") }}),
	} {
		if err == nil {
			t.Errorf("call %d returned no error", i)
		}
	}
}
