package e2e

import (
	"fmt"
	"slices"
	"testing"
)

// BenchmarkObserving times the default run at full speed. It reports by how much the worker's other work
// (curves, frames, snapshots) and the whole wait from play to done exceed the time inside training steps.
func BenchmarkObserving(b *testing.B) {
	for _, c := range []struct{ name, query string }{
		{"no view", "hide=view"}, {"view", ""}, {"view and inspector", "inspect=strongest"}, {"topics", "data=sotu"},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := openPage(b, "speed=max&autoplay=0&"+c.query)
			if c.name != "no view" {
				p.waitForFirstDraw()
			}
			var training, busy, waited float64
			for b.Loop() {
				p.execute("fabia.reset()")
				waited += evaluate[float64](p, createTimingScript("fabia.play()", `run.status === "done"`)) / 1000
				frame := p.getFrame(0)
				training += frame.TrainSeconds
				busy += frame.BusySeconds
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(training/float64(b.N), "train-s")
			b.ReportMetric(100*(busy/training-1), "worker-extra-%")
			b.ReportMetric(100*(waited/training-1), "wall-extra-%")
		})
	}
}

// createTimingScript returns an expression for the milliseconds from an action until a condition on the main run's frame holds.
func createTimingScript(action, condition string) string {
	return fmt.Sprintf(`new Promise(resolve => {
		const start = performance.now();
		const stop = fabia.subscribe(() => {
			const run = fabia.details().runs[0];
			if (%s) { stop(); resolve(performance.now() - start); }
		});
		%s;
	})`, condition, action)
}

// BenchmarkAnswers times controls during the default run at full speed, from the event to the frame that answers it.
func BenchmarkAnswers(b *testing.B) {
	key := func(selector, name string) string {
		return fmt.Sprintf(`%s.dispatchEvent(new KeyboardEvent("keydown", {key: %q, bubbles: true}))`, elementExpression(selector), name)
	}
	for _, c := range []struct{ name, action, answered, undo string }{
		{"pause", elementExpression("#play") + ".click()", `run.status === "paused"`, "fabia.play()"},
		{"inspect", key(networkSelector, "Enter"), "run.inspection", key(networkSelector, "Escape")},
		{"rewind", "fabia.seek(fabia.state().step - 20)", `run.status === "paused"`, "fabia.play()"},
		{"step", "fabia.step()", `run.status === "paused"`, "fabia.play()"},
		{"draw", key("#pad", " "), "run.pass", key("#pad", " ") + "," + elementExpression("#clear") + ".click()"},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := openPage(b, "speed=max&autoplay=0&draw=1")
			p.waitForFirstDraw()
			var times []float64
			for b.Loop() {
				p.execute("fabia.reset().then(fabia.play)")
				// The first two seconds are the worst case, since nothing has been pruned yet.
				for range 10 {
					p.execute("new Promise(resolve => setTimeout(resolve, 100 + 100 * Math.random()))")
					times = append(times, evaluate[float64](p, createTimingScript(c.action, c.answered)))
					p.waitForCondition("!fabia.details().runs[0].seeking")
					p.execute(c.undo)
				}
			}
			reportTimes(b, times)
		})
	}
}

// BenchmarkRewinding times the way to the exact step in the finished default run, for the step before each point of its curves.
func BenchmarkRewinding(b *testing.B) {
	p := openPage(b, "speed=max&hide=view")
	p.waitForStatus("done")
	curve := p.getFrame(0).Curve[1:]
	var times []float64
	for b.Loop() {
		for _, point := range slices.Backward(curve) {
			step := point.Step - 1
			times = append(times, evaluate[float64](p, createTimingScript(fmt.Sprintf("fabia.seek(%d)", step), fmt.Sprintf("run.step === %d && !run.seeking", step))))
		}
	}
	reportTimes(b, times)
}

func reportTimes(b *testing.B, times []float64) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)-1], "worst-ms")
}
