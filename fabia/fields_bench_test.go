package fabia_test

import (
	"fmt"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/fabia"
)

// BenchmarkFields times runs on 50 fields of five levels, and on 250 binary columns. Eight units
// drive all three tables: a field's level is the number of its five columns that are on, at most 4.
func BenchmarkFields(b *testing.B) {
	const (
		count  = 50
		levels = 5
	)
	binary := generateData(b, dataset.SyntheticOptions{Layers: []int{8}, Visible: count * levels})
	for _, kind := range []dataset.FieldType{dataset.BinaryField, dataset.CategoryField, dataset.OrderedField} {
		data := binary
		if kind != dataset.BinaryField {
			var fields []dataset.Field
			for i := range count {
				fields = append(fields, dataset.Field{Name: fmt.Sprint(i), Type: kind, Categories: make([]string, levels)})
			}
			data = &dataset.Set{Schema: dataset.TableSchema(fields...)}
			for _, row := range binary.Rows {
				var on [count]uint16
				for _, cell := range row {
					on[cell.Column/levels]++
				}
				cells := make(dataset.Row, count)
				for i := range uint16(count) {
					cells[i] = (dataset.Cell{Column: i, Value: 1 + min(on[i], levels-1)})
					if kind == dataset.CategoryField {
						cells[i] = dataset.Cell{Column: levels*i + min(on[i], levels-1), Value: dataset.On}
					}
				}
				data.Rows = append(data.Rows, cells)
			}
		}
		for _, run := range []struct {
			name string
			fabia.Options
		}{
			{"default", fabia.Options{}},
			{"from-200", fabia.Options{Layers: []int{200, 200, 200}}},
			{"fixed-100", fabia.Options{Layers: []int{100}, Shrinkage: fabia.Off}},
			{"fixed-8", fabia.Options{Layers: []int{8}, Shrinkage: fabia.Off}},
			{"nvil-100", fabia.Options{Layers: []int{100}, Method: fabia.NVIL}},
		} {
			b.Run(run.name+"/"+string(kind), func(b *testing.B) {
				run.Steps = 1000
				for b.Loop() {
					trainer := runTraining(b, data, run.Options)
					b.ReportMetric(trainer.Elapsed().Seconds()*1000/float64(trainer.StepsDone()), "ms/step")
				}
			})
		}
	}
}
