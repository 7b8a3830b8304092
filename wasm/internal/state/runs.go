package state

import (
	"math/rand/v2"
	"slices"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/run"
	"example.com/fabialab/wasm/internal/wire"
)

// The range of a secret number of shapes.
const (
	minSecretShapes = 3
	maxSecretShapes = 8
)

// A RunSpec is all that decides a run. It survives JSON, so it can be sent to another worker.
type RunSpec struct {
	// Name labels the run, and is no part of its identity.
	Name   string
	Config run.Config
	Files  wire.Files
	// InWidthSweep is set for the self-sizing run of a sweep over widths, which has other defaults.
	InWidthSweep bool
}

// Equal reports whether two specs give the same run.
func (r RunSpec) Equal(other RunSpec) bool {
	return r.Config.Equal(other.Config) && r.Files == other.Files && r.InWidthSweep == other.InWidthSweep
}

// ListRuns returns the main run and, in a race, its rival.
func (s State) ListRuns() []RunSpec {
	main := s.Config
	main.Seed = s.ResolveSeed()
	if s.Secret && s.Data == run.ShapesData {
		random := rand.New(rand.NewPCG(main.Seed, 0))
		main.Truth = []int{minSecretShapes + random.IntN(maxSecretShapes-minSecretShapes+1)}
	}
	if s.Race.IsZero() {
		return []RunSpec{s.newRunSpec(main.MethodName(), main)}
	}
	rival := s.Race.Apply(main)
	mainName, rivalName := nameRivals(main, rival, s.Race.Names())
	return []RunSpec{s.newRunSpec(mainName, main), s.newRunSpec(rivalName, rival)}
}

// GetHomeRun returns the run that the visitor returns to on leaving the lesson and the mode.
func (s State) GetHomeRun() RunSpec {
	t := &transition{State: s.Home()}
	t.leaveMode()
	t.enforceRules()
	return t.ListRuns()[0]
}

func (s State) newRunSpec(name string, config run.Config) RunSpec {
	spec := RunSpec{Name: name, Config: config, InWidthSweep: s.Sweep == run.SweepWidths}
	switch {
	case s.Data == run.OwnData:
		spec.Files.Data = s.Files.Data
	case !s.IsGenerated():
		spec.Files.Data = s.Data
	}
	switch {
	case !slices.Equal(config.Layers, s.Layers): // a rival with its own layers cannot start from the model
	case s.Model == link.OwnModel:
		spec.Files.Model = s.Files.Model
	case s.Model == link.PackModel:
		spec.Files.Model = run.PackData + wire.ModelSuffix
	}
	return spec
}
