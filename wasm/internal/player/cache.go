package player

import (
	"math"
	"slices"
	"sort"

	"example.com/fabialab/fabia"
)

// An Entry is a large value that belongs to one step.
type Entry[T any] struct {
	Value T
	Step  int
	// Position is the coordinate along which a Cache keeps its entries evenly spaced.
	Position  float64
	ByteCount int
}

// A Cache holds entries in order of step, within a memory budget. Its first entry is never evicted.
type Cache[T any] []Entry[T]

// Add appends entry, and then evicts the entries that leave the shortest gaps until the rest fit budget.
func (c *Cache[T]) Add(entry Entry[T], budget int) {
	entries := append(*c, entry)
	for entries[1:].countBytes() > budget {
		evictIndex := len(entries) - 1
		shortestGap := math.Inf(1)
		for i := 1; i < len(entries)-1; i++ {
			if gap := entries[i+1].Position - entries[i-1].Position; gap < shortestGap {
				evictIndex = i
				shortestGap = gap
			}
		}
		entries = slices.Delete(entries, evictIndex, evictIndex+1)
	}
	*c = entries
}

// UpToStep returns the entries up to and including step.
func (c Cache[T]) UpToStep(step int) Cache[T] {
	return c[:sort.Search(len(c), func(i int) bool { return c[i].Step > step })]
}

// Last returns the entry with the highest step.
func (c Cache[T]) Last() Entry[T] { return c[len(c)-1] }

func (c Cache[T]) countBytes() (total int) {
	for _, entry := range c {
		total += entry.ByteCount
	}
	return total
}

// snapshotSeconds is the training time between snapshots while the budget lasts, so that a rewind takes under a second.
const snapshotSeconds = 0.85

// A snapshotCache holds the trainer's snapshots. They are spaced by training time, which a shrinking network
// spends mostly on its first steps.
type snapshotCache struct {
	entries Cache[*fabia.Snapshot]
	budget  int
	// dueSeconds is the training time at which the next snapshot is taken.
	dueSeconds float64
}

func (c *snapshotCache) addIfDue(trainer *fabia.Trainer, trainSeconds float64) {
	if trainSeconds < c.dueSeconds || trainer.StepsDone() <= c.entries.Last().Step {
		return
	}
	snapshot := trainer.Snapshot()
	c.entries.Add(Entry[*fabia.Snapshot]{Value: snapshot, Step: trainer.StepsDone(), Position: trainSeconds, ByteCount: snapshot.Bytes()}, c.budget)
	c.dueSeconds = trainSeconds + snapshotSeconds
}

func (c *snapshotCache) findLast(step int) Entry[*fabia.Snapshot] {
	return c.entries.UpToStep(step).Last()
}

// truncate keeps the snapshots up to step. Step 0 has a nil snapshot, because a new trainer reproduces it.
func (c *snapshotCache) truncate(step int) {
	c.entries = slices.Clone(c.entries.UpToStep(step))
	if len(c.entries) == 0 {
		c.entries = Cache[*fabia.Snapshot]{{}}
	}
	c.dueSeconds = c.entries.Last().Position + snapshotSeconds
}
