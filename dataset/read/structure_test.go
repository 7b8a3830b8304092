package read_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

const itemFields = "a:binary b:binary c:binary d:binary"

// generateItems returns a table of four coin flips a row, between the cells that prefix and suffix give for the row and its sum.
func generateItems(header string, rowCount int, format func(row, sum int) (prefix, suffix string)) string {
	random := rand.New(rand.NewPCG(1, 2))
	return header + "\n" + generateLines(rowCount, func(row int) string {
		bits := fmt.Sprintf("%04b", random.IntN(16))
		prefix, suffix := format(row, strings.Count(bits, "1"))
		return prefix + strings.Join(strings.Split(bits, ""), ",") + suffix
	})
}

func TestColumnsThatAreSetAside(t *testing.T) {
	for name, formatCell := range map[string]func(row, sum int) string{
		"contact":        func(row, _ int) string { return fmt.Sprintf("p%d@example.org", row%4) },
		"First name":     func(row, _ int) string { return []string{"Ann", "Bo", "Cy", "Di"}[row%4] },
		"Qui êtes-vous":  func(row, _ int) string { return fmt.Sprintf("Anne%c Roy%c", 'a'+row%20, 'a'+row%20) },
		"reach me":       func(row, _ int) string { return fmt.Sprintf("+44 7700 900%03d", row%5) },
		"Mobile":         func(row, _ int) string { return fmt.Sprint(7700900123 + row%6*37) },
		"Student number": func(row, _ int) string { return fmt.Sprint(40123 + row%30*71) },
		"Kennung":        func(row, _ int) string { return fmt.Sprint(3104511 + row*977) },
		"Participant":    func(row, _ int) string { return fmt.Sprint(1 + row*7%30) },
		"sum":            func(_, sum int) string { return fmt.Sprint(sum) },
		"mark":           func(_, sum int) string { return fmt.Sprintf("%.2f", float64(sum)*10/3) },
		"result":         func(_, sum int) string { return fmt.Sprintf("%d.00 / 4", sum) },
		"weight":         func(row, _ int) string { return fmt.Sprint(0.5 + float64(row%11)/10) },
	} {
		t.Run(name, func(t *testing.T) {
			table := generateItems("a,b,c,d,"+name, 90, func(row, sum int) (string, string) { return "", "," + formatCell(row, sum) })
			data := readFiles(t, read.Options{}, newFile("t.csv", table))
			assertFields(t, data, itemFields)
			if field := data.Set.Fields[4]; len(field.Categories) > 0 || len(data.Set.Labels) > 0 {
				t.Errorf("the schema holds values: %+v", field)
			}
		})
	}
}

func TestColumnsThatOnlyResembleThoseAreLearned(t *testing.T) {
	for name, formatCell := range map[string]func(row, sum int) string{
		"weight":       func(row, _ int) string { return fmt.Sprint(60.5 + float64(row%31)) },
		"Email":        func(row, _ int) string { return []string{"Never", "Rarely", "Often"}[row%3] },
		"phone":        func(row, _ int) string { return []string{"android", "apple", "other"}[row%3] },
		"Subject":      func(row, _ int) string { return []string{"Art", "Maths", "Music"}[row%3] },
		"Product name": func(row, _ int) string { return []string{"tea", "jam", "oats"}[row%3] },
		"total":        func(row, sum int) string { return fmt.Sprint(sum + row%2) },
		"count":        func(row, _ int) string { return fmt.Sprint(row % 13) },
	} {
		table := generateItems("a,b,c,d,"+name, 90, func(row, sum int) (string, string) { return "", "," + formatCell(row, sum) })
		if data := readFiles(t, read.Options{}, newFile("t.csv", table)); data.Set.Fields[4].Role != dataset.Learned {
			t.Errorf("%s is not learned:\n%s", name, data.Report)
		}
	}
}

