// Package svg writes a figure as an SVG file, in which text stays text.
package svg

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/png"
	"io"
	"strings"
	"unicode"

	"example.com/fabialab/app/render"
)

// WriteCharts writes rows of charts in the light theme.
func WriteCharts(w io.Writer, rows ...[]render.Chart) error {
	_, err := w.Write(Encode(render.NewChartGrid(rows...), render.LightTheme()))
	return err
}

// Encode returns the SVG file of a figure in a theme.
func Encode(figure *render.Figure, theme render.Theme) []byte {
	e := encoder{theme: theme, colormap: render.NewColormap(theme)}
	e.writeLine(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0[1]f" height="%.0[2]f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="Helvetica, Arial, sans-serif">`, figure.Width, figure.Height)
	e.writeLine(`<title>%s</title>`, escapeText(figure.Title))
	e.writeShape(render.Box{Rect: render.Rect{W: figure.Width, H: figure.Height}.Inset(-1), Paint: render.Background.Opaque()})
	for _, shape := range figure.Shapes {
		e.writeShape(shape)
	}
	for _, label := range figure.Labels {
		e.writeLabel(label)
	}
	e.writeLine("</svg>")
	return e.output
}

type encoder struct {
	output   []byte
	theme    render.Theme
	colormap *render.Colormap
}

func (e *encoder) writeLine(format string, values ...any) {
	e.output = fmt.Appendf(e.output, format+"\n", values...)
}

func (e *encoder) writeShape(shape render.Shape) {
	switch shape := shape.(type) {
	case render.Area:
		e.writeLine(`<polygon points="%s" %s/>`, formatPoints(shape.Polygon()), e.formatPaint("fill", shape.Paint))
	case render.Box:
		e.writeLine(`<rect %s rx="%.2f" %s/>`, formatRect(shape.Rect), shape.Radius, e.formatPaint("fill", shape.Paint))
	case render.Line:
		e.writeLine(`<polyline points="%s" fill="none" stroke-width="%.2f" stroke-linejoin="round" %s/>`,
			formatPoints(shape.Points), shape.Width, e.formatPaint("stroke", shape.Paint))
	case render.Tile:
		e.writeTile(shape)
	}
}

func (e *encoder) writeTile(tile render.Tile) {
	rendering := "pixelated"
	if tile.Pictures.IsSmooth() {
		rendering = "auto"
	}
	var file bytes.Buffer
	pngEncoder := png.Encoder{CompressionLevel: png.BestSpeed}
	_ = pngEncoder.Encode(&file, tile.Pictures.Colorize(tile.Index, e.colormap)) // a buffer cannot fail, and a picture is never empty
	e.writeLine(`<image %s opacity="%.2f" preserveAspectRatio="none" style="image-rendering:%s" href="data:image/png;base64,%s"/>`,
		formatRect(tile.Rect), tile.Opacity, rendering, base64.StdEncoding.EncodeToString(file.Bytes()))
}

func (e *encoder) writeLabel(label render.Label) {
	anchor := []string{"start", "middle", "end"}[int(2*label.Align)]
	weight := "normal"
	if label.Bold {
		weight = "bold"
	}
	rotation := 0
	if label.Vertical {
		rotation = -90
	}
	for line, baseline := range label.Baselines() {
		e.writeLine(`<text transform="translate(%.2f %.2f) rotate(%d)" y="%.2f" font-size="%.1f" font-weight="%s" text-anchor="%s" %s>%s</text>`,
			label.X, label.Y, rotation, baseline, label.Size, weight, anchor, e.formatPaint("fill", label.Color.Opaque()), escapeText(line))
	}
}

func (e *encoder) formatPaint(property string, paint render.Paint) string {
	rgb := e.theme[paint.Color]
	return fmt.Sprintf(`%[1]s="#%[2]x" %[1]s-opacity="%.2[3]f"`, property, rgb[:], paint.Opacity)
}

func formatRect(r render.Rect) string {
	return fmt.Sprintf(`x="%.2f" y="%.2f" width="%.2f" height="%.2f"`, r.X, r.Y, max(r.W, 0), max(r.H, 0))
}

func formatPoints(points []render.Point) string {
	var text []byte
	for _, point := range points {
		text = fmt.Appendf(text, "%.2f,%.2f ", point.X, point.Y)
	}
	return string(text)
}

var entityReplacer = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// escapeText makes text valid between XML tags. Package encoding/xml would enlarge the view's WebAssembly program.
func escapeText(text string) string {
	return entityReplacer.Replace(strings.Map(func(char rune) rune {
		if unicode.IsControl(char) || char == 0xfffe || char == 0xffff {
			return ' '
		}
		return char
	}, text))
}
