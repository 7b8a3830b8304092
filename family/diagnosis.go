package family

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// decisiveMargin is the difference in BIC, in nats over all rows, below which two families fit
// about equally well. It is a Bayes factor of 20: strong evidence, by Kass and Raftery (1995).
const decisiveMargin = 3

// A Diagnosis says which family the figures favour.
type Diagnosis struct {
	Family   Kind `json:"family"`
	RunnerUp Kind `json:"runner_up"`
	// Margin is the difference between their BICs, in nats over all training rows.
	Margin float64 `json:"margin"`
	// Text says so in one or two sentences.
	Text string `json:"text"`
}

// Diagnose compares a network's score with the references by BIC.
func (r *References) Diagnose(units Score) Diagnosis {
	ranked := slices.Clone(r.Best)
	isTwoClasses := func(s Score) bool { // one unit is the same model, unless fields are ordered
		return s.Family == Classes && slices.Equal(units.Size, []int{1}) && s.ParameterCount == units.ParameterCount
	}
	if len(units.Size) > 0 { // a network without units is the independent model
		ranked = append(slices.DeleteFunc(ranked, isTwoClasses), units)
	}
	if len(ranked) < 2 {
		return Diagnosis{}
	}
	slices.SortStableFunc(ranked, func(a, b Score) int { return compareBIC(b, a) })
	diagnosis := Diagnosis{Family: ranked[0].Family, RunnerUp: ranked[1].Family, Margin: r.computeMargin(ranked[0], ranked[1])}
	diagnosis.Text = r.describeRanking(ranked, units)
	if diagnosis.Family == Units && slices.ContainsFunc(r.Best, isTwoClasses) {
		diagnosis.Text += " One unit is the same model as two latent classes."
	}
	for _, score := range ranked[1:] {
		if score.AtLimit && diagnosis.Family == Units {
			diagnosis.Text += fmt.Sprintf(" The search for a rival ended at its limit, with %s.", describeModel(score))
		}
	}
	return diagnosis
}

func (r *References) computeMargin(better, worse Score) float64 {
	return (better.BIC - worse.BIC) * float64(r.RowCount)
}

// describeRanking sets the best model against the network if that is another one, and otherwise against the runner-up.
func (r *References) describeRanking(ranked []Score, units Score) string {
	best := ranked[0]
	rival := ranked[1]
	if best.Family != Units && len(units.Size) > 0 {
		rival = units
	}
	margin := r.computeMargin(best, rival)
	subject := describeModel(best)
	subject = strings.ToUpper(subject[:1]) + subject[1:]
	verb := "fit"
	if slices.Equal(best.Size, []int{1}) {
		verb = "fits"
	}
	switch {
	case margin < decisiveMargin:
		return fmt.Sprintf("%s and %s fit about equally well: their BICs differ by only %.1f nats.", subject, describeModel(rival), margin)
	case best.Family == Units:
		return fmt.Sprintf("On/off causes fit best: their BIC is %.0f nats better than that of %s.", margin, describeModel(rival))
	}
	return fmt.Sprintf("%s %s better than %s, by %.0f nats of BIC.", subject, verb, describeModel(rival), margin)
}

// describeModel returns a phrase like "two continuous traits" or "3-1 on/off units".
func describeModel(s Score) string {
	switch s.Family {
	case Classes:
		return formatCount(s.Size[0], "latent class", "latent classes")
	case Traits:
		return formatCount(s.Size[0], "continuous trait", "continuous traits")
	case Units:
		if len(s.Size) == 1 {
			return formatCount(s.Size[0], "on/off unit", "on/off units")
		}
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Size), "[]"), " ", "-") + " on/off units"
	}
	return "independent columns"
}

func formatCount(count int, singular, plural string) string {
	words := []string{"two", "three", "four", "five", "six", "seven", "eight", "nine"}
	switch {
	case count == 1:
		return "one " + singular
	case count >= 2 && count-2 < len(words):
		return words[count-2] + " " + plural
	}
	return strconv.Itoa(count) + " " + plural
}
