// Package state is the page's reducer. A State holds the address and what the visitor gets back on leaving a mode
// or a lesson, and Reduce returns the State that an Action leads to. It opens no file and trains nothing.
package state

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
	"example.com/fabialab/wasm/internal/wire"
)

// A State is an immutable value, so a refused action has no effect.
type State struct {
	link.Link
	// Files names the files that the visitor has dropped.
	Files wire.Files

	// defaults is the link of an address without parameters. A pack sets its own.
	defaults link.Link
	// modeOverrides holds the visitor's values of the options that the current mode has set.
	modeOverrides link.Patch
	// lessonOverrides holds the student's values of the studentOptions that the current experiment has set.
	lessonOverrides link.Patch
	// beforeLesson is the state that a lesson's first experiment interrupted, or nil.
	beforeLesson *State
	// droppedData holds the dataOptions with which Files.Data was opened.
	droppedData link.Patch
	// droppedModelHash identifies the contents of Files.Model.
	droppedModelHash string
	// studentSeed replaces link.StudentSeed. It is nil until the student has given a name.
	studentSeed *uint64
}

// New returns the state of an address without parameters, on a site with the given defaults.
func New(defaults link.Link) State {
	return State{Link: defaults, defaults: defaults}
}

// Reduce returns the state that action leads to. step is the step on screen.
func (s State) Reduce(action Action, step int) (State, error) {
	t := &transition{State: s, previous: s, step: step}
	if err := action.apply(t); err != nil {
		return s, err
	}
	t.enforceRules()
	if err := t.Validate(); err != nil {
		return s, err
	}
	if enter, isEnter := action.(EnterMode); isEnter && t.Mode() != enter.Mode {
		return s, errors.New("that experiment needs a setting which is locked in this exercise")
	}
	return t.State, nil
}

// Home returns the visitor's own state: the one before a lesson's first experiment, if one is on screen.
func (s State) Home() State {
	if s.beforeLesson == nil {
		return s
	}
	home := *s.beforeLesson
	home.studentSeed = s.studentSeed
	home.Link = home.With(s.Pick(presentationOptions...)).With(s.lessonOverrides.Only(presentationOptions...))
	return home
}

// IsInExperiment reports whether a lesson's experiment has replaced the visitor's own run.
func (s State) IsInExperiment() bool { return s.beforeLesson != nil }

// HasPackFiles reports whether the site has the pack's data and model, if the address names them.
func (s State) HasPackFiles() bool {
	lacksData := s.Data == run.PackData && s.defaults.Data != run.PackData
	lacksModel := s.Model == link.PackModel && s.defaults.Model != link.PackModel
	return !lacksData && !lacksModel
}

// AwaitsGuess reports whether a secret number of shapes has yet to be guessed.
func (s State) AwaitsGuess() bool { return s.Mode() == Truth && s.IsGuessing() }

// NeedsStudent reports whether the seed is the student's, who has yet to give a name.
func (s State) NeedsStudent() bool { return s.Seed == link.StudentSeed && s.studentSeed == nil }

// ResolveSeed returns the seed as a number. Until a student has given a name, theirs is the default one.
func (s State) ResolveSeed() uint64 {
	switch {
	case s.Seed != link.StudentSeed:
		return s.Seed
	case s.studentSeed != nil:
		return *s.studentSeed
	}
	return link.Default().Seed
}

// CheckFiles returns an error if the address names a file that the visitor has not dropped.
func (s State) CheckFiles() error {
	switch {
	case s.Data == run.OwnData && s.Files.Data == "":
		return errors.New("this link is for data of your own: drop the file on the page")
	case s.Model == link.OwnModel && s.Files.Model == "":
		return errors.New("this link is for a model of your own: drop the file on the page")
	}
	return nil
}

// ShouldPlay reports whether a run that action has just opened starts by itself.
// wasPaused is whether the run that it replaces was paused.
func (s State) ShouldPlay(action Action, wasPaused bool) bool {
	if s.NeedsStudent() {
		return false
	}
	if restart, isRestart := action.(Restart); isRestart {
		return restart.Play
	}
	if s.AwaitsGuess() {
		return false
	}
	switch action := action.(type) {
	case UndoChanges:
		return false
	case Open:
		return s.Autoplay
	case StartExperiment:
		return action.StepAfter == nil && link.Default().With(action.Patch).Autoplay
	case OpenFiles:
		wasPaused = false
	}
	return s.Autoplay && !wasPaused && s.Model == link.NoModel
}

