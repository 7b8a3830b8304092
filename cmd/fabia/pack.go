package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/link"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/pack"
	"example.com/fabialab/dataset/read"
	"example.com/fabialab/site"
)

const (
	noLessons       = "none"
	defaultPackPath = "lab.html"
)

// labFlags describe a teacher's lab, for pack, site and grade.
type labFlags struct {
	dataFlags
	lessons, settings, model string
	noAnswers, keepPractice  bool
}

func (l *labFlags) addFlags(cmd *cobra.Command, lessonsHelp string) {
	addFlags(cmd,
		option.Text("data", "", "the examples: a file, or mnist, fashion, sotu, synthetic or shapes (default: mnist)", &l.Data),
		option.Text("lessons", "", lessonsHelp, &l.lessons),
		option.Text("settings", "", "what the page opens with, as in its address: 'layers=50&seed=student'", &l.settings),
		option.Text("model", "", "a trained model to open with", &l.model))
	addFlags(cmd, append(l.ReadingTable(), l.FileTable().Omit("valid", "scored")...)...)
}

// addHandoutFlags adds the flags of the commands that write a lab.
func (l *labFlags) addHandoutFlags(cmd *cobra.Command) {
	l.addFlags(cmd, "a Markdown file of lessons, or none (default: with mnist, the lab's own)")
	cmd.Flags().BoolVar(&l.noAnswers, "no-answers", false, "leave out the lessons' folded answers and keys")
	cmd.Flags().BoolVar(&l.keepPractice, "keep-practice", false, "with --no-answers, keep those of practice questions")
}

func (l *labFlags) listPaths() []string { return append(l.Paths(), l.lessons, l.model) }

// assemble reads the teacher's files, prints what of them the lab will hold, and returns the lab.
func (l *labFlags) assemble(cmd *cobra.Command, built fs.FS, isHosted bool) (*pack.Site, error) {
	shipped, err := pack.Open(built)
	if err != nil {
		return nil, err
	}
	contents, err := l.readContents(cmd)
	if err != nil {
		return nil, err
	}
	contents.Hosted = isHosted
	lab, err := contents.Assemble(shipped.Get)
	if err != nil {
		return nil, err
	}
	for _, sentence := range pack.Notice(contents.Data) {
		printNote("%s", sentence)
	}
	return lab, nil
}

func (l *labFlags) readContents(cmd *cobra.Command) (*pack.Contents, error) {
	settings, err := pack.ParseSettings(l.settings)
	if err != nil {
		return nil, fmt.Errorf("in --settings, %w", err)
	}
	contents := &pack.Contents{Settings: settings, NoLessons: l.lessons == noLessons, NoAnswers: l.noAnswers, KeepPractice: l.keepPractice}
	if l.lessons != "" && !contents.NoLessons {
		contents.Course, err = readLessons(l.lessons)
		if err != nil {
			return nil, err
		}
	}
	if err := l.inheritSettings(cmd, settings); err != nil {
		return nil, err
	}
	if err := l.readModel(cmd, contents); err != nil {
		return nil, err
	}
	return contents, l.readData(contents)
}

func readLessons(path string) (*lesson.Course, error) {
	text, err := readFileHead(path, lesson.MaxSize+1)
	if err != nil {
		return nil, err
	}
	return lesson.Compile(path, text)
}

// readFileHead returns at most the first maxSize bytes of a file.
func readFileHead(path string, maxSize int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxSize))
}

// inheritSettings takes the data and its reading options from --settings, which may be a URL copied from the page, where no flag gives them.
func (l *labFlags) inheritSettings(cmd *cobra.Command, settings map[string]string) error {
	copied := link.New()
	if err := copied.Table().SetAll(settings); err != nil {
		return fmt.Errorf("in --settings, %w", err)
	}
	if err := inheritFlags(cmd, l.ReadingTable(), copied.Table()); err != nil {
		return err
	}
	if l.Data == "" && !copied.IsBuiltIn() {
		return errors.New("the settings are for data of your own: give it with --data")
	}
	l.Data = cmp.Or(l.Data, copied.Data)
	return nil
}

func (l *labFlags) readModel(cmd *cobra.Command, contents *pack.Contents) error {
	if l.model == "" {
		return nil
	}
	saved, err := openModel(l.model)
	if err != nil {
		return err
	}
	contents.Model = saved.Model
	if _, namesData := contents.Settings["data"]; namesData {
		return nil
	}
	return l.defaultToModelData(cmd, saved)
}

func (l *labFlags) readData(contents *pack.Contents) error {
	if l.IsBuiltIn() && l.Test != "" {
		return errors.New("--test goes with a file of your own as --data")
	}
	if l.IsBuiltIn() {
		contents.Settings["data"] = l.Data
		return nil
	}
	l.readLimits = read.PageLimits()
	data, err := l.loadData(contents.Model, true)
	if errors.Is(err, read.ErrTooLarge) {
		return fmt.Errorf("a browser has to train on this data: %w", err)
	}
	if err != nil {
		return err
	}
	contents.Data = data.Data
	return nil
}

func newPackCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "pack", Short: "Save the lab, with your data and lessons, as one HTML file", Args: requireArgument("")}
	var flags labFlags
	var out output
	flags.addHandoutFlags(cmd)
	out.addFlags(cmd, "the HTML file to write (default: "+defaultPackPath+")")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		built, err := site.Built()
		if err != nil {
			return err
		}
		out.setDefaultPath(defaultPackPath)
		if err := out.check(flags.listPaths()...); err != nil {
			return err
		}
		lab, err := flags.assemble(cmd, built, false)
		if err != nil {
			return err
		}
		page, err := lab.BuildSingleFile()
		if err != nil {
			return err
		}
		return out.write(newContentWriter(page))
	}
	return cmd
}

func newContentWriter(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}
