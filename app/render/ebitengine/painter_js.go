package ebitengine

import (
	"image/color"
	"maps"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"example.com/fabialab/app/render"
)

// A Painter paints display lists as a few batches of triangles. Machines without a GPU
// render in software, where every extra pass takes CPU time from training.
type Painter struct {
	// Scale is the number of device pixels in a unit of length.
	Scale float64

	screen   *ebiten.Image
	shader   *ebiten.Shader
	theme    render.Theme
	colormap *render.Colormap
	// textures keeps one texture for each Pictures ever painted, so a caller should reuse those.
	textures map[*render.Pictures]*texture
	// The pending batch, all from batchTexture or, if that is nil, in plain colours.
	batchTexture *texture
	vertices     []ebiten.Vertex
	indices      []uint32
}

// distanceShader fills the pixels within a radius of a core rectangle, antialiased over the last pixel.
// So a disc takes four vertices, and a stroke two a point.
const distanceShader = `//kage:unit pixels
package main

func Fragment(_ vec4, radius vec2, color vec4, offsetAndCore vec4) vec4 {
	outside := max(abs(offsetAndCore.xy)-offsetAndCore.zw, 0)
	return vec4(color.rgb, 1) * color.a * clamp(radius.x-length(outside), 0, 1)
}`

// NewPainter compiles the shader.
func NewPainter() (*Painter, error) {
	shader, err := ebiten.NewShader([]byte(distanceShader))
	return &Painter{shader: shader, textures: map[*render.Pictures]*texture{}}, err
}

// Paint draws the shapes of list on screen.
func (p *Painter) Paint(screen *ebiten.Image, list *render.List, theme render.Theme) {
	p.screen = screen
	if p.colormap == nil || !maps.Equal(theme, p.theme) {
		p.theme = theme
		p.colormap = render.NewColormap(theme)
	}
	for _, shape := range list.Shapes {
		switch shape := shape.(type) {
		case render.Area:
			p.addArea(shape)
		case render.Box:
			p.addBox(shape)
		case render.Line:
			p.addLine(shape)
		case render.Tile:
			p.addTile(shape)
		}
	}
	p.flushBatch()
}

// beginShape flushes the batch if the next shape has another texture, and returns the index of its first vertex.
func (p *Painter) beginShape(source *texture) int {
	if source != p.batchTexture {
		p.flushBatch()
	}
	p.batchTexture = source
	return len(p.vertices)
}

func (p *Painter) flushBatch() {
	switch {
	case len(p.indices) == 0:
	case p.batchTexture == nil:
		p.screen.DrawTrianglesShader32(p.vertices, p.indices, p.shader, nil)
	default:
		options := &ebiten.DrawTrianglesOptions{Filter: p.batchTexture.filter, DisableMipmaps: true}
		p.screen.DrawTriangles32(p.vertices, p.indices, p.batchTexture.image, options)
	}
	p.vertices = p.vertices[:0]
	p.indices = p.indices[:0]
}

// addVertex appends a vertex of a shape that is not antialiased.
func (p *Painter) addVertex(position render.Point, c color.NRGBA) {
	p.vertices = append(p.vertices, ebiten.Vertex{
		DstX: float32(position.X * p.Scale), DstY: float32(position.Y * p.Scale), SrcX: 1,
		ColorR: float32(c.R) / 255, ColorG: float32(c.G) / 255, ColorB: float32(c.B) / 255, ColorA: float32(c.A) / 255,
	})
}

// setDistanceField gives the shader the last vertex's offset from its shape's centre, the core's half size, and the radius.
func (p *Painter) setDistanceField(offset, core render.Point, radius float64) {
	vertex := &p.vertices[len(p.vertices)-1]
	vertex.Custom0 = float32(offset.X * p.Scale)
	vertex.Custom1 = float32(offset.Y * p.Scale)
	vertex.Custom2 = float32(core.X * p.Scale)
	vertex.Custom3 = float32(core.Y * p.Scale)
	vertex.SrcX = float32(radius * p.Scale)
}

