package fabia_test

import (
	"context"
	"fmt"
	"log"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
)

// A network of 20 units finds that 4 made the data.
func Example() {
	data, _, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{4}, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	options := fabia.Defaults()
	options.Layers = []int{20}
	options.Steps = 3000
	trainer, err := fabia.New(data, options)
	if err != nil {
		log.Fatal(err)
	}
	if err := trainer.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("kept", trainer.Model().Widths())
	// Output: kept [4]
}

func ExampleTrainer_Restore() {
	data, _, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{4}})
	if err != nil {
		log.Fatal(err)
	}
	trainer, err := fabia.New(data, fabia.Defaults())
	if err != nil {
		log.Fatal(err)
	}
	beginning := trainer.Snapshot()
	var bounds [2]float64
	for i := range bounds {
		trainer.Restore(beginning)
		for trainer.StepsDone() < 20 {
			if err := trainer.Step(); err != nil {
				log.Fatal(err)
			}
		}
		bounds[i] = trainer.BatchBound()
	}
	fmt.Println("the replay is exact:", bounds[0] == bounds[1])
	// Output: the replay is exact: true
}
