package dataset_test

import (
	"fmt"
	"log"

	"example.com/fabialab/dataset"
)

// A set can be built from any data in memory.
func ExampleSet() {
	baskets := &dataset.Set{
		Schema: dataset.Schema{Kind: dataset.Binary, Columns: 3, Names: []string{"tea", "milk", "cake"}},
		Rows: []dataset.Row{
			{{Column: 0, Value: dataset.On}, {Column: 1, Value: dataset.On}},
			{{Column: 0, Value: dataset.On}, {Column: 2, Value: dataset.Missing}},
		},
	}
	fmt.Println(baskets.Means())
	// Output: [1 0.5 0]
}

func ExampleSynthetic() {
	set, truth, err := dataset.Synthetic(dataset.SyntheticOptions{Layers: []int{10, 5}, Examples: 1000, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	train, test := set.Split(0.2, 1)
	fmt.Println(truth.Layers, train.Columns, train.Len(), test.Len())
	// Output: [10 5] 30 800 200
}
