package state

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
	"example.com/fabialab/wasm/internal/wire"
)

// An Action is a typed request to change the State.
type Action interface{ apply(t *transition) error }

// IsRestart reports whether action starts from step 0 even if the run's settings stay the same.
func IsRestart(action Action) bool {
	switch action.(type) {
	case Visit, Open, StartExperiment, OpenFiles, Restart:
		return true
	}
	return false
}

// Visit loads an address. Files are those that the page still holds after a crash of the worker.
type Visit struct {
	Patch link.Patch
	Files wire.Files
}

func (a Visit) apply(t *transition) error {
	t.Link = t.defaults
	t.Files = cmp.Or(a.Files, t.Files)
	t.modeOverrides = link.Patch{}
	t.lessonOverrides = link.Patch{}
	t.beforeLesson = nil
	t.setOptions(a.Patch, fromScript)
	return nil
}

// Open starts the experiment of a script's query. If that opens a lesson, closing it restores the current run.
type Open struct{ Patch link.Patch }

func (a Open) apply(t *transition) error {
	if link.Default().With(a.Patch).Lesson == 0 {
		return Visit{Patch: a.Patch}.apply(t)
	}
	t.beginExperiment()
	t.setOptions(a.Patch, fromScript)
	return nil
}

// beginExperiment saves the visitor's state, and resets all but the presentation to the site's defaults.
func (t *transition) beginExperiment() {
	t.beforeLesson = cmp.Or(t.beforeLesson, new(t.previous))
	t.Link = t.defaults.With(t.With(t.lessonOverrides).Pick(presentationOptions...))
	t.modeOverrides = link.Patch{}
	t.lessonOverrides = link.Patch{}
}

// StartExperiment starts one of a lesson's experiments. Options that Patch leaves out have their standard values,
// except for the lab's data and the student's own options, so an experiment gives one result in every pack.
type StartExperiment struct {
	Patch  link.Patch
	Lesson int
	// StepAfter, if not nil, is the step to seek before taking one step in slow motion.
	StepAfter *int
	// IsPreview says that the lesson file was dropped, so the dropped data and model stand for the pack's.
	IsPreview bool
}

func (a StartExperiment) apply(t *transition) error {
	studentValues := t.With(t.lessonOverrides).Pick(studentOptions...)
	t.beginExperiment()
	t.Link = t.With(link.Default().Pick(resultOptions...))
	if !a.Patch.Has("data") {
		t.Link = t.With(t.defaults.Pick(dataOptions...))
		if a.IsPreview {
			t.Link = t.With(t.droppedData)
		}
	}
	// autoplay applies to this experiment only: see ShouldPlay.
	t.Link = t.With(studentValues).With(a.Patch.Without("autoplay"))
	t.lessonOverrides = studentValues.Only(a.Patch.Names()...)
	t.Lesson = max(a.Lesson, 1)
	if a.IsPreview && t.Model == link.PackModel && t.Files.Model != "" {
		t.Model = link.OwnModel
	}
	return nil
}

// Set changes options for a script. It ignores locks, and keeps the dependent options that are still valid.
type Set struct{ Patch link.Patch }

func (a Set) apply(t *transition) error {
	t.setOptions(t.swapWithRival(a.Patch), fromScript)
	t.lessonOverrides = t.lessonOverrides.Without(a.Patch.Names()...)
	if !t.returnHomeIfLessonClosed() {
		t.keepIfModeChanged()
	}
	return nil
}

// Choose changes options for a control.
type Choose struct{ Patch link.Patch }

func (a Choose) apply(t *transition) error {
	if a.Patch.Has("data") && findMode(t.Link).startsFromDefaults {
		t.leaveMode()
	}
	// A choice outlasts the mode, unless it only adjusts values that the mode has set.
	outlastsMode := a.Patch.Has("data") || len(a.Patch.Without(t.modeOverrides.Names()...).Names()) > 0
	staleNames := t.setOptions(t.swapWithRival(a.Patch), fromControl)
	if outlastsMode {
		t.modeOverrides = t.modeOverrides.Without(staleNames...)
	}
	t.lessonOverrides = t.lessonOverrides.Without(a.Patch.Names()...)
	if err := t.enforceLocks(a.Patch); err != nil {
		return err
	}
	if !t.returnHomeIfLessonClosed() {
		t.keepIfModeChanged()
	}
	return nil
}

// NewSecret hides another number of shapes.
type NewSecret struct{}

func (NewSecret) apply(t *transition) error {
	requested := t.Link
	requested.Secret = true
	requested.Seed = (t.ResolveSeed() + 1) % (run.MaxSeed + 1)
	return Choose{requested.Pick("secret", "seed")}.apply(t)
}

// EnterMode leaves the current mode for another, or for one of its presets if Preset is not empty.
type EnterMode struct {
	Mode   Mode
	Preset string
}

