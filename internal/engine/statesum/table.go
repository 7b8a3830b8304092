package statesum

import (
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine"
	"example.com/fabialab/internal/engine/kernel"
)

// A Table is distinct data rows with weights, in blocks of kernel.Width rows. It is immutable.
type Table struct {
	*layout
	// DistinctCount is the number of distinct rows, and RowIndices maps each input row to one.
	DistinctCount int
	RowIndices    []int32
	// features and exposures hold one panel a block, and weights one strip a block.
	features, exposures []kernel.Panel
	weights             kernel.Panel
}

// NewTable merges identical rows. The rows must be valid for the schema. Grey values are drawn.
func NewTable(schema dataset.Schema, rows []dataset.Row) *Table {
	distinct, indices := deduplicate(engine.Binarize(schema, rows))
	hasMissing := make([]bool, schema.Columns)
	for _, row := range distinct {
		for _, cell := range row {
			if cell.Value == dataset.Missing {
				hasMissing[cell.Column] = true
			}
		}
	}
	t := allocateTable(newLayout(schema, hasMissing), len(distinct))
	t.RowIndices = indices
	weights := kernel.Flatten(t.weights)
	for _, index := range indices {
		weights[index]++
	}
	ordered := t.indexOrderedSegments()
	for index, row := range distinct {
		t.setRow(index, row, schema.Kind, ordered)
	}
	return t
}

func deduplicate(rows []dataset.Row) (distinct []dataset.Row, indices []int32) {
	indices = make([]int32, len(rows))
	indexByKey := map[uint64]int32{}
	for i, row := range rows {
		key := engine.ContentKey(row)
		index, found := indexByKey[key]
		for found && !slices.Equal(distinct[index], row) { // linear probing on a collision
			key++
			index, found = indexByKey[key]
		}
		if !found {
			index = int32(len(distinct))
			indexByKey[key] = index
			distinct = append(distinct, row)
		}
		indices[i] = index
	}
	return distinct, indices
}

// allocateTable returns a table whose features and weights are 0, and whose exposures are 1.
func allocateTable(l *layout, rowCount int) *Table {
	blockCount := kernel.Panels(rowCount)
	t := &Table{layout: l, DistinctCount: rowCount, weights: make(kernel.Panel, blockCount)}
	t.features = allocateBlocks(blockCount, l.featureCount)
	t.exposures = allocateBlocks(blockCount, l.exposureCount)
	t.clearRows()
	return t
}

func (t *Table) clearRows() {
	for block, exposures := range t.exposures {
		clear(t.features[block])
		for exposure := range exposures {
			exposures[exposure] = kernel.Ones
		}
	}
}

func allocateBlocks(blockCount, stripCount int) []kernel.Panel {
	strips := make(kernel.Panel, blockCount*stripCount)
	blocks := make([]kernel.Panel, blockCount)
	for block := range blocks {
		blocks[block] = strips[block*stripCount:][:stripCount]
	}
	return blocks
}

func (t *Table) setRow(index int, row dataset.Row, kind dataset.Kind, ordered []*segment) {
	if kind == dataset.Counts {
		t.setDocument(index, row)
		return
	}
	features := t.features[index/kernel.Width]
	lane := index % kernel.Width
	for _, cell := range row {
		switch field := ordered[cell.Column]; {
		case cell.Value == dataset.Missing:
			t.exposures[index/kernel.Width][t.exposureIndices[cell.Column]][lane] = 0
		case field != nil:
			features[cell.Column][lane] = field.scores[cell.Value-1]
			features[field.first+int(cell.Value)-1][lane] = 1
		default:
			features[cell.Column][lane] = 1
		}
	}
}

func (t *Table) setDocument(index int, row dataset.Row) {
	var length float32
	for _, cell := range row {
		t.features[index/kernel.Width][cell.Column][index%kernel.Width] = float32(cell.Value)
		length += float32(cell.Value)
	}
	t.exposures[index/kernel.Width][1][index%kernel.Width] = length
}

// Weights returns each distinct row's weight. Do not change them.
func (t *Table) Weights() []float32 { return kernel.Flatten(t.weights)[:t.DistinctCount] }

// WithWeights returns a table of the same rows with other weights, one a distinct row.
func (t *Table) WithWeights(weights []float32) *Table {
	weighted := *t
	weighted.weights = make(kernel.Panel, len(t.weights))
	copy(kernel.Flatten(weighted.weights), weights[:t.DistinctCount])
	return &weighted
}

// SumWeights returns the number of rows that the table stands for.
func (t *Table) SumWeights() float64 {
	var sum float64
	for _, weight := range t.Weights() {
		sum += float64(weight)
	}
	return sum
}

// ComputeResiduals returns a distinct row's features, less the given means times the row's exposures.
func (t *Table) ComputeResiduals(row int, means []float32) []float32 {
	block := row / kernel.Width
	lane := row % kernel.Width
	residuals := make([]float32, t.featureCount)
	for feature, exposure := range t.exposureIndices {
		residuals[feature] = t.features[block][feature][lane] - t.exposures[block][exposure][lane]*means[feature]
	}
	return residuals
}

// ColumnCount returns the number of the schema's columns.
func (t *Table) ColumnCount() int { return t.columnCount }

// FeatureCount returns the number of columns plus the number of ordered levels.
func (t *Table) FeatureCount() int { return t.featureCount }

// CountFreeBiases returns the number of free parameters of independent fields.
func (t *Table) CountFreeBiases() int {
	count := 0
	for _, s := range t.segments {
		count += s.count
		if s.isSoftmax {
			count--
		}
	}
	return count
}

// CountFreeWeights returns the number of free weights of one unit or trait.
func (t *Table) CountFreeWeights() int {
	count := t.columnCount
	for _, s := range t.segments {
		if s.isSoftmax && s.scores == nil {
			count--
		}
	}
	return count
}
