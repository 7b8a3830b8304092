package fabia

// A Snapshot is a copy of a run's state, which can be restored any number of times.
type Snapshot struct{ state *state }

// Snapshot copies the current state.
func (t *Trainer) Snapshot() *Snapshot { return &Snapshot{t.learner.state.clone()} }

// Restore returns to a snapshot of this run. The trainer keeps its Changes, so further steps replay the run.
func (t *Trainer) Restore(snapshot *Snapshot) {
	t.learner.state.replace(snapshot.state.clone())
	t.learner.setOptions(t.learner.options)
	t.failure = nil
	t.syncData()
}

// Bytes returns the memory that the snapshot's weights and optimizer state take.
func (s *Snapshot) Bytes() int {
	byteCount := 0
	for _, tensor := range s.state.getTensors() {
		byteCount += tensor.Bytes()
	}
	return byteCount
}
