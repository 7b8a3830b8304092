package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/app/pack"
)

const changedNote = "#lessons .changed"

func experimentSelector(name string) string { return fmt.Sprintf("[data-experiment='%s']", name) }

// resultSelector selects a reading of a finished experiment.
func resultSelector(from, name string) string {
	return fmt.Sprintf("[data-from=%s][data-show=%s]", from, name)
}

// liveSelector selects a reading in an experiment's notes.
func liveSelector(experiment, name string) string {
	return experimentSelector(experiment) + " [data-show=" + name + "]"
}

// pressButton clicks the button of the lessons or of a dialog that has some label.
func (p *page) pressButton(label string) {
	p.t.Helper()
	find := fmt.Sprintf(`[...document.querySelectorAll("#lessons button, dialog[open] button")].findLast(b => b.textContent === %q && b.checkVisibility())`, label)
	p.waitForCondition(find)
	p.execute(`document.querySelector("[data-pressed]")?.removeAttribute("data-pressed")`)
	p.execute(find + `.dataset.pressed = ""`)
	p.click("[data-pressed]")
}

// startExperiment presses an experiment's button, and waits until the lab has taken it up.
func (p *page) startExperiment(name string) {
	p.t.Helper()
	// Not by the mouse: the panel may still scroll to the last experiment's notes, and move the button.
	p.getBounds(experimentSelector(name) + " > button")
	p.execute(elementExpression(experimentSelector(name)+" > button") + ".click()")
	p.waitForCondition(`fabia.state().status !== "loading" && !document.querySelector("#lessons [aria-busy]")`)
	p.waitForCondition(elementExpression(experimentSelector(name)+" > div") + ".checkVisibility()")
}

// waitForReading waits for a live number of the lessons.
func (p *page) waitForReading(selector string) float64 {
	p.t.Helper()
	p.waitForCondition(`/\d/.test(` + elementExpression(selector) + "?.textContent)")
	number, err := strconv.ParseFloat(strings.NewReplacer(",", "", "−", "-").Replace(p.getText(selector)), 64)
	if err != nil {
		p.t.Fatal(err)
	}
	return number
}

// previewLessons drops a file of lessons on the page, and waits for its first title.
func (p *page) previewLessons(markdown string) {
	p.t.Helper()
	p.uploadFiles(p.writeFile("homework.md", []byte(markdown)))
	title, _, _ := strings.Cut(markdown, "\n")
	p.waitForCondition(fmt.Sprintf("%s?.textContent === %q", elementExpression("#lessons h2"), title[2:]))
}

func TestLessonsLoadOnFirstUseAndWorkByKeyboard(t *testing.T) {
	p := openPage(t, "layers=20&autoplay=0&hide=view")
	if slices.ContainsFunc(p.host.getRequests(), func(r request) bool { return strings.Contains(r.path, "lessons") }) {
		t.Error("the lessons loaded before they were asked for")
	}
	failures := make(chan bool, 1)
	failures <- true
	p.host.extra.HandleFunc(subPath+getAssetPath(t, "lessons.json"), func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-failures:
			http.Error(w, "busy", http.StatusServiceUnavailable)
		default:
			http.ServeFile(w, r, siteDirectory+"/"+getAssetPath(t, "lessons.json"))
		}
	})
	p.click("#open-lessons")
	p.waitForText("#notice-text", "lessons could not be loaded")
	p.takeConsoleErrors()
	p.click("#notice-action")
	p.waitForCondition(`document.activeElement.matches("#lessons h2") && location.search.includes("lesson=1")`)

	p.pressKeys(kb.Tab + kb.Enter)
	p.waitForText("#glossary [aria-current]:focus", "latent variable")
	p.auditAccessibility("the glossary")
	p.pressKeys(kb.Escape)
	p.waitForCondition(`!document.querySelector("#glossary")`)
	p.pressKeys(kb.Tab + kb.Tab + kb.Enter)
	before := p.waitForReading(liveSelector("untrained", "passBound"))
	if s := p.getState(); s.Status != "paused" || s.Step != 1 || p.getFrame(0).Pass.Seconds == 0 {
		t.Errorf("the slow step left the lab at %+v", s)
	}
	p.pressKeys(kb.Tab + kb.Tab + kb.Enter)
	p.waitForCondition("fabia.state().step === 2")
	p.pressKeys(kb.Tab + kb.Tab + kb.Enter)
	p.waitForCondition("fabia.state().step === 1001")
	if after := p.waitForReading(liveSelector("trained", "passBound")); after <= before || p.waitForReading(liveSelector("trained", "lit")) < 1 {
		t.Errorf("a digit's bound went from %v to %v", before, after)
	}

	p.pressButton("Next lesson")
	p.waitForCondition(`document.activeElement.textContent.includes("bigger network") && location.search.includes("lesson=2")`)
	p.click("#open-lessons")
	p.waitForCondition(`location.search.includes("layers=20") && !location.search.includes("lesson") && ` + elementExpression("#lessons") + ".hidden")
	p.click("#open-lessons")
	p.waitForCondition(`location.search.includes("lesson=2")`)
	p.execute(`fabia.set({lesson: 99})`)
	p.waitForText("#lessons h2", "There is no lesson 99")
}

