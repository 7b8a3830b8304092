package svg

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/app/render"
)

type document struct {
	Title     string     `xml:"title"`
	Texts     []string   `xml:"text"`
	Polylines []xml.Name `xml:"polyline"`
	Polygons  []xml.Name `xml:"polygon"`
	Rects     []xml.Name `xml:"rect"`
	Images    []struct {
		URL string `xml:"href,attr"`
	} `xml:"image"`
}

func encodeAndParse(t *testing.T, figure *render.Figure) document {
	t.Helper()
	var parsed document
	if err := xml.Unmarshal(Encode(figure, render.LightTheme()), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestEncodeWritesEveryShapeAndEscapesText(t *testing.T) {
	series := render.Series{Name: "<script>&\x01", Points: []render.Point{{X: 1, Y: 1}, {X: 2, Y: 3}}, Lower: []float64{0, 2}, Upper: []float64{2, 4}}
	chart := render.Chart{X: render.Axis{Title: "size"}, Series: []render.Series{series}, ReferenceLines: []render.ReferenceLine{{Value: 1.5, Text: "truth"}}}
	figure := render.NewFigure("a < b", "Below.", 600, 300, func(list *render.List, bounds render.Rect) { list.AddChart(chart, bounds) })
	parsed := encodeAndParse(t, figure)
	shapeCount := len(parsed.Polylines) + len(parsed.Polygons) + len(parsed.Rects) - 1 // the background
	if parsed.Title != "a < b" || shapeCount != len(figure.Shapes) || len(parsed.Polygons) != 1 || len(parsed.Texts) != len(figure.Labels) {
		t.Errorf("the file holds %+v, and the figure %+v", parsed, figure)
	}
	for _, expected := range []string{"<script>& ", "size", "truth", "Below."} {
		if !slices.Contains(parsed.Texts, expected) {
			t.Errorf("%q is not among %q", expected, parsed.Texts)
		}
	}
}

func TestEncodeEmbedsPictures(t *testing.T) {
	pictures := &render.Pictures{Size: image.Pt(2, 1), Levels: []byte{0, 0, 0, 255}, Signed: make([]bool, 2)}
	images := encodeAndParse(t, render.NewFigure("", "", 60, 30, func(list *render.List, bounds render.Rect) { list.AddTile(pictures, 1, bounds, 1) })).Images
	file, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(images[0].URL, "data:image/png;base64,"))
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	if picture.Bounds().Dx() != 4 || picture.(*image.RGBA).RGBAAt(2, 1).R != render.LightTheme()[render.PicturePositive][0] {
		t.Errorf("picture = %v", picture)
	}
}
