// Package files is the page's reader of the visitor's files and writer of its larger exports.
// It is plain Go, which wasm/files connects to a Web Worker.
package files

import (
	"bytes"
	"maps"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/film"
	"example.com/fabialab/wasm/internal/wire"
)

// A Session holds the inputs of one job, as the page sends them.
type Session struct {
	emit   wire.Emit
	files  []read.File
	model  *sbn.Model
	film   film.Film
	packer packer
	marker marker
	supply supply
}

// NewSession returns a session that reports its progress to emit.
func NewSession(emit wire.Emit) *Session { return &Session{emit: emit} }

// Routes returns the requests that the session answers.
func (s *Session) Routes() wire.Routes {
	routes := wire.Routes{
		"admit": wire.NewHandler(admit),
		"file": wire.NewHandler(func(name string, content []byte) (wire.Reply, error) {
			s.files = append(s.files, read.Bytes(name, content))
			return wire.Reply{}, nil
		}),
		"read":       wire.NewHandler(s.read),
		"model":      wire.NewHandler(s.openModel),
		"codes":      wire.NewHandler(s.writeCodes),
		"unitTables": wire.NewHandler(s.writeUnitTables),
		"impute":     wire.NewHandler(s.writeImputed),
		"samples":    wire.NewHandler(s.writeSamples),
		"lessons": wire.NewHandler(func(name string, markdown []byte) (wire.Reply, error) {
			course, err := lesson.Compile(name, markdown)
			return wire.Reply{Body: course}, err
		}),
		"supply":   wire.NewHandler(s.supply.add),
		"packData": wire.NewHandler(s.packer.setData),
		"pack": wire.NewHandler(func(choices packChoices, _ []byte) (wire.Reply, error) {
			return s.packer.build(choices, s.model, &s.supply)
		}),
		"picture": wire.NewHandler(func(size wire.Size, pixels []byte) (wire.Reply, error) {
			return wire.Reply{}, s.film.Add(size.Width, size.Height, pixels)
		}),
		"gif": wire.NewHandler(func(wire.None, []byte) (wire.Reply, error) {
			var file bytes.Buffer
			err := s.film.Encode(&file)
			return wire.Reply{Data: file.Bytes()}, err
		}),
	}
	maps.Copy(routes, s.marker.routes(&s.supply))
	return routes
}

func (s *Session) progress(done, total int64) {
	s.emit("progress", float64(done)/float64(max(total, 1)), nil)
}

// openModel keeps a model. If that was trained on a user's files, it answers with what to call them.
func (s *Session) openModel(_ wire.None, file []byte) (wire.Reply, error) {
	m, err := sbn.Load(file)
	if err != nil {
		return wire.Reply{}, err
	}
	s.model = m
	switch saved := run.NewSavedModel(m); {
	case saved.Config.IsBuiltIn():
		return wire.Reply{Body: ""}, nil
	case saved.Config.Data == run.OwnData || saved.Config.Data == run.PackData:
		return wire.Reply{Body: "data of your own"}, nil
	default:
		return wire.Reply{Body: saved.Config.Data}, nil
	}
}