const smallRun = "data=synthetic&visible=8&truth=2&limit=100&steps=200"

// formatAllReadings refers to each reading of a finished run. Those of a slow step and of the Explain view are tested with their lessons.
func formatAllReadings() (text string) {
	otherReadings := []string{"seconds", "uses", "weights", "effectiveWeights", "earned", "price", "gficPrice", "bicPrice", "pricePerUse"}
	for _, name := range slices.Concat(lesson.ReproducibleReadings, otherReadings) {
		from := "priced"
		if strings.HasSuffix(name, "Choice") || strings.HasSuffix(name, "Best") {
			from = "grid"
		}
		text += fmt.Sprintf("{{%s.%s}} ", from, name)
	}
	return text
}

func TestReadingsComeFromTheirOwnFinishedRuns(t *testing.T) {
	p := openPage(t, smallRun+"&autoplay=0&hide=view")
	p.previewLessons(`# Readings
::: experiment Priced {#priced}
?data=synthetic&truth=2&limit=500&steps=500&layers=4&prior=0&inspect=strongest&lock=method&autoplay=0&speed=max

{{step}}
:::
::: experiment Grid {#grid}
?` + smallRun + `&layers=2&prior=0.1&sweep=widths&sizes=1-2&repeats=1&folds=2&speed=max
:::
::: experiment Race {#race}
?` + smallRun + `&layers=2&race=layers:3&autoplay=0&speed=max

{{rival.examples}}
:::
` + formatAllReadings())

	p.startExperiment("priced")
	p.execute("fabia.seek(100)")
	p.waitForText(liveSelector("priced", "step"), "100")
	if actual := p.getText(resultSelector("priced", "units")); actual != "–" {
		t.Errorf("an unfinished run gives %s units", actual)
	}
	p.execute("fabia.play()")
	end := p.waitForStatus("done")
	units := p.waitForReading(resultSelector("priced", "units"))
	bound := p.waitForReading(resultSelector("priced", "testBound"))
	if int(units) != end.Layers[0] || math.Abs(bound-end.TestBound) > 0.006 {
		t.Errorf("the lesson has %v units at %v for a run that ended at %+v", units, bound, end)
	}
	p.waitUntil("the formula to give the engine's price", func() bool {
		return math.Abs(p.waitForReading(resultSelector("priced", "gficPrice"))-p.getFrame(0).Inspection.Price) < 1
	})

	// A run with other settings is not passed off as the experiment's.
	p.execute(`fabia.set({layers: "5", steps: "10"})`)
	p.waitForStatus("done")
	p.waitForText(changedNote, "settings have changed")
	step := p.getText(liveSelector("priced", "step"))
	stored := p.waitForReading(resultSelector("priced", "testBound"))
	if step != "–" || stored != bound {
		t.Errorf("the experiment now reads step %s, and a bound of %v", step, stored)
	}

	p.execute(`void fabia.subscribe(() => window.early ||= ` + elementExpression(resultSelector("grid", "evidenceChoice")) + `.textContent !== "–" && !fabia.details().sweep.complete)`)
	p.startExperiment("grid")
	if query := p.getQuery(); strings.Contains(query, "lock") || !strings.Contains(query, "hide=view") {
		t.Errorf("the next experiment has the address %s", query)
	}
	p.waitForReading(resultSelector("grid", "evidenceChoice"))
	if evaluate[bool](p, "window.early") {
		t.Error("an unfinished grid made a choice")
	}
	if blank := evaluate[[]string](p, `[...document.querySelectorAll("[data-from]")].filter(e => e.textContent === "–").map(e => e.dataset.show)`); len(blank) > 0 {
		t.Error("these readings stay blank: ", blank)
	}

	p.startExperiment("race")
	if actual := p.getText(liveSelector("race", "examples")); actual != "–" {
		t.Errorf("an unfinished race reads %s", actual)
	}
	p.execute("fabia.play()")
	p.waitForText(liveSelector("race", "examples"), "100")
	p.pressButton("Again, with another seed")
	p.waitForCondition(`location.search.includes("seed=2") && location.search.includes("race")`)
	p.waitForText(resultSelector("priced", "units"), "–")

	p.startExperiment("priced")
	p.click("#open-lessons")
	p.waitForCondition(`!/lesson|lock|prior/.test(location.search) && location.search.includes("visible=8")`)
}

