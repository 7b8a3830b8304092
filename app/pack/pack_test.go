package pack

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/run"
	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/packed"
	"example.com/fabialab/dataset/read"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compileCourse(experiment string) *lesson.Course {
	return must(lesson.Compile("hw.md", []byte("# One\n\n::: experiment Go {#go}\n?"+experiment+"\n:::\n\n::: answer Why\nPRIVATE answer\n:::\n")))
}

// newShippedSite has placeholders for the programs, and shapes for every data set.
func newShippedSite() *Site {
	s := &Site{Files: map[string][]byte{}}
	shapes, _, _ := dataset.Shapes(3, 50, 1)
	for _, name := range append([]string{engineProgram, viewProgram, FileProgram}, run.ShippedData...) {
		s.Add(name, must(packed.Encode(shapes, nil)))
	}
	s.Add(Page, []byte("<p>"+manifestStart+scriptEnd+"<script>start()</script>"))
	s.Add(Lessons, must(json.Marshal(compileCourse("data=sotu&steps=5"))))
	return s
}

func assembleLab(c Contents) (*Site, error) {
	return c.Assemble(newShippedSite().Get)
}

func readOwnData(name, header, row string, o read.Options) run.Data {
	text := header
	for i := range 40 {
		text += "\n" + strings.NewReplacer("#", string(rune('A'+i%26))+string(rune('a'+i/26)), "?", []string{"yes", "no"}[i%2], "!", []string{"milk", "tea", "jam"}[i%3]).Replace(row)
	}
	o.Limits = read.PageLimits()
	o.InMemory = true
	return run.NewData(must(read.Files([]read.File{read.Bytes(name, []byte(text))}, o)).Set, nil)
}

func TestPackOmitsIgnoredColumnsAndFileNames(t *testing.T) {
	for name, c := range map[string]struct {
		header, row string
		reading     run.Reading
	}{
		"table":   {"id,PRIVATE note,label,rain,drink", "PRIVATE#,PRIVATE?,?,?,!", run.Reading{Ignore: []string{"PRIVATE note"}}},
		"text":    {"id,PRIVATE note,review", "PRIVATE#,PRIVATE?,good ! and warm bread with !", run.Reading{Text: "review", Ignore: []string{"PRIVATE note"}}},
		"baskets": {"PRIVATE customer id,item", "PRIVATE#,!\nPRIVATE#,bread", run.Reading{As: "baskets"}},
	} {
		t.Run(name, func(t *testing.T) {
			data := readOwnData("PRIVATE.csv", c.header, c.row, read.Options{Ignore: c.reading.Ignore, Text: c.reading.Text, As: c.reading.As})
			settings := run.DefaultConfig()
			settings.Data = "/home/PRIVATE/PRIVATE.csv"
			settings.Reading = c.reading
			settings.Layers = []int{3}
			settings.Seed = 7
			settings.Split = run.Split{Fixed: true, Seed: 4}
			opened := must(run.Open(settings, data, run.OpenOptions{}))
			m := opened.ExportModel(must(opened.NewTrainer()))
			m.Metadata["files"] = "/home/PRIVATE"

			given := must(ParseSettings("data=own&steps=9#ignore=PRIVATE+note"))
			lab := must(assembleLab(Contents{Settings: given, Data: data, Model: m, Course: compileCourse("data=own&ignore=PRIVATE+note"), NoAnswers: true}))
			for name := range lab.Files {
				if bytes.Contains(bytes.ToUpper(must(lab.Read(name))), []byte("PRIVATE")) {
					t.Errorf("%s holds what is private: %.600q", name, must(lab.Read(name)))
				}
			}
			if expected := "data=pack&split=4&seed=7&steps=9&"; !strings.HasPrefix(lab.Lab.Settings, expected) || strings.Contains(lab.Lab.Settings, "PRIVATE") {
				t.Errorf("the settings are %q, expected %q and more", lab.Lab.Settings, expected)
			}
			set, _, err := packed.Decode(must(lab.Read(run.PackData)))
			saved := must(run.LoadModel(must(lab.Read(Model))))
			if err != nil || !saved.IsTrainedOn(run.PackData, run.NewData(set, nil).Hashes) || !slices.Equal(set.Labels, data.Set.Labels) {
				t.Errorf("the packed model and data no longer belong together: %v", err)
			}
		})
	}
}

func TestPackHoldsOnlyRequiredDataSets(t *testing.T) {
	data := readOwnData("a.csv", "rain,drink", "?,!", read.Options{})
	for _, c := range []struct {
		contents Contents
		sets     string
		lessons  string
	}{
		{Contents{}, "mnist sotu", "shipped"},
		{Contents{NoLessons: true}, "mnist", "none"},
		{Contents{Settings: map[string]string{"data": "fashion"}}, "fashion", "none"},
		{Contents{Data: data}, "pack", "none"},
		{Contents{Data: data, Course: compileCourse("data=fashion")}, "fashion pack", "own"},
		{Contents{Data: data, Hosted: true}, "engine fashion mnist pack sotu", "none"},
	} {
		lab := must(assembleLab(c.contents))
		sets := slices.DeleteFunc(slices.Sorted(maps.Keys(lab.Files)), func(name string) bool {
			return slices.Contains([]string{Page, Lessons, "view", "files"}, name)
		})
		if got := strings.Join(sets, " "); got != c.sets || lab.Lab.Lessons != c.lessons {
			t.Errorf("it holds %s, and lessons: %v; expected %s and %v", got, lab.Lab.Lessons, c.sets, c.lessons)
		}
	}
}

func TestInvalidContentsAreRejected(t *testing.T) {
	data := readOwnData("a.csv", "rain,drink", "?,!", read.Options{})
	for settings, expected := range map[string]string{
		"layrs=5": `no parameter "layrs"`, "layers=5000": "layers must be", "classes=cat": "no labels", "lesson=2": "the last is 1",
	} {
		given, err := ParseSettings(settings)
		if err == nil {
			_, err = assembleLab(Contents{Settings: given, Data: data, Course: compileCourse("steps=5")})
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s gave %v", settings, err)
		}
	}
	if _, err := assembleLab(Contents{Course: compileCourse("model=own")}); err == nil || !strings.Contains(err.Error(), `"Go" is for a model of your own`) {
		t.Errorf("an experiment without its model gave %v", err)
	}
}

func TestSiteRoundTripsAndEscapesSettings(t *testing.T) {
	site := newShippedSite()
	site.Lab = &Lab{Settings: "</script><script>alert(1)"}
	directory := fstest.MapFS{}
	for path, content := range must(site.BuildDirectory()) {
		directory[path] = &fstest.MapFile{Data: content}
		if IsAssetPath(path) == (path == Index) {
			t.Errorf("%s is not named after its contents", path)
		}
	}
	directory["lab.html"] = &fstest.MapFile{Data: must(site.BuildSingleFile())}
	if reopened := must(OpenPage(directory, "lab.html")); !maps.EqualFunc(reopened.Files, site.Files, bytes.Equal) || *reopened.Lab != *site.Lab {
		t.Errorf("the pack reads back with the settings %+v, or with other files", reopened.Lab)
	}
	if !maps.EqualFunc(must(Open(directory)).Files, site.Files, bytes.Equal) || bytes.Contains(must(site.BuildSingleFile()), []byte("<script>alert")) {
		t.Error("the files differ, or the settings became a script")
	}
}
