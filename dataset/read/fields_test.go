package read_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

// newColumnFile returns a table whose column q holds the cells, which bars separate, three times over.
func newColumnFile(cells string) read.File {
	all := slices.Repeat(strings.Split(cells, "|"), 3)
	return newFile("t.csv", "a,q\n"+generateLines(len(all), func(i int) string { return fmt.Sprintf("%d,%q", i%2, all[i]) }))
}

func TestColumnTypes(t *testing.T) {
	common := func(cells string) string { return strings.Repeat(cells+"|", 15) }
	for cells, expected := range map[string]string{
		"1|0|":                        "binary ",
		"-1|1":                        "binary -1|1",
		"Yes|no|TRUE":                 "binary no|Yes",
		"True|None|False":             "binary False|True",
		"right|left":                  "binary left|right",
		"High|Low":                    "binary Low|High",
		"2|1":                         "binary 1|2",
		"Bike|":                       "binary |Bike",
		"1||":                         "binary |1",
		"x||✓":                        "binary |x",
		common("Yes|No") + "Not sure": "binary No|Yes",

		"yes|no|maybe":                          "category maybe|no|yes",
		common("yes|no") + "maybe":              "category maybe|no|yes",
		"Yes|No|Don't know":                     "category Don't know|No|Yes",
		"f|n|x":                                 "category f|n|x",
		"Region 1|Region 2|Region 10":           "category Region 1|Region 10|Region 2",
		"1 - Red|2 - Blue|3 - Green":            "ordered 1 - Red|2 - Blue|3 - Green",
		"Yes, often|Yes, once|No":               "category No|Yes, often|Yes, once",
		"Salem, OR|Salem, MA|Troy, OR|Troy, MA": "category Salem, MA|Salem, OR|Troy, MA|Troy, OR",
		"6 months|1 year|2 years":               "ordered 6 months|1 year|2 years",

		"3|1|5|2|4|Prefer not to say":                    "ordered 1|2|3|4|5",
		"-1|0|1":                                         "ordered -1|0|1",
		"0.5|0.25|1e-7":                                  "ordered 1e-07|0.25|0.5",
		"950|1,200|12,000.5|1,000":                       "ordered 950|1000|1200|12000.5",
		"9,5|1.200|1.200,5|2 000":                        "ordered 9.5|1200|1200.5|2000",
		"$5|($2.50)|$1,000|7-":                           "ordered -7|-2.5|5|1000",
		"12 kg|3kg|7.5":                                  "ordered 3|7.5|12",
		"65+|18-24|Under 18|25 to 64":                    "ordered Under 18|18-24|25 to 64|65+",
		"$50k or more|$10,000-$49,999|Less than $10,000": "ordered Less than $10,000|$10,000-$49,999|$50k or more",
		"2|0|3 or more|1":                                "ordered 0|1|2|3 or more",
		"2|1 - Not at all|3 - Very much":                 "ordered 1 - Not at all|2|3 - Very much",
		"Often|Never|Always|Sometimes|Rarely|N/A":        "ordered Never|Rarely|Sometimes|Often|Always",
		"Agree|Strongly disagree|Neither agree nor disagree|Strongly agree|Disagree|Unsure": "ordered Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
		"Very satisfied|Somewhat dissatisfied|Very dissatisfied|Somewhat satisfied":         "ordered Very dissatisfied|Somewhat dissatisfied|Somewhat satisfied|Very satisfied",
		"Very useful|Not at all useful|Slightly useful|Extremely useful":                    "ordered Not at all useful|Slightly useful|Very useful|Extremely useful",
		"Yes, very rude|No, not at all rude|Yes, somewhat rude":                             "ordered No, not at all rude|Yes, somewhat rude|Yes, very rude",
		"Every day|Once a year or less|A few times per month":                               "ordered Once a year or less|A few times per month|Every day",
		"sehr zufrieden|unzufrieden|k.A.|eher zufrieden":                                    "ordered unzufrieden|eher zufrieden|sehr zufrieden",
		"Very easy|Difficult|Easy":                                                          "ordered Difficult|Easy|Very easy",
		"Good|Poor|Excellent|Fair":                                                          "ordered Poor|Fair|Good|Excellent",

		"(3) Firm plans|(2)|(1) No plans":       "ordered (1) No plans|(2)|(3) Firm plans",
		"2. Some days|1. Never|3. Daily|9. N/A": "ordered 1. Never|2. Some days|3. Daily",
		"A lot|Only a little|Nothing at all":    "ordered Nothing at all|Only a little|A lot",
		"Útil|Poco útil|Muy útil|Nada útil":     "ordered Nada útil|Poco útil|Útil|Muy útil",
		"Good|Poor|Fair|I never use it":         "ordered Poor|Fair|Good",
		"Good|Poor|Fair|Splendid":               "category Fair|Good|Poor|Splendid",
		"Too much|About right|Too little":       "ordered Too little|About right|Too much",
		"A|B|C|D":                               "category A|B|C|D",
		"Apples|Not selected":                   "binary Not selected|Apples",
		"EU|NA|APAC":                            "category APAC|EU|NA",

		"1|2|3|4|5|-99":          "ordered 1|2|3|4|5",
		"1|2|3|-9|-8|-1":         "ordered 1|2|3",
		"0|1|2|99|77":            "ordered 0|1|2",
		"1|2|3|4|8|9":            "ordered 1|2|3|4",
		"-2|-1|0|1|2|-99":        "ordered -2|-1|0|1|2",
		"18|45|80|999":           "ordered 18|45|80",
		"2.5|0.5|-999|7":         "ordered 0.5|2.5|7",
		"0|1|-9":                 "binary 0|1",
		"1|2|9":                  "binary 1|2",
		"Yes|No|-99":             "binary No|Yes",
		"red|tan|blue|-99":       "category blue|red|tan",
		"Never|-99|Often|Rarely": "ordered Never|Rarely|Often",
		"18|45|80|99":            "ordered 18|45|80|99",
		"-9|-10|-11|-12":         "ordered -12|-11|-10|-9",
		"-9|-3|4":                "ordered -9|-3|4",
		"0|1|2|9":                "ordered 0|1|2|9",

		"Bus;Train|Bus|Walk;Train|":                  "binary Bus|Train|Walk",
		"Bus, Train|Train|Walk, Bus|Walk":            "binary Bus|Train|Walk",
		"Art (oil, ink), Tea|Tea|Art (oil, ink)|Jam": "binary Art (oil, ink)|Jam|Tea",
		"1,2,4|2|1,4": "binary 1|2|4",
	} {
		t.Run(cells, func(t *testing.T) {
			set := readFiles(t, read.Options{}, newColumnFile(cells)).Set
			if field := set.Fields[1]; string(field.Type)+" "+strings.Join(field.Categories, "|") != expected {
				t.Errorf("got %+v, expected %s", field, expected)
			}
			if err := set.Validate(); err != nil {
				t.Error(err)
			}
			assertReadBack(t, set)
		})
	}
}

