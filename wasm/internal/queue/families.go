package queue

import (
	"bytes"
	"fmt"
	"math"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/run"
	"example.com/fabialab/family"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

// planReferences sets the task that fits the other model families to a table. A sweep has that among its own tasks,
// a race has two networks, and a diagnosis would give a secret away.
func (p *Plan) planReferences(r *run.Run) error {
	isRequested, err := compare.ShouldFitReferences(r, p.page.References)
	if isRequested && p.page.Sweep == run.NoSweep && p.page.Race.IsZero() && !p.page.IsGuessing() {
		p.referencesTask = new(compare.NewReferencesTask(r))
	}
	return err
}

// describeFamilies compares the model of s with the other families, if it is a result.
// Until that can be done, it returns the jobs that are missing.
func (q *Queue) describeFamilies(main *run.Run, s *player.State) (*wire.Families, []*wire.Job, error) {
	if q.plan.referencesTask == nil || s.Likelihood == nil {
		return nil, nil, nil
	}
	referencesID := q.plan.getJobID(q.plan.referencesTask.Key())
	networkID := fmt.Sprintf("network %s %d %s", q.plan.files.Model, s.Step, q.plan.getJobID(main.Config.Key()))
	references := q.outcomes[referencesID]
	network := q.outcomes[networkID]
	if references != nil && network != nil {
		score := *network.Network
		score.TestLogLikelihood = &s.Likelihood.Value
		return newFamilies(compare.NewFamilies(references.References, score)), nil, nil
	}
	var model bytes.Buffer
	if err := s.Model.Save(&model); err != nil {
		return nil, nil, err
	}
	referencesJob, err := q.plan.newJob(referencesID, task{Compare: *q.plan.referencesTask})
	if err != nil {
		return nil, nil, err
	}
	networkJob, err := q.plan.newJob(networkID, task{Compare: *q.plan.referencesTask, Model: model.Bytes()})
	return nil, q.listUnfinished(referencesJob, networkJob), err
}

// scoreNetwork returns the BIC of the model in t, on the examples that t's run ends with.
func scoreNetwork(t task, open compare.Opener) (*family.Score, error) {
	model, err := sbn.Load(t.Model)
	if err != nil {
		return nil, err
	}
	r, err := open(t.Compare.Config)
	if err != nil {
		return nil, err
	}
	score, err := family.ScoreNetwork(model, run.RebinForModel(r.AtStep(math.MaxInt).Train, model), nil, family.Options{})
	return &score, err
}

func newFamilies(families *compare.Families) *wire.Families {
	return &wire.Families{Diagnosis: families.Diagnosis.Text, Table: families.Table()}
}
