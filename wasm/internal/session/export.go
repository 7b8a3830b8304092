package session

import (
	"bytes"
	"errors"
	"strconv"

	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/frame"
	"example.com/fabialab/wasm/internal/wire"
)

// exportModel replies with the model file of the last completed step.
func (r *activeRun) exportModel(wire.None) (wire.Reply, error) {
	if r.player.GetPlayback().Status == wire.Failed {
		return wire.Reply{}, errors.New("this run has diverged: rewind it to save an earlier model")
	}
	var file bytes.Buffer
	err := r.capture().Model.Save(&file)
	return wire.Reply{Data: file.Bytes()}, err
}

// exportFilm replies with the recorded frames so far and the current one, in one message so that they are of one run.
func (r *activeRun) exportFilm(wire.None) (wire.Reply, error) {
	var film wire.Film
	var pixels []byte
	addFrame := func(output frame.Output) {
		pixels = append(pixels, output.Pixels...)
		film.Frames = append(film.Frames, output.Frame)
		film.Ends = append(film.Ends, len(pixels))
	}
	current := r.buildFrame(r.capture())
	current.Inspection = nil
	for _, recording := range r.recordings.UpToStep(current.Step - 1) {
		addFrame(recording.Value)
	}
	addFrame(current)
	return wire.Reply{Body: film, Data: pixels}, nil
}

// curves holds the curves of the runs on screen, and the finished runs of a sweep.
type curves struct {
	Runs []struct {
		Name  string
		Curve []wire.Point
	}
	Sweep []wire.Score
}

// exportCurves replies with a CSV row for each point of a curve, and for each run of a sweep.
func exportCurves(request curves, _ []byte) (wire.Reply, error) {
	header := []string{"run", "step", "train_seconds", "train_bound", "test_bound", "units"}
	if len(request.Sweep) > 0 {
		header = append(header, "examples", "gfic", "evidence", "aic", "bic", "cv", "marginal")
	}
	firstLayerColumn := len(header)
	var rows [][]string
	for _, r := range request.Runs {
		for _, p := range r.Curve {
			row := make([]string, firstLayerColumn)
			copy(row, []string{r.Name, strconv.Itoa(p.Step), formatCell(p.Seconds), formatCell(p.TrainBound), formatCell(p.TestBound), strconv.Itoa(prose.Sum(p.Widths))})
			for index, width := range p.Widths {
				row = append(row, strconv.Itoa(width))
				if len(row) > len(header) {
					header = append(header, "layer_"+strconv.Itoa(index+1))
				}
			}
			rows = append(rows, row)
		}
	}
	for _, s := range request.Sweep {
		rows = append(rows, []string{
			"sweep", "", formatCell(s.Seconds), formatCell(s.TrainBound), formatCell(s.TestBound), strconv.Itoa(s.Units), strconv.Itoa(s.Examples),
			formatCell(s.GFIC), formatCell(s.Evidence), formatCell(s.AIC), formatCell(s.BIC), formatOptionalCell(s.CV), formatOptionalCell(s.Marginal),
		})
	}
	table := prose.Table{header}
	for _, row := range rows {
		table = append(table, append(row, make([]string, len(header)-len(row))...))
	}
	var file bytes.Buffer
	err := table.WriteCSV(&file)
	return wire.Reply{Data: file.Bytes()}, err
}

func formatCell(value float64) string { return strconv.FormatFloat(value, 'f', 3, 64) }

func formatOptionalCell(value *float64) string {
	if value == nil {
		return ""
	}
	return formatCell(*value)
}
