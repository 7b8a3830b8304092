package state

import (
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"example.com/fabialab/app/link"
	"example.com/fabialab/wasm/internal/wire"
)

var droppedFiles = wire.Files{Data: "own-1", Model: "own-2.safetensors"}

func newSite(t testing.TB, defaultsQuery string) State {
	t.Helper()
	defaults, err := link.Parse(defaultsQuery)
	if err != nil {
		t.Fatal(err)
	}
	s := New(*defaults)
	s.Files = droppedFiles
	return s
}

// parseStep parses "visit QUERY", "open QUERY", "experiment QUERY", "set QUERY", "choose QUERY", "enter MODE [PRESET]",
// "lesson NUMBER", "student NAME", "secret", "undo" or "reset".
func parseStep(s State, step string) (Action, error) {
	kind, argument, _ := strings.Cut(step, " ")
	intent := wire.Intent{Kind: wire.IntentKind(kind), Name: argument, Lesson: 2}
	switch intent.Kind {
	case wire.Enter:
		intent.Mode, intent.Preset, _ = strings.Cut(argument, " ")
	case wire.Visit, wire.Open, wire.Experiment, wire.Set, wire.Choose:
		intent.Query = argument
	case wire.Lesson:
		intent.Lesson, _ = strconv.Atoi(argument)
	}
	return s.ParseIntent(intent)
}

func applyStep(s State, step string) (State, error) {
	action, err := parseStep(s, step)
	if err != nil {
		return s, err
	}
	return s.Reduce(action, 5)
}

// applySteps applies steps that are separated by "; ", starting on a site with defaultsQuery.
func applySteps(t testing.TB, defaultsQuery, steps string) State {
	t.Helper()
	s := newSite(t, defaultsQuery)
	for step := range strings.SplitSeq(steps, "; ") {
		var err error
		s, err = applyStep(s, step)
		if err != nil {
			t.Fatalf("%s: at %s: %v", steps, step, err)
		}
	}
	return s
}

// describeScreen leaves out what an address does not record.
func describeScreen(s State) wire.PageState {
	page := s.Describe()
	page.Home = wire.Home{}
	page.OwnSeed = ""
	return page
}

func TestWhereStepsLead(t *testing.T) {
	const own = "limit=700&seed=3&layers=30&prior=0&changes=9:rate:0.1&inspect=1-2"
	for steps, expected := range map[string]string{
		"enter race; enter watch":                                                        own,
		"enter sweep; enter watch":                                                       own,
		"enter race start; enter sweep; enter draw; enter watch":                         own,
		"enter truth; secret; choose guess=4; choose shrinkage=2; enter watch":           own,
		"enter sweep; choose layers=9; choose sweep=examples; enter watch":               own,
		"open lesson=2&shrinkage=0; open lesson=3&data=sotu; enter race; set lesson=off": own,
		"enter sweep; open lesson=2; set lesson=off; enter watch":                        own,

		"enter race; choose seed=4; enter watch":                                "limit=700&seed=4&layers=30&prior=0&inspect=1-2",
		"enter sweep; choose data=fashion; enter watch":                         "data=fashion&seed=3&prior=0",
		"enter truth; secret; choose data=sotu":                                 "data=sotu&seed=3&rate=0.1&prior=0",
		"choose data=shapes; enter watch":                                       "seed=3&prior=0",
		"choose layers=30":                                                      own,
		"set lock=layers; choose data=sotu":                                     "data=sotu&seed=3&layers=30&prior=0&lock=layers",
		"visit lock=all&unlock=modes; enter race start":                         "race=layers:500&lock=all&unlock=modes",
		"visit changes=4:limit:50,5:shrinkage:2,6:limit:70; choose method=nvil": "limit=50&method=nvil&shrinkage=2",
		"visit changes=4:limit:50; enter race; enter watch":                     "changes=4:limit:50",
		"set data=fashion":                                                      "data=fashion&" + own,
		"open lesson=2&shrinkage=0&prior=0; enter truth":                        "data=shapes&layers=50&secret=1&lesson=2",
		"set theme=dark; open lesson=99&layers=5":                               "layers=5&theme=dark&lesson=99",
		"enter truth; choose guess=4; set seed=5":                               "data=shapes&seed=5&layers=50&secret=1",
		"enter truth; choose guess=4; choose truth=6":                           "data=shapes&truth=6&seed=3&layers=50",
		"visit race=method:nvil,rate:1; choose method=nvil":                     "method=nvil&rate=1&race=method:fabia,rate:auto",
		"visit model=own; enter sweep; enter race":                              "model=own&race=method:nvil",
		"visit model=own; enter truth; enter watch":                             "model=own",
		"visit race=method:nvil,rate:1; choose method=nvil; enter watch":        "method=nvil",
		"visit model=own; choose layers=5":                                      "layers=5",
		"visit utm_source=100%&a;utm=%zz&layers=5&seed=7":                       "seed=7&layers=5",
	} {
		if actual := applySteps(t, "", "visit "+own+"; "+steps).Describe().Query; actual != expected {
			t.Errorf("%s: got %s, expected %s", steps, actual, expected)
		}
	}
}