const homework = `# Homework <u>one</u>
::: experiment Train it {#run}
?layers=4&steps=100&speed=max
:::

::: experiment Other data {#other}
?data=synthetic&visible=9&steps=77&layers=2
:::

| Units |
|---|
| {{run.units}} |

::: question
At step {{step}}: why is $x^2$ <b>so</b>? [Go](javascript:alert(1))
::: answer
The teacher's secret.
:::
:::
`

func TestPreviewReportsErrorsAndPacksTheTeachersData(t *testing.T) {
	p := openPage(t, smallRun+"&autoplay=0&hide=view")
	p.uploadFiles(p.writeFile("errors.md", []byte("# A\n\n{{nothing}}\n")))
	p.waitForText("#notice-text", "errors.md:3: there is no reading")
	p.uploadFiles(p.writeFile("errors.md", []byte("# A\n\n::: answer\n$\\nosuch$\n:::\n")))
	p.waitForText("#notice-text", "errors.md:4: Unsupported function name: \\nosuch")

	p.uploadFiles(p.writeFile("errors.md", []byte("# A $x^$\n")))
	p.waitForText("#notice-text", "errors.md:1: the formula x^ is incomplete")

	table := func(rows string) string { return p.writeFile("survey.csv", []byte("a,b,c\n"+strings.Repeat(rows, 20))) }
	p.uploadFiles(table("1,1,0\n0,0,1\n"), p.writeFile("homework.md", []byte(homework)))
	p.click("#train-own")
	p.waitForCondition(`location.search.includes("data=own") && !document.querySelector("dialog[open]")`)
	p.waitForText("#lessons", "<b>so</b>? [Go](javascript:alert(1))")
	if title := p.getText("#lessons h2"); title != "Homework <u>one</u>" || p.isVisible("#notice") || !p.isVisible("#lessons math msup") {
		t.Errorf("the preview is titled %q, with the notice %q", title, p.getText("#notice-text"))
	}
	p.startExperiment("run")
	p.waitForReading(resultSelector("run", "units"))
	if columns := p.getFrame(0).Columns; columns != 3 {
		t.Errorf("the experiment ran on %d columns", columns)
	}

	// The same name now stands for other data.
	p.uploadFiles(table("1,0,0\n0,1,0\n0,0,1\n1,1,1\n"))
	p.click("#train-own")
	p.waitForText(resultSelector("run", "units"), "–")

	// The pack has the teacher's data and settings, although an experiment on other data is on screen.
	p.startExperiment("other")
	lab := p.captureDownload("lab.html", func() {
		for _, control := range []string{"#open-export", "#open-pack", "#pack-answers", "#save-pack"} {
			p.click(control)
		}
	})
	p.runActions(chromedp.Navigate("file://" + lab))
	p.waitForCondition(`window.fabia?.details().runs[0]`)
	if values := evaluate[map[string]string](p, "fabia.details().values"); values["data"] != "pack" || values["steps"] == "77" {
		t.Errorf("the pack opens with %v", values)
	}
	p.startExperiment("run")
	p.waitForReading(resultSelector("run", "units"))
	if p.getFrame(0).Columns != 3 || p.isVisible("#lessons details") || !p.isVisible("#lessons textarea") {
		t.Errorf("the handed-out lesson reads %s", p.getText("#lessons"))
	}
}

