package lessons_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/fabialab/app/run"
	builtin "example.com/fabialab/site/lessons"
	"example.com/fabialab/wasm/internal/wire"
)

var builtInLessons = builtin.Text()

// lessonChecks asserts each lesson's claims, in the order of the lessons.
var lessonChecks = []func(*lessonRunner){
	checkBeliefNetwork, checkOverfitting, checkUnitPrice, checkTrueSize, checkMoreData, checkGridSearch, checkTopics,
	checkELBOGap, checkOccamsRazor, checkCriteria, checkFisherInformation, checkSparsePrior, checkGrowth, checkExercises,
}

func TestLessons(t *testing.T) {
	t.Parallel()
	s := newLessonRunner(t, builtInLessons, 1)
	for i, check := range lessonChecks {
		t.Run(fmt.Sprint(i+1), func(t *testing.T) {
			s.TB = t
			check(s)
		})
	}
}

// BenchmarkStudyLessons asserts the claims on further seeds, since teachers give each student one.
func BenchmarkStudyLessons(b *testing.B) {
	for seed := 2; seed <= 10; seed++ {
		b.Run(fmt.Sprint("seed=", seed), func(b *testing.B) {
			s := newLessonRunner(b, builtInLessons, seed)
			for _, check := range lessonChecks {
				check(s)
			}
		})
	}
}

func checkBeliefNetwork(s *lessonRunner) {
	computeMeanELBO := func(name string) (mean float64) {
		const digits = 10
		s.openExperiment(name)
		s.Seek(*s.course.Experiments[name].Slow)
		for range digits {
			s.Request("step", nil)
			pass := s.Frame(0).Pass
			s.assertClaim(name == "untrained" || slices.Contains(pass.Levels[0], 0) && slices.Contains(pass.Levels[0], 1), "a digit lights some strokes", pass)
			mean += pass.Bound / digits
		}
		return mean
	}
	before := computeMeanELBO("untrained")
	after := computeMeanELBO("trained")
	s.assertClaim(after > before+30, "training raises a digit's ELBO", before, after)
}

func checkOverfitting(s *lessonRunner) {
	race := s.runRace("too-small")
	small := race[0]
	middle := race[1]
	big := s.runExperiment("too-big")
	regularized := s.runExperiment("safeguards")
	s.assertClaim(small.TrainBound+20 < middle.TrainBound && middle.TrainBound+20 < big.TrainBound, "the training ELBO rises with size", small, middle, big)
	s.assertClaim(middle.TestBound > max(small.TestBound, big.TestBound)+3, "the test ELBO is best in between", small, middle, big)
	peak := slices.MaxFunc(big.Curve, func(a, b wire.Point) int { return cmp.Compare(a.TestBound, b.TestBound) })
	s.assertClaim(peak.TestBound > big.TestBound+15, "the big network's test curve turns and falls", peak, big)
	s.assertClaim(peak.Step <= 300 && peak.TestBound > middle.TestBound, "stopping early beats both networks", peak, middle)
	s.assertClaim(regularized.units == 100 && regularized.TestBound > middle.TestBound+5, "safeguards mend it with no unit removed", regularized)
}

// computeGFICPenalty returns the gficPrice reading of the inspected unit at the given activity.
func computeGFICPenalty(e runResult, activity float64) float64 {
	return run.NewUnitMetrics(activity, e.Inspection.Weights, e.Examples).GFICPenalty
}

func checkUnitPrice(s *lessonRunner) {
	paper := s.runExperiment("paper-price")
	ours := s.runExperiment("our-price")
	free := s.runExperiment("no-price")
	for _, e := range []runResult{paper, ours} {
		s.assertClaim(e.Inspection.Earned > e.Inspection.Price, "the strongest unit pays", e.Inspection.Verdict)
	}
	unit := paper.Inspection
	s.assertClaim(math.Abs(unit.Price-computeGFICPenalty(paper, unit.Activity)) < 0.5, "the engine charges by the paper's formula", unit.Price, computeGFICPenalty(paper, unit.Activity))
	unit = ours.Inspection
	s.assertClaim(unit.Price < 0.8*computeGFICPenalty(ours, unit.Activity) && unit.EffectiveWeights < 0.8*float64(unit.Weights), "the evidence charges for fewer weights", unit.Verdict)
	s.assertClaim(paper.units+5 < ours.units && ours.units < 90, "both prices prune, and gFIC more", paper, ours)
	s.assertClaim(paper.TestBound+2 < ours.TestBound, "gFIC's network fits worse", paper, ours)
	s.assertClaim(free.units == 100 && math.Abs(free.TestBound-ours.TestBound) < 3, "free units fit about as well", free, ours)
}

