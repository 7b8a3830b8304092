package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"example.com/fabialab/fabia"
	"example.com/fabialab/internal/prose"
)

// A progress reports a long operation: with a bar on a terminal, and otherwise with occasional lines.
// An operation that ends within the first interval prints nothing.
type progress struct {
	bar        *progressbar.ProgressBar // nil unless standard error is a terminal
	interval   time.Duration
	lastUpdate time.Time
}

func newProgress() *progress {
	p := &progress{interval: 2 * time.Second, lastUpdate: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.interval = 100 * time.Millisecond
		p.bar = progressbar.NewOptions(1000, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(14),
			progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
	}
	return p
}

// update shows the completed fraction. It calls describe only if an update is due.
func (p *progress) update(fraction float64, describe func() string) {
	if time.Since(p.lastUpdate) < p.interval {
		return
	}
	p.lastUpdate = time.Now()
	if p.bar == nil {
		printNote("%3.0f%% %s", 100*fraction, describe())
		p.interval = min(time.Minute, p.interval*5/4)
		return
	}
	p.bar.Describe(prose.QuoteIfControl(describe()))
	_ = p.bar.Set(min(999, int(1000*fraction))) // a terminal error must not stop the work
}

// newCounter returns a progress callback for the described operation.
func (p *progress) newCounter(description string) func(done, total int64) {
	return func(done, total int64) {
		p.update(float64(done)/float64(max(1, total)), func() string { return description })
	}
}

func (p *progress) updateTraining(t *fabia.Trainer) {
	p.update(float64(t.StepsDone())/float64(t.TotalSteps()), func() string {
		return fmt.Sprintf("step %d, %s, ELBO %.1f", t.StepsDone(), prose.FormatWidths(t.Model().Widths()), t.BatchBound())
	})
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
