package fabia

import (
	"example.com/fabialab/fabia/internal/search"
	"example.com/fabialab/sbn"
)

// An Account compares a unit's gain in fit with its complexity penalty, in nats over the whole data set.
type Account struct {
	// Activity is the unit's mean probability of being on.
	Activity float64 `json:"activity"`
	// Earned is the unit's gain: the estimated loss in the ELBO if its best predictor in the layer replaced it.
	Earned float64 `json:"earned"`
	// Price is the gain below which the unit is removed: Cost times the current shrinkage, which rises from 0 early in a run.
	Price float64 `json:"price"`
	// Cost is the evidence's penalty for the unit's weights and bias. With the prior off, it is gFIC's.
	Cost float64 `json:"cost,omitzero"`
	// EffectiveWeights is the number of the unit's weights to the layer below that the data determine.
	EffectiveWeights float64 `json:"effective_weights"`
}

func newAccount(score search.UnitScore, shrinkage float64) Account {
	return Account{
		Activity: score.Activity, Earned: score.Gain, Price: shrinkage * score.Penalty, Cost: score.Penalty, EffectiveWeights: score.EffectiveWeights,
	}
}

// A Review holds the statistics of every unit after a step. Do not change one.
type Review struct {
	Step int
	// Accounts has no gains in a run without a penalty.
	Accounts map[sbn.Unit]Account
	// Complexity is the evidence's penalty, in nats an example.
	Complexity float64
}

// LastReview returns the statistics that the run last collected, before it removed any unit. It computes nothing.
// It is nil before the first review, after Resume, and for methods without reviews.
func (t *Trainer) LastReview() *Review { return t.learner.state.lastReview }

// Review estimates the current statistics, with gains, from a sample of the training examples. It does not affect the run.
func (t *Trainer) Review() (*Review, error) {
	l := t.learner
	statistics, err := l.collectStatistics(minReviewExamples, deriveKey(l.options.Seed, scoreStream), true)
	if err != nil {
		return nil, err
	}
	return l.scoreUnits(statistics), nil
}

// Accounts returns the accounts of a Review by layer and index.
func (t *Trainer) Accounts() ([][]Account, error) {
	review, err := t.Review()
	if err != nil {
		return nil, err
	}
	accounts := make([][]Account, t.Model().Depth())
	for index := range accounts {
		for _, id := range t.Model().IDs(index + 1) {
			accounts[index] = append(accounts[index], review.Accounts[sbn.Unit{Layer: index + 1, ID: id}])
		}
	}
	return accounts, nil
}
