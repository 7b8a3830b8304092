package e2e

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"image/gif"
	"image/png"
	"io"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"example.com/fabialab/internal/prose"
	"example.com/fabialab/sbn"
)

func isSameRun(a, b state) bool {
	return a.Status == b.Status && a.Step == b.Step && a.TestBound == b.TestBound && slices.Equal(a.Layers, b.Layers)
}

func TestALinkReplaysExactlyInChromiumAndFirefox(t *testing.T) {
	p := openPage(t, smallQuery+"&autoplay=0&hide=view")
	p.execute("fabia.seek(70)")
	p.waitForCondition("fabia.state().step === 70")
	p.setValue("#shrinkage", "2")
	p.execute("fabia.seek(130)")
	p.waitForCondition("fabia.state().step === 130")
	p.execute(`fabia.change("rate", 0.003)`)
	p.execute(`fabia.set({autoplay: null})`)
	p.click("#play")
	original := p.waitForStatus("done")
	p.click("#open-share")
	link := evaluate[string](p, elementExpression("#link")+".value")
	snippet := evaluate[string](p, elementExpression("#snippet")+".value")

	p.loadPage(link[len(p.host.URL+subPath+"?"):])
	if replay := p.waitForStatus("done"); !isSameRun(replay, original) || len(p.getFrame(0).Changes) != 2 {
		t.Errorf("%s gave %+v, the run %+v", link, replay, original)
	}
	p.host.extra.HandleFunc("/course", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>"+snippet) })
	const finish = `await waitUntil(() => ["done", "error"].includes(frames[0].fabia?.state().status)); return frames[0].fabia.state();`
	if replay, _ := runInFirefox[state](t, p.host.URL+"/course", finish); !isSameRun(replay, original) {
		t.Errorf("Firefox gave %+v, Chromium %+v", replay, original)
	}
}

func TestTheSnippetHidesChosenPanels(t *testing.T) {
	p := openPage(t, tinyQuery)
	p.click("#open-share")
	p.click("#hidden-panels [value=curves]")
	snippet := evaluate[string](p, elementExpression("#snippet")+".value")
	p.host.extra.HandleFunc("/course", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><link rel="icon" href="data:,">`+snippet)
	})
	p.navigate("/course")
	p.waitForCondition(`frames[0]?.fabia?.state().status === "done"`)
	shown := evaluate[[]bool](p, `["header", "curves", "controls", "timeline"].map(id => frames[0].document.getElementById(id).checkVisibility())`)
	if !slices.Equal(shown, []bool{false, false, true, true}) {
		t.Errorf("header, curves, controls and timeline are shown as %v by %s", shown, snippet)
	}
}

func (p user) readCSV(path string) [][]string {
	p.t.Helper()
	lines, err := csv.NewReader(bytes.NewReader(p.readFile(path))).ReadAll()
	if err != nil {
		p.t.Fatal(err)
	}
	return lines
}

func TestExports(t *testing.T) {
	p := openPage(t, smallQuery)
	end := p.waitForStatus("done")
	p.waitForFirstDraw()

	picture, err := png.Decode(bytes.NewReader(p.readFile(p.exportFile("picture", "fabia.png"))))
	if err != nil || picture.Bounds().Dx() < 1200 || foregroundFraction(picture) < 0.05 {
		t.Errorf("the picture is blank or broken: %v", err)
	}

	// In this size, the last frame's line of text wraps and the others' do not.
	p.execute(elementExpression("#progress") + `.style.fontSize = "2.2rem"`)
	film, err := gif.DecodeAll(bytes.NewReader(p.readFile(p.exportFile("film", "fabia.gif"))))
	if err != nil {
		t.Fatal(err)
	}
	// A run at full speed keeps a frame of every other point.
	if n := len(film.Image); n != len(p.getFrame(0).Curve)/2+1 || foregroundFraction(film.Image[0]) < 0.05 || foregroundFraction(film.Image[n/2]) < 0.005 {
		t.Errorf("the film has %d pictures, or they are blank", n)
	}

	lines := p.readCSV(p.exportFile("curves", "curves.csv"))
	last := lines[len(lines)-1]
	expected := []string{fmt.Sprintf("%.3f", end.TestBound), strconv.Itoa(prose.Sum(end.Layers)), strconv.Itoa(end.Layers[0])}
	if lines[0][4] != "test_bound" || last[1] != "300" || !slices.Equal(last[4:7], expected) {
		t.Errorf("the curves end at %v under %v; the run at %+v", last, lines[0], end)
	}

	model, err := sbn.Load(p.readFile(p.exportFile("model", "model.safetensors")))
	if err != nil || !slices.Equal(model.Widths(), end.Layers) {
		t.Errorf("the model does not have the layers %v: %v", end.Layers, err)
	}
}
