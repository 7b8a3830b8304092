package lexicon

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/fabialab/dataset/words"
)

// ParseNumber parses a trimmed cell as a finite number, which may have a decimal comma or be a percentage.
func ParseNumber(cell string) (float64, bool) {
	if cell != "" && cell[0] >= utf8.RuneSelf {
		cell = normalizeDigits(cell)
	}
	if cell == "" || cell[0] > '9' { // digits, signs and points all precede letters
		return 0, false
	}
	cell, isPercentage := strings.CutSuffix(cell, "%")
	number, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cell), ",", ".", 1), 64)
	if isPercentage {
		number /= 100
	}
	return number, err == nil && !math.IsInf(number, 0) && !strings.ContainsAny(cell, "xX_")
}

// normalizeDigits replaces full-width digits, no-break spaces and the typographic minus.
func normalizeDigits(cell string) string { return strings.Replace(words.Fold(cell), "−", "-", 1) }

// FormatNumber formats a number as a level or a label.
func FormatNumber(number float64) string {
	if number == math.Trunc(number) && math.Abs(number) < 1e18 {
		return strconv.FormatInt(int64(number), 10)
	}
	return strconv.FormatFloat(number, 'g', 12, 64)
}

// A NumberStyle counts the evidence of whether a table writes 1,234.5 or 1.234,5.
type NumberStyle struct {
	// PrefersDecimalComma decides if no cell does.
	PrefersDecimalComma    bool
	CommaCount, PointCount int
}

// Observe records the decimal mark of a numeric cell. It reports whether ParseNumber may have misread grouped thousands.
func (s *NumberStyle) Observe(cell string) (isAmbiguous bool) {
	switch mark := strings.LastIndexAny(cell, ",."); {
	case mark < 0:
	case mayGroupThousands(cell, mark):
		return cell[mark] == ',' || strings.HasSuffix(cell, "000")
	case cell[mark] == ',':
		s.CommaCount++
	default:
		s.PointCount++
	}
	return false
}

// mayGroupThousands reports whether the only comma or point of a number, at index mark, could group its digits.
func mayGroupThousands(digits string, mark int) bool {
	integer := strings.TrimLeft(digits[:mark], "+-")
	return len(digits) == mark+4 && digits[mark+3]-'0' <= 9 && len(integer) >= 1 && len(integer) <= 3 && integer[0] != '0'
}

func (s *NumberStyle) groupsBy(mark byte) bool {
	if mark == '.' {
		return s.CommaCount > 0 && s.PointCount == 0
	}
	return s.PointCount > s.CommaCount || s.CommaCount == 0 && !s.PrefersDecimalComma
}

var (
	quantity = regexp.MustCompile(`^(\(|[-+])? ?(\pL{0,2}\p{Sc})? ?(-)?(\d[\d.,' ]*\d|\d|\.\d+)(-)? ?([\pL\p{Sc}°][\pL/²³23]{0,9}\.?|%|/ ?\d+(?:[.,]\d+)?)?(\))?$`)
	grouping = regexp.MustCompile(`^\d{1,3}(,\d\d\d)+(\.\d+)?$|^\d{1,3}(\.\d\d\d)+(,\d+)?$|^\d{1,3}([' ]\d\d\d)+([.,]\d+)?$|^\d\d?(,\d\d)+,\d\d\d(\.\d+)?$`)
)

// ParseQuantity parses a number with grouped thousands, an accountant's brackets, a currency, a unit or a maximum like "/ 10".
func (s *NumberStyle) ParseQuantity(cell string) (number float64, unit string, ok bool) {
	if mark := strings.IndexAny(cell, ",."); mark < 0 || !mayGroupThousands(cell, mark) || !s.groupsBy(cell[mark]) {
		if number, ok := ParseNumber(cell); ok {
			return number, "", true
		}
	}
	parts := quantity.FindStringSubmatch(normalizeDigits(cell))
	if parts == nil || (parts[1] == "(") != (parts[7] == ")") {
		return 0, "", false
	}
	digits := parts[4]
	mark := strings.IndexAny(digits, ",.' ")
	if grouping.MatchString(digits) && (!mayGroupThousands(digits, mark) || digits[mark] < ',' || s.groupsBy(digits[mark])) {
		digits = strings.ReplaceAll(digits, digits[mark:mark+1], "")
	}
	number, ok = ParseNumber(digits)
	if strings.ContainsAny(parts[1]+parts[3]+parts[5], "(-") {
		number = -number
	}
	if parts[6] == "%" {
		return number / 100, "", ok
	}
	return number, parts[2] + trimPlural(parts[6]), ok
}

func trimPlural(unit string) string {
	unit = strings.TrimSuffix(unit, ".")
	if len(unit) > 2 {
		return strings.TrimSuffix(unit, "s")
	}
	return unit
}

// NormalizeLabel returns one spelling for each label, so that 7.0 and 7 are one class.
func NormalizeLabel(label string) string {
	if number, ok := ParseNumber(label); ok && number == float64(int32(number)) {
		return FormatNumber(number)
	}
	return norm.NFC.String(label)
}
