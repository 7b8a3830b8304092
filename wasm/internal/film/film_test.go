package film

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"testing"
)

func TestEncodedFilmDecodesToItsFrames(t *testing.T) {
	var f Film
	var pictures []*image.RGBA
	for i := range 3 {
		picture := image.NewRGBA(image.Rect(0, 0, 8, 4))
		draw.Draw(picture, picture.Rect, image.NewUniform(color.RGBA{243, 241, 236, 255}), image.Point{}, draw.Src)
		picture.Set(i, 1, color.RGBA{11, 95, 176, 255})
		pictures = append(pictures, picture)
		if err := f.Add(8, 4, picture.Pix); err != nil {
			t.Fatal(err)
		}
	}
	if f.Add(4, 8, pictures[0].Pix) == nil {
		t.Error("a picture of another size was accepted")
	}
	var file bytes.Buffer
	if err := f.Encode(&file); err != nil {
		t.Fatal(err)
	}
	decoded, err := gif.DecodeAll(&file)
	if err != nil || len(decoded.Image) != 3 {
		t.Fatal("the film does not have three pictures: ", err)
	}
	screen := image.NewRGBA(pictures[0].Rect)
	for i, frame := range decoded.Image {
		draw.Draw(screen, screen.Rect, frame, image.Point{}, draw.Over)
		if !bytes.Equal(screen.Pix, pictures[i].Pix) {
			t.Errorf("picture %d differs", i)
		}
	}
}
