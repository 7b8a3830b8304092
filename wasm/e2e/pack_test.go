package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"image/png"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/fabialab/sbn"
)

const (
	shortRun    = "layers=20-8&limit=500&steps=60&speed=max"
	maxPackMB   = 14
	privateMark = "Zq"
)

// runFabia runs a command of the program that ./build.sh made in a directory, and returns its messages.
func (p *page) runFabia(directory string, args ...string) string {
	p.t.Helper()
	out, messages := p.runCommandLine(directory, args...)
	return string(out) + messages
}

// writePrivateSurvey has 5,000 rows. All that a pack must leave out, the file's own name too, starts with privateMark.
func (p *page) writePrivateSurvey() string {
	random := rand.New(rand.NewPCG(1, 2))
	var file bytes.Buffer
	file.WriteString("id,ZqNote,label,hours")
	for question := range 25 {
		fmt.Fprintf(&file, ",q%d", question)
	}
	for row := range 5000 {
		kind := random.IntN(2)
		fmt.Fprintf(&file, "\nZqPerson%d,ZqRemark%d,%s,%.2f", row, row%3, []string{"day", "night"}[kind], 5+3*float64(kind)+random.NormFloat64())
		for question := range 25 {
			file.WriteString([]string{",no", ",yes", ",no", ",yes"}[random.IntN(3)+(kind^question)&1])
		}
	}
	return p.writeFile("ZqSurvey.csv", file.Bytes())
}

// assertPackIsClean fails if a pack is too large, or holds anything private in its page, data, model or lessons.
func (p *page) assertPackIsClean(path string) {
	p.t.Helper()
	file := p.readFile(path)
	p.t.Logf("the pack is %.2f MB", float64(len(file))/1e6)
	if len(file) > maxPackMB*1e6 {
		p.t.Errorf("the pack is %d bytes", len(file))
	}
	private := regexp.MustCompile(`.{0,40}` + privateMark + `(Note|Person|Remark|Survey).{0,40}`)
	for block := range bytes.SplitSeq(file, []byte(`<script id="file-`)) {
		name, rest, _ := bytes.Cut(block, []byte(`" type="application/gzip">`))
		if string(name) == "view" || string(name) == "files" {
			continue
		}
		if encoded, _, stored := bytes.Cut(rest, []byte("<")); stored {
			r, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(encoded)))
			if err == nil {
				block, err = io.ReadAll(r)
			}
			if err != nil {
				p.t.Fatal(err)
			}
		}
		if bytes.Contains(block, []byte(privateMark)) && private.Match(block) {
			p.t.Errorf("the pack holds %q", private.Find(block))
		}
	}
	page, _, _ := bytes.Cut(file, []byte(`id="manifest"`))
	for _, code := range []string{"hajimehoshi/ebiten", "gonum.org", "The Go standard library", "yuin/goldmark", "temml"} {
		if !bytes.Contains(page, []byte(code)) {
			p.t.Errorf("the pack lacks the licence of %s", code)
		}
	}
}

// openFile opens a pack from the disk, with the network off.
func (p *page) openFile(path, query string) {
	p.t.Helper()
	p.goOffline()
	p.runActions(chromedp.Navigate("file://" + path + query))
	p.waitForCondition(`window.fabia && fabia.state().status !== "loading"`)
}

// finishAndExport is for Firefox: it waits for the run and its drawing, and saves the picture and the model.
const finishAndExport = `
	await waitUntil(() => ["done", "error"].includes(window.fabia?.state().status));
	await waitUntil(() => document.querySelector("#labels span") || !document.querySelector("#no-view").hidden);
	if (!document.querySelector("#no-view").hidden) throw new Error(document.querySelector("#no-view").textContent);
	document.querySelector("#open-export").click();
	for (const [what, name] of [["picture", "png"], ["model", "safetensors"]]) {
		document.querySelector("[data-export=" + what + "]").click();
		await waitUntil(() => document.querySelector("#export-status").textContent.includes(name));
	}
	return fabia.state();`

func (p *page) assertExportsMatch(picturePath, modelPath string, end state) {
	p.t.Helper()
	p.waitUntil("whole downloads", func() bool {
		picture, _ := os.ReadFile(picturePath)
		file, _ := os.ReadFile(modelPath)
		drawn, pictureErr := png.Decode(bytes.NewReader(picture))
		model, modelErr := sbn.Load(file)
		if pictureErr != nil || modelErr != nil {
			return false
		}
		if foregroundFraction(drawn) < 0.05 || fmt.Sprint(model.Widths()) != fmt.Sprint(end.Layers) {
			p.t.Errorf("the picture has a foreground fraction of %.3f, and the model the layers %v of %v", foregroundFraction(drawn), model.Widths(), end.Layers)
		}
		return true
	})
}