func checkTrueSize(s *lessonRunner) {
	free := s.runExperiment("free-shapes")
	noise := s.runExperiment("noise")
	s.assertClaim(free.units == 50, "free units all stay", free)
	s.assertClaim(noise.units == 0, "coin flips keep no unit", noise)
	const secrets = 3
	exact := 0
	for i := range secrets {
		e := s.runExperiment("secret", "guess=5", fmt.Sprint("seed=", secrets*(s.seed-1)+i+1))
		shapes := e.Truth.Widths[0]
		s.assertClaim(e.units >= shapes && e.units <= shapes+2 && e.Truth.Matched >= shapes-1, "units settle on the shapes", e.Truth.Summary)
		if e.units == shapes && e.Truth.Matched == shapes {
			exact++
		}
	}
	s.assertClaim(2*exact > secrets, "the size is usually exact", exact)
}

func checkMoreData(s *lessonRunner) {
	few := s.runExperiment("few-digits")
	many := s.runExperiment("many-digits")
	s.assertClaim(few.units >= 3 && 3*few.units < 2*many.units && many.TestBound > few.TestBound+10, "10,000 digits keep more units and fit far better", few, many)
	s.assertClaim(many.TrainBound-many.TestBound < (few.TrainBound-few.TestBound)/2, "the gap closes", few, many)
	trend := []runResult{few, s.runExperiment("our-price"), many}
	s.openExperiment("data-sweep")
	s.assertClaim(s.State.Values["sizes"] == "300-2000-10000" && s.State.Runs[0].Query == trend[1].query, "the trend is of these three runs", s.State.Query)
	for i, more := range trend[1:] {
		less := trend[i]
		s.assertClaim(more.units > less.units && more.units*less.Examples < less.units*more.Examples, "size climbs more slowly than the data", less, more)
	}
}

func checkGridSearch(s *lessonRunner) {
	grid := s.runSweep("grid")
	one := s.Frame(0).Score
	peak := grid.Chosen["evidence"]
	s.assertClaim(peak > 10 && peak < 100, "the evidence peaks inside the grid", grid.Scores)
	s.assertClaim(one.Evidence > grid.Best["evidence"]-2, "one run ends close to the grid's best evidence", one, grid.Best)
	s.assertClaim(grid.Chosen["test"] > peak, "a wider network has a higher test ELBO", grid.Chosen)

	starts := s.runRace("other-start")
	s.assertClaim(max(starts[0].units, starts[1].units)*3 < min(starts[0].units, starts[1].units)*4, "two starts come together", starts)

	race := s.runRace("gradient")
	ours := race[0]
	nvil := race[1]
	s.assertClaim(ours.units == 40 && nvil.units == 40 && ours.TestBound > nvil.TestBound+5, "ours beats NVIL without pruning", ours, nvil)
}

func checkTopics(s *lessonRunner) {
	war := []string{"war", "army", "navy", "military", "forces", "naval", "troops", "defense", "ships", "vessels"}
	money := []string{"banks", "bank", "currency", "gold", "silver", "money", "treasury", "notes", "debt", "credit", "tax", "taxation", "revenue"}
	matchesTheme := func(theme []string) func(wire.Terms) bool {
		return func(topic wire.Terms) bool {
			others := slices.DeleteFunc(slices.Clone(topic.Terms), func(term wire.Term) bool { return slices.Contains(theme, term.Name) })
			return len(topic.Terms)-len(others) >= 2
		}
	}
	topics := s.runExperiment("topics").Lists[wire.Strokes]
	s.assertClaim(len(topics) >= 18 && len(topics) <= 55, "a few dozen topics are left", len(topics))
	s.assertClaim(slices.ContainsFunc(topics, matchesTheme(war)) && slices.ContainsFunc(topics, matchesTheme(money)), "war and money are topics", topics)

	s.Request("probe", wire.Probe{Text: "The army and the navy need more ships"})
	lit := s.Frame(0).Lists[wire.Input]
	s.assertClaim(slices.ContainsFunc(lit[:min(3, len(lit))], matchesTheme(war)), "a sentence about the army lights war", lit)

	fewer := s.runExperiment("topics", "limit=1000")
	s.assertClaim(len(fewer.Layers[0].IDs) < len(topics), "fewer passages give fewer topics", fewer, len(topics))
}

func checkELBOGap(s *lessonRunner) {
	few := s.runExperiment("few-causes")
	many := s.runExperiment("many-causes")
	s.assertClaim(*few.Gap > 0 && *few.Gap < 1.5 && *many.Gap > 2**few.Gap, "the gap is small for 5 units and grows with size", few, many)
}

func checkOccamsRazor(s *lessonRunner) {
	tiny := s.runSweep("tiny")
	const tieMargin = 0.01
	s.assertClaim(*tiny.Scores[1].Marginal > tiny.Best["marginal"]-tieMargin, "the marginal likelihood peaks at the truth, or ties with it", tiny.Chosen, tiny.Best)
	best := tiny.Best
	s.assertClaim(max(best["evidence"], best["gfic"], best["bic"]) < best["marginal"] && best["marginal"] < best["train"], "the approximations are too low", best)
	two := tiny.Scores[1]
	four := tiny.Scores[3]
	s.assertClaim(two.Evidence-four.Evidence > *two.Marginal-*four.Marginal, "they fall too steeply", two, four)
}

