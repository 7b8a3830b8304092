package main

import "example.com/fabialab/bench/workload"

// mnistDensity is the share of MNIST's pixels that are on.
const mnistDensity = 0.13

func newMNISTShape(layers ...int) workload.Shape {
	return workload.Shape{Inputs: 784, Layers: layers, Batch: 100, Density: mnistDensity}
}

// listVariedShapes returns shapes that each differ in one way from 784-200 at batch 100 on MNIST's density.
func listVariedShapes() []workload.Shape {
	var shapes []workload.Shape
	addShape := func() *workload.Shape {
		shapes = append(shapes, newMNISTShape(200))
		return &shapes[len(shapes)-1]
	}
	for _, units := range []int{16, 37, 131, 1000} {
		addShape().Layers = []int{units}
	}
	for _, inputs := range []int{16, 10_000} {
		addShape().Inputs = inputs
	}
	for _, batch := range []int{20, 500} {
		addShape().Batch = batch
	}
	for _, density := range []float64{0.01, 0.25, 0.5, 0.9} {
		addShape().Density = density
	}
	return shapes
}
