package frame

import (
	"slices"

	"example.com/fabialab/app/link"
	"example.com/fabialab/dataset"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

// The number of samples in a frame.
const (
	SampledPictureCount = 32
	SampledRowCount     = 10
)

const (
	maxSampledFields = 40
	// pictureTemperature is the default for pictures. Other data is sampled exactly.
	pictureTemperature = 0.2
)

// addSamples adds ancestral samples, with the units in d.Forced clamped.
func addSamples(d *draft, in Input) {
	clamped := map[sbn.Unit]bool{}
	for _, force := range d.Forced {
		clamped[sbn.Unit(force.Unit)] = force.On
	}
	count := SampledRowCount
	if d.Look == wire.Pictures {
		count = SampledPictureCount
	}
	d.Temperature = selectTemperature(d, in.Settings.Temperature)
	schema := d.model.Schema
	if d.Look == wire.Columns {
		d.Table = [][]string{dataset.ShortNames(truncateFields(schema.Header()))}
	}
	samples, _ := d.model.SampleAt(d.Temperature, count, in.State.Run.Seed+in.Focus.NoiseOffset, clamped) // the arguments are valid
	for _, sample := range samples {
		if d.Look == wire.Columns {
			d.Table = append(d.Table, truncateFields(schema.Record(sample.Example)))
			d.addRows(wire.Samples, sample.Example) // a race has no room for the table
		} else {
			d.addMeans(wire.Samples, sample.Visible)
		}
	}
}

func selectTemperature(d *draft, requested float64) float64 {
	// The top layer is always drawn exactly, so the temperature has no effect on a single layer.
	d.HasTemperature = d.model.Depth() > 1
	switch {
	case !d.HasTemperature:
		return 1
	case requested != link.AutoTemperature:
		return requested
	case d.Look == wire.Pictures:
		return pictureTemperature
	}
	return 1
}

func truncateFields(cells []string) []string {
	return slices.Clone(cells[:min(len(cells), maxSampledFields)])
}

// listPresent returns the entries of forced whose units model has.
func listPresent(forced []wire.Force, model *sbn.Model) (present []wire.Force) {
	for _, force := range forced {
		if _, exists := model.Position(sbn.Unit(force.Unit)); exists {
			present = append(present, force)
		}
	}
	return present
}
