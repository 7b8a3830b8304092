package read_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"example.com/fabialab/dataset"
	"example.com/fabialab/dataset/read"
)

func TestBasketsWideAndLong(t *testing.T) {
	const (
		wide     = "tea,jam,oat milk\njam\noat milk,tea\negg,jam\ntea\n"
		expected = "jam,oat milk,tea | jam | oat milk,tea | egg,jam | tea"
		long     = "1,tea\n1,jam\n1,oat milk\n2,jam\n3,oat milk\n3,tea\n4,egg\n4,jam\n5,tea\n"
	)
	padded := "tea,jam,oat milk\njam,,\noat milk,Tea,\negg,jam,\ntea,,\n"
	trained := followSchema(readFiles(t, read.Options{}, newFile("t.csv", wide)))
	for name, contents := range map[string]string{
		"wide.csv": wide, "wide.txt": wide, "semicolons.csv": strings.ReplaceAll(wide, ",", "; "),
		"padded.csv": padded, "headed.csv": "Item 1,Item 2,Item 3\n" + padded,
		"named.csv":   "b1,tea,jam,oat milk\nb2,jam\nb3,oat milk,tea\nb4,egg,jam\nb5,tea\n",
		"lists.jsonl": `["tea","jam","oat milk"] ["jam"] ["oat milk","tea"] ["egg","jam"] ["tea"]`,
		"long.csv":    "order_id,item\n" + long, "bare.csv": long,
		"unsorted.csv": "Price,Product,InvoiceNo\n1,tea,1\n2,jam,2\n3,tea,3\n2,jam,4\n1,tea,5\n2,jam,1\n4,oat milk,1\n4,oat milk,3\n1,egg,4\n1,egg,4\n",
	} {
		t.Run(name, func(t *testing.T) {
			data := readFiles(t, read.Options{}, newFile(name, contents))
			assertRecords(t, data.Set, expected)
			assertNote(t, data, "--as table")
			assertRecords(t, readFiles(t, trained, newFile(name, contents)).Set, expected)
		})
	}
	assertRecords(t, readFiles(t, read.Options{}, newFile("t.dat", "1 5 9\n5\n9 1\n2 5\n")).Set, "1,5,9 | 5 | 1,9 | 2,5")
	assertRecords(t, readFiles(t, trained, newFile("t.csv", "soup\ntea,soup\n")).Set, "NA | tea")
	assertRecords(t, readFiles(t, read.Options{As: dataset.Baskets}, newFile("t.csv", "tea,jam\negg,tea\n")).Set, "jam,tea | egg,tea")
	assertFields(t, readFiles(t, read.Options{As: dataset.Table}, newFile("t.csv", "order_id,item\n"+long)), "item:category")
}

func TestTablesThatResembleBaskets(t *testing.T) {
	for contents, expected := range map[string]string{
		"a,b,c\nred,red,blue\nblue,green,\ngreen,blue,green\nred,red,\nblue,blue,red\n": "a:category b:category c:category",
		"pet,drink\ndog,tea\ncat,\nhen,milk\ndog,\ncat,tea\n":                           "pet:category drink:binary",
		"id,item\n1,tea\n1,jam\n1,egg\n2,tea\n2,jam\n2,egg\n":                           "item:category",
		"order_id,product\n1,tea\n2,jam\n3,egg\n4,tea\n":                                "product:category",
	} {
		assertFields(t, readFiles(t, read.Options{}, newFile("t.csv", contents)), expected)
	}
}

func TestTablesOfCounts(t *testing.T) {
	sites := newFile("t.csv", "site,wren,crow,gull\na,0,2,300\nb,4,0,0\nc,1,3,0\n,,,\nd,0,0,12\ne,2,0,0\n")
	data := readFiles(t, read.Options{}, sites)
	assertRows(t, data.Set, "crow:2 gull:300 | wren:4 | wren crow:3 |  | gull:12 | wren:2")
	assertReadBack(t, data.Set)
	assertNote(t, data, "--as table")
	assertRows(t, readFiles(t, followSchema(data), newFile("t.csv", "GULL,owl,wren\n2,5,1\n")).Set, "wren gull:2")
	assertFields(t, readFiles(t, read.Options{As: dataset.Table}, sites), "wren:ordered crow:ordered gull:ordered")

	ratings := newFile("t.csv", "id,a,b,c\np,0,3,0\nq,3,0,1\nr,1,0,3\ns,0,2,0\nt,0,0,2\n")
	data = readFiles(t, read.Options{}, ratings)
	assertFields(t, data, "a:ordered b:ordered c:ordered")
	assertNote(t, data, "--as counts")
	assertRows(t, readFiles(t, read.Options{As: dataset.CountTable}, ratings).Set.Head(2), "b:3 | a:3 c")
	assertError(t, read.Options{As: dataset.CountTable}, `line 3: column "b" holds "0.5": a count is`, newFile("t.csv", "a,b\n1,2\n3,0.5\n"))
}

