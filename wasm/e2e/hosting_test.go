package e2e

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"example.com/fabialab/app/pack"
)

const shortRunWithoutView = shortRun + "&hide=view"

func (p *page) goOffline() {
	p.t.Helper()
	conditions := cdpnetwork.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*cdpnetwork.Conditions{{Offline: true}}}
	if _, err := chromedp.Call(p.ctx, cdpnetwork.EmulateNetworkConditionsByRule, conditions); err != nil {
		p.t.Fatal(err)
	}
}

// allowConsoleErrors fails on the console's errors so far, except those with some substring.
func (p *page) allowConsoleErrors(substring string) {
	p.t.Helper()
	for _, message := range p.takeConsoleErrors() {
		if !strings.Contains(message, substring) {
			p.t.Error("console error: ", message)
		}
	}
}

// embedInFrame shows an address in a frame with further attributes.
func (p *page) embedInFrame(address, attributes string) {
	p.t.Helper()
	path := fmt.Sprint("/course/", len(p.host.getRequests()))
	p.host.extra.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><link rel="icon" href="data:,"><iframe src="%s" width="1200" height="680" %s></iframe>`, html.EscapeString(address), attributes)
	})
	p.navigate(path)
}

func TestStoredSiteServesWhenHostFails(t *testing.T) {
	p := launchPage(t)
	p.setDataSaver(false)
	p.host.extra.HandleFunc(subPath+"{$}", func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("failure") {
		case "503":
			http.Error(w, "busy", http.StatusServiceUnavailable)
		case "hang":
			<-r.Context().Done()
		default:
			http.ServeFile(w, r, siteDirectory)
		}
	})
	p.addInitScript(`const later = setTimeout; setTimeout = (act, delay, ...rest) => later(act, delay === 15000 ? 0 : delay, ...rest)`)
	p.loadPage(shortRunWithoutView)
	online := p.waitForStatus("done")
	paths, _ := pack.ReadPaths(os.DirFS(siteDirectory)) // the visit has shown that there is a site
	p.waitForCondition(fmt.Sprint(`await navigator.serviceWorker.ready && (await (await caches.open((await caches.keys())[0])).keys()).length > `, len(paths)))

	for _, failure := range []string{"503", "hang"} {
		p.loadPage(shortRunWithoutView + "&failure=" + failure)
	}

	p.host.CloseClientConnections()
	p.host.Close()
	if _, err := chromedp.Call(p.ctx, cdpnetwork.ClearBrowserCache, struct{}{}); err != nil {
		t.Fatal(err)
	}
	p.navigate(subPath + "index.html?" + shortRunWithoutView + "&theme=dark")
	p.waitForCondition("window.fabia")
	if offline := p.waitForStatus("done"); !isSameRun(offline, online) {
		t.Errorf("offline it gave %+v, online %+v", offline, online)
	}
	p.execute(`fabia.set({data: "sotu"})`)
	p.waitForStatus("done")
	p.exportFile("model", "model.safetensors")
	p.allowConsoleErrors("ERR_CONNECTION_REFUSED")
}

// newUpgradedSite returns a site in which every file has other bytes, and the digits are other pictures.
func (p *page) newUpgradedSite() http.Handler {
	t := p.t
	t.Helper()
	site, err := pack.Open(os.DirFS(siteDirectory))
	if err != nil {
		t.Fatal(err)
	}
	site.Files["mnist"], site.Files["fashion"] = site.Files["fashion"], site.Files["mnist"]
	for _, gzipped := range site.Files {
		gzipped[4]++ // the time in its header
	}
	files, err := site.BuildDirectory()
	if err != nil {
		t.Fatal(err)
	}
	directory := fstest.MapFS{}
	for name, content := range files {
		directory[name] = &fstest.MapFile{Data: content}
	}
	directory["sw.js"] = &fstest.MapFile{Data: p.readFile(siteDirectory + "/sw.js")}
	return http.FileServerFS(directory)
}

func TestUpgradeUnderHTTPCachingMixesNoBuilds(t *testing.T) {
	for _, c := range []struct{ name, script string }{
		{"with storage", ""},
		{"without storage", `Object.defineProperty(window, "caches", {value: undefined})`},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := launchPage(t)
			p.addInitScript(c.script)
			builds := []http.Handler{http.FileServer(http.Dir(siteDirectory)), p.newUpgradedSite()}
			upgraded := new(atomic.Int32)
			p.host.extra.Handle("/cached/", http.StripPrefix("/cached", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Cache-Control", "max-age=600")
				builds[upgraded.Load()].ServeHTTP(w, r)
			})))
			// Each build's page names its own digits, and each gives its own bound.
			visit := chromedp.Navigate(p.host.URL + "/cached/?" + shortRunWithoutView)
			load := func(by chromedp.Action[chromedp.Void]) (isOld bool, bound float64) {
				t.Helper()
				p.runActions(by)
				p.waitForCondition("window.fabia")
				bound = p.waitForStatus("done").TestBound
				return strings.Contains(p.getText("#manifest"), getAssetPath(t, "mnist")), bound
			}
			_, oldBound := load(visit)
			upgraded.Store(1)
			if isOld, bound := load(visit); isOld != (bound == oldBound) {
				t.Errorf("a page of the old build (%v) gave %v, and the old build %v", isOld, bound, oldBound)
			} else if isOld {
				// The host no longer has the old build's other files, and the page takes none of the new.
				p.execute(`fabia.set({data: "sotu"}).catch((error) => (window.message = error.message))`)
				p.waitForCondition(`window.message?.includes("has been updated")`)
				p.takeConsoleErrors()
			}
			if isOld, bound := load(chromedp.Reload()); isOld || bound == oldBound {
				t.Errorf("after a reload the page is old (%v), or gives the old bound (%v)", isOld, bound)
			}
		})
	}
}

func TestRestrictedPageWorksOrNamesMissingPermission(t *testing.T) {
	p := launchPage(t)
	address := p.host.URL + subPath + "?" + shortRun
	const inFrame = "frames[0].document.querySelector"
	p.host.extra.HandleFunc(subPath+"{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Permissions-Policy", "gamepad=()")
		if r.URL.Query().Has("deny") {
			w.Header().Set("X-Frame-Options", "DENY")
		}
		http.ServeFile(w, r, siteDirectory)
	})
	p.loadPage(shortRun + "&deny")
	p.waitForFirstDraw()
	p.waitForPixels(samplesSelector)

	p.embedInFrame(address+"&hide=view", `sandbox="allow-scripts allow-same-origin"`)
	p.waitForCondition(`frames[0].fabia?.state().status === "done"`)
	p.execute(`["#open-export", "[data-export=model]"].forEach((button) => ` + inFrame + `(button).click())`)
	p.waitForCondition(inFrame + `("#export-status").textContent.includes("lacks allow-downloads")`)
	p.execute(inFrame + `("#export form button").click()`)
	p.waitForCondition("!" + inFrame + `("#export").open`)
	p.allowConsoleErrors("allow-downloads")

	p.addInitScript(`if (parent !== window && parent === top) setInterval(() => parent.postMessage(document.querySelector("#notice-text")?.textContent, "*"), 100);
		else onmessage = (event) => (window.message = event.data);
		if (location.search === "?locked") delete window.WebAssembly;`)
	p.embedInFrame(address, `sandbox="allow-scripts"`)
	p.waitForCondition(`window.message?.includes("lacks allow-same-origin")`)
	// A frame without an origin cannot tell whether a download was blocked, so a panel's save must say so.
	packPath := filepath.Join(t.TempDir(), "lab.html")
	p.runFabia(filepath.Dir(packPath), "pack", "--settings", smallRun+"&layers=2&speed=max")
	p.host.extra.HandleFunc("/lab.html", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, packPath) })
	p.addInitScript(`if (parent !== window && location.pathname === "/lab.html") setInterval(() => {
		if (!document.querySelector("#labels span") || document.querySelector("#notice-text").textContent) return;
		const menu = document.querySelector("#stage .figure-tools details");
		menu.querySelector("summary").click();
		menu.querySelector("button")?.click();
	}, 200)`)
	p.embedInFrame(p.host.URL+"/lab.html", `sandbox="allow-scripts"`)
	p.waitForCondition(`window.message?.includes("If it does not arrive")`)
	p.navigate(subPath + "?locked")
	p.waitForText("#notice", "needs WebAssembly")
	directory, _ := filepath.Abs(siteDirectory) // the directory of the test exists
	p.runActions(chromedp.Navigate("file://" + directory + "/index.html"))
	p.waitForText("#notice", "fabia pack")
	// The page's remaining downloads would fail after the errors are taken.
	p.runActions(chromedp.Navigate("about:blank"))
	p.takeConsoleErrors()
}