func TestAPacksAddressHoldsWhatDiffersFromItsSettings(t *testing.T) {
	const pack = "data=pack&classes=a,b&model=pack&hide=header"
	for steps, expected := range map[string]string{
		"visit ":                                   "",
		"choose layers=5":                          "layers=5&model=off",
		"choose data=sotu; set hide=":              "data=sotu&classes=&model=off&hide=",
		"choose data=sotu; choose data=pack":       "",
		"choose data=shapes; enter watch":          "",
		"enter truth; choose guess=2; enter watch": "",
	} {
		page := applySteps(t, pack, steps).Describe()
		replay := applySteps(t, pack, "visit "+page.Query).Describe()
		if page.Query != expected || !reflect.DeepEqual(page, replay) {
			t.Errorf("%s: got %q, expected %q; the runs are %v, and in the replay %v", steps, page.Query, expected, page.Runs, replay.Runs)
		}
	}
	if files := newSite(t, pack).ListRuns()[0].Files; files != (wire.Files{Data: "pack", Model: "pack.safetensors"}) {
		t.Errorf("the run's files are %v", files)
	}
}

func TestRivalsDifferAndHaveDifferentNames(t *testing.T) {
	for steps, expected := range map[string][3]string{
		"visit layers=200&seed=3&race=layers:500":       {"Start 200", "Start 500", "seed=3&layers=500"},
		"visit race=method:fabia-2017":                  {"FABIA (our variant)", "FABIA (2017 paper)", "method=fabia-2017"},
		"visit method=nvil&race=method:nvil,rate:0.005": {"NVIL, rate auto", "NVIL, rate 0.005", "method=nvil&rate=0.005"},
		"visit race=shrinkage:1,steps:9":                {"FABIA, steps auto", "FABIA, steps 9", "steps=9"},
		"visit race=batch:10":                           {"FABIA, batch auto", "FABIA, batch 10", "batch=10"},

		"visit race=shrinkage:1":                                                  {"FABIA", "NVIL", "method=nvil"},
		"visit method=nvil&race=shrinkage:0":                                      {"NVIL", "FABIA", ""},
		"enter race no-shrinkage; choose method=nvil":                             {"NVIL", "FABIA", ""},
		"enter race no-shrinkage; set method=nvil":                                {"NVIL", "FABIA", ""},
		"visit method=nvil; enter race":                                           {"NVIL", "FABIA", ""},
		"visit method=nvil; enter race no-shrinkage":                              {"FABIA", "No shrinkage", "shrinkage=0"},
		"visit method=fabia-2017; enter race":                                     {"FABIA (2017 paper)", "NVIL", "method=nvil"},
		"visit race=method:nvil,rate:0.005; choose method=nvil; set method=fabia": {"FABIA", "NVIL", "method=nvil&rate=0.005"},
	} {
		runs := applySteps(t, "", steps).Describe().Runs
		if [3]string{runs[0].Name, runs[1].Name, runs[1].Query} != expected {
			t.Errorf("%s: got %v, expected %v", steps, runs, expected)
		}
	}
}

