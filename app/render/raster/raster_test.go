package raster

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/fabialab/app/render"
)

const testScale = 2

// measureCoverage draws a list black on white, and returns the area covered and its bounds, in units of length.
func measureCoverage(t *testing.T, list render.List) (float64, render.Rect) {
	t.Helper()
	picture, err := Draw(&render.Figure{List: list, Width: 200, Height: 200}, render.Theme{render.Background: {255, 255, 255}}, testScale)
	if err != nil {
		t.Fatal(err)
	}
	area := 0.0
	var pixels []render.Rect
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			coverage := 1 - float64(picture.RGBAAt(x, y).R)/255
			area += coverage / (testScale * testScale)
			if coverage > 0.5 {
				pixels = append(pixels, render.Rect{X: float64(x) / testScale, Y: float64(y) / testScale})
			}
		}
	}
	return area, render.BoundingRect(pixels)
}

func TestShapesCoverTheirGeometricArea(t *testing.T) {
	black := render.Foreground.Opaque()
	pictures := &render.Pictures{Size: image.Pt(1, 1), Levels: []byte{0}, Signed: []bool{false}}
	for name, test := range map[string]struct {
		shape    render.Shape
		expected float64
	}{
		"disc":           {render.Box{Rect: render.Rect{X: 10, Y: 10, W: 40, H: 40}, Radius: 20, Paint: black}, math.Pi * 400},
		"clipped box":    {render.Box{Rect: render.Rect{X: -10, Y: 190, W: 40, H: 40}, Paint: black}, 300},
		"triangle":       {render.Area{Upper: []render.Point{{X: 0, Y: 50}, {X: 80, Y: 10}}, Lower: []render.Point{{X: 0, Y: 50}, {X: 80, Y: 50}}, Paint: black}, 1600},
		"line with turn": {render.Line{Points: []render.Point{{X: 20, Y: 20}, {X: 80, Y: 100}, {X: 160, Y: 40}}, Width: 10, Paint: black}, 2000 - 25 + math.Pi*25/4},
		"faint tile":     {render.Tile{Rect: render.Rect{W: 30, H: 30}, Pictures: pictures, Opacity: 0.5}, 450},
	} {
		actual, _ := measureCoverage(t, render.List{Shapes: []render.Shape{test.shape}})
		if math.Abs(actual/test.expected-1) > 0.015 {
			t.Errorf("%s: area = %.1f, expected %.1f", name, actual, test.expected)
		}
	}
}

func TestTextFillsMostOfItsEstimatedBounds(t *testing.T) {
	for _, isVertical := range []bool{false, true} {
		for _, align := range []float64{render.AlignStart, render.AlignCenter, render.AlignEnd} {
			label := render.NewBoldLabel("Test ELBO\n−1,024 nats", align, render.Pt(100, 100), render.Foreground)
			label.Vertical = isVertical
			_, actual := measureCoverage(t, render.List{Labels: []render.Label{label}})
			estimate := label.Bounds()
			if !estimate.Inset(-1).ContainsRect(actual) || actual.W*actual.H < 0.65*estimate.W*estimate.H {
				t.Errorf("vertical %v, align %v: text covers %v, estimated %v", isVertical, align, actual, estimate)
			}
		}
	}
}

func TestWriteChartsWritesAPNGFile(t *testing.T) {
	var file bytes.Buffer
	if err := WriteCharts(&file, []render.Chart{{Title: "空 empty"}}); err != nil {
		t.Fatal(err)
	}
	config, err := png.DecodeConfig(&file)
	if err != nil || config.Width != 1344 {
		t.Errorf("width = %d, error = %v", config.Width, err)
	}
}

func TestTheEngineAndTheViewLinkNoFonts(t *testing.T) {
	command := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../../wasm/engine", "../../../wasm/view")
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	packages, err := command.Output()
	if err != nil || !strings.Contains(string(packages), "app/render\n") {
		t.Fatalf("go list: %v", err)
	}
	for path := range strings.Lines(string(packages)) {
		if strings.Contains(path, "font") || strings.Contains(path, "image/vector") {
			t.Errorf("they import %s", path)
		}
	}
}