func TestListsOfNumbers(t *testing.T) {
	assertRecords(t, readFiles(t, read.Options{}, newFile("t.csv", "a,Select all that apply\n1,\"1,3\"\n0,2\n")).Set, "1,1,3 | 0,2")
	assertRecords(t, readFiles(t, read.Options{}, newFile("t.jsonl", `{"q":[1,2]} {"q":[2,3]} {"q":[1,3]}`)).Set, "1;2 | 2;3 | 1;3")
}

func TestBlankMeansNoOnlyAmongTicks(t *testing.T) {
	table := "id,bike,travel,agree\n1,Bike,Bus;Train,Yes\n2,,,Yes\n3,NA,NA,No\n4,Bike,Train,Yes\n"
	assertRows(t, readFiles(t, read.Options{}, newFile("t.csv", table)).Set,
		"bike travel=Bus travel=Train agree=Yes | agree=Yes | bike:? travel=Bus:? travel=Train:? | bike travel=Train agree=Yes")
}

func TestColumnsThatAreNoData(t *testing.T) {
	table := "sex,ticket,day,note,zip,wave,start date\n" + generateLines(60, func(i int) string {
		return fmt.Sprintf("%s,T%d,2024-05-0%d,\"I would say, on day %d, that it was fine\",%d,3.5,%g", []string{"f", "m"}[i%2], i*2/3, i%4+1, i, 10115+i%3, 45000+float64(i)/8)
	})
	data := readFiles(t, read.Options{}, newFile("t.csv", table))
	assertFields(t, data, "sex:binary zip:category")
	assertNote(t, data, `"ticket" (hardly repeats); "day", "start date" (dates or times); "note" (free text); "wave" (a single value)`)
	assertNote(t, data, "--text")
}

