package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
)

// startChromium starts a browser with further command-line flags, and passes its stop function to onCleanup.
func startChromium(onCleanup func(stop func()), flags ...string) (context.Context, error) {
	// The shell is Chromium without its own interface, which costs a second for each window.
	program, err := exec.LookPath("chromium-headless-shell")
	if err != nil {
		program, err = exec.LookPath("chromium")
	}
	if err != nil {
		return nil, fmt.Errorf("install Chromium, for instance with apt-get install chromium: %w", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("use-angle", "swiftshader"))
	for _, flag := range append(flags, "enable-unsafe-swiftshader", "disable-gpu-compositing", "disable-component-update", "disable-quic") {
		if name, value, ok := strings.Cut(flag, "="); ok {
			options = append(options, chromedp.Flag(name, value))
		} else {
			options = append(options, chromedp.Flag(name, true))
		}
	}
	allocator, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	browser, stopTab := chromedp.NewContext(allocator)
	onCleanup(func() {
		stopTab()
		stopProcess()
	})
	return browser, chromedp.Do(browser)
}

// cleanups stop the shared browsers.
var cleanups struct {
	sync.Mutex
	stops []func()
}

func registerCleanup(stop func()) {
	cleanups.Lock()
	defer cleanups.Unlock()
	cleanups.stops = append(cleanups.stops, stop)
}

var sharedChromium = sync.OnceValues(func() (context.Context, error) { return startChromium(registerCleanup, "process-per-site") })

func TestMain(m *testing.M) {
	m.Run()
	for _, stop := range slices.Backward(cleanups.stops) {
		stop()
	}
}

// idleProfiles holds the browser profiles that no test is using. Each has one process for all its pages, in which
// a first page holds the lab's programs, so that later ones find them compiled and optimised.
// Tests still share no storage, because each has a host of its own.
var idleProfiles = make(chan context.Context, 64)

var programHost = sync.OnceValue(func() string {
	server := httptest.NewServer(http.FileServer(http.Dir(siteDirectory)))
	registerCleanup(server.Close)
	return server.URL
})

func newProfile(t testing.TB) (context.Context, error) {
	browser, err := sharedChromium()
	if err != nil {
		return nil, err
	}
	profile, _ := chromedp.NewContext(browser, chromedp.WithNewBrowserContext()) // it ends with the browser
	compile := fmt.Sprintf(`Promise.all([%q, %q, %q].map(async (path) => WebAssembly.compileStreaming(new Response(
		(await fetch(path)).body.pipeThrough(new DecompressionStream("gzip")), {headers: {"Content-Type": "application/wasm"}}),
	))).then((programs) => (window.programs = programs).length)`, getAssetPath(t, "engine"), getAssetPath(t, "view"), getAssetPath(t, "files"))
	if err := chromedp.Do(profile, chromedp.Navigate(programHost()+"/credits.txt")); err != nil {
		return nil, err
	}
	_, err = chromedp.Run(profile, chromedp.Evaluate[int](compile, chromedp.EvalAwaitPromise))
	return profile, err
}

// newWindow opens a window. Tests share one Chromium, unless they need flags; benchmarks do not.
func newWindow(t testing.TB, flags ...string) context.Context {
	t.Helper()
	var profile context.Context
	var err error
	if _, timed := t.(*testing.B); timed || len(flags) > 0 {
		profile, err = startChromium(t.Cleanup, flags...)
	} else {
		select {
		case profile = <-idleProfiles:
		default:
			profile, err = newProfile(t)
		}
		t.Cleanup(func() {
			if !t.Failed() {
				idleProfiles <- profile
			}
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	window, closeWindow := chromedp.NewContext(profile)
	t.Cleanup(closeWindow)
	return window
}

var parallelTests sync.Map

// runInParallel lets a test run beside others, since each waits on its browser for much of its time.
func runInParallel(t testing.TB) {
	if test, ok := t.(*testing.T); ok {
		if _, already := parallelTests.LoadOrStore(test, true); !already {
			test.Parallel()
		}
	}
}
