package family_test

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/dataset"
	"example.com/fabialab/family"
	"example.com/fabialab/sbn"
)

func assertNear(t *testing.T, name string, actual, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= tolerance) {
		t.Errorf("%s is %.5g, expected %.5g ± %.2g", name, actual, expected, tolerance)
	}
}

// fitNetwork returns the best of a few exact fits with one hidden layer.
func fitNetwork(train *dataset.Set, width int) (best *sbn.Model) {
	table := mustSucceed(sbn.NewTable(train.Schema, train.Rows))
	bestValue := math.Inf(-1)
	for seed := range uint64(4) {
		m := sbn.New(train.Schema, []int{width})
		m.Randomize(1, 1, seed)
		result := mustSucceed(table.Fit(m, sbn.FitOptions{}))
		if result.LogLikelihood > bestValue {
			best = m
			bestValue = result.LogLikelihood
		}
	}
	return best
}

func TestDiagnosisNamesTheGeneratingFamilyAndSize(t *testing.T) {
	for kind, size := range map[family.Kind]int{family.Independent: 0, family.Classes: 5, family.Traits: 2, family.Units: 3} {
		g := newGenerator(kind, size, 12, mixedTypes, 1)
		g.missingRate = 0.1
		train := g.drawSet(1500)
		test := g.drawSet(500)
		references := mustSucceed(family.FitReferences(train, test, family.Options{}))
		units := mustSucceed(family.ScoreNetwork(fitNetwork(train, 3), train, test, family.Options{}))
		if diagnosis := references.Diagnose(units); diagnosis.Family != kind {
			t.Errorf("%s: the diagnosis is %+v", kind, diagnosis)
		}
		for _, score := range append(references.Best, units) {
			if score.Family == kind && size > 0 && score.Size[0] != size {
				t.Errorf("%s: the size is %v, expected %d", kind, score.Size, size)
			}
			assertNear(t, "the test log-likelihood", *score.TestLogLikelihood, score.LogLikelihood, 0.3)
		}
	}
}

// computeTrueLogLikelihood integrates over one or two traits on a fine grid. The fields must be binary and observed.
func computeTrueLogLikelihood(g *generator, rows []dataset.Row) (mean float64) {
	const step = 0.125
	points := [][]float64{nil}
	for range g.size {
		var extended [][]float64
		for _, point := range points {
			for z := -5.0; z <= 5; z += step {
				extended = append(extended, append(slices.Clone(point), z))
			}
		}
		points = extended
	}
	likelihoods := make([]float64, len(rows))
	for _, point := range points {
		allOff := math.Exp(-floats.Dot(point, point)/2) * math.Pow(step/math.Sqrt(2*math.Pi), float64(g.size))
		odds := make([]float64, len(g.fields))
		for field := range odds {
			logits := g.computeLogits(field, point)
			odds[field] = math.Exp(logits[1] - logits[0])
			allOff /= 1 + odds[field]
		}
		for i, row := range rows {
			term := allOff
			for _, cell := range row {
				term *= odds[cell.Column]
			}
			likelihoods[i] += term
		}
	}
	for _, likelihood := range likelihoods {
		mean += math.Log(likelihood) / float64(len(rows))
	}
	return mean
}

func TestTraitsReachTheTrueLikelihood(t *testing.T) {
	for size := 1; size <= 2; size++ {
		g := newGenerator(family.Traits, size, 12, binaryTypes, 2)
		train := g.drawSet(10_000)
		test := g.drawSet(1000)
		traits := mustSucceed(family.FitReferences(train, test, family.Options{})).Best[2]
		assertNear(t, "the test log-likelihood", *traits.TestLogLikelihood, computeTrueLogLikelihood(g, test.Rows), 0.01)
		assertNear(t, "the parameter count", float64(traits.ParameterCount), float64(12+12*size-size/2), 0)
	}
}

func TestTwoClassesAreOneUnit(t *testing.T) {
	train := newGenerator(family.Classes, 2, 10, []dataset.FieldType{dataset.BinaryField, dataset.CategoryField}, 1).drawSet(1000)
	references := mustSucceed(family.FitReferences(train, nil, family.Options{}))
	units := mustSucceed(family.ScoreNetwork(fitNetwork(train, 1), train, nil, family.Options{}))
	assertNear(t, "the BIC of two classes", references.Best[1].BIC, units.BIC, 0.002)
	if diagnosis := references.Diagnose(units); diagnosis.Family != family.Units || !strings.Contains(diagnosis.Text, "same model") {
		t.Errorf("the diagnosis is %+v", diagnosis)
	}
	if units.TestLogLikelihood != nil || references.Best[1].TestLogLikelihood != nil {
		t.Error("there is a test figure without test rows")
	}
}

