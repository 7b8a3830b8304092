package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	bothDone  = `fabia.details().runs.length === 2 && fabia.details().runs.every(run => run?.status === "done")`
	inspected = "fabia.details().runs[0].inspection"
)

func TestRace(t *testing.T) {
	p := openPage(t, "layers=60-20&limit=200&steps=60&speed=max")
	alone := p.waitForStatus("done")
	p.click("nav [data-mode=race]")
	p.waitForCondition(bothDone)
	main := p.getFrame(0)
	rival := p.getFrame(1)
	if main.TestBound != alone.TestBound || rival.InForce["method"] != "nvil" || len(rival.Layers[0].IDs) != 60 {
		t.Errorf("alone %+v, in the race %v, against %v", alone, main.Summary, rival.Summary)
	}
	p.waitForText("#labels", "NVIL")
	p.waitForPixels("[data-run='1'] [data-draw=network]")
	p.setValue("[data-option=axis]", "time")
	p.waitForText("#labels", "training seconds")

	p.execute(`fabia.set({autoplay: "0"})`)
	for preset, name := range map[string]string{
		"paper": "FABIA (2017 paper)", "no-shrinkage": "No shrinkage", "start": "Start 500",
	} {
		p.setValue("#race-preset", preset)
		p.waitForText("[data-run='1'] h2", name)
		p.click("#step")
		p.waitForCondition("fabia.details().runs.every(run => run.step === 1)")
	}
	p.click("nav [data-mode=watch]")
	p.waitForCondition("fabia.details().runs.length === 1")
}

func TestInspectByPointerAndForce(t *testing.T) {
	p := openPage(t, "layers=25&limit=1000&shrinkage=0&steps=150&speed=max")
	p.waitForStatus("done")
	p.waitForFirstDraw()
	before := p.waitForPixels(samplesSelector)
	box := p.getBounds(networkSelector)
	x := box.X + box.W/3
	y := box.Y + box.H/3
	p.runActions(chromedp.MouseEvent("mouseMoved", x, y))
	p.waitForText("#unit-title", "Layer 1, unit")
	p.runActions(chromedp.MouseEvent("mouseMoved", 2, 2))
	p.waitForCondition("!" + inspected)

	p.runActions(chromedp.MouseClickXY(x, y))
	p.waitForCondition(`location.search.includes("inspect=1-")`)
	if card := p.getFrame(0).Inspection; card.Price != 0 || card.Earned <= 0 || len(card.Earnings) < 5 {
		t.Errorf("the account is %+v", card)
	}
	for _, part := range []string{"pattern", "triggers", "account"} {
		p.waitForPixels("[data-draw=" + part + "]")
	}
	p.click("#force-on")
	p.waitForPixelChange(samplesSelector, before, 0.005)
	p.click("#release")
	p.waitUntil("the samples to be as before", func() bool { return differingFraction(before, p.captureElement(samplesSelector)) == 0 })
}

func TestInspectByKeysReachesUpperAndPrunedUnits(t *testing.T) {
	p := openPage(t, smallQuery)
	p.waitForStatus("done")
	p.runActions(chromedp.Focus(networkSelector))
	p.pressKeys(kb.ArrowRight)
	p.waitForText("#unit-title", "Layer 1")
	p.pressKeys(kb.ArrowLeft)
	p.waitForText("#verdict", "Pruned at step")
	p.waitForText("#unit-announcement", "Pruned at step")
	p.pressKeys(kb.ArrowUp)
	p.waitForText("#unit-title", "Layer 2")
	p.waitForPixels("[data-draw=pattern]")
	p.click("#inspector [aria-label='Fill the screen']")
	p.setValue("#timeline-slider", "101")
	p.waitForCondition(`fabia.state().step === 101`)
	if !p.isVisible("#inspector.enlarged") {
		t.Error("a rewind closed the enlarged inspector")
	}
	p.pressKeys(kb.Escape)
	p.waitForCondition("!" + inspected)
}

func TestRewindAndChange(t *testing.T) {
	p := openPage(t, smallQuery)
	end := p.waitForStatus("done")
	p.setValue("#timeline-slider", "101")
	p.waitForCondition(`fabia.state().step === 101 && fabia.state().status === "paused"`)
	p.click("#play")
	if again := p.waitForStatus("done"); again.TestBound != end.TestBound {
		t.Errorf("the replay ended at %+v, the run at %+v", again, end)
	}

	p.setValue("#timeline-slider", "101")
	p.waitForCondition(`fabia.state().step === 101`)
	p.setValue("#shrinkage", "4")
	p.waitForText("#labels", "shrinkage 4")
	p.click("#play")
	if changed := p.waitForStatus("done"); changed.Layers[0] >= end.Layers[0] || !strings.Contains(p.getQuery(), "changes=101:shrinkage:4") {
		t.Errorf("a higher price led from %+v to %+v, at %s", end, changed, p.getQuery())
	}
	p.click("#undo-changes")
	p.waitForCondition(`fabia.state().step === 101 && !location.search.includes("changes")`)
}

