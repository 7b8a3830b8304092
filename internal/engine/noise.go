package engine

import (
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/engine/kernel"
)

// A row's key has two halves: the lower samples its states, and the upper the flips to evaluate.

func stateKey(layer, id int) uint32 { return uint32(Mix(uint64(layer)<<32, uint64(id))) }

func flipKey(layer, index int) uint32 {
	return uint32(Mix((uint64(layer-1)<<32+uint64(index/kernel.Width))<<8, uint64(index%kernel.Width)))
}

// StateNoise returns the number that a unit's probability must exceed to switch it on in a row.
func StateNoise(key uint64, layer, id int) float32 {
	return kernel.Uniform(uint32(key), stateKey(layer, id))
}

// FlipNoise returns the number that 4q(1 − q) must exceed for a unit's flip to be evaluated in a row.
func FlipNoise(key uint64, layer, index int) float32 {
	return kernel.Uniform(uint32(key>>32), flipKey(layer, index))
}

// ContentKey returns a key that depends only on an example's cells, not on its index.
func ContentKey(example dataset.Row) uint64 {
	var key uint64
	for _, cell := range example {
		key = key*31 + uint64(cell.Column)<<16 + uint64(cell.Value)
	}
	return Mix(key, 0)
}

// BinarizeRepeats returns the rows with each duplicate's grey values binarised independently.
// ContentKey alone would give all duplicates of a row the same sample.
func BinarizeRepeats(schema dataset.Schema, rows []dataset.Row) []dataset.Row {
	if schema.Kind != dataset.Binary {
		return rows
	}
	levels := map[uint16]bool{}
	for _, group := range schema.Groups() {
		levels[uint16(group.Column)] = true
	}
	isGrey := func(cell dataset.Cell) bool { return cell.Value < dataset.On && !levels[cell.Column] }
	result := slices.Clone(rows)
	seen := map[uint64]uint64{}
	for i, row := range rows {
		if !slices.ContainsFunc(row, isGrey) {
			continue
		}
		key := ContentKey(row)
		seen[key]++
		if seen[key] == 1 {
			continue
		}
		noise := Mix(key, seen[key])
		result[i] = nil
		for _, cell := range row {
			if !isGrey(cell) {
				result[i] = append(result[i], cell)
			} else if drawCell(cell, &noise) == 1 {
				result[i] = append(result[i], dataset.Cell{Column: cell.Column, Value: dataset.On})
			}
		}
	}
	return result
}

// Binarize returns the rows with every grey value drawn, exactly as an evaluation draws it.
func Binarize(schema dataset.Schema, rows []dataset.Row) []dataset.Row {
	if schema.Kind != dataset.Binary {
		return rows
	}
	isGrouped := make([]bool, schema.Columns)
	groups := schema.Groups()
	for _, group := range groups {
		isGrouped[group.Column] = true
	}
	isGrey := func(cell dataset.Cell) bool { return cell.Value < dataset.On && !isGrouped[cell.Column] }
	result := BinarizeRepeats(schema, rows)
	for i, row := range result {
		if !slices.ContainsFunc(row, isGrey) {
			continue
		}
		noise := ContentKey(row)
		result[i] = make(dataset.Row, 0, len(row))
		for _, cell := range row {
			if !isGrey(cell) {
				result[i] = append(result[i], cell)
				if len(groups) == 0 {
					nextRandom(&noise) // the Bernoulli likelihood consumes noise for every cell
				}
			} else if drawCell(cell, &noise) == 1 {
				result[i] = append(result[i], dataset.Cell{Column: cell.Column, Value: dataset.On})
			}
		}
	}
	return result
}
