package frame

import (
	"math"

	"example.com/fabialab/app/explain"
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// A layer shows about linksPerLayer links, within the limits for each unit.
	linksPerLayer   = 130
	minLinksPerUnit = 2
	maxLinksPerUnit = 14
	// minLinkRatio is the smallest fraction of a unit's strongest weight that is shown without inspecting it.
	minLinkRatio = 0.15
	// maxInspectedLinks keeps a large vocabulary from stalling the drawing.
	maxInspectedLinks = 1000
	// A table of at most maxNamedColumns has all its columns named, linked or not.
	maxNamedColumns = 60
)

// getWeightsInUse returns the generative weights of the unit at position, with 0 for those that are out of use.
func getWeightsInUse(s *player.State, layer, position int) []float32 {
	weights := s.Model.Weights(sbn.Unit{Layer: layer, ID: s.Model.IDs(layer)[position]})
	for i, probability := range s.Standing[layer-1][position] {
		if probability <= 0.5 {
			weights[i] = 0
		}
	}
	return weights
}

// selectLinks returns at most maxCount of the nonzero weights, by descending magnitude. getEnds names a weight's ends.
func selectLinks(weights []float32, maxCount int, getEnds func(position int) wire.Link) []wire.Link {
	var links []wire.Link
	for _, position := range explain.TopIndices(len(weights), maxCount, func(i int) float64 { return float64(weights[i] * weights[i]) }) {
		link := getEnds(position)
		link.Weight = float32(math.Round(100*zeroIfNotFinite(float64(weights[position]))) / 100)
		links = append(links, link)
	}
	return links
}

// selectDownwardLinks is selectLinks for the weights from unit to the layer below.
func selectDownwardLinks(model *sbn.Model, unit sbn.Unit, weights []float32, maxCount int) []wire.Link {
	idsBelow := model.IDs(unit.Layer - 1)
	return selectLinks(weights, maxCount, func(position int) wire.Link {
		if idsBelow == nil {
			return wire.Link{From: unit.ID, To: position}
		}
		return wire.Link{From: unit.ID, To: idsBelow[position]}
	})
}

// addLinks adds each unit's strongest links to its layer, and counts the weights in use.
func addLinks(d *draft, s *player.State) {
	for index := range s.Model.Depth() {
		layer := &d.Layers[index]
		linksPerUnit := min(max(linksPerLayer/len(layer.IDs), minLinksPerUnit), maxLinksPerUnit)
		for position, id := range layer.IDs {
			weights := getWeightsInUse(s, index+1, position)
			for _, weight := range weights {
				if weight != 0 {
					layer.Weights++
				}
			}
			links := selectDownwardLinks(s.Model, sbn.Unit{Layer: index + 1, ID: id}, weights, linksPerUnit)
			for _, link := range links {
				if link.Weight*link.Weight >= minLinkRatio*minLinkRatio*links[0].Weight*links[0].Weight {
					layer.Links = append(layer.Links, link)
				}
			}
		}
	}
	if len(d.Layers) > 0 {
		d.addColumnNames(d.Layers[0].Links...)
	}
	if d.Columns <= maxNamedColumns {
		for column := range d.Columns {
			d.addColumnNames(wire.Link{To: column})
		}
	}
}

// addInspectedLinks adds all of a unit's links to its inspection.
func addInspectedLinks(d *draft, s *player.State, inspection *wire.Inspection) {
	unit := sbn.Unit(inspection.Unit)
	position, _ := s.Model.Position(unit)
	outgoing := getWeightsInUse(s, unit.Layer, position)
	inspection.Below = selectDownwardLinks(s.Model, unit, outgoing, min(len(outgoing), maxInspectedLinks))
	if unit.Layer == 1 {
		d.addColumnNames(inspection.Below...)
	}
	idsAbove := s.Model.IDs(unit.Layer + 1)
	incoming := make([]float32, len(idsAbove))
	for i := range idsAbove {
		incoming[i] = getWeightsInUse(s, unit.Layer+1, i)[position]
	}
	inspection.Above = selectLinks(incoming, len(incoming), func(i int) wire.Link { return wire.Link{From: idsAbove[i], To: unit.ID} })
}

// addColumnNames adds the names of the columns at which links end, if the data is a table.
func (d *draft) addColumnNames(links ...wire.Link) {
	if d.Look != wire.Columns {
		return
	}
	if d.Names == nil {
		d.Names = map[int]string{}
	}
	for _, link := range links {
		d.Names[link.To] = d.getColumnNames()[link.To]
	}
}

// listColumnNames returns each column's field name, followed by its level where the field name does not imply it.
func listColumnNames(schema dataset.Schema) []string {
	names := make([]string, schema.Columns)
	meanings := schema.Meanings()
	for firstColumn, field := range schema.LearnedFields() {
		for column := firstColumn; column < firstColumn+field.Width(); column++ {
			names[column] = field.Name
			if level := meanings[column].High; field.Type != dataset.OrderedField && level != "yes" {
				names[column] += ": " + level
			}
		}
	}
	return names
}
