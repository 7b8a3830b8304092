package main

import (
	"errors"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

// greyStep leaves 16 greys, which is 4 bits a pixel.
const greyStep = dataset.On / 15

// loadPictures takes the first pictures from a directory with MNIST's four files.
func loadPictures(directory string) (train, test *dataset.Set, err error) {
	data, err := read.Path(directory, read.Options{})
	if err != nil {
		return nil, nil, err
	}
	if data.Test == nil {
		return nil, nil, errors.New("the directory has no test pictures")
	}
	return quantizeGrays(data.Set.Head(10_000)), quantizeGrays(data.Test.Head(2_000)), nil
}

func quantizeGrays(set *dataset.Set) *dataset.Set {
	for i, row := range set.Rows {
		for j := range row {
			row[j].Value = (row[j].Value + greyStep/2) / greyStep * greyStep
		}
		set.Rows[i] = slices.DeleteFunc(row, func(cell dataset.Cell) bool { return cell.Value == 0 })
	}
	return set
}
