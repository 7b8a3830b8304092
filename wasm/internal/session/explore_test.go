package session_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/wasm/internal/frame"
	"example.com/fabialab/wasm/internal/wire"
)

func TestEveryUnitCanBeReachedAndInspected(t *testing.T) {
	c := openRun(t, shapesQuery)
	left := c.PlayToEnd().Layers[0].IDs
	seen := map[int]bool{}
	for range 20 {
		c.Request("inspect", "next")
		card := c.Frame(0).Inspection
		seen[card.Unit.ID] = true
		if card.Pruned == slices.Contains(left, card.Unit.ID) || card.Pruned != (card.PrunedAt > 0) || card.Price <= 0 || len(card.Earnings) == 0 {
			t.Errorf("of %v, %+v", left, card)
		}
		if c.Frame(0).Galleries[wire.Pattern].Count != 1 {
			t.Errorf("%s has no pattern", card.Title)
		}
	}
	if len(seen) != 20 || len(left) == 20 {
		t.Errorf("the keys reached %d units, of which %d are left", len(seen), len(left))
	}
	c.Request("inspect", "3-1")
	if !strings.Contains(c.Frame(0).Inspection.Verdict, "not in the network") {
		t.Errorf("of a unit of a third layer it says %+v", c.Frame(0).Inspection)
	}
}

func TestStrongestAndWeakest(t *testing.T) {
	c := openRun(t, shapesQuery+"&shrinkage=0")
	c.PlayToEnd()
	profit := func(choice string) float64 {
		c.Request("inspect", choice)
		return c.Frame(0).Inspection.Earned - c.Frame(0).Inspection.Price
	}
	var profits []float64
	for unit := range 20 {
		profits = append(profits, profit(fmt.Sprint("1-", unit+1)))
	}
	if profit("strongest") != slices.Max(profits) || profit("weakest") != slices.Min(profits) {
		t.Errorf("the rules miss the ends of %v", profits)
	}
}

func TestForcingChangesTheSamplesUntilReleased(t *testing.T) {
	c := openRun(t, shapesQuery)
	unit := wire.Unit{Layer: 1, ID: c.PlayToEnd().Layers[0].IDs[0]}
	free := c.getPixels()
	c.Request("force", wire.Force{Unit: unit, On: true})
	on := c.getPixels()
	c.Request("force", wire.Force{Unit: unit})
	if bytes.Equal(on, c.getPixels()) || len(c.Frame(0).Forced) != 1 {
		t.Errorf("on and off look the same, with %v", c.Frame(0).Forced)
	}
	c.Request("force", wire.Force{Unit: unit})
	if !bytes.Equal(free, c.getPixels()) {
		t.Error("forcing twice did not release the unit")
	}
}

func TestAnErasedPartIsFilledIn(t *testing.T) {
	// Pictures of 4 by 4 are either blank or full.
	set := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Binary, Columns: 16, Width: 4, Height: 4}}
	var full dataset.Row
	for pixel := range uint16(16) {
		full = append(full, dataset.Cell{Column: pixel, Value: dataset.On})
	}
	set.Rows = slices.Repeat([]dataset.Row{nil, full}, 100)
	c := openRunOn(t, set, "layers=4&steps=600&batch=20&shrinkage=0")
	c.PlayToEnd()
	for _, level := range []int{0, 255} {
		c.Request("probe", wire.Probe{Ink: append(slices.Repeat([]int{level}, 12), -1, -1, -1, -1)})
		if actual := int(c.getPicture(wire.Filled, 0)[15]); max(actual-level, level-actual) > 60 {
			t.Errorf("among pixels of %d, the gap became %d", level, actual)
		}
	}
}

func TestASentenceLightsItsTopic(t *testing.T) {
	set := &dataset.Set{Schema: dataset.Schema{Kind: dataset.Counts, Columns: 4, Names: []string{"ship", "sail", "bank", "loan"}}}
	set.Rows = slices.Repeat([]dataset.Row{{{Column: 0, Value: 3}, {Column: 1, Value: 3}}, {{Column: 2, Value: 3}, {Column: 3, Value: 3}}}, 100)
	c := openRunOn(t, set, "layers=6&steps=400&batch=20&shrinkage=0")
	c.PlayToEnd()
	c.Request("probe", wire.Probe{Text: "A Loan from the bank, and a unicorn"})
	frame := c.Frame(0)
	if name := frame.Lists[wire.Input][0].Terms[1].Name; name != "bank" && name != "loan" || !strings.Contains(frame.Pass.Note, "unicorn") {
		t.Errorf("it lit %v, and says %q", frame.Lists[wire.Input], frame.Pass.Note)
	}
	c.Request("probe", wire.Probe{Text: "the and of"})
	if pass := c.Frame(0).Pass; pass == nil || !strings.Contains(pass.Note, "no words") {
		t.Errorf("stop words gave %+v", pass)
	}
}

func TestImaginedRowsAreDrawsEvenWhenTheirChancesAreAlike(t *testing.T) {
	table := openRun(t, "data=synthetic&truth=0&layers=1").Frame(0).Table
	if len(table) != 1+frame.SampledRowCount || len(table[1]) != len(table[0]) || slices.Equal(table[1], table[2]) {
		t.Errorf("the header and the rows are %v", table)
	}
}

func TestAPrunedUnitIsNoLongerForced(t *testing.T) {
	c := openRun(t, shapesQuery)
	end := c.PlayToEnd()
	pruned := end.Layers[0].Accounts[len(end.Layers[0].Accounts)-1]
	c.Seek(0)
	c.Request("force", wire.Force{Unit: wire.Unit{Layer: 1, ID: pruned.ID}, On: true})
	before := c.Frame(0).Forced
	after := c.PlayToEnd().Forced
	if pruned.Pruned == "" || len(before) != 1 || after != nil {
		t.Errorf("%+v was forced as %v, and at the end as %v", pruned, before, after)
	}
}

func TestTheInspectorStaysOpenWhileTheTimelineIsDragged(t *testing.T) {
	c := openRun(t, shapesQuery)
	c.PlayToEnd()
	c.Request("inspect", "strongest")
	c.OnFrame = func(f wire.Frame) {
		if f.Inspection == nil || f.Galleries[wire.Pattern].Count != 1 {
			t.Errorf("the frame of step %d has no inspection", f.Step)
		}
	}
	c.Request("seek", 150)
	c.Request("seek", 77)
	c.WaitUntilIdle()
}