func TestFindTheTruth(t *testing.T) {
	p := openPage(t, "data=synthetic&steps=10&speed=max")
	p.click("nav [data-mode=truth]")
	p.getBounds("#guess")
	if p.isVisible("#truth-summary") || p.getState().Status != "ready" || strings.Contains(p.getQuery(), "truth=") {
		t.Errorf("the secret is out at %s", p.getQuery())
	}
	p.setValue("#guess", "4")
	p.click("#guess-form button")
	p.waitForText("#truth-summary", "You guessed 4, which is")

	p.setValue("#shapes", "3")
	p.waitForText("#truth-summary", "There are 3 shapes")
	p.execute(`fabia.set({layers: "12", limit: "1000", steps: "1000"})`)
	p.waitForStatus("done")
	p.waitForPixels("[data-draw=matches]")
	if truth := p.getFrame(0).Truth; truth.Matched != 3 {
		t.Errorf("it found %+v", truth)
	}
}

func TestDrawAndErase(t *testing.T) {
	p := openPage(t, smallQuery)
	end := p.waitForStatus("done")
	p.click("nav [data-mode=draw]")
	pad := p.getBounds("#pad")
	middle := pad.X + pad.W/2
	p.runActions(chromedp.DragAndDropXY(middle, pad.Y+pad.H*0.2, middle, pad.Y+pad.H*0.8))
	p.waitForText("#draw-note", "It lights")
	p.waitForPixels("[data-draw=rebuilt]")
	if pass := p.getFrame(0).Pass; pass.Bound < end.TestBound || slices.Max(pass.Levels[0]) < 0.5 {
		t.Errorf("a plain 1 should be easy, and gave %+v", pass)
	}

	p.click("#eraser")
	p.click("#pad")
	p.waitForPixels("[data-draw=filled]")
	p.click("#clear")
	p.waitForText("#draw-note", "Draw large")

	p.runActions(chromedp.Focus("#pad"))
	p.pressKeys(" " + strings.Repeat(kb.ArrowDown, 10))
	p.waitForText("#draw-note", "It lights")
}

func TestFashionAndClasses(t *testing.T) {
	p := openPage(t, "layers=10&autoplay=0&hide=view")
	isFashion := func(r request) bool { return strings.Contains(r.path, "fashion") }
	if slices.ContainsFunc(p.host.getRequests(), isFashion) {
		t.Error("Fashion was loaded before it was chosen")
	}
	p.setValue("#data", "fashion")
	p.waitForText("#samples-title", "Clothes")
	everything := p.getFrame(0)
	p.click("#open-settings")
	p.waitForText("#classes", "Sneaker")
	p.click("#classes input")
	p.waitForCondition(fmt.Sprintf("fabia.details().runs[0].examples < %d", everything.Examples))
	p.waitForCondition(`location.search.includes("classes=")`)
	if chosen := p.getFrame(0).InForce["classes"]; chosen != strings.Join(everything.Classes[1:], ",") {
		t.Errorf("the classes are %q of %q", chosen, everything.Classes)
	}
}

func TestTopics(t *testing.T) {
	p := openPage(t, "data=sotu&layers=40-10&steps=600&speed=max")
	end := p.waitForStatus("done")
	const topics = "[data-run='0'] .topics"
	p.waitForCondition(elementExpression(topics) + `.textContent.includes("navy")`)
	if listed := evaluate[int](p, elementExpression(topics)+".children.length"); listed != end.Layers[0] || listed >= 40 {
		t.Errorf("%d topics are listed for %v", listed, end.Layers)
	}
	p.waitForText("#labels", "navy")
	p.runActions(chromedp.Focus(networkSelector))
	p.pressKeys(kb.Enter)
	p.waitForText("#unit-title", "Layer 1")
	p.waitForCondition(elementExpression("[data-list=triggers] span"))

	p.click("nav [data-mode=draw]")
	p.click("#sentence")
	p.pressKeys("The navy needs ships, vessels and naval officers, xyzzy")
	p.waitForText("#draw-note", "xyzzy")
	p.waitForText("[data-list=input]", "navy")

	p.setValue("#timeline-slider", "0")
	p.waitForCondition(elementExpression(topics) + ".children.length === 40")
	p.execute(`fabia.open("data=sotu&layers=20&limit=200&steps=10&speed=max&race=method:nvil")`)
	p.waitForCondition(bothDone)
	p.waitForCondition(elementExpression("[data-run='1'] .topics") + ".children.length === 20")
}
