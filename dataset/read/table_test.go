package read_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

const (
	cleanTable = "id,milk,café,share,colour\nann,1,0,0.5,red\nbo,0,1,1,blue\ncy,1,,0,red\ndi,0,0,0.2,blue\n"
	cleanRows  = "milk share:3 colour=red | café share:4 | milk café:? share:1 colour=red | share:2"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }
	header, body, _ := strings.Cut(cleanTable, "\n")
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	clean := readFiles(t, read.Options{}, newFile("t.csv", cleanTable)).Set
	assertRows(t, clean, cleanRows)
	for name, contents := range map[string]string{
		"clean.csv":              cleanTable,
		"gzipped.csv.gz":         encodeGzip(cleanTable),
		"zipped.zip":             encodeZip("data/t.csv", cleanTable, "__MACOSX/._t.csv", "\x00", "README.md", "Hello"),
		"no extension":           cleanTable,
		"tabs.tsv":               swap(",", "\t"),
		"bars.txt":               swap(",", "|"),
		"semicolons.csv":         swap(",", ";", ".", ","),
		"separator hint.csv":     "sep=;\n" + swap(",", ";"),
		"quoted decimals.csv":    swap("0.5", `"0,5"`, "0.2", `"0,2"`),
		"bom and crlf.csv":       "\ufeff" + swap("\n", "\r\n"),
		"old mac.csv":            swap("\n", "\r"),
		"excel unicode.txt":      must(utf16.String(swap(",", "\t", "\n", "\r\n"))),
		"titles.csv":             "Shopping survey\nWave 2, spring\n\n" + cleanTable,
		"padded titles.csv":      "Shopping survey,,,,\nExported,2024-05-01,,,\n,,,,\n" + cleanTable,
		"blank rows.csv":         swap("\n", "\n\n,,,,\n"),
		"trailing commas.csv":    swap("\n", ",,\n"),
		"padded cells.csv":       swap(",", " , "),
		"padded quotes.csv":      swap(",red", `, "red"`),
		"no final newline.csv":   strings.TrimSpace(cleanTable),
		"words.csv":              swap("ann,1,0", "ann,Yes,false", "bo,0,1", "bo,NO,TRUE", "cy,1,", "cy,y,N/A"),
		"letter case.csv":        swap("0,red", "0,RED "),
		"number forms.csv":       swap("0.5", "50%", "0.2", "2e-1", "ann,1,0", "ann,1.0,０"),
		"spreadsheet error.csv":  swap("cy,1,", "cy,1,#DIV/0!"),
		"units.csv":              header + "\n,-,-,-,\n" + body,
		"questions.csv":          header + "\nWho?,Any milk?,Any coffee?,How much?,Which?\n" + body,
		"joined.csv":             swap("cy,", header+"\ncy,"),
		"footer.csv":             cleanTable + "Total,2,1,1.7,\nSource: our shop\n",
		"row names from R.csv":   swap("id,", ""),
		"index from pandas.csv":  swap("id,", ","),
		"bare quotes.tsv":        swap(",", "\t", "colour", `20" colour`),
		"bare quotes.csv":        swap("colour", `20" colour`),
		"opening quote.tsv":      swap(",", "\t", "colour", `"the" colour`),
		"full stop.csv":          swap("0,red", "0,Red."),
		"comment from NumPy.csv": "# " + cleanTable,
	} {
		t.Run(name, func(t *testing.T) {
			set := readFiles(t, read.Options{}, newFile(name, contents)).Set
			set = set.WithoutBlanks()
			if !reflect.DeepEqual(set.Rows, clean.Rows) {
				t.Errorf("got %s", formatRows(set))
			}
			assertTexts(t, set.IDs, "ann|bo|cy|di")
		})
	}
}

