package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// auditAccessibility fails the test if axe-core finds a serious violation in the page, under onlyRules if there are any.
func (p user) auditAccessibility(context string, onlyRules ...string) {
	p.t.Helper()
	runOnly := "undefined"
	if len(onlyRules) > 0 {
		runOnly = `["` + strings.Join(onlyRules, `", "`) + `"]`
	}
	if !evaluate[bool](p, "Boolean(window.axe)") {
		runAction(p, chromedp.Evaluate[any](string(p.readFile("../../node_modules/axe-core/axe.min.js"))+";0"))
	}
	violations := evaluate[[]string](p, `axe.run({iframes: false, preload: false, resultTypes: ["violations"], runOnly: `+runOnly+`}).then(result => result.violations
		.filter(v => ["serious", "critical"].includes(v.impact))
		.flatMap(v => v.nodes.map(node => v.id + " at " + node.target + ": " + node.failureSummary)))`)
	for _, violation := range violations {
		p.t.Errorf("%s: %s", context, violation)
	}
}

func TestAxeFindsNoSeriousViolation(t *testing.T) {
	p := openPage(t, briefQuery)
	p.waitForFirstDraw()
	auditBothSchemes := func(context string) {
		p.setMediaFeature("prefers-color-scheme", "light")
		p.auditAccessibility("light " + context)
		p.setMediaFeature("prefers-color-scheme", "dark")
		p.auditAccessibility("dark "+context, "color-contrast", "link-in-text-block") // no other rule reads a colour
	}
	for _, dialog := range []string{"settings", "share", "export", "tour"} {
		p.click("#open-" + dialog)
		auditBothSchemes(dialog)
		p.pressKeys(kb.Escape)
	}
	p.setValue("#data", "")
	auditBothSchemes("own data")
	p.pressKeys(kb.Escape)
	for _, query := range []string{"", "inspect=1-1&draw=1", "race=method:nvil", "sweep=widths&sizes=2&folds=off&repeats=1", "data=shapes&secret=1", "data=sotu&inspect=1-1"} {
		p.execute(fmt.Sprintf("fabia.open(%q).then(fabia.play)", briefQuery+"&"+query))
		p.waitForStatus("done")
		auditBothSchemes(query)
	}
}

func TestTabReachesEveryControlAndLeavesAgain(t *testing.T) {
	p := openPage(t, briefQuery+"&autoplay=0")
	p.waitForFirstDraw()
	const controls = `[...document.querySelectorAll("a, summary, button, select, input, [tabindex='0']")].filter(e => e.checkVisibility() && !e.disabled && e.tabIndex >= 0)`
	var reached []int
	count := evaluate[int](p, controls+".length")
	for range count {
		p.pressKeys(kb.Tab)
		reached = append(reached, evaluate[int](p, controls+".indexOf(document.activeElement)"))
	}
	for i, control := range reached {
		if control != i {
			t.Fatalf("Tab went through the controls %v", reached)
		}
	}
	p.pressKeys(kb.End)
	p.waitForStatus("done")
}

func TestAPhoneScrollsOverTheCanvasAndTapsUnits(t *testing.T) {
	p := launchPage(t)
	p.setViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulateScale(2))
	const base = "layers=25&limit=200&shrinkage=0&steps=20&speed=max&"
	p.loadPage(base)
	for _, query := range []string{"race=method:nvil", "sweep=widths&sizes=2&folds=off&repeats=1", "data=shapes", "data=sotu&inspect=1-1", "draw=1", ""} {
		p.execute(fmt.Sprintf("fabia.open(%q)", base+query))
		if width := evaluate[int](p, "document.documentElement.scrollWidth"); width > 360 {
			t.Errorf("%s is %d pixels wide", query, width)
		}
	}
	p.waitForFirstDraw()
	if ratio := evaluate[float64](p, "frames[0].document.querySelector('canvas').width / frames[0].innerWidth"); ratio < 1.99 {
		t.Errorf("the canvas has %v pixels for each CSS pixel", ratio)
	}
	box := p.getBounds(networkSelector)
	x := box.X + box.W/3
	y := box.Y + box.H/3
	wheel := input.DispatchMouseEventParams{Type: "mouseWheel", X: x, Y: y, DeltaX: 1, DeltaY: 40}
	if _, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, wheel); err != nil {
		t.Fatal(err)
	}
	p.waitForCondition("scrollY > 0")
	p.runActions(chromedp.TapXY(x, y))
	p.waitForText("#unit-title", "Layer 1")
}

func TestDarkModeAndReducedMotionReachTheCanvas(t *testing.T) {
	p := launchPage(t)
	p.setMediaFeature("prefers-color-scheme", "light")
	p.loadPage(briefQuery + "&autoplay=0")
	p.waitForFirstDraw()
	light := p.waitForPixels("[data-draw=earnings]")
	p.setMediaFeature("prefers-color-scheme", "dark")
	p.waitForPixelChange("[data-draw=earnings]", light, 0.7)

	p.setMediaFeature("prefers-reduced-motion", "reduce")
	p.click("#step")
	p.waitForText("#labels", "↑ infers layer")
	p.waitForText("#labels", "fit ")
}

func TestWithoutWebGLTheNumbersStillWork(t *testing.T) {
	p := launchPage(t, "disable-3d-apis")
	p.loadPage(briefQuery + "&inspect=strongest")
	p.waitForStatus("done")
	p.waitForText("#no-view", "no WebGL 2")
	p.waitForText("#progress", "test fit")
	p.waitForText("#account", "nats")
}

func TestALostContextAResizeAndABackgroundTabLoseNoRun(t *testing.T) {
	const query = "layers=60-20&limit=200&steps=100"
	p := openPage(t, query+"&speed=1")
	p.waitForFirstDraw()
	p.execute(`(frames[0].old = true, frames[0].document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext())`)
	p.waitForCondition(`!frames[0].old && frames[0].document.querySelector("canvas")`)
	p.setViewport(1000, 640)

	p.setWindowState("minimized")
	p.waitForCondition("document.hidden")
	p.execute(`fabia.set({speed: "200"})`)
	end := p.waitForStatus("done")
	p.setWindowState("normal")
	p.waitForText("#labels", fmt.Sprint("60 → ", end.Layers[0]))
	p.waitForPixels(samplesSelector)

	p.loadPage(query + "&speed=max&hide=view")
	if undisturbed := p.waitForStatus("done"); !isSameRun(end, undisturbed) {
		t.Errorf("it ended at %+v, and undisturbed at %+v", end, undisturbed)
	}
}

func TestACrashedWorkerSaysSoAndRestarts(t *testing.T) {
	p := launchPage(t)
	// A worker's script comes from a Blob.
	p.addInitScript(`Blob = class extends Blob {
		constructor(parts, options) {
			const fault = 'new BroadcastChannel("fail").onmessage = () => { throw new Error("out of memory"); };';
			super(options?.type === "text/javascript" ? [...parts, fault] : parts, options);
		}
	}`)
	p.loadPage(tinyQuery + "&steps=100000&speed=20")
	p.execute(`new BroadcastChannel("fail").postMessage(null)`)
	p.waitForStatus("error")
	p.waitForText("#notice", "crashed")
	p.click("#notice-action")
	p.waitForCondition(`fabia.state().status === "running" && fabia.state().step > 0`)
	p.takeConsoleErrors()
}
