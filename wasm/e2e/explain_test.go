package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/fabialab/wasm/internal/wire"
)

func (p *page) getExplanation() *wire.Explanation {
	p.t.Helper()
	p.waitForCondition("fabia.details().runs[0]?.explanation")
	return p.getFrame(0).Explanation
}

// selectView presses a tab of the explanation, and waits for its view.
func (p *page) selectView(view wire.ExplainView) {
	p.t.Helper()
	p.execute("scrollTo(0, 0)")
	p.click(fmt.Sprintf(`#explain-tabs [data-query*="explain=%s"]`, view))
	p.getBounds(fmt.Sprintf("#explain[data-view=%s]", view))
}

func TestExplainingAwayByPointerKeyboardAndReload(t *testing.T) {
	const units = "[data-draw=explain-posterior]"
	p := openPage(t, "data=shapes&truth=6&layers=16&speed=max")
	p.waitForStatus("done")
	p.click("[data-draw=network] > button")
	p.waitForText("#explain-caption", "exact")
	p.execute(`[...document.querySelectorAll("#explain-actions button")].at(-1).click()`)
	p.waitForText("#explain-summary", "would explain them")

	before := p.waitForPixels(units)
	rivalIndex := slices.IndexFunc(p.getExplanation().Posterior.Units, func(unit wire.UnitPosterior) bool { return unit.Probability > 0.45 })
	p.click(fmt.Sprintf("%s > button:nth-child(%d)", units, rivalIndex+1))
	p.waitForText("#explain-summary", "falls from")
	p.waitForPixelChange(units, before, 0.005)

	// The pressed button keeps the focus, so a key continues its cycle.
	p.waitForCondition(`document.activeElement.ariaLabel.endsWith("Hold it off")`)
	p.pressKeys(kb.Enter)
	p.waitForText("#explain-summary", "rises from")
	p.pressKeys(kb.ArrowRight)
	if actual := evaluate[int](p, "[...document.activeElement.parentElement.children].indexOf(document.activeElement)"); actual != rivalIndex+1 {
		t.Errorf("the focus is on button %d, expected %d", actual, rivalIndex+1)
	}

	summary := p.getText("#explain-summary")
	p.runActions(chromedp.Reload())
	p.waitForStatus("done")
	p.waitForText("#explain-summary", summary)
}

func TestEachExplanationFitsEveryScreenAndTheme(t *testing.T) {
	p := openPage(t, "layers=24-6&limit=300&steps=150&speed=max&explain=posterior")
	p.waitForStatus("done")
	themes := [][2]string{{"prefers-color-scheme", "light"}, {"prefers-color-scheme", "dark"}, {"forced-colors", "active"}}
	for i, view := range []wire.ExplainView{wire.PosteriorView, wire.MissingView, wire.CodeView, wire.MapView, wire.MixtureView} {
		p.selectView(view)
		for j, size := range [][2]int64{{390, 844}, {800, 600}, {1280, 720}} {
			theme := themes[(i+j)%len(themes)]
			p.setMediaFeature(theme[0], theme[1])
			p.setViewport(size[0], size[1])
			p.waitForCleanLayout(fmt.Sprint(view, size, theme))
		}
		if evaluate[bool](p, "document.documentElement.scrollHeight > innerHeight") {
			t.Errorf("%s scrolls at 1280×720", view)
		}
	}
}

func TestBlankingAFieldOfARow(t *testing.T) {
	p := openPage(t, "layers=4&autoplay=0")
	p.uploadFiles(p.writeFile("answers.csv", generateQuestionnaire()))
	p.click("#train-own")
	p.waitForText("#rows", "Workload")
	p.execute(`fabia.set({explain: "missing", mask: "none", speed: "max", layers: "6"}).then(fabia.play)`)
	p.waitForStatus("done")
	value := p.getExplanation().Fields[1].Value
	p.click("#explain-field-rows tr:nth-child(2) button")
	p.waitForText("#explain-completion-rows", "Lectures")
	p.click("#explain-actions button")
	p.waitForText("#explain-summary", "gets 100% of the 1 hidden field")
	if truth := p.getText("#explain-completion-rows tr:nth-child(2) td:nth-child(2)"); truth != value {
		t.Errorf("the truth is shown as %q, expected %q", truth, value)
	}
}

// BenchmarkExplanation times a new clamp or mask on the default model, from the call to the frame that answers it.
func BenchmarkExplanation(b *testing.B) {
	p := openPage(b, "speed=max")
	p.waitForStatus("done")
	run := func(name, setup string, getAction func(index int) (action, condition string)) {
		b.Run(name, func(b *testing.B) {
			var times []float64
			for b.Loop() {
				p.execute(fmt.Sprintf("fabia.set(%s)", setup))
				for index := range 16 {
					p.execute("new Promise(resolve => setTimeout(resolve, 1000))") // for the animation to end
					times = append(times, evaluate[float64](p, createTimingScript(getAction(index))))
				}
			}
			reportTimes(b, times)
		})
	}
	run("clamp", `{explain: "posterior"}`, func(index int) (string, string) {
		return fmt.Sprintf(`document.querySelector("[data-draw=explain-posterior]").children[%d].click()`, index), fmt.Sprintf("run.explanation.posterior.units[%d].isPressed", index)
	})
	run("mask", `{explain: "missing", mask: "none", clamp: ""}`, func(index int) (string, string) {
		return fmt.Sprintf(`document.querySelector("[data-draw=explain-example]").children[%d].click()`, index), fmt.Sprintf("run.explanation.blocks[%d].isPressed", index)
	})
}
