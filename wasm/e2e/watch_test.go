package e2e

import (
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/internal/prose"
)

// smallQuery is a run that takes a second or two, and still prunes.
const smallQuery = "layers=60-20&limit=1000&steps=300&speed=max"

// briefQuery is the cheapest run on the digits, for tests that need pictures but no learning.
const briefQuery = "layers=20-10&limit=200&steps=30&speed=max"

const (
	networkSelector = "[data-run='0'] [data-draw=network]"
	samplesSelector = "#side [data-draw=samples]"
)

func TestTheDefaultRunLoadsLittleShrinksAndLearns(t *testing.T) {
	p := openPage(t, "")
	p.waitForFirstDraw()
	p.assertFirstLoadSize()
	p.waitForCondition("fabia.state().step > 0")
	p.execute(`fabia.set({speed: "max"})`) // which changes no result
	end := p.waitForStatus("done")
	if units := prose.Sum(end.Layers); units > 220 || end.TestBound < -112 {
		t.Errorf("it ended at %v with a test bound of %.1f", end.Layers, end.TestBound)
	}
	p.waitForText("#narration", "of 600 units")
	p.waitForText("#narration", "Held-out log-likelihood")
	p.waitForText("#run-announcement", "Done")
	if evaluate[bool](p, "document.documentElement.scrollHeight > innerHeight") {
		t.Error("the page does not fit 1280 by 720")
	}
}

func TestTheCanvasShowsDigitsAndLayersChanging(t *testing.T) {
	p := openPage(t, smallQuery+"&autoplay=0")
	if s := p.getState(); s.Status != "ready" || s.Step != 0 || !slices.Equal(s.Layers, []int{60, 20}) {
		t.Fatalf("it starts at %+v", s)
	}
	p.waitForFirstDraw()
	layers := p.waitForPixels(networkSelector)
	digits := p.waitForPixels(samplesSelector)
	curve := p.waitForPixels("[data-draw=bound]")
	p.click("#play")
	end := p.waitForStatus("done")
	p.waitForPixelChange(networkSelector, layers, 0.05)
	p.waitForPixelChange(samplesSelector, digits, 0.05)
	p.waitForPixelChange("[data-draw=bound]", curve, 0.005)
	p.waitForText("#labels", "60 → "+prose.FormatCount(end.Layers[0]))

	digits = p.captureElement(samplesSelector)
	p.click("#reseed")
	p.waitForPixelChange(samplesSelector, digits, 0.05)
}

func TestPlayPauseStepAndReset(t *testing.T) {
	p := openPage(t, "data=shapes&layers=8-3&limit=100&steps=100000&speed=20")
	p.waitForCondition("fabia.state().step > 3")
	p.click("#play")
	paused := p.waitForStatus("paused")
	p.waitForFirstDraw()

	p.click("#step")
	p.waitForText("#labels", "fit ")
	s := p.getState()
	pass := p.getFrame(0).Pass
	if s.Step != paused.Step+1 || pass == nil || pass.Seconds == 0 {
		t.Errorf("one step from %d led to %+v, with the pass %v", paused.Step, s, pass)
	}
	p.click("#reset")
	if s := p.waitForStatus("ready"); s.Step != 0 {
		t.Errorf("after a reset: %+v", s)
	}
	p.execute("fabia.play()")
	p.waitForCondition("fabia.state().step > 0")
}

func TestSlowMotionDrawsEachStepUpAndThenDown(t *testing.T) {
	p := openPage(t, "data=shapes&layers=8-3&limit=100&speed=0.3")
	p.waitForText("#labels", "↑ infers layer")
	p.waitForText("#labels", "↓ ")
}

