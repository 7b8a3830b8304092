package run

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

func newRecordedModel(t *testing.T, query string, hashes Hashes) *SavedModel {
	t.Helper()
	m := sbn.New(newSortedSet().Schema, nil)
	writeRecord(m, mustParseConfig(t, query), hashes)
	return NewSavedModel(m)
}

func TestConfigForKeepsWhatSuitsTheData(t *testing.T) {
	own := Hashes{DataHash: "a"}
	for _, c := range []struct {
		trainedQuery   string
		trainedHashes  Hashes
		dataName       string
		hashes         Hashes
		expectedQuery  string
		expectedCaveat string
	}{
		{"data=/home/me/a.csv&seed=7&classes=x&layers=9&steps=50&method=nvil", own, "own", own, "data=own&classes=x&seed=7&method=nvil", ""},
		{"data=own&split=3&limit=9&changes=5:shrinkage:0", own, "b.csv", own, "data=b.csv&limit=9&split=3&shrinkage=0", ""},
		{"data=a.csv&classes=x&ignore=y&shrinkage=0", own, "a.csv", Hashes{DataHash: "b"}, "data=a.csv&shrinkage=0", "not the examples"},
		{"data=a.csv", Hashes{"a", "t"}, "a.csv", own, "data=a.csv", "rows that it was trained on"},
		{"data=./mnist&limit=9", own, "mnist", Hashes{}, "", "not the examples"},
		{"data=own&limit=9&changes=5:limit:20,5:classes:a-b", own, "own", own, "data=own&limit=20&classes=a,b", ""},
		{"data=shapes&limit=9&changes=5:limit:20", Hashes{}, "shapes", Hashes{}, "data=shapes&limit=9&split=1&changes=0:limit:20", ""},
		{"data=shapes&truth=4&seed=5", Hashes{}, "shapes", Hashes{}, "data=shapes&truth=4&split=5&seed=5", ""},
	} {
		saved := newRecordedModel(t, c.trainedQuery, c.trainedHashes)
		config := saved.ConfigFor(c.dataName, c.hashes)
		caveat := saved.describeLeakage(config, c.hashes)
		if config.Query() != c.expectedQuery || (caveat == "") != (c.expectedCaveat == "") || !strings.Contains(caveat, c.expectedCaveat) {
			t.Errorf("%s reopened as %s, with caveat %q", c.trainedQuery, config.Query(), caveat)
		}
		if saved.Config.IsBuiltIn() != (c.trainedHashes == Hashes{}) || strings.Contains(saved.Metadata[settingsKey], "home") {
			t.Errorf("%s was recorded as %s", c.trainedQuery, saved.Metadata[settingsKey])
		}
	}
}

func TestOpenNeverTestsOnTrainingRowsSilently(t *testing.T) {
	data := NewData(newSortedSet(), nil)
	original := mustOpen(t, mustParseConfig(t, "data=own&split=3"), data, OpenOptions{})
	o := OpenOptions{Model: newRecordedModel(t, "data=own&split=3", data.Hashes), Limits: BrowserLimits}
	automatic := mustOpen(t, mustParseConfig(t, "data=own"), data, o)
	if automatic.Caveat != "" || !slices.Equal(automatic.Test.IDs, original.Test.IDs) {
		t.Errorf("an automatic split gave split %+v, with caveat %q", automatic.Split, automatic.Caveat)
	}
	explicit := mustOpen(t, mustParseConfig(t, "data=own&split=4"), data, o)
	if !strings.Contains(explicit.Caveat, "had split 3") {
		t.Errorf("another split gave caveat %q", explicit.Caveat)
	}
	o.Model = newRecordedModel(t, "data=own&test=none", data.Hashes)
	trainedOnAll := mustOpen(t, o.Model.ConfigFor(OwnData, data.Hashes), data, o)
	if !strings.Contains(trainedOnAll.Caveat, "held out no rows") {
		t.Errorf("a model trained on all rows gave caveat %q", trainedOnAll.Caveat)
	}
}

func TestFormat1ModelKeepsTheSplitOfItsSeed(t *testing.T) {
	set := newSortedSet()
	data := NewData(set, nil)
	m := sbn.New(set.Schema, nil)
	m.Metadata[settingsKey] = "data=a.csv&limit=50&classes=1,2&seed=7"
	train, test := set.OfClasses("1", "2").Split(TestFraction, 7)
	for range 2 { // the second pass opens the record that the first wrote
		saved := NewSavedModel(m)
		r := mustOpen(t, saved.ConfigFor(OwnData, data.Hashes), data, OpenOptions{Model: saved})
		if r.Caveat != "" || !slices.Equal(r.Test.IDs, test.IDs) || !slices.Equal(r.Train.IDs, train.Sample(50, 7).IDs) {
			t.Fatalf("%s selected other examples, with caveat %q", r.Query(), r.Caveat)
		}
		writeRecord(m, r.Config, r.Hashes)
	}
}

func generateSet(t *testing.T, seed uint64) *dataset.Set {
	t.Helper()
	set, _, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{3}, Visible: 20, Examples: 500, Seed: seed})
	assertNoError(t, err)
	return set
}

func TestReopenedModelHasTheSameMetrics(t *testing.T) {
	data := NewData(generateSet(t, 1), nil)
	r, trainer := mustTrain(t, "data=a.csv&layers=6&steps=300&batch=30&limit=300&split=5&seed=9", data)
	expected, err := r.Measure(trainer)
	assertNoError(t, err)
	var file bytes.Buffer
	assertNoError(t, r.ExportModel(trainer).Save(&file))

	saved, err := LoadModel(file.Bytes())
	assertNoError(t, err)
	reopened := mustOpen(t, saved.ConfigFor(OwnData, data.Hashes), data, OpenOptions{Model: saved})
	trainer, err = reopened.NewTrainer()
	assertNoError(t, err)
	actual, err := reopened.Measure(trainer)
	assertNoError(t, err)
	if reopened.Seed != 9 || actual.TrainExamples != 300 || actual.TestLogLikelihood != expected.TestLogLikelihood ||
		actual.TestELBO != expected.TestELBO || actual.BIC != expected.BIC || actual.Evidence != expected.Evidence {
		t.Errorf("got %+v, expected %+v", actual, expected)
	}
}

func TestCheckpointResumesOnlyOnItsOwnData(t *testing.T) {
	data := NewData(generateSet(t, 1), nil)
	r := mustOpen(t, mustParseConfig(t, "data=a.csv&layers=3&steps=50"), data, OpenOptions{})
	trainer, err := r.NewTrainer()
	assertNoError(t, err)
	assertNoError(t, trainer.Step())
	r.ExportModel(trainer)
	var file bytes.Buffer
	assertNoError(t, trainer.SaveCheckpoint(&file))

	saved, err := LoadModel(file.Bytes())
	assertNoError(t, err)
	o := OpenOptions{Model: saved, Resume: true}
	resumed, err := mustOpen(t, saved.Config, data, o).NewTrainer()
	assertNoError(t, err)
	if resumed.StepsDone() != 1 || !strings.Contains(saved.UnfinishedNote(), "at step 1 of 50") {
		t.Errorf("resumed at step %d, with note %q", resumed.StepsDone(), saved.UnfinishedNote())
	}
	_, err = Open(saved.Config, NewData(generateSet(t, 2), nil), o)
	if !errors.Is(err, ErrDataMismatch) {
		t.Errorf("other data gave error %v", err)
	}
}
