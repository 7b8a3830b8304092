package pack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"example.com/fabialab/app/export"
	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/link"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/sbn"
)

// The names of a site's files, apart from Page and the data sets.
const (
	Lessons = "lessons.json"
	Model   = run.PackData + ".safetensors"
	// FileProgram is in every pack and site, and contains the engine.
	FileProgram   = "files"
	viewProgram   = "view"
	engineProgram = "engine"
)

// digitsData is the data of the shipped lessons, and the fallback of a lab of generated data.
const digitsData = "mnist"

// Contents are a teacher's choices.
type Contents struct {
	// Settings holds the page's options that were chosen, by name.
	Settings map[string]string
	// Data is the teacher's own. If it has no Set, Settings name the data.
	Data run.Data
	// Model is the one to open with, or nil.
	Model *sbn.Model
	// Course is nil for the shipped lessons, which come only with the digits.
	Course    *lesson.Course
	NoLessons bool
	// NoAnswers omits every folded answer and key, except those of practice questions if KeepPractice is set.
	NoAnswers, KeepPractice bool
	// Hosted keeps every shipped data set, and the engine as a small program of its own.
	Hosted bool
}

// ParseSettings parses URL parameters or a whole URL. Unlike the page, it rejects unknown names.
func ParseSettings(line string) (map[string]string, error) {
	table := link.New().Table()
	line = line[strings.IndexByte(line, '?')+1:]
	for pair := range strings.FieldsFuncSeq(line, func(r rune) bool { return r == '&' || r == '#' }) {
		name, _, _ := strings.Cut(pair, "=")
		if _, exists := table.Find(name); !exists {
			return nil, fmt.Errorf("the page has no parameter %.40q", name)
		}
	}
	return table.SplitQuery(line)
}

// A FileSource returns a file of the shipped site, gzipped.
type FileSource func(name string) ([]byte, error)

// Assemble returns the site with these contents. It requests only the shipped files that it needs.
func (c Contents) Assemble(getShipped FileSource) (*Site, error) {
	settings, err := c.resolveSettings()
	if err != nil {
		return nil, err
	}
	s := &Site{Files: map[string][]byte{}}
	if err := s.copyFiles(getShipped, Page, FileProgram, viewProgram, Lessons); err != nil {
		return nil, err
	}
	course, err := c.selectCourse(s, settings)
	if err != nil {
		return nil, err
	}
	lessonSource := "own"
	if len(course.Lessons) == 0 {
		lessonSource = "none"
		settings.Lesson = 0
	} else if c.Course == nil {
		lessonSource = "shipped"
	}
	s.Lab = &Lab{Settings: settings.Table().Query(), Lessons: lessonSource}
	if err := s.copyFiles(getShipped, c.listOptionalFiles(settings, course)...); err != nil {
		return nil, err
	}
	return s, errors.Join(s.addJSON(Lessons, course), c.addData(s), c.addModel(s), c.checkFirstRun(s, settings))
}

func (s *Site) copyFiles(source FileSource, names ...string) error {
	for _, name := range names {
		content, err := source(name)
		if err != nil {
			return err
		}
		s.Files[name] = content
	}
	return nil
}

// resolveSettings returns the options that the lab opens with.
func (c Contents) resolveSettings() (*link.Link, error) {
	values := map[string]string{}
	if c.Course != nil && len(c.Course.Lessons) > 0 {
		values["lesson"] = "1"
	}
	maps.Copy(values, c.Settings)
	if c.Data.Set != nil {
		values["data"] = run.PackData
	} else if values["data"] == run.OwnData || values["data"] == run.PackData {
		return nil, errors.New("the settings are for data of your own, but none is given")
	}
	values["model"] = option.Off
	if c.Model != nil {
		values = c.addModelSettings(values)
	}
	settings, err := link.ParseValues(values)
	if err != nil {
		return nil, err
	}
	settings.Reading = run.Reading{} // it names columns, and the data has been read
	return settings, nil
}

