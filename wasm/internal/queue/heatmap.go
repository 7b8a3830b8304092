package queue

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"example.com/fabialab/app/compare"
	"example.com/fabialab/app/explain"
	"example.com/fabialab/app/link"
	"example.com/fabialab/app/render"
	"example.com/fabialab/app/run"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/player"
	"example.com/fabialab/wasm/internal/wire"
)

const (
	// The size of heat map that fits its panel.
	maxHeatmapUnits    = 16
	maxHeatmapFeatures = 26
	// heatmapsPerRun is how often the heat map is recomputed during training.
	heatmapsPerRun = 10
)

// A heatmapKey is all that a heat map depends on. It is the zero value if the page shows none.
type heatmapKey struct {
	run *run.Run
	// features is link.HeatmapFields or link.HeatmapLabels.
	features    string
	changeCount int
	// step is rounded down while the run advances.
	step int
}

func newHeatmapKey(plan *Plan, playback player.Playback, s *player.State) heatmapKey {
	if plan.page.Repeats == 0 || plan.page.Sweep != run.NoSweep {
		return heatmapKey{}
	}
	key := heatmapKey{run: s.Run, features: link.HeatmapFields, changeCount: len(playback.Config.Changes), step: s.Step}
	// A map against single pixels says little, so pictures default to labels.
	prefersLabels := plan.page.Heatmap == link.HeatmapLabels || plan.page.Heatmap != link.HeatmapFields && s.Run.Train.Width > 0
	if prefersLabels && len(s.Run.Train.Labels) > 0 {
		key.features = link.HeatmapLabels
	}
	if playback.Status == wire.Running || playback.IsSeeking {
		key.step -= key.step % max(1, playback.StepCount/heatmapsPerRun)
	}
	return key
}

// A heatmapCache holds the last heat map, which is too slow to compute for every frame.
type heatmapCache struct {
	explain.Heatmap
	key  heatmapKey
	step int
}

func (c *heatmapCache) update(s *player.State, key heatmapKey) {
	if c.key == key {
		return
	}
	*c = heatmapCache{key: key, step: s.Step}
	switch {
	case s.Model.Depth() == 0:
	case key.features == link.HeatmapLabels:
		// Recognize, because refining the posterior of thousands of rows would block the worker for seconds.
		c.Heatmap, _ = explain.NewLabelHeatmap(s.Model, s.Run.SelectProbeRows(), s.Model.Recognize) // fails only without labels
	default:
		c.Heatmap = explain.NewFieldHeatmap(s.Model)
	}
}

// describeHeatmap returns the heat map, with the number of repeats in which each unit recurs.
func (q *Queue) describeHeatmap(result compare.RepeatsResult, s *player.State, key heatmapKey) (*wire.Heatmap, render.Chart) {
	description := &wire.Heatmap{By: key.features, Labelled: len(s.Run.Train.Labels) > 0, Caption: "There are no units to map."}
	q.heatmap.update(s, key)
	if len(q.heatmap.Units) == 0 {
		return description, render.Chart{}
	}
	chart := q.heatmap.Chart(maxHeatmapUnits, maxHeatmapFeatures)
	description.Caption = chart.Title + "."
	if !s.IsDone {
		description.Caption += " At step " + prose.FormatCount(q.heatmap.step) + "."
	} else if len(result.Runs) > 1 {
		chart.X.Title = fmt.Sprintf("unit (found in so many of %d runs)", len(result.Runs))
		for _, unit := range result.Units {
			if i := slices.Index(chart.X.Categories, unit.Unit); i >= 0 {
				chart.X.Categories[i] = fmt.Sprintf("%s (%d)", unit.Unit, unit.RunCount)
			}
		}
	}
	return description, chart
}

// WriteHeatmap writes the whole of the heat map on screen as CSV.
func (q *Queue) WriteHeatmap(w io.Writer) error {
	if len(q.heatmap.Units) == 0 {
		return errors.New("there are no units to map")
	}
	return q.heatmap.Table().WriteCSV(w)
}