func TestADuplicatedColumnIsSetAside(t *testing.T) {
	var table string
	for line := range strings.Lines(generateItems("a,b,c,d", 90, func(int, int) (string, string) { return "", "" })) {
		table += strings.TrimSpace(line) + "," + map[byte]string{'a': "again", '0': "no", '1': "yes"}[line[0]] + "\n"
	}
	data := readFiles(t, read.Options{}, newFile("t.csv", table))
	assertFields(t, data, itemFields)
	assertNote(t, data, `"again" (repeats "a")`)
}

func TestSummaryRowsAreNoPupils(t *testing.T) {
	pupils := "Ann,11,1,4,2\nBo,12,0,3,2\nCy,13,1,1,0\nDi,14,1,2,1\nEd,15,0,4,1\nFlo,16,1,2,2\n"
	for name, body := range map[string]string{
		"labelled maxima":   "Points Possible,,1,5,2\n" + pupils,
		"unlabelled maxima": "Höchstpunktzahl,,1,5,2\n" + pupils,
		"labelled mean":     pupils + "Overall average,,0.7,2.7,1.3\n",
		"unlabelled mean":   pupils + ",,,,\nKeskiarvo,,0.67,2.67,1.33\nHajonta,,0.5,1.2,0.8\n",
		"unlabelled sum":    pupils + "Yhteensä,,4,16,8\n",
	} {
		t.Run(name, func(t *testing.T) {
			table := newFile("t.csv", "Student,ID,a,b,c\n"+body)
			data := readFiles(t, read.Options{}, table)
			assertFields(t, data, "a:binary b:ordered c:ordered")
			assertTexts(t, data.Set.IDs, "11|12|13|14|15|16")
			assertTexts(t, readFiles(t, followSchema(data), table).Set.IDs, "11|12|13|14|15|16")
			if rowCount := readFiles(t, read.Options{Frequency: read.NoFrequency}, table).Set.Len(); rowCount <= 6 {
				t.Errorf("without screening there are %d rows", rowCount)
			}
		})
	}
	for last, rowCount := range map[string]int{"Mary Ann Lee,,,,\n": 7, "Gus\n": 7, "  \n": 6, "```\n": 6} {
		if set := readFiles(t, read.Options{}, newFile("t.csv", "Student,ID,a,b,c\n"+pupils+last)).Set; set.Len() != rowCount {
			t.Errorf("a last row %q gives %d rows", last, set.Len())
		}
	}
}

func TestCopiesOfRowsCountOnceButPatternsByTheirFrequency(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	generateRows := func(rowCount, columnCount int) string {
		return generateLines(rowCount, func(int) string {
			return strings.Join(strings.Split(fmt.Sprintf("%0*b", columnCount, random.IntN(1<<columnCount)), ""), ",")
		})
	}
	countRows := func(o read.Options, text string) int {
		return readFiles(t, o, newFile("t.csv", text)).Set.WithoutBlanks().Len()
	}
	copies := strings.Repeat(generateRows(60, 24), 5)
	trained := readFiles(t, read.Options{}, newFile("t.csv", copies))
	released := trained.Set.Schema
	released.ScreenRows = false
	withIDs := "id," + strings.Repeat("q,", 11) + "q\n" + generateLines(40, func(i int) string { return fmt.Sprint("r", i, ",", strings.TrimSpace(generateRows(1, 12))) })
	for name, counts := range map[string][2]int{
		"copies":             {countRows(read.Options{}, copies), 60},
		"copies by a schema": {countRows(followSchema(trained), copies), 60},
		"a released model":   {countRows(read.Options{Like: &released}, copies), 300},
		"no screening":       {countRows(read.Options{Frequency: read.NoFrequency}, copies), 300},
		"repeats by chance":  {countRows(read.Options{}, generateRows(600, 8)), 600},
		"submitted twice":    {countRows(read.Options{}, withIDs+strings.Split(withIDs, "\n")[7]), 40},
		"frequencies":        {countRows(read.Options{}, "a,b,Freq\n0,0,30\n0,1,2\n1,0,5\n1,1,41\n"), 78},
	} {
		if counts[0] != counts[1] {
			t.Errorf("%s: %d rows, expected %d", name, counts[0], counts[1])
		}
	}
}

