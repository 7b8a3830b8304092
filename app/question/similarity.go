package question

import (
	"hash/fnv"
	"slices"
	"strings"
)

// Shingles is a sorted set of hashes of a text's substrings of one length, for finding near-duplicates.
type Shingles []uint32

// NewShingles hashes each substring of length bytes, ignoring case and line wrapping.
func NewShingles(text string, length int) Shingles {
	normalized := []byte(" " + strings.Join(strings.Fields(strings.ToLower(text)), " ") + " ")
	var shingles Shingles
	hash := fnv.New32a()
	for start := range max(1, len(normalized)-length+1) {
		hash.Reset()
		hash.Write(normalized[start:min(start+length, len(normalized))])
		shingles = append(shingles, hash.Sum32())
	}
	slices.Sort(shingles)
	return slices.Compact(shingles)
}

// NewTrigrams returns the shingles that suit a text of a few words or sentences.
func NewTrigrams(text string) Shingles { return NewShingles(text, 3) }

// Similarity returns the Dice coefficient of two sets: 0 if they are disjoint, and 1 if they are equal.
func (s Shingles) Similarity(other Shingles) float64 {
	sharedCount := 0
	for _, shingle := range s {
		if _, found := slices.BinarySearch(other, shingle); found {
			sharedCount++
		}
	}
	return 2 * float64(sharedCount) / float64(max(1, len(s)+len(other)))
}
