// Package tsne embeds a few hundred vectors in the plane by t-SNE (van der Maaten and Hinton 2008).
// It continues from its last embedding, so the points move smoothly while the vectors change.
package tsne

import (
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// neighborCount is the number of nearest neighbours that share a point's affinity equally.
	neighborCount = 12
	// Attraction is multiplied by earlyExaggeration while a new layout forms, and then by exaggeration, which keeps clusters apart.
	earlyExaggeration = 6
	exaggeration      = 1.5
	momentum          = 0.7
	// The iterations of an update lie in this range, in proportion to the neighbours that have changed.
	minIterations = 15
	maxIterations = 240
)

// A Point is a position in the plane.
type Point struct{ X, Y float64 }

// An Embedding holds a position for each vector. Its zero value is ready to use.
type Embedding struct {
	// Neighbors holds the indices of each vector's nearest neighbours, the nearest first.
	Neighbors [][]int
	positions []Point
}

// Update moves the points to fit vectors, which should describe the same items as before, and returns them scaled into the unit square.
func (e *Embedding) Update(vectors [][]float32) []Point {
	neighbors := make([][]int, len(vectors))
	distances := computeDistances(vectors)
	for i := range vectors {
		neighbors[i] = findNeighbors(distances[i], i)
	}
	changedFraction := 1.0
	if len(e.positions) == len(vectors) {
		changedFraction = measureChange(e.Neighbors, neighbors)
	} else {
		random := rand.New(rand.NewPCG(1, 1))
		e.positions = make([]Point, len(vectors))
		for i := range e.positions {
			e.positions[i] = Point{0.01 * random.NormFloat64(), 0.01 * random.NormFloat64()}
		}
	}
	e.Neighbors = neighbors
	if changedFraction > 0.7 {
		e.descend(maxIterations/3, earlyExaggeration)
	}
	if changedFraction > 0 {
		e.descend(max(minIterations, int(changedFraction*changedFraction*maxIterations)), exaggeration)
	}
	return scaleToUnitSquare(e.positions)
}

// SquaredDistance returns the squared Euclidean distance between two vectors of one length.
func SquaredDistance(a, b []float32) float32 {
	var sum float32
	for i, value := range a {
		difference := value - b[i]
		sum += difference * difference
	}
	return sum
}

// computeDistances breaks ties with fixed noise. Broken by index, they would draw equal vectors as a curve.
func computeDistances(vectors [][]float32) [][]float32 {
	const noiseScale = 1e-6
	random := rand.New(rand.NewPCG(2, 2))
	distances := make([][]float32, len(vectors))
	for i := range vectors {
		distances[i] = make([]float32, len(vectors))
		for j := range i {
			distances[i][j] = SquaredDistance(vectors[i], vectors[j]) + noiseScale*random.Float32()
			distances[j][i] = distances[i][j]
		}
	}
	return distances
}

// findNeighbors returns the indices of the smallest distances other than self.
func findNeighbors(distances []float32, self int) []int {
	nearest := make([]int, 0, neighborCount+1)
	for candidate := range distances {
		rank := len(nearest)
		for rank > 0 && distances[candidate] < distances[nearest[rank-1]] {
			rank--
		}
		if rank < neighborCount && candidate != self {
			nearest = slices.Insert(nearest, rank, candidate)
			nearest = nearest[:min(len(nearest), neighborCount)]
		}
	}
	return nearest
}

// measureChange returns the fraction of the current neighbours that are not among the previous ones.
func measureChange(previous, current [][]int) float64 {
	var changedCount, totalCount float64
	for i, neighbors := range current {
		for _, neighbor := range neighbors {
			totalCount++
			if !slices.Contains(previous[i], neighbor) {
				changedCount++
			}
		}
	}
	return changedCount / max(totalCount, 1)
}

// descend takes gradient steps on KL(P ‖ Q). With w_ij = 1 / (1 + |y_i − y_j|²) and Z = Σ w_ij,
// the gradient in y_i is 4 Σ_j (attraction × p_ij − w_ij / Z) w_ij (y_i − y_j).
func (e *Embedding) descend(iterationCount int, attraction float64) {
	count := float64(len(e.positions))
	// The rate n / attraction, for the gradient without its factor 4, is that of Belkina et al. (2019).
	rate := count / attraction
	velocities := make([]Point, len(e.positions))
	forces := make([]Point, len(e.positions))
	for range iterationCount {
		e.computeRepulsion(forces)
		for i, neighbors := range e.Neighbors {
			for _, j := range neighbors {
				dx := e.positions[i].X - e.positions[j].X
				dy := e.positions[i].Y - e.positions[j].Y
				strength := attraction / (2 * count * float64(len(neighbors))) / (1 + dx*dx + dy*dy)
				forces[i] = Point{forces[i].X - strength*dx, forces[i].Y - strength*dy}
				forces[j] = Point{forces[j].X + strength*dx, forces[j].Y + strength*dy}
			}
		}
		for i, force := range forces {
			velocities[i] = Point{momentum*velocities[i].X + rate*force.X, momentum*velocities[i].Y + rate*force.Y}
			e.positions[i].X += velocities[i].X
			e.positions[i].Y += velocities[i].Y
		}
	}
}

// computeRepulsion sets forces[i] to Σ_j w_ij² (y_i − y_j) / Z.
func (e *Embedding) computeRepulsion(forces []Point) {
	normalizer := 1e-12
	for i, position := range e.positions {
		var force Point
		earlier := forces[:i]
		for j, other := range e.positions[:i] {
			dx := position.X - other.X
			dy := position.Y - other.Y
			weight := 1 / (1 + dx*dx + dy*dy)
			normalizer += 2 * weight
			dx *= weight * weight
			dy *= weight * weight
			force.X += dx
			force.Y += dy
			earlier[j].X -= dx
			earlier[j].Y -= dy
		}
		forces[i] = force
	}
	for i, force := range forces {
		forces[i] = Point{force.X / normalizer, force.Y / normalizer}
	}
}

func scaleToUnitSquare(positions []Point) []Point {
	low := Point{math.Inf(1), math.Inf(1)}
	high := Point{math.Inf(-1), math.Inf(-1)}
	for _, position := range positions {
		low = Point{min(low.X, position.X), min(low.Y, position.Y)}
		high = Point{max(high.X, position.X), max(high.Y, position.Y)}
	}
	const margin = 1e-9
	scaled := make([]Point, len(positions))
	for i, position := range positions {
		scaled[i] = Point{(position.X - low.X + margin) / (high.X - low.X + 2*margin), (position.Y - low.Y + margin) / (high.Y - low.Y + 2*margin)}
	}
	return scaled
}
