package state

import (
	"fmt"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
)

var (
	againstNVIL  = mustParsePatch("race=method:nvil")
	againstFABIA = mustParsePatch("race=method:fabia")
	racePresets  = []preset{
		{"nvil", "against NVIL", againstNVIL},
		{"paper", "against the 2017 paper", mustParsePatch("race=method:fabia-2017")},
		{"no-shrinkage", "against no shrinkage", mustParsePatch("race=shrinkage:0")},
		{"start", "start 200 against 500", mustParsePatch("race=layers:500&layers=200")},
	}
)

// isSameTraining reports whether a and b differ only in options that their method ignores.
func isSameTraining(a, b run.Config) bool {
	return clearIgnoredOptions(a).Equal(clearIgnoredOptions(b))
}

func clearIgnoredOptions(config run.Config) run.Config {
	if !config.Method.Prunes() {
		config.Shrinkage = 0
	}
	if !canGrow(config) {
		config.Grow = false
	}
	return config
}

func canGrow(config run.Config) bool { return config.Method == fabia.FABIA && config.Shrinkage > 0 }

// getDefaultRival returns a rival that differs from config.
func getDefaultRival(config run.Config) link.Rival {
	if config.Method == fabia.NVIL {
		return link.Default().With(againstFABIA).Race
	}
	return link.Default().With(againstNVIL).Race
}

// getContrastPatch returns the options that make the main run differ from a preset's rival, if the two are the same.
func getContrastPatch(l link.Link) link.Patch {
	if !isSameTraining(l.Config, l.Race.Apply(l.Config)) {
		return link.Patch{}
	}
	return link.Default().Pick("method", "shrinkage", "rate")
}

// swapWithRival extends patch if it gives the main run the value that distinguishes the rival. The two runs then
// exchange all of the race's options, so that each method keeps its own rate and a second swap undoes the first.
func (t *transition) swapWithRival(patch link.Patch) link.Patch {
	if t.Race.IsZero() || patch.Has("race") {
		return patch
	}
	names := t.Race.Names()
	swapped := t.Link
	swapped.Config = t.Race.Apply(t.Config)
	swapped.Race = link.NewRival(t.Config, names...)
	requested := patch.Only(names[0])
	changesMain := len(t.Diff(t.With(requested))) > 0
	equalsRival := len(swapped.Diff(swapped.With(requested))) == 0
	if !changesMain || !equalsRival {
		return patch
	}
	// The rival's other values last only as long as the race.
	t.modeOverrides = t.Pick(names[1:]...).Merge(t.modeOverrides)
	return swapped.Pick(names...).Merge(swapped.Pick("race")).Merge(patch)
}

// nameRivals labels the two runs of a race by the first of its options in which they differ.
func nameRivals(main, rival run.Config, optionNames []string) (mainName, rivalName string) {
	for _, optionName := range optionNames {
		mainName = nameRun(main, optionName)
		rivalName = nameRun(rival, optionName)
		if mainName != rivalName {
			break
		}
	}
	if main.Method == fabia.FABIA && rival.Method == fabia.FABIA2017 {
		mainName = variantName
	}
	if rival.Method == fabia.FABIA && main.Method == fabia.FABIA2017 {
		rivalName = variantName
	}
	return mainName, rivalName
}

// variantName names fabia.FABIA beside the paper's method.
const variantName = "FABIA (our variant)"

func nameRun(config run.Config, optionName string) string {
	switch {
	case optionName == "method" || optionName == "shrinkage" && config.Shrinkage == 1:
		return config.MethodName()
	case optionName == "shrinkage" && config.Shrinkage == 0:
		return "No shrinkage"
	case optionName == "layers" && config.Layers != nil && config.Shrinkage == 0:
		return prose.FormatWidths(config.Layers) + " units"
	}
	o, _ := config.Table(run.BrowserLimits).Find(optionName)
	if optionName == "layers" {
		return "Start " + o.String()
	}
	return fmt.Sprintf("%s, %s %s", config.MethodName(), optionName, o.String())
}