func TestAnswersAndPinsSurviveAReloadAndReachTheReport(t *testing.T) {
	const typed = "Since <img src=x onerror=alert(1)> & </p>\n  a second line"
	markdown := strings.Replace(homework, "?layers", "?data=shapes&limit=100&layers", 1)
	p := openPage(t, "data=shapes&limit=100&layers=4&autoplay=0")
	p.waitForFirstDraw()
	p.previewLessons(markdown)
	p.startExperiment("run")
	p.waitForReading(resultSelector("run", "units"))
	units := p.getText(resultSelector("run", "units"))
	p.click("#lessons textarea")
	p.pressKeys(strings.ReplaceAll(typed, "\n", kb.Enter))
	p.pressButton("Pin this run")
	p.waitForText("#lessons .tools", "1 pinned")

	p.loadPage(smallRun + "&autoplay=0&hide=view")
	p.previewLessons(markdown)
	p.waitForText(resultSelector("run", "units"), units)
	if stored := evaluate[string](p, elementExpression("#lessons textarea")+".value"); stored != typed || p.isVisible("#lessons .error") {
		t.Errorf("after a reload the answer is %q", stored)
	}
	p.pressButton("Report")
	p.waitForText("#pins", "Train it")
	p.click("#student")
	p.pressKeys("Ada <L>")
	p.auditAccessibility("the report's dialog")
	report := p.captureDownload("Ada-L_Homework-u-one-u.html", func() { p.click("#save-report") })

	p.runActions(chromedp.Navigate("file://" + report))
	if got := evaluate[string](p, elementExpression(".typed")+".textContent"); got != typed || p.getText("h1") != "Ada <L>: Homework <u>one</u>" {
		t.Errorf("the report %q has the answer %q", p.getText("h1"), got)
	}
	if text := p.getText("body"); strings.Contains(string(p.readFile(report)), "secret.") || !strings.Contains(text, "on screen when saved") || p.getText("output") != units || !strings.Contains(text, "At step 100:") {
		t.Errorf("the report reads %s", text)
	}
	p.setViewport(390, 844)
	if pageWidth := evaluate[int](p, "document.documentElement.scrollWidth"); pageWidth > 390 {
		t.Errorf("on a phone the report is %d pixels wide", pageWidth)
	}
	p.setViewport(1280, 720)
	p.waitForCondition(`document.images.length > 0 && [...document.images].every(image => image.src.startsWith("data:") && image.naturalWidth > 0)`)
	p.click(".replay")
	p.waitForCondition(`window.fabia?.state().status === "done" && fabia.state().step === 100`)
	if again := fmt.Sprint(len(p.getFrame(0).Layers[0].IDs)); again != units {
		t.Errorf("the replay ends with %s units, and the report says %s", again, units)
	}

	p.loadPage(smallRun + "&autoplay=0&hide=view")
	p.previewLessons(markdown)
	p.pressButton("Report")
	p.pressButton("Erase my work")
	p.pressButton("Erase")
	p.waitForText("#report [role=status]", "Erased")
	p.loadPage(smallRun + "&autoplay=0&hide=view")
	p.previewLessons(markdown)
	if stored := evaluate[string](p, elementExpression("#lessons textarea")+".value"); stored != "" || p.getText(resultSelector("run", "units")) != "–" {
		t.Errorf("the answer %q or a result outlived its erasing", stored)
	}
}

