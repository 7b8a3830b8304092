package files

import (
	"errors"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/link"
	"example.com/fabialab/app/pack"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/sbn"
	"example.com/fabialab/wasm/internal/wire"
)

// A supply holds the files that the page has sent on request. site/js/supply.js is the other end.
type supply struct {
	files map[string][]byte
	// missingName is the file that the current request lacks, if any.
	missingName string
}

func (s *supply) add(name string, content []byte) (wire.Reply, error) {
	if s.files == nil {
		s.files = map[string][]byte{}
	}
	s.files[name] = content
	s.missingName = ""
	return wire.Reply{}, nil
}

func (s *supply) get(name string) ([]byte, error) {
	content, exists := s.files[name]
	if !exists {
		s.missingName = name
		return nil, errors.New("the page has not sent " + name)
	}
	return content, nil
}

// A packer holds the parts of "Save this lab".
type packer struct{ data run.Data }

// packChoices is the state of the dialog.
type packChoices struct {
	// Values holds all the page's options.
	Values map[string]string
	// Course is nil for the shipped lessons.
	Course                     *lesson.Course
	Lessons, Answers, Practice bool
}

// setData stores the visitor's packed examples, if there are any, and replies with the notice to show before saving.
func (p *packer) setData(_ wire.None, examples []byte) (wire.Reply, error) {
	if len(examples) > 0 {
		set, test, err := packed.Decode(examples)
		if err != nil {
			return wire.Reply{}, err
		}
		p.data = run.NewData(set, test)
	}
	return wire.Reply{Body: pack.Notice(p.data)}, nil
}

// build replies with the lab as one file, or with the name of a file of the site that it needs first. model may be nil.
func (p *packer) build(choices packChoices, model *sbn.Model, shipped *supply) (wire.Reply, error) {
	settings, err := link.ParseValues(choices.Values)
	if err != nil {
		return wire.Reply{}, err
	}
	// Students start at the first lesson, whichever the teacher was trying.
	settings.Lesson = min(settings.Lesson, 1)
	contents := pack.Contents{
		Data: p.data, Model: model, Course: choices.Course,
		NoLessons: !choices.Lessons, NoAnswers: !choices.Answers, KeepPractice: choices.Practice,
	}
	contents.Settings, err = pack.ParseSettings(settings.Table().Query())
	if err != nil {
		return wire.Reply{}, err
	}
	lab, err := contents.Assemble(shipped.get)
	if shipped.missingName != "" {
		return wire.Reply{Body: wire.Needs{File: shipped.missingName}}, nil
	}
	if err != nil {
		return wire.Reply{}, err
	}
	page, err := lab.BuildSingleFile()
	return wire.Reply{Data: page}, err
}
