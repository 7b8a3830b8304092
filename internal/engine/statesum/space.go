package statesum

import (
	"strconv"
	"sync"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// MaxUnitCount is the most binary units in a Space.
const MaxUnitCount = 14

type spaceKind int

const (
	binaryUnits spaceKind = iota
	oneHotClasses
	fixedPoints
)

// A Space is a finite set of latent states, each a vector z of Dimension values. It is immutable.
type Space struct {
	Dimension, StateCount int

	kind spaceKind
	// states has a row for each state, with z as its features. It is the data of the layer above.
	states *Table
	// logPrior is ln p(s) where no layer lies above.
	logPrior kernel.Panel
	// Fixed points also have z² by block, and z state after state.
	squares []kernel.Panel
	points  []float32
}

func newSpace(kind spaceKind, schema dataset.Schema, stateCount int, coordinate func(state, axis int) float32) *Space {
	s := &Space{Dimension: schema.Columns, StateCount: stateCount, kind: kind}
	s.states = allocateTable(newLayout(schema, nil), stateCount)
	s.logPrior = make(kernel.Panel, kernel.Panels(stateCount))
	for state := range stateCount {
		for axis := range s.Dimension {
			s.states.features[state/kernel.Width][axis][state%kernel.Width] = coordinate(state, axis)
		}
	}
	return s
}

var unitSpaces = func() (spaces [MaxUnitCount + 1]func() *Space) {
	for unitCount := range spaces {
		spaces[unitCount] = sync.OnceValue(func() *Space {
			schema := dataset.Schema{Kind: dataset.Binary, Columns: unitCount}
			return newSpace(binaryUnits, schema, 1<<unitCount, func(state, unit int) float32 { return float32(state >> unit & 1) })
		})
	}
	return spaces
}()

// GetUnitSpace returns all states of unitCount binary units. Unit u is bit u of a state's index.
func GetUnitSpace(unitCount int) *Space { return unitSpaces[unitCount]() }

// NewClassSpace returns classCount one-hot states.
func NewClassSpace(classCount int) *Space {
	class := dataset.Field{Type: dataset.CategoryField}
	for level := range classCount {
		class.Categories = append(class.Categories, strconv.Itoa(level))
	}
	return newSpace(oneHotClasses, dataset.TableSchema(class), classCount, func(state, axis int) float32 {
		if state == axis {
			return 1
		}
		return 0
	})
}

// NewPointSpace returns a quadrature rule's points, each with its log-weight as ln p(s).
func NewPointSpace(points [][]float64, logWeights []float64) *Space {
	schema := dataset.Schema{Kind: dataset.Binary, Columns: len(points[0])}
	s := newSpace(fixedPoints, schema, len(points), func(state, axis int) float32 { return float32(points[state][axis]) })
	s.squares = allocateBlocks(len(s.logPrior), s.Dimension)
	for state, point := range points {
		kernel.Flatten(s.logPrior)[state] = float32(logWeights[state])
		for axis, z := range point {
			s.points = append(s.points, float32(z))
			s.squares[state/kernel.Width][axis][state%kernel.Width] = float32(z * z)
		}
	}
	return s
}

// States returns a table with a row of weight 0 for each state.
func (s *Space) States() *Table { return s.states }

// expand sets scores[s] to z(s)·projections.
func (s *Space) expand(scores, projections kernel.Panel) {
	switch s.kind {
	case binaryUnits:
		kernel.SumSubsets(scores, projections)
	case oneHotClasses:
		copy(scores, projections)
	case fixedPoints:
		clear(scores)
		kernel.AddProduct(scores, kernel.Coefficients{Values: s.points, OuterStride: s.Dimension, InnerStride: 1}, projections)
	}
}

// contract sets means to Σ posterior[s] z(s). It may overwrite posterior.
func (s *Space) contract(means, posterior kernel.Panel) {
	switch s.kind {
	case binaryUnits:
		kernel.FoldSubsets(means, posterior)
	case oneHotClasses:
		copy(means, posterior)
	case fixedPoints:
		clear(means)
		kernel.AddProduct(means, kernel.Coefficients{Values: s.points, OuterStride: 1, InnerStride: s.Dimension}, posterior)
	}
}

// getCenter returns the value of z at which the prior on a bias applies. For binary units that
// is ½, so that flipping a unit leaves the prior unchanged.
func (s *Space) getCenter() float64 {
	if s.kind == binaryUnits {
		return 0.5
	}
	return 0
}
