// Command view draws the lab's networks, pictures and curves with Ebitengine, in an iframe.
// It holds no state that the page cannot send again.
package main

import (
	"fmt"
	"log"
	"runtime/debug"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/fabialab/app/render"
	"example.com/fabialab/app/render/ebitengine"
	"example.com/fabialab/app/render/svg"
	"example.com/fabialab/wasm/internal/bridge"
	"example.com/fabialab/wasm/internal/scene"
	"example.com/fabialab/wasm/internal/wire"
)

// animationInterval limits animations to about 30 drawings a second, which leaves CPU time for training.
const animationInterval = 30 * time.Millisecond

// A view is the ebiten.Game of the stage.
type view struct {
	scene   scene.Scene
	painter *ebitengine.Painter
	// overlay is what the page was last sent.
	overlay wire.Overlay
	// animationTimer requests the next drawing during an animation.
	animationTimer *time.Timer
	// captureRequested says that the page awaits the pixels of the next drawing.
	captureRequested bool
}

func main() {
	// WebAssembly never releases memory, and most of the heap is vertices and pixels, which need no scanning.
	debug.SetGCPercent(20)
	painter, err := ebitengine.NewPainter()
	if err != nil {
		log.Fatal(err)
	}
	v := &view{painter: painter, animationTimer: time.AfterFunc(0, requestDrawing)}
	bridge.Serve(v.newRoutes(), nil)

	// In the other modes, each drawing is copied to the canvas four times and the loop is never idle.
	ebiten.SetFPSMode(ebiten.FPSModeVsyncOffMinimum) //nolint:staticcheck // deprecated without a replacement
	if err := ebiten.RunGameWithOptions(v, &ebiten.RunGameOptions{InitUnfocused: true, ScreenTransparent: true}); err != nil {
		log.Fatal(err)
	}
}

func (v *view) newRoutes() wire.Routes {
	routes := wire.Routes{
		"stage": wire.NewCommandHandler(func(stage wire.Stage) error {
			v.scene.SetStage(stage)
			requestDrawing()
			return nil
		}),
		"findUnit": wire.NewHandler(func(point render.Point, _ []byte) (wire.Reply, error) {
			return wire.Reply{Body: v.scene.FindUnit(point)}, nil
		}),
		"movePointer": wire.NewHandler(func(point *render.Point, _ []byte) (wire.Reply, error) {
			requestDrawing()
			return wire.Reply{Body: v.scene.MovePointer(point)}, nil
		}),
		"figure": wire.NewHandler(func(request wire.FigureRequest, _ []byte) (wire.Reply, error) {
			theme := v.scene.Stage().Theme
			if request.ForPrint {
				theme = render.LightTheme()
			}
			return wire.Reply{Data: svg.Encode(v.scene.BuildFigure(request), theme)}, nil
		}),
		"capture": wire.NewCommandHandler(func(wire.None) error {
			v.captureRequested = true
			requestDrawing()
			return nil
		}),
	}
	for run := range scene.MaxRuns {
		routes[fmt.Sprint("frame", run)] = wire.NewHandler(func(frame *wire.Frame, levels []byte) (wire.Reply, error) {
			v.scene.SetFrame(run, frame, levels, time.Now())
			requestDrawing()
			return wire.Reply{}, nil
		})
	}
	return routes
}

func requestDrawing() { ebiten.ScheduleFrame() } //nolint:staticcheck // required by FPSModeVsyncOffMinimum

func (v *view) Update() error { return nil }

func (v *view) Draw(screen *ebiten.Image) {
	drawing := v.scene.Draw(time.Now())
	if drawing.IsAnimating {
		v.animationTimer.Reset(animationInterval)
	}
	v.painter.Paint(screen, &drawing.List, v.scene.Stage().Theme)
	if !slices.Equal(v.overlay.Labels, drawing.Labels) || !slices.Equal(v.overlay.Buttons, drawing.Buttons) {
		v.overlay = wire.Overlay{Labels: drawing.Labels, Buttons: drawing.Buttons}
		bridge.Emit("overlay", v.overlay, nil)
	}
	if v.captureRequested {
		v.captureRequested = false
		size := screen.Bounds().Size()
		pixels := make([]byte, 4*size.X*size.Y)
		screen.ReadPixels(pixels)
		ebitengine.UnpremultiplyAlpha(pixels)
		bridge.Emit("capture", wire.Size{Width: size.X, Height: size.Y}, pixels)
	}
}

// Layout is never called, since LayoutF exists.
func (v *view) Layout(width, height int) (int, int) { return width, height }

// LayoutF gives the screen one pixel for each device pixel.
func (v *view) LayoutF(width, height float64) (float64, float64) {
	scale := ebiten.Monitor().DeviceScaleFactor()
	v.painter.Scale = scale * v.scene.Stage().Zoom
	return max(1, width*scale), max(1, height*scale)
}
