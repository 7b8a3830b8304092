// Package film encodes screenshots of the page as a small animated GIF.
package film

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"io"
	"slices"
)

const (
	// binCount is the size of the colour histogram, which has five bits a channel.
	binCount = 1 << 15
	// paletteSize leaves one entry for the transparent colour. The page has few hues, and fewer colours compress better.
	paletteSize = 63
	// minSquaredDistance keeps near-duplicates of common colours from displacing rare ones in the palette.
	minSquaredDistance = 22 * 22
	// backgroundColorCount is how many of the commonest colours are kept however similar they are.
	backgroundColorCount = 4
	// The durations of a frame and of the last frame, in hundredths of a second.
	frameDelay     = 18
	lastFrameDelay = 300
)

// A Film collects frames of one size. Its zero value is empty.
type Film struct {
	bounds image.Rectangle
	// frames holds the histogram bin of each pixel.
	frames    [][]uint16
	histogram [binCount]bin
}

// A bin holds the sums of the channels of count pixels.
type bin struct{ red, green, blue, count int }

func (b bin) getMean() color.RGBA {
	return color.RGBA{uint8(b.red / b.count), uint8(b.green / b.count), uint8(b.blue / b.count), 255}
}

// Add appends an opaque frame.
func (f *Film) Add(width, height int, rgba []byte) error {
	bounds := image.Rect(0, 0, width, height)
	if len(rgba) != 4*width*height {
		return fmt.Errorf("a frame of %d×%d pixels has %d bytes", width, height, len(rgba))
	}
	if len(f.frames) > 0 && bounds != f.bounds {
		return fmt.Errorf("the page changed size from %d×%d to %d×%d during filming", f.bounds.Dx(), f.bounds.Dy(), width, height)
	}
	frame := make([]uint16, width*height)
	for i := range frame {
		red := int(rgba[4*i])
		green := int(rgba[4*i+1])
		blue := int(rgba[4*i+2])
		frame[i] = uint16(red>>3<<10 | green>>3<<5 | blue>>3)
		sums := &f.histogram[frame[i]]
		*sums = bin{sums.red + red, sums.green + green, sums.blue + blue, sums.count + 1}
	}
	f.bounds = bounds
	f.frames = append(f.frames, frame)
	return nil
}

// Encode writes the film as a GIF in which the pixels that equal the previous frame's are transparent.
func (f *Film) Encode(w io.Writer) error {
	if len(f.frames) == 0 {
		return errors.New("the film has no frames")
	}
	palette, paletteIndices := f.choosePalette()
	transparentIndex := uint8(len(palette))
	palette = append(palette, color.Transparent)
	var animation gif.GIF
	for frameIndex, frame := range f.frames {
		paletted := image.NewPaletted(f.bounds, palette)
		for i, binIndex := range frame {
			paletted.Pix[i] = paletteIndices[binIndex]
			if frameIndex > 0 && paletteIndices[f.frames[frameIndex-1][i]] == paletteIndices[binIndex] {
				paletted.Pix[i] = transparentIndex
			}
		}
		animation.Image = append(animation.Image, paletted)
		animation.Delay = append(animation.Delay, frameDelay)
		animation.Disposal = append(animation.Disposal, gif.DisposalNone)
	}
	animation.Delay[len(animation.Delay)-1] = lastFrameDelay
	return gif.EncodeAll(w, &animation)
}

// choosePalette returns the commonest distinct colours, and for each non-empty bin the index of the nearest.
func (f *Film) choosePalette() (color.Palette, []uint8) {
	var usedBins []int
	for binIndex, sums := range &f.histogram {
		if sums.count > 0 {
			usedBins = append(usedBins, binIndex)
		}
	}
	slices.SortStableFunc(usedBins, func(a, b int) int { return cmp.Compare(f.histogram[b].count, f.histogram[a].count) })
	var palette color.Palette
	for _, binIndex := range usedBins {
		mean := f.histogram[binIndex].getMean()
		if len(palette) < backgroundColorCount || len(palette) < paletteSize && computeSquaredDistance(mean, palette.Convert(mean).(color.RGBA)) >= minSquaredDistance {
			palette = append(palette, mean)
		}
	}
	paletteIndices := make([]uint8, binCount)
	for _, binIndex := range usedBins {
		paletteIndices[binIndex] = uint8(palette.Index(f.histogram[binIndex].getMean()))
	}
	return palette, paletteIndices
}

func computeSquaredDistance(a, b color.RGBA) int {
	red := int(a.R) - int(b.R)
	green := int(a.G) - int(b.G)
	blue := int(a.B) - int(b.B)
	return red*red + green*green + blue*blue
}
