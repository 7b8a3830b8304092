package session_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/fabialab/assets"
	"example.com/fabialab/dataset"
	"example.com/fabialab/wasm/internal/frame"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	digitSide = 28
	// scribble is the class, after the ten digits, of what is no digit.
	scribble        = 10
	classifierWidth = 128
)

// A classifier is a classifier of digits with one hidden layer. It shares nothing with the network but the training examples.
type classifier struct{ first, second [][]float64 }

// forward returns the hidden layer and the class probabilities, for the pixels that are at least half ink.
func (r classifier) forward(picture []byte) (activePixels []int, hidden, classes []float64) {
	activePixels = []int{len(picture)}
	hidden = make([]float64, classifierWidth)
	classes = make([]float64, scribble+1)
	for pixel, level := range picture {
		if level >= 128 {
			activePixels = append(activePixels, pixel)
		}
	}
	for _, pixel := range activePixels {
		floats.Add(hidden, r.first[pixel])
	}
	for unit := range hidden {
		hidden[unit] = max(0, hidden[unit])
	}
	for class := range classes {
		classes[class] = floats.Dot(hidden, r.second[class])
	}
	total := floats.LogSumExp(classes)
	for class := range classes {
		classes[class] = math.Exp(classes[class] - total)
	}
	return activePixels, hidden, classes
}

func (r classifier) update(picture []byte, class int, rate float64) {
	activePixels, hidden, residuals := r.forward(picture)
	residuals[class]--
	hiddenGradient := make([]float64, classifierWidth)
	for class, weights := range r.second {
		floats.AddScaled(hiddenGradient, residuals[class], weights)
		floats.AddScaled(weights, -rate*residuals[class], hidden)
	}
	for unit := range hiddenGradient {
		if hidden[unit] == 0 {
			hiddenGradient[unit] = 0
		}
	}
	for _, pixel := range activePixels {
		floats.AddScaled(r.first[pixel], -rate, hiddenGradient)
	}
}

// classify returns the digit to which the classifier gives more probability than to all else, scribbles included, or else scribble.
func (r classifier) classify(picture []byte) int {
	if _, _, classes := r.forward(picture); floats.Max(classes) > 0.5 {
		return floats.MaxIdx(classes)
	}
	return scribble
}

// drawDigit returns a picture of a set and its class.
func drawDigit(set *dataset.Set, random *rand.Rand) ([]byte, int) {
	picture := make([]byte, set.Columns)
	i := random.IntN(set.Len())
	frame.PaintRow(picture, set.Rows[i])
	class, _ := strconv.Atoi(set.Labels[i])
	return picture, class
}

// drawScribble returns the union or the intersection of two different digits: too much ink, or fragments.
func drawScribble(set *dataset.Set, random *rand.Rand) []byte {
	picture, class := drawDigit(set, random)
	other, otherClass := drawDigit(set, random)
	if class == otherClass {
		return drawScribble(set, random)
	}
	union := random.IntN(2) == 0
	for pixel := range picture {
		if union == (other[pixel] > picture[pixel]) {
			picture[pixel] = other[pixel]
		}
	}
	return picture
}

func trainClassifier(train *dataset.Set, random *rand.Rand) classifier {
	newRandomMatrix := func(rows int) (matrix [][]float64) {
		for range rows {
			row := make([]float64, classifierWidth)
			for i := range row {
				row[i] = 0.05 * random.NormFloat64()
			}
			matrix = append(matrix, row)
		}
		return matrix
	}
	r := classifier{newRandomMatrix(train.Columns + 1), newRandomMatrix(scribble + 1)}
	const steps = 300_000
	for step := range steps {
		picture, class := drawDigit(train, random)
		if step%(scribble+1) == 0 {
			picture = drawScribble(train, random)
			class = scribble
		}
		// Shifts of a pixel each way make up for the small training set.
		shift := (len(picture) + random.IntN(3) - 1 + digitSide*(random.IntN(3)-1)) % len(picture)
		r.update(slices.Concat(picture[shift:], picture[:shift]), class, 0.01*(1-float64(step)/steps))
	}
	return r
}

// BenchmarkStudyLegibility reports how many of every 32 digits that the default run imagines are legible,
// at the default temperature and at 1, beside real test digits and scribbles made of them.
func BenchmarkStudyLegibility(b *testing.B) {
	const frameCount = 40
	train, test, err := assets.Open("mnist")
	if err != nil {
		b.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	r := trainClassifier(train, random)
	report := func(name string, picture func(i int) []byte) {
		classCounts := make([]float64, scribble+1)
		for i := range frameCount * frame.SampledPictureCount {
			classCounts[r.classify(picture(i))] += 1.0 / frameCount
			if i == frame.SampledPictureCount-1 {
				b.Logf("%s: %.0f of the first frame", name, frameCount*floats.Sum(classCounts[:scribble]))
			}
		}
		b.Logf("%s: by digit, %.1f", name, classCounts[:scribble])
		b.ReportMetric(floats.Sum(classCounts[:scribble]), name+"/32")
	}
	report("real", func(int) []byte { picture, _ := drawDigit(test, random); return picture })
	report("scribbles", func(int) []byte { return drawScribble(test, random) })

	c := openRun(b, "data=mnist")
	c.PlayToEnd()
	for _, temperature := range []string{"auto", "1"} {
		c.Choose("temperature", temperature)
		report("temperature-"+temperature, func(i int) []byte {
			if i > 0 && i%frame.SampledPictureCount == 0 {
				c.Request("reseed", nil)
			}
			return c.getPicture(wire.Samples, i%frame.SampledPictureCount)
		})
	}
}
