package frame

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// minMatchCosine is the absolute cosine from which a learned unit counts as a true one.
const minMatchCosine = 0.85

// addTruth compares the learned units with those of the network that generated the data.
func addTruth(d *draft, in Input) {
	truth := in.State.Run.Examples.Truth
	if truth == nil || in.Settings.IsGuessing {
		return
	}
	d.Truth = &wire.Truth{Widths: truth.Layers}
	if d.Look != wire.Pictures {
		return
	}
	shapes := truth.Weights[0]
	var learned [][]float32
	if d.model.Depth() > 0 {
		learned = d.model.Patterns(1)
	}
	for _, shape := range shapes {
		d.addPattern(wire.Shapes, shape, 0)
	}
	matches := matchPatterns(shapes, learned)
	for shapeIndex, position := range matches {
		pattern := make([]float32, d.Columns)
		if position >= 0 {
			// A unit that is on when its shape is absent gives the same model, so its sign is flipped for display.
			cosine := computeCosine(shapes[shapeIndex], learned[position])
			for pixel, weight := range learned[position] {
				pattern[pixel] = weight * float32(math.Copysign(1, cosine))
			}
			if math.Abs(cosine) >= minMatchCosine {
				d.Truth.Matched++
			}
		}
		d.addPattern(wire.Matches, pattern, 0)
	}
	for position, pattern := range learned {
		if !slices.Contains(matches, position) && d.Galleries[wire.Matches].Count < dataset.MaxShapes {
			d.addPattern(wire.Matches, pattern, 0)
		}
	}
	d.Truth.Summary = fmt.Sprintf("There are %d shapes. The first layer has %s, and matches %d of the shapes closely.",
		len(shapes), prose.FormatPlural(len(learned), "unit"), d.Truth.Matched)
	if guess := in.Settings.Guess; guess > 0 {
		verdict := map[int]string{-1: "too few", 0: "right", 1: "too many"}[cmp.Compare(guess, len(shapes))]
		d.Truth.Summary = fmt.Sprintf("You guessed %d, which is %s. %s", guess, verdict, d.Truth.Summary)
	}
}

// matchPatterns returns the index of a distinct learned pattern for each true one, or -1 if none is left.
func matchPatterns(truth, learned [][]float32) []int {
	return compare.Match(truth, learned, func(a, b []float32) float64 { return math.Abs(computeCosine(a, b)) }, 0)
}

func computeCosine(a, b []float32) float64 {
	var product, squareA, squareB float32
	for i := range a {
		product += a[i] * b[i]
		squareA += a[i] * a[i]
		squareB += b[i] * b[i]
	}
	return zeroIfNotFinite(float64(product) / math.Sqrt(float64(squareA)*float64(squareB)))
}