func TestWhereTheDataStartsAndEnds(t *testing.T) {
	for name, c := range map[string]struct{ contents, rows string }{
		"no header":                   {"0,1,1\n1,0,0\n", "2 3 | 1"},
		"one row":                     {"0,1,1\n", "2 3"},
		"one column":                  {"a\n1\n0\n", "a | "},
		"a blank in one column":       {"a\n1\n\n0\n", "a | a:? | "},
		"spaces":                      {" 0  1 1\n 1  0 0 \n1 1 1\n", "2 3 | 1 | 1 2 3"},
		"decimal commas":              {"0,2;1,0\n1,0;0,0\n", "1:1 2 | 1:2"},
		"error in the first cell":     {"#DIV/0!,1\n1,0\n0,1\n", "1:? 2 | 1 | 2"},
		"numbered header":             {"0,1,2\n1,0,0\n0,1,1\n", "0 | 1 2"},
		"years as header":             {"2019,2020\n1,0\n0,1\n", "2019 | 2020"},
		"years above amounts":         {"2010,2015,2020\n900.5,3100.5,1\n2500.5,800.5,0\n", "2010:1 2015:2 2020 | 2010:2 2015:1"},
		"lists without a header":      {"\"oat milk,jam,black tea\"\njam\n\"jam,oat milk\"\n", "1=black tea 1=jam 1=oat milk | 1=jam | 1=jam 1=oat milk"},
		"sorted amounts":              {"price\n300\n900\n2500\n2600\n9000\n", "price:1 | price:2 | price:3 | price:4 | price:5"},
		"an average below":            {"id,a\nb,1\nc,0\nd,1\ne,0\nf,1\nAverage,0.6\n", "a |  | a |  | a"},
		"an average below namesakes":  {"name,a\nb,1\nc,0\nd,1\nb,0\nf,1\nAverage,0.6\n", "a |  | a |  | a"},
		"letters as header":           {"x,y,n\n1,0,1\n0,1,0\n", "x n | y"},
		"a flag named like an id":     {"has_id,b\n1,0\n0,1\n1,1\n", "has_id | b | has_id b"},
		"serial numbers":              {"7,1,0\n8,0,1\n9,1,1\n", "2 | 3 | 2 3"},
		"ids with a hash":             {"#1,1\n#2,0\n#3,1\n#4,1\n#5,0\n", "2 |  | 2 | 2 | "},
		"constant remark":             {"a,remark\n1,checked\n0,checked\n", "a | "},
		"0 and 255":                   {"a,b\n0,255\n255,0\n", "b=255 | a=255"},
		"named pixels":                {"label,pixel0,pixel1,pixel2,pixel3\n7,0,40,0,200\n1,3,0,0,0\n", "2:40 4:200 | 1:3"},
		"a last row with only its id": {"id,a,b\nann,1,0\nbo,0,1\ncy,,\n", "a | b | a:? b:?"},
		"ticks that spell the header": {"Bike,Car\nBike,\nBike,Car\n,\n,Car\n", "Bike | Bike Car |  | Car"},
	} {
		t.Run(name, func(t *testing.T) {
			assertRows(t, readFiles(t, read.Options{}, newFile("t.csv", c.contents)).Set, c.rows)
		})
	}
}

func TestBlankRowsKeepTheirIndex(t *testing.T) {
	table := newFile("t.csv", "id,a,size,label\n,,,\nann,1,2.5,x\n,,,\n\nbo,,NA,y\ncy,0,1.5,x\n,,,\n,,,\n")
	data := readFiles(t, read.Options{}, table)
	for _, set := range []*dataset.Set{data.Set, readFiles(t, followSchema(data), table).Set} {
		assertRecords(t, set, "NA,NA | 1,2.5 | NA,NA | NA,NA | 0,1.5 | NA,NA | NA,NA")
		assertTexts(t, set.IDs, "|ann||bo|cy||")
		assertTexts(t, set.WithoutBlanks().IDs, "ann|cy")
		assertTexts(t, set.WithoutBlanks().Labels, "x|x")
	}
	assertTexts(t, readFiles(t, read.Options{}, newFile("t.csv", "id,a\nann,1\nbo,0\n,\nTotal,1\n")).Set.IDs, "ann|bo")
	assertRows(t, readFiles(t, read.Options{Text: "a"}, newFile("t.csv", "a,b\n,\ntea,1\njam,0\n,\n")).Set, " | tea | jam | ")
	assertRows(t, readFiles(t, read.Options{As: dataset.Baskets}, newFile("t.csv", "tea,jam\ntea,\n,\n")).Set, "jam tea | tea | ")
}

func TestASampleWithNothingTickedReadsBack(t *testing.T) {
	assertRecords(t, readFiles(t, read.Options{}, newFile("t.csv", "id,oak,ash\na,1,\nb,,\nc,1,1\nd,,\n")).Set, "1, | , | 1,1 | ,")
	assertRecords(t, readFiles(t, read.Options{}, newFile("t.csv", "id,tree\na,oak;ash\nb,ash\nc,\n")).Set, "ash;oak | ash |  ")
}

