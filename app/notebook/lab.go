package notebook

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"example.com/fabialab/app/question"
)

const (
	// With shingles of shingleLength bytes, two lessons by one author have a similarity below 0.2.
	shingleLength = 8
	sketchSize    = 128
	// minLabSimilarity is the similarity from which one text counts as a revision of another.
	minLabSimilarity = 0.5
)

// A Lab identifies a file of lessons with its data, in a form that also recognises a corrected file.
type Lab struct {
	Title string `json:"title"`
	// TextHash is a hash of the lessons without their answers, and Sketch holds their sketchSize smallest shingles.
	TextHash string            `json:"textHash"`
	Sketch   question.Shingles `json:"sketch"`
	// DataHash identifies the teacher's data. It is empty if the lab has none.
	DataHash string `json:"dataHash"`
}

// NewLab returns the identity of lessons with a title and a text, which must not contain their answers.
func NewLab(title, text string) Lab {
	shingles := question.NewShingles(text, shingleLength)
	return Lab{Title: title, TextHash: hashText(text), Sketch: shingles[:min(len(shingles), sketchSize)]}
}

func hashText(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// IsRevisionOf reports whether two labs share most of their text.
func (l Lab) IsRevisionOf(other Lab) bool { return l.estimateSimilarity(other) >= minLabSimilarity }

// estimateSimilarity compares the sketches over the range of hashes that both cover completely.
func (l Lab) estimateSimilarity(other Lab) float64 {
	return truncateSketch(l.Sketch, other.Sketch).Similarity(truncateSketch(other.Sketch, l.Sketch))
}

func truncateSketch(sketch, other question.Shingles) question.Shingles {
	if len(other) < sketchSize {
		return sketch
	}
	return slices.DeleteFunc(slices.Clone(sketch), func(shingle uint32) bool { return shingle > other[len(other)-1] })
}
