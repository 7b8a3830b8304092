package explain

import (
	"cmp"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
)

// maxOverlapPixels keeps the evidence weak. Many lit pixels would favour both units together, since their weights add up.
const maxOverlapPixels = 4

// rivals are two units of layer 1, and pixels that either of them turns on and no other unit does.
// Given only those pixels, each unit explains the other away.
type rivals struct {
	units  [2]sbn.Unit
	pixels []int
}

// findRivals returns the pair whose overlap is clearest. It has no pixels if no two units overlap.
func findRivals(model *sbn.Model) rivals {
	patterns := model.Patterns(1)
	if len(patterns) < 2 {
		return rivals{}
	}
	// A pixel's margin is by how much its second largest weight exceeds the magnitude of every other but the largest.
	margins := make([]float32, model.Schema.Columns)
	pairs := make([][2]int, len(margins))
	pixels := make([]int, len(margins))
	for pixel := range margins {
		pixels[pixel] = pixel
		top := findThreeLargest(patterns, pixel)
		pairs[pixel] = [2]int{min(top[0].position, top[1].position), max(top[0].position, top[1].position)}
		margins[pixel] = top[1].weight - top[2].weight
		for _, pattern := range patterns {
			margins[pixel] = min(margins[pixel], top[1].weight+pattern[pixel])
		}
	}
	slices.SortStableFunc(pixels, func(a, b int) int { return cmp.Compare(margins[b], margins[a]) })
	pixelsByPair := map[[2]int][]int{}
	scores := map[[2]int]float32{}
	var bestPair [2]int
	for _, pixel := range pixels {
		pair := pairs[pixel]
		if margins[pixel] > margins[pixels[0]]/2 && len(pixelsByPair[pair]) < maxOverlapPixels {
			pixelsByPair[pair] = append(pixelsByPair[pair], pixel)
			scores[pair] += margins[pixel]
		}
		if scores[pair] > scores[bestPair] {
			bestPair = pair
		}
	}
	ids := model.IDs(1)
	return rivals{[2]sbn.Unit{{Layer: 1, ID: ids[bestPair[0]]}, {Layer: 1, ID: ids[bestPair[1]]}}, pixelsByPair[bestPair]}
}

type weightedUnit struct {
	position int
	weight   float32
}

// findThreeLargest returns the units with the largest positive weights to a pixel, padded with zeros.
func findThreeLargest(patterns [][]float32, pixel int) [3]weightedUnit {
	var top [3]weightedUnit
	for position, pattern := range patterns {
		candidate := weightedUnit{position, pattern[pixel]}
		for rank := range top {
			if candidate.weight > top[rank].weight {
				candidate, top[rank] = top[rank], candidate
			}
		}
	}
	return top
}

// hideAllButOverlap hides every pixel but the rivals'. Unless an example was asked for, it selects the first in which those are on.
func (r *request) hideAllButOverlap(m mask) {
	pixels := findRivals(r.Model).pixels
	if pixels == nil {
		r.addWarning("mask=overlap was ignored: no two units turn on the same pixels.")
		return
	}
	for pixel := range m.isHidden {
		m.isHidden[pixel] = m.isHidden[pixel] || !slices.Contains(pixels, pixel)
	}
	if r.Settings.Example != "" {
		return
	}
	for number := 1; number <= r.ExampleCount; number++ {
		onCount := 0
		for _, cell := range r.examples.getRow(number) {
			if cell.Value == dataset.On && !m.isHidden[cell.Column] {
				onCount++
			}
		}
		if onCount == len(pixels) {
			r.selectExample(number)
			return
		}
	}
}
