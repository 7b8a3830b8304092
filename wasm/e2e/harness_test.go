// Package e2e tests the built site, dist/site, in real browsers. Run ./build.sh first.
package e2e

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"example.com/fabialab/app/pack"
)

const (
	siteDirectory = "../../dist/site"
	// subPath is where the site is served, as on a project's GitHub Pages.
	subPath = "/some/course/"
)

// The default allows for a busy machine.
var timeout = flag.Duration("wait-timeout", 3*time.Minute, "timeout of each wait or browser action")

// A host is a plain static server: it sets no special headers. It records every request.
type host struct {
	*httptest.Server
	// extra serves pages of the test's own, outside subPath.
	extra    *http.ServeMux
	mu       sync.Mutex
	requests []request
}

// A request is a path, and all else that the browser sent with it.
type request struct{ method, path, content string }

func newHost(t testing.TB) *host {
	t.Helper()
	if _, err := os.Stat(siteDirectory + "/index.html"); err != nil {
		t.Fatal("build the site first, with ./build.sh: ", err)
	}
	h := &host{extra: http.NewServeMux()}
	h.extra.Handle(subPath, http.StripPrefix(subPath, http.FileServer(http.Dir(siteDirectory))))
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content := fmt.Sprint(r.URL, r.Header)
		if strings.HasPrefix(r.URL.Path, subPath) {
			body, _ := io.ReadAll(r.Body)
			content += string(body)
		}
		h.mu.Lock()
		h.requests = append(h.requests, request{r.Method, r.URL.Path, content})
		h.mu.Unlock()
		h.extra.ServeHTTP(w, r)
	}))
	t.Cleanup(h.Close)
	return h
}

// getAssetPath returns the path under which the site serves a program or a data set.
func getAssetPath(t testing.TB, name string) string {
	t.Helper()
	paths, err := pack.ReadPaths(os.DirFS(siteDirectory))
	if err != nil || paths[name] == "" {
		t.Fatalf("the site has no %s: %v", name, err)
	}
	return paths[name]
}

func (h *host) getRequests() []request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return append([]request(nil), h.requests...)
}

// A page is the lab in a tab of its own. Each test file adds the steps of its own feature.
type page struct{ user }

// A user operates the elements of a tab, looks at its pixels, and exchanges files with it.
type user struct{ *tab }

// A tabOwner is a tab, or a type that embeds one.
type tabOwner interface{ getTab() *tab }

func (p *tab) getTab() *tab { return p }

// A tab loads documents and evaluates scripts. Any failure ends the test, and so does an error in its console.
type tab struct {
	t    testing.TB
	ctx  context.Context
	host *host

	mu sync.Mutex
	// consoleErrors holds the console's errors, which fail the test at its end.
	consoleErrors []string
}

func newPage(ctx context.Context, t testing.TB, h *host) *page {
	return &page{user{&tab{t: t, ctx: ctx, host: h}}}
}

// launchPage opens a window of 1280 by 720, in a Chromium with further command-line flags.
// From its first call on, a test runs in parallel with others.
func launchPage(t testing.TB, flags ...string) *page {
	t.Helper()
	runInParallel(t)
	h := newHost(t)
	p := newPage(newWindow(t, flags...), t, h)
	messages := chromedp.Console(p.ctx)
	go func() {
		for message, err := range messages {
			if err == nil && (message.Type == "error" || message.Type == chromedp.ConsoleException) {
				p.mu.Lock()
				p.consoleErrors = append(p.consoleErrors, message.Text)
				p.mu.Unlock()
			}
		}
	}()
	t.Cleanup(func() {
		for _, message := range p.takeConsoleErrors() {
			t.Error("console error: ", message)
		}
	})
	p.setViewport(1280, 720)
	p.setDataSaver(true)
	return p
}

// setDataSaver asks pages to save data, so that the lab fetches only what it needs and no more for use offline.
func (p *tab) setDataSaver(isEnabled bool) {
	p.t.Helper()
	if _, err := chromedp.Call(p.ctx, emulation.SetDataSaverOverride, emulation.SetDataSaverOverrideParams{DataSaverEnabled: &isEnabled}); err != nil {
		p.t.Fatal(err)
	}
}

// addInitScript runs a script in each document that loads from now on, before the document's own.
func (p *tab) addInitScript(script string) {
	p.t.Helper()
	if _, err := chromedp.Call(p.ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: script}); err != nil {
		p.t.Fatal(err)
	}
}

// takeConsoleErrors returns the console's errors so far, which then no longer fail the test.
func (p *tab) takeConsoleErrors() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	messages := p.consoleErrors
	p.consoleErrors = nil
	return messages
}

// openPage launches Chromium on the lab with a URL query, and waits until it has loaded.
func openPage(t testing.TB, query string) *page {
	t.Helper()
	p := launchPage(t)
	p.loadPage(query)
	return p
}

func (p *tab) navigate(path string) {
	p.t.Helper()
	p.runActions(chromedp.Navigate(p.host.URL + path))
}

func (p *tab) loadPage(query string) {
	p.t.Helper()
	p.navigate(subPath + "?" + query)
	p.waitForCondition(`window.fabia && fabia.state().status !== "loading"`)
}

func runAction[T any](owner tabOwner, action chromedp.Action[T]) T {
	p := owner.getTab()
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, *timeout)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

func (p *tab) runActions(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	runAction(p, chromedp.Steps(actions...))
}

// evaluate evaluates a JavaScript expression, awaiting it if it is a promise.
func evaluate[T any](owner tabOwner, expression string) T {
	p := owner.getTab()
	p.t.Helper()
	text := runAction(p, chromedp.Evaluate[string]("(async () => JSON.stringify((await ("+expression+")) ?? null))()", chromedp.EvalAwaitPromise))
	var result T
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		p.t.Fatalf("%s is %.200s: %v", expression, text, err)
	}
	return result
}

// execute is evaluate for an expression whose result does not matter.
func (p *tab) execute(expression string) {
	p.t.Helper()
	evaluate[any](p, expression)
}

// waitForCondition waits until a JavaScript expression is truthy.
func (p *tab) waitForCondition(condition string) {
	p.t.Helper()
	p.waitUntil(condition, func() bool { return evaluate[bool](p, "Boolean("+condition+")") })
}

func (p *tab) waitUntil(description string, isTrue func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(*timeout); !isTrue(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("timeout waiting for %s; the state is %+v and the notice %q", description, p.getState(), p.getNotice())
		}
	}
}

// A state is what window.fabia.state returns.
type state struct {
	Status                  string
	Step                    int
	Layers                  []int
	TestBound, TrainSeconds float64
}

func (p *tab) getState() state {
	p.t.Helper()
	return evaluate[state](p, "fabia.state()")
}

// waitForStatus waits for a status, and fails at once if the run fails instead.
func (p *tab) waitForStatus(status string) state {
	p.t.Helper()
	p.waitForCondition(fmt.Sprintf("[%q, 'error'].includes(fabia.state().status)", status))
	s := p.getState()
	if s.Status == "error" && status != "error" {
		p.t.Fatal("the run failed: ", p.getNotice())
	}
	return s
}

// serveBlankPage serves a page to pass through, so that loading an address with a fragment again reloads it.
func serveBlankPage(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, `<!doctype html><link rel="icon" href="data:,">`)
}

func (p *tab) getNotice() string {
	p.t.Helper()
	return evaluate[string](p, `document.getElementById("notice-text")?.textContent`)
}
