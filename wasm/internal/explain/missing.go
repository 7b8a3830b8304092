package explain

import (
	"cmp"
	"fmt"
	"strconv"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

// The numbers of completions that are sampled for a picture and for a row.
const (
	pictureCompletionCount = 12
	rowCompletionCount     = 5
)

func (r *request) buildMissingView() error {
	defaultMask := thirdMask
	completionCount := rowCompletionCount
	if r.Look == wire.Pictures {
		defaultMask = "bottom"
		completionCount = pictureCompletionCount
	}
	mask := r.parseMask(cmp.Or(r.Settings.Mask, defaultMask))
	posterior, err := r.inferPosterior(r.Example, mask, nil, completionCount)
	if err != nil {
		return err
	}
	r.addChoices(mask)
	r.addMaskActions(mask)
	r.addFields(mask, posterior.Means)
	r.Heading = "What could the rest be?"
	r.Caption = "Hidden cells are left out of the likelihood. Each completion draws the units from the posterior given the rest, and generates the hidden part from them."
	r.Actions = []wire.Action{{Name: "Reveal the truth", Query: formatQuery("reveal", "1")}}
	if r.Settings.Reveal {
		r.Actions[0] = wire.Action{Name: "Reveal the truth", Query: formatQuery("reveal", "0"), IsPressed: true}
	} else {
		r.Title = r.examples.getName(r.Example)
	}

	r.Completions = &wire.Completions{}
	var hiddenFields []field
	noun := "field"
	if r.Look == wire.Pictures {
		noun = "pixel"
		hiddenFields = r.addPictureCompletions(mask, posterior)
	} else {
		hiddenFields = r.addRowCompletions(mask, posterior)
	}
	knownCount := r.scoreCompletions(hiddenFields, posterior.Means)
	switch {
	case len(hiddenFields) == 0:
		r.Summary = "Nothing is hidden. Press any part of the example to hide it from the network."
	case r.Settings.Reveal && knownCount > 0:
		r.Summary = fmt.Sprintf("The posterior gets %s of the %s right. Each %s's usual value would get %s.",
			formatPercent(r.Completions.Accuracy), prose.FormatPlural(knownCount, "hidden "+noun), noun, formatPercent(r.Completions.BaselineAccuracy))
	default:
		r.Summary = fmt.Sprintf("%d guesses at the %s. Where they agree, the network is sure; where they differ, it knows that it does not know.",
			completionCount, prose.FormatPlural(len(hiddenFields), "hidden "+noun))
	}
	return nil
}

// addPictureCompletions adds the pictures, and returns the hidden pixels as fields.
func (r *request) addPictureCompletions(m mask, posterior sbn.Posterior) []field {
	r.addCaptionedRow("What it sees", m.apply(r.row))
	if r.Settings.Reveal {
		r.addCaptionedRow("The truth", r.row)
	} else {
		r.addCaptionedMeans("Its average guess", posterior.Means)
	}
	values := expandRow(m.apply(r.row), len(m.isHidden))
	for _, completion := range posterior.Completions {
		pixels := r.galleries.AddPicture(wire.CompletionsGallery, true)
		for pixel, value := range values {
			pixels[pixel] = 128 + byte(value/2)
			if value == dataset.Missing {
				pixels[pixel] = byte(128 * (1 - roundForJSON(completion.Visible[pixel])))
			}
		}
	}
	r.Caption = "White is seen, and orange is filled in. " + r.Caption
	var fields []field
	for pixel, isHidden := range m.isHidden {
		if isHidden {
			fields = append(fields, newBinaryField("", pixel))
		}
	}
	return fields
}

// addRowCompletions adds a table of the fields that are hidden, or missing in the file, and returns them.
func (r *request) addRowCompletions(m mask, posterior sbn.Posterior) []field {
	columnCount := len(m.isHidden)
	header := []string{"Field", "Truth"}
	var samples [][]uint16
	for i, completion := range posterior.Completions {
		header = append(header, "Guess "+strconv.Itoa(i+1))
		samples = append(samples, expandRow(completion.Example, columnCount))
	}
	r.Completions.Table = [][]string{header}
	truth := expandRow(r.row, columnCount)
	var fields []field
	for index, f := range listFields(r.Model.Schema) {
		if !m.hidesPart(index) && f.getLevel(truth) != missingLevel {
			continue
		}
		cells := []string{prose.QuoteIfControl(f.name), "?"}
		if r.Settings.Reveal {
			cells[1] = f.formatLevel(f.getLevel(truth))
		}
		for _, sample := range samples {
			cells = append(cells, f.formatLevel(f.getLevel(sample)))
		}
		r.Completions.Table = append(r.Completions.Table, cells)
		fields = append(fields, f)
	}
	return fields
}

// scoreCompletions sets the accuracies of means and of the training means on the fields whose truth is known, and returns their number.
func (r *request) scoreCompletions(fields []field, means []float32) int {
	truth := expandRow(r.row, len(means))
	baseline := r.Model.Means
	if baseline == nil {
		baseline = make([]float32, len(means))
	}
	var knownCount, correctCount, baselineCorrectCount int
	for _, f := range fields {
		level := f.getLevel(truth)
		if level == missingLevel {
			continue
		}
		knownCount++
		predicted, _ := f.predictLevel(means)
		if predicted == level {
			correctCount++
		}
		predicted, _ = f.predictLevel(baseline)
		if predicted == level {
			baselineCorrectCount++
		}
	}
	r.Completions.Accuracy = float64(correctCount) / float64(max(knownCount, 1))
	r.Completions.BaselineAccuracy = float64(baselineCorrectCount) / float64(max(knownCount, 1))
	return knownCount
}