func TestTheLikeliestIDNamesTheRows(t *testing.T) {
	rows := generateLines(6, func(i int) string { return fmt.Sprintf("2024-05-0%d 10:00,%d,g%d,n%d,p%d,%d", i+1, i, i%2, i, i, i%2) })
	for header, expected := range map[string]string{
		"Timestamp,index,group_id,name,id,a": "p0", "Timestamp,index,group_id,name,b,a": "n0",
		"Timestamp,index,group_id,c,b,a": "0", "Timestamp,d,e,c,b,a": "2024-05-01 10:00",
	} {
		assertTexts(t, readFiles(t, read.Options{}, newFile("t.csv", header+"\n"+rows)).Set.IDs[:1], expected)
	}
}

func TestTableErrorsNameTheCause(t *testing.T) {
	people := "age,smoker\n" + generateLines(40, func(i int) string { return fmt.Sprintf("%d,%d", 20+i*7%31, i%2) })
	for contents, expected := range map[string]string{
		"a,b,c\n1,0,1\n1,1,0\n1,0\n":                           "line 4: the row has 2 cells, but the table has 3 columns",
		"a,b\n1,0\n1,0,1\n0,0\n":                               "line 3: the row has 3 cells",
		"a,b\n1,0\n\"1,0\n0,0\n":                               "line 3: a quotation mark is unpaired",
		"a,b\n1,0\n\n\"x\ny\",\"z\nw\"\n0,1\n\"1\",1\n1,0,1\n": "line 9: the row has 3 cells",
		"a,b\n":                          "no rows of data",
		"":                               "the file is empty",
		"caf\xe9,b\n1,0\n":               "save it as UTF-8",
		"a,b\n1,caf\xe9\n0,tea\n1,tea\n": "--encoding",
		"id,b\nzo\xeb,1\nann,0\nbo,1\n":  "not valid UTF-8",
		"a,b\nx1,\nx1,\nx1,\n":           `no column is left to learn: "a" (a single value); "b" (empty)`,
		"a,b\n" + strings.Repeat("1,0\n0,1\n", 20) + "l,0\n": `line 42: column "a" holds "l"`,
	} {
		assertError(t, read.Options{}, expected, newFile("t.csv", contents))
	}
	assertNote(t, readFiles(t, read.Options{}, newFile("t.csv", people+"about 30,1\n")), `1 cell of column "age", such as "about 30" in line 42`)
	assertRows(t, readFiles(t, read.Options{Ignore: []string{"AGE"}}, newFile("t.csv", people)).Set.Head(2), " | smoker")
	assertRows(t, readFiles(t, read.Options{Learn: []string{"1"}}, newFile("t.csv", people)).Set.Head(2), "age=20 | age=27 smoker")
	assertError(t, read.Options{Ignore: []string{"size"}}, `no column "size", only "age", "smoker"`, newFile("t.csv", people))
}

func TestPixelTablesLoseTheirLabel(t *testing.T) {
	const side = 14
	for _, on := range []string{"1", "0.8", "204"} {
		pixels := func(i int) string {
			row := slices.Repeat([]string{"0"}, side*side)
			row[20+i] = on
			return strings.Join(row, ",")
		}
		names := strings.ReplaceAll(strings.TrimSpace(generateLines(side*side, func(i int) string { return fmt.Sprint("pixel", i) })), "\n", ",")
		labelFirst := generateLines(4, func(i int) string { return fmt.Sprint(i*3%5, ",", pixels(i)) })
		labelLast := generateLines(4, func(i int) string { return fmt.Sprint(pixels(i), ",", i*3%5) })
		for _, contents := range []string{"label," + names + "\n" + labelFirst, labelFirst, labelLast} {
			data := readFiles(t, read.Options{}, newFile("t.csv", contents))
			expected := map[bool]string{true: "21 | 22 | 23 | 24", false: "21:204 | 22:204 | 23:204 | 24:204"}[on == "1"]
			assertRows(t, data.Set, expected)
			if data.Set.Width != side || strings.Join(data.Set.Labels, "") != "0314" {
				t.Errorf("width %d, labels %q", data.Set.Width, data.Set.Labels)
			}
			assertRows(t, readFiles(t, followSchema(data), newFile("t.csv", contents)).Set, expected)
			assertRows(t, readFiles(t, followSchema(data), newFile("t.csv", names+"\n"+generateLines(4, pixels))).Set, expected)
		}
	}
}