func TestAnAbandonedResponseIsBlank(t *testing.T) {
	table := newFile("t.csv", "id,member,Car,Bike\n1,,,\n2,Yes,x,\n3,No,,\n4,No,x,x\n")
	assertTexts(t, readFiles(t, read.Options{}, table).Set.WithoutBlanks().IDs, "2|3|4")
}

func TestPeoplesCountsAreATable(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	visits := "dentist,nurse,clinic,lab\n" + generateLines(60, func(int) string {
		use := random.IntN(2)
		return fmt.Sprintf("%d,%d,%d,%d", use*random.IntN(4), use*random.IntN(6), use*random.IntN(8), use*random.IntN(10))
	})
	assertFields(t, readFiles(t, read.Options{}, newFile("t.csv", visits)), "dentist:ordered nurse:ordered clinic:ordered lab:ordered")
	if set := readFiles(t, read.Options{}, newFile("t.csv", "books\n0\n1\n2\n3\n1\n0\n98\n")).Set; set.Measurements[0][6] != 98 {
		t.Errorf("a count of 98 became %v", set.Measurements[0][6])
	}
}

func TestAShortGradebook(t *testing.T) {
	table := "Last Name,SID,HW1,HW1 - Max Points,Essay,Remarks\nLee,3,1,1,44,\nRoy,0,0,1,dns,handed in a week late by post\nOrr,4,1,1,36,\nKim,1,1,1,40,\nDas,2,0,1,31,\n"
	assertFields(t, readFiles(t, read.Options{}, newFile("t.csv", table)), "HW1:binary Essay:ordered")
}

func TestColumnsShareTheirLevels(t *testing.T) {
	fruit := readFiles(t, read.Options{}, newFile("t.csv", "a,b,c\nApples,Passed over,Plums\nPassed over,Pears,Passed over\nApples,Pears,Passed over\n"))
	assertTexts(t, fruit.Set.Names, "a=Apples|b=Pears|c=Plums")

	scale := strings.Split("Strongly disagree,Disagree,Neutral,Agree,Strongly agree,Pass", ",")
	data := readFiles(t, read.Options{}, newFile("t.csv", "a,b\n"+generateLines(18, func(i int) string { return scale[i%6] + "," + scale[2+i%4] })))
	assertNote(t, data, `Neutral < Agree < Strongly agree: "b"`)
	assertNote(t, data, `"Pass" in "a", "b"`)
}

func TestRewordedLevelsAreRefused(t *testing.T) {
	generate := func(levels ...string) read.File {
		return newFile("t.csv", "q,r\n"+generateLines(30, func(i int) string { return fmt.Sprint(levels[i%len(levels)], ",", i%2) }))
	}
	trained := followSchema(readFiles(t, read.Options{}, generate("Disagree", "Neutral", "Agree")))
	assertError(t, trained, `they hold "Against", "For", and the levels are "Disagree"`, generate("Against", "Neutral", "For"))
	assertError(t, trained, `they hold "Undecided"`, generate("Disagree", "Undecided", "Agree"))
	assertNote(t, readFiles(t, trained, generate("Disagree", "Neutral", "Agree", "Pass")), "7 cells with a value that is not among")
}

func TestLongFormatIsNamed(t *testing.T) {
	votes := newFile("t.csv", "roll,member,party,vote\n"+generateLines(15*20, func(i int) string {
		return fmt.Sprintf("%d,%d,%s,%s", 1+i/20, 100+i%20, []string{"left", "right"}[i%2], []string{"yea", "nay"}[i*i/7%2])
	}))
	assertError(t, read.Options{}, `long format, with a row for each pair of "roll" and "member"`, votes)
	readFiles(t, read.Options{As: dataset.Table}, votes)
}

