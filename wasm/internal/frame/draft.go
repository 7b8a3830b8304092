package frame

import (
	"maps"
	"math"
	"slices"
	"sync"

	"example.com/fabialab/app/explain"
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// fullTermWeight is the weight that gives a term its full strength. It is fixed, so that topics visibly sharpen.
	fullTermWeight = 2
	// The weight that gets a picture's full colour lies in this range. The minimum keeps noise dark.
	minFullColorWeight = 1
	maxFullColorWeight = 6
	// A unit is described by shortTermCount words or columns, and the inspected unit or an example by longTermCount.
	shortTermCount = 7
	longTermCount  = 14
	// minVisibleMean is the mean below which a pixel counts as almost never on.
	minVisibleMean = 0.05
	// missingPixel is the grey level of a missing cell.
	missingPixel = 48
)

// A draft is a frame under construction. It adds each vector over the data's columns
// as a picture in a gallery or, for other data, as its strongest terms in a list.
type draft struct {
	Output
	model          *sbn.Model
	getRanker      func() explain.Ranker
	getColumnNames func() []string
}

func newDraft(model *sbn.Model) *draft {
	schema := model.Schema
	d := resumeDraft(Output{Frame: wire.Frame{
		Look: getLook(schema), Columns: schema.Columns, Width: schema.Width, Height: schema.Height,
		Galleries: map[string]wire.Gallery{}, Lists: map[string][]wire.Terms{},
	}}, model)
	if d.Look == wire.Pictures {
		d.Pixels = make([]byte, 0, d.Columns*(SampledPictureCount+shownExampleCount+prose.Sum(model.Widths())))
	}
	return d
}

// resumeDraft returns a draft that extends base without modifying it.
func resumeDraft(base Output, model *sbn.Model) *draft {
	base.Galleries = maps.Clone(base.Galleries)
	base.Lists = maps.Clone(base.Lists)
	base.Names = maps.Clone(base.Names)
	base.Pixels = slices.Clip(base.Pixels)
	return &draft{
		Output:         base,
		model:          model,
		getRanker:      sync.OnceValue(func() explain.Ranker { return explain.NewRanker(model) }),
		getColumnNames: sync.OnceValue(func() []string { return listColumnNames(model.Schema) }),
	}
}

func getLook(schema dataset.Schema) wire.Look {
	switch {
	case schema.Kind == dataset.Counts:
		return wire.Words
	case schema.Width > 0:
		return wire.Pictures
	}
	return wire.Columns
}

// addPicture appends a blank picture to a gallery and returns its pixels. A gallery's pictures must be added consecutively.
func (d *draft) addPicture(galleryName string, isSigned bool) []byte {
	gallery, exists := d.Galleries[galleryName]
	if !exists {
		gallery = wire.Gallery{First: len(d.Pixels) / d.Columns, Signed: isSigned}
	}
	gallery.Count++
	d.Galleries[galleryName] = gallery
	d.Pixels = append(d.Pixels, make([]byte, d.Columns)...)
	return d.Pixels[len(d.Pixels)-d.Columns:]
}

// addTerms appends the termCount strongest terms of pattern to a list.
func (d *draft) addTerms(listName string, pattern []float32, termCount int) {
	var entry wire.Terms
	for _, column := range d.getRanker().TopColumns(pattern, termCount) {
		strength := float32(int(100*clampValue(column.Weight/fullTermWeight, -1, 1))) / 100
		if column.Effect == column.Name && column.Weight < 0 {
			column.Effect = "not " + column.Name // a column without levels has no name for a negative effect
		}
		entry.Terms = append(entry.Terms, wire.Term{Name: column.Effect, Strength: strength})
	}
	d.Lists[listName] = append(d.Lists[listName], entry)
}

