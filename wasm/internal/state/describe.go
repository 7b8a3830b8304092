package state

import (
	"slices"
	"strings"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
	"example.com/fabialab/wasm/internal/wire"
)

// The options in the settings dialog, around those of the data set and the mode.
var (
	trainingOptions  = []string{"layers", "limit", "method", "shrinkage", "grow", "rate", "steps", "batch", "prior", "binarize", "seed", "split"}
	syntheticOptions = []string{"truth", "visible", "weights", "priors"}
	displayOptions   = []string{"speed", "axis", "theme"}
)

// customPreset is the ID under which a race that matches no preset is listed.
const customPreset = "custom"

// Describe formats the state for the page. This is where options become text.
func (s State) Describe() wire.PageState {
	table := s.getTable()
	home := s.Home()
	own := s.With(s.lessonOverrides)
	ownSeed, _ := own.Table().Find("seed")
	shared := s
	shared.Seed = s.ResolveSeed()
	page := wire.PageState{
		Address:       s.formatAddress(table),
		SharedAddress: shared.formatAddress(shared.getTable()),
		Seed:          shared.Seed,
		OwnSeed:       ownSeed.String(),
		NeedsStudent:  s.NeedsStudent(),
		Query:         table.Query(),
		Values:        table.Values(),
		Mode:          string(s.Mode()),
		Panels:        s.listPanels(),
		Settings:      s.listSettings(table),
		Restrictions:  s.listRestrictions(),
		Hideable:      slices.Concat(link.Panels, toolbarControls),
		Lockable:      toolbarControls,
		Files:         s.Files,
		Home:          wire.Home{Values: home.Table().Omit("modelhash").Values(), Files: home.ListRuns()[0].Files},
	}
	for _, spec := range s.ListRuns() {
		page.Runs = append(page.Runs, wire.RunInfo{Name: spec.Name, Query: spec.Config.Query(), Files: spec.Files})
	}
	page.Presets, page.Preset = s.listPresets()
	return page
}

// getTable returns the options with the site's defaults, so that its query holds only what differs from those.
func (s State) getTable() option.Table {
	table := s.Table()
	for i, o := range s.defaults.Table() {
		table[i].Default = o.String()
	}
	return table
}

// formatAddress puts the options that may contain the visitor's column names or labels in the fragment,
// which a browser sends to no host.
func (s State) formatAddress(table option.Table) string {
	changesClasses := slices.ContainsFunc(s.Changes, func(c run.Change) bool { return c.Option == run.ClassesOption })
	var query, fragment option.Table
	for _, o := range table {
		hasLabels := o.Name == "classes" || o.Name == "changes" && changesClasses
		if slices.Contains(readingOptions, o.Name) || o.Name == "modelhash" || s.Data == run.OwnData && hasLabels {
			fragment = append(fragment, o)
		} else {
			query = append(query, o)
		}
	}
	return strings.TrimSuffix("?"+query.Query(), "?") + strings.TrimSuffix("#"+fragment.Query(), "#")
}

func (s State) listPanels() map[string]bool {
	isShown := map[string]bool{
		"secret":        s.IsGuessing(),
		"revealed":      !s.IsGuessing(),
		"over-widths":   s.Sweep == run.SweepWidths,
		"over-examples": s.Sweep == run.SweepExamples,
	}
	currentPanels := findMode(s.Link).panels
	for _, m := range modes {
		for _, panel := range m.panels {
			isShown[panel] = slices.Contains(currentPanels, panel)
		}
	}
	for _, panel := range s.Hide {
		if slices.Contains(link.Panels, panel) {
			isShown[panel] = false
			isShown["race-"+panel] = false
		}
	}
	// Hiding the curves hides every chart of the run.
	isShown["earnings"] = isShown["earnings"] && isShown["curves"]
	return isShown
}

func (s State) listSettings(table option.Table) []wire.Setting {
	var dataSetOptions []string
	if s.Data == run.SyntheticData {
		dataSetOptions = syntheticOptions
	}
	var settings []wire.Setting
	for _, name := range slices.Concat(trainingOptions, dataSetOptions, findMode(s.Link).dialogOptions, displayOptions) {
		o, _ := table.Find(name)
		settings = append(settings, wire.Setting{Name: name, Help: o.Help, Range: o.Range, Choices: o.Choices})
	}
	return settings
}

// listPresets returns the mode's presets and, in a race, the ID of the one in use.
func (s State) listPresets() (presets []wire.Preset, selectedID string) {
	for _, p := range findMode(s.Link).presets {
		presets = append(presets, wire.Preset{ID: p.id, Title: p.title})
		if p.patch.Has("race") && len(s.Diff(s.With(p.patch))) == 0 {
			selectedID = p.id
		}
	}
	if s.Mode() == Race && selectedID == "" {
		selectedID = customPreset
		presets = append(presets, wire.Preset{ID: customPreset, Title: "against " + s.ListRuns()[1].Name})
	}
	return presets, selectedID
}