func TestDeclarationsAndComments(t *testing.T) {
	arff := "@relation r\n@attribute a {yes,no} % asked first\n@attribute b {XY,NA}\n@data\nyes,NA%note\nno,XY\nno,?\n"
	assertRows(t, readFiles(t, read.Options{}, newFile("t.arff", arff)).Set, "a=yes | b=XY | b=XY:?")
	matrix := "%%MatrixMarket matrix coordinate pattern symmetric\n%% a comment\n3 3 2\n2 1\n3 2\n"
	assertRows(t, readFiles(t, read.Options{}, newFile("m.mtx", matrix)).Set, "2 | 1 3 | 2")
}

func TestTextEncodings(t *testing.T) {
	table := newFile("t.csv", "caf\xe9;it\x92s\noui;non\nnon;oui\nnon;non\n")
	assertTexts(t, readFiles(t, read.Options{Encoding: "latin1"}, table).Set.Names, "café=oui|it’s=oui")
	assertError(t, read.Options{Encoding: "utf-8"}, "--encoding", table)
	assertError(t, read.Options{Encoding: "ansi"}, "WHATWG", table)
}

func TestUnsupportedFormatsAreNamed(t *testing.T) {
	for expected, contents := range map[string]string{
		"PGM":           "P5\n2 1\n255\n\x00\xff",
		"PGM, PBM":      "P2\n# drawn by hand\n2 1\n255\n0 255\n",
		"a Stata file":  "r\x02\x01\x00\x03\x00",
		"a SAS file":    strings.Repeat("\x00", 12) + "\xc2\xea\x81\x60\xb3\x14",
		"SAS transport": "HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!",
	} {
		assertError(t, read.Options{}, expected, newFile("data", contents))
	}
}

func TestWorkbooksAsSpreadsheetsSaveThem(t *testing.T) {
	book := excelize.NewFile()
	must(0, book.SetSheetRow("Sheet1", "A1", new(slices.Repeat([]int{1}, 100))))
	book.SetActiveSheet(must(book.NewSheet("Marks")))
	must(book.NewSheet("Empty"))
	must(0, book.SetSheetVisible("Sheet1", false))
	day := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for i, row := range [][]any{
		{"Course", "Stats 101"}, {2026}, {"Teacher", "Dr Lee"}, {"seen", "passed", "score"},
		{day, true, 0.125}, {day.AddDate(0, 0, 1), false, 0.25}, {day, true, 0.375},
	} {
		must(0, book.SetSheetRow("Marks", fmt.Sprint("A", i+1), &row))
	}
	must(0, book.SetCellStyle("Marks", "C5", "C7", must(book.NewStyle(&excelize.Style{NumFmt: 1}))))
	var saved bytes.Buffer
	must(0, book.Write(&saved))
	data := readFiles(t, read.Options{}, newFile("t.xlsx", saved.String()))
	assertRecords(t, data.Set, "TRUE,0.125 | FALSE,0.25 | TRUE,0.375")
	assertTexts(t, data.Set.IDs, "2026-03-01 00:00|2026-03-02 00:00|2026-03-01 00:00")
}

func TestWorksheetXML(t *testing.T) {
	const header = `<row><c t="inlineStr"><is><t>a</t></is></c><c t="inlineStr"><is><t>b</t></is></c></row>`
	const phonetic = `<c t="inlineStr"><is><t>賛成</t><rPh sb="0" eb="2"><t>サンセイ</t></rPh></is></c>`
	const rows = `<row><c/>` + phonetic + `</row><row><c><v>0</v></c><c t="inlineStr"><is><t>反対</t></is></c></row><row><c><v>1</v></c>` + phonetic + `</row>`
	assertRecords(t, readFiles(t, read.Options{}, newFile("t.xlsx", encodeWorkbookXML(header+rows))).Set, "NA,賛成 | 0,反対 | 1,賛成")
	assertError(t, read.Options{}, "damaged", newFile("t.xlsx", encodeWorkbookXML(header+rows+"<row!"+rows)))
}