// endStrip joins the vertices from index first on, which come in pairs, as a triangle strip.
func (p *Painter) endStrip(first int) {
	for v := uint32(first); int(v)+2 < len(p.vertices); v += 2 {
		p.indices = append(p.indices, v, v+1, v+2, v+1, v+3, v+2)
	}
}

func (p *Painter) addArea(area render.Area) {
	first := p.beginShape(nil)
	c := p.theme.Resolve(area.Paint)
	for i, upper := range area.Upper {
		p.addVertex(upper, c)
		p.addVertex(area.Lower[i], c)
	}
	p.endStrip(first)
}

// addQuad covers whole device pixels, at least one each way, and returns its four vertices.
func (p *Painter) addQuad(source *texture, r render.Rect, c color.NRGBA) []ebiten.Vertex {
	first := p.beginShape(source)
	snap := func(length, minPixels float64) float64 { return max(minPixels, math.Round(length*p.Scale)) / p.Scale }
	corner := render.Pt(snap(r.X, 0), snap(r.Y, 0))
	for _, dy := range [2]float64{0, snap(r.H, 1)} {
		p.addVertex(corner.Offset(0, dy), c)
		p.addVertex(corner.Offset(snap(r.W, 1), dy), c)
	}
	p.endStrip(first)
	return p.vertices[first:]
}

func (p *Painter) addBox(box render.Box) {
	c := p.theme.Resolve(box.Paint)
	if box.Radius == 0 {
		p.addQuad(nil, box.Rect, c)
		return
	}
	first := p.beginShape(nil)
	halfPixel := 0.5 / p.Scale
	core := render.Pt(box.W/2-box.Radius, box.H/2-box.Radius)
	for _, dy := range [2]float64{-box.H/2 - halfPixel, box.H/2 + halfPixel} {
		for _, dx := range [2]float64{-box.W/2 - halfPixel, box.W/2 + halfPixel} {
			p.addVertex(box.Center().Offset(dx, dy), c)
			p.setDistanceField(render.Pt(dx, dy), core, box.Radius+halfPixel)
		}
	}
	p.endStrip(first)
}

func (p *Painter) addTile(tile render.Tile) {
	source := p.textures[tile.Pictures]
	if source == nil {
		source = &texture{}
		p.textures[tile.Pictures] = source
	}
	source.update(tile.Pictures, p.colormap)
	margin := float32(0.01)
	if tile.Pictures.IsSmooth() {
		// Half a texel keeps the neighbouring pictures from bleeding in.
		margin = 0.5
	}
	cell := source.atlas.getCell(tile.Index)
	xs := [2]float32{float32(cell.Min.X) + margin, float32(cell.Max.X) - margin}
	ys := [2]float32{float32(cell.Min.Y) + margin, float32(cell.Max.Y) - margin}
	corners := p.addQuad(source, tile.Rect, color.NRGBA{255, 255, 255, uint8(255 * tile.Opacity)})
	for i := range corners {
		corners[i].SrcX = xs[i%2]
		corners[i].SrcY = ys[i/2]
	}
}

// addLine strokes a solid core between two edges that are antialiased over one pixel.
func (p *Painter) addLine(line render.Line) {
	first := p.beginShape(nil)
	halfWidth := max(0, line.Width-1/p.Scale)/2 + 1/p.Scale
	c := p.theme.Resolve(line.Color.WithOpacity(line.Opacity * min(1, line.Width*p.Scale)))
	for i, point := range line.Points {
		// At each point the stroke's cross-section is perpendicular to the mean of the two segments' directions.
		backward := point.DirectionTo(line.Points[max(i-1, 0)])
		forward := point.DirectionTo(line.Points[min(i+1, len(line.Points)-1)])
		tangent := backward.DirectionTo(forward)
		for _, offset := range [2]float64{-halfWidth, halfWidth} {
			p.addVertex(point.Offset(-tangent.Y*offset, tangent.X*offset), c)
			p.setDistanceField(render.Pt(offset, 0), render.Point{}, halfWidth)
		}
	}
	p.endStrip(first)
}