// FindLiveChange returns the change that action asks of the run in progress, if it can be applied in mid-run.
// The change's Step is left unset.
func (s State) FindLiveChange(action Action) (run.Change, bool) {
	choose, isChoose := action.(Choose)
	if !isChoose || len(choose.Patch.Names()) != 1 || s.Mode() == Race || s.Mode() == Sweep {
		return run.Change{}, false
	}
	change := run.Change{Option: choose.Patch.Names()[0]}
	requested := s.With(choose.Patch)
	switch change.Option {
	case run.ShrinkageOption:
		change.Value = requested.Shrinkage
	case run.RateOption:
		change.Value = requested.Rate
	case run.LimitOption:
		change.Value = float64(requested.Limit)
	case run.ClassesOption:
		change.Classes = strings.Join(requested.Classes, ",")
	default:
		return run.Change{}, false
	}
	isAutoRate := change.Option == run.RateOption && change.Value == 0
	return change, !isAutoRate && !s.isLocked(change.Option) && !s.hasNoEffect(change.Option)
}

// A transition is a State while one action is being applied to it.
type transition struct {
	State
	previous State
	// step is the step on screen. A new run inherits the values that mid-run changes had set by then.
	step int
}

// enforceRules restores the invariants of the modes. It runs after every action, so no route bypasses them.
func (t *transition) enforceRules() {
	if t.Model == link.PackModel && t.Data != t.defaults.Data {
		t.Model = link.NoModel
	}
	if t.Model != link.NoModel {
		t.Layers = t.defaults.Layers // a model has its own layers
	}
	if t.Model != link.OwnModel {
		t.ModelHash = ""
	} else if t.droppedModelHash != "" {
		t.ModelHash = t.droppedModelHash
	}
	if t.Mode() == Race && isSameTraining(t.Config, t.Race.Apply(t.Config)) {
		t.Race = getDefaultRival(t.Config)
	}
}

// source says who set an option, which decides how many dependent options are reset.
type source int

const (
	fromScript source = iota
	fromControl
)

// setOptions applies patch, and resets the options that depend on those that it changes. It returns their names.
func (t *transition) setOptions(patch link.Patch, by source) (staleNames []string) {
	changedNames := t.Diff(t.With(patch))
	for _, name := range changedNames {
		staleNames = append(staleNames, listDependents(name, by)...)
	}
	isNewData := slices.Contains(changedNames, "data")
	t.resetOptions(staleNames)
	if isNewData && by == fromControl {
		t.applyDataDefaults(t.With(patch).Data, staleNames)
	}
	t.Link = t.With(patch)
	return staleNames
}

func (t *transition) resetOptions(names []string) {
	if slices.Contains(names, "changes") {
		t.Config = t.AtStep(t.step)
	}
	t.Link = t.With(link.Default().Pick(names...))
}

// applyDataDefaults sets the options that suit a data set.
func (t *transition) applyDataDefaults(data string, staleNames []string) {
	if data == run.ShapesData {
		t.Layers = []int{50} // one layer generates the shapes, so one layer matches them best
	}
	if data == t.defaults.Data {
		t.Link = t.With(t.defaults.Pick(staleNames...))
	}
}

// leaveMode resets every mode's options, and restores those that the current mode has overridden.
func (t *transition) leaveMode() {
	for _, m := range modes {
		t.Link = t.With(link.Default().Pick(m.options...))
	}
	t.Link = t.With(t.modeOverrides)
	if t.modeOverrides.Has("changes") && len(t.Changes) > 0 {
		t.step = math.MaxInt // the step on screen belongs to the mode's run, not to the restored one
	}
	t.modeOverrides = link.Patch{}
}

// keepIfModeChanged makes the mode's values the visitor's own if the mode was left by setting options.
func (t *transition) keepIfModeChanged() {
	if t.Mode() != t.previous.Mode() {
		t.modeOverrides = link.Patch{}
	}
}

// returnHomeIfLessonClosed restores the state before the lesson, and reports whether it did.
func (t *transition) returnHomeIfLessonClosed() bool {
	if t.beforeLesson == nil || t.Lesson != 0 {
		return false
	}
	t.State = t.Home()
	return true
}

// enforceLocks refuses a request for a locked option, and reverts side effects on locked options.
func (t *transition) enforceLocks(requested link.Patch) error {
	for _, name := range t.previous.Diff(t.Link) {
		switch {
		case !t.previous.isLocked(name):
		case requested.Has(name):
			return fmt.Errorf("%s is locked in this exercise", name)
		case name != "changes": // mid-run changes belong to the unlocked controls
			t.Link = t.With(t.previous.Pick(name))
		}
	}
	return nil
}
