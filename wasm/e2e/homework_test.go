package e2e

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/notebook"
)

// A scriptRunner opens a URL in some browser and runs the body of an async function there, which must return a string.
// It also returns the directory that receives downloads.
type scriptRunner func(url, script string) (result, downloadDirectory string)

// studentScript defines a student's actions for a scriptRunner's script.
const studentScript = `
	const find = (selector) => document.querySelector(selector);
	const waitFor = async (selector) => (await waitUntil(() => find(selector)?.checkVisibility()), find(selector));
	const press = (label) => [...document.querySelectorAll("#lessons button, dialog[open] button")].findLast((b) => b.textContent === label).click();
	const fire = (element) => ["input", "change"].forEach((type) => element.dispatchEvent(new Event(type, {bubbles: true})));
	const type = async (selector, text) => fire(Object.assign(await waitFor(selector), {value: text}));
	const choose = async (id, index) => (await waitFor("[data-question=" + id + "]")).querySelectorAll("input")[index].click();
	const read = async (from, name) => {
		const output = await waitFor("[data-from=" + from + "][data-show=" + name + "]");
		await waitUntil(() => /\d/.test(output.textContent));
		return Number(output.textContent.replace("−", "-"));
	};
	const upload = (selector, files) => {
		const transfer = new DataTransfer();
		for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
		find(selector).files = transfer.files;
		find(selector).dispatchEvent(new Event("change", {bubbles: true}));
	};
	const waitForStatus = (text) => waitUntil(() => find("dialog[open] [role=status]")?.textContent.includes(text));
	// A transaction starts only after the earlier ones have ended.
	const flushStorage = () => new Promise((resolve) => {
		indexedDB.open("fabia-lab-2").onsuccess = (event) => (event.target.result.transaction("entries").objectStore("entries").count().onsuccess = resolve);
	});
	const erase = async () => (press("Erase my work"), press("Erase"), waitForStatus("Erased"));
`

func newChromiumRunner(p *page) scriptRunner {
	directory := p.t.TempDir()
	behavior := browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: directory, BrowserContextID: chromedp.FromContext(p.ctx).BrowserContextID}
	if _, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, behavior); err != nil {
		p.t.Fatal(err)
	}
	p.goOffline()
	return func(url, script string) (string, string) {
		p.t.Helper()
		p.runActions(chromedp.Navigate(url))
		return evaluate[string](p, "(async () => {"+formatWaitUntilScript()+script+"})()"), directory
	}
}

func formatJSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// readDownload waits until a download ends with suffix, which shows that it is complete.
func (p *page) readDownload(path, suffix string) string {
	p.t.Helper()
	var content []byte
	p.waitUntil(path, func() bool {
		content, _ = os.ReadFile(path) // it may not exist yet
		return bytes.HasSuffix(content, []byte(suffix))
	})
	if err := os.Remove(path); err != nil {
		p.t.Fatal(err)
	}
	return string(content)
}

