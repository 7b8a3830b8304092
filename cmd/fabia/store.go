package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"example.com/fabialab/cmd/fabia/internal/safefile"
)

const defaultModelName = "model.safetensors"

// A modelStore writes a run's checkpoints and its finished model. They share one file,
// unless that has other content, which is then kept until the new model is finished.
type modelStore struct {
	output
	checkpoint *safefile.File // nil if the run saves no checkpoints
	// isPathExplicit is true if the user chose the path.
	isPathExplicit bool
}

// newModelStore chooses the files of a run. resumedPath is the checkpoint being resumed, or empty.
func newModelStore(out output, resumedPath string, inputs []string) (*modelStore, error) {
	out.path = cmp.Or(out.path, resumedPath)
	s := &modelStore{output: out, isPathExplicit: out.path != ""}
	s.setDefaultPath(defaultModelName)
	holdsModel := safefile.Stat(s.path).HasContent() && isModelFile(s.path)
	if holdsModel {
		inputs = nil // a model is not an input, even inside the data's directory
	}
	if err := s.checkWritable(inputs); err != nil {
		return nil, err
	}
	switch {
	case s.file.IsStream():
		if s.file.IsStdout() && s.path != os.DevNull {
			stdout.Writer = stderr // the printed result must not be mixed into the model
		}
	case !s.file.HasContent() || safefile.IsSameFile(s.path, resumedPath):
		// Even with --force, only a finished model may replace what another run writes here.
		s.checkpoint = s.file
		s.file.Force = false
	case !s.force && !holdsModel:
		return nil, fmt.Errorf("%s exists and is not a model: give --out another name, or --force to replace it", s.path)
	case safefile.IsSameFile(s.getSiblingPath(), resumedPath):
		s.checkpoint = safefile.Stat(resumedPath)
	default:
		s.checkpoint = safefile.New(safefile.FindUnusedPath(s.getSiblingPath()))
	}
	return s, nil
}

// getSiblingPath returns the path for checkpoints that cannot share the model's file.
func (s *modelStore) getSiblingPath() string { return safefile.WithSuffix(s.path, ".checkpoint") }

// saveCheckpoint switches to an unused path whenever another process has written the current one.
func (s *modelStore) saveCheckpoint(writeContent func(io.Writer) error) error {
	if s.checkpoint == nil {
		return nil
	}
	for {
		err := s.checkpoint.Write(writeContent)
		switch {
		case !errors.Is(err, safefile.ErrChanged):
			return err
		case s.isPathExplicit:
			s.checkpoint = safefile.New(safefile.FindUnusedPath(s.getSiblingPath()))
		default:
			s.path = safefile.FindUnusedPath(defaultModelName)
			s.file = safefile.New(s.path)
			s.checkpoint = s.file
		}
	}
}

// saveModel writes the finished model, to a fallback path if necessary, and removes a separate checkpoint.
func (s *modelStore) saveModel(writeContent func(io.Writer) error) error {
	s.file.Force = s.force
	if err := s.write(writeContent); err != nil {
		return saveToFallback(err, writeContent)
	}
	if s.checkpoint != nil && s.checkpoint != s.file {
		if err := s.checkpoint.Remove(); err != nil && !errors.Is(err, os.ErrNotExist) {
			printNote("The last checkpoint could not be removed: %v", err)
		}
	}
	return nil
}

// saveToFallback tries the working and the temporary directory after writeErr, and adds the outcome to that error.
func saveToFallback(writeErr error, writeContent func(io.Writer) error) error {
	for _, directory := range []string{".", os.TempDir()} {
		path := safefile.FindUnusedPath(filepath.Join(directory, "rescued.safetensors"))
		err := safefile.New(path).Write(writeContent)
		if err == nil {
			return fmt.Errorf("%w; the run is in %s instead", writeErr, path)
		}
		writeErr = errors.Join(writeErr, err)
	}
	return writeErr
}