func TestPackFromDiskMatchesHostedPage(t *testing.T) {
	p := openPage(t, shortRun+"&hide=view")
	directory := t.TempDir()
	hosted := p.waitForStatus("done")
	p.runFabia(directory, "pack", "--settings", shortRun)
	file := filepath.Join(directory, "lab.html")
	p.assertPackIsClean(file)

	p.openFile(file, "")
	if end := p.waitForStatus("done"); !isSameRun(end, hosted) {
		t.Errorf("Chromium gave %+v from the pack, and %+v from the host", end, hosted)
	}
	p.waitForFirstDraw()
	p.assertExportsMatch(p.exportFile("picture", "fabia.png"), p.exportFile("model", "model.safetensors"), hosted)
	p.click("#open-lessons")
	p.waitForCondition(elementExpression("#lessons [data-experiment]"))

	end, downloads := runInFirefox[state](t, "file://"+file, finishAndExport)
	if !isSameRun(end, hosted) {
		t.Errorf("Firefox gave %+v from the pack, and Chromium %+v from the host", end, hosted)
	}
	p.assertExportsMatch(filepath.Join(downloads, "fabia.png"), filepath.Join(downloads, "model.safetensors"), hosted)
}

func TestPackSavedByPageOpensAndTrains(t *testing.T) {
	p := openPage(t, "hide=view&speed=max&autoplay=0")
	p.uploadFiles(p.writePrivateSurvey())
	p.setValue("[aria-label='Role of ZqNote']", "ignored")
	p.waitForText("#findings", "ZqNote")
	p.click("#train-own")
	p.waitForCondition(`fabia.details().values.data === "own"`)
	p.execute(`fabia.set({layers: "8", steps: "60", seed: "3"}).then(fabia.play)`)
	original := p.waitForStatus("done")

	save := func(model bool) string {
		t.Helper()
		file := p.captureDownload("lab.html", func() {
			p.click("#open-export")
			p.click("#open-pack")
			p.waitForText("#pack-notice", "all 5,000 rows, with their values of “hours”, “q0”")
			p.waitForText("#pack-notice", "Anyone who gets the lab")
			p.execute(fmt.Sprint(elementExpression("#pack-model"), ".checked = ", model))
			p.click("#save-pack")
			p.waitForText("#pack-status", "Saved lab.html")
			p.click("#pack form button")
		})
		p.assertPackIsClean(file)
		return file
	}
	p.openFile(save(false), "?autoplay=1")
	if again := p.waitForStatus("done"); !isSameRun(again, original) {
		t.Errorf("the pack gave %+v, the page that saved it %+v", again, original)
	}
	// A pack can save a pack, here with its trained model.
	p.openFile(save(true), "")
	p.waitForCondition(fmt.Sprint("fabia.state().testBound === ", original.TestBound))
}

func TestHostedPackReplaysInLinkAndSandbox(t *testing.T) {
	p := launchPage(t)
	survey := p.writePrivateSurvey()
	directory := filepath.Dir(survey)
	p.runFabia(directory, "train", "--data", survey, "--ignore", "ZqNote", "--layers", "6", "--steps", "30", "--out", "m.safetensors")
	lessons := p.writeFile("hw.md", []byte("# Habits\n\nHow many are there?\n"))
	messages := p.runFabia(directory, "pack", "--data", survey, "--model", "m.safetensors", "--lessons", lessons, "--settings", "steps=40&speed=max&hide=view")
	if notice := strings.Index(messages, "Your data is inside"); notice < 0 || notice > strings.Index(messages, "Wrote lab.html") {
		t.Errorf("it did not say first what is inside:\n%s", messages)
	}
	p.assertPackIsClean(filepath.Join(directory, "lab.html"))
	p.host.extra.HandleFunc("/lab.html", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(directory, "lab.html"))
	})

	p.navigate("/lab.html")
	p.waitForText("#lessons", "How many are there?")
	p.execute(`fabia.set({model: "off", layers: "9", seed: "5"}).then(fabia.play)`)
	original := p.waitForStatus("done")
	p.click("#open-share")
	link := evaluate[string](p, elementExpression("#link")+".value")
	p.runActions(chromedp.Navigate(link))
	if replay := p.waitForStatus("done"); !isSameRun(replay, original) {
		t.Errorf("%s gave %+v, the run %+v", link, replay, original)
	}

	// Such a frame has no origin, so it can only report by a message.
	p.addInitScript(`if (parent !== window && parent === top) setInterval(() => {
		if (!document.querySelector("#labels span") || fabia.state().status !== "done") return;
		const messages = document.querySelector("#export-status").textContent;
		if (messages === "") document.querySelector("[data-export=curves]").click();
		if (messages.includes("lacks allow-downloads")) parent.postMessage(fabia.state(), "*");
	}, 100); else onmessage = (event) => (window.framed = event.data);`)
	p.embedInFrame(link+"&hide=", `sandbox="allow-scripts"`)
	p.waitForCondition("window.framed")
	if framed := evaluate[state](p, "framed"); !isSameRun(framed, original) {
		t.Errorf("the frame gave %+v, the run %+v", framed, original)
	}
	p.allowConsoleErrors("allow-downloads")
}
