package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// tinyQuery is a run that needs no download and no drawing.
const tinyQuery = "data=synthetic&limit=200&layers=8&steps=60&batch=20&speed=max&hide=view"

// waitUntilIdle waits until every action so far has been answered, and the runs stand still.
func (p *page) waitUntilIdle() {
	p.t.Helper()
	p.execute("fabia.pause()")
	p.waitForCondition(`fabia.state().status !== "loading" && fabia.details().runs.every(run => !run.seeking)`)
}

func (p *page) getAddress() string {
	p.t.Helper()
	return strings.TrimPrefix(evaluate[string](p, "location.search + location.hash"), "?")
}

func TestAfterRandomActionsTheAddressReplaysTheScreen(t *testing.T) {
	p := launchPage(t)
	p.host.extra.HandleFunc(subPath+getAssetPath(t, "fashion"), http.NotFound)
	mode := func(name string) func() { return func() { p.click("nav [data-mode=" + name + "]") } }
	choose := func(selector, text string) func() { return func() { p.setValue(selector, text) } }
	script := func(text string) func() { return func() { p.execute(text) } }
	actions := []func(){
		mode("watch"), mode("race"), mode("truth"), mode("watch"),
		choose("#timeline-slider", "7"), choose("#timeline-slider", "31"), choose("#shrinkage", "3"), choose("#shrinkage", "0"),
		choose("[data-option=limit]", "1000"), choose("[data-option=layers]", "25"), choose("#data", "fashion"),
		script(`fabia.open("lesson=2&shrinkage=0&` + tinyQuery + `")`), script(`fabia.set({lesson: null})`), script("fabia.step()"),
		func() { p.loadPage(p.getAddress()) },
	}
	const screen = `[fabia.details().runs.map(run => [run.step, run.steps, run.testBound, run.layers.map(layer => layer.ids)]),
		[...document.querySelectorAll("#controls select, #shrinkage")].map(control => control.value), document.body.dataset.mode]`
	for seed := range uint64(2) {
		p.loadPage(tinyQuery + "&autoplay=0")
		order := rand.New(rand.NewPCG(seed, 0)).Perm(len(actions))
		for _, action := range order {
			actions[action]()
			p.waitUntilIdle()
		}
		step := p.getState().Step
		address := p.getAddress()
		readScreen := func() string {
			// The runs of a race pause at different steps.
			p.execute(fmt.Sprintf("fabia.seek(%d)", step))
			p.waitForCondition(fmt.Sprintf("fabia.details().runs.every(run => run.step === %d && !run.seeking)", step))
			return evaluate[string](p, "JSON.stringify("+screen+")")
		}
		shown := readScreen()
		p.loadPage(address)
		if replay := readScreen(); replay != shown {
			t.Errorf("the actions %v left %s, and %s gives %s", order, shown, address, replay)
		}
	}
	p.takeConsoleErrors()
}

func TestADownloadThatFailsOrHangsSaysSoAndLeavesTheControlsWorking(t *testing.T) {
	p := launchPage(t)
	var response atomic.Value
	response.Store("fail")
	p.host.extra.HandleFunc(subPath+getAssetPath(t, "sotu"), func(w http.ResponseWriter, r *http.Request) {
		switch response.Load() {
		case "fail":
			http.NotFound(w, r)
		case "hang":
			<-r.Context().Done()
		default:
			http.ServeFile(w, r, siteDirectory+"/"+getAssetPath(t, "sotu"))
		}
	})
	p.loadPage(tinyQuery + "&steps=100000&speed=20")
	p.setValue("#data", "sotu")
	p.waitForText("#notice", "could not be loaded")
	p.click("#notice-action")
	p.waitForText("#notice", "could not be loaded")
	p.waitForCondition(elementExpression("#data") + `.value === "synthetic"`)

	response.Store("hang")
	p.click("#notice-action")
	p.waitForCondition(elementExpression("#cancel-download") + ".checkVisibility({visibilityProperty: true})")
	p.click("#play")
	p.waitForCondition(`fabia.details().runs[0].status === "paused"`)
	p.click("#cancel-download")
	p.waitForStatus("paused")

	// A long seek can be paused, and a change on the way belongs to where it has got.
	p.setValue("#timeline-slider", "99000")
	p.waitForStatus("running")
	p.click("#play")
	paused := p.waitForStatus("paused")
	p.runActions(chromedp.Focus("#shrinkage"))
	p.pressKeys(strings.Repeat(kb.ArrowRight, 6))
	p.waitForCondition(fmt.Sprintf(`location.search.includes("changes=%d:shrinkage:1.3&")`, paused.Step))

	response.Store("serve")
	p.setValue("#data", "sotu")
	p.waitForCondition(`fabia.details().runs[0].look === "words"`)
	p.takeConsoleErrors()
}

func TestMoreExamplesSetAFinishedRunGoingAgain(t *testing.T) {
	p := openPage(t, tinyQuery)
	p.waitForStatus("done")
	p.setValue("[data-option=limit]", "1000")
	p.waitForCondition(`fabia.state().status === "done" && fabia.state().step === 120`)
	if !strings.Contains(p.getQuery(), "changes=60:limit:1000") || p.getFrame(0).Examples != 1000 {
		t.Errorf("at %s it has %d examples", p.getQuery(), p.getFrame(0).Examples)
	}
	p.setValue("#timeline-slider", "10")
	p.waitForCondition(elementExpression("[data-option=limit]") + `.value === "200"`)
}

func TestAnExerciseHasOneKnob(t *testing.T) {
	p := openPage(t, tinyQuery+",method,share,modes&lock=all,reset&unlock=shrinkage")
	p.waitForStatus("done")
	const listEnabled = `[...document.querySelectorAll(%q)].filter(e => e.checkVisibility() && !e.disabled).map(e => e.id || e.dataset.option)`
	if actual := evaluate[[]string](p, fmt.Sprintf(listEnabled, "nav button, #open-lessons, #open-share, #controls :is(select, input, button)")); !slices.Equal(actual, []string{"play", "shrinkage", "speed", "open-settings"}) {
		t.Errorf("the visitor can use %v", actual)
	}
	p.click("#open-settings")
	if actual := evaluate[[]string](p, fmt.Sprintf(listEnabled, "#fields :is(select, input)")); !slices.Equal(actual, []string{"setting-shrinkage", "setting-speed", "setting-axis", "setting-theme"}) {
		t.Errorf("under More, the visitor can use %v", actual)
	}
}
