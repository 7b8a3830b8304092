package lesson

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"example.com/fabialab/app/question"
)

// ReproducibleReadings names the readings that a replay of an experiment gives again, so that marking can rely on them.
var ReproducibleReadings = []string{
	"step", "examples", "layers", "units", "firstLayer", "upperLayers", "truth",
	"trainBound", "testBound", "evidence", "complexity", "likelihood", "gap", "weightsInUse",
	"trainChoice", "aicChoice", "bicChoice", "gficChoice", "evidenceChoice", "cvChoice", "testChoice", "marginalChoice",
	"trainBest", "aicBest", "bicBest", "gficBest", "evidenceBest", "cvBest", "testBest", "marginalBest",
}

// Readings names all live numbers, which wasm/internal/readings computes.
// Those added here depend on the clock, or on the unit or example that the student selected.
var Readings = slices.Concat(ReproducibleReadings, []string{
	"seconds", "lit", "passBound",
	"uses", "weights", "effectiveWeights", "earned", "price", "gficPrice", "bicPrice", "pricePerUse",
	"exampleLikelihood", "exampleBound", "exampleGap", "rivalBefore", "rivalAfter",
	"filledRight", "usualRight", "mapAgreement", "mixtureLikelihood", "networkBound",
})

var kindReading = ast.NewNodeKind("Reading")

// A reading is a live number: {{PATH}}.
type reading struct {
	ast.BaseInline
	path string
}

func (*reading) Kind() ast.NodeKind          { return kindReading }
func (r *reading) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(r, nil) }

type readingParser struct{}

var readingPattern = regexp.MustCompile(`^\{\{([^{}\n]*)\}\}`)

func (readingParser) Trigger() []byte { return []byte{'{'} }

func (readingParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	match := readingPattern.FindSubmatch(line)
	if match == nil {
		return nil
	}
	block.Advance(len(match[0]))
	r := &reading{path: strings.TrimSpace(string(match[1]))}
	r.Init(r)
	return r
}

// A readingUse is a reading in the text, or in a question's key.
type readingUse struct {
	question.Reference
	offset int
	isKey  bool
}

func (c *compiler) renderReading(r *reading) string {
	reference := question.ParseReference(r.path)
	c.readings = append(c.readings, readingUse{Reference: reference, offset: r.Pos()})
	var rival string
	if reference.Run == 1 {
		rival = "1"
	}
	return formatElement("output", "", "data-show", reference.Name, "data-from", reference.Experiment, "data-rival", rival, "aria-live", "off")
}

// checkReferences reports the readings and terms that do not resolve.
func (c *compiler) checkReferences() {
	for _, use := range c.readings {
		c.checkReading(use)
	}
	for _, link := range c.termLinks {
		id := strings.TrimPrefix(link.Destination.Value(c.source), termPrefix)
		if !slices.ContainsFunc(c.course.Glossary, func(t Term) bool { return t.ID == id }) {
			c.errors.add(link.Pos(), "the glossary has no term %.40q", id)
		}
	}
}

func (c *compiler) checkReading(use readingUse) {
	experiment, exists := c.course.Experiments[use.Experiment]
	settings, _ := url.ParseQuery(experiment.Query) // the compiler encoded it
	isSweepReading := strings.HasSuffix(use.Name, "Choice") || strings.HasSuffix(use.Name, "Best")
	switch {
	case !slices.Contains(Readings, use.Name):
		c.errors.add(use.offset, "there is no reading %.40q: choose from %s", use.Name, strings.Join(Readings, ", "))
	case use.isKey && (!slices.Contains(ReproducibleReadings, use.Name) || use.Name == "layers"):
		c.errors.add(use.offset, "expect cannot use %q, which is not a number that a replay gives again", use.Name)
	case use.isKey && use.Experiment == "":
		c.errors.add(use.offset, "expect needs the reading's experiment, as in expect=NAME.%s", use.Name)
	case use.Experiment == "":
	case !exists:
		c.errors.add(use.offset, "no experiment is named %.40q: name one by ending its first line with {#%[1]s}", use.Experiment)
	case use.Run == 1 && !settings.Has("race"):
		c.errors.add(use.offset, "the experiment %q is not a race, so it has no rival", use.Experiment)
	case use.isKey && isSweepReading && !settings.Has("sweep"):
		c.errors.add(use.offset, "the experiment %q is not a sweep, so it has no %s", use.Experiment, use.Name)
	}
}
