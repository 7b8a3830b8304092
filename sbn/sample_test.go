package sbn_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/internal/exact"
	"example.com/fabialab/sbn"
)

// listBinaryRows lists all 2^columns binary examples.
func listBinaryRows(columns int) []dataset.Row {
	rows := make([]dataset.Row, 1<<columns)
	for number := range rows {
		for column := range uint16(columns) {
			if number>>column&1 == 1 {
				rows[number] = append(rows[number], dataset.Cell{Column: column, Value: dataset.On})
			}
		}
	}
	return rows
}

func TestSamplesFollowTheModel(t *testing.T) {
	m := exact.NewRandomModel(dataset.Binary, 3, []int{3, 2}, 1)
	samples := mustSucceed(m.Sample(20_000, 1, nil))
	for number, row := range listBinaryRows(3) {
		var mean float64
		for _, sample := range samples {
			probability := 1.0
			for column, p := range sample.Visible {
				probability *= math.Abs(float64(1-number>>column&1) - float64(p))
			}
			mean += probability / float64(len(samples))
		}
		assertNear(t, "a row's probability", mean, math.Exp(exact.ComputeLogLikelihood(m, row)), 0.005)
	}
}

func TestForcedUnitsKeepTheirState(t *testing.T) {
	m := exact.NewRandomModel(dataset.Binary, 3, []int{3, 2}, 1)
	forced := map[sbn.Unit]bool{{Layer: 1, ID: 2}: true, {Layer: 2, ID: 0}: false, {Layer: 5, ID: 9}: true}
	for _, sample := range mustSucceed(m.Sample(200, 1, forced)) {
		if !sample.Hidden[0][2] || sample.Hidden[1][0] {
			t.Fatalf("actual hidden states %v", sample.Hidden)
		}
	}
}

// saturateUnit makes the unit at a position of layer 1 all but constant, in both networks.
func saturateUnit(m *sbn.Model, position int, logit float32) {
	for _, affine := range []*sbn.Affine{m.Gen[1], m.Rec[0]} {
		*affine.Bias.At(0, position) = logit
	}
}

func TestRemovingAConstantUnitPreservesTheDistribution(t *testing.T) {
	for state, logit := range []float32{-30, 30} {
		m := exact.NewRandomModel(dataset.Binary, 4, []int{3, 2}, 2)
		saturateUnit(m, 1, logit)
		pruned := m.Clone()
		mustPass(pruned.Fold(1, 1, sbn.Substitute{Constant: float32(state)}))
		mustPass(pruned.Keep(1, []int{0, 2}))
		for _, row := range listBinaryRows(4) {
			assertNear(t, "the likelihood", exact.ComputeLogLikelihood(pruned, row), exact.ComputeLogLikelihood(m, row), 1e-5)
		}
		if ids := pruned.IDs(1); !slices.Equal(ids, []int{0, 2}) || pruned.Parameters() != 2*4+4+2*2+2+2 {
			t.Errorf("actual IDs %v and %d parameters", ids, pruned.Parameters())
		}
		// Noise follows identity, so the units that stay are drawn as before.
		before := mustSucceed(m.Sample(50, 1, nil))
		after := mustSucceed(pruned.Sample(50, 1, nil))
		for i := range before {
			if expected := slices.Delete(before[i].Hidden[0], 1, 2); !slices.Equal(after[i].Hidden[0], expected) {
				t.Fatalf("sample %d has states %v, expected %v", i, after[i].Hidden[0], expected)
			}
		}
	}
}

func TestFoldingIntoADuplicatePreservesTheLayerBelow(t *testing.T) {
	m := exact.NewRandomModel(dataset.Binary, 4, []int{2}, 3)
	folded := m.Clone()
	mustPass(folded.Fold(1, 0, sbn.Substitute{Constant: 1, Scale: -1, Other: 1}))
	for _, on := range []bool{false, true} {
		opposite := map[sbn.Unit]bool{{Layer: 1, ID: 0}: !on, {Layer: 1, ID: 1}: on}
		for column, expected := range mustSucceed(m.Sample(1, 1, opposite))[0].Visible {
			assertNear(t, "a column's probability", float64(mustSucceed(folded.Sample(1, 1, opposite))[0].Visible[column]), float64(expected), 1e-5)
		}
	}
}

func TestKeepingNoUnitRemovesTheLayersAbove(t *testing.T) {
	m := exact.NewRandomModel(dataset.Binary, 4, []int{3, 2, 2}, 4)
	mustPass(m.Keep(2, nil))
	if !slices.Equal(m.Widths(), []int{3}) {
		t.Errorf("actual widths %v", m.Widths())
	}
	mustPass(m.Keep(1, nil))
	assertNear(t, "the bound", m.Evaluate([]dataset.Row{nil}, sbn.EvalOptions{}).Bound.Mean, exact.ComputeLogLikelihood(m, nil), 1e-4)
}

func TestPatternsShowWhatAUnitAddsToTheVisibleLogits(t *testing.T) {
	m := exact.NewRandomModel(dataset.Binary, 4, []int{3, 1}, 5)
	if unit := (sbn.Unit{Layer: 1, ID: 2}); !reflect.DeepEqual(m.Pattern(unit), m.Weights(unit)) {
		t.Error("a first-layer pattern is not the unit's weights")
	}
	states := exact.EnumerateStates(m, nil)
	off := states[0].Below[1]
	on := states[len(states)-1].Below[1]
	for column, actual := range m.Patterns(2)[0] {
		var expected float64
		for unit := range on {
			expected += (on[unit] - off[unit]) * float64(*m.Gen[0].Weight.At(unit, column))
		}
		assertNear(t, "the top unit's pattern", float64(actual), expected, 1e-4)
	}
}
