package encode

import (
	"cmp"
	"errors"
	"image"
	"slices"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read/internal/display"
	"example.com/fabialab/dataset/read/internal/format"
	"example.com/fabialab/dataset/read/internal/infer"
	"example.com/fabialab/dataset/read/internal/source"
	"example.com/fabialab/dataset/read/internal/table"
	"example.com/fabialab/internal/prose"
)

// A picture of more than maxKeptPixels is scaled so that its longer side is reducedSide.
const (
	maxKeptPixels = 64 * 64
	reducedSide   = 32
)

// EncodePictures makes an example of each picture file, at the size of the first.
func (e Encoder) EncodePictures(files []source.File) (Result, error) {
	set := &dataset.Set{Schema: *cmp.Or(e.Like, &dataset.Schema{Kind: dataset.Binary, Form: dataset.Pictures})}
	if e.Like != nil && set.Width == 0 {
		return Result{}, errors.New("these are pictures, but the training data was a table")
	}
	scale := dataset.On
	top, resizedCount, err := e.decodePictures(set, files, scale)
	// Masks are often saved with the levels 0 and 1.
	if err == nil && top > 0 && e.choosePixelScale(top) < scale && !set.RawPixels {
		scale = e.choosePixelScale(top)
		_, _, err = e.decodePictures(set, files, scale)
		e.Notes.Add("No pixel is brighter than %d, so that is white.", scale)
	}
	if e.Like == nil {
		set.Scale = scale
	}
	e.Notes.Add("A pixel's brightness is its probability of being on.")
	if resizedCount > 0 {
		e.Notes.Add("Scaled to %d x %d: %s.", set.Width, set.Height, prose.FormatPlural(resizedCount, "picture"))
	}
	set.IDs, set.Labels = format.ListOrigins(files)
	if set.Labels != nil {
		e.Notes.Add("Folders are labels, and are not learned: %s.", display.List(set.Classes()))
	}
	return Result{Set: set}, err
}

// decodePictures sets the rows of set, with scale for white. top is the brightest pixel, if that is a coarse gray.
func (e Encoder) decodePictures(set *dataset.Set, files []source.File, scale int) (top, resizedCount int, err error) {
	e.Reader.StartPass(files...)
	store := table.RowStore{Limits: e.Reader.Limits}
	var row dataset.Row
	for _, file := range files {
		gray, err := format.DecodePicture(e.Reader, file, !set.RawPixels)
		if err != nil {
			return 0, 0, err
		}
		if top <= infer.MaxCoarseGray {
			top = max(top, int(slices.Max(gray.Pix)))
		}
		for i := 0; scale < dataset.On && i < len(gray.Pix); i++ {
			gray.Pix[i] = byte((int(gray.Pix[i])*dataset.On + scale/2) / scale)
		}
		if size := gray.Rect.Size(); set.Width == 0 {
			if longer := max(size.X, size.Y); size.X*size.Y > maxKeptPixels {
				size = size.Mul(reducedSide).Add(image.Pt(longer/2, longer/2)).Div(longer)
			}
			set.Width = max(1, size.X)
			set.Height = max(1, size.Y)
			set.Columns = set.Width * set.Height
		}
		if bounds := image.Rect(0, 0, set.Width, set.Height); gray.Rect != bounds {
			gray = format.ResizePicture(gray, bounds)
			resizedCount++
		}
		row = row[:0]
		for pixel, value := range gray.Pix {
			row = appendCell(row, pixel, uint16(value))
		}
		if err := store.Append(row); err != nil {
			return 0, 0, err
		}
	}
	set.Rows = store.Rows
	return top, resizedCount, nil
}
