package readings

import "example.com/fabialab/wasm/internal/wire"

// addExplanation adds the readings of the view that is open. Probabilities and accuracies are percentages.
func (t table) addExplanation(explanation *wire.Explanation) {
	posterior := explanation.Posterior
	if posterior != nil {
		t.set("exampleLikelihood", posterior.LogLikelihood, 2)
		t.set("exampleBound", posterior.ELBO, 2)
		t.set("exampleGap", posterior.LogLikelihood-posterior.ELBO, 2)
	}
	if posterior != nil && posterior.Rival != nil {
		t.set("rivalBefore", 100*posterior.Rival.Unclamped, 0)
		t.set("rivalAfter", 100*posterior.Rival.Probability, 0)
	}
	if explanation.Completions != nil {
		t.set("filledRight", 100*explanation.Completions.Accuracy, 0)
		t.set("usualRight", 100*explanation.Completions.BaselineAccuracy, 0)
	}
	if explanation.Map != nil {
		t.set("mapAgreement", 100*explanation.Map.Agreement, 0)
	}
	if explanation.Mixture != nil {
		t.set("mixtureLikelihood", explanation.Mixture.LogLikelihood, 1)
		t.set("networkBound", explanation.Mixture.NetworkELBO, 1)
	}
}
