package player

import (
	"bytes"
	"testing"

	"example.com/fabialab/app/run"
)

func TestSnapshotsStayWithinTheirBudgetAndRewindExactly(t *testing.T) {
	const budget = 1 << 20
	config, err := run.ParseConfig("data=shapes&limit=20&layers=60-60&steps=8&batch=2&shrinkage=0", run.BrowserLimits)
	if err != nil {
		t.Fatal(err)
	}
	r, err := run.Open(config, run.Data{}, run.OpenOptions{})
	if err != nil {
		t.Fatal(err)
	}
	p, err := New(r, nil)
	if err != nil || p.Start(budget, func(int) {}) != nil {
		t.Fatal(err)
	}
	saveModelAt := func(step int) []byte {
		p.Seek(step, func() {})
		for p.GetPlayback().IsSeeking {
			p.Advance()
		}
		var file bytes.Buffer
		if err := p.Capture(Unmeasured).Model.Save(&file); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	var models [][]byte
	for step := range config.Steps + 1 {
		p.snapshots.dueSeconds = 0
		models = append(models, saveModelAt(step))
	}
	entries := p.snapshots.entries
	if total := entries.countBytes(); total > budget || total == 0 || len(entries) == len(models) {
		t.Fatalf("%d snapshots take %d bytes", len(entries), total)
	}
	for _, step := range []int{entries[1].Step + 1, entries[1].Step, 0} {
		if !bytes.Equal(saveModelAt(step), models[step]) {
			t.Errorf("step %d was not restored", step)
		}
	}
}
