package lesson_test

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"example.com/fabialab/app/lesson"
	"example.com/fabialab/internal/proptest"
	"example.com/fabialab/site/lessons"
)

const homework = `# Sizes & *prices*

A [unit](#term-unit) costs $\frac12 M \ln n$, not $5 or $10.

::: experiment Start <big> {#big slow=20 watch=curves}
https://example.org/lab/?lesson=2&data=sotu&layers=50&shrinkage=0.50&race=layers:9

It has {{units}}, and its rival {{ rival.units }}. [Weakest](?inspect=weakest) [Again](lab:step)
:::

$$
a
+ b
$$

| Run | Bound |
|---|--:|
| Big | {{big.rival.testBound}} |

::: question Why?
Explain.
::: answer Spoiler one
Spoiler two, $x^{spoiler}$.
:::
:::

# Second

::: answer
~~~
:::
~~~
Spoiler three.
:::
`

func compile(t *testing.T, source string) *lesson.Course {
	t.Helper()
	course, err := lesson.Compile("hw.md", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return course
}

func TestCompileRendersEveryConstruct(t *testing.T) {
	course := compile(t, homework)
	if len(course.Lessons) != 2 || course.Lessons[0].Title != "Sizes & prices" || !slices.Equal(course.Data, []string{"sotu"}) {
		t.Fatalf("got %+v, on %v", course.Lessons, course.Data)
	}
	expected := lesson.Experiment{Title: "Start <big>", Query: "data=sotu&layers=50&race=layers%3A9&shrinkage=0.5", Slow: new(20), Watch: "curves"}
	if got := course.Experiments["big"]; !reflect.DeepEqual(got, expected) {
		t.Errorf("the experiment is %+v", got)
	}
	for _, part := range []string{
		`<a href="#term-unit">unit</a>`,
		`<span class="maths" data-line="3">\frac12 M \ln n</span>, not $5 or $10.`,
		`<section data-experiment="big"><button><span>Start &lt;big&gt;</span></button><div><p>It has <output data-show="units" aria`,
		`<output data-show="units" data-rival="1"`,
		`<button data-set="inspect=weakest">Weakest</button> <button data-act="step">Again</button>`,
		"<span class=\"maths display\" data-line=\"11\">\na\n+ b\n",
		`<td align="right"><output data-show="testBound" data-from="big" data-rival="1"`,
		"<h3>Why?</h3><p>Explain.</p>\n<details data-answer=\"0\"></details></section>",
	} {
		if !strings.Contains(course.Lessons[0].HTML, part) {
			t.Errorf("%s\nlacks %s", course.Lessons[0].HTML, part)
		}
	}
	if got := course.Lessons[1].Answers[0].HTML; !strings.Contains(got, "<code>:::\n</code>") || !strings.Contains(got, "Spoiler three") {
		t.Errorf("code closed its answer: %s", got)
	}
}

func TestPastedURLWithOwnDataWorksInPack(t *testing.T) {
	course := compile(t, "# A\n::: experiment Go {#go}\n`http://localhost/?data=own&model=own&steps=5#ignore=salary`\n:::")
	if got := course.Experiments["go"].Query; got != "model=pack&steps=5" {
		t.Errorf("its parameters are %s", got)
	}
}

func TestEditorVariantsCompileIdentically(t *testing.T) {
	utf16Source, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(homework)
	if err != nil {
		t.Fatal(err)
	}
	for name, source := range map[string]string{
		"CRLF and a byte order mark": "\uFEFF" + strings.ReplaceAll(homework, "\n", "\r\n"),
		"UTF-16":                     utf16Source,
		"no last newline":            strings.TrimSpace(homework),
		"spaces after marks":         strings.ReplaceAll(homework, "\n:::\n\n", "\n:::  \n\n"),
		"indented by a tab":          strings.ReplaceAll(homework, "::: answer Spoiler one\nSpoiler two, $x^{spoiler}$.\n:::", "\t::: answer Spoiler one\n\tSpoiler two, $x^{spoiler}$.\n\t:::"),
		"capitals, and no space":     strings.ReplaceAll(homework, "::: answer", ":::Answer"),
	} {
		if !reflect.DeepEqual(compile(t, source), compile(t, homework)) {
			t.Errorf("%s: it compiles differently", name)
		}
	}
}

func TestErrorsHaveLineNumbers(t *testing.T) {
	for source, expected := range map[string]string{
		"":                          `1: a lesson starts with its title`,
		"\nHello\n# A":              `2: a lesson starts with its title`,
		"# A\n\ncaf\xe9":            `3: this is not UTF-8`,
		"# A\n::: anwser\nx\n:::":   `2: ":::" starts an experiment, a question or an answer, not "anwser"`,
		"# A\n::: answer\nx\n# B":   `2: this answer is never closed`,
		"# A\nx\n:::\ny":            `3: this ":::" closes nothing`,
		"# A\n::: question\n:::":    `2: this question asks nothing`,
		"# A\n$$\nx\n\ny":           `2: this equation is never closed`,
		"# A\nx\n$\\frac{1}{2$":     `3: the braces`,
		"# A\nx\ny {{unit}}":        `3: there is no reading "unit"`,
		"# A\n{{big.units}}":        `2: no experiment is named "big"`,
		"# A\n[x](#term-nothing)":   `2: the glossary has no term "nothing"`,
		"# A\n[x](lab:fly)":         `2: lab: is followed by`,
		"# A\n[x](?speed=warp)":     `2: speed must be`,
		"# A\n![x](cat.png)":        `2: the lab fetches nothing`,
		"# A\n|a|\n|-|\n|{{nope}}|": `4: there is no reading "nope"`,

		"# A\nSee ::: answer\nx":                                  `2: an answer starts with`,
		"# A\n\n\u00a0::: answer\nx":                              `3: an answer starts with`,
		"# A\n\n:: answer\nx\n::":                                 `3: an answer starts with`,
		"# A\n::: question Q {points=many}\n:::":                  `2: points must be`,
		"# A\n::: question Q {#a pionts=2}\n:::":                  `2: a question's braces hold`,
		"# A\n::: question Q {tolerance=2}\n:::":                  `2: tolerance needs`,
		"# A\n::: question Q {expect=\"1 +\"}\n:::":               `2: "1 +" is not a number`,
		"# A\n::: question Q {expect=units}\n:::":                 `2: expect needs the reading's experiment`,
		"# A\n::: question Q {expect=a.seconds}\n:::":             `2: expect cannot use "seconds"`,
		"# A\n::: question Q {expect=a.units}\n:::":               `2: no experiment is named "a"`,
		"# A\n::: question Q {expect=1}\n- [x] a\n:::":            `2: a question has either`,
		"# A\n::: question Q\n- [x] a\n- [ ] a\n:::":              `2: the choice "a" is empty or repeated`,
		"# A\n::: question Q {#a}\n:::\n::: question R {#a}\n:::": `4: two questions are named "a"`,

		"# A\n::: experiment Go\nSome notes.\n:::":                                      `2: an experiment needs a title`,
		"# A\n::: experiment Go\n\n?layer=5\n:::":                                       `4: there is no option "layer"`,
		"# A\n::: experiment Go\n?layers=5000\n:::":                                     `3: layers must be`,
		"# A\n::: experiment Go\n?data=survey.csv\n:::":                                 `3: data must be`,
		"# A\n::: experiment Go {slow=fast}\n?layers=5\n:::":                            `2: an experiment's braces hold`,
		"# A\n::: experiment Go {#a}\n?layers=5\n:::\n{{a.rival.units}}":                `5: the experiment "a" is not a race`,
		"# A\n::: experiment Go {#a}\nseed=1\n:::\n::: experiment Go {#a}\nseed=2\n:::": `5: two experiments are named "a"`,
		"# A\n::: answer\n::: experiment Go\n?layers=5\n:::\n:::":                       `3: this experiment lies inside the answer of line 2`,
	} {
		if _, err := lesson.Compile("hw.md", []byte(source)); err == nil || !strings.HasPrefix(err.Error(), "hw.md:"+expected) {
			t.Errorf("%q gives %v, not %s", source, err, expected)
		}
	}
	if _, err := lesson.Compile("hw.md", make([]byte, lesson.MaxSize+1)); err == nil || !strings.Contains(err.Error(), "at most 4 MB") {
		t.Errorf("a file past the limit gives %v", err)
	}
}

func TestRawHTMLAndScriptLinksStayText(t *testing.T) {
	for source, expected := range map[string]string{
		"<script>alert(1)</script>":     "&lt;script&gt;alert(1)&lt;/script&gt;",
		"a <b onclick=x>b</b>":          "a &lt;b onclick=x&gt;b&lt;/b&gt;",
		"[go](javascript:alert(1))":     "[go](javascript:alert(1))",
		"[go](JaVa&#83;cript:alert(1))": "[go](JaVaScript:alert(1))",
		"<javascript:alert(1)>":         "&lt;javascript:alert(1)&gt;",
		"[go](data:text/html,x)":        "[go](data:text/html,x)",
		`[go](https://a.org/"x)`:        `<a href="https://a.org/&#34;x" target="_blank" rel="noreferrer">go</a>`,
	} {
		if got := compile(t, "# A\n"+source).Lessons[0].HTML; got != "<p>"+expected+"</p>\n" {
			t.Errorf("%s became %s", source, got)
		}
	}
}

func TestRandomMarkupCompilesOrReportsLine(t *testing.T) {
	marks := rapid.SampledFrom([]string{
		"\n", "\n\n", "\n:::\n", "\n::: answer ", "\n::: question ", "\n::: experiment ", "\n- [x] ", "\n- [ ]", "\n\t::: question ", "?seed=1", "# ", "> ", "- ", "\t", " ", "$", "$$", `\`,
		"{{", "}}", "units", "[", "](", ")", "|", "\n|-|\n", "`", "<i x>", `"`,
	})
	proptest.Check(t, func(t *rapid.T) {
		course, err := lesson.Compile("hw.md", []byte("# A\n"+strings.Join(rapid.SliceOfN(marks, 0, 20).Draw(t, "marks"), "")))
		if err != nil && !regexp.MustCompile(`^hw\.md:\d+: `).MatchString(err.Error()) {
			t.Fatal(err)
		}
		if err == nil && strings.Contains(course.Lessons[0].HTML, "<i ") {
			t.Fatal("raw HTML came through: ", course.Lessons[0].HTML)
		}
	})
}

func TestBuiltInLessonsKeepTheirNumbers(t *testing.T) {
	source := lessons.Text()
	// The URLs ?lesson=N are documented.
	for i, topic := range []string{"sigmoid belief network", "bigger network", "unit cost", "true size", "more data", "grid search", "topics"} {
		if title := compile(t, string(source)).Lessons[i].Title; !strings.Contains(title, topic) {
			t.Errorf("lesson %d is %q", i+1, title)
		}
	}
}