func TestALockedOptionRefusesItsControlButNotAScript(t *testing.T) {
	s := newSite(t, "lock=all&unlock=shrinkage")
	for step, isAllowed := range map[string]bool{
		"choose shrinkage=2": true, "choose speed=5": true, "set seed=2": true, "open lesson=1&layers=5": true,
		"choose seed=2": false, "choose data=sotu": false, "enter race": false, "enter truth": false, "enter explain": false, "secret": false,
	} {
		if _, err := applyStep(s, step); (err == nil) != isAllowed || err != nil && !strings.Contains(err.Error(), "locked") {
			t.Errorf("%s gave %v", step, err)
		}
	}
	if _, err := s.Reduce(OpenFiles{Files: droppedFiles}, 0); err == nil {
		t.Error("other data was accepted")
	}
}

func TestRestrictions(t *testing.T) {
	for _, c := range []struct {
		defaults, query, control string
		expected                 wire.Restriction
	}{
		{"", "lock=all&unlock=shrinkage", "lessons", wire.Hidden},
		{"", "lock=all&unlock=lessons", "lessons", ""},
		{"", "lock=all&lesson=2", "lessons", ""},
		{"lesson=1&lock=all", "lesson=off", "lessons", ""},
		{"", "method=nvil", "shrinkage", wire.Locked},
		{"", "method=fabia-2017", "shrinkage", ""},
		{"", "method=fabia-2017", "grow", wire.Locked},
		{"", "sweep=widths", "grow", wire.Locked},
		{"", "", "grow", ""},
	} {
		if actual := applySteps(t, c.defaults, "visit "+c.query).Describe().Restrictions[c.control]; actual != c.expected {
			t.Errorf("%+v: got %q", c, actual)
		}
	}
}

func TestExperimentsStartFromStandardValuesAndKeepTheStudentsOwn(t *testing.T) {
	const pack = "data=pack&limit=50&layers=7&lesson=1&lock=seed#ignore=a"
	for steps, expected := range map[string]string{
		"experiment shrinkage=0":                          "?limit=all&layers=auto&shrinkage=0&lesson=2",
		"set seed=9; experiment steps=5":                  "?limit=all&seed=9&layers=auto&steps=5&lesson=2",
		"set seed=9; experiment seed=3; experiment ":      "?limit=all&seed=9&layers=auto&lesson=2",
		"experiment seed=3; set seed=4; experiment ":      "?limit=all&seed=4&layers=auto&lesson=2",
		"experiment data=shapes&autoplay=0":               "?data=shapes&limit=all&layers=auto&lesson=2#ignore=",
		"lesson 0":                                        "?lesson=off",
		"set layers=3; experiment hide=samples; lesson 0": "?layers=3&lesson=off",
	} {
		if actual := applySteps(t, pack, steps).Describe().Address; actual != expected {
			t.Errorf("%s: got %s, expected %s", steps, actual, expected)
		}
	}
	closed, err := newSite(t, pack).ParseIntent(wire.Intent{Kind: wire.Set, Values: map[string]*string{"lesson": nil}})
	if next, _ := newSite(t, pack).Reduce(closed, 0); err != nil || next.Lesson != 0 {
		t.Errorf("a null lesson left lesson %d open: %v", next.Lesson, err)
	}
}

func TestHomeIsTheLabBeforeAnExperiment(t *testing.T) {
	home := applySteps(t, "", "visit data=own&layers=5&lesson=1; experiment data=mnist&limit=9").Describe().Home
	if home.Data != droppedFiles.Data || home.Values["data"] != "own" || home.Values["layers"] != "5" || home.Values["limit"] != "all" {
		t.Errorf("got %+v", home)
	}
}

func TestWhichRunsStartByThemselves(t *testing.T) {
	for step, expected := range map[string]bool{
		"visit ": true, "open ": true, "experiment ": true, "replay": true, "choose seed=2": true,
		"visit autoplay=0": false, "experiment autoplay=0": false, "visit model=own": false, "reset": false, "undo": false,
		"visit data=shapes&secret=1": false, "open data=shapes&secret=1": false, "experiment data=shapes&secret=1": false, "enter truth": false,
		"visit seed=student": false, "experiment seed=student": false,
	} {
		site := newSite(t, "")
		action, _ := parseStep(site, step)
		if actual := applySteps(t, "", step).ShouldPlay(action, false); actual != expected {
			t.Errorf("%s: got %v", step, actual)
		}
	}
}

