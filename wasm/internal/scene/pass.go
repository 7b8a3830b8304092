package scene

import (
	"fmt"
	"time"

	"example.com/fabialab/app/render"
	"example.com/fabialab/internal/prose"
	"example.com/fabialab/wasm/internal/wire"
)

// A passAnimation is the progress of one example's pass up the network and down again. Its pass may be nil.
// With L layers, phases 1 to L infer layers 1 to L, phases L+1 to 2L generate from layer L down to 1, and phase 2L+1 is the end.
type passAnimation struct {
	pass  *wire.Pass
	phase int
}

// newPassAnimation ignores reduced motion, since each phase is a static picture.
func newPassAnimation(pass *wire.Pass, elapsed time.Duration) passAnimation {
	a := passAnimation{pass: pass}
	if pass == nil {
		return a
	}
	a.phase = a.getLastPhase()
	if elapsed.Seconds() < pass.Seconds {
		a.phase = 1 + int(elapsed.Seconds()/pass.Seconds*float64(a.getLastPhase()))
	}
	return a
}

func (a passAnimation) getLastPhase() int { return 2*len(a.pass.Levels) + 1 }
func (a passAnimation) isPlaying() bool   { return a.pass != nil && a.phase < a.getLastPhase() }

// isCrossing reports whether the pass is between layer and the one below it.
func (a passAnimation) isCrossing(layer int) bool {
	return a.pass != nil && (a.phase == layer || a.phase == a.getLastPhase()-layer)
}

// getActivation returns a unit's state from 0 to 1, which is 0 until the pass reaches its layer.
func (a passAnimation) getActivation(layer, position int) float64 {
	if a.phase < layer || layer > len(a.pass.Levels) {
		return 0
	}
	return float64(a.pass.Levels[layer-1][position])
}

func (a passAnimation) getColor(layer int) render.ColorName {
	if a.pass.Seconds > 0 && a.phase >= a.getLastPhase()-layer {
		return render.Negative
	}
	return render.Positive
}

func (a passAnimation) describePhase() string {
	switch {
	case a.phase == a.getLastPhase():
		return "fit " + prose.FormatNats(a.pass.Bound)
	case a.phase <= len(a.pass.Levels):
		return fmt.Sprintf("↑ infers layer %d", a.phase)
	case a.phase == a.getLastPhase()-1:
		return "↓ rebuilds the data"
	default:
		return fmt.Sprintf("↓ generates layer %d", a.getLastPhase()-a.phase-1)
	}
}

// drawPassStatus describes the phase of the pass, if there is one.
func (g *diagram) drawPassStatus(anchor render.Point, align float64) {
	if g.frame.Pass != nil {
		g.AddLabel(render.NewBoldLabel(g.pass.describePhase(), align, anchor, render.Foreground))
	}
}

// drawPassPictures draws the input and, once the pass is back at the data, its reconstruction.
func (g *diagram) drawPassPictures(strip render.Rect) {
	y := strip.Center().Y
	g.AddTile(&g.pictures, g.frame.Galleries[wire.Input].First, g.dataRect, 1)
	g.drawPassStatus(render.Pt(g.dataRect.X-8, y), render.AlignEnd)
	if g.pass.phase >= g.pass.getLastPhase()-1 {
		output := g.dataRect
		output.X += output.W + 6
		g.AddTile(&g.pictures, g.frame.Galleries[wire.Rebuilt].First, output, 1)
		g.AddLabelIfClear(render.NewLabel("← rebuilt", render.AlignStart, render.Pt(output.Right()+6, y)), strip)
	}
}
