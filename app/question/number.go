package question

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

var symbolReplacer = strings.NewReplacer("−", "-", "–", "-", "$", "")

// ParseNumber reads a number as the page prints it or a student types it: "−1,234.5", "0,25", "1/3", "2e-3" or "3 units".
// It uses no regular expression, since that package would add to the engine's download.
func ParseNumber(text string) (float64, error) {
	words := strings.Fields(strings.TrimSuffix(strings.TrimSpace(symbolReplacer.Replace(text)), "."))
	for len(words) > 1 && strings.TrimFunc(words[len(words)-1], unicode.IsLetter) == "" {
		words = words[:len(words)-1]
	}
	unsigned, isNegative := strings.CutPrefix(strings.Join(words, " "), "-")
	numeratorText, denominatorText, isFraction := strings.Cut(strings.TrimPrefix(unsigned, "+"), "/")
	if !isFraction {
		denominatorText = "1"
	}
	numerator, isNumeratorValid := parseUnsigned(numeratorText)
	denominator, isDenominatorValid := parseUnsigned(denominatorText)
	if !isNumeratorValid || !isDenominatorValid || denominator == 0 {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	if isNegative {
		numerator = -numerator
	}
	return numerator / denominator, nil
}

// parseUnsigned reads commas as thousands separators where they group three digits, and otherwise as a decimal comma.
func parseUnsigned(text string) (value float64, isValid bool) {
	text = strings.TrimSpace(text)
	if hasThousandsSeparators(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	// ParseFloat also accepts signs, hexadecimal, "Inf" and "NaN".
	isDecimal := strings.Trim(text, "0123456789.,eE+-") == "" && strings.IndexAny(text, "+-") != 0
	return value, err == nil && isDecimal
}

func hasThousandsSeparators(text string) bool {
	integerPart, fractionPart, _ := strings.Cut(text, ".")
	groups := strings.Split(integerPart, ",")
	for _, group := range groups[1:] {
		if len(group) != 3 {
			return false
		}
	}
	return groups[0] != "" && len(groups[0]) <= 3 && groups[0][0] != '0' && !strings.Contains(fractionPart, ",")
}
