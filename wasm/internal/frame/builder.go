// Package frame turns a player.State into the wire.Frame that the page shows. A frame is a pure function
// of its Input: building one changes no run.
package frame

import (
	"math"
	"slices"

	"example.com/fabialab/app/link"
	"example.com/fabialab/app/render"
	"example.com/fabialab/app/run"
	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/explain"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

// Settings are the options of the address that affect a frame. They survive JSON.
type Settings struct {
	// RunName labels the run in a race.
	RunName string
	IsRace  bool
	// Temperature may be link.AutoTemperature.
	Temperature float64
	// IsGuessing hides the truth. Guess is the visitor's number of shapes, or 0.
	IsGuessing bool
	Guess      int
	Explain    link.Explain
}

// Focus is what the visitor has asked to see of a run. None of it affects training.
type Focus struct {
	// NoiseOffset is added to the seed of the samples.
	NoiseOffset uint64
	Forced      []wire.Force
	Selection   Selection
	// Probe is the visitor's own example, or nil.
	Probe *Probe
	// PassSeconds, if positive, is how long to animate a training example's pass.
	PassSeconds float64
}

// An Input is all that a frame depends on.
type Input struct {
	State    *player.State
	Playback player.Playback
	Settings Settings
	Focus    Focus
}

// An Output is a frame and its pictures.
type Output struct {
	wire.Frame
	Pixels []byte
}

// A Builder builds one run's frames. Its fields only memoize. The zero value is ready to use.
type Builder struct {
	// base is the part of the last frame that depends on baseKey alone.
	base      Output
	baseKey   baseKey
	triggers  triggerIndex
	explainer explain.Explainer
}

type baseKey struct {
	state       *player.State
	settings    Settings
	noiseOffset uint64
}

// Build returns the frame of in.State.
func (b *Builder) Build(in Input) Output {
	forced := listPresent(in.Focus.Forced, in.State.Model)
	key := baseKey{in.State, in.Settings, in.Focus.NoiseOffset}
	key.settings.Explain = link.Explain{}
	if key != b.baseKey || !slices.Equal(forced, b.base.Forced) {
		b.base = buildBase(in, forced)
		b.baseKey = key
	}
	d := resumeDraft(b.base, in.State.Model)
	d.setPlayback(in)
	b.addOverlays(d, in)
	d.setText(in)
	return d.Output
}

// BuildPreview returns a recorded frame of another step, with the current playback. The overlays are still
// those of in.State, so that their panels stay open while the timeline is dragged.
func (b *Builder) BuildPreview(recorded Output, in Input) Output {
	d := resumeDraft(recorded, in.State.Model)
	d.setPlayback(in)
	if in.Playback.Status == wire.Failed {
		d.setFailureText(in.Playback.Err)
		return d.Output
	}
	d.Forced = listPresent(in.Focus.Forced, in.State.Model)
	in.Focus.PassSeconds = 0
	b.addOverlays(d, in)
	d.Pass = nil // its levels are indexed by the units of in.State
	return d.Output
}

// addOverlays adds the parts that follow the visitor's pointer and example.
func (b *Builder) addOverlays(d *draft, in Input) {
	addPass(d, in)
	addInspection(d, in, &b.triggers)
	addExplanation(d, in, &b.explainer)
}

// shownExampleCount is how many real pictures a frame shows.
const shownExampleCount = 19

func buildBase(in Input, forced []wire.Force) Output {
	s := in.State
	d := newDraft(s.Model)
	d.Step = s.Step
	d.TrainSeconds = s.TrainSeconds
	d.TestBound = s.Latest.TestBound
	d.TrainBound = s.Latest.TrainBound
	d.Evidence = s.Latest.Evidence
	d.Complexity = s.Latest.Complexity
	d.Baseline = s.Baseline
	d.Examples = s.Run.Train.Len()
	d.Classes = s.Classes
	d.InForce = s.InForce.Table(run.BrowserLimits).Values()
	d.Forced = forced
	if s.Likelihood != nil {
		d.TestLogLikelihood = s.Likelihood.Value
		d.Exact = s.Likelihood.IsExact
		d.Gap = new(run.Metrics{TestLogLikelihood: s.Likelihood.Value, TestELBO: s.Latest.TestBound}.Gap())
	}
	addLayers(d, s)
	addCurve(d, s)
	if d.Look == wire.Pictures {
		addExamples(d, s)
	}
	addSamples(d, in)
	addTruth(d, in)
	return d.Output
}

// addCurve pads each point's widths to the frame's layers, so that a removed layer's curve falls to 0.
func addCurve(d *draft, s *player.State) {
	for _, point := range s.Curve {
		widths := make([]int, max(len(d.Layers), len(point.Widths)))
		copy(widths, point.Widths)
		point.Widths = widths
		d.Curve = append(d.Curve, point)
	}
}

func (d *draft) setPlayback(in Input) {
	playback := in.Playback
	d.Status = playback.Status
	if playback.IsLongSeek {
		d.Status = wire.Running // so that the page offers to pause it
	}
	d.Seeking = playback.IsSeeking || playback.IsMidStep && playback.Status != wire.Running
	d.Steps = playback.StepCount
	d.Phases = nil
	for _, phase := range playback.Phases {
		if phase.Name == "pruning" && !isEverCharged(playback.Config, phase) {
			phase.Name = "learning"
		}
		if last := len(d.Phases) - 1; last >= 0 && d.Phases[last].Name == phase.Name {
			d.Phases[last].To = float64(phase.To)
			continue
		}
		d.Phases = append(d.Phases, render.Span{Name: phase.Name, From: float64(phase.From), To: float64(phase.To)})
	}
	d.Changes = nil
	for _, change := range playback.Config.Changes {
		d.Changes = append(d.Changes, wire.Change{Step: change.Step, Option: change.Option, Value: change.Value, Text: describeChange(change, in.State.Run)})
	}
}

// isEverCharged reports whether shrinkage is positive at any step of phase.
func isEverCharged(config run.Config, phase fabia.Phase) bool {
	return config.AtStep(phase.From).Shrinkage > 0 || slices.ContainsFunc(config.Changes, func(change run.Change) bool {
		return change.Option == run.ShrinkageOption && change.Value > 0 && phase.From < change.Step && change.Step < phase.To
	})
}

// maxLabelLength is the longest list of classes that a mark on the curves spells out.
const maxLabelLength = 12

func describeChange(change run.Change, r *run.Run) string {
	isAll := change.Value == 0 || r.AvailableCount() > 0 && int(change.Value) >= r.AvailableCount()
	switch {
	case change.Option == run.LimitOption && isAll:
		return "all examples"
	case change.Option == run.LimitOption:
		return prose.FormatPlural(int(change.Value), "example")
	case change.Option != run.ClassesOption:
		return change.Option + " " + prose.FormatNumber(change.Value)
	case change.Classes == "":
		return "all classes"
	case len(change.Classes) <= maxLabelLength:
		return "classes " + change.Classes
	}
	return "other classes"
}

// zeroIfNotFinite guards JSON against the values of a model one step before its divergence is detected.
func zeroIfNotFinite(value float64) float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0
	}
	return value
}

// clampValue limits value to a range. NaN gives low.
func clampValue(value, low, high float32) float32 {
	if value > high {
		return high
	}
	if value > low {
		return value
	}
	return low
}

// roundProbabilities returns probabilities with three decimals, which keeps frames short.
func roundProbabilities(probabilities []float32) []float32 {
	rounded := make([]float32, len(probabilities))
	for i, probability := range probabilities {
		rounded[i] = float32(int(1000*clampValue(probability, 0, 1))) / 1000
	}
	return rounded
}
