package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"

	"github.com/disintegration/imaging"
	"golang.org/x/image/draw"

	"example.com/fabialab/dataset/read/internal/source"
)

// maxPictureHeaderBytes bounds the metadata that may precede a picture's size.
const maxPictureHeaderBytes = 16 << 20

// DecodePicture returns a picture file's brightness. If autoOrient is set, a JPEG is rotated as its orientation tag says.
func DecodePicture(reader *source.Reader, file source.File, autoOrient bool) (gray *image.Gray, err error) {
	err = readStream(reader, file, func(stream source.Stream) error {
		var header bytes.Buffer
		config, name, err := image.DecodeConfig(io.TeeReader(io.LimitReader(stream, maxPictureHeaderBytes), &header))
		if err != nil || config.Width*config.Height == 0 {
			return cmp.Or(checkUnsupported(header.Bytes()), errors.New("this is not a whole picture"))
		}
		if err := source.Check(config.Width*config.Height, reader.Limits.PicturePixels, "pixels for one picture"); err != nil {
			return err
		}
		decoded, err := imaging.Decode(io.MultiReader(&header, stream), imaging.AutoOrientation(name == "jpeg" && autoOrient))
		if err != nil {
			return fmt.Errorf("the picture is damaged or cut short: %w", err)
		}
		gray = convertToGray(decoded)
		return nil
	})
	return gray, source.WrapFileError(file.Name, err)
}

// convertToGray returns a picture's brightness, without padding between the rows.
func convertToGray(picture image.Image) *image.Gray {
	gray := image.NewGray(picture.Bounds())
	copyRows := func(pixels []byte, stride int) {
		for y := range gray.Rect.Dy() {
			copy(gray.Pix[y*gray.Stride:][:gray.Stride], pixels[y*stride:])
		}
	}
	switch typed := picture.(type) {
	case *image.Gray:
		copyRows(typed.Pix, typed.Stride)
	case *image.YCbCr:
		copyRows(typed.Y, typed.YStride)
	default:
		draw.Draw(gray, gray.Rect, image.NewUniform(chooseBackground(picture)), image.Point{}, draw.Src)
		draw.Draw(gray, gray.Rect, picture, image.Point{}, draw.Over)
	}
	return gray
}

// chooseBackground returns the color behind transparent pixels: white for a dark foreground, and black for a light one.
func chooseBackground(picture image.Image) color.Color {
	if solid, ok := picture.(interface{ Opaque() bool }); ok && solid.Opaque() {
		return color.Black
	}
	var brightness, coverage uint64
	size := picture.Bounds().Size()
	step := max(size.X, size.Y)/256 + 1
	for y := 0; y < size.Y; y += step {
		for x := 0; x < size.X; x += step {
			red, green, blue, alpha := picture.At(x, y).RGBA()
			brightness += uint64(red + green + blue)
			coverage += 3 * uint64(alpha)
		}
	}
	if 2*brightness < coverage {
		return color.White
	}
	return color.Black
}

// ResizePicture scales a picture bilinearly to bounds.
func ResizePicture(gray *image.Gray, bounds image.Rectangle) *image.Gray {
	scaled := image.NewRGBA(bounds) // the only destination type for which Scale has a fast path
	draw.BiLinear.Scale(scaled, bounds, gray, gray.Rect, draw.Src, nil)
	return convertToGray(scaled)
}
