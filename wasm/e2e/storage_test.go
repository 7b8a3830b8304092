package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"example.com/fabialab/app/lesson"
)

const (
	firstHomework = `# Homework
This week is about overfitting, and about how many units a small network should have.
::: question
What did you notice about the curves?
:::
::: question
How many units were left at teh end of the run, and why?
:::
::: question
Name one safeguard.
:::
`
	secondHomework = `# Homework
Now we turn to priors and their strength.
::: question
What did you notice about the curves?
:::
`
)

// newPackPublisher returns a function that packs lessons and serves them at a path of p's host, replacing what was there.
func newPackPublisher(p *page) func(path, markdown string) {
	var packs sync.Map
	p.host.extra.HandleFunc("/packs/", func(w http.ResponseWriter, r *http.Request) {
		file, _ := packs.Load(r.URL.Path)
		w.Header().Set("Cache-Control", "no-store")
		http.ServeFile(w, r, fmt.Sprint(file))
	})
	return func(path, markdown string) {
		p.t.Helper()
		directory := filepath.Dir(p.writeFile("homework.md", []byte(markdown)))
		p.runFabia(directory, "pack", "--lessons", "homework.md", "--settings", smallRun+"&layers=2&autoplay=0&hide=view")
		packs.Store(path, filepath.Join(directory, "lab.html"))
	}
}

func (p *page) openPack(path string) {
	p.t.Helper()
	p.navigate(path)
	p.waitForCondition(elementExpression("#lessons textarea"))
}

// typeAnswer appends text to the answer with that index, and waits until it is stored.
func (p *page) typeAnswer(index int, text string) {
	p.t.Helper()
	if _, err := chromedp.Call(p.ctx, cdppage.BringToFront, struct{}{}); err != nil {
		p.t.Fatal(err)
	}
	p.execute(fmt.Sprintf(`(box => (box.focus(), box.selectionStart = box.value.length))(document.querySelectorAll("#lessons textarea")[%d])`, index))
	p.pressKeys(text)
	p.execute("(async () => {" + formatWaitUntilScript() + studentScript + "await flushStorage(); })()")
}

// waitForAnswers waits until the answer boxes hold the texts of expected, which are separated by "|".
func (p *page) waitForAnswers(expected string) {
	p.t.Helper()
	p.waitForCondition(fmt.Sprintf(`[...document.querySelectorAll("#lessons textarea")].map(box => box.value).join("|") === %q`, expected))
}

// openTab returns a second tab that shares p's storage.
func (p *page) openTab() *page {
	tab, closeTab := chromedp.NewContext(p.ctx)
	p.t.Cleanup(closeTab)
	// The first action creates the tab, which must outlive the timeout of an action.
	if err := chromedp.Do(tab); err != nil {
		p.t.Fatal(err)
	}
	return newPage(tab, p.t, p.host)
}

func TestStoredWorkBelongsToOneLabAndSurvivesCorrections(t *testing.T) {
	p := launchPage(t)
	publish := newPackPublisher(p)
	publish("/packs/1.html", firstHomework)
	publish("/packs/2.html", secondHomework)
	p.openPack("/packs/1.html")
	for index, text := range []string{"They part.", "Three.", "A prior."} {
		p.typeAnswer(index, text)
	}
	p.pressButton("Pin this run")
	p.waitForText("#lessons .tools", "1 pinned")
	p.pressButton("Pin this run")

	p.openPack("/packs/2.html")
	p.waitForAnswers("")
	p.typeAnswer(0, "Second week.")
	p.pressButton("Report")
	if pins := p.getText("#pins"); pins != "" {
		t.Errorf("the second lab has the pins %q", pins)
	}

	publish("/packs/1.html", strings.NewReplacer("# Homework", "# Homework 1", "teh", "the", "about the curves", "about\nthe curves", "Name one safeguard.", "Define a nat.").Replace(firstHomework))
	p.openPack("/packs/1.html")
	p.waitForAnswers("They part.|Three.|")
	p.waitForText("#unmatched", "Name one safeguard.A prior.")
	p.pressButton("Report")
	p.waitForCondition(`document.querySelectorAll("#pins li").length === 1`)
	p.pressButton("Erase my work")
	p.pressButton("Keep it")
	p.openPack("/packs/1.html")
	p.waitForAnswers("They part.|Three.|")

	p.pressButton("Report")
	p.pressButton("Erase my work")
	p.pressButton("Erase")
	p.waitForText("#report [role=status]", "Erased")
	p.openPack("/packs/1.html")
	p.waitForAnswers("||")
	p.openPack("/packs/2.html")
	p.waitForAnswers("Second week.")

	// At another address, a similar lab may be another homework, so the student decides.
	publish("/packs/3.html", strings.Replace(secondHomework, "their", "its", 1))
	p.openPack("/packs/3.html")
	p.waitForAnswers("")
	p.pressButton("Copy it here")
	p.waitForAnswers("Second week.")
}

func TestTabsStayInStepAndLoseNoText(t *testing.T) {
	p := launchPage(t)
	newPackPublisher(p)("/packs/1.html", firstHomework)
	p.openPack("/packs/1.html")
	other := p.openTab()
	other.openPack("/packs/1.html")
	p.typeAnswer(0, "One")
	other.waitForAnswers("One||")
	other.typeAnswer(0, " two")
	p.waitForAnswers("One two||")

	// A tab that has missed a change keeps the other's text as an earlier version.
	p.execute(`void (BroadcastChannel.prototype.postMessage = () => {})`)
	other.execute(`addEventListener("focus", (event) => event.stopImmediatePropagation(), true)`)
	p.typeAnswer(0, " three")
	other.typeAnswer(0, "!")
	p.openPack("/packs/1.html")
	p.waitForAnswers("One two!||")
	p.waitForText("#lessons .leftover", "One two three")
}

func TestStorageFormat1Migrates(t *testing.T) {
	p := launchPage(t)
	course, err := lesson.Compile("homework.md", []byte(firstHomework))
	if err != nil {
		t.Fatal(err)
	}
	newPackPublisher(p)("/packs/1.html", firstHomework)
	p.navigate(subPath + "credits.txt")
	p.execute(fmt.Sprintf(`new Promise((resolve) => {
		const request = indexedDB.open("fabia-lab");
		request.onupgradeneeded = () => {
			const store = request.result.createObjectStore("notebook");
			store.put("Ada", "student");
			store.put("Three.", "answer %s");
			store.put("To a question that was reworded.", "answer 0123456789abcdef");
			store.put({query: "layers=7", address: "?layers=7", finished: true, comparable: true, lesson: "Homework", title: "My pin",
				runs: [{layers: "7", step: "200", testBound: "−4.50"}], figures: [{title: "Curves", source: "data:image/svg+xml;base64,PHN2Zy8+"}]}, "pin 1700000000000");
		};
		request.onsuccess = () => resolve();
	})`, course.Questions[1].ContentHash))
	p.takeConsoleErrors() // the text file has no icon

	p.openPack("/packs/1.html")
	p.waitForAnswers("|Three.|")
	p.pressButton("Copy it here")
	p.waitForText("#unmatched", "To a question that was reworded.")
	p.openPack("/packs/1.html")
	p.pressButton("Report")
	report := string(p.readFile(p.captureDownload("Ada_Homework.html", func() { p.click("#save-report") })))
	for _, expected := range []string{"Three.", "To a question that was reworded.", "Figures: My pin", "−4.50", "base64,PHN2Zy8+"} {
		if !strings.Contains(report, expected) {
			t.Errorf("the report lacks %q", expected)
		}
	}
}
