package fabia_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
)

func TestOptionsMeanTheSameAsALiteralAfterDefaultsAndAfterJSON(t *testing.T) {
	for name, set := range map[string]func(*fabia.Options){
		"defaults":      func(*fabia.Options) {},
		"zero":          func(o *fabia.Options) { o.Shrinkage = 0 },
		"shrinkage off": func(o *fabia.Options) { o.Shrinkage = fabia.Off },
		"prior off":     func(o *fabia.Options) { o.Prior = fabia.Off },
		"prior 2":       func(o *fabia.Options) { o.Prior = 2 },
		"no growth":     func(o *fabia.Options) { o.NoGrowth = true },
		"fixed size":    func(o *fabia.Options) { o.FixedSize = true },
		"nvil":          func(o *fabia.Options) { o.Method = fabia.NVIL },
	} {
		literal := fabia.Options{Seed: 1}
		set(&literal)
		defaults := fabia.Defaults()
		set(&defaults)
		expected := newTestTrainer(t, newTinyData(), literal).Options()
		if literal.NoGrowth != expected.NoGrowth || (literal.Shrinkage == fabia.Off) != (expected.Shrinkage == fabia.Off) || literal.Prior != 0 && literal.Prior != expected.Prior {
			t.Errorf("%s: %+v resolves to %+v", name, literal, expected)
		}
		for _, o := range []fabia.Options{literal, defaults, expected} {
			text, marshalErr := json.Marshal(o)
			var decoded fabia.Options
			if err := errors.Join(marshalErr, json.Unmarshal(text, &decoded)); err != nil {
				t.Fatal(err)
			}
			for _, given := range []fabia.Options{o, decoded} {
				if actual := newTestTrainer(t, newTinyData(), given).Options(); !reflect.DeepEqual(actual, expected) {
					t.Errorf("%s: %s resolves to %+v, expected %+v", name, text, actual, expected)
				}
			}
		}
	}
}

func TestAbsentJSONKeysTakeTheirDefaults(t *testing.T) {
	var o fabia.Options
	if err := json.Unmarshal([]byte(`{"prior": 0}`), &o); err != nil || o.Prior != fabia.Off || o.Shrinkage != 1 || o.NoGrowth {
		t.Errorf("decoded %+v with error %v", o, err)
	}
}

func TestNilArgumentsAreErrors(t *testing.T) {
	var nilSet *dataset.Set
	file := saveCheckpoint(t, newTestTrainer(t, newTinyData(), fabia.Options{}))
	for name, call := range map[string]func() (*fabia.Trainer, error){
		"New without data":       func() (*fabia.Trainer, error) { return fabia.New(nil, fabia.Options{}) },
		"New with a nil set":     func() (*fabia.Trainer, error) { return fabia.New(nilSet, fabia.Options{}) },
		"Continue without model": func() (*fabia.Trainer, error) { return fabia.Continue(nil, newTinyData(), fabia.Options{}) },
		"Resume without file":    func() (*fabia.Trainer, error) { return fabia.Resume(nil, newTinyData(), 1) },
		"Resume without data":    func() (*fabia.Trainer, error) { return fabia.Resume(file, nil, 1) },
	} {
		if _, err := call(); err == nil {
			t.Errorf("%s returned no error", name)
		}
	}
}

func TestAColumnOutOfRangeIsAnError(t *testing.T) {
	data := newTinyData()
	data.Rows[0] = dataset.Row{{Column: 3, Value: dataset.On}}
	if _, err := fabia.New(data, fabia.Options{}); err == nil {
		t.Error("it was accepted")
	}
}

func TestObserversSeeEachStepAndOneModel(t *testing.T) {
	trainer := newTestTrainer(t, generateData(t, dataset.SyntheticOptions{Layers: []int{3}}), newOptions(1000, 8))
	model := trainer.Model()
	beginning := trainer.Snapshot()
	enough := errors.New("enough")
	seen := 0
	err := trainer.Run(t.Context(), func(*fabia.Trainer) error {
		seen++
		if seen == 900 {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) || trainer.StepsDone() != 900 || trainer.Model() != model || model.Width(1) == 8 {
		t.Errorf("got error %v after %d steps, with widths %v and %v", err, trainer.StepsDone(), model.Widths(), trainer.Model().Widths())
	}
	trainer.Restore(beginning)
	if trainer.Model() != model || model.Width(1) != 8 {
		t.Errorf("after Restore the model has widths %v", model.Widths())
	}
}

func TestPricesIncludeTheShrinkage(t *testing.T) {
	o := newOptions(600, 8)
	o.Shrinkage = 3
	trainer := runTraining(t, generateData(t, dataset.SyntheticOptions{Layers: []int{3}}), o)
	for _, removal := range trainer.Removals() {
		if a := removal.Account; a.Earned > a.Price {
			t.Errorf("%v was removed with a gain of %.0f and a penalty of %.0f", removal.Unit, a.Earned, a.Price)
		}
	}
	accounts, err := trainer.Accounts()
	if err != nil || len(trainer.Removals()) == 0 || accounts[0][0].Price != 3*accounts[0][0].Cost {
		t.Errorf("got %d removals, accounts %+v and error %v", len(trainer.Removals()), accounts, err)
	}
}