func TestTypesCanBeChosen(t *testing.T) {
	table := newFile("t.csv", "id,code,share,grade,size\n"+generateLines(12, func(i int) string {
		return fmt.Sprintf("%d,%d,0.%d,%c,%s", i, i%3, 2+i%2*6, 'c'-i%3, []string{"4", "5.5", "big"}[i%3])
	}))
	types := map[string]dataset.FieldType{"id": "ordered", "Code": "category", "3": "binary", "grade": "ordered", "size": "ordered"}
	data := readFiles(t, read.Options{Types: types}, table)
	assertFields(t, data, "id:ordered code:category share:binary grade:ordered size:ordered")
	assertRecords(t, data.Set.Head(3), "0,0,0.2,c,4 | 0,1,0.8,b,5.5 | 2,2,0.2,a,NA")
	assertNote(t, data, `Read as ordered, a < b < c: "grade"`)
	assertTexts(t, []string{fmt.Sprint(data.Report.Fields[3].Types)}, "[category ordered]")
	assertError(t, read.Options{Types: map[string]dataset.FieldType{"code": "binary"}}, `column "code" cannot be binary`, table)
	assertError(t, read.Options{Types: map[string]dataset.FieldType{"code": "real"}}, "binary, category or ordered", table)
	assertError(t, read.Options{Types: map[string]dataset.FieldType{"age": "ordered"}}, `no column "age"`, table)
}

func TestBinsAreFittedOnTheTrainingRows(t *testing.T) {
	data := readFiles(t, read.Options{}, newFile("t.csv", "x\n"+generateLines(70, func(i int) string { return fmt.Sprint(float64(i*i) + 0.5) })))
	source, test, err := data.Split(0.2, 1)
	must(0, err)
	train := source.(*dataset.Set)
	counts := make([]int, 8)
	for _, row := range train.Rows {
		counts[row[0].Value]++
	}
	if !slices.Equal(counts[1:], slices.Repeat([]int{8}, 7)) || !slices.Equal(test.Fields[0].Edges, train.Fields[0].Edges) {
		t.Errorf("the bins hold %v; the edges are %v and %v", counts, train.Fields[0].Edges, test.Fields[0].Edges)
	}
}

func TestSurveyExports(t *testing.T) {
	for tool, c := range map[string]struct{ contents, fields string }{
		"Google Forms": {`Timestamp,Tea?,Which do you own?
2024/03/01 9:00:00,Yes,Bike;Car
2024/03/01 9:01:00,No,Car
2024/03/01 9:02:00,No,`, "Tea?:binary Which do you own?:binary"},
		"Qualtrics": {`StartDate,Status,Progress,Duration (in seconds),ResponseId,Q1,Q2
Start Date,Response Type,Progress,Duration (in seconds),Response ID,Tea?,Which do you own?
"{""ImportId"":""startDate""}",{},{},{},{},{},{}
2024-03-01 09:00:00,IP Address,100,61,R_1,Yes,"Bike,Car"
2024-03-01 09:01:00,Survey Preview,100,75,R_2,No,Car
2024-03-01 09:02:00,IP Address,50,12,R_3,No,`, "Q1:binary Q2:binary"},
		"SurveyMonkey": {`Respondent ID,Collector ID,Tea?,Which do you own?,
,,Response,Bike,Car
1140,77,Yes,Bike,Car
1133,78,No,,Car
1129,77,No,,`, "Tea?:binary Which do you own? - Bike:binary Which do you own? - Car:binary"},
	} {
		t.Run(tool, func(t *testing.T) {
			data := readFiles(t, read.Options{}, newFile("t.csv", c.contents))
			assertFields(t, data, c.fields)
			for _, set := range []*dataset.Set{data.Set, readFiles(t, followSchema(data), newFile("t.csv", c.contents)).Set} {
				if actual := fmt.Sprint(set.Rows); actual != "[[{0 255} {1 255} {2 255}] [{2 255}] []]" || len(set.IDs) != 3 {
					t.Errorf("got %s with the ids %q", actual, set.IDs)
				}
			}
			assertTexts(t, []string{data.Set.Meanings()[0].Effect(1)}, "Tea?: Yes")
		})
	}
}

func TestExpandedSingleChoicesAreOneField(t *testing.T) {
	export := newFile("t.csv", "Respondent ID,How often?,,,Own,\n,Often,Never,Rarely,Bike,Car\n"+generateLines(24, func(i int) string {
		return fmt.Sprintf("%d,%s,%s", 900+7*i, []string{"Often,,", ",Never,", ",,Rarely"}[i%3], []string{"Bike,Car", "Bike,", ",Car", ","}[i%4])
	}))
	data := readFiles(t, read.Options{}, export)
	assertFields(t, data, "How often? - Often:ordered How often? - Never:ordered How often? - Rarely:ordered Own - Bike:binary Own - Car:binary")
	assertRecords(t, readFiles(t, followSchema(data), export).Set.Head(3), "1,0,0,Bike,Car | 0,1,0,Bike, | 0,0,1,,Car")
	assertRows(t, data.Set.Head(2), "How often?:3 Own - Bike Own - Car | How often?:1 Own - Bike")
}