func TestLessonsWarnWithoutStorageAndWaitForTheGuess(t *testing.T) {
	p := launchPage(t)
	p.addInitScript(`IDBFactory.prototype.open = () => { throw new DOMException("denied", "SecurityError") }`)
	p.loadPage("lesson=4&" + smallRun + "&autoplay=0&hide=view")
	p.waitForText("#lessons .error", "lost on a reload")
	p.startExperiment("secret")
	if s := p.getState(); s.Status != "ready" || s.Step != 0 {
		t.Errorf("before the guess the run is at %+v", s)
	}
	p.loadPage(p.getQuery())
	p.waitForText(experimentSelector("secret")+" > div", "Guess and train")
	p.waitForText(resultSelector("secret", "truth"), "–")
	p.click("#guess-form button")
	p.execute(`fabia.set({speed: "max"})`)
	p.waitForStatus("done")
	actual := p.waitForReading(resultSelector("secret", "truth"))
	truth := p.getFrame(0).Truth.Widths[0]
	if int(actual) != truth {
		t.Errorf("the table has %v shapes for %d", actual, truth)
	}
}

func TestBuiltInExperimentsStartAndPassAxe(t *testing.T) {
	var course lesson.Course
	site, err := pack.Open(os.DirFS(siteDirectory))
	if err == nil {
		compiled, _ := site.Read("lessons.json")
		err = json.Unmarshal(compiled, &course)
	}
	if err != nil {
		t.Fatal(err)
	}
	p := openPage(t, "lesson=1&"+smallRun+"&autoplay=0&hide=view")
	for i, l := range course.Lessons {
		p.execute(fmt.Sprintf("fabia.set({lesson: %d})", i+1))
		p.waitForText("#lessons h2", l.Title)
		for _, name := range slices.Sorted(maps.Keys(course.Experiments)) {
			if e := course.Experiments[name]; e.Slow == nil && strings.Contains(l.HTML, `data-experiment="`+name+`"`) {
				p.startExperiment(name)
				p.execute("fabia.pause()")
				if p.isVisible("#notice") || p.isVisible(changedNote) || e.Watch != "" && !p.isVisible("#stage [data-panel="+e.Watch+"]") {
					t.Errorf("%s did not start as written: %s", e.Title, p.getQuery())
				}
			}
			if name == "topics" && p.isVisible(experimentSelector(name)) {
				p.pressButton("Type a sentence")
				p.getBounds("#sentence")
				if p.isVisible(changedNote) {
					t.Error("typing a sentence counts as another experiment")
				}
			}
		}
		p.execute(`document.querySelectorAll("#lessons details").forEach(fold => fold.open = true)`)
		if p.isVisible("#lessons article .error") {
			t.Errorf("lesson %d has the bad formula %s", i+1, p.getText("#lessons article .error"))
		}
		p.setMediaFeature("prefers-color-scheme", []string{"light", "dark"}[i%2])
		p.auditAccessibility(fmt.Sprint("lesson ", i+1))
	}
}