func (a EnterMode) apply(t *transition) error {
	index := slices.IndexFunc(modes, func(m mode) bool { return m.name == a.Mode })
	if index < 0 {
		return fmt.Errorf("there is no mode %.40q", a.Mode)
	}
	m := modes[index]
	t.leaveMode()
	if a.Mode == Watch && t.Data == run.ShapesData {
		t.leaveShapes()
	}
	own := t.Link
	if m.startsFromDefaults {
		t.modeOverrides = own.Pick(runOptions...)
		t.Link = t.With(link.Default().Pick(runOptions...).Without("seed"))
	}
	patch, err := m.getEntryPatch(own, a.Preset)
	if err != nil {
		return err
	}
	t.setOptions(patch, fromControl)
	t.modeOverrides = t.modeOverrides.Merge(own.Pick(own.Diff(t.Link)...))
	return t.enforceLocks(link.Patch{})
}

// leaveShapes selects other data, because shapes are always shown in the Truth mode.
func (t *transition) leaveShapes() {
	other := t.defaults
	if other.Data == run.ShapesData {
		other.Data = run.SyntheticData // a pack may contain no shipped data set
	}
	t.setOptions(other.Pick("data"), fromControl)
}

// OpenFiles switches to dropped examples, a dropped model, or both.
type OpenFiles struct {
	Files wire.Files
	// Reading holds the options under which Files.Data was read.
	Reading link.Patch
	// ModelConfig is the configuration under which Files.Model meets the data, or nil if there is no model.
	ModelConfig *run.Config
	ModelHash   string
}

func (a OpenFiles) apply(t *transition) error {
	files := wire.Files{Data: cmp.Or(a.Files.Data, t.Files.Data), Model: cmp.Or(a.Files.Model, t.Files.Model)}
	isAwaited := t.CheckFiles() != nil
	if !isAwaited && t.isLocked("data") {
		return errors.New("data is locked in this exercise")
	}
	t.State = t.Home()
	t.Files = files
	t.droppedModelHash = cmp.Or(a.ModelHash, t.droppedModelHash)
	switch {
	case isAwaited && a.Files.Model == "" && t.Data == run.OwnData:
		// The address was written for these examples, so its other options still apply.
		t.Link = t.With(link.Default().Pick(readingOptions...)).With(a.Reading)
		if files.Model == "" {
			t.Model = link.NoModel
		}
	case isAwaited && a.Files.Model != "" && t.Model == link.OwnModel && t.CheckFiles() == nil && cmp.Or(t.ModelHash, a.ModelHash) == a.ModelHash:
		t.Link = t.With(a.getModelPatch().Only(t.listAwaitedModelOptions()...)).With(a.Reading)
	default:
		t.leaveMode()
		t.Data = "" // makes setOptions reset the dependents, even if the previous file was also run.OwnData
		t.setOptions(a.getPatch(), fromControl)
	}
	if a.Files.Data != "" {
		t.droppedData = t.Pick(dataOptions...)
	}
	return nil
}

func (a OpenFiles) getPatch() link.Patch {
	if a.ModelConfig != nil {
		return a.getModelPatch()
	}
	opened := link.Default()
	opened.Data = run.OwnData
	return a.Reading.Merge(opened.Pick("data"))
}

func (a OpenFiles) getModelPatch() link.Patch {
	opened := link.Default()
	opened.Config = *a.ModelConfig
	opened.Model = link.OwnModel
	return opened.Pick(append(slices.Clip(runOptions), "model")...)
}

// listAwaitedModelOptions returns the options that a dropped model supplies to an address that asks for it.
// An address with the model's hash is complete. Any other takes the model's values where it has none of its own.
func (t *transition) listAwaitedModelOptions() []string {
	if t.ModelHash != "" {
		return nil
	}
	inAddress := t.defaults.Diff(t.Link)
	return slices.DeleteFunc(slices.Clone(runOptions), func(name string) bool { return slices.Contains(inAddress, name) })
}

// SetStudent gives the value of seed=student.
type SetStudent struct{ Seed uint64 }

func (a SetStudent) apply(t *transition) error {
	t.studentSeed = &a.Seed
	return nil
}

// RecordChanges stores the mid-run changes that the run has accepted.
type RecordChanges struct{ Changes []run.Change }

var _ Action = RecordChanges{}

func (a RecordChanges) apply(t *transition) error {
	t.Changes = a.Changes
	return nil
}

// UndoChanges removes the mid-run changes.
type UndoChanges struct{}

func (UndoChanges) apply(t *transition) error {
	t.Changes = nil
	return nil
}

// Restart returns to step 0 with the same settings.
type Restart struct{ Play bool }

func (Restart) apply(*transition) error { return nil }
