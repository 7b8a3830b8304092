package read_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/codebook"
	"example.com/fabialab/dataset/read"
)

// columnPools holds the cells from which a generated column draws.
var columnPools = [][]string{
	{"0", "1"}, {"0", "1", "NA", ""}, {"0", "1", "-9"}, {"Yes", "no", "TRUE", ""}, {"x", ""}, {"x", "✓", ""}, {"-1", "1"},
	{"1", "2", "3", "4", "5", "99"}, {"0.5", "1", "0", "0.25"}, {"$5", "$1,200", "$7.50", "n/a"}, {"3", "900", "12000", "41", "-999"},
	{"Never", "Rarely", "Often", "Don't know"}, {"Never", "Often"}, {"(1) low", "(2)", "(3) high"}, {"18-24", "Under 18", "25+"},
	{"Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree", "Pass"}, {"EU", "NA", "APAC"}, {"Apples", "Not selected"},
	{"a|b", `back\slash`, "(blank)", "=1+1", "'quoted"}, {"red", "RED.", "green", "blue", ""}, {"Bus;Train", "Bus", "Walk;Bus", ""},
	{"Art (oil, ink), Tea", "Tea", "Art (oil, ink)", "Jam"}, {"2024-05-01", "2024-05-02"}, {"ann@example.org", "bo@example.org", "cy@example.org"}, {"same"}, {""},
}

// generateTable returns CSV with a random selection of column kinds, names that repeat, and sometimes ids, one-hot columns and a total.
func generateTable(random *rand.Rand) string {
	rows := make([][]string, 21+random.IntN(80))
	addColumn := func(name string, generateCell func(row int) string) {
		rows[0] = append(rows[0], name)
		for i := range rows[1:] {
			rows[i+1] = append(rows[i+1], generateCell(i))
		}
	}
	if random.IntN(2) == 0 {
		addColumn("id", func(row int) string { return fmt.Sprint("r", row) })
	}
	terms := random.Perm(len(rows))
	addColumn("first", func(row int) string { return fmt.Sprint(terms[row] % 2) })
	addColumn("second", func(row int) string { return fmt.Sprint(terms[row] / 2 % 3) })
	for range 1 + random.IntN(8) {
		pool := columnPools[random.IntN(len(columnPools))]
		name := []string{"q", "q", "Why, then?", "=sum", "café", "label", "gender", "a | b"}[random.IntN(8)]
		addColumn(name, func(int) string { return pool[random.IntN(len(pool))] })
	}
	for level := range 3 * random.IntN(2) {
		addColumn(fmt.Sprint("ink_", level), func(row int) string { return map[bool]string{true: "1", false: "0"}[row%4 == level] })
	}
	if random.IntN(2) == 0 {
		addColumn("total", func(row int) string { return fmt.Sprint(terms[row]%2 + terms[row]/2%3) })
	}
	var text strings.Builder
	must(0, csv.NewWriter(&text).WriteAll(rows))
	return text.String()
}

func formatCodebook(book codebook.Codebook) string {
	var text bytes.Buffer
	must(0, book.Write(&text))
	return text.String()
}

// assertSameExamples compares everything but the measurements, whose NaNs are unequal and whose bins are in the rows.
func assertSameExamples(t *testing.T, actual, expected *dataset.Set, context string) {
	t.Helper()
	getParts := func(s *dataset.Set) string {
		return fmt.Sprintf("%+v\n%v\n%q %q %v", s.Schema, s.Rows, s.IDs, s.Labels, s.Blank)
	}
	if getParts(actual) != getParts(expected) {
		t.Fatalf("%s\ngot      %s\nexpected %s", context, getParts(actual), getParts(expected))
	}
}

func TestAWrittenCodebookGivesTheInferredExamples(t *testing.T) {
	for seed := range uint64(100) {
		text := generateTable(rand.New(rand.NewPCG(seed, 21)))
		table := newFile("t.csv", text)
		inferred := readFiles(t, read.Options{}, table)
		for _, book := range []codebook.Codebook{inferred.Report.Codebook(), codebook.FromSchema(inferred.Set.Schema)} {
			written := formatCodebook(book)
			actual := readFiles(t, read.Options{}, table, newFile("codebook.csv", written))
			assertSameExamples(t, actual.Set, inferred.Set, fmt.Sprintf("seed %d:\n%s", seed, written))
		}
		if actual := readFiles(t, followSchema(inferred), table).Set; !reflect.DeepEqual(actual.Rows, inferred.Set.Rows) || !slices.Equal(actual.Blank, inferred.Set.Blank) {
			t.Fatalf("seed %d: the schema gives other examples for\n%s", seed, text)
		}
	}
}

