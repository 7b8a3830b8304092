package state

import (
	"fmt"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/notebook"
	"example.com/fabialab/wasm/internal/wire"
)

// ParseIntent converts a message from the page to an Action. It is the only place where the engine parses
// options from text. The caller sets the ModelConfig of an OpenFiles.
func (s State) ParseIntent(intent wire.Intent) (Action, error) {
	patch, err := s.parsePatch(intent)
	if err != nil {
		return nil, err
	}
	switch intent.Kind {
	case wire.Visit:
		return Visit{Patch: patch, Files: intent.Files}, nil
	case wire.Open:
		return Open{patch}, nil
	case wire.Experiment:
		return StartExperiment{Patch: patch, Lesson: intent.Lesson, StepAfter: intent.StepAfter, IsPreview: intent.OwnLessons}, nil
	case wire.Lesson:
		requested := link.Default()
		requested.Lesson = max(intent.Lesson, 0)
		return Set{requested.Pick("lesson")}, nil
	case wire.Set:
		return Set{patch}, nil
	case wire.Choose:
		return Choose{patch}, nil
	case wire.Enter:
		return EnterMode{Mode: Mode(intent.Mode), Preset: intent.Preset}, nil
	case wire.NewSecret:
		return NewSecret{}, nil
	case wire.Drop:
		return OpenFiles{Files: intent.Files, Reading: patch.Only(readingOptions...)}, nil
	case wire.Student:
		return SetStudent{notebook.SeedForStudent(intent.Name)}, nil
	case wire.Undo:
		return UndoChanges{}, nil
	case wire.Reset:
		return Restart{}, nil
	case wire.Replay:
		return Restart{Play: true}, nil
	}
	return nil, fmt.Errorf("unknown intent %.40q", intent.Kind)
}

// parsePatch returns the options in intent.Query and intent.Values.
func (s State) parsePatch(intent wire.Intent) (link.Patch, error) {
	fromQuery, err := link.ParsePatch(intent.Query)
	if err != nil {
		return link.Patch{}, err
	}
	texts := map[string]string{}
	var nullNames []string
	for name, text := range intent.Values {
		if text == nil {
			nullNames = append(nullNames, name)
		} else {
			texts[name] = *text
		}
	}
	fromValues, err := link.NewPatch(texts)
	// A null lesson closes the lessons, also in a pack that opens them by default.
	defaults := s.defaults
	defaults.Lesson = 0
	return fromQuery.Merge(fromValues).Merge(defaults.Pick(nullNames...)), err
}
