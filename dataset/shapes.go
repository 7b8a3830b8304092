package dataset

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const (
	// MinShapes is the fewest shapes that Shapes can hide.
	MinShapes = 2
	// MaxShapes is the most.
	MaxShapes = len(shapes)
	// ShapeSide is the width and the height of the pictures that Shapes makes.
	ShapeSide = 12

	shapeProbability = 0.3
	// A pixel is wrong in about 2% of pictures, whether or not a shape covers it.
	blankLogit  = -4
	shapeWeight = 8
)

// Each shape covers pixels by their doubled distance from the centre: an odd number from -11 to 11.
var shapes = [...]struct {
	name   string
	covers func(x, y int) bool
}{
	{"ring", func(x, y int) bool { return x*x+y*y > 60 && x*x+y*y < 110 }},
	{"frame", func(x, y int) bool { return max(x, -x, y, -y) == 11 }},
	{"slash", func(x, y int) bool { return x+y == 0 || x+y == 2 }},
	{"backslash", func(x, y int) bool { return x-y == 0 || x-y == 2 }},
	{"post", func(x, _ int) bool { return x*x == 1 }},
	{"beam", func(_, y int) bool { return y*y == 1 }},
	{"square", func(x, y int) bool { return max(x, y) <= -3 && min(x, y) >= -9 }},
	{"disc", func(x, y int) bool { return (x-5)*(x-5)+(y-5)*(y-5) <= 20 }},
	{"triangle", func(x, y int) bool { return x <= 7 && y >= -7 && x-y >= 6 }},
	{"corner", func(x, y int) bool { return x >= -9 && y <= 9 && x <= 1 && y >= -1 && (x <= -7 || y >= 7) }},
}

// Shapes draws little pictures from a one-layer network whose units are overlapping shapes, each
// present in 30% of the pictures. The seed chooses the shapes; Truth.Weights[0] holds them.
func Shapes(count, examples int, seed uint64) (*Set, *Truth, error) {
	const pixels = ShapeSide * ShapeSide
	if count < MinShapes || count > MaxShapes {
		return nil, nil, fmt.Errorf("there can be %d to %d shapes, not %d", MinShapes, MaxShapes, count)
	}
	if err := checkSize([]int{pixels, count}, examples); err != nil {
		return nil, nil, err
	}
	random := rand.New(rand.NewPCG(seed, syntheticStream))
	truth := &Truth{
		Layers:  []int{count},
		Weights: make([][][]float32, 1),
		Biases: [][]float32{
			slices.Repeat([]float32{blankLogit}, pixels),
			slices.Repeat([]float32{logit(shapeProbability)}, count),
		},
	}
	for _, chosen := range random.Perm(MaxShapes)[:count] {
		pattern := make([]float32, pixels)
		for pixel := range pattern {
			if shapes[chosen].covers(pixel%ShapeSide*2-ShapeSide+1, pixel/ShapeSide*2-ShapeSide+1) {
				pattern[pixel] = shapeWeight
			}
		}
		truth.Weights[0] = append(truth.Weights[0], pattern)
		truth.Names = append(truth.Names, shapes[chosen].name)
	}
	schema := Schema{Kind: Binary, Columns: pixels, Width: ShapeSide, Height: ShapeSide}
	return &Set{Schema: schema, Rows: truth.draw(examples, random)}, truth, nil
}
