// This program lives in a module of its own while it is tested.
package main

import (
	"context"
	"fmt"
	"log"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
	"example.com/fabialab/sbn"
)

func main() {
	set, _, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{3}, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	train, test := set.Split(0.2, 1)
	options := fabia.Defaults()
	options.Layers = []int{12}
	options.Steps = 1000
	trainer, err := fabia.New(train, options)
	if err != nil {
		log.Fatal(err)
	}
	computeELBO := func() float64 { return trainer.Model().Evaluate(test.Rows, sbn.EvalOptions{}).Bound.Mean }
	before := computeELBO()
	if err := trainer.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("smaller: %v, better: %v\n", trainer.Model().Width(1) < 12, computeELBO() > before+1)
}