func TestOneHotColumnsAreOneField(t *testing.T) {
	for name, c := range map[string]struct{ header, rows, expected string }{
		"dummies":          {"ink_red,ink_blue,ink_jet_black,b", "1,0,0,1|0,1,0,1|0,0,1,0", "ink=red b | ink=blue b | ink=jet_black"},
		"a pair":           {"hand_left,hand_right", "True,False|False,True|True,False", " | hand=right | "},
		"numbered":         {"deck_1,deck_2,deck_3,deck_4", "1,0,0,0|0,1,0,0|0,0,1,0", "deck=1 | deck=2 | deck=3"},
		"a level dropped":  {"b,ink_red,ink_blue", "1,1,0|1,0,1|0,0,0", "b ink=red | b ink=blue | ink=(other)"},
		"missing":          {"b,ink.red,ink.blue", "1,1,0|1,0,1|0,NA,NA", "b | b ink=blue | ink=blue:?"},
		"no stem":          {"b,C,Q,S", "1,1,0,0|1,0,1,0|0,0,0,1", "b C/Q/S=C | b C/Q/S=Q | C/Q/S=S"},
		"a scale":          {"b,Q_Often,Q_Unsure,Q_Never,Q_Rarely", "1,Often,,,|1,,Unsure,,|0,,,Never,|0,,,,Rarely", "b Q:3 | b Q:? | Q:1"},
		"a non-answer":     {"b,Q_Dog,Q_Unsure,Q_Cat", "1,Dog,,|1,,Unsure,|0,,,Cat", "b Q=Dog | b Q=Unsure | Q=Cat"},
		"none of these":    {"has_cat,has_dog,has_none", "1,1,0|1,0,0|0,0,1|0,1,0", "has_cat has_dog | has_cat | has_none"},
		"on together":      {"has_cat,has_dog,has_hen", "1,0,0|0,1,1|0,0,0|0,0,1", "has_cat | has_dog has_hen | "},
		"opposite columns": {"a,b", "1,0|0,1|1,0", "a | b | a"},
		"no header":        {"1,0,0", "0,1,0|0,0,1|1,0,0", "1 | 2 | 3"},
	} {
		t.Run(name, func(t *testing.T) {
			table := newFile("t.csv", c.header+"\n"+strings.Repeat(strings.ReplaceAll(c.rows, "|", "\n")+"\n", 20))
			data := readFiles(t, read.Options{}, table)
			assertRows(t, data.Set.Head(3), c.expected)
			assertRows(t, readFiles(t, followSchema(data), table).Set.Head(3), c.expected)
			assertReadBack(t, data.Set)
			must(0, data.Set.Validate())
		})
	}
	table := newFile("t.csv", "ink_red,ink_blue\n1,0\n0,1\n1,0\n")
	assertRecords(t, readFiles(t, followSchema(readFiles(t, read.Options{}, table)), newFile("t.csv", "ink_blue,ink_red\n1,0\n1,1\n")).Set, "0,1 | NA,NA")
	assertRows(t, readFiles(t, read.Options{Types: map[string]dataset.FieldType{"ink_red": "binary"}}, table).Set, "ink_red | ink_blue | ink_red")
}

func TestMissingCodesHoldForLaterFiles(t *testing.T) {
	table := newFile("t.csv", "q,r\n1,0\n2,1\n3,0\n99,-9\n")
	data := readFiles(t, read.Options{}, table)
	assertNote(t, data, `Taken for missing, unless a codebook says otherwise: "99" in "q"`)
	assertRecords(t, readFiles(t, read.Options{Like: &data.Set.FitBins().Schema}, newFile("t.csv", "q,r\n99,1\n2,-9\n")).Set, "NA,1 | 2,NA")
	assertRecords(t, readFiles(t, read.Options{Types: map[string]dataset.FieldType{"q": "ordered"}}, table).Set, "1,0 | 2,1 | 3,0 | 99,NA")
}

func TestWhatSurveysAdd(t *testing.T) {
	table := "ResponseId,gender,Q1,Q1_NPS_GROUP,Q2_Page Submit,FL_7_DO,why\n" + generateLines(12, func(i int) string {
		why := []string{"no", "no", fmt.Sprint("we could do with less homework on day ", i)}[i%3]
		return fmt.Sprintf("R_%d,%d,%d,%s,%d.5,%s,%s", i, 1+i%3, 7+i%4, []string{"Passive", "Promoter"}[i%4/2], i, []string{"A|B", "B|A"}[i%2], why)
	})
	assertFields(t, readFiles(t, read.Options{As: dataset.Table}, newFile("t.csv", table)), "gender:category Q1:ordered")
}