func TestATablesTextColumn(t *testing.T) {
	reviews := "id,stars,review\n1,5,\"The tea was hot, and so was the soup\"\n2,1,\n,,\n3,2,We waited an hour for our tea\n4,5,There is no better soup in town\n"
	data := readFiles(t, read.Options{Words: 2}, newFile("t.csv", reviews))
	for _, set := range []*dataset.Set{data.Set, readFiles(t, followSchema(data), newFile("t.csv", reviews)).Set} {
		assertRecords(t, set, "soup tea |  |  | tea | soup")
		assertTexts(t, set.WithoutBlanks().IDs, "1|3|4")
		assertTexts(t, set.WithoutBlanks().Labels, "5|2|5")
	}
	assertNote(t, data, "--as table")
	assertRows(t, readFiles(t, followSchema(data), newFile("t.txt", "Tea, please\n")).Set, "tea")
	assertFields(t, readFiles(t, read.Options{As: dataset.Table}, newFile("t.csv", reviews)), "stars:ordered")

	survey := newFile("t.csv", "a,b,c,why\n"+generateLines(6, func(i int) string { return fmt.Sprintf("%d,%d,%d,tea is what I like no%d", i%2, i/2%2, i/3, i) }))
	assertFields(t, readFiles(t, read.Options{}, survey), "a:binary b:binary c:binary")
	assertRows(t, readFiles(t, read.Options{Text: "WHY", Words: 1}, survey).Set.Head(1), "tea")
	assertRows(t, readFiles(t, read.Options{As: dataset.Text, Words: 1}, survey).Set.Head(1), "tea")

	assertRows(t, readFiles(t, read.Options{Words: 1}, newFile("t.csv", "headline\nTea prices rise\nRain hits tea\nTea is back\nNo more tea\nTea or jam\n")).Set.Head(2), "tea | tea")

	messages := readFiles(t, read.Options{Words: 1}, newFile("sms", "ham\tShall we meet for tea at five\nspam\tWin a year of free tea now\nham\t\"Tea\" is what she said to me\n"))
	assertRows(t, messages.Set, "tea | tea | tea")
	assertTexts(t, messages.Set.Labels, "ham|spam|ham")
}

// encodeWorkbook takes the rows of each sheet, with their cells separated by commas.
func encodeWorkbook(sheets ...string) string {
	for i, rows := range sheets {
		sheets[i] = ""
		for y, row := range strings.Split(rows, "\n") {
			sheets[i] += fmt.Sprintf(`<row r="%d">`, y+1)
			for x, cell := range strings.Split(row, ",") {
				start := fmt.Sprintf(`<c r="%c%d"`, 'A'+x, y+1)
				switch {
				case cell == "":
				case cell == "true" || cell == "false":
					sheets[i] += fmt.Sprintf(`%s t="b"><v>%d</v></c>`, start, 5-len(cell))
				case cell[0] <= '9':
					sheets[i] += fmt.Sprintf(`%s><v>%s</v></c>`, start, cell)
				default:
					sheets[i] += fmt.Sprintf(`%s t="inlineStr"><is><t>%s</t></is></c>`, start, cell)
				}
			}
			sheets[i] += "</row>"
		}
	}
	return encodeWorkbookXML(sheets...)
}

