package files

import (
	"errors"
	"fmt"
	"strings"

	"example.com/fabialab/app/input"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// admit checks the files against the limits, and replies with a wire.Admission.
func admit(offers []wire.Offer, _ []byte) (wire.Reply, error) {
	limits := read.PageLimits()
	admission := wire.Admission{ModelIndex: -1}
	var totalSize int64
	for i, file := range offers {
		totalSize += file.Size
		name := strings.ToLower(file.Name)
		admission.IsCodebook = len(offers) == 1 && strings.Contains(name, "codebook") && strings.HasSuffix(name, ".csv")
		if !strings.HasSuffix(name, wire.ModelSuffix) {
			continue
		}
		if admission.ModelIndex >= 0 {
			return wire.Reply{}, errors.New("drop one model at a time")
		}
		admission.ModelIndex = i
	}
	switch {
	case len(offers) == 0:
		return wire.Reply{}, errors.New("there are no files in what was dropped")
	case len(offers) > limits.Files || totalSize > limits.FileBytes:
		return wire.Reply{}, fmt.Errorf("%w: the page takes %s files and %d MB in all, and the command line takes more",
			read.ErrTooLarge, prose.FormatCount(limits.Files), limits.FileBytes/1e6)
	}
	return wire.Reply{Body: admission}, nil
}

// read replies with a wire.Preview of the session's files, and their examples packed for the engine.
// An error that the preview's controls can correct is part of the preview.
func (s *Session) read(request wire.ReadRequest, _ []byte) (wire.Reply, error) {
	c, err := parseRequest(request)
	var data *read.Data
	if err == nil {
		data, err = s.readFiles(&c)
	}
	if err != nil && request.IsTentative && !errors.Is(err, read.ErrTooLarge) {
		return s.read(wire.ReadRequest{}, nil)
	}
	preview := wire.Preview{Settings: wire.ReadSettings{Values: c.reading.ReadingTable().Values()}}
	if errors.Is(err, read.ErrEncoding) || c.reading.Encoding != "" {
		preview.Encodings = previewEncodings(s.files, c.reading.Encoding)
	}
	s.files = nil
	report, hasReport := read.GetReport(data, err)
	if hasReport && s.model == nil {
		preview.Choices = listChoices(report, c)
		preview.Columns = previewColumns(report, c)
		preview.Settings.Overrides = formatCodebook(report.Overrides)
		preview.Settings.Codebook = formatCodebook(report.Codebook())
	}
	switch {
	case errors.Is(err, read.ErrEncoding):
		preview.Error = "The text is not UTF-8. Choose the encoding in which it reads correctly."
		return wire.Reply{Body: preview}, nil
	case err != nil && hasReport:
		preview.Error = err.Error()
		return wire.Reply{Body: preview}, nil
	case err != nil:
		return wire.Reply{}, err
	}
	return completePreview(preview, data)
}

// readFiles replaces the corrections with those that the session's model records, if it has one.
func (s *Session) readFiles(c *corrections) (*read.Data, error) {
	if s.model != nil {
		encoding := c.reading.Encoding
		*c = corrections{reading: run.NewSavedModel(s.model).Config.Reading}
		c.reading.Encoding = encoding
	}
	o := input.ReadOptions(c.reading, s.model)
	o.Overrides = c.overrides
	o.Limits = read.PageLimits()
	o.InMemory = true
	o.Progress = s.progress
	return read.Files(s.files, o)
}

func completePreview(preview wire.Preview, data *read.Data) (wire.Reply, error) {
	split, err := run.Open(run.DefaultConfig(), run.Data{Set: data.Set, Test: data.Test}, run.OpenOptions{})
	if err != nil {
		return wire.Reply{}, err
	}
	preview.Findings = append(listFindings(data.Report), describeSplit(split.Train.Len(), split.Test.Len(), data.Test != nil))
	if data.Set.Width == 0 {
		preview.Rows = data.Report.Preview
	} else {
		preview.Picture, err = drawPictures(data.Set.Sample(previewPictures, 0))
	}
	examples, packErr := packed.Encode(data.Set, data.Test)
	return wire.Reply{Body: preview, Data: examples}, errors.Join(err, packErr)
}
