package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/spf13/cobra"

	"example.com/fabialab/app/grade"
	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/link"
	"example.com/fabialab/app/notebook"
	"example.com/fabialab/app/option"
	"example.com/fabialab/app/pack"
	"example.com/fabialab/app/run"
	"example.com/fabialab/cmd/fabia/internal/replay"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/site"
)

// replayProgramPath is where scripts/setup.sh puts wasm/replay, gzipped, in the built site.
const replayProgramPath = "replay.bin"

// gradeFlags describe the lab that was handed out: by its file, or by the flags that made it.
type gradeFlags struct {
	labFlags
	packPath string
	out      output
}

func newGradeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "grade DIRECTORY", Short: "Mark students' reports by replaying their experiments", Args: requireArgument("a directory of reports")}
	var flags gradeFlags
	flags.addFlags(cmd, "the Markdown file of the lessons, with their answers")
	addFlags(cmd, option.Text("pack", "", "the lab that was handed out, for its data and settings (default: "+defaultPackPath+" if it exists and --data is not given)", &flags.packPath))
	flags.out.addFlags(cmd, "the CSV file to write (default: marks.csv)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) }
	return cmd
}

func (f *gradeFlags) run(cmd *cobra.Command, directory string) error {
	if f.lessons == "" || f.lessons == noLessons {
		return errors.New("give --lessons: the Markdown file that has the questions and their answers")
	}
	f.out.setDefaultPath("marks.csv")
	if err := f.out.check(append(f.listPaths(), f.packPath)...); err != nil {
		return err
	}
	course, err := readLessons(f.lessons)
	if err != nil {
		return err
	}
	built, err := site.Built()
	if err != nil {
		return err
	}
	shipped, err := pack.Open(built)
	if err != nil {
		return err
	}
	lab, err := f.openLab(cmd, shipped, course)
	if err != nil {
		return err
	}
	settings, err := link.Parse(lab.Lab.Settings)
	if err != nil {
		return err
	}
	batch, err := grade.NewBatch(grade.Options{Course: course, Settings: settings.Table().Values(), Engine: shipped.Hash(pack.FileProgram)})
	if err != nil {
		return err
	}
	if err := addReports(batch, directory); err != nil {
		return err
	}
	queries, err := batch.ListQueries()
	if err != nil {
		return fmt.Errorf("%w: give the lab that you handed out with --pack, or its data with --data", err)
	}
	replays, err := replayAll(cmd.Context(), built, lab, queries)
	if err != nil {
		return err
	}
	sheet := batch.Mark(replays)
	printFlags(sheet)
	if len(sheet.Rows) == 0 {
		return fmt.Errorf("%s holds no report of these lessons", directory)
	}
	return f.out.write(sheet.WriteCSV)
}

// openLab returns the lab that was handed out.
func (f *gradeFlags) openLab(cmd *cobra.Command, shipped *pack.Site, course *lesson.Course) (*pack.Site, error) {
	isDescribed := cmp.Or(f.Data, f.settings, f.model) != ""
	if isDescribed && f.packPath != "" {
		return nil, errors.New("--pack has the lab's data, settings and model, so it does not go with --data, --settings or --model")
	}
	_, statErr := os.Stat(defaultPackPath)
	if isDescribed || f.packPath == "" && statErr != nil {
		contents, err := f.readContents(cmd)
		if err != nil {
			return nil, err
		}
		return contents.Assemble(shipped.Get)
	}
	path := cmp.Or(f.packPath, defaultPackPath)
	lab, err := pack.OpenPage(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	handedOut, err := lab.ReadCourse()
	if err != nil || lab.Lab == nil || !handedOut.Lab.IsRevisionOf(course.Lab) {
		return nil, fmt.Errorf("%s was not made from %s: give the right lab with --pack, or its data with --data", path, f.lessons)
	}
	printNote("Replaying with the data and settings of %s", path)
	return lab, nil
}

// addReports adds every file under directory, since course systems give each student a subdirectory. It omits hidden files.
func addReports(batch *grade.Batch, directory string) error {
	info, err := os.Stat(directory)
	if err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a directory: put the reports in one, and unzip any archive", directory)
	}
	return fs.WalkDir(os.DirFS(directory), ".", func(name string, entry fs.DirEntry, err error) error {
		isHidden := name != "." && strings.HasPrefix(filepath.Base(name), ".")
		switch {
		case err != nil:
			batch.Skip(name, err)
		case entry.IsDir() && isHidden:
			return fs.SkipDir
		case entry.IsDir() || isHidden:
		case !entry.Type().IsRegular():
			batch.Skip(name, errors.New("it is not a regular file"))
		default:
			content, err := readFileHead(filepath.Join(directory, name), notebook.MaxFileSize+1)
			if err != nil {
				batch.Skip(name, err)
				break
			}
			batch.AddReport(name, content)
		}
		return nil
	})
}

func replayAll(ctx context.Context, built fs.FS, lab *pack.Site, queries []string) (map[string]notebook.Replay, error) {
	compressed, err := fs.ReadFile(built, replayProgramPath)
	if err != nil {
		return nil, err
	}
	program, err := pack.Decompress(compressed)
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{}
	for name := range lab.Files {
		if name != run.PackData && name != pack.Model && !slices.Contains(run.ShippedData, name) {
			continue
		}
		content, err := lab.Read(name)
		if err != nil {
			return nil, err
		}
		files[name] = &fstest.MapFile{Data: content}
	}
	bar := newProgress()
	defer bar.clear()
	onProgress := bar.newCounter("replaying " + prose.FormatPlural(len(queries), "run"))
	return replay.Runner{Program: program, Files: files, Threads: runtime.GOMAXPROCS(0), OnProgress: onProgress}.RunAll(ctx, queries)
}

// printFlags names each skipped or flagged file. Their text is untrusted, so control characters are escaped.
func printFlags(sheet *grade.Sheet) {
	for _, skipped := range sheet.Skipped {
		printNote("%s was skipped: %s", prose.QuoteIfControl(skipped.File), prose.QuoteIfControl(skipped.Reason))
	}
	for _, row := range sheet.Rows {
		for _, flag := range row.Flags {
			printNote("%s: %s", prose.QuoteIfControl(row.File), prose.QuoteIfControl(flag))
		}
	}
	printNote("%s", sheet.Summary)
}
