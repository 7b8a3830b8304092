package tsne

import (
	"math"
	"math/rand/v2"
	"testing"
)

const clusterCount = 5

// generateClusters returns vectors in which item i belongs to cluster i % clusterCount.
func generateClusters(count int, random *rand.Rand) [][]float32 {
	vectors := make([][]float32, count)
	for i := range vectors {
		for range 20 {
			vectors[i] = append(vectors[i], float32(0.15*random.NormFloat64()))
		}
		vectors[i][i%clusterCount]++
	}
	return vectors
}

func measureDistance(a, b Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

func TestClustersSeparateAndThenMoveSmoothly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	vectors := generateClusters(200, random)
	var embedding Embedding
	before := embedding.Update(vectors)
	for i, point := range before {
		nearest := (i + 1) % len(before)
		for j, other := range before {
			if j != i && measureDistance(point, other) < measureDistance(point, before[nearest]) {
				nearest = j
			}
		}
		if nearest%clusterCount != i%clusterCount {
			t.Errorf("point %d is nearest to point %d of another cluster", i, nearest)
		}
	}
	for _, vector := range vectors {
		vector[random.IntN(len(vector))] += 0.05
	}
	for i, point := range embedding.Update(vectors) {
		if measureDistance(point, before[i]) > 0.1 {
			t.Errorf("point %d jumped from %v to %v", i, before[i], point)
		}
	}
}

func TestDegenerateInputsStayInTheUnitSquare(t *testing.T) {
	for _, vectors := range [][][]float32{nil, {{1}}, {{1}, {1}, {1}}, make([][]float32, 50)} {
		for _, point := range new(Embedding).Update(vectors) {
			if !(point.X >= 0 && point.X <= 1 && point.Y >= 0 && point.Y <= 1) {
				t.Errorf("%d vectors give the point %v", len(vectors), point)
			}
		}
	}
}

func TestEqualVectorsAreNotOrderedByIndex(t *testing.T) {
	points := new(Embedding).Update(make([][]float32, 200))
	meanStep := 0.0
	for i := 1; i < len(points); i++ {
		meanStep += measureDistance(points[i-1], points[i]) / float64(len(points))
	}
	if meanStep < 0.1 {
		t.Errorf("consecutive points are %.3f apart on average", meanStep)
	}
}