// doHomework has a student answer in one pack, reload, move to the corrected pack and save the report, which it returns.
// The numeric answer to "factor" is off by factorError.
func doHomework(t *testing.T, p *page, runScript scriptRunner, directory, student string, factorError int) string {
	original := "file://" + filepath.Join(directory, "lab.html")
	stem := notebook.FileStem(student, "How many causes lie behind a survey?")
	seed, _ := runScript(original, studentScript+fmt.Sprintf(`
		await type("[data-question=predict] textarea", "Independent: $p(v_1) p(v_2)$ <b>");
		await waitFor("[data-question=predict] .preview math");
		find("[data-experiment=pruned] > button").click();
		await type("#student-name", %q);
		press("Start");
		await waitUntil(() => fabia.state().status === "running");
		await fabia.set({speed: "max"});
		await waitUntil(() => fabia.state().status === "done");
		await type("[data-question=count] input", String(fabia.state().layers[0]));
		await choose("odd", 0);
		await choose("odd", 2);
		await flushStorage();
		return fabia.details().runs[0].inForce.seed;`, student))
	if seed != strconv.FormatUint(notebook.SeedForStudent(student), 10) {
		t.Errorf("%s has the seed %s", student, seed)
	}

	_, downloads := runScript(original+"?lesson=2", studentScript+fmt.Sprintf(`
		(await waitFor("[data-experiment=single] > button")).click();
		await waitUntil(() => fabia.details().values.layers === "1");
		await fabia.set({speed: "max"});
		const factor = 800 * (await read("pruned", "evidence") - await read("single", "evidence"));
		await type("[data-question=factor] input", (factor + %d).toFixed(0));
		await choose("choose", 1);
		await type("[data-question=fewer] textarea", "Fewer units.");
		press("Report");
		press("Save my work");
		await waitForStatus("Saved");
		await erase();
		return "";`, factorError))
	work := p.readDownload(filepath.Join(downloads, stem+".fabia-work.json"), "}")

	runScript("file://"+filepath.Join(directory, "corrected.html"), studentScript+fmt.Sprintf(`
		await waitFor("[data-question=count] input");
		press("Report");
		upload("#work-file", {"work.json": %s});
		await waitForStatus("Loaded 6 answers");
		await waitUntil(() => find("[data-question=odd] :checked") && find("#student").value);
		press("Save the report");
		await waitForStatus("Saved");
		await erase();
		return "";`, formatJSON(t, work)))
	return p.readDownload(filepath.Join(downloads, stem+".html"), "</html>")
}