func TestAStudentsSeedStaysOutOfTheAddress(t *testing.T) {
	ada := applySteps(t, "", "visit seed=student; student Ada; experiment layers=3").Describe()
	bob := applySteps(t, "", "visit seed=student; student Bob").Describe()
	seed := "seed=" + strconv.FormatUint(ada.Seed, 10)
	if ada.NeedsStudent || ada.Seed == bob.Seed || !strings.Contains(ada.Address, "seed=student") || !strings.Contains(ada.SharedAddress, seed) || !strings.Contains(ada.Runs[0].Query, seed) {
		t.Errorf("Ada has %+v, and Bob the seed %d", ada, bob.Seed)
	}
}

func TestASecretStaysOutOfTheURL(t *testing.T) {
	page := applySteps(t, "", "visit data=shapes&secret=1").Describe()
	if strings.Contains(page.Query, "truth") || !strings.Contains(page.Runs[0].Query, "truth=") {
		t.Errorf("got %+v at %s", page.Runs, page.Query)
	}
}

func TestInvalidPageOptionsAreNamed(t *testing.T) {
	for _, query := range []string{
		"speed=0", "speed=NaN", "autoplay=yes", "hide=everything", "race=nvil", "race=layers:0", "race=data:sotu",
		"sweep=all", "sizes=0", "inspect=0-1", "inspect=best", "guess=-1", "data=digits", "race=method:nvil&sweep=widths", "seed=%",
	} {
		name, _, _ := strings.Cut(query, "=")
		if _, err := applyStep(newSite(t, ""), "visit "+query); err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%s: got %v", query, err)
		}
	}
}

func FuzzVisit(f *testing.F) {
	f.Add("race=shrinkage:0&speed=0.5&hide=view,curves&inspect=2-3&axis=time")
	f.Add("data=shapes&secret=1&guess=4&sweep=examples&sizes=10-20&lesson=2")
	f.Fuzz(func(t *testing.T, query string) {
		first, err := applyStep(newSite(t, ""), "visit "+query)
		if err != nil {
			return
		}
		second, err := applyStep(newSite(t, ""), "visit "+first.Describe().Query)
		if err != nil || !reflect.DeepEqual(first.Describe(), second.Describe()) {
			t.Fatalf("%q became %q, which means something else (%v)", query, first.Describe().Query, err)
		}
	})
}

func TestAnyStepsLeadToAnAddressThatReplaysThemAndKeepTheRules(t *testing.T) {
	steps := []string{
		"enter watch", "enter race", "enter race start", "enter race no-shrinkage", "enter sweep", "enter trust", "enter draw", "enter truth", "enter explain",
		"secret", "undo", "open lesson=1&data=sotu&shrinkage=0", "open lesson=2&sweep=examples&sizes=5", "open seed=8", "set lesson=off", "set race=off",
		"experiment data=shapes&secret=1", "experiment race=shrinkage:0&seed=3", "experiment method=nvil&hide=samples", "lesson 0", "lesson 3",
		"choose data=fashion", "choose data=shapes", "choose data=pack", "choose layers=200", "choose method=nvil", "choose shrinkage=0", "choose guess=3",
		"choose classes=1", "set changes=5:rate:1", "set model=pack", "set model=own", "set hide=", "choose layers=0",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, defaults := range []string{"", "data=pack&model=pack&classes=a&layers=7&hide=header&lesson=1", "sweep=widths&sizes=3-4&seed=5"} {
		site := newSite(t, defaults)
		for range 80 {
			s := site
			var taken []string
			for range 8 {
				taken = append(taken, steps[random.IntN(len(steps))])
				s, _ = applyStep(s, taken[len(taken)-1]) // a refusal returns s
			}
			if runs := s.ListRuns(); len(runs) == 2 && (isSameTraining(runs[0].Config, runs[1].Config) || runs[0].Name == runs[1].Name) {
				t.Fatalf("on %q, %q led to a race between equal runs: %+v", defaults, taken, runs)
			}
			screen := describeScreen(s)
			replay, err := applyStep(site, "visit "+screen.Address)
			if err != nil || !reflect.DeepEqual(screen, describeScreen(replay)) {
				t.Fatalf("on %q, %q led to %s, which means something else (%v)", defaults, taken, screen.Address, err)
			}
		}
	}
}
