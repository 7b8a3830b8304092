package state

import (
	"fmt"
	"slices"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
)

// A Mode is one of the page's experiments. It is a function of the options, so every mode has an address.
type Mode string

// The modes.
const (
	Watch   Mode = "watch"
	Explain Mode = "explain"
	Race    Mode = "race"
	Sweep   Mode = "sweep"
	Trust   Mode = "trust"
	Truth   Mode = "truth"
	Draw    Mode = "draw"
)

type mode struct {
	name Mode
	// isActive is tried in the order of modes, and the first match wins.
	isActive func(link.Link) bool
	// options are reset on leaving the mode. The settings dialog offers dialogOptions.
	options, dialogOptions []string
	// entry is what the mode's button sets. pictureEntry adds to it on the shipped pictures, unless a model is open.
	entry, pictureEntry link.Patch
	presets             []preset
	// startsFromDefaults replaces the visitor's run options, except for the seed.
	startsFromDefaults bool
	panels             []string
}

// A preset is a ready-made variant of a mode.
type preset struct {
	id, title string
	patch     link.Patch
}

var modes = []mode{
	{
		name:          Race,
		isActive:      func(l link.Link) bool { return !l.Race.IsZero() },
		options:       []string{"race", "axis"},
		dialogOptions: []string{"race"},
		entry:         againstNVIL,
		presets:       racePresets,
		panels:        []string{"network", "race", "race-samples", "curves"},
	},
	{
		name:          Sweep,
		isActive:      func(l link.Link) bool { return l.Sweep != run.NoSweep },
		options:       []string{"sweep", "sizes", "folds", "repeats"},
		dialogOptions: []string{"sizes", "folds", "repeats"},
		entry:         mustParsePatch("sweep=widths"),
		pictureEntry:  mustParsePatch("layers=100&limit=1000&steps=1000&folds=3&repeats=2"), // a sweep trains many networks
		presets:       []preset{{"tiny", "Tiny network", mustParsePatch("data=synthetic&truth=2&visible=8&layers=4&limit=300&steps=1000")}},
		panels:        []string{"network", "sweep", "sweep-charts"},
	},
	{
		name:          Trust,
		isActive:      func(l link.Link) bool { return l.Repeats > 0 },
		options:       []string{"repeats", "heatmap"},
		dialogOptions: []string{"repeats"},
		entry:         mustParsePatch("repeats=10"),
		panels:        []string{"network", "repeats", "heatmap"},
	},
	{
		name:     Explain,
		isActive: func(l link.Link) bool { return l.Explain.View != "" },
		options:  explainOptions,
		entry:    mustParsePatch("explain=posterior"),
		panels:   []string{"explain"},
	},
	{
		name:     Draw,
		isActive: func(l link.Link) bool { return l.Draw },
		options:  []string{"draw"},
		entry:    mustParsePatch("draw=1"),
		panels:   []string{"network", "draw", "curves"},
	},
	{
		name:               Truth,
		isActive:           func(l link.Link) bool { return l.Data == run.ShapesData },
		options:            []string{"secret", "guess"},
		entry:              mustParsePatch("data=shapes&secret=1"),
		startsFromDefaults: true,
		panels:             []string{"network", "truth", "curves"},
	},
	{
		name:     Watch,
		isActive: func(link.Link) bool { return true },
		panels:   []string{"network", "samples", "earnings", "curves"},
	},
}

// Mode returns the mode that the options select.
func (s State) Mode() Mode { return findMode(s.Link).name }

func findMode(l link.Link) mode {
	return modes[slices.IndexFunc(modes, func(m mode) bool { return m.isActive(l) })]
}

// getEntryPatch returns the options that entering m from current sets. presetID may be empty.
func (m mode) getEntryPatch(current link.Link, presetID string) (link.Patch, error) {
	patch := m.entry
	if (current.Data == "mnist" || current.Data == "fashion") && current.Model == link.NoModel {
		patch = patch.Merge(m.pictureEntry)
	}
	if presetID == "" {
		return patch, nil
	}
	index := slices.IndexFunc(m.presets, func(p preset) bool { return p.id == presetID })
	if index < 0 {
		return link.Patch{}, fmt.Errorf("the mode %s has no preset %.40q", m.name, presetID)
	}
	patch = patch.Merge(m.presets[index].patch)
	if m.name == Race {
		patch = patch.Merge(getContrastPatch(current.With(patch)))
	}
	return patch, nil
}

// mustParsePatch parses a constant.
func mustParsePatch(query string) link.Patch {
	patch, err := link.ParsePatch(query)
	if err != nil {
		panic(err)
	}
	return patch
}
