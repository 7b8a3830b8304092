package files

import (
	"bytes"
	"errors"

	"example.com/fabialab/app/export"
	"example.com/fabialab/app/impute"
	"example.com/fabialab/app/input"
	"example.com/fabialab/app/run"
	"example.com/fabialab/app/summary"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/interpret"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

const exportedSampleCount = 1000

var errNoModel = errors.New("no model has been opened")

// decodeModelData returns the session's model, and the packed examples of its run unless they are generated.
func (s *Session) decodeModelData(examples []byte) (*run.SavedModel, run.Data, error) {
	if s.model == nil {
		return nil, run.Data{}, errNoModel
	}
	saved := run.NewSavedModel(s.model)
	if saved.Config.IsGenerated() {
		return saved, run.Data{}, nil
	}
	set, test, err := packed.Decode(examples)
	return saved, run.Data{Set: set, Test: test}, err
}

// writeCodes replies with each row's code as CSV.
func (s *Session) writeCodes(_ wire.None, examples []byte) (wire.Reply, error) {
	saved, data, err := s.decodeModelData(examples)
	if err != nil {
		return wire.Reply{}, err
	}
	var file bytes.Buffer
	err = export.WriteCodes(&file, s.model, saved.Config, data, export.CodeOptions{Progress: s.progress})
	return wire.Reply{Data: file.Bytes()}, err
}

// writeSamples replies with exact samples from the model, as the command line writes them.
func (s *Session) writeSamples(wire.None, []byte) (wire.Reply, error) {
	if s.model == nil {
		return wire.Reply{}, errNoModel
	}
	var file bytes.Buffer
	err := export.Sampler{Model: s.model, Count: exportedSampleCount, Seed: run.NewSavedModel(s.model).Config.Seed, Temperature: 1}.Write(&file)
	return wire.Reply{Data: file.Bytes()}, err
}

// writeUnitTables replies with the tables that fabia summarize prints.
func (s *Session) writeUnitTables(_ wire.None, examples []byte) (wire.Reply, error) {
	saved, data, err := s.decodeModelData(examples)
	if err != nil {
		return wire.Reply{}, err
	}
	data.Hashes = saved.Hashes // the page sends the examples of the model's own run
	rows, err := saved.SelectTrainingRows(saved.Config.Data, data)
	if err != nil {
		return wire.Reply{}, err
	}
	tables, err := summary.Compute(s.model, rows, interpret.SummaryOptions{Seed: 1})
	if err != nil {
		return wire.Reply{}, err
	}
	body := wire.UnitTables{Notes: tables.Notes(), Markdown: tables.String()}
	for _, section := range tables.Sections() {
		body.Sections = append(body.Sections, wire.Section{Caption: section.Caption, Table: section.Table})
	}
	var file bytes.Buffer
	err = tables.LongTable().WriteCSV(&file)
	return wire.Reply{Body: body, Data: file.Bytes()}, err
}

// writeImputed replies with a summary, and the session's file with its missing cells filled in as fabia impute does.
func (s *Session) writeImputed(withProbabilities bool, _ []byte) (wire.Reply, error) {
	if s.model == nil {
		return wire.Reply{}, errNoModel
	}
	options := input.ReadOptions(run.NewSavedModel(s.model).Config.Reading, s.model)
	options.Limits = read.PageLimits()
	options.InMemory = true
	options.KeepRecords = true
	data, err := read.Files(s.files, options)
	if err != nil {
		return wire.Reply{}, err
	}
	table, err := impute.Fill(s.model, data, sbn.EvalOptions{Seed: 1})
	if err != nil {
		return wire.Reply{}, err
	}
	var file bytes.Buffer
	err = table.WriteCSV(&file, withProbabilities)
	return wire.Reply{Body: table.Summary(), Data: file.Bytes()}, err
}
