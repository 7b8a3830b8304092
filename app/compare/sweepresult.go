package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/app/run"
	"example.com/fabialab/family"
	"example.com/fabialab/internal/prose"
)

// A SweepResult summarizes the finished tasks of a sweep.
type SweepResult struct {
	Progress
	Kind         run.SweepKind
	ExampleCount int
	// Truth holds the true layers, or is nil if they are unknown.
	Truth []int
	// Rows holds each size that has a result, in ascending order. SizeCount is its final length.
	Rows      []Row
	SizeCount int
	// Main is the main run, or nil until it has finished.
	Main     *Row
	MainName string
	// Curves holds the criteria that the sweep measures.
	Curves []Curve
	// Families is nil until the references, the main run and every size have a result, or if the sweep fits no references.
	Families *Families
	// maxSize is the size at which the curves will end.
	maxSize int
}

// A Row holds one size's results, in nats an example. Its Metrics are those of the seed with the best evidence.
type Row struct {
	run.Metrics
	// CV is the mean log-likelihood on the held-out folds.
	CV *float64 `json:"cv,omitempty"`
	// Marginal is the log marginal likelihood, and MarginalError its standard error.
	Marginal      *float64 `json:"marginal,omitempty"`
	MarginalError *float64 `json:"marginal_error,omitempty"`

	seedOutcomes []*Outcome
}

// Result summarizes the outcomes that lookup has.
func (s *Sweep) Result(lookup Lookup) SweepResult {
	result := SweepResult{
		Progress: measureProgress(s.Tasks(), lookup), Kind: s.kind, ExampleCount: s.exampleCount, Truth: s.truth,
		SizeCount: len(s.candidates), MainName: s.mainName, maxSize: s.candidates[len(s.candidates)-1].size,
	}
	// Scores vary more between folds than between sizes, so every size averages over the same folds.
	foldCount := len(s.candidates[0].foldTasks)
	for _, c := range s.candidates {
		firstPending := slices.IndexFunc(c.foldTasks, func(task Task) bool { return lookup(task) == nil })
		if firstPending >= 0 {
			foldCount = min(foldCount, max(1, firstPending))
		}
	}
	for _, c := range s.candidates {
		row := c.buildRow(lookup, foldCount)
		if row != nil {
			result.Rows = append(result.Rows, *row)
		}
	}
	result.Main = s.main.buildRow(lookup, foldCount)
	result.Curves = s.buildCurves(result.Rows)
	result.Families = s.compareFamilies(lookup)
	return result
}

func (s *Sweep) compareFamilies(lookup Lookup) *Families {
	references := collectOutcomes(s.referencesTask, lookup)
	if len(references) == 0 {
		return nil
	}
	var scores []family.Score
	for _, c := range s.listCandidates() {
		outcome := lookup(c.seedTasks[0])
		if outcome == nil {
			return nil
		}
		scores = append(scores, *outcome.Family)
	}
	return NewFamilies(references[0].References, scores...)
}

// buildRow returns nil until one of the candidate's seeds has finished.
func (c candidate) buildRow(lookup Lookup, foldCount int) *Row {
	seedOutcomes := collectOutcomes(c.seedTasks, lookup)
	if len(seedOutcomes) == 0 {
		return nil
	}
	// Training can stop at a poor local optimum, so the best seed represents the size.
	best := slices.MaxFunc(seedOutcomes, func(a, b *Outcome) int { return cmp.Compare(a.Evidence, b.Evidence) })
	row := &Row{Metrics: best.Metrics, seedOutcomes: seedOutcomes}
	foldOutcomes := collectOutcomes(c.foldTasks[:min(foldCount, len(c.foldTasks))], lookup)
	if foldCount > 0 && len(foldOutcomes) == foldCount {
		row.CV = new(0.0)
		for _, outcome := range foldOutcomes {
			*row.CV += outcome.TestLogLikelihood / float64(foldCount)
		}
	}
	for _, outcome := range collectOutcomes(c.marginalTask, lookup) {
		row.Marginal = &outcome.Marginal.Value
		row.MarginalError = &outcome.Marginal.StdErr
	}
	return row
}

