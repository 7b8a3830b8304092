package fabia

import (
	"errors"
	"math"
	"slices"
	"strings"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/sbn"
)

// trainingData is the examples in use, with their column statistics.
type trainingData struct {
	// source holds the examples as given, and examples the same after Options.BinarizeOnce.
	source, examples dataset.Source
	count            int
	// means holds each column's mean, and inputMeans that of the recognition network's input for it.
	means, inputMeans []float32
	// deviation is the columns' root mean variance, relative to that of a fair coin.
	deviation float64
	// isTable reports that the data has neither word counts nor grey values.
	hasGreyValues, isTable bool
}

func newTrainingData(source dataset.Source, binarizeOnce bool) trainingData {
	data := trainingData{source: source, examples: source, count: source.Len()}
	network := engine.NewNetwork(source.Describe(), nil)
	var variance float64
	for column, mean := range source.Means() {
		data.means = append(data.means, float32(mean))
		data.inputMeans = append(data.inputMeans, network.InputMean(column, float32(mean)))
		variance += max(0, mean*(1-mean))
	}
	data.deviation = 2 * math.Sqrt(variance/float64(len(data.means)))
	if set, ok := source.(*dataset.Set); ok && binarizeOnce {
		data.examples = &dataset.Set{Schema: set.Schema, Rows: engine.BinarizeRepeats(set.Schema, set.Rows)}
	}
	data.hasGreyValues = hasGreyValues(source)
	data.isTable = source.Describe().Kind == dataset.Binary && !data.hasGreyValues
	return data
}

// hasGreyValues looks at a sample of the examples. A source that fails here reports its error in the first step.
func hasGreyValues(source dataset.Source) bool {
	rows := make([]dataset.Row, min(source.Len(), reviewBatchSize))
	if source.Draw(rows, 0, 0) != nil {
		return false
	}
	return !slices.EqualFunc(rows, engine.Binarize(source.Describe(), rows), slices.Equal)
}

func validateData(data dataset.Source) error {
	set, isSet := data.(*dataset.Set)
	if data == nil || isSet && set == nil || data.Len() == 0 {
		return errors.New("there are no examples to train on")
	}
	if err := data.Describe().Validate(); err != nil {
		return err
	}
	if isSet {
		return set.Validate()
	}
	return nil
}

// A selection identifies a set of examples by the last changes of limit and classes. Its zero value is the initial set.
type selection struct{ limit, classes Change }

// getSelection returns the selection in force once stepCount steps are done.
func getSelection(changes []Change, stepCount int) selection {
	var result selection
	for _, change := range changes {
		switch {
		case change.Step > stepCount:
		case change.Option == limitOption:
			result.limit = change
		case change.Option == classesOption:
			result.classes = change
		}
	}
	return result
}

// A sourceCache holds the examples of every selection of a run, so that no step has to request data.
type sourceCache map[selection]dataset.Source

// load adds the selections that the changes in o require.
func (c sourceCache) load(o Options, model *sbn.Model) error {
	for _, change := range o.Changes {
		key := getSelection(o.Changes, change.Step)
		if c[key] != nil {
			continue
		}
		limit := o.Limit
		if key.limit.selectsData() {
			limit = int(key.limit.Value)
		}
		classes := o.Classes
		if key.classes.selectsData() {
			classes = strings.FieldsFunc(key.classes.Classes, func(r rune) bool { return r == ',' })
		}
		source, err := o.Select(limit, classes)
		if err != nil {
			return err
		}
		if err := validateData(source); err != nil {
			return err
		}
		if err := model.Accepts(source.Describe()); err != nil {
			return err
		}
		c[key] = source
	}
	return nil
}