func TestCodebooksOfOtherForms(t *testing.T) {
	for _, text := range []string{
		"site,wren,crow,gull\na,0,2,300\nb,4,0,0\nc,1,3,0\nd,0,0,12\ne,2,0,0\n",
		"id,stars,review\n1,5,The tea was hot and so was the soup\n2,2,We waited an hour for our tea\n3,5,There is no better soup in town\n",
		"a,b,Freq\n0,0,30\n0,1,2\n1,0,5\n1,1,41\n",
	} {
		inferred := readFiles(t, read.Options{}, newFile("t.csv", text))
		actual := readFiles(t, read.Options{}, newFile("t.csv", text), newFile("c.csv", formatCodebook(inferred.Report.Codebook())))
		assertSameExamples(t, actual.Set, inferred.Set, text)
	}
}

func TestAnEditedCodebookIsObeyed(t *testing.T) {
	table := newFile("t.csv", "who,q,q,area,pick,score\nann,mid,mid,NA,B,7\nbo,top,pass,XY,A,0\ncy,pass,top,XY,C,3\ndi,bottom,bottom,NA,B,5\n")
	readEdited := func(rows string) *read.Data {
		// A spreadsheet may save it with semicolons and a byte-order mark.
		return readFiles(t, read.Options{}, table, newFile("c.csv", "\ufeffcolumn;role;type;levels;missing;on\r\n"+rows))
	}
	data := readEdited("who;id\nq;;ordered;bottom|mid|top;pass\narea;;;NA | XY\npick;;;;;B\nscore;;ordered;;0\n")
	for _, set := range []*dataset.Set{data.Set, readFiles(t, followSchema(data), table).Set} {
		assertRecords(t, set, "mid,mid,NA,B,7 | top,NA,XY,not B,NA | NA,top,XY,not B,3 | bottom,bottom,NA,B,5")
		assertTexts(t, set.IDs, "ann|bo|cy|di")
	}
	assertNote(t, data, `bottom < mid < top: "q", "q"`)
	assertFields(t, readEdited("who;ignored\nq\nq;label\n"), "q:category pick:category score:ordered")

	for rows, expected := range map[string]string{
		"q,,ordered,mid|top,pass": `line 5: column "q" holds "bottom": list it`,
		"height,id":               `no column "height"`,
		"q,key":                   `not "key"`,
		"pick,,binary,A|B|C,,D":   `the "on" value of column "pick" is "D"`,
		"q,id\nwho,id":            "only one column can have the role id",
		"pick,,ordered,A|B|a|C":   "repeat",
	} {
		assertError(t, read.Options{}, expected, table, newFile("c.csv", "column,role,type,levels,missing,on\n"+rows+"\n"))
	}
}

func TestRolesCanBeGivenByOptions(t *testing.T) {
	table := newFile("t.csv", "a,code,kind,times,b\n1,x,p,2,0\n0,y,q,0,0\n0,z,p,1,1\n")
	set := readFiles(t, read.Options{ID: "code", Label: "3", Frequency: "times"}, table).Set
	assertRows(t, set, "a | a | b")
	assertTexts(t, slices.Concat(set.IDs, set.Labels), "x|x|z|p|p|p")
	assertTexts(t, readFiles(t, read.Options{Frequency: "times"}, table).Set.IDs, "1|1|3")
	assertError(t, read.Options{Frequency: "code"}, `line 2: column "code" holds "x": a frequency`, table)
	assertError(t, read.Options{Frequency: "n", Limits: smallLimits}, "too large", newFile("t.csv", "a,n\n1,1e15\n0,2\n"))
}

func TestMissingCellsAreFilledInTheFilesOwnWords(t *testing.T) {
	const header = "Survey\nid;tea;ink_red;ink_blue;size\n"
	train := readFiles(t, read.Options{}, newFile("t.csv", header+"a;Yes;1;0;small\nb;No;0;1;large\nc;No;1;0;medium\nf;Yes;0;1;small\ng;No;0;1;large\n"))
	o := followSchema(train)
	o.KeepRecords = true
	data := readFiles(t, o, newFile("t.csv", header+"d;;NA;NA;LARGE\ne;TRUE;0;1;?\nTotal;1;1;1;\n"))
	data.FillMissing(func(int) dataset.Row { return train.Set.Rows[0] })
	expected := "[[Survey] [id tea ink_red ink_blue size] [d Yes 1 0 LARGE] [e TRUE 0 1 small] [Total 1 1 1 ]] 1 [-1 -1 0 1 -1]"
	assertTexts(t, []string{fmt.Sprint(data.Records.Rows, data.Records.Header, data.Records.Examples)}, expected)
}
