package files

import (
	"bytes"
	"errors"
	"fmt"

	"example.com/fabialab/app/grade"
	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/link"
	"example.com/fabialab/app/notebook"
	"example.com/fabialab/app/run"
	"example.com/fabialab/wasm/internal/replay"
	"example.com/fabialab/wasm/internal/wire"
)

// A marker holds one batch of reports. site/lessons/marking.js sends its requests in the order of routes.
type marker struct {
	batch   *grade.Batch
	replays map[string]notebook.Replay
}

type markingRequest struct {
	Course *lesson.Course
	// Settings is the query of the pack's settings. Home replaces it if the teacher has dropped their data on the page.
	Settings string
	Home     wire.Home
	Engine   string
}

// routes returns the marker's handlers. "replay" needs no batch, so that several workers can share the replays.
func (m *marker) routes(labFiles *supply) wire.Routes {
	return wire.Routes{
		"beginMarking": wire.NewCommandHandler(m.begin),
		"addReport": wire.NewHandler(func(name string, content []byte) (wire.Reply, error) {
			m.batch.AddReport(name, content)
			return wire.Reply{}, nil
		}),
		"listReplays": wire.NewHandler(m.listReplays),
		"replay": wire.NewHandler(func(query string, _ []byte) (wire.Reply, error) {
			result := replay.Run(query, labFiles.get)
			if labFiles.missingName != "" {
				return wire.Reply{Body: wire.Needs{File: labFiles.missingName}}, nil
			}
			return wire.Reply{Body: result}, nil
		}),
		"finishMarking": wire.NewCommandHandler(func(replays map[string]notebook.Replay) error {
			m.replays = replays
			return nil
		}),
		"marks": wire.NewHandler(m.getMarks),
	}
}

func (m *marker) begin(request markingRequest) error {
	settings, err := link.Parse(request.Settings)
	if err != nil {
		return err
	}
	values := settings.Table().Values()
	if request.Home.Values["data"] == run.OwnData {
		values = request.Home.Values
		values["data"] = run.PackData
	}
	m.batch, err = grade.NewBatch(grade.Options{Course: request.Course, Settings: values, Engine: request.Engine})
	return err
}

func (m *marker) listReplays(wire.None, []byte) (wire.Reply, error) {
	queries, err := m.batch.ListQueries()
	if errors.Is(err, grade.ErrMissingData) {
		err = fmt.Errorf("%w: open the file that you handed out, and drop your lessons and the reports on that", err)
	}
	return wire.Reply{Body: append([]string{}, queries...)}, err
}

// getMarks replies with the sheet, and with its CSV as the data.
func (m *marker) getMarks(manual grade.ManualPoints, _ []byte) (wire.Reply, error) {
	sheet := m.batch.Mark(m.replays)
	sheet.Apply(manual)
	var csv bytes.Buffer
	err := sheet.WriteCSV(&csv)
	return wire.Reply{Body: sheet, Data: csv.Bytes()}, err
}
