package state

import (
	"slices"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
)

// Groups of option names.
var (
	// runOptions are the fields of a run.Config.
	runOptions     = link.ListNames(new(run.Config).Table(run.BrowserLimits))
	readingOptions = link.ListNames(new(run.Config).ReadingTable())
	// dataOptions select the examples and their split.
	dataOptions = append([]string{"data", "split"}, readingOptions...)
	// resultOptions are all that decide an experiment's results.
	resultOptions = append([]string{"model", "race", "sweep", "sizes", "folds", "repeats", "references", "secret"}, runOptions...)
	// presentationOptions outlast a lesson's experiments.
	presentationOptions = []string{"theme", "hide", "lock", "unlock", "lesson"}
	// studentOptions carry over from one experiment to the next.
	studentOptions = []string{"seed", "hide", "lock", "unlock"}
	explainOptions = link.ListNames(new(link.Explain).Table())
	// viewOptions change only what is displayed, so lock=all leaves them unlocked.
	viewOptions = append([]string{"inspect", "guess", "lesson", "theme", "axis", "speed", "temperature"}, explainOptions[1:]...)
	allOptions  = link.ListNames(new(link.Link).Table())
)

// dependents lists the options that a new value of another option resets. The invalidated ones would be wrong,
// and are always reset. The outdated ones only suited the old value: a control resets them, a script does not.
var dependents = map[string]struct{ invalidated, outdated []string }{
	"data": {
		invalidated: slices.Concat([]string{"model", "guess"}, readingOptions, explainOptions[1:]),
		outdated:    []string{"classes", "limit", "split", "layers", "steps", "truth", "secret", "sizes", "inspect", "draw", "temperature"},
	},
	"layers": {invalidated: []string{"model"}, outdated: []string{"inspect", "clamp"}},
	"model":  {outdated: []string{"inspect", "clamp"}},
	"seed":   {invalidated: []string{"guess"}},
	"truth":  {outdated: []string{"secret", "guess"}},
	"secret": {outdated: []string{"truth", "guess"}},
	"sweep":  {outdated: []string{"sizes", "changes"}},
	"race":   {outdated: []string{"changes", "inspect"}},
}

// listDependents returns the options to reset when the option name changes.
func listDependents(name string, by source) []string {
	d := dependents[name]
	if by == fromScript {
		return d.invalidated
	}
	names := slices.Concat(d.invalidated, d.outdated)
	if slices.Contains(runOptions, name) {
		names = append(names, "changes") // the control starts another run
	}
	return names
}
