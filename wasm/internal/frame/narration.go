package frame

import (
	"fmt"

	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

// narrate says what the run has done so far. noun is the plural for its examples.
func narrate(in Input, noun string) string {
	s := in.State
	units := prose.FormatPlural(prose.Sum(s.Model.Widths()), "unit")
	switch {
	case in.Settings.IsRace:
		return narrateRace(in)
	case in.Settings.IsGuessing && s.Step == 0:
		return "Each picture is a few shapes from a secret set. Guess how many shapes there are, and then see what the network finds."
	case s.Step == 0 && s.Likelihood != nil:
		return fmt.Sprintf("This saved model has %s. %s", units, describeLikelihood(s))
	case s.IsDone:
		return narrateResult(s, noun) + " " + describeLikelihood(s)
	case !s.InForce.Method.Prunes():
		return fmt.Sprintf("%s keeps the size that it is given: %s, whether or not these %s need so many.", s.InForce.MethodName(), units, noun)
	case !isCharged(s):
		return fmt.Sprintf("With shrinkage 0 a unit costs nothing, so the size stays at %s, whether or not these %s need so many.", units, noun)
	case in.Playback.Status == wire.Ready:
		return fmt.Sprintf("The network starts with %s. Press Play: it will learn these %s, and drop each unit that does not earn its price.", units, noun)
	}
	return narrateTraining(s, noun)
}

func narrateTraining(s *player.State, noun string) string {
	startCount := prose.Sum(s.StartWidths)
	count := prose.Sum(s.Model.Widths())
	startUnits := prose.FormatPlural(startCount, "unit")
	switch {
	case count == startCount-1:
		return fmt.Sprintf("%s is more than these %s need; 1 has gone.", startUnits, noun)
	case count < startCount:
		return fmt.Sprintf("%s is more than these %s need; %s have gone.", startUnits, noun, prose.FormatCount(startCount-count))
	case count > startCount:
		return fmt.Sprintf("%s is too few for these %s; the network has added %s.", startUnits, noun, prose.FormatCount(count-startCount))
	}
	return fmt.Sprintf("The network is learning these %s with %s. Each unit must earn its price, or go.", noun, startUnits)
}

func narrateResult(s *player.State, noun string) string {
	startCount := prose.Sum(s.StartWidths)
	count := prose.Sum(s.Model.Widths())
	switch {
	case count > startCount:
		return fmt.Sprintf("It grew from %s to %s for these %s.", prose.FormatCount(startCount), prose.FormatPlural(count, "unit"), noun)
	case count == startCount && !isCharged(s):
		return fmt.Sprintf("Its size was fixed at %s.", prose.FormatPlural(count, "unit"))
	}
	return fmt.Sprintf("It kept %s of %s for these %s.", prose.FormatCount(count), prose.FormatPlural(startCount, "unit"), noun)
}

func narrateRace(in Input) string {
	s := in.State
	if s.Likelihood == nil {
		return fmt.Sprintf("%s has %s.", in.Settings.RunName, describeSize(in))
	}
	return fmt.Sprintf("%s: held-out log-likelihood %s.", in.Settings.RunName, formatLikelihood(s.Likelihood))
}

func describeLikelihood(s *player.State) string {
	return fmt.Sprintf("Held-out log-likelihood %s, against %s with no units.", formatLikelihood(s.Likelihood), prose.FormatScore(s.Baseline))
}

func formatLikelihood(likelihood *player.Likelihood) string {
	if likelihood.IsExact {
		return prose.FormatScore(likelihood.Value) + " (exact)"
	}
	return prose.FormatScore(likelihood.Value) + " (estimated)"
}