// addPattern adds an effect on the visible logits.
func (d *draft) addPattern(name string, weights []float32, termCount int) {
	if d.Look != wire.Pictures {
		d.addTerms(name, weights, termCount)
		return
	}
	var squareSum, maxSquare float32
	for _, weight := range weights {
		square := weight * weight
		squareSum += square
		if square > maxSquare {
			maxSquare = square
		}
	}
	// A sparse stroke reaches full colour at 4 times its root mean square, and a broad shape at 0.8 of its peak.
	fullWeight := float32(math.Sqrt(float64(min(16*squareSum/float32(len(weights)), 0.64*maxSquare))))
	scale := 128 / clampValue(fullWeight, minFullColorWeight, maxFullColorWeight)
	pixels := d.addPicture(name, true)
	for i, weight := range weights[:len(pixels)] {
		pixels[i] = byte(clampValue(128+weight*scale, 0, 255))
	}
}

// addUnitPattern is addPattern for a learned unit. It scales down negative weights to pixels that are almost never on:
// they have no visible effect, but without a prior they grow until they set the colour scale.
func (d *draft) addUnitPattern(name string, weights []float32, termCount int) {
	if d.Look == wire.Pictures {
		weights = slices.Clone(weights)
		for pixel, mean := range d.model.Means {
			if mean < minVisibleMean && weights[pixel] < 0 {
				weights[pixel] *= mean / minVisibleMean
			}
		}
	}
	d.addPattern(name, weights, termCount)
}

// addMeans adds what the network generates: each pixel's probability of being on, or a distribution over words.
func (d *draft) addMeans(name string, probabilities []float32) {
	if d.Look == wire.Pictures {
		pixels := d.addPicture(name, false)
		for i, probability := range probabilities[:len(pixels)] {
			pixels[i] = byte(clampValue(255*probability, 0, 255))
		}
		return
	}
	// A passage is characterised by each word's log ratio to the distribution of the biases alone.
	biases := d.model.Bias(0)
	normalizer := 0.0
	for _, bias := range biases {
		normalizer += math.Exp(float64(bias))
	}
	logRatios := make([]float32, len(biases))
	for word, probability := range probabilities {
		logRatios[word] = float32(math.Log(float64(probability)*normalizer+1e-30)) - biases[word]
	}
	d.addTerms(name, logRatios, longTermCount)
}

// addRows adds examples.
func (d *draft) addRows(name string, rows ...dataset.Row) {
	for _, row := range rows {
		if d.Look == wire.Pictures {
			PaintRow(d.addPicture(name, false), row)
		} else {
			d.addTerms(name, d.computeDeviations(row), longTermCount)
		}
	}
}

// computeDeviations returns what distinguishes row: its word counts or, for each column
// that is on or ordered, its distance from the column's mean.
func (d *draft) computeDeviations(row dataset.Row) []float32 {
	maxLevels := map[int]float32{}
	for _, group := range d.model.Schema.Groups() {
		if group.Type == dataset.OrderedField {
			maxLevels[group.Column] = float32(group.Levels - 1)
		}
	}
	deviations := make([]float32, d.Columns)
	for _, cell := range row {
		column := int(cell.Column)
		value := float32(cell.Value)
		switch {
		case d.Look == wire.Words:
			deviations[column] = value
		case cell.Value == dataset.Missing:
		case maxLevels[column] > 0:
			deviations[column] = (value-1)/maxLevels[column] - d.model.Means[column]
		case value > dataset.On/2:
			deviations[column] = max(0.01, 1-d.model.Means[column])
		}
	}
	return deviations
}

// prependTitle inserts title before the terms of a list's last entry.
func (d *draft) prependTitle(listName, title string) {
	if entries := d.Lists[listName]; len(entries) > 0 && title != "" {
		last := &entries[len(entries)-1]
		last.Terms = append([]wire.Term{{Name: title, Strength: 1}}, last.Terms...)
	}
}

// PaintRow writes a picture's grey levels to pixels.
func PaintRow(pixels []byte, row dataset.Row) {
	for _, cell := range row {
		pixels[cell.Column] = byte(cell.Value)
		if cell.Value == dataset.Missing {
			pixels[cell.Column] = missingPixel
		}
	}
}