// encodeWorkbookXML takes the XML rows of each sheet. It writes Strict Open XML, without styles.
func encodeWorkbookXML(sheets ...string) string {
	const relationships = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	const document = "http://purl.oclc.org/ooxml/officeDocument/relationships"
	const namespaces = `xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main" xmlns:r="` + document + `"`
	entries := []string{
		"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>`,
		"_rels/.rels", relationships + `<Relationship Id="r" Type="` + document + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
	}
	var names, links string
	for i, rows := range sheets {
		names += fmt.Sprintf(`<sheet name="S%d" r:id="r%[1]d"/>`, i+1)
		links += fmt.Sprintf(`<Relationship Id="r%d" Target="s%[1]d.xml"/>`, i+1)
		entries = append(entries, fmt.Sprintf("xl/s%d.xml", i+1), "<worksheet "+namespaces+"><sheetData>"+rows+"</sheetData></worksheet>")
	}
	return encodeZip(append(entries, "xl/_rels/workbook.xml.rels", relationships+links+"</Relationships>",
		"xl/workbook.xml", "<workbook "+namespaces+"><sheets>"+names+"</sheets></workbook>")...)
}

func TestTableFormatsAgree(t *testing.T) {
	const table = "id,pet,tame,kg\nann,dog,true,30.5\nbo,old cat,false,\ncy,hen,true,2\ndi,dog,true,12"
	const objects = `{"id":"ann","pet":"dog","tame":true,"kg":30.5}
{"tame":false,"id":"bo","pet":"old cat"}
{"id":"cy","pet":"hen","tame":true,"kg":2}
{"id":"di","pet":"dog","tame":true,"kg":12}`
	const declared = "% pets\n@RELATION p\n@attribute id string\n@attribute 'pet' {dog,'old cat',hen}\n@attribute tame {false,true}\n@attribute kg numeric\n@DATA\n"
	for name, contents := range map[string]string{
		"t.csv": table, "t.xlsx": encodeWorkbook(table), "t.jsonl": objects, "t.json": "[\n" + strings.ReplaceAll(objects, "\n", ",\n") + "]",
		"notes first":  encodeWorkbook("Exported today", ",\n,Pets\n,"+strings.ReplaceAll(table, "\n", "\n,"), "a,b"),
		"columns.json": `{"pet":{"ann":"dog","bo":"old cat","cy":"hen","di":"dog"},"tame":{"ann":true,"bo":false,"cy":true,"di":true},"kg":{"ann":30.5,"cy":2,"di":12}}`,
		"lists.json":   `{"id":["ann","bo","cy","di"],"pet":["dog","old cat","hen","dog"],"tame":[true,false,true,true],"kg":[30.5,null,2,12]}`,
		"index.json":   "{" + regexp.MustCompile(`\{(.*)"id":("\w+"),`).ReplaceAllString(strings.ReplaceAll(objects, "\n", ",\n"), "$2:{$1") + "}",
		"table.json":   `{"schema":{},"data":[` + strings.ReplaceAll(objects, "\n", ",") + "]}",
		"split.json":   `{"columns":["pet","tame","kg"],"index":["ann","bo","cy","di"],"data":[["dog",true,30.5],["old cat",false,null],["hen",true,2],["dog",true,12]]}`,
		"t.zip":        encodeZip("t.xlsx", encodeWorkbook(table), "~$t.xlsx", "\x01"),
		"t.arff":       declared + "ann, dog, true, 30.5\n% a remark\nbo,'old cat',false,?\n{0 cy, 1 hen, 2 true, 3 2}\n{0 di, 2 true, 3 12}\n",
	} {
		t.Run(name, func(t *testing.T) {
			data := readFiles(t, read.Options{}, newFile(name, contents))
			assertFields(t, data, "pet:category tame:binary kg:ordered")
			assertTexts(t, data.Set.IDs, "ann|bo|cy|di")
			assertTexts(t, []string{strings.ToLower(formatRecords(data.Set))}, "dog,true,30.5 | old cat,false,na | hen,true,2 | dog,true,12")
		})
	}
	assertTexts(t, readFiles(t, read.Options{}, newFile("t.xlsx", encodeWorkbook("id,a\nann,1\n\nbo,0"))).Set.IDs, "ann||bo")
	assertFields(t, readFiles(t, read.Options{}, newFile("t.arff", "@relation r\n@attribute a {1,2,3}\n@data\n1\n2\n3\n")), "a:category")
	nested := readFiles(t, read.Options{}, newFile("t.jsonl", `{"user":{"paid":true},"tags":["a","b"]} {"user":{"paid":false},"tags":["b"]}`))
	assertRows(t, nested.Set, "user.paid=true tags=a tags=b | tags=b")
}