func TestPracticeQuestionsCheckThemselves(t *testing.T) {
	p := openPage(t, smallRun+"&autoplay=0&hide=view")
	p.previewLessons(`# Practice
::: experiment Train {#run}
?` + smallRun + `&layers=2&speed=max
:::
::: question Pick {#pick practice}
- [ ] Wrong
- [x] Right
::: answer
The explanation.
:::
:::
::: question Half the steps {#half practice expect="run.step / 2"}
:::
::: question Marked {#marked expect=5}
:::
`)
	if p.isVisible("[data-question=pick] details") {
		t.Error("the explanation shows before an answer")
	}
	p.click("[data-question=pick] label:first-child")
	p.waitForText("[data-question=pick] .feedback", "Not quite")
	p.waitForText("[data-question=pick] details p", "The explanation.")
	p.click("[data-question=pick] label:last-child")
	p.waitForText("[data-question=pick] .feedback", "Right")
	p.setValue("[data-question=half] input", "100")
	p.waitForText("[data-question=half] .feedback", "“Train” must run to its end first")
	p.startExperiment("run")
	p.waitForStatus("done")
	p.pressButton("Check")
	p.waitForText("[data-question=half] .feedback", "Right")
	p.setValue("[data-question=marked] input", "five")
	p.waitForText("[data-question=marked] .feedback", "not a number")
	p.auditAccessibility("practice questions")
}

func TestPackLessonsCloseRespectLocksAndReportEverySeed(t *testing.T) {
	p := launchPage(t)
	newPackPublisher(p)("/packs/1.html", homework)
	p.openPack("/packs/1.html")
	p.startExperiment("run")
	p.waitForReading(resultSelector("run", "units"))
	p.pressButton("Again, with another seed")
	p.waitForCondition(`location.search.includes("seed=2") && !document.querySelector("#lessons [aria-busy]")`)
	p.waitForReading(resultSelector("run", "units"))
	p.pressButton("Report")
	p.setValue("#student", "Ada")
	report := string(p.readFile(p.captureDownload("Ada_Homework-u-one-u.html", func() { p.click("#save-report") })))
	if !strings.Contains(report, "Train it, seed 1") || !strings.Contains(report, "Train it, seed 2") {
		t.Error("the report lacks one of the two seeds")
	}

	p.openPack("/packs/1.html?lock=seed")
	p.startExperiment("run")
	if strings.Contains(evaluate[string](p, elementExpression("#lessons")+".innerText"), "another seed") {
		t.Error("a locked seed can be changed")
	}
	p.click("#open-lessons")
	p.waitForCondition(elementExpression("#lessons") + ".hidden")
}

func TestLastOfTwoQuickClicksWins(t *testing.T) {
	p := openPage(t, "lesson=1&"+smallRun+"&autoplay=0&hide=view")
	p.getBounds(experimentSelector("untrained") + " > button")
	p.execute(elementExpression(experimentSelector("trained")+" > button") + ".click()," + elementExpression(experimentSelector("untrained")+" > button") + ".click()")
	p.waitForCondition(`!document.querySelector("#lessons [aria-busy]") && fabia.details().runs[0].pass`)
	if step := p.getState().Step; step != 1 || p.isVisible(changedNote) || !p.isVisible(experimentSelector("untrained")+" > div") {
		t.Errorf("the lab is at step %d of %s", step, p.getQuery())
	}
}

func TestLessonNotesStayAboveTheLabOnAPhone(t *testing.T) {
	const (
		width  = 390
		height = 844
	)
	p := launchPage(t)
	p.setViewport(width, height, chromedp.EmulateMobile)
	p.loadPage("lesson=3&" + smallRun + "&autoplay=0&hide=view")
	waitBelowNotes := func(panel string) {
		p.waitForCondition(fmt.Sprintf(`(([notes, live, lab]) => notes.top >= 0 && live.bottom <= notes.bottom && notes.bottom <= lab.top && lab.bottom <= %d)(
			["#lessons", "%s blockquote", %q].map(selector => document.querySelector(selector).getBoundingClientRect()))`, height, experimentSelector("paper-price"), panel))
	}
	p.startExperiment("paper-price")
	waitBelowNotes(".network")
	p.pressButton("Strongest unit")
	waitBelowNotes("#inspector")
	if pageWidth := evaluate[int](p, "document.documentElement.scrollWidth"); pageWidth > width {
		t.Errorf("the page is %d pixels wide", pageWidth)
	}
}
