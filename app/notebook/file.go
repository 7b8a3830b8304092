package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const (
	// MaxFileSize limits a report or a file of work. A pinned run adds about 0.3 MB.
	MaxFileSize = 64 << 20
	// maxEntries limits each of a file's answers, results and pins.
	maxEntries = 5000
	// maxNamePart limits the student's and the lab's part of a file name, in characters.
	maxNamePart = 40

	// A report holds its Work as JSON in a script element with this id. site/lessons/report.js writes it.
	reportMarker = `id="fabia-work"`
)

// ErrNotWork is the error for a file that holds no Work.
var ErrNotWork = errors.New("it is not a FABIA Lab report or saved work, or it was saved by a version whose reports hold no data")

// Parse reads saved work, or the work inside a report. The file is untrusted.
func Parse(file []byte) (Work, error) {
	if len(file) > MaxFileSize {
		return Work{}, fmt.Errorf("it is larger than the limit of %d MB", MaxFileSize>>20)
	}
	text := bytes.TrimSpace(file)
	if !bytes.HasPrefix(text, []byte("{")) {
		_, tail, isReport := bytes.Cut(text, []byte("<script type=\"application/json\" "+reportMarker+">"))
		if !isReport {
			return Work{}, ErrNotWork
		}
		text, _, _ = bytes.Cut(tail, []byte("</script>"))
	}
	var work Work
	if err := json.Unmarshal(text, &work); err != nil {
		return Work{}, fmt.Errorf("it is damaged: %w", err)
	}
	return work, work.validate()
}

func (w Work) validate() error {
	switch {
	case w.Format == 0:
		return ErrNotWork
	case w.Format != Format:
		return fmt.Errorf("it has format %d, and this version reads format %d", w.Format, Format)
	case max(len(w.Answers), len(w.Results), len(w.Pins)) > maxEntries || len(w.Lab.Sketch) > sketchSize:
		return fmt.Errorf("it is damaged: it has more than %d entries", maxEntries)
	}
	for _, result := range w.Results {
		if err := result.validate(); err != nil {
			return err
		}
	}
	for _, pin := range w.Pins {
		if err := pin.validate(); err != nil {
			return err
		}
		if slices.ContainsFunc(pin.Figures, func(f Figure) bool { return !strings.HasPrefix(f.Source, "data:image/") }) {
			return errors.New("it is damaged: a figure is not a data:image/ URL")
		}
	}
	return nil
}

func (s Snapshot) validate() error {
	hasNilRun := slices.ContainsFunc(s.Runs, func(run map[string]string) bool { return run == nil })
	isQuery := s.Address == "" || s.Address[0] == '?' || s.Address[0] == '#'
	if len(s.Runs) == 0 || hasNilRun || !isQuery {
		return fmt.Errorf("it is damaged: the run %.40q has no readings or an invalid address", s.Title)
	}
	return nil
}

// FileStem returns a file name without an extension, such as "Ada-Lovelace_Homework-1", that is valid on every system.
func FileStem(student, labTitle string) string {
	var parts []string
	for _, text := range []string{student, labTitle} {
		words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
		if len(words) > 0 {
			parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%.*s", maxNamePart, strings.Join(words, "-")), "-"))
		}
	}
	if len(parts) == 0 {
		return "report"
	}
	return strings.Join(parts, "_")
}
