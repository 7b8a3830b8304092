package sbn_test

import (
	"bytes"
	"fmt"
	"log"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// newOneUnitModel has one fair hidden unit, which switches on the first two of three columns.
func newOneUnitModel() *sbn.Model {
	m := sbn.New(dataset.Schema{Kind: dataset.Binary, Columns: 3}, []int{1})
	m.Gen[0].Weight.SetRow(0, []float32{8, 8, 0})
	m.Gen[0].Bias.SetRow(0, []float32{-4, -4, -4})
	return m
}

func ExampleModel_Sample() {
	forced := map[sbn.Unit]bool{{Layer: 1, ID: 0}: true}
	samples, err := newOneUnitModel().Sample(1, 1, forced)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", samples[0].Visible)
	// Output: [0.98 0.98 0.02]
}

func ExampleModel_Evaluate() {
	row := dataset.Row{{Column: 0, Value: dataset.On}, {Column: 1, Value: dataset.On}}
	fit := newOneUnitModel().Evaluate([]dataset.Row{row}, sbn.EvalOptions{Samples: 100_000})
	// The recognition network is untrained, so the bound lies far below the likelihood.
	fmt.Printf("bound %.0f, likelihood %.1f\n", fit.Bound.Mean, fit.LogLikelihood.Mean)
	// Output: bound -4, likelihood -0.7
}

func ExampleModel_Condition() {
	row := dataset.Row{{Column: 0, Value: dataset.On}, {Column: 1, Value: dataset.Missing}}
	posterior, err := newOneUnitModel().Condition(row, sbn.ConditionOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("q %.2f, posterior %.2f, missing cell %.2f\n", posterior.Recognition[0][0], posterior.Probabilities[0][0], posterior.Means[1])
	// Output: q 0.50, posterior 0.98, missing cell 0.96
}

func ExampleLoad() {
	var file bytes.Buffer
	if err := newOneUnitModel().Save(&file); err != nil {
		log.Fatal(err)
	}
	m, err := sbn.Load(file.Bytes())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Widths(), m.Weights(sbn.Unit{Layer: 1, ID: 0}))
	// Output: [1] [8 8 0]
}
