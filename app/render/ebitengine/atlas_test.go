package ebitengine

import (
	"image"
	"slices"
	"testing"

	"example.com/fabialab/app/render"
)

func TestAtlasColorsSignedAndUnsignedPictures(t *testing.T) {
	theme := render.Theme{render.PictureBackground: {200}, render.PicturePositive: {0}, render.PictureNegative: {90}}
	pictures := &render.Pictures{Size: image.Pt(2, 1), Levels: []byte{0, 255, 128, 0}, Signed: []bool{false, true}}
	atlas := newAtlas(pictures)
	atlas.copyPictures(pictures, render.NewColormap(theme))
	var reds []uint8
	for index := range 2 {
		corner := atlas.getCell(index).Inset(1).Min
		reds = append(reds, atlas.RGBAAt(corner.X, corner.Y).R, atlas.RGBAAt(corner.X+1, corner.Y).R)
	}
	border := atlas.RGBAAt(0, 0)
	if !atlas.canHold(pictures) || border.R != 200 || !slices.Equal(reds, []uint8{200, 0, 200, 90}) {
		t.Errorf("reds = %v, border = %v", reds, border)
	}
}
