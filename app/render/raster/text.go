package raster

import (
	"fmt"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"example.com/fabialab/app/render"
)

// unitsPerEm is the size at which glyphs are loaded, before they are scaled to a label's.
const unitsPerEm = 1024

// outlineLabel returns the outlines of a label's glyphs. Liberation Sans has the metrics of Arial, which the layout assumes.
func outlineLabel(label render.Label) (path, error) {
	file := liberationsansregular.TTF
	if label.Bold {
		file = liberationsansbold.TTF
	}
	typeface, err := sfnt.Parse(file)
	if err != nil {
		return nil, fmt.Errorf("parsing the font: %w", err)
	}
	var outline path
	for line, baseline := range label.Baselines() {
		glyphs, width, err := outlineText(typeface, line)
		if err != nil {
			return nil, fmt.Errorf("outlining the text %q: %w", line, err)
		}
		for _, polygon := range glyphs {
			for i, point := range polygon {
				x := (point.X - width*label.Align) * label.Size
				y := point.Y*label.Size + baseline
				polygon[i] = label.Offset(x, y)
				if label.Vertical {
					polygon[i] = label.Offset(y, -x)
				}
			}
		}
		outline = append(outline, glyphs...)
	}
	return outline, nil
}

// outlineText returns the outlines and the width of a line, in ems from the start of its baseline.
func outlineText(typeface *sfnt.Font, line string) (outline path, width float64, err error) {
	var buffer sfnt.Buffer
	for _, char := range line {
		glyph, err := typeface.GlyphIndex(&buffer, char)
		if err != nil {
			return nil, 0, err
		}
		advance, err := typeface.GlyphAdvance(&buffer, glyph, fixed.I(unitsPerEm), font.HintingNone)
		if err != nil {
			return nil, 0, err
		}
		segments, err := typeface.LoadGlyph(&buffer, glyph, fixed.I(unitsPerEm), nil)
		if err != nil {
			return nil, 0, err
		}
		outline = append(outline, flattenGlyph(segments, width)...)
		width += convertToEms(advance)
	}
	return outline, width, nil
}

func convertToEms(length fixed.Int26_6) float64 {
	return float64(length) / float64(fixed.I(unitsPerEm))
}

// flattenGlyph returns the contours of a TrueType glyph, whose curves are quadratic, as polygons moved right by offset ems.
func flattenGlyph(segments sfnt.Segments, offset float64) path {
	const stepCount = 4
	var contours path
	for _, segment := range segments {
		getArgument := func(i int) render.Point {
			return render.Pt(offset+convertToEms(segment.Args[i].X), convertToEms(segment.Args[i].Y))
		}
		if segment.Op == sfnt.SegmentOpMoveTo {
			contours = append(contours, nil)
		}
		contour := &contours[len(contours)-1]
		if segment.Op != sfnt.SegmentOpQuadTo {
			*contour = append(*contour, getArgument(0))
			continue
		}
		start := (*contour)[len(*contour)-1]
		for step := range stepCount {
			t := float64(step+1) / stepCount
			*contour = append(*contour, render.Lerp(render.Lerp(start, getArgument(0), t), render.Lerp(getArgument(0), getArgument(1), t), t))
		}
	}
	return contours
}
