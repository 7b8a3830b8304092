package e2e

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/fabialab/app/render"
	"example.com/fabialab/wasm/internal/wire"
)

// layoutFaultsExpression lists what is clipped or too small: the page's width, a panel's contents, a plot, or a label outside every plot.
const layoutFaultsExpression = `(() => {
	const queryVisible = selector => [...document.querySelectorAll(selector)].filter(e => e.checkVisibility());
	const plots = queryVisible("#stage [data-draw]").map(e => [e.dataset.draw, e.getBoundingClientRect()]);
	const isInside = (a, b) => a.left > b.left - 5 && a.right < b.right + 5 && a.top > b.top - 5 && a.bottom < b.bottom + 5;
	return [
		document.documentElement.scrollWidth > innerWidth && "the page is too wide",
		...queryVisible("#stage .panel").map(e => (e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1) && "overflow in " + e.innerText),
		...plots.map(([name, box]) => Math.min(box.width, box.height) < (name === "explain-choices" ? 36 : 70) && "a small " + name),
		...queryVisible("#labels span").map(e => !plots.some(([, box]) => isInside(e.getBoundingClientRect(), box)) && "a stray " + e.textContent),
	].filter(Boolean);
})()`

// findBlankPlots names the visible plots that hold no drawing. Labels do not count.
func (p *page) findBlankPlots() (blank []string) {
	p.t.Helper()
	plots := evaluate[[]wire.Panel](p, `(scrollTo(0, 0), labels.hidden = true, timeline.style.position = "static",
		[...document.querySelectorAll("#stage [data-draw]")].filter(e => e.checkVisibility())
		.map(e => (({x, y, width: w, height: h}) => ({name: e.dataset.draw, x, y, w, h}))(e.getBoundingClientRect())))`)
	screen, err := png.Decode(bytes.NewReader(runAction(p, chromedp.FullScreenshot(100))))
	p.execute(`(labels.hidden = false, timeline.style.position = "")`)
	if err != nil || len(plots) < 2 {
		p.t.Fatal("too few plots: ", plots, err)
	}
	for _, plot := range plots {
		if foregroundFraction(cropImage(screen, plot.Rect)) < 0.005 {
			blank = append(blank, plot.Name)
		}
	}
	return blank
}

