package explain

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"example.com/fabialab/dataset"
	"example.com/fabialab/family"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// The mixture is fitted while a frame is built, so it gets at most maxMixtureRows training examples.
	maxMixtureRows = 2000
	// comparedRowCount is the number of test examples on which both models are scored.
	comparedRowCount = 300
)

// classCountChoices are the sizes of mixture that have buttons.
var classCountChoices = []int{10, 30, 100}

// A mixtureCache holds the mixture that was last fitted, and its log-likelihood on testRows.
type mixtureCache struct {
	train         *dataset.Set
	classCount    int
	mixture       *family.Mixture
	testRows      []dataset.Row
	logLikelihood float64
}

func (r *request) fitMixture() (*mixtureCache, error) {
	cache := &r.cache.mixture
	classCount := min(r.Settings.Components, r.Train.Len())
	if cache.train == r.Train && cache.classCount == classCount {
		return cache, nil
	}
	mixture, err := family.FitMixture(r.Train.Sample(maxMixtureRows, r.Seed), classCount, family.Options{Seed: r.Seed})
	if err != nil {
		return nil, err
	}
	testRows := r.Test.Sample(comparedRowCount, r.Seed).Rows
	logLikelihoods, _, err := mixture.Score(testRows)
	if err != nil {
		return nil, err
	}
	*cache = mixtureCache{r.Train, classCount, mixture, testRows, stat.Mean(logLikelihoods, nil)}
	return cache, nil
}

func (r *request) buildMixtureView() error {
	fitted, err := r.fitMixture()
	if err != nil {
		return err
	}
	_, responsibilities, err := fitted.mixture.Score([]dataset.Row{r.row})
	if err != nil {
		return err
	}
	code, err := r.inferCode(r.Example)
	if err != nil {
		return err
	}
	means, err := r.Model.Decode(code)
	if err != nil {
		return err
	}
	r.Mixture = &wire.Mixture{
		Responsibilities: responsibilities[0],
		LogLikelihood:    roundForJSON(fitted.logLikelihood),
		NetworkELBO:      roundForJSON(r.Model.Evaluate(fitted.testRows, sbn.EvalOptions{Seed: r.Seed}).Bound.Mean),
	}
	for position, id := range r.Model.IDs(1) {
		r.Code = append(r.Code, wire.CodeUnit{Unit: wire.Unit{Layer: 1, ID: id}, Level: float64(code[position])})
	}
	r.addChoices(mask{})
	r.addCaptionedRow("The example", r.row)
	r.addCaptionedMeans("Its class", fitted.mixture.Means[slices.Index(responsibilities[0], slices.Max(responsibilities[0]))])
	r.addCaptionedMeans("Its "+prose.FormatPlural(countOn(code), "unit"), means)
	for _, classMeans := range fitted.mixture.Means {
		r.galleries.AddMeans(wire.ClassesGallery, classMeans)
	}

	for _, count := range classCountChoices {
		r.Actions = append(r.Actions, wire.Action{Name: fmt.Sprint(count, " classes"), Query: formatQuery("components", strconv.Itoa(count)), IsPressed: count == r.Settings.Components})
	}
	r.Heading = "One cause, or many?"
	r.Summary = fmt.Sprintf("A mixture picks one whole picture; the network adds up parts. Held-out log-likelihood: %s nats for the mixture, and at least %s for the network.",
		prose.FormatNats(r.Mixture.LogLikelihood), prose.FormatNats(r.Mixture.NetworkELBO))
	trainingData := "the same training examples"
	if r.Train.Len() > maxMixtureRows {
		trainingData = fmt.Sprintf("%s of the network's %s", prose.FormatCount(maxMixtureRows), prose.FormatPlural(r.Train.Len(), "training example"))
	}
	r.Caption = fmt.Sprintf("The mixture of independent pixels is fitted by EM to %s. Both are scored on the same %s, the network by its fit (ELBO).",
		trainingData, prose.FormatPlural(len(fitted.testRows), "test example"))
	return nil
}