func TestControlsAreInTheURL(t *testing.T) {
	p := openPage(t, "layers=9&steps=50&speed=max&hide=view")
	p.setValue("[data-option=layers]", "25")
	p.setValue("[data-option=limit]", "200")
	p.setValue("[data-option=method]", "nvil")
	p.click("#open-settings")
	p.setValue("#setting-seed", "7")
	p.waitForCondition(`location.search.includes("seed=7")`)
	first := p.waitForStatus("done")
	if expected := "limit=200&seed=7&layers=25&method=nvil&steps=50&speed=max&hide=view"; p.getQuery() != expected {
		t.Errorf("the query is %s, expected %s", p.getQuery(), expected)
	}

	p.setValue("#setting-steps", "many")
	p.waitForText("#settings-error", "steps must be auto or a whole number from 1 to")
	if shown := evaluate[string](p, elementExpression("#setting-steps")+".value"); shown != "50" {
		t.Errorf("the refused value was replaced by %q", shown)
	}
	if s := p.getState(); s.Status != "done" || s.TestBound != first.TestBound {
		t.Errorf("a refused setting changed the run from %+v to %+v", first, s)
	}
	if !evaluate[bool](p, elementExpression("#step")+".disabled && "+elementExpression("#shrinkage")+".disabled") {
		t.Error("a finished NVIL run offers Step or Shrinkage")
	}
	if slices.ContainsFunc(p.host.getRequests(), func(r request) bool { return strings.HasSuffix(r.path, getAssetPath(t, "view")) }) {
		t.Error("hide=view still loaded the view")
	}
}

func TestAnInvalidURLIsExplainedAndCanBeCorrected(t *testing.T) {
	p := openPage(t, "layers=5000")
	p.waitForStatus("error")
	p.waitForText("#notice", "layers must be auto or 1 to 5 widths from 1 to 1000")
	p.click("#notice-action")
	p.waitForCondition(`fabia.state().status === "running"`)
}

func TestDivergenceStopsTheRunAndShowsNoNaN(t *testing.T) {
	p := openPage(t, "data=shapes&limit=300&batch=20&layers=200-200&rate=10&prior=0&shrinkage=0&steps=20000&speed=max&inspect=1-1&hide=view")
	p.waitForStatus("error")
	p.waitForText("#notice", "rate")
	if text := evaluate[string](p, "document.body.innerText"); strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
		t.Errorf("the page says %s", text)
	}
	p.setValue("#timeline-slider", "0")
	p.waitForCondition(`fabia.state().status === "paused"`)
	if p.isVisible("#notice") {
		t.Error("the alert outlived the recovery")
	}
}

func TestTrainingDoesNotWaitForTheView(t *testing.T) {
	p := launchPage(t)
	release := make(chan struct{})
	p.host.extra.HandleFunc(subPath+getAssetPath(t, "view"), func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			http.ServeFile(w, r, siteDirectory+"/"+getAssetPath(t, "view"))
		case <-r.Context().Done():
		}
	})
	p.loadPage(briefQuery)
	p.waitForStatus("done")
	p.waitForCondition(elementExpression("#loading-bar") + ".checkVisibility()")
	close(release)
	p.waitForFirstDraw()
	p.waitForPixels(samplesSelector)
}

type byteCounter int

func (c *byteCounter) Write(b []byte) (int, error) {
	*c += byteCounter(len(b))
	return len(b), nil
}

// assertFirstLoadSize checks that the requests so far total at most 7 MB gzipped.
func (p *page) assertFirstLoadSize() {
	t := p.t
	var total byteCounter
	counted := map[string]bool{}
	for _, r := range p.host.getRequests() {
		name, inside := strings.CutPrefix(r.path, subPath)
		if !inside {
			t.Errorf("it asked for %s, outside its own directory", r.path)
		}
		if name == "" {
			name = "index.html"
		}
		if counted[name] {
			continue
		}
		counted[name] = true
		file, err := os.Open(siteDirectory + "/" + name)
		if err != nil {
			t.Fatal(err)
		}
		compressor := gzip.NewWriter(&total)
		if _, err := io.Copy(compressor, file); err != nil {
			t.Fatal(err)
		}
		compressor.Close()
		file.Close()
	}
	t.Logf("%d files, %.2f MB gzipped", len(counted), float64(total)/1e6)
	if total > 7e6 || !counted[getAssetPath(t, "view")] || !counted[getAssetPath(t, "mnist")] {
		t.Errorf("the first load is %d bytes of %v", total, counted)
	}
}
