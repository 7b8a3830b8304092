package option

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/fabialab/internal/prose"
)

// Integer returns an option for an integer from low to high.
func Integer[T int | uint64](name, defaultText, help string, variable *T, low, high int64) Option {
	return Option{
		Name: name, Help: help, Variable: variable, Kind: KindInteger, Default: defaultText, Min: float64(low), Max: float64(high),
		Range: fmt.Sprintf("a whole number from %d to %d", low, high),
		Parse: func(text string) bool {
			n, err := strconv.ParseInt(strings.ReplaceAll(text, ",", ""), 10, 64)
			// Commas are valid only as thousands separators, as the page displays them.
			isWellFormed := err == nil && (!strings.Contains(text, ",") || text == prose.FormatCount(int(n)))
			return StoreIf(isWellFormed && low <= n && n <= high, variable, T(n))
		},
		Format: func() string { return strconv.FormatInt(int64(*variable), 10) },
	}
}

// Number returns an option for a real number from low to high.
func Number(name, defaultText, help string, variable *float64, low, high float64) Option {
	return Option{
		Name: name, Help: help, Variable: variable, Kind: KindNumber, Default: defaultText, Min: low, Max: high,
		Range: "a number from " + FormatNumber(low) + " to " + FormatNumber(high),
		Parse: func(text string) bool {
			x, err := strconv.ParseFloat(text, 64)
			return StoreIf(err == nil && low <= x && x <= high, variable, x)
		},
		Format: func() string { return FormatNumber(*variable) },
	}
}

// Choice returns an option for an enumeration.
func Choice[T ~string](name, defaultText, help string, variable *T, choices ...T) Option {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return Option{
		Name: name, Help: help, Variable: variable, Kind: KindChoice, Default: defaultText, Choices: names,
		Range: "one of " + strings.Join(names, ", "),
		Parse: func(text string) bool {
			choice := T(strings.ToLower(text))
			return StoreIf(slices.Contains(choices, choice), variable, choice)
		},
		Format: func() string { return string(*variable) },
	}
}

// Switch returns an option for a boolean, written as falseText or trueText.
func Switch(name, defaultText, help string, variable *bool, falseText, trueText string) Option {
	return Option{
		Name: name, Help: help, Variable: variable, Kind: KindChoice, Default: defaultText, Choices: []string{falseText, trueText},
		Range: falseText + " or " + trueText,
		Parse: func(text string) bool {
			text = strings.ToLower(text)
			return StoreIf(text == trueText || text == falseText, variable, text == trueText)
		},
		Format: func() string {
			if *variable {
				return trueText
			}
			return falseText
		},
	}
}

// Text returns an option for a string, which may be empty only if defaultText is.
func Text(name, defaultText, help string, variable *string) Option {
	return Option{
		Name: name, Help: help, Variable: variable, Kind: KindText, Default: defaultText, Range: "a name",
		Parse:  func(text string) bool { return StoreIf(text != "" || defaultText == "", variable, text) },
		Format: func() string { return *variable },
	}
}

// List returns an option for a comma-separated list, empty by default. Without choices, any item is valid.
func List(name, help string, variable *[]string, choices ...string) Option {
	validItems := "names"
	if len(choices) > 0 {
		validItems = "any of " + strings.Join(choices, ", ")
	}
	return Option{
		Name: name, Help: help, Variable: variable, Kind: KindList, Choices: choices, Range: validItems + " with commas between",
		Parse: func(text string) bool {
			var items []string
			for field := range strings.SplitSeq(text, ",") {
				item := strings.TrimSpace(field)
				if item == "" {
					continue
				}
				if len(choices) > 0 && !slices.Contains(choices, item) {
					return false
				}
				items = append(items, item)
			}
			*variable = items
			return true
		},
		Format: func() string { return strings.Join(*variable, ",") },
	}
}

// Widths returns an option for dash-separated layer widths, such as 200-100, or Auto for nil.
func Widths(name, help string, variable *[]int, maxCount, maxWidth int) Option {
	widthsOption := Option{
		Name: name, Help: help, Variable: variable, Kind: KindWidths, Default: Auto, Min: 1, Max: float64(maxWidth),
		Range: fmt.Sprintf("1 to %d widths from 1 to %d with dashes between, such as 20-10", maxCount, maxWidth),
		Parse: func(text string) bool {
			var widths []int
			for field := range strings.SplitSeq(text, "-") {
				width, err := strconv.Atoi(strings.TrimSpace(field))
				if err != nil || width < 1 || width > maxWidth || len(widths) == maxCount {
					return false
				}
				widths = append(widths, width)
			}
			*variable = widths
			return true
		},
		Format: func() string { return prose.FormatWidths(*variable) },
	}
	return widthsOption.WithKeywordFunc(Auto, func() { *variable = nil }, func() bool { return *variable == nil })
}

// WithKeyword also accepts a keyword, such as Auto, that stands for a sentinel value outside the range.
func (o Option) WithKeyword[T comparable](keyword string, variable *T, sentinel T) Option {
	return o.WithKeywordFunc(keyword, func() { *variable = sentinel }, func() bool { return *variable == sentinel })
}

// WithKeywordFunc is WithKeyword for a variable that is not comparable.
func (o Option) WithKeywordFunc(keyword string, set func(), isSet func() bool) Option {
	extended := o
	extended.Range = keyword + " or " + o.Range
	extended.Parse = func(text string) bool {
		if !strings.EqualFold(text, keyword) {
			return o.Parse(text)
		}
		set()
		return true
	}
	extended.Format = func() string {
		if isSet() {
			return keyword
		}
		return o.Format()
	}
	return extended
}

// FormatNumber returns the shortest decimal that parses back to x.
func FormatNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// StoreIf assigns value to variable if valid, and returns valid. It ends most Parse functions.
func StoreIf[T any](valid bool, variable *T, value T) bool {
	if valid {
		*variable = value
	}
	return valid
}
