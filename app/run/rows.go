package run

import (
	"cmp"
	"strconv"

	"example.com/fabialab/dataset"
)

// TestIDPrefix precedes the row numbers of a test set without ids.
const TestIDPrefix = "test/"

// SelectRows returns the rows that a saved model is applied to. For built-in data they are the test examples of c.
// For a file they are all its rows, restricted by c.Classes and c.Limit, and they keep their original numbers as ids.
func SelectRows(c Config, data Data) (Data, error) {
	if c.IsBuiltIn() {
		c.NoTest = false
		examples, err := splitData(c, data)
		return Data{Set: examples.Test}, err
	}
	if len(c.Classes) == 0 && c.Limit == 0 {
		return data, nil
	}
	classes, err := resolveClasses(data.Set, c.Classes)
	if err != nil {
		return Data{}, err
	}
	restrict := func(set dataset.Set, idPrefix string) *dataset.Set {
		set.IDs = ListIDs(&set, idPrefix)
		selected := FilterClasses(set.WithoutBlanks(), classes)
		return selected.Sample(cmp.Or(c.Limit, selected.Len()), c.SplitSeed())
	}
	data.Set = restrict(*data.Set, "")
	if data.Test != nil {
		data.Test = restrict(*data.Test, TestIDPrefix)
	}
	return data, nil
}

// ListIDs returns the ids of set's rows or, if it has none, their numbers from 1 after prefix.
func ListIDs(set *dataset.Set, prefix string) []string {
	ids := set.IDs
	for row := len(ids); row < set.Len(); row++ {
		ids = append(ids, prefix+strconv.Itoa(row+1))
	}
	return ids
}

// SelectTrainingRows returns the model's training examples if the data is its own, and otherwise all the data's rows.
func (s *SavedModel) SelectTrainingRows(dataName string, data Data) (*dataset.Set, error) {
	c := s.ConfigFor(dataName, data.Hashes)
	c.NoTest = c.NoTest || !s.IsTrainedOn(dataName, data.Hashes)
	r, err := Open(c, data, OpenOptions{Model: s})
	if err != nil {
		return nil, err
	}
	return r.AtStep(0).Train, nil
}
