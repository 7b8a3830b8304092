package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/fabialab/app/option"
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// TestFraction is the fraction of rows held out when the data has no separate test set.
const TestFraction = 0.2

// Examples are a run's training and test sets.
type Examples struct {
	// Train is nil if Streamed is set. Test is empty, but not nil, under Config.NoTest.
	Train, Test *dataset.Set
	// Streamed holds the training examples of a corpus on disk.
	Streamed dataset.Source
	// Truth is the network that generated the data, or nil.
	Truth *dataset.Truth
	// RowCount counts the data's non-blank rows before the split, the classes and the limit.
	RowCount int

	partition *partition
	classes   []string
}

// A partition is the two sides of the split, before the classes and the limit apply.
type partition struct {
	config           Config
	all, train, test *dataset.Set
}

// Source returns the training examples, in memory or on disk.
func (e Examples) Source() dataset.Source {
	if e.Streamed != nil {
		return e.Streamed
	}
	return e.Train
}

// AvailableCount returns the number of training examples without a limit, or 0 for generated data, which is unbounded.
func (e Examples) AvailableCount() int {
	switch {
	case e.partition == nil:
		return e.Source().Len()
	case e.partition.config.IsGenerated():
		return 0
	}
	return FilterClasses(e.partition.train, e.classes).Len()
}

// FilterLike returns the non-blank rows of another set, such as a validation set, in the selected classes.
func (e Examples) FilterLike(set *dataset.Set) *dataset.Set {
	return FilterClasses(set.WithoutBlanks(), e.classes)
}

// splitData holds out a test set unless the data has one, and then applies the classes and the limit.
// In that order, no test example is a training example under other classes or another limit.
func splitData(c Config, data Data) (Examples, error) {
	var e Examples
	var err error
	switch {
	case data.Corpus != nil:
		return splitCorpus(c, data)
	case c.IsGenerated():
		data.Test = nil
		data.Set, e.Truth, err = generateData(c)
	case data.Set == nil:
		err = errors.New("no examples are loaded")
	}
	if err != nil {
		return e, err
	}
	all := data.Set.WithoutBlanks()
	e.RowCount = all.Len()
	classes, err := resolveClasses(all, c.Classes)
	if err != nil {
		return e, err
	}
	if c.Split.ClassesFirst {
		all = FilterClasses(all, classes)
	}
	e.partition = &partition{config: c, all: all, train: all}
	switch {
	case c.NoTest:
		e.partition.test = all.Head(0)
	case data.Test != nil:
		e.partition.test = data.Test.WithoutBlanks()
	default:
		e.partition.train, e.partition.test = all.Split(TestFraction, c.SplitSeed())
	}
	// Bins are fitted before the limit applies, so that scores are comparable across limits.
	return e.selectRows(c.Limit, classes, FilterClasses(e.partition.train, classes).FitBins().Schema)
}

// splitCorpus leaves the training examples on disk, unless c.Limit makes them small.
func splitCorpus(c Config, data Data) (Examples, error) {
	corpus := data.Corpus
	if len(c.Classes) > 0 || slices.ContainsFunc(c.Changes, IsDataChange) {
		return Examples{}, errors.New("classes, and changes of limit or classes, need a corpus that fits in memory")
	}
	e := Examples{Streamed: corpus}
	var err error
	switch {
	case c.Limit > 0 && c.Limit < corpus.Len():
		data.Corpus = nil
		data.Set, err = corpus.Sample(c.Limit+c.Limit/4+1, c.SplitSeed())
		if err == nil {
			e, err = splitData(c, data)
		}
	case c.NoTest:
		e.Test = &dataset.Set{Schema: corpus.Describe()}
	case data.Test != nil:
		e.Test = data.Test.WithoutBlanks()
	default:
		e.Streamed, e.Test, err = corpus.Split(TestFraction, c.SplitSeed())
	}
	e.RowCount = corpus.Len()
	return e, err
}

// reselectRows returns the examples for another limit and other classes, with the same split and bins.
func (e Examples) reselectRows(limit int, classes []string) (Examples, error) {
	if e.partition == nil {
		return e, errors.New("the examples of a corpus on disk cannot change during a run")
	}
	classes, err := resolveClasses(e.partition.all, classes)
	if err != nil {
		return e, err
	}
	return e.selectRows(limit, classes, e.Test.Schema)
}

func (e Examples) selectRows(limit int, classes []string, bins dataset.Schema) (Examples, error) {
	c := e.partition.config
	if len(classes) > 0 && len(e.partition.test.Labels) == 0 && !c.NoTest {
		return e, errors.New("classes cannot be chosen, because the test examples have no labels")
	}
	train := FilterClasses(e.partition.train, classes)
	if c.IsGenerated() {
		limit = cmp.Or(limit, defaultGeneratedCount)
	}
	if c.IsGenerated() && limit > train.Len() {
		c.Limit = limit
		extended, _, err := generateData(c)
		if err != nil {
			return e, err
		}
		train = &dataset.Set{Schema: train.Schema, Rows: slices.Concat(train.Rows, extended.Rows[e.RowCount:])}
	}
	if limit > 0 {
		train = train.Sample(limit, c.SplitSeed())
	}
	e.classes = classes
	e.Train = train.Rebin(bins)
	e.Test = FilterClasses(e.partition.test, classes).Rebin(bins)
	if e.Train.Len() == 0 || e.Test.Len() == 0 && !c.NoTest {
		return e, errors.New("there are too few examples to both train and test")
	}
	return e, nil
}

// RebinForModel returns set with its measurements in m's bins. It returns set unchanged if that is nil or has other fields.
func RebinForModel(set *dataset.Set, m *sbn.Model) *dataset.Set {
	sameShape := func(a, b dataset.Field) bool { return a.Role == b.Role && a.Type == b.Type && a.Width() == b.Width() }
	if set == nil || !slices.EqualFunc(set.Fields, m.Schema.Fields, sameShape) || !slices.Equal(set.Names, m.Schema.Names) {
		return set
	}
	return set.Rebin(m.Schema)
}

// FilterClasses returns the examples of the given classes, or all if classes is empty.
func FilterClasses(set *dataset.Set, classes []string) *dataset.Set {
	if len(classes) == 0 {
		return set
	}
	return set.OfClasses(classes...)
}

// resolveClasses matches tokens to the labels of set, and returns an error for an unknown class.
// A change separates classes with dashes, so a label such as T-shirt may span several tokens.
func resolveClasses(set *dataset.Set, tokens []string) ([]string, error) {
	if len(tokens) == 0 {
		return nil, nil
	}
	labels := set.Classes()
	if len(labels) == 0 {
		return nil, errors.New("classes cannot be chosen, because the data has no labels")
	}
	var classes []string
	for len(tokens) > 0 {
		length := 1
		for length <= len(tokens) && !slices.Contains(labels, strings.Join(tokens[:length], "-")) {
			length++
		}
		if length > len(tokens) {
			return nil, &option.Error{Name: "classes", Value: tokens[0], Range: fmt.Sprintf("among %.200s", strings.Join(labels, ", "))}
		}
		classes = append(classes, strings.Join(tokens[:length], "-"))
		tokens = tokens[length:]
	}
	return classes, nil
}
