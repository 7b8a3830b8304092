package prose

import "testing"

func TestFormatting(t *testing.T) {
	for _, c := range []struct{ actual, expected string }{
		{FormatCount(999), "999"}, {FormatCount(-1234567), "−1,234,567"}, {FormatNumber(0.1 * 3), "0.3"}, {FormatNumber(-2500), "−2,500"},
		{FormatNats(-111.14), "−111.1"}, {FormatScore(-111.14), "−111.1"}, {FormatScore(-6.0294), "−6.029"},
		{FormatPlural(1, "unit"), "1 unit"}, {FormatPlural(2000, "step"), "2,000 steps"},
		{Table{{"a", "b"}, {"x|y", "1"}}.String(), "| a    | b   |\n| ---  | --- |\n| x\\|y | 1   |\n"},
		{FormatWidths([]int{20, 5}), "20-5"}, {FormatWidths(nil), "none"},
		{EscapeFormula("=1+1"), "'=1+1"}, {EscapeFormula(" @A1"), "' @A1"}, {EscapeFormula("-1"), "-1"}, {EscapeFormula("-1,5"), "-1,5"}, {EscapeFormula("a=b"), "a=b"},
	} {
		if c.actual != c.expected {
			t.Errorf("got %s, expected %s", c.actual, c.expected)
		}
	}
}
