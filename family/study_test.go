package family_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/family"
)

var firstSeed = flag.Uint64("first-seed", 100, "the seed of the diagnosis study's first case")

// BenchmarkStudyDiagnosis draws 10 tables from each family, trains the default network on each, and
// counts the diagnoses that name the generating family. The tables have 300 to 3,000 rows and 10 to
// 30 binary, ordered or mixed fields, and every other one has up to 30% of its cells missing.
func BenchmarkStudyDiagnosis(b *testing.B) {
	const casesPerFamily = 10
	families := []struct {
		kind             family.Kind
		minSize, maxSize int
	}{{family.Units, 2, 6}, {family.Classes, 3, 8}, {family.Traits, 1, 3}, {family.Independent, 0, 0}}
	for _, f := range families {
		b.Run(string(f.kind), func(b *testing.B) {
			correctCount := 0
			for seed := *firstSeed; seed < *firstSeed+casesPerFamily; seed++ {
				random := rand.New(rand.NewPCG(seed, uint64(f.maxSize)))
				types := [][]dataset.FieldType{binaryTypes, {dataset.OrderedField}, mixedTypes}[seed%3]
				g := newGenerator(f.kind, f.minSize+random.IntN(f.maxSize-f.minSize+1), 10+random.IntN(21), types, seed)
				g.missingRate = 0.3 * random.Float64() * float64(seed%2)
				train := g.drawSet(300 + random.IntN(2701))
				trainer := mustSucceed(fabia.New(train, fabia.Options{Seed: seed}))
				if err := trainer.Run(b.Context()); err != nil {
					b.Fatal(err)
				}
				options := family.Options{Seed: seed}
				units := mustSucceed(family.ScoreNetwork(trainer.Model(), train, nil, options))
				diagnosis := mustSucceed(family.FitReferences(train, nil, options)).Diagnose(units)
				if diagnosis.Family == f.kind {
					correctCount++
				}
				b.Logf("seed %d, size %d, %d rows, %d fields: %s", seed, g.size, train.Len(), len(g.fields), diagnosis.Text)
			}
			b.ReportMetric(float64(correctCount), "correct")
			if correctCount < casesPerFamily*9/10 {
				b.Errorf("%d of %d diagnoses are right, expected at least 90%%", correctCount, casesPerFamily)
			}
		})
	}
}
