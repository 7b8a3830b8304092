package render

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/fabialab/internal/proptest"
)

func findLabel(t *testing.T, list *List, text string) Label {
	t.Helper()
	index := slices.IndexFunc(list.Labels, func(label Label) bool { return label.Text == text })
	if index < 0 {
		t.Fatalf("no label %q among %v", text, list.Labels)
	}
	return list.Labels[index]
}

// assertNoLineCrosses fails if a stroke of the given colour passes through label.
func assertNoLineCrosses(t *testing.T, list *List, label Label, color ColorName) {
	t.Helper()
	for _, shape := range list.Shapes {
		if line, ok := shape.(Line); ok && line.Color == color && clipPolyline(line.Points, label.Bounds()) != nil {
			t.Errorf("the line %v crosses %q at %v", line.Points, label.Text, label.Bounds())
		}
	}
}

func TestLinearTicksAreRound(t *testing.T) {
	if actual := (Axis{Min: -131, Max: -104}).chooseLinearValues(4); !slices.Equal(actual, []float64{-130, -120, -110}) {
		t.Errorf("ticks = %v", actual)
	}
	if actual := (Axis{Max: 2, Integer: true}).chooseLinearValues(10); !slices.Equal(actual, []float64{0, 1, 2}) {
		t.Errorf("integer ticks = %v", actual)
	}
}

func TestEveryAxisHasTwoTickLabels(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		minimum := math.Pow(10, rapid.Float64Range(0, 4).Draw(t, "exponent"))
		maximum := minimum * math.Pow(10, rapid.Float64Range(0.1, 4).Draw(t, "decades"))
		axis := Axis{Title: "nats", Min: minimum, Max: maximum, Log: rapid.Bool().Draw(t, "log")}
		var list List
		plot := list.AddChart(Chart{X: axis, Y: axis}, Rect{W: rapid.Float64Range(300, 900).Draw(t, "width"), H: rapid.Float64Range(130, 600).Draw(t, "height")})
		var xCount, yCount int
		for _, label := range list.Labels {
			switch {
			case label.Text == axis.Title:
			case label.Y > plot.Bottom()+1:
				xCount++
			default:
				yCount++
			}
		}
		if xCount < 2 || yCount < 2 {
			t.Fatalf("%d x labels and %d y labels: %v", xCount, yCount, list.Labels)
		}
	})
}

func TestAnnotationsAvoidLinesAndEachOther(t *testing.T) {
	newSeries := func(y float64, text string) Series {
		return Series{Color: Positive, Points: []Point{{0, y}, {300, y}}, Annotations: []Annotation{{Point{150, y}, text}}}
	}
	chart := Chart{Y: Axis{Max: 100}, Series: []Series{newSeries(50, "lower peak"), newSeries(58, "upper peak")}}
	var list List
	list.AddChart(chart, Rect{W: 400, H: 200})
	lower := findLabel(t, &list, "lower peak")
	upper := findLabel(t, &list, "upper peak")
	if lower.Bounds().Overlaps(upper.Bounds()) || lower.Y < upper.Y {
		t.Errorf("labels at %v and %v", lower.Bounds(), upper.Bounds())
	}
	assertNoLineCrosses(t, &list, lower, Positive)
	assertNoLineCrosses(t, &list, upper, Positive)

	var narrow List
	narrow.AddChart(chart, Rect{W: 80, H: 200})
	if slices.ContainsFunc(narrow.Labels, func(label Label) bool { return label.Bold }) {
		t.Errorf("a label that does not fit was placed: %v", narrow.Labels)
	}
}

func TestReferenceLineLabelsAvoidCurves(t *testing.T) {
	for level := 0.0; level <= 100; level += 4 {
		chart := Chart{
			Y:              Axis{Max: 100},
			Series:         []Series{{Color: Positive, Points: []Point{{0, level}, {1000, level}}}, {Color: Positive, Points: []Point{{0, 0}, {1000, level / 3}}}},
			ReferenceLines: []ReferenceLine{{Value: 500, Text: "shrinkage 4"}},
		}
		var list List
		list.AddChart(chart, Rect{W: 400, H: 200})
		assertNoLineCrosses(t, &list, findLabel(t, &list, "shrinkage 4"), Positive)
	}
}

func TestDashesCoverFiveNinthsOfALine(t *testing.T) {
	length := 0.0
	for _, dash := range splitIntoDashes([]Point{{0, 0}, {7, 0}, {7, 83}}) {
		length += dash[0].DistanceTo(dash[1])
	}
	if math.Abs(length-50) > 1e-9 {
		t.Errorf("total length = %v, expected 50", length)
	}
}

func TestChartGridNamesEachSeriesOnce(t *testing.T) {
	shared := Series{Name: "shared", Color: Positive}
	figure := NewChartGrid([]Chart{{Series: []Series{shared}}, {Series: []Series{shared, {Name: "own", Color: Negative}}}})
	counts := map[string]int{}
	for _, label := range figure.Labels {
		counts[label.Text]++
		if !(Rect{W: figure.Width, H: figure.Height}).ContainsRect(label.Bounds()) {
			t.Errorf("%q lies outside the figure", label.Text)
		}
	}
	if counts["shared"] != 1 || counts["own"] != 1 {
		t.Errorf("label counts = %v", counts)
	}
}

func TestLightThemeMatchesTheStyleSheet(t *testing.T) {
	css, err := os.ReadFile("../../site/css/base.css")
	if err != nil {
		t.Fatal(err)
	}
	for name, rgb := range LightTheme() {
		if !regexp.MustCompile(fmt.Sprintf(`--%s: [^#;]*#%x`, name, rgb[:])).Match(css) {
			t.Errorf("the first colour of --%s in base.css is not #%x", name, rgb[:])
		}
	}
}