func TestDiagnosisText(t *testing.T) {
	references := family.References{RowCount: 100, Best: []family.Score{
		{Family: family.Independent, BIC: -5},
		{Family: family.Classes, Size: []int{12}, ParameterCount: 99, BIC: -3.5, AtLimit: true},
		{Family: family.Traits, Size: []int{1}, BIC: -3},
	}}
	for expected, units := range map[string]family.Score{
		"One continuous trait fits better than two on/off units, by 20 nats of BIC.":                            {Size: []int{2}, BIC: -3.2},
		"One continuous trait fits better than 12 latent classes, by 50 nats of BIC.":                           {BIC: -5},
		"One continuous trait and 3-1 on/off units fit about equally well: their BICs differ by only 1.0 nats.": {Size: []int{3, 1}, BIC: -3.01},
		"On/off causes fit best: their BIC is 100 nats better than that of one continuous trait. " +
			"The search for a rival ended at its limit, with 12 latent classes.": {Size: []int{4}, BIC: -2},
	} {
		units.Family = family.Units
		if actual := references.Diagnose(units).Text; actual != expected {
			t.Errorf("the text is %q, expected %q", actual, expected)
		}
	}
}

func TestThreadsDoNotChangeReferences(t *testing.T) {
	train := newGenerator(family.Traits, 1, 6, mixedTypes, 1).drawSet(100)
	expected := mustSucceed(family.FitReferences(train, train, family.Options{}))
	if actual := mustSucceed(family.FitReferences(train, train, family.Options{Threads: 2})); !reflect.DeepEqual(actual, expected) {
		t.Errorf("two threads give %+v, and one gives %+v", actual, expected)
	}
}

func TestDegenerateTablesHaveIndependentColumns(t *testing.T) {
	missing := math.NaN()
	for _, rows := range [][][]float64{{{1}}, {{0}, {1}}, {{1, 1}, {1, 1}, {1, 1}}, {{missing, 0}, {missing, 1}}} {
		train := mustSucceed(dataset.FromDense(slices.Repeat(rows, 20), dataset.Schema{}))
		if diagnosis := mustSucceed(family.FitReferences(train, nil, family.Options{})).Diagnose(family.Score{}); diagnosis.Family != family.Independent {
			t.Errorf("%v: the diagnosis is %+v", rows, diagnosis)
		}
	}
}

func TestMixtureRecoversItsClasses(t *testing.T) {
	g := newGenerator(family.Classes, 3, 60, binaryTypes, 1)
	train := g.drawSet(3000)
	mixture := mustSucceed(family.FitMixture(train, 3, family.Options{}))
	order := make([]int, 3)
	floats.Argsort(slices.Clone(g.priorLogits), order)
	slices.Reverse(order)
	for rank, class := range order {
		assertNear(t, "a share", mixture.Shares[rank], math.Exp(g.priorLogits[class]-floats.LogSumExp(g.priorLogits)), 0.03)
		for field, mean := range mixture.Means[rank] {
			logits := floats.AddTo(make([]float64, 2), g.biases[field], g.weights[class][field])
			assertNear(t, "a class's mean", float64(mean), 1/(1+math.Exp(logits[0]-logits[1])), 0.08)
		}
	}
	logLikelihoods, responsibilities, err := mixture.Score(train.Rows[:1])
	if err != nil {
		t.Fatal(err)
	}
	joints := slices.Clone(mixture.Shares)
	for class, means := range mixture.Means {
		for column, mean := range means {
			if !slices.Contains(train.Rows[0], dataset.Cell{Column: uint16(column), Value: dataset.On}) {
				mean = 1 - mean
			}
			joints[class] *= float64(mean)
		}
	}
	assertNear(t, "a row's log-likelihood", logLikelihoods[0], math.Log(floats.Sum(joints)), 1e-3)
	assertNear(t, "a responsibility", responsibilities[0][0], joints[0]/floats.Sum(joints), 1e-3)
}

func TestIsTractable(t *testing.T) {
	large := newGenerator(family.Independent, 0, 300, binaryTypes, 1).drawSet(4000)
	repeated := &dataset.Set{Schema: large.Schema, Rows: slices.Repeat(large.Rows[:100], 100)}
	if family.IsTractable(large) || !family.IsTractable(repeated) || family.IsTractable(nil) {
		t.Error("tractability does not follow the number of distinct rows")
	}
}

func getError[T any](_ T, err error) error { return err }

func TestInvalidArgumentsReturnErrors(t *testing.T) {
	train := newGenerator(family.Independent, 0, 4, binaryTypes, 1).drawSet(10)
	other := newGenerator(family.Independent, 0, 5, binaryTypes, 1).drawSet(10)
	tooWide := &dataset.Set{Schema: train.Schema, Rows: []dataset.Row{{{Column: 9, Value: dataset.On}}}}
	for i, err := range []error{
		getError(family.FitReferences(nil, nil, family.Options{})),
		getError(family.FitReferences(tooWide, nil, family.Options{})),
		getError(family.FitReferences(train, other, family.Options{})),
		getError(family.FitReferences(train, nil, family.Options{Yield: func() error { return errors.New("aborted") }})),
		getError(family.FitMixture(train, 0, family.Options{})),
		getError(family.ScoreNetwork(nil, train, nil, family.Options{})),
		getError(family.ScoreNetwork(sbn.New(other.Schema, nil), train, nil, family.Options{})),
	} {
		if err == nil {
			t.Errorf("call %d returned no error", i)
		}
	}
}
