package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

// assertReachable fails the test unless the element lies inside the window, with nothing over its centre.
func (p user) assertReachable(selector, context string) {
	p.t.Helper()
	isReachable := evaluate[bool](p, fmt.Sprintf(`(e => {
		const {left, right, top, bottom} = e.getBoundingClientRect();
		const isInside = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
		return isInside && e.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
	})(%s)`, elementExpression(selector)))
	if !isReachable {
		p.t.Errorf("%s: %s is outside the window or covered", context, selector)
	}
}

func TestTheHeadlineAndANarrationPrecedeTheEngine(t *testing.T) {
	p := launchPage(t)
	release := make(chan struct{})
	enginePath := getAssetPath(t, "engine")
	p.host.extra.HandleFunc(subPath+enginePath, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
			http.ServeFile(w, r, siteDirectory+"/"+enginePath)
		case <-r.Context().Done():
		}
	})
	p.navigate(subPath + "?data=shapes&layers=9&autoplay=0&hide=view")
	p.waitForText("#headline", "How big should a network be?")
	p.waitForText("#narration", "about to learn pictures of shapes")
	close(release)
	p.waitForText("#narration", "starts with 9 units")
}

func TestTheTourAndTheControlsFitEachScreen(t *testing.T) {
	p := openPage(t, briefQuery+"&hide=view")
	p.waitForStatus("done")
	for _, size := range [][2]int64{{1280, 720}, {800, 600}, {390, 844}, {360, 640}} {
		context := fmt.Sprint(size)
		p.setViewport(size[0], size[1])
		p.execute("new Promise(resolve => (scrollTo(0, 0), requestAnimationFrame(() => requestAnimationFrame(resolve))))")
		for _, selector := range []string{"#open-tour", "#open-export", "nav [data-mode=draw]", "#play", "#data", "#timeline-slider"} {
			p.assertReachable(selector, context)
		}
		isFolded := !p.isVisible("#shrinkage")
		if isFolded != (size[0] < 1280) {
			t.Errorf("%s: the settings are folded: %v", context, isFolded)
		}
		if isFolded {
			p.click("#unfold-controls")
			p.assertReachable("#shrinkage", context)
			p.assertReachable("#open-settings", context)
			p.click("#unfold-controls")
		}
		p.click("#open-tour")
		for card := 1; card <= 5; card++ {
			p.waitForText("#tour-position", fmt.Sprint(card, " of 5"))
			p.assertReachable("#tour", fmt.Sprint(context, " card ", card))
			p.pressKeys(kb.Enter)
		}
		if p.isVisible("#tour") || p.isVisible(".tour-target") {
			t.Errorf("%s: the tour did not end", context)
		}
	}
}
