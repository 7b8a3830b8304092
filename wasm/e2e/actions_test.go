package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"example.com/fabialab/app/render"
	"example.com/fabialab/wasm/internal/wire"
)

func elementExpression(selector string) string {
	return fmt.Sprintf("document.querySelector(%q)", selector)
}

func (p user) getText(selector string) string {
	p.t.Helper()
	return evaluate[string](p, elementExpression(selector)+".textContent")
}

func (p user) waitForText(selector, part string) {
	p.t.Helper()
	p.waitForCondition(fmt.Sprintf("%[1]s?.checkVisibility() && %[1]s.textContent.includes(%q)", elementExpression(selector), part))
}

func (p user) isVisible(selector string) bool {
	p.t.Helper()
	return evaluate[bool](p, elementExpression(selector)+"?.checkVisibility() ?? false")
}

// getBounds waits until an element is visible and enabled, scrolls to it and returns its rectangle in the window.
func (p user) getBounds(selector string) render.Rect {
	p.t.Helper()
	p.waitForCondition(fmt.Sprintf("%[1]s?.checkVisibility() && !%[1]s.disabled", elementExpression(selector)))
	return evaluate[render.Rect](p, fmt.Sprintf(
		`(e => (e.scrollIntoView({block: "nearest"}), (({x, y, width, height}) => ({x, y, w: width, h: height}))(e.getBoundingClientRect())))(%s)`,
		elementExpression(selector)))
}

// click presses the mouse on the middle of an element.
func (p user) click(selector string) {
	p.t.Helper()
	box := p.getBounds(selector)
	p.runActions(chromedp.MouseClickXY(box.X+box.W/2, box.Y+box.H/2))
}

// setValue gives a list, a slider or a field a value, and fires the events of a user's edit.
func (p user) setValue(selector, text string) {
	p.t.Helper()
	p.getBounds(selector)
	p.execute(fmt.Sprintf(`(e => { e.value = %q; for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true})); })(%s)`,
		text, elementExpression(selector)))
}

// pressKeys types keys into whatever has the focus.
func (p user) pressKeys(keys string) {
	p.t.Helper()
	p.runActions(chromedp.KeyEvent(keys))
}

func (p user) setViewport(width, height int64, options ...chromedp.EmulateViewportOption) {
	p.t.Helper()
	p.runActions(chromedp.EmulateViewport(width, height, options...))
}

func (p user) setWindowState(state browser.WindowState) {
	p.t.Helper()
	window, err := chromedp.Call(p.ctx, browser.GetWindowForTarget, browser.GetWindowForTargetParams{})
	if err == nil {
		_, err = chromedp.Call(p.ctx, browser.SetWindowBounds, browser.SetWindowBoundsParams{WindowID: window.WindowID, Bounds: &browser.Bounds{WindowState: state}})
	}
	if err != nil {
		p.t.Fatal(err)
	}
}

// setMediaFeature sets a media feature, such as prefers-color-scheme.
func (p user) setMediaFeature(feature, choice string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: feature, Value: choice}}
	if _, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
		p.t.Fatal(err)
	}
}

// getFrame returns the latest frame of the main run (0) or its rival (1).
func (p user) getFrame(runIndex int) wire.Frame {
	p.t.Helper()
	return evaluate[wire.Frame](p, fmt.Sprintf("fabia.details().runs[%d]", runIndex))
}

func (p user) getQuery() string {
	p.t.Helper()
	return strings.TrimPrefix(evaluate[string](p, "location.search"), "?")
}

// waitForFirstDraw waits until the view has drawn something.
func (p user) waitForFirstDraw() {
	p.t.Helper()
	p.waitForCondition(`document.querySelector("#labels span")`)
}

// captureElement returns a screenshot of an element's rectangle.
func (p user) captureElement(selector string) image.Image {
	p.t.Helper()
	box := p.getBounds(selector)
	screen, err := png.Decode(bytes.NewReader(runAction(p, chromedp.CaptureScreenshot())))
	if err != nil {
		p.t.Fatal(err)
	}
	return cropImage(screen, box)
}

func cropImage(picture image.Image, box render.Rect) image.Image {
	return picture.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(image.Rect(int(box.X), int(box.Y), int(box.X+box.W), int(box.Y+box.H)))
}

// differingFraction returns the fraction of pixels in which two images of one rectangle clearly differ.
func differingFraction(a, b image.Image) float64 {
	differing := 0
	bounds := a.Bounds()
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			first, _, _, _ := a.At(x, y).RGBA()
			second, _, _, _ := b.At(x, y).RGBA()
			if max(first, second)-min(first, second) > 0x3000 {
				differing++
			}
		}
	}
	return float64(differing) / float64(bounds.Dx()*bounds.Dy())
}

// foregroundFraction returns the fraction of an image that differs from its corner.
func foregroundFraction(picture image.Image) float64 {
	corner := picture.Bounds().Min
	return differingFraction(picture, image.NewUniform(picture.At(corner.X, corner.Y)))
}

// waitForPixels waits until an element shows more than its background, and returns what it shows.
func (p user) waitForPixels(selector string) image.Image {
	p.t.Helper()
	var shown image.Image
	p.waitUntil("a drawing in "+selector, func() bool {
		shown = p.captureElement(selector)
		return foregroundFraction(shown) > 0.005
	})
	return shown
}

// waitForPixelChange waits until a fraction of an element's pixels differ from what they were.
func (p user) waitForPixelChange(selector string, before image.Image, fraction float64) {
	p.t.Helper()
	p.waitUntil("a change in "+selector, func() bool { return differingFraction(before, p.captureElement(selector)) > fraction })
}

// exportFile presses a button of the Export dialog, and returns the path of the file that it saves.
func (p user) exportFile(kind, name string) string {
	p.t.Helper()
	return p.captureDownload(name, func() {
		p.click("#open-export")
		p.click("[data-export=" + kind + "]")
		p.waitForCondition(`!/^(Working|$)/.test(` + elementExpression("#export-status") + ".textContent)")
		if status := p.getText("#export-status"); !strings.HasPrefix(status, "Saved") {
			p.t.Fatal(status)
		}
		p.click("#export form button")
	})
}

// captureDownload returns the path of the file that trigger makes the page save.
func (p user) captureDownload(name string, trigger func()) string {
	p.t.Helper()
	directory := p.t.TempDir()
	behaviour := browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: directory, BrowserContextID: chromedp.FromContext(p.ctx).BrowserContextID}
	if _, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, behaviour); err != nil {
		p.t.Fatal(err)
	}
	trigger()
	path := filepath.Join(directory, name)
	p.waitUntil("the download", func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	})
	return path
}

// uploadFiles picks files in the dialog for the visitor's own data.
func (p user) uploadFiles(paths ...string) {
	p.t.Helper()
	p.runActions(chromedp.SetUploadFiles("#files", paths))
}

func (p user) readFile(path string) []byte {
	p.t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		p.t.Fatal(err)
	}
	return content
}

// writeFile writes a file in a temporary directory, and returns its path.
func (p user) writeFile(name string, content []byte) string {
	p.t.Helper()
	path := filepath.Join(p.t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		p.t.Fatal(err)
	}
	return path
}

// createSparseFile creates a file of zeros that uses no disk space.
func (p user) createSparseFile(name string, size int64) string {
	p.t.Helper()
	path := p.writeFile(name, nil)
	if err := os.Truncate(path, size); err != nil {
		p.t.Fatal(err)
	}
	return path
}
