package ebitengine

import (
	"github.com/hajimehoshi/ebiten/v2"

	"example.com/fabialab/app/render"
)

// A texture is an atlas on the GPU, and the version and colormap of the pictures that it holds.
type texture struct {
	image    *ebiten.Image
	atlas    *atlas
	filter   ebiten.Filter
	version  int
	colormap *render.Colormap
}

// update uploads pictures, unless the texture holds them already.
func (t *texture) update(pictures *render.Pictures, colormap *render.Colormap) {
	if t.version == pictures.Version && t.colormap == colormap {
		return
	}
	if t.atlas == nil || !t.atlas.canHold(pictures) {
		if t.image != nil {
			t.image.Deallocate()
		}
		t.atlas = newAtlas(pictures)
		t.image = ebiten.NewImageWithOptions(t.atlas.Rect, &ebiten.NewImageOptions{Unmanaged: true})
	}
	t.filter = ebiten.FilterNearest
	if pictures.IsSmooth() {
		t.filter = ebiten.FilterLinear
	}
	t.version = pictures.Version
	t.colormap = colormap
	t.atlas.copyPictures(pictures, colormap)
	t.image.WritePixels(t.atlas.Pix)
}