// waitForCleanLayout waits until every panel is drawn, and nothing is clipped.
func (p *page) waitForCleanLayout(description string) {
	p.t.Helper()
	var faults []string
	defer func() {
		if len(faults) > 0 {
			p.t.Logf("%s: %.200q", description, faults)
		}
	}()
	p.waitUntil(description, func() bool {
		// Measuring a page that has not been drawn again yet would only delay the drawing.
		p.execute("new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
		faults = evaluate[[]string](p, layoutFaultsExpression)
		if len(faults) == 0 {
			faults = p.findBlankPlots()
		}
		return len(faults) == 0
	})
}

const longQuestion = "Would you recommend this course to a friend who is thinking of studying statistics next year?"

// generateQuestionnaire returns a CSV file that has two causes behind six answers.
func generateQuestionnaire() []byte {
	table := longQuestion + ",Lectures,Slides,Workload,Deadlines,Stress\n"
	answers := [2]string{"no", "yes"}
	for row := range 200 {
		first := answers[row%2]
		second := answers[row/2%2]
		table += strings.Repeat(first+",", 3) + strings.Repeat(second+",", 2) + second + "\n"
	}
	return []byte(table)
}

func TestEachPanelDrawsAtEverySize(t *testing.T) {
	const shortRun = "layers=12-4&limit=100&steps=20&batch=20&shrinkage=0&speed=max"
	p := openPage(t, shortRun)
	checkSizes := func(data string, sizes ...[2]int64) {
		p.waitForStatus("done")
		for _, size := range sizes {
			p.setViewport(size[0], size[1])
			if size[0] == 800 {
				p.click("#open-lessons")
				p.getBounds("#lessons h2")
			}
			p.waitForCleanLayout(fmt.Sprint(data, " at ", size))
			if size[0] >= 1280 && evaluate[bool](p, "document.documentElement.scrollHeight > innerHeight") {
				t.Errorf("%s scrolls at %v", data, size)
			}
			if size[0] == 800 {
				p.click("#open-lessons")
			}
		}
	}
	laptop := [2]int64{1280, 720}
	phone := [2]int64{390, 844}
	checkSizes("digits", laptop, [2]int64{1920, 1080}, [2]int64{800, 600}, [2]int64{844, 390}, phone)
	p.setMediaFeature("forced-colors", "active")
	p.waitUntil("digits in forced colours", func() bool { return differingFraction(p.captureElement(samplesSelector), image.Black) > 0.03 })
	p.setMediaFeature("forced-colors", "none")

	p.execute(fmt.Sprintf("fabia.open(%q)", "data=sotu&inspect=strongest&"+shortRun))
	p.getBounds("#inspector")
	checkSizes("an inspected topic", phone)
	p.execute(`fabia.set({inspect: null})`)
	p.uploadFiles(p.writeFile("answers.csv", generateQuestionnaire()))
	p.click("#train-own")
	p.waitForText("#rows", "Workload")
	p.execute(`fabia.set({layers: "6", steps: "20"})`)
	checkSizes("a survey", laptop)
	p.waitForCondition(fmt.Sprintf(`labels.textContent.replaceAll("\n", " ").includes(%q)`, longQuestion))
}

func TestPointingEnlargingAndSavingAFigure(t *testing.T) {
	const earnings = "[data-draw=earnings]"
	p := openPage(t, "layers=24-8&limit=500&steps=200&speed=max")
	p.waitForStatus("done")
	p.waitForFirstDraw()

	// A unit that is pointed at in the network is ringed in the chart, and nothing moves.
	chart := p.getBounds(earnings)
	before := p.waitForPixels(earnings)
	box := p.getBounds(networkSelector)
	p.waitUntil("a unit under the pointer", func() bool {
		box.H += 9
		p.runActions(chromedp.MouseEvent("mouseMoved", box.X+box.W*0.4, box.Y+box.H/2))
		return p.getFrame(0).Inspection != nil
	})
	p.waitForPixelChange(earnings, before, 0.0005)
	p.waitForText("#account", "against a price of")
	if p.getBounds(earnings) != chart {
		t.Errorf("the chart moved from %v to %v", chart, p.getBounds(earnings))
	}
	// With no curves for the inspector to replace, pointing leaves the layout alone.
	p.execute(`fabia.set({hide: "curves"})`)
	if p.getFrame(0).Inspection == nil || p.isVisible("#inspector") {
		t.Error("pointing opened the inspector beside the network")
	}
	p.execute(`fabia.set({hide: null})`)

	p.click("#earnings [aria-label='Fill the screen']")
	p.waitUntil("the chart to fill the screen", func() bool { return p.getBounds(earnings).W > 3*chart.W && !p.isVisible(networkSelector) })
	p.waitForPixels(earnings)
	saveFigure := func(format string) []byte {
		return p.readFile(p.captureDownload("fabia-earnings."+format, func() {
			p.click("#earnings summary")
			p.click("#earnings [value=" + format + "]")
		}))
	}
	var file struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal(saveFigure("svg"), &file); err != nil || !slices.Contains(file.Texts, "Why units go") || !slices.Contains(file.Texts, "price, nats") {
		t.Errorf("the SVG says %q: %v", file.Texts, err)
	}
	if picture, err := png.Decode(bytes.NewReader(saveFigure("png"))); err != nil || picture.Bounds().Dx() < 2400 || foregroundFraction(cropImage(picture, render.Rect{W: 600, H: 200})) < 0.01 {
		t.Errorf("the PNG is small or has no title: %v", err)
	}
	p.pressKeys(kb.Escape)
	p.getBounds(networkSelector)
	if titles := evaluate[[]string](p, "fabia.figures().then(all => all.filter(f => f.blob.size > 1000).map(f => f.title))"); len(titles) != 5 {
		t.Errorf("the figures are %q", titles)
	}
}

func TestCanvasIsVisibleBetweenLessonAndTimelineOnAPhone(t *testing.T) {
	p := launchPage(t)
	p.setViewport(390, 844, chromedp.EmulateMobile)
	p.loadPage("lesson=9&autoplay=0&limit=200&layers=5")
	p.waitForFirstDraw()
	p.startExperiment("tiny")
	p.waitForCondition("fabia.details().sweep?.finished > 0")
	p.execute("(labels.hidden = true, fabia.pause())")
	p.waitUntil("lines in the chart", func() bool {
		screen, err := png.Decode(bytes.NewReader(runAction(p, chromedp.CaptureScreenshot())))
		return err == nil && foregroundFraction(cropImage(screen, render.Rect{X: 20, Y: 400, W: 340, H: 340})) > 0.002
	})
}

func TestSaveMenusOpenInsideANarrowScreen(t *testing.T) {
	p := openPage(t, "layers=12&limit=100&steps=20&shrinkage=0&speed=max&inspect=strongest")
	p.waitForStatus("done")
	p.waitForFirstDraw()
	p.getBounds("#inspector")
	for _, width := range []int64{360, 390} {
		p.setViewport(width, 844)
		outside := evaluate[[]string](p, `[...document.querySelectorAll(".figure-tools summary")].filter(e => e.checkVisibility()).flatMap(summary => {
			summary.click();
			const {left, right, width} = summary.nextElementSibling.getBoundingClientRect();
			summary.click();
			return left < 0 || right > innerWidth || width < 50 ? [summary.closest(".head").innerText] : [];
		})`)
		if len(outside) > 0 {
			t.Errorf("at %d px the menus of %q are off the screen", width, outside)
		}
	}
}

func TestReportFiguresAreLightInTheDarkTheme(t *testing.T) {
	p := openPage(t, "layers=12&limit=100&steps=20&speed=max&theme=dark")
	p.waitForStatus("done")
	p.waitForFirstDraw()
	backgrounds := evaluate[[]string](p, `fabia.figures().then(all => Promise.all(all.map(async f => (await f.blob.text()).match(/fill="(#\w+)"/)[1])))`)
	if !slices.Equal(slices.Compact(backgrounds), []string{"#ffffff"}) {
		t.Errorf("backgrounds = %q", backgrounds)
	}
}
