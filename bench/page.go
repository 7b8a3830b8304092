package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"

	"example.com/fabialab/bench/workload"
	"example.com/fabialab/internal/prose"
)

// pageState is window.fabia.state(), with the seconds since the page's address was opened.
type pageState struct {
	Step                             int
	Layers                           []int
	TestBound, TrainSeconds, Seconds float64
}

var buildPage = sync.OnceValue(func() string { return setUp("page") })

func openPage(query string) (context.Context, func()) {
	buildPage()
	return openTab("/page/?speed=max&" + query)
}

// waitUntil waits for a condition on the page's state.
func waitUntil(tab context.Context, condition string) pageState {
	return evaluate[pageState](tab, `
		for (;;) {
			const state = window.fabia?.state();
			if (state?.status === "error") throw new Error(document.body.innerText);
			if (state && `+condition+`) return { ...state, seconds: performance.now() / 1000 };
			await new Promise((resolve) => setTimeout(resolve, 20));
		}`)
}

// runPage runs the page to its end without drawing, since headless Chromium draws on the CPU.
// The state's Seconds count from the press of play, observing included.
func runPage(query string) pageState { return runPageUntil(query, `state.status === "done"`) }

func runPageUntil(query, condition string) pageState {
	tab, closeTab := openPage("hide=view&autoplay=0&" + query)
	defer closeTab()
	waitUntil(tab, `state.status !== "loading"`)
	startSeconds := evaluate[float64](tab, `window.fabia.play(); return performance.now() / 1000;`)
	end := waitUntil(tab, condition)
	end.Seconds -= startSeconds
	return end
}

func benchmarkPageRuns() prose.Table {
	table := prose.Table{{"Run", "Steps", "End", "Test ELBO", "Seconds", "Of which in steps", "jax-js step, ms", "In jax-js steps"}}
	for _, run := range []struct{ name, end string }{
		{"The default run", `state.status === "done"`},
		{fmt.Sprintf("Until the page shows a test ELBO of %v", targetELBO), fmt.Sprintf("state.step > 0 && state.testBound !== null && state.testBound >= %v", targetELBO)},
	} {
		var end pageState
		times := measureInterleaved(func() float64 {
			end = runPageUntil("", run.end)
			return end.Seconds
		}, func() float64 { return end.TrainSeconds }, timePeerStep("jaxjs", newMNISTShape(200), 1))
		table.AddRow("%s|%d|%s|%.1f|%.2f|%.2f|%.2f|%.0f", run.name, end.Step, workload.FormatWidths(end.Layers), end.TestBound,
			times[0], times[1], 1000*times[2], times[0]/times[2])
	}
	return table
}

// classroomNetwork is 10 Mbit/s with a round trip of 40 ms.
var classroomNetwork = network.Conditions{DownloadThroughput: 10e6 / 8, UploadThroughput: 10e6 / 8, Latency: 40}

// visitTimes holds the seconds from navigation to the first step and to the first picture.
type visitTimes struct{ step, picture float64 }

// timeVisits opens the page in a new profile, and then again with what the browser has cached.
func timeVisits(conditions ...*network.Conditions) (first, second visitTimes) {
	buildPage()
	tab, closeTab := chromedp.NewContext(getBrowser(), chromedp.WithNewBrowserContext())
	defer closeTab()
	check(chromedp.Do(tab))
	parameters := network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: append([]*network.Conditions{}, conditions...)}
	must(chromedp.Call(tab, network.EmulateNetworkConditionsByRule, parameters))
	visit := func() visitTimes {
		check(chromedp.Do(tab, chromedp.Navigate("about:blank"), chromedp.Navigate(getOrigin()+"/page/")))
		// The view sends its labels with each drawing.
		return visitTimes{waitUntil(tab, `state.step > 0`).Seconds, waitUntil(tab, `document.querySelector("#labels span")`).Seconds}
	}
	first = visit()
	waitUntil(tab, `state.step > 500`)
	return first, visit()
}

func benchmarkPageStart() prose.Table {
	table := prose.Table{{"Measure", "Value"}}
	addVisits := func(networkName string, conditions ...*network.Conditions) {
		var first, second visitTimes
		times := measureInterleaved(func() float64 {
			first, second = timeVisits(conditions...)
			return first.step
		}, func() float64 { return first.picture }, func() float64 { return second.picture })
		table.AddRow("Seconds to the first step and the first picture, %s|%.2f and %.2f", networkName, times[0], times[1])
		table.AddRow("To the first picture on a second visit|%.2f", times[2])
	}
	addVisits("from this machine")
	addVisits("at 10 Mbit/s", &classroomNetwork)

	race, closeRace := openPage("race=method:nvil,rate:0.005")
	waitUntil(race, `window.fabia.details().runs.filter((run) => run?.status === "done").length === 2`)
	table.AddRow("The page's process after the default race, MB|%s", formatRendererMemory(race))
	closeRace()

	tab, closeTab := openPage("")
	defer closeTab()
	waitUntil(tab, `state.status === "done"`)
	table.AddRow("The page's process after the default run, MB|%s", formatRendererMemory(tab))
	for resetCount := 1; resetCount <= 20; resetCount++ {
		evaluate[bool](tab, `window.fabia.reset(); return true;`)
		waitUntil(tab, `state.step < 100 && state.status !== "loading"`)
		evaluate[bool](tab, `window.fabia.play(); return true;`)
		waitUntil(tab, `state.step >= 100`)
		if resetCount%10 == 0 {
			table.AddRow("After %d resets, MB|%s", resetCount, formatRendererMemory(tab))
		}
	}
	return table
}

// formatRendererMemory returns the resident megabytes of the largest renderer, which holds the page, its workers and its view.
// What is not anonymous is mostly Chromium's own code, which all its processes share.
func formatRendererMemory(tab context.Context) string {
	var maxResident, anonymous float64
	for _, process := range must(chromedp.CallBrowser(tab, systeminfo.GetProcessInfo, struct{}{})).ProcessInfo {
		resident := readProcessMegabytes(int(process.ID), "VmRSS")
		if process.Type == "renderer" && resident > maxResident {
			maxResident = resident
			anonymous = readProcessMegabytes(int(process.ID), "RssAnon")
		}
	}
	return fmt.Sprintf("%.0f (%.0f anonymous)", maxResident, anonymous)
}

// timePageLoad returns the seconds from choosing a file in the page to the display of its preview.
func timePageLoad(file string) float64 {
	tab, closeTab := openPage("hide=view&autoplay=0")
	defer closeTab()
	waitUntil(tab, `state.status !== "loading"`)
	return measureSeconds(func() {
		check(chromedp.Do(tab, chromedp.SetUploadFiles(chromedp.CSS("#files"), []string{file})))
		evaluate[bool](tab, `
			while (document.getElementById("understood").hidden) {
				const error = document.getElementById("own-error").textContent;
				if (error) throw new Error(error);
				await new Promise((resolve) => setTimeout(resolve, 20));
			}
			return true;`)
	})
}
