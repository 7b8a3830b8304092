package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/fabialab/bench/workload"
	"example.com/fabialab/internal/prose"
)

// getOrigin serves the page, the peers and the engine alone as a plain static host does, so that none has threads.
var getOrigin = sync.OnceValue(func() string {
	mux := http.NewServeMux()
	for prefix, directory := range map[string]string{"/page/": "dist/site", "/peers/": "bench/peers", "/engine/": ".tools/bench"} {
		mux.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(directory))))
	}
	server := httptest.NewServer(mux)
	cleanups = append(cleanups, server.Close)
	return server.URL
})

var getBrowser = sync.OnceValue(func() context.Context {
	setUp("browser")
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1280, 720),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true))
	if os.Geteuid() == 0 {
		flags = append(flags, chromedp.NoSandbox)
	}
	allocator, cancelAllocator := chromedp.NewExecAllocator(context.Background(), flags...)
	browser, closeBrowser := chromedp.NewContext(allocator)
	cleanups = append(cleanups, cancelAllocator, closeBrowser)
	fmt.Printf("%s\n\n", must(chromedp.Run(browser, chromedp.Evaluate[string](`navigator.userAgent.match(/Chrome\/\d+/)[0]`))))
	return browser
})

// openTab loads a path in a new tab.
func openTab(path string) (tab context.Context, closeTab func()) {
	tab, cancel := chromedp.NewContext(getBrowser())
	tab, cancelTimeout := context.WithTimeout(tab, 5*time.Minute)
	check(chromedp.Do(tab, chromedp.Navigate(getOrigin()+path)))
	return tab, func() {
		cancel()
		cancelTimeout()
	}
}

// evaluate runs the body of an async JavaScript function, which finds the values in the array args.
func evaluate[T any](tab context.Context, body string, values ...any) T {
	call := fmt.Sprintf("(async (args) => {%s})(%s)", body, must(json.Marshal(values)))
	return must(chromedp.Run(tab, chromedp.Evaluate[T](call, chromedp.EvalAwaitPromise)))
}

// timePeerStep measures the seconds that a browser peer's step takes.
func timePeerStep(module string, shape workload.Shape, seconds float64) measurement {
	return func() float64 {
		tab, closeTab := openTab("/peers/" + module + ".html")
		defer closeTab()
		return evaluate[float64](tab, `
			const [{ timeStep }, { prepare }] = await Promise.all([import("./peer.js"), import(args[0])]);
			return timeStep(prepare, args[1], args[2]);`, "./"+module+".js", shape, seconds)
	}
}

func newBrowserTable() prose.Table {
	return prose.Table{{"Network", "Ours, ms", "jax-js, ms", "Ratio", "TensorFlow.js, ms", "Ratio"}}
}

func benchmarkBrowserStep() prose.Table {
	table := newBrowserTable()
	for _, shape := range []workload.Shape{newMNISTShape(200), newMNISTShape(500), newMNISTShape(200, 200, 200)} {
		ours := func() float64 {
			state := runPage(fmt.Sprintf("method=nvil&layers=%s&steps=%d", workload.FormatWidths(shape.Layers), workload.TimedSteps))
			return state.TrainSeconds / workload.TimedSteps
		}
		addStepRow(&table, shape.FormatNetwork(), measureInterleaved(ours, timePeerStep("jaxjs", shape, 1), timePeerStep("tfjs", shape, 0.5)))
	}
	return table
}

func benchmarkBrowserShapes() prose.Table {
	setUp("engine")
	tab, closeTab := openTab("/engine/")
	defer closeTab()
	evaluate[bool](tab, `
		await import("./wasm_exec.js");
		const go = new Go();
		go.run((await WebAssembly.instantiateStreaming(fetch("engine.wasm"), go.importObject)).instance);
		return true;`)
	timeStep := func(shape workload.Shape) float64 {
		return evaluate[float64](tab, `
			const result = timeStep(JSON.stringify(args[0]), 0.4);
			if (typeof result === "string") throw new Error(result);
			return result;`, shape)
	}
	timeStep(newMNISTShape(200)) // warms up the optimising compiler, as the peers do

	table := newBrowserTable()
	for _, shape := range listVariedShapes() {
		ours := func() float64 { return timeStep(shape) }
		addStepRow(&table, shape.String(), measureInterleaved(ours, timePeerStep("jaxjs", shape, 0.25), timePeerStep("tfjs", shape, 0.1)))
	}
	return table
}
