package dataset

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"

	"example.com/fabialab/dataset/internal/order"
)

// Hash identifies the examples of a source and their order, in memory or on disk alike.
// Names, ids, labels, blank rows and the bins of measurements do not count.
func Hash(source Source) (string, error) {
	const batch = 256
	const keptBytes = 16
	schema := source.Describe()
	measured := make([][]float64, MaxColumns)
	if set, ok := source.(*Set); ok {
		set = set.WithoutBlanks()
		source = set
		for column, numbers := range set.Measurements {
			measured[column] = numbers
		}
	}
	sum := sha256.New()
	rows := make([]Row, batch)
	raw := binary.LittleEndian.AppendUint32([]byte(schema.Kind), uint32(schema.Columns))
	for position := 0; position < source.Len(); position += batch {
		rows = rows[:min(batch, source.Len()-position)]
		if err := source.Draw(rows, 0, int64(position)); err != nil {
			return "", err
		}
		for i, row := range rows {
			raw = binary.LittleEndian.AppendUint32(raw, uint32(len(row)))
			for _, cell := range row {
				if numbers := measured[cell.Column]; numbers != nil && cell.Value != Missing {
					raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(numbers[order.At(int64(position+i), len(numbers), 0)]))
				} else {
					raw = binary.LittleEndian.AppendUint32(raw, uint32(cell.Column)|uint32(cell.Value)<<16)
				}
			}
		}
		sum.Write(raw)
		raw = raw[:0]
	}
	return hex.EncodeToString(sum.Sum(nil)[:keptBytes]), nil
}