// addModelSettings uses the settings of the model's run as defaults, so that the model is tested on its own split.
func (c Contents) addModelSettings(chosen map[string]string) map[string]string {
	saved := run.NewSavedModel(export.PublicModel(c.Model))
	config := saved.ConfigFor(cmp.Or(chosen["data"], digitsData), c.Data.Hashes)
	values := config.Table(run.NativeLimits).Values()
	maps.Copy(values, chosen)
	values["model"] = run.PackData
	delete(values, "changes") // they have been applied to the model
	return values
}

// selectCourse returns the lessons to hand out. With none, there is still the glossary.
func (c Contents) selectCourse(s *Site, settings *link.Link) (*lesson.Course, error) {
	course := c.Course
	if course == nil {
		var err error
		course, err = s.ReadCourse()
		if err != nil {
			return nil, err
		}
	}
	if c.NoLessons || c.Course == nil && settings.Data != digitsData {
		return course.WithoutLessons(), nil
	}
	if settings.Lesson > len(course.Lessons) {
		return nil, fmt.Errorf("the settings open lesson %d, but the last is %d", settings.Lesson, len(course.Lessons))
	}
	for _, experiment := range course.Experiments {
		query, _ := url.ParseQuery(experiment.Query) // the compiler encoded it
		if query.Get("model") == run.PackData && c.Model == nil {
			return nil, fmt.Errorf("the experiment %q is for a model of your own, but none is given", experiment.Title)
		}
	}
	if c.NoAnswers {
		return course.WithoutAnswers(c.KeepPractice), nil
	}
	return course, nil
}

// ReadCourse returns the site's lessons.
func (s *Site) ReadCourse() (*lesson.Course, error) {
	text, err := s.Read(Lessons)
	if err != nil {
		return nil, err
	}
	course := new(lesson.Course)
	return course, json.Unmarshal(text, course)
}

func (c Contents) listOptionalFiles(settings *link.Link, course *lesson.Course) []string {
	if c.Hosted {
		return append([]string{engineProgram}, run.ShippedData...)
	}
	return slices.DeleteFunc(slices.Clone(run.ShippedData), func(name string) bool {
		isFallback := name == digitsData && settings.IsGenerated()
		return name != settings.Data && !slices.Contains(course.Data, name) && !isFallback
	})
}

func (s *Site) addJSON(name string, value any) error {
	text, err := json.Marshal(value)
	s.Add(name, text)
	return err
}

func (c Contents) addData(s *Site) error {
	if c.Data.Set == nil {
		return nil
	}
	file, err := packed.Encode(export.PublicSet(c.Data.Set), export.PublicSet(c.Data.Test))
	s.Add(run.PackData, file)
	return err
}

func (c Contents) addModel(s *Site) error {
	if c.Model == nil {
		return nil
	}
	var file bytes.Buffer
	err := export.PublicModel(c.Model).Save(&file)
	s.Add(Model, file.Bytes())
	return err
}

// checkFirstRun creates the trainer of the lab's first run, so that the teacher sees any error before the class does.
func (c Contents) checkFirstRun(s *Site, settings *link.Link) error {
	data := c.Data
	if slices.Contains(run.ShippedData, settings.Data) {
		file, err := s.Read(settings.Data)
		if err != nil {
			return err
		}
		data.Set, data.Test, err = packed.Decode(file)
		if err != nil {
			return err
		}
	}
	options := run.OpenOptions{Limits: run.BrowserLimits}
	if c.Model != nil {
		options.Model = run.NewSavedModel(c.Model)
	}
	config := settings.Config
	config.Seed = min(config.Seed, run.MaxSeed) // seed=student is stored above the range
	opened, err := run.Open(config, data, options)
	if err != nil {
		return err
	}
	_, err = opened.NewTrainer()
	return err
}
