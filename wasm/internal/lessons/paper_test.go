package lessons_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestPaperLessonClaims(t *testing.T) {
	t.Parallel()
	checkPaperLesson(newLessonRunner(t, builtInLessons, 1))
}

func BenchmarkStudyPaperLesson(b *testing.B) {
	for seed := 2; seed <= 5; seed++ {
		b.Run(fmt.Sprint("seed=", seed), func(b *testing.B) { checkPaperLesson(newLessonRunner(b, builtInLessons, seed)) })
	}
}

func checkPaperLesson(s *lessonRunner) {
	race := s.runRace("published")
	published := race[0]
	nvil := race[1]
	s.assertClaim(len(published.Layers) == 2 && len(published.Layers[0].IDs) < 100 && len(published.Layers[1].IDs) < 40, "both layers shrink", published)
	s.assertClaim(nvil.units == 200 && published.units <= 110, "the paper's method keeps about half the units or fewer", published, nvil)
	s.assertClaim(math.Abs(published.TestBound-nvil.TestBound) < 3, "its fit is about NVIL's", published, nvil)
	s.assertClaim(published.InForce["rate"] == nvil.InForce["rate"] && published.Step == nvil.Step, "both have the same rate and steps", published.InForce, nvil.InForce)

	batch, err := strconv.Atoi(published.InForce["batch"])
	if err != nil {
		s.Fatal(err)
	}
	columnCount := published.Inspection.Weights
	for _, seenCount := range []int{batch, published.Examples} {
		formula := fmt.Sprintf("%d/%d = %g", columnCount, 2*seenCount, float64(columnCount)/float64(2*seenCount))
		s.assertClaim(strings.Contains(string(builtInLessons), formula), "the lesson computes M/2S from the run's shape", formula)
	}

	gradient := s.runExperiment("exact-gradient")
	earnings := s.runExperiment("earnings-test")
	sparse := s.runExperiment("sparse-evidence")
	grown := s.runExperiment("from-ten")
	s.assertClaim(sparse.TestBound > published.TestBound+8, "our variant fits far better", sparse, published)
	s.assertClaim(gradient.units == 200 && gradient.TestBound-nvil.TestBound > (grown.TestBound-published.TestBound)/2, "the gradient gives most of the gain", gradient, nvil, grown)
	s.assertClaim(earnings.units >= 70 && earnings.units <= 120 && earnings.TestBound < gradient.TestBound-1, "gFIC halves the network and loses some fit", earnings, gradient)
	s.assertClaim(sparse.units > earnings.units && countWeightsInUse(sparse) < countWeightsInUse(earnings)/2, "more units stay, with far fewer weights", sparse, earnings)
	s.assertClaim(sparse.TestBound > gradient.TestBound-1.5, "the sparse prior recovers the fit", sparse, gradient)
	s.assertClaim(grown.TestBound > sparse.TestBound-1, "a small start fits as well or better", grown, sparse)
}

func countWeightsInUse(result runResult) int {
	count := 0
	for _, layer := range result.Layers {
		count += layer.Weights
	}
	return count
}
