package read_test

import (
	"fmt"
	"log"

	"example.com/fabialab/dataset/read"
)

func ExampleFiles() {
	pets := read.Bytes("pets.csv", []byte("name;indoor;kind;kg\nRex;no;dog;31,5\nTom;yes;cat;4\nBo;;hen;2\nMax;no;dog;12\n"))
	train, err := read.Files([]read.File{pets}, read.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(train.Report)

	// With the training data's schema, a file's columns may come in any order.
	more := read.Bytes("more.csv", []byte("kg,kind,indoor\n25,dog,TRUE\n"))
	test, err := read.Files([]read.File{more}, read.Options{Like: &train.Set.Schema})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(test.Set.Names, test.Set.Rows)
	// Output:
	// pets.csv: 4 rows of 3 fields, read as a table separated by semicolons.
	//   Missing, and left out of the likelihood: 1 cell.
	//   Rows are named by column "name", which is not learned.
	//   Read as categories: "kind".
	//   Read as ordered numbers, in quantile bins if they take many values: "kg".
	//   Read as yes/no: "indoor".
	//   | Rex: indoor=no, kind=dog, kg=31.5
	//   | Tom: indoor=yes, kind=cat, kg=4
	//   | Bo: kind=hen, kg=2 (1 missing)
	// [indoor=yes kind=cat kind=dog kind=hen kg] [[{0 255} {2 255} {4 4}]]
}
