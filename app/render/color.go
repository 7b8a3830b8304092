package render

import "image/color"

// A ColorName is a key of a Theme. In the page it is the name of a CSS custom property.
type ColorName string

// The colours with a fixed meaning.
const (
	Foreground ColorName = "ink"
	Muted      ColorName = "muted"
	Background ColorName = "panel"
	// Positive and Negative are for signed values: weights, and gains against losses.
	Positive ColorName = "first"
	Negative ColorName = "second"
)

var palette = [...]ColorName{Positive, Negative, "third", "fourth", "fifth", "sixth", "seventh", "eighth"}

// PaletteColor returns one of eight distinguishable colours, by an index from 0 that wraps around.
func PaletteColor(index int) ColorName { return palette[index%len(palette)] }

// Pictures are light on dark in every theme, so that no photograph is a negative.
const (
	PictureBackground ColorName = "ground"
	PicturePositive   ColorName = "adds"
	PictureNegative   ColorName = "removes"
)

// SignColor returns Negative for a value below 0, and otherwise Positive.
func SignColor(value float64) ColorName {
	if value < 0 {
		return Negative
	}
	return Positive
}

// A Paint is a named colour at an opacity from 0 to 1. A back end resolves it with a Theme.
type Paint struct {
	Color   ColorName
	Opacity float64
}

// WithOpacity returns the colour as a Paint, with opacity clamped to [0, 1].
func (name ColorName) WithOpacity(opacity float64) Paint { return Paint{name, Clamp(opacity, 0, 1)} }

// Opaque returns the colour as a Paint of opacity 1.
func (name ColorName) Opaque() Paint { return Paint{name, 1} }

// RGB is an opaque colour.
type RGB [3]uint8

// A Theme maps each colour name to its value.
type Theme map[ColorName]RGB

// Resolve returns the value of paint in this theme.
func (t Theme) Resolve(paint Paint) color.NRGBA {
	rgb := t[paint.Color]
	return color.NRGBA{rgb[0], rgb[1], rgb[2], uint8(255 * paint.Opacity)}
}

// LightTheme returns the colours of the page's light theme, for files that may be printed.
func LightTheme() Theme {
	return Theme{
		Foreground: {0x18, 0x20, 0x2c}, Muted: {0x59, 0x62, 0x6f}, Background: {0xff, 0xff, 0xff},
		palette[0]: {0x0b, 0x5f, 0xb0}, palette[1]: {0xb8, 0x52, 0x00}, palette[2]: {0x00, 0x78, 0x5a}, palette[3]: {0xa8, 0x32, 0x7f},
		palette[4]: {0x7d, 0x6a, 0x00}, palette[5]: {0x5b, 0x3f, 0xc4}, palette[6]: {0xc0, 0x1c, 0x28}, palette[7]: {0x14, 0x70, 0x7f},
		PictureBackground: {0x0c, 0x21, 0x40}, PicturePositive: {0xf2, 0xf9, 0xff}, PictureNegative: {0xe5, 0x80, 0x1f},
	}
}