// Title returns a heading. For a sweep over examples, it states the trend once every size has a result.
func (r SweepResult) Title() string {
	if r.Kind == run.SweepWidths {
		return "Choosing a size from " + prose.FormatPlural(r.ExampleCount, "example")
	}
	if len(r.Rows) < max(2, r.SizeCount) {
		return "Size against the number of examples"
	}
	switch cmp.Compare(r.Rows[len(r.Rows)-1].UnitCount(), r.Rows[0].UnitCount()) {
	case 1:
		return "More data, bigger model"
	case -1:
		return "More data, smaller model"
	}
	if slices.ContainsFunc(r.Rows, func(row Row) bool { return row.UnitCount() != r.Rows[0].UnitCount() }) {
		return "More data, no trend in size"
	}
	return "More data, the same size"
}

// Summary states the progress and the findings in a few sentences.
func (r SweepResult) Summary() string {
	sentences := []string{fmt.Sprintf("%s took %.1f\u00a0s of training.", prose.FormatPlural(r.Total, "run"), r.Seconds)}
	if r.Done < r.Total {
		sentences[0] = r.describePending()
	}
	addSentence := func(format string, values ...any) { sentences = append(sentences, fmt.Sprintf(format, values...)) }
	switch {
	case len(r.Rows) < r.SizeCount:
	case r.Kind == run.SweepExamples:
		first := r.Rows[0]
		last := r.Rows[len(r.Rows)-1]
		addSentence("With %s it kept %s; with %s, %s.", prose.FormatPlural(first.TrainExamples, "example"),
			prose.FormatPlural(first.UnitCount(), "unit"), prose.FormatCount(last.TrainExamples), prose.FormatCount(last.UnitCount()))
	default:
		best := r.findCurve(evidence).Best
		addSentence("Among the fixed sizes, the best evidence is %s, at %s.", prose.FormatScore(best.Value), prose.FormatPlural(best.Size, "unit"))
		if underfit := r.listUnderfitSizes(); underfit != nil {
			addSentence("The scores at %s units are too low, from a poorer optimum or a loose estimate: a narrower network fits better.", strings.Join(underfit, ", "))
		}
		if r.Main != nil {
			addSentence("One %s run took %.1f\u00a0s, and reached %s at %s.",
				r.MainName, r.Main.Seconds, prose.FormatScore(r.Main.Evidence), prose.FormatPlural(r.Main.UnitCount(), "unit"))
		}
	}
	return strings.Join(sentences, " ")
}

// listUnderfitSizes returns the sizes that a smaller network, which they contain, beats clearly in training fit and also in evidence.
func (r SweepResult) listUnderfitSizes() []string {
	var sizes []string
	best := r.Rows[0].Metrics
	for _, row := range r.Rows {
		deficit := (best.TrainLogLikelihood - row.TrainLogLikelihood) * float64(row.TrainExamples)
		if deficit < 0 {
			best = row.Metrics
		} else if deficit > computeTolerance(best, row.Metrics) && row.Evidence < best.Evidence {
			sizes = append(sizes, strconv.Itoa(row.UnitCount()))
		}
	}
	return sizes
}

func (p Progress) describePending() string {
	return fmt.Sprintf("%d of %s are done.", p.Done, prose.FormatPlural(p.Total, "run"))
}

// Table has a row for each size and for the main run, and a column for each curve.
func (r SweepResult) Table() prose.Table {
	header := []string{"Run", "Layers"}
	for _, curve := range r.Curves {
		header = append(header, curve.heading)
	}
	table := prose.Table{append(header, "Exact", "Steps", "Seconds")}
	addRow := func(name string, row Row) {
		cells := []string{name, prose.FormatWidths(row.Layers)}
		for _, curve := range r.Curves {
			cell := ""
			if point := curve.score(row); point != nil {
				cell = fmt.Sprintf("%.3f", point.Value)
			}
			cells = append(cells, cell)
		}
		exact := "no"
		if row.Exact {
			exact = "yes"
		}
		table = append(table, append(cells, exact, strconv.Itoa(row.Steps), fmt.Sprintf("%.1f", row.Seconds)))
	}
	for _, row := range r.Rows {
		switch {
		case r.Kind == run.SweepExamples:
			addRow(fmt.Sprint(row.TrainExamples, " examples"), row)
		case row.UnitCount() == 0:
			addRow("baseline", row)
		default:
			addRow("fixed", row)
		}
	}
	if r.Main != nil && r.Kind == run.SweepWidths {
		addRow(r.MainName, *r.Main)
	}
	return table
}
