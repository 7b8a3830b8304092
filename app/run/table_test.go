package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"strings"
	"testing"

	"example.com/fabialab/app/option"
	"example.com/fabialab/dataset"
)

func TestDefaultConfigHasEmptyQuery(t *testing.T) {
	if query := DefaultConfig().Query(); query != "" {
		t.Errorf("got query %q", query)
	}
}

func TestQueryIsCanonical(t *testing.T) {
	c := mustParseConfig(t, "?utm_source=100%&ref=a;b&method=NVIL&layers=20-10&limit=1,000&prior=0&classes=3,%207&changes=90:rate:1e-3,5:shrinkage:0")
	expected := "limit=1000&classes=3,7&layers=20-10&method=nvil&prior=0&changes=5:shrinkage:0,90:rate:0.001"
	if c.Query() != expected {
		t.Errorf("got %s, expected %s", c.Query(), expected)
	}
}

func TestKeyIdentifiesWhatIsComputed(t *testing.T) {
	for _, c := range []struct {
		a, b    string
		isEqual bool
	}{
		{"data=/home/me/a.csv", "data=a.csv&split=1", true},
		{"data=shapes&seed=4", "data=shapes&seed=4&split=4", true},
		{"data=shapes&seed=4", "data=shapes&seed=4&split=1", false},
		{"data=./mnist", "data=mnist", false},
		{"", "test=none", false},
		{"", "size=fixed", false},
		{"data=a.csv", "data=a.csv&frequency=n", false},
	} {
		if mustParseConfig(t, c.a).Equal(mustParseConfig(t, c.b)) != c.isEqual {
			t.Errorf("%q and %q: expected Equal to be %v", c.a, c.b, c.isEqual)
		}
	}
	noUnits := DefaultConfig()
	noUnits.Layers = []int{}
	if noUnits.Equal(DefaultConfig()) || noUnits.Validate(BrowserLimits) != nil {
		t.Error("empty layers must be valid, and differ from automatic layers")
	}
}

func TestConfigSurvivesJSONAndClone(t *testing.T) {
	c := mustParseConfig(t, "data=synthetic&truth=0&type=a=ordered&id=n&shrinkage=0&grow=off&prior=0&seed=9007199254740991&changes=1:classes:a-b")
	c.Layers = []int{}
	text, err := json.Marshal(c)
	assertNoError(t, err)
	var decoded Config
	assertNoError(t, json.Unmarshal(text, &decoded))
	clone := c.Clone()
	if !reflect.DeepEqual(decoded, c) || !reflect.DeepEqual(clone, c) {
		t.Fatalf("%+v became %+v and %+v", c, decoded, clone)
	}
	clone.Types["a"] = dataset.BinaryField
	clone.Changes[0].Step++
	if !reflect.DeepEqual(decoded, c) {
		t.Error("the clone shares memory with the original")
	}
}

func TestTypesAcceptColumnNamesWithCommas(t *testing.T) {
	var reading Reading
	assertNoError(t, reading.ReadingTable().Set("type", "zip=Category, Tea, or coffee? (1=tea)=ordered"))
	expected := map[string]dataset.FieldType{"zip": "category", "Tea, or coffee? (1=tea)": "ordered"}
	if !maps.Equal(reading.Types, expected) {
		t.Errorf("got %q", reading.Types)
	}
}

func TestDataChangesRoundTrip(t *testing.T) {
	const text = "1:limit:500,2:classes:3-8,3:classes:%2D1-T%2Dshirt,4:limit:all,5:classes:all"
	c := DefaultConfig()
	table := c.Table(BrowserLimits)
	assertNoError(t, table.Set("changes", text))
	if table.Values()["changes"] != text {
		t.Fatalf("got %s", table.Values()["changes"])
	}
	negative, _ := parseChangeEntry("0:classes:-1-2--3", BrowserLimits)
	if negative.Classes != "-1,2,-3" {
		t.Errorf("got classes %s", negative.Classes)
	}
	for step, expected := range []string{"0 []", "500 []", "500 [3 8]", "500 [-1 T-shirt]", "0 [-1 T-shirt]", "0 []"} {
		current := c.AtStep(step)
		if fmt.Sprint(current.Limit, current.Classes) != expected {
			t.Errorf("after step %d: limit %d and classes %q", step, current.Limit, current.Classes)
		}
	}
}

func TestInvalidValuesNameTheOptionAndChangeNothing(t *testing.T) {
	for _, pair := range []string{
		"layers=0", "layers=20-", "layers=1001", "layers=1-1-1-1-1-1", "steps=-1", "steps=1.5", "steps=0", "steps=1,5", "steps=10,00",
		"shrinkage=NaN", "shrinkage=-1", "rate=Inf", "prior=-1", "seed=-1", "seed=99999999999999999999",
		"method=sgd", "classes=%", "split=-1", "type=age", "type=a=real", "as=pdf", "binarize=", "data=",
		"changes=5:seed:1", "changes=5:rate:auto", "changes=-1:rate:1", "changes=1:limit:2.5",
	} {
		c, err := ParseConfig(pair, BrowserLimits)
		name, _, _ := strings.Cut(pair, "=")
		invalid, ok := errors.AsType[*option.Error](err)
		if !ok || invalid.Name != name || invalid.Range == "" {
			t.Errorf("%s: got error %v", pair, err)
		}
		if !reflect.DeepEqual(c, DefaultConfig()) {
			t.Errorf("%s changed the configuration to %+v", pair, c)
		}
	}
}

func TestBrowserLimitsAreLower(t *testing.T) {
	c := mustParseConfig(t, "layers=2000")
	if c.Validate(BrowserLimits) == nil || c.Validate(NativeLimits) != nil {
		t.Error("2,000 units must be valid only under NativeLimits")
	}
}

func TestCopyFromCopiesEveryOption(t *testing.T) {
	source := mustParseConfig(t, "data=a.csv&limit=5&classes=a&truth=0&split=3&type=a=binary&id=n&layers=3-2&method=nvil&grow=off&rate=0.1&changes=1:rate:1")
	target := DefaultConfig()
	sourceTable := source.Table(NativeLimits)
	for i, o := range target.Table(NativeLimits) {
		o.CopyFrom(sourceTable[i])
	}
	if !reflect.DeepEqual(target, source) {
		t.Errorf("got %+v, expected %+v", target, source)
	}
}

func FuzzQuery(f *testing.F) {
	f.Add("layers=20-10&method=nvil&steps=500&seed=1&rate=0.01&prior=auto&shrinkage=-0")
	f.Add("data=a%26b.csv&classes=a+b,,c&changes=1:rate:0x1p-3,0:shrinkage:2&truth=10-5&weights=sparse")
	f.Fuzz(func(t *testing.T, query string) {
		first, err := ParseConfig(query, BrowserLimits)
		if err != nil {
			return
		}
		if math.IsNaN(first.Shrinkage+first.Rate+first.Prior) || len(first.Layers) > BrowserLimits.Layers {
			t.Fatalf("accepted %+v", first)
		}
		second, err := ParseConfig(first.Query(), BrowserLimits)
		if err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%q gave %+v, but its query %q gave %+v (%v)", query, first, first.Query(), second, err)
		}
	})
}