func TestHomeworkFromHandoutToMarks(t *testing.T) {
	for _, browserName := range []string{"Chromium", "Firefox"} {
		t.Run(browserName, func(t *testing.T) {
			p := launchPage(t)
			runScript := newChromiumRunner(p)
			if browserName == "Firefox" {
				runScript = func(url, script string) (string, string) { return runInFirefox[string](t, url, script) }
			}
			homework := string(p.readFile("../../examples/homework.md"))
			lessons := p.writeFile("homework.md", []byte(homework))
			directory := filepath.Dir(lessons)
			survey, _ := filepath.Abs("../../examples/survey.csv") // the working directory exists
			withTypos := p.writeFile("homework.md", []byte(strings.NewReplacer("Left-handedness", "Left-handednes", "your run keep", "your\nrun kepe").Replace(homework)))
			p.runFabia(directory, "pack", "--data", survey, "--lessons", withTypos, "--no-answers", "--settings", "hide=view&autoplay=0")
			p.runFabia(directory, "pack", "--data", survey, "--lessons", lessons, "--no-answers", "--settings", "hide=view&autoplay=0", "--out", "corrected.html")

			reports := map[string]string{
				"ada.html": doHomework(t, p, runScript, directory, "Ada Lovelace", 0),
				"zoe.html": doHomework(t, p, runScript, directory, "Zoë Müller", 40),
			}
			// Marking must flag the edit, and still take the expected value from the replay.
			reports["zoe-edited.html"] = regexp.MustCompile(`"evidence":"[^"]*"`).ReplaceAllString(reports["zoe.html"], `"evidence":"−99.99"`)
			reports["ada (1).html"] = reports["ada.html"]
			reports["truncated.html"] = reports["ada.html"][:len(reports["ada.html"])-200]
			reportDirectory := t.TempDir()
			for name, report := range reports {
				if err := os.WriteFile(filepath.Join(reportDirectory, name), []byte(report), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			messages := p.runFabia(directory, "grade", reportDirectory, "--lessons", lessons, "--out", "marks.csv")
			for _, expected := range []string{"is a duplicate of", "truncated.html was skipped: it is damaged", "zoe-edited.html: edited: ", "Marked 3 reports"} {
				if !strings.Contains(messages, expected) {
					t.Errorf("fabia grade did not print %q:\n%s", expected, messages)
				}
			}
			marks := string(p.readFile(filepath.Join(directory, "marks.csv")))
			assertMarks(t, marks)

			reports["homework.md"] = homework
			_, downloads := runScript("file://"+filepath.Join(directory, "corrected.html"), studentScript+fmt.Sprintf(`
				await waitFor("[data-question=count] input");
				upload("#files", %s);
				await waitUntil(() => find("#marks table") || find("#marking .error"));
				if (find("#marking .error")) throw new Error(find("#marking .error").textContent);
				press("Save marks.csv");
				await waitForStatus("Saved");
				await type("#marks-view", "Answers to predict");
				await waitFor("#marks .cards math");
				if (!find("#marks .cards").textContent.includes("<b>")) throw new Error("an answer's text became HTML");
				return "";`, formatJSON(t, reports)))
			if pageMarks := p.readDownload(filepath.Join(downloads, "marks.csv"), "\n"); pageMarks != marks {
				t.Errorf("the page gives\n%s\nand the command line\n%s", pageMarks, marks)
			}
		})
	}
}

func assertMarks(t *testing.T, marks string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(marks)).ReadAll()
	if err != nil || len(records) != 4 {
		t.Fatalf("the marks are %s: %v", marks, err)
	}
	const flagsColumn = 5
	// After the student come total, out_of, unmarked, and the points of the seven questions.
	for index, expected := range []string{"Ada Lovelace,5,12,2,,1,0,1,1,2,", "Zoë Müller,3,12,2,,1,0,1,1,0,", "Zoë Müller,3,12,2,,1,0,1,1,0,"} {
		record := records[index+1]
		actual := strings.Join(slices.Concat(record[:1], record[2:flagsColumn], record[flagsColumn+1:flagsColumn+8]), ",")
		isEdited := strings.Contains(record[flagsColumn], "has evidence −99.99")
		if actual != expected || isEdited != (record[1] == "zoe-edited.html") || strings.Contains(record[flagsColumn], "edited: ") != isEdited {
			t.Errorf("the row is %q, expected %s", record, expected)
		}
	}
	if flags := records[1][flagsColumn]; flags != "" {
		t.Errorf("an unedited report has the flags %q", flags)
	}
}

// BenchmarkGradeSixtyReports times "fabia grade" and the page on a class in which every student finished each experiment of the example homework.
func BenchmarkGradeSixtyReports(b *testing.B) {
	const lessonsPath = "../../examples/homework.md"
	const surveyPath = "../../examples/survey.csv"
	source, err := os.ReadFile(lessonsPath)
	if err != nil {
		b.Fatal(err)
	}
	course, err := lesson.Compile(lessonsPath, source)
	if err != nil {
		b.Fatal(err)
	}
	directory := b.TempDir()
	var paths []string
	for index := range 60 {
		// These results have no readings to match, but cause the same replays as real ones.
		work := notebook.NewWork(course.Lab)
		work.Student = fmt.Sprint("Student ", index)
		for name, experiment := range course.Experiments {
			snapshot := notebook.Snapshot{Runs: []map[string]string{{}}}
			work.Results[name] = notebook.Result{Snapshot: snapshot, Experiment: experiment.Query, Seed: notebook.SeedForStudent(work.Student)}
		}
		report := `<meta name="generator" content="FABIA Lab report"><script type="application/json" id="fabia-work">` + formatJSON(b, work) + "</script>"
		paths = append(paths, filepath.Join(directory, work.Student+".html"))
		if err := os.WriteFile(paths[index], []byte(report), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("page", func(b *testing.B) {
		p := launchPage(b)
		packPath := filepath.Join(b.TempDir(), "lab.html")
		p.runFabia(".", "pack", "--data", surveyPath, "--lessons", lessonsPath, "--settings", "autoplay=0", "--out", packPath)
		for b.Loop() {
			p.openFile(packPath, "")
			p.uploadFiles(paths...)
			p.waitForText("#marking [role=status]", "Marked 60 reports")
		}
	})
	b.Run("command", func(b *testing.B) {
		for b.Loop() {
			command := exec.Command("../../dist/fabia", "grade", directory, "--lessons", lessonsPath, "--data", surveyPath, "--out", filepath.Join(b.TempDir(), "marks.csv"))
			output, err := command.CombinedOutput()
			if err != nil || !bytes.Contains(output, []byte("Marked 60 reports")) || bytes.Contains(output, []byte("failed")) {
				b.Fatalf("%v: %s", err, output)
			}
			b.ReportMetric(command.ProcessState.UserTime().Seconds(), "cpu-s")
		}
	})
}
