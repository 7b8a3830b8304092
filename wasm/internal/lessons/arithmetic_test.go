package lessons_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/question"
	"example.com/fabialab/app/run"
	"example.com/fabialab/internal/prose"
)

// integrateCoinLikelihood returns the marginal likelihood of a sequence of ten tosses under a uniform prior on the bias.
func integrateCoinLikelihood(headCount float64) float64 {
	likelihood := func(bias float64) float64 { return math.Pow(bias, headCount) * math.Pow(1-bias, 10-headCount) }
	return quad.Fixed(likelihood, 0, 1, 20, nil, 0)
}

func TestWorkedExamplesMatchComputedValues(t *testing.T) {
	common := run.NewUnitMetrics(0.25, 784, 2000)
	rare := run.NewUnitMetrics(50.0/2000, 784, 2000)
	for _, expected := range []string{
		fmt.Sprintf("After 6 heads the flexible model gives $1/%.0f$", 1/integrateCoinLikelihood(6)),
		fmt.Sprintf("After 9 it gives $1/%.0f$", 1/integrateCoinLikelihood(9)),
		fmt.Sprintf("About %s nats and %s.", prose.FormatCount(int(math.Round(common.GFICPenalty))), prose.FormatCount(int(math.Round(rare.GFICPenalty)))),
		fmt.Sprintf("%.1f nats a use for the common unit, and %.0f for the rare one", common.PenaltyPerUse, rare.PenaltyPerUse),
	} {
		if !strings.Contains(string(builtInLessons), expected) {
			t.Errorf("the lessons do not contain %q", expected)
		}
	}
}

func TestPracticeKeysAcceptComputedValues(t *testing.T) {
	course, err := lesson.Compile("lessons.md", builtInLessons)
	if err != nil {
		t.Fatal(err)
	}
	computePenalty := func(useCount float64, weightCount, exampleCount int) float64 {
		return run.NewUnitMetrics(useCount/float64(exampleCount), weightCount, exampleCount).GFICPenalty
	}
	biasPenalty := computePenalty(1, 0, 1000)
	for id, value := range map[string]float64{
		"sigmoid-check": 1 / (1 + math.Exp(-(-3 + 4 - 1))),
		"afford-check":  (computePenalty(100, 100, 1000) - biasPenalty) / 1000,
		"bayes-check":   integrateCoinLikelihood(10) * 1024,
		"bic-check":     run.NewUnitMetrics(1, 149, 2000).BICPenalty / 150,
		"slope-check":   computePenalty(50, 784, 2000) - computePenalty(49, 784, 2000),
	} {
		index := slices.IndexFunc(course.Questions, func(q question.Question) bool { return q.ID == id })
		if index < 0 {
			t.Fatalf("no question has the id %q", id)
		}
		verdict := course.Questions[index].Check(fmt.Sprintf("%.4f", value), nil)
		if verdict.Status != question.Correct {
			t.Errorf("%s: the computed value %.4f gets the verdict %+v", id, value, verdict)
		}
	}
}
