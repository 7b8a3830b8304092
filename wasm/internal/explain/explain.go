// Package explain builds the page's views of one example: its posterior, completions of its hidden part,
// its code, a map of all codes, and a mixture for comparison. It only reads the model.
package explain

import (
	"fmt"
	"math"
	"net/url"

	"example.com/fabialab/app/link"
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

// An Input is all that an explanation depends on. Model, Train and Test must not change, since results are cached by their addresses.
type Input struct {
	Model       *sbn.Model
	Train, Test *dataset.Set
	Look        wire.Look
	Seed        uint64
	Settings    link.Explain
}

// Galleries receives an explanation's pictures or, for other data, its lists of terms.
type Galleries interface {
	// AddPicture appends a blank picture, and returns its pixels.
	AddPicture(gallery string, isSigned bool) []byte
	AddRow(gallery string, row dataset.Row)
	// AddMeans appends the mean of each column.
	AddMeans(gallery string, means []float32)
	// DescribeRow returns a row's most distinctive words or fields.
	DescribeRow(row dataset.Row) string
}

// An Explainer explains the examples of one run. Its fields only memoize. The zero value is ready to use.
type Explainer struct {
	posteriors posteriorCache
	codeMap    codeMapCache
	mixture    mixtureCache
}

// A request is an explanation being built.
type request struct {
	Input
	*wire.Explanation
	cache     *Explainer
	galleries Galleries
	examples  examples
	// row is the example without a mask.
	row dataset.Row
}

// Explain returns the view that in.Settings selects. A parameter that does not fit the data or the model gets a warning.
func (e *Explainer) Explain(in Input, galleries Galleries) *wire.Explanation {
	r := &request{Input: in, Explanation: &wire.Explanation{}, cache: e, galleries: galleries, examples: examples{in.Test, in.Train}}
	r.addTabs()
	r.selectExample(r.parseExampleNumber("example", in.Settings.Example, 1))
	var err error
	switch r.View {
	case wire.PosteriorView:
		err = r.buildPosteriorView()
	case wire.MissingView:
		err = r.buildMissingView()
	case wire.CodeView:
		err = r.buildCodeView()
	case wire.MapView:
		r.buildMapView()
	case wire.MixtureView:
		err = r.buildMixtureView()
	}
	if r.Model.Depth() == 0 && r.View != wire.MissingView && r.View != wire.MixtureView {
		r.Summary = "The network has no hidden units, so there is nothing to infer: it treats the columns as independent."
		r.Caption = ""
		r.Map = nil
	}
	if err != nil {
		r.addWarning("This example cannot be explained: %v.", err)
	}
	return r.Explanation
}

// addTabs lists the views that suit the data, and selects one.
func (r *request) addTabs() {
	tabs := []struct {
		view        wire.ExplainView
		name        string
		isAvailable bool
	}{
		{wire.PosteriorView, "Posterior", true},
		// A word count cannot be missing.
		{wire.MissingView, "Missing data", r.Look != wire.Words},
		{wire.CodeView, "Code", true},
		{wire.MapView, "Map", true},
		{wire.MixtureView, "Mixture", r.Look == wire.Pictures},
	}
	r.View = wire.PosteriorView
	for _, tab := range tabs {
		switch {
		case string(tab.view) != r.Settings.View:
		case tab.isAvailable:
			r.View = tab.view
		default:
			r.addWarning("explain=%s is not available for these data.", tab.view)
		}
	}
	for _, tab := range tabs {
		if tab.isAvailable {
			query := formatQuery("explain", string(tab.view), "clamp", "", "mask", "", "reveal", "0")
			r.Tabs = append(r.Tabs, wire.Action{Name: tab.name, Query: query, IsPressed: tab.view == r.View})
		}
	}
}

func (r *request) addWarning(format string, values ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, values...))
}

// addCaptionedRow appends a row to the example's gallery, unless the data are a table, whose rows are shown as Fields.
func (r *request) addCaptionedRow(caption string, row dataset.Row) {
	if r.Look != wire.Columns {
		r.Captions = append(r.Captions, caption)
		r.galleries.AddRow(wire.ExampleGallery, row)
	}
}

// addCaptionedMeans is addCaptionedRow for the means of the columns.
func (r *request) addCaptionedMeans(caption string, means []float32) {
	if r.Look != wire.Columns {
		r.Captions = append(r.Captions, caption)
		r.galleries.AddMeans(wire.ExampleGallery, means)
	}
}

// formatQuery returns the URL query of alternating names and values.
func formatQuery(pairs ...string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return values.Encode()
}

func formatPercent(fraction float64) string { return fmt.Sprintf("%.0f%%", 100*fraction) }

// roundForJSON keeps three decimals, and replaces the values of a diverging model, which JSON cannot hold, with 0.
func roundForJSON[T float32 | float64](value T) float64 {
	if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
		return 0
	}
	return math.Round(1000*float64(value)) / 1000
}
