package lessons_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/fabialab/wasm/internal/wire"
)

// comparedExampleCount is the number of examples over which a claim about the average is checked.
const comparedExampleCount = 20

func TestLatentVariableLessons(t *testing.T) {
	t.Parallel()
	checkLatentVariables(newLessonRunner(t, builtInLessons, 1))
}

// BenchmarkStudyLatentVariableLessons asserts the claims on further seeds, since teachers give each student one.
func BenchmarkStudyLatentVariableLessons(b *testing.B) {
	for seed := 2; seed <= 10; seed++ {
		b.Run(fmt.Sprint("seed=", seed), func(b *testing.B) { checkLatentVariables(newLessonRunner(b, builtInLessons, seed)) })
	}
}

// checkLatentVariables trains each of the two runs that the three lessons share once.
func checkLatentVariables(s *lessonRunner) {
	trainSharedRun(s, "exact-posterior", "hidden-shapes", "shape-mixture")
	checkExplainingAway(s)
	checkCompletions(s, "mask=bottom")
	checkHiddenPicture(s)
	checkMixture(s, 0.5)

	trainSharedRun(s, "digit-posterior", "hidden-digits", "digit-mixture")
	checkEstimatedPosterior(s)
	checkCompletions(s, "mask=bottom")
	checkCompletions(s, "mask=left")
	checkMixture(s, 15)
	checkCodeMap(s)
}

func trainSharedRun(s *lessonRunner, names ...string) {
	var runKeys []string
	for _, name := range names {
		s.openExperiment(name, "lesson=17")
		runKeys = append(runKeys, s.State.RunKey)
	}
	s.assertClaim(len(slices.Compact(runKeys)) == 1, "the experiments share one run", names)
	setParameters(s, "explain=off")
	s.PlayToEnd()
}

// setParameters does what a link in a lesson does, and returns the explanation.
func setParameters(s *lessonRunner, query string) *wire.Explanation {
	s.Dispatch(wire.Intent{Kind: wire.Set, Query: query})
	return s.WaitUntilIdle().Explanation
}

// getReading returns the number that the lesson shows.
func getReading(s *lessonRunner, name string) float64 {
	s.Helper()
	value, err := strconv.ParseFloat(strings.NewReplacer("−", "-", ",", "").Replace(s.Frame(0).Readings[name]), 64)
	if err != nil {
		s.Fatalf("reading %s: %v", name, err)
	}
	return value
}

// averageReadings returns the mean of each named reading over the first examples, under the parameters in query.
func averageReadings(s *lessonRunner, query string, names ...string) []float64 {
	means := make([]float64, len(names))
	for example := 1; example <= comparedExampleCount; example++ {
		setParameters(s, fmt.Sprintf("%s&example=%d", query, example))
		for i, name := range names {
			means[i] += getReading(s, name) / comparedExampleCount
		}
	}
	s.Logf("%s: %s average %.2f", query, names, means)
	return means
}

func checkExplainingAway(s *lessonRunner) {
	wholeGap := averageReadings(s, "explain=posterior", "exampleGap")[0]
	s.assertClaim(wholeGap < 0.2, "q is nearly right on whole pictures", wholeGap)

	posterior := setParameters(s, "mask=overlap&example=&clamp=").Posterior
	s.assertClaim(posterior.IsExact && len(posterior.Units) == 6, "six units have an exact posterior", posterior)
	s.assertClaim(getReading(s, "exampleGap") > 2, "the gap is large once most pixels are hidden", posterior)
	likelyCount := 0
	for _, unit := range posterior.Units {
		if unit.Probability > 0.45 {
			likelyCount++
		}
	}
	s.assertClaim(likelyCount == 2, "both rivals become more likely than the others", posterior)

	setParameters(s, "clamp=rival:on")
	before := getReading(s, "rivalBefore")
	after := getReading(s, "rivalAfter")
	s.assertClaim(math.Abs(before-59) < 8 && math.Abs(after-30) < 8, "the rival falls from about 59% to about 30%", before, after)
	setParameters(s, "clamp=rival:off")
	s.assertClaim(getReading(s, "rivalAfter") > 95, "with one held off, the rival is all but certain", getReading(s, "rivalAfter"))
	s.Logf("the rival goes from %v%% to %v%%", before, after)

}

func checkHiddenPicture(s *lessonRunner) {
	posterior := setParameters(s, "explain=posterior&mask=top,bottom").Posterior
	for _, unit := range posterior.Units {
		s.assertClaim(math.Abs(unit.Probability-0.3) < 0.05, "with nothing to see, each shape is at about 30%", unit)
	}
	s.assertClaim(getReading(s, "exampleLikelihood") == 0, "seeing nothing has probability 1", posterior)
}

func checkCompletions(s *lessonRunner, mask string) {
	accuracies := averageReadings(s, "explain=missing&clamp=&"+mask, "filledRight", "usualRight")
	s.assertClaim(accuracies[0] > accuracies[1], "on average the posterior beats each pixel's usual value", accuracies)
}

func checkEstimatedPosterior(s *lessonRunner) {
	gap := averageReadings(s, "explain=posterior", "exampleGap")[0]
	s.assertClaim(gap > 1 && !s.Frame(0).Explanation.Posterior.IsExact, "on whole digits q differs from the estimated posterior", gap)
}

// checkMixture asserts that more classes help, and that the network leads 100 classes by minLead nats.
func checkMixture(s *lessonRunner, minLead float64) {
	var scores []float64
	for _, classCount := range []int{10, 30, 100} {
		setParameters(s, fmt.Sprint("explain=mixture&components=", classCount))
		scores = append(scores, getReading(s, "mixtureLikelihood"))
	}
	network := getReading(s, "networkBound")
	s.Logf("mixtures %v, network %v", scores, network)
	s.assertClaim(scores[0] < min(scores[1], scores[2]), "more classes help", scores)
	s.assertClaim(network > slices.Max(scores)+minLead, "the network stays ahead", scores, network)
}

func checkCodeMap(s *lessonRunner) {
	setParameters(s, "explain=map")
	trained := getReading(s, "mapAgreement")
	s.Seek(0)
	untrained := getReading(s, "mapAgreement")
	s.Logf("agreement rises from %v%% to %v%%", untrained, trained)
	s.assertClaim(math.Abs(untrained-60) < 10 && trained > untrained+10, "from about 60%, the digits sort themselves", untrained, trained)
}
