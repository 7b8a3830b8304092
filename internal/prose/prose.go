// Package prose formats numbers and tables for people to read.
package prose

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// FormatCount formats an integer with thousands separators.
func FormatCount(n int) string {
	if n < 0 {
		return "−" + FormatCount(-n)
	}
	digits := strconv.Itoa(n)
	for index := len(digits) - 3; index > 0; index -= 3 {
		digits = digits[:index] + "," + digits[index:]
	}
	return digits
}

// FormatNumber formats a value with up to five significant digits and no trailing zeros.
func FormatNumber(v float64) string {
	if math.Abs(v) >= 1000 || v == 0 {
		return FormatCount(int(math.Round(v)))
	}
	return useMinusSign(strconv.FormatFloat(v, 'g', 5, 64))
}

// FormatNats formats a score to one decimal place.
func FormatNats(v float64) string { return useMinusSign(strconv.FormatFloat(v, 'f', 1, 64)) }

func useMinusSign(number string) string {
	if rest, negative := strings.CutPrefix(number, "-"); negative {
		return "−" + rest
	}
	return number
}

// FormatPlural formats a count with its noun, such as "1 unit" or "2,000 steps".
func FormatPlural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return FormatCount(n) + " " + noun
}

// Sum adds up the widths of layers.
func Sum(widths []int) int {
	total := 0
	for _, width := range widths {
		total += width
	}
	return total
}

// QuoteIfControl quotes name if it has control characters.
func QuoteIfControl(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

// FormatWidths formats layer widths from the data upwards, such as 200-100, or "none".
func FormatWidths(widths []int) string {
	if len(widths) == 0 {
		return "none"
	}
	fields := make([]string, len(widths))
	for i, width := range widths {
		fields[i] = strconv.Itoa(width)
	}
	return strings.Join(fields, "-")
}

// FormatScore formats nats an example with enough decimals to tell models apart: three above −50, and otherwise one.
func FormatScore(nats float64) string {
	if nats > -50 {
		return useMinusSign(strconv.FormatFloat(nats, 'f', 3, 64))
	}
	return FormatNats(nats)
}