func checkCriteria(s *lessonRunner) {
	few := s.runSweep("bench-few").Chosen
	many := s.runSweep("bench-many").Chosen
	digits := s.runSweep("bench-digits").Chosen
	for _, chosen := range []map[string]int{few, many, digits} {
		s.assertClaim(chosen["bic"] <= min(chosen["gfic"], chosen["aic"], chosen["evidence"]), "BIC is the strictest", chosen)
	}
	s.assertClaim(few["bic"] < 6 && few["bic"] < few["train"], "on scarce data BIC underfits, and the criteria disagree", few)
	s.assertClaim(many["bic"] == 6 && many["gfic"] == 6 && many["evidence"] == 6, "the criteria gather at the truth", many)
	s.assertClaim(digits["bic"] < digits["evidence"] && digits["aic"] < digits["test"], "on digits AIC and BIC overcharge", digits)
}

func checkFisherInformation(s *lessonRunner) {
	e := s.runExperiment("two-prices")
	s.assertClaim(e.Inspection.Price < computeGFICPenalty(e, 1), "gFIC charges less than BIC", e.Inspection.Price)
}

func checkSparsePrior(s *lessonRunner) {
	gaussian, gaussianPruned, sparse, sparsePruned := s.runExperiment("gaussian-whole"), s.runExperiment("gaussian-pruned"), s.runExperiment("sparse-whole"), s.runExperiment("sparse-pruned")
	s.assertClaim(sparse.TestBound > gaussian.TestBound+3 && sparsePruned.TestBound > gaussianPruned.TestBound+3, "the sparse prior raises the ELBO either way", sparse, gaussian)
	s.assertClaim(gaussianPruned.units < sparsePruned.units && sparsePruned.units < 50, "more units stay under the sparse prior", gaussianPruned, sparsePruned)
	s.assertClaim(gaussianPruned.TestBound+6 < gaussian.TestBound, "pruning costs a lot under the Gaussian prior", gaussianPruned, gaussian)
	cost := sparse.TestBound - sparsePruned.TestBound
	s.assertClaim(cost > 0 && 2*cost < gaussian.TestBound-gaussianPruned.TestBound, "pruning costs far less under the sparse prior", sparse, sparsePruned)
	s.assertClaim(math.Abs(sparse.likelihood()-gaussian.likelihood()) < 3, "unpruned, the likelihoods are about level", sparse, gaussian)
	s.assertClaim(sparsePruned.likelihood() > gaussianPruned.likelihood()+5, "pruned, the sparse prior's gain is real", sparsePruned, gaussianPruned)
}

func checkGrowth(s *lessonRunner) {
	fixedSize := s.runExperiment("stunted")
	starts := s.runRace("grown")
	s.assertClaim(fixedSize.units == 2 && fixedSize.Inspection.Earned > 5*fixedSize.Inspection.Price, "too few units earn far more than their price", fixedSize.Inspection.Verdict)
	s.assertClaim(starts[0].Inspection.Earned > 5*starts[0].Inspection.Price, "so do those of the right size", starts[0].Inspection.Verdict)
	s.assertClaim(starts[0].units == 8 && starts[1].units == 8 && starts[0].evidence > fixedSize.evidence+1, "both starts end at the truth", starts)
	moreData := s.runExperiment("fed")
	before := moreData.Curve[slices.IndexFunc(moreData.Curve, func(p wire.Point) bool { return p.Step >= 950 })].Widths
	s.assertClaim(before[0] < 70 && 2*len(moreData.Layers[0].IDs) > 3*before[0] && moreData.units > len(moreData.Layers[0].IDs), "it shrinks, and then grows units and layers", before, moreData)
}

func checkExercises(s *lessonRunner) {
	neither := s.runExperiment("too-big")
	priorOnly := s.runExperiment("pulled")
	resampledOnly := s.runExperiment("redrawn")
	both := s.runExperiment("safeguards")
	s.assertClaim(min(priorOnly.TestBound, resampledOnly.TestBound) > (neither.TestBound+both.TestBound)/2, "each safeguard mends most", priorOnly, resampledOnly)
	s.assertClaim(both.TestBound > max(priorOnly.TestBound, resampledOnly.TestBound)+2, "two safeguards beat either one", both, priorOnly, resampledOnly)

	standard := s.runExperiment("our-price")
	highShrinkage := s.runExperiment("dear")
	s.assertClaim(highShrinkage.units*3 < standard.units*2 && highShrinkage.TestBound+5 < standard.TestBound && highShrinkage.evidence < standard.evidence,
		"four times the price gives a smaller and worse network", standard, highShrinkage)
	restored := s.runExperiment("relented")
	s.assertClaim(restored.units*3 < standard.units*2, "units do not come back", standard, restored)

	ones := s.runExperiment("ones")
	eights := s.runExperiment("eights")
	s.assertClaim(ones.units*4 < eights.units*3 && ones.TestBound > eights.TestBound+30, "ones need fewer units than eights", ones, eights)

	scarce := s.runExperiment("scarce")
	s.assertClaim(scarce.units < 8, "ten pictures do not pay for eight shapes", scarce)
}
