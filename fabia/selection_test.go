package fabia_test

import (
	"math"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

func computeTestBound(m *sbn.Model, test *dataset.Set) float64 {
	return m.Evaluate(test.Rows, sbn.EvalOptions{Samples: 4}).Bound.Mean
}

func TestTheDefaultRunFitsAndASmallStartEndsAlike(t *testing.T) {
	digits, test := openAssets(t, "mnist")
	trainer := runTraining(t, digits, fabia.Defaults())
	m := trainer.Model()
	if countUnits(m) > 220 || computeTestBound(m, test) < -103 {
		t.Errorf("ended at %v with a test bound of %.1f", m.Widths(), computeTestBound(m, test))
	}
	gone := map[sbn.Unit]bool{}
	for _, removal := range trainer.Removals() {
		gone[removal.Unit] = true
		if _, stays := m.Position(removal.Unit); stays || len(removal.Pattern) != digits.Columns {
			t.Errorf("the removal of %v is not on record as it happened", removal.Unit)
		}
	}
	if len(gone)+countUnits(m) != 600+len(trainer.Births()) {
		t.Errorf("%d units are gone and %d stay, of 600 and %d born", len(gone), countUnits(m), len(trainer.Births()))
	}

	// The margins allow for other processors' rounding, which acts as another seed.
	grown := runTraining(t, digits, newOptions(0, 4))
	checkRecords(t, grown, 4)
	if math.Abs(math.Log(float64(countUnits(grown.Model()))/float64(countUnits(m)))) > 0.3 || math.Abs(computeTestBound(grown.Model(), test)-computeTestBound(m, test)) > 2 {
		t.Errorf("from 4 units: %v at %.1f", grown.Model().Widths(), computeTestBound(grown.Model(), test))
	}
	if few := runTraining(t, digits.Head(300), newOptions(800, 100)).Model(); countUnits(few) > countUnits(m)/2 {
		t.Errorf("300 examples select %v", few.Widths())
	}
}

// BenchmarkStudySize asserts that the size follows the data and not the start.
func BenchmarkStudySize(b *testing.B) {
	for b.Loop() {
		checkSizes(b)
	}
}

func checkSizes(t testing.TB) {
	t.Helper()
	digits, test := openAssets(t, "mnist")
	// One seed's size varies by a tenth from either start, so the gaps are means over several.
	const seeds = 3
	var (
		a                                      *sbn.Model
		evidence, sizeGap, evidenceGap, fitGap float64
	)
	for seed := range uint64(seeds) {
		from := func(width int) *fabia.Trainer {
			o := newOptions(0, width)
			o.Seed += seed
			return runTraining(t, digits, o)
		}
		narrow := from(4)
		wide := from(200)
		a = narrow.Model()
		evidence = computeScore(t, narrow).Evidence
		sizeGap += math.Log(float64(countUnits(a))/float64(countUnits(wide.Model()))) / seeds
		evidenceGap += (evidence - computeScore(t, wide).Evidence) / seeds
		fitGap += (computeTestBound(a, test) - computeTestBound(wide.Model(), test)) / seeds
	}
	if math.Abs(sizeGap) > 0.25 || math.Abs(evidenceGap) > 1.5 || math.Abs(fitGap) > 1.5 {
		t.Errorf("starts of 4 and 200 differ by %.2f in ln size, %.1f in evidence and %.1f in test bound", sizeGap, evidenceGap, fitGap)
	}

	fixed := newOptions(0, a.Widths()...)
	fixed.Shrinkage = fabia.Off
	if rival := computeScore(t, runTraining(t, digits, fixed)).Evidence; evidence < rival-0.3 {
		t.Errorf("the evidence is %.2f, and %.2f for a network created at that size", evidence, rival)
	}

	previous := 0
	for _, examples := range []int{200, 1500} {
		size := countUnits(runTraining(t, digits.Head(examples), newOptions(1000, 150)).Model())
		if size <= previous || size >= countUnits(a) {
			t.Errorf("%d examples select %d units; fewer selected %d, and all %d", examples, size, previous, countUnits(a))
		}
		previous = size
	}
}

func TestTopicsBeatWordFrequencies(t *testing.T) {
	speeches, test := openAssets(t, "sotu")
	observed, scored := test.SplitWords(1)
	perplexity := func(o fabia.Options) (float64, int) {
		m := runTraining(t, speeches, o).Model()
		value, err := m.Perplexity(observed.Rows, scored.Rows, sbn.EvalOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return value, countUnits(m)
	}
	frequencies, _ := perplexity(newOptions(1, 1))
	if topics, size := perplexity(newOptions(800, 100)); topics > 0.85*frequencies || size >= 100 {
		t.Errorf("%d topics have perplexity %.0f, and word frequencies %.0f", size, topics, frequencies)
	}
}