func TestNumberedQuestionsAreNoPicture(t *testing.T) {
	row := func(cell func(i int) string) string {
		return strings.ReplaceAll(strings.TrimSpace(generateLines(64, cell)), "\n", ",") + "\n"
	}
	body := row(func(i int) string { return fmt.Sprint(30 + i) }) + row(func(i int) string { return fmt.Sprint(99 - i) })
	for stem, width := range map[string]int{"Q": 0, "x": 8} {
		if set := readFiles(t, read.Options{}, newFile("t.csv", row(func(i int) string { return fmt.Sprint(stem, i) })+body)).Set; set.Width != width {
			t.Errorf("columns named like %s1 are %d wide", stem, set.Width)
		}
	}
}

func TestTestTablesAreAligned(t *testing.T) {
	train := followSchema(readFiles(t, read.Options{}, newFile("train.csv", cleanTable)))
	for contents, expected := range map[string]string{
		"COLOUR,extra,Share,café,milk\nRed,9,0,yes,1\n":            "1,1,0,red",
		"id,milk,café,share,colour\nx,0,0,-3,green\ny,1,1,7,red\n": "0,0,0,NA | 1,1,1,red",
		"x,1,0,0.4,blue\ny,0,0,lots,blue\n":                        "1,0,0.5,blue | 0,0,NA,blue",
		"1,0,0,red\n":                                              "1,0,0,red",
	} {
		assertRecords(t, readFiles(t, train, newFile("test.csv", contents)).Set, expected)
	}
	assertError(t, train, `absent: "café", "colour"`, newFile("test.csv", "milk,share\n1,0\n"))
	assertError(t, train, "2 columns to learn, but the training data had 4", newFile("test.csv", "1,0\n0,1\n"))
	assertError(t, train, `line 2: column "milk" holds "7"`, newFile("test.csv", "milk,café,share,colour\n7,0,0,red\n"))
	assertError(t, train, "the training data was pictures or a table", newFile("test.svm", "1 1:2\n"))

	coded := followSchema(readFiles(t, read.Options{}, newFile("train.csv", "red,big\nblue,big\nred,small\n")))
	assertRecords(t, readFiles(t, coded, newFile("test.csv", "red,big\nblue,small\n")).Set, "red,big | blue,small")

	worded := followSchema(readFiles(t, read.Options{}, newFile("train.csv", "a,b\nYes,=x\nNo,y\nNo,=x\n")))
	assertRecords(t, readFiles(t, worded, newFile("test.csv", "a,b\nTRUE,'=x\n0,y\n")).Set, "Yes,=x | No,y")

	flags := followSchema(readFiles(t, read.Options{}, newFile("train.csv", "0,1,1\n1,0,0\n")))
	assertRows(t, readFiles(t, flags, newFile("test.csv", "1,0,\n0,1,\n")).Set, "1 3:? | 2 3:?")
}

func TestReportHasNoControlCodes(t *testing.T) {
	data := readFiles(t, read.Options{}, newFile("\x1b[2J.csv", "a\x1b[31m,b\nyes,0\nno,1\n"))
	if report := data.Report.String(); strings.ContainsRune(report, 0x1b) || !strings.Contains(report, "2 rows of 2 fields") {
		t.Errorf("%q", report)
	}
}

// A version 1 model has no types: its categories are indicators, its fractions probabilities, and its blanks missing.
func TestVersion1SchemasReadAsTheyDid(t *testing.T) {
	var schema dataset.Schema
	must(0, json.Unmarshal([]byte(`{"kind":"binary","columns":6,"scale":1,"names":["share","q=1","q=3","hand=left","hand=right","tick"],"fields":[
		{"name":"RespondentID","role":"id"},{"name":"share"},{"name":"q","categories":["1","3"]},{"name":"hand","categories":["left","right"]},{"name":"tick"}]}`), &schema))
	set := readFiles(t, read.Options{Like: new(schema.Migrate(1))}, newFile("t.csv", "RespondentID,share,q,hand,tick\na,0.5,1,left,1\n,,,,\nb,,,,\nc,1,2,Right,\n")).Set
	assertRows(t, set.WithoutBlanks(), "share:128 q=1 hand=left tick | share:? q=1:? q=3:? hand=left:? hand=right:? tick:? | share q=1:? q=3:? hand=right tick:?")

	words := dataset.Schema{Kind: dataset.Counts, Columns: 2, Names: []string{"river", "l'eau"}}
	assertRows(t, readFiles(t, read.Options{Like: new(words.Migrate(1))}, newFile("t.txt", wrappedProse+"\nl'eau\n")).Set.WithoutBlanks(), "river | river | l'eau")
}
